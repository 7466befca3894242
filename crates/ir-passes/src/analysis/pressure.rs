//! An estimate of the registers that each loop needs, for rewrites that would take more.

use ir_core::{Label, Op, Shader, Table, Type, Value};

/// The registers that a value takes. Aggregates are taken apart at once, so their parts count.
pub(crate) fn scalars(ty: Type) -> u32 {
    if ty.is_numeric() {
        ty.components() * ty.columns()
    } else {
        0
    }
}

/// For the head of each loop, about the most scalars that are live in it at once. Uniforms take no register of
/// an invocation's own.
pub(crate) fn peak_live_scalars(
    shader: &Shader,
    is_uniform: impl Fn(Value) -> bool,
) -> Table<Label, u32> {
    let size = |value: Value| {
        let is_shared = shader.is_global(value) || is_uniform(value);
        if is_shared {
            0
        } else {
            scalars(shader.ty(value))
        }
    };
    let mut peaks = Table::new();
    let mut is_live: Table<Value, bool> = Table::with_bound(shader.inst_bound());
    let mut live = 0;
    // The peak so far in the innermost loop, and in each one around it.
    let mut peak = 0;
    let mut outer_peaks = Vec::new();
    for inst in shader
        .functions()
        .flat_map(|function| shader.body(function).rev())
    {
        let op = shader.op(inst);
        let params = op.label().map_or(&[][..], |label| shader.params(label));
        match op {
            Op::End(end) if matches!(shader.label_op(shader.head(end)), Op::Loop(_)) => {
                outer_peaks.push(std::mem::take(&mut peak));
            }
            Op::Loop(head) => {
                peaks[head] = peak;
                peak = peak.max(outer_peaks.pop().expect("the loop's end came first"));
            }
            _ => {}
        }
        for &defined in params.iter().chain([&inst.value()]) {
            if std::mem::take(&mut is_live[defined]) {
                live -= size(defined);
            }
        }
        for src in shader.srcs(inst) {
            if !std::mem::replace(&mut is_live[src], true) {
                live += size(src);
            }
        }
        peak = peak.max(live);
    }
    peaks
}
