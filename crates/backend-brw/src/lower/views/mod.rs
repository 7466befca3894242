//! Multiview, by instancing or by [replicating](replicate) primitives (`anv_nir_lower_multiview.c`).
//!
//! With instancing, the driver draws each instance once for every view. For n views, the vertex shader
//! takes the hardware's instance id apart, and writes its view as the layer:
//!
//! ```text
//! instance_id  ->  id / n
//! view_index   ->  the bit of the mask that has id % n others below it
//! ```
//!
//! Vulkan lets no shader write a layer of its own under multiview. So each later stage reads the view
//! from the layer of its first vertex and writes it again, and a fragment's view is its layer.

mod replicate;

use ir_backend::Options;
use ir_backend::lowering::fit_system_value;
use ir_backend::slot::LAYER;
use ir_builder::{Builder, Rewrite, rewrite, rewrite_each};
use ir_core::intrinsics::{EmitVertex, LoadSystemValue};
use ir_core::{BuiltIn, IoAccess, IoKind, IoSemantics, Scalar, Shader, Stage, Type, Value};

use crate::Key;
use crate::layout::{Multiview, StageLayout};

/// The bits that the number of a view takes.
const VIEW_BITS: u32 = 4;

/// How a pipeline of shaped stages draws its views, if it has any.
pub(crate) fn plan_views(stages: &[Shader], key: &Key, options: &Options) -> Option<Multiview> {
    // The second position moves the VUE's other slots, which only a linked fragment shader knows.
    let replicates = || match stages {
        [vertex, fragment] => {
            !options.separate
                && key.view_mask.count_ones() == replicate::VIEWS
                && vertex.stage() == Some(Stage::Vertex)
                && fragment.stage() == Some(Stage::Fragment)
                && replicate::only_position_depends_on_view(vertex)
        }
        _ => false,
    };
    let is_graphics = stages
        .iter()
        .any(|shader| shader.stage() != Some(Stage::Compute));
    (key.view_mask != 0 && is_graphics).then(|| Multiview {
        view_mask: key.view_mask,
        replicates: replicates(),
    })
}

/// Leaves no load of the view index. I/O stays semantic.
#[tracing::instrument(level = "debug", skip_all)]
pub(crate) fn lower_views(
    shader: &mut Shader,
    layout: &mut StageLayout,
    multiview: Option<Multiview>,
) {
    let Some(multiview) = multiview else {
        return replace_view_index(shader, |b| b.imm_u32(0));
    };
    match layout.stage {
        Stage::Fragment => {
            replace_view_index(shader, |b| b.system_value(Type::U32, BuiltIn::LAYER))
        }
        Stage::Vertex if multiview.replicates => replicate::lower(shader, multiview),
        stage => {
            lower_instanced(shader, stage, multiview);
            layout.written.insert(LAYER);
        }
    }
}

fn replace_view_index(shader: &mut Shader, view: impl Fn(&mut Builder<'_>) -> Value) {
    rewrite(shader, |b, LoadSystemValue { which }| {
        if which != BuiltIn::VIEW_INDEX {
            return Rewrite::Keep;
        }
        let view = view(b);
        fit_system_value(b, view)
    });
}

fn lower_instanced(shader: &mut Shader, stage: Stage, multiview: Multiview) {
    let count = multiview.view_mask.count_ones();
    rewrite(shader, |b, LoadSystemValue { which }| {
        if which != BuiltIn::INSTANCE_ID {
            return Rewrite::Keep;
        }
        let with_views = b.system_value(Type::U32, which);
        let instance = b.udiv_imm(with_views, count);
        fit_system_value(b, instance)
    });

    let layer = IoSemantics::new(LAYER, 0);
    let b = &mut Builder::at_start(shader, shader.entry_points[0].function);
    let zero = b.imm_u32(0);
    let view = match stage {
        _ if count == 1 => b.imm_u32(multiview.view_mask.trailing_zeros()),
        Stage::Vertex => view_of_instance(b, multiview),
        _ => b.emit_io(
            Type::U32,
            IoAccess::load(IoKind::PerVertexInput(zero), layer, zero),
        ),
    };
    let kind = match stage {
        Stage::TessControl => {
            IoKind::PerVertexOutput(b.system_value(Type::U32, BuiltIn::INVOCATION_ID))
        }
        _ => IoKind::Output,
    };
    let store = IoAccess::store(kind, layer, zero, view);
    if stage == Stage::Geometry {
        // An emit leaves every output undefined.
        rewrite_each(shader, |b, inst| {
            if b.is::<EmitVertex>(inst) {
                b.emit_io(Type::VOID, store);
            }
            Rewrite::Keep
        });
    } else {
        b.emit_io(Type::VOID, store);
    }
    replace_view_index(shader, |_| view);
}

fn view_of_instance(b: &mut Builder<'_>, multiview: Multiview) -> Value {
    let with_views = b.system_value(Type::U32, BuiltIn::INSTANCE_ID);
    let rank = b.umod_imm(with_views, multiview.view_mask.count_ones());
    if (multiview.view_mask + 1).is_power_of_two() {
        return rank;
    }
    let mut table = 0;
    for (rank, view) in (0..).zip(multiview.views()) {
        table |= u64::from(view) << (VIEW_BITS * rank);
    }
    let table = match u32::try_from(table) {
        Ok(narrow) => b.imm_u32(narrow),
        Err(_) => b.constant(Scalar::U64, table),
    };
    let shift = b.imul_imm(rank, VIEW_BITS);
    let shifted = b.ushr(table, shift);
    let low_bits = b.convert(shifted, Scalar::U32);
    b.iand_imm(low_bits, (1 << VIEW_BITS) - 1)
}
