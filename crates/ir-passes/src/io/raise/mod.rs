//! Semantic I/O back to variables, as SPIR-V needs it.

mod coalesce;
mod targets;

use arrayvec::ArrayVec;
use ir_builder::{
    Builder, PassError, Progress, Rewrite, require_io_form, require_stage, try_rewrite_each,
};
use ir_core::intrinsics::*;
use ir_core::{
    Attr, BuiltIn, IoAccess, IoForm, IoKind, IoSemantics, Location, Mode, Name, Qualifiers, Shader,
    Stage, Type, Value, Values,
};

use super::interface::io_variables;
use super::lanes::pick;
use super::offsets::fold_offset;
use super::stage::is_barycentric;
use super::{Arraying, Direction};
use targets::{Lane, Target, Targets};

const PASS: &str = "raise_io_to_variables";

/// The number of the Vulkan memory model, under which only an access can be volatile.
const VULKAN_MEMORY_MODEL: u32 = 3;

/// Turns semantic I/O and system values into accesses to the declared variables.
///
/// Every access must have a declaration. Where varyings have moved since lowering, run
/// [`redeclare_varyings`](super::redeclare_varyings) first. Repeated loads and dead derefs are left
/// for a clean-up.
#[tracing::instrument(level = "debug", skip_all)]
pub fn raise_io_to_variables(shader: &mut Shader) -> Result<Progress, PassError> {
    if shader.io_form == IoForm::Variables {
        return Ok(Progress::Unchanged);
    }
    require_io_form(shader, PASS, IoForm::Semantic)?;
    let stage = require_stage(shader, PASS)?;
    let variables = io_variables(shader);
    let mut raising = Raising {
        stage,
        targets: Targets::with_capacity(variables.len()),
        has_parts: false,
    };
    for variable in variables {
        raising.targets.add(shader, stage, variable)?;
    }
    let mut barycentrics = Vec::new();
    try_rewrite_each(shader, |b, inst| {
        let access = b.io_access(inst);
        let stores_weights = |it: IoAccess| it.value.is_some_and(|it| is_barycentric(b, it.inst()));
        if let Some(access) = access.filter(|&it| barycentrics.is_empty() || !stores_weights(it)) {
            return fold_offset(b, access).map_or_else(Ok, |access| raising.access(b, access));
        }
        if !barycentrics.is_empty() && b.srcs(inst).any(|src| is_barycentric(b, src.inst())) {
            let construct = format!("`{}` on the result of `load_barycentric`", b.op_name(inst));
            return Err(PassError::unsupported(
                construct,
                "read `gl_BaryCoordEXT` instead",
            ));
        }
        if is_barycentric(b, inst) {
            barycentrics.push(inst);
        }
        match b.intrinsic(inst) {
            Some(LoadSystemValue { which }) => raising
                .system_value(b, which, b.ty(inst))
                .map(Rewrite::Value),
            None => Ok(Rewrite::Keep),
        }
    })?;
    barycentrics
        .into_iter()
        .for_each(|inst| shader.remove(inst));
    shader.io_form = IoForm::Variables;
    if raising.has_parts {
        coalesce::coalesce(shader, stage);
    }
    Ok(Progress::Changed)
}

fn undeclared(access: IoAccess, ty: Type) -> PassError {
    let needs = format!(
        "a declared {} for the `{ty:?}` at `{}`",
        Direction::of(access.kind),
        access.io
    );
    PassError::not_ready(PASS, needs, "redeclare_varyings")
}

struct Raising {
    stage: Stage,
    targets: Targets,
    /// Whether any access is to a part of something that could be accessed whole.
    has_parts: bool,
}

impl Raising {
    fn system_value(
        &mut self,
        b: &mut Builder<'_>,
        which: BuiltIn,
        ty: Type,
    ) -> Result<Value, PassError> {
        let io = IoSemantics::new(Location::BuiltIn(which), 0);
        if self.targets.lane(Direction::Input, io, ty, 0).is_none() {
            let is_mask = which == BuiltIn::SAMPLE_MASK;
            let held = if is_mask {
                b.array_type(ty, ir_core::Length::Fixed(1), None)
            } else {
                ty
            };
            let variable = b.add_variable(Name::NONE, Mode::Input, held);
            let (pointer, attrs) = (b[variable].pointer(), &mut b[variable].attrs);
            attrs.set(Attr::BuiltIn, which.number());
            attrs.qualifiers = Qualifiers::FLAT.when(self.stage == Stage::Fragment && ty.is_int());
            b.entry_points[0].interface.push(pointer);
            self.targets.add(b, self.stage, variable)?;
        }
        let load = IoAccess::load(IoKind::Input, io, b.imm_u32(0));
        self.load(b, load, ty)
    }

    fn access(&mut self, b: &mut Builder<'_>, access: IoAccess) -> Result<Rewrite, PassError> {
        match access.value {
            Some(value) => self.store(b, access, value).map(|()| Rewrite::Remove),
            None => self.load(b, access, b.current_type()).map(Rewrite::Value),
        }
    }

    /// The declared lane of each component that an access touches, with that component's index.
    fn lanes(&self, access: IoAccess, ty: Type) -> Result<ArrayVec<(u32, Lane), 4>, PassError> {
        let lane = |index| {
            let lane = self
                .targets
                .lane(Direction::of(access.kind), access.io, ty, index)?;
            let target = &self.targets.list[lane.target];
            let is_arrayed = target.place.arraying != Arraying::None;
            let fits = is_arrayed == access.kind.index().is_some()
                && target.reaches(u32::from(access.io.slots) - 1);
            fits.then_some((index, lane))
        };
        let touched = (0..ty.components()).filter(|&index| access.mask.contains(index));
        touched
            .map(lane)
            .collect::<Option<_>>()
            .ok_or_else(|| undeclared(access, ty))
    }

    fn deref(&mut self, b: &mut Builder<'_>, access: IoAccess, lane: Lane) -> (Value, &Target) {
        let (target, reach) = (
            &self.targets.list[lane.target],
            u32::from(access.io.slots) - 1,
        );
        self.has_parts |= access.kind.index().is_some() || target.is_part();
        (
            target.deref(b, access.kind.index(), access.offset, reach),
            target,
        )
    }

    fn load(
        &mut self,
        b: &mut Builder<'_>,
        access: IoAccess,
        ty: Type,
    ) -> Result<Value, PassError> {
        let mut parts = Values::new();
        for run in self
            .lanes(access, ty)?
            .chunk_by(|a, b| a.1.target == b.1.target)
        {
            let (mut pointer, target) = self.deref(b, access, run[0].1);
            let place = target.place;
            // Whole vectors are fewer instructions, where the module may take them apart.
            let alone = run.len() == 1 && place.ty.is_vector() && !b.origin.can_compute(place.ty);
            if alone {
                pointer = b.part(pointer, run[0].1.index);
            }
            let mut part = match access.kind {
                IoKind::Interpolated(weights) => {
                    let declared = place
                        .interpolation(place.ty)
                        .ok_or_else(|| undeclared(access, ty))?;
                    self.interpolate(b, pointer, weights, declared.1)?
                }
                _ => read(b, pointer, place.builtin()),
            };
            if !alone && run.len() < place.ty.components() as usize {
                part = pick(b, part, |b, from| {
                    b.swizzle(from, run.iter().map(|it| it.1.index))
                });
            }
            parts.push(b.bitcast(part, ty.with_components(run.len() as u32)));
        }
        Ok(b.vector(&parts))
    }

    fn interpolate(
        &mut self,
        b: &mut Builder<'_>,
        pointer: Value,
        weights: Value,
        declared: Sampling,
    ) -> Result<Value, PassError> {
        let ty = b.pointee(pointer).expect("a deref");
        Ok(match b.intrinsic_of(weights) {
            Some(IoOp::LoadBarycentric(LoadBarycentric { place, .. })) => match place {
                _ if place == declared => b.load(pointer),
                Sampling::Centroid => b.emit(ty, InterpAtCentroid { pointer }),
                Sampling::Sample => {
                    let sample = self.system_value(b, BuiltIn::SAMPLE_ID, Type::I32)?;
                    b.emit(ty, InterpAtSample { pointer, sample })
                }
                _ => {
                    let offset = b.zero(Type::F32.with_components(2));
                    b.emit(ty, InterpAtOffset { pointer, offset })
                }
            },
            Some(IoOp::LoadBarycentricAtSample(it)) => b.emit(
                ty,
                InterpAtSample {
                    pointer,
                    sample: it.sample,
                },
            ),
            Some(IoOp::LoadBarycentricAtOffset(it)) => b.emit(
                ty,
                InterpAtOffset {
                    pointer,
                    offset: it.offset,
                },
            ),
            _ => {
                let advice = "take them straight from `load_barycentric`";
                return Err(PassError::unsupported(
                    "interpolating with computed weights",
                    advice,
                ));
            }
        })
    }

    fn store(
        &mut self,
        b: &mut Builder<'_>,
        access: IoAccess,
        value: Value,
    ) -> Result<(), PassError> {
        b.use_flags(ir_core::Flags::NONE);
        for run in self
            .lanes(access, b.ty(value))?
            .chunk_by(|a, b| a.1.target == b.1.target)
        {
            let (pointer, target) = self.deref(b, access, run[0].1);
            let ty = target.place.ty;
            if run.len() as u32 == ty.components() {
                let part = b.swizzle(value, run.iter().map(|&(index, _)| index));
                let part = b.bitcast(part, ty);
                b.store(pointer, part);
                continue;
            }
            self.has_parts = true;
            for &(index, lane) in run {
                let (component, part) = (b.part(pointer, lane.index), b.extract(value, index));
                let part = b.bitcast(part, ty.with_components(1));
                b.store(component, part);
            }
        }
        Ok(())
    }
}

fn read(b: &mut Builder<'_>, pointer: Value, builtin: Option<BuiltIn>) -> Value {
    let changes = builtin.is_some_and(BuiltIn::can_change);
    let volatile = Access::VOLATILE.when(changes && b.origin.memory_model == VULKAN_MEMORY_MODEL);
    let load = Load {
        access: b.declared_access(pointer) | volatile,
        ..Load::plain(pointer)
    };
    b.emit(b.pointee(pointer).expect("a deref"), load)
}
