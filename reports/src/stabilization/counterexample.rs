//! An election's counterexample as a page that plays it back.

use motenet_emulator::check::elections::Replayed;

use crate::replay::{Clock, Happening, Replay, TooLarge};

pub fn counterexample_page(title: &str, replayed: &Replayed) -> Result<Replay, TooLarge> {
    let layout = &replayed.layout;
    let mut page = Replay::new(title, layout.topology(), Clock::Steps)?;
    page.name_motes(layout.ids().iter().map(u32::to_string));
    for (step, now) in replayed.trace.iter().zip(1..) {
        let Some(mote) = step.mote.map(|mote| mote as usize) else {
            page.announce(now, &step.step);
            continue;
        };
        match &step.received {
            Some((from, sent_at, message)) => {
                let (from, sent_at) = (*from as usize, *sent_at as u64);
                page.push(now, mote, Happening::Receive { from, sent_at, message });
            }
            None => page.push(now, mote, Happening::Log(&step.step)),
        }
        step.sent.iter().for_each(|message| page.push(now, mote, Happening::Send { message }));
        if let Some(belief) = step.result {
            let text = &format!("leader {}", belief.leader);
            page.push(now, mote, Happening::State { text, marked: belief.is_leader });
        }
    }
    Ok(page)
}
