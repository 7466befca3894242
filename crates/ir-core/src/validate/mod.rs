//! The validator. Readers run it on what they accept, so that no pass meets broken IR.

mod alu;
mod body;
mod cycles;
mod debug;
mod inst;
mod module;
mod origins;
mod size;

use std::fmt::Display;

pub(crate) use origins::Origins;

use crate::{DebugNode, Function, Handle, Inst, Op, Shader, Type};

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
    rule: String,
    pub(crate) culprit: Culprit,
}

/// What breaks a rule, so that a reader can say where it was written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Culprit {
    Inst(Inst),
    Type(Type),
    Function(Function),
    /// By its position.
    EntryPoint(usize),
    /// By its position.
    Kept(usize),
    DebugNode(DebugNode),
}

impl ValidationError {
    /// The instruction or module-level value at fault, if it is one.
    pub fn inst(&self) -> Option<Inst> {
        if let Culprit::Inst(inst) = self.culprit {
            Some(inst)
        } else {
            None
        }
    }

    /// What is wrong with it.
    pub fn rule(&self) -> &str {
        &self.rule
    }

    /// This error, with where its subject was written.
    pub(crate) fn found_in(self, place: impl Display) -> Self {
        Self {
            subject: format!("{place}: {}", self.subject),
            ..self
        }
    }

    #[cold]
    fn new(shader: &Shader, culprit: Culprit, rule: impl Into<String>) -> Self {
        let named = |kind, name| format!("{kind} {:?}", shader.name(name));
        let subject = match culprit {
            Culprit::Inst(inst) => match shader.as_variable(inst.value()) {
                Some(variable) => named("variable", shader[variable].name),
                None => describe(shader, inst),
            },
            // A type that breaks a rule may be too deep to spell out.
            Culprit::Type(ty) => shader
                .as_struct(ty)
                .map_or("a type".into(), |decl| named("struct", decl.name)),
            Culprit::Function(function) => named("function", shader[function].name),
            Culprit::EntryPoint(position) => {
                named("entry point", shader.entry_points[position].name)
            }
            Culprit::Kept(_) => "a kept instruction".into(),
            Culprit::DebugNode(node) => format!("debug node {}", node.index()),
        };
        Self {
            subject,
            rule: rule.into(),
            culprit,
        }
    }
}

/// A composite may have thousands of sources, and a message should stay one line.
const MAX_SOURCES_SHOWN: usize = 8;

fn describe(shader: &Shader, inst: Inst) -> String {
    let types: Vec<_> = shader
        .srcs(inst)
        .take(MAX_SOURCES_SHOWN)
        .map(|src| shader.type_name(shader.ty(src)))
        .collect();
    let name = shader.op_name(inst).escape_debug();
    let result = shader.type_name(shader.ty(inst));
    let mut subject = format!("`{name}({}): {result}`", types.join(", "));
    if let Some(position) = shader.position(shader.loc(inst)) {
        subject += &format!(
            " from {:?} line {}",
            shader.name(position.file),
            position.line
        );
    }
    subject
}

impl Shader {
    /// Checks types, scopes, control flow and the I/O form, in time linear in the shader's size.
    pub fn validate(&self) -> Result<(), ValidationError> {
        module::check_declarations(self)?;
        let mut bodies = body::Bodies::new(self);
        for function in self.functions() {
            bodies
                .check(function)
                .map_err(|(inst, rule)| ValidationError::new(self, Culprit::Inst(inst), rule))?;
        }
        debug::check_debug_info(self)?;
        module::check_call_graph(self, bodies.calls)
    }

    /// The part of [`Shader::validate`] that can newly fail once the specialisation constants of a
    /// valid shader have values: the declarations, and the code that counts an array's elements.
    pub fn validate_lengths(&self) -> Result<(), ValidationError> {
        module::check_declarations(self)?;
        for (inst, op) in self.arena_ops() {
            if let Op::Construct | Op::Extract(_) | Op::Insert(_) = op {
                self.check_types(inst)
                    .map_err(|rule| ValidationError::new(self, Culprit::Inst(inst), rule))?;
            }
        }
        Ok(())
    }
}
