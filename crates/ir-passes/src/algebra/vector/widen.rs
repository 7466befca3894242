//! Scalar operations and moves that together are one vector or matrix operation.
//!
//! ```text
//! %x = fneg (extract %v, 0)
//! %y = fneg (extract %v, 1)    =>    %r = fneg %v
//! %r = construct %x, %y
//! ```
//!
//! A component-wise operation gives each component what the scalar one would, and the joined
//! operation takes the strictest of their flags.

use ir_core::{AluOp, Flags, Inst, Op, Signature, Type, Values};

use super::gather::{Gather, Traced, gather, trace, trace_all};
use super::reshape::{PlannedSource, Reshape};

impl Reshape<'_> {
    /// Turns a construct of one operation on each component into that operation on vectors.
    pub(super) fn widen(&mut self, construct: Inst) -> bool {
        let shader = &*self.shader;
        let parts: Values = shader.srcs(construct).collect();
        let count = shader.ty(construct).components();
        let Op::Alu(op) = shader.op(parts[0]) else {
            return false;
        };
        let source_types = |part| shader.srcs(part).map(|src| shader.ty(src));
        let joins = |&part: &_| {
            shader.op(part) == Op::Alu(op)
                && self.has_one_use(part)
                && source_types(part).eq(source_types(parts[0]))
        };
        // A bitfield's offset and count are scalars even when its other sources are vectors.
        if parts.len() != count as usize
            || !op.is_componentwise()
            || op.signature() == Signature::Bitfield
            || !parts.iter().all(joins)
        {
            return false;
        }
        let mut flags = shader.flags(parts[0]);
        for &part in &parts[1..] {
            flags = flags.merge(shader.flags(part));
        }

        let mut planned = Vec::new();
        // The scalar operations go, and the construct turns into the vector one.
        let mut removed = parts.len();
        let mut added = 0;
        for position in 0..op.arity() {
            let srcs: Values = parts
                .iter()
                .map(|&part| self.shader.src(part, position))
                .collect();
            let ty = self.shader.ty(srcs[0]).with_components(count);
            let lanes: Traced = srcs.iter().map(|&src| trace(self.shader, src, 0)).collect();
            let Some(plan) = gather(self.shader, ty, &lanes) else {
                return false;
            };
            let still_used = |src| matches!(&plan, Gather::Move(_, from) if from.contains(src));
            let freed = srcs.iter().filter(|&src| {
                matches!(self.shader.op(*src), Op::Extract(_))
                    && self.has_one_use(*src)
                    && !still_used(src)
            });
            removed += freed.count();
            if matches!(plan, Gather::Move(..)) {
                added += 1;
            }
            planned.push(PlannedSource { ty, plan });
        }
        if added >= removed {
            return false;
        }

        // The parts are dead now, and counting their uses would hide the next step of a chain.
        for &part in &parts {
            self.release_sources(part.inst());
        }
        self.rebuild(construct, op, planned);
        for &part in &parts {
            self.shader.remove(part.inst());
        }
        let non_uniform = self.shader.flags(construct) & Flags::NON_UNIFORM;
        self.shader.set_flags(construct, flags | non_uniform);
        true
    }

    /// Turns a matrix whose columns each take one component from every row into a transpose.
    pub(super) fn transpose(&mut self, construct: Inst) -> bool {
        let shader = &*self.shader;
        let ty = shader.ty(construct);
        if !shader.origin.can_compute(ty) {
            return false;
        }
        // The first column says which vector each row would have to be.
        let mut rows = Values::new();
        for lane in trace_all(shader, shader.src(construct, 0)) {
            match lane.origin {
                Some(origin) if shader.ty(origin.vector).components() == ty.columns() => {
                    rows.push(origin.vector)
                }
                _ => return false,
            }
        }
        for (index, column) in (0..).zip(shader.srcs(construct)) {
            let mut lanes = trace_all(shader, column).into_iter().zip(&rows);
            if !self.has_one_use(column) || !lanes.all(|(lane, &row)| lane.is_from(row, index)) {
                return false;
            }
        }
        let scalar = ty.scalar().expect("a matrix holds floats");
        let source = PlannedSource {
            ty: Type::matrix(scalar, ty.columns(), ty.components()),
            plan: Gather::Move(Op::Construct, rows),
        };
        self.rebuild(construct, AluOp::Transpose, vec![source]);
        true
    }
}
