//! Constant tables as the shader's constant data.

use ir_builder::{Builder, Progress, Rewrite, rewrite};
use ir_core::intrinsics::{Align, Load, LoadConstantData};
use ir_core::{Mode, Op, Scalar, Shader, Table, Type, TypeKind, Value, Values, Variable};

use super::globals::Privates;
use crate::analysis::parts::leaf_count_is_within;

/// The most leaves in one table, and the most bytes in all.
const MAX_LEAVES: u32 = 1 << 20;
const MAX_BYTES: usize = 1 << 28;

/// Moves each initialised private variable that is never written, and has at least `min_bytes`, to
/// [`Storage::constant_data`](ir_core::Storage::constant_data). The optimiser makes such variables
/// of locals that only hold a constant.
///
/// Components are aligned to their own size, and a `bool` takes four bytes.
#[tracing::instrument(level = "debug", skip_all)]
pub fn large_constants_to_data(shader: &mut Shader, min_bytes: u32) -> Progress {
    let privates = Privates::find(shader);
    let (mut layouts, mut bases) = (Layouts::default(), Table::<Variable, Option<u32>>::new());
    let mut data = std::mem::take(&mut shader.storage.constant_data);
    for variable in shader
        .variables()
        .filter(|&it| shader[it].mode() == Mode::Private)
    {
        let (users, ty) = (privates.users[variable], shader[variable].ty());
        let Some(value) = shader[variable].initializer else {
            continue;
        };
        if users.escapes || users.written || !leaf_count_is_within(shader, ty, MAX_LEAVES) {
            continue;
        }
        let size = layouts.get(shader, ty).map(|layout| layout.size);
        let Some(size) = size.filter(|&size| size >= min_bytes) else {
            continue;
        };
        let (before, base) = (data.len(), data.len().next_multiple_of(16));
        if base + size as usize <= MAX_BYTES {
            data.resize(base + size as usize, 0);
            match layouts.write(shader, shader.resolve(value), &mut data[base..]) {
                Some(()) => bases[variable] = Some(base as u32),
                None => data.truncate(before),
            }
        }
    }
    shader.storage.constant_data = data;
    rewrite(shader, |b, Load { pointer, .. }| {
        let path = b.deref_path(pointer);
        let Some(base) = b.as_variable(path.root).and_then(|it| bases[it]) else {
            return Rewrite::Keep;
        };
        let start = b.imm_u32(base);
        let offset = path
            .steps
            .iter()
            .fold(start, |at, &step| layouts.step(b, at, step));
        Rewrite::Value(layouts.load(b, b.current_type(), offset))
    });
    for (step, _) in privates
        .uses
        .into_iter()
        .filter(|&(_, it)| bases[it].is_some())
    {
        shader.remove(step.inst());
    }
    shader
        .retain_variables(|_, variable| bases[variable].is_none())
        .into()
}

struct Layout {
    size: u32,
    align: u32,
    /// The offsets of a struct's members.
    members: Vec<u32>,
}

#[derive(Default)]
struct Layouts(Table<Type, Option<Layout>>);

fn bytes_of(scalar: Scalar) -> u32 {
    if scalar == Scalar::Bool {
        4
    } else {
        scalar.bits() / 8
    }
}

impl Layouts {
    fn get(&mut self, shader: &Shader, ty: Type) -> Option<&Layout> {
        if self.0[ty].is_none() {
            self.0[ty] = Some(self.compute(shader, ty)?);
        }
        self.0[ty].as_ref()
    }

    fn compute(&mut self, shader: &Shader, ty: Type) -> Option<Layout> {
        let (mut size, mut align, mut members) = (0u32, 1, Vec::new());
        match shader.kind(ty) {
            TypeKind::Scalar(scalar) => (size, align) = (bytes_of(scalar), bytes_of(scalar)),
            TypeKind::Struct(handle) => {
                for member in &shader[handle].members {
                    let layout = self.get(shader, member.ty)?;
                    size = size.next_multiple_of(layout.align);
                    members.push(size);
                    (size, align) = (size + layout.size, align.max(layout.align));
                }
            }
            _ => {
                let element = self.get(shader, shader.element_type(ty)?)?;
                (size, align) = (element.size * shader.part_count(ty)?, element.align);
            }
        }
        Some(Layout {
            size: size.next_multiple_of(align),
            align,
            members,
        })
    }

    /// The offset of a part of a type that has a layout.
    fn offset(&self, shader: &Shader, ty: Type, part: u32) -> u32 {
        let of = |ty: Type| self.0[ty].as_ref().expect("a type that was laid out");
        match shader.element_type(ty) {
            Some(element) => of(element).size.wrapping_mul(part),
            None => of(ty).members[part as usize],
        }
    }

    /// Writes a value into zeroed bytes, unless it waits for specialisation.
    fn write(&self, shader: &Shader, value: Value, bytes: &mut [u8]) -> Option<()> {
        let ty = shader.ty(value);
        match shader.op(value) {
            Op::Null | Op::Undef => {}
            Op::Composite => {
                for (part, src) in (0..).zip(shader.srcs(value)) {
                    self.write(
                        shader,
                        src,
                        &mut bytes[self.offset(shader, ty, part) as usize..],
                    )?;
                }
            }
            _ => {
                let (bits, count) = (shader.const_bits(value)?, bytes_of(ty.scalar()?) as usize);
                bytes[..count].copy_from_slice(&bits.to_le_bytes()[..count]);
            }
        }
        Some(())
    }

    fn step(&self, b: &mut Builder<'_>, offset: Value, step: Value) -> Value {
        let whole = b
            .pointee(b.src(step, 0))
            .expect("a step starts from a deref");
        if let Op::Member(index) = b.op(step) {
            let distance = self.offset(b, whole, index);
            return b.iadd_imm(offset, distance);
        }
        let (index, stride) = (b.src(step, 1), self.offset(b, whole, 1));
        let index = b.convert(index, Scalar::U32);
        let distance = b.imul_imm(index, stride);
        b.iadd(distance, offset)
    }

    fn load(&self, b: &mut Builder<'_>, ty: Type, offset: Value) -> Value {
        if let Some(scalar) = ty.scalar().filter(|_| ty.is_scalar_or_vector()) {
            let load = LoadConstantData {
                offset,
                align: Align::bytes(bytes_of(scalar)),
            };
            if scalar != Scalar::Bool {
                return b.emit(ty, load);
            }
            let words = ty.with_scalar(Scalar::U32);
            let (bits, zero) = (b.emit(words, load), b.zero(words));
            return b.ine(bits, zero);
        }
        let parts = (0..b.part_count(ty).unwrap_or(0)).filter_map(|part| {
            let distance = self.offset(b, ty, part);
            let at = b.iadd_imm(offset, distance);
            Some(self.load(b, b.part_type(ty, part)?, at))
        });
        let parts: Values = parts.collect();
        b.construct(ty, &parts)
    }
}
