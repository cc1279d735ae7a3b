//! Packs functions into tasks.
//!
//! Batches depend on the source alone, and not on which answers are in. So accepting one task never changes another
//! that an agent is working on.

#[derive(Clone, Copy)]
pub(super) struct Room {
    pub(super) functions: usize,
    pub(super) bytes: usize,
}

/// Keeps the order, and puts no two that `clash` together. One function is never split, however large.
pub(super) fn pack(
    units: impl IntoIterator<Item = usize>,
    room: Room,
    size: impl Fn(usize) -> usize,
    clash: impl Fn(usize, usize) -> bool,
) -> Vec<Vec<usize>> {
    let (mut full, mut open) = (Vec::new(), Vec::<(Vec<usize>, usize)>::new());
    for unit in units {
        let bytes = size(unit);
        match open.iter().position(|(batch, _)| !batch.iter().any(|&other| clash(unit, other))) {
            Some(at) if open[at].0.len() < room.functions && open[at].1 + bytes <= room.bytes => {
                open[at].0.push(unit);
                open[at].1 += bytes;
            }
            Some(at) => full.push(std::mem::replace(&mut open[at], (vec![unit], bytes)).0),
            None => open.push((vec![unit], bytes)),
        }
    }
    full.into_iter().chain(open.into_iter().map(|(batch, _)| batch)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn batches_respect_room_and_clashes() {
        let room = Room { functions: 3, bytes: 10 };
        let packed = pack(0..7, room, |unit| if unit == 5 { 99 } else { 1 }, |unit, other| (unit, other) == (1, 0));
        assert_eq!(packed, [vec![0, 2, 3], vec![4], vec![5], vec![6], vec![1]]);
    }
}
