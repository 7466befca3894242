//! Blending by the constant colour, on hardware whose blender lacks it.

use ir_builder::{Builder, PassError, Progress, require_io_form};
use ir_core::intrinsics::{BlendPart, LoadBlendConstant};
use ir_core::{
    AluOp, IoAccess, IoFlags, IoForm, IoKind, IoSemantics, Location, Scalar, Shader, Type, Value,
};

use super::super::{GatheredOutput, gather_outputs};
use super::{vec4, writes};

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

    /// `color` times `factor`, unless that is zero.
    fn scaled(self, b: &mut Builder<'_>, color: Value, factor: BlendFactor) -> Option<Value> {
        use {BlendFactor::*, BlendPart::*};
        let (packed, parts) = match factor {
            Zero => return None,
            One => return Some(color),
            ConstantColor | OneMinusConstantColor => (Rgba8, [R, G, B, A]),
            ConstantAlpha | OneMinusConstantAlpha => (Aaaa8, [A; 4]),
        };
        let mut constant = if self.unorm8 {
            let bytes = b.emit(Type::U32, LoadBlendConstant { part: packed });
            b.alu(AluOp::UnpackUnorm4x8, &[bytes])
        } else {
            let parts = parts.map(|part| b.emit(Type::F32, LoadBlendConstant { part }));
            b.vector(&parts)
        };
        if matches!(factor, OneMinusConstantColor | OneMinusConstantAlpha) {
            let one = b.imm_float(COLOR, 1.0);
            constant = b.fsub(one, constant);
        }
        Some(b.fmul(color, constant))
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
    if !writes(shader, |at| at == location) {
        return Ok(Progress::Unchanged);
    }
    let wanted =
        |io: IoSemantics| io.location == location && !io.flags.contains(IoFlags::DUAL_SOURCE);
    gather_outputs(shader, wanted, |b, outputs| {
        let mut color = vec4(b, outputs);
        if blend.unorm8 {
            color = b.alu(AluOp::FSat, &[color]);
        }
        let mut sum = blend.scaled(b, color, blend.source);
        if blend.destination != BlendFactor::Zero {
            let (mut io, offset) = (IoSemantics::new(location, 0), b.imm_u32(0));
            io.flags = IoFlags::FB_FETCH;
            let old = b.emit_io(COLOR, IoAccess::load(IoKind::Output, io, offset));
            let terms = sum
                .into_iter()
                .chain(blend.scaled(b, old, blend.destination));
            sum = terms.reduce(|new, old| b.fadd(new, old));
        }
        let sum = sum.unwrap_or_else(|| b.zero(COLOR));
        for &GatheredOutput { io, value } in outputs {
            let (blended, scalar) = (b.extract(sum, io.component.into()), b.ty(value).scalar());
            GatheredOutput {
                io,
                value: b.convert(blended, scalar.unwrap_or(Scalar::F32)),
            }
            .store(b);
        }
        Ok(())
    })
}
