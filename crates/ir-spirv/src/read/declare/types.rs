//! Type declarations.

use ir_core::{
    ImageFormat, ImageTraits, ImageType, Length, Member, Mode, Name, Qualifiers, Scalar, Type,
    TypeKind,
};
use spirv::{Decoration, Op, StorageClass};

use crate::read::error::{Fallible, fault};
use crate::read::ids::Def;
use crate::read::stream::{Instruction, first, word};
use crate::read::{Reader, limits};
use crate::tables;

impl<'w> Reader<'w> {
    #[inline]
    pub(in crate::read) fn ty(&self, id: u32) -> Fallible<Type> {
        match self.ids.def(id) {
            Def::Type(ty) => Ok(ty),
            _ => Err(self.ids.misuse(id, "a type")),
        }
    }

    #[inline]
    pub(in crate::read) fn is_opaque(&self, ty: Type) -> bool {
        self.declared.opaque_types && matches!(self.shader.kind(ty), TypeKind::Opaque(_))
    }

    pub(super) fn type_declaration(&mut self, inst: Instruction<'w>) -> Fallible {
        let ([id], operands) = first(inst.operands)?;
        let modelled = match inst.op() {
            Some(Op::TypeFunction) => return self.ids.define(id, Def::Other),
            Some(Op::TypeStruct) => return self.struct_type(id, operands),
            // An array whose stride is an id stays opaque. Equal modelled arrays would be one type.
            Some(op @ (Op::TypeArray | Op::TypeRuntimeArray))
                if self
                    .annotations_backwards(id)
                    .any(|annotation| annotation.op == Op::DecorateId) =>
            {
                // The validator checks only modelled types, so an unused one is made for it.
                self.modelled_type(op, id, operands)?;
                None
            }
            Some(op) => self.modelled_type(op, id, operands)?,
            None => None,
        };
        if let Def::ForwardPointer(_) = self.ids.def(id) {
            self.ids.entry_mut(id)?.def = Def::Undefined;
        }
        let Some(ty) = modelled else {
            return self.opaque_declaration(inst);
        };
        self.ids.define(id, Def::Type(ty))?;
        for annotation in self.annotations_of(id) {
            if annotation.decoration() != Some(Decoration::ArrayStride) {
                let target = self.shader.type_ref(ty);
                self.keep_annotation(target, annotation);
            }
        }
        if self.ids.entry(id).name != 0 {
            let target = self.shader.type_ref(ty);
            self.keep_name(id, target)?;
        }
        Ok(())
    }

    /// The IR's type for the declaration of `id`, or `None` if it has to be opaque.
    fn modelled_type(&mut self, op: Op, id: u32, operands: &[u32]) -> Fallible<Option<Type>> {
        let fits = |count| (2..=Type::MAX_COMPONENTS).contains(&count);
        Ok(match (op, operands) {
            (Op::TypeVoid, _) => Some(Type::VOID),
            (Op::TypeBool, _) => Some(Type::BOOL),
            (Op::TypeInt, &[bits, signed]) => Scalar::int(bits, signed != 0).map(Type::of),
            (Op::TypeFloat, &[bits]) => Scalar::float(bits).map(Type::of),
            (Op::TypeVector, &[component, count]) => {
                let component = self.ty(component)?;
                (component.is_scalar() && fits(count)).then(|| component.with_components(count))
            }
            (Op::TypeMatrix, &[column, count]) => {
                let column = self.ty(column)?;
                (column.is_vector() && column.is_float() && fits(count))
                    .then(|| self.shader.intern_type(TypeKind::Matrix(column, count)))
            }
            (Op::TypeImage, _) => self.image_type(operands)?,
            (Op::TypeSampler, _) => Some(self.shader.intern_type(TypeKind::Sampler)),
            (Op::TypeSampledImage, &[image]) => {
                let image = self.shader.as_image(self.ty(image)?);
                image.map(|image| self.shader.intern_type(TypeKind::SampledImage(image)))
            }
            (Op::TypeArray, &[element, length]) => {
                let length = Length::Spec(self.value(length)?);
                Some(self.array_type(id, element, length)?)
            }
            (Op::TypeRuntimeArray, &[element]) => {
                Some(self.array_type(id, element, Length::Runtime)?)
            }
            (Op::TypePointer, &[class, pointee]) => {
                let pointee = match self.ids.def(pointee) {
                    Def::ForwardStruct(_, ty) => ty,
                    _ => self.part_type(pointee)?,
                };
                if pointee == Type::VOID {
                    return Ok(None);
                }
                Some(self.pointer_type(id, class, pointee)?)
            }
            _ => None,
        })
    }

    fn image_type(&mut self, operands: &[u32]) -> Fallible<Option<Type>> {
        let &[texel, dim, depth, arrayed, multisampled, usage, format] = operands else {
            return Ok(None);
        };
        if usage != tables::IMAGE_WITH_SAMPLER && usage != tables::IMAGE_STORAGE {
            return Ok(None);
        }
        let Some(texel) = self.ty(texel)?.scalar() else {
            return Ok(None);
        };
        let Some(dim) = spirv::Dim::from_u32(dim).and_then(tables::dim_from_spirv) else {
            return Ok(None);
        };
        let traits = ImageTraits::DEPTH.when(depth == tables::IMAGE_IS_DEPTH)
            | ImageTraits::MAYBE_DEPTH.when(depth == tables::IMAGE_DEPTH_UNKNOWN)
            | ImageTraits::ARRAYED.when(arrayed != 0)
            | ImageTraits::MULTISAMPLED.when(multisampled != 0)
            | ImageTraits::STORAGE.when(usage == tables::IMAGE_STORAGE);
        let image = ImageType::new(dim, texel, traits, ImageFormat::from_number(format));
        Ok(Some(self.shader.intern_type(TypeKind::Image(image))))
    }

    /// The `ArrayStride` of the array or pointer type `id`.
    fn stride_of(&self, id: u32) -> Fallible<Option<u32>> {
        for annotation in self.annotations_backwards(id) {
            if annotation.decoration() == Some(Decoration::ArrayStride) {
                return annotation.number().map(Some);
            }
        }
        Ok(None)
    }

    fn array_type(&mut self, id: u32, element: u32, length: Length) -> Fallible<Type> {
        let element = self.part_type(element)?;
        let ty = self.shader.array_type(element, length, self.stride_of(id)?);
        self.record_nesting(ty, element)?;
        Ok(ty)
    }

    /// Records that `whole` contains `part`, and checks the limit on nesting.
    fn record_nesting(&mut self, whole: Type, part: Type) -> Fallible {
        let depths = &mut self.declared.depths;
        let depth = usize::from(depths[part]) + 1;
        limits::TYPE_DEPTH.check(depth)?;
        depths[whole] = depths[whole].max(depth as u8);
        Ok(())
    }

    fn pointer_type(&mut self, id: u32, class: u32, pointee: Type) -> Fallible<Type> {
        let known = StorageClass::from_u32(class).and_then(tables::mode_from_spirv);
        let Some(mut mode) = known.or(class.try_into().ok().map(Mode::Other)) else {
            fault!("there is no storage class {class}");
        };
        self.declared.has_storage_buffer_class |= mode == Mode::Ssbo;
        // Before SPIR-V 1.3, a storage buffer is a `BufferBlock` in the Uniform class.
        if mode == Mode::Ubo
            && let Some(block) = self.shader.as_struct(self.shader.without_arrays(pointee))
            && block.attrs.has(Qualifiers::BUFFER_BLOCK)
        {
            mode = Mode::Ssbo;
        }
        Ok(self
            .shader
            .strided_pointer_type(mode, pointee, self.stride_of(id)?))
    }

    /// The type of a member, an element or a pointee, which may be a pointer that is declared
    /// later.
    fn part_type(&mut self, id: u32) -> Fallible<Type> {
        let Def::ForwardPointer(offset @ 1..) = self.ids.def(id) else {
            return self.ty(id);
        };
        let ([_, class, target], _) =
            first(Instruction::at(self.words, offset as usize)?.operands)?;
        let pointee = match self.ids.def(target) {
            // Only a struct can close a cycle of types. It starts empty, and is filled in later.
            Def::Undefined => {
                let (handle, ty) = self.shader.add_struct(Name::NONE);
                self.ids.define(target, Def::ForwardStruct(handle, ty))?;
                self.declared.forward_structs += 1;
                ty
            }
            Def::ForwardStruct(_, ty) => ty,
            _ => self.ty(target)?,
        };
        self.revisit_annotations(id)?;
        self.pointer_type(id, class, pointee)
    }

    fn struct_type(&mut self, id: u32, member_ids: &[u32]) -> Fallible {
        limits::MEMBERS.check(member_ids.len())?;
        let mut members = Vec::with_capacity(member_ids.len());
        for &member in member_ids {
            members.push(Member::new(Name::NONE, self.part_type(member)?));
        }
        let (handle, ty) = match self.ids.def(id) {
            Def::ForwardStruct(handle, ty) => {
                self.declared.forward_structs -= 1;
                self.ids.entry_mut(id)?.def = Def::Undefined;
                (handle, ty)
            }
            _ => self.shader.add_struct(Name::NONE),
        };
        self.ids.define(id, Def::Type(ty))?;
        self.shader[handle].name = self.name_of(id)?;
        for annotation in self.annotations_of(id) {
            let attrs = match annotation.member {
                None => &mut self.shader[handle].attrs,
                Some(index) => {
                    let Some(member) = members.get_mut(index as usize) else {
                        self.offset = annotation.offset as usize;
                        fault!("struct %{id} has no member {index}");
                    };
                    if annotation.op == Op::MemberName {
                        member.name = self.string(annotation.words)?.0;
                        continue;
                    }
                    &mut member.attrs
                }
            };
            if !annotation.apply(attrs)? {
                let target = self.shader.type_ref(ty);
                self.keep_annotation(target, annotation);
            }
        }
        for member in &members {
            self.record_nesting(ty, member.ty)?;
            self.note_qualifiers(member.attrs.qualifiers);
        }
        if self.shader[handle].attrs.has(Qualifiers::BUFFER_BLOCK) {
            self.declared.buffer_blocks.push(handle);
        }
        self.shader[handle].members = members;
        Ok(())
    }

    /// Notes the storage class of a pointer type that is not modelled.
    pub(in crate::read) fn note_untyped_pointer(&mut self, operands: &[u32]) -> Fallible {
        let class = word(operands, 0)?;
        self.declared.has_storage_buffer_class |= class == StorageClass::StorageBuffer as u32;
        Ok(())
    }
}
