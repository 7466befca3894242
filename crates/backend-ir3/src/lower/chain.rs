//! Keeps the registers that pass from one stage to the next.
//!
//! A stage that writes local memory does not end. It *chains*: the same wave goes on into the control
//! or geometry shader, whose system values were put in registers before the first stage started and
//! are not delivered again. So both stages have them in fixed registers, and the first must leave
//! them there (`ir3_compile_shader_nir` in `ir3_compiler_nir.c`).
//!
//! | chain into | `r0.x` | `r0.y` | `r0.z` |
//! |---|---|---|---|
//! | a control shader | header | patch | primitive id |
//! | a geometry shader | header | primitive id | |

use ir_builder::Builder;
use ir_core::{Stage, Type};

use super::{Context, load_preloaded};
use crate::intrinsics::StoreOutputRegIr3;
use crate::layout::{Preload, StageLayout};

/// What a chain into `reader` has in registers, from `r0.x` on.
fn chained_values(reader: Stage) -> &'static [Preload] {
    match reader {
        Stage::TessControl => &[Preload::Header, Preload::RelPatchId, Preload::PrimitiveId],
        Stage::Geometry => &[Preload::Header, Preload::PrimitiveId],
        _ => &[],
    }
}

/// Gives the chained values their registers, if the stage is at either end of a chain.
pub(super) fn fix_registers(context: &Context<'_>, layout: &mut StageLayout) {
    let reader = match context.stage() {
        own @ (Stage::TessControl | Stage::Geometry) => own,
        _ => context.consumer.stage,
    };
    for (expected, &value) in (0..).zip(chained_values(reader)) {
        let register = layout.preload(value, 0);
        assert_eq!(register, expected, "nothing has a register yet");
    }
}

/// Leaves the chained values for `reader`. The stores tell a register allocator to keep them.
pub(super) fn pass_on(b: &mut Builder<'_>, layout: &mut StageLayout, reader: Stage) {
    for (register, &chained) in (0..).zip(chained_values(reader)) {
        let value = load_preloaded(b, layout, Type::U32, chained, 0);
        b.effect(StoreOutputRegIr3 { value, register });
    }
}
