//! Program order: each function's instructions and markers form one doubly linked list.

use super::inst::Residence;
use crate::{Inst, Op, Shader, Type, Value};

impl Shader {
    /// What follows `inst`. Only the end of a body has nothing after it.
    ///
    /// A removed instruction still knows its last neighbours, so a walk can remove as it goes.
    #[inline]
    pub fn next(&self, inst: Inst) -> Option<Inst> {
        self.data(inst).next
    }

    /// What precedes `inst`. Only the start of a body has nothing before it.
    #[inline]
    pub fn prev(&self, inst: Inst) -> Option<Inst> {
        self.data(inst).prev
    }

    /// [`Shader::next`], where there must be one.
    ///
    /// # Panics
    /// At the end of a body, and on a module-level value or a parameter.
    #[inline]
    pub fn after(&self, inst: Inst) -> Inst {
        self.next(inst).expect("an instruction inside a body")
    }

    /// [`Shader::prev`], where there must be one.
    ///
    /// # Panics
    /// At the start of a body, and on a module-level value or a parameter.
    #[inline]
    pub fn before(&self, inst: Inst) -> Inst {
        self.prev(inst).expect("an instruction inside a body")
    }

    /// `first`, `last` and all between them, in program order.
    #[inline]
    pub fn range(&self, first: Inst, last: Inst) -> Insts<'_> {
        Insts {
            shader: self,
            ends: Some((first, last)),
        }
    }

    /// Adds an instruction just before `before`. Markers come from [`Shader::insert_construct`].
    #[inline]
    pub fn insert(&mut self, before: Inst, op: Op, ty: Type, srcs: &[Value]) -> Inst {
        let inst = self.allocate(op, ty, srcs, Residence::Code);
        self.link(inst, inst, before);
        inst
    }

    /// Removes an instruction whose result is unused. Removing it again does nothing.
    ///
    /// To dissolve a construct, remove each of its markers and the jumps to them.
    #[inline]
    pub fn remove(&mut self, inst: Inst) {
        if self.data(inst).residence == Residence::Code {
            self.leave_debug_records(inst);
            self.unlink(inst, inst);
        }
        self.data_mut(inst).residence = Residence::Removed;
    }

    /// Removes `first`, `last` and all between them.
    pub fn remove_range(&mut self, first: Inst, last: Inst) {
        if self.has_debug_info() {
            self.rescue_debug_records(first, last);
        }
        self.unlink(first, last);
        let mut inst = first;
        while inst != last {
            self.data_mut(inst).residence = Residence::Removed;
            inst = self.after(inst);
        }
        self.data_mut(last).residence = Residence::Removed;
    }

    /// Moves `first`, `last` and all between them to just before `before`, in constant time.
    /// `before` lies outside the range, and may be in another function.
    pub fn move_range(&mut self, first: Inst, last: Inst, before: Inst) {
        if first == last && !self.op(first).is_terminator() {
            self.leave_debug_records(first);
        }
        self.unlink(first, last);
        self.link(first, last, before);
    }

    #[inline]
    fn link(&mut self, first: Inst, last: Inst, before: Inst) {
        debug_assert!(
            !self.is_removed(before),
            "inserting before a removed instruction"
        );
        let prev = self
            .prev(before)
            .expect("nothing goes before the start of a body");
        self.data_mut(before).prev = Some(last);
        self.data_mut(last).next = Some(before);
        self.data_mut(first).prev = Some(prev);
        self.data_mut(prev).next = Some(first);
    }

    #[inline]
    fn unlink(&mut self, first: Inst, last: Inst) {
        // A label's parameter is in no list, and has no neighbours.
        if let (Some(prev), Some(next)) = (self.prev(first), self.next(last)) {
            self.data_mut(prev).next = Some(next);
            self.data_mut(next).prev = Some(prev);
        }
    }
}

/// A run of instructions and markers. It can be walked from either end.
#[derive(Clone)]
pub struct Insts<'s> {
    shader: &'s Shader,
    /// The first and the last that are still to come, unless none is.
    ends: Option<(Inst, Inst)>,
}

impl Iterator for Insts<'_> {
    type Item = Inst;

    #[inline]
    fn next(&mut self) -> Option<Inst> {
        let (first, last) = self.ends?;
        self.ends = match self.shader.next(first) {
            Some(next) if first != last => Some((next, last)),
            _ => None,
        };
        Some(first)
    }
}

impl DoubleEndedIterator for Insts<'_> {
    #[inline]
    fn next_back(&mut self) -> Option<Inst> {
        let (first, last) = self.ends?;
        self.ends = match self.shader.prev(last) {
            Some(prev) if first != last => Some((first, prev)),
            _ => None,
        };
        Some(last)
    }
}
