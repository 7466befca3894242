//! Instructions that the IR does not model, and keeps as SPIR-V has them.
//!
//! Those that backends lower get their real meaning, so that the lowering can be checked. Each file
//! here knows one family by name, and answers [`Handled::No`] for any other.

mod groups;
mod made_up;
mod numbers;
mod pointers;
mod vectors;

use ir_core::{OpaqueDecl, Value};

use super::Machine;
use crate::program::opaque_type::literals;
use crate::{Handled, Stop};

/// The operands of the opaque instruction that is being executed.
struct Operation<'s> {
    name: &'s str,
    srcs: Vec<Value>,
    literals: Vec<u32>,
}

impl Machine<'_, '_> {
    pub(super) fn opaque(&mut self, decl: &OpaqueDecl) -> Result<(), Stop> {
        let shader = self.shader;
        let name = shader.name(decl.mnemonic);
        // Invocations never overlap in time here, so an interlock has nothing to order.
        let has_no_effect = shader.name(decl.set).starts_with("NonSemantic.")
            || name.ends_with("InvocationInterlockEXT")
            || matches!(name, "AssumeTrueKHR" | "LifetimeStart" | "LifetimeStop");
        if has_no_effect {
            return Ok(());
        }
        let operation = Operation {
            name,
            srcs: shader.srcs(self.inst).collect(),
            literals: literals(shader, self.inst),
        };
        let families = [
            Self::group_op,
            Self::pointer_op,
            Self::vector_op,
            Self::number_op,
        ];
        for family in families {
            if family(self, &operation)? == Handled::Yes {
                return Ok(());
            }
        }
        self.made_up(decl)
    }
}
