//! Scalar operations and moves that together are one vector or matrix operation.

use ir_core::{AluOp, Flags, Inst, Op, Signature, Type, Values};

use super::gather::{Gather, Traced, gather, trace, trace_all};
use super::reshape::Reshape;

impl Reshape<'_> {
    /// Turns a construct of one operation on each component into that operation on vectors.
    pub(super) fn widen(&mut self, construct: Inst) -> bool {
        let shader = &*self.shader;
        let (parts, count) = (
            shader.srcs(construct).collect::<Values>(),
            shader.ty(construct).components(),
        );
        let Op::Alu(op) = shader.op(parts[0]) else {
            return false;
        };
        let source_types = |part| shader.srcs(part).map(|src| shader.ty(src));
        let joins = |&part: &_| {
            shader.op(part) == Op::Alu(op)
                && self.has_one_use(part)
                && source_types(part).eq(source_types(parts[0]))
        };
        if parts.len() != count as usize
            || !op.is_componentwise()
            || op.signature() == Signature::Bitfield
            || !parts.iter().all(joins)
        {
            return false;
        }
        let flags = parts[1..]
            .iter()
            .fold(shader.flags(parts[0]), |flags, &part| {
                flags.merge(shader.flags(part))
            });
        let (mut plans, mut saved) = (Vec::new(), count as i32);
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
            saved += freed.count() as i32 - i32::from(matches!(plan, Gather::Move(..)));
            plans.push((ty, plan));
        }
        if saved <= 0 {
            return false;
        }
        // The parts are dead now, and counting their uses would hide the next step of a chain.
        for &part in &parts {
            self.shader.srcs(part).for_each(|src| self.uses[src] -= 1);
        }
        self.rebuild(construct, op, plans);
        parts
            .iter()
            .for_each(|part| self.shader.remove(part.inst()));
        let non_uniform = self.shader.flags(construct) & Flags::NON_UNIFORM;
        self.shader.set_flags(construct, flags | non_uniform);
        true
    }

    /// Turns a matrix whose columns each take one component from every row into a transpose.
    pub(super) fn transpose(&mut self, construct: Inst) -> bool {
        let (shader, ty) = (&*self.shader, self.shader.ty(construct));
        let first = trace_all(shader, shader.src(construct, 0));
        let Some(rows) = first
            .iter()
            .map(|lane| Some(lane.origin?.0))
            .collect::<Option<Values>>()
        else {
            return false;
        };
        let is_column = |(at, column)| {
            let mut lanes = trace_all(shader, column).into_iter().zip(&rows);
            self.has_one_use(column) && lanes.all(|(lane, &row)| lane.origin == Some((row, at)))
        };
        let Some(scalar) = ty
            .scalar()
            .filter(|_| (0..).zip(shader.srcs(construct)).all(is_column))
        else {
            return false;
        };
        if rows
            .iter()
            .any(|&row| shader.ty(row).components() != ty.columns())
            || !shader.origin.can_compute(ty)
        {
            return false;
        }
        let flipped = Type::matrix(scalar, ty.columns(), ty.components());
        self.rebuild(
            construct,
            AluOp::Transpose,
            vec![(flipped, Gather::Move(Op::Construct, rows))],
        );
        true
    }
}
