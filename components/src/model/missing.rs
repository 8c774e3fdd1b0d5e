//! The one error that lists all the wires which a configuration lacks, each as a line to paste.

use super::checks::{Need, Text, equal};
use super::layout::{End, Layout, List, Route};
use super::plumbing::Interface;
use crate::interfaces::{Packets, Timer};

/// The ends that the lines so far would wire.
type Mended = List<Option<End>, 256>;

/// Fails if this owner lacks a wire, and then names those of all owners.
#[track_caller]
pub const fn is_wired(layout: &Layout, owner: usize) {
    if !layout.lacks_wires(owner) {
        return;
    }
    let name = layout.owners[layout.owners.len() - 1].type_name;
    let mut text = Text::new().add("`").add(name).add("` lacks these wires:");
    let (mut mended, mut rest_would_help) = (Mended::new(None), false);
    // Users go first, since a user's wire often mends a provider too.
    each!(users in [true, false].as_slice() => {
        each_end!(end in layout => if end.is_user() == *users && layout.is_missing(end) && !has(&mended, end) {
            let partner = partner(layout, end, &mended);
            mended.push(partner);
            rest_would_help |= end.port.is_platform && matches!(partner, Some(own) if own.is_own() && *users);
            text = wire(text.add("\n"), layout, end, partner).add(" // ");
            text = advice(reason(text, layout, end), layout, end, partner);
        });
    });
    if rest_would_help && !layout.sends_rest {
        text = text
            .add("\nA last line `.. -> self;` stands for the wires of platform ports to `self`.");
    }
    text.add("\nTo leave a port open on purpose, wire it to `_`.").fail()
}

const fn has(mended: &Mended, end: End) -> bool {
    each!(other in mended.as_slice() => if matches!(other, Some(other) if other.is(end)) { return true });
    false
}

/// The likeliest other end: a part that is still open, best one of the port's name, or else a provider to share.
const fn partner(layout: &Layout, end: End, mended: &Mended) -> Option<End> {
    // A second user would restart the timer, or take the messages, of the first.
    let is_shared = end.is_user() && !equal(end.port.interface, Timer::NAME) && !is_messaging(end);
    let (mut open, mut shared) = (None, None);
    each_end!(other in layout => if end.fits(other) {
        if !other.is_own() && !layout.is_wired(other) && !has(mended, other) {
            if open.is_none() || equal(other.owner.name, end.port.name) {
                open = Some(other);
            }
        } else if end.is_user() && other.is_own() || is_shared && shared.is_none() {
            shared = Some(other);
        }
    });
    if open.is_some() { open } else { shared }
}

const fn is_messaging(end: End) -> bool {
    equal(end.port.interface, "Messaging") && end.port.messages.len() == 1
}

/// The configuration's own port to which `end` could be wired `as` its message.
const fn packets_for(layout: &Layout, end: End) -> Option<End> {
    if is_messaging(end) && end.is_user() {
        each_end!(own in layout => if own.is_own() && !own.is_user() && equal(own.port.interface, Packets::NAME) {
            return Some(own);
        });
    }
    None
}

const fn may_lack_a_user(end: End) -> bool {
    !end.is_user() && matches!(end.demand(), Some(demand) if !matches!(demand.calls, Need::Answer))
}

const fn wire(text: Text, layout: &Layout, end: End, partner: Option<End>) -> Text {
    if !end.is_user() {
        let text = match partner {
            Some(user) => path(text, user),
            None => text.add(if may_lack_a_user(end) { "_" } else { "PART.PORT" }),
        };
        return path(text.add(" -> "), end).add(";");
    }
    let text = path(text, end).add(" -> ");
    match (partner, packets_for(layout, end)) {
        (Some(provider), _) => path(text, provider),
        (_, Some(packets)) => path(text, packets).add(" as ").add(message(end)),
        _ if end.port.is_platform && !end.is_own() => text.add("self.").add(end.port.name),
        _ if equal(end.port.interface, Timer::NAME) => text.add("PART.timer"),
        _ => text.add("PART.PORT"),
    }
    .add(";")
}

const fn reason(text: Text, layout: &Layout, end: End) -> Text {
    let (owner, port) = (end.owner.type_name, end.port.name);
    let Some(demand) = end.demand() else {
        return text.add("nothing in `").add(owner).add("` serves its port `").add(port).add("`");
    };
    let text = text.add("the port `").add(port).add("` of `").add(owner);
    match layout.route(end) {
        Route::Either(one, other) => {
            let text = path(text.add("` is ambiguous: `..` could mean `"), one);
            path(text.add("` or `"), other).add("`")
        }
        Route::Twin(twin) => {
            path(text.add("` is ambiguous: `..` cannot tell it from `"), twin).add("`")
        }
        _ if matches!(demand.calls, Need::Nothing) => {
            text.add("` is not wired, so its handlers can never fire")
        }
        _ => text.add("` is not wired"),
    }
}

/// What else the line needs, or where else it could lead.
const fn advice(mut text: Text, layout: &Layout, end: End, partner: Option<End>) -> Text {
    if let Some(partner) = partner {
        if matches!(layout.route(end), Route::Nowhere) {
            each_end!(other in layout => if end.fits(other) && !other.is(partner)
                && (other.is_own() || !layout.is_wired(other))
            {
                text = path(text.add("; `"), other).add("` fits too");
            });
        }
        return text;
    }
    let interface = end.port.interface;
    if packets_for(layout, end).is_some() || may_lack_a_user(end) {
        text
    } else if !end.is_user() {
        text.add("; add a part that uses `").add(interface).add("`")
    } else if end.port.is_platform && !end.is_own() {
        text.add("; add `uses(").add(end.port.name).add(": ").add(interface).add(")`")
    } else if equal(interface, Timer::NAME) {
        text.add("; add `PART: MilliTimer`")
    } else {
        text.add("; add a part that provides `").add(interface).add("`")
    }
}

const fn path(text: Text, end: End) -> Text {
    if end.owner.is_adapter {
        text.add("self.").add(end.owner.name)
    } else {
        text.add(end.owner.name).add(".").add(end.port.name)
    }
}

/// The name of a port's message, without its module.
const fn message(end: End) -> &'static str {
    let name = end.port.messages[0].name;
    let mut start = name.len();
    while start > 0 && name.as_bytes()[start - 1] != b':' {
        start -= 1;
    }
    name.split_at(start).1
}
