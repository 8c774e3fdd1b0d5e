//! Which motes may lead.

use std::sync::Arc;

use crate::scenario::Group;
use crate::{Error, Layout, Scenario};

/// By mote; none if all may.
#[derive(Clone, Default)]
pub(crate) struct Candidates(Option<Arc<[bool]>>);

impl Candidates {
    pub(crate) fn new(scenario: &Scenario, layout: &Layout) -> Result<Self, Error> {
        let Some(Group(listed)) = &scenario.candidates else { return Ok(Self(None)) };
        let mut may_lead = vec![false; layout.motes().len()];
        for who in listed {
            may_lead[layout.find(who)? as usize] = true;
        }
        Ok(Self(Some(may_lead.into())))
    }

    #[inline]
    pub(crate) fn include(&self, mote: u32) -> bool {
        self.0.as_ref().is_none_or(|may_lead| may_lead.get(mote as usize) == Some(&true))
    }
}
