//! OpenGL's alpha test, for hardware that has none: a comparison and a discard.

use ir_builder::{PassError, Progress, require_io_form};
use ir_core::intrinsics::{DiscardIf, DiscardKind, LoadAlphaReference};
use ir_core::{AluOp, IoForm, IoSemantics, Location, Shader, Type};

use super::{as_vec4, stores_floats};
use crate::io::gather_outputs;

const TESTED: Location = Location::Color(0);
const ALPHA: u32 = 3;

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
    if !stores_floats(shader, |location| location == TESTED) {
        return Ok(Progress::Unchanged);
    }
    // The opposite comparison. A NaN fails every test but `not_equal`.
    let failure = match compare {
        CompareOp::Always => return Ok(Progress::Unchanged),
        CompareOp::Never => None,
        CompareOp::Less => Some(AluOp::FGeU),
        CompareOp::Equal => Some(AluOp::FNeU),
        CompareOp::LessEqual => Some(AluOp::FGtU),
        CompareOp::Greater => Some(AluOp::FLeU),
        CompareOp::NotEqual => Some(AluOp::FEq),
        CompareOp::GreaterEqual => Some(AluOp::FLtU),
    };
    let is_tested = |io: IoSemantics| io.location == TESTED;
    gather_outputs(shader, is_tested, |b, outputs| {
        let mut has_failed = b.imm_bool(true);
        if let Some(failure) = failure {
            let color = as_vec4(b, outputs);
            let alpha = b.extract(color, ALPHA);
            let reference = b.emit(Type::F32, LoadAlphaReference {});
            has_failed = b.alu(failure, &[alpha, reference]);
        }
        b.effect(DiscardIf {
            condition: has_failed,
            kind: DiscardKind::Kill,
        });
        for output in outputs {
            output.store(b);
        }
        Ok(())
    })
}
