//! The driver before its move. An access says only its `base`, so each one goes through a table.

use ir_builder::{PassError, Rewrite, rewrite_each};
use ir_core::{IoForm, Location, Shader, Stage};
use ir_passes::io::Direction;
use ir_passes::legacy_io::{DriverLocations, LegacyOp, semantic_io_to_legacy, vec4_size};

use crate::{Layout, api_word, load_attribute, load_varying, prepare, store_color, store_varying};

/// Lowers a pipeline to the GPU's intrinsics.
pub fn compile(vertex: &mut Shader, fragment: &mut Shader) -> Result<Layout, PassError> {
    prepare(vertex, Stage::Vertex)?;
    prepare(fragment, Stage::Fragment)?;
    let vertex_table = semantic_io_to_legacy(vertex, &vec4_size)?;
    let fragment_table = semantic_io_to_legacy(fragment, &vec4_size)?;
    let written = vertex_table.slots(Direction::Output);

    rewrite_each(vertex, |b, inst| match b.intrinsic_of(inst) {
        Some(LegacyOp::LoadInputLegacy(load)) => {
            let location = location_of(&vertex_table, Direction::Input, load.base);
            load_attribute(b, api_word(location, load.component))
        }
        Some(LegacyOp::StoreOutputLegacy(store)) => {
            store_varying(b, store.base * 4 + store.component, store.value)
        }
        _ => Rewrite::Keep,
    });
    rewrite_each(fragment, |b, inst| match b.intrinsic_of(inst) {
        Some(LegacyOp::LoadInputLegacy(load)) => {
            // Each stage numbered its own slots, so the way leads back through the API's location.
            let location = location_of(&fragment_table, Direction::Input, load.base);
            let slot = written.iter().find(|slot| slot.location == location);
            let word = slot.map(|slot| slot.driver_location * 4 + load.component);
            load_varying(b, word, load.barycentric)
        }
        Some(LegacyOp::StoreOutputLegacy(store)) => {
            let location = location_of(&fragment_table, Direction::Output, store.base);
            store_color(b, api_word(location, store.component), store.value)
        }
        _ => Rewrite::Keep,
    });
    vertex.io_form = IoForm::Driver;
    fragment.io_form = IoForm::Driver;
    Ok(Layout {
        slots: written.iter().map(|slot| slot.location).collect(),
    })
}

/// Driver locations count vec4 slots, so each is its own position in the table.
fn location_of(table: &DriverLocations, direction: Direction, base: u32) -> Location {
    table.slots(direction)[base as usize].location
}
