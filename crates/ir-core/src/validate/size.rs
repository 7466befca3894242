//! The limits on size, which hold for what is read and not for what passes make.

use super::{Culprit, ValidationError};
use crate::limits::{self, PastLimit};
use crate::{Function, Inst, IoForm, Label, Op, Shader, Type};

impl Shader {
    /// [`Shader::validate`], and the [`limits`].
    pub(crate) fn validate_stored(&self) -> Result<(), ValidationError> {
        self.validate()?;
        let blame =
            |culprit| move |past: PastLimit| ValidationError::new(self, culprit, past.to_string());
        for ty in (0..self.types.len()).map(Type::interned) {
            let members = self.as_struct(ty).map_or(0, |decl| decl.members.len());
            limits::MEMBERS
                .check(members)
                .map_err(blame(Culprit::Type(ty)))?;
        }
        if let Some(last) = self.variables().last() {
            let culprit = Culprit::Inst(self[last].pointer().inst());
            limits::GLOBALS
                .check(self.variables().count())
                .map_err(blame(culprit))?;
        }
        for function in self.functions() {
            let params = self[function].params.len();
            limits::PARAMETERS
                .check(params)
                .map_err(blame(Culprit::Function(function)))?;
            // Inlining and lowering make code deeper, and what a backend wrote must read back.
            if self.io_form != IoForm::Driver {
                self.check_code(function)
                    .map_err(|(inst, past)| blame(Culprit::Inst(inst))(past))?;
            }
        }
        Ok(())
    }

    fn check_code(&self, function: Function) -> Result<(), (Inst, PastLimit)> {
        let mut counts = Counts::default();
        self.body(function)
            .try_for_each(|inst| counts.add(self, inst).map_err(|past| (inst, past)))
    }
}

#[derive(Default)]
struct Counts {
    locals: usize,
    /// The body, and each construct that the walk is in.
    open: Vec<Open>,
}

struct Open {
    head: Label,
    /// The labels outside it that jumps inside it go to.
    exits: Vec<Label>,
}

impl Counts {
    fn add(&mut self, shader: &Shader, inst: Inst) -> Result<(), PastLimit> {
        let op = shader.op(inst);
        if let Some(head) = op.label().filter(|_| op.is_head()) {
            limits::NESTING.check(self.open.len())?;
            self.open.push(Open {
                head,
                exits: Vec::new(),
            });
        }
        match op {
            Op::Local(_) => {
                self.locals += 1;
                limits::LOCALS.check(self.locals)
            }
            Op::Switch(head) => {
                let values = shader
                    .cases(head)
                    .map(|case| shader.selectors(case).values.len());
                limits::CASES.check(values.sum())
            }
            Op::Jump(target) => self.leave_for(shader, target),
            Op::End(_) => {
                // What leaves an inner construct may leave the one around it too.
                let closed = self
                    .open
                    .pop()
                    .expect("valid code closes only what it opened");
                closed
                    .exits
                    .into_iter()
                    .try_for_each(|target| self.leave_for(shader, target))
            }
            _ => Ok(()),
        }
    }

    /// Notes that the innermost construct holds a jump to `target`.
    fn leave_for(&mut self, shader: &Shader, target: Label) -> Result<(), PastLimit> {
        let innermost = self.open.last_mut().expect("no jump leaves the body");
        if innermost.head == shader.head(target) || innermost.exits.contains(&target) {
            return Ok(());
        }
        innermost.exits.push(target);
        limits::EXITS.check(innermost.exits.len())
    }
}
