//! The hardware's limits.

use ir_builder::PassError;
use ir_core::intrinsics::LoadPushConstant;
use ir_core::{BuiltIn, ExecModeKind, IoFlags, IoKind, Location, Shader, Stage};
use ir_passes::io::{Direction, Interface};

use super::address::{self, Addresses};
use crate::layout::RootTable;

const ATTRIBUTES: u32 = 32;
const COMPONENTS: u32 = 128;
const PATCH_COMPONENTS: u32 = 120;
const PATCH_VERTICES: u32 = 32;
const GEOMETRY_VERTICES: u32 = 1024;
const GEOMETRY_INVOCATIONS: u32 = 32;
/// A mesh's indices are bytes.
const MESH_VERTICES: u32 = 256;
const MESH_PRIMITIVES: u32 = 256;
const DISTANCES: u32 = 8;
const COLORS: u32 = 8;
const SHARED_BYTES: u32 = 48 << 10;
const WORKGROUP_INVOCATIONS: u32 = 1024;
const OLDEST_SM: u32 = 75;

/// Fails, naming the limit, if a stage with semantic I/O needs more than there is.
pub(crate) fn check(
    shader: &Shader,
    declared: &Interface,
    inputs: Addresses,
) -> Result<(), PassError> {
    let sm = inputs.sm;
    if sm < OLDEST_SM {
        return Err(PassError::unsupported(format!("SM {sm}"), "set `sm` to 75 or more"));
    }
    let limit = |what: &str, needed: u32, most: u32| PassError::check_limit(what, needed, most);
    let read = (inputs.clip_count, declared.distance_counts(Direction::Input).1);
    for (clip, cull) in [read, declared.distance_counts(Direction::Output)] {
        limit("clip and cull distances", clip + cull, DISTANCES)?;
    }
    for inst in shader.all_insts() {
        if let Some(LoadPushConstant { offset, .. }) = shader.intrinsic(inst) {
            let (first, ty) = (shader.const_u32(offset).unwrap_or(0), shader.ty(inst));
            let end = first.saturating_add(ty.components() * ty.bits() / 8);
            limit("bytes of push constants", end, RootTable::BANK_BYTES)?;
        }
    }
    let accesses = || shader.all_insts().filter_map(|inst| shader.io_access(inst));
    for access in accesses() {
        let end = u32::from(access.io.location.number().unwrap_or(0)) + u32::from(access.io.slots);
        let has = |flag| access.io.flags.contains(flag);
        match access.io.location {
            _ if matches!(access.kind, IoKind::PerViewOutput(_)) => {
                return Err(PassError::unsupported(
                    "an output for each view",
                    "use the view index",
                ));
            }
            _ if has(IoFlags::FB_FETCH) => {
                return Err(PassError::unsupported("framebuffer fetch", "use an input attachment"));
            }
            Location::Attribute(_) => limit("vertex attributes", end, ATTRIBUTES)?,
            Location::Generic(_) => limit("varying components", 4 * end, COMPONENTS)?,
            Location::Patch(_) => limit("patch components", 4 * end, PATCH_COMPONENTS)?,
            Location::Color(_) => {
                limit("colour outputs", end + u32::from(has(IoFlags::DUAL_SOURCE)), COLORS)?;
            }
            _ => {}
        }
    }
    let writes =
        |it| accesses().any(|a| a.value.is_some() && a.io.location == Location::BuiltIn(it));
    let clash = writes(BuiltIn::PRIMITIVE_SHADING_RATE) && writes(BuiltIn::VIEWPORT_INDEX);
    if clash && address::shading_rate(sm) == address::VIEWPORT {
        let construct = format!("writing both the shading rate and the viewport on SM {sm}");
        return Err(PassError::unsupported(construct, "set `sm` to 86 or more"));
    }

    let entry = &shader.entry_points[0];
    let mode = |kind| entry.mode_number(kind).unwrap_or(0);
    let vertices = mode(ExecModeKind::OUTPUT_VERTICES);
    match entry.stage {
        Stage::TessControl | Stage::TessEval => limit("patch vertices", vertices, PATCH_VERTICES)?,
        Stage::Geometry => {
            limit("geometry vertices", vertices, GEOMETRY_VERTICES)?;
            limit("geometry invocations", mode(ExecModeKind::INVOCATIONS), GEOMETRY_INVOCATIONS)?;
        }
        Stage::Mesh => {
            limit("mesh vertices", vertices, MESH_VERTICES)?;
            limit("mesh primitives", mode(ExecModeKind::OUTPUT_PRIMITIVES), MESH_PRIMITIVES)?;
        }
        _ => {}
    }
    let invocations =
        shader.workgroup_size(entry).into_iter().flatten().fold(1, u32::saturating_mul);
    limit("invocations in a workgroup", invocations, WORKGROUP_INVOCATIONS)?;
    check_shared(shader)
}

pub(crate) fn check_shared(shader: &Shader) -> Result<(), PassError> {
    PassError::check_limit("bytes of shared memory", shader.storage.shared_bytes, SHARED_BYTES)
}
