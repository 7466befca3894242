//! Types. Scalars, vectors and matrices are spelt out in the handle; the rest are interned.

pub(crate) mod image;
pub(crate) mod memory;
pub(crate) mod numeric;
pub(crate) mod table;
