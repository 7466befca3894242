//! The special registers.

use std::collections::BTreeMap;

use ir_core::{BuiltIn, Stage};
use ir_exec::{Invocation, Stop, Word};

use super::isbe::{MAP_STRIDE, map_index};
use crate::hardware::{SHADING_RATE_BITS, register};

const LOCAL_ID_LAST: u32 = register::LOCAL_ID + register::AXES - 1;
const WORKGROUP_ID_LAST: u32 = register::WORKGROUP_ID + register::AXES - 1;
const MASKS_LAST: u32 = register::MASKS + register::MASK_ORDER.len() as u32 - 1;

/// A clock whose low half wraps between the first reads, and the half that each thread read last.
#[derive(Clone, Debug, Default)]
pub(super) struct Clock {
    threads: BTreeMap<u32, ThreadClock>,
}

#[derive(Clone, Copy, Debug)]
struct ThreadClock {
    time: u64,
    last_read: Option<u32>,
}

impl Clock {
    fn read(&mut self, run: &dyn Invocation, number: u32) -> Result<Word, Stop> {
        let own = self.threads.entry(run.thread()).or_insert(ThreadClock {
            time: u64::from(u32::MAX) - 1,
            last_read: None,
        });
        let is_low = number == register::CLOCK_LOW;
        if is_low && own.last_read != Some(register::CLOCK_HIGH) {
            return Err(torn_clock());
        }
        own.time += 1;
        own.last_read = Some(number);
        Ok(Word::new(own.time).field(if is_low { 0 } else { u32::BITS }, u32::BITS))
    }

    pub(super) fn check_end(&mut self, run: &dyn Invocation) -> Result<(), Stop> {
        match self.threads.remove(&run.thread()) {
            Some(own) if own.last_read == Some(register::CLOCK_LOW) => Err(torn_clock()),
            _ => Ok(()),
        }
    }
}

fn torn_clock() -> Stop {
    Stop::fault("the clock's low half is not read between two reads of its high half")
}

pub(super) fn read(run: &mut dyn Invocation, clock: &mut Clock, number: u32) -> Result<Word, Stop> {
    let is_compute = run.stage() == Stage::Compute;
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
        register::LOCAL_ID..=LOCAL_ID_LAST if is_compute => {
            run.system_value(BuiltIn::LOCAL_INVOCATION_ID, number - register::LOCAL_ID)
        }
        register::WORKGROUP_ID..=WORKGROUP_ID_LAST if is_compute => {
            let axis = number - register::WORKGROUP_ID;
            let base = run.draw_state().base_workgroup[axis as usize];
            run.system_value(BuiltIn::WORKGROUP_ID, axis)
                .map(|id| id.wrapping_sub(base.into()))
        }
        register::MASKS..=MASKS_LAST => {
            let which = register::MASK_ORDER[(number - register::MASKS) as usize];
            run.system_value(which, 0)
        }
        register::CLOCK_LOW | register::CLOCK_HIGH => clock.read(run, number)?,
        _ => {
            return Err(Stop::fault(format!(
                "this stage has no special register {number:#x}"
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
