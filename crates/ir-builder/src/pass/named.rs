//! Passes by name, for the command line and for file tests.

use std::fmt::Display;
use std::str::FromStr;

use ir_core::Shader;

use crate::{PassError, Progress};

/// The body of a named pass. It takes the arguments that it knows out of the list.
type Run = fn(&mut Shader, &mut PassArgs<'_>) -> Result<Progress, PassError>;

/// A pass that can be run by name. A crate lists its own in a static slice.
#[derive(Clone, Copy, Debug)]
pub struct Pass {
    name: &'static str,
    summary: &'static str,
    run: Run,
}

impl Pass {
    /// `summary` is one line, and names the arguments that `run` takes.
    pub const fn new(name: &'static str, summary: &'static str, run: Run) -> Self {
        Self { name, summary, run }
    }

    /// The name.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// What it does, in a line.
    pub fn summary(&self) -> &'static str {
        self.summary
    }
}

/// The `key=value` arguments of a [`PassCall`]. Leaving one untaken is an error.
#[derive(Clone, Debug)]
pub struct PassArgs<'t> {
    pass: &'static str,
    pairs: Vec<(&'t str, &'t str)>,
}

impl<'t> PassArgs<'t> {
    /// Takes an argument, if it is given.
    pub fn optional<T: FromStr<Err: Display>>(
        &mut self,
        key: &str,
    ) -> Result<Option<T>, PassError> {
        let Some(at) = self.pairs.iter().position(|&(given, _)| given == key) else {
            return Ok(None);
        };
        let (_, text) = self.pairs.remove(at);
        text.parse()
            .map(Some)
            .map_err(|error| PassError::Usage(format!("`{key}` of `{}`: {error}", self.pass)))
    }

    /// Takes an argument that must be given.
    pub fn required<T: FromStr<Err: Display>>(&mut self, key: &str) -> Result<T, PassError> {
        self.optional(key)?
            .ok_or_else(|| PassError::Usage(format!("`{0}` needs `{0}({key}=...)`", self.pass)))
    }

    /// Takes every argument that is left, as keys and values.
    pub fn rest(&mut self) -> Vec<(&'t str, &'t str)> {
        std::mem::take(&mut self.pairs)
    }
}

/// A pass with its arguments.
#[derive(Clone, Debug)]
pub struct PassCall<'t> {
    run: Run,
    args: PassArgs<'t>,
}

impl<'t> PassCall<'t> {
    /// Reads `a, b(key=value, flag), c`, looking names up in `known`. A bare flag means
    /// `flag=true`.
    pub fn parse_list(text: &'t str, known: &[&[Pass]]) -> Result<Vec<Self>, PassError> {
        // A comma inside brackets separates arguments, and not calls.
        let mut in_brackets = false;
        let calls = text.split(|letter| {
            match letter {
                '(' => in_brackets = true,
                ')' => in_brackets = false,
                _ => {}
            }
            letter == ',' && !in_brackets
        });
        calls
            .map(str::trim)
            .filter(|call| !call.is_empty())
            .map(|call| Self::parse(call, known))
            .collect()
    }

    /// Reads `name` or `name(arguments)`.
    fn parse(text: &'t str, known: &[&[Pass]]) -> Result<Self, PassError> {
        let with_arguments = text.strip_suffix(')').and_then(|rest| rest.split_once('('));
        let (name, arguments) = with_arguments.unwrap_or((text, ""));
        let mut passes = known.iter().copied().flatten();
        let Some(pass) = passes.find(|pass| pass.name == name.trim()) else {
            return Err(PassError::Usage(format!("there is no pass `{name}`")));
        };
        let mut pairs = Vec::new();
        for argument in arguments.split(',') {
            let (key, value) = argument.split_once('=').unwrap_or((argument, "true"));
            if !key.trim().is_empty() {
                pairs.push((key.trim(), value.trim()));
            }
        }
        let args = PassArgs {
            pass: pass.name,
            pairs,
        };
        Ok(Self {
            run: pass.run,
            args,
        })
    }

    /// The pass's name.
    pub fn name(&self) -> &'static str {
        self.args.pass
    }

    /// Runs the pass.
    pub fn run(&self, shader: &mut Shader) -> Result<Progress, PassError> {
        let mut args = self.args.clone();
        let progress = (self.run)(shader, &mut args)?;
        match args.pairs.first() {
            Some((key, _)) => Err(PassError::Usage(format!(
                "`{}` has no argument `{key}`",
                args.pass
            ))),
            None => Ok(progress),
        }
    }
}
