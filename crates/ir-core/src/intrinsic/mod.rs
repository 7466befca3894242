//! How intrinsics are declared, described and stored.
//!
//! Any crate declares a set with [`intrinsics!`](crate::intrinsics!). A shader lists the sets that
//! it uses, so there is no registry, and a set that it does not use costs it nothing.

mod catalogue;
mod class;
mod codec;
mod declare;
mod index;
mod info;

pub(crate) use catalogue::Catalogue;
pub use class::Class;
pub(crate) use codec::IndexWords;
pub use codec::{Decoder, Encoder, Indices, Intrinsic, IntrinsicEnum, Opcode};
pub use index::{Index, IndexKind, Vocabulary};
pub use info::{IndexInfo, IntrinsicInfo, IntrinsicSet, SrcInfo};
