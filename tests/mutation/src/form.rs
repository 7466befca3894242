//! The three forms of input.

use ir_core::{Shader, binary, text};
use slotwise::Error;

/// What a reader takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// A SPIR-V module.
    Spirv,
    /// Text IR.
    Text,
    /// Binary IR.
    Binary,
}

impl Form {
    /// Every form.
    pub const ALL: [Self; 3] = [Self::Spirv, Self::Text, Self::Binary];

    /// The name of its fuzz target.
    pub fn name(self) -> &'static str {
        match self {
            Self::Spirv => "spirv",
            Self::Text => "text",
            Self::Binary => "binary",
        }
    }

    /// What each stage begins with.
    fn signature(self) -> &'static [u8] {
        match self {
            Self::Spirv => b"\x03\x02\x23\x07",
            Self::Text => b"slotwise-ir ",
            Self::Binary => b"SWIR",
        }
    }

    /// The stages of an input. There is at least one.
    pub fn stages(self, mut input: &[u8]) -> Vec<&[u8]> {
        let signature = self.signature();
        // From byte 1, since byte 0 starts the current stage.
        let next_start =
            |rest: &[u8]| (1..rest.len()).find(|&at| rest[at..].starts_with(signature));
        let mut stages = Vec::new();
        while let Some(at) = next_start(input) {
            stages.push(&input[..at]);
            input = &input[at..];
        }
        stages.push(input);
        stages
    }

    /// Reads one stage.
    pub fn read(self, stage: &[u8]) -> Result<Shader, Error> {
        let sets = slotwise::intrinsic_sets();
        Ok(match self {
            Self::Spirv => ir_spirv::read(stage)?.shader,
            Self::Text => text::parse(&String::from_utf8_lossy(stage), &sets)?,
            Self::Binary => binary::read(stage, &sets)?,
        })
    }

    /// The input that holds these stages, if the form can say them.
    pub fn write_all(self, stages: &[Shader]) -> Option<Vec<u8>> {
        let mut input = Vec::new();
        for shader in stages {
            input.extend(match self {
                Self::Spirv => slotwise::bytes_from_words(&ir_spirv::write(shader).ok()?),
                Self::Text => shader.to_string().into_bytes(),
                Self::Binary => binary::write(shader),
            });
        }
        Some(input)
    }
}
