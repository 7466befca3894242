//! The hardware's limits, and what it lacks.

use std::collections::BTreeSet;

use ir_builder::PassError;
use ir_core::{AluOp, ExecModeKind, Inst, IoFlags, IoKind, Location, Op, Scalar, Shader, Stage};
use ir_passes::io::{Direction, Interface};

use crate::Key;

const ATTRIBUTES: u32 = 32;
const COLORS: u32 = 8;
const DISTANCES: u32 = 8;
const GEOMETRY_INPUT_COMPONENTS: u32 = 64;
const GEOMETRY_INVOCATIONS: u32 = 32;
const GEOMETRY_VERTICES: u32 = 256;
const PATCH_COMPONENTS: u32 = 120;
const PATCH_VERTICES: u32 = 32;
const SHARED_BYTES: u32 = 32 << 10;
const WORKGROUP_INVOCATIONS: u32 = 1024;
pub(crate) const FEEDBACK_BUFFERS: u32 = 4;
pub(crate) const FRAGMENT_INPUT_COMPONENTS: u32 = 124;
pub(crate) const OUTPUT_COMPONENTS: u32 = 128;
pub(crate) const PUSH_CONSTANT_BYTES: u32 = 256;
pub(crate) const STREAMS: u32 = 4;
pub(crate) const VPC_ENTRIES: u32 = 32;

/// The vec4s in a stage's constant file.
pub(crate) fn constant_vec4s(stage: Stage) -> u32 {
    if stage == Stage::Compute { 256 } else { 512 }
}

pub(crate) fn check_key(key: &Key) -> Result<(), PassError> {
    if ![64, 128].contains(&key.subgroup_size) {
        let construct = format!("a subgroup size of {}", key.subgroup_size);
        return Err(PassError::unsupported(construct, "set `subgroup_size` to 64 or 128"));
    }
    match key.patch_vertices {
        Some(0) => Err(PassError::unsupported("an empty patch", "raise `patch_vertices`")),
        count => PassError::check_limit("patch vertices", count.unwrap_or(0), PATCH_VERTICES),
    }
}

/// Fails, naming the limit, if a stage with semantic I/O needs more than there is.
pub(crate) fn check(shader: &Shader, declared: &Interface) -> Result<(), PassError> {
    if shader.all_insts().any(|inst| computes_doubles(shader, inst)) {
        return Err(PassError::unsupported("`f64` arithmetic on Adreno GPUs", "use 32-bit floats"));
    }
    let entry = &shader.entry_points[0];
    let mode = |kind| entry.mode_number(kind).unwrap_or(0);
    let (mut ends, mut read) = ([0u32; 4], BTreeSet::new());
    for access in shader.all_insts().filter_map(|inst| shader.io_access(inst)) {
        let io = access.io;
        let lacking = match access.kind {
            IoKind::InputVertex(_) => Some(("an input for each vertex", "interpolate it")),
            IoKind::PerPrimitiveInput => Some(("an input for each primitive", "make it flat")),
            IoKind::PerViewOutput(_) => Some(("an output for each view", "use the view index")),
            _ if io.flags.contains(IoFlags::FB_FETCH) => {
                Some(("framebuffer fetch", "use an input attachment"))
            }
            _ => None,
        };
        if let Some((construct, advice)) = lacking {
            return Err(PassError::unsupported(format!("{construct} on Adreno GPUs"), advice));
        }
        let (kind, first) = match io.location {
            Location::Attribute(n) => (0, u32::from(n)),
            Location::Generic(n) => (1, n.into()),
            Location::Patch(n) => (2, n.into()),
            Location::Color(n) => {
                (3, u32::from(n) + u32::from(io.flags.contains(IoFlags::DUAL_SOURCE)))
            }
            _ => continue,
        };
        let end = first + u32::from(io.slots);
        ends[kind] = ends[kind].max(end);
        if entry.stage == Stage::Geometry && !access.kind.is_output() {
            read.extend(first..end);
        }
    }
    let distances = [Direction::Input, Direction::Output].map(|side| {
        let (clip, cull) = declared.distance_counts(side);
        clip + cull
    });
    let (vertices, most_vertices) = match entry.stage {
        Stage::Geometry => ("geometry vertices", GEOMETRY_VERTICES),
        _ => ("patch vertices", PATCH_VERTICES),
    };
    let size = shader.workgroup_size(entry).unwrap_or([1; 3]);
    let needs = [
        ("vertex attributes", ends[0], ATTRIBUTES),
        ("varying components", 4 * ends[1], OUTPUT_COMPONENTS),
        ("patch components", 4 * ends[2], PATCH_COMPONENTS),
        ("colour outputs", ends[3], COLORS),
        ("clip and cull distances", distances[0].max(distances[1]), DISTANCES),
        ("geometry input components", 4 * read.len() as u32, GEOMETRY_INPUT_COMPONENTS),
        ("geometry invocations", mode(ExecModeKind::INVOCATIONS), GEOMETRY_INVOCATIONS),
        (vertices, mode(ExecModeKind::OUTPUT_VERTICES), most_vertices),
        (
            "invocations in a workgroup",
            size.into_iter().fold(1, u32::saturating_mul),
            WORKGROUP_INVOCATIONS,
        ),
        ("bytes of shared memory", shader.storage.shared_bytes, SHARED_BYTES),
    ];
    needs
        .into_iter()
        .try_for_each(|(what, needed, most)| PassError::check_limit(what, needed, most))
}

/// A double that is only moved is two dwords like any others.
fn computes_doubles(shader: &Shader, inst: Inst) -> bool {
    use AluOp::{Bitcast, ExtractDynamic, InsertDynamic, Select};
    let mut types = shader.srcs(inst).map(|src| shader.ty(src)).chain([shader.ty(inst)]);
    matches!(shader.op(inst), Op::Alu(op) if !matches!(op, Bitcast | Select | ExtractDynamic | InsertDynamic))
        && types.any(|ty| ty.scalar() == Some(Scalar::F64))
}
