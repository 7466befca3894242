//! What a pass is: its result, its errors, its name, and the walk that most lowerings share.

pub(crate) mod error;
pub(crate) mod named;
pub(crate) mod observe;
pub(crate) mod rewrite;
