//! The operations that a GPU's driver selects instructions for.

use ir_builder::PassError;
use ir_core::{AluOp, Inst, Op, Shader};
use ir_passes::analysis::divergence::Divergence;
use ir_passes::target::{self, AccessRule, AluSet, SubgroupLowering, SystemValueLowering, Widths};

use super::operations::check_nothing_abstract;
use crate::{LeftToDriver, Listed, Operation};

/// The closed list of operations that a driver selects instructions for. The shared steps build the
/// rest from these, and refuse what they cannot.
///
/// Besides those listed, code has constants, `undef`, `bitcast`, `construct` and `extract`, ifs,
/// loops, and the jumps that leave or continue the innermost loop.
#[derive(Clone, Debug)]
pub struct InstructionSet {
    /// The arithmetic that the shared steps may leave.
    pub(crate) alu: AluSet,
    /// The arithmetic that [`Backend::lower_late`](crate::Backend::lower_late) may leave.
    final_alu: AluSet,
    intrinsics: Vec<Listed>,
    has_operands: fn(&Shader, Inst) -> bool,
    pub(crate) access_rule: Option<AccessRule>,
    pub(crate) left_to_driver: LeftToDriver,
    pub(crate) divergence: fn(&Shader, Inst) -> Divergence,
    pub(crate) system_value_lowering: SystemValueLowering,
    pub(crate) subgroup_lowering: SubgroupLowering,
}

impl InstructionSet {
    /// The arithmetic of `alu`, and `intrinsics`, which [`listed!`](crate::listed) makes.
    pub fn new(alu: AluSet, intrinsics: &[Listed]) -> Self {
        Self {
            final_alu: alu.clone(),
            alu,
            intrinsics: intrinsics.to_vec(),
            has_operands: |_, _| true,
            access_rule: None,
            left_to_driver: LeftToDriver::NONE,
            divergence: Divergence::of,
            system_value_lowering: SystemValueLowering::NONE,
            subgroup_lowering: SubgroupLowering::NONE,
        }
    }

    /// This set, and `intrinsics` too.
    #[must_use]
    pub fn with_intrinsics(mut self, intrinsics: &[Listed]) -> Self {
        self.intrinsics.extend(intrinsics);
        self
    }

    /// This set, in which a listed intrinsic must also have operands that `has_operands` accepts.
    #[must_use]
    pub fn with_operand_rule(self, has_operands: fn(&Shader, Inst) -> bool) -> Self {
        Self {
            has_operands,
            ..self
        }
    }

    /// This set, in which each shared load and store has a size and alignment that `rule` gives.
    #[must_use]
    pub fn with_access_rule(self, rule: AccessRule) -> Self {
        Self {
            access_rule: Some(rule),
            ..self
        }
    }

    /// This set, in which the shared steps may use `ops` at `widths`, and
    /// [`Backend::lower_late`](crate::Backend::lower_late) then replaces them all.
    #[must_use]
    pub fn replacing_late(self, widths: Widths, ops: &[AluOp]) -> Self {
        Self {
            alu: self.alu.with(widths, ops),
            final_alu: self.final_alu.without(widths, ops),
            ..self
        }
    }

    /// This set, in which the instructions of `features` stay for the driver. Without this, a
    /// shader that has any gets an error that names the feature.
    #[must_use]
    pub fn leaving(self, features: LeftToDriver) -> Self {
        Self {
            left_to_driver: features,
            ..self
        }
    }

    /// This set, with a refinement of [`Divergence::of`] for intrinsics whose indices say more.
    #[must_use]
    pub fn with_divergence(self, divergence: fn(&Shader, Inst) -> Divergence) -> Self {
        Self { divergence, ..self }
    }

    /// This set, with these system values computed from others before the backend sees them.
    #[must_use]
    pub fn lowering_system_values(self, system_value_lowering: SystemValueLowering) -> Self {
        Self {
            system_value_lowering,
            ..self
        }
    }

    /// This set, with these subgroup operations built from others before the backend sees them.
    #[must_use]
    pub fn lowering_subgroups(self, subgroup_lowering: SubgroupLowering) -> Self {
        Self {
            subgroup_lowering,
            ..self
        }
    }

    /// The list: the arithmetic, and then the intrinsics.
    pub fn operations(&self) -> Vec<Operation> {
        let arithmetic = AluOp::ALL.iter().filter_map(|&op| {
            let widths = self.final_alu.widths(op);
            (!widths.is_empty()).then_some(Operation::Alu(op, widths))
        });
        let intrinsics = self.intrinsics.iter();
        arithmetic
            .chain(intrinsics.map(|listed| Operation::Intrinsic(listed.info())))
            .collect()
    }

    /// The features whose instructions stay for the driver.
    pub fn left_to_driver(&self) -> LeftToDriver {
        self.left_to_driver
    }

    /// Whether `inst` is an intrinsic of this set, with operands that it takes.
    pub(crate) fn has(&self, shader: &Shader, inst: Inst) -> bool {
        let Op::Intrinsic(opcode, _) = shader.op(inst) else {
            return false;
        };
        let is_it = |listed: &Listed| std::ptr::eq(listed.info(), shader.intrinsic_info(opcode));
        self.intrinsics.iter().any(is_it) && (self.has_operands)(shader, inst)
    }

    /// Fails, naming the construct, unless `shader` holds only what this set has.
    pub fn check(&self, shader: &Shader) -> Result<(), PassError> {
        let mut listed: Vec<_> = self
            .intrinsics
            .iter()
            .map(|listed| std::ptr::from_ref(listed.info()))
            .collect();
        listed.sort_unstable();
        target::check_legal(shader, &self.final_alu, |shader, inst| {
            let Op::Intrinsic(opcode, _) = shader.op(inst) else {
                return false;
            };
            let info = std::ptr::from_ref(shader.intrinsic_info(opcode));
            listed.binary_search(&info).is_ok()
                && (self.has_operands)(shader, inst)
                && self
                    .access_rule
                    .is_none_or(|rule| target::access_fits(shader, inst, rule))
        })?;
        check_nothing_abstract(shader, self.left_to_driver)
    }
}
