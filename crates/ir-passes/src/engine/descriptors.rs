//! Gives each element of an array of descriptors, and each member of a struct of them, a variable.
//!
//! ```text
//! var uniform @maps: array<image, 4> [binding=3]      =>      var uniform @maps[2]: image [binding=5]
//! %map = load (element @maps, 2)                              %map = load @maps[2]
//! ```
//!
//! The parts take consecutive bindings, in the order that they are declared. Only those that the code
//! names are declared, but the others keep their numbers. Every index must be a constant.

use hashbrown::HashMap;
use ir_builder::{Builder, PassError, Progress};
use ir_core::intrinsics::Load;
use ir_core::{Attr, Inst, Length, Mode, Op, Shader, Table, Type, TypeKind, Value, Variable};

use super::shared::{Decorations, has_descriptors, inline_if_passed, refuse, suffixed};

/// Which aggregates of descriptors [`split_descriptors`] takes apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Aggregates {
    /// Arrays that have a length.
    pub arrays: bool,
    /// Structs of images and samplers, which HLSL has.
    pub structs: bool,
}

impl Aggregates {
    /// Whether the code indexes any of them by something other than a constant.
    pub fn are_indexed_dynamically(self, shader: &Shader) -> bool {
        shader.all_insts().any(|inst| {
            if shader.op(inst) != Op::Element || shader.step_index(inst.value()).is_some() {
                return false;
            }
            let array = shader.src(inst, 0);
            // An array of structs inside a buffer is not one of descriptors.
            let is_in_buffer =
                shader.mode(array) != Some(Mode::Uniform) && !shader.is_descriptor_array(array);
            !is_in_buffer && self.are_behind(shader, shader.ty(array))
        })
    }

    /// Whether `ty` is a pointer to one of them.
    fn are_behind(self, shader: &Shader, ty: Type) -> bool {
        shader.as_pointer(ty).is_some_and(|pointer| {
            has_descriptors(pointer.mode) && self.includes(shader, pointer.mode, pointer.pointee)
        })
    }

    /// Whether a resource of type `ty` in `mode` is taken apart. A buffer's own struct never is.
    fn includes(self, shader: &Shader, mode: Mode, ty: Type) -> bool {
        match shader.kind(ty) {
            TypeKind::Array(array) => {
                let holds_descriptors = !shader.without_arrays(ty).is_numeric();
                self.arrays && array.length != Length::Runtime && holds_descriptors
            }
            TypeKind::Struct(_) => self.structs && mode == Mode::Uniform,
            _ => false,
        }
    }
}

/// Replaces arrays and structs of descriptors by a variable for each part that the code uses.
///
/// # Errors
/// If an index or a length is not a constant, or an aggregate is used as a whole.
#[tracing::instrument(level = "debug", skip_all)]
pub fn split_descriptors(
    shader: &mut Shader,
    aggregates: Aggregates,
) -> Result<Progress, PassError> {
    let is_candidate = |shader: &Shader, variable: Variable| {
        let decl = &shader[variable];
        has_descriptors(decl.mode())
            && decl.attrs.get(Attr::Binding).is_some()
            && aggregates.includes(shader, decl.mode(), decl.ty())
    };
    if !shader.variables().any(|one| is_candidate(shader, one)) {
        return Ok(Progress::Unchanged);
    }
    inline_if_passed(shader, |shader, ty| aggregates.are_behind(shader, ty))?;

    let mut splitter = Splitter {
        aggregates,
        decorations: Decorations::of(shader),
        parts: HashMap::new(),
        variables: HashMap::new(),
        binding_counts: Table::new(),
    };
    for variable in shader.variables().filter(|&one| is_candidate(shader, one)) {
        let whole = Part {
            variable,
            ty: shader[variable].ty(),
            offset: 0,
            name: shader.name(shader[variable].name).to_owned(),
        };
        splitter.parts.insert(shader[variable].pointer(), whole);
    }
    for inst in shader.all_insts().collect::<Vec<Inst>>() {
        splitter.visit(shader, inst)?;
    }
    shader.retain_variables(|shader, one| !splitter.parts.contains_key(&shader[one].pointer()));
    Ok(Progress::Changed)
}

/// A variable that is being taken apart, or a part of one.
#[derive(Clone)]
struct Part {
    variable: Variable,
    ty: Type,
    /// How many bindings the parts before it take.
    offset: u32,
    name: String,
}

struct Splitter {
    aggregates: Aggregates,
    decorations: Decorations,
    /// What each pointer to an aggregate, and each value that was loaded through one, stands for.
    parts: HashMap<Value, Part>,
    /// The new variables, by the old one and the offset in it.
    variables: HashMap<(Variable, u32), Value>,
    binding_counts: Table<Type, Option<u32>>,
}

impl Splitter {
    fn visit(&mut self, shader: &mut Shader, inst: Inst) -> Result<(), PassError> {
        let used = shader.srcs(inst).find_map(|src| self.parts.get(&src));
        let Some(whole) = used.cloned() else {
            return Ok(());
        };
        let refuse = |shader: &Shader, fault: &str, advice: &str| {
            let name = match whole.name.as_str() {
                "" => "an aggregate of descriptors".to_owned(),
                name => format!("the descriptors of `{name}`"),
            };
            refuse(shader, inst, &format!("splitting {name} {fault}"), advice)
        };
        let index = match shader.op(inst) {
            Op::Member(index) | Op::Extract(index) => Some(index),
            Op::Element => shader.step_index(inst.value()),
            _ if shader.is::<Load>(inst) => {
                self.parts.insert(inst.value(), whole);
                shader.remove(inst);
                return Ok(());
            }
            _ => {
                let fault = format!("for `{}`", shader.op_name(inst));
                return Err(refuse(shader, &fault, "use one descriptor at a time"));
            }
        };
        let Some(index) = index else {
            let advice = "use constants, or the counter of a loop that is marked for unrolling";
            return Err(refuse(shader, "at an index that is not a constant", advice));
        };
        let Some(part) = self.part_of(shader, &whole, index) else {
            let advice = "give each array a constant length, and keep its indices below that";
            return Err(refuse(shader, &format!("at index {index}"), advice));
        };

        let mode = shader[part.variable].mode();
        if self.aggregates.includes(shader, mode, part.ty) {
            self.parts.insert(inst.value(), part);
            shader.remove(inst);
            return Ok(());
        }
        let mut replacement = self.variable_for(shader, &part);
        if let Op::Extract(_) = shader.op(inst) {
            replacement = Builder::replacing(shader, inst).load(replacement);
        }
        shader.replace(inst.value(), replacement);
        Ok(())
    }

    /// Part `index` of `whole`, unless it has none or the part's binding cannot be told.
    fn part_of(&mut self, shader: &Shader, whole: &Part, index: u32) -> Option<Part> {
        let mode = shader[whole.variable].mode();
        let ty = shader.part_type(whole.ty, index)?;
        let mut offset = whole.offset;
        let suffix = if let Some(decl) = shader.as_struct(whole.ty) {
            for earlier in &decl.members[..index as usize] {
                offset = offset.checked_add(self.binding_count(shader, mode, earlier.ty)?)?;
            }
            match shader.name(decl.members[index as usize].name) {
                "" => format!(".{index}"),
                member => format!(".{member}"),
            }
        } else {
            let skipped = self.binding_count(shader, mode, ty)?.checked_mul(index)?;
            offset = offset.checked_add(skipped)?;
            format!("[{index}]")
        };
        // The binding itself must fit too.
        let first_binding = shader[whole.variable].attrs.get(Attr::Binding)?;
        first_binding.checked_add(offset)?;
        Some(Part {
            variable: whole.variable,
            ty,
            offset,
            name: suffixed(&whole.name, &suffix),
        })
    }

    /// How many bindings a resource of type `ty` would take if it were all taken apart.
    fn binding_count(&mut self, shader: &Shader, mode: Mode, ty: Type) -> Option<u32> {
        if let Some(array) = shader.as_array(ty) {
            let each = self.binding_count(shader, mode, array.element)?;
            return each.checked_mul(shader.part_count(ty)?);
        }
        let Some(decl) = shader.as_struct(ty).filter(|_| mode == Mode::Uniform) else {
            return Some(1);
        };
        if self.binding_counts[ty].is_none() {
            let mut sum = 0u32;
            for member in &decl.members {
                sum = sum.checked_add(self.binding_count(shader, mode, member.ty)?)?;
            }
            self.binding_counts[ty] = Some(sum);
        }
        self.binding_counts[ty]
    }

    /// The deref of the variable that stands for `part`.
    fn variable_for(&mut self, shader: &mut Shader, part: &Part) -> Value {
        let entry = self.variables.entry((part.variable, part.offset));
        *entry.or_insert_with(|| {
            let mut attrs = shader[part.variable].attrs;
            // An array of input attachments reads consecutive attachments.
            for attr in [Attr::Binding, Attr::InputAttachment] {
                if let Some(first) = attrs.get(attr) {
                    attrs.set(attr, first.saturating_add(part.offset));
                }
            }
            let decorations = &self.decorations;
            decorations.declare_like(shader, part.variable, &part.name, part.ty, attrs)
        })
    }
}
