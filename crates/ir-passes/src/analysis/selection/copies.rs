//! Turns a parallel copy into moves that run one at a time.
//!
//! A register may be overwritten once no move that is still to come reads it. If no move is ready,
//! all that are left lie on cycles, and saving one register opens a cycle:
//!
//! ```text
//! (a, b, c) = (b, a, a)    ->    c = a;  spare = a;  a = b;  b = spare
//! ```

use std::hash::Hash;

use hashbrown::HashMap;

/// A copy from one register to another. `R` is a [`Value`](ir_core::Value), or a selector's own
/// type for registers and immediates.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Move<R> {
    /// What is written.
    pub to: R,
    /// What is read.
    pub from: R,
}

impl<R> Move<R> {
    /// The same move between what `convert` gives for each end.
    pub fn map<T>(self, mut convert: impl FnMut(R) -> T) -> Move<T> {
        Move {
            to: convert(self.to),
            from: convert(self.from),
        }
    }
}

/// Moves that, run in order, do what `copies` do all at once.
///
/// Copies of a register to itself are dropped. Each cycle costs one more move, through the register
/// that `spare_for` gives when it is shown the one to be saved. The spare must be none of those in
/// `copies`, and is free again before the next one is asked for.
///
/// # Panics
/// If two copies write the same register.
pub fn sequence_copies<R: Copy + Eq + Hash>(
    copies: impl IntoIterator<Item = Move<R>>,
    mut spare_for: impl FnMut(R) -> R,
) -> Vec<Move<R>> {
    let copies: Vec<_> = copies
        .into_iter()
        .filter(|copy| copy.to != copy.from)
        .collect();
    // The copies still to be made, by destination, and how many of them read each register.
    let mut pending = HashMap::new();
    let mut readers = HashMap::<R, usize>::new();
    for copy in &copies {
        let earlier = pending.insert(copy.to, copy.from);
        assert!(earlier.is_none(), "two copies write one register");
        *readers.entry(copy.from).or_default() += 1;
    }

    let mut moves = Vec::with_capacity(copies.len());
    for copy in &copies {
        // Each move may be the last to read its source, which can then be written in turn.
        let mut to = copy.to;
        while readers.get(&to).is_none_or(|&count| count == 0)
            && let Some(from) = pending.remove(&to)
        {
            moves.push(Move { to, from });
            readers.entry(from).and_modify(|count| *count -= 1);
            to = from;
        }
    }

    for copy in &copies {
        let saved = copy.to;
        if !pending.contains_key(&saved) {
            continue;
        }
        let spare = spare_for(saved);
        moves.push(Move {
            to: spare,
            from: saved,
        });
        let mut to = saved;
        while let Some(source) = pending.remove(&to) {
            let from = if source == saved { spare } else { source };
            moves.push(Move { to, from });
            to = source;
        }
    }
    moves
}

#[cfg(test)]
mod tests {
    use super::*;

    const REGISTERS: usize = 5;
    const SPARE: usize = REGISTERS;

    #[test]
    fn every_parallel_copy_among_five_registers_comes_out_right() {
        for code in 0..REGISTERS.pow(REGISTERS as u32) {
            let source_of = |to: usize| code / REGISTERS.pow(to as u32) % REGISTERS;
            let copies = (0..REGISTERS).map(|to| Move {
                to,
                from: source_of(to),
            });
            let mut registers: Vec<usize> = (0..=SPARE).collect();
            for step in sequence_copies(copies, |_| SPARE) {
                registers[step.to] = registers[step.from];
            }
            let expected: Vec<_> = (0..REGISTERS).map(source_of).collect();
            assert_eq!(registers[..REGISTERS], expected);
        }
    }

    #[test]
    fn only_a_cycle_costs_an_extra_move() {
        let count = |pairs: &[(usize, usize)]| {
            let copies = pairs.iter().map(|&(to, from)| Move { to, from });
            sequence_copies(copies, |_| SPARE).len()
        };
        assert_eq!(count(&[(0, 0)]), 0);
        assert_eq!(count(&[(1, 2), (0, 1), (2, 3)]), 3);
        assert_eq!(count(&[(0, 1), (1, 2), (2, 0)]), 4);
    }
}
