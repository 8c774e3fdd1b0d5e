//! What a testbed remembers of each mote.

use std::collections::VecDeque;

use crate::Layout;
use crate::observe::trace::{Record, What};

/// How many of a mote's events a failure shows.
const LAST_EVENTS: usize = 12;

#[derive(Clone, Default)]
pub(super) struct Journal {
    pub(crate) log: Vec<String>,
    pub(crate) serial: Vec<u8>,
    last_events: VecDeque<Record>,
}

impl Journal {
    pub(crate) fn add(&mut self, record: Record) {
        match &record.what {
            What::Log(line) => self.log.push(line.clone()),
            What::Serial(bytes) => self.serial.extend(bytes),
            _ => {}
        }
        if self.last_events.len() == LAST_EVENTS {
            self.last_events.pop_front();
        }
        self.last_events.push_back(record);
    }

    pub(crate) fn last_events(&self, layout: &Layout) -> String {
        self.last_events.iter().map(|record| format!("\n{}", record.line(layout))).collect()
    }
}
