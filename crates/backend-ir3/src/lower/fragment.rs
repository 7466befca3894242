//! A fragment shader's inputs, whose layout it picks, and its outputs.

use std::collections::BTreeMap;

use ir_backend::FragmentState;
use ir_backend::lowering::system_values_to_inputs;
use ir_builder::{Builder, PassError, Rewrite, rewrite_each};
use ir_core::intrinsics::Interpolation;
use ir_core::{BuiltIn, IoFlags, IoKind, Location, Shader, Values};
use ir_passes::target::{GatheredOutput, gather_outputs, lower_io_to_32_bits};

use super::Context;
use super::weights::Weights;
use crate::hardware::limits;
use crate::intrinsics::*;
use crate::layout::{FragmentInput, FragmentLayout, FragmentOutputs, NO_REGISTER, StageLayout};

/// The system values that arrive through the varying store, besides the point coordinate.
const FLAT_VALUES: [BuiltIn; 4] = [
    BuiltIn::PRIMITIVE_ID,
    BuiltIn::LAYER,
    BuiltIn::VIEWPORT_INDEX,
    BuiltIn::VIEW_INDEX,
];

pub(super) fn lower(
    shader: &mut Shader,
    context: &Context<'_>,
    layout: &mut StageLayout,
) -> Result<(), PassError> {
    let state = FragmentState::of(shader, context.facts);
    // Colours go first, since those of 16 bits stay in half registers.
    let (mut outputs, mut free) = (FragmentOutputs::NONE, 0);
    gather_outputs(
        shader,
        |_| true,
        |b, gathered| {
            gathered
                .iter()
                .try_for_each(|&output| store(b, output, &mut outputs, &mut free))
        },
    )?;
    lower_io_to_32_bits(shader)?;
    system_values_to_inputs(shader, &FLAT_VALUES, Interpolation::Perspective);

    let varyings = pick_layout(shader, context.input_distances())?;
    let mut weights = Weights::new(shader, layout);
    rewrite_each(shader, |b, inst| {
        let Some(access) = b.io_access(inst) else {
            return weights.lower(b, inst);
        };
        let Some(input) = varyings.iter().find(|it| it.slot == access.io.location) else {
            return Rewrite::Keep;
        };
        let (ty, first) = (b.ty(inst), input.location + u32::from(access.io.component));
        let load = |location| match access.kind {
            IoKind::Interpolated(pair) => {
                let (i, j) = (b.extract(pair, 0), b.extract(pair, 1));
                b.emit(ty.with_components(1), LoadVaryingIr3 { i, j, location })
            }
            _ => b.emit(ty.with_components(1), LoadFlatVaryingIr3 { location }),
        };
        let scalars: Values = (first..first + ty.components()).map(load).collect();
        Rewrite::Value(b.vector(&scalars))
    });
    layout.fragment = Some(FragmentLayout {
        state,
        varyings,
        outputs,
    });
    Ok(())
}

fn store(
    b: &mut Builder<'_>,
    output: GatheredOutput,
    outputs: &mut FragmentOutputs,
    free: &mut u32,
) -> Result<(), PassError> {
    let GatheredOutput { io, value, .. } = output;
    let (bits, component) = (b.ty(value).bits(), u32::from(io.component));
    let (first, size) = match io.location {
        Location::Color(n) if matches!(bits, 16 | 32) => {
            let is_second = io.flags.contains(IoFlags::DUAL_SOURCE);
            let target = usize::from(n) + usize::from(is_second);

            outputs.color_mask |= 1 << component << (4 * target);
            outputs.colors[target].half = bits == 16;
            (&mut outputs.colors[target].register, 4)
        }
        Location::BuiltIn(BuiltIn::FRAG_DEPTH) => (&mut outputs.depth, 1),
        Location::BuiltIn(BuiltIn::SAMPLE_MASK) if component == 0 => (&mut outputs.sample_mask, 1),
        // There are fewer than 32 samples.
        Location::BuiltIn(BuiltIn::SAMPLE_MASK) => return Ok(()),
        Location::BuiltIn(BuiltIn::FRAG_STENCIL_REF) => (&mut outputs.stencil, 1),
        other => {
            let construct = format!("the {bits}-bit fragment output `{other}`");
            return Err(PassError::unsupported(
                construct,
                "Adreno GPUs have no register for it",
            ));
        }
    };
    if *first == NO_REGISTER {
        *first = free.next_multiple_of(size);
        *free = *first + size;
    }
    b.effect(StoreOutputRegIr3 {
        value,
        register: *first + component,
    });
    Ok(())
}

/// Each slot in turn takes dwords up to its highest component in use, with no alignment.
fn pick_layout(shader: &Shader, distances: u32) -> Result<Vec<FragmentInput>, PassError> {
    let mut used: BTreeMap<Location, [u32; 2]> = BTreeMap::new();
    for inst in shader.all_insts() {
        let Some(access) = shader.io_access(inst) else {
            continue;
        };
        let mask = ((1 << shader.ty(inst).components()) - 1) << access.io.component;
        used.entry(access.io.location).or_default()[usize::from(access.kind == IoKind::Input)] |=
            mask;
    }
    let (mut inputs, mut location) = (Vec::new(), 0);
    for (slot, [smooth, flat]) in used {
        let declared = match slot {
            Location::ClipCull(n) => distances.saturating_sub(4 * u32::from(n)).min(4),
            _ => 0,
        };
        let components = declared.max((smooth | flat).ilog2() + 1);
        let flat_mask = if smooth == 0 {
            (1 << components) - 1
        } else {
            flat
        };
        inputs.push(FragmentInput {
            slot,
            location,
            components,
            flat_mask,
        });
        location += components;
    }
    PassError::check_limit(
        "fragment input components",
        location,
        limits::FRAGMENT_INPUT_COMPONENTS,
    )?;
    Ok(inputs)
}
