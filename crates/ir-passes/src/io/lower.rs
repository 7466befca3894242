//! Turns derefs of input and output variables into semantic loads and stores.
//!
//! A dynamic index of an array or matrix becomes the slot offset. Where no offset can say it (a
//! component, an element of a built-in array, a captured output), it becomes a branch or a select.

use ir_builder::{
    Builder, PassError, Progress, Rewrite, require_io_form, require_stage, try_rewrite_each,
};
use ir_core::intrinsics::*;
use ir_core::{
    AluOp, BuiltIn, Inst, IoAccess, IoFlags, IoForm, IoKind, Mode, Op, Shader, Stage, Type, Value,
    Values, Variable,
};

use super::extensions::unmodelled_qualifier;
use super::interface::{fitting, io_variables};
use super::lanes::pick;
use super::place::{Place, slot_count};
use super::stage::check_stage;
use super::{Arraying, Direction};
use crate::growth::Growth;

const PASS: &str = "lower_io_semantics";

/// The most slots that one access to all vertices of a variable may reach.
const MAX_WHOLE_ACCESS: u32 = 1 << 14;

/// Lowers every input and output to semantic I/O, and the other built-in inputs to system values.
///
/// The variables stay declared, as the record of the source's interface. A deref of one that is
/// passed to a function is an error: inline first. So is an input, an output or a system value that
/// the stage cannot have, also in I/O that is already semantic.
#[tracing::instrument(level = "debug", skip_all)]
pub fn lower_io_semantics(shader: &mut Shader) -> Result<Progress, PassError> {
    if shader.io_form == IoForm::Semantic {
        shader
            .stage()
            .map_or(Ok(()), |stage| check_stage(shader, stage))?;
        return Ok(Progress::Unchanged);
    }
    require_io_form(shader, PASS, IoForm::Variables)?;
    let stage = require_stage(shader, PASS)?;
    if let Some(qualifier) = unmodelled_qualifier(shader) {
        let construct = format!("lowering an input that is decorated `{qualifier}`");
        return Err(PassError::unsupported(
            construct,
            "use `opt` or `link`, which leave it alone",
        ));
    }
    store_initializers(shader, stage)?;
    let (mut derefs, growth) = (Vec::new(), Growth::from(shader));
    try_rewrite_each(shader, |b, inst| {
        if !b.srcs(inst).any(|src| is_io(b, src)) {
            return Ok(Rewrite::Keep);
        }
        if b.deref_parent(inst.value()).is_some() {
            derefs.push(inst);
            return Ok(Rewrite::Keep);
        }
        growth.check(b)?;
        lower_inst(b, stage, inst)
    })?;
    derefs.into_iter().for_each(|deref| shader.remove(deref));
    shader.io_form = IoForm::Semantic;
    check_stage(shader, stage)?;
    Ok(Progress::Changed)
}

fn is_io(shader: &Shader, value: Value) -> bool {
    matches!(shader.mode(value), Some(Mode::Input | Mode::Output))
}

fn store_initializers(shader: &mut Shader, stage: Stage) -> Result<(), PassError> {
    let mut b = Builder::at_start(shader, shader.entry_points[0].function);
    let mut is_shared = false;
    for variable in io_variables(&b) {
        let Some(value) = b[variable].initializer.take().map(|value| b.resolve(value)) else {
            continue;
        };
        let (place, pointer) = (Place::of(&b, stage, variable)?, b[variable].pointer());
        if place.direction == Direction::Input {
            continue;
        }
        is_shared |= stage.shares_outputs();
        let count = b.part_count(b.ty(value));
        match count.filter(|_| (stage, place.arraying) == (Stage::TessControl, Arraying::PerVertex))
        {
            // An invocation may write only its own vertex.
            Some(count) => {
                PassError::check_limit("initialised vertices", count, MAX_WHOLE_ACCESS)?;
                let own = b.system_value(Type::I32, BuiltIn::INVOCATION_ID);
                let element = b.element(pointer, own);
                let distinct = if b.op(value) == Op::Null { 1 } else { count };
                b.if_tree(own, 0..distinct, &[], &mut |b, vertex| {
                    let part = b.extract(value, vertex);
                    b.store(element, part);
                    Values::new()
                });
            }
            None => _ = b.store(pointer, value),
        }
    }
    if is_shared {
        let (execution, memory) = (Scope::Workgroup, Scope::Invocation);
        b.effect(Barrier {
            execution,
            memory,
            order: Ordering::NONE,
        });
    }
    Ok(())
}

fn lower_inst(b: &mut Builder<'_>, stage: Stage, inst: Inst) -> Result<Rewrite, PassError> {
    let load = |pointer, sampled| (pointer, Action::Load(sampled));
    let (pointer, action) = match b.intrinsic_of(inst) {
        Some(DerefOp::Load(it)) => load(it.pointer, Sampled::AsDeclared),
        Some(DerefOp::InterpAtCentroid(it)) => load(it.pointer, Sampled::AtCentroid),
        Some(DerefOp::InterpAtSample(it)) => load(it.pointer, Sampled::AtSample(it.sample)),
        Some(DerefOp::InterpAtOffset(it)) => load(it.pointer, Sampled::AtOffset(it.offset)),
        Some(DerefOp::Store(it)) if !is_io(b, it.value) => {
            (it.pointer, Action::Store(it.value, it.mask))
        }
        Some(DerefOp::CopyDeref(it)) => {
            let value = match b.pointee(it.source).filter(|_| !is_io(b, it.source)) {
                Some(ty) => b.emit(
                    ty,
                    Load {
                        access: it.source_access,
                        ..Load::plain(it.source)
                    },
                ),
                None => access(b, stage, it.source, Action::Load(Sampled::AsDeclared))?[0],
            };
            if !is_io(b, it.target) {
                b.effect(Store {
                    access: it.access,
                    ..Store::plain(it.target, value)
                });
                return Ok(Rewrite::Remove);
            }
            (it.target, Action::Store(value, WriteMask::ALL))
        }
        _ if matches!(b.op(inst), Op::Call(_)) => return Err(not_inlined()),
        _ => {
            let construct = format!("`{}` on an input or output", b.op_name(inst));
            return Err(PassError::unsupported(construct, "use it on a local copy"));
        }
    };
    let result = access(b, stage, pointer, action)?;
    Ok(result
        .first()
        .map_or(Rewrite::Remove, |&value| Rewrite::Value(value)))
}

fn not_inlined() -> PassError {
    PassError::not_ready(
        PASS,
        "inputs and outputs that no function is passed",
        "inline_all",
    )
}

/// Where a fragment input is interpolated.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Sampled {
    AsDeclared,
    AtCentroid,
    AtSample(Value),
    AtOffset(Value),
}

#[derive(Clone, Copy)]
enum Action {
    Load(Sampled),
    Store(Value, WriteMask),
}

/// A place, and the dynamic indices on the way to it.
#[derive(Clone, Copy)]
struct Cursor {
    place: Place,
    vertex: Option<Value>,
    offset: Option<Value>,
    /// The most that `offset` can be.
    reach: u32,
}

/// One access to what a deref points at.
struct Walk {
    action: Action,
    ty: Type,
}

/// What a load yields; nothing for a store.
type Outcome = Result<Values, PassError>;

fn access(b: &mut Builder<'_>, stage: Stage, pointer: Value, action: Action) -> Outcome {
    let path = b.deref_path(pointer);
    let variable = b.as_variable(path.root).ok_or_else(not_inlined)?;
    let place = Place::of(b, stage, variable)?;
    if place.direction == Direction::Input && matches!(action, Action::Store(..)) {
        return Err(PassError::unsupported(
            "a store to an input",
            "store to a local copy",
        ));
    }
    let at = Cursor {
        place,
        vertex: None,
        offset: None,
        reach: 0,
    };
    let walk = Walk {
        action,
        ty: b.pointee(pointer).expect("a deref"),
    };
    match &path.steps[..] {
        steps if place.arraying == Arraying::None => walk.follow(b, at, steps),
        &[first, ref steps @ ..] => {
            let vertex = Some(index_of(b, first));
            walk.follow(b, Cursor { vertex, ..at }, steps)
        }
        [] => each_vertex(b, at, variable, action),
    }
}

/// The index of an element step, in 32 bits.
fn index_of(b: &mut Builder<'_>, step: Value) -> Value {
    let index = b.src(step, 1);
    if b.ty(index).bits() == 32 {
        index
    } else {
        b.convert(index, ir_core::Scalar::U32)
    }
}

fn each_vertex(b: &mut Builder<'_>, at: Cursor, variable: Variable, action: Action) -> Outcome {
    let ty = b[variable].ty();
    let Some(count) = b.part_count(ty) else {
        let construct = format!("an access to all of `{}`", b.name(b[variable].name));
        return Err(PassError::unsupported(
            construct,
            "give its length a value with `--spec`",
        ));
    };
    let slots = u64::from(count) * u64::from(slot_count(b, at.place.ty).unwrap_or(1));
    PassError::check_limit("slots in one access", slots, MAX_WHOLE_ACCESS)?;
    each_part(b, ty, action, |b, index| {
        Some(Cursor {
            vertex: Some(b.imm_u32(index)),
            ..at
        })
    })
}

/// Does `action` on a composite of type `ty`, a part at a time.
fn each_part(
    b: &mut Builder<'_>,
    ty: Type,
    action: Action,
    part: impl Fn(&mut Builder<'_>, u32) -> Option<Cursor>,
) -> Outcome {
    let mut parts = Values::new();
    for index in 0..b.part_count(ty).unwrap_or(0) {
        let at = part(b, index).expect("a part of a type of known size");
        let action = match action {
            Action::Store(value, _) => Action::Store(b.extract(value, index), WriteMask::ALL),
            load => load,
        };
        parts.extend(
            Walk {
                action,
                ty: at.place.ty,
            }
            .follow(b, at, &[])?
            .iter()
            .copied(),
        );
    }
    Ok(if matches!(action, Action::Load(_)) {
        [b.construct(ty, &parts)].into()
    } else {
        parts
    })
}

impl Walk {
    fn is_load(&self) -> bool {
        matches!(self.action, Action::Load(_))
    }

    fn follow(&self, b: &mut Builder<'_>, at: Cursor, steps: &[Value]) -> Outcome {
        if let Some(builtin) = at.place.system_value() {
            return self.system_value(b, builtin, at.place.ty, steps);
        }
        let &[step, ref rest @ ..] = steps else {
            return self.whole(b, at);
        };
        let into_part = |b: &mut Builder<'_>, index| match at.place.part(b, index) {
            Some(place) => self.follow(b, Cursor { place, ..at }, rest),
            None => Ok(self
                .is_load()
                .then(|| b.undef(self.ty))
                .into_iter()
                .collect()),
        };
        if let Some(index) = b.step_index(step) {
            return into_part(b, index);
        }
        let (index, count) = (index_of(b, step), b.part_count(at.place.ty).unwrap_or(1));
        let stride = at
            .place
            .slot_stride(b)
            .filter(|_| self.is_load() || !at.place.may_be_captured(b));
        match stride.zip(at.place.part(b, 0)) {
            _ if count == 1 => into_part(b, 0),
            Some((stride, place)) => {
                let scaled = b.imul_imm(index, stride);
                let offset = Some(at.offset.map_or(scaled, |outer| b.iadd(outer, scaled)));
                let reach = at.reach + (count - 1) * stride;
                self.follow(
                    b,
                    Cursor {
                        place,
                        offset,
                        reach,
                        ..at
                    },
                    rest,
                )
            }
            None if self.is_load() && at.place.ty.is_vector() => {
                let vector = self.whole(b, at)?[0];
                Ok([pick(b, vector, |b, from| {
                    b.alu(AluOp::ExtractDynamic, &[from, index])
                })]
                .into())
            }
            None if self.is_load() => {
                let mut picked = into_part(b, 0)?[0];
                for other in 1..count {
                    let (value, is_it) = (into_part(b, other)?[0], b.ieq_imm(index, other));
                    picked = b.select(is_it, value, picked);
                }
                Ok([picked].into())
            }
            None => {
                let mut outcome = Ok(Values::new());
                b.if_tree(index, 0..count, &[], &mut |b, index| {
                    outcome = outcome.clone().and_then(|_| into_part(b, index));
                    Values::new()
                });
                outcome
            }
        }
    }

    fn system_value(
        &self,
        b: &mut Builder<'_>,
        which: BuiltIn,
        ty: Type,
        steps: &[Value],
    ) -> Outcome {
        let is_mask = which == BuiltIn::SAMPLE_MASK && b.part_count(ty) == Some(1);
        let is_plain = matches!(self.action, Action::Load(Sampled::AsDeclared));
        let value = match (b.element_type(ty), steps) {
            (Some(word), _) if is_mask && word.is_scalar() => {
                let word = b.system_value(word, which);
                if steps.is_empty() {
                    b.construct(ty, &[word])
                } else {
                    word
                }
            }
            _ if !ty.is_scalar_or_vector() || !is_plain => {
                let verb = if is_plain {
                    "lowering"
                } else {
                    "interpolating"
                };
                let construct = format!(
                    "{verb} the built-in `{which}` of type `{}`",
                    b.type_name(ty)
                );
                return Err(PassError::unsupported(
                    construct,
                    "use `opt`, which leaves I/O alone",
                ));
            }
            (_, []) => b.system_value(ty, which),
            (_, &[step, ..]) => {
                let vector = b.system_value(ty, which);
                match b.step_index(step).filter(|&index| index < ty.components()) {
                    Some(index) => b.extract(vector, index),
                    None => b.alu(AluOp::ExtractDynamic, &[vector, b.src(step, 1)]),
                }
            }
        };
        Ok([value].into())
    }

    fn whole(&self, b: &mut Builder<'_>, at: Cursor) -> Outcome {
        let ty = at.place.ty;
        if !ty.is_scalar_or_vector() {
            let part = |b: &mut Builder<'_>, index| {
                Some(Cursor {
                    place: at.place.part(b, index)?,
                    ..at
                })
            };
            return each_part(b, ty, self.action, part);
        }
        let Some(halves) = at.place.halves(b) else {
            return in_one_slot(b, at, self.action);
        };
        let mut parts = Values::new();
        for (first, place) in [0, 2].into_iter().zip(halves) {
            let count = place.ty.components();
            let action = match self.action {
                Action::Store(value, mask) => Action::Store(
                    b.swizzle(value, first..first + count),
                    WriteMask::new(mask.bits(4) >> first, count),
                ),
                load => load,
            };
            parts.extend(
                in_one_slot(b, Cursor { place, ..at }, action)?
                    .iter()
                    .copied(),
            );
        }
        Ok(if self.is_load() {
            [b.vector(&parts)].into()
        } else {
            parts
        })
    }
}

fn in_one_slot(b: &mut Builder<'_>, at: Cursor, action: Action) -> Outcome {
    let Cursor { place, vertex, .. } = at;
    let mut io = place.semantics()?;
    io.slots = at.reach as u16 + 1;
    let offset = at.offset.unwrap_or_else(|| b.imm_u32(0));
    let kind = match (place.direction, vertex, action) {
        (Direction::Output, None, _) => IoKind::Output,
        (Direction::Output, Some(index), _) => match place.arraying {
            Arraying::PerPrimitive => IoKind::PerPrimitiveOutput(index),
            Arraying::PerView => IoKind::PerViewOutput(index),
            _ => IoKind::PerVertexOutput(index),
        },
        (_, Some(vertex), _) if place.stage == Stage::Fragment => IoKind::InputVertex(vertex),
        (_, Some(vertex), _) => IoKind::PerVertexInput(vertex),
        _ if io.flags.contains(IoFlags::PER_PRIMITIVE) => IoKind::PerPrimitiveInput,
        (_, _, Action::Load(sampled)) if place.stage == Stage::Fragment => {
            barycentric(b, place, sampled).map_or(IoKind::Input, IoKind::Interpolated)
        }
        _ => IoKind::Input,
    };
    let Action::Store(value, mask) = action else {
        io.xfb = None;
        let load = IoAccess::load(kind, fitting(io, place.ty)?, offset);
        return Ok([b.emit_io(place.ty, load)].into());
    };
    if mask.bits(place.ty.components()) != 0 {
        let mut store = IoAccess::store(kind, fitting(io, place.ty)?, offset, value);
        store.mask = mask;
        b.emit_io(Type::VOID, store);
    }
    Ok(Values::new())
}

fn barycentric(b: &mut Builder<'_>, input: Place, sampled: Sampled) -> Option<Value> {
    let (mode, place) = input.interpolation(input.ty)?;
    let ty = Type::F32.with_components(2);
    let flags = b.use_flags(ir_core::Flags::NONE);
    let weights = match sampled {
        Sampled::AsDeclared => b.emit(ty, LoadBarycentric { mode, place }),
        Sampled::AtCentroid => b.emit(
            ty,
            LoadBarycentric {
                mode,
                place: Sampling::Centroid,
            },
        ),
        Sampled::AtSample(sample) => b.emit(ty, LoadBarycentricAtSample { sample, mode }),
        Sampled::AtOffset(offset) => {
            let offset = b.convert(offset, ir_core::Scalar::F32);
            b.emit(ty, LoadBarycentricAtOffset { offset, mode })
        }
    };
    b.use_flags(flags);
    Some(weights)
}
