//! The instruction record: reading it, editing it and replacing its result.
//!
//! There are no use lists. To replace a value, its instruction becomes an [`Op::Alias`] of the new
//! one, and every accessor of sources follows aliases. So a replacement takes constant time, and no
//! pass ever sees the old value again.

use super::pool::List;
use crate::support::handle::handle;
use crate::{Flags, Handle, Loc, Op, Shader, Type, Values};

handle! {
    /// An instruction or a control-flow marker.
    Inst
}

handle! {
    /// The result of an instruction. It converts to that [`Inst`] for free.
    Value
}

impl Inst {
    /// The instruction's result.
    #[inline]
    pub const fn value(self) -> Value {
        Value(self.0)
    }
}

impl Value {
    /// The instruction that defines this value.
    #[inline]
    pub const fn inst(self) -> Inst {
        Inst(self.0)
    }
}

impl From<Value> for Inst {
    #[inline]
    fn from(value: Value) -> Self {
        value.inst()
    }
}

/// Whether an instruction is part of a function, of the module, or of neither any longer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Residence {
    /// In a function's list, or a parameter of a label.
    Code,
    /// A module-level value.
    Module,
    /// It stays in the arena until the next sweep, so that old handles can still be read.
    Removed,
}

/// One instruction. Passes spend most of their time reading these, so it is kept to 32 bytes.
#[derive(Clone, Debug)]
pub(crate) struct InstData {
    pub(crate) op: Op,
    pub(crate) ty: Type,
    pub(crate) srcs: List,
    pub(crate) prev: Option<Inst>,
    pub(crate) next: Option<Inst>,
    pub(crate) loc: Loc,
    /// The low three bytes of its [`Flags`].
    flags: [u8; 3],
    pub(crate) residence: Residence,
}

impl Shader {
    #[inline]
    pub(crate) fn data(&self, inst: impl Into<Inst>) -> &InstData {
        &self.insts[inst.into().index()]
    }

    #[inline]
    pub(crate) fn data_mut(&mut self, inst: impl Into<Inst>) -> &mut InstData {
        &mut self.insts[inst.into().index()]
    }

    #[inline(always)]
    pub(crate) fn allocate(
        &mut self,
        op: Op,
        ty: Type,
        srcs: &[Value],
        residence: Residence,
    ) -> Inst {
        let srcs = self.pool.add(srcs);
        let data = InstData {
            op,
            ty,
            srcs,
            prev: None,
            next: None,
            loc: Loc::NONE,
            flags: [0; 3],
            residence,
        };
        self.insts.push(data);
        Inst::at(self.insts.len() - 1)
    }

    /// One more than the highest [`Inst`] or [`Value`] position, for sizing a [`Table`](crate::Table).
    #[inline]
    pub fn inst_bound(&self) -> usize {
        self.insts.len()
    }

    /// Every instruction and module-level value that is not removed, with its operation, oldest
    /// first. That is quicker than [`Shader::all_insts`], where the order does not matter.
    #[inline]
    pub fn arena_ops(&self) -> impl DoubleEndedIterator<Item = (Inst, Op)> {
        let records = self.insts.iter().enumerate();
        records
            .filter(|(_, data)| data.residence != Residence::Removed)
            .map(|(index, data)| (Inst::at(index), data.op))
    }

    /// How many sources have been stored since the last sweep, those that are gone included.
    #[inline]
    pub fn src_bound(&self) -> usize {
        self.pool.len()
    }

    /// An instruction's operation.
    #[inline]
    pub fn op(&self, inst: impl Into<Inst>) -> Op {
        self.data(inst).op
    }

    /// The type of an instruction's result, or [`Type::VOID`].
    #[inline]
    pub fn ty(&self, inst: impl Into<Inst>) -> Type {
        self.data(inst).ty
    }

    /// Where in the source an instruction came from.
    #[inline]
    pub fn loc(&self, inst: impl Into<Inst>) -> Loc {
        self.data(inst).loc
    }

    /// An instruction's precision, exactness and hints.
    #[inline]
    pub fn flags(&self, inst: impl Into<Inst>) -> Flags {
        let [low, middle, high] = self.data(inst).flags;
        Flags::from_bits(u32::from_le_bytes([low, middle, high, 0]))
    }

    /// Whether `value` is module-level, and so in scope everywhere.
    #[inline]
    pub fn is_global(&self, value: Value) -> bool {
        self.data(value).residence == Residence::Module
    }

    /// Whether an instruction has been removed or replaced.
    #[inline]
    pub fn is_removed(&self, inst: impl Into<Inst>) -> bool {
        self.data(inst).residence == Residence::Removed
    }

    /// The value that now stands for `value`: itself, unless it was replaced.
    #[inline]
    pub fn resolve(&self, mut value: Value) -> Value {
        while let Op::Alias(target) = self.op(value) {
            value = target;
        }
        value
    }

    #[inline]
    pub(crate) fn raw_srcs(&self, inst: Inst) -> &[Value] {
        self.pool.get(self.data(inst).srcs)
    }

    /// An instruction's sources, with replacements applied. Collect them into [`Values`] to keep
    /// them across an edit.
    #[inline]
    pub fn srcs(&self, inst: impl Into<Inst>) -> Srcs<'_> {
        Srcs {
            shader: self,
            raw: self.raw_srcs(inst.into()).iter(),
        }
    }

    /// One source, with replacements applied.
    ///
    /// # Panics
    /// If the instruction has no such source.
    #[inline(always)]
    pub fn src(&self, inst: impl Into<Inst>, index: usize) -> Value {
        self.resolve(self.pool.member(self.data(inst).srcs, index))
    }

    /// Writes replacements into an instruction's sources, so that later reads are direct, and shows
    /// each source to `visit`. Returns whether there were any.
    #[inline]
    pub fn settle_srcs(&mut self, inst: Inst, mut visit: impl FnMut(Value)) -> bool {
        let mut replaced = false;
        for src in self.pool.get_mut(self.insts[inst.index()].srcs) {
            while let Op::Alias(target) = self.insts[src.index()].op {
                *src = target;
                replaced = true;
            }
            visit(*src);
        }
        replaced
    }

    /// Changes one source.
    ///
    /// # Panics
    /// If the instruction has no such source.
    #[inline]
    pub fn set_src(&mut self, inst: Inst, index: usize, value: Value) {
        self.pool.get_mut(self.insts[inst.index()].srcs)[index] = value;
    }

    /// Changes all the sources.
    pub fn set_srcs(&mut self, inst: Inst, srcs: &[Value]) {
        self.data_mut(inst).srcs = self.pool.set(self.data(inst).srcs, srcs);
    }

    /// Appends a source, such as the argument for a label's new parameter.
    pub fn push_src(&mut self, inst: Inst, value: Value) {
        self.data_mut(inst).srcs = self.pool.push(self.data(inst).srcs, value);
    }

    /// Keeps the sources whose positions `keep` accepts.
    pub fn retain_srcs(&mut self, inst: Inst, mut keep: impl FnMut(usize) -> bool) {
        let mut kept = Values::new();
        for (position, src) in self.srcs(inst).enumerate() {
            if keep(position) {
                kept.push(src);
            }
        }
        self.set_srcs(inst, &kept);
    }

    /// Changes the operation of an instruction that is neither a marker nor module-level.
    #[inline]
    pub fn set_op(&mut self, inst: Inst, op: Op) {
        debug_assert!(self.op(inst).label().is_none() && !self.is_global(inst.value()));
        self.data_mut(inst).op = op;
    }

    /// Changes the type of an instruction's result. Its users must then agree.
    #[inline]
    pub fn set_type(&mut self, inst: impl Into<Inst>, ty: Type) {
        self.data_mut(inst).ty = ty;
    }

    /// Changes an instruction's source location.
    #[inline]
    pub fn set_loc(&mut self, inst: impl Into<Inst>, loc: Loc) {
        self.data_mut(inst).loc = loc;
    }

    /// Changes an instruction's flags. Module-level values are shared, and keep none.
    #[inline]
    pub fn set_flags(&mut self, inst: impl Into<Inst>, flags: Flags) {
        let [low, middle, high, _] = flags.bits().to_le_bytes();
        let data = self.data_mut(inst);
        if data.residence != Residence::Module {
            data.flags = [low, middle, high];
        }
    }

    /// Makes every use of `old` a use of `new`, in constant time, and removes `old`.
    ///
    /// A parameter also has to leave its label, through [`Shader::retain_params`]. After replacing
    /// a module-level value, [`Shader::sweep`] brings types and constants up to date.
    ///
    /// # Panics
    /// If `new` is `old`, or has been replaced by it.
    #[inline]
    pub fn replace(&mut self, old: Value, new: Value) {
        let new = self.resolve(new);
        assert!(old != new, "a value cannot replace itself");
        self.remove(old.inst());
        let data = self.data_mut(old);
        data.op = Op::Alias(new);
        data.srcs = List::default();
    }
}

/// The sources of an instruction.
#[derive(Clone)]
pub struct Srcs<'s> {
    shader: &'s Shader,
    raw: std::slice::Iter<'s, Value>,
}

impl Iterator for Srcs<'_> {
    type Item = Value;

    #[inline]
    fn next(&mut self) -> Option<Value> {
        self.raw.next().map(|&src| self.shader.resolve(src))
    }

    #[inline]
    fn nth(&mut self, n: usize) -> Option<Value> {
        self.raw.nth(n).map(|&src| self.shader.resolve(src))
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.raw.size_hint()
    }
}

impl DoubleEndedIterator for Srcs<'_> {
    #[inline]
    fn next_back(&mut self) -> Option<Value> {
        self.raw.next_back().map(|&src| self.shader.resolve(src))
    }
}

impl ExactSizeIterator for Srcs<'_> {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_instruction_is_32_bytes() {
        assert_eq!(size_of::<InstData>(), 32);
        assert!(
            Flags::ALL.bits() < 1 << 24,
            "the record has three bytes for flags"
        );
    }
}
