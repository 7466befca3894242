//! The optimisations between two stages. Each takes a `Pair`, and says which side it changed.

mod back;
mod bins;
mod compact;
mod cut;
mod dead;
mod flatten;
mod forward;
mod mobility;
mod propagate;
mod read_back;
mod substitute;

pub(crate) use self::back::move_back;
pub(crate) use self::compact::compact;
pub(crate) use self::dead::remove_unread;
pub(crate) use self::forward::move_forward;
pub(crate) use self::propagate::propagate;
pub(crate) use self::read_back::localize_read_backs;
