//! What an instruction selector needs to know about lowered code.
//!
//! | question | answer |
//! |---|---|
//! | May this value be folded into its one user? | [`UseCounts`] |
//! | What are the basic blocks, and how are they joined? | [`Blocks`] |
//! | Where does this value need a register? | [`Liveness`] |
//! | Which moves take the place of a label's parameters? | [`Blocks::copies`], then [`sequence_copies`] |
//!
//! Each is built in time and memory that follow the size of the code, and holds until the shader
//! changes.
//!
//! ```
//! use ir_passes::analysis::selection::{Blocks, Exit, Liveness, sequence_copies};
//!
//! let text = "
//!     shader compute
//!     fn @main() {
//!       %i: u32 = load_system_value which=local_invocation_index
//!       %first: bool = ieq %i, 0
//!       if %first {
//!         store_shared %i, 0, align=4
//!       }
//!     }";
//! let shader = ir_core::text::parse(text, &[])?;
//! let main = shader.functions().next().unwrap();
//!
//! let blocks = Blocks::new(&shader, main);
//! assert!(matches!(blocks[blocks.entry()].exit, Exit::Branch { .. }));
//! let liveness = Liveness::new(&shader, &blocks);
//! for block in blocks.ids() {
//!     for &inst in &blocks[block].insts {
//!         println!("{} is live over {:?}", shader.op_name(inst), liveness.range(inst.value()));
//!     }
//!     // Here a value is its own register, and `None` is the spare one.
//!     let copies = blocks.copies(&shader, block).map(|copy| copy.map(Some));
//!     for step in sequence_copies(copies, |_| None) {
//!         println!("mov {:?}, {:?}", step.to, step.from);
//!     }
//! }
//! # Ok::<(), ir_core::text::ParseError>(())
//! ```

mod blocks;
mod copies;
mod liveness;
mod uses;

pub use blocks::{Block, BlockId, Blocks, Exit, SwitchArm};
pub use copies::{Move, sequence_copies};
pub use liveness::{LiveRange, Liveness, Position};
pub use uses::UseCounts;
