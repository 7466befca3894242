//! Turns the initialisers of outputs into stores at the start of the shader, since a slot has none.

use ir_builder::{Builder, PassError};
use ir_core::intrinsics::{Barrier, Ordering, Scope};
use ir_core::{BuiltIn, Op, Shader, Stage, Type, Value, Values};

use super::MAX_SLOTS_IN_ACCESS;
use crate::io::declared::DeclaredPart;
use crate::io::interface::io_variables;
use crate::io::{Arraying, Direction};

pub(super) fn store_initializers(shader: &mut Shader, stage: Stage) -> Result<(), PassError> {
    let mut b = Builder::at_start(shader, shader.entry_points[0].function);
    let mut has_stored = false;
    for variable in io_variables(&b) {
        let Some(initializer) = b[variable].initializer.take() else {
            continue;
        };
        let value = b.resolve(initializer);
        let declared = DeclaredPart::of(&b, stage, variable)?;
        if declared.direction == Direction::Input {
            continue;
        }
        let pointer = b[variable].pointer();
        if stage == Stage::TessControl
            && declared.arraying == Arraying::PerVertex
            && let Some(vertex_count) = b.part_count(b.ty(value))
        {
            store_own_vertex(&mut b, pointer, value, vertex_count)?;
        } else {
            b.store(pointer, value);
        }
        has_stored = true;
    }
    // A late invocation's initialiser must not undo what an early one went on to write.
    if has_stored && stage.shares_outputs() {
        b.effect(Barrier {
            execution: Scope::Workgroup,
            memory: Scope::Invocation,
            order: Ordering::NONE,
        });
    }
    Ok(())
}

/// An invocation of a tessellation control shader may write only its own vertex.
fn store_own_vertex(
    b: &mut Builder<'_>,
    array: Value,
    all_vertices: Value,
    vertex_count: u32,
) -> Result<(), PassError> {
    PassError::check_limit("initialised vertices", vertex_count, MAX_SLOTS_IN_ACCESS)?;
    let own_vertex = b.system_value(Type::I32, BuiltIn::INVOCATION_ID);
    let element = b.element(array, own_vertex);
    let distinct_values = match b.op(all_vertices) {
        Op::Null => 1,
        _ => vertex_count,
    };
    b.if_tree(own_vertex, 0..distinct_values, &[], &mut |b, vertex| {
        let value = b.extract(all_vertices, vertex);
        b.store(element, value);
        Values::new()
    });
    Ok(())
}
