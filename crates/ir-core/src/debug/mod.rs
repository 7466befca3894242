//! Source-level debug information: what a debugger needs to show the source's own variables.
//!
//! It lies beside the code, and never in it. No instruction stands for it and it is no use of any
//! value, so a pass that does not ask for it cannot be swayed by it. It has three parts:
//!
//! | part | says | is found by |
//! |---|---|---|
//! | [`DebugNode`] | what the source declares: its text, types, functions, scopes and variables | [`Shader::debug_nodes`] |
//! | [`DebugPlace`] | the scope of an instruction, and the calls that it was inlined through | [`Shader::debug_place`] of its [`Loc`](crate::Loc) |
//! | [`DebugRecord`] | that a variable has a value from here on | [`Shader::debug_records`] of the next instruction |
//!
//! The shader's own editing methods keep the records in place, as [`DebugRecord`] describes.

pub(crate) mod node;
pub(crate) mod record;
pub(crate) mod scope;
mod upkeep;

use std::collections::VecDeque;

use hashbrown::{HashMap, HashSet};

use crate::{DebugNodeDecl, DebugRecord, Inst, Shader, Value};

/// All of a shader's debug information but its places, which are part of its locations.
#[derive(Clone, Debug, Default)]
pub(crate) struct DebugInfo {
    pub(crate) nodes: Vec<DebugNodeDecl>,
    /// The records just before each instruction. It is only looked up, so its order never shows.
    records: HashMap<Inst, VecDeque<DebugRecord>>,
    /// The values that no longer are what their records say.
    altered: HashSet<Value>,
}

impl Shader {
    /// Whether the shader has any source-level debug information.
    #[inline]
    pub fn has_debug_info(&self) -> bool {
        self.debug.is_some()
    }

    /// Removes all source-level debug information. Names and source positions stay.
    pub fn remove_debug_info(&mut self) {
        if self.debug.take().is_none() {
            return;
        }
        for function in &mut self.functions {
            function.debug = None;
        }
        for inst in (0..self.inst_bound()).map(Inst::at) {
            let position = self.position(self.loc(inst));
            let loc = self.intern_debug_loc(position, crate::DebugPlace::default());
            self.set_loc(inst, loc);
        }
    }

    fn debug_mut(&mut self) -> &mut DebugInfo {
        self.debug.get_or_insert_default()
    }
}
