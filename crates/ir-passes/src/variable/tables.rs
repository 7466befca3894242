//! Constant tables as the shader's constant data.
//!
//! A table in a private variable takes registers or scratch memory in every invocation, and code to
//! fill them. As constant data it is one copy in memory, which the driver uploads with the code.
//!
//! ```text
//! %w = load (element @weights, %i)     =>     %w = load_constant_data (%i * 4 + base)
//! ```

use ir_builder::{Builder, Progress, Rewrite, rewrite};
use ir_core::intrinsics::{Align, Load, LoadConstantData};
use ir_core::{Op, Scalar, Shader, Table, Type, TypeKind, Value, Values, Variable};

use super::privates::{Privates, private_variables};
use crate::analysis::parts::leaf_count_is_within;

/// The most leaves in one table. A leaf has 128 bytes at most, so sizes fit in a `u32`.
const MAX_LEAVES: u32 = 1 << 20;
/// The most bytes of constant data in all.
const MAX_BYTES: usize = 1 << 28;
/// Each table starts at a multiple of this many bytes.
const TABLE_ALIGN: usize = 16;

/// Moves each initialised private variable that is never written, and has at least `min_bytes`, to
/// [`Storage::constant_data`](ir_core::Storage::constant_data). The optimiser makes such variables
/// of locals that only hold a constant.
///
/// Components are aligned to their own size, and a `bool` takes four bytes.
#[tracing::instrument(level = "debug", skip_all)]
pub fn large_constants_to_data(shader: &mut Shader, min_bytes: u32) -> Progress {
    let privates = Privates::find(shader);
    let mut layouts = Layouts::default();
    // For each variable that moves, its offset in the data.
    let mut bases = Table::<Variable, Option<u32>>::new();
    let mut data = std::mem::take(&mut shader.storage.constant_data);
    for variable in private_variables(shader) {
        let usage = privates.usage[variable];
        let ty = shader[variable].ty();
        if let Some(contents) = shader[variable].initializer
            && !usage.escapes
            && !usage.written
            && leaf_count_is_within(shader, ty, MAX_LEAVES)
            && let Some(size) = layouts.lay_out(shader, ty).map(|layout| layout.size)
            && size >= min_bytes
        {
            bases[variable] = layouts.append(shader, shader.resolve(contents), size, &mut data);
        }
    }
    shader.storage.constant_data = data;

    rewrite(shader, |b, Load { pointer, .. }| {
        let path = b.deref_path(pointer);
        let Some(base) = b.as_variable(path.root).and_then(|table| bases[table]) else {
            return Rewrite::Keep;
        };
        let mut offset = b.imm_u32(base);
        for &step in &path.steps {
            offset = layouts.add_step(b, offset, step);
        }
        Rewrite::Value(layouts.load(b, b.current_type(), offset))
    });
    for usage in privates.uses {
        if bases[usage.variable].is_some() {
            shader.remove(usage.inst);
        }
    }
    let removed_any = shader.retain_variables(|_, variable| bases[variable].is_none());
    removed_any.into()
}

/// How a type lies in constant data, in bytes.
struct Layout {
    size: u32,
    align: u32,
    /// Empty, unless it is a struct.
    member_offsets: Vec<u32>,
}

/// The types that have been laid out.
#[derive(Default)]
struct Layouts(Table<Type, Option<Layout>>);

/// The scalar that stands for `scalar` in memory, which has no booleans.
fn stored_as(scalar: Scalar) -> Scalar {
    match scalar {
        Scalar::Bool => Scalar::U32,
        _ => scalar,
    }
}

fn stored_bytes(scalar: Scalar) -> u32 {
    stored_as(scalar).bits() / u8::BITS
}

impl Layouts {
    /// Lays out `ty` and its parts, unless it holds something other than numbers.
    fn lay_out(&mut self, shader: &Shader, ty: Type) -> Option<&Layout> {
        if self.0[ty].is_none() {
            self.0[ty] = Some(self.compute(shader, ty)?);
        }
        self.0[ty].as_ref()
    }

    fn compute(&mut self, shader: &Shader, ty: Type) -> Option<Layout> {
        let mut layout = Layout {
            size: 0,
            align: 1,
            member_offsets: Vec::new(),
        };
        match shader.kind(ty) {
            TypeKind::Scalar(scalar) => {
                layout.size = stored_bytes(scalar);
                layout.align = layout.size;
            }
            TypeKind::Struct(handle) => {
                for member in &shader[handle].members {
                    let member = self.lay_out(shader, member.ty)?;
                    let offset = layout.size.next_multiple_of(member.align);
                    layout.member_offsets.push(offset);
                    layout.size = offset + member.size;
                    layout.align = layout.align.max(member.align);
                }
                layout.size = layout.size.next_multiple_of(layout.align);
            }
            _ => {
                let element = self.lay_out(shader, shader.element_type(ty)?)?;
                layout.size = element.size * shader.part_count(ty)?;
                layout.align = element.align;
            }
        }
        Some(layout)
    }

    /// The offset of part `index` in `ty`, which has been laid out.
    fn part_offset(&self, shader: &Shader, ty: Type, index: u32) -> u32 {
        let layout_of = |ty: Type| self.0[ty].as_ref().expect("a type that was laid out");
        match shader.element_type(ty) {
            Some(element) => layout_of(element).size.wrapping_mul(index),
            None => layout_of(ty).member_offsets[index as usize],
        }
    }

    /// Adds a table of `size` bytes to `data`, and returns its offset. It is left out if there is no
    /// room, or if it depends on a specialisation constant.
    fn append(&self, shader: &Shader, table: Value, size: u32, data: &mut Vec<u8>) -> Option<u32> {
        let old_length = data.len();
        let base = old_length.next_multiple_of(TABLE_ALIGN);
        let new_length = base + size as usize;
        if new_length > MAX_BYTES {
            return None;
        }
        data.resize(new_length, 0);
        if self.write(shader, table, &mut data[base..]).is_none() {
            data.truncate(old_length);
            return None;
        }
        Some(base as u32)
    }

    /// Writes a value into zeroed bytes, unless it depends on a specialisation constant.
    fn write(&self, shader: &Shader, value: Value, bytes: &mut [u8]) -> Option<()> {
        let ty = shader.ty(value);
        match shader.op(value) {
            Op::Null | Op::Undef => {}
            Op::Composite => {
                for (index, part) in (0..).zip(shader.srcs(value)) {
                    let offset = self.part_offset(shader, ty, index) as usize;
                    self.write(shader, part, &mut bytes[offset..])?;
                }
            }
            _ => {
                let bits = shader.const_bits(value)?;
                let count = stored_bytes(ty.scalar()?) as usize;
                bytes[..count].copy_from_slice(&bits.to_le_bytes()[..count]);
            }
        }
        Some(())
    }

    /// `offset`, moved on by the deref `step`.
    fn add_step(&self, b: &mut Builder<'_>, offset: Value, step: Value) -> Value {
        let whole = b
            .pointee(b.src(step, 0))
            .expect("a step starts from a deref");
        if let Op::Member(index) = b.op(step) {
            let distance = self.part_offset(b, whole, index);
            return b.iadd_imm(offset, distance);
        }
        let stride = self.part_offset(b, whole, 1);
        let index = b.src(step, 1);
        let index = b.convert(index, Scalar::U32);
        let distance = b.imul_imm(index, stride);
        b.iadd(distance, offset)
    }

    /// Loads a `ty` from `offset`, one scalar or vector at a time.
    fn load(&self, b: &mut Builder<'_>, ty: Type, offset: Value) -> Value {
        if ty.is_scalar_or_vector() {
            return load_scalar_or_vector(b, ty, offset);
        }
        let mut parts = Values::new();
        for index in 0..b.part_count(ty).expect("a type with a layout has parts") {
            let distance = self.part_offset(b, ty, index);
            let part_offset = b.iadd_imm(offset, distance);
            let part_type = b.part_type(ty, index).expect("a part in range");
            parts.push(self.load(b, part_type, part_offset));
        }
        b.construct(ty, &parts)
    }
}

fn load_scalar_or_vector(b: &mut Builder<'_>, ty: Type, offset: Value) -> Value {
    let scalar = ty.scalar().expect("a scalar or a vector");
    let stored_type = ty.with_scalar(stored_as(scalar));
    let align = Align::bytes(stored_bytes(scalar));
    let stored = b.emit(stored_type, LoadConstantData { offset, align });
    if scalar != Scalar::Bool {
        return stored;
    }
    let zero = b.zero(stored_type);
    b.ine(stored, zero)
}
