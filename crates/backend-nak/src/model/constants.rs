//! Constant banks and special registers.

use ir_core::{BuiltIn, Scalar};
use ir_exec::{Invocation, Memory, SAMPLE_POSITIONS, Stop, Word};

use super::NakModel;
use super::attributes::{MAP_STRIDE, map_place};
use crate::hardware::register::*;
use crate::intrinsics::LdcNv;
use crate::layout::RootTable;

impl NakModel {
    pub(super) fn load_constant(&self, run: &mut dyn Invocation, it: LdcNv) -> Result<(), Stop> {
        let (ty, bank, stage) = (run.result_type(), run.u32(it.bank)?, run.stage());
        let (scalar, size) = (ty.scalar().unwrap_or(Scalar::U32), ty.bits() / 8);
        if size * ty.components() > 8 {
            return Err(Stop::fault("`ldc_nv` loads at most 8 bytes"));
        }
        let first = run.u32(it.offset)?.wrapping_add(it.base);
        let bound = self.stage(stage)?.banks.iter().find(|it| it.bank == bank);
        for component in 0..ty.components() {
            let offset = first.wrapping_add(component * size);
            let word = match bound {
                Some(bank) => run.read(
                    Memory::Buffer(bank.descriptor().into()),
                    offset.into(),
                    scalar,
                ),
                None => self.root_table(run, bank, offset, scalar),
            };
            run.set_result(component, word);
        }
        Ok(())
    }

    fn root_table(&self, run: &mut dyn Invocation, bank: u32, offset: u32, scalar: Scalar) -> Word {
        let (root, stage) = (self.layout.root_table, run.stage());
        // How far into a field of this many bytes the load is.
        let within = |field, bytes| {
            let place = root.place(stage, field);
            offset
                .checked_sub(place.1)
                .filter(|&past| place.0 == bank && past < bytes)
        };
        if let Some(past) = within(root.push_constants, RootTable::BANK_BYTES) {
            return run.read(Memory::PushConstants, past.into(), scalar);
        }
        if let Some(sample) = within(root.sample_locations, SAMPLE_POSITIONS.len() as u32) {
            let [x, y] = SAMPLE_POSITIONS[sample as usize].map(|along| (along * 16.0) as u32);
            return (x | y << 4).into();
        }
        let fields = [
            (root.base_vertex, 4, BuiltIn::BASE_VERTEX),
            (root.base_instance, 4, BuiltIn::BASE_INSTANCE),
            (root.workgroup_count(stage), 12, BuiltIn::NUM_WORKGROUPS),
            (root.draw_index, 4, BuiltIn::DRAW_INDEX),
            (root.view_index, 4, BuiltIn::VIEW_INDEX),
        ];
        let found = fields
            .iter()
            .find_map(|&(at, bytes, which)| Some((which, within(at, bytes)?)));
        found.map_or(Word::UNDEFINED, |(which, past)| {
            run.system_value(which, past / 4)
        })
    }
}

pub(super) fn register(run: &mut dyn Invocation, number: u32) -> Result<Word, Stop> {
    let within = |first, count| number.checked_sub(first).filter(|&past| past < count);
    Ok(match number {
        LANE => run.lane().into(),
        PRIMITIVE_TYPE => run
            .system_value(BuiltIn::PATCH_VERTICES, 0)
            .map(|count| count << 8),
        INVOCATION_ID => run.system_value(BuiltIn::INVOCATION_ID, 0),
        HELPER => run.system_value(BuiltIn::HELPER_INVOCATION, 0),
        INVOCATION_INFO => (map_place(run) | MAP_STRIDE << 16).into(),
        SHADING_RATE => {
            let rate = run.system_value(BuiltIn::SHADING_RATE, 0);
            rate.map(|logs| 0x100 << (logs >> 2 & 3) | 0x1_0000 << (logs & 3))
        }
        _ if let Some(axis) = within(LOCAL_ID, 3) => {
            run.system_value(BuiltIn::LOCAL_INVOCATION_ID, axis)
        }
        _ if let Some(axis) = within(WORKGROUP_ID, 3) => {
            run.system_value(BuiltIn::WORKGROUP_ID, axis)
        }
        _ if let Some(mask) = within(MASKS, 5) => run.system_value(MASK_ORDER[mask as usize], 0),
        _ if within(CLOCK, 2).is_some() => Word::UNDEFINED,
        _ => {
            return Err(Stop::fault(format!(
                "there is no special register {number:#x}"
            )));
        }
    })
}
