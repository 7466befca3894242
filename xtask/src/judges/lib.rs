//! The outside judges, for this program and the tests in `tests/judges`: glslang, SPIRV-Tools,
//! lavapipe through `vkjudge`, the [`translators`], and [`mesa`]'s hardware drivers.
//!
//! ```
//! // Without the judges this says so and gives `None`, or panics if `CI` is set.
//! if let Some(judges) = judges::Judges::find() {
//!     let pipelines = judges::own_pipelines();
//!     assert_eq!(judges.validate(&pipelines[0].stages[0]), Ok(()));
//! }
//! ```

mod cache;
mod guard;
mod listing;
pub mod mesa;
mod rules;
pub mod translators;

use std::ffi::OsStr;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

pub use cache::{Cache, Key};
pub use guard::{Finished, run_guarded};
pub use listing::Listing;
use spirv::Op;

/// The words of a module that come before its first instruction.
pub const HEADER_WORDS: usize = 5;

/// An instruction's first word has the opcode in these bits, and the count of words above them.
const OPCODE_MASK: u32 = 0xffff;

/// The stages of a pipeline, as SPIR-V files.
#[derive(Clone, Debug)]
pub struct Pipeline {
    /// Its first file's name, up to the first dot.
    pub name: String,
    /// The files. Each is named as its source, with `.spv` added.
    pub stages: Vec<PathBuf>,
}

/// The root of the repository.
pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .parent()
        .expect("this crate is in the repository")
}

/// The examples and the cases.
pub fn own_pipelines() -> Vec<Pipeline> {
    let lists = ["examples", "tests/judges/cases"].map(|folder| {
        let path = root().join(folder).join("pipelines.txt");
        slotwise::PipelineList::read(&path).expect("the list is committed")
    });
    let pipelines = lists.iter().flat_map(|list| list.lines()).map(|line| {
        let stages = line.expect("the list is well formed").stages;
        let name = stages[0]
            .file_prefix()
            .expect("a file")
            .to_string_lossy()
            .into_owned();
        Pipeline { name, stages }
    });
    pipelines.collect()
}

/// The words of a SPIR-V file.
pub fn read_words(path: &Path) -> Vec<u32> {
    let bytes = fs::read(path).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
    slotwise::words_from_bytes(&bytes).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

/// Each opcode of a well-formed module, with its operands. An unknown one reads as `OpNop`.
pub fn instructions(words: &[u32]) -> impl Iterator<Item = (Op, &[u32])> {
    let mut rest = &words[HEADER_WORDS..];
    std::iter::from_fn(move || {
        let first_word = *rest.first()?;
        let instruction = rest.split_off(..word_count(first_word))?;
        let op = Op::from_u32(first_word & OPCODE_MASK).unwrap_or(Op::Nop);
        Some((op, &instruction[1..]))
    })
}

/// How many words the instruction has that starts with this one.
pub fn word_count(first_word: u32) -> usize {
    (first_word >> OPCODE_MASK.count_ones()) as usize
}

/// Writes a SPIR-V file.
pub fn write_words(path: &Path, words: &[u32]) {
    let bytes = slotwise::bytes_from_words(words);
    fs::write(path, bytes).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
}

/// An installation of the judges: the conda environment that `SLOTWISE_JUDGES` names, or else
/// one on the `PATH`.
#[derive(Clone, Debug)]
pub struct Judges {
    prefix: PathBuf,
}

impl Judges {
    /// The judges, or `None` after a message that their tests are skipped.
    ///
    /// # Panics
    /// If they are missing and `CI` is set.
    pub fn find() -> Option<Self> {
        let found = Self::installed();
        if found.is_none() {
            skip("the outside judges are not installed; see tests/judges/README.md");
        }
        found
    }

    /// The judges, if they are installed.
    pub fn installed() -> Option<Self> {
        // A distribution's own are passed over, since they are often too old.
        let on_path = || {
            let path = env::var_os("PATH")?;
            let mut prefixes =
                env::split_paths(&path).filter_map(|bin| Some(bin.parent()?.to_owned()));
            let needed = [
                "conda-meta",
                "bin/spirv-val",
                "bin/glslang",
                "share/vulkan/icd.d",
            ];
            prefixes.find(|prefix| needed.iter().all(|part| prefix.join(part).exists()))
        };
        let named = env::var_os("SLOTWISE_JUDGES").map(PathBuf::from);
        named.or_else(on_path).map(|prefix| Self { prefix })
    }

    /// The folder that has their `bin`, `include` and `lib`.
    pub fn prefix(&self) -> &Path {
        &self.prefix
    }

    /// One of the installed programs.
    pub fn tool(&self, name: &str) -> Command {
        Command::new(self.prefix.join("bin").join(name))
    }

    /// A program that is to run on lavapipe.
    pub fn on_lavapipe(&self, program: impl AsRef<OsStr>) -> Command {
        let share = self.prefix.join("share/vulkan");
        let mut command = Command::new(program);
        command
            .env("LD_LIBRARY_PATH", self.prefix.join("lib"))
            .env(
                "VK_DRIVER_FILES",
                share.join(format!("icd.d/lvp_icd.{}.json", env::consts::ARCH)),
            )
            .env("VK_LAYER_PATH", share.join("explicit_layer.d"));
        command
    }

    /// What `spirv-val` has against a file.
    pub fn validate(&self, file: &Path) -> Result<(), String> {
        run(&mut self.validator(file)).map(drop)
    }

    /// `spirv-val`, ready to run on a file.
    pub fn validator(&self, file: &Path) -> Command {
        let mut command = self.tool("spirv-val");
        command
            .args(["--target-env", "vulkan1.4", "--scalar-block-layout"])
            .arg(file);
        command
    }

    /// Compiles GLSL as the committed files were, with more flags for glslang.
    pub fn compile_glsl(&self, source: &Path, flags: &[&str], output: &Path) -> Result<(), String> {
        let mut glslang = self.tool("glslang");
        glslang
            .args(["-V", "--target-env", "vulkan1.3"])
            .args(flags);
        run(glslang.arg(source).arg("-o").arg(output)).map(drop)
    }

    /// A file, as `spirv-dis` shows it.
    pub fn disassemble(&self, file: &Path) -> Listing {
        let text = run(self
            .tool("spirv-dis")
            .args(["--raw-id", "--no-header"])
            .arg(file));
        Listing::new(&text.unwrap_or_else(|error| panic!("{error}")))
    }
}

/// Says why a test is skipped, or panics if `CI` is set.
fn skip(why: &str) {
    assert!(env::var_os("CI").is_none(), "CI is set, but {why}");
    // Not `eprintln`, which the test harness would swallow.
    let _ = writeln!(std::io::stderr(), "skipped: {why}");
}

/// Runs a command to its end. Gives its standard output, or all that it wrote if it failed.
pub fn run(command: &mut Command) -> Result<String, String> {
    let program = command.get_program().to_string_lossy().into_owned();
    let output = command
        .output()
        .map_err(|error| format!("{program}: {error}"))?;
    let [out, err] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    if output.status.success() {
        Ok(out.into_owned())
    } else {
        Err(format!("{program}: {}\n{out}{err}", output.status))
    }
}
