//! Which values need an instruction of their own, and what each function mentions.
//!
//! The IR takes one step at a time into a pointer or a composite, where one SPIR-V instruction
//! takes many. So a step is not counted as used by the step that continues it. If nothing else uses
//! it, it is written only as part of that one.

use std::ops::Range;

use ir_core::{Function, Op, Shader, Table, Value};

use crate::write::control::Flow;
use crate::write::module::opcode;

#[derive(Default)]
pub(in crate::write) struct Uses {
    /// How often each value is used, other than as an inner step of one merged instruction.
    counts: Table<Value, u32>,
    variables: Vec<Value>,
    callees: Vec<Function>,
    mentions: Table<Function, Mentions>,
}

/// One function's parts of `Uses::variables` and `Uses::callees`.
#[derive(Clone, Default)]
struct Mentions {
    variables: Range<usize>,
    callees: Range<usize>,
}

impl Uses {
    pub(in crate::write) fn new(shader: &Shader, flow: &Flow) -> Self {
        let mut uses = Self {
            counts: Table::with_bound(shader.inst_bound()),
            ..Self::default()
        };
        uses.variables.reserve(32);
        let mut inner_inserts = Vec::new();
        for function in shader.functions() {
            let first_variable = uses.variables.len();
            let first_callee = uses.callees.len();
            for &inst in flow.body(function) {
                let op = shader.op(inst);
                let mut srcs = shader.srcs(inst);
                let continues_first_src = match op {
                    Op::Member(_) | Op::Element => is_step(shader.op(shader.src(inst, 0))),
                    Op::Extract(_) => is_local_extract(shader, shader.src(inst, 0)),
                    Op::Insert(_) => {
                        inner_inserts.extend(inner_insert(shader, inst.value()));
                        false
                    }
                    Op::Call(callee) => {
                        uses.callees.push(callee);
                        false
                    }
                    _ => false,
                };
                // A constant index is written with whichever signedness is at hand.
                if op == Op::Element && shader.step_index(inst.value()).is_some() {
                    srcs.next_back();
                }
                if continues_first_src {
                    srcs.next();
                }
                for src in srcs {
                    uses.count(shader, src);
                }
            }
            uses.mentions[function] = Mentions {
                variables: first_variable..uses.variables.len(),
                callees: first_callee..uses.callees.len(),
            };
        }
        // An inner insert that only the outer one uses merges into it, and then needs no extract.
        for inner in inner_inserts {
            if uses.counts[inner] == 1 {
                uses.counts[inner] = 0;
                uses.counts[shader.src(inner, 0)] -= 1;
            }
        }
        uses
    }

    #[inline]
    fn count(&mut self, shader: &Shader, src: Value) {
        self.counts[src] += 1;
        match shader.op(src) {
            Op::Variable(_) => self.variables.push(src),
            Op::FunctionRef(callee) => self.callees.push(callee),
            Op::Opaque(_)
                if shader.is_global(src)
                    && opcode(shader, src) == Some(spirv::Op::UntypedVariableKHR as u32) =>
            {
                self.variables.push(src)
            }
            _ => {}
        }
    }

    #[inline]
    pub(in crate::write) fn is_used(&self, value: Value) -> bool {
        self.counts[value] != 0
    }

    /// The module-level variables that a function's own code uses, with repeats.
    pub(in crate::write) fn variables(&self, function: Function) -> &[Value] {
        &self.variables[self.mentions[function].variables.clone()]
    }

    pub(in crate::write) fn callees(&self, function: Function) -> &[Function] {
        &self.callees[self.mentions[function].callees.clone()]
    }
}

/// Whether an access chain can hold this operation.
pub(in crate::write) fn is_step(op: Op) -> bool {
    matches!(op, Op::Member(_) | Op::Element | Op::Offset)
}

/// Whether `value` is an extract inside a function, which a later one can continue.
pub(super) fn is_local_extract(shader: &Shader, value: Value) -> bool {
    matches!(shader.op(value), Op::Extract(_)) && !shader.is_global(value)
}

/// The inner insert of `insert whole, (insert (extract whole, i), ..), i`.
pub(super) fn inner_insert(shader: &Shader, outer: Value) -> Option<Value> {
    let Op::Insert(index) = shader.op(outer) else {
        return None;
    };
    let inner = shader.src(outer, 1);
    if !matches!(shader.op(inner), Op::Insert(_)) || shader.is_global(inner) {
        return None;
    }
    let part = shader.src(inner, 0);
    let is_same_part =
        shader.op(part) == Op::Extract(index) && shader.src(part, 0) == shader.src(outer, 0);
    is_same_part.then_some(inner)
}
