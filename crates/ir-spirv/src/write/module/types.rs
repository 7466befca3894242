//! Type declarations.

use ir_core::{ImageTraits, ImageType, Length, Mode, Op, PointerType, Qualifiers};
use ir_core::{Scalar, Shader, Type, TypeKind, Value, Variable};
use spirv::{Decoration, Op as Spv, StorageClass};

use super::Node;
use crate::tables;
use crate::write::control::unchoosable;
use crate::write::words::{Id, Operands};
use crate::write::{Cause, Writer};

/// Whether a storage buffer is declared in the old way, as a kind of uniform buffer.
pub(super) fn is_buffer_block(shader: &Shader, variable: Variable) -> bool {
    let block = shader.as_struct(shader.without_arrays(shader[variable].ty()));
    block.is_some_and(|block| block.attrs.has(Qualifiers::BUFFER_BLOCK))
}

impl Writer<'_> {
    #[inline]
    pub(in crate::write) fn ty(&mut self, ty: Type) -> Id {
        if self.declared.types[ty] == 0 {
            self.declare(Node::Type(ty));
        }
        self.declared.types[ty]
    }

    /// The type of a deref. One module can have storage buffers of both classes.
    pub(in crate::write) fn deref_type(&mut self, deref: Value) -> Id {
        let shader = self.shader;
        let root = || shader.as_variable(self.flow.resolve(shader.deref_root(deref)));
        match shader.as_pointer(shader.ty(deref)) {
            Some(PointerType {
                mode: Mode::Ssbo,
                pointee,
                stride,
                ..
            }) if self.declared.old_buffers
                && root().is_some_and(|v| !is_buffer_block(shader, v)) =>
            {
                let pointee = self.ty(pointee);
                self.pointer_type(StorageClass::StorageBuffer as u32, pointee, stride)
            }
            _ => self.ty(shader.ty(deref)),
        }
    }

    /// The storage class of the memory that `deref` points into.
    pub(in crate::write) fn deref_class(&mut self, deref: Value) -> u32 {
        let shader = self.shader;
        match (
            shader.mode(deref),
            shader.as_variable(self.flow.resolve(shader.deref_root(deref))),
        ) {
            (Some(Mode::Ssbo), Some(variable)) if !is_buffer_block(shader, variable) => {
                StorageClass::StorageBuffer as u32
            }
            (mode, _) => self.class(mode.unwrap_or(Mode::Function)),
        }
    }

    fn class(&mut self, mode: Mode) -> u32 {
        // Written as it is, such a number would turn memory of no known kind into another.
        let is_modelled = |number: u16| {
            StorageClass::from_u32(number.into())
                .and_then(tables::mode_from_spirv)
                .is_some()
        };
        match (mode, tables::mode_to_spirv(mode)) {
            (Mode::Ssbo, _) if self.declared.old_buffers => StorageClass::Uniform as u32,
            (Mode::Other(number), _) if !is_modelled(number) => number.into(),
            (_, Some(class)) => class as u32,
            (_, None) => self.fail(Cause::Unwritable(mode.to_string())),
        }
    }

    pub(in crate::write) fn pointer_type(
        &mut self,
        class: u32,
        pointee: Id,
        stride: Option<u32>,
    ) -> Id {
        if let Some(&known) = self.declared.pointers.get(&(class, pointee, stride)) {
            return known;
        }
        let id = self.ids.next();
        self.define_pointer(id, class, pointee, stride);
        id
    }

    fn define_pointer(&mut self, id: Id, class: u32, pointee: Id, stride: Option<u32>) {
        self.declared.pointers.insert((class, pointee, stride), id);
        self.sections
            .globals
            .push(Spv::TypePointer, &[id, class, pointee]);
        self.stride(id, stride);
    }

    /// A type that is declared once for these operands.
    pub(in crate::write) fn shared_type(&mut self, op: Spv, operands: &[u32]) -> Id {
        let key = [op as u32]
            .into_iter()
            .chain(operands.iter().copied())
            .collect();
        *self.declared.others.entry(key).or_insert_with(|| {
            let id = self.ids.next();
            self.sections.globals.push_parts(op as u32, &[id], operands);
            id
        })
    }

    fn new_type(&mut self, op: Spv, operands: &[u32]) -> Id {
        let id = self.ids.next();
        self.sections.globals.push_parts(op as u32, &[id], operands);
        id
    }

    fn stride(&mut self, id: Id, stride: Option<u32>) {
        if let Some(stride) = stride {
            self.decorate(id, Decoration::ArrayStride, &[stride]);
        }
    }

    /// Announces a pointer whose struct is not declared yet, since that struct may hold it.
    pub(super) fn declare_forward(&mut self, ty: Type) -> bool {
        let Some(PointerType {
            mode: Mode::Global,
            pointee,
            ..
        }) = self.shader.as_pointer(ty)
        else {
            return false;
        };
        if self.declared.types[pointee] != 0 || self.shader.as_struct(pointee).is_none() {
            return false;
        }
        let (id, class) = (self.ids.next(), self.class(Mode::Global));
        self.sections
            .globals
            .push(Spv::TypeForwardPointer, &[id, class]);
        self.declared.types[ty] = id;
        self.declared.forward.push(ty);
        self.declared.is_forward[ty] = true;
        true
    }

    /// Declares a pointer and its struct, if the pointer has only been announced.
    pub(super) fn complete_forward(&mut self, ty: Type) {
        let Some(pointer) = self.shader.as_pointer(ty) else {
            return;
        };
        if !std::mem::take(&mut self.declared.is_forward[ty]) {
            return;
        }
        self.drain(Node::Type(pointer.pointee));
        let (id, pointee) = (
            self.declared.types[ty],
            self.declared.types[pointer.pointee],
        );
        let class = self.class(pointer.mode);
        self.define_pointer(id, class, pointee, pointer.stride);
    }

    /// Declares a type whose parts have been declared.
    pub(super) fn declare_type(&mut self, ty: Type) -> Id {
        let shader = self.shader;
        match shader.kind(ty) {
            TypeKind::Void => self.new_type(Spv::TypeVoid, &[]),
            TypeKind::Scalar(Scalar::Bool) => self.new_type(Spv::TypeBool, &[]),
            TypeKind::Scalar(s) if s.is_float() => self.new_type(Spv::TypeFloat, &[s.bits()]),
            TypeKind::Scalar(s) => self.new_type(Spv::TypeInt, &[s.bits(), s.is_signed().into()]),
            TypeKind::Vector(scalar, count) => {
                let component = self.ty(Type::of(scalar));
                self.new_type(Spv::TypeVector, &[component, count])
            }
            TypeKind::Matrix(column, count) => {
                let column = self.ty(column);
                self.new_type(Spv::TypeMatrix, &[column, count])
            }
            TypeKind::Array(array) => {
                let element = self.ty(array.element);
                let length = match array.length {
                    Length::Fixed(count) => Some(self.small_int(count)),
                    Length::Spec(value) => Some(self.value(shader.resolve(value))),
                    Length::Runtime => None,
                };
                let id = match length {
                    Some(length) => self.new_type(Spv::TypeArray, &[element, length]),
                    None => self.new_type(Spv::TypeRuntimeArray, &[element]),
                };
                self.stride(id, array.stride);
                id
            }
            TypeKind::Struct(handle) => {
                let decl = &shader[handle];
                let members: Operands = decl.members.iter().map(|it| self.ty(it.ty)).collect();
                let id = self.new_type(Spv::TypeStruct, &members);
                self.annotate_struct(id, decl);
                id
            }
            TypeKind::Pointer(pointer) => {
                let (class, pointee) = (self.class(pointer.mode), self.ty(pointer.pointee));
                self.pointer_type(class, pointee, pointer.stride)
            }
            TypeKind::Image(image) => self.image_type(image),
            TypeKind::Sampler => self.new_type(Spv::TypeSampler, &[]),
            TypeKind::SampledImage(image) => {
                let image = self.image_type(image);
                self.new_type(Spv::TypeSampledImage, &[image])
            }
            TypeKind::Opaque(value) if matches!(shader.op(value), Op::Opaque(_)) => {
                self.value(value)
            }
            other => self.fail(Cause::Unwritable(format!("{other:?}"))),
        }
    }

    fn image_type(&mut self, image: ImageType) -> Id {
        let has = |traits| u32::from(image.traits.contains(traits));
        let dim = match tables::dim_to_spirv(image.dim) {
            Some(dim) => dim as u32,
            None => self.fail(Cause::Unwritable(image.dim.to_string())),
        };
        let operands = [
            self.ty(Type::of(image.texel)),
            dim,
            has(ImageTraits::DEPTH).max(2 * has(ImageTraits::MAYBE_DEPTH)),
            has(ImageTraits::ARRAYED),
            has(ImageTraits::MULTISAMPLED),
            1 + has(ImageTraits::STORAGE),
            image.format.number(),
        ];
        self.shared_type(Spv::TypeImage, &operands)
    }

    /// Fails unless a phi or a select may have this type.
    pub(in crate::write) fn check_selectable(&mut self, ty: Type) {
        if let Some(what) = unchoosable(self.shader, ty) {
            self.fail(Cause::Choice(what));
        }
    }
}
