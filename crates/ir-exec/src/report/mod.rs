//! Running a pipeline, and saying what it did.

pub(crate) mod names;

use std::fmt;

use ir_core::Scalar;

use self::names::{Names, show};
use crate::draw::{Manner, Observed};
use crate::inputs::texture::texel_address;
use crate::inputs::world::{Space, World};
use crate::model::outputs::{Fact, Slot};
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
}

impl fmt::Display for NamedValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} = {}", self.name, self.join(["(", ")"], |text| text))
    }
}

/// Adds a scalar to a list, as the next component of the last vector if it is one.
fn append(list: &mut Vec<NamedValue>, (place, name): (String, String), scalar: Scalar, word: Word) {
    if let Some(last) = list
        .last_mut()
        .filter(|last| last.place == place && last.scalar == scalar)
        && let Some(whole) = [".y", ".z", ".w"]
            .get(last.words.len() - 1)
            .and_then(|letter| name.strip_suffix(letter))
        && Some(whole)
            == if last.words.len() == 1 {
                last.name.strip_suffix(".x")
            } else {
                Some(&last.name[..])
            }
    {
        last.name = whole.to_owned();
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

/// The first `count` inputs that were read or given, in order of place.
pub(crate) fn inputs(names: Names<'_, '_>, world: &World, count: usize) -> Vec<NamedValue> {
    let mut log = world.log[..count].to_vec();
    log.sort_by_key(|&(space, address, _)| match space {
        Space::Input(_) => (0, address / 16, space, address),
        _ => (1, 0, space, address),
    });
    let mut list = Vec::new();
    for (space, address, scalar) in log {
        append(
            &mut list,
            names.memory(space, address),
            scalar,
            world.known(space, address, scalar),
        );
    }
    list
}

/// Writes values under the headings of their places.
pub(crate) fn write_values(
    f: &mut fmt::Formatter<'_>,
    indent: &str,
    values: &[NamedValue],
) -> fmt::Result {
    for run in values.chunk_by(|a, b| a.place == b.place) {
        writeln!(f, "{indent}{}:", run[0].place)?;
        run.iter()
            .try_for_each(|value| writeln!(f, "{indent}  {value}"))?;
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
    let [chain] = &pipeline.chains()?[..] else {
        return Err(Stop::unsupported(
            "the module has several entry points; choose one",
        ));
    };
    let (mut world, prepared) = options.inputs.prepare(seed, (pipeline, chain), None)?;
    let observed = prepared
        .run(&mut world, options, Manner::faithful(options.step_limit))
        .0?;
    let (names, mut outputs) = (Names(&prepared.programs), Vec::new());
    for (site, (stage, made)) in &observed.sites {
        for (field, scalar) in made.fields() {
            let word = made.load(field, scalar);
            let is_idle_stream = matches!(site, crate::draw::Site::Geometry { stream: 1.., .. });
            if word != Word::ZERO || !(is_idle_stream || field.slot == Slot::Fact(Fact::Discarded))
            {
                append(
                    &mut outputs,
                    (site.to_string(), names.output(*stage, field)),
                    scalar,
                    word,
                );
            }
        }
    }
    for (&(space, address), &scalar) in &observed.writes.places {
        let word = observed.writes.over(space, address, scalar, Word::default);
        append(&mut outputs, names.memory(space, address), scalar, word);
    }
    Ok(Results {
        inputs: inputs(names, &world, world.log.len()),
        outputs,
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
            .places
            .range((space, 0)..=(space, u64::MAX))
            .map(|(&(_, at), &scalar)| (at, scalar))
    }

    /// A texel of a storage image, after the run. It is not rounded to the image's format.
    pub fn texel(&self, binding: Binding, coords: [u32; 3], scalar: Scalar) -> [Word; 4] {
        let start = texel_address(coords.map(i64::from), 0);
        [0, 8, 16, 24].map(|at| {
            start.map_or(Word::UNDEFINED, |start| {
                self.memory(Space::Image(binding), start + at, scalar)
            })
        })
    }

    fn memory(&self, space: Space, address: u64, scalar: Scalar) -> Word {
        self.observed.writes.over(space, address, scalar, || {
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
