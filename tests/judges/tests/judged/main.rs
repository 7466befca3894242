//! Our own shaders through slotwise, judged by tools that share no code with it.

mod behaviour;
mod debug;
mod drivers;
mod hlsl;
mod inspection;
mod transforms;
mod translation;

use std::path::{Path, PathBuf};

use judges::{Judges, Pipeline, read_words, write_words};
use slotwise::Options;
use tempfile::TempDir;

/// The judges, and a folder for the files that they look at.
struct Fixture {
    judges: Judges,
    scratch: TempDir,
}

impl Fixture {
    /// `None` if the judges are not installed.
    fn open() -> Option<Self> {
        Some(Self {
            judges: Judges::find()?,
            scratch: tempfile::tempdir().unwrap(),
        })
    }

    /// Saves a module that must be valid, under a new name that ends as `like`'s does.
    fn save(&self, like: &Path, words: &[u32]) -> PathBuf {
        let path = self.new_path(like);
        write_words(&path, words);
        self.judges
            .validate(&path)
            .unwrap_or_else(|error| panic!("{}: {error}", like.display()));
        let broken = self.judges.disassemble(&path).broken_rules();
        assert!(broken.is_empty(), "{}: {broken:#?}", like.display());
        path
    }

    fn new_path(&self, like: &Path) -> PathBuf {
        tempfile::tempdir_in(&self.scratch)
            .unwrap()
            .keep()
            .join(like.file_name().unwrap())
    }

    fn compile(&self, source: &Path, flags: &[&str]) -> PathBuf {
        let path = self.new_path(source).with_added_extension("spv");
        self.judges
            .compile_glsl(source, flags, &path)
            .unwrap_or_else(|error| panic!("{error}"));
        path
    }

    fn optimize(&self, file: &Path, options: &Options) -> PathBuf {
        let words = slotwise::optimize(&read_words(file), options);
        self.save(
            file,
            &words.unwrap_or_else(|error| panic!("{}: {error}", file.display())),
        )
    }

    fn optimize_each(&self, pipeline: &Pipeline, options: &Options) -> Vec<PathBuf> {
        pipeline
            .stages
            .iter()
            .map(|file| self.optimize(file, options))
            .collect()
    }

    fn link(&self, pipeline: &Pipeline) -> Vec<PathBuf> {
        let stages: Vec<_> = pipeline
            .stages
            .iter()
            .map(|file| read_words(file))
            .collect();
        let linked = slotwise::link(&stages, &Options::default());
        let linked = linked.unwrap_or_else(|error| panic!("{}: {error}", pipeline.name));
        pipeline
            .stages
            .iter()
            .zip(linked)
            .map(|(file, words)| self.save(file, &words))
            .collect()
    }
}

fn own_pipeline(name: &str) -> Pipeline {
    judges::own_pipelines()
        .into_iter()
        .find(|pipeline| pipeline.name == name)
        .unwrap()
}
