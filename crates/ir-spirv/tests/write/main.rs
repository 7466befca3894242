//! The writer, judged by the words that it writes for text IR.

mod compact;
mod declarations;
mod decorations;
mod errors;
mod ids;
mod jumps;
mod operations;
mod shapes;
mod written;
