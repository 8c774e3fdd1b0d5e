//! What the layers of re-election offer each other.

use super::epoch::Epoch;
use crate::prelude::*;

/// A mote's two-way neighbours, by the ports of its link.
#[interface]
pub trait Neighbourhood {
    /// Sets the id that it tells them. The search begins.
    #[command]
    fn init(id: Id);
    /// From now on it makes every link that it can.
    #[command]
    fn keep_all();
    /// Whether the app needs a link to every mote in range.
    #[command]
    fn needs_all() -> bool;
    /// All ports so far are below this.
    #[command]
    fn capacity() -> Port;
    #[command]
    fn neighbour(port: Port) -> Option<(Id, Address)>;
    /// Whether a cold start made this link after the first search of the mote at its far end.
    #[command]
    fn is_late(port: Port) -> bool;
    /// Whether the first search is over.
    #[command]
    fn has_searched() -> bool;
    /// Discards the messages that have not set out.
    #[command]
    fn flush();
    /// A tree stands. On a cold start in a crowd, hellos must show its epoch to any other piece.
    #[command]
    fn show_epoch();
    /// On a cold start, tables here are too small for all links. Only trees can show which are needed.
    #[event]
    fn crowded() {}
    /// The first search is over.
    #[event]
    fn searched() {}
    /// A neighbour has come or gone.
    #[event]
    fn changed(port: Port) {}
}

/// What the choice of links needs to know of the epoch.
#[interface]
pub trait Membership {
    /// The epoch, once its tree spans every mote that links lead to. Without a tree, the leader stands for it.
    #[command]
    fn spanned() -> Option<Epoch>;
    /// Whether a neighbour whose hello shows `epoch` must have built its tree without this mote.
    #[command]
    fn is_left_out_of(epoch: Option<Epoch>) -> bool;
    /// On a cold start: whether it is in an epoch, and has no result of it yet.
    #[command]
    fn awaits_result() -> bool;
    /// Sends the wave again to those that have not answered it. They may have lost the link, and their answer with it.
    #[command]
    fn repeat_wave();
    /// Whether that tree uses a link; none for a link that is no part of the epoch.
    #[command]
    fn is_in_tree(port: Port) -> Option<bool>;
}

/// The course of epochs, for the component that holds an election in each.
#[interface]
pub trait Epochs {
    /// Leaves the current epoch.
    #[command]
    fn init(id: Id);
    /// Begins the next epoch, with this mote as its root.
    #[command]
    fn begin();
    /// Lets the election run among the neighbours as they are. It gets no ring, n or D.
    #[command]
    fn begin_without_tree();
    /// The last epoch that it has heard of.
    #[command]
    fn current() -> Option<Epoch>;
    #[command]
    fn stage() -> Stage;
    #[command]
    fn is_root() -> bool;
    /// Tells the parent that the epoch is not stuck.
    #[command]
    fn report_progress();
    /// This mote has the result of the epoch's election.
    #[command]
    fn conclude(leader: Id);
    /// It has entered an epoch.
    #[event]
    fn joined(has_new_number: bool);
    /// What `Network` tells has changed: to this mote alone, or to what the tree has found.
    #[event]
    fn reset();
    /// At the root: every mote is ready.
    #[event]
    fn ready();
    /// Without a tree: a neighbour has a result, and waits to compare it with this mote's.
    #[event]
    fn prompted();
    /// A message has come, or a child's report of progress.
    #[event]
    fn progressed(is_report: bool);
    /// It has lost a neighbour of its epoch, or found one of another.
    #[event]
    fn outdated();
}

/// How far a mote has got in its epoch.
#[state]
#[derive(Copy)]
pub enum Stage {
    /// It takes no part in its epoch.
    #[default]
    Void,
    Spanning,
    Spanned,
    Preparing,
    Electing,
    Done,
}
