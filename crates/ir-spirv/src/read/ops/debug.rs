//! Source lines, and the debug information that is dropped.

use ir_core::{Loc, SourcePos};
use spirv::{NonsemanticShaderDebuginfo100Op as DebugOp, Op};

use crate::read::Reader;
use crate::read::error::Fallible;
use crate::read::ids::{Def, ExtendedSet};
use crate::read::stream::{Instruction, first};

impl Reader<'_> {
    pub(super) fn line(&mut self, inst: Instruction) -> Fallible {
        if inst.op() == Some(Op::NoLine) {
            self.loc = Loc::NONE;
            return Ok(());
        }
        let ([file, line, column], _) = first(inst.operands)?;
        self.set_position(file, line, column)
    }

    fn set_position(&mut self, file: u32, line: u32, column: u32) -> Fallible {
        let Def::String(file) = self.ids.def(file) else {
            return Err(self.ids.misuse(file, "a file name"));
        };
        self.loc = self.shader.intern_loc(SourcePos { file, line, column });
        Ok(())
    }

    /// Reads the extended instruction `inst` if it is debug information, of which only source lines
    /// are kept. Returns whether it was.
    pub(in crate::read) fn debug_info(&mut self, inst: Instruction) -> Fallible<bool> {
        let ([_, id, set, number], operands) = first(inst.operands)?;
        let op = match self.ids.def(set) {
            Def::Set(ExtendedSet::ShaderDebugInfo, _) => DebugOp::from_u32(number),
            Def::Set(ExtendedSet::Dropped, _) => None,
            _ => return Ok(false),
        };
        let mut def = Def::Other;
        match (op, operands) {
            (Some(DebugOp::DebugSource), &[file, ..])
                if matches!(self.ids.def(file), Def::String(_)) =>
            {
                // A source stands for its file name from here on.
                def = self.ids.def(file);
            }
            (Some(DebugOp::DebugLine), &[source, line, _, column, _]) if self.cursor.is_some() => {
                // Line or column 0 means "unknown".
                let line = self.constant(line).unwrap_or(0);
                let column = self.constant(column).unwrap_or(0);
                // A line of an unnamed source is no reason to refuse the module.
                if self.set_position(source, line, column).is_err() {
                    self.loc = Loc::NONE;
                }
            }
            (Some(DebugOp::DebugNoLine), _) => self.loc = Loc::NONE,
            _ => {}
        }
        self.ids.define(id, def)?;
        Ok(true)
    }
}
