//! Finds the part of a declared variable that a location and component mean, and builds its deref.

use hashbrown::HashMap;
use ir_builder::{Builder, PassError};
use ir_core::{
    BuiltIn, Flags, IoFlags, IoSemantics, Location, Shader, Stage, Type, Value, Variable,
};

use crate::io::Direction;
use crate::io::offsets::exact_quotient;
use crate::io::place::Place;

/// One member or element on the way from a variable to a scalar or vector.
#[derive(Clone, Copy, Debug)]
struct Step {
    index: u32,
    /// The slots to the next element, and how many elements follow this one.
    run: Option<(u32, u32)>,
}

/// A declared scalar or vector.
#[derive(Debug)]
pub(super) struct Target {
    variable: Variable,
    steps: Vec<Step>,
    pub(super) place: Place,
}

/// A component of a target.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Lane {
    pub(super) target: usize,
    pub(super) index: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Key(Direction, Location, u32, IoFlags);

impl Key {
    fn new(direction: Direction, io: IoSemantics, past: u32) -> Self {
        Self(
            direction,
            io.location,
            u32::from(io.component) + past,
            io.flags & IoFlags::DUAL_SOURCE,
        )
    }
}

/// Every scalar and vector of a shader's declared inputs, outputs and system values.
pub(super) struct Targets {
    pub(super) list: Vec<Target>,
    lanes: HashMap<Key, Lane>,
}

impl Targets {
    pub(super) fn with_capacity(variables: usize) -> Self {
        // The block of built-in outputs has four members.
        let targets = variables + 3;
        Self {
            list: Vec::with_capacity(targets),
            lanes: HashMap::with_capacity(4 * targets),
        }
    }

    pub(super) fn add(
        &mut self,
        shader: &Shader,
        stage: Stage,
        variable: Variable,
    ) -> Result<(), PassError> {
        self.add_parts(
            shader,
            variable,
            Place::of(shader, stage, variable)?,
            &mut Vec::new(),
        )
    }

    fn add_parts(
        &mut self,
        shader: &Shader,
        variable: Variable,
        place: Place,
        steps: &mut Vec<Step>,
    ) -> Result<(), PassError> {
        if place.ty.is_scalar_or_vector() {
            let target = self.list.len();
            let (first, width) = (place.semantics()?, IoSemantics::width(place.ty));
            for index in 0..place.ty.components() {
                let key = if u32::from(first.component) + index * width < 4 {
                    Key::new(place.direction, first, index * width)
                } else {
                    let spilt = place.part(shader, index).unwrap_or(place).semantics()?;
                    Key::new(place.direction, spilt, 0)
                };
                self.lanes.entry(key).or_insert(Lane { target, index });
            }
            self.list.push(Target {
                variable,
                steps: steps.clone(),
                place,
            });
            return Ok(());
        }
        // Of a system value that is not a vector, only the first word is ever loaded.
        let count = if place.system_value().is_some() {
            Some(1)
        } else {
            shader.part_count(place.ty)
        };
        let (count, stride) = (count.unwrap_or(0), place.slot_stride(shader));
        for (index, part) in
            (0..count).filter_map(|index| Some((index, place.part(shader, index)?)))
        {
            steps.push(Step {
                index,
                run: stride.map(|stride| (stride, count - 1 - index)),
            });
            self.add_parts(shader, variable, part, steps)?;
            steps.pop();
        }
        Ok(())
    }

    /// What is declared at component `index` of an access of type `ty`.
    pub(super) fn lane(
        &self,
        side: Direction,
        io: IoSemantics,
        ty: Type,
        index: u32,
    ) -> Option<Lane> {
        let lane = self
            .lanes
            .get(&Key::new(side, io, index * IoSemantics::width(ty)))?;
        (self.list[lane.target].place.ty.bits() == ty.bits()).then_some(*lane)
    }
}

impl Target {
    /// Whether it lies in a struct, matrix or array, other than as a member of `gl_PerVertex`.
    pub(super) fn is_part(&self) -> bool {
        !self.steps.is_empty()
            && !matches!(
                self.place.builtin(),
                Some(BuiltIn::POSITION | BuiltIn::POINT_SIZE)
            )
    }

    /// Whether its arrays can take it to any of the next `reach` slots that an offset may mean.
    pub(super) fn reaches(&self, reach: u32) -> bool {
        let runs = self.steps.iter().filter_map(|step| step.run);
        let fits = |left: u32, (stride, more)| (left / stride <= more).then_some(left % stride);
        runs.into_iter().try_fold(reach, fits) == Some(0)
    }

    /// Its deref, for one vertex, and `offset` slots on. The offset is at most `reach`.
    pub(super) fn deref(
        &self,
        b: &mut Builder<'_>,
        vertex: Option<Value>,
        mut offset: Value,
        mut reach: u32,
    ) -> Value {
        let flags = b.use_flags(Flags::NONE);
        let mut pointer = b[self.variable].pointer();
        if let Some(vertex) = vertex {
            pointer = b.element(pointer, vertex);
        }
        for step in &self.steps {
            let Some((stride, _)) = step.run.filter(|&(stride, _)| stride <= reach) else {
                pointer = b.part(pointer, step.index);
                continue;
            };
            reach %= stride;
            let index = exact_quotient(b, offset, stride);
            if reach != 0 {
                offset = b.umod_imm(offset, stride);
            }
            let index = b.iadd_imm(index, step.index);
            pointer = b.element(pointer, index);
        }
        b.use_flags(flags);
        pointer
    }
}
