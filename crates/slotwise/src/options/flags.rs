//! Reads flags, as the command and `spirv-opt` spell them, into options.

use super::Options;
use super::table::FLAGS;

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
#[error("`{flag}` {fault}")]
#[non_exhaustive]
pub struct FlagError {
    /// Where the flag is in the list, from 0.
    pub position: usize,
    flag: String,
    /// The rest of a sentence about it.
    fault: String,
}

/// A flag in a list.
struct Given<'t> {
    position: usize,
    name: &'t str,
    /// The position of its entry in [`FLAGS`].
    entry: usize,
    value: &'t str,
}

impl Given<'_> {
    fn error(&self, fault: String) -> FlagError {
        FlagError {
            position: self.position,
            flag: self.name.to_owned(),
            fault,
        }
    }
}

impl Options {
    /// These options, changed as the flags of `slotwise opt`, `link` or `spirv-opt` ask.
    ///
    /// Each string is one argument. A value follows a `=`, or is the next argument. Order matters
    /// only among the values of one flag, and any flag may be repeated.
    ///
    /// ```
    /// let flags = ["-O", "--strip-debug", "--spec", "RADIUS=2", "--target-env=vulkan1.3"];
    /// let options = slotwise::Options::default().with_flags(&flags)?;
    /// assert!(!options.only_optimizes());
    /// # Ok::<(), slotwise::FlagError>(())
    /// ```
    pub fn with_flags(mut self, arguments: &[impl AsRef<str>]) -> Result<Self, FlagError> {
        let mut flags = split(arguments)?;
        check_conflicts(&flags)?;
        flags.sort_by_key(|flag| flag.entry);
        for flag in flags {
            let value = flag.value;
            self = (FLAGS[flag.entry].apply)(self, value)
                .map_err(|why| flag.error(format!("cannot take `{value}`: {why}")))?;
        }
        Ok(self)
    }
}

/// Finds each flag's entry and value.
fn split(arguments: &[impl AsRef<str>]) -> Result<Vec<Given<'_>>, FlagError> {
    let mut flags = Vec::new();
    let trimmed = arguments.iter().map(|argument| argument.as_ref().trim());
    let mut rest = trimmed.enumerate().filter(|(_, text)| !text.is_empty());
    while let Some((position, argument)) = rest.next() {
        let (name, attached) = match argument.split_once('=') {
            Some((name, value)) => (name, Some(value)),
            None => (argument, None),
        };
        let error = |fault: &str| FlagError {
            position,
            flag: name.to_owned(),
            fault: fault.to_owned(),
        };
        let Some(entry) = FLAGS.iter().position(|flag| flag.names.contains(&name)) else {
            return Err(error(if name.contains(char::is_whitespace) {
                "is more than one argument; give each a string of its own"
            } else {
                "is not a flag that slotwise supports"
            }));
        };
        let flag = &FLAGS[entry];
        let value = match (flag.value_name, attached) {
            (None, Some(_)) => return Err(error("takes no value")),
            (Some(_), Some(value)) => value,
            (Some(value_name), None) if !flag.is_value_optional => match rest.next() {
                Some((_, value)) => value,
                None => return Err(error(&format!("needs a value: {value_name}"))),
            },
            (_, None) => "",
        };
        flags.push(Given {
            position,
            name,
            entry,
            value,
        });
    }
    Ok(flags)
}

fn check_conflicts(flags: &[Given<'_>]) -> Result<(), FlagError> {
    for flag in flags {
        if let Some(opposite) = FLAGS[flag.entry].conflicts_with
            && flags.iter().any(|other| other.name == opposite)
        {
            return Err(flag.error(format!("cannot go with `{opposite}`")));
        }
    }
    Ok(())
}
