//! Values that are used after their region has ended.
//!
//! SPIR-V lets a value be used wherever its definition dominates. In the IR a value leaves a
//! construct only as a result. So the first such use gives each label on the way out a new
//! parameter, and each jump to that label a new argument:
//!
//! ```text
//! loop ^0 {                      %out = loop ^0 {
//!   %x = ...                       %x = ...
//!   if %done { break ^0 }    =>    if %done { break ^0, %x }
//! }                              }
//! store %p, %x                   store %p, %out
//! ```
//!
//! This is sound because the definition dominates the use, and so also every jump to a label that
//! lies between them: each of those jumps has the value to hand on. If a jump does not, the module
//! breaks SPIR-V's rule, and is refused here or by the validator.
//!
//! Two kinds of value go another way. Pointers and images may not be parameters, so they are
//! computed again at the use. And since many values times many jumps is quadratic, values go
//! through variables once a budget is spent.

use std::collections::VecDeque;

use ir_core::intrinsics::{CombineSampler, ImageOf, Load, Store};
use ir_core::{Flags, Label, Mode, Name, Op, Traits, Type, TypeKind, Value, Values};

use super::RegionId;
use crate::read::Reader;
use crate::read::error::{Fallible, fault};

/// A label that a value has to pass, and the region in which the label's parameters are in scope.
#[derive(Clone, Copy)]
struct Crossing {
    label: Label,
    region: RegionId,
}

impl Reader<'_> {
    /// `value`, or what stands for it at the cursor.
    #[inline(always)]
    pub(in crate::read) fn in_scope(&mut self, value: Value) -> Fallible<Value> {
        if self.is_visible(value) {
            Ok(value)
        } else {
            self.bring_out(value)
        }
    }

    #[inline]
    fn is_visible(&self, value: Value) -> bool {
        self.scopes
            .region(self.origins[value.inst()].region)
            .is_open
    }

    /// Makes a stand-in at the cursor for `value`, whose region has ended.
    #[cold]
    fn bring_out(&mut self, value: Value) -> Fallible<Value> {
        // Walk back over the steps that have to be repeated, such as those of an access chain.
        let mut steps = Values::new();
        let mut original = value;
        while !self.is_visible(original) && self.is_recomputed(original) && self.cursor.is_some() {
            self.budget.spend(1, "computing this pointer again")?;
            steps.push(original);
            let local_src = self
                .shader
                .srcs(original)
                .find(|&src| !self.shader.is_global(src));
            original = local_src.unwrap_or(self.shader.src(original, 0));
        }

        // Repeat them at the cursor. `copy` always stands for `original`.
        let mut copy = self.pass_out(original)?;
        for &step in steps.iter().rev() {
            let mut srcs: Values = self.shader.srcs(step).collect();
            for src in srcs.iter_mut() {
                *src = if *src == original {
                    copy
                } else {
                    self.pass_out(*src)?
                };
            }
            copy = self.emit(self.shader.op(step), self.shader.ty(step), &srcs);
            self.add_flags(copy, self.shader.flags(step));
            original = step;
        }
        Ok(copy)
    }

    /// Whether `value` is a pointer or a handle that its sources alone decide, wherever it stands.
    fn is_recomputed(&self, value: Value) -> bool {
        let shader = &self.shader;
        let is_handle = !shader.ty(value).is_numeric();
        match shader.op(value) {
            Op::Member(_) | Op::Element | Op::Offset | Op::Cast => true,
            Op::Opaque(opaque) => {
                is_handle
                    && shader.srcs(value).len() > 0
                    && shader[opaque].effects.has(Traits::CAN_REORDER)
            }
            _ => match shader.intrinsic(value) {
                // No shader writes a descriptor, so loading it again gives the same handle.
                Some(Load { pointer, .. }) => {
                    is_handle && shader.mode(pointer) == Some(Mode::Uniform)
                }
                None => shader.is::<CombineSampler>(value) || shader.is::<ImageOf>(value),
            },
        }
    }

    /// Hands `value` out to the cursor through each label on the way.
    fn pass_out(&mut self, value: Value) -> Fallible<Value> {
        if self.is_visible(value) {
            return Ok(value);
        }
        if self.scopes.escape_budget.is_spent() && self.can_spill(value) {
            return Ok(self.spill(value));
        }
        // Labels that have gained a parameter, and whose jumps still lack the argument. They are
        // served in order, so that each jump's arguments line up with its label's parameters.
        let mut pending = VecDeque::new();
        let result = self.stand_in(self.scopes.current(), value, &mut pending)?;
        while let Some(label) = pending.pop_front() {
            let mut next = self.scopes.last_jump[label];
            while let Some(jump) = next {
                let argument = self.stand_in(self.origins[jump].region, value, &mut pending)?;
                self.shader.push_src(jump, argument);
                next = self.scopes.earlier_jump[jump];
            }
        }
        Ok(result)
    }

    /// What stands for `value` at the end of the region `user`. If that is a new parameter, its
    /// label is added to `pending`.
    fn stand_in(
        &mut self,
        user: RegionId,
        value: Value,
        pending: &mut VecDeque<Label>,
    ) -> Fallible<Value> {
        if self.scopes.escape_budget.is_spent() {
            self.budget
                .spend(1, "bringing this value out of its construct")?;
        }
        self.scopes.escape_budget.note(1);
        let Some(Crossing { label, region }) = self.last_crossing(value, user)? else {
            return Ok(value);
        };
        if let Some(&param) = self.scopes.escape_params.get(&(value, label)) {
            return Ok(param);
        }
        let param = self.shader.add_param(label, self.shader.ty(value));
        self.inherit_flags(param, value);
        self.record_origin(param.inst(), region);
        self.scopes.escape_params.insert((value, label), param);
        pending.push_back(label);
        Ok(param)
    }

    /// The last label that `value` has to pass on its way to `user`, unless it is in scope there.
    fn last_crossing(&self, value: Value, user: RegionId) -> Fallible<Option<Crossing>> {
        // Climb from the definition and from the use until the two meet. `left` ends as the
        // outermost region that holds only the definition, and `entered` only the use.
        let mut around_def = self.origins[value.inst()].region;
        let mut around_use = user;
        let mut left = None;
        let mut entered = None;
        while around_def != around_use {
            let def_region = self.scopes.region(around_def);
            let use_region = self.scopes.region(around_use);
            if def_region.depth >= use_region.depth {
                left = def_region.label;
                around_def = def_region.parent;
            } else {
                entered = use_region.label.map(|label| Crossing {
                    label,
                    region: around_use,
                });
                around_use = use_region.parent;
            }
        }
        let Some(left) = left else { return Ok(None) };

        let shader = &self.shader;
        if matches!(shader.label_op(left), Op::Body(_)) {
            fault!("it uses a value of another function");
        }
        let sibling = entered.filter(|entered| shader.head(entered.label) == shader.head(left));
        let Some(sibling) = sibling else {
            // The use comes after the construct, so the value becomes one of its results.
            return Ok(Some(Crossing {
                label: shader.end(left),
                region: around_def,
            }));
        };
        // Of two regions of one construct, only a loop's body dominates the other.
        if !matches!(shader.label_op(sibling.label), Op::Continue(_)) {
            fault!("it uses a value whose definition does not dominate it");
        }
        // The loop's own parameters are in scope in its continue part already.
        let is_loop_param = shader.op(value) == Op::Param(left);
        Ok((!is_loop_param).then_some(sibling))
    }

    /// Whether `value` belongs to this function, and a local variable can hold it.
    fn can_spill(&self, value: Value) -> bool {
        let ty = self.shader.ty(value);
        // Regions are numbered as they open, so those of earlier functions precede this body.
        let is_in_function =
            self.cursor.is_some() && self.origins[value.inst()].region > self.scopes.root;
        let is_pointer = matches!(self.shader.kind(ty), TypeKind::Pointer(_));
        is_in_function && !is_pointer && self.shader.origin.can_compute(ty)
    }

    /// Stores `value` in a variable where it is defined, and loads it at the cursor.
    fn spill(&mut self, value: Value) -> Value {
        let ty = self.shader.ty(value);
        let body = self.scopes.region(self.scopes.root).label;
        let body = body.expect("only a function's values are spilled");
        let shader = &mut self.shader;
        let local = *self.scopes.spills.entry(value).or_insert_with(|| {
            let start = shader.after(shader.marker(body));
            let pointer_type = shader.pointer_type(Mode::Function, ty);
            let local = shader.insert(start, Op::Local(Name::NONE), pointer_type, &[]);
            let definition = match shader.op(value) {
                Op::Param(label) => shader.marker(label),
                _ => value.inst(),
            };
            let (store, srcs) = shader.encode(Store::plain(local.value(), value));
            shader.insert(shader.after(definition), store, Type::VOID, &srcs);
            local.value()
        });
        let loaded = self.emit_intrinsic(ty, Load::plain(local));
        self.inherit_flags(loaded, value);
        loaded
    }

    /// Copies the flags that describe a value, and not the operation that made it.
    fn inherit_flags(&mut self, stand_in: Value, value: Value) {
        let flags = self.shader.flags(value) & (Flags::RELAXED | Flags::NON_UNIFORM);
        self.add_flags(stand_in, flags);
    }
}
