//! Filling a local with one store, where it was filled a part at a time.
//!
//! ```text
//! store (element %table, 0), 0.25
//! store (element %table, 1), 0.5        =>      store %table, (construct 0.25, 0.5, 0.25)
//! store (element %table, 2), 0.25
//! ```
//!
//! If the parts are constants, the result can then be [forwarded](super::forward).
//!
//! The stores must be the local's first accesses, with no load among them, and all in one region.
//! The new store stands where the last of them did. That is sound if nothing can read the local in
//! between, which depends on where it is declared:
//!
//! - In the same region: an early exit from the region ends the local's life. It is also undefined
//!   before the stores, so parts that they leave out can be stored as undefined.
//! - Further out: there must be no control flow between the stores, and they must fill all of it,
//!   since in a loop it may still hold values from an earlier iteration.

use ir_builder::{Builder, Progress};
use ir_core::intrinsics::{Store, WriteMask};
use ir_core::{Inst, Shader, Type, Value, Values};
use smallvec::SmallVec;

use super::survey::{Local, Use, UseKind};
use crate::analysis::parts::known_index;

/// The most stores that become one.
const MAX_GATHERED: usize = 16_384;
/// How many instructions for each of those stores are searched for control flow.
const MAX_GAP: usize = 32;

/// A store to one part of the local.
struct Piece {
    store: Inst,
    /// The constant indices from the local to the part.
    path: SmallVec<[u32; 4]>,
    value: Value,
}

/// How much of a local the pieces have to fill.
#[derive(Clone, Copy)]
enum Coverage {
    All,
    /// At least half of the parts at each level, so that the construct is not mostly undefined.
    Half,
}

/// Makes one store of the run of stores that first fills `local`, which has no initialiser.
pub(super) fn gather_stores(shader: &mut Shader, local: &Local, uses: &[Use]) -> Progress {
    let is_access = |usage: &&Use| matches!(usage.kind, UseKind::Load | UseKind::Store);
    let accesses = uses.iter().filter(is_access);
    let Some(first_access) = accesses.clone().next() else {
        return Progress::Unchanged;
    };
    let region = first_access.point.region;
    let in_region = accesses.take_while(|usage| usage.point.region == region);
    let mut pieces = leading_pieces(shader, in_region);
    let [first, .., last] = &pieces[..] else {
        return Progress::Unchanged;
    };
    if first.path.is_empty() {
        return Progress::Unchanged;
    }

    let last_store = last.store;
    let declaration = &uses[0];
    let coverage = if declaration.point.region == region {
        Coverage::Half
    } else if is_straight_line(shader, first.store, last_store, MAX_GAP * pieces.len()) {
        Coverage::All
    } else {
        return Progress::Unchanged;
    };
    // The sort is stable, so of two stores to one part the later comes last.
    pieces.sort_by(|left, right| left.path.cmp(&right.path));
    let ty = local.ty(shader);
    if !is_filled(shader, ty, &pieces, 0, coverage) {
        return Progress::Unchanged;
    }

    let mut b = Builder::at(shader, last_store);
    let whole = assemble(&mut b, ty, &pieces, 0);
    b.store(local.pointer, whole);
    for piece in &pieces {
        shader.remove(piece.store);
    }
    Progress::Changed
}

/// The first of `accesses`, for as long as they are stores to constant paths of one length.
fn leading_pieces<'u>(shader: &Shader, accesses: impl Iterator<Item = &'u Use>) -> Vec<Piece> {
    let mut pieces = Vec::<Piece>::new();
    for access in accesses.take(MAX_GATHERED) {
        let Some(piece) = as_piece(shader, access.inst) else {
            break;
        };
        if let Some(first) = pieces.first()
            && first.path.len() != piece.path.len()
        {
            break;
        }
        pieces.push(piece);
    }
    pieces
}

fn as_piece(shader: &Shader, inst: Inst) -> Option<Piece> {
    let store = shader.intrinsic::<Store>(inst)?;
    if store.mask != WriteMask::ALL {
        return None;
    }
    let steps = shader.deref_path(store.pointer).steps;
    let indices = steps.iter().map(|&step| known_index(shader, step));
    Some(Piece {
        store: inst,
        path: indices.collect::<Option<_>>()?,
        value: store.value,
    })
}

/// Whether `last` follows `first` within `limit` instructions, with no control flow between.
fn is_straight_line(shader: &Shader, first: Inst, last: Inst, limit: usize) -> bool {
    let between = shader.range(first, last).take(limit);
    between
        .take_while(|&inst| !shader.op(inst).is_control())
        .any(|inst| inst == last)
}

/// Whether the sorted `pieces`, whose paths agree up to `depth`, fill enough of a `ty`.
fn is_filled(shader: &Shader, ty: Type, pieces: &[Piece], depth: usize, wanted: Coverage) -> bool {
    if depth == pieces[0].path.len() {
        return true;
    }
    let part_count = shader.part_count(ty).expect("a known index is into parts") as usize;
    let needed = match wanted {
        Coverage::All => part_count,
        Coverage::Half => part_count.div_ceil(2),
    };
    let by_part = || pieces.chunk_by(|left, right| left.path[depth] == right.path[depth]);
    by_part().count() >= needed
        && by_part().all(|group| {
            let part_type = shader.part_type(ty, group[0].path[depth]);
            let part_type = part_type.expect("a known index is in range");
            is_filled(shader, part_type, group, depth + 1, wanted)
        })
}

/// The value of type `ty` that the sorted `pieces` make, whose paths agree up to `depth`.
fn assemble(b: &mut Builder<'_>, ty: Type, pieces: &[Piece], depth: usize) -> Value {
    let Some(latest) = pieces.last() else {
        return b.undef(ty);
    };
    if latest.path.len() == depth {
        return latest.value;
    }
    let mut rest = pieces;
    let mut parts = Values::new();
    for index in 0..b.part_count(ty).expect("a known index is into parts") {
        let count = rest.partition_point(|piece| piece.path[depth] == index);
        let part_type = b.part_type(ty, index).expect("a part in range");
        parts.push(assemble(b, part_type, &rest[..count], depth + 1));
        rest = &rest[count..];
    }
    b.construct(ty, &parts)
}
