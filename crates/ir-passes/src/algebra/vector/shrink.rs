//! Vector shrinking: an operation computes only the components that its one user takes.

use ir_builder::{Builder, Progress};
use ir_core::{AluOp, Inst, Op, Shader, Signature, Table, Value, Values};

use super::gather::{Gather, Traced, gather, trace};

/// Narrows component-wise operations to the components that are used, and gives an integer
/// operation the signedness that its only user casts it to, where that saves instructions.
#[tracing::instrument(level = "debug", skip_all)]
pub fn shrink_vectors(shader: &mut Shader) -> Progress {
    let mut uses: Table<Value, u32> = Table::with_bound(shader.inst_bound());
    let mut candidates = Vec::new();
    for inst in shader.all_insts() {
        shader.srcs(inst).for_each(|src| uses[src] += 1);
        let picks =
            matches!(shader.op(inst), Op::Extract(_) | Op::Shuffle(_) | Op::Alu(AluOp::Bitcast));
        if picks && matches!(shader.op(shader.src(inst, 0)), Op::Alu(_)) {
            candidates.push(inst);
        }
    }
    let mut progress = Progress::Unchanged;
    while let Some(user) = candidates.pop() {
        let value = shader.src(user, 0);
        let only_user = shader.srcs(user).all(|src| src == value)
            && uses[value] as usize == shader.srcs(user).len();
        if let (true, Op::Alu(op)) = (only_user && !shader.is_global(value), shader.op(value)) {
            let shrunk = match shader.op(user) {
                Op::Alu(_) => retype(shader, value, op, user),
                _ => narrow(shader, &mut uses, &mut candidates, value, op, user),
            };
            if shrunk {
                shader.set_type(value, shader.ty(user));
                shader.replace(user.value(), value);
                uses[value] = uses[user.value()];
                progress = Progress::Changed;
            }
        }
    }
    progress
}

/// Whether `value` can have the type that `cast` gives it.
fn retype(shader: &Shader, value: Value, op: AluOp, cast: Inst) -> bool {
    let (from, to) = (shader.ty(value), shader.ty(cast));
    let either_sign = matches!(op.signature(), Signature::Int | Signature::Shift)
        || matches!(op, AluOp::F2S | AluOp::S2S);
    let fixed_sign = matches!(
        op,
        AluOp::UDiv | AluOp::UMod | AluOp::BitReverse | AluOp::UMulHigh | AluOp::SMulHigh
    );
    either_sign && !fixed_sign && to.is_int() && from.bits() == to.bits()
}

/// Gives `value` sources that hold only the components which `user` picks, if that needs no more
/// moves than it makes dead.
fn narrow(
    shader: &mut Shader,
    uses: &mut Table<Value, u32>,
    candidates: &mut Vec<Inst>,
    value: Value,
    op: AluOp,
    user: Inst,
) -> bool {
    let (width, count) = (shader.ty(value).components(), shader.ty(user).components());
    if !shader.ty(value).is_vector()
        || count >= width
        || !(op.is_componentwise() || op == AluOp::Scale)
    {
        return false;
    }
    let picks = (0..count).map(|lane| match shader.op(user) {
        Op::Shuffle(lanes) => lanes.get(lane).unwrap_or(0) % width,
        Op::Extract(index) => index,
        _ => 0,
    });
    let picks: arrayvec::ArrayVec<u32, 4> = picks.collect();
    let (old, mut plans, mut saved) = (shader.srcs(value).collect::<Values>(), Vec::new(), 1);
    for &src in &old {
        let ty = shader.ty(src).with_components(count);
        let lanes: Traced = picks.iter().map(|&pick| trace(shader, src, pick)).collect();
        let plan = if shader.ty(src).is_scalar() {
            Some(Gather::Exists(src))
        } else {
            gather(shader, ty, &lanes)
        };
        let Some(plan) = plan else { return false };
        let is_move = matches!(shader.op(src), Op::Construct | Op::Shuffle(_) | Op::Insert(_));
        saved += i32::from(is_move && uses[src] == 1) - i32::from(matches!(plan, Gather::Move(..)));
        plans.push((ty, plan));
    }
    if saved < 0 {
        return false;
    }
    let mut b = Builder::at(shader, value.inst());
    let mut srcs = Values::new();
    for (&src, (ty, plan)) in old.iter().zip(plans) {
        uses[src] -= 1;
        let new = match plan {
            Gather::Exists(existing) => existing,
            Gather::Move(op, from) => {
                from.iter().for_each(|&src| uses[src] += 1);
                let moved = b.push(op, ty, &from);
                candidates.extend(matches!(op, Op::Extract(_) | Op::Shuffle(_)).then_some(moved));
                moved.value()
            }
        };
        uses[new] += 1;
        srcs.push(new);
    }
    shader.set_op(
        value.inst(),
        Op::Alu(if op == AluOp::Scale && count == 1 { AluOp::FMul } else { op }),
    );
    shader.set_srcs(value.inst(), &srcs);
    true
}
