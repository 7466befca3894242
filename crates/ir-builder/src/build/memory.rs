//! Building loads, stores and derefs. A deref is a pointer to a variable or to a part of one.

use ir_core::intrinsics::{Load, LoadSystemValue, Store};
use ir_core::{BuiltIn, Inst, Mode, Name, Op, Type, Value};

use crate::Builder;

impl Builder<'_> {
    /// The deref of a new, undefined variable that lives to the end of the cursor's region.
    pub fn local(&mut self, name: Name, ty: Type) -> Value {
        let pointer = self.pointer_type(Mode::Function, ty);
        self.push(Op::Local(name), pointer, &[]).value()
    }

    /// The deref of an element, column or component.
    pub fn element(&mut self, pointer: Value, index: Value) -> Value {
        let element = self.pointee(pointer).and_then(|ty| self.element_type(ty));
        self.deref_step(Op::Element, element, &[pointer, index])
    }

    /// The deref of part `index`: a member of a struct, and otherwise an element.
    pub fn part(&mut self, pointer: Value, index: u32) -> Value {
        let whole = self.pointee(pointer).expect("only a pointer has parts");
        if self.as_struct(whole).is_some() {
            return self.deref_step(Op::Member(index), self.part_type(whole, index), &[pointer]);
        }
        let index = self.imm_u32(index);
        self.element(pointer, index)
    }

    /// The deref one step below the pointer `srcs[0]`, to a part of type `part`.
    fn deref_step(&mut self, op: Op, part: Option<Type>, srcs: &[Value]) -> Value {
        let mode = self.mode(srcs[0]).expect("only a pointer has parts");
        let part = part.expect("what the pointer points at has that part");
        let ty = self.pointer_type(mode, part);
        self.push(op, ty, srcs).value()
    }

    /// Loads through a deref, with the access that its declarations give.
    pub fn load(&mut self, pointer: Value) -> Value {
        let load = Load {
            access: self.declared_access(pointer),
            ..Load::plain(pointer)
        };
        let ty = self
            .pointee(pointer)
            .expect("only a pointer can be loaded from");
        self.emit(ty, load)
    }

    /// Stores through a deref, with the access that its declarations give.
    pub fn store(&mut self, pointer: Value, value: Value) -> Inst {
        self.effect(Store {
            access: self.declared_access(pointer),
            ..Store::plain(pointer, value)
        })
    }

    /// Loads a system value.
    pub fn system_value(&mut self, ty: Type, which: BuiltIn) -> Value {
        self.emit(ty, LoadSystemValue { which })
    }
}
