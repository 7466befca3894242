//! The validator. Readers run it on what they accept, so that no pass meets broken IR.

mod alu;
mod body;
mod inst;
mod module;

use crate::{Inst, Shader};

/// The deepest that arrays, structs and pointers may nest. Code may recurse over a type.
pub const MAX_TYPE_DEPTH: u32 = 255;

/// A broken rule, as the end of a sentence about an instruction.
type Verdict = Result<(), &'static str>;

#[inline]
pub(crate) fn require(condition: bool, otherwise: &'static str) -> Verdict {
    if condition { Ok(()) } else { Err(otherwise) }
}

/// The first rule that a shader breaks.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{subject} is invalid: {rule}")]
pub struct ValidationError {
    subject: String,
    rule: &'static str,
    inst: Option<Inst>,
}

impl ValidationError {
    /// The instruction at fault, unless it is a declaration.
    pub fn inst(&self) -> Option<Inst> {
        self.inst
    }

    /// What is wrong with it.
    pub fn rule(&self) -> &str {
        self.rule
    }

    fn about(subject: String, rule: &'static str) -> Self {
        Self { subject, rule, inst: None }
    }

    #[cold]
    fn at(shader: &Shader, inst: Inst, rule: &'static str) -> Self {
        let types: Vec<_> =
            shader.srcs(inst).take(8).map(|src| shader.type_name(shader.ty(src))).collect();
        let (name, result) =
            (shader.op_name(inst).escape_debug(), shader.type_name(shader.ty(inst)));
        let mut subject = format!("`{name}({}): {result}`", types.join(", "));
        if let Some(position) = shader.position(shader.loc(inst)) {
            subject += &format!(" from {:?} line {}", shader.name(position.file), position.line);
        }
        Self { subject, rule, inst: Some(inst) }
    }
}

impl Shader {
    /// Checks types, scopes, control flow and the I/O form, in time linear in the shader's size.
    pub fn validate(&self) -> Result<(), ValidationError> {
        module::check_declarations(self)?;
        let mut bodies = body::Bodies::new(self);
        for function in self.functions() {
            bodies.check(function).map_err(|(inst, rule)| ValidationError::at(self, inst, rule))?;
        }
        module::check_call_graph(self, bodies.calls)
    }
}
