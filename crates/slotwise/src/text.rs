//! The one way in which bytes become text.

/// Why a file is not text that can be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("this is not text in UTF-8, or in UTF-16 with a byte-order mark; save it as UTF-8")]
#[non_exhaustive]
pub struct NotText;

/// Decodes a text file as slotwise does its own: as UTF-8, unless a byte-order mark says UTF-16.
pub fn decode_text(bytes: &[u8]) -> Result<std::borrow::Cow<'_, str>, NotText> {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    // UTF-16 without its mark passes for UTF-8 that is full of zeros.
    if is_malformed || text.contains('\0') {
        Err(NotText)
    } else {
        Ok(text)
    }
}
