//! Compiling translations.
//!
//! glslang spends far longer on its table of built-in functions than on a shader, so one process
//! compiles many files. Its own command cannot write SPIR-V for more than one, but `glslc`, which
//! wraps it, can.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::Road;
use super::trip::naga;
use crate::Judges;
use crate::guard::{Ending, run_guarded};

/// The first error of each file that has one, by the file's name.
type Errors = HashMap<String, String>;

/// The compiler of a road's language, at work on the files of one folder.
pub(super) struct Compiler<'a> {
    pub(super) judges: &'a Judges,
    pub(super) road: Road,
    pub(super) folder: &'a Path,
}

impl Compiler<'_> {
    pub(super) fn compile(&self, names: &[String]) -> Errors {
        match self.road {
            Road::Msl => Errors::new(),
            Road::Naga | Road::Wgsl => {
                let error = |name: &String| Some((name.clone(), self.check_naga(name).err()?));
                names.iter().filter_map(error).collect()
            }
            _ => self.compile_together(names),
        }
    }

    /// Where the SPIR-V of a translation is, once it is compiled.
    pub(super) fn output(&self, name: &str) -> PathBuf {
        let translation = self.folder.join(name);
        if self.road == Road::Naga {
            translation
        } else {
            translation.with_added_extension("spv")
        }
    }

    /// Links GLSL ES as OpenGL would.
    pub(super) fn link(&self, names: &[String]) -> Result<(), String> {
        let mut glslang = self.judges.tool("glslang");
        glslang
            .current_dir(self.folder)
            .args(["-l", "--validate-io"])
            .args(names);
        run_guarded(&mut glslang).into_result()
    }

    fn check_naga(&self, name: &str) -> Result<(), String> {
        if self.road == Road::Wgsl {
            let mut command = naga(name, &format!("{name}.spv"));
            run_guarded(command.current_dir(self.folder)).into_result()?;
        }
        run_guarded(&mut self.judges.validator(&self.output(name))).into_result()
    }

    fn compile_together(&self, names: &[String]) -> Errors {
        if names.is_empty() {
            return Errors::new();
        }
        let mut command = if self.road.compares() {
            let flags = match self.road {
                // It decorates HLSL's buffers in a way that later versions of SPIR-V forbid.
                Road::Hlsl => ["--target-env=vulkan1.1", "-x", "hlsl"],
                _ => ["--target-env=vulkan1.2", "-x", "glsl"],
            };
            let mut glslc = Command::new("glslc");
            glslc.args(["-c", "-w"]).args(flags);
            glslc
        } else {
            self.judges.tool("glslang")
        };
        let finished = run_guarded(command.current_dir(self.folder).args(names));
        let errors = match finished.ending {
            Ending::Success => return Errors::new(),
            Ending::Failure if self.road.compares() => self.glslc_errors(names, &finished.text),
            Ending::Failure => glslang_errors(names, &finished.text),
            Ending::Crash | Ending::Timeout => None,
        };
        match (errors, names) {
            (Some(errors), _) if !errors.is_empty() => errors,
            (_, [only]) => Errors::from([(only.clone(), finished.first_error())]),
            // Some file stopped the compiler, or did not get its name into a message. Find it.
            _ => {
                let (first, second) = names.split_at(names.len() / 2);
                let mut errors = self.compile_together(first);
                errors.extend(self.compile_together(second));
                errors
            }
        }
    }

    /// glslc starts each message with the file's name. `None` if a file failed with no message.
    fn glslc_errors(&self, names: &[String], text: &str) -> Option<Errors> {
        let first_error = |name: &String| {
            let mut messages = text
                .lines()
                .filter_map(|line| line.strip_prefix(name.as_str()));
            let message = messages.find(|message| message.contains("error"))?;
            Some((
                name.clone(),
                message.trim_start_matches([':', ' ']).to_owned(),
            ))
        };
        names
            .iter()
            .filter(|name| !self.output(name).exists())
            .map(first_error)
            .collect()
    }
}

/// glslang prints each file's name, and then its messages. `None` if it did not reach every file.
fn glslang_errors(names: &[String], text: &str) -> Option<Errors> {
    let mut errors = Errors::new();
    let mut waiting = names.iter().peekable();
    let mut current = None;
    for line in text.lines() {
        if let Some(name) = waiting.next_if(|name| *name == line) {
            current = Some(name);
        } else if line.starts_with("ERROR") {
            errors
                .entry(current?.clone())
                .or_insert_with(|| line.trim_end().to_owned());
        }
    }
    waiting.next().is_none().then_some(errors)
}
