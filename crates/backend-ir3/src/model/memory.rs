//! Local memory, the tessellation buffers and storage buffers.

use ir_core::{BuiltIn, Location, Scalar, Stage, Type, Value};
use ir_exec::{Invocation, Memory, Outputs, Stop, Word};

use super::Ir3Model;
use crate::intrinsics::{LoadSsboIr3, StoreSsboIr3};
use crate::layout::TessFactors;

/// Where this driver happens to put the two buffers.
pub(super) const PARAM_BASE: u64 = 0x1_0000_4000;
pub(super) const FACTOR_BASE: u64 = 0x2_0000_0100;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Space {
    /// The local memory that this stage reads.
    Local(Stage),
    Global,
}

type Place = (Space, u64);

pub(super) fn local(
    run: &dyn Invocation,
    reader: Stage,
    offset: Value,
    base: u32,
) -> Result<Place, Stop> {
    Ok((
        Space::Local(reader),
        run.u32(offset)?.wrapping_add(base).into(),
    ))
}

pub(super) fn global(run: &dyn Invocation, address: Value, offset: Value) -> Result<Place, Stop> {
    let halves = run.src(address);
    let start = halves[0].with_field(32, 32, halves[1]).bits();
    let start = start.ok_or_else(|| Stop::fault("a tessellation buffer has no address"))?;
    Ok((
        Space::Global,
        start.wrapping_add(4 * u64::from(run.u32(offset)?)),
    ))
}

impl Ir3Model {
    pub(super) fn load(&self, (space, first): Place, run: &mut dyn Invocation) {
        for at in 0..run.result_type().components() {
            run.set_result(at, self.ram.read(space, first + 4 * u64::from(at), 32));
        }
    }

    pub(super) fn store(&mut self, run: &dyn Invocation, (space, first): Place, value: Value) {
        for (at, &word) in (0..).zip(run.src(value)) {
            self.ram.write(space, first + 4 * at, 32, word);
        }
    }

    fn factors(&self) -> Option<TessFactors> {
        self.layout
            .stage(Stage::TessControl)?
            .domain
            .map(TessFactors::of)
    }

    fn factor_dword(&self, factors: TessFactors, patch: u32, dword: u32) -> Word {
        self.ram.read(
            Space::Global,
            FACTOR_BASE + 4 * u64::from(patch * factors.stride() + dword),
            32,
        )
    }

    /// After the tessellator, the id is the one that the control shader stored.
    pub(super) fn primitive_id(&self, run: &mut dyn Invocation) -> Word {
        match self.factors().filter(|_| run.stage() > Stage::TessControl) {
            Some(factors) => self.factor_dword(factors, run.primitive(), 0),
            None => run.system_value(BuiltIn::PRIMITIVE_ID, 0),
        }
    }

    pub(super) fn hand_over_levels(&self, patch: u32, out: &mut Outputs) {
        let Some(factors) = self.factors() else {
            return;
        };
        for which in [BuiltIn::TESS_LEVEL_OUTER, BuiltIn::TESS_LEVEL_INNER] {
            for (level, dword) in
                (0..).map_while(|level| Some((level, factors.offset(which, level)?)))
            {
                out.set(
                    Location::BuiltIn(which),
                    level,
                    self.factor_dword(factors, patch, dword),
                );
            }
        }
    }

    /// The buffer, and the address of each component. Only the element offset counts.
    fn elements(
        &self,
        run: &dyn Invocation,
        buffer: Value,
        element: Value,
        ty: Type,
    ) -> Result<(Memory, impl Iterator<Item = u64> + use<>), Stop> {
        let binding = self.layout.buffers.binding(run.u32(buffer)?);
        let binding = binding.ok_or_else(|| Stop::undefined("no buffer has that index"))?;
        let size = (ty.bits() / 8).max(1);
        let first = u64::from(run.u32(element)?) * u64::from(size.min(4));
        Ok((
            Memory::Buffer(binding),
            (0..ty.components()).map(move |at| first + u64::from(at * size)),
        ))
    }

    pub(super) fn load_storage(
        &self,
        run: &mut dyn Invocation,
        it: LoadSsboIr3,
    ) -> Result<(), Stop> {
        let ty = run.result_type();
        let (memory, addresses) = self.elements(run, it.buffer, it.element, ty)?;
        for (at, address) in (0..).zip(addresses) {
            let word = run.read(memory, address, ty.scalar().unwrap_or(Scalar::U32));
            run.set_result(at, word);
        }
        Ok(())
    }

    pub(super) fn store_storage(
        &self,
        run: &mut dyn Invocation,
        it: StoreSsboIr3,
    ) -> Result<(), Stop> {
        let ty = run.shader().ty(it.value);
        let (memory, addresses) = self.elements(run, it.buffer, it.element, ty)?;
        addresses.enumerate().try_for_each(|(at, address)| {
            let word = run.src(it.value)[at];
            run.write(memory, address, ty.scalar().unwrap_or(Scalar::U32), word)
        })
    }
}
