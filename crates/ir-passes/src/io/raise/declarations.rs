//! Finds the part of a declared variable that a location and component mean, and builds its deref.

use hashbrown::HashMap;
use ir_builder::{Builder, PassError};
use ir_core::{
    BuiltIn, Flags, IoAccess, IoFlags, IoSemantics, Location, Shader, Stage, Type, Value, Variable,
};

use crate::io::declared::DeclaredPart;
use crate::io::offsets::divide_by_stride;
use crate::io::sizes::SLOT_COMPONENTS;
use crate::io::{Arraying, Direction};

/// One member or element on the way from a variable to a scalar or vector.
#[derive(Clone, Copy, Debug)]
struct Step {
    index: u32,
    /// `None` unless a slot offset can move this step on to later elements.
    indexable: Option<LaterElements>,
}

#[derive(Clone, Copy, Debug)]
struct LaterElements {
    /// The slots from one element to the next.
    stride: u32,
    count: u32,
}

/// A declared scalar or vector.
#[derive(Debug)]
pub(super) struct DeclaredVector {
    variable: Variable,
    steps: Vec<Step>,
    pub(super) part: DeclaredPart,
}

/// A component of a [`DeclaredVector`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct DeclaredComponent {
    /// Which vector, for [`Declarations::vector`].
    pub(super) vector: usize,
    pub(super) index: u32,
}

/// A component as an access names it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct ComponentKey {
    direction: Direction,
    location: Location,
    component: u32,
    is_second_source: bool,
}

impl ComponentKey {
    /// The component that is `words` past the first of `io`.
    fn new(direction: Direction, io: IoSemantics, words: u32) -> Self {
        Self {
            direction,
            location: io.location,
            component: u32::from(io.component) + words,
            is_second_source: io.flags.contains(IoFlags::DUAL_SOURCE),
        }
    }
}

/// Every scalar and vector of a shader's declared inputs, outputs and system values.
pub(super) struct Declarations {
    vectors: Vec<DeclaredVector>,
    components: HashMap<ComponentKey, DeclaredComponent>,
}

impl Declarations {
    pub(super) fn with_capacity(variables: usize) -> Self {
        // Most variables are one vector, but the block of built-in outputs has four members.
        let vectors = variables + 3;
        Self {
            vectors: Vec::with_capacity(vectors),
            components: HashMap::with_capacity(vectors * SLOT_COMPONENTS as usize),
        }
    }

    pub(super) fn add(
        &mut self,
        shader: &Shader,
        stage: Stage,
        variable: Variable,
    ) -> Result<(), PassError> {
        let whole = DeclaredPart::of(shader, stage, variable)?;
        self.add_part(shader, variable, whole, &mut Vec::new())
    }

    /// Adds the vectors in `part`, which `steps` lead to.
    fn add_part(
        &mut self,
        shader: &Shader,
        variable: Variable,
        part: DeclaredPart,
        steps: &mut Vec<Step>,
    ) -> Result<(), PassError> {
        if part.ty.is_scalar_or_vector() {
            let steps = steps.clone();
            return self.add_vector(
                shader,
                DeclaredVector {
                    variable,
                    steps,
                    part,
                },
            );
        }
        // Of a system value that is not a vector, only the first word is ever loaded.
        let count = match shader.part_count(part.ty) {
            _ if part.system_value().is_some() => 1,
            Some(count) => count,
            None => return Ok(()),
        };
        let stride = part.slot_stride(shader);
        for (index, inner) in part.parts(shader).take(count as usize) {
            let indexable = stride.map(|stride| LaterElements {
                stride,
                count: count - 1 - index,
            });
            steps.push(Step { index, indexable });
            self.add_part(shader, variable, inner, steps)?;
            steps.pop();
        }
        Ok(())
    }

    fn add_vector(&mut self, shader: &Shader, declared: DeclaredVector) -> Result<(), PassError> {
        let part = declared.part;
        let vector = self.vectors.len();
        let first = part.semantics()?;
        let width = IoSemantics::width(part.ty);
        for index in 0..part.ty.components() {
            let mut key = ComponentKey::new(part.direction, first, index * width);
            // The later components of a 64-bit vector are in the next slot.
            if key.component >= SLOT_COMPONENTS {
                let spilled = part
                    .part(shader, index)
                    .expect("a scalar starts within its slot");
                key = ComponentKey::new(part.direction, spilled.semantics()?, 0);
            }
            // Where declarations alias, the first serves.
            self.components
                .entry(key)
                .or_insert(DeclaredComponent { vector, index });
        }
        self.vectors.push(declared);
        Ok(())
    }

    pub(super) fn vector(&self, component: DeclaredComponent) -> &DeclaredVector {
        &self.vectors[component.vector]
    }

    /// What is declared, with the same width, at component `index` of a value of type `ty` at `io`.
    pub(super) fn find(
        &self,
        direction: Direction,
        io: IoSemantics,
        ty: Type,
        index: u32,
    ) -> Option<DeclaredComponent> {
        let key = ComponentKey::new(direction, io, index * IoSemantics::width(ty));
        let component = *self.components.get(&key)?;
        (self.vector(component).part.ty.bits() == ty.bits()).then_some(component)
    }
}

impl DeclaredVector {
    /// Whether it lies in a struct, matrix or array, other than as a member of `gl_PerVertex`.
    pub(super) fn is_in_composite(&self) -> bool {
        let is_of_per_vertex_block = matches!(
            self.part.builtin(),
            Some(BuiltIn::POSITION | BuiltIn::POINT_SIZE)
        );
        !self.steps.is_empty() && !is_of_per_vertex_block
    }

    /// Whether it has the vertex index of `access`, and arrays that span all of its slots.
    pub(super) fn can_serve(&self, access: IoAccess) -> bool {
        let is_arrayed = self.part.arraying != Arraying::None;
        if is_arrayed != access.kind.index().is_some() {
            return false;
        }
        // Each array, from the outermost in, takes the whole strides out of the largest offset.
        let mut max_offset = u32::from(access.io.slots) - 1;
        for later in self.steps.iter().filter_map(|step| step.indexable) {
            if max_offset / later.stride > later.count {
                return false;
            }
            max_offset %= later.stride;
        }
        max_offset == 0
    }

    /// Its deref, with the vertex index and the slot offset of `access` as array indices.
    pub(super) fn deref(&self, b: &mut Builder<'_>, access: IoAccess) -> Value {
        // The indices do not take the precision of the value that is accessed.
        let outer_flags = b.use_flags(Flags::NONE);
        let mut pointer = b[self.variable].pointer();
        if let Some(vertex) = access.kind.index() {
            pointer = b.element(pointer, vertex);
        }
        let mut offset = access.offset;
        let mut max_offset = u32::from(access.io.slots) - 1;
        for step in &self.steps {
            let Some(later) = step.indexable.filter(|later| later.stride <= max_offset) else {
                pointer = b.part(pointer, step.index);
                continue;
            };
            let elements = divide_by_stride(b, offset, later.stride);
            max_offset %= later.stride;
            if max_offset != 0 {
                offset = b.umod_imm(offset, later.stride);
            }
            let index = b.iadd_imm(elements, step.index);
            pointer = b.element(pointer, index);
        }
        b.use_flags(outer_flags);
        pointer
    }
}
