//! Module-level values: constants, specialisation constants and expressions over them.
//!
//! They belong to no function, and are in scope everywhere.

use std::hash::BuildHasher;

use crate::code::inst::Residence;
use crate::support::handle::handle;
use crate::{Attrs, Function, Handle, Name, Op, Scalar, Shader, Traits, Type, Value};

/// The payload of [`Op::Const`]. [`Shader::const_bits`] reads it.
// The bits themselves, or for a 64-bit type their position in `Shader::wide_bits`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Bits(u32);

handle! {
    /// A scalar specialisation constant.
    Spec
}

/// A specialisation constant's declaration.
#[derive(Clone, Debug)]
pub struct SpecDecl {
    /// The name that reflection reads.
    pub name: Name,
    /// Its id, and its precision.
    pub attrs: Attrs,
    /// The bits that it has unless the application sets it.
    pub default: u64,
    value: Value,
}

impl SpecDecl {
    /// The module-level value that stands for it.
    pub fn value(&self) -> Value {
        self.value
    }
}

#[inline]
fn hash_global(hasher: &impl BuildHasher, op: Op, ty: Type, srcs: &[Value]) -> u64 {
    match op {
        // Most are scalar constants, which one word tells apart.
        Op::Const(Bits(payload)) => hasher.hash_one((ty.index() as u64) << 32 | u64::from(payload)),
        _ => hasher.hash_one((op, ty, srcs)),
    }
}

impl Shader {
    /// A module-level instruction over module-level sources. Equal ones share a handle, except for
    /// opaque ones that cannot be reordered.
    pub fn global(&mut self, op: Op, ty: Type, srcs: &[Value]) -> Value {
        if matches!(op, Op::Opaque(opaque) if !self[opaque].effects.has(Traits::CAN_REORDER)) {
            return self.add_global(op, ty, srcs);
        }
        let hash = hash_global(&self.hasher, op, ty, srcs);
        let same = |&other: &Value| {
            self.op(other) == op && self.ty(other) == ty && self.raw_srcs(other.into()) == srcs
        };
        if let Some(&found) = self.interned_globals.find(hash, same) {
            return found;
        }
        let value = self.add_global(op, ty, srcs);
        let Self {
            interned_globals,
            hasher,
            insts,
            pool,
            ..
        } = self;
        interned_globals.insert_unique(hash, value, |other| {
            let data = &insts[other.index()];
            hash_global(hasher, data.op, data.ty, pool.get(data.srcs))
        });
        value
    }

    pub(crate) fn add_global(&mut self, op: Op, ty: Type, srcs: &[Value]) -> Value {
        let value = self.allocate(op, ty, srcs, Residence::Module).value();
        self.globals.push(value);
        value
    }

    /// Every module-level value, used or not, each after its sources.
    pub fn globals(&self) -> impl Iterator<Item = Value> {
        self.globals
            .iter()
            .copied()
            .filter(|&value| !self.is_gone(value))
    }

    /// A scalar constant, from the low bits of `bits`.
    pub fn constant(&mut self, scalar: Scalar, bits: u64) -> Value {
        let payload = match scalar.bits() {
            64 => self.wide_bits.insert_full(bits).0 as u32,
            _ => (bits & scalar.mask()) as u32,
        };
        self.global(Op::Const(Bits(payload)), Type::of(scalar), &[])
    }

    /// A composite of module-level parts: a constant if they all are, and otherwise an expression.
    pub fn composite(&mut self, ty: Type, parts: &[Value]) -> Value {
        let known = parts
            .iter()
            .all(|&part| self.is_constant(part) || self.op(part) == Op::Undef);
        self.global(if known { Op::Composite } else { Op::Construct }, ty, parts)
    }

    /// A constant of a numeric type with `bits` in every component.
    ///
    /// # Panics
    /// If `ty` is not numeric.
    pub fn splat_constant(&mut self, ty: Type, bits: u64) -> Value {
        let mut value = self.constant(ty.scalar().expect("a splat is numeric"), bits);
        let column = ty.with_components(ty.components());
        if column.is_vector() {
            value = self.composite(column, &[value; 4][..ty.components() as usize]);
        }
        if ty.is_matrix() {
            value = self.composite(ty, &[value; 4][..ty.columns() as usize]);
        }
        value
    }

    /// The constant of any type whose bits are all zero.
    pub fn zero(&mut self, ty: Type) -> Value {
        if ty.is_numeric() {
            self.splat_constant(ty, 0)
        } else {
            self.global(Op::Null, ty, &[])
        }
    }

    /// A value that may be anything, and something else at each use.
    pub fn undef(&mut self, ty: Type) -> Value {
        self.global(Op::Undef, ty, &[])
    }

    /// A type, as the source of an opaque instruction.
    pub fn type_ref(&mut self, ty: Type) -> Value {
        self.global(Op::TypeRef, ty, &[])
    }

    /// A function, as the source of an opaque instruction, which may call it.
    pub fn function_ref(&mut self, function: Function) -> Value {
        self.global(Op::FunctionRef(function), Type::VOID, &[])
    }

    /// A string, as the source of an opaque instruction.
    pub fn string_ref(&mut self, text: Name) -> Value {
        self.global(Op::StringRef(text), Type::VOID, &[])
    }

    /// Whether `value` is a constant that does not depend on specialisation. Parts of a composite
    /// one may be undefined.
    #[inline]
    pub fn is_constant(&self, value: Value) -> bool {
        matches!(self.op(value), Op::Const(_) | Op::Composite | Op::Null)
    }

    /// The bits of a scalar constant, zero-extended.
    #[inline]
    pub fn const_bits(&self, value: Value) -> Option<u64> {
        let Op::Const(Bits(payload)) = self.op(value) else {
            return None;
        };
        Some(if self.ty(value).bits() == 64 {
            self.wide_bits[payload as usize]
        } else {
            payload.into()
        })
    }

    /// A scalar integer constant, if it is neither negative nor too large.
    #[inline]
    pub fn const_u32(&self, value: Value) -> Option<u32> {
        let bits = self.const_bits(value)?;
        match self.ty(value).scalar()? {
            scalar if scalar.is_signed() => scalar.sign_extend(bits).try_into().ok(),
            scalar if scalar.is_int() => bits.try_into().ok(),
            _ => None,
        }
    }

    /// A scalar `bool` constant.
    #[inline]
    pub fn const_bool(&self, value: Value) -> Option<bool> {
        self.const_bits(value)
            .filter(|_| self.ty(value) == Type::BOOL)
            .map(|bits| bits != 0)
    }

    /// The bits of a scalar constant, or of a vector constant whose components are all equal.
    #[inline]
    pub fn splat_bits(&self, value: Value) -> Option<u64> {
        if self.op(value) != Op::Composite || !self.ty(value).is_vector() {
            return self.const_bits(value);
        }
        let first = self.src(value, 0);
        self.const_bits(first)
            .filter(|_| self.srcs(value).all(|part| part == first))
    }

    /// Declares a specialisation constant with no id.
    pub fn add_spec(&mut self, name: Name, scalar: Scalar, default: u64) -> Spec {
        let spec = Spec::at(self.specs.len());
        let value = self.add_global(Op::Spec(spec), Type::of(scalar), &[]);
        let default = default & scalar.mask();
        self.specs.push(SpecDecl {
            name,
            attrs: Attrs::default(),
            default,
            value,
        });
        spec
    }

    /// The specialisation constants that have not been replaced, in declaration order.
    pub fn specs(&self) -> impl Iterator<Item = Spec> {
        (0..self.specs.len())
            .map(Spec::at)
            .filter(|&spec| self.is_global(self[spec].value))
    }
}
