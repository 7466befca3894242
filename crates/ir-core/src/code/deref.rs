//! Reading deref chains.

use crate::intrinsics::Access;
use crate::{Inst, Mode, Op, PointerType, Qualifiers, Shader, Type, Value, Values};

/// A deref, as the place where its chain starts and the member and element steps from there.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DerefPath {
    /// A variable, a local, or any other pointer that is not a member or an element.
    pub root: Value,
    /// The [`Op::Member`] and [`Op::Element`] derefs, from the root outwards.
    pub steps: Values,
}

impl Shader {
    /// The memory that `pointer` points into, if it is a pointer.
    #[inline]
    pub fn mode(&self, pointer: Value) -> Option<Mode> {
        self.as_pointer(self.ty(pointer))
            .map(|pointer| pointer.mode)
    }

    /// What `pointer` points at, if it is a pointer.
    #[inline]
    pub fn pointee(&self, pointer: Value) -> Option<Type> {
        self.as_pointer(self.ty(pointer))
            .map(|pointer| pointer.pointee)
    }

    /// Whether `inst` disguises another pointer as one to a local. Only raw HLSL output does that,
    /// to pass a variable by reference.
    pub fn is_reference_cast(&self, inst: Inst) -> bool {
        if self.op(inst) != Op::Cast || self.mode(inst.value()) != Some(Mode::Function) {
            return false;
        }
        let from = self.as_pointer(self.ty(self.src(inst, 0)));
        from.is_some_and(|from| {
            from.mode != Mode::Function || Some(from.pointee) != self.pointee(inst.value())
        })
    }

    /// The deref that `pointer` is a member or an element of.
    #[inline]
    pub fn deref_parent(&self, pointer: Value) -> Option<Value> {
        matches!(self.op(pointer), Op::Member(_) | Op::Element).then(|| self.src(pointer, 0))
    }

    /// Where the chain of member and element steps that ends in `pointer` starts.
    #[inline]
    pub fn deref_root(&self, mut pointer: Value) -> Value {
        while let Some(parent) = self.deref_parent(pointer) {
            pointer = parent;
        }
        pointer
    }

    /// The whole chain that ends in `pointer`.
    pub fn deref_path(&self, pointer: Value) -> DerefPath {
        let mut root = pointer;
        let mut steps = Values::new();
        while let Some(parent) = self.deref_parent(root) {
            steps.push(root);
            root = parent;
        }
        steps.reverse();
        DerefPath { root, steps }
    }

    /// Which part a member or element step picks, if that is a constant.
    #[inline]
    pub fn step_index(&self, step: Value) -> Option<u32> {
        match self.op(step) {
            Op::Member(index) => Some(index),
            Op::Element => self.const_u32(self.src(step, 1)),
            _ => None,
        }
    }

    /// Whether `pointer` points at an array whose elements are descriptors.
    pub fn is_descriptor_array(&self, pointer: Value) -> bool {
        let Some(PointerType { mode, pointee, .. }) = self.as_pointer(self.ty(pointer)) else {
            return false;
        };
        let element = self.without_arrays(pointee);
        let is_descriptor = match (mode, self.as_struct(element)) {
            (Mode::Uniform, None) => !element.is_numeric(),
            (Mode::Ubo | Mode::Ssbo, Some(decl)) => decl
                .attrs
                .qualifiers
                .intersects(Qualifiers::BLOCK | Qualifiers::BUFFER_BLOCK),
            _ => false,
        };
        is_descriptor && element != pointee
    }

    /// Whether any variable or struct member declares any of `access`.
    pub fn declares_access(&self, access: Access) -> bool {
        let variables = self.variables().map(|variable| &self[variable].attrs);
        let members = self
            .structs
            .iter()
            .flat_map(|decl| &decl.members)
            .map(|member| &member.attrs);
        variables
            .chain(members)
            .any(|attrs| Access::declared_by(attrs.qualifiers).intersects(access))
    }

    /// What the variable and the members on the way to `pointer` declare about accesses to it. The
    /// qualifiers of a parameter are on its function, and are not seen here.
    pub fn declared_access(&self, mut pointer: Value) -> Access {
        let mut qualifiers = Qualifiers::NONE;
        while let Some(parent) = self.deref_parent(pointer) {
            if let Op::Member(index) = self.op(pointer)
                && let Some(decl) = self.pointee(parent).and_then(|ty| self.as_struct(ty))
                && let Some(member) = decl.members.get(index as usize)
            {
                qualifiers |= member.attrs.qualifiers;
            }
            pointer = parent;
        }
        if let Some(variable) = self.as_variable(pointer) {
            qualifiers |= self[variable].attrs.qualifiers;
        }
        Access::declared_by(qualifiers)
    }
}
