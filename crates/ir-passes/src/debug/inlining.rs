//! Says of inlined code which call it came through.
//!
//! Each call gets an `inlined_at` node, with its line and scope. Code that was inlined before has a
//! chain of such nodes, from its own call outwards. That chain is copied, and the copy ends in the
//! new node, since the old chain still serves the callee's other copies.

use hashbrown::HashMap;
use ir_core::{DebugKind, DebugNode, DebugNodeDecl, DebugOperand, Inst, Loc, Shader};

/// Where an `inlined_at` node has the next call outwards, after its line and its scope.
const OUTER_CALL: usize = 2;

/// Marks the code from `first` up to `call` as inlined at `call`.
#[inline]
pub(crate) fn mark_inlined(shader: &mut Shader, first: Inst, call: Inst) {
    if shader.has_debug_info() {
        mark(shader, first, call);
    }
}

#[cold]
fn mark(shader: &mut Shader, first: Inst, call: Inst) {
    // What was true before the call is true before the code that stands for it.
    let before_call = shader.take_debug_records(call);

    let call_loc = shader.loc(call);
    let place = shader.debug_place(call_loc);
    if let Some(scope) = place.scope {
        let line = shader
            .position(call_loc)
            .map_or(0, |position| position.line);
        let mut operands = vec![DebugOperand::Number(line), DebugOperand::Node(scope)];
        operands.extend(place.inlined_at.map(DebugOperand::Node));
        let mut decl = DebugNodeDecl::new(DebugKind::INLINED_AT, operands);
        decl.set = shader[scope].set;
        let mut inlining = Inlining {
            call: shader.add_debug_node(decl),
            chains: HashMap::new(),
        };
        for inst in shader.range(first, shader.before(call)).collect::<Vec<_>>() {
            let loc = inlining.loc(shader, shader.loc(inst));
            shader.set_loc(inst, loc);
            for mut record in shader.take_debug_records(inst) {
                record.loc = inlining.loc(shader, record.loc);
                shader.add_debug_record(inst, record);
            }
        }
    }

    let own = shader.take_debug_records(first);
    for record in before_call.into_iter().chain(own) {
        shader.add_debug_record(first, record);
    }
}

struct Inlining {
    call: DebugNode,
    /// The copy of each call within the callee.
    chains: HashMap<DebugNode, DebugNode>,
}

impl Inlining {
    fn loc(&mut self, shader: &mut Shader, loc: Loc) -> Loc {
        let mut place = shader.debug_place(loc);
        if place.scope.is_none() {
            return loc;
        }
        place.inlined_at = Some(self.chain(shader, place.inlined_at));
        shader.intern_debug_loc(shader.position(loc), place)
    }

    /// The chain that starts at `innermost`, with the new call at its end.
    fn chain(&mut self, shader: &mut Shader, innermost: Option<DebugNode>) -> DebugNode {
        let mut uncopied = Vec::new();
        let mut outer = self.call;
        for node in std::iter::successors(innermost, |&node| shader.place_of_call(node).inlined_at)
        {
            if let Some(&copy) = self.chains.get(&node) {
                outer = copy;
                break;
            }
            uncopied.push(node);
        }
        for node in uncopied.into_iter().rev() {
            let mut decl = shader[node].clone();
            decl.operands.resize(OUTER_CALL, DebugOperand::Gone);
            decl.operands.push(DebugOperand::Node(outer));
            outer = shader.add_debug_node(decl);
            self.chains.insert(node, outer);
        }
        outer
    }
}
