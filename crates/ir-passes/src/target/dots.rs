//! Expands the forms of `packed_dot` that a GPU lacks.
//!
//! GPUs differ in which they have: NVIDIA's instruction takes bytes and cannot saturate, and AMD's on
//! GFX10 mixes no signed bytes with unsigned ones.

use ir_builder::{Builder, Progress, Rewrite, Signedness, rewrite};
use ir_core::intrinsics::{DotPacking, PackedDot};
use ir_core::{AluOp, Inst, Scalar, Shader, Type, Value};

/// Replaces each `packed_dot` that `has_form` refuses. If only saturation is missing, the target's
/// own instruction still makes the product.
#[tracing::instrument(level = "debug", skip_all)]
pub fn lower_packed_dots(
    shader: &mut Shader,
    has_form: impl Fn(&Shader, Inst) -> bool,
) -> Progress {
    rewrite(shader, |b, dot: PackedDot| {
        if has_form(b, b.current()) {
            return Rewrite::Keep;
        }
        let (bits, signs) = lanes_of(dot.packing);
        let sum = b.bitcast(dot.sum, Type::U32);
        if !dot.saturate {
            let products = products(b, dot);
            return Rewrite::Value(
                products
                    .into_iter()
                    .fold(sum, |sum, term| b.iadd(sum, term)),
            );
        }
        if dot.packing == DotPacking::U16 {
            // The two products can pass 32 bits together, but no term is negative.
            let products = products(b, dot).into_iter();
            return Rewrite::Value(
                products.fold(sum, |sum, term| b.add_saturated(sum, term, signs[0])),
            );
        }

        let product = wrapping_product(b, dot, &has_form);
        if bits == 8 {
            return Rewrite::Value(b.add_saturated(sum, product, signs[0]));
        }
        // Of signed halves, only twice -32768 squared wraps. It is added as 2^31 - 1, and then 1.
        let has_wrapped = b.ieq_imm(product, 1 << 31);
        let excess = b.convert(has_wrapped, Scalar::U32);
        let most = b.isub(product, excess);
        let partial = b.add_saturated(sum, most, Signedness::Signed);
        Rewrite::Value(b.add_saturated(partial, excess, Signedness::Signed))
    })
}

/// The width of each number, and how those of `a` and of `b` are read.
fn lanes_of(packing: DotPacking) -> (u32, [Signedness; 2]) {
    use Signedness::{Signed, Unsigned};
    match packing {
        DotPacking::U8 => (8, [Unsigned, Unsigned]),
        DotPacking::S8 => (8, [Signed, Signed]),
        DotPacking::S8U8 => (8, [Signed, Unsigned]),
        DotPacking::U16 => (16, [Unsigned, Unsigned]),
        DotPacking::S16 => (16, [Signed, Signed]),
        _ => unreachable!("`{packing}` has no expansion"),
    }
}

/// The dot product alone, by the target's instruction if it has one that does not saturate.
fn wrapping_product(
    b: &mut Builder<'_>,
    dot: PackedDot,
    has_form: impl Fn(&Shader, Inst) -> bool,
) -> Value {
    let zero = b.imm_u32(0);
    let own = b.emit(
        Type::U32,
        PackedDot {
            sum: zero,
            saturate: false,
            ..dot
        },
    );
    if has_form(b, own.inst()) {
        return own;
    }
    b.remove(own.inst());
    products(b, dot)
        .into_iter()
        .fold(zero, |sum, term| b.iadd(sum, term))
}

fn products(b: &mut Builder<'_>, dot: PackedDot) -> Vec<Value> {
    let (bits, signs) = lanes_of(dot.packing);
    let width = b.imm_u32(bits);
    let product_at = |start| {
        let start = b.imm_u32(start);
        let [x, y] = [(dot.a, signs[0]), (dot.b, signs[1])].map(|(word, sign)| {
            let extract = match sign {
                Signedness::Signed => AluOp::SBitfieldExtract,
                Signedness::Unsigned => AluOp::UBitfieldExtract,
            };
            let word = b.bitcast(word, Type::U32);
            b.alu(extract, &[word, start, width])
        });
        b.imul(x, y)
    };
    (0..u32::BITS)
        .step_by(bits as usize)
        .map(product_at)
        .collect()
}
