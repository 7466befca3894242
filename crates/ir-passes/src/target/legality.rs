//! The check that a shader holds only what its target selects instructions for.

use ir_builder::PassError;
use ir_core::intrinsics::{CopyDeref, DerefAtomic, Load, LoadSystemValue, Store};
use ir_core::{AluOp, Inst, Label, Mode, Op, Shader, Type, TypeKind, Value};

use super::AluSet;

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
    let mut loops: Vec<Label> = Vec::new();
    for inst in shader.all_insts() {
        let closes = || {
            shader
                .op(shader.after(inst))
                .label()
                .map(|label| shader.head(label))
        };
        let op = shader.op(inst);
        let legal = match op {
            Op::Alu(op) => {
                let srcs: Vec<Type> = shader.srcs(inst).map(|src| shader.ty(src)).collect();
                let is_handle = op == AluOp::Select && !shader.ty(inst).is_numeric();
                is_handle || alu.allows(op, shader.ty(inst), &srcs)
            }
            Op::Intrinsic(..) => intrinsic(shader, inst) || passes_through(shader, inst),
            Op::Call(_) | Op::Switch(_) | Op::Block(_) | Op::Shuffle(_) | Op::Insert(_) => false,
            Op::Jump(target) => {
                [closes(), loops.last().copied()].contains(&Some(shader.head(target)))
            }
            Op::Return => closes().is_some_and(|head| shader.label_op(head) == Op::Body(head)),
            Op::Loop(head) => {
                loops.push(head);
                true
            }
            Op::End(end) => {
                loops.pop_if(|head| *head == shader.head(end));
                true
            }
            _ => true,
        };
        if !legal {
            return Err(refusal(shader, inst));
        }
        for &param in op.label().map_or(&[][..], |label| shader.params(label)) {
            let ty = shader.ty(param);
            let is_pair = alu.has_pairs() && ty.bits() == 16 && shader.part_count(ty) == Some(2);
            if shader.part_count(ty).is_some() && !is_pair {
                return Err(refusal(shader, param.inst()));
            }
        }
    }
    Ok(())
}

/// Whether this accesses, through derefs, memory that only the driver can lay out.
fn passes_through(shader: &Shader, inst: Inst) -> bool {
    let is_drivers = |pointer: Value| match shader.mode(pointer) {
        Some(Mode::Other(_)) => true,
        Some(Mode::Uniform) => shader.pointee(pointer).is_some_and(|ty| !ty.is_numeric()),
        Some(Mode::Function | Mode::Private) if holds_opaque(shader, pointer) => true,
        _ => matches!(shader.op(shader.deref_root(pointer)), Op::Opaque(_)),
    };
    let accesses = shader.is::<Load>(inst)
        || shader.is::<Store>(inst)
        || shader.is::<CopyDeref>(inst)
        || shader.is::<DerefAtomic>(inst);
    accesses && is_drivers(shader.src(inst, 0))
}

fn holds_opaque(shader: &Shader, pointer: Value) -> bool {
    let ty = shader
        .pointee(pointer)
        .map(|ty| shader.kind(shader.without_arrays(ty)));
    matches!(ty, Some(TypeKind::Opaque(_)))
}

fn refusal(shader: &Shader, inst: Inst) -> PassError {
    let name = shader.op_name(inst);
    let typed = shader
        .srcs(inst)
        .next()
        .filter(|_| shader.op(inst) != Op::Alu(AluOp::Select));
    let construct = match (shader.intrinsic(inst), shader.op(inst)) {
        (Some(LoadSystemValue { which }), _) => format!("the system value `{which}`"),
        (_, op) if op.is_control() => format!("this kind of `{name}`"),
        _ => {
            format!(
                "`{name}` on `{}`",
                shader.type_name(shader.ty(typed.map_or(inst, Into::into)))
            )
        }
    };
    PassError::unsupported(
        construct,
        "the target has no instruction for it, so do without it",
    )
}
