//! Local memory and the tessellation buffers.

use ir_core::{BuiltIn, Location, Stage, Value};
use ir_exec::{Invocation, Outputs, Stop, Word};

use super::Ir3Model;
use crate::hardware::DWORD_BYTES;
use crate::intrinsics::{LoadGlobalIr3, LoadSharedIr3, StoreGlobalIr3, StoreSharedIr3};
use crate::layout::TessFactors;

// The model's own choice for the two tessellation buffers. Both halves of each address differ, so
// that code which mixes them up goes wrong.
pub(super) const VARYINGS_ADDRESS: u64 = 0x1_0000_4000;
pub(super) const LEVELS_ADDRESS: u64 = 0x2_0000_0100;

/// A part of the model's memory that has addresses of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Space {
    /// The local memory that this stage writes.
    Local(Stage),
    /// Where the tessellation buffers are.
    Global,
}

/// The byte address `dwords` past `start`.
fn dwords_past(start: u64, dwords: u32) -> u64 {
    start.wrapping_add(u64::from(DWORD_BYTES) * u64::from(dwords))
}

fn global_address(run: &dyn Invocation, buffer: Value, dwords: Value) -> Result<u64, Stop> {
    let halves = run.src(buffer);
    let start = halves[0]
        .with_field(u32::BITS, u32::BITS, halves[1])
        .bits()
        .ok_or_else(|| Stop::fault("a tessellation buffer has no address"))?;
    Ok(dwords_past(start, run.u32(dwords)?))
}

impl Ir3Model {
    fn load_dwords(&self, run: &mut dyn Invocation, space: Space, start: u64) {
        for component in 0..run.result_type().components() {
            let word = self
                .ram
                .read(space, dwords_past(start, component), u32::BITS);
            run.set_result(component, word);
        }
    }

    fn store_dwords(&mut self, space: Space, start: u64, words: &[Word]) {
        for (component, &word) in (0..).zip(words) {
            self.ram
                .write(space, dwords_past(start, component), u32::BITS, word);
        }
    }

    pub(super) fn load_local(
        &self,
        run: &mut dyn Invocation,
        load: LoadSharedIr3,
    ) -> Result<(), Stop> {
        let byte = run.u32(load.offset)?.wrapping_add(load.base);
        // Without a stage before, the result stays undefined.
        if let Some(producer) = self.layout.producer(run.stage()) {
            self.load_dwords(run, Space::Local(producer.stage), byte.into());
        }
        Ok(())
    }

    pub(super) fn store_local(
        &mut self,
        run: &dyn Invocation,
        store: StoreSharedIr3,
    ) -> Result<(), Stop> {
        let byte = run.u32(store.offset)?.wrapping_add(store.base);
        self.store_dwords(Space::Local(run.stage()), byte.into(), run.src(store.value));
        Ok(())
    }

    pub(super) fn load_global(
        &self,
        run: &mut dyn Invocation,
        load: LoadGlobalIr3,
    ) -> Result<(), Stop> {
        let start = global_address(run, load.address, load.offset)?;
        self.load_dwords(run, Space::Global, start);
        Ok(())
    }

    pub(super) fn store_global(
        &mut self,
        run: &dyn Invocation,
        store: StoreGlobalIr3,
    ) -> Result<(), Stop> {
        let start = global_address(run, store.address, store.offset)?;
        self.store_dwords(Space::Global, start, run.src(store.value));
        Ok(())
    }

    /// The form of the records that the control shader writes, if there is one.
    fn factors(&self) -> Option<TessFactors> {
        let control = self.layout.stage(Stage::TessControl)?;
        control.domain.map(TessFactors::of)
    }

    /// One dword of a patch's record in the buffer of levels.
    fn factor_dword(&self, factors: TessFactors, patch: u32, dword: u32) -> Word {
        let address = dwords_past(LEVELS_ADDRESS, patch * factors.stride() + dword);
        self.ram.read(Space::Global, address, u32::BITS)
    }

    /// After the tessellator, the id is the one that the control shader stored.
    pub(super) fn primitive_id(&self, run: &mut dyn Invocation) -> Word {
        match self.factors() {
            Some(factors) if run.stage() > Stage::TessControl => {
                self.factor_dword(factors, run.primitive(), TessFactors::PRIMITIVE_ID)
            }
            _ => run.system_value(BuiltIn::PRIMITIVE_ID, 0),
        }
    }

    pub(super) fn hand_over_levels(&self, patch: u32, out: &mut Outputs) {
        let Some(factors) = self.factors() else {
            return;
        };
        for which in [BuiltIn::TESS_LEVEL_OUTER, BuiltIn::TESS_LEVEL_INNER] {
            let mut level = 0;
            while let Some(dword) = factors.offset(which, level) {
                let word = self.factor_dword(factors, patch, dword);
                out.set(Location::BuiltIn(which), level, word);
                level += 1;
            }
        }
    }
}
