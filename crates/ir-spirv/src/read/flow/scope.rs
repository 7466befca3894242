//! Regions, and values that are used outside their own.
//!
//! SPIR-V lets a value be used wherever its definition dominates; in the IR it leaves a construct
//! only as a result. So such a value becomes a new parameter of each label on the way out. Derefs
//! and images may not pass through a label, and are computed again instead.

use std::cell::OnceCell;
use std::collections::VecDeque;
use std::ops::Range;

use hashbrown::HashMap;
use ir_core::intrinsics::{CombineSampler, ImageOf, Load, Store};
use ir_core::{
    Construct, Flags, Function, Inst, Label, Loc, Mode, Name, Op, Shader, Table, Traits, Type,
    TypeKind, Value, Values,
};

use crate::read::Reader;
use crate::read::error::{Fallible, fault};
use crate::read::limits::Budget;

/// A region. The default is the module level, which is always open.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(in crate::read) struct RegionId(u32);

#[derive(Clone, Copy)]
struct Region {
    /// The label that opens it.
    label: Option<Label>,
    parent: RegionId,
    depth: u32,
    is_open: bool,
}

pub(in crate::read) struct Scopes {
    pub(in crate::read) function: Option<Function>,
    /// How many variables the function has declared.
    pub(in crate::read) locals: usize,
    pub(super) blocks: Range<usize>,
    pub(super) result_types: OnceCell<HashMap<u32, u32>>,
    regions: Vec<Region>,
    current: RegionId,
    root: RegionId,
    /// The jumps to each label, as a list that runs backwards.
    last_jump: Table<Label, Option<Inst>>,
    earlier_jump: Table<Inst, Option<Inst>>,
    /// The parameter through which a value passes a label.
    passing: HashMap<(Value, Label), Value>,
    /// Many values times many jumps is quadratic. Past this, values leave through variables.
    passing_budget: Budget,
    spills: HashMap<Value, Value>,
}

impl Scopes {
    pub(in crate::read) fn new(words: usize) -> Self {
        let module = Region {
            label: None,
            parent: RegionId(0),
            depth: 0,
            is_open: true,
        };
        let mut regions = Vec::with_capacity(4 + words / 64);
        regions.push(module);
        Self {
            function: None,
            locals: 0,
            blocks: 0..0,
            result_types: OnceCell::new(),
            regions,
            current: RegionId(0),
            root: RegionId(0),
            last_jump: Table::new(),
            earlier_jump: Table::new(),
            passing: HashMap::new(),
            passing_budget: Budget::new((1 << 14) + words),
            spills: HashMap::new(),
        }
    }

    #[inline]
    pub(in crate::read) fn current(&self) -> RegionId {
        self.current
    }

    #[inline]
    fn region(&self, region: RegionId) -> Region {
        self.regions[region.0 as usize]
    }

    /// How many constructs enclose the cursor.
    pub(super) fn depth(&self) -> usize {
        self.region(self.current).depth as usize - 1
    }

    pub(super) fn is_reached(&self, label: Label) -> bool {
        self.last_jump[label].is_some()
    }

    fn label(&self) -> Label {
        self.region(self.current)
            .label
            .expect("a region of a function")
    }

    pub(super) fn opening_marker(&self, shader: &Shader) -> Inst {
        shader.marker(self.label())
    }

    /// Whether the current region goes to `target` when it runs to its end.
    pub(super) fn runs_into(&self, shader: &Shader, target: Label) -> bool {
        shader.natural_target(self.label()) == target
    }

    fn push(&mut self, label: Label) {
        let (parent, depth) = (self.current, self.region(self.current).depth + 1);
        self.current = RegionId(self.regions.len() as u32);
        self.regions.push(Region {
            label: Some(label),
            parent,
            depth,
            is_open: true,
        });
    }

    fn pop(&mut self) {
        let region = &mut self.regions[self.current.0 as usize];
        region.is_open = false;
        self.current = region.parent;
    }
}

impl Reader<'_> {
    pub(super) fn enter_function(&mut self, function: Function, blocks: Range<usize>) {
        (self.scopes.function, self.scopes.blocks, self.scopes.locals) =
            (Some(function), blocks, 0);
        self.enter_region(self.shader[function].body());
        self.scopes.root = self.scopes.current;
    }

    pub(super) fn leave_function(&mut self) {
        self.scopes.pop();
        (self.cursor, self.loc, self.scopes.function) = (None, Loc::NONE, None);
    }

    pub(super) fn insert_construct(&mut self, kind: Construct, srcs: &[Value]) -> Label {
        let head =
            self.shader
                .insert_construct(self.cursor.expect("a cursor in a function"), kind, srcs);
        let marker = self.shader.marker(head);
        self.shader.set_loc(marker, self.loc);
        self.place(marker, self.scopes.current);
        head
    }

    /// Moves into the region that `label` opens, and out of the one before it in its construct.
    pub(super) fn enter_region(&mut self, label: Label) {
        let before = self.shader.prev_label(label);
        if self.shader.head(label) != label
            && !matches!(self.shader.label_op(before), Op::Switch(_))
        {
            self.scopes.pop();
        }
        self.scopes.push(label);
        self.cursor = Some(self.shader.marker(self.shader.next_label(label)));
        self.place_params(label);
    }

    pub(super) fn leave_construct(&mut self, end: Label) {
        self.scopes.pop();
        self.cursor = self.shader.next(self.shader.marker(end));
        self.place_params(end);
    }

    fn place_params(&mut self, label: Label) {
        for position in 0..self.shader.params(label).len() {
            self.place(
                self.shader.params(label)[position].inst(),
                self.scopes.current,
            );
        }
    }

    pub(super) fn jump(&mut self, label: Label, arguments: &[Value]) {
        let jump = self.emit(Op::Jump(label), Type::VOID, arguments).inst();
        self.scopes.earlier_jump[jump] = self.scopes.last_jump[label].replace(jump);
    }

    /// `value`, or what stands for it at the cursor.
    #[inline]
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

    #[cold]
    fn bring_out(&mut self, mut value: Value) -> Fallible<Value> {
        let mut chain = Values::new();
        while !self.is_visible(value) && self.is_recomputed(value) && self.cursor.is_some() {
            self.budget.spend(1, "computing this pointer again")?;
            chain.push(value);
            value = self
                .shader
                .srcs(value)
                .find(|&src| !self.shader.is_global(src))
                .unwrap_or(self.shader.src(value, 0));
        }
        let mut copy = self.pass_out(value)?;
        for &step in chain.iter().rev() {
            let mut srcs: Values = self.shader.srcs(step).collect();
            for src in srcs.iter_mut() {
                *src = if *src == value {
                    copy
                } else {
                    self.pass_out(*src)?
                };
            }
            copy = self.emit(self.shader.op(step), self.shader.ty(step), &srcs);
            self.add_flags(copy, self.shader.flags(step));
            value = step;
        }
        Ok(copy)
    }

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
        let is_data = !matches!(
            self.shader.kind(self.shader.ty(value)),
            TypeKind::Pointer(_)
        );
        let is_ours =
            self.origins[value.inst()].region.0 > self.scopes.root.0 && self.cursor.is_some();
        if self.scopes.passing_budget.is_spent()
            && is_data
            && is_ours
            && self.shader.origin.can_compute(self.shader.ty(value))
        {
            return Ok(self.spill(value));
        }
        // In order, so that each jump's arguments line up with its label's parameters.
        let mut unfed = VecDeque::new();
        let result = self.seen_from(self.scopes.current, value, &mut unfed)?;
        while let Some(label) = unfed.pop_front() {
            let mut next = self.scopes.last_jump[label];
            while let Some(jump) = next {
                let argument = self.seen_from(self.origins[jump].region, value, &mut unfed)?;
                self.shader.push_src(jump, argument);
                next = self.scopes.earlier_jump[jump];
            }
        }
        Ok(result)
    }

    /// What stands for `value` at the end of `user`. A label that gains a parameter joins `unfed`.
    fn seen_from(
        &mut self,
        mut user: RegionId,
        value: Value,
        unfed: &mut VecDeque<Label>,
    ) -> Fallible<Value> {
        let mut home = self.origins[value.inst()].region;
        let (mut left, mut entered) = (None, None);
        while home != user {
            let (from, to) = (self.scopes.region(home), self.scopes.region(user));
            if from.depth >= to.depth {
                (left, home) = (from.label, from.parent);
            } else {
                (entered, user) = (to.label.map(|label| (label, user)), to.parent);
            }
        }
        if self.scopes.passing_budget.is_spent() {
            self.budget
                .spend(1, "bringing this value out of its construct")?;
        }
        self.scopes.passing_budget.note(1);
        let Some(left) = left else { return Ok(value) };
        let shader = &self.shader;
        let (label, region) = match entered {
            _ if matches!(shader.label_op(left), Op::Body(_)) => {
                fault!("it uses a value of another function")
            }
            Some((label, region)) if shader.head(label) == shader.head(left) => {
                if !matches!(shader.label_op(label), Op::Continue(_)) {
                    fault!("it uses a value whose definition does not dominate it");
                }
                if shader.op(value) == Op::Param(left) {
                    return Ok(value);
                }
                (label, region)
            }
            _ => (shader.end(left), home),
        };
        if let Some(&param) = self.scopes.passing.get(&(value, label)) {
            return Ok(param);
        }
        let param = self.shader.add_param(label, self.shader.ty(value));
        self.add_flags(
            param,
            self.shader.flags(value) & (Flags::RELAXED | Flags::NON_UNIFORM),
        );
        self.place(param.inst(), region);
        self.scopes.passing.insert((value, label), param);
        unfed.push_back(label);
        Ok(param)
    }

    /// Stores `value` in a variable where it is defined, and loads it at the cursor.
    fn spill(&mut self, value: Value) -> Value {
        let ty = self.shader.ty(value);
        let (shader, body) = (&mut self.shader, self.scopes.region(self.scopes.root).label);
        let local = *self.scopes.spills.entry(value).or_insert_with(|| {
            let start = shader.after(shader.marker(body.expect("a function's body")));
            let pointer = shader.pointer_type(Mode::Function, ty);
            let local = shader
                .insert(start, Op::Local(Name::NONE), pointer, &[])
                .value();
            let definition = match shader.op(value) {
                Op::Param(label) => shader.marker(label),
                _ => value.inst(),
            };
            let (store, srcs) = shader.encode(Store::plain(local, value));
            shader.insert(shader.after(definition), store, Type::VOID, &srcs);
            local
        });
        let loaded = self.emit_intrinsic(ty, Load::plain(local));
        self.add_flags(
            loaded,
            self.shader.flags(value) & (Flags::RELAXED | Flags::NON_UNIFORM),
        );
        loaded
    }
}
