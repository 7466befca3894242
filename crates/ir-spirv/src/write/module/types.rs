//! Type declarations.

use ir_core::{ImageTraits, ImageType, Length, Mode, Op, PointerType, Qualifiers};
use ir_core::{Scalar, Shader, Type, TypeKind, Value, Variable};
use spirv::{Decoration, Op as Spv, StorageClass};

use super::{Node, PointerKey};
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
    /// The id of `ty`, which is declared now if this is its first use.
    #[inline]
    pub(in crate::write) fn ty(&mut self, ty: Type) -> Id {
        if self.declared.types[ty] == 0 {
            self.declare(Node::Type(ty));
        }
        self.declared.types[ty]
    }

    /// The type of a deref. One module can have storage buffers of both classes, which are one type
    /// in the IR.
    pub(in crate::write) fn deref_type(&mut self, deref: Value) -> Id {
        let ty = self.shader.ty(deref);
        if self.declared.old_buffers
            && let Some(pointer) = self.shader.as_pointer(ty)
            && self.is_in_new_buffer(deref)
        {
            let pointee = self.ty(pointer.pointee);
            return self.pointer_type(StorageClass::StorageBuffer as u32, pointee, pointer.stride);
        }
        self.ty(ty)
    }

    /// The storage class of the memory that `deref` points into.
    pub(in crate::write) fn deref_class(&mut self, deref: Value) -> u32 {
        if self.is_in_new_buffer(deref) {
            return StorageClass::StorageBuffer as u32;
        }
        self.class(self.shader.mode(deref).expect("a deref is a pointer"))
    }

    /// Whether `deref` points into a variable that is a storage buffer, and not a `BufferBlock`.
    fn is_in_new_buffer(&self, deref: Value) -> bool {
        let shader = self.shader;
        if shader.mode(deref) != Some(Mode::Ssbo) {
            return false;
        }
        let root = self.flow.resolve(shader.deref_root(deref));
        shader
            .as_variable(root)
            .is_some_and(|variable| !is_buffer_block(shader, variable))
    }

    fn class(&mut self, mode: Mode) -> u32 {
        // Passes take `Mode::Other` for unknown memory, so its number must not name a known class.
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
        let key = PointerKey {
            class,
            pointee,
            stride,
        };
        if let Some(&known) = self.declared.pointers.get(&key) {
            return known;
        }
        let id = self.ids.next();
        self.define_pointer(id, key);
        id
    }

    fn define_pointer(&mut self, id: Id, key: PointerKey) {
        self.declared.pointers.insert(key, id);
        self.sections
            .globals
            .push(Spv::TypePointer, &[id, key.class, key.pointee]);
        self.decorate_stride(id, key.stride);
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

    fn decorate_stride(&mut self, id: Id, stride: Option<u32>) {
        if let Some(stride) = stride {
            self.decorate(id, Decoration::ArrayStride, &[stride]);
        }
    }

    /// Announces `ty` if it is a pointer whose struct is not declared yet, since that struct may
    /// hold it. Returns whether it did.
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
        let id = self.ids.next();
        let class = self.class(Mode::Global);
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
        self.declare_with_dependencies(Node::Type(pointer.pointee));
        let key = PointerKey {
            class: self.class(pointer.mode),
            pointee: self.declared.types[pointer.pointee],
            stride: pointer.stride,
        };
        self.define_pointer(self.declared.types[ty], key);
    }

    /// Declares a type whose parts have been declared.
    pub(super) fn declare_type(&mut self, ty: Type) -> Id {
        let shader = self.shader;
        match shader.kind(ty) {
            TypeKind::Void => self.new_type(Spv::TypeVoid, &[]),
            TypeKind::Scalar(Scalar::Bool) => self.new_type(Spv::TypeBool, &[]),
            TypeKind::Scalar(scalar) if scalar.is_float() => {
                self.new_type(Spv::TypeFloat, &[scalar.bits()])
            }
            TypeKind::Scalar(scalar) => {
                self.new_type(Spv::TypeInt, &[scalar.bits(), scalar.is_signed().into()])
            }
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
                self.decorate_stride(id, array.stride);
                id
            }
            TypeKind::Struct(handle) => {
                let decl = &shader[handle];
                let members: Operands = decl
                    .members
                    .iter()
                    .map(|member| self.ty(member.ty))
                    .collect();
                let id = self.new_type(Spv::TypeStruct, &members);
                self.annotate_struct(id, decl);
                id
            }
            TypeKind::Pointer(pointer) => {
                let class = self.class(pointer.mode);
                let pointee = self.ty(pointer.pointee);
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
        let depth = if image.traits.contains(ImageTraits::MAYBE_DEPTH) {
            tables::IMAGE_DEPTH_UNKNOWN
        } else {
            has(ImageTraits::DEPTH)
        };
        let usage = if image.traits.contains(ImageTraits::STORAGE) {
            tables::IMAGE_STORAGE
        } else {
            tables::IMAGE_WITH_SAMPLER
        };
        let operands = [
            self.ty(Type::of(image.texel)),
            dim,
            depth,
            has(ImageTraits::ARRAYED),
            has(ImageTraits::MULTISAMPLED),
            usage,
            image.format.number(),
        ];
        self.shared_type(Spv::TypeImage, &operands)
    }

    /// Fails unless the phi or the select `at` may have this type.
    pub(in crate::write) fn check_selectable(&mut self, ty: Type, at: ir_core::Inst) {
        let shader = self.shader;
        let Some(what) = unchoosable(shader, ty).filter(|_| self.error.is_none()) else {
            return;
        };
        // A marker may have no line of its own.
        let mut onward = std::iter::successors(Some(at), |&inst| shader.next(inst));
        let position = onward.find_map(|inst| shader.position(shader.loc(inst)));
        let place = position.map(|at| format!(" (at {}:{})", shader.name(at.file), at.line));
        let place = place.unwrap_or_default();
        self.fail(Cause::Choice { what, place });
    }
}
