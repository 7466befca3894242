//! The forms in which a module is written.

use std::path::{Path, PathBuf};

use slotwise::{Module, Options};

/// What a module is written as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Form {
    Spirv,
    Text,
    Binary,
}

impl Form {
    /// The form that a file's extension names, in either case.
    pub(crate) fn named_by(path: &Path) -> Option<Self> {
        match path.extension()?.to_ascii_lowercase().to_str()? {
            "spv" => Some(Self::Spirv),
            "sir" => Some(Self::Text),
            "sirb" => Some(Self::Binary),
            _ => None,
        }
    }

    /// The form that a file's name asks for, or else SPIR-V.
    pub(crate) fn of(path: &Path) -> Self {
        Self::named_by(path).unwrap_or(Self::Spirv)
    }

    pub(crate) fn encode(
        self,
        module: &Module,
        options: &Options,
    ) -> Result<Vec<u8>, slotwise::Error> {
        Ok(match self {
            Self::Spirv => slotwise::bytes_from_words(&module.to_words(options)?),
            Self::Text => module.shader().to_string().into_bytes(),
            Self::Binary => ir_core::binary::write(module.shader()),
        })
    }
}

/// The name for a module's text IR: `lit.vert.spv` and `lit.vert` both become `lit.vert.sir`.
pub(crate) fn text_name(name: &Path) -> PathBuf {
    match Form::named_by(name) {
        Some(_) => name.with_extension("sir"),
        None => name.with_added_extension("sir"),
    }
}
