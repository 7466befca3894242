//! Inputs and outputs of extensions that semantic I/O has no form for.
//!
//! A stage that has any cannot be lowered, but it can stay in variable form beside stages that are.

use ir_core::intrinsics::DerefOp;
use ir_core::{
    Attrs, BuiltIn, Inst, Mode, Op, OpaqueOperand, Shader, Stage, Type, Value, Variable,
};

use super::declared::DeclaredPart;
use super::interface::io_variables;
use super::sizes::SLOT_COMPONENTS;

/// SPIR-V's `OpDecorate` and `OpMemberDecorate`, which hold the decorations that are not modelled.
const OP_DECORATE: u32 = 71;
const OP_MEMBER_DECORATE: u32 = 72;

/// `ExplicitInterpAMD`: the input is read a vertex at a time.
const EXPLICIT_INTERPOLATION: u32 = 4999;
/// `PassthroughNV`: the geometry shader's input is also its output, with no load or store.
const PASSTHROUGH: u32 = 5250;

/// Whether a stage has an input or output that [`lower_io_semantics`](super::lower_io_semantics)
/// cannot express, although it is valid.
pub fn has_unmodelled_io(shader: &Shader) -> bool {
    let Some(stage) = shader.stage() else {
        return false;
    };
    let is_unmodelled = |&variable: &Variable| holds_unmodelled_array(shader, stage, variable);
    unmodelled_qualifier(shader).is_some()
        || io_variables(shader).iter().any(is_unmodelled)
        || (stage == Stage::Fragment && interpolates_system_value(shader))
}

/// Whether `variable` is or has an extension's built-in array that is neither one slot's components
/// nor a value for each vertex or primitive.
fn holds_unmodelled_array(shader: &Shader, stage: Stage, variable: Variable) -> bool {
    let decl = &shader[variable];
    if let Some(block) = shader.as_struct(shader.without_arrays(decl.ty())) {
        let mut members = block.members.iter();
        return members.any(|member| is_oversized_builtin(shader, &member.attrs, member.ty));
    }
    if decl.attrs.builtin().is_none_or(BuiltIn::is_modelled) {
        return false;
    }
    DeclaredPart::of(shader, stage, variable).is_ok_and(|declared| {
        let is_system_array =
            declared.system_value().is_some() && !declared.ty.is_scalar_or_vector();
        is_system_array || declared.is_oversized_builtin(shader)
    })
}

/// A qualifier that changes what an input means, and that lowering would lose.
pub(super) fn unmodelled_qualifier(shader: &Shader) -> Option<&'static str> {
    decorations(shader).find_map(|decoration| match decoration.number {
        EXPLICIT_INTERPOLATION => Some("ExplicitInterpAMD"),
        PASSTHROUGH => Some("PassthroughNV"),
        _ => None,
    })
}

/// Whether a geometry shader hands the input `variable`, or members of it, on to the next stage.
pub fn is_passthrough(shader: &Shader, variable: Variable) -> bool {
    let decl = &shader[variable];
    let block = shader.without_arrays(decl.ty());
    let is_about_variable = |target: Value| {
        let is_its_block = shader.op(target) == Op::TypeRef && shader.ty(target) == block;
        target == decl.pointer() || is_its_block
    };
    decl.mode() == Mode::Input
        && decorations(shader).any(|decoration| {
            decoration.number == PASSTHROUGH && is_about_variable(decoration.target)
        })
}

/// Whether this declares an extension's built-in that does not fit one slot, as the array
/// `gl_PositionPerViewNV` does not.
pub(super) fn is_oversized_builtin(shader: &Shader, attrs: &Attrs, ty: Type) -> bool {
    let Some(array) = shader.as_array(ty) else {
        return false;
    };
    let fits = array.element.is_scalar()
        && shader
            .part_count(ty)
            .is_some_and(|count| count <= SLOT_COMPONENTS);
    let is_unmodelled = attrs
        .builtin()
        .is_some_and(|builtin| !builtin.is_modelled());
    is_unmodelled && !fits
}

/// Whether `interpolateAt*` takes a built-in that is no varying, such as `gl_BaryCoordEXT`.
fn interpolates_system_value(shader: &Shader) -> bool {
    let is_system_value = |variable: Variable| {
        let declared = DeclaredPart::of(shader, Stage::Fragment, variable);
        declared.is_ok_and(|declared| declared.system_value().is_some())
    };
    let interpolated_variable = |inst: Inst| {
        let pointer = match shader.intrinsic_of(inst)? {
            DerefOp::InterpAtCentroid(load) => load.pointer,
            DerefOp::InterpAtSample(load) => load.pointer,
            DerefOp::InterpAtOffset(load) => load.pointer,
            _ => return None,
        };
        shader.as_variable(shader.deref_root(pointer))
    };
    shader
        .all_insts()
        .filter_map(interpolated_variable)
        .any(is_system_value)
}

/// A decoration that the IR only carries along.
struct Decoration {
    /// A variable or a type.
    target: Value,
    /// Its number in SPIR-V.
    number: u32,
}

fn decorations(shader: &Shader) -> impl Iterator<Item = Decoration> {
    use OpaqueOperand::{Src, Word};
    shader.kept.iter().filter_map(|&note| {
        let Op::Opaque(opaque) = shader.op(note) else {
            return None;
        };
        match (shader[opaque].number, &shader[opaque].operands[..]) {
            (OP_DECORATE, &[Src, Word(number), ..])
            | (OP_MEMBER_DECORATE, &[Src, Word(_), Word(number), ..]) => {
                let target = shader.src(note, 0);
                Some(Decoration { target, number })
            }
            _ => None,
        }
    })
}
