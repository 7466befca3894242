//! System values, from registers and the driver parameters.

use ir_backend::lowering::{fit_system_value, tess_coord};
use ir_builder::{Builder, Rewrite, rewrite, rewrite_each};
use ir_core::intrinsics::{IsHelper, LoadSystemValue, StageOp};
use ir_core::{BuiltIn, Name, Scalar, Shader, Type, Value, Values};

use super::constants::load_dword;
use super::primitive::header;
use super::{Context, preloaded};
use crate::hardware::{HeaderField, parameter};
use crate::intrinsics::LoadSamplePositionIr3;
use crate::layout::{Preload, StageLayout};

/// Lowers those that are not primitive parameters, and sets aside the driver parameters.
pub(super) fn lower(shader: &mut Shader, context: &Context<'_>, layout: &mut StageLayout) {
    track_demotion(shader);
    let mut values = SystemValues {
        context,
        layout,
        parameters: 0,
    };
    rewrite(shader, |b, LoadSystemValue { which }| {
        let value = values.load(b, which, b.current_type().components());
        value.map_or(Rewrite::Keep, |value| fit_system_value(b, value))
    });
    let dwords = values.parameters;
    layout.constants.driver_parameters = layout.constants.reserve(dwords);
}

/// A helper is an invocation that covers no sample, or that has been demoted since.
fn track_demotion(shader: &mut Shader) {
    if !shader.all_insts().any(|inst| shader.is::<IsHelper>(inst)) {
        return;
    }
    let mut b = Builder::at_start(shader, shader.entry_points[0].function);
    let (helper, covered) = (
        b.local(Name::NONE, Type::BOOL),
        b.system_value(Type::U32, BuiltIn::SAMPLE_MASK),
    );
    let at_first = b.ieq_imm(covered, 0);
    b.store(helper, at_first);
    rewrite_each(shader, |b, inst| {
        let condition = match b.intrinsic_of(inst) {
            Some(StageOp::IsHelper(_)) => return Rewrite::Value(b.load(helper)),
            Some(StageOp::Demote(_)) => b.imm_bool(true),
            Some(StageOp::DemoteIf(it)) => it.condition,
            _ => return Rewrite::Keep,
        };
        let before = b.load(helper);
        let now = b.or(before, condition);
        b.store(helper, now);
        Rewrite::Changed
    });
}

struct SystemValues<'a> {
    context: &'a Context<'a>,
    layout: &'a mut StageLayout,
    /// Where the driver parameters that are read end.
    parameters: u32,
}

impl SystemValues<'_> {
    fn register(
        &mut self,
        b: &mut Builder<'_>,
        scalar: Scalar,
        value: Preload,
        count: u32,
    ) -> Value {
        preloaded(
            b,
            self.layout,
            Type::of(scalar).with_components(count.min(value.components())),
            value,
            0,
        )
    }

    fn parameter(&mut self, b: &mut Builder<'_>, first: u32, count: u32) -> Value {
        self.parameters = self.parameters.max(first + count);
        let base = 4 * self.layout.constants.immediates + first;
        let dwords: Values = (base..base + count)
            .map(|at| load_dword(b, Type::U32, at))
            .collect();
        b.vector(&dwords)
    }

    fn load(&mut self, b: &mut Builder<'_>, which: BuiltIn, count: u32) -> Option<Value> {
        use {BuiltIn as B, Scalar::*};
        Some(match which {
            B::VERTEX_INDEX | B::VERTEX_ID => self.register(b, U32, Preload::VertexId, 1),
            B::INSTANCE_ID => self.register(b, U32, Preload::InstanceId, 1),
            B::VIEW_INDEX => self.register(b, U32, Preload::ViewIndex, 1),
            B::PRIMITIVE_ID => self.register(b, U32, Preload::PrimitiveId, 1),
            B::SAMPLE_ID => self.register(b, U32, Preload::SampleId, 1),
            B::SHADING_RATE => self.register(b, U32, Preload::ShadingRate, 1),
            B::LOCAL_INVOCATION_ID => self.register(b, U32, Preload::LocalInvocationId, count),
            B::FRAG_COORD => self.register(b, F32, Preload::FragCoord, count),
            B::DRAW_INDEX => self.parameter(b, parameter::DRAW_ID, 1),
            B::BASE_VERTEX => self.parameter(b, parameter::BASE_VERTEX, 1),
            B::BASE_INSTANCE => self.parameter(b, parameter::BASE_INSTANCE, 1),
            B::NUM_WORKGROUPS => self.parameter(b, parameter::GROUP_COUNT, count),
            B::INVOCATION_ID => header(b, self.layout, self.context.stage, HeaderField::INVOCATION),
            B::WORKGROUP_ID => {
                let past = self.register(b, U32, Preload::WorkgroupId, count);
                let base = self.parameter(b, parameter::BASE_GROUP, count.min(3));
                b.iadd(base, past)
            }
            B::FRONT_FACING => {
                let face = self.register(b, U32, Preload::Face, 1);
                b.ieq_imm(face, 0)
            }
            B::SAMPLE_MASK => {
                let (mask, no_more) = (self.register(b, U32, Preload::SampleMask, 1), b.imm_u32(0));
                let words: Values = (0..count)
                    .map(|at| if at == 0 { mask } else { no_more })
                    .collect();
                b.vector(&words)
            }
            B::SAMPLE_POSITION => {
                let sample = self.register(b, U32, Preload::SampleId, 1);
                b.emit(Type::vector(F32, 2), LoadSamplePositionIr3 { sample })
            }
            B::TESS_COORD => {
                let uv = self.register(b, F32, Preload::TessCoord, 2);
                tess_coord(b, uv, self.context.facts.tess_domain)
            }
            _ => return None,
        })
    }
}
