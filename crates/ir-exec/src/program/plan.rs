//! What is worked out about each instruction before it runs, so that running it needs no look at types.

use std::ops::Range;

use ir_core::{Inst, Mode, Op, Type};

use super::Program;
use super::types::MatrixLayout;
use super::variables::{counts_cells, is_descriptor_array};
use crate::Stop;
use crate::inputs::world::MAX_ELEMENTS;
use crate::state::word::from_halves;

/// Which part of the registers holds a value.
#[derive(Clone, Copy)]
pub(super) enum Storage {
    /// All lanes share it.
    Module,
    /// Each lane has its own.
    Frame,
}

/// Where an instruction's result is kept, and how it reaches into its source.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct InstPlan {
    /// The result's first register in lane 0.
    start: u32,
    pub(crate) cells: u32,
    /// Zero for a module-level value, and otherwise all ones. Masking the frame's offset with it
    /// saves a branch on every access to a register.
    frame_mask: u32,
    /// A distance, in the unit that the source is addressed in:
    ///
    /// - for `extract`, `insert` and `member`, from the start of the whole to the part;
    /// - for `element` and `offset`, from one element to the next;
    /// - for `local`, from the start of the frame to the variable's storage.
    pub(crate) step: u64,
    /// For `element`, the number that the index must stay below. For `local`, the variable's cells.
    pub(crate) bound: u32,
    /// For a deref of memory, the layout of the matrices that it leads to.
    pub(crate) matrix: MatrixLayout,
    /// For `element`, whether it picks a descriptor.
    pub(crate) picks_descriptor: bool,
    /// Whether [`Program::uniform_operands`] has an entry for the instruction.
    pub(crate) has_uniform_operands: bool,
}

impl InstPlan {
    /// The result's registers, for the lane whose frame is `frame` cells past the first lane's.
    #[inline]
    pub(crate) fn registers(&self, frame: usize) -> Range<usize> {
        let start = self.start as usize + (frame & self.frame_mask as usize);
        start..start + self.cells as usize
    }
}

impl Program<'_> {
    /// The plan of `inst`, whose result has `cells` registers from `start`.
    pub(super) fn plan(
        &mut self,
        inst: Inst,
        start: u32,
        cells: u32,
        storage: Storage,
    ) -> Result<InstPlan, Stop> {
        let shader = self.shader;
        let frame_mask = match storage {
            Storage::Module => 0,
            Storage::Frame => u32::MAX,
        };
        let mut plan = InstPlan {
            start,
            cells,
            frame_mask,
            ..InstPlan::default()
        };
        match shader.op(inst) {
            Op::Extract(index) | Op::Insert(index) => {
                let whole = shader.ty(shader.src(inst, 0));
                plan.step = self.types.cells_before(whole, index).into();
            }
            Op::Local(_) => {
                let variable_type = shader.pointee(inst.value()).unwrap_or_default();
                plan.bound = self.types.size(variable_type).cells;
                plan.step = self.reserve(plan.bound)?.into();
            }
            Op::Member(_) | Op::Element | Op::Offset => self.plan_deref_step(inst, &mut plan),
            Op::Opaque(_) => {
                plan.matrix = self
                    .chain(inst)
                    .map(|chain| chain.matrix)
                    .unwrap_or_default()
            }
            _ => {}
        }
        Ok(plan)
    }

    /// Fills in what a `member`, `element` or `offset` adds to its parent deref.
    fn plan_deref_step(&self, inst: Inst, plan: &mut InstPlan) {
        let shader = self.shader;
        let parent = shader.src(inst, 0);
        let Some(pointer) = shader.as_pointer(shader.ty(parent)) else {
            return;
        };
        let whole = pointer.pointee;
        let size = self.types.size(whole);
        plan.matrix = self.plans[parent.inst()].matrix;
        plan.bound = size.parts;

        if counts_cells(pointer.mode) {
            let cells = match shader.op(inst) {
                Op::Member(index) => self.types.cells_before(whole, index),
                Op::Offset => size.cells,
                _ => self.types.cells_before(whole, 1),
            };
            plan.step = cells.into();
            return;
        }
        match shader.op(inst) {
            Op::Member(index) => {
                if let Some(member) = self.types.members(whole).nth(index as usize) {
                    plan.step = member.offset.into();
                    plan.matrix = member.matrix;
                }
            }
            Op::Offset => plan.step = pointer.stride.unwrap_or(size.bytes).into(),
            Op::Element if is_descriptor_array(shader, pointer.mode, whole) => {
                plan.picks_descriptor = true;
                plan.bound = plan.bound.min(MAX_ELEMENTS);
                plan.step = from_halves(self.descriptors_per_element(whole), 0);
            }
            _ => {
                let stride = self.types.stride(whole, plan.matrix);
                plan.step = stride.into();
                if pointer.mode != Mode::Global {
                    // A larger offset would carry into the deref's upper half.
                    plan.bound = plan.bound.min(i32::MAX as u32 / stride.max(1));
                }
            }
        }
    }

    /// How many descriptors one element of `array` has: one, unless it is an array too.
    fn descriptors_per_element(&self, array: Type) -> u32 {
        let mut count = 1u32;
        let mut element = self.shader.element_type(array);
        while let Some(ty) = element
            && let Some(inner) = self.shader.as_array(ty)
        {
            count = count.saturating_mul(self.types.size(ty).parts);
            element = Some(inner.element);
        }
        count
    }
}
