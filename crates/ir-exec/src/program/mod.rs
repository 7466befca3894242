//! A shader made ready to run: each value has a register, and module-level ones have their values.
//!
//! Calls never form a cycle, so every value and local has one fixed place in an invocation's frame.

pub(crate) mod interface;
pub(crate) mod resources;
pub(crate) mod types;
mod variables;

use std::ops::Range;

use hashbrown::HashMap;
use ir_core::intrinsics::{Barrier, LoadSystemValue, SUBGROUP};
use ir_core::{
    Attr, BuiltIn, EntryPoint, ExecModeKind, Inst, Location, Mode, Modes, Op, Shader, Stage, Table,
    Type, Value, Variable,
};

use self::interface::Port;
use self::resources::{OperandFinder, UniformOperand};
use self::types::{MatrixLayout, Types};
use self::variables::is_descriptor_array;
pub(crate) use self::variables::memory_of;
use crate::inputs::world::{MAX_ELEMENTS, World};
use crate::machine::alu::Alu;
use crate::{Stop, Word};

/// The most scalars in one invocation's frame, or among a shader's constants.
const MAX_CELLS: u32 = 1 << 21;

/// Where an instruction's result is kept, and what is known about it before it runs.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Plan {
    start: u32,
    pub(crate) cells: u32,
    /// Zero for a module-level value, which all lanes share; otherwise all ones.
    lane_mask: u32,
    /// The cells or bytes to a part, from one element to the next, or to a local's storage.
    pub(crate) step: u64,
    /// The number of elements that an index must stay below.
    pub(crate) bound: u32,
    pub(crate) matrix: MatrixLayout,
    /// Whether [`Program::uniform_operands`] has an entry for the instruction.
    pub(crate) has_uniform_operands: bool,
}

impl Plan {
    /// The registers, for the lane whose frame is `frame` cells past the first lane's.
    #[inline]
    pub(crate) fn at(&self, frame: usize) -> Range<usize> {
        let start = self.start as usize + (frame & self.lane_mask as usize);
        start..start + self.cells as usize
    }
}

pub(crate) struct Program<'s> {
    pub(crate) shader: &'s Shader,
    pub(crate) entry: &'s EntryPoint,
    pub(crate) types: Types<'s>,
    pub(crate) plans: Table<Inst, Plan>,
    /// The module-level values, which come before the frames in a subgroup's registers.
    pub(crate) constants: Vec<Word>,
    pub(crate) frame_cells: u32,
    /// The inputs and outputs. A deref of one holds its position here in its upper half.
    pub(crate) ports: Vec<(Variable, Port)>,
    /// Whether an invocation can affect anything but its own outputs.
    pub(crate) interacts: bool,
    /// Whether the code can tell which invocations share a subgroup.
    pub(crate) sees_subgroup: bool,
    /// The operands that must select the same resource in every invocation.
    pub(crate) uniform_operands: HashMap<Inst, Vec<UniformOperand>>,
    shared_bytes: u32,
}

impl<'s> Program<'s> {
    pub(crate) fn new(
        shader: &'s Shader,
        entry: &'s EntryPoint,
        world: &mut World,
    ) -> Result<Self, Stop> {
        let mut program = Self {
            shader,
            entry,
            types: Types::new(shader),
            plans: Table::with_bound(shader.inst_bound()),
            constants: Vec::new(),
            frame_cells: 0,
            ports: Vec::new(),
            interacts: !matches!(
                entry.stage,
                Stage::Vertex | Stage::TessEval | Stage::Fragment
            ),
            sees_subgroup: false,
            uniform_operands: HashMap::new(),
            shared_bytes: 0,
        };
        for value in shader.globals() {
            program.add_constant(value, world)?;
        }
        let mut finder = OperandFinder::new(shader);
        for inst in shader.all_insts() {
            let params = shader
                .op(inst)
                .label()
                .map_or(&[][..], |label| shader.params(label));
            for inst in params.iter().map(|param| param.inst()).chain([inst]) {
                program.add_instruction(inst)?;
                let operands = finder.visit(inst);
                if !operands.is_empty() {
                    program.plans[inst].has_uniform_operands = true;
                    program.uniform_operands.insert(inst, operands);
                }
            }
        }
        Ok(program)
    }

    pub(crate) fn stage(&self) -> Stage {
        self.entry.stage
    }

    pub(crate) fn has_mode(&self, kind: ExecModeKind) -> bool {
        self.entry.mode(kind).is_some()
    }

    /// Whether the entry point declares any output.
    pub(crate) fn has_outputs(&self) -> bool {
        self.entry
            .interface
            .iter()
            .any(|&variable| self.shader.mode(variable) == Some(Mode::Output))
    }

    pub(crate) fn constant(&self, value: Value) -> &[Word] {
        &self.constants[self.plans[self.shader.resolve(value).inst()].at(0)]
    }

    pub(crate) fn workgroup_size(&self) -> [u32; 3] {
        let number = |word: &Word| word.u32().unwrap_or(1);
        let sizes: Vec<u32> = match (
            self.entry.workgroup_size,
            self.entry.mode(ExecModeKind::LOCAL_SIZE_ID),
        ) {
            (Some(size), _) => self.constant(size).iter().map(number).collect(),
            (None, Some(mode)) => mode
                .values
                .iter()
                .flat_map(|&it| self.constant(it))
                .map(number)
                .collect(),
            (None, None) => return self.shader.workgroup_size(self.entry).unwrap_or([1; 3]),
        };
        [0, 1, 2].map(|axis| sizes.get(axis).copied().unwrap_or(1).max(1))
    }

    /// How many clip distances the source declares among its inputs or its outputs.
    pub(crate) fn clip_count(&self, mode: Mode) -> u32 {
        let ports = self
            .ports
            .iter()
            .filter(|(variable, _)| self.shader[*variable].mode() == mode);
        let is_clip =
            |leaf: &&interface::Leaf| matches!(leaf.slot.location(), Some(Location::Clip(_)));
        ports
            .map(|(_, port)| port.leaves.iter().filter(is_clip).count() as u32)
            .max()
            .unwrap_or(0)
    }

    /// The cells of `ty`, after measuring it and what it points at.
    fn measure(&mut self, ty: Type) -> u32 {
        let Self {
            types,
            plans,
            constants,
            shader,
            ..
        } = self;
        let length = |value| {
            let cells = plans[shader.resolve(value).inst()].at(0);
            constants[cells]
                .first()
                .and_then(|word| word.u32())
                .unwrap_or(1)
        };
        if let Some(pointer) = shader.as_pointer(ty) {
            types.measure(pointer.pointee, &length);
        }
        types.measure(ty, &length).cells
    }

    /// Makes room in the frame, and returns where.
    fn reserve(&mut self, cells: u32) -> Result<u32, Stop> {
        let start = self.frame_cells;
        self.frame_cells = start.saturating_add(cells);
        if self.frame_cells > MAX_CELLS {
            Err(too_large())
        } else {
            Ok(start)
        }
    }

    fn add_constant(&mut self, value: Value, world: &mut World) -> Result<(), Stop> {
        let (shader, inst) = (self.shader, value.inst());
        let is_value = !matches!(shader.op(inst), Op::TypeRef);
        let cells = if is_value {
            self.measure(shader.ty(inst))
        } else {
            0
        };
        let start = self.constants.len() as u32;
        if start.saturating_add(cells) > MAX_CELLS {
            return Err(too_large());
        }
        self.plans[inst] = Plan {
            start,
            cells,
            ..self.stepping(inst)?
        };
        let fill = match shader.op(inst) {
            Op::Const(_) => shader.const_bits(value).into(),
            Op::Null => Word::ZERO,
            Op::Spec(spec) => {
                let given = shader[spec]
                    .attrs
                    .get(Attr::SpecId)
                    .and_then(|id| world.specs.get(&id));
                Word::new(*given.unwrap_or(&shader[spec].default)).field(0, shader.ty(inst).bits())
            }
            Op::Variable(variable) => {
                self.sees_subgroup |= shader[variable].attrs.builtin().is_some_and(shows_subgroup);
                self.add_variable(variable, world)?
            }
            _ => Word::UNDEFINED,
        };
        let mut constants = std::mem::take(&mut self.constants);
        constants.resize((start + cells) as usize, fill);
        self.compute(inst, &mut constants, std::iter::once(0), Alu::Faithful);
        self.constants = constants;
        Ok(())
    }

    fn add_instruction(&mut self, inst: Inst) -> Result<(), Stop> {
        let shader = self.shader;
        let cells = self.measure(shader.ty(inst));
        let start = self.constants.len() as u32 + self.reserve(cells)?;
        self.plans[inst] = Plan {
            start,
            cells,
            lane_mask: u32::MAX,
            ..self.stepping(inst)?
        };
        if let Op::Intrinsic(opcode, _) = shader.op(inst) {
            let writes = shader.effects(inst).writes.intersects(Modes::DEVICE)
                && !shader.is::<Barrier>(inst);
            let is_subgroup_op = std::ptr::eq(shader.intrinsic_set(opcode), &SUBGROUP);
            self.interacts |= writes || is_subgroup_op;
            self.sees_subgroup |= is_subgroup_op
                || shader
                    .intrinsic(inst)
                    .is_some_and(|LoadSystemValue { which }| shows_subgroup(which));
        }
        Ok(())
    }

    /// The part of a plan that says how an instruction reaches a part of its source.
    fn stepping(&mut self, inst: Inst) -> Result<Plan, Stop> {
        let shader = self.shader;
        let mut plan = Plan::default();
        match shader.op(inst) {
            Op::Extract(index) | Op::Insert(index) => {
                plan.step = self
                    .types
                    .cells_before(shader.ty(shader.src(inst, 0)), index)
                    .into();
            }
            Op::Local(_) => {
                let cells = self
                    .types
                    .shape(shader.pointee(inst.value()).unwrap_or_default())
                    .cells;
                (plan.step, plan.bound) = (self.reserve(cells)?.into(), cells);
            }
            op @ (Op::Member(_) | Op::Element | Op::Offset) => {
                let parent = shader.src(inst, 0);
                let Some(pointer) = shader.as_pointer(shader.ty(parent)) else {
                    return Ok(plan);
                };
                let (whole, shape) = (pointer.pointee, self.types.shape(pointer.pointee));
                let in_cells = matches!(
                    pointer.mode,
                    Mode::Function | Mode::Private | Mode::Input | Mode::Output
                );
                (plan.matrix, plan.bound) = (self.plans[parent.inst()].matrix, shape.parts);
                plan.step = match op {
                    Op::Member(index) if in_cells => self.types.cells_before(whole, index).into(),
                    Op::Member(index) => {
                        self.types
                            .members(whole)
                            .nth(index as usize)
                            .map_or(0, |it| {
                                plan.matrix = it.2;
                                it.1.into()
                            })
                    }
                    Op::Offset if in_cells => shape.cells.into(),
                    Op::Offset => pointer.stride.unwrap_or(shape.bytes).into(),
                    _ if in_cells => self.types.cells_before(whole, 1).into(),
                    _ if is_descriptor_array(shader, pointer.mode, whole) => {
                        plan.bound = plan.bound.min(MAX_ELEMENTS);
                        let levels = std::iter::successors(shader.element_type(whole), |&ty| {
                            Some(shader.as_array(ty)?.element)
                        });
                        let counts = levels.filter(|&ty| shader.as_array(ty).is_some());
                        u64::from(counts.fold(1u32, |all, ty| {
                            all.saturating_mul(self.types.shape(ty).parts)
                        })) << 32
                    }
                    _ => self.types.stride(whole, plan.matrix).into(),
                };
            }
            _ => {}
        }
        Ok(plan)
    }
}

/// Whether a built-in says something about which invocations share a subgroup.
fn shows_subgroup(which: BuiltIn) -> bool {
    matches!(
        which,
        BuiltIn::SUBGROUP_ID
            | BuiltIn::SUBGROUP_SIZE
            | BuiltIn::SUBGROUP_INVOCATION
            | BuiltIn::NUM_SUBGROUPS
    )
}

fn too_large() -> Stop {
    Stop::unsupported("its values and variables are too large to execute")
}
