//! Semantic I/O back to variables, as SPIR-V needs it.
//!
//! ```text
//! var output @uv: [f32x2; 3] [location=4]
//! store_output %v, %i, io=generic4|slots3    =>    store (element @uv, %i), %v
//! ```
//!
//! Lowering kept the declarations, and [`declarations`] indexes them by the same rules that lowering
//! used. So each component of an access leads back to the part of a variable that it came from.
//! [`coalesce()`] then joins the accesses to all parts of a composite.

mod coalesce;
mod declarations;

use arrayvec::ArrayVec;
use ir_builder::{
    Builder, PassError, Progress, Rewrite, require_io_form, require_stage, try_rewrite_each,
};
use ir_core::intrinsics::{
    Access, InterpAtCentroid, InterpAtOffset, InterpAtSample, IoOp, Load, LoadBarycentricAtOffset,
    LoadBarycentricAtSample, LoadSystemValue, Sampling,
};
use ir_core::{
    Attr, BuiltIn, Flags, Inst, IoAccess, IoForm, IoKind, IoSemantics, Length, Location, Mode,
    Name, Qualifiers, Shader, Stage, Type, Value, Values,
};

use self::coalesce::coalesce;
use self::declarations::{Declarations, DeclaredComponent};
use super::Direction;
use super::components::{pick_components, touched_components};
use super::declared::DeclaredPart;
use super::interface::io_variables;
use super::lower::is_barycentric;
use super::offsets::{drop_out_of_bounds, fold_offset};

const PASS: &str = "raise_io_to_variables";

/// SPIR-V's number for the Vulkan memory model, under which only an access can be volatile, and not
/// a variable.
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
    let mut declarations = Declarations::with_capacity(variables.len());
    for variable in variables {
        declarations.add(shader, stage, variable)?;
    }
    let mut raising = Raising {
        stage,
        declarations,
        barycentrics: Vec::new(),
        may_coalesce: false,
    };
    try_rewrite_each(shader, |b, inst| raising.visit(b, inst))?;
    for barycentric in raising.barycentrics {
        shader.remove(barycentric);
    }
    shader.io_form = IoForm::Variables;
    if raising.may_coalesce {
        coalesce(shader, stage);
    }
    Ok(Progress::Changed)
}

struct Raising {
    stage: Stage,
    declarations: Declarations,
    /// The `load_barycentric*` so far. They go at the end, once their users are gone.
    barycentrics: Vec<Inst>,
    /// Whether any access is to a part of something that could be accessed whole.
    may_coalesce: bool,
}

/// One component of an access, and where it is declared.
#[derive(Clone, Copy)]
struct Match {
    accessed: u32,
    declared: DeclaredComponent,
}

fn is_same_vector(a: &Match, b: &Match) -> bool {
    a.declared.vector == b.declared.vector
}

impl Raising {
    fn visit(&mut self, b: &mut Builder<'_>, inst: Inst) -> Result<Rewrite, PassError> {
        let access = b.io_access(inst);
        if !self.barycentrics.is_empty() {
            check_use_of_weights(b, inst, access)?;
        }
        if let Some(access) = access {
            let Some(folded) = fold_offset(b, access) else {
                return Ok(drop_out_of_bounds(b, access));
            };
            return match folded.value {
                Some(value) => self.store(b, folded, value).map(|()| Rewrite::Remove),
                None => self.load(b, folded, b.ty(inst)).map(Rewrite::Value),
            };
        }
        if let Some(LoadSystemValue { which }) = b.intrinsic(inst) {
            return self
                .load_system_value(b, which, b.ty(inst))
                .map(Rewrite::Value);
        }
        if is_barycentric(b, inst) {
            self.barycentrics.push(inst);
        }
        Ok(Rewrite::Keep)
    }

    fn load_system_value(
        &mut self,
        b: &mut Builder<'_>,
        which: BuiltIn,
        ty: Type,
    ) -> Result<Value, PassError> {
        let io = IoSemantics::new(Location::BuiltIn(which), 0);
        if self
            .declarations
            .find(Direction::Input, io, ty, 0)
            .is_none()
        {
            self.declare_system_value(b, which, ty)?;
        }
        let load = IoAccess::load(IoKind::Input, io, b.imm_u32(0));
        self.load(b, load, ty)
    }

    /// Declares a system value that some pass has started to use.
    fn declare_system_value(
        &mut self,
        shader: &mut Shader,
        which: BuiltIn,
        ty: Type,
    ) -> Result<(), PassError> {
        let declared_type = match which {
            BuiltIn::SAMPLE_MASK => shader.array_type(ty, Length::Fixed(1), None),
            _ => ty,
        };
        let variable = shader.add_variable(Name::NONE, Mode::Input, declared_type);
        let attrs = &mut shader[variable].attrs;
        attrs.set(Attr::BuiltIn, which.number());
        // Vulkan wants every integer input of a fragment shader flat, built-ins too.
        attrs.qualifiers = Qualifiers::FLAT.when(self.stage == Stage::Fragment && ty.is_int());
        let pointer = shader[variable].pointer();
        shader.entry_points[0].interface.push(pointer);
        self.declarations.add(shader, self.stage, variable)
    }

    /// Finds each component that `access`, of type `ty`, touches. They may be in several variables.
    fn matches(&self, access: IoAccess, ty: Type) -> Result<ArrayVec<Match, 4>, PassError> {
        let direction = Direction::of(access.kind);
        let mut matches = ArrayVec::new();
        for accessed in touched_components(access, ty) {
            match self.declarations.find(direction, access.io, ty, accessed) {
                Some(declared) if self.declarations.vector(declared).can_serve(access) => {
                    matches.push(Match { accessed, declared });
                }
                _ => return Err(undeclared(access, ty)),
            }
        }
        Ok(matches)
    }

    /// The deref of the vector that has `component`, and its declaration.
    fn deref(
        &mut self,
        b: &mut Builder<'_>,
        access: IoAccess,
        component: DeclaredComponent,
    ) -> (Value, DeclaredPart) {
        let vector = self.declarations.vector(component);
        self.may_coalesce |= access.kind.index().is_some() || vector.is_in_composite();
        (vector.deref(b, access), vector.part)
    }

    fn load(
        &mut self,
        b: &mut Builder<'_>,
        access: IoAccess,
        ty: Type,
    ) -> Result<Value, PassError> {
        let mut parts = Values::new();
        for run in self.matches(access, ty)?.chunk_by(is_same_vector) {
            let (mut pointer, declared) = self.deref(b, access, run[0].declared);
            // Loading the whole vector takes fewer instructions, if the module may take it apart.
            let loads_one_component =
                run.len() == 1 && declared.ty.is_vector() && !b.origin.can_compute(declared.ty);
            if loads_one_component {
                pointer = b.part(pointer, run[0].declared.index);
            }
            let mut value = if let IoKind::Interpolated(weights) = access.kind {
                let Some((_, sampling)) = declared.interpolation(declared.ty) else {
                    return Err(undeclared(access, ty));
                };
                self.interpolate(b, pointer, weights, sampling)?
            } else {
                load_variable(b, pointer, declared.builtin())
            };
            if !loads_one_component && run.len() < declared.ty.components() as usize {
                let indices = run.iter().map(|component| component.declared.index);
                value = pick_components(b, value, |b, vector| b.swizzle(vector, indices));
            }
            parts.push(b.bitcast(value, ty.with_components(run.len() as u32)));
        }
        Ok(b.vector(&parts))
    }

    /// Reads an input at the point that `weights` stand for. A plain load gives the `declared` one.
    fn interpolate(
        &mut self,
        b: &mut Builder<'_>,
        pointer: Value,
        weights: Value,
        declared: Sampling,
    ) -> Result<Value, PassError> {
        let ty = b.pointee(pointer).expect("a deref is a pointer");
        Ok(match b.intrinsic_of(weights) {
            Some(IoOp::LoadBarycentric(barycentric)) => match barycentric.place {
                sampling if sampling == declared => b.load(pointer),
                Sampling::Centroid => b.emit(ty, InterpAtCentroid { pointer }),
                Sampling::Sample => {
                    let sample = self.load_system_value(b, BuiltIn::SAMPLE_ID, Type::I32)?;
                    b.emit(ty, InterpAtSample { pointer, sample })
                }
                // The centre of the pixel.
                _ => {
                    let offset = b.zero(Type::F32.with_components(2));
                    b.emit(ty, InterpAtOffset { pointer, offset })
                }
            },
            Some(IoOp::LoadBarycentricAtSample(LoadBarycentricAtSample { sample, .. })) => {
                b.emit(ty, InterpAtSample { pointer, sample })
            }
            Some(IoOp::LoadBarycentricAtOffset(LoadBarycentricAtOffset { offset, .. })) => {
                b.emit(ty, InterpAtOffset { pointer, offset })
            }
            _ => {
                let construct = "interpolating with computed weights";
                let advice = "take them straight from `load_barycentric`";
                return Err(PassError::unsupported(construct, advice));
            }
        })
    }

    fn store(
        &mut self,
        b: &mut Builder<'_>,
        access: IoAccess,
        value: Value,
    ) -> Result<(), PassError> {
        b.use_flags(Flags::NONE);
        for run in self.matches(access, b.ty(value))?.chunk_by(is_same_vector) {
            let (pointer, declared) = self.deref(b, access, run[0].declared);
            if run.len() as u32 == declared.ty.components() {
                let part = b.swizzle(value, run.iter().map(|component| component.accessed));
                let part = b.bitcast(part, declared.ty);
                b.store(pointer, part);
                continue;
            }
            // SPIR-V has no write mask.
            self.may_coalesce = true;
            for component in run {
                let component_pointer = b.part(pointer, component.declared.index);
                let scalar = b.extract(value, component.accessed);
                let scalar = b.bitcast(scalar, declared.ty.with_components(1));
                b.store(component_pointer, scalar);
            }
        }
        Ok(())
    }
}

/// SPIR-V has no value for interpolation weights, so only interpolation itself may use them.
/// `access` is `inst`, if that is one.
fn check_use_of_weights(
    shader: &Shader,
    inst: Inst,
    access: Option<IoAccess>,
) -> Result<(), PassError> {
    let is_weights = |value: Value| is_barycentric(shader, value.inst());
    let uses_as_value = match access {
        Some(access) => access.value.is_some_and(is_weights),
        None => shader.srcs(inst).any(is_weights),
    };
    if uses_as_value {
        let construct = format!(
            "`{}` on the result of `load_barycentric`",
            shader.op_name(inst)
        );
        let advice = "read `gl_BaryCoordEXT` instead";
        return Err(PassError::unsupported(construct, advice));
    }
    Ok(())
}

fn load_variable(b: &mut Builder<'_>, pointer: Value, builtin: Option<BuiltIn>) -> Value {
    let is_volatile =
        builtin.is_some_and(BuiltIn::can_change) && b.origin.memory_model == VULKAN_MEMORY_MODEL;
    let mut load = Load::plain(pointer);
    load.access = b.declared_access(pointer) | Access::VOLATILE.when(is_volatile);
    b.emit(b.pointee(pointer).expect("a deref is a pointer"), load)
}

fn undeclared(access: IoAccess, ty: Type) -> PassError {
    let direction = Direction::of(access.kind);
    let needs = format!("a declared {direction} for the `{ty:?}` at `{}`", access.io);
    PassError::not_ready(PASS, needs, "redeclare_varyings")
}
