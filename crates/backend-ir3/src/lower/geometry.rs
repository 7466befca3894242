//! Makes a geometry shader give one vertex in each thread.
//!
//! The hardware has no instruction that emits a vertex. It runs the whole shader once for each vertex
//! that it may emit, and takes one from each thread's registers, as from a vertex shader
//! (`ir3_nir_lower_tess.c`). So each thread counts the emits, and keeps the one that has its number:
//!
//! ```text
//!                        emits = 0; next_flags = STARTS_STRIP
//! emit_vertex      =>    if emits == thread { kept = outputs; kept_flags = next_flags | stream }
//!                        emits += 1; next_flags = 0
//! end_primitive    =>    next_flags = STARTS_STRIP
//! return           =>    kill_thread_ir3 thread >= emits
//!                        store_output_reg_ir3 each of kept, and kept_flags
//! ```
//!
//! All threads have the same inputs, so they agree on which emit is which. Each repeats the shader's
//! writes to memory, which Vulkan allows.

use std::collections::BTreeMap;

use ir_backend::lowering::output_corners;
use ir_builder::{Builder, PassError, Rewrite, rewrite_each};
use ir_core::intrinsics::{EmitVertex, StageOp};
use ir_core::{ExecModeKind, Inst, Name, Op, Shader, Stage, Type, Value};
use ir_passes::function::lower_returns;
use ir_passes::target::{GatheredOutput, gather_outputs};

use super::local_memory::header_field;
use super::outputs::{OutputRegisters, in_hardware_form};
use super::streams;
use crate::hardware::STARTS_STRIP;
use crate::hardware::header::HeaderField;
use crate::intrinsics::{KillThreadIr3, StoreOutputRegIr3};
use crate::layout::{GeometryLayout, StageLayout};

pub(super) fn lower(
    shader: &mut Shader,
    registers: &mut OutputRegisters,
    layout: &mut StageLayout,
) -> Result<GeometryLayout, PassError> {
    let entry = &shader.entry_points[0];
    let output_corners = output_corners(entry);
    // The shader runs at least once, whatever it declares.
    let count_of = |kind| entry.mode_number(kind).unwrap_or(1).max(1);
    let threads = count_of(ExecModeKind::OUTPUT_VERTICES);
    let invocations = count_of(ExecModeKind::INVOCATIONS);
    let has_strips = output_corners > 1;

    // This comes first, or the locals would end up inside the construct that early returns leave.
    lower_returns(shader);
    if has_strips {
        streams::separate(shader);
    }
    let mut thread = ThreadState::declare(shader, layout);
    gather_outputs(
        shader,
        |_| true,
        |b, outputs| {
            if let Some(EmitVertex { stream }) = b.intrinsic(b.cursor()) {
                thread.keep_if_own(b, registers, outputs, stream);
                // Each point starts a strip of its own, so there the flag stays set.
                if has_strips {
                    thread.set_next_flags(b, 0);
                }
            }
            Ok(())
        },
    )?;

    let flags_register = registers.first_free();
    thread.kept.insert(flags_register, thread.kept_flags);
    rewrite_each(shader, |b, inst| match b.intrinsic_of(inst) {
        Some(StageOp::EmitVertex(_)) => Rewrite::Remove,
        Some(StageOp::EndPrimitive(_)) => {
            thread.set_next_flags(b, STARTS_STRIP);
            Rewrite::Remove
        }
        _ if b.op(inst) == Op::Return => {
            thread.finish(b);
            Rewrite::Changed
        }
        _ => Rewrite::Keep,
    });
    Ok(GeometryLayout {
        threads,
        invocations,
        output_corners,
        flags_register,
    })
}

/// The local variables in which a thread follows the emits.
struct ThreadState<'a> {
    layout: &'a mut StageLayout,
    /// The start of the shader, where further locals are declared.
    start: Inst,
    /// How many vertices have been emitted.
    emits: Value,
    /// Whether the next vertex starts a strip, as [`STARTS_STRIP`] or 0.
    next_flags: Value,
    /// The flags of the thread's own vertex.
    kept_flags: Value,
    /// The outputs of the thread's own vertex, by register.
    kept: BTreeMap<u32, Value>,
}

impl<'a> ThreadState<'a> {
    fn declare(shader: &mut Shader, layout: &'a mut StageLayout) -> Self {
        let main = shader.entry_points[0].function;
        let start = shader.body_start(main);
        let mut b = Builder::at_start(shader, main);
        let mut local_with = |initial| {
            let local = b.local(Name::NONE, Type::U32);
            let initial = b.imm_u32(initial);
            b.store(local, initial);
            local
        };
        Self {
            layout,
            start,
            emits: local_with(0),
            next_flags: local_with(STARTS_STRIP),
            kept_flags: local_with(0),
            kept: BTreeMap::new(),
        }
    }

    fn number(&mut self, b: &mut Builder<'_>) -> Value {
        header_field(b, self.layout, Stage::Geometry, HeaderField::THREAD)
    }

    fn set_next_flags(&self, b: &mut Builder<'_>, flags: u32) {
        let flags = b.imm_u32(flags);
        b.store(self.next_flags, flags);
    }

    /// Counts an emit of `outputs`, and keeps them if the emit has the thread's number.
    fn keep_if_own(
        &mut self,
        b: &mut Builder<'_>,
        registers: &mut OutputRegisters,
        outputs: &[GatheredOutput],
        stream: u32,
    ) {
        let emits = b.load(self.emits);
        let number = self.number(b);
        let is_own = b.ieq(emits, number);
        b.if_then(is_own, |b| {
            for output in outputs {
                let ty = b.ty(output.value);
                let declare = || Builder::following(b, self.start).local(Name::NONE, ty);
                let local = *self
                    .kept
                    .entry(registers.assign(output.io))
                    .or_insert_with(declare);
                let value = in_hardware_form(b, output);
                b.store(local, value);
            }
            let next_flags = b.load(self.next_flags);
            let flags = b.ior_imm(next_flags, stream);
            b.store(self.kept_flags, flags);
        });
        let one_more = b.iadd_imm(emits, 1);
        b.store(self.emits, one_more);
    }

    /// Leaves the thread's vertex in its registers, or ends a thread that has none.
    fn finish(&mut self, b: &mut Builder<'_>) {
        let emits = b.load(self.emits);
        let number = self.number(b);
        let condition = b.uge(number, emits);
        b.effect(KillThreadIr3 { condition });
        for (&register, &local) in &self.kept {
            let value = b.load(local);
            b.effect(StoreOutputRegIr3 { value, register });
        }
    }
}
