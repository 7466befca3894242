//! Keeps the source's variables described, as the memory that they lived in goes.
//!
//! A front end says once where each variable lives. When that local becomes values, each store to it
//! leaves a record of the new value, and so does each parameter in which its values meet:
//!
//! ```text
//! %x = local
//! debug declare !x (%x)
//! store %x, %a              =>      debug assign !x (%a)
//! ```

use hashbrown::HashMap;
use ir_core::{
    DebugEvent, DebugKind, DebugNodeDecl, DebugOperand, DebugPlace, DebugRecord, Function, Inst,
    Loc, Op, Shader, Table, Value,
};

/// A record that says where a variable lives.
struct Declaration {
    /// The instruction that it stands before.
    before: Inst,
    record: DebugRecord,
    /// How many instructions of the shader come before it.
    order: u32,
}

/// The source's variables that live in each local.
#[derive(Default)]
pub(crate) struct Declarations {
    by_local: HashMap<Value, Vec<Declaration>>,
    /// How many instructions come before each.
    order: Table<Inst, u32>,
}

impl Declarations {
    /// Those of `shader`, unless it has no debug information.
    #[inline]
    pub(crate) fn find(shader: &Shader) -> Option<Box<Self>> {
        shader.has_debug_info().then(|| Self::search(shader))
    }

    #[cold]
    fn search(shader: &Shader) -> Box<Self> {
        let mut found = Box::<Self>::default();
        for (order, before) in (0..).zip(shader.all_insts()) {
            found.order[before] = order;
            for record in shader.debug_records(before) {
                if let Some(local) = declared_local(shader, record) {
                    found.by_local.entry(local).or_default().push(Declaration {
                        before,
                        record: record.clone(),
                        order,
                    });
                }
            }
        }
        found
    }

    fn of(&self, local: Value) -> &[Declaration] {
        self.by_local.get(&local).map_or(&[], Vec::as_slice)
    }

    /// Says that `local` has been split into `parts`. Call it before any instruction is removed.
    pub(crate) fn split(&self, shader: &mut Shader, local: Value, parts: &[Value]) {
        for declaration in self.of(local) {
            for (index, &part) in (0..).zip(parts) {
                let mut record = declaration.record.clone();
                record.values[0] = shader.describe(part);
                record.path.push(index);
                shader.add_debug_record(declaration.before, record);
            }
        }
    }

    /// Says that `local` has `value` from `definition` on, which is a store or the local itself.
    pub(crate) fn assign(&self, shader: &mut Shader, local: Value, definition: Inst, value: Value) {
        let loc = shader.loc(definition);
        let call = shader.debug_place(loc).inlined_at;
        for declaration in self.of(local) {
            let declared_loc = declaration.record.loc;
            let declared_call = shader.debug_place(declared_loc).inlined_at;
            let mut outer_calls =
                std::iter::successors(call, |&call| shader.place_of_call(call).inlined_at);
            let mut is_in_callee =
                || declared_call.is_none() || outer_calls.any(|call| Some(call) == declared_call);
            // A record's own place says which inlined copy of a function's variable it means.
            let loc = if call == declared_call && shader.debug_place(loc).scope.is_some() {
                loc
            } else if self.order[definition] < declaration.order || is_in_callee() {
                scope_of(shader, declared_loc)
            } else {
                // The local was lent to a function that has returned.
                continue;
            };
            let record = assignment(shader, declaration, value, loc);
            shader.add_debug_record(definition, record);
        }
    }

    /// Says that `local` has the value of `param` from its label on.
    pub(crate) fn meet(&self, shader: &mut Shader, local: Value, param: Value) {
        let Op::Param(label) = shader.op(param) else {
            unreachable!("values meet in a parameter")
        };
        let first = shader.after(shader.marker(label));
        // They go ahead of the records there, which may assign the variable again.
        let marker = shader.marker(label);
        let before_marker = shader.take_debug_records(marker);
        for declaration in self.of(local) {
            let loc = scope_of(shader, declaration.record.loc);
            let record = assignment(shader, declaration, param, loc);
            shader.add_debug_record(marker, record);
        }
        shader.move_debug_records(marker, first);
        for record in before_marker {
            shader.add_debug_record(marker, record);
        }
    }
}

fn declared_local(shader: &Shader, record: &DebugRecord) -> Option<Value> {
    let described = *record
        .values
        .first()
        .filter(|_| record.event == DebugEvent::Declare)?;
    let pointer = shader.described_value(described)?;
    matches!(shader.op(pointer), Op::Local(_)).then_some(pointer)
}

fn assignment(shader: &Shader, declaration: &Declaration, value: Value, loc: Loc) -> DebugRecord {
    let mut record = declaration.record.clone();
    record.event = DebugEvent::Assign;
    record.values[0] = shader.describe(value);
    record.loc = loc;
    record
}

/// The scope of `loc`, without its line.
fn scope_of(shader: &mut Shader, loc: Loc) -> Loc {
    let whole = shader.debug_place(loc);
    let mut place = DebugPlace::default();
    place.scope = whole.scope;
    place.inlined_at = whole.inlined_at;
    shader.intern_debug_loc(None, place)
}

/// Describes each global variable of the source as a local of a function, if `local_of` says that
/// it has become one. Only a local can be given values.
pub(crate) fn declare_as_local(
    shader: &mut Shader,
    local_of: impl Fn(&Shader, Value) -> Option<(Function, Value)>,
) {
    for node in shader.debug_nodes() {
        let decl = &shader[node];
        let (
            Some(DebugKind::GLOBAL_VARIABLE),
            &[
                name,
                ty,
                source,
                line,
                column,
                _,
                _,
                DebugOperand::Global(variable),
                flags,
                ..,
            ],
        ) = (shader.debug_kind(node), &decl.operands[..])
        else {
            continue;
        };
        let Some((function, local)) = local_of(shader, variable) else {
            continue;
        };
        let Some(scope) = shader[function].debug else {
            continue;
        };
        let operands = vec![
            name,
            ty,
            source,
            line,
            column,
            DebugOperand::Node(scope),
            flags,
        ];
        let mut as_local = DebugNodeDecl::new(DebugKind::LOCAL_VARIABLE, operands);
        as_local.set = decl.set;
        let as_local = shader.add_debug_node(as_local);

        let mut place = DebugPlace::default();
        place.scope = Some(scope);
        let loc = shader.intern_debug_loc(None, place);
        let record = DebugRecord::new(
            DebugEvent::Declare,
            as_local,
            &[shader.describe(local)],
            loc,
        );
        shader.add_debug_record(shader.after(local.inst()), record);
    }
}
