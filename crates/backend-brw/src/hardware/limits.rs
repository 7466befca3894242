//! The hardware's limits, as errors that name them.

use std::collections::BTreeMap;

use ir_builder::PassError;
use ir_core::{ExecModeKind, IoFlags, Location, Shader, Stage};
use ir_passes::io::{IoUsage, SlotUsage};

const VERTEX_ATTRIBUTES: u32 = 29;
const STAGE_COMPONENTS: u32 = 128;
const FRAGMENT_COMPONENTS: u32 = 116;
const COLORS: u32 = 8;
const SHARED_BYTES: u32 = 64 << 10;
const WORKGROUP_INVOCATIONS: u32 = 1024;
pub(crate) const DISTANCES: u32 = 8;
pub(crate) const FRAGMENT_ATTRIBUTES: u32 = 32;
pub(crate) const ENTRY_BYTES: u32 = 32 << 10;
pub(crate) const PUSH_CONSTANT_BYTES: u32 = 256;
pub(crate) const PUSH_RANGES: usize = 4;
pub(crate) const PUSH_REGISTERS: u32 = 64;
pub(crate) const FEEDBACK_BUFFERS: u32 = 4;
pub(crate) const STREAMS: u32 = 4;

/// The most that an execution mode may ask for, by stage.
const MODES: [(Stage, ExecModeKind, &str, u32); 5] = [
    (Stage::TessControl, ExecModeKind::OUTPUT_VERTICES, "patch vertices", 32),
    (Stage::Geometry, ExecModeKind::OUTPUT_VERTICES, "geometry vertices", 256),
    (Stage::Geometry, ExecModeKind::INVOCATIONS, "geometry invocations", 32),
    (Stage::Mesh, ExecModeKind::OUTPUT_VERTICES, "mesh vertices", 256),
    (Stage::Mesh, ExecModeKind::OUTPUT_PRIMITIVES, "mesh primitives", 1024),
];

pub(crate) fn check_subgroup_size(size: u32) -> Result<(), PassError> {
    if [8, 16, 32].contains(&size) {
        return Ok(());
    }
    let advice = "set `subgroup_size` to 8, 16 or 32";
    Err(PassError::unsupported(format!("a subgroup size of {size}"), advice))
}

/// Checks a stage whose I/O is semantic.
pub(crate) fn check(shader: &Shader, usage: &IoUsage) -> Result<(), PassError> {
    let entry = &shader.entry_points[0];
    for (_, kind, what, most) in MODES.into_iter().filter(|it| it.0 == entry.stage) {
        PassError::check_limit(what, entry.mode_number(kind).unwrap_or(0), most)?;
    }
    let size = shader.workgroup_size(entry).unwrap_or([1; 3]);
    let invocations = size.into_iter().fold(1, u32::saturating_mul);
    PassError::check_limit("invocations in a workgroup", invocations, WORKGROUP_INVOCATIONS)?;
    PassError::check_limit("bytes of shared memory", shader.storage.shared_bytes, SHARED_BYTES)?;

    let count = |kind: fn(&Location) -> bool| usage.inputs.keys().filter(|it| kind(it)).count();
    let attributes = count(|it| matches!(it, Location::Attribute(_)));
    PassError::check_limit("vertex attributes", attributes as u64, VERTEX_ATTRIBUTES)?;
    if entry.stage == Stage::Fragment {
        let components = 4 * count(|it| matches!(it, Location::Generic(_))) as u64;
        PassError::check_limit("fragment input components", components, FRAGMENT_COMPONENTS)?;
    }
    check_slots(&usage.inputs).and_then(|()| check_slots(&usage.outputs))
}

fn check_slots(side: &BTreeMap<Location, SlotUsage>) -> Result<(), PassError> {
    for (location, used) in side {
        if used.flags.contains(IoFlags::PER_VIEW) {
            return Err(PassError::unsupported("a value for each view", "use the view index"));
        }
        if used.flags.contains(IoFlags::FB_FETCH) {
            return Err(PassError::unsupported("framebuffer fetch", "use an input attachment"));
        }
        let end = location.number().map_or(0, |number| u32::from(number) + 1);
        let (what, needed, most) = match location {
            Location::Generic(_) => ("varying components", 4 * end, STAGE_COMPONENTS),
            Location::Patch(_) => ("patch components", 4 * end, STAGE_COMPONENTS),
            Location::ClipCull(_) => ("clip and cull distances", 4 * end, DISTANCES),
            Location::Color(_) if used.flags.contains(IoFlags::DUAL_SOURCE) => {
                ("dual-source colour outputs", end, 1)
            }
            Location::Color(_) => ("colour outputs", end, COLORS),
            _ => continue,
        };
        PassError::check_limit(what, needed, most)?;
    }
    Ok(())
}
