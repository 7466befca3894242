//! What only some backends' layouts can do: give more code, and adapt when they are bound.

use serde::de::DeserializeOwned;
use serde_json::Value;
use slotwise::Backend;
use slotwise::ir_builder::PassError;
use slotwise::ir_core::{Shader, Stage};

/// Code that a layout calls for, and that is no stage of the API.
pub(super) struct Part {
    pub(super) name: &'static str,
    pub(super) shader: Shader,
    /// What the driver must program for it.
    pub(super) layout: Value,
}

pub(super) trait Extras: Backend<Layout: DeserializeOwned> + 'static {
    fn parts(_layout: &Self::Layout) -> Vec<Part> {
        Vec::new()
    }

    /// `layout` for a draw with the state of `key`, after the stages of `earlier`.
    fn bind(
        layout: Self::Layout,
        _earlier: Option<Self::Layout>,
        _key: &Self::Key,
    ) -> Result<Self::Layout, PassError> {
        Ok(layout)
    }
}

impl Extras for slotwise::nak::Nak {}

impl Extras for slotwise::brw::Brw {}

impl Extras for slotwise::ir3::Ir3 {
    fn bind(
        mut layout: Self::Layout,
        earlier: Option<Self::Layout>,
        _key: &Self::Key,
    ) -> Result<Self::Layout, PassError> {
        let mut earlier_stages = earlier.iter().flat_map(|earlier| &earlier.stages);
        if let Some(producer) = earlier_stages.find(|stage| stage.outputs.is_some()) {
            let fragment = layout.stage(Stage::Fragment);
            layout.vpc = Some(slotwise::ir3::layout::Vpc::link(Some(producer), fragment)?);
        }
        Ok(layout)
    }
}

impl Extras for slotwise::aco::Aco {
    fn parts(layout: &Self::Layout) -> Vec<Part> {
        let named = [
            ("vertex_prolog", layout.vertex_prolog()),
            ("copy_shader", layout.copy_shader()),
            ("color_epilog", layout.color_epilog()),
        ];
        let mut parts = Vec::new();
        for (name, part) in named {
            parts.extend(part.map(|part| Part {
                name,
                layout: serde_json::json!({
                    "arguments": part.arguments,
                    "registers": part.registers,
                    "exports": part.exports,
                }),
                shader: part.shader,
            }));
        }
        parts
    }

    fn bind(
        layout: Self::Layout,
        earlier: Option<Self::Layout>,
        key: &Self::Key,
    ) -> Result<Self::Layout, PassError> {
        let drawn = layout.with_draw_state(key)?;
        match earlier {
            Some(earlier) => drawn.bound_after(&earlier),
            None => Ok(drawn),
        }
    }
}
