//! OpenGL's alpha test.

use ir_builder::{PassError, Progress, require_io_form};
use ir_core::intrinsics::{DiscardIf, DiscardKind, LoadAlphaReference};
use ir_core::{AluOp, IoForm, Location, Shader, Type};

use super::super::gather_outputs;
use super::{vec4, writes};

ir_core::symbols! {
    /// When a fragment passes a test against a reference.
    pub enum CompareOp {
        /// Never.
        Never = "never",
        /// When it is less.
        Less = "less",
        /// When it is equal.
        Equal = "equal",
        /// When it is less or equal.
        LessEqual = "less_equal",
        /// When it is greater.
        Greater = "greater",
        /// When it is not equal.
        NotEqual = "not_equal",
        /// When it is greater or equal.
        GreaterEqual = "greater_equal",
        /// Always.
        Always = "always",
    }
}

/// Discards the fragments whose final alpha in colour 0 fails `compare` against the alpha
/// reference. An unwritten alpha is 1. A shader with no float colour 0 is left alone.
#[tracing::instrument(level = "debug", skip_all)]
pub fn lower_alpha_test(shader: &mut Shader, compare: CompareOp) -> Result<Progress, PassError> {
    require_io_form(shader, "lower_alpha_test", IoForm::Semantic)?;
    let fails = match compare {
        _ if !writes(shader, |at| at == Location::Color(0)) => return Ok(Progress::Unchanged),
        CompareOp::Always => return Ok(Progress::Unchanged),
        CompareOp::Never => None,
        CompareOp::Less => Some(AluOp::FGeU),
        CompareOp::Equal => Some(AluOp::FNeU),
        CompareOp::LessEqual => Some(AluOp::FGtU),
        CompareOp::Greater => Some(AluOp::FLeU),
        CompareOp::NotEqual => Some(AluOp::FEq),
        CompareOp::GreaterEqual => Some(AluOp::FLtU),
    };
    gather_outputs(
        shader,
        |io| io.location == Location::Color(0),
        |b, outputs| {
            let mut condition = b.imm_bool(true);
            if let Some(fails) = fails {
                let color = vec4(b, outputs);
                let sides = [
                    b.extract(color, 3),
                    b.emit(Type::F32, LoadAlphaReference {}),
                ];
                condition = b.alu(fails, &sides);
            }
            b.effect(DiscardIf {
                condition,
                kind: DiscardKind::Kill,
            });
            outputs.iter().for_each(|output| output.store(b));
            Ok(())
        },
    )
}
