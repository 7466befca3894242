//! What a deref becomes: a buffer and an offset, an offset, or an address.

use ir_builder::{Builder, PassError};
use ir_core::intrinsics::{Align, BufferKind, VulkanResourceIndex, VulkanResourceReindex};
use ir_core::{AluOp, Flags, Mode, PointerType, Qualifiers, Scalar, Shader, Type, Value};

use super::layout::{Layouts, MatrixLayout, component_bytes, matrix_strides, unknown_size};

/// No access is wider than this, so no more alignment is tracked.
const MAX_ALIGN: u32 = 16;

/// What an offset counts from, besides the memory that the mode names.
#[derive(Clone, Copy, Debug)]
pub(super) enum Base {
    None,
    /// The index of a uniform or storage buffer.
    Buffer(Value),
    /// The binding of a buffer of atomic counters.
    Counters(u32),
    /// The place and size of a loose uniform.
    Uniform {
        base: u32,
        range: u32,
    },
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Address {
    pub(super) mode: Mode,
    /// What lies there.
    pub(super) ty: Type,
    pub(super) base: Base,
    /// `NON_UNIFORM`, if the buffer may differ between invocations.
    pub(super) flags: Flags,
    dynamic: Option<Value>,
    /// Kept apart to the end, so that a backend finds it in the last addition.
    constant: u64,
    /// The address is `phase` past a multiple of `align`.
    align: u32,
    phase: u32,
    matrices: MatrixLayout,
    /// The bytes between components, in a column of a matrix.
    component_stride: Option<u32>,
}

/// The type of the value that stands for a pointer which is passed or selected.
pub(super) fn packed_type(mode: Mode) -> Type {
    match mode {
        Mode::Global => Type::U64,
        Mode::Ubo | Mode::Ssbo => Type::U32.with_components(2),
        _ => Type::U32,
    }
}

pub(super) fn buffer_kind(mode: Mode) -> BufferKind {
    if mode == Mode::Ubo {
        BufferKind::Uniform
    } else {
        BufferKind::Storage
    }
}

impl Address {
    /// A value of type `ty` at a known offset.
    pub(super) fn fixed(mode: Mode, ty: Type, base: Base, offset: u32) -> Self {
        Self {
            mode,
            ty,
            base,
            flags: Flags::NONE,
            dynamic: None,
            constant: offset.into(),
            align: MAX_ALIGN,
            phase: offset,
            matrices: MatrixLayout::default(),
            component_stride: None,
        }
    }

    /// Undoes [`Address::pack`].
    pub(super) fn unpack(b: &mut Builder<'_>, pointer: PointerType, packed: Value) -> Self {
        let (base, offset) = match pointer.mode {
            Mode::Ubo | Mode::Ssbo => (Base::Buffer(b.extract(packed, 0)), b.extract(packed, 1)),
            _ => (Base::None, packed),
        };
        // Each invocation may have picked another buffer.
        let flags = Flags::NON_UNIFORM.when(matches!(base, Base::Buffer(_)));
        let start = Self::fixed(pointer.mode, pointer.pointee, base, 0);
        Self {
            dynamic: Some(offset),
            align: 1,
            flags,
            ..start
        }
    }

    /// The address as one value, of the mode's [`packed_type`].
    pub(super) fn pack(&self, b: &mut Builder<'_>) -> Result<Value, PassError> {
        let offset = self.offset(b);
        match self.base {
            Base::None => Ok(offset),
            Base::Buffer(buffer) => Ok(b.vector(&[buffer, offset])),
            _ => Err(super::not_inlined()),
        }
    }

    /// The same address, seen as holding type `ty`.
    pub(super) fn holding(self, ty: Type) -> Self {
        if ty == self.ty {
            return self;
        }
        Self {
            ty,
            matrices: MatrixLayout::default(),
            component_stride: None,
            ..self
        }
    }

    fn offset_type(&self) -> Type {
        if self.mode == Mode::Global {
            Type::U64
        } else {
            Type::U32
        }
    }

    /// The offset in bytes, or the address.
    pub(super) fn offset(&self, b: &mut Builder<'_>) -> Value {
        let constant = b.imm_int(self.offset_type(), self.constant as i64);
        match self.dynamic {
            Some(dynamic) if self.constant == 0 => dynamic,
            Some(dynamic) => b.iadd(dynamic, constant),
            None => constant,
        }
    }

    pub(super) fn alignment(&self) -> Align {
        Align::bytes(self.align | self.phase)
    }

    /// The same address, of which the source promises this alignment.
    pub(super) fn promised(self, align: Align) -> Self {
        match align.get().filter(|_| align > self.alignment()) {
            Some(align) => Self {
                align: align.min(MAX_ALIGN),
                phase: 0,
                ..self
            },
            None => self,
        }
    }

    /// Whether a vector's components follow each other without a gap.
    pub(super) fn is_contiguous(&self) -> bool {
        self.ty.is_scalar()
            || self
                .component_stride
                .is_none_or(|s| s == component_bytes(self.ty))
    }

    pub(super) fn is_row_major_matrix(&self) -> bool {
        self.ty.is_matrix() && matrix_strides(self.ty, self.matrices).1 != component_bytes(self.ty)
    }

    /// A row of a row-major matrix, as a vector.
    pub(super) fn row(&self, index: u32) -> Self {
        let stride = matrix_strides(self.ty, self.matrices).1;
        let row = Self {
            ty: self.ty.with_components(self.ty.columns()),
            ..*self
        };
        row.plus(u64::from(index) * u64::from(stride))
    }

    fn plus(self, bytes: u64) -> Self {
        let phase = self.phase.wrapping_add(bytes as u32);
        Self {
            constant: self.constant.wrapping_add(bytes),
            phase,
            ..self
        }
    }

    /// The address `index` times `stride` further on. An index is signed.
    fn stepped(self, b: &mut Builder<'_>, index: Value, stride: u32) -> Self {
        if let Some((bits, scalar)) = b.const_bits(index).zip(b.ty(index).scalar()) {
            return self.plus(scalar.sign_extend(bits).wrapping_mul(stride.into()) as u64);
        }
        let index = resized(b, index, self.offset_type());
        let scaled = b.imul_imm(index, stride);
        let dynamic = Some(self.dynamic.map_or(scaled, |outer| b.iadd(outer, scaled)));
        Self {
            dynamic,
            align: 1 << (self.align | stride).trailing_zeros(),
            ..self
        }
    }

    /// Part `index`: a member of a struct, and otherwise an element.
    pub(super) fn part(
        self,
        b: &mut Builder<'_>,
        layouts: &mut Layouts,
        index: u32,
    ) -> Result<Self, PassError> {
        let Some(member) = b
            .as_struct(self.ty)
            .map(|decl| decl.members[index as usize])
        else {
            let index = b.imm_u32(index);
            return self.element(b, layouts, index);
        };
        let offset = layouts.member_offset(b, self.ty, index)?;
        let matrices = MatrixLayout::of(&member.attrs);
        Ok(Self {
            ty: member.ty,
            matrices,
            ..self
        }
        .plus(offset.into()))
    }

    pub(super) fn element(
        self,
        b: &mut Builder<'_>,
        layouts: &mut Layouts,
        index: Value,
    ) -> Result<Self, PassError> {
        let mut element = Self {
            ty: b.element_type(self.ty).expect("an element"),
            ..self
        };
        if let Some(buffer) = self.as_descriptors(b) {
            return element.other_buffer(b, buffer, index);
        }
        let stride = if self.ty.is_matrix() {
            let (column, component) = matrix_strides(self.ty, self.matrices);
            element.component_stride = Some(component);
            column
        } else if self.ty.is_vector() {
            self.component_stride.unwrap_or(component_bytes(self.ty))
        } else {
            layouts.array_stride(b, self.ty, self.matrices)?
        };
        Ok(element.stepped(b, index, stride))
    }

    /// The address `count` pointer strides on.
    pub(super) fn sibling(
        self,
        b: &mut Builder<'_>,
        layouts: &mut Layouts,
        count: Value,
        stride: Option<u32>,
    ) -> Result<Self, PassError> {
        if let Some(buffer) = self.as_descriptors(b) {
            return self.other_buffer(b, buffer, count);
        }
        let array = b.array_type(self.ty, ir_core::Length::Runtime, stride);
        let stride = layouts.array_stride(b, array, self.matrices)?;
        Ok(self.stepped(b, count, stride))
    }

    /// The first buffer, if this is a whole block or an array of them.
    fn as_descriptors(&self, shader: &Shader) -> Option<Value> {
        let Base::Buffer(buffer) = self.base else {
            return None;
        };
        let block = shader.as_struct(shader.without_arrays(self.ty))?;
        block
            .attrs
            .has(Qualifiers::BLOCK | Qualifiers::BUFFER_BLOCK)
            .then_some(buffer)
    }

    fn other_buffer(
        self,
        b: &mut Builder<'_>,
        buffer: Value,
        index: Value,
    ) -> Result<Self, PassError> {
        let flags = self.flags | (b.flags(index) & Flags::NON_UNIFORM);
        let (mut delta, mut ty) = (resized(b, index, Type::U32), self.ty);
        while let Some(array) = b.as_array(ty) {
            let count = b.part_count(ty).ok_or_else(unknown_size)?;
            (delta, ty) = (b.imul_imm(delta, count), array.element);
        }
        let outer = b.use_flags(flags);
        let buffer = match b.intrinsic::<VulkanResourceIndex>(buffer) {
            Some(first) => {
                let is_first = b.const_u32(first.element) == Some(0);
                let element = if is_first {
                    delta
                } else {
                    b.iadd(first.element, delta)
                };
                b.emit(Type::U32, VulkanResourceIndex { element, ..first })
            }
            None => {
                let kind = buffer_kind(self.mode);
                b.emit(
                    Type::U32,
                    VulkanResourceReindex {
                        buffer,
                        delta,
                        kind,
                    },
                )
            }
        };
        b.use_flags(outer);
        Ok(Self {
            base: Base::Buffer(buffer),
            flags,
            ..self
        })
    }
}

/// A signed index as the unsigned type `ty`.
fn resized(b: &mut Builder<'_>, index: Value, ty: Type) -> Value {
    if b.ty(index).scalar().map(Scalar::unsigned) == ty.scalar() {
        b.bitcast(index, ty)
    } else {
        b.alu_as(AluOp::S2S, ty, &[index])
    }
}
