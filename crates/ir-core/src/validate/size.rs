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
    /// For the body and each construct that is open in it, the outer labels that it jumps to.
    open: Vec<(Label, Vec<Label>)>,
}

impl Counts {
    fn add(&mut self, shader: &Shader, inst: Inst) -> Result<(), PastLimit> {
        let op = shader.op(inst);
        if let Some(head) = op.label().filter(|_| op.is_head()) {
            limits::NESTING.check(self.open.len())?;
            self.open.push((head, Vec::new()));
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
                let mut outer = self.open.pop().into_iter().flat_map(|(_, targets)| targets);
                outer.try_for_each(|target| self.leave_for(shader, target))
            }
            _ => Ok(()),
        }
    }

    fn leave_for(&mut self, shader: &Shader, target: Label) -> Result<(), PastLimit> {
        match self.open.last_mut() {
            Some((head, targets)) if *head != shader.head(target) && !targets.contains(&target) => {
                targets.push(target);
                limits::EXITS.check(targets.len())
            }
            _ => Ok(()),
        }
    }
}
