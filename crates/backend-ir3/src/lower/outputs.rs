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

use ir_builder::PassError;
use ir_core::{IoSemantics, Shader, Stage};
use ir_passes::target::gather_outputs;

use super::{Context, geometry};
use crate::hardware::VEC4_DWORDS;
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
        store_at_end(shader, &mut registers)?;
    }
    layout.outputs = Some(registers.slots);

    // The outputs of a stream that is never emitted to have no registers.
    captures.retain(|capture| layout.captured_register(capture).is_some());
    layout.captures = captures;
    Ok(())
}

fn store_at_end(shader: &mut Shader, registers: &mut OutputRegisters) -> Result<(), PassError> {
    gather_outputs(
        shader,
        |_| true,
        |b, outputs| {
            for output in outputs {
                b.effect(StoreOutputRegIr3 {
                    value: output.value,
                    register: registers.assign(output.io),
                });
            }
            Ok(())
        },
    )?;
    Ok(())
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
