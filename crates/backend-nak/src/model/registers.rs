//! The special registers.

use ir_core::BuiltIn;
use ir_exec::{Invocation, Stop, Word};

use super::isbe::{MAP_STRIDE, map_index};
use crate::hardware::{SHADING_RATE_BITS, register};

const LOCAL_ID_LAST: u32 = register::LOCAL_ID + register::AXES - 1;
const WORKGROUP_ID_LAST: u32 = register::WORKGROUP_ID + register::AXES - 1;
const MASKS_LAST: u32 = register::MASKS + register::MASK_ORDER.len() as u32 - 1;
const CLOCK_LAST: u32 = register::CLOCK + register::CLOCK_REGISTERS - 1;

pub(super) fn read(run: &mut dyn Invocation, number: u32) -> Result<Word, Stop> {
    Ok(match number {
        register::LANE => run.lane().into(),
        register::PRIMITIVE_TYPE => run
            .system_value(BuiltIn::PATCH_VERTICES, 0)
            .map(|count| in_byte(register::PATCH_VERTICES_BYTE, count)),
        register::INVOCATION_ID => run.system_value(BuiltIn::INVOCATION_ID, 0),
        register::HELPER => run.system_value(BuiltIn::HELPER_INVOCATION, 0),
        register::INVOCATION_INFO => {
            let index = in_byte(register::MAP_INDEX_BYTE, map_index(run).into());
            let stride = in_byte(register::MAP_STRIDE_BYTE, MAP_STRIDE.into());
            Word::new(index | stride)
        }
        register::SHADING_RATE => run
            .system_value(BuiltIn::SHADING_RATE, 0)
            .map(fragment_size),
        register::LOCAL_ID..=LOCAL_ID_LAST => {
            run.system_value(BuiltIn::LOCAL_INVOCATION_ID, number - register::LOCAL_ID)
        }
        register::WORKGROUP_ID..=WORKGROUP_ID_LAST => {
            run.system_value(BuiltIn::WORKGROUP_ID, number - register::WORKGROUP_ID)
        }
        register::MASKS..=MASKS_LAST => {
            let which = register::MASK_ORDER[(number - register::MASKS) as usize];
            run.system_value(which, 0)
        }
        register::CLOCK..=CLOCK_LAST => Word::UNDEFINED,
        _ => {
            return Err(Stop::fault(format!(
                "there is no special register {number:#x}"
            )));
        }
    })
}

fn in_byte(index: u32, value: u64) -> u64 {
    value << (u8::BITS * index)
}

/// The register's form of Vulkan's shading rate.
fn fragment_size(rate: u64) -> u64 {
    let mask = (1 << SHADING_RATE_BITS) - 1;
    let width = 1 << (rate >> SHADING_RATE_BITS & mask);
    let height = 1 << (rate & mask);
    in_byte(register::FRAGMENT_WIDTH_BYTE, width) | in_byte(register::FRAGMENT_HEIGHT_BYTE, height)
}
