//! Facts about a shader that passes share.
