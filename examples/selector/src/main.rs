//! The command: from SPIR-V files to pseudo-assembly.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, anyhow};
use clap::{Parser, ValueEnum};
use selector::api::{CompileError, Options, PipelineKey, ir_spirv};
use selector::{Table, Target, select};

/// Compile a pipeline, and print pseudo-assembly with virtual registers
#[derive(Parser)]
#[command(name = "selector")]
struct Arguments {
    /// The pipeline's SPIR-V files, in any order
    #[arg(
        value_name = "STAGE",
        required_unless_present = "batch",
        conflicts_with = "batch"
    )]
    stages: Vec<PathBuf>,
    /// A list with one pipeline a line, as `slotwise compile --batch` takes it
    #[arg(long, value_name = "LIST")]
    batch: Option<PathBuf>,
    /// The backend; each is a Cargo feature
    #[arg(short, long, value_enum, default_value_t = Backend::value_variants()[0])]
    target: Backend,
    /// Compile each stage without knowing its neighbours
    #[arg(long)]
    separate: bool,
    /// Set one field of the target's key
    #[arg(long, value_name = "FIELD=VALUE")]
    key: Vec<String>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Backend {
    #[cfg(feature = "nak")]
    Nak,
    #[cfg(feature = "ir3")]
    Ir3,
    #[cfg(feature = "brw")]
    Brw,
    #[cfg(feature = "aco")]
    Aco,
}

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let result = match arguments.target {
        #[cfg(feature = "nak")]
        Backend::Nak => run::<backend_nak::Nak>(&arguments),
        #[cfg(feature = "ir3")]
        Backend::Ir3 => run::<backend_ir3::Ir3>(&arguments),
        #[cfg(feature = "brw")]
        Backend::Brw => run::<backend_brw::Brw>(&arguments),
        #[cfg(feature = "aco")]
        Backend::Aco => run::<backend_aco::Aco>(&arguments),
    };
    result.unwrap_or_else(|error| {
        let kind = error.downcast_ref::<io::Error>().map(io::Error::kind);
        if kind != Some(io::ErrorKind::BrokenPipe) {
            eprintln!("error: {error:#}");
        }
        ExitCode::FAILURE
    })
}

fn run<T: Target>(arguments: &Arguments) -> Result<ExitCode> {
    let table = Table::parse(T::TABLE)?;
    let options = Options::default().with_separate(arguments.separate);
    let mut key = T::Key::default();
    for setting in &arguments.key {
        key.set(setting)?;
    }

    let mut out = io::stdout().lock();
    let Some(list) = &arguments.batch else {
        write!(
            out,
            "{}",
            assemble::<T>(&arguments.stages, &key, &options, &table)?
        )?;
        return Ok(ExitCode::SUCCESS);
    };

    let text = fs::read_to_string(list).with_context(|| list.display().to_string())?;
    let folder = list.parent().unwrap_or(Path::new(""));
    let mut status = ExitCode::SUCCESS;
    for (line, number) in text.trim_start_matches('\u{feff}').lines().zip(1..) {
        let files: Vec<_> = file_names(line).map(|name| folder.join(name)).collect();
        if files.is_empty() {
            continue;
        }
        match assemble::<T>(&files, &key, &options, &table) {
            Ok(assembly) => write!(out, "; pipeline {number}\n{assembly}")?,
            Err(error) => {
                eprintln!("error: {}:{number}: {error:#}", list.display());
                status = ExitCode::FAILURE;
            }
        }
    }
    Ok(status)
}

/// The names on a line of a list. One with spaces is in double quotes, and `#` starts a comment.
fn file_names(line: &str) -> impl Iterator<Item = &str> {
    let mut is_quoted = false;
    let is_separator = move |c: char| {
        is_quoted ^= c == '"';
        c.is_whitespace() && !is_quoted
    };
    let words = line.split(is_separator).filter(|word| !word.is_empty());
    words
        .take_while(|word| !word.starts_with('#'))
        .map(|word| word.trim_matches('"'))
}

/// All that a driver does, from SPIR-V to instructions.
fn assemble<T: Target>(
    files: &[PathBuf],
    key: &T::Key,
    options: &Options,
    table: &Table<'_>,
) -> Result<String> {
    let mut stages = Vec::new();
    for file in files {
        let read = || Ok::<_, anyhow::Error>(ir_spirv::read(&fs::read(file)?)?.shader);
        stages.push((
            file.display(),
            read().with_context(|| file.display().to_string())?,
        ));
    }
    stages.sort_by_key(|(_, shader)| shader.stage());
    let (names, stages): (Vec<_>, Vec<_>) = stages.into_iter().unzip();

    let compiled = T::compile(stages, key, options, &mut ()).map_err(|error| match error {
        CompileError::Stage {
            position, error, ..
        } => anyhow!("{}: {error}", names[position]),
        other => other.into(),
    })?;
    let stages = compiled.stages.iter().zip(&names);
    stages
        .map(|(shader, name)| select(shader, table).with_context(|| name.to_string()))
        .collect()
}
