//! Sorts the events of one bucket of the queue by time, stably and without branches on the data.

use std::mem;

use super::event::Event;

/// The microseconds in a bucket.
pub(super) const TICKS: usize = 256;
/// Up to this many events, comparing all pairs beats counting.
const FEW: usize = 16;

/// An event's time within its bucket.
#[inline(always)]
pub(super) fn tick(event: &Event) -> usize {
    usize::from(event.tick()) % TICKS
}

/// Writes `events` to the start of `sorted`.
#[inline(always)]
pub(super) fn sort(events: &[Event], sorted: &mut [Event]) {
    match events {
        [only] => sorted[0] = *only,
        [first, second] => {
            let is_swapped = tick(second) < tick(first);
            sorted[usize::from(is_swapped)] = *first;
            sorted[usize::from(!is_swapped)] = *second;
        }
        _ if events.len() <= FEW => compare_pairs(events, sorted),
        _ if events.len() <= u8::MAX.into() => count_in_bytes(events, sorted),
        _ => count(events, sorted),
    }
}

#[inline(never)]
fn compare_pairs(events: &[Event], sorted: &mut [Event]) {
    let mut keys = [i16::MAX; FEW];
    for (index, event) in events.iter().enumerate() {
        keys[index] = (tick(event) * FEW + index) as i16;
    }
    for (event, key) in events.iter().zip(keys) {
        let rank: u16 = keys.iter().map(|&other| u16::from(other < key)).sum();
        sorted[usize::from(rank)] = *event;
    }
}

/// As [`count`], where no sum outgrows a byte. One multiplication then adds up eight counts.
#[inline(never)]
fn count_in_bytes(events: &[Event], sorted: &mut [Event]) {
    const ONES: u64 = u64::from_le_bytes([1; 8]);
    let mut places = [0u8; TICKS];
    events.iter().for_each(|event| places[tick(event)] += 1);
    let mut total = 0;
    for counts in places.as_chunks_mut().0 {
        let sums = u64::from_le_bytes(*counts).wrapping_mul(ONES);
        *counts = ((sums << 8) + total * ONES).to_le_bytes();
        total += sums >> 56;
    }
    for event in events {
        let place = &mut places[tick(event)];
        sorted[usize::from(*place)] = *event;
        *place += 1;
    }
}

#[inline(never)]
fn count(events: &[Event], sorted: &mut [Event]) {
    let mut places = [0u32; TICKS];
    events.iter().for_each(|event| places[tick(event)] += 1);
    let mut total = 0;
    for place in &mut places {
        total += mem::replace(place, total);
    }
    for event in events {
        let place = &mut places[tick(event)];
        sorted[*place as usize] = *event;
        *place += 1;
    }
}

#[cfg(test)]
mod tests {
    use rand::Rng;

    use super::*;

    #[test]
    fn every_number_of_events_is_sorted_stably() {
        let random = &mut crate::stream(1, "sort");
        for (length, ticks) in (0..300).flat_map(|length| [(length, 1), (length, 9), (length, 256)])
        {
            let first = random.random_range(0..=TICKS as u64 - ticks);
            let event = |low| Event { head: first + random.random_range(0..ticks), low, high: 0 };
            let mut events: Vec<_> = (0..length).map(event).collect();
            let mut sorted = vec![Event::default(); events.len()];
            sort(&events, &mut sorted);
            events.sort_by_key(tick);
            assert!(sorted.iter().map(Event::number).eq(events.iter().map(Event::number)));
        }
    }
}
