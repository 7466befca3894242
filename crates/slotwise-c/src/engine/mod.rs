//! Jobs that give SPIR-V. Each takes the same steps as its subcommand, so it gives the same bytes.

pub mod link;
pub mod optimize;
pub mod output;
pub mod verify;
