//! Sinking what both arms of an if end with to after it.

use ir_core::intrinsics::Store;
use ir_core::{Flags, Inst, Label, Op, Value};

use super::Walk;
use super::memory::is_only_for_stores;
use crate::analysis::uniformity::needs_uniform_index;

/// The most instructions that are sunk out of one if.
const MAX_SUNK: usize = 16;

/// The last instructions of the two arms, which differ in one source at most.
struct Pair {
    insts: [Inst; 2],
    differing: Option<usize>,
    /// Which result of the if they are, unless they are stores.
    result: Option<usize>,
}

impl Walk<'_> {
    /// Replaces two stores to one place, or two like operations that make one result, by one after
    /// the if. The source in which they differ becomes a result.
    pub(super) fn sink_common_code(&mut self, head: Label) {
        let end = self.shader.end(head);
        let jumps = [head, self.shader.next_label(head)].map(|arm| self.shader.terminator(arm));
        if !self.options.restructure
            || self.state.jumps.get(end).nth(2).is_some()
            || jumps
                .iter()
                .any(|&jump| self.shader.op(jump) != Op::Jump(end))
        {
            return;
        }
        for _ in 0..MAX_SUNK {
            let Some(pair) = self.last_pair(jumps) else {
                return;
            };
            self.sink(pair, jumps, end);
        }
    }

    fn last_pair(&self, jumps: [Inst; 2]) -> Option<Pair> {
        let shader = &*self.shader;
        let insts @ [a, b] = jumps.map(|jump| shader.before(jump));
        if shader.op(a) != shader.op(b) || shader.ty(a) != shader.ty(b) {
            return None;
        }
        let mut srcs = shader
            .srcs(a)
            .zip(shader.srcs(b))
            .enumerate()
            .filter(|(_, (a, b))| a != b);
        let (differing, None) = (srcs.next(), srcs.next()) else {
            return None;
        };
        let (result, allowed) = if let Op::Alu(_) = shader.op(a) {
            // An operand that stops being a constant can make an operation much slower.
            let varies = |(_, (a, b))| !shader.is_constant(a) && !shader.is_constant(b);
            (
                Some(self.sole_result(jumps, insts)?),
                differing.is_none_or(varies),
            )
        } else {
            // The other arm may be waiting for an ordered store.
            let can_move =
                |store: Store| !store.access.is_ordered() && !needs_uniform_index(shader, a);
            let position = match shader.intrinsic::<Store>(a) {
                Some(store) => can_move(store).then_some(1),
                None => shader.io_access(a)?.value.map(|_| 0),
            };
            (
                None,
                position.is_some() && differing.is_none_or(|(at, _)| Some(at) == position),
            )
        };
        let passable = |(_, (a, b)): (usize, (Value, Value))| {
            let ty = shader.ty(a);
            ty == shader.ty(b)
                && ty.is_scalar_or_vector()
                && shader.origin.can_compute(ty)
                && !is_only_for_stores(shader, a)
                && !is_only_for_stores(shader, b)
        };
        (allowed && differing.is_none_or(passable)).then_some(Pair {
            insts,
            differing: differing.map(|(at, _)| at),
            result,
        })
    }

    /// The position at which each jump passes its instruction, if it passes it only there.
    fn sole_result(&self, jumps: [Inst; 2], insts: [Inst; 2]) -> Option<usize> {
        let [a, b] = insts.map(Inst::value);
        let arguments = self
            .shader
            .srcs(jumps[0])
            .zip(self.shader.srcs(jumps[1]))
            .enumerate();
        let mut uses = arguments.filter(|&(_, pair)| pair.0 == a || pair.1 == b);
        let (position, pair) = uses.next()?;
        (pair == (a, b) && uses.next().is_none()).then_some(position)
    }

    fn sink(
        &mut self,
        Pair {
            insts: [a, b],
            differing,
            result,
        }: Pair,
        jumps: [Inst; 2],
        end: Label,
    ) {
        let shader = &mut *self.shader;
        let srcs: ir_core::Values = shader.srcs(a).collect();
        let sunk = shader.insert(
            shader.after(shader.marker(end)),
            shader.op(a),
            shader.ty(a),
            &srcs,
        );
        shader.set_flags(sunk, shader.flags(a).merge(shader.flags(b)));
        shader.set_loc(sunk, shader.loc(a));
        if let Some(position) = differing {
            let (ours, theirs) = (srcs[position], shader.src(b, position));
            let param = shader.add_param(end, shader.ty(ours));
            shader.set_flags(
                param,
                shader.flags(ours) & shader.flags(theirs) & Flags::RELAXED,
            );
            shader.push_src(jumps[0], ours);
            shader.push_src(jumps[1], theirs);
            shader.set_src(sunk, position, param);
        }
        if let Some(position) = result {
            crate::edit::replace_value(shader, shader.params(end)[position], sunk.value());
            shader.retain_params(end, |at| at != position);
            jumps
                .into_iter()
                .for_each(|jump| shader.retain_srcs(jump, |at| at != position));
        }
        shader.remove(a);
        shader.remove(b);
        self.changed = true;
    }
}
