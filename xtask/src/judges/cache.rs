//! Answers about files, kept between runs.

use std::fs;
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::Xxh3;

/// The hash of a question, and of the contents of the files that it is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key(u128);

/// A folder with a file for each answer. The default has no folder, and keeps nothing.
#[derive(Clone, Debug, Default)]
pub struct Cache {
    folder: Option<PathBuf>,
}

impl Key {
    /// The key for asking `question` about these files.
    ///
    /// # Panics
    /// If a file cannot be read.
    pub fn new<'a>(question: &str, files: impl IntoIterator<Item = &'a PathBuf>) -> Self {
        let mut hasher = Xxh3::new();
        hasher.update(question.as_bytes());
        for file in files {
            let bytes =
                fs::read(file).unwrap_or_else(|error| panic!("{}: {error}", file.display()));
            hasher.update(&bytes.len().to_le_bytes());
            hasher.update(&bytes);
        }
        Self(hasher.digest128())
    }
}

impl Cache {
    /// Uses the answers in a folder, which is made if it is missing.
    pub fn open(folder: &Path) -> std::io::Result<Self> {
        fs::create_dir_all(folder)?;
        Ok(Self {
            folder: Some(folder.to_owned()),
        })
    }

    /// An answer from an earlier run. One that was only half written does not parse, and so is missing.
    pub fn get<T: DeserializeOwned>(&self, key: Key) -> Option<T> {
        serde_json::from_slice(&fs::read(self.path(key)?).ok()?).ok()
    }

    /// Keeps an answer.
    pub fn put<T: Serialize>(&self, key: Key, answer: &T) {
        let Some(path) = self.path(key) else { return };
        let json = serde_json::to_vec(answer).expect("an answer is plain data");
        fs::write(&path, json).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
    }

    /// The answer from an earlier run, or else a new one, which is kept.
    pub fn get_or_put<T: Serialize + DeserializeOwned>(
        &self,
        key: Key,
        find: impl FnOnce() -> T,
    ) -> T {
        self.get(key).unwrap_or_else(|| {
            let answer = find();
            self.put(key, &answer);
            answer
        })
    }

    fn path(&self, key: Key) -> Option<PathBuf> {
        Some(self.folder.as_ref()?.join(format!("{:032x}", key.0)))
    }
}
