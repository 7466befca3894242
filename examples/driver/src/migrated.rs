//! The driver on semantic I/O. An access names its API location, and the layout is the only table.

use ir_builder::{PassError, Rewrite, rewrite_each};
use ir_core::{IoForm, IoKind, IoSemantics, Shader, Stage};
use ir_passes::io::IoUsage;

use crate::{Layout, api_word, load_attribute, load_varying, prepare, store_color, store_varying};

/// Lowers a pipeline to the GPU's intrinsics.
pub fn compile(vertex: &mut Shader, fragment: &mut Shader) -> Result<Layout, PassError> {
    prepare(vertex, Stage::Vertex)?;
    prepare(fragment, Stage::Fragment)?;
    let layout = Layout {
        slots: IoUsage::of(vertex)?.outputs.into_keys().collect(),
    };
    let word_of = |io: IoSemantics| {
        let slot = layout
            .slots
            .iter()
            .position(|&location| location == io.location)?;
        Some(slot as u32 * 4 + u32::from(io.component))
    };

    rewrite_each(vertex, |b, inst| {
        let Some(access) = b.io_access(inst) else {
            return Rewrite::Keep;
        };
        match access.value.zip(word_of(access.io)) {
            Some((value, word)) => store_varying(b, word, value),
            None => load_attribute(b, api_word(access.io.location, access.io.component.into())),
        }
    });
    rewrite_each(fragment, |b, inst| {
        let Some(access) = b.io_access(inst) else {
            return Rewrite::Keep;
        };
        let io = access.io;
        match (access.value, access.kind) {
            (Some(value), _) => store_color(b, api_word(io.location, io.component.into()), value),
            (_, IoKind::Interpolated(weights)) => load_varying(b, word_of(io), Some(weights)),
            _ => load_varying(b, word_of(io), None),
        }
    });
    vertex.io_form = IoForm::Driver;
    fragment.io_form = IoForm::Driver;
    Ok(layout)
}
