//! Which values are the same at every vertex of a primitive.
//!
//! Such a value is called *convergent*, as in Mesa. Constants, uniforms and the instance index are, and
//! so is any pure function of them. Interpolating one changes nothing, so it can be passed flat.

use ir_core::intrinsics::{Load, LoadSystemValue};
use ir_core::{BuiltIn, Inst, IoKind, Mode, Op, Shader, Stage, Table, Traits, Value};

/// The convergent values of a stage that feeds the rasteriser.
pub(crate) struct Convergence(Table<Value, bool>);

impl Convergence {
    pub(crate) fn of(shader: &Shader) -> Self {
        let mut convergent = Self(Table::with_bound(shader.inst_bound()));
        let Some(entry) = shader.entry_point() else {
            return convergent;
        };
        let mut loop_depth = 0;
        for inst in shader.body(entry.function) {
            match shader.op(inst) {
                Op::Loop(_) => loop_depth += 1,
                Op::End(end) if matches!(shader.label_op(shader.head(end)), Op::Loop(_)) => {
                    loop_depth -= 1
                }
                _ => {}
            }
            // One geometry invocation emits a whole primitive, so what it computes once is shared.
            let is_computed_once = entry.stage == Stage::Geometry && loop_depth == 0;
            convergent.0[inst.value()] = is_computed_once
                || (follows_sources(shader, entry.stage, inst)
                    && shader.srcs(inst).all(|src| convergent.holds(shader, src)));
        }
        convergent
    }

    pub(crate) fn holds(&self, shader: &Shader, value: Value) -> bool {
        self.0[value] || shader.is_global(value)
    }
}

/// Whether `inst` is convergent if its sources are.
fn follows_sources(shader: &Shader, stage: Stage, inst: Inst) -> bool {
    // In these stages, all vertices of an output primitive see the same input patch or primitive.
    let shares_inputs = matches!(stage, Stage::TessEval | Stage::Geometry);
    if let Some(access) = shader.io_access(inst) {
        return shares_inputs && matches!(access.kind, IoKind::Input | IoKind::PerVertexInput(_));
    }
    if let Some(LoadSystemValue { which }) = shader.intrinsic(inst) {
        return match which {
            BuiltIn::INSTANCE_INDEX | BuiltIn::BASE_INSTANCE | BuiltIn::BASE_VERTEX => true,
            BuiltIn::DRAW_INDEX | BuiltIn::VIEW_INDEX | BuiltIn::DEVICE_INDEX => true,
            BuiltIn::WORKGROUP_ID | BuiltIn::NUM_WORKGROUPS => true,
            BuiltIn::PRIMITIVE_ID | BuiltIn::PATCH_VERTICES => shares_inputs,
            BuiltIn::TESS_LEVEL_OUTER | BuiltIn::TESS_LEVEL_INNER => shares_inputs,
            BuiltIn::INVOCATION_ID => stage == Stage::Geometry,
            _ => false,
        };
    }
    let reads_input = |load: Load| shader.mode(load.pointer) == Some(Mode::Input);
    let traits = shader.effects(inst).traits;
    traits.contains(Traits::CAN_REORDER)
        && !traits.intersects(Traits::DIVERGENT | Traits::CONVERGENT | Traits::SYSTEM_VALUE)
        && !matches!(shader.op(inst), Op::Opaque(_))
        && !shader.intrinsic(inst).is_some_and(reads_input)
}
