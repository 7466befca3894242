//! Gives a variable that was passed by reference its own storage class back.
//!
//! DXC declares every parameter as a pointer to a local, and passes it `groupshared` and `static`
//! variables and parts of buffers all the same. The reader puts a cast on such an argument. Once the
//! call is inlined, the accesses can go to the variable itself:
//!
//! ```text
//! %p: ptr<function, $Light> = cast %in_buffer
//! %light: $Light = load %p                      =>     %light = copy_logical (load %in_buffer)
//! ```
//!
//! A struct or an array in a buffer has a layout, and so another type than the callee expects.

use ir_builder::{Builder, Progress, Rewrite, rewrite_each};
use ir_core::intrinsics::{DerefOp, Load, Store};
use ir_core::{AluOp, Inst, Op, Shader, Type, Value};

use crate::variable::lower_copies;

/// Redirects each access through a cast. The casts and the derefs below them become dead.
pub(super) fn resolve_pointer_casts(shader: &mut Shader) -> Progress {
    if !shader
        .all_insts()
        .any(|inst| shader.is_reference_cast(inst))
    {
        return Progress::Unchanged;
    }
    let progress = lower_copies(shader);
    progress | rewrite_each(shader, redirect)
}

fn redirect(b: &mut Builder<'_>, inst: Inst) -> Rewrite {
    // `modf` and `frexp` are read as stores, so every access has its pointer first.
    if b.intrinsic_of::<DerefOp>(inst).is_none() || b.srcs(inst).len() == 0 {
        return Rewrite::Keep;
    }
    let disguised = b.src(inst, 0);
    if !b.is_reference_cast(b.deref_root(disguised).inst()) {
        return Rewrite::Keep;
    }
    let Some(pointer) = original(b, disguised) else {
        return Rewrite::Keep;
    };
    if b.is::<Load>(inst) {
        let value = b.load(pointer);
        return Rewrite::Value(convert(b, value, b.ty(inst)));
    }
    if let Some(Store { value, .. }) = b.intrinsic(inst) {
        let ty = b.pointee(pointer).expect("it is a pointer");
        let value = convert(b, value, ty);
        b.store(pointer, value);
        return Rewrite::Remove;
    }
    b.set_src(inst, 0, pointer);
    Rewrite::Changed
}

/// The same steps as `disguised` takes, from what its casts hide.
fn original(b: &mut Builder<'_>, disguised: Value) -> Option<Value> {
    // A parameter may have been passed on by reference, any number of times.
    let mut steps: Vec<Value> = Vec::new();
    let mut pointer = disguised;
    loop {
        let path = b.deref_path(pointer);
        if !b.is_reference_cast(path.root.inst()) {
            break;
        }
        steps.extend(path.steps.iter().rev());
        pointer = b.src(path.root, 0);
        if !b.is_same_but_for_layout(b.pointee(pointer)?, b.pointee(path.root)?) {
            return None;
        }
    }
    for &step in steps.iter().rev() {
        pointer = match b.op(step) {
            Op::Member(index) => b.part(pointer, index),
            _ => b.element(pointer, b.src(step, 1)),
        };
    }
    Some(pointer)
}

fn convert(b: &mut Builder<'_>, value: Value, ty: Type) -> Value {
    if b.ty(value) == ty {
        return value;
    }
    b.compute(Op::Alu(AluOp::CopyLogical), ty, &[value])
}
