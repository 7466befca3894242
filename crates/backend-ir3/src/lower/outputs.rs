//! Lowers the outputs of the last stage before the rasteriser.
//!
//! That stage does not write the varying store. It leaves its outputs in registers, and the hardware
//! copies those when it has ended, as a [`Vpc`](crate::layout::Vpc) says. So the code does not depend
//! on the fragment shader. Each slot that is written gets four registers:
//!
//! ```text
//! store_output %y, 0, io=generic7.y    =>    ...
//! ...                                        store_output_reg_ir3 %y, register=1
//! ```

use ir_backend::slot;
use ir_builder::{Builder, PassError};
use ir_core::{IoSemantics, Shader, Stage, Value};
use ir_passes::function::lower_returns;
use ir_passes::opt::remove_dead_code;
use ir_passes::target::{GatheredOutput, gather_outputs};

use super::{Context, geometry, multiview, swap_rate_fields};
use crate::Key;
use crate::hardware::{VEC4_DWORDS, component_mask};
use crate::intrinsics::StoreOutputRegIr3;
use crate::layout::{Capture, OutputRegister, StageLayout};

pub(super) fn lower(
    shader: &mut Shader,
    context: &Context<'_>,
    layout: &mut StageLayout,
) -> Result<(), PassError> {
    let distances = context.facts.output_distances.masks(shader);
    layout.clip_mask = distances.clip;
    layout.cull_mask = distances.cull;
    let mut captures = Capture::all(shader);

    let mut registers = OutputRegisters::default();
    if context.stage() == Stage::Geometry {
        layout.geometry = Some(geometry::lower(shader, &mut registers, layout)?);
    } else {
        layout.view_positions = store_at_end(shader, context.key, &mut registers)?;
    }
    layout.outputs = Some(registers.slots);

    // The outputs of a stream that is never emitted to have no registers.
    captures.retain(|capture| layout.captured_register(capture).is_some());
    layout.captures = captures;
    Ok(())
}

/// Returns the first register of each view's position, if the shader gives them all at once.
fn store_at_end(
    shader: &mut Shader,
    key: &Key,
    registers: &mut OutputRegisters,
) -> Result<Vec<u32>, PassError> {
    // This comes first, or the locals would end up inside the construct that early returns leave.
    lower_returns(shader);
    let positions = multiview::split_position(shader, key);
    let mut view_registers = Vec::new();
    gather_outputs(
        shader,
        |_| true,
        |b, outputs| {
            for output in outputs {
                let mut value = in_hardware_form(b, output);
                if output.io.location == slot::POSITION
                    && let Some(is_drawn) = multiview::is_view_drawn(b, key)
                {
                    let zero = b.imm_float(b.ty(value), 0.0);
                    value = b.select(is_drawn, value, zero);
                }
                let register = registers.assign(output.io);
                b.effect(StoreOutputRegIr3 { value, register });
            }
            view_registers = registers.assign_positions(positions.len() as u32);
            for (locals, &first) in positions.iter().zip(&view_registers) {
                for (register, &local) in (first..).zip(locals) {
                    let value = b.load(local);
                    b.effect(StoreOutputRegIr3 { value, register });
                }
            }
            Ok(())
        },
    )?;
    if !positions.is_empty() {
        // What was copied for each view is dead, and must take no register or constants.
        remove_dead_code(shader);
    }
    Ok(view_registers)
}

/// An output's value as the rasteriser takes it.
pub(super) fn in_hardware_form(b: &mut Builder<'_>, output: &GatheredOutput) -> Value {
    match output.io.location {
        slot::SHADING_RATE => swap_rate_fields(b, output.value),
        _ => output.value,
    }
}

/// Hands out a stage's output registers.
#[derive(Default)]
pub(super) struct OutputRegisters {
    slots: Vec<OutputRegister>,
}

impl OutputRegisters {
    pub(super) fn first_free(&self) -> u32 {
        VEC4_DWORDS * self.slots.len() as u32
    }

    /// The first register of each of `views` positions, after all other outputs. The first view's is
    /// listed as the position.
    fn assign_positions(&mut self, views: u32) -> Vec<u32> {
        let first = self.first_free();
        if views != 0 {
            self.slots.push(OutputRegister {
                slot: slot::POSITION,
                register: first,
                mask: component_mask(VEC4_DWORDS),
            });
        }
        (0..views).map(|view| first + VEC4_DWORDS * view).collect()
    }

    /// The register of one component. A slot gets its four on first use.
    pub(super) fn assign(&mut self, io: IoSemantics) -> u32 {
        let known = self
            .slots
            .iter()
            .position(|output| output.slot == io.location);
        let position = known.unwrap_or(self.slots.len());
        if known.is_none() {
            self.slots.push(OutputRegister {
                slot: io.location,
                register: self.first_free(),
                mask: 0,
            });
        }
        let output = &mut self.slots[position];
        output.mask |= 1 << io.component;
        output.register + u32::from(io.component)
    }
}
