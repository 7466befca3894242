//! Blending by the constant colour, on hardware whose blender lacks it.
//!
//! Broadcom's VideoCore IV blends in the shader, and its driver supplies the constant either as four
//! floats or as four bytes in one word.

use ir_builder::{Builder, PassError, Progress, require_io_form};
use ir_core::intrinsics::{BlendPart, LoadBlendConstant};
use ir_core::{
    AluOp, IoAccess, IoFlags, IoForm, IoKind, IoSemantics, Location, Scalar, Shader, Type, Value,
};

use super::{as_vec4, stores_floats};
use crate::io::{GatheredOutput, gather_outputs};

const COLOR: Type = Type::vector(Scalar::F32, 4);

ir_core::symbols! {
    /// What one side of a blend is multiplied by.
    pub enum BlendFactor {
        /// 0.
        Zero = "zero",
        /// 1.
        One = "one",
        /// The constant colour.
        ConstantColor = "constant_color",
        /// 1 less the constant colour.
        OneMinusConstantColor = "one_minus_constant_color",
        /// The constant's alpha.
        ConstantAlpha = "constant_alpha",
        /// 1 less the constant's alpha.
        OneMinusConstantAlpha = "one_minus_constant_alpha",
    }
}

/// The blend of one attachment: the sum of the shader's colour and the framebuffer's, each times
/// its factor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ConstantBlend {
    /// The colour output.
    pub attachment: u16,
    /// The factor of the shader's colour.
    pub source: BlendFactor,
    /// The factor of the framebuffer's.
    pub destination: BlendFactor,
    /// The attachment holds unorm bytes: the colour is clamped first, and the constant comes packed.
    pub unorm8: bool,
}

impl ConstantBlend {
    /// A blend into a float attachment.
    pub fn new(attachment: u16, source: BlendFactor, destination: BlendFactor) -> Self {
        Self {
            attachment,
            source,
            destination,
            unorm8: false,
        }
    }

    /// `color` times `factor`, unless the factor is zero.
    fn term(self, b: &mut Builder<'_>, color: Value, factor: BlendFactor) -> Option<Value> {
        use BlendFactor::*;
        use BlendPart::{A, Aaaa8, B, G, R, Rgba8};
        let mut weight = match factor {
            Zero => return None,
            One => return Some(color),
            ConstantColor | OneMinusConstantColor => self.constant(b, Rgba8, [R, G, B, A]),
            ConstantAlpha | OneMinusConstantAlpha => self.constant(b, Aaaa8, [A; 4]),
        };
        if matches!(factor, OneMinusConstantColor | OneMinusConstantAlpha) {
            let one = b.imm_float(COLOR, 1.0);
            weight = b.fsub(one, weight);
        }
        Some(b.fmul(color, weight))
    }

    /// Four channels of the constant, from `bytes` or from `floats`, as the attachment's format asks.
    fn constant(self, b: &mut Builder<'_>, bytes: BlendPart, floats: [BlendPart; 4]) -> Value {
        if self.unorm8 {
            let word = b.emit(Type::U32, LoadBlendConstant { part: bytes });
            b.alu(AluOp::UnpackUnorm4x8, &[word])
        } else {
            let channels = floats.map(|part| b.emit(Type::F32, LoadBlendConstant { part }));
            b.vector(&channels)
        }
    }

    /// The shader's `color`, blended with the framebuffer's.
    fn apply(self, b: &mut Builder<'_>, mut color: Value) -> Value {
        if self.unorm8 {
            color = b.alu(AluOp::FSat, &[color]);
        }
        let source_term = self.term(b, color, self.source);
        let mut destination_term = None;
        if self.destination != BlendFactor::Zero {
            let mut io = IoSemantics::new(Location::Color(self.attachment), 0);
            io.flags = IoFlags::FB_FETCH;
            let offset = b.imm_u32(0);
            let fetched = b.emit_io(COLOR, IoAccess::load(IoKind::Output, io, offset));
            destination_term = self.term(b, fetched, self.destination);
        }
        match (source_term, destination_term) {
            (Some(source), Some(destination)) => b.fadd(source, destination),
            (Some(only), None) | (None, Some(only)) => only,
            (None, None) => b.zero(COLOR),
        }
    }
}

/// Blends in the shader, with framebuffer fetch unless the destination's factor is zero.
#[tracing::instrument(level = "debug", skip_all)]
pub fn lower_constant_blend(
    shader: &mut Shader,
    blend: ConstantBlend,
) -> Result<Progress, PassError> {
    require_io_form(shader, "lower_constant_blend", IoForm::Semantic)?;
    let location = Location::Color(blend.attachment);
    if !stores_floats(shader, |stored| stored == location) {
        return Ok(Progress::Unchanged);
    }
    let is_blended =
        |io: IoSemantics| io.location == location && !io.flags.contains(IoFlags::DUAL_SOURCE);
    gather_outputs(shader, is_blended, |b, outputs| {
        let color = as_vec4(b, outputs);
        let blended = blend.apply(b, color);
        for &GatheredOutput { io, value } in outputs {
            let scalar = b.ty(value).scalar().expect("a gathered output is a scalar");
            let channel = b.extract(blended, io.component.into());
            let value = b.convert(channel, scalar);
            GatheredOutput { io, value }.store(b);
        }
        Ok(())
    })
}
