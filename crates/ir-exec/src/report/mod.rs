//! Running a pipeline, and saying what it did.

pub(crate) mod names;

use std::fmt;

use ir_core::{Attr, Scalar};

use self::names::{Label, Names, show};
use crate::draw::{Observed, RunSettings, Site};
use crate::inputs::texture::texel_addresses;
use crate::inputs::world::{INPUT_BYTES, MemoryScalar, Space, World};
use crate::model::outputs::{Fact, Slot};
use crate::pipeline::Chain;
use crate::program::types::COMPONENT_NAMES;
use crate::{Binding, Options, Pipeline, Stop, Word};

/// A scalar or a vector that a run read or wrote.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct NamedValue {
    /// The vertex, fragment or binding that it belongs to.
    pub place: String,
    /// Its name in the source, or failing that its location or offset.
    pub name: String,
    /// The type of its components.
    pub scalar: Scalar,
    /// The components.
    pub words: Vec<Word>,
}

impl NamedValue {
    /// The value in JSON's notation, with `null` for what is undefined, and a string for an infinity
    /// or a NaN.
    pub fn json(&self) -> String {
        self.join(["[", "]"], |text| match &text[..] {
            "undefined" => "null".to_owned(),
            "inf" | "-inf" | "NaN" => format!("\"{text}\""),
            _ => text,
        })
    }

    /// The components as text, each passed through `adapt`. A vector gets brackets.
    fn join(&self, [open, close]: [&str; 2], adapt: impl Fn(String) -> String) -> String {
        let parts: Vec<_> = self
            .words
            .iter()
            .map(|&word| adapt(show(self.scalar, word)))
            .collect();
        if let [only] = &parts[..] {
            only.clone()
        } else {
            format!("{open}{}{close}", parts.join(", "))
        }
    }

    /// The name of the vector that this is the start of, if `name` is its next component.
    fn vector_continued_by<'n>(&self, name: &'n str) -> Option<&'n str> {
        let vector = name.strip_suffix(COMPONENT_NAMES.get(self.words.len())?)?;
        // The name loses its `.x` when a second component is added.
        let own = match self.words.len() {
            1 => self.name.strip_suffix(COMPONENT_NAMES[0])?,
            _ => &self.name,
        };
        (own == vector).then_some(vector)
    }
}

impl fmt::Display for NamedValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} = {}", self.name, self.join(["(", ")"], |text| text))
    }
}

/// Adds a scalar to a list, as the next component of the last vector if it is one.
fn append(list: &mut Vec<NamedValue>, label: Label, scalar: Scalar, word: Word) {
    let Label { place, name } = label;
    if let Some(last) = list.last_mut()
        && last.place == place
        && last.scalar == scalar
        && let Some(vector) = last.vector_continued_by(&name)
    {
        last.name = vector.to_owned();
        last.words.push(word);
    } else {
        list.push(NamedValue {
            place,
            name,
            scalar,
            words: vec![word],
        });
    }
}

/// The first `count` inputs that were read or given.
pub(crate) fn inputs(names: Names<'_, '_>, world: &World, count: usize) -> Vec<NamedValue> {
    let mut log = world.log[..count].to_vec();
    // Stage inputs come first, a vertex at a time, and then memory.
    log.sort_by_key(|input| {
        let vertex = match input.space {
            Space::Input(_) => input.address / INPUT_BYTES,
            _ => u64::MAX,
        };
        (vertex, input.space, input.address)
    });
    let mut list = Vec::new();
    for MemoryScalar {
        space,
        address,
        scalar,
    } in log
    {
        let word = world.known(space, address, scalar);
        append(&mut list, names.memory(space, address), scalar, word);
    }
    list
}

/// The specialisation constants that were given or seeded.
pub(crate) fn specs(names: Names<'_, '_>, world: &World) -> Vec<NamedValue> {
    let named = |(&id, &bits): (&u32, &u64)| {
        let (shader, decl) = names.programs.iter().find_map(|program| {
            let mut decls = program.shader.specs().map(|spec| &program.shader[spec]);
            let decl = decls.find(|decl| decl.attrs.get(Attr::SpecId) == Some(id))?;
            Some((program.shader, decl))
        })?;
        let name = format!("{id} {}", shader.name(decl.name));
        Some(NamedValue {
            place: "specialisation".to_owned(),
            name: name.trim_end().to_owned(),
            scalar: shader.ty(decl.value()).scalar()?,
            words: vec![Word::new(bits)],
        })
    };
    world.specs.iter().filter_map(named).collect()
}

/// The outputs of a run, and then the memory that it has written.
fn outputs(names: Names<'_, '_>, observed: &Observed) -> Vec<NamedValue> {
    let mut list = Vec::new();
    for (&site, made) in &observed.sites {
        let is_extra_stream = matches!(site, Site::Stream(stream) if stream.stream > 0);
        for (field, scalar) in made.outputs.fields() {
            let word = made.outputs.load(field, scalar);
            // That a fragment was kept, or that an extra stream is empty, goes without saying.
            let is_usually_zero = is_extra_stream || field.slot == Slot::Fact(Fact::Discarded);
            if word != Word::ZERO || !is_usually_zero {
                append(
                    &mut list,
                    names.output(site, made.stage, field),
                    scalar,
                    word,
                );
            }
        }
    }
    for (&(space, address), &scalar) in &observed.writes.scalar_types {
        let word = observed
            .writes
            .read_over(space, address, scalar, || Word::UNDEFINED);
        append(&mut list, names.memory(space, address), scalar, word);
    }
    list
}

/// Writes values under the headings of their places.
pub(crate) fn write_values(
    f: &mut fmt::Formatter<'_>,
    indent: &str,
    values: &[NamedValue],
) -> fmt::Result {
    for same_place in values.chunk_by(|a, b| a.place == b.place) {
        writeln!(f, "{indent}{}:", same_place[0].place)?;
        for value in same_place {
            writeln!(f, "{indent}  {value}")?;
        }
    }
    Ok(())
}

/// What one run read and wrote. It displays as its outputs.
pub struct Results {
    inputs: Vec<NamedValue>,
    outputs: Vec<NamedValue>,
    observed: Observed,
    world: World,
}

/// Runs a pipeline once. `seed` makes the inputs that `options` does not give.
pub fn run(pipeline: &Pipeline<'_>, options: &Options, seed: u64) -> Result<Results, Stop> {
    let [entries] = &pipeline.chains()?[..] else {
        return Err(Stop::unsupported(
            "the module has several entry points; choose one",
        ));
    };
    let chain = Chain { pipeline, entries };
    let (mut world, prepared) = options.inputs.prepare(options, seed, chain, None)?;
    let settings = RunSettings::faithful(options.step_limit);
    let observed = prepared.run(&mut world, options, settings).result?;
    let names = Names {
        programs: &prepared.programs,
    };
    Ok(Results {
        inputs: inputs(names, &world, world.log.len()),
        outputs: outputs(names, &observed),
        observed,
        world,
    })
}

impl Results {
    /// The inputs that were read, or given by name or as numbers. Textures are not among them.
    pub fn inputs(&self) -> &[NamedValue] {
        &self.inputs
    }

    /// The outputs, in the order that they were made, and then the memory that was written.
    pub fn outputs(&self) -> &[NamedValue] {
        &self.outputs
    }

    /// Why some vertices or fragments have no outputs, if any behaved in an undefined way.
    pub fn why_incomplete(&self) -> Option<&Stop> {
        self.observed.why_lost.as_ref()
    }

    /// A scalar of a buffer, after the run. What was never given, read or written is undefined.
    pub fn read(&self, binding: Binding, offset: u64, scalar: Scalar) -> Word {
        self.memory(Space::Buffer(binding), offset, scalar)
    }

    /// The scalars that were written to a buffer, as offsets and types.
    pub fn written(&self, binding: Binding) -> impl Iterator<Item = (u64, Scalar)> {
        let space = Space::Buffer(binding);
        self.observed
            .writes
            .scalar_types
            .range((space, 0)..=(space, u64::MAX))
            .map(|(&(_, offset), &scalar)| (offset, scalar))
    }

    /// A texel of a storage image, after the run. It is not rounded to the image's format.
    pub fn texel(&self, binding: Binding, coords: [u32; 3], scalar: Scalar) -> [Word; 4] {
        let Some(addresses) = texel_addresses(coords.map(i64::from), 0) else {
            return [Word::UNDEFINED; 4];
        };
        addresses.map(|address| self.memory(Space::Image(binding), address, scalar))
    }

    fn memory(&self, space: Space, address: u64, scalar: Scalar) -> Word {
        self.observed.writes.read_over(space, address, scalar, || {
            self.world.known(space, address, scalar)
        })
    }
}

impl fmt::Display for Results {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_values(f, "", &self.outputs)
    }
}

impl fmt::Debug for Results {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Results")
            .field("outputs", &self.outputs)
            .finish_non_exhaustive()
    }
}
