//! The network of a run: ids, ports and the ring, what each mote is told, and the links that exist now.

mod candidates;
mod delivery;
mod dynamics;
mod faint;
mod hearing;
mod ids;
mod layout;
mod link_source;
mod links;
mod paths;
mod ports;
mod profiles;
pub(crate) mod room;
mod survey;
mod tour;
mod voters;

pub(crate) use candidates::Candidates;
pub(crate) use delivery::DeliveryRule;
pub(crate) use dynamics::Dynamics;
pub(crate) use faint::FaintLinks;
pub(crate) use hearing::{Hearing, guessed_model, limits_links, positions};
use ids::assign_ids;
pub use layout::Layout;
pub use link_source::{LinkSource, SurveyFit};
pub(crate) use links::{Ends, LinkChange, Links};
pub(crate) use paths::PathRule;
pub(crate) use ports::Peer;
pub(crate) use ports::Ports;
pub(crate) use profiles::{Profiles, Survey};
pub(crate) use survey::SiteSurvey;
pub(crate) use voters::Voters;
