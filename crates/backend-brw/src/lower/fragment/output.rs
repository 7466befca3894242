//! Render-target writes.
//!
//! A fragment leaves the shader as one message for each render target, and the depth, the stencil
//! reference and the sample mask travel in those messages. So the stores are gathered, and sent at
//! the end:
//!
//! ```text
//! store_output %color, io=color1
//! store_output %z, io=frag_depth  ->  store_render_target_intel %color, depth=%z, target=1
//! ```

use std::collections::BTreeMap;

use ir_backend::lowering::gather_all;
use ir_backend::slot::{DEPTH, SAMPLE_MASK, STENCIL};
use ir_builder::{Builder, PassError};
use ir_core::{AluOp, IoFlags, Location, Scalar, Shader, Type, Value};
use ir_passes::target::GatheredOutput;

use crate::Key;
use crate::intrinsics::StoreRenderTargetIntel;
use crate::layout::FragmentLayout;
use crate::lower::{Dwords, to_vector};

const ALPHA: usize = 3;

pub(super) fn lower(
    shader: &mut Shader,
    layout: &mut FragmentLayout,
    key: &Key,
) -> Result<(), PassError> {
    gather_all(shader, |b, outputs| write_targets(b, outputs, layout, key))
}

fn write_targets(
    b: &mut Builder<'_>,
    outputs: &[GatheredOutput],
    layout: &mut FragmentLayout,
    key: &Key,
) {
    let mut colors = BTreeMap::<u32, Dwords>::new();
    let mut second_source: Option<Dwords> = None;
    for &GatheredOutput { io, value, .. } in outputs {
        let Location::Color(target) = io.location else {
            continue;
        };
        let dwords = if io.flags.contains(IoFlags::DUAL_SOURCE) {
            second_source.get_or_insert_default()
        } else {
            layout.color_mask |= 1 << (4 * target + u16::from(io.component));
            colors.entry(target.into()).or_default()
        };
        dwords[usize::from(io.component)] = Some(value);
    }
    let built_in = |slot| {
        let output = outputs.iter().find(|output| output.io.location == slot)?;
        Some(output.value)
    };

    // A thread ends with a write even if it has no colour to send, and the second source of blending
    // goes with target 0.
    if colors.is_empty() || second_source.is_some() {
        colors.entry(0).or_default();
    }
    let mut coverage_alpha = match colors.get(&0) {
        Some(first) if key.alpha_to_coverage => first[ALPHA],
        _ => None,
    };
    let mut sample_mask = built_in(SAMPLE_MASK);
    // A write that has a sample mask turns the hardware's alpha-to-coverage off.
    if let Some(mask) = &mut sample_mask
        && let Some(alpha) = coverage_alpha.take()
    {
        let covered = dither(b, alpha);
        *mask = b.iand(covered, *mask);
    }
    for (target, dwords) in colors {
        let write = StoreRenderTargetIntel {
            color: to_vector(b, dwords),
            second: second_source.take().map(|dwords| to_vector(b, dwords)),
            alpha: coverage_alpha.filter(|_| target > 0),
            sample_mask,
            depth: built_in(DEPTH),
            stencil: built_in(STENCIL),
            target,
        };
        b.effect(write);
    }
}

/// A mask of 16 samples that has one for each sixteenth of `alpha`. They are spread out, so that the
/// first 2, 4 or 8 samples are covered in about the same proportion. The pattern is that of Mesa's
/// `brw_nir_lower_alpha_to_coverage.c`.
fn dither(b: &mut Builder<'_>, alpha: Value) -> Value {
    /// A nibble for each whole number of quarters, with that many bits.
    const QUARTER_PATTERNS: u32 = 0xfea80;
    const EVERY_NIBBLE: u32 = 0x1111;
    /// Times 2, the samples for two more sixteenths.
    const PAIR_OF_SAMPLES: u32 = 0x0808;
    const ONE_SAMPLE: u32 = 0x0100;

    let alpha = b.bitcast(alpha, Type::F32);
    let clamped = b.alu(AluOp::FSat, &[alpha]);
    let sixteen = b.imm_f32(16.0);
    let scaled = b.fmul(clamped, sixteen);
    let sixteenths = b.convert(scaled, Scalar::U32);

    let patterns = b.imm_u32(QUARTER_PATTERNS);
    let whole_quarters = b.iand_imm(sixteenths, !3);
    let pattern = b.ushr(patterns, whole_quarters);
    let nibble = b.iand_imm(pattern, 0xf);
    let mut mask = b.imul_imm(nibble, EVERY_NIBBLE);
    for (bit, samples) in [(2, PAIR_OF_SAMPLES), (1, ONE_SAMPLE)] {
        let part = b.iand_imm(sixteenths, bit);
        let more = b.imul_imm(part, samples);
        mask = b.ior(mask, more);
    }
    mask
}
