//! The binary form: the four bytes `SWIR`, a little-endian version word, then the shader.
//!
//! It holds what the text form holds, and is smaller and quicker to read.

mod read;
mod record;
mod schema;
mod write;

use serde::Deserialize;

use crate::intrinsic::IntrinsicSet;
use crate::limits::{self, PastLimit};
use crate::{Shader, UnknownWord, ValidationError};

const MAGIC: &[u8; 4] = b"SWIR";

/// The latest version. A shader is written with the lowest that can hold it.
pub const VERSION: u32 = 2;

/// Why bytes are not a valid shader.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ReadError {
    /// They do not begin as binary IR does.
    #[error("this is not binary IR")]
    NotBinaryIr,
    /// A later release wrote them.
    #[error("this release reads binary IR up to version {VERSION}, not {0}; use a newer one")]
    Version(u32),
    /// They are cut short or damaged.
    #[error("the binary IR is damaged: {0}")]
    Damaged(String),
    /// They name an intrinsic that is in none of the sets.
    #[error("the intrinsic {0:?} is in none of the sets that the reader was given")]
    UnknownIntrinsic(String),
    /// There are too many of them.
    #[error(transparent)]
    TooLarge(#[from] PastLimit),
    /// They hold a shader that breaks a rule.
    #[error(transparent)]
    Invalid(#[from] ValidationError),
}

impl From<UnknownWord> for ReadError {
    fn from(error: UnknownWord) -> Self {
        Self::Damaged(error.to_string().escape_debug().to_string())
    }
}

/// Whether `bytes` begin as binary IR does.
pub fn is_binary(bytes: &[u8]) -> bool {
    bytes.starts_with(MAGIC)
}

/// The binary form of a valid shader.
pub fn write(shader: &Shader) -> Vec<u8> {
    let swept = shader.swept();
    let header = [*MAGIC, swept.stored_version().to_le_bytes()].concat();
    postcard::to_extend(&write::module(&swept), header).expect("a vector takes any record")
}

/// Reads and validates a shader. It may use the shared intrinsics and those of `sets`.
pub fn read(bytes: &[u8], sets: &[&'static IntrinsicSet]) -> Result<Shader, ReadError> {
    let rest = bytes.strip_prefix(MAGIC).ok_or(ReadError::NotBinaryIr)?;
    let (version, rest) = rest
        .split_first_chunk()
        .ok_or_else(|| read::damaged("it ends in its header"))?;
    let version = u32::from_le_bytes(*version);
    if !(1..=VERSION).contains(&version) {
        return Err(ReadError::Version(version));
    }
    limits::BYTES.check(bytes.len())?;
    let mut records = postcard::Deserializer::from_bytes(rest);
    let module = schema::Module::deserialize(&mut records);
    let left = records.finalize().map_or(0, <[u8]>::len);
    let offset = bytes.len() - left;
    let cause = match module {
        Ok(module) if left == 0 => return read::module(&module, sets),
        Ok(_) => "more follows its end",
        Err(postcard::Error::DeserializeUnexpectedEnd) => {
            "it is truncated, or a count is too large"
        }
        Err(_) => "no record can hold this",
    };
    Err(read::damaged(format!("byte {offset}: {cause}")))
}
