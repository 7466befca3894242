//! Shows the subtraction inside a `distance` to the steps that move code.
//!
//! ```text
//! %d = distance %p, %l     =>     %d = length (fsub %p, %l)
//! ```
//!
//! The difference of two varyings can be passed in their place, and the distance cannot. If the
//! subtraction stays, the next clean-up joins the two again.

use ir_builder::{Rewrite, rewrite_each};
use ir_core::{AluOp, Op};

use crate::pair::{Changed, Pair};

/// Takes apart each of the consumer's distances.
pub(crate) fn expose_differences(pair: &mut Pair<'_>) -> Changed {
    if pair.options.exact || pair.options.keep_locations {
        return Changed::NONE;
    }
    let progress = rewrite_each(pair.consumer, |b, inst| {
        if b.op(inst) != Op::Alu(AluOp::Distance) {
            return Rewrite::Keep;
        }
        let difference = b.fsub(b.src(inst, 0), b.src(inst, 1));
        Rewrite::Value(b.alu(AluOp::Length, &[difference]))
    });
    Changed::CONSUMER.when(progress.changed())
}
