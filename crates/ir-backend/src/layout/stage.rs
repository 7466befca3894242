//! What a driver needs to know of a stage on any GPU.

use std::collections::BTreeSet;

use ir_core::intrinsics::StageOp;
use ir_core::{BuiltIn, ExecModeKind, IoAccess, IoFlags, Location, Shader};
use serde::{Deserialize, Serialize};

use crate::StageFacts;
use crate::serialize::as_text;

/// The invocations and the memory that a stage runs with.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Resources {
    /// The size of a compute, task or mesh workgroup.
    pub workgroup_size: Option<[u32; 3]>,
    /// Bytes of shared memory for each workgroup.
    pub shared_bytes: u32,
    /// Bytes of scratch memory for each invocation.
    pub scratch_bytes: u32,
    /// Bytes of task payload.
    pub payload_bytes: u32,
}

impl Resources {
    /// Those of a shader whose memory is explicit.
    pub fn of(shader: &Shader) -> Self {
        Self {
            workgroup_size: shader
                .entry_point()
                .and_then(|entry| shader.workgroup_size(entry)),
            shared_bytes: shader.storage.shared_bytes,
            scratch_bytes: shader.storage.scratch_bytes,
            payload_bytes: shader.storage.payload_bytes,
        }
    }
}

/// How a fragment shader runs, and what it writes besides colours.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct FragmentState {
    /// It runs for each sample.
    pub per_sample: bool,
    /// It can drop fragments.
    pub discards: bool,
    /// The depth and stencil tests come before it.
    pub early_tests: bool,
    /// It writes the depth.
    pub writes_depth: bool,
    /// It writes the stencil reference.
    pub writes_stencil: bool,
    /// It writes the sample mask.
    pub writes_sample_mask: bool,
    /// It writes a second source of blending for colour 0.
    pub dual_source: bool,
}

impl FragmentState {
    /// That of a shader whose discards are demotions and whose outputs are still semantic: one that
    /// [`Backend::plan`](crate::Backend::plan) or [`Backend::lower`](crate::Backend::lower) is given.
    pub fn of(shader: &Shader, facts: &StageFacts) -> Self {
        let early_tests = shader
            .entry_point()
            .is_some_and(|entry| entry.mode(ExecModeKind::EARLY_FRAGMENT_TESTS).is_some());
        let mut state = Self {
            per_sample: facts.per_sample,
            early_tests,
            ..Self::default()
        };
        for inst in shader.all_insts() {
            state.discards |= matches!(
                shader.intrinsic_of(inst),
                Some(StageOp::Demote(_) | StageOp::DemoteIf(_))
            );
            let Some(store) = shader.io_access(inst).filter(IoAccess::is_store) else {
                continue;
            };
            let writes = |which| store.io.location == Location::BuiltIn(which);
            state.writes_depth |= writes(BuiltIn::FRAG_DEPTH);
            state.writes_stencil |= writes(BuiltIn::FRAG_STENCIL_REF);
            state.writes_sample_mask |= writes(BuiltIn::SAMPLE_MASK);
            state.dual_source |= store.io.flags.contains(IoFlags::DUAL_SOURCE);
        }
        state
    }
}

/// One dword that transform feedback captures.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Capture {
    /// The buffer.
    pub buffer: u8,
    /// The byte offset in a vertex's record.
    pub offset: u32,
    /// The bytes in a record.
    pub stride: u32,
    /// The stream whose vertices are captured.
    pub stream: u8,
    /// The output's slot.
    #[serde(with = "as_text")]
    pub slot: Location,
    /// Its component.
    pub component: u8,
}

impl Capture {
    /// Those of a shader whose outputs are semantic and have 32 bits, by buffer and offset.
    pub fn all(shader: &Shader) -> Vec<Self> {
        let mut all = BTreeSet::new();
        for (inst, access) in shader.io_accesses() {
            let Some(xfb) = access.io.xfb.filter(|_| access.is_store()) else {
                continue;
            };
            let components = access.ty(shader, inst).components();
            let written = (0..components).filter(|&lane| access.mask.contains(lane));
            all.extend(written.map(|lane| Self {
                buffer: xfb.buffer,
                offset: u32::from(xfb.offset) + 4 * lane,
                stride: xfb.stride.into(),
                stream: access.io.stream,
                slot: access.io.location,
                component: access.io.component + lane as u8,
            }));
        }
        all.into_iter().collect()
    }
}
