//! System values, from arguments.
//!
//! The hardware packs several into one register, and has others in a form of its own:
//!
//! ```text
//! load_system_value sample_id     ->  (ancillary >> 8) & 0xf
//! load_system_value front_facing  ->  0 < face
//! load_system_value frag_coord    ->  (x, y, z, 1 / w)
//! load_system_value tess_coord    ->  (u, v, 1 - u - v), for triangles
//! ```

use ir_backend::SampleShading;
use ir_backend::lowering::{fit_system_value, tess_coord};
use ir_builder::{Builder, Rewrite, rewrite_each};
use ir_core::intrinsics::StageOp;
use ir_core::{AluOp, BuiltIn, ExecModeKind, Shader, Stage, Type, Value};

use super::build::add_scaled;
use super::{tessellation, waves};
use crate::Key;
use crate::hardware::{ancillary, fragment_state, packed, rate};
use crate::layout::ArgumentKind::*;
use crate::layout::{HardwareStage, Layout, StageLayout};

pub(super) fn lower(shader: &mut Shader, layout: &Layout, stage: &StageLayout, key: &Key) {
    let values = SystemValues {
        layout,
        stage,
        key,
        has_quads: shader.entry_points[0]
            .mode(ExecModeKind::DERIVATIVE_GROUP_QUADS)
            .is_some(),
    };
    rewrite_each(shader, |b, inst| {
        let value = match b.intrinsic_of(inst) {
            Some(StageOp::LoadVertexIdZeroBased(_)) => Some(VertexId.load(b)),
            Some(StageOp::LoadSystemValue(load)) => values.load(b, load.which),
            _ => None,
        };
        value.map_or(Rewrite::Keep, |value| fit_system_value(b, value))
    });
}

struct SystemValues<'a> {
    layout: &'a Layout,
    stage: &'a StageLayout,
    key: &'a Key,
    /// Whether each four lanes must be a square of local ids, for derivatives.
    has_quads: bool,
}

impl SystemValues<'_> {
    /// The value of `which`, or `None` if no argument of this stage gives it.
    fn load(&self, b: &mut Builder<'_>, which: BuiltIn) -> Option<Value> {
        let stage = self.stage.stage;
        let tessellation = self.layout.tessellation.as_ref();
        Some(match which {
            BuiltIn::BASE_VERTEX => BaseVertex.load(b),
            BuiltIn::BASE_INSTANCE => BaseInstance.load(b),
            BuiltIn::INSTANCE_ID => InstanceId.load(b),
            BuiltIn::DRAW_INDEX => DrawIndex.load(b),
            BuiltIn::SUBGROUP_INVOCATION => waves::lane(b, self.stage.subgroup_size),
            BuiltIn::VIEW_INDEX if self.key.view_mask == 0 => b.imm_u32(0),
            // Each view is drawn to the layer that has its number.
            BuiltIn::VIEW_INDEX if stage == Stage::Fragment => {
                Ancillary.load_field(b, ancillary::LAYER)
            }
            BuiltIn::VIEW_INDEX => ViewIndex.load(b),
            BuiltIn::PRIMITIVE_ID => match stage {
                Stage::TessControl => PatchId.load(b),
                Stage::TessEval => TessPatchId.load(b),
                Stage::Geometry => PrimitiveId.load(b),
                _ if self.stage.hardware_stage == HardwareStage::LegacyVertex => {
                    VertexPrimitiveId.load(b)
                }
                _ => return None,
            },
            BuiltIn::INVOCATION_ID if stage == Stage::Geometry => {
                GeometryInvocation.load_field(b, packed::GEOMETRY_INVOCATION)
            }
            BuiltIn::INVOCATION_ID => PatchIds.load_field(b, packed::CONTROL_INVOCATION),
            BuiltIn::PATCH_VERTICES => tessellation::patch_vertices(b, tessellation?),
            BuiltIn::TESS_COORD => {
                let xy = TessCoord.load_all(b, Type::F32);
                tess_coord(b, xy, tessellation?.domain)
            }
            _ if stage == Stage::Fragment => self.of_fragment(b, which)?,
            _ => self.of_workgroup(b, which, self.stage.resources.workgroup_size?)?,
        })
    }

    fn of_fragment(&self, b: &mut Builder<'_>, which: BuiltIn) -> Option<Value> {
        Some(match which {
            BuiltIn::FRONT_FACING => {
                let zero = b.imm_f32(0.0);
                let face = Face.at(0).load_as(b, Type::F32);
                b.flt(zero, face)
            }
            BuiltIn::FRAG_COORD => {
                let [x, y, z, w] =
                    [0, 1, 2, 3].map(|axis| FragPosition.at(axis).load_as(b, Type::F32));
                let inverse_w = b.frcp(w);
                b.vector(&[x, y, z, inverse_w])
            }
            // A shader that reads this runs for each sample, so its position is the sample's.
            BuiltIn::SAMPLE_POSITION => {
                let xy = [0, 1].map(|axis| FragPosition.at(axis).load_as(b, Type::F32));
                let xy = b.vector(&xy);
                b.alu(AluOp::FFract, &[xy])
            }
            BuiltIn::SAMPLE_ID => Ancillary.load_field(b, ancillary::SAMPLE),
            BuiltIn::SAMPLE_MASK => self.sample_mask(b)?,
            BuiltIn::FULLY_COVERED => {
                let coverage = Coverage.load(b);
                b.ine_imm(coverage, 0)
            }
            // In each field, only 1 stands for two pixels.
            BuiltIn::SHADING_RATE => {
                let [x, y] = [
                    (ancillary::RATE_X, rate::API_X),
                    (ancillary::RATE_Y, rate::API_Y),
                ]
                .map(|(own, api)| {
                    let field = Ancillary.load_field(b, own);
                    let is_coarse = b.ieq_imm(field, 1);
                    let coarse = b.imm_u32(api.place(1));
                    let fine = b.imm_u32(0);
                    b.select(is_coarse, coarse, fine)
                });
                b.ior(x, y)
            }
            _ => return None,
        })
    }

    /// An invocation that shades some of a pixel's samples must see only their bits.
    fn sample_mask(&self, b: &mut Builder<'_>) -> Option<Value> {
        let coverage = Coverage.load(b);
        let per_sample = self.layout.fragment.as_ref()?.state.per_sample;
        if !per_sample && self.key.sample_shading == SampleShading::Off {
            return Some(coverage);
        }
        let of_first = FragmentState.load_field(b, fragment_state::SHADED_SAMPLES);
        let sample = Ancillary.load_field(b, ancillary::SAMPLE);
        let own_samples = b.ishl(of_first, sample);
        Some(b.iand(coverage, own_samples))
    }

    fn of_workgroup(&self, b: &mut Builder<'_>, which: BuiltIn, size: [u32; 3]) -> Option<Value> {
        let [width, height, depth] = size;
        Some(match which {
            BuiltIn::WORKGROUP_ID => WorkgroupId.load_all(b, Type::U32),
            BuiltIn::NUM_WORKGROUPS => NumWorkgroups.load_all(b, Type::U32),
            BuiltIn::SUBGROUP_ID => waves::wave(b, self.stage),
            BuiltIn::NUM_SUBGROUPS => {
                b.imm_u32((width * height * depth).div_ceil(self.stage.subgroup_size))
            }
            BuiltIn::LOCAL_INVOCATION_ID => {
                let id = self.local_id(b, size);
                b.vector(&id)
            }
            BuiltIn::LOCAL_INVOCATION_INDEX if self.has_quads || height * depth == 1 => {
                let [x, y, z] = self.local_id(b, size);
                let row = add_scaled(b, y, z, height);
                add_scaled(b, x, row, width)
            }
            BuiltIn::LOCAL_INVOCATION_INDEX => waves::thread(b, self.stage),
            _ => return None,
        })
    }

    fn local_id(&self, b: &mut Builder<'_>, size: [u32; 3]) -> [Value; 3] {
        let [width, height, depth] = size;
        let zero = b.imm_u32(0);
        if !self.has_quads && self.stage.stage != Stage::Mesh {
            return [0, 1, 2].map(|axis| match size[axis as usize] {
                1 => zero,
                _ => LocalId.at(axis).load(b),
            });
        }
        // A mesh's threads have only their number. The others' ids go along the rows, so they
        // would put no square in a quad.
        let thread = waves::thread(b, self.stage);
        let (x, row) = if self.has_quads && width > 1 {
            place_in_squares(b, thread, width)
        } else if height * depth == 1 {
            (thread, zero)
        } else {
            (b.umod_imm(thread, width), b.udiv_imm(thread, width))
        };
        match depth {
            1 => [x, row, zero],
            _ => [x, b.umod_imm(row, height), b.udiv_imm(row, height)],
        }
    }
}

/// The column and the row of a thread, where each four threads make a square. In a width of 4:
///
/// ```text
/// 0 1 4 5
/// 2 3 6 7
/// ```
fn place_in_squares(b: &mut Builder<'_>, thread: Value, width: u32) -> (Value, Value) {
    let square = b.ushr_imm(thread, 2);
    let square_column = b.umod_imm(square, width / 2);
    let square_row = b.udiv_imm(square, width / 2);
    let is_right = b.iand_imm(thread, 1);
    let pair = b.ushr_imm(thread, 1);
    let is_lower = b.iand_imm(pair, 1);
    (
        add_scaled(b, is_right, square_column, 2),
        add_scaled(b, is_lower, square_row, 2),
    )
}
