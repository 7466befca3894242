//! The library's flags, as arguments of a subcommand.
//!
//! clap only finds them among the other arguments, and lists them in the help. What they mean is
//! left to [`Options::with_flags`].

use std::ffi::OsString;
use std::marker::PhantomData;

use clap::{Arg, ArgAction, ArgMatches, Command};
use slotwise::{Flag, Job, Options};

use crate::command::console;

const SPIRV_OPT_HEADING: &str = "As in spirv-opt";

/// Says which flags a subcommand takes.
pub(crate) trait Scope {
    const JOB: Job;
}

#[derive(Debug)]
pub(crate) struct ForOpt;
#[derive(Debug)]
pub(crate) struct ForLink;
#[derive(Debug)]
pub(crate) struct ForCompile;

impl Scope for ForOpt {
    const JOB: Job = Job::Optimize;
}

impl Scope for ForLink {
    const JOB: Job = Job::Link;
}

impl Scope for ForCompile {
    const JOB: Job = Job::Compile;
}

/// The options that a subcommand's flags ask for.
#[derive(Debug)]
pub(crate) struct OptionFlags<S> {
    pub(crate) options: Options,
    scope: PhantomData<S>,
}

fn flags_of(job: Job) -> impl Iterator<Item = &'static Flag> {
    let flags = Flag::ALL.iter();
    flags.filter(move |flag| flag.jobs.contains(&job))
}

/// Whether `name` is a whole word after one dash, as `-O0` is.
fn is_word_after_one_dash(name: &str) -> bool {
    !name.starts_with("--") && name.len() > "-O".len()
}

/// The command's arguments as clap can read them. It would take `-O0` for `-O -0`, so such a flag
/// gets a second dash.
pub(crate) fn respelled(
    arguments: impl Iterator<Item = OsString>,
) -> impl Iterator<Item = OsString> {
    let mut are_flags_over = false;
    arguments.map(move |argument| {
        are_flags_over |= argument == "--";
        let text = argument.to_str().filter(|_| !are_flags_over).unwrap_or("");
        let name = text.split_once('=').map_or(text, |(name, _)| name);
        if is_word_after_one_dash(name) && Flag::ALL.iter().any(|flag| flag.names.contains(&name)) {
            return format!("-{text}").into();
        }
        argument
    })
}

/// The argument for a flag. Its id is the flag's name, with the dashes.
fn argument(flag: &'static Flag) -> Arg {
    let mut argument = Arg::new(flag.name()).hide(flag.help.is_none());
    if let Some(help) = flag.help {
        argument = argument.help(help);
    }
    if flag.is_from_spirv_opt {
        argument = argument.help_heading(SPIRV_OPT_HEADING);
    }
    if let Some(opposite) = flag.conflicts_with {
        argument = argument.conflicts_with(opposite);
    }

    for name in flag.names {
        let word = name.trim_start_matches('-');
        argument = if word.len() == 1 {
            argument.short(word.chars().next())
        } else if *name == flag.name() {
            argument.long(word)
        } else {
            argument.alias(word)
        };
    }

    let Some(value_name) = flag.value_name else {
        let switch = argument.action(ArgAction::SetTrue);
        return switch.overrides_with(flag.name());
    };
    let check = |value: &str| flag.check_value(value).map(|()| value.to_owned());
    argument = argument.value_name(value_name).value_parser(check);
    if flag.is_value_optional {
        argument = argument.num_args(0..=1).require_equals(true);
        argument = argument.default_missing_value("");
    }
    argument.action(ArgAction::Append)
}

impl<S: Scope> clap::Args for OptionFlags<S> {
    fn augment_args(command: Command) -> Command {
        command.args(flags_of(S::JOB).map(argument))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl<S: Scope> clap::FromArgMatches for OptionFlags<S> {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut arguments = Vec::new();
        for flag in flags_of(S::JOB) {
            let name = flag.name();
            if flag.value_name.is_some() {
                let values = matches.get_many::<String>(name).into_iter().flatten();
                arguments.extend(values.map(|value| format!("{name}={value}")));
            } else if matches.get_flag(name) {
                arguments.push(name.to_owned());
            }
        }
        match Options::default().with_flags(&arguments) {
            Ok(options) => Ok(Self {
                options,
                scope: PhantomData,
            }),
            // As an error of clap's, it would come with the usage of the wrong command.
            Err(error) => console::exit_for_flags(error),
        }
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        *self = Self::from_arg_matches(matches)?;
        Ok(())
    }
}
