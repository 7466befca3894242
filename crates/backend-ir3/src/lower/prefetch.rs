//! Picks the samples that the hardware takes before a fragment shader starts.
//!
//! The hardware can interpolate two dwords of the varying store and sample a 2D texture there while
//! the wave is still being set up, which hides the wait for the texel. It does so for up to four
//! textures, all with the weights in `r0.x` (`ir3_nir_lower_tex_prefetch.c`).
//!
//! ```text
//! %uv = load_interpolated_input %weights, 0, io=generic0
//! sample_ir3 %texture, %sampler, %uv    =>    sample_prefetch_ir3 %texture, %sampler, %uv, number=0
//! ```
//!
//! Only samples before the first branch are taken. Every invocation runs those, and their texels
//! hold registers only briefly.

use ir_builder::Builder;
use ir_core::intrinsics::LoadBarycentric;
use ir_core::{Dim, Inst, IoKind, Op, Shader, Value};

use super::fragment::location_of;
use super::weights::preload_of;
use crate::intrinsics::{SampleIr3, SamplePrefetchIr3};
use crate::layout::{FragmentInput, Handle, Prefetch, Preload, StageLayout};

/// The width of a descriptor's index in `SP_PS_INITIAL_TEX_INDEX_CMD`.
const INDEX_BITS: u32 = 16;

/// A short shader is better started at once than kept waiting for many texels. These are Mesa's
/// thresholds (`ir3_context.c`).
fn most_prefetches(shader: &Shader) -> usize {
    let scalar_operations = |inst| match shader.op(inst) {
        Op::Alu(_) => shader.ty(inst).components(),
        _ => 1,
    };
    match shader.all_insts().map(scalar_operations).sum() {
        0..50u32 => 2,
        50..70 => 3,
        _ => 4,
    }
}

struct Candidate {
    inst: Inst,
    sample: SampleIr3,
    weights: Preload,
    prefetch: Prefetch,
}

impl Candidate {
    fn of(shader: &Shader, varyings: &[FragmentInput], inst: Inst) -> Option<Self> {
        let sample: SampleIr3 = shader.intrinsic(inst)?;
        let extras = [
            sample.dref,
            sample.layer,
            sample.offset,
            sample.bias,
            sample.min_lod,
        ];
        let is_plain = sample.dim == Dim::D2 && !sample.residency && extras == [None; 5];
        if !is_plain
            || shader.op(sample.coord) != Op::Construct
            || shader.srcs(sample.coord).len() != 2
        {
            return None;
        }
        let (weights, location) = varying(shader, varyings, shader.src(sample.coord, 0))?;
        if varying(shader, varyings, shader.src(sample.coord, 1))? != (weights, location + 1) {
            return None;
        }
        let encodable = |handle| {
            Handle::of(shader, handle)
                .filter(|handle| handle.base.is_some() && handle.index >> INDEX_BITS == 0)
        };
        let prefetch = Prefetch {
            texture: encodable(sample.texture)?,
            sampler: encodable(sample.sampler)?,
            location,
            register: 0,
        };
        Some(Self {
            inst,
            sample,
            weights,
            prefetch,
        })
    }
}

/// The weights and the dword, if `value` is an input that is interpolated with weights from registers.
fn varying(shader: &Shader, varyings: &[FragmentInput], value: Value) -> Option<(Preload, u32)> {
    let access = shader.io_access(value.inst())?;
    let IoKind::Interpolated(weights) = access.kind else {
        return None;
    };
    let LoadBarycentric { mode, place } = shader.intrinsic(weights)?;
    Some((preload_of(mode, place), location_of(varyings, access)))
}

/// Marks the samples to prefetch, and gives their weights and texels the first registers.
pub(super) fn choose(
    shader: &mut Shader,
    varyings: &[FragmentInput],
    layout: &mut StageLayout,
) -> Vec<Prefetch> {
    let body = shader.body(shader.entry_points[0].function);
    let mut candidates: Vec<Candidate> = body
        .skip_while(|&inst| matches!(shader.op(inst), Op::Body(_)))
        .take_while(|&inst| !shader.op(inst).is_control())
        .filter_map(|inst| Candidate::of(shader, varyings, inst))
        .collect();

    // There are six kinds of weights, so counting each kind's users takes linear time.
    let mut kinds: Vec<Preload> = Vec::new();
    for candidate in &candidates {
        if !kinds.contains(&candidate.weights) {
            kinds.push(candidate.weights);
        }
    }
    let users = |kind: &Preload| candidates.iter().filter(|one| one.weights == *kind).count();
    let Some(weights) = kinds.into_iter().rev().max_by_key(users) else {
        return Vec::new();
    };
    candidates.retain(|candidate| candidate.weights == weights);
    candidates.truncate(most_prefetches(shader));

    let registers = [0, 1].map(|component| layout.preload(weights, component));
    assert_eq!(registers, [0, 1], "nothing has a register yet");
    let mut prefetches = Vec::new();
    for (number, candidate) in (0..).zip(candidates) {
        let SampleIr3 {
            texture,
            sampler,
            coord,
            ..
        } = candidate.sample;
        let ty = shader.ty(candidate.inst);
        let mut b = Builder::replacing(shader, candidate.inst);
        let texel = b.emit(
            ty,
            SamplePrefetchIr3 {
                texture,
                sampler,
                coord,
                number: number.into(),
            },
        );
        shader.replace(candidate.inst.value(), texel);

        let register = layout.preload(Preload::Prefetch(number), 0);
        for component in 1..ty.components() {
            layout.preload(Preload::Prefetch(number), component);
        }
        prefetches.push(Prefetch {
            register,
            ..candidate.prefetch
        });
    }
    prefetches
}
