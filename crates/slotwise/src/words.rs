//! SPIR-V as a file's bytes, and as words.

use crate::Error;

/// The words of a SPIR-V file, in this machine's byte order.
pub fn words_from_bytes(bytes: &[u8]) -> Result<Vec<u32>, Error> {
    let (words, remainder) = bytes.as_chunks();
    let is_big_endian = bytes.starts_with(&spirv::MAGIC_NUMBER.to_be_bytes());
    let is_little_endian = bytes.starts_with(&spirv::MAGIC_NUMBER.to_le_bytes());
    if !(remainder.is_empty() && (is_big_endian || is_little_endian)) {
        // The reader refuses these too, and its error says what they are instead.
        ir_spirv::read(bytes)?;
    }
    let convert = if is_big_endian {
        u32::from_be_bytes
    } else {
        u32::from_le_bytes
    };
    Ok(words.iter().copied().map(convert).collect())
}

/// The bytes of a SPIR-V file, little-endian.
pub fn bytes_from_words(words: &[u32]) -> Vec<u8> {
    let chunks: Vec<_> = words.iter().map(|word| word.to_le_bytes()).collect();
    chunks.into_flattened()
}
