//! The steps between the stored states, and what shows only in all of them: a cycle, and the least
//! and most messages on the way to an end.

/// The states are numbered as the search has met them, from 0.
#[derive(Default)]
pub(super) struct Graph {
    /// The edges from one state lie together.
    edges: Vec<Edge>,
    nodes: Vec<Node>,
    /// By state: that from which it was first reached.
    parents: Vec<u32>,
    futures: Vec<Future>,
    /// Each state on the path of the depth-first pass, with the edge that it tries.
    path: Path,
}

/// Each state on the way, and the place among its edges of the one taken.
pub(super) type Path = Vec<(u32, usize)>;

#[derive(Clone, Copy)]
struct Edge {
    to: u32,
    messages: u32,
}

#[derive(Clone, Copy)]
struct Node {
    end_of_edges: u32,
    /// Whether an execution may finish here.
    is_finished: bool,
}

/// The least and most election messages from a state to an end. The least exceeds the most if no
/// execution finishes.
#[derive(Clone, Copy)]
struct Future {
    least: u32,
    most: u32,
    mark: Mark,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mark {
    Unseen,
    OnPath,
    Done,
}

impl Graph {
    /// Empties the graph, except for the first state, which has no edges yet.
    pub(crate) fn clear(&mut self) {
        self.edges.clear();
        self.nodes.clear();
        self.parents.clear();
        self.parents.push(0);
    }

    /// The memory that it takes, or will once it is surveyed. None if it can number no more edges.
    pub(crate) fn bytes(&self) -> Option<usize> {
        let each = size_of::<(Node, u32, Future)>();
        let bytes = size_of_val(&self.edges[..]) + self.parents.len() * each;
        (self.edges.len() < 3 << 30).then_some(bytes)
    }

    /// Adds an edge from the first state that is not closed.
    #[inline]
    pub(crate) fn add_edge(&mut self, to: u32, messages: u32) {
        if to as usize == self.parents.len() {
            self.parents.push(self.nodes.len() as u32);
        }
        self.edges.push(Edge { to, messages });
    }

    /// Ends the edges of the first state that is not closed.
    #[inline]
    pub(crate) fn close(&mut self, is_finished: bool) {
        self.nodes.push(Node { end_of_edges: self.edges.len() as u32, is_finished });
    }

    #[inline]
    fn edges_of(&self, state: u32) -> &[Edge] {
        let end = |state: u32| self.nodes[state as usize].end_of_edges as usize;
        &self.edges[state.checked_sub(1).map_or(0, end)..end(state)]
    }

    /// The way by which `state` was first reached.
    pub(crate) fn path_to(&self, mut state: u32) -> Path {
        let mut path = Vec::new();
        while state > 0 {
            let parent = self.parents[state as usize];
            let place = self.edges_of(parent).iter().position(|edge| edge.to == state);
            path.push((parent, place.expect("a state's parent leads to it")));
            state = parent;
        }
        path.reverse();
        path
    }

    /// The least and most messages of the executions that finish, or else a path into a cycle.
    pub(crate) fn survey(&mut self) -> Result<Option<(u32, u32)>, Path> {
        let fresh = |node: &Node| Future {
            least: if node.is_finished { 0 } else { u32::MAX },
            most: 0,
            mark: Mark::Unseen,
        };
        self.futures.clear();
        self.futures.extend(self.nodes.iter().map(fresh));
        self.futures[0].mark = Mark::OnPath;
        self.path.clear();
        self.path.push((0, 0));
        while let Some(&(state, place)) = self.path.last() {
            let Some(&Edge { to, messages }) = self.edges_of(state).get(place) else {
                self.futures[state as usize].mark = Mark::Done;
                self.path.pop();
                continue;
            };
            let Future { least, most, mark } = self.futures[to as usize];
            match mark {
                Mark::OnPath => return Err(self.path.clone()),
                Mark::Unseen => {
                    self.futures[to as usize].mark = Mark::OnPath;
                    self.path.push((to, 0));
                }
                Mark::Done => {
                    let future = &mut self.futures[state as usize];
                    if least <= most {
                        future.least = future.least.min(least.saturating_add(messages));
                        future.most = future.most.max(most.saturating_add(messages));
                    }
                    self.path.iter_mut().next_back().into_iter().for_each(|last| last.1 += 1);
                }
            }
        }
        let Future { least, most, .. } = self.futures[0];
        Ok((least <= most).then_some((least, most)))
    }

    /// After a survey: an execution with the most messages, up to the step that sends the last.
    pub(crate) fn costliest(&self) -> Path {
        let (mut path, mut state) = (Vec::new(), 0);
        while let left @ 1.. = self.futures[state as usize].most {
            let keeps_up = |edge: &Edge| {
                let Future { least, most, .. } = self.futures[edge.to as usize];
                least <= most && most.saturating_add(edge.messages) == left
            };
            let place =
                self.edges_of(state).iter().position(keeps_up).expect("some edge has as many");
            path.push((state, place));
            state = self.edges_of(state)[place].to;
        }
        path
    }
}
