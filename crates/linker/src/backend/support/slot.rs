//! The slots of built-ins, by short names that work as patterns.

use ir_core::{BuiltIn, Location};

pub const POSITION: Location = Location::BuiltIn(BuiltIn::POSITION);
pub const POINT_SIZE: Location = Location::BuiltIn(BuiltIn::POINT_SIZE);
pub const LAYER: Location = Location::BuiltIn(BuiltIn::LAYER);
pub const VIEWPORT: Location = Location::BuiltIn(BuiltIn::VIEWPORT_INDEX);
pub const RATE: Location = Location::BuiltIn(BuiltIn::PRIMITIVE_SHADING_RATE);
pub const CULL: Location = Location::BuiltIn(BuiltIn::CULL_PRIMITIVE);
pub const PRIMITIVE_ID: Location = Location::BuiltIn(BuiltIn::PRIMITIVE_ID);
pub const OUTER: Location = Location::BuiltIn(BuiltIn::TESS_LEVEL_OUTER);
pub const INNER: Location = Location::BuiltIn(BuiltIn::TESS_LEVEL_INNER);
pub const POINT_COORD: Location = Location::BuiltIn(BuiltIn::POINT_COORD);
pub const DEPTH: Location = Location::BuiltIn(BuiltIn::FRAG_DEPTH);
pub const STENCIL: Location = Location::BuiltIn(BuiltIn::FRAG_STENCIL_REF);
pub const SAMPLE_MASK: Location = Location::BuiltIn(BuiltIn::SAMPLE_MASK);

/// The slots of a mesh's indices, for primitives of one, two and three corners.
pub const INDICES: [Location; 3] = [
    Location::BuiltIn(BuiltIn::PRIMITIVE_POINT_INDICES),
    Location::BuiltIn(BuiltIn::PRIMITIVE_LINE_INDICES),
    Location::BuiltIn(BuiltIn::PRIMITIVE_TRIANGLE_INDICES),
];

/// Whether `slot` is a varying of the application's, the only kind that memory indexes dynamically.
pub fn is_varying(slot: Location) -> bool {
    matches!(slot, Location::Generic(_) | Location::Patch(_))
}

/// Whether `slot` belongs to a whole patch.
pub fn is_per_patch(slot: Location) -> bool {
    matches!(slot, OUTER | INNER | Location::Patch(_))
}
