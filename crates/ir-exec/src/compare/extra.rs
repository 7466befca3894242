//! Outputs that only the second pipeline has.
//!
//! An output that the first declares and leaves unwritten is undefined, so the second may give it
//! any value. One that the first does not have at all is different: writing a depth, a distance or
//! one more colour changes what is drawn.

use ir_core::{BuiltIn, Location, Scalar};

use crate::Word;
use crate::draw::{Observed, Prepared, Site};
use crate::inputs::world::{Space, World};
use crate::model::outputs::{Field, Slot};

pub(super) struct ExtraOutput {
    pub(super) site: Site,
    pub(super) field: Field,
    pub(super) scalar: Scalar,
    pub(super) value: Word,
}

/// The first output of `second` that matters, and that no stage of `original` has.
pub(super) fn find(
    original: &Prepared<'_>,
    first: &Observed,
    second: &Observed,
    world: &World,
) -> Option<ExtraOutput> {
    for (&site, made) in &second.sites {
        let Some(counterpart) = first.sites.get(&site) else {
            continue;
        };
        let mut programs = original.programs.iter();
        let program = programs.find(|program| program.stage() == counterpart.stage)?;
        for (field, scalar) in made.outputs.fields() {
            if counterpart.outputs.has(field.slot) || made.outputs.ignores(field.slot) {
                continue;
            }
            let value = made.outputs.load(field, scalar);
            if value
                .bits()
                .is_some_and(|bits| matters(field.slot, bits, world))
                && !program.may_write(field.slot)
            {
                return Some(ExtraOutput {
                    site,
                    field,
                    scalar,
                    value,
                });
            }
        }
    }
    None
}

/// Whether writing `bits` to `slot` is other than not having that output.
fn matters(slot: Slot, bits: u64, world: &World) -> bool {
    use BuiltIn as B;
    match slot.location() {
        Some(Location::BuiltIn(B::LAYER)) if world.state.view_mask != 0 => {
            let view = world.known(
                Space::Input(Location::BuiltIn(B::VIEW_INDEX)),
                0,
                Scalar::U32,
            );
            bits != 0 && view.bits() != Some(bits)
        }
        Some(Location::BuiltIn(B::LAYER | B::VIEWPORT_INDEX | B::CULL_PRIMITIVE)) => bits != 0,
        // A model also reports what its hardware fills in, and what the key makes the code add.
        _ if world.has_model => false,
        Some(Location::BuiltIn(B::PRIMITIVE_SHADING_RATE)) => bits != 0,
        // These are undefined unless they are written.
        Some(Location::BuiltIn(
            B::POSITION | B::POINT_SIZE | B::TESS_LEVEL_OUTER | B::TESS_LEVEL_INNER,
        )) => false,
        _ => !matches!(slot, Slot::Fact(_)),
    }
}
