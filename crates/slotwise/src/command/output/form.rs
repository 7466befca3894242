//! Which form a file's name asks for.

use std::path::{Path, PathBuf};

use slotwise::Form;

const TEXT_EXTENSION: &str = "sir";

/// The form that a file's extension names, in either case.
pub(crate) fn form_named_by(path: &Path) -> Option<Form> {
    match path.extension()?.to_ascii_lowercase().to_str()? {
        "spv" => Some(Form::Spirv),
        TEXT_EXTENSION => Some(Form::Text),
        "sirb" => Some(Form::Binary),
        _ => None,
    }
}

/// The name for a module's text IR: `lit.vert.spv` and `lit.vert` both become `lit.vert.sir`.
pub(crate) fn text_name(name: &Path) -> PathBuf {
    match form_named_by(name) {
        Some(_) => name.with_extension(TEXT_EXTENSION),
        None => name.with_added_extension(TEXT_EXTENSION),
    }
}
