//! Removes the members of structs that no code uses.
//!
//! ```text
//! struct $Frame [block] {                   struct $Frame [block] {
//!   time: f32 [offset=0]            =>        tint: f32x4 [offset=16]
//!   tint: f32x4 [offset=16]                 }
//! }
//! ```
//!
//! The members that stay keep their offsets, so the application's data still fits. A struct is
//! changed only if all that the code does with it is to load it and pick members. It also stays whole:
//!
//! - in inputs, outputs, storage buffers and payloads, and behind buffer addresses;
//! - if it lies inside a block, since GLSL can give offsets only to the members of the block itself;
//! - if none of its members is used, since other languages have no empty struct.

use hashbrown::HashMap;
use ir_builder::Progress;
use ir_core::intrinsics::Load;
use ir_core::{
    Attr, DebugOperand, Inst, Mode, Op, Qualifiers, Shader, Struct, Table, Type, TypeKind, Value,
};

use super::shared::StructSet;

/// Removes unused members from uniform blocks, push constants and the shader's own structs.
#[tracing::instrument(level = "debug", skip_all)]
pub fn remove_dead_members(shader: &mut Shader) -> Progress {
    let uses = Uses::of(shader);
    // For each struct that changes, the old positions of the members that stay, in order.
    let mut survivors = HashMap::<Struct, Vec<u32>>::new();
    for pick in &uses.picks {
        if !uses.whole.contains(pick.ty) && !is_nested_in_block(shader, pick.structure) {
            survivors
                .entry(pick.structure)
                .or_default()
                .push(pick.member);
        }
    }
    survivors.retain(|&structure, members| {
        members.sort_unstable();
        members.dedup();
        members.len() < shader[structure].members.len()
    });
    if survivors.is_empty() {
        return Progress::Unchanged;
    }

    if shader.has_debug_info() {
        stop_describing_changed(shader, &survivors);
    }
    for pick in &uses.picks {
        if let Some(members) = survivors.get(&pick.structure) {
            let position = members.partition_point(|&member| member < pick.member) as u32;
            let op = match shader.op(pick.inst) {
                Op::Member(_) => Op::Member(position),
                _ => Op::Extract(position),
            };
            shader.set_op(pick.inst, op);
        }
    }
    for (&structure, members) in &survivors {
        let old = &shader[structure].members;
        shader[structure].members = members.iter().map(|&at| old[at as usize]).collect();
    }
    Progress::Changed
}

/// An instruction that takes one member of a struct, or of a pointer to one.
struct Pick {
    inst: Inst,
    ty: Type,
    structure: Struct,
    member: u32,
}

#[derive(Default)]
struct Uses {
    picks: Vec<Pick>,
    /// The structs that must keep every member.
    whole: StructSet,
}

impl Uses {
    fn of(shader: &Shader) -> Self {
        let mut uses = Self::default();
        for value in shader.globals() {
            let may_change = shader.as_variable(value).is_some_and(|variable| {
                let decl = &shader[variable];
                let is_own = matches!(decl.mode(), Mode::Private | Mode::Shared);
                is_own || matches!(decl.mode(), Mode::Ubo | Mode::PushConstant)
            });
            // Constants are among these, and so are the targets of members' other decorations.
            if !may_change {
                uses.whole.add_within(shader, shader.ty(value));
            }
        }
        for function in shader.functions() {
            let decl = &shader[function];
            for ty in decl
                .params
                .iter()
                .map(|param| param.ty)
                .chain([decl.result])
            {
                uses.whole.add_within(shader, ty);
            }
        }
        for inst in shader.all_insts() {
            uses.visit(shader, inst);
        }
        uses
    }

    fn visit(&mut self, shader: &Shader, inst: Inst) {
        let op = shader.op(inst);
        if let Op::Member(member) | Op::Extract(member) = op {
            let src = shader.src(inst, 0);
            let ty = shader.pointee(src).unwrap_or(shader.ty(src));
            if let TypeKind::Struct(structure) = shader.kind(ty) {
                self.picks.push(Pick {
                    inst,
                    ty,
                    structure,
                    member,
                });
            }
        }
        let passes_on = matches!(
            op,
            Op::Member(_) | Op::Extract(_) | Op::Element | Op::Local(_)
        ) || shader.is::<Load>(inst);
        if !passes_on {
            for src in shader.srcs(inst) {
                self.whole.add_within(shader, shader.ty(src));
            }
        }
        if !passes_on || shader.mode(inst.value()) == Some(Mode::Global) {
            self.whole.add_within(shader, shader.ty(inst));
        }
    }
}

fn is_nested_in_block(shader: &Shader, structure: Struct) -> bool {
    let decl = &shader[structure];
    let has_layout = decl.members[0].attrs.get(Attr::Offset).is_some();
    has_layout && !decl.attrs.has(Qualifiers::BLOCK)
}

/// A debugger finds a member by its position in the source's struct, so it would misread whatever
/// holds a struct that changes.
fn stop_describing_changed(shader: &mut Shader, changed: &HashMap<Struct, Vec<u32>>) {
    let mut answers = Table::<Type, Option<bool>>::new();
    let mut is_changed = |shader: &Shader, value: Value| {
        let ty = shader.ty(value);
        *answers[ty].get_or_insert_with(|| {
            let mut within = StructSet::default();
            within.add_within(shader, ty);
            within.structs.iter().any(|one| changed.contains_key(one))
        })
    };
    let code = shader.all_insts().map(Inst::value);
    for value in shader.globals().chain(code).collect::<Vec<Value>>() {
        if is_changed(shader, value) {
            shader.stop_describing(value);
        }
    }
    for node in shader.debug_nodes() {
        for position in 0..shader[node].operands.len() {
            if let DebugOperand::Global(value) = shader[node].operands[position]
                && is_changed(shader, value)
            {
                shader[node].operands[position] = DebugOperand::Gone;
            }
        }
    }
}
