//! The hardware's limits.

use ir_builder::PassError;
use ir_core::{ExecModeKind as Kind, IoFlags, Location, Shader, Stage};
use ir_passes::io::{Direction, Interface, IoUsage};

use crate::Key;

pub(crate) const PARAMETERS: u32 = 32;
pub(crate) const PUSH_CONSTANT_BYTES: u32 = 256;
/// The threads of a workgroup that works on vertices.
pub(crate) const THREADS: u32 = 256;
pub(crate) const PATCHES: u32 = 64;
/// What a workgroup may take of the ring between the tessellation stages.
pub(crate) const RING_BYTES: u32 = 32 << 10;
/// With no more than this, two workgroups can run on a compute unit.
pub(crate) const PREFERRED_LDS_BYTES: u32 = LDS_BYTES / 2;
const LDS_BYTES: u32 = 64 << 10;
const LDS_STEP: u32 = 1 << 10;
const PATCH_VERTICES: u32 = 32;

/// Fails, naming the limit, if the key asks for more than there is.
pub(crate) fn check_key(key: &Key) -> Result<(), PassError> {
    if ![32, 64].contains(&key.subgroup_size) {
        let construct = format!("a subgroup of {} lanes", key.subgroup_size);
        return Err(PassError::unsupported(construct, "set `subgroup_size` to 32 or 64"));
    }
    if [key.patch_vertices, key.patches].contains(&Some(0)) {
        let advice = "set `patch_vertices` and `patches` to 1 or more";
        return Err(PassError::unsupported("an empty patch or workgroup", advice));
    }
    PassError::check_limit("patch vertices", key.patch_vertices.unwrap_or(0), PATCH_VERTICES)?;
    PassError::check_limit("patches in a workgroup", key.patches.unwrap_or(0), PATCHES)?;
    for attribute in key.attributes.values() {
        PassError::check_limit("vertex buffers", u64::from(attribute.binding) + 1, 32u32)?;
        PassError::check_limit("bytes before a vertex attribute", attribute.offset, 2047u32)?;
    }
    key.bindings.values().try_for_each(|binding| {
        PassError::check_limit("bytes of vertex stride", binding.stride.unwrap_or(0), 2048u32)
    })
}

/// The same for a stage whose I/O is semantic.
pub(crate) fn check_stage(shader: &Shader, declared: &Interface) -> Result<(), PassError> {
    let limit = |what: &str, needed: u32, most: u32| PassError::check_limit(what, needed, most);
    let (entry, usage) = (&shader.entry_points[0], IoUsage::of(shader)?);
    for (location, slot) in usage.inputs.iter().chain(&usage.outputs) {
        for (flag, construct, advice) in [
            (IoFlags::PER_VIEW, "a per-view output", "choose by the view index"),
            (IoFlags::FB_FETCH, "reading the framebuffer", "read an input attachment"),
        ] {
            if slot.flags.contains(flag) {
                return Err(PassError::unsupported(construct, advice));
            }
        }
        let is_dual = slot.flags.contains(IoFlags::DUAL_SOURCE);
        let end = location.number().map_or(0, u32::from) + 1;
        match location {
            Location::Attribute(_) => limit("vertex attributes", end, 32),
            Location::Generic(_) => limit("varying components", 4 * end, 128),
            Location::Patch(_) => limit("patch components", 4 * end, 120),
            Location::Color(_) if is_dual => limit("dual-source attachments", end, 1),
            Location::Color(_) => limit("colour attachments", end, 8),
            _ => Ok(()),
        }?;
    }
    let distances = [Direction::Input, Direction::Output].map(|it| declared.distance_counts(it));
    distances.iter().try_for_each(|it| limit("clip and cull distances", it.0 + it.1, 8))?;
    let threads = shader.workgroup_size(entry).into_iter().flatten().fold(1, u32::saturating_mul);
    let [vertices, primitives, invocations] =
        [Kind::OUTPUT_VERTICES, Kind::OUTPUT_PRIMITIVES, Kind::INVOCATIONS]
            .map(|kind| entry.mode_number(kind).unwrap_or(0));
    match entry.stage {
        Stage::TessControl | Stage::TessEval => limit("patch vertices", vertices, PATCH_VERTICES),
        Stage::Geometry => {
            let slots = usage.inputs.keys().filter(|it| matches!(it, Location::Generic(_))).count();
            limit("components into a geometry shader", 4 * slots as u32, 64)?;
            limit("geometry invocations", invocations, 127)?;
            limit("geometry vertices", vertices, THREADS)
        }
        Stage::Mesh => {
            limit("invocations in a mesh workgroup", threads, THREADS)?;
            limit("mesh vertices", vertices, THREADS)?;
            limit("mesh primitives", primitives, THREADS)
        }
        _ => limit("invocations in a workgroup", threads, 1024),
    }?;
    limit("bytes of task payload", shader.storage.payload_bytes, 16 << 10)?;
    allocate_lds(shader.storage.shared_bytes).map(drop)
}

/// The LDS that a workgroup gets if it needs `bytes`.
pub(crate) fn allocate_lds(bytes: u32) -> Result<u32, PassError> {
    PassError::check_limit("bytes of shared memory (LDS)", bytes, LDS_BYTES)?;
    Ok(bytes.next_multiple_of(LDS_STEP))
}
