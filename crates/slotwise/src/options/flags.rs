//! Reads flags, as the command and `spirv-opt` spell them, into options.

use super::table::{FLAGS, UNSUPPORTED};
use super::{Options, config};

/// What can be done with [`Options`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Job {
    /// Optimising one module.
    Optimize,
    /// Linking a pipeline to SPIR-V.
    Link,
    /// Lowering a pipeline for a GPU.
    Compile,
}

/// Changes the options as a flag asks, or says what is wrong with its value. A flag that was given
/// no value gets an empty one.
pub(super) type Apply = fn(Options, &str) -> Result<Options, String>;

/// One of the flags that [`Options::with_flags`] reads, for a program that offers them to its users.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Flag {
    /// Its spellings, with their dashes. All but the first are aliases.
    pub names: &'static [&'static str],
    /// What to call its value, if it takes one.
    pub value_name: Option<&'static str>,
    /// Whether the value may be left out. It can then only follow a `=`.
    pub is_value_optional: bool,
    /// What it does, in one line. A flag that has none is not worth listing.
    pub help: Option<&'static str>,
    /// Whether `spirv-opt` has it too.
    pub is_from_spirv_opt: bool,
    /// The jobs that it can matter to.
    pub jobs: &'static [Job],
    /// A flag that asks for the opposite.
    pub conflicts_with: Option<&'static str>,
    pub(super) apply: Apply,
}

impl Flag {
    /// Every flag.
    pub const ALL: &[Self] = FLAGS;

    /// Its first spelling.
    pub fn name(&self) -> &'static str {
        self.names[0]
    }

    /// Says what is wrong with `value` for this flag, if anything is.
    pub fn check_value(&self, value: &str) -> Result<(), String> {
        (self.apply)(Options::default(), value).map(drop)
    }
}

/// Why a list of flags cannot be read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{place}`{flag}` {fault}")]
#[non_exhaustive]
pub struct FlagError {
    /// Where the flag is in the list, from 0. For one in a file of flags, that is where `-Oconfig` is.
    pub position: usize,
    /// `FILE:LINE: ` for a flag in a file, and otherwise empty.
    place: String,
    flag: String,
    /// The rest of a sentence about it.
    fault: String,
}

const NOT_SUPPORTED: &str =
    "is a flag of spirv-opt that slotwise does not support; run spirv-opt for that pass";

impl FlagError {
    /// The error for `name`, if that is a flag which `spirv-opt` has and slotwise lacks.
    pub fn for_unsupported(name: &str) -> Option<Self> {
        let argument = Argument::new(0, name);
        let is_unsupported = UNSUPPORTED.contains(&argument.name());
        is_unsupported.then(|| argument.error(NOT_SUPPORTED))
    }
}

/// One string of a list, or of a file that the list names.
struct Argument {
    text: String,
    position: usize,
    /// As in [`FlagError`].
    place: String,
}

impl Argument {
    fn new(position: usize, text: &str) -> Self {
        Self {
            text: text.trim().to_owned(),
            position,
            place: String::new(),
        }
    }

    fn name(&self) -> &str {
        self.text
            .split_once('=')
            .map_or(&self.text, |(name, _)| name)
    }

    fn attached_value(&self) -> Option<&str> {
        self.text.split_once('=').map(|(_, value)| value)
    }

    fn error(&self, fault: impl Into<String>) -> FlagError {
        FlagError {
            position: self.position,
            place: self.place.clone(),
            flag: self.name().to_owned(),
            fault: fault.into(),
        }
    }
}

/// A flag in a list.
struct Given<'a> {
    argument: &'a Argument,
    /// The position of its entry in [`FLAGS`].
    entry: usize,
    value: &'a str,
}

impl Options {
    /// These options, changed as the flags of `slotwise opt`, `link` or `spirv-opt` ask.
    ///
    /// Each string is one argument. A value follows a `=`, or is the next argument. Order matters
    /// only among the values of one flag, and any flag may be repeated. `-Oconfig=FILE` stands for
    /// the flags in that file.
    ///
    /// ```
    /// let flags = ["-O", "--strip-debug", "--spec", "RADIUS=2", "--target-env=vulkan1.3"];
    /// let options = slotwise::Options::default().with_flags(&flags)?;
    /// assert!(!options.only_optimizes());
    /// # Ok::<(), slotwise::FlagError>(())
    /// ```
    pub fn with_flags(mut self, arguments: &[impl AsRef<str>]) -> Result<Self, FlagError> {
        let arguments = expand(arguments)?;
        let mut flags = split(&arguments)?;
        check_conflicts(&flags)?;
        flags.sort_by_key(|flag| flag.entry);
        for flag in flags {
            let value = flag.value;
            self = (FLAGS[flag.entry].apply)(self, value)
                .map_err(|why| flag.argument.error(format!("cannot take `{value}`: {why}")))?;
        }
        Ok(self)
    }
}

/// The arguments that are not blank, with each file of flags in place of the flag that names it.
fn expand(list: &[impl AsRef<str>]) -> Result<Vec<Argument>, FlagError> {
    let mut arguments = Vec::new();
    for (position, text) in list.iter().enumerate() {
        let argument = Argument::new(position, text.as_ref());
        if argument.name() != config::FLAG {
            arguments.push(argument);
            continue;
        }
        let path = argument.attached_value();
        let path = path.ok_or_else(|| argument.error("needs a file: -Oconfig=FILE"))?;
        for word in config::read(path).map_err(|fault| argument.error(fault))? {
            let inner = Argument {
                place: format!("{path}:{}: ", word.line),
                ..Argument::new(position, &word.text)
            };
            if inner.name() == config::FLAG {
                return Err(inner.error("cannot be in a file of flags"));
            }
            arguments.push(inner);
        }
    }
    arguments.retain(|argument| !argument.text.is_empty());
    Ok(arguments)
}

/// Finds each flag's entry and value.
fn split(arguments: &[Argument]) -> Result<Vec<Given<'_>>, FlagError> {
    let mut flags = Vec::new();
    let mut rest = arguments.iter();
    while let Some(argument) = rest.next() {
        let name = argument.name();
        let attached = argument.attached_value();
        let error = |fault: &str| argument.error(fault);
        let Some(entry) = FLAGS.iter().position(|flag| flag.names.contains(&name)) else {
            return Err(error(if name.contains(char::is_whitespace) {
                "is more than one argument; give each a string of its own"
            } else if UNSUPPORTED.contains(&name) {
                NOT_SUPPORTED
            } else {
                "is not a flag that slotwise supports"
            }));
        };
        let flag = &FLAGS[entry];
        let value = match (flag.value_name, attached) {
            (None, Some(_)) => return Err(error("takes no value")),
            (Some(_), Some(value)) => value,
            (Some(value_name), None) if !flag.is_value_optional => match rest.next() {
                Some(value) => &value.text,
                None => return Err(error(&format!("needs a value: {value_name}"))),
            },
            (_, None) => "",
        };
        flags.push(Given {
            argument,
            entry,
            value,
        });
    }
    Ok(flags)
}

fn check_conflicts(flags: &[Given<'_>]) -> Result<(), FlagError> {
    for flag in flags {
        if let Some(opposite) = FLAGS[flag.entry].conflicts_with
            && flags.iter().any(|other| other.argument.name() == opposite)
        {
            return Err(flag.argument.error(format!("cannot go with `{opposite}`")));
        }
    }
    Ok(())
}
