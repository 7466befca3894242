//! Access chains that the IR keeps opaque: those of untyped pointers, and those into opaque vectors.

use ir_core::{Inst, Mode, Type, TypeKind, Value};

use super::Program;
use super::opaque_type::{OpaqueType, mnemonic};
use super::types::MatrixLayout;
use super::variables::{counts_cells, is_descriptor_array};
use crate::inputs::world::MAX_ELEMENTS;
use crate::state::word::from_halves;

/// What a chain adds to its base: `offset`, and each step's index times its stride.
pub(crate) struct Chain {
    pub(crate) base: Value,
    pub(crate) offset: u64,
    pub(crate) steps: Vec<Step>,
    /// The layout of the matrices that it leads to.
    pub(crate) matrix: MatrixLayout,
}

pub(crate) struct Step {
    pub(crate) index: Value,
    pub(crate) stride: u64,
    /// What the index must stay below, unless it moves the pointer itself.
    pub(crate) bound: Option<u32>,
    pub(crate) picks_descriptor: bool,
}

impl Program<'_> {
    /// `inst`, if it is an opaque access chain through types that are known.
    pub(crate) fn chain(&self, inst: Inst) -> Option<Chain> {
        let shader = self.shader;
        let name = mnemonic(shader, inst).filter(|name| name.contains("AccessChain"))?;
        let mut srcs = shader.srcs(inst);
        let given_type = match name.starts_with("Untyped") {
            true => Some(shader.ty(srcs.next()?)),
            false => None,
        };
        let base = srcs.next()?;
        let mut ty = given_type.or(shader.pointee(base))?;
        let mode = self.pointer_mode(shader.ty(base))?;
        let mut chain = Chain {
            base,
            offset: 0,
            steps: Vec::new(),
            matrix: match given_type {
                Some(_) => MatrixLayout::default(),
                None => self.plans[base.inst()].matrix,
            },
        };
        if name.contains("PtrAccessChain") {
            let declared = self.declared_stride(shader.ty(base));
            chain.steps.push(Step {
                index: srcs.next()?,
                stride: declared.unwrap_or(self.types.size(ty).bytes).into(),
                bound: None,
                picks_descriptor: false,
            });
        }
        for index in srcs {
            ty = self.add_step(&mut chain, mode, ty, index)?;
        }
        Some(chain)
    }

    /// Adds the step from a `whole` to its part `index`, and returns the type of that.
    fn add_step(&self, chain: &mut Chain, mode: Mode, whole: Type, index: Value) -> Option<Type> {
        let shader = self.shader;
        let types = &self.types;
        // The stride of a descriptor heap's array is an id, which makes the array opaque.
        let heap_element = || match shader.kind(whole) {
            TypeKind::Opaque(array) if mode == Mode::Uniform => {
                Some(shader.ty(shader.srcs(shader.resolve(array)).next()?))
            }
            _ => None,
        };
        if let Some(element) = types.element(whole).or_else(heap_element) {
            let picks_descriptor =
                mode == Mode::Uniform || is_descriptor_array(shader, mode, whole);
            let (stride, bound) = if picks_descriptor {
                (from_halves(1, 0), MAX_ELEMENTS)
            } else if counts_cells(mode) {
                (types.cells_before(whole, 1).into(), types.size(whole).parts)
            } else {
                (
                    types.stride(whole, chain.matrix).into(),
                    types.size(whole).parts,
                )
            };
            chain.steps.push(Step {
                index,
                stride,
                bound: Some(bound),
                picks_descriptor,
            });
            return Some(element);
        }
        let position = shader.const_u32(index).filter(|_| mode != Mode::Uniform)?;
        let member = types.members(whole).nth(position as usize)?;
        chain.matrix = member.matrix;
        chain.offset += u64::from(match counts_cells(mode) {
            true => types.cells_before(whole, position),
            false => member.offset,
        });
        Some(member.decl.ty)
    }

    /// The mode of a pointer type, typed or not.
    pub(crate) fn pointer_mode(&self, ty: Type) -> Option<Mode> {
        match OpaqueType::of(self.shader, ty) {
            Some(OpaqueType::UntypedPointer(mode)) => Some(mode),
            _ => Some(self.shader.as_pointer(ty)?.mode),
        }
    }

    /// The bytes that a difference of two such pointers counts in.
    pub(crate) fn pointer_stride(&self, ty: Type) -> u32 {
        let pointer = self.shader.as_pointer(ty);
        let natural = pointer.map_or(1, |pointer| self.types.size(pointer.pointee).bytes);
        self.declared_stride(ty).unwrap_or(natural)
    }

    fn declared_stride(&self, ty: Type) -> Option<u32> {
        /// SPIR-V's number of the decoration.
        const ARRAY_STRIDE: u32 = 6;
        match self.shader.as_pointer(ty) {
            Some(pointer) => pointer.stride,
            None => self.kept_decoration(ARRAY_STRIDE, |target| {
                self.shader.op(target) == ir_core::Op::TypeRef && self.shader.ty(target) == ty
            }),
        }
    }

    /// Whether values of type `ty` hold their real contents here. A cooperative matrix does not.
    pub(crate) fn knows(&self, ty: Type) -> bool {
        let is_opaque = matches!(self.shader.kind(ty), TypeKind::Opaque(_));
        !is_opaque || OpaqueType::of(self.shader, ty).is_some()
    }
}
