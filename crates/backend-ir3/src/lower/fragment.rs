//! A fragment shader's inputs, whose layout it picks, and its outputs.

use std::collections::BTreeMap;

use ir_builder::{Builder, PassError, Rewrite, rewrite, rewrite_each};
use ir_core::intrinsics::*;
use ir_core::{
    AluOp, BuiltIn, ExecModeKind, Inst, IoAccess, IoFlags, IoKind, IoSemantics, Location, Scalar,
    Shader, Type, Value, Values,
};
use ir_passes::target::{GatheredOutput, gather_outputs, lower_io_to_32_bits};

use super::{Context, preloaded};
use crate::hardware::limits;
use crate::intrinsics::*;
use crate::layout::{
    FragmentInput, FragmentLayout, FragmentOutputs, NO_REGISTER, Preload, StageLayout,
};

const PAIR: Type = Type::vector(Scalar::F32, 2);

pub(super) fn lower(
    shader: &mut Shader,
    context: &Context,
    layout: &mut StageLayout,
) -> Result<(), PassError> {
    // Colours go first, since those of 16 bits stay in half registers.
    let (mut outputs, mut free) = (FragmentOutputs::NONE, 0);
    gather_outputs(
        shader,
        |_| true,
        |b, gathered| {
            gathered.iter().try_for_each(|&output| store(b, output, &mut outputs, &mut free))
        },
    )?;
    lower_io_to_32_bits(shader)?;
    values_to_varyings(shader);

    let varyings = pick_layout(shader, context.input_distances)?;
    let start = shader.body_start(shader.entry_points[0].function);
    let mut weights = Weights { layout, start, planes: [None; 2] };
    rewrite_each(shader, |b, inst| {
        let Some(access) = b.io_access(inst) else { return weights.lower(b, inst) };
        let Some(input) = varyings.iter().find(|it| it.slot == access.io.location) else {
            return Rewrite::Keep;
        };
        let (ty, first) = (b.ty(inst), input.location + u32::from(access.io.component));
        let load = |location| match access.kind {
            IoKind::Interpolated(pair) => {
                let (i, j) = (b.extract(pair, 0), b.extract(pair, 1));
                b.emit(ty.with_components(1), LoadVaryingIr3 { i, j, location })
            }
            _ => b.emit(ty.with_components(1), LoadFlatVaryingIr3 { location }),
        };
        let scalars: Values = (first..first + ty.components()).map(load).collect();
        Rewrite::Value(b.vector(&scalars))
    });
    layout.fragment = Some(FragmentLayout {
        varyings,
        outputs,
        per_sample: context.per_sample,
        kills: shader
            .all_insts()
            .any(|inst| shader.is::<Demote>(inst) || shader.is::<DemoteIf>(inst)),
        early_tests: shader.entry_points[0].mode(ExecModeKind::EARLY_FRAGMENT_TESTS).is_some(),
    });
    Ok(())
}

fn store(
    b: &mut Builder<'_>,
    output: GatheredOutput,
    outputs: &mut FragmentOutputs,
    free: &mut u32,
) -> Result<(), PassError> {
    let GatheredOutput { io, value, .. } = output;
    let (bits, component) = (b.ty(value).bits(), u32::from(io.component));
    let (first, size) = match io.location {
        Location::Color(n) if matches!(bits, 16 | 32) => {
            let is_second = io.flags.contains(IoFlags::DUAL_SOURCE);
            let target = usize::from(n) + usize::from(is_second);
            outputs.dual_source |= is_second;
            outputs.color_mask |= 1 << component << (4 * target);
            outputs.colors[target].half = bits == 16;
            (&mut outputs.colors[target].register, 4)
        }
        Location::BuiltIn(BuiltIn::FRAG_DEPTH) => (&mut outputs.depth, 1),
        Location::BuiltIn(BuiltIn::SAMPLE_MASK) if component == 0 => (&mut outputs.sample_mask, 1),
        // There are fewer than 32 samples.
        Location::BuiltIn(BuiltIn::SAMPLE_MASK) => return Ok(()),
        Location::BuiltIn(BuiltIn::FRAG_STENCIL_REF) => (&mut outputs.stencil, 1),
        other => {
            let construct = format!("the {bits}-bit fragment output `{other}`");
            return Err(PassError::unsupported(construct, "Adreno GPUs have no register for it"));
        }
    };
    if *first == NO_REGISTER {
        *first = free.next_multiple_of(size);
        *free = *first + size;
    }
    b.effect(StoreOutputRegIr3 { value, register: *first + component });
    Ok(())
}

/// Some system values arrive through the varying store.
fn values_to_varyings(shader: &mut Shader) {
    use BuiltIn as B;
    rewrite(shader, |b, LoadSystemValue { which }| {
        let kind = match which {
            B::PRIMITIVE_ID | B::LAYER | B::VIEWPORT_INDEX | B::VIEW_INDEX => IoKind::Input,
            B::POINT_COORD => {
                let centre =
                    LoadBarycentric { mode: Interpolation::Perspective, place: Sampling::Pixel };
                IoKind::Interpolated(b.emit(PAIR, centre))
            }
            _ => return Rewrite::Keep,
        };
        let (io, offset) = (IoSemantics::new(Location::BuiltIn(which), 0), b.imm_u32(0));
        Rewrite::Value(b.emit_io(b.current_type(), IoAccess::load(kind, io, offset)))
    });
}

/// Each slot in turn takes dwords up to its highest component in use, with no alignment.
fn pick_layout(shader: &Shader, distances: u32) -> Result<Vec<FragmentInput>, PassError> {
    let mut used: BTreeMap<Location, [u32; 2]> = BTreeMap::new();
    for inst in shader.all_insts() {
        let Some(access) = shader.io_access(inst) else { continue };
        let mask = ((1 << shader.ty(inst).components()) - 1) << access.io.component;
        used.entry(access.io.location).or_default()[usize::from(access.kind == IoKind::Input)] |=
            mask;
    }
    let (mut inputs, mut location) = (Vec::new(), 0);
    for (slot, [smooth, flat]) in used {
        let declared = match slot {
            Location::ClipCull(n) => distances.saturating_sub(4 * u32::from(n)).min(4),
            _ => 0,
        };
        let components = declared.max((smooth | flat).ilog2() + 1);
        let flat_mask = if smooth == 0 { (1 << components) - 1 } else { flat };
        inputs.push(FragmentInput { slot, location, components, flat_mask });
        location += components;
    }
    PassError::check_limit(
        "fragment input components",
        location,
        limits::FRAGMENT_INPUT_COMPONENTS,
    )?;
    Ok(inputs)
}

struct Weights<'a> {
    layout: &'a mut StageLayout,
    start: Inst,
    /// For each mode: values that are linear on the screen, and their slopes in x and y.
    planes: [Option<[Value; 3]>; 2],
}

impl Weights<'_> {
    fn lower(&mut self, b: &mut Builder<'_>, inst: Inst) -> Rewrite {
        Rewrite::Value(match b.intrinsic_of(inst) {
            Some(IoOp::LoadBarycentric(it)) => self.standard(b, it.mode, it.place),
            Some(IoOp::LoadBarycentricAtSample(it)) => {
                let position = b.emit(PAIR, LoadSamplePositionIr3 { sample: it.sample });
                let centre = b.imm_float(PAIR, 0.5);
                let offset = b.fsub(position, centre);
                self.at_offset(b, it.mode, offset)
            }
            Some(IoOp::LoadBarycentricAtOffset(it)) => {
                let [least, most] = [-0.5, 0.4375].map(|bound| b.imm_float(PAIR, bound));
                let offset = b.alu(AluOp::FClamp, &[it.offset, least, most]);
                self.at_offset(b, it.mode, offset)
            }
            _ => return Rewrite::Keep,
        })
    }

    fn standard(&mut self, b: &mut Builder<'_>, mode: Interpolation, place: Sampling) -> Value {
        let value = match (mode == Interpolation::Linear, place) {
            (false, Sampling::Pixel) => Preload::PerspectivePixel,
            (false, Sampling::Centroid) => Preload::PerspectiveCentroid,
            (false, _) => Preload::PerspectiveSample,
            (true, Sampling::Pixel) => Preload::LinearPixel,
            (true, Sampling::Centroid) => Preload::LinearCentroid,
            (true, _) => Preload::LinearSample,
        };
        preloaded(b, self.layout, PAIR, value, 0)
    }

    /// The hardware has weights only at the standard places, so others follow from their slopes.
    fn at_offset(&mut self, b: &mut Builder<'_>, mode: Interpolation, offset: Value) -> Value {
        let [mut moved, slopes @ ..] = self.plane(b, mode);
        for (axis, slope) in (0..).zip(slopes) {
            let along =
                b.swizzle(offset, std::iter::repeat_n(axis, b.ty(slope).components() as usize));
            let step = b.fmul(slope, along);
            moved = b.fadd(moved, step);
        }
        if mode == Interpolation::Linear {
            return moved;
        }
        let (over_w, inverse_w) = (b.swizzle(moved, 0..2), b.swizzle(moved, [2, 2]));
        b.fdiv(over_w, inverse_w)
    }

    /// Slopes are taken as the shader starts, while whole quads are active.
    fn plane(&mut self, shader: &mut Shader, mode: Interpolation) -> [Value; 3] {
        let at = usize::from(mode == Interpolation::Linear);
        if let Some(plane) = self.planes[at] {
            return plane;
        }
        let b = &mut Builder::following(shader, self.start);
        let mut value = self.standard(b, mode, Sampling::Pixel);
        if mode != Interpolation::Linear {
            let inverse_w = preloaded(b, self.layout, Type::F32, Preload::CenterInverseW, 0);
            let both = b.splat(inverse_w, 2);
            let over_w = b.fmul(value, both);
            value = b.vector(&[over_w, inverse_w]);
        }
        let [x, y] = [Axis::X, Axis::Y]
            .map(|axis| b.emit(b.ty(value), Derivative { value, axis, detail: Detail::Fine }));
        *self.planes[at].insert([value, x, y])
    }
}
