//! The constant banks, and the root table as a driver fills it.

use ir_core::{BuiltIn, Scalar};
use ir_exec::{Invocation, Memory, SAMPLE_POSITIONS, Stop, Word};

use super::NakModel;
use crate::hardware::limits::LIMITS;
use crate::hardware::{DWORD_BYTES, MAX_CONSTANT_LOAD_BYTES, SAMPLE_BITS, SAMPLE_STEPS};
use crate::intrinsics::LdcNv;
use crate::layout::BankAddress;

impl NakModel {
    pub(super) fn load_constant(&self, run: &mut dyn Invocation, load: LdcNv) -> Result<(), Stop> {
        let ty = run.result_type();
        let scalar = ty.scalar().expect("`ldc_nv` gives a scalar or a vector");
        let scalar_bytes = ty.bits() / 8;
        let bank = run.u32(load.bank)?;
        if scalar_bytes * ty.components() > MAX_CONSTANT_LOAD_BYTES {
            return Err(Stop::fault(format!(
                "`ldc_nv` loads at most {MAX_CONSTANT_LOAD_BYTES} bytes"
            )));
        }
        let first = run.u32(load.offset)?.wrapping_add(load.base);
        let own = self.stage(run.stage())?;
        let bound = own.banks.iter().find(|bound| bound.bank == bank);
        for component in 0..ty.components() {
            let offset = first.wrapping_add(component * scalar_bytes);
            let word = match bound {
                Some(bound) => {
                    let buffer = Memory::Buffer(bound.descriptor().into());
                    run.read(buffer, offset.into(), scalar)
                }
                None => self.read_root_table(run, BankAddress { bank, offset }, scalar),
            };
            run.set_result(component, word);
        }
        Ok(())
    }

    fn read_root_table(
        &self,
        run: &mut dyn Invocation,
        address: BankAddress,
        scalar: Scalar,
    ) -> Word {
        let root = self.layout.root_table;
        let stage = run.stage();
        // How far `address` is into a field of this many bytes, if it is inside.
        let offset_in = |field, bytes| {
            let start = root.place(stage, field);
            let offset = address.offset.checked_sub(start.offset)?;
            (start.bank == address.bank && offset < bytes).then_some(offset)
        };
        if let Some(offset) = offset_in(root.push_constants, LIMITS.push_constant_bytes) {
            return run.read(Memory::PushConstants, offset.into(), scalar);
        }
        if let Some(sample) = offset_in(root.sample_locations, SAMPLE_POSITIONS.len() as u32) {
            let to_steps = |pixels: f32| (pixels * SAMPLE_STEPS as f32) as u32;
            let [x, y] = SAMPLE_POSITIONS[sample as usize].map(to_steps);
            return (x | y << SAMPLE_BITS).into();
        }
        for (which, field, dwords) in [
            (BuiltIn::BASE_VERTEX, root.base_vertex, 1),
            (BuiltIn::BASE_INSTANCE, root.base_instance, 1),
            (BuiltIn::NUM_WORKGROUPS, root.workgroup_count(stage), 3),
            (BuiltIn::DRAW_INDEX, root.draw_index, 1),
            (BuiltIn::VIEW_INDEX, root.view_index, 1),
        ] {
            if let Some(offset) = offset_in(field, DWORD_BYTES * dwords) {
                return run.system_value(which, offset / DWORD_BYTES);
            }
        }
        Word::UNDEFINED
    }
}
