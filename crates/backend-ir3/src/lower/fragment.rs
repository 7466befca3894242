//! Lowers a fragment shader's inputs and outputs.
//!
//! Inputs lie in the varying store, which is addressed by dword and can be filled in any order. So
//! the fragment shader picks the layout, and gives a vec4 to each slot that it reads (`setup_input`
//! in `ir3_compiler_nir.c`). It reads one dword at a time. If location 5 is the second slot:
//!
//! ```text
//! load_interpolated_input %weights, 0, io=generic5.z    =>    load_varying_ir3 %i, %j, location=4 + 2
//! ```
//!
//! Outputs are left in registers when the shader ends, and the layout says in which.

use std::collections::BTreeMap;

use ir_backend::lowering::system_values_to_inputs;
use ir_backend::{FragmentState, SampleShading, StageFacts, slot};
use ir_builder::{Builder, PassError, Rewrite, rewrite_each};
use ir_core::intrinsics::Interpolation;
use ir_core::{BuiltIn, IoAccess, IoFlags, IoKind, Location, Shader, Value, Values};
use ir_passes::io::Direction;
use ir_passes::target::{GatheredOutput, gather_outputs, lower_io_to_32_bits};

use super::weights::{self, Weights};
use super::{Context, prefetch};
use crate::hardware::{VEC4_DWORDS, component_mask, limits};
use crate::intrinsics::{LoadFlatVaryingIr3, LoadVaryingIr3, StoreOutputRegIr3};
use crate::layout::{FragmentInput, FragmentLayout, FragmentOutputs, NO_REGISTER, StageLayout};

/// The system values that arrive through the varying store, besides the point coordinate.
const FLAT_SYSTEM_VALUES: [BuiltIn; 4] = [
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
    let mut state = FragmentState::of(shader, context.facts);
    state.per_sample |= context.key.sample_shading == SampleShading::On;
    // Outputs go before the widening, since a 16-bit colour stays in half registers.
    let outputs = lower_outputs(shader)?;
    lower_io_to_32_bits(shader)?;
    system_values_to_inputs(shader, &FLAT_SYSTEM_VALUES, Interpolation::Perspective);

    let varyings = lay_out_inputs(shader, context.facts)?;
    weights::follow_sample_shading(shader, context.key.sample_shading);
    let prefetches = match context.key.texture_prefetch {
        true => prefetch::choose(shader, &varyings, layout),
        false => Vec::new(),
    };
    let mut weights = Weights::new(shader, layout);
    rewrite_each(shader, |b, inst| match b.io_access(inst) {
        Some(access) => Rewrite::Value(load_input(b, &varyings, access)),
        None => weights.lower(b, inst),
    });
    layout.fragment = Some(FragmentLayout {
        state,
        varyings,
        outputs,
        prefetches,
    });
    Ok(())
}

/// The components of one slot that are read, as a mask for each way of reading.
#[derive(Default)]
struct ComponentsRead {
    interpolated: u32,
    flat: u32,
}

/// Where a slot comes among the inputs: as in Mesa's list of varyings, with the primitive id last.
fn rank(location: Location) -> u32 {
    match location {
        Location::ClipCull(_) => 0,
        slot::LAYER => 1,
        slot::VIEWPORT => 2,
        slot::POINT_COORD => 3,
        Location::BuiltIn(BuiltIn::VIEW_INDEX) => 4,
        slot::PRIMITIVE_ID => 6,
        _ => 5,
    }
}

/// Each slot starts a vec4, and takes dwords up to its highest component in use.
fn lay_out_inputs(shader: &Shader, facts: &StageFacts) -> Result<Vec<FragmentInput>, PassError> {
    let mut slots: BTreeMap<(u32, Location), ComponentsRead> = BTreeMap::new();
    for (inst, access) in shader.io_accesses() {
        let mask = component_mask(access.ty(shader, inst).components()) << access.io.component;
        let read = slots
            .entry((rank(access.io.location), access.io.location))
            .or_default();
        if access.kind == IoKind::Input {
            read.flat |= mask;
        } else {
            read.interpolated |= mask;
        }
    }

    let mut inputs = Vec::new();
    // The hardware needs no alignment, so more slots than there are vec4s may still fit.
    let has_room = VEC4_DWORDS * slots.len() as u32 <= limits::FRAGMENT_INPUT_COMPONENTS;
    let alignment = if has_room { VEC4_DWORDS } else { 1 };
    let mut location = 0u32;
    for ((_, slot), read) in slots {
        location = location.next_multiple_of(alignment);
        let mut components = (read.interpolated | read.flat).ilog2() + 1;
        // The clipper can read the same dwords, so distances keep all that is declared.
        if let Location::ClipCull(number) = slot {
            let from_here =
                declared_distances(facts).saturating_sub(VEC4_DWORDS * u32::from(number));
            components = components.max(from_here.min(VEC4_DWORDS));
        }
        // Where nothing in a slot is interpolated, its unread components are not either.
        let flat_mask = if read.interpolated == 0 {
            component_mask(components)
        } else {
            read.flat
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

/// Where the distances that the stage declares as inputs end, once they are packed. Its cull
/// distances come after all of the producer's clip distances, even those that it does not declare.
fn declared_distances(facts: &StageFacts) -> u32 {
    let (clip, cull) = facts.declared.distance_counts(Direction::Input);
    if cull == 0 {
        clip
    } else {
        facts.input_distances.clip + cull
    }
}

/// The dword of the varying store at which `access` starts.
pub(super) fn location_of(varyings: &[FragmentInput], access: IoAccess) -> u32 {
    let input = varyings
        .iter()
        .find(|input| input.slot == access.io.location)
        .expect("every slot that is read was laid out");
    input.location + u32::from(access.io.component)
}

fn load_input(b: &mut Builder<'_>, varyings: &[FragmentInput], access: IoAccess) -> Value {
    let ty = b.current_type();
    let scalar = ty.with_components(1);
    let first = location_of(varyings, access);

    let mut scalars = Values::new();
    for location in first..first + ty.components() {
        scalars.push(match access.kind {
            IoKind::Interpolated(weights) => {
                let i = b.extract(weights, 0);
                let j = b.extract(weights, 1);
                b.emit(scalar, LoadVaryingIr3 { i, j, location })
            }
            _ => b.emit(scalar, LoadFlatVaryingIr3 { location }),
        });
    }
    b.vector(&scalars)
}

fn lower_outputs(shader: &mut Shader) -> Result<FragmentOutputs, PassError> {
    let mut registers = FragmentRegisters {
        assigned: FragmentOutputs::NONE,
        first_free: 0,
    };
    gather_outputs(
        shader,
        |_| true,
        |b, outputs| {
            outputs
                .iter()
                .try_for_each(|output| registers.store(b, output))
        },
    )?;
    Ok(registers.assigned)
}

/// Hands out a fragment shader's output registers.
struct FragmentRegisters {
    assigned: FragmentOutputs,
    first_free: u32,
}

impl FragmentRegisters {
    fn store(&mut self, b: &mut Builder<'_>, output: &GatheredOutput) -> Result<(), PassError> {
        let bits = b.ty(output.value).bits();
        let component = u32::from(output.io.component);
        let assigned = &mut self.assigned;
        // The layout's field for the output's first register, and how many registers it has.
        let (first, count) = match output.io.location {
            Location::Color(number) if matches!(bits, 16 | 32) => {
                // The second source of blending takes the place of the next colour.
                let is_second_source = output.io.flags.contains(IoFlags::DUAL_SOURCE);
                let target = u32::from(number) + u32::from(is_second_source);
                assigned.color_mask |= 1 << (VEC4_DWORDS * target + component);
                let color = &mut assigned.colors[target as usize];
                color.half = bits == 16;
                (&mut color.register, VEC4_DWORDS)
            }
            slot::DEPTH => (&mut assigned.depth, 1),
            slot::STENCIL => (&mut assigned.stencil, 1),
            slot::SAMPLE_MASK if component == 0 => (&mut assigned.sample_mask, 1),
            // The first dword of the mask covers all the samples that there are.
            slot::SAMPLE_MASK => return Ok(()),
            other => {
                return Err(PassError::unsupported(
                    format!("the {bits}-bit fragment output `{other}`"),
                    "Adreno GPUs have no register for it",
                ));
            }
        };
        if *first == NO_REGISTER {
            *first = self.first_free.next_multiple_of(count);
            self.first_free = *first + count;
            // Half registers overlap the full ones, so these must lie inside those just taken.
            if bits == 16 {
                *first *= 2;
            }
        }
        b.effect(StoreOutputRegIr3 {
            value: output.value,
            register: *first + component,
        });
        Ok(())
    }
}
