//! The pieces of code that are no stage of the API. Each is built from the layout alone, so a driver
//! can make it when it draws.

use std::collections::BTreeSet;

use ir_builder::Builder;
use ir_core::{EntryPoint, IoForm, Name, Shader, Stage};
use ir_passes::analysis::divergence::{Divergence, mark_uniform};
use ir_passes::{opt, target};

use crate::hardware::instructions;
use crate::hardware::registers::Wave;
use crate::layout::{Argument, Export, HardwareStage, Layout, StageLayout};
use crate::lower;

/// A vertex prolog, a colour epilog or a copy shader. Its code is on the backend's closed list.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Part {
    /// The code.
    pub shader: Shader,
    /// As [`StageLayout::arguments`].
    pub arguments: Vec<Argument>,
    /// As [`StageLayout::registers`].
    pub registers: Vec<u32>,
    /// As [`StageLayout::exports`].
    pub exports: Vec<Export>,
}

impl Layout {
    /// The code that runs before a vertex shader with dynamic input, in the same wave. It fetches
    /// the attributes of [`Layout::vertex_input`] into registers.
    pub fn vertex_prolog(&self) -> Option<Part> {
        let stage = self
            .stage(Stage::Vertex)
            .filter(|_| self.vertex_input.has_prolog)?;
        let mut part = Part::build(Stage::Vertex, |b| {
            lower::vertex_prolog(b, &self.vertex_input, stage)
        });
        part.share_registers(stage);
        Some(part)
    }

    /// The code that runs after a fragment shader with dynamic colour formats, in the same wave. It
    /// exports what that left in registers, in the formats of [`Layout::fragment`].
    pub fn color_epilog(&self) -> Option<Part> {
        let fragment = self
            .fragment
            .as_ref()
            .filter(|fragment| fragment.has_epilog)?;
        let mut part = Part::build(Stage::Fragment, |b| lower::color_epilog(b, fragment));
        part.share_registers(self.stage(Stage::Fragment)?);
        Some(part)
    }

    /// The shader that runs for each vertex which a legacy geometry shader has emitted, in
    /// [`HardwareStage::LegacyVertex`] waves of 64. It writes transform feedback, and exports.
    pub fn copy_shader(&self) -> Option<Part> {
        let geometry = self
            .geometry
            .as_ref()
            .filter(|geometry| geometry.is_legacy)?;
        let raster = self.raster.as_ref()?;
        let mut part = Part::build(Stage::Vertex, |b| lower::copy_shader(b, geometry, raster));
        let mut arguments: BTreeSet<Argument> = part.arguments.iter().copied().collect();
        arguments.extend(raster.feedback_arguments());
        part.assign_registers(HardwareStage::LegacyVertex, &arguments, |_| None);
        Some(part)
    }
}

impl Part {
    /// The part whose code `fill` builds, with no registers yet.
    fn build(stage: Stage, fill: impl FnOnce(&mut Builder<'_>)) -> Self {
        let mut shader = Shader::new();
        shader.io_form = IoForm::Driver;
        let name = shader.intern_name("main");
        let main = shader.add_function(Name::NONE);
        shader.entry_points.push(EntryPoint::new(name, stage, main));
        let end = shader.body_end(main);
        let mut b = Builder::at(&mut shader, end);
        fill(&mut b);
        b.ret(None);

        let alu = instructions::alu_operations();
        target::lower_to_scalars(&mut shader, &alu).expect("a part has only plain arithmetic");
        target::lower_alu(&mut shader, &alu);
        opt::tidy(&mut shader);
        shader.sweep();
        mark_uniform(&mut shader, Divergence::of);
        debug_assert_eq!(instructions::instruction_set().check(&shader), Ok(()));
        Self {
            arguments: lower::number_arguments(&mut shader).expect("a part names only arguments"),
            registers: Vec::new(),
            exports: Export::all(&shader),
            shader,
        }
    }

    /// Takes the registers of the stage whose wave it runs in.
    fn share_registers(&mut self, stage: &StageLayout) {
        let in_stage = |argument| {
            let position = stage
                .arguments
                .iter()
                .position(|&other| other == argument)?;
            stage.registers.get(position).copied()
        };
        self.assign_registers(stage.hardware_stage, &BTreeSet::new(), in_stage);
    }

    fn assign_registers(
        &mut self,
        hardware: HardwareStage,
        arguments: &BTreeSet<Argument>,
        known: impl Fn(Argument) -> Option<u32>,
    ) {
        let wave = Wave {
            hardware,
            stage: self.shader.entry_points[0].stage,
            arguments,
            input_enable: 0,
        };
        for &argument in &self.arguments {
            let register = known(argument).or_else(|| wave.register(argument));
            self.registers
                .push(register.expect("a stage reserves what its parts read"));
        }
    }
}
