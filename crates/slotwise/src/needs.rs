//! What an application must supply to a pipeline, and what the device must have.

use std::collections::BTreeSet;

use ir_core::{
    Location, Mode, PushConstantRange, ResourceBinding, ResourceLayout, Shader, Stage, Stages,
};
use ir_passes::io::{Direction, Interface};
use serde::Serialize;

use crate::Error;

/// What some stages need of the application and the device. It serialises with the same names as
/// its fields.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Needs {
    /// The vertex shader's inputs, in order of location.
    pub attributes: Vec<Attribute>,
    /// The bindings that the code uses, each with the stages that use it.
    pub bindings: Vec<ResourceBinding>,
    /// For each stage that uses push constants, the bytes of its whole block, which Vulkan wants
    /// inside that stage's range. Stages with the same bytes share an entry.
    pub push_constants: Vec<PushConstantRange>,
    /// The SPIR-V capabilities that are declared, by name.
    pub capabilities: BTreeSet<String>,
    /// The SPIR-V extensions that are declared.
    pub extensions: BTreeSet<String>,
}

/// One location of a vertex shader's input. A matrix or an array has several.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[non_exhaustive]
pub struct Attribute {
    /// Its location.
    pub location: u32,
    /// The first component of that location that it takes.
    pub component: u8,
    /// What it holds there, such as `f32x3`.
    #[serde(rename = "type")]
    pub ty: String,
    /// The input's name, which may be empty.
    pub name: String,
}

impl Needs {
    /// What every entry point of `shaders` needs. `files` are the SPIR-V that they were written as,
    /// since only the writer knows all the capabilities.
    pub fn of(shaders: &[&Shader], files: &[&[u8]]) -> Result<Self, Error> {
        let mut needs = Self {
            attributes: Vec::new(),
            bindings: ResourceLayout::derive(shaders.iter().copied())
                .bindings()
                .to_vec(),
            push_constants: Vec::new(),
            capabilities: BTreeSet::new(),
            extensions: BTreeSet::new(),
        };
        for &shader in shaders {
            if shader.stage().is_some() {
                needs.add_stage(shader)?;
                continue;
            }
            for position in 0..shader.entry_points.len() {
                let mut stage = shader.clone();
                ir_passes::function::select_entry_point(&mut stage, position)?;
                needs.add_stage(&stage)?;
            }
        }
        needs.attributes.sort();
        needs.attributes.dedup();
        for file in files {
            needs.add_features(&crate::words_from_bytes(file)?);
        }
        Ok(needs)
    }

    /// `shader` has one entry point.
    fn add_stage(&mut self, shader: &Shader) -> Result<(), Error> {
        let stage = shader.entry_points[0].stage;
        self.add_push_constants(shader, Stages::only(stage));
        if stage != Stage::Vertex {
            return Ok(());
        }
        for input in Interface::of_side(shader, Direction::Input)?.inputs {
            for piece in &input.pieces {
                if let Location::Attribute(location) = piece.io.location {
                    self.attributes.push(Attribute {
                        location: location.into(),
                        component: piece.io.component,
                        ty: shader.type_name(piece.ty).to_string(),
                        name: input.name.clone(),
                    });
                }
            }
        }
        Ok(())
    }

    fn add_push_constants(&mut self, shader: &Shader, stages: Stages) {
        let is_used = |variable| {
            let mut sources = shader.all_insts().flat_map(|inst| shader.srcs(inst));
            sources.any(|source| shader.as_variable(source) == Some(variable))
        };
        let members = shader
            .variables()
            .filter(|&variable| shader[variable].mode() == Mode::PushConstant && is_used(variable))
            .filter_map(|variable| shader.as_struct(shader[variable].ty()))
            .flat_map(|block| &block.members);
        let Some(bytes) = members
            .map(|member| shader.member_bytes(member))
            .reduce(|all, next| all.start.min(next.start)..all.end.max(next.end))
        else {
            return;
        };
        // Vulkan counts ranges in whole words.
        let offset = bytes.start & !3;
        let size = (bytes.end - offset).saturating_add(3) & !3;
        let mut known = self.push_constants.iter_mut();
        match known.find(|range| range.offset == offset && range.size == size) {
            Some(range) => range.stages = range.stages | stages,
            None => self.push_constants.push(PushConstantRange {
                stages,
                offset,
                size,
            }),
        }
    }

    /// Adds the capabilities and the extensions, which are a module's first instructions.
    fn add_features(&mut self, words: &[u32]) {
        const HEADER_WORDS: usize = 5;
        let mut rest = words.get(HEADER_WORDS..).unwrap_or_default();
        while let Some(&first) = rest.first()
            && let Some(([_, operands @ ..], after)) = rest.split_at_checked(first as usize >> 16)
        {
            match (spirv::Op::from_u32(first & 0xffff), operands) {
                (Some(spirv::Op::Capability), &[number]) => {
                    self.capabilities
                        .insert(match spirv::Capability::from_u32(number) {
                            Some(known) => format!("{known:?}"),
                            None => number.to_string(),
                        });
                }
                (Some(spirv::Op::Extension), _) => {
                    let bytes = crate::bytes_from_words(operands);
                    let padded = String::from_utf8_lossy(&bytes);
                    self.extensions
                        .insert(padded.trim_end_matches('\0').to_owned());
                }
                _ => break,
            }
            rest = after;
        }
    }
}
