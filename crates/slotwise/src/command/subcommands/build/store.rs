//! Holds each distinct result of a build once.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use twox_hash::XxHash64;

/// What a file holds.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Contents {
    pub(super) bytes: Vec<u8>,
    pub(super) hash: String,
}

/// How a file's contents are known in its name and in the index: XXH64, in hexadecimal.
pub(super) fn hash_of(bytes: &[u8]) -> String {
    format!("{:016x}", XxHash64::oneshot(0, bytes))
}

/// The results so far, of all threads.
#[derive(Default)]
pub(super) struct Store(Mutex<HashMap<String, Vec<Arc<Contents>>>>);

impl Store {
    /// Equal bytes give the same `Arc`, and others never do, whatever their hashes.
    pub(super) fn add(&self, bytes: Vec<u8>) -> Arc<Contents> {
        let hash = hash_of(&bytes);
        let mut all = self.0.lock().expect("storing does not panic");
        let alike = all.entry(hash.clone()).or_default();
        if let Some(known) = alike.iter().find(|known| known.bytes == bytes) {
            return Arc::clone(known);
        }
        let contents = Arc::new(Contents { bytes, hash });
        alike.push(Arc::clone(&contents));
        contents
    }
}
