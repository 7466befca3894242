//! Functions' signatures, entry points and execution modes.

use ir_core::intrinsics::Access;
use ir_core::{
    EntryPoint, ExecMode, ExecModeKind, Function, FunctionFlags, Parameter, Qualifiers, Stage,
};
use spirv::{Decoration, ExecutionModel, Op};

use crate::read::error::{Fallible, fault};
use crate::read::ids::Def;
use crate::read::scan::FunctionOutline;
use crate::read::stream::{Instruction, first};
use crate::read::{Reader, limits};
use crate::tables;

/// What one copy of an execution mode costs the budget, besides its operands.
const STEPS_PER_MODE: usize = 16;

impl Reader<'_> {
    /// Adds a function with its signature and decorations, but no code yet.
    pub(in crate::read) fn declare_function(
        &mut self,
        outline: &FunctionOutline,
    ) -> Fallible<Function> {
        let ([result, id, control, _], _) = first(self.visit(outline.offset)?.operands)?;
        limits::PARAMETERS.check(outline.parameters.len())?;
        if outline.blocks.is_empty() {
            fault!("function %{id} has no body; link the module first, with `spirv-link`");
        }
        let name = self.name_of(id)?;
        let function = self.shader.add_function(name);
        self.ids.define(id, Def::Function(function))?;
        self.shader[function].result = self.ty(result)?;
        for (bit, flag) in tables::FUNCTION_CONTROL {
            self.shader[function].flags |= flag.when(control & bit != 0);
        }
        for annotation in self.annotations_of(id) {
            if annotation.decoration() == Some(Decoration::RelaxedPrecision) {
                self.shader[function].flags |= FunctionFlags::RELAXED;
            } else if !annotation.is_hint() {
                let target = self.shader.function_ref(function);
                self.keep_annotation(target, annotation);
            }
        }
        for &offset in &outline.parameters {
            let ([ty, id], _) = first(self.visit(offset as usize)?.operands)?;
            let mut parameter = Parameter::new(self.name_of(id)?, self.ty(ty)?);
            parameter.qualifiers = self
                .annotations_backwards(id)
                .filter_map(|annotation| tables::qualifier_from_spirv(annotation.decoration()?))
                .fold(Qualifiers::NONE, Qualifiers::with);
            self.note_qualifiers(parameter.qualifiers);
            self.shader[function].params.push(parameter);
        }
        Ok(function)
    }

    /// Records whether `qualifiers` say anything that loads and stores have to look up.
    pub(super) fn note_qualifiers(&mut self, qualifiers: Qualifiers) {
        self.declared.access_qualifiers |= !Access::declared_by(qualifiers).is_empty();
    }

    pub(in crate::read) fn function(&self, id: u32) -> Fallible<Function> {
        match self.ids.def(id) {
            Def::Function(function) => Ok(function),
            _ => Err(self.ids.misuse(id, "a function")),
        }
    }

    pub(super) fn entry_point(&mut self, inst: Instruction) -> Fallible {
        let ([model, id], rest) = first(inst.operands)?;
        let Some(stage) = ExecutionModel::from_u32(model).and_then(tables::stage_from_spirv) else {
            fault!("execution model {model} is not a shader stage that slotwise knows");
        };
        let (name, interface) = self.string(rest)?;
        let mut entry = EntryPoint::new(name, stage, self.function(id)?);
        entry.interface = interface
            .iter()
            .map(|&id| self.value(id))
            .collect::<Fallible<_>>()?;
        // The id of a variable whose pointer type has a stride stands for a cast of the variable.
        for listed in &mut entry.interface {
            if self.shader.op(*listed) == ir_core::Op::Cast {
                *listed = self.shader.src(*listed, 0);
            }
        }
        let is_variable = |&value| {
            matches!(
                self.shader.op(value),
                ir_core::Op::Variable(_) | ir_core::Op::Opaque(_)
            )
        };
        if !entry.interface.iter().all(is_variable) {
            fault!("its interface lists something that is not a variable");
        }
        let has_workgroups = matches!(
            stage,
            Stage::Compute | Stage::Task | Stage::Mesh | Stage::LegacyTask | Stage::LegacyMesh
        );
        entry.workgroup_size = self.declared.workgroup_size.filter(|_| has_workgroups);
        let entries = self.declared.entries_of.entry(entry.function).or_default();
        entries.push(self.shader.entry_points.len());
        self.shader.entry_points.push(entry);
        Ok(())
    }

    /// Adds an execution mode to every entry point that runs the function that it names.
    pub(super) fn execution_mode(&mut self, inst: Instruction) -> Fallible {
        let ([id, kind], operands) = first(inst.operands)?;
        let mut mode = ExecMode::new(ExecModeKind::from_number(kind), &[]);
        if inst.op() == Some(Op::ExecutionModeId) {
            mode.values = operands
                .iter()
                .map(|&id| self.source(id))
                .collect::<Fallible<_>>()?;
        } else {
            mode.numbers = operands.to_vec();
        }
        let Some(entries) = self.declared.entries_of.get(&self.function(id)?) else {
            fault!("function %{id} is not an entry point");
        };
        let copies = (entries.len() - 1) * (operands.len() + STEPS_PER_MODE);
        self.budget
            .spend(copies, "giving this mode to every entry point")?;
        for &entry in entries {
            self.shader.entry_points[entry].modes.push(mode.clone());
        }
        Ok(())
    }
}
