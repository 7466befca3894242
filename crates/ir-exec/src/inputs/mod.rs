//! The inputs of a run: those that the caller gives, and those that come from a seed.

mod json;
pub(crate) mod seed;
pub(crate) mod specs;
pub(crate) mod texture;
pub(crate) mod world;

use std::collections::BTreeMap;

use ir_core::{Scalar, Shader, Value};

use self::seed::Seed;
use self::specs::SpecIds;
use self::world::{Space, World};
use crate::draw::Prepared;
use crate::pipeline::Entry;
use crate::{Binding, Pipeline, Stop, Word};

/// The addressing model that has buffer addresses, by its number in the Khronos registry.
const PHYSICAL_ADDRESSING: u32 = 5348;

/// Inputs that the caller chooses. All others are made from the shader's types and the seed.
///
/// ```
/// let inputs = ir_exec::Inputs::from_json(r#"{
///     "workgroups": [4, 1, 1],
///     "variables": { "params": { "scale": 2.0 } },
///     "buffers": [{ "set": 0, "binding": 1, "f32": [1, 2, 3, 4] }]
/// }"#)?;
/// # Ok::<(), ir_exec::InputsError>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Inputs {
    file: json::File,
    buffers: BTreeMap<Space, Vec<u8>>,
    texels: Vec<(Space, u64, Scalar, Word)>,
    specs: BTreeMap<u32, u64>,
}

/// Why a file of inputs could not be read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct InputsError(String);

impl Inputs {
    /// Reads the JSON form, which `docs/executor.md` describes. Names are looked up when it is used.
    pub fn from_json(text: &str) -> Result<Self, InputsError> {
        let file = serde_json::from_str(text).map_err(|error| InputsError(error.to_string()))?;
        Ok(Self {
            file,
            ..Self::default()
        })
    }

    /// Gives a buffer its contents and its size.
    pub fn set_buffer(&mut self, binding: Binding, bytes: impl Into<Vec<u8>>) {
        self.buffers.insert(Space::Buffer(binding), bytes.into());
    }

    /// Gives the push constants.
    pub fn set_push_constants(&mut self, bytes: impl Into<Vec<u8>>) {
        self.buffers.insert(Space::PushConstants, bytes.into());
    }

    /// Gives a texel of a storage image. The coordinate after the last dimension is the layer.
    pub fn set_texel(
        &mut self,
        binding: Binding,
        coords: [u32; 3],
        scalar: Scalar,
        texel: [Word; 4],
    ) {
        if let Some(start) = texture::texel_address(coords.map(i64::from), 0) {
            let components = (start..).step_by(8).zip(texel);
            self.texels
                .extend(components.map(|(at, word)| (Space::Image(binding), at, scalar, word)));
        }
    }

    /// Gives the specialisation constant with this id its bits.
    pub fn set_spec(&mut self, id: u32, bits: u64) {
        self.specs.insert(id, bits);
    }

    /// Says how many compute or task workgroups to dispatch.
    pub fn set_workgroups(&mut self, count: [u32; 3]) {
        self.file.workgroups = Some(count);
    }

    pub(crate) fn workgroups(&self) -> Option<[u32; 3]> {
        self.file.workgroups
    }

    pub(crate) fn primitives(&self) -> u32 {
        self.file.primitives.map_or(2, u32::from)
    }

    /// The variables and specialisation constants of `shader` that are given by name.
    pub(crate) fn named_values(&self, shader: &Shader) -> Vec<Value> {
        self.file.named_values(shader)
    }

    /// The world of one seed, and the first pipeline made ready for it. Specialisation constants
    /// that `other` also has may leave their defaults.
    pub(crate) fn prepare<'a>(
        &self,
        seed: u64,
        (pipeline, chain): (&Pipeline<'a>, &[Entry<'a>]),
        other: Option<&[SpecIds]>,
    ) -> Result<(World, Prepared<'a>), Stop> {
        let mut world = World::new(Seed(seed));
        world.has_addresses = chain
            .iter()
            .any(|(shader, _)| shader.origin.addressing == PHYSICAL_ADDRESSING);
        if let Some(other) = other.filter(|_| !seed.is_multiple_of(3)) {
            world.specs = specs::vary(world.seed, chain, other);
        }
        world.specs.extend(&self.specs);
        self.file.give_specs(chain, &mut world)?;
        let prepared = Prepared::new(pipeline, chain, &mut world)?;
        for (&space, bytes) in &self.buffers {
            world.give_bytes(space, bytes);
            world.ends.insert(space, bytes.len() as u64);
        }
        for &(space, address, scalar, word) in &self.texels {
            world.give(space, address, scalar, word);
        }
        self.file.give(&prepared.programs, &mut world)?;
        Ok((world, prepared))
    }
}
