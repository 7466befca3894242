//! Gives each varying one name for both of its stages.
//!
//! GLSL ES 3.00 matches varyings by name. A translator rewrites a name that is no identifier, or
//! that something else in the module has, and it does so in each stage apart. So a name must be a
//! plain identifier that is free in both stages. Keywords need no care, since they are rewritten
//! alike in both.

use hashbrown::HashSet;
use ir_core::{Name, Shader, Type, Variable};

use super::VaryingNames;
use super::varying::Varying;
use crate::io::Direction;

/// The longest name that is made from the source's. It leaves room for a number, within the 256
/// characters that WebGL allows.
const MAX_LENGTH: usize = 200;

/// How the names start that GLSL, WebGL and SPIRV-Cross keep for themselves.
const RESERVED_PREFIXES: [&str; 4] = ["gl_", "GL_", "webgl_", "spv"];

/// The identifiers that either stage has.
pub(super) struct Namespace {
    taken: HashSet<String>,
}

impl Namespace {
    pub(super) fn new() -> Self {
        let mut taken = HashSet::with_capacity(32);
        // What a translator calls the entry point, whatever its name.
        taken.insert("main".to_owned());
        Self { taken }
    }

    /// Takes the names of a stage's declarations, except for the variables that are about to go.
    pub(super) fn add_stage(&mut self, shader: &Shader, is_replaced: impl Fn(Variable) -> bool) {
        let mut types = Vec::new();
        for variable in shader
            .variables()
            .filter(|&variable| !is_replaced(variable))
        {
            self.take(shader, shader[variable].name);
            types.push(shader[variable].ty());
        }
        for function in shader.functions() {
            self.take(shader, shader[function].name);
        }
        for spec in shader.specs() {
            self.take(shader, shader[spec].name);
        }
        let value_types = shader.all_insts().map(|inst| shader.ty(inst));
        types.extend(value_types.filter(|ty| !ty.is_numeric() && *ty != Type::VOID));
        self.add_structs(shader, types);
    }

    /// Takes the name of each struct that `pending` types hold or point at.
    fn add_structs(&mut self, shader: &Shader, mut pending: Vec<Type>) {
        let mut seen = HashSet::new();
        while let Some(ty) = pending.pop() {
            if ty.is_numeric() || !seen.insert(ty) {
                continue;
            }
            if let Some(decl) = shader.as_struct(ty) {
                self.take(shader, decl.name);
                pending.extend(decl.members.iter().map(|member| member.ty));
            }
            pending.extend(shader.as_array(ty).map(|array| array.element));
            pending.extend(shader.as_pointer(ty).map(|pointer| pointer.pointee));
        }
    }

    fn take(&mut self, shader: &Shader, name: Name) {
        if name != Name::NONE {
            self.taken.insert(identifier(shader.name(name)));
        }
    }

    /// Takes a name for `varying`: the producer's if that is free, or else the consumer's, or else
    /// one with a number after it.
    pub(super) fn name(&mut self, varying: &Varying, names: VaryingNames<'_>) -> String {
        let mut stem = None;
        for side in [Direction::Output, Direction::Input] {
            let Some(name) = source_name(varying, side, names) else {
                continue;
            };
            if self.taken.insert(name.clone()) {
                return name;
            }
            stem.get_or_insert(name);
        }
        let stem = stem.as_deref().unwrap_or("varying");
        let mut number = varying.slots.start;
        loop {
            let name = format!("{stem}_{number}");
            if self.taken.insert(name.clone()) {
                return name;
            }
            number += 1;
        }
    }
}

/// What one stage called the contents of the varying's first location, as one identifier.
fn source_name(varying: &Varying, side: Direction, names: VaryingNames<'_>) -> Option<String> {
    let name_at = |component: u32| names(side, varying.location(), component as u8);
    let mut parts: Vec<String> = varying.components.clone().filter_map(name_at).collect();
    parts.dedup();
    let mut name = identifier(&parts.join("_"));
    let is_reserved = RESERVED_PREFIXES
        .iter()
        .any(|prefix| name.starts_with(prefix));
    if is_reserved || name.starts_with(|first: char| first.is_ascii_digit()) {
        name.insert_str(0, "v_");
    }
    (1..=MAX_LENGTH).contains(&name.len()).then_some(name)
}

/// The ASCII letters and digits of `name`, with one underscore for whatever lies between them.
fn identifier(name: &str) -> String {
    let mut identifier = String::with_capacity(name.len());
    let words = name.split(|letter: char| !letter.is_ascii_alphanumeric());
    for word in words.filter(|word| !word.is_empty()) {
        if !identifier.is_empty() {
            identifier.push('_');
        }
        identifier.push_str(word);
    }
    identifier
}
