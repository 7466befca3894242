//! Keeps a store to the position in a vertex shader that no longer needs one.
//!
//! Before a tessellation or geometry stage the position is an ordinary varying, and goes if nothing
//! reads it. But naga refuses a vertex shader that does not write it.

use ir_builder::Builder;
use ir_core::{BuiltIn, IoAccess, IoKind, IoSemantics, Location, Shader, Stage, Type};

const POSITION: Location = Location::BuiltIn(BuiltIn::POSITION);

/// Whether `shader`, whose I/O is semantic, is a vertex shader that stores its position.
pub(crate) fn is_stored(shader: &Shader) -> bool {
    shader.stage() == Some(Stage::Vertex)
        && shader
            .io_accesses()
            .any(|(_, access)| access.is_store() && access.io.location == POSITION)
}

/// Stores a position of zero, unless one is still stored.
pub(crate) fn restore(shader: &mut Shader) {
    if is_stored(shader) {
        return;
    }
    let mut b = Builder::at_start(shader, shader.entry_points[0].function);
    let zero = b.zero(Type::F32.with_components(4));
    let offset = b.imm_u32(0);
    let io = IoSemantics::new(POSITION, 0);
    b.emit_io(
        Type::VOID,
        IoAccess::store(IoKind::Output, io, offset, zero),
    );
}
