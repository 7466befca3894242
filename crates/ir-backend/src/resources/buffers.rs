//! Gives every access to a buffer a binding that is known, so that no backend needs more.
//!
//! With variable pointers, a buffer's index can pass through a select, a loop or memory. Such an
//! index becomes a plain number: its high bits count the bindings that are passed around so, and
//! its low bits are the element. An access through such a number branches on the high bits:
//!
//! ```text
//! %i = select %c, %index_a, %index_b          %i = select %c, 0, 1 << 22
//! %v = load_ssbo %i, 0                  =>    %v = if %i >> 22 < 1 { load_ssbo %index_a, 0 }
//!                                                  else { load_ssbo %index_b, 0 }
//! ```

use ir_builder::{Builder, PassError, Progress, Rewrite, rewrite, rewrite_each};
use ir_core::intrinsics::{BufferKind, LoadUbo, VulkanResourceIndex, VulkanResourceReindex};
use ir_core::{Flags, Inst, Shader, Type, Value, Values};

use super::reference::buffer_of;
pub(crate) use super::reference::buffer_position;

/// The bits of a number that hold the element.
const ELEMENT_BITS: u32 = 22;
/// The most copies of accesses that the branches may hold.
const MAX_COPIES: u32 = 1 << 16;

/// A binding that is passed around, as an index of it. The element means nothing.
type Choice = VulkanResourceIndex;

/// Leaves a `vulkan_resource_index` as the buffer of every access, and nowhere else.
#[tracing::instrument(level = "debug", skip_all)]
pub(crate) fn resolve_buffers(shader: &mut Shader) -> Result<Progress, PassError> {
    let is_chosen = |shader: &Shader, inst| {
        buffer_of(shader, inst).is_some_and(|buffer| !shader.is::<VulkanResourceIndex>(buffer))
    };
    let chosen: Vec<Inst> = shader
        .all_insts()
        .filter(|&inst| is_chosen(shader, inst))
        .collect();
    let choices = number_passed_indices(shader);
    if chosen.is_empty() && choices.is_empty() {
        return Ok(Progress::Unchanged);
    }
    let what = "buffer bindings that pointers choose among";
    PassError::check_limit(
        what,
        choices.len() as u64,
        1u32 << (u32::BITS - ELEMENT_BITS),
    )?;
    let copies = chosen.len() as u64 * choices.len() as u64;
    PassError::check_limit("accesses for variable pointers", copies, MAX_COPIES)?;
    if let Some(&inst) = chosen
        .iter()
        .find(|&&inst| shader.mode(inst.value()).is_some())
    {
        let construct = format!("`{}` through a variable pointer", shader.op_name(inst));
        return Err(PassError::unsupported(
            construct,
            "name the buffer directly",
        ));
    }

    rewrite(shader, |b, VulkanResourceReindex { buffer, delta, .. }| {
        Rewrite::Value(b.iadd(buffer, delta))
    });
    rewrite_each(shader, |b, inst| match is_chosen(b, inst) {
        true => branch_on_binding(b, inst, &choices),
        false => Rewrite::Keep,
    });
    Ok(Progress::Changed)
}

/// Puts a number in place of each use of an index that is no access, and returns their bindings.
fn number_passed_indices(shader: &mut Shader) -> Vec<Choice> {
    let mut uses = Vec::new();
    for inst in shader.all_insts() {
        for (position, src) in shader.srcs(inst).enumerate() {
            if shader.is::<VulkanResourceIndex>(src)
                && buffer_position(shader, inst) != Some(position)
            {
                uses.push((inst, position, src));
            }
        }
    }
    let mut choices: Vec<Choice> = Vec::new();
    for (inst, position, src) in uses {
        let index: Choice = shader.intrinsic(src).expect("it was found as one");
        let identity = |choice: &Choice| (choice.set, choice.binding, choice.kind);
        let known = choices
            .iter()
            .position(|other| identity(other) == identity(&index));
        let tag = known.unwrap_or(choices.len());
        if known.is_none() {
            choices.push(index);
        }
        let mut b = Builder::following(shader, src.inst());
        let element = b.bitcast(index.element, Type::U32);
        let number = b.iadd_imm(element, (tag as u32).unbounded_shl(ELEMENT_BITS));
        shader.set_src(inst, position, number);
    }
    choices
}

fn branch_on_binding(b: &mut Builder<'_>, access: Inst, choices: &[Choice]) -> Rewrite {
    let ty = b.ty(access);
    let results: &[Type] = if ty == Type::VOID { &[] } else { &[ty] };
    let kind = match b.is::<LoadUbo>(access) {
        true => BufferKind::Uniform,
        false => BufferKind::Storage,
    };
    let position = buffer_position(b, access).expect("it is an access");
    let number = b.bitcast(b.src(access, position), Type::U32);
    let tag = b.ushr_imm(number, ELEMENT_BITS);
    let element = b.iand_imm(number, (1 << ELEMENT_BITS) - 1);

    // Each invocation may have chosen another element.
    b.use_flags(b.flags(access) | Flags::NON_UNIFORM);
    let mut copy = |b: &mut Builder<'_>, tag: u32| -> Values {
        let Some(&choice) = choices
            .get(tag as usize)
            .filter(|choice| choice.kind == kind)
        else {
            // Only a null or undefined pointer gets here.
            return results.iter().map(|&ty| b.undef(ty)).collect();
        };
        let mut srcs: Values = b.srcs(access).collect();
        srcs[position] = b.emit(Type::U32, Choice { element, ..choice });
        let value: Value = b.push(b.op(access), ty, &srcs).value();
        results.iter().map(|_| value).collect()
    };
    let tags = 0..choices.len().max(1) as u32;
    match b.if_tree(tag, tags, results, &mut copy).first() {
        Some(&value) => Rewrite::Value(value),
        None => Rewrite::Remove,
    }
}
