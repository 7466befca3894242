//! The inputs of a run: those that the caller gives, and those that come from a seed.

pub(crate) mod descriptors;
mod json;
mod json_value;
pub(crate) mod seed;
pub(crate) mod specs;
pub(crate) mod texture;
pub(crate) mod world;

use std::collections::BTreeMap;

use ir_core::{Scalar, Shader, Value};

use self::seed::Seed;
use self::specs::SpecIds;
use self::world::{MemoryScalar, Space, World};
use crate::draw::Prepared;
use crate::pipeline::Chain;
use crate::{Binding, Options, Stop, Word};

/// The addressing model that has buffer addresses, by its number in the Khronos registry.
const PHYSICAL_ADDRESSING: u32 = 5348;

/// How many primitives or patches are drawn by default: enough to show one reading another's data.
const DEFAULT_PRIMITIVES: u32 = 2;
/// One seed in this many leaves every specialisation constant at its default.
const DEFAULT_SPECS_PERIOD: u64 = 3;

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
    texels: Vec<(MemoryScalar, Word)>,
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
        let Some(addresses) = texture::texel_addresses(coords.map(i64::from), 0) else {
            return;
        };
        let space = Space::Image(binding);
        for (address, word) in addresses.into_iter().zip(texel) {
            self.texels.push((
                MemoryScalar {
                    space,
                    address,
                    scalar,
                },
                word,
            ));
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
        self.file.primitives.map_or(DEFAULT_PRIMITIVES, u32::from)
    }

    /// The variables and specialisation constants of `shader` that are given by name.
    pub(crate) fn named_values(&self, shader: &Shader) -> Vec<Value> {
        self.file.named_values(shader)
    }

    /// Makes the world of one seed, and `chain` ready to run in it.
    ///
    /// In a comparison, `other_specs` has the specialisation constants of each stage of the other side.
    /// Those that both sides have then get seeded values.
    pub(crate) fn prepare<'a>(
        &self,
        options: &Options,
        seed: u64,
        chain: Chain<'_, 'a>,
        other_specs: Option<&[SpecIds]>,
    ) -> Result<(World, Prepared<'a>), Stop> {
        let mut world = World::new(Seed(seed), options, other_specs.is_some());
        let mut shaders = chain.entries.iter().map(|entry| entry.shader);
        world.has_addresses = shaders.any(|shader| shader.origin.addressing == PHYSICAL_ADDRESSING);

        // Specialisation constants come first, since the sizes of types depend on them.
        if let Some(other_specs) = other_specs
            && !seed.is_multiple_of(DEFAULT_SPECS_PERIOD)
        {
            world.specs = specs::vary(world.seed, chain.entries, other_specs);
        }
        world.specs.extend(&self.specs);
        self.file.give_specs(chain.entries, &mut world)?;
        let prepared = Prepared::new(chain, &mut world)?;

        for (&space, bytes) in &self.buffers {
            world.give_bytes(space, bytes);
            world.ends.insert(space, bytes.len() as u64);
        }
        for &(texel, word) in &self.texels {
            world.give(texel.space, texel.address, texel.scalar, word);
        }
        self.file.give(&prepared.programs, &mut world)?;
        Ok((world, prepared))
    }
}
