//! Turns opaque types and instructions into the IR's own, on the way to a GPU.
//!
//! The reader keeps what the IR does not model, so that SPIR-V comes out as it went in. A backend
//! can select none of that, so [`lower_opaque`] spells it with what the IR has:
//!
//! | module | what it lowers |
//! |---|---|
//! | [`types`], [`declarations`] | bfloat16 and 8-bit floats to their bits, long vectors to arrays, untyped pointers to pointers at bytes |
//! | [`small_floats`], [`vectors`], [`pointers`] | the instructions on those types |
//! | [`integers`] | integer dot products, and Intel's integer functions |
//! | [`groups`] | the older subgroup extensions, quad votes, and whatever waited for a specialisation constant |
//! | [`amd`] | AMD's extended instruction sets |
//!
//! Nothing has checked the operands of an opaque instruction. Each lowering checks those that it
//! relies on, and leaves the instruction as it is if they do not fit.

mod amd;
mod declarations;
mod features;
mod groups;
mod integers;
mod operation;
mod pointers;
mod small_floats;
mod types;
mod vectors;

use hashbrown::HashMap;
use ir_builder::{Builder, Pass, PassError, Progress, Rewrite, try_rewrite_each};
use ir_core::intrinsics::{BeginInterlock, EndInterlock};
use ir_core::{AluOp, Op, Shader, Type, Value};
use spirv::Op as Spv;

use self::operation::{Operation, checked_alu};
use self::types::TypeMap;

/// The passes of this crate that can be run by name.
pub const PASSES: &[Pass] = &[Pass::new(
    "lower_opaque",
    "Turns SPIR-V's opaque types and instructions into the IR's own",
    |shader, _| lower_opaque(shader),
)];

/// The most instructions that the lowering may add. One on a long vector becomes many.
const MAX_ADDED_INSTS: u32 = 1 << 22;

/// Lowers opaque types and instructions to arithmetic, derefs and shared intrinsics.
///
/// Specialisation constants must have been frozen. Afterwards the shader cannot be written as SPIR-V,
/// and every handle may have changed. These stay opaque:
///
/// - ray queries, cooperative matrices and debug printf, which are left to the driver. The element
///   of a matrix of bfloat16 or 8-bit floats is then given and taken as its bits;
/// - subgroup rotation, for `lower_subgroups`, and comparing and subtracting pointers, for
///   `lower_explicit_io`.
///
/// A feature that no target takes is an error that names it.
#[tracing::instrument(level = "debug", skip_all)]
pub fn lower_opaque(shader: &mut Shader) -> Result<Progress, PassError> {
    features::check_capabilities(shader)?;
    // The operations note what their types were, so they are read before any type changes.
    let mut operations = HashMap::new();
    for inst in shader.all_insts() {
        if let Some(operation) = Operation::read(shader, inst) {
            features::check(shader, &operation)?;
            operations.insert(inst, operation);
        }
    }

    let mut types = TypeMap::default();
    let mut progress = declarations::lower(shader, &mut types)?;
    if !operations.is_empty() {
        let first_bound = shader.inst_bound();
        progress |= try_rewrite_each(shader, |b, inst| {
            let Some(mut operation) = operations.remove(&inst) else {
                return Ok(Rewrite::Keep);
            };
            operation.refresh(b);
            let outcome = lower(b, &operation, &mut types);
            let added = (b.inst_bound() - first_bound) as u64;
            PassError::check_limit("instructions for extensions", added, MAX_ADDED_INSTS)?;
            Ok(outcome.unwrap_or(Rewrite::Keep))
        })?;
    }

    if progress.changed() {
        shader.sweep();
        shader.validate().map_err(|error| {
            let construct =
                format!("an extension's instruction whose operands do not fit ({error})");
            PassError::unsupported(construct, "check the module with `spirv-val`")
        })?;
    }
    Ok(progress)
}

/// What becomes of `operation`, unless it stays.
fn lower(b: &mut Builder<'_>, operation: &Operation, types: &mut TypeMap) -> Option<Rewrite> {
    let is_hint = matches!(
        operation.opcode,
        Some(Spv::AssumeTrueKHR | Spv::LifetimeStart | Spv::LifetimeStop)
    );
    if is_hint || b.name(operation.set) == "NonSemantic.DebugBreak" {
        return (operation.ty == Type::VOID).then_some(Rewrite::Remove);
    }

    let value = lower_to_value(b, operation, types)?;
    if operation.ty == Type::VOID {
        Some(Rewrite::Remove)
    } else if b.ty(value) == operation.ty {
        Some(Rewrite::Value(value))
    } else {
        checked_alu(b, AluOp::Bitcast, operation.ty, &[value]).map(Rewrite::Value)
    }
}

/// The result of `operation`. If it has none, the last instruction that does its work.
fn lower_to_value(
    b: &mut Builder<'_>,
    operation: &Operation,
    types: &mut TypeMap,
) -> Option<Value> {
    match operation.opcode {
        Some(Spv::ExpectKHR) => operation.srcs.first().copied(),
        Some(Spv::BeginInvocationInterlockEXT) => Some(b.effect(BeginInterlock {}).value()),
        Some(Spv::EndInvocationInterlockEXT) => Some(b.effect(EndInterlock {}).value()),
        _ => pointers::lower(b, operation, types)
            .or_else(|| small_floats::lower(b, operation))
            .or_else(|| integers::lower(b, operation))
            .or_else(|| groups::lower(b, operation))
            .or_else(|| amd::lower(b, operation))
            .or_else(|| vectors::lower(b, operation)),
    }
}

/// The opcode of `value`, if it is an opaque instruction of SPIR-V's core grammar.
fn opcode_of(shader: &Shader, value: Value) -> Option<Spv> {
    let Op::Opaque(opaque) = shader.op(value) else {
        return None;
    };
    let decl = &shader[opaque];
    Spv::from_u32(decl.number).filter(|_| decl.set == ir_core::Name::NONE)
}
