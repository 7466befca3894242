//! Lowers system values to the two places where the hardware and the driver keep them.
//!
//! What differs between invocations is [preloaded](Preload) into a register. The arguments of the
//! draw or dispatch are *driver parameters*, in the constant file.
//!
//! ```text
//! load_system_value which=vertex_index    =>    load_input_reg_ir3 register=0
//! load_system_value which=base_vertex     =>    load_const_ir3 0, base=4 × section + 1
//! ```

use ir_backend::lowering::{F32X2, fit_system_value, tess_coord};
use ir_builder::{Builder, Rewrite, rewrite_each};
use ir_core::intrinsics::{IsHelper, LoadSystemValue, StageOp};
use ir_core::{BuiltIn, Name, Scalar, Shader, Stage, Type, Value, Values};

use super::constants::load_dword;
use super::local_memory::header_field;
use super::{Context, load_preloaded, swap_rate_fields};
use crate::hardware::header::HeaderField;
use crate::hardware::parameters::{dispatch, draw, fragment};
use crate::hardware::{UPLOAD_VEC4S, VEC4_DWORDS};
use crate::intrinsics::{LoadSampleOffsetIr3, LoadSampleShadingIr3};
use crate::layout::{Preload, StageLayout};

/// What a half register holds.
const HALF: Type = Type::U32.with_scalar(Scalar::U16);
/// The steps in a pixel that the hardware counts a fragment's x and y in.
const SUBPIXELS: f64 = 16.0;
/// How far a pixel's centre is from its corner, along each axis.
const CENTRE: f64 = 0.5;

/// Lowers those that are not primitive parameters, and sets aside the driver parameters.
pub(super) fn lower(shader: &mut Shader, context: &Context<'_>, layout: &mut StageLayout) {
    lower_is_helper(shader);

    // An indirect draw writes a vertex shader's parameters itself. It takes an offset of 0 to mean
    // that there are none, and can hang on one past 63 (`ir3_nir.c`, `tu_shader.cc`).
    let first_vec4 = match context.stage() {
        Stage::Vertex => UPLOAD_VEC4S,
        _ => 0,
    };
    let mut lowering = SystemValueLoader {
        context,
        layout,
        first_parameter: VEC4_DWORDS * first_vec4,
        parameter_dwords: 0,
    };
    rewrite_each(shader, |b, inst| {
        if b.is::<LoadSampleShadingIr3>(inst) {
            return Rewrite::Value(lowering.parameter(b, fragment::SAMPLE_SHADING, 1));
        }
        let load = b.intrinsic::<LoadSystemValue>(inst);
        match load.and_then(|load| lowering.load(b, load.which)) {
            Some(value) => fit_system_value(b, value),
            None => Rewrite::Keep,
        }
    });
    let dwords = lowering.parameter_dwords;
    let file = &mut layout.constants;
    assert_eq!(file.vec4s_reserved(), 0, "these are the first section");
    if dwords != 0 {
        file.reserve(VEC4_DWORDS * first_vec4);
        file.driver_parameters = file.reserve(dwords);
    }
}

/// No register says whether an invocation is a helper. It is one if it covers no sample, or has been
/// demoted since, so a local follows the demotions.
fn lower_is_helper(shader: &mut Shader) {
    if !shader.all_insts().any(|inst| shader.is::<IsHelper>(inst)) {
        return;
    }
    let mut b = Builder::at_start(shader, shader.entry_points[0].function);
    let is_helper = b.local(Name::NONE, Type::BOOL);
    let coverage = b.system_value(Type::U32, BuiltIn::SAMPLE_MASK);
    let covers_nothing = b.ieq_imm(coverage, 0);
    b.store(is_helper, covers_nothing);

    rewrite_each(shader, |b, inst| {
        let demotes = match b.intrinsic_of(inst) {
            Some(StageOp::IsHelper(_)) => return Rewrite::Value(b.load(is_helper)),
            Some(StageOp::Demote(_)) => b.imm_bool(true),
            Some(StageOp::DemoteIf(demote)) => demote.condition,
            _ => return Rewrite::Keep,
        };
        let before = b.load(is_helper);
        let after = b.or(before, demotes);
        b.store(is_helper, after);
        Rewrite::Changed
    });
}

struct SystemValueLoader<'a> {
    context: &'a Context<'a>,
    layout: &'a mut StageLayout,
    /// The dword of the constant file at which the driver parameters start.
    first_parameter: u32,
    /// How many dwords of them the code needs so far.
    parameter_dwords: u32,
}

impl SystemValueLoader<'_> {
    /// The value of `which` in the hardware's type, unless it is to stay as it is.
    fn load(&mut self, b: &mut Builder<'_>, which: BuiltIn) -> Option<Value> {
        // Only the components that the shader declares are read.
        let count = b.current_type().components();
        let integers = Type::U32.with_components(count);
        Some(match which {
            BuiltIn::VERTEX_INDEX | BuiltIn::VERTEX_ID => {
                self.register(b, Type::U32, Preload::VertexId)
            }
            BuiltIn::INSTANCE_INDEX => self.register(b, Type::U32, Preload::InstanceIndex),
            BuiltIn::INSTANCE_ID => {
                let index = self.register(b, Type::U32, Preload::InstanceIndex);
                let base = self.parameter(b, draw::BASE_INSTANCE, 1);
                b.isub(index, base)
            }
            BuiltIn::VIEW_INDEX => self.register(b, Type::U32, Preload::ViewIndex),
            BuiltIn::PRIMITIVE_ID => self.register(b, Type::U32, Preload::PrimitiveId),
            BuiltIn::SAMPLE_ID => self.register(b, HALF, Preload::SampleId),
            BuiltIn::SHADING_RATE => {
                let rate = self.register(b, Type::U32, Preload::ShadingRate);
                swap_rate_fields(b, rate)
            }
            BuiltIn::LOCAL_INVOCATION_ID => self.register(b, integers, Preload::LocalInvocationId),
            BuiltIn::FRAG_COORD => self.frag_coord(b),
            BuiltIn::DRAW_INDEX => self.parameter(b, draw::DRAW_ID, 1),
            BuiltIn::BASE_VERTEX => self.parameter(b, draw::BASE_VERTEX, 1),
            BuiltIn::BASE_INSTANCE => self.parameter(b, draw::BASE_INSTANCE, 1),
            BuiltIn::NUM_WORKGROUPS => self.parameter(b, dispatch::GROUP_COUNT, count),
            BuiltIn::INVOCATION_ID => header_field(
                b,
                self.layout,
                self.context.stage(),
                HeaderField::INVOCATION,
            ),
            BuiltIn::WORKGROUP_ID if !self.context.key.dispatch_base => {
                self.register(b, integers, Preload::WorkgroupId)
            }
            // The hardware counts from 0, also in a dispatch that has a base.
            BuiltIn::WORKGROUP_ID => {
                let from_zero = self.register(b, integers, Preload::WorkgroupId);
                let base = self.parameter(b, dispatch::BASE_GROUP, count.min(dispatch::AXES));
                b.iadd(base, from_zero)
            }
            BuiltIn::FRONT_FACING => {
                let is_back = self.register(b, HALF, Preload::Face);
                b.ieq_imm(is_back, 0)
            }
            // The first dword of the mask covers all the samples that there are.
            BuiltIn::SAMPLE_MASK => {
                let mut dwords = Values::new();
                dwords.push(self.register(b, Type::U32, Preload::SampleMask));
                let no_samples = b.imm_u32(0);
                for _ in 1..count {
                    dwords.push(no_samples);
                }
                b.vector(&dwords)
            }
            BuiltIn::SAMPLE_POSITION => {
                let sample = self.register(b, HALF, Preload::SampleId);
                let sample = b.convert(sample, Scalar::U32);
                let offset = b.emit(F32X2, LoadSampleOffsetIr3 { sample });
                let centre = b.imm_float(F32X2, CENTRE);
                b.fadd(offset, centre)
            }
            BuiltIn::TESS_COORD => {
                let xy = self.register(b, F32X2, Preload::TessCoord);
                tess_coord(b, xy, self.context.facts.tess_domain)
            }
            _ => return None,
        })
    }

    fn frag_coord(&mut self, b: &mut Builder<'_>) -> Value {
        let steps = self.register(b, Type::U32.with_components(2), Preload::FragCoord);
        let steps = b.convert(steps, Scalar::F32);
        let step = b.imm_float(F32X2, SUBPIXELS.recip());
        let xy = b.fmul(steps, step);
        let zw = load_preloaded(b, self.layout, F32X2, Preload::FragCoord, 2);
        b.vector(&[xy, zw])
    }

    /// As many components of `preload` as both it and `ty` have.
    fn register(&mut self, b: &mut Builder<'_>, ty: Type, preload: Preload) -> Value {
        let count = ty.components().min(preload.components());
        load_preloaded(b, self.layout, ty.with_components(count), preload, 0)
    }

    /// `count` dwords of the driver parameters, from `first` on.
    fn parameter(&mut self, b: &mut Builder<'_>, first: u32, count: u32) -> Value {
        self.parameter_dwords = self.parameter_dwords.max(first + count);
        let dwords: Values = (first..first + count)
            .map(|dword| load_dword(b, Type::U32, self.first_parameter + dword))
            .collect();
        b.vector(&dwords)
    }
}
