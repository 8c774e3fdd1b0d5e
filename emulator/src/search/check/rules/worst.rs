//! The longest way to a legitimate configuration, by one depth-first pass over all of them.

use super::space::{Config, Path, Space, Step, Visit};
use crate::search::check::meter::{Meter, OutOfMemory};

/// A mark is one of these, or one more than the most steps that the configuration can take.
const UNSEEN: u32 = 0;
const ON_PATH: u32 = u32::MAX;

/// What was seen of all configurations.
#[derive(Default)]
pub(super) struct Census {
    pub(crate) legitimate: Vec<Config>,
    /// Configurations that are silent without being legitimate.
    pub(crate) deadlocks: u64,
    pub(crate) first_deadlock: Option<Config>,
    /// An illegitimate configuration to which some daemon, fair or not, can return.
    pub(crate) on_cycle: Option<Config>,
}

struct Frame {
    config: Config,
    /// Where its successors begin on the stack that all frames share.
    successors: usize,
    /// The largest mark among those seen so far.
    longest: u32,
}

/// Fills `marks`, which are all [`UNSEEN`]. If it finds a cycle, they mean nothing.
pub(super) fn survey(
    space: &mut Space,
    marks: &mut [u32],
    meter: &mut Meter,
) -> Result<Census, OutOfMemory> {
    let mut census = Census::default();
    let (mut frames, mut successors) = (Vec::<Frame>::new(), Vec::new());
    meter.begin("configurations", Some(space.size.into()));
    for root in 0..space.size {
        let mut unseen = (marks[root as usize] == UNSEEN).then_some(root);
        while let Some(config) = unseen.take() {
            let visit = space.visit(config);
            census.count(config, visit, meter)?;
            if visit.legitimate || census.on_cycle.is_some() {
                marks[config as usize] = 1;
            } else {
                marks[config as usize] = ON_PATH;
                meter.push(
                    &mut frames,
                    Frame { config, successors: successors.len(), longest: 0 },
                )?;
                space.successors(&mut successors, meter)?;
            }
            'unwind: while let Some(frame) = frames.last_mut() {
                for position in (frame.successors..successors.len()).rev() {
                    let next = successors[position];
                    match marks[next as usize] {
                        UNSEEN => {
                            successors.truncate(position + 1);
                            unseen = Some(next);
                            break 'unwind;
                        }
                        ON_PATH => {
                            census.on_cycle = Some(next);
                            frames.clear();
                            break 'unwind;
                        }
                        mark => frame.longest = frame.longest.max(mark),
                    }
                }
                marks[frame.config as usize] = frame.longest + 1;
                successors.truncate(frame.successors);
                frames.pop();
            }
        }
    }
    meter.release(frames);
    meter.release(successors);
    census.legitimate.sort_unstable();
    Ok(census)
}

impl Census {
    #[inline]
    fn count(
        &mut self,
        config: Config,
        visit: Visit,
        meter: &mut Meter,
    ) -> Result<(), OutOfMemory> {
        meter.tick();
        if visit.legitimate {
            meter.push(&mut self.legitimate, config)?;
        } else if visit.silent {
            self.deadlocks += 1;
            self.first_deadlock.get_or_insert(config);
        }
        Ok(())
    }
}

/// A longest execution, from the marks of a survey that found no cycle and no deadlock.
pub(super) fn longest(
    space: &mut Space,
    marks: &[u32],
    meter: &mut Meter,
) -> Result<Path, OutOfMemory> {
    let most = marks.iter().max().expect("a domain has a state");
    let start = marks.iter().position(|mark| mark == most).expect("it is one of them") as Config;
    let (mut path, mut successors) = (Path { start, steps: Vec::new() }, Vec::new());
    let mut from = start;
    for mark in (1..*most).rev() {
        space.visit(from);
        successors.clear();
        space.successors(&mut successors, meter)?;
        let index = successors.iter().position(|&next| marks[next as usize] == mark);
        let index = index.expect("a mark is one more than some successor's");
        meter.push(&mut path.steps, Step { from, index })?;
        from = successors[index];
    }
    meter.release(successors);
    Ok(path)
}
