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
use ir_core::{IoFlags, Location, Shader};
use ir_passes::target::GatheredOutput;

use super::{Dwords, to_vector};
use crate::Key;
use crate::intrinsics::StoreRenderTargetIntel;
use crate::layout::FragmentLayout;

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
    let coverage_alpha = match colors.get(&0) {
        Some(first) if key.alpha_to_coverage => first[ALPHA],
        _ => None,
    };
    for (target, dwords) in colors {
        let write = StoreRenderTargetIntel {
            color: to_vector(b, dwords),
            second: second_source.take().map(|dwords| to_vector(b, dwords)),
            alpha: coverage_alpha.filter(|_| target > 0),
            sample_mask: built_in(SAMPLE_MASK),
            depth: built_in(DEPTH),
            stencil: built_in(STENCIL),
            target,
        };
        b.effect(write);
    }
}
