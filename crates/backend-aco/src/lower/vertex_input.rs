//! Vertex fetch.

use ir_builder::{Builder, Rewrite, rewrite};
use ir_core::intrinsics::LoadInput;
use ir_core::{BuiltIn, Shader, Type, Value, Values};

use super::Arguments;
use crate::intrinsics::LoadTypedBufferAmd;
use crate::layout::{Argument, VertexBuffer, VertexInput};
use crate::{Numeric, VertexAttribute, VertexFormat};

pub(super) fn lower(shader: &mut Shader, args: &mut Arguments, input: &VertexInput) {
    rewrite(shader, |b, load: LoadInput| {
        let ty = b.current_type();
        let attribute = load
            .io
            .location
            .number()
            .and_then(|at| input.attributes.get(&at));
        let rank =
            attribute.and_then(|it| input.buffers.iter().position(|at| at.binding == it.binding));
        let Some((attribute, rank)) = attribute.zip(rank) else {
            return Rewrite::Value(b.zero(ty));
        };
        let descriptor = args.descriptor(b, Argument::VertexBuffers, rank as u32);
        let index = element_index(b, args, input.buffers[rank]);
        let first = u32::from(load.io.component);
        Rewrite::Value(fetch(
            b,
            attribute,
            [descriptor, index],
            first..first + ty.components(),
        ))
    });
}

fn element_index(b: &mut Builder<'_>, args: &mut Arguments, buffer: VertexBuffer) -> Value {
    let (id, base) = match buffer.divisor {
        None => (args.load(b, Argument::VertexId), BuiltIn::BASE_VERTEX),
        Some(0) => (b.imm_u32(0), BuiltIn::BASE_INSTANCE),
        Some(divisor) => {
            let instance = args.system(b, BuiltIn::INSTANCE_ID);
            (b.udiv_imm(instance, divisor), BuiltIn::BASE_INSTANCE)
        }
    };
    let base = args.system(b, base);
    b.iadd(id, base)
}

/// Components that the format lacks are those of (0, 0, 0, 1).
fn fetch(
    b: &mut Builder<'_>,
    attribute: &VertexAttribute,
    [descriptor, index]: [Value; 2],
    components: std::ops::Range<u32>,
) -> Value {
    let (
        VertexFormat {
            channels: stored,
            numeric,
        },
        zero,
    ) = (attribute.format, b.imm_u32(0));
    let (count, channels, scalar) = (
        stored.shape().0,
        stored.fetched(),
        b.current_type().with_components(1),
    );
    let load = |b: &mut Builder<'_>, ty: Type, skipped: u32| {
        let (base, vector_offset, scalar_offset) = (attribute.offset + skipped, zero, zero);
        b.emit(
            ty,
            LoadTypedBufferAmd {
                descriptor,
                vector_offset,
                scalar_offset,
                index,
                base,
                channels,
                numeric,
            },
        )
    };
    let last = components
        .clone()
        .filter(|&at| at < count)
        .map(|at| stored.swizzle(at))
        .max();
    let whole = last.filter(|_| channels.shape().0 == count);
    let whole = whole.map(|last| load(b, scalar.with_components(last + 1), 0));
    let one = if matches!(numeric, Numeric::Uint | Numeric::Sint) {
        1
    } else {
        1f32.to_bits()
    };
    let component = |at| match whole {
        _ if at >= count => b.splat_constant(scalar, if at == 3 { one.into() } else { 0 }),
        Some(whole) => b.extract(whole, stored.swizzle(at)),
        None => load(b, scalar, at * channels.shape().1),
    };
    let scalars: Values = components.map(component).collect();
    b.vector(&scalars)
}
