//! Indirect accesses whose slots one array cannot hold.
//!
//! A dynamic index into an array of structs reaches every n-th slot, and the slots between hold the
//! other members. A new declaration would be one array over all those slots, with one type and one
//! interpolation. Where the members differ in those, or are captured, the access becomes a switch:
//!
//! ```text
//! in struct { float a; flat int b; } s[2];
//! load %offset, io=generic0|slots3    =>    switch %offset { 0: load generic0; 2: load generic2 }
//! ```

use std::ops::Range;

use ir_builder::{Rewrite, rewrite_each};
use ir_core::intrinsics::{Interpolation, Sampling};
use ir_core::{IoSemantics, Location, Scalar, Selectors, Shader, Variable};

use crate::io::indirect::emit_direct;
use crate::io::{Direction, Interface};

/// What the two stages declare before their varyings are replaced.
#[derive(Clone, Copy)]
pub(super) struct OldInterfaces<'a> {
    pub(super) producer: &'a Interface,
    pub(super) consumer: &'a Interface,
}

/// What the source declared in one slot that an indirect access spans.
struct OldElement {
    scalar: Option<Scalar>,
    /// `None` if the consumer does not declare it, and `Some(None)` if it is flat there.
    interpolation: Option<Option<(Interpolation, Sampling)>>,
    components: Range<u8>,
    /// If it is captured, the variable and the first location of the array or matrix that holds it.
    captured_in: Option<(Variable, Location)>,
}

impl OldInterfaces<'_> {
    /// What is declared `offset` slots past `io`.
    fn element(self, mut io: IoSemantics, offset: u32) -> Option<OldElement> {
        io.location = io.location.offset_by(offset)?;
        let output = self.producer.find(Direction::Output, io);
        let input = self.consumer.find(Direction::Input, io);
        let (leaf, piece) = output.or(input)?;
        Some(OldElement {
            scalar: piece.ty.scalar(),
            interpolation: input.map(|(leaf, _)| leaf.interpolation),
            components: piece.components(),
            captured_in: piece.io.xfb.map(|_| (leaf.variable, leaf.io.location)),
        })
    }

    /// The offsets that an indirect access can have, unless one array can hold all that it spans.
    fn offsets_to_branch_on(self, io: IoSemantics) -> Option<Vec<u32>> {
        let all_offsets = 0..u32::from(io.slots);
        let elements: Vec<_> = all_offsets
            .clone()
            .map(|offset| self.element(io, offset))
            .collect();
        let first = elements[0].as_ref()?;
        let declared = || elements.iter().flatten();
        // A captured variable keeps its size, and its elements must follow each other in one buffer.
        let is_any_captured = declared().any(|element| element.captured_in.is_some());
        let is_one_capture = declared().all(|element| element.captured_in == first.captured_in);
        // The source's index can only have led to elements of the same kind as the first.
        let is_like_first = |element: &OldElement| {
            element.scalar == first.scalar
                && element.interpolation == first.interpolation
                && (!is_any_captured || element.components == first.components)
        };
        let is_possible = |&offset: &u32| {
            elements[offset as usize]
                .as_ref()
                .is_some_and(is_like_first)
        };
        let offsets: Vec<u32> = all_offsets.filter(is_possible).collect();
        let fits_one_array = offsets.len() == elements.len() && is_one_capture;
        (!fits_one_array).then_some(offsets)
    }
}

/// Turns each such access to one side of a stage into a switch of direct accesses.
pub(super) fn split_mixed_arrays(shader: &mut Shader, side: Direction, old: OldInterfaces<'_>) {
    rewrite_each(shader, |b, inst| {
        let Some(access) = b.io_access(inst) else {
            return Rewrite::Keep;
        };
        let is_indirect_varying = access.io.slots > 1 && access.io.location.is_varying();
        if !is_indirect_varying || Direction::of(access.kind) != side {
            return Rewrite::Keep;
        }
        let Some(offsets) = old.offsets_to_branch_on(access.io) else {
            return Rewrite::Keep;
        };
        let cases = offsets.iter().map(|&offset| Selectors {
            values: vec![offset.into()],
            default: offset == 0,
        });
        let result_type = (!access.is_store()).then(|| b.ty(inst));
        let results = b.switch(access.offset, result_type.as_slice(), cases, |b, case| {
            emit_direct(b, access, offsets[case])
        });
        results
            .first()
            .copied()
            .map_or(Rewrite::Remove, Rewrite::Value)
    });
}
