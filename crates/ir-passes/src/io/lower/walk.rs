//! Follows a deref from its variable, and then splits what it points at into slots.

use ir_builder::{Builder, PassError};
use ir_core::intrinsics::WriteMask;
use ir_core::{AluOp, BuiltIn, Scalar, Stage, Type, Value, Values, Variable};

use super::slot::{Position, access_slot};
use super::{Action, MAX_SLOTS_IN_ACCESS, SamplePoint, not_inlined};
use crate::io::components::pick_components;
use crate::io::declared::DeclaredPart;
use crate::io::{Arraying, Direction};

/// What a load yields. A store yields `None`.
type Loaded = Result<Option<Value>, PassError>;

/// Does `action` on what `pointer`, a deref of an input or output, points at.
pub(super) fn lower_access(
    b: &mut Builder<'_>,
    stage: Stage,
    pointer: Value,
    action: Action,
) -> Loaded {
    let path = b.deref_path(pointer);
    let variable = b.as_variable(path.root).ok_or_else(not_inlined)?;
    let part = DeclaredPart::of(b, stage, variable)?;
    if part.direction == Direction::Input && !action.is_load() {
        let advice = "store to a local copy";
        return Err(PassError::unsupported("a store to an input", advice));
    }
    let mut start = Position {
        part,
        vertex: None,
        offset: None,
        max_offset: 0,
    };
    let walk = Walk {
        action,
        ty: b.pointee(pointer).expect("a deref is a pointer"),
    };
    if part.arraying == Arraying::None {
        return walk.follow(b, start, &path.steps);
    }
    let Some((&vertex_step, steps)) = path.steps.split_first() else {
        return access_every_vertex(b, start, variable, action);
    };
    start.vertex = Some(index_of(b, vertex_step));
    walk.follow(b, start, steps)
}

/// The index of an element step, in 32 bits.
fn index_of(b: &mut Builder<'_>, step: Value) -> Value {
    let index = b.src(step, 1);
    if b.ty(index).bits() == 32 {
        index
    } else {
        b.convert(index, Scalar::U32)
    }
}

/// One access, on its way along the steps of its deref.
struct Walk {
    action: Action,
    /// The type at the end of the steps.
    ty: Type,
}

impl Walk {
    fn follow(&self, b: &mut Builder<'_>, position: Position, steps: &[Value]) -> Loaded {
        if let Some(builtin) = position.part.system_value() {
            return self
                .load_system_value(b, builtin, position.part.ty, steps)
                .map(Some);
        }
        let Some((&step, later_steps)) = steps.split_first() else {
            return access_whole(b, position, self.action);
        };
        match b.step_index(step) {
            Some(index) => self.follow_part(b, position, index, later_steps),
            None => {
                let index = index_of(b, step);
                self.follow_dynamic_index(b, position, index, later_steps)
            }
        }
    }

    fn follow_part(
        &self,
        b: &mut Builder<'_>,
        whole: Position,
        index: u32,
        steps: &[Value],
    ) -> Loaded {
        match whole.part.part(b, index) {
            Some(part) => self.follow(b, Position { part, ..whole }, steps),
            // Out of bounds, a load is undefined and a store does nothing.
            None => Ok(self.action.is_load().then(|| b.undef(self.ty))),
        }
    }

    fn follow_dynamic_index(
        &self,
        b: &mut Builder<'_>,
        whole: Position,
        index: Value,
        steps: &[Value],
    ) -> Loaded {
        let count = b
            .part_count(whole.part.ty)
            .expect("`DeclaredPart::of` checks the size");
        if count == 1 {
            return self.follow_part(b, whole, 0, steps);
        }
        // A store says where it is captured, so it cannot stand for several captured elements.
        if let Some(stride) = whole.part.slot_stride(b)
            && (self.action.is_load() || !whole.part.may_be_captured(b))
            && let Some(first) = whole.part.part(b, 0)
        {
            let slots = b.imul_imm(index, stride);
            let element = Position {
                part: first,
                vertex: whole.vertex,
                offset: Some(whole.offset.map_or(slots, |outer| b.iadd(outer, slots))),
                max_offset: whole.max_offset + (count - 1) * stride,
            };
            return self.follow(b, element, steps);
        }

        if !self.action.is_load() {
            let mut outcome = Ok(None);
            b.if_tree(index, 0..count, &[], &mut |b, constant| {
                if outcome.is_ok() {
                    outcome = self.follow_part(b, whole, constant, steps);
                }
                Values::new()
            });
            return outcome;
        }
        if whole.part.ty.is_vector() {
            let vector = access_whole(b, whole, self.action)?.expect("a load has a value");
            let extract = |b: &mut Builder<'_>, from| b.alu(AluOp::ExtractDynamic, &[from, index]);
            return Ok(Some(pick_components(b, vector, extract)));
        }
        let mut picked = self
            .follow_part(b, whole, 0, steps)?
            .expect("a load has a value");
        for constant in 1..count {
            let element = self
                .follow_part(b, whole, constant, steps)?
                .expect("a load has a value");
            let is_picked = b.ieq_imm(index, constant);
            picked = b.select(is_picked, element, picked);
        }
        Ok(Some(picked))
    }

    /// Loads a system value that is declared with type `ty`, or the part that `steps` lead to.
    fn load_system_value(
        &self,
        b: &mut Builder<'_>,
        which: BuiltIn,
        ty: Type,
        steps: &[Value],
    ) -> Result<Value, PassError> {
        // The sample mask is declared as an array, but one word holds all the samples there are.
        if which == BuiltIn::SAMPLE_MASK
            && b.part_count(ty) == Some(1)
            && let Some(word_type) = b.element_type(ty)
            && word_type.is_scalar()
        {
            let word = b.system_value(word_type, which);
            return Ok(if steps.is_empty() {
                b.construct(ty, &[word])
            } else {
                word
            });
        }
        let is_plain = matches!(self.action, Action::Load(SamplePoint::AsDeclared));
        if !is_plain || !ty.is_scalar_or_vector() {
            let verb = if is_plain {
                "lowering"
            } else {
                "interpolating"
            };
            let type_name = b.type_name(ty);
            let construct = format!("{verb} the built-in `{which}` of type `{type_name}`");
            let advice = "use `opt`, which leaves I/O alone";
            return Err(PassError::unsupported(construct, advice));
        }
        let whole = b.system_value(ty, which);
        let Some(&step) = steps.first() else {
            return Ok(whole);
        };
        Ok(match b.step_index(step) {
            Some(index) if index < ty.components() => b.extract(whole, index),
            _ => b.alu(AluOp::ExtractDynamic, &[whole, b.src(step, 1)]),
        })
    }
}

/// Does `action` on the whole of a variable that has an element for each vertex.
fn access_every_vertex(
    b: &mut Builder<'_>,
    start: Position,
    variable: Variable,
    action: Action,
) -> Loaded {
    let ty = b[variable].ty();
    let Some(vertex_count) = b.part_count(ty) else {
        let construct = format!("an access to all of `{}`", b.name(b[variable].name));
        let advice = "give its length a value with `--spec`";
        return Err(PassError::unsupported(construct, advice));
    };
    let vertex_slots = start
        .part
        .slot_count(b)
        .expect("`DeclaredPart::of` checks the size");
    let slots = u64::from(vertex_count) * u64::from(vertex_slots);
    PassError::check_limit("slots in one access", slots, MAX_SLOTS_IN_ACCESS)?;
    access_each_part(b, ty, action, |b, index| Position {
        vertex: Some(b.imm_u32(index)),
        ..start
    })
}

/// Does `action` on all that lies at `position`.
fn access_whole(b: &mut Builder<'_>, position: Position, action: Action) -> Loaded {
    let ty = position.part.ty;
    if !ty.is_scalar_or_vector() {
        return access_each_part(b, ty, action, |b, index| {
            let part = position
                .part
                .part(b, index)
                .expect("the index is below the part count");
            Position { part, ..position }
        });
    }
    let Some(halves) = position.part.halves(b) else {
        return access_slot(b, position, action);
    };
    let mut loaded = Values::new();
    for (first, part) in [0, 2].into_iter().zip(halves) {
        let count = part.ty.components();
        let half_action = match action {
            Action::Store(value, mask) => Action::Store(
                b.swizzle(value, first..first + count),
                WriteMask::new(mask.bits(4) >> first, count),
            ),
            Action::Load(_) => action,
        };
        loaded.extend(access_slot(b, Position { part, ..position }, half_action)?);
    }
    Ok(action.is_load().then(|| b.vector(&loaded)))
}

/// Does `action` on a composite of type `ty`, a part at a time.
fn access_each_part(
    b: &mut Builder<'_>,
    ty: Type,
    action: Action,
    position_of: impl Fn(&mut Builder<'_>, u32) -> Position,
) -> Loaded {
    let mut loaded = Values::new();
    for index in 0..b.part_count(ty).expect("the size has been checked") {
        let position = position_of(b, index);
        let part_action = match action {
            Action::Store(value, _) => Action::Store(b.extract(value, index), WriteMask::ALL),
            Action::Load(_) => action,
        };
        // A member of a block may be a system value.
        let walk = Walk {
            action: part_action,
            ty: position.part.ty,
        };
        loaded.extend(walk.follow(b, position, &[])?);
    }
    Ok(action.is_load().then(|| b.construct(ty, &loaded)))
}
