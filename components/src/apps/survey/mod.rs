//! Measures the links of a site, and writes them to a serial port as CSV.
//!
//! One mote, the writer, disseminates orders and collects the answers. It calls the roll, gives each
//! mote a turn to send probes, and then asks each what it has heard. So no clocks need to agree.
//!
//! A pair with no row is read as having heard nothing. So the table has only the motes that answered
//! the roll call, sent all their probes and reported in full, with no reboot in between.

mod member;
mod messages;
mod table;
mod wakeful;
mod writer;

use member::Member;
use messages::{Answer, Order, Sounding};
use wakeful::Wakeful;
use writer::Writer;

use crate::prelude::*;
use crate::services::{CollectionC, DisseminationC};

configuration! {
    /// Measures the links among up to 64 motes. The one with address 0 writes them to its serial port,
    /// and so does any mote that reads the line `survey` there.
    pub struct SurveyC is Board {
        member: Member,
        probe_timer: MilliTimer,
        writer: Writer,
        writer_timer: MilliTimer,
        orders: DisseminationC<Order>,
        answers: CollectionC<Answer>,
        air: Wakeful,
    }
    member.timer -> probe_timer.timer;
    writer.timer -> writer_timer.timer;
    member.orders, writer.orders -> orders.value;
    member.answers, writer.answers -> answers.collection;
    writer.serial -> self.serial;

    member.probes -> air.packets as Sounding;
    orders.packets, answers.packets -> air.packets;
    answers.provision -> air.provision;
    air.radio -> self.packets;

    air.boot, writer.boot, orders.boot -> self.boot;
    member.provision, writer.provision, air.told -> self.provision;
    probe_timer.alarm, writer_timer.alarm, orders.alarm, answers.alarm -> self.alarm;
    member.random, writer.random, orders.random, answers.random -> self.random;
    writer.probe, answers.probe -> self.probe;
}
