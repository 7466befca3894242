//! The check that a shader holds only what its target selects instructions for.

use ir_builder::PassError;
use ir_core::intrinsics::{CopyDeref, DerefAtomic, Load, LoadSystemValue, Store};
use ir_core::{AluOp, Inst, Label, Mode, Op, Shader, Type, TypeKind, Value};

use super::AluSet;
use super::control::construct_around;

/// Fails, naming the construct, unless the shader is ready for instruction selection.
///
/// That means: no call, switch or block, and only the jumps that [`lower_jumps`](super::lower_jumps)
/// leaves; scalar label parameters; only the operations of `alu`; and only intrinsics that
/// `intrinsic` accepts. Opaque instructions pass, and so do the derefs that they and image handles
/// are reached through.
#[tracing::instrument(level = "debug", skip_all)]
pub fn check_legal(
    shader: &Shader,
    alu: &AluSet,
    intrinsic: impl Fn(&Shader, Inst) -> bool,
) -> Result<(), PassError> {
    let mut open_loops: Vec<Label> = Vec::new();
    for inst in shader.all_insts() {
        let op = shader.op(inst);
        let is_legal = match op {
            Op::Alu(op) => {
                let srcs: Vec<Type> = shader.srcs(inst).map(|src| shader.ty(src)).collect();
                let selects_handle = op == AluOp::Select && !shader.ty(inst).is_numeric();
                selects_handle || alu.allows(op, shader.ty(inst), &srcs)
            }
            Op::Intrinsic(..) => intrinsic(shader, inst) || accesses_driver_memory(shader, inst),
            Op::Call(_) | Op::Switch(_) | Op::Block(_) | Op::Shuffle(_) | Op::Insert(_) => false,
            Op::Jump(target) => {
                let head = shader.head(target);
                construct_around(shader, inst) == Some(head) || open_loops.last() == Some(&head)
            }
            Op::Return => construct_around(shader, inst)
                .is_some_and(|head| shader.label_op(head) == Op::Body(head)),
            Op::Loop(head) => {
                open_loops.push(head);
                true
            }
            Op::End(end) => {
                open_loops.pop_if(|head| *head == shader.head(end));
                true
            }
            _ => true,
        };
        if !is_legal {
            return Err(refusal(shader, inst));
        }
        if let Some(label) = op.label() {
            check_params(shader, alu, label)?;
        }
    }
    Ok(())
}

fn check_params(shader: &Shader, alu: &AluSet, label: Label) -> Result<(), PassError> {
    for &param in shader.params(label) {
        let ty = shader.ty(param);
        match shader.part_count(ty) {
            None => {}
            Some(2) if ty.bits() == 16 && alu.has_pairs() => {}
            Some(_) => return Err(refusal(shader, param.inst())),
        }
    }
    Ok(())
}

/// Whether `inst` accesses, through derefs, memory that only the driver can lay out.
fn accesses_driver_memory(shader: &Shader, inst: Inst) -> bool {
    let is_access = shader.is::<Load>(inst)
        || shader.is::<Store>(inst)
        || shader.is::<CopyDeref>(inst)
        || shader.is::<DerefAtomic>(inst);
    if !is_access {
        return false;
    }
    let pointer = shader.src(inst, 0);
    match shader.mode(pointer) {
        // A storage class of an extension.
        Some(Mode::Other(_)) => true,
        // An image or a sampler.
        Some(Mode::Uniform) => shader.pointee(pointer).is_some_and(|ty| !ty.is_numeric()),
        Some(Mode::Function | Mode::Private) if points_at_opaque(shader, pointer) => true,
        _ => matches!(shader.op(shader.deref_root(pointer)), Op::Opaque(_)),
    }
}

fn points_at_opaque(shader: &Shader, pointer: Value) -> bool {
    shader.pointee(pointer).is_some_and(|ty| {
        let element = shader.without_arrays(ty);
        matches!(shader.kind(element), TypeKind::Opaque(_))
    })
}

fn refusal(shader: &Shader, inst: Inst) -> PassError {
    let op = shader.op(inst);
    let name = shader.op_name(inst);
    let construct = if let Some(LoadSystemValue { which }) = shader.intrinsic(inst) {
        format!("the system value `{which}`")
    } else if op.is_control() {
        format!("this kind of `{name}`")
    } else {
        // The first source shows best what an operation works on, unless it is a condition.
        let ty = match shader.srcs(inst).next() {
            Some(first) if op != Op::Alu(AluOp::Select) => shader.ty(first),
            _ => shader.ty(inst),
        };
        format!("`{name}` on `{}`", shader.type_name(ty))
    };
    let advice = "the target has no instruction for it, so do without it";
    PassError::unsupported(construct, advice)
}
