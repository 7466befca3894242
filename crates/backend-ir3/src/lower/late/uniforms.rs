//! Loads from uniform buffers by vec4.
//!
//! `ldc` takes the number of a vec4, and encodes which of its dwords to load. So an offset is split
//! into whole vec4s and a constant remainder, and a load that crosses into the next vec4 becomes two:
//!
//! ```text
//! %v: f32x2 = load_ubo %buffer, %i × 32 + 12    =>    load_ubo_vec4_ir3 %buffer, %i × 2, component=3
//!                                                     load_ubo_vec4_ir3 %buffer, %i × 2 + 1
//! ```
//!
//! Where the remainder is not known, each dword is selected from its whole vec4.

use ir_builder::Builder;
use ir_core::intrinsics::Align;
use ir_core::{AluOp, Op, Shader, Type, Value, Values};

use crate::hardware::{DWORD_BYTES, VEC4_BYTES, VEC4_DWORDS, limits};
use crate::intrinsics::LoadUboVec4Ir3;
use crate::lower::small_product;

/// How many sums deep an offset is taken apart.
const SUM_DEPTH: u32 = 4;

/// The value of the current instruction, which loads dwords from `offset` bytes into `buffer`.
pub(super) fn load(
    b: &mut Builder<'_>,
    buffer: Value,
    offset: Value,
    align: Align,
    is_robust: bool,
) -> Value {
    let ty = b.current_type();
    let is_aligned = align.get().is_some_and(|bytes| bytes >= VEC4_BYTES);
    let mut split = SplitOffset::default();
    let (first_vec4, remainder) = if split.add(b, offset, SUM_DEPTH).is_some() {
        (split.whole_vec4s(b, is_robust), split.bytes % VEC4_BYTES)
    } else if is_aligned {
        (b.ushr_imm(offset, VEC4_BYTES.ilog2()), 0)
    } else {
        let dwords: Values = (0..ty.components())
            .map(|dword| {
                let offset = b.iadd_imm(offset, DWORD_BYTES * dword);
                load_anywhere(b, ty, buffer, offset)
            })
            .collect();
        return b.vector(&dwords);
    };

    let mut dwords = Values::new();
    let mut next = remainder / DWORD_BYTES;
    let end = next + ty.components();
    while next < end {
        let component = next % VEC4_DWORDS;
        let count = (end - next).min(VEC4_DWORDS - component);
        let offset = b.iadd_imm(first_vec4, next / VEC4_DWORDS);
        let part = b.emit(
            ty.with_components(count),
            LoadUboVec4Ir3 {
                buffer,
                offset,
                component,
            },
        );
        if count == ty.components() {
            return part;
        }
        dwords.extend(b.components(part).iter().copied());
        next += count;
    }
    b.vector(&dwords)
}

/// One component of `ty`, from any offset.
fn load_anywhere(b: &mut Builder<'_>, ty: Type, buffer: Value, byte: Value) -> Value {
    let offset = b.ushr_imm(byte, VEC4_BYTES.ilog2());
    let vec4 = b.emit(
        ty.with_components(VEC4_DWORDS),
        LoadUboVec4Ir3 {
            buffer,
            offset,
            component: 0,
        },
    );
    let dwords = b.components(vec4);
    let [is_odd, is_high] = [DWORD_BYTES, 2 * DWORD_BYTES].map(|bit| {
        let masked = b.iand_imm(byte, bit);
        b.ine_imm(masked, 0)
    });
    let low = b.select(is_odd, dwords[1], dwords[0]);
    let high = b.select(is_odd, dwords[3], dwords[2]);
    b.select(is_high, high, low)
}

/// An offset as a sum of indices that step by whole vec4s, and a constant.
#[derive(Default)]
struct SplitOffset {
    /// Each index, with the vec4s that it steps by.
    terms: Vec<(Value, u32)>,
    bytes: u32,
}

impl SplitOffset {
    /// Adds the terms of `offset`, unless it has another form.
    fn add(&mut self, shader: &Shader, offset: Value, depth: u32) -> Option<()> {
        if let Some(bytes) = shader.const_u32(offset) {
            self.bytes = self.bytes.wrapping_add(bytes);
            return Some(());
        }
        let step = match shader.op(offset) {
            Op::Alu(AluOp::IAdd) => {
                let deeper = depth.checked_sub(1)?;
                return shader
                    .srcs(offset)
                    .try_for_each(|term| self.add(shader, term, deeper));
            }
            Op::Alu(AluOp::IMul) => shader.const_u32(shader.src(offset, 1))?,
            Op::Alu(AluOp::IShl) => 1u32.checked_shl(shader.const_u32(shader.src(offset, 1))?)?,
            _ => return None,
        };
        let is_plausible =
            step.is_multiple_of(VEC4_BYTES) && (1..=limits::UBO_BYTES).contains(&step);
        is_plausible.then(|| self.terms.push((shader.src(offset, 0), step / VEC4_BYTES)))
    }

    /// An index that is inside the buffer is small. Only a robust load cares what a large one gives.
    fn whole_vec4s(&self, b: &mut Builder<'_>, is_robust: bool) -> Value {
        // The constant may be negative, if the optimiser has moved it out of an index.
        let constant = (self.bytes as i32 >> VEC4_BYTES.ilog2()) as u32;
        let mut sum = None;
        for &(index, step) in &self.terms {
            let index = b.bitcast(index, Type::U32);
            let factor = b.imm_u32(step);
            let term = match step {
                _ if step.is_power_of_two() => b.ishl_imm(index, step.ilog2()),
                _ if is_robust => b.imul(index, factor),
                _ => small_product(b, index, factor),
            };
            sum = Some(sum.map_or(term, |others| b.iadd(others, term)));
        }
        match sum {
            Some(sum) => b.iadd_imm(sum, constant),
            None => b.imm_u32(constant),
        }
    }
}
