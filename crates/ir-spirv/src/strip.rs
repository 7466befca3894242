//! Removes information that does not change what a shader does.
//!
//! The IR has such information in four places. Names and source lines are fields of what they
//! describe. Source text and HLSL's decorations are opaque instructions in [`Shader::kept`].
//! `debugPrintf` and its kind are opaque instructions in the code. Source-level debug information,
//! and the instructions of other non-semantic sets, lie beside the code.

use ir_core::{DebugEvent, DebugKind, DebugNodeDecl, Type, TypeKind, Value};
use ir_core::{Inst, Loc, Name, Op, OpaqueDecl, OpaqueOperand, Shader, Struct, Table};
use spirv::{Decoration, Op as Spv};

/// How the name of a non-semantic instruction set starts, by `SPV_KHR_non_semantic_info`.
const NON_SEMANTIC_PREFIX: &str = "NonSemantic.";

/// The extensions that only non-semantic instructions need.
const NON_SEMANTIC_EXTENSIONS: [&str; 2] = [
    "SPV_KHR_non_semantic_info",
    "SPV_KHR_relaxed_extended_instruction",
];

/// The extensions that only HLSL's decorations need.
const REFLECTION_EXTENSIONS: [&str; 3] = [
    "SPV_GOOGLE_hlsl_functionality1",
    "SPV_GOOGLE_user_type",
    "SPV_GOOGLE_decorate_string",
];

/// A kind of information that a shader can do without.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Strip {
    /// Names, source text, line numbers and source-level debug information. Entry points keep their names.
    Debug,
    /// Non-semantic instructions, `debugPrintf` among them, and what [`Strip::Reflection`] removes.
    NonSemantic,
    /// HLSL semantics, user types and counter buffers.
    Reflection,
}

/// Removes one kind of information from a shader, and so from every form that it is written in.
///
/// ```
/// let text = "shader fragment\nvar output @color: f32 [location=0]\nfn @main() {\n}";
/// let mut shader = ir_core::text::parse(text, &[])?;
/// ir_spirv::strip(&mut shader, ir_spirv::Strip::Debug);
/// assert!(!shader.to_string().contains("color"));
/// # Ok::<(), ir_core::text::ParseError>(())
/// ```
pub fn strip(shader: &mut Shader, what: Strip) {
    match what {
        Strip::Debug => {
            remove_kept(shader, is_debug_instruction);
            remove_source_level_info(shader);
            clear_declared_names(shader);
            clear_struct_names(shader);
            clear_code_names_and_lines(shader);
        }
        Strip::NonSemantic => {
            remove_kept(shader, |shader, kept| {
                let is_about_one = shader.srcs(kept).any(|src| is_non_semantic(shader, src));
                is_non_semantic(shader, kept) || is_about_one
            });
            shader.remove_debug_info();
            remove_non_semantic_code(shader);
            remove_extensions(shader, &NON_SEMANTIC_EXTENSIONS);
            strip(shader, Strip::Reflection);
        }
        Strip::Reflection => {
            remove_kept(shader, is_hlsl_decoration);
            remove_extensions(shader, &REFLECTION_EXTENSIONS);
        }
    }
}

/// Leaves only the instructions of other non-semantic sets, which may be for a tool to act on.
fn remove_source_level_info(shader: &mut Shader) {
    if shader
        .debug_nodes()
        .all(|node| shader.is_in_debug_set(&shader[node]))
    {
        return shader.remove_debug_info();
    }
    // The other nodes keep their handles, so these are emptied. An empty one is not written.
    for node in shader.debug_nodes() {
        if shader.is_in_debug_set(&shader[node]) {
            shader[node] = DebugNodeDecl::new(DebugKind::INFO_NONE, Vec::new());
        }
    }
    for function in shader.functions_to_edit() {
        shader[function].debug = None;
    }
    for inst in shader.all_insts().collect::<Vec<_>>() {
        for mut record in shader.take_debug_records(inst) {
            if record.event == DebugEvent::Note {
                record.loc = Loc::NONE;
                shader.add_debug_record(inst, record);
            }
        }
    }
}

fn remove_kept(shader: &mut Shader, is_unwanted: impl Fn(&Shader, Value) -> bool) {
    let mut kept = std::mem::take(&mut shader.kept);
    kept.retain(|&value| !is_unwanted(shader, value));
    shader.kept = kept;
}

fn remove_extensions(shader: &mut Shader, unwanted: &[&str]) {
    let extensions = &mut shader.origin.extensions;
    extensions.retain(|extension| !unwanted.contains(&extension.as_str()));
}

fn as_opaque(shader: &Shader, inst: impl Into<Inst>) -> Option<&OpaqueDecl> {
    match shader.op(inst) {
        Op::Opaque(opaque) => Some(&shader[opaque]),
        _ => None,
    }
}

/// The opcode and operands of an opaque instruction that is in no extended set.
fn as_core_instruction(shader: &Shader, value: Value) -> Option<(Spv, &[OpaqueOperand])> {
    let decl = as_opaque(shader, value).filter(|decl| decl.set == Name::NONE)?;
    Some((Spv::from_u32(decl.number)?, &decl.operands))
}

fn is_debug_instruction(shader: &Shader, value: Value) -> bool {
    as_core_instruction(shader, value).is_some_and(|(opcode, _)| {
        matches!(
            opcode,
            Spv::Source
                | Spv::SourceContinued
                | Spv::SourceExtension
                | Spv::Name
                | Spv::MemberName
                | Spv::Line
                | Spv::NoLine
                | Spv::ModuleProcessed
        )
    })
}

fn is_hlsl_decoration(shader: &Shader, value: Value) -> bool {
    let decoration = match as_core_instruction(shader, value) {
        Some((Spv::Decorate | Spv::DecorateString | Spv::DecorateId, [_target, kind, ..])) => kind,
        Some((Spv::MemberDecorate | Spv::MemberDecorateString, [_target, _member, kind, ..])) => {
            kind
        }
        _ => return false,
    };
    let &OpaqueOperand::Word(number) = decoration else {
        return false;
    };
    matches!(
        Decoration::from_u32(number),
        Some(Decoration::UserSemantic | Decoration::UserTypeGOOGLE | Decoration::CounterBuffer)
    )
}

fn is_non_semantic(shader: &Shader, inst: impl Into<Inst>) -> bool {
    as_opaque(shader, inst)
        .is_some_and(|decl| shader.name(decl.set).starts_with(NON_SEMANTIC_PREFIX))
}

/// In valid SPIR-V only other non-semantic instructions use the result of one. The reader does not
/// check that, so one that other code uses stays, and the IR stays valid.
fn remove_non_semantic_code(shader: &mut Shader) {
    let code: Vec<Inst> = shader.all_insts().collect();
    let mut is_used = Table::<Value, bool>::new();
    for inst in code.into_iter().rev() {
        if is_non_semantic(shader, inst) && !is_used[inst.value()] {
            shader.remove(inst);
        } else {
            shader.srcs(inst).for_each(|src| is_used[src] = true);
        }
    }
}

fn clear_declared_names(shader: &mut Shader) {
    for variable in shader.variables().collect::<Vec<_>>() {
        shader[variable].name = Name::NONE;
    }
    for spec in shader.specs().collect::<Vec<_>>() {
        shader[spec].name = Name::NONE;
    }
    for function in shader.functions_to_edit() {
        shader[function].name = Name::NONE;
        for parameter in &mut shader[function].params {
            parameter.name = Name::NONE;
        }
    }
}

fn clear_struct_names(shader: &mut Shader) {
    for used in structs_in_use(shader) {
        shader[used].name = Name::NONE;
        for member in &mut shader[used].members {
            member.name = Name::NONE;
        }
    }
}

/// The structs that the type of any value or function mentions.
fn structs_in_use(shader: &Shader) -> Vec<Struct> {
    let mut pending: Vec<Type> = shader.globals().map(|value| shader.ty(value)).collect();
    for function in shader.functions() {
        pending.push(shader[function].result);
        pending.extend(shader[function].params.iter().map(|param| param.ty));
    }
    for inst in shader.all_insts() {
        pending.push(shader.ty(inst));
        if let Some(label) = shader.op(inst).label() {
            pending.extend(shader.params(label).iter().map(|&param| shader.ty(param)));
        }
    }

    let mut is_seen = Table::<Type, bool>::new();
    let mut structs = Vec::new();
    while let Some(ty) = pending.pop() {
        if std::mem::replace(&mut is_seen[ty], true) {
            continue;
        }
        match shader.kind(ty) {
            TypeKind::Array(array) => pending.push(array.element),
            TypeKind::Pointer(pointer) => pending.push(pointer.pointee),
            TypeKind::Struct(found) => {
                structs.push(found);
                pending.extend(shader[found].members.iter().map(|member| member.ty));
            }
            _ => {}
        }
    }
    structs
}

fn clear_code_names_and_lines(shader: &mut Shader) {
    for inst in shader.all_insts().collect::<Vec<_>>() {
        shader.set_loc(inst, Loc::NONE);
        let op = shader.op(inst);
        if let Op::Local(_) = op {
            shader.set_op(inst, Op::Local(Name::NONE));
        }
        if let Some(label) = op.label() {
            for param in shader.params(label).to_vec() {
                shader.set_loc(param, Loc::NONE);
            }
        }
    }
}
