//! Turns a switch into a block that holds an if for each case.

use ir_builder::{Builder, Progress};
use ir_core::{Construct, Inst, Label, Op, Shader, Table, Type, Value, Values};

use super::{param_types, replace_params};

/// Replaces each switch. A case that falls through leaves its if with `true` and its arguments,
/// which the next if's condition and parameters are made from.
#[tracing::instrument(level = "debug", skip_all)]
pub fn lower_switches(shader: &mut Shader) -> Progress {
    let (mut switches, mut jumps) = (Vec::new(), Table::<Label, Vec<Inst>>::new());
    for inst in shader.all_insts() {
        match shader.op(inst) {
            Op::Switch(head) => switches.push(head),
            Op::Jump(target) if matches!(shader.label_op(shader.head(target)), Op::Switch(_)) => {
                jumps[target].push(inst);
            }
            _ => {}
        }
    }
    for &head in &switches {
        let marker = shader.marker(head);
        lower(&mut Builder::at(shader, marker), head, &jumps);
    }
    (!switches.is_empty()).into()
}

fn lower(b: &mut Builder<'_>, switch: Label, jumps: &Table<Label, Vec<Inst>>) {
    let (selector, end) = (b.src(b.marker(switch), 0), b.end(switch));
    let cases: Vec<Label> = b.cases(switch).collect();
    let results = b.block(&param_types(b, end), |b, exit| {
        jumps[end]
            .iter()
            .for_each(|&jump| b.set_op(jump, Op::Jump(exit)));
        // The parameters of the case that comes next, and whether the one before fell into it.
        let mut entry: Values = b.srcs(b.marker(cases[0])).collect();
        let mut fell = None;
        for (position, &case) in cases.iter().enumerate() {
            replace_params(b, case, &entry);
            let code = (b.after(b.marker(case)), b.terminator(case));
            let Some(&next) = cases.get(position + 1) else {
                let cursor = b.cursor();
                b.move_range(code.0, code.1, cursor);
                break;
            };
            let picked = picks(b, selector, case);
            let condition = fell.map_or(picked, |fell| b.or(fell, picked));
            let falls = !jumps[next].is_empty();
            let mut types = param_types(b, next);
            types.extend(falls.then_some(Type::BOOL));
            let branch = b.open(Construct::If, &[condition], &types);
            let (otherwise, after) = (b.next_label(branch), b.end(branch));
            let closing = b.marker(otherwise);
            b.move_range(code.0, code.1, closing);
            for &jump in &jumps[next] {
                let yes = b.imm_bool(true);
                b.set_op(jump, Op::Jump(after));
                b.push_src(jump, yes);
            }
            b.fill(otherwise, |b| {
                let no = falls.then(|| b.imm_bool(false));
                b.srcs(b.marker(next)).chain(no).collect()
            });
            entry = b.results(branch);
            fell = entry.last().copied().filter(|_| falls);
        }
        Values::new()
    });
    replace_params(b, end, &results);
    b.remove_construct(switch);
}

/// Whether the switch goes straight to `case`.
fn picks(b: &mut Builder<'_>, selector: Value, case: Label) -> Value {
    let is_default = b.selectors(case).default;
    let values = match is_default {
        true => {
            let others = b.cases(case).filter(|&other| other != case);
            others
                .flat_map(|other| b.selectors(other).values.iter().copied())
                .collect()
        }
        false => b.selectors(case).values.clone(),
    };
    let mut any = None;
    for value in values {
        let value = b.imm_int(b.ty(selector), value as i64);
        let equal = b.ieq(selector, value);
        any = Some(any.map_or(equal, |any| b.or(any, equal)));
    }
    let any = any.unwrap_or_else(|| b.imm_bool(false));
    if is_default { b.not(any) } else { any }
}
