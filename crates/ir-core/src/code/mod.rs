//! Instructions, and the list that orders them into a tree of control flow.

pub(crate) mod alu;
pub(crate) mod control;
pub(crate) mod deref;
pub(crate) mod effects;
pub(crate) mod flags;
pub(crate) mod inst;
pub(crate) mod list;
pub(crate) mod op;
pub(crate) mod opaque;
pub(crate) mod pool;
pub(crate) mod values;
