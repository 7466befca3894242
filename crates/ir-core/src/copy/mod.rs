//! Copying code, within a shader or from another.

mod debug;
mod import;
mod sweep;

use crate::{Construct, Function, Inst, Label, Op, Shader, Struct, Table, Type, Value, Values};

/// Copies instructions, and remembers which copy stands for which original.
///
/// Within one shader, a value or label from outside the copied code stands for itself unless it is
/// mapped. From another shader, types, constants, variables and functions come along as they are
/// needed; map them first to use ones that are already there. The same destination must be passed
/// to every call.
#[derive(Default)]
pub struct Copier<'s> {
    /// The shader that is copied from, unless that is the destination itself.
    from: Option<&'s Shader>,
    values: Table<Value, Option<Value>>,
    labels: Table<Label, Option<Label>>,
    types: Table<Type, Option<Type>>,
    functions: Table<Function, Option<Function>>,
    /// What `forget` has to undo.
    mapped_values: Vec<Value>,
    mapped_labels: Vec<Label>,
    /// Originals and their copies whose contents are still to come. Putting these off breaks cycles.
    unfilled_structs: Vec<(Struct, Struct)>,
    unfilled_functions: Vec<(Function, Function)>,
    /// Whether the destination is to get all of the source's debug nodes, as in a sweep.
    takes_debug_nodes: bool,
    /// Originals and their copies whose debug records are still to come.
    described_insts: Vec<(Inst, Inst)>,
}

impl<'s> Copier<'s> {
    /// A copier within one shader, as inlining and unrolling need.
    pub fn within() -> Self {
        Self::default()
    }

    /// A copier from `source` into another shader.
    pub fn from_shader(source: &'s Shader) -> Self {
        Self {
            from: Some(source),
            ..Self::default()
        }
    }

    /// Makes copies use `copy` wherever the original uses `original`.
    #[inline]
    pub fn map_value(&mut self, original: Value, copy: Value) {
        self.values[original] = Some(copy);
        if self.from.is_none() {
            self.mapped_values.push(original);
        }
    }

    /// Makes copies jump to `copy` wherever the original jumps to `original`.
    pub fn map_label(&mut self, original: Label, copy: Label) {
        self.labels[original] = Some(copy);
        if self.from.is_none() {
            self.mapped_labels.push(original);
        }
    }

    /// The copy of `original`, if there is one yet.
    #[inline]
    pub fn mapped(&self, original: Value) -> Option<Value> {
        self.values[original]
    }

    /// Forgets what a copier within one shader has mapped, in time that follows how much that is.
    pub fn forget(&mut self) {
        for value in self.mapped_values.drain(..) {
            self.values[value] = None;
        }
        for label in self.mapped_labels.drain(..) {
            self.labels[label] = None;
        }
    }

    /// What stands for `original` in `dest`.
    ///
    /// A value of another shader that is neither module-level nor copied yet becomes a value that
    /// is in no scope, which the validator reports.
    pub fn value(&mut self, dest: &mut Shader, original: Value) -> Value {
        let value = self.lookup(dest, original);
        self.fill(dest);
        value
    }

    /// What stands for the type `original` in `dest`.
    pub fn ty(&mut self, dest: &mut Shader, original: Type) -> Type {
        let ty = self.lookup_type(dest, original);
        self.fill(dest);
        ty
    }

    /// Copies `first`, `last` and all between them, which must be whole constructs, to just before
    /// `before`, which lies outside them.
    pub fn copy_range(&mut self, dest: &mut Shader, first: Inst, last: Inst, before: Inst) {
        self.range(dest, first, last, before);
        self.fill(dest);
        self.copy_records(dest);
    }

    fn source<'a>(&self, dest: &'a Shader) -> &'a Shader
    where
        's: 'a,
    {
        self.from.unwrap_or(dest)
    }

    fn range(&mut self, dest: &mut Shader, first: Inst, last: Inst, mut before: Inst) {
        let mut inst = first;
        loop {
            match self.source(dest).op(inst).label() {
                Some(label) => before = self.marker(dest, label, before),
                None => self.instruction(dest, inst, before),
            }
            if inst == last {
                return;
            }
            inst = self.source(dest).after(inst);
        }
    }

    fn instruction(&mut self, dest: &mut Shader, original: Inst, before: Inst) {
        let op = self.source(dest).op(original);
        let ty = self.source(dest).ty(original);
        let op = match op {
            Op::Jump(label) => Op::Jump(self.labels[label].unwrap_or(label)),
            // These are common, and mean the same in every shader.
            Op::Alu(_) | Op::Extract(_) | Op::Element | Op::Member(_) | Op::Construct => op,
            op => self.import_op(dest, op),
        };
        let ty = self.lookup_type(dest, ty);
        let srcs = self.srcs(dest, original);
        let copy = dest.insert(before, op, ty, &srcs);
        self.adopt(dest, original, copy);
    }

    /// Copies a marker, and returns what the code after it goes before.
    fn marker(&mut self, dest: &mut Shader, label: Label, before: Inst) -> Inst {
        let original = self.source(dest).marker(label);
        let op = self.source(dest).label_op(label);
        if op.is_head() {
            self.construct(dest, label, before);
        }
        let copy = self.labels[label].expect("a range holds whole constructs");
        let marker = dest.marker(copy);
        let srcs = self.srcs(dest, original);
        dest.set_srcs(marker, &srcs);
        self.adopt(dest, original, marker);
        for &param in &Values::from(self.source(dest).params(label)) {
            let ty = self.lookup_type(dest, self.source(dest).ty(param));
            let copied = dest.add_param(copy, ty);
            self.adopt(dest, param.inst(), copied.inst());
        }
        dest.after(marker)
    }

    /// Makes all the markers of a construct at once, since jumps come before their targets.
    fn construct(&mut self, dest: &mut Shader, head: Label, before: Inst) {
        let kind = match self.source(dest).label_op(head) {
            Op::If(_) => Construct::If,
            Op::Loop(_) => Construct::Loop,
            Op::Switch(_) => Construct::Switch,
            _ => Construct::Block,
        };
        let mut label = head;
        let mut copy = dest.insert_construct(before, kind, &[]);
        let hints = self.source(dest).loop_hints(head).cloned();
        dest.set_loop_hints(copy, hints);
        loop {
            self.map_label(label, copy);
            label = self.source(dest).next_label(label);
            copy = match self.source(dest).label_op(label) {
                op if op.is_head() => return,
                Op::Case(case) => dest.add_case(copy, self.source(dest).selectors(case).clone()),
                _ => dest.next_label(copy),
            };
        }
    }

    #[inline(always)]
    fn srcs(&mut self, dest: &mut Shader, original: Inst) -> Values {
        // `lookup` follows the replacements.
        let mut srcs = Values::new();
        for &src in self.source(dest).raw_srcs(original) {
            srcs.push(src);
        }
        for src in srcs.iter_mut() {
            *src = self.lookup(dest, *src);
        }
        srcs
    }

    /// Gives `copy` the flags and the source location of `original`, and lets it stand for that.
    #[inline(always)]
    fn adopt(&mut self, dest: &mut Shader, original: Inst, copy: Inst) {
        let flags = self.source(dest).flags(original);
        let loc = self.source(dest).loc(original);
        let loc = self.import_loc(dest, loc);
        dest.set_flags(copy, flags);
        dest.set_loc(copy, loc);
        self.map_value(original.value(), copy.value());
        let shares_nodes = self.from.is_none() || self.takes_debug_nodes;
        if shares_nodes && self.source(dest).debug_records(original).next().is_some() {
            self.described_insts.push((original, copy));
        }
    }
}
