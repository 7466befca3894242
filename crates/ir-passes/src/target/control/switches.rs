//! Turns a switch into a block that holds an if for each case.
//!
//! The invocations of a subgroup can pick different cases, so the hardware has to visit each case in
//! turn anyway.
//!
//! ```text
//! switch %s {                  block {
//!   case 0: A; fall through      %fell = if %s == 0 { A; true } else { false }
//!   case 1: B; break       =>    if %fell || %s == 1 { B; leave the block }
//!   default: C                   C
//! }                            }
//! ```
//!
//! The last case needs no test: every invocation that picked an earlier one has either left the
//! block or fallen through.

use ir_builder::{Builder, Progress};
use ir_core::{Construct, Inst, Label, Op, Shader, Table, Type, Value, Values};

use super::{param_types, replace_params};

/// Replaces each switch by ifs, with no code repeated for cases that fall through.
#[tracing::instrument(level = "debug", skip_all)]
pub fn lower_switches(shader: &mut Shader) -> Progress {
    let mut switches = Vec::new();
    let mut jumps_to = Table::<Label, Vec<Inst>>::new();
    for inst in shader.all_insts() {
        match shader.op(inst) {
            Op::Switch(head) => switches.push(head),
            Op::Jump(target) if matches!(shader.label_op(shader.head(target)), Op::Switch(_)) => {
                jumps_to[target].push(inst);
            }
            _ => {}
        }
    }
    for &head in &switches {
        let marker = shader.marker(head);
        lower_switch(&mut Builder::at(shader, marker), head, &jumps_to);
    }
    (!switches.is_empty()).into()
}

/// How a case is entered.
struct CaseEntry {
    /// Values for its parameters. Any beyond those are ignored.
    arguments: Values,
    /// Whether the case before has fallen into it, if it can.
    has_fallen: Option<Value>,
}

fn lower_switch(b: &mut Builder<'_>, switch: Label, jumps_to: &Table<Label, Vec<Inst>>) {
    let selector = b.src(b.marker(switch), 0);
    let end = b.end(switch);
    let cases: Vec<Label> = b.cases(switch).collect();
    let results = b.block(&param_types(b, end), |b, exit| {
        for &jump in &jumps_to[end] {
            b.set_op(jump, Op::Jump(exit));
        }
        let mut entry = CaseEntry {
            arguments: b.srcs(b.marker(cases[0])).collect(),
            has_fallen: None,
        };
        for (position, &case) in cases.iter().enumerate() {
            replace_params(b, case, &entry.arguments);
            let Some(&next) = cases.get(position + 1) else {
                move_case_before(b, case, b.cursor());
                break;
            };
            let mut condition = is_picked(b, selector, case);
            if let Some(has_fallen) = entry.has_fallen {
                condition = b.or(has_fallen, condition);
            }
            entry = case_to_if(b, condition, case, next, &jumps_to[next]);
        }
        Values::new()
    });
    replace_params(b, end, &results);
    b.remove_construct(switch);
}

fn move_case_before(b: &mut Builder<'_>, case: Label, position: Inst) {
    let first = b.after(b.marker(case));
    let last = b.terminator(case);
    b.move_range(first, last, position);
}

/// Moves `case` into an if, whose results say how to enter `next`. `fall_throughs` are the jumps
/// from the one to the other.
fn case_to_if(
    b: &mut Builder<'_>,
    condition: Value,
    case: Label,
    next: Label,
    fall_throughs: &[Inst],
) -> CaseEntry {
    let can_fall = !fall_throughs.is_empty();
    let mut result_types = param_types(b, next);
    result_types.extend(can_fall.then_some(Type::BOOL));
    let head = b.open(Construct::If, &[condition], &result_types);
    let otherwise = b.next_label(head);
    let end = b.end(head);
    move_case_before(b, case, b.marker(otherwise));
    for &jump in fall_throughs {
        let has_fallen = b.imm_bool(true);
        b.set_op(jump, Op::Jump(end));
        b.push_src(jump, has_fallen);
    }
    // Whoever skips this case gets the arguments that the switch itself passes to the next.
    b.fill(otherwise, |b| {
        let has_fallen = can_fall.then(|| b.imm_bool(false));
        b.srcs(b.marker(next)).chain(has_fallen).collect()
    });
    let arguments = b.results(head);
    CaseEntry {
        has_fallen: arguments.last().copied().filter(|_| can_fall),
        arguments,
    }
}

/// Whether the switch goes straight to `case`.
fn is_picked(b: &mut Builder<'_>, selector: Value, case: Label) -> Value {
    if !b.selectors(case).default {
        let own_values = b.selectors(case).values.clone();
        return equals_any(b, selector, &own_values);
    }
    let mut other_values = Vec::new();
    for other in b.cases(case).filter(|&other| other != case) {
        other_values.extend(&b.selectors(other).values);
    }
    let picks_another = equals_any(b, selector, &other_values);
    b.not(picks_another)
}

fn equals_any(b: &mut Builder<'_>, selector: Value, values: &[u64]) -> Value {
    let mut any = None;
    for &value in values {
        let constant = b.imm_int(b.ty(selector), value as i64);
        let is_equal = b.ieq(selector, constant);
        any = Some(any.map_or(is_equal, |earlier| b.or(earlier, is_equal)));
    }
    any.unwrap_or_else(|| b.imm_bool(false))
}
