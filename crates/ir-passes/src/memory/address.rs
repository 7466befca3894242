//! What a deref becomes: a buffer and an offset, an offset, or an address.

use ir_builder::{Builder, PassError};
use ir_core::intrinsics::{Align, BufferKind, VulkanResourceIndex, VulkanResourceReindex};
use ir_core::{AluOp, Flags, Length, Mode, PointerType, Qualifiers, Scalar, Shader, Type, Value};

use super::layout::{Layouts, MAX_ALIGN, MatrixLayout, component_bytes, unknown_size};

/// What an offset counts from, besides the memory that the mode names.
#[derive(Clone, Copy, Debug)]
pub(super) enum Base {
    /// The mode says it all, as for shared memory.
    None,
    /// The index of a uniform or storage buffer.
    Buffer(Value),
    /// The binding of a buffer of atomic counters.
    Counters(u32),
    /// The offset and size of a loose uniform, in bytes.
    Uniform { base: u32, range: u32 },
}

/// Where a deref points: `dynamic + constant` bytes past `base`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Address {
    pub(super) mode: Mode,
    /// What lies there.
    pub(super) ty: Type,
    pub(super) base: Base,
    /// `NON_UNIFORM`, if the buffer may differ between invocations.
    pub(super) flags: Flags,
    dynamic: Option<Value>,
    /// This is added last, so that a backend can move it into an instruction's immediate offset.
    constant: u64,
    /// The address is `phase` past a multiple of `align`.
    align: u32,
    phase: u32,
    /// From the innermost member on the way here.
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

/// The packed form of a null pointer. Only global memory has nothing at 0.
pub(super) fn packed_null(b: &mut Builder<'_>, mode: Mode) -> Value {
    let nowhere = b.imm_u32(u32::MAX);
    match mode {
        Mode::Global => b.zero(Type::U64),
        Mode::Ubo | Mode::Ssbo => {
            let buffer = b.imm_u32(0);
            b.vector(&[buffer, nowhere])
        }
        _ => nowhere,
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
        let mut address = Self::fixed(pointer.mode, pointer.pointee, Base::None, 0);
        address.align = 1;
        if matches!(pointer.mode, Mode::Ubo | Mode::Ssbo) {
            address.base = Base::Buffer(b.extract(packed, 0));
            address.dynamic = Some(b.extract(packed, 1));
            // Each invocation may have picked another buffer.
            address.flags = Flags::NON_UNIFORM;
        } else {
            address.dynamic = Some(packed);
        }
        address
    }

    /// The address as one value, of the mode's [`packed_type`].
    pub(super) fn pack(&self, b: &mut Builder<'_>) -> Result<Value, PassError> {
        let offset = self.offset(b);
        match self.base {
            Base::None => Ok(offset),
            Base::Buffer(buffer) => Ok(b.vector(&[buffer, offset])),
            Base::Counters(_) | Base::Uniform { .. } => Err(super::not_inlined()),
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

    /// The largest power of two that is known to divide the address.
    pub(super) fn alignment(&self) -> Align {
        Align::bytes(self.align | self.phase)
    }

    /// The same address, which the source says is a multiple of `promised`.
    pub(super) fn with_promised_alignment(mut self, promised: Align) -> Self {
        if promised > self.alignment()
            && let Some(bytes) = promised.get()
        {
            self.align = bytes.min(MAX_ALIGN);
            self.phase = 0;
        }
        self
    }

    /// Whether it holds a scalar, or a vector whose components follow each other without a gap.
    pub(super) fn is_one_access(&self) -> bool {
        let is_dense = |stride| stride == component_bytes(self.ty);
        self.ty.is_scalar() || (self.ty.is_vector() && self.component_stride.is_none_or(is_dense))
    }

    pub(super) fn is_row_major_matrix(&self) -> bool {
        self.ty.is_matrix() && self.matrices.strides(self.ty).row != component_bytes(self.ty)
    }

    /// A row of a row-major matrix, as a vector.
    pub(super) fn row(&self, index: u32) -> Self {
        let stride = self.matrices.strides(self.ty).row;
        let first_row = Self {
            ty: self.ty.with_components(self.ty.columns()),
            ..*self
        };
        first_row.plus(u64::from(index) * u64::from(stride))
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
        if let Some(bits) = b.const_bits(index)
            && let Some(scalar) = b.ty(index).scalar()
        {
            let bytes = scalar.sign_extend(bits).wrapping_mul(stride.into());
            return self.plus(bytes as u64);
        }
        let index = resized(b, index, self.offset_type());
        let scaled = b.imul_imm(index, stride);
        let dynamic = Some(self.dynamic.map_or(scaled, |outer| b.iadd(outer, scaled)));
        // The largest power of two that divides both the old alignment and the stride.
        let align = 1 << (self.align | stride).trailing_zeros();
        Self {
            dynamic,
            align,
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
        let Some(decl) = b.as_struct(self.ty) else {
            let index = b.imm_u32(index);
            return self.element(b, layouts, index);
        };
        let member = decl.members[index as usize];
        let offset = layouts.member_offset(b, self.ty, index)?;
        let start = Self {
            ty: member.ty,
            matrices: MatrixLayout::of(&member.attrs),
            ..self
        };
        Ok(start.plus(offset.into()))
    }

    /// An element of an array, a column of a matrix, or a component of a vector.
    pub(super) fn element(
        self,
        b: &mut Builder<'_>,
        layouts: &mut Layouts,
        index: Value,
    ) -> Result<Self, PassError> {
        let mut element = Self {
            ty: b
                .element_type(self.ty)
                .expect("the validator checks what is indexed"),
            ..self
        };
        if let Some(buffer) = self.as_whole_buffer(b) {
            return element.other_buffer(b, buffer, index);
        }
        let stride = if self.ty.is_matrix() {
            let strides = self.matrices.strides(self.ty);
            element.component_stride = Some(strides.row);
            strides.column
        } else if self.ty.is_vector() {
            self.component_stride.unwrap_or(component_bytes(self.ty))
        } else {
            layouts.array_stride(b, self.ty, self.matrices)?
        };
        Ok(element.stepped(b, index, stride))
    }

    /// The value `count` places on, as if this were an element of an array with that `stride`.
    pub(super) fn sibling(
        self,
        b: &mut Builder<'_>,
        layouts: &mut Layouts,
        count: Value,
        stride: Option<u32>,
    ) -> Result<Self, PassError> {
        if let Some(buffer) = self.as_whole_buffer(b) {
            return self.other_buffer(b, buffer, count);
        }
        let array = b.array_type(self.ty, Length::Runtime, stride);
        let stride = layouts.array_stride(b, array, self.matrices)?;
        Ok(self.stepped(b, count, stride))
    }

    /// The buffer's index, if this is a whole block or an array of them. An index into such an array
    /// picks another descriptor, and not another offset.
    fn as_whole_buffer(&self, shader: &Shader) -> Option<Value> {
        let Base::Buffer(buffer) = self.base else {
            return None;
        };
        let block = shader.as_struct(shader.without_arrays(self.ty))?;
        block
            .attrs
            .has(Qualifiers::BLOCK | Qualifiers::BUFFER_BLOCK)
            .then_some(buffer)
    }

    /// What lies `index` values of this type past `buffer`, in an array of descriptors.
    fn other_buffer(
        self,
        b: &mut Builder<'_>,
        buffer: Value,
        index: Value,
    ) -> Result<Self, PassError> {
        let flags = self.flags | (b.flags(index) & Flags::NON_UNIFORM);
        // Arrays of arrays of blocks are one flat array of descriptors.
        let mut delta = resized(b, index, Type::U32);
        let mut ty = self.ty;
        while let Some(array) = b.as_array(ty) {
            let count = b.part_count(ty).ok_or_else(unknown_size)?;
            delta = b.imul_imm(delta, count);
            ty = array.element;
        }
        let outer_flags = b.use_flags(flags);
        let other = if let Some(first) = b.intrinsic::<VulkanResourceIndex>(buffer) {
            let element = match b.const_u32(first.element) {
                Some(0) => delta,
                _ => b.iadd(first.element, delta),
            };
            b.emit(Type::U32, VulkanResourceIndex { element, ..first })
        } else {
            // The buffer came in a packed pointer, so its set and binding are not known.
            let kind = buffer_kind(self.mode);
            let reindex = VulkanResourceReindex {
                buffer,
                delta,
                kind,
            };
            b.emit(Type::U32, reindex)
        };
        b.use_flags(outer_flags);
        Ok(Self {
            base: Base::Buffer(other),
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
