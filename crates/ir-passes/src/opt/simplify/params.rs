//! Removing parameters that always get the same argument, or the same as another parameter.
//!
//! ```text
//! %a, %b, %c = if %d { yield %x, 1, 1 } else { yield %x, 2, 2 }     ; %a is %x, and %c is %b
//! ```
//!
//! An argument that is the parameter itself, as on a loop's back edge, brings no new value. One that
//! is undefined may be taken to be any value. So neither counts as a second argument.

use arrayvec::ArrayVec;
use hashbrown::HashMap;
use hashbrown::hash_map::Entry;
use ir_core::{Inst, Label, Op, Shader, Value, Values};
use smallvec::SmallVec;

use super::Walk;

impl Walk<'_> {
    /// Replaces the parameters of `label` by the sources of `edge`, which is the only way there.
    pub(super) fn bind_params(&mut self, label: Label, edge: Inst) {
        for (position, &param) in Values::from(self.shader.params(label)).iter().enumerate() {
            self.replace(param.inst(), self.shader.src(edge, position));
        }
        self.shader.retain_params(label, |_| false);
    }

    /// Removes the redundant parameters of `label`. All jumps to it must have been passed, and the
    /// scopes that hold them closed.
    #[inline(always)]
    pub(super) fn simplify_params(&mut self, label: Label) {
        if !self.shader.params(label).is_empty() && !self.has_plainly_distinct_params(label) {
            self.remove_redundant_params(label);
        }
    }

    /// A quick test for the common case: `label` has few parameters, and two of its edges are enough
    /// to show that none is redundant.
    fn has_plainly_distinct_params(&self, label: Label) -> bool {
        let shader = &*self.shader;
        let params = shader.params(label);
        let mut edges = self.state.jumps.get(label).chain(entry_edge(shader, label));
        let (Some(first), Some(second)) = (edges.next(), edges.next()) else {
            return false;
        };
        let mut seen = ArrayVec::<[Value; 2], { ParamsByArguments::FEW }>::new();
        let pairs = shader.srcs(first).zip(shader.srcs(second));
        params.iter().zip(pairs).all(|(&param, (one, other))| {
            let counts = |argument| argument != param && !matches!(shader.op(argument), Op::Undef);
            one != other
                && counts(one)
                && counts(other)
                && !seen.contains(&[one, other])
                && seen.try_push([one, other]).is_ok()
        })
    }

    fn remove_redundant_params(&mut self, label: Label) {
        let params = Values::from(self.shader.params(label));
        let jumps: SmallVec<[Inst; 4]> = self.state.jumps.get(label).collect();
        let entry = entry_edge(self.shader, label);

        let mut earlier_params = ParamsByArguments::default();
        let mut removed_any = false;
        for (position, &param) in params.iter().enumerate() {
            let edges = jumps.iter().chain(&entry);
            let arguments: Values = edges.map(|&edge| self.shader.src(edge, position)).collect();
            if let Some(value) = self.sole_argument(param, &arguments) {
                self.replace(param.inst(), value);
                removed_any = true;
            } else if let Some(twin) = earlier_params.find_or_add(arguments, param)
                && self.shader.ty(twin) == self.shader.ty(param)
            {
                let flags = self.shader.flags(twin).merge(self.shader.flags(param));
                self.shader.set_flags(twin, flags);
                self.replace(param.inst(), twin);
                removed_any = true;
            }
        }
        if !removed_any {
            return;
        }

        // The uses of a loop's parameters have all been passed by now.
        self.found.changed_visited_code |= entry.is_some();
        let is_kept = |&param: &Value| !self.shader.is_removed(param);
        let kept: SmallVec<[bool; 16]> = params.iter().map(is_kept).collect();
        self.shader.retain_params(label, |position| kept[position]);
        for jump in jumps {
            self.shader.retain_srcs(jump, |position| kept[position]);
        }
    }

    /// The one value that `param` can have, if that is in scope at its label.
    fn sole_argument(&mut self, param: Value, arguments: &[Value]) -> Option<Value> {
        let shader = &*self.shader;
        let counts = |argument: &Value| *argument != param && shader.op(*argument) != Op::Undef;
        let mut values = arguments.iter().copied().filter(counts);
        let Some(first) = values.next() else {
            return Some(self.shader.undef(self.shader.ty(param)));
        };
        let is_sole = values.all(|other| other == first);
        (is_sole && self.state.scopes.is_available(first)).then_some(first)
    }
}

/// The marker of `label`, if that holds the arguments for entering from above.
fn entry_edge(shader: &Shader, label: Label) -> Option<Inst> {
    let marker = shader.marker(label);
    matches!(shader.op(marker), Op::Loop(_) | Op::Case(_)).then_some(marker)
}

/// The parameters of one label, by their arguments. Most labels have few, which need no allocation.
#[derive(Default)]
struct ParamsByArguments {
    first_few: SmallVec<[(Values, Value); Self::FEW]>,
    rest: HashMap<Values, Value>,
}

impl ParamsByArguments {
    const FEW: usize = 8;

    /// The parameter that has these arguments. If there is none, `param` is added.
    fn find_or_add(&mut self, arguments: Values, param: Value) -> Option<Value> {
        for (other_arguments, other) in &self.first_few {
            if *other_arguments == arguments {
                return Some(*other);
            }
        }
        if self.first_few.len() < Self::FEW {
            self.first_few.push((arguments, param));
            return None;
        }
        match self.rest.entry(arguments) {
            Entry::Occupied(entry) => Some(*entry.get()),
            Entry::Vacant(entry) => {
                entry.insert(param);
                None
            }
        }
    }
}
