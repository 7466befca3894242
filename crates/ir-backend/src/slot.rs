//! The slots of built-ins, by short names that work as patterns.

use ir_core::{BuiltIn, Location};

/// A vertex's position.
pub const POSITION: Location = Location::BuiltIn(BuiltIn::POSITION);
/// The size of a point.
pub const POINT_SIZE: Location = Location::BuiltIn(BuiltIn::POINT_SIZE);
/// The layer of the framebuffer that a primitive is drawn to.
pub const LAYER: Location = Location::BuiltIn(BuiltIn::LAYER);
/// The index of a primitive's viewport.
pub const VIEWPORT: Location = Location::BuiltIn(BuiltIn::VIEWPORT_INDEX);
/// The shading rate that a primitive asks for.
pub const SHADING_RATE: Location = Location::BuiltIn(BuiltIn::PRIMITIVE_SHADING_RATE);
/// Whether a mesh's primitive is dropped.
pub const CULL_PRIMITIVE: Location = Location::BuiltIn(BuiltIn::CULL_PRIMITIVE);
/// A primitive's id.
pub const PRIMITIVE_ID: Location = Location::BuiltIn(BuiltIn::PRIMITIVE_ID);
/// The four outer tessellation levels.
pub const TESS_OUTER: Location = Location::BuiltIn(BuiltIn::TESS_LEVEL_OUTER);
/// The two inner tessellation levels.
pub const TESS_INNER: Location = Location::BuiltIn(BuiltIn::TESS_LEVEL_INNER);
/// A fragment's place in its point.
pub const POINT_COORD: Location = Location::BuiltIn(BuiltIn::POINT_COORD);
/// The depth that a fragment shader writes.
pub const DEPTH: Location = Location::BuiltIn(BuiltIn::FRAG_DEPTH);
/// The stencil reference that a fragment shader writes.
pub const STENCIL: Location = Location::BuiltIn(BuiltIn::FRAG_STENCIL_REF);
/// The sample mask that a fragment shader writes.
pub const SAMPLE_MASK: Location = Location::BuiltIn(BuiltIn::SAMPLE_MASK);

/// The slots of a mesh's indices, for primitives of one, two and three corners.
pub const INDICES: [Location; 3] = [
    Location::BuiltIn(BuiltIn::PRIMITIVE_POINT_INDICES),
    Location::BuiltIn(BuiltIn::PRIMITIVE_LINE_INDICES),
    Location::BuiltIn(BuiltIn::PRIMITIVE_TRIANGLE_INDICES),
];
