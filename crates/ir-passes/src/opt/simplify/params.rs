//! Removing parameters that always get the same argument, or the same as another parameter.

use hashbrown::HashMap;
use ir_core::{Inst, Label, Op, Value, Values};
use smallvec::SmallVec;

use super::Walk;

impl Walk<'_> {
    /// Replaces the parameters of `label` by the sources of `from`.
    pub(super) fn bind_params(&mut self, label: Label, from: Inst) {
        for (position, &param) in Values::from(self.shader.params(label)).iter().enumerate() {
            self.replace(param.inst(), self.shader.src(from, position));
        }
        self.shader.retain_params(label, |_| false);
    }

    /// Removes the redundant parameters of a label whose jumps have all been passed. The regions
    /// that hold the jumps have been closed.
    #[inline]
    pub(super) fn simplify_params(&mut self, label: Label) {
        if !self.shader.params(label).is_empty() {
            self.remove_redundant_params(label);
        }
    }

    fn remove_redundant_params(&mut self, label: Label) {
        let params = Values::from(self.shader.params(label));
        let mut edges: SmallVec<[Inst; 4]> = self.state.jumps.get(label).collect();
        let jumps = edges.len();
        if let Op::Loop(_) | Op::Case(_) = self.shader.label_op(label) {
            edges.push(self.shader.marker(label));
        }
        let mut twins = Twins::default();
        let mut removed = false;
        for (position, &param) in params.iter().enumerate() {
            let arguments: Values = edges
                .iter()
                .map(|&it| self.shader.src(it, position))
                .collect();
            let sole = self.sole_argument(param, &arguments);
            if let Some(value) = sole {
                self.replace(param.inst(), value);
            } else if let Some(twin) = twins.find_or_add(arguments, param)
                && self.shader.ty(twin) == self.shader.ty(param)
            {
                self.shader.set_flags(
                    twin,
                    self.shader.flags(twin).merge(self.shader.flags(param)),
                );
                self.replace(param.inst(), twin);
            }
            removed |= self.shader.is_removed(param);
        }
        if removed {
            self.state.seen.looked_back |= jumps < edges.len();
            let kept: SmallVec<[bool; 16]> = params
                .iter()
                .map(|&param| !self.shader.is_removed(param))
                .collect();
            self.shader.retain_params(label, |position| kept[position]);
            for &jump in &edges[..jumps] {
                self.shader.retain_srcs(jump, |position| kept[position]);
            }
        }
    }

    /// The one value that `param` can have, if that is in scope at its label.
    fn sole_argument(&mut self, param: Value, arguments: &[Value]) -> Option<Value> {
        let shader = &*self.shader;
        let mut defined = arguments
            .iter()
            .filter(|&&it| it != param && shader.op(it) != Op::Undef);
        match defined.next() {
            None => Some(self.shader.undef(self.shader.ty(param))),
            Some(&first) => (defined.all(|&other| other == first)
                && self.state.scopes.is_available(first))
            .then_some(first),
        }
    }
}

/// The parameters of one label, by their arguments.
#[derive(Default)]
struct Twins {
    few: SmallVec<[(Values, Value); Self::FEW]>,
    many: HashMap<Values, Value>,
}

impl Twins {
    const FEW: usize = 8;

    fn find_or_add(&mut self, arguments: Values, param: Value) -> Option<Value> {
        if let Some(&(_, twin)) = self.few.iter().find(|(other, _)| *other == arguments) {
            return Some(twin);
        }
        if self.few.len() < Self::FEW {
            self.few.push((arguments, param));
            return None;
        }
        self.many
            .try_insert(arguments, param)
            .err()
            .map(|taken| *taken.entry.get())
    }
}
