//! Makes a geometry shader finish one stream before it starts the next.
//!
//! The hardware builds strips from its threads' vertices in order, and has only one strip open. So a
//! shader that emits lines or triangles to several streams runs its body once for each, and leaves
//! out the other streams' emits (`lower_mixed_streams` in `ir3_nir_lower_tess.c`):
//!
//! ```text
//! emit 0; emit 1; emit 0; emit 1    =>    emit 0; emit 0; end_primitive; emit 1; emit 1
//! ```
//!
//! Each copy computes the same, and repeats any writes to memory, as the threads do anyway.

use std::collections::BTreeSet;

use ir_builder::Builder;
use ir_core::intrinsics::{EmitVertex, EndPrimitive, StageOp};
use ir_core::{Copier, Inst, Shader};

/// Afterwards each `end_primitive` is of the stream of the last vertex. The shader must have no
/// early return.
pub(super) fn separate(shader: &mut Shader) {
    let emits = shader
        .all_insts()
        .filter_map(|inst| shader.intrinsic::<EmitVertex>(inst));
    let mut streams: BTreeSet<u32> = emits.map(|emit| emit.stream).collect();
    let Some(first_stream) = streams.pop_first() else {
        return;
    };
    let main = shader.entry_points[0].function;
    let start = shader.body_start(main);
    let terminator = shader.before(shader.body_end(main));
    let first = shader.after(start);
    let last = shader.before(terminator);

    // The original is copied before it loses any emit.
    let mut original_end = terminator;
    for stream in streams {
        let divider = Builder::at(shader, terminator).effect(EndPrimitive { stream });
        Copier::within().copy_range(shader, first, last, terminator);
        keep_stream(shader, divider, terminator, stream);
        if original_end == terminator {
            original_end = divider;
        }
    }
    keep_stream(shader, start, original_end, first_stream);
}

/// Removes what belongs to other streams than `kept`, between `start` and `end`.
fn keep_stream(shader: &mut Shader, start: Inst, end: Inst, kept: u32) {
    let mut inst = shader.after(start);
    while inst != end {
        let next = shader.after(inst);
        if let Some(
            StageOp::EmitVertex(EmitVertex { stream })
            | StageOp::EndPrimitive(EndPrimitive { stream }),
        ) = shader.intrinsic_of(inst)
            && stream != kept
        {
            shader.remove(inst);
        }
        inst = next;
    }
}
