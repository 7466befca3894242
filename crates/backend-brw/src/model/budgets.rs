//! What a stage's state must fit, before any thread of it can start.

use ir_exec::Stop;

use super::require;
use crate::layout::StageLayout;

// These are written apart from the lowering's limits, so that a wrong one there shows.
const PUSH_BUFFERS: usize = 4;
const PUSH_REGISTERS: u32 = 64;
const INLINE_DWORDS: u32 = 8;
const BINDING_TABLE_ENTRIES: usize = 240;
const ENTRY_UNIT_DWORDS: u32 = 16;

pub(super) fn check(stage: &StageLayout) -> Result<(), Stop> {
    let push = &stage.push;
    if let Some(inline) = &push.inline {
        let dwords = inline.address_dwords() + inline.dwords.len() as u32;
        require(
            dwords <= INLINE_DWORDS,
            "there is more inline data than a command holds",
        )?;
    } else {
        let buffers = push.ubos.len() + usize::from(push.first_range_bytes() != 0);
        require(buffers <= PUSH_BUFFERS, "more than four ranges are pushed")?;
        require(
            push.registers() <= PUSH_REGISTERS,
            "more than 64 registers are pushed",
        )?;
    }
    require(
        stage.tables.surfaces.len() <= BINDING_TABLE_ENTRIES,
        "the binding table is too long",
    )?;

    let input_dwords: u32 = stage
        .element_masks
        .iter()
        .map(|mask| mask.count_ones())
        .sum();
    require(
        input_dwords <= ENTRY_UNIT_DWORDS * stage.entry_size,
        "vertex fetch overruns the vertex shader's entry",
    )?;
    if stage.generates_local_ids {
        let [width, height, _] = stage.resources.workgroup_size.unwrap_or([1; 3]);
        require(
            width.is_power_of_two() && height.is_power_of_two(),
            "the walker generates ids only for a width and a height that are powers of two",
        )?;
    }
    Ok(())
}
