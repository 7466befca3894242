//! The text form. [`Shader`](crate::Shader)'s `Display` prints it, and [`parse`] reads it back.

pub(crate) mod literal;
mod parse;
mod print;

pub use parse::{ParseError, parse};

/// The latest version. A shader is printed with the lowest that can hold it, and text with no
/// `slotwise-ir` line is version 1.
pub const VERSION: u32 = 2;

/// Whether a name can be written without quotes.
fn is_identifier(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}
