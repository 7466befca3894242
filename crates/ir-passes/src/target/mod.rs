//! Lowering that backends choose from, each pass for something that some GPU lacks.
//!
//! A backend describes its arithmetic with an [`AluSet`], picks the rest by flags, and ends with
//! [`check_legal`]. Passes that look at the stage need one entry point, with every call inlined.
//!
//! This module is the whole list to choose from, so it also offers the passes of [`io`](crate::io)
//! that fit inputs and outputs to hardware.

mod accesses;
mod alu;
mod control;
mod dots;
mod fixed_function;
mod fuse;
mod geometry;
mod legality;
mod named;
mod peephole;
mod scalars;
mod subgroup;
mod system_values;

pub use accesses::{
    AccessRequest, AccessRule, AccessShape, MemorySpace, access_fits, fit_accesses, merge_accesses,
    narrow_accesses, split_load, split_store,
};
pub use alu::lower_alu;
pub use alu::set::{AluSet, Widths};
pub use control::demote::lower_discard_to_demote;
pub use control::jumps::lower_jumps;
pub use control::switches::lower_switches;
pub use dots::lower_packed_dots;
pub use fixed_function::alpha_test::{CompareOp, lower_alpha_test};
pub use fixed_function::blend::{BlendFactor, ConstantBlend, lower_constant_blend};
pub use fixed_function::clip_planes::lower_clip_planes;
pub use fuse::fuse_multiply_add;
pub use geometry::lower_geometry_counters;
pub use legality::check_legal;
pub(crate) use named::PASSES;
pub use peephole::shorten_scalars;
pub use scalars::lower_to_scalars;
pub use subgroup::{SubgroupLowering, lower_subgroups};
pub use system_values::{SystemValueLowering, lower_system_values};

pub use crate::io::{GatheredOutput, gather_outputs, lower_indirect_io, lower_io_to_32_bits};
