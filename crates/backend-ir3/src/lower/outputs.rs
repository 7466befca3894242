//! The last geometry stage's outputs, which it leaves in registers.

use std::collections::{BTreeMap, BTreeSet};

use ir_backend::lowering::output_corners;
use ir_builder::{Builder, PassError, Rewrite, rewrite_each};
use ir_core::intrinsics::{EndPrimitive, StageOp};
use ir_core::{ExecModeKind, IoSemantics, Name, Op, Shader, Stage, Type, Value};
use ir_passes::function::lower_returns;
use ir_passes::target::gather_outputs;

use super::Context;
use super::primitive::header;
use crate::hardware::{HeaderField, STARTS_STRIP};
use crate::intrinsics::{KillThreadIr3, StoreOutputRegIr3};
use crate::layout::{Capture, GeometryLayout, OutputRegister, StageLayout};

pub(super) fn to_registers(
    shader: &mut Shader,
    context: &Context<'_>,
    layout: &mut StageLayout,
) -> Result<(), PassError> {
    let masks = context.facts.output_distances.masks(shader);
    layout.clip_mask = masks.clip;
    layout.cull_mask = masks.cull;
    let mut captures = Capture::all(shader);
    let mut registers = Registers::default();
    if context.stage == Stage::Geometry {
        geometry(shader, &mut registers, layout)?;
    } else {
        gather_outputs(
            shader,
            |_| true,
            |b, outputs| {
                for output in outputs {
                    b.effect(StoreOutputRegIr3 {
                        value: output.value,
                        register: registers.of(output.io),
                    });
                }
                Ok(())
            },
        )?;
    }
    layout.outputs = Some(registers.slots);
    // The outputs of a stream that is never emitted to have no registers.
    captures.retain(|it| layout.captured_register(it).is_some());
    layout.captures = captures;
    Ok(())
}

#[derive(Default)]
struct Registers {
    slots: Vec<OutputRegister>,
}

impl Registers {
    fn next(&self) -> u32 {
        4 * self.slots.len() as u32
    }

    /// The register of one component. A slot gets its four on first use.
    fn of(&mut self, io: IoSemantics) -> u32 {
        let at = self
            .slots
            .iter()
            .position(|it| it.slot == io.location)
            .unwrap_or_else(|| {
                self.slots.push(OutputRegister {
                    slot: io.location,
                    register: self.next(),
                    mask: 0,
                });
                self.slots.len() - 1
            });
        self.slots[at].mask |= 1 << io.component;
        self.slots[at].register + u32::from(io.component)
    }
}

/// The whole shader runs once for each vertex. A thread keeps the emit that has its number.
fn geometry(
    shader: &mut Shader,
    registers: &mut Registers,
    layout: &mut StageLayout,
) -> Result<(), PassError> {
    let entry = &shader.entry_points[0];
    let output_corners = output_corners(entry);
    let [threads, invocations] = [ExecModeKind::OUTPUT_VERTICES, ExecModeKind::INVOCATIONS]
        .map(|kind| entry.mode_number(kind).unwrap_or(1).max(1));
    let (main, stream) = (entry.function, strip_stream(shader, output_corners)?);

    // Otherwise the locals would end up inside the construct that early returns leave.
    lower_returns(shader);
    let start = shader.body_start(main);
    let mut b = Builder::at_start(shader, main);
    let [count, starts, flags] = [0, STARTS_STRIP, 0].map(|first| {
        let (local, first) = (b.local(Name::NONE, Type::U32), b.imm_u32(first));
        b.store(local, first);
        local
    });
    let mut kept: BTreeMap<u32, Value> = BTreeMap::new();
    gather_outputs(
        shader,
        |_| true,
        |b, outputs| {
            let Some(StageOp::EmitVertex(emit)) = b.intrinsic_of(b.cursor()) else {
                return Ok(());
            };
            let (number, thread) = (
                b.load(count),
                header(b, layout, Stage::Geometry, HeaderField::THREAD),
            );
            let is_mine = b.ieq(number, thread);
            b.if_then(is_mine, |b| {
                for output in outputs {
                    let ty = b.ty(output.value);
                    let local = *kept
                        .entry(registers.of(output.io))
                        .or_insert_with(|| Builder::following(b, start).local(Name::NONE, ty));
                    b.store(local, output.value);
                }
                let own = b.load(starts);
                let own = b.ior_imm(own, emit.stream);
                b.store(flags, own);
            });
            let (more, continues) = (b.iadd_imm(number, 1), b.imm_u32(0));
            b.store(count, more);
            if output_corners > 1 {
                b.store(starts, continues);
            }
            Ok(())
        },
    )?;

    let flags_register = registers.next();
    kept.insert(flags_register, flags);
    rewrite_each(shader, |b, inst| match b.intrinsic_of(inst) {
        Some(StageOp::EmitVertex(_)) => Rewrite::Remove,
        Some(StageOp::EndPrimitive(EndPrimitive { stream: ended })) => {
            if ended == stream {
                let fresh = b.imm_u32(STARTS_STRIP);
                b.store(starts, fresh);
            }
            Rewrite::Remove
        }
        _ if b.op(inst) == Op::Return => {
            let (emitted, thread) = (
                b.load(count),
                header(b, layout, Stage::Geometry, HeaderField::THREAD),
            );
            let condition = b.uge(thread, emitted);
            b.effect(KillThreadIr3 { condition });
            for (&register, &local) in &kept {
                let value = b.load(local);
                b.effect(StoreOutputRegIr3 { value, register });
            }
            Rewrite::Changed
        }
        _ => Rewrite::Keep,
    });
    layout.geometry = Some(GeometryLayout {
        threads,
        invocations,
        output_corners,
        flags_register,
    });
    Ok(())
}

/// The stream that has strips. A strip's vertices must come from neighbouring threads.
fn strip_stream(shader: &Shader, corners: u32) -> Result<u32, PassError> {
    let emits = shader.all_insts().filter_map(|inst| shader.intrinsic(inst));
    let streams: BTreeSet<_> = emits
        .map(|it: ir_core::intrinsics::EmitVertex| it.stream)
        .collect();
    let last = streams.last().copied().unwrap_or(0);
    if streams.len() > 1 && corners > 1 {
        return Err(PassError::unsupported(
            "lines or triangles in several streams",
            "emit points",
        ));
    }
    Ok(last)
}
