//! A shader made ready to run: each value has registers, and module-level ones have their values.
//!
//! A subgroup's registers are one array of [`Word`]s:
//!
//! ```text
//! | module-level values | frame of lane 0 | frame of lane 1 | ...
//! ```
//!
//! Calls never form a cycle, so no stack is needed. Every value and local variable of every function
//! has one fixed place in the frame.

pub(crate) mod chain;
pub(crate) mod io_variable;
pub(crate) mod opaque_type;
mod plan;
pub(crate) mod resources;
pub(crate) mod types;
mod variables;

use hashbrown::HashMap;
use ir_core::intrinsics::{Barrier, LoadSystemValue, SUBGROUP};
use ir_core::{
    Attr, BuiltIn, EntryPoint, ExecModeKind, Inst, IoSemantics, Location, Mode, Modes, Op, Shader,
    Stage, Table, Type, Value,
};

use self::io_variable::{IoScalar, IoVariable};
use self::opaque_type::{literals, mnemonic};
pub(crate) use self::plan::InstPlan;
use self::plan::Storage;
use self::resources::{OperandFinder, UniformOperand};
use self::types::Types;
pub(crate) use self::variables::{SHARED_BLOCKS, VariableMemory, memory_of};
use crate::inputs::world::World;
use crate::machine::alu::Alu;
use crate::model::outputs::Slot;
use crate::{Stop, Word};

/// The most scalars in one invocation's frame, or among a shader's constants.
const MAX_CELLS: u32 = 1 << 21;

/// One entry point, ready to run with the specialisation constants of one seed.
pub(crate) struct Program<'s> {
    pub(crate) shader: &'s Shader,
    pub(crate) entry: &'s EntryPoint,
    pub(crate) types: Types<'s>,
    pub(crate) plans: Table<Inst, InstPlan>,
    /// The module-level values, which come before the frames in a subgroup's registers.
    pub(crate) constants: Vec<Word>,
    /// The size of one lane's frame.
    pub(crate) frame_cells: u32,
    /// The inputs and outputs. A deref of one holds its position here in its upper half.
    pub(crate) io_variables: Vec<IoVariable>,
    /// Whether an invocation can affect anything but its own outputs.
    pub(crate) interacts: bool,
    /// Whether the code can tell which invocations share a subgroup.
    pub(crate) sees_subgroup: bool,
    /// The operands that must select the same resource in every invocation.
    pub(crate) uniform_operands: HashMap<Inst, Vec<UniformOperand>>,
    /// The size of the shared variables so far.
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
            io_variables: Vec::new(),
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
            // An instruction that opens a region defines that region's parameters too.
            let label = shader.op(inst).label();
            let params = label.map_or(&[][..], |label| shader.params(label));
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

    /// Whether the stage has an output at the location of `slot`, or for a captured one any feedback.
    pub(crate) fn may_write(&self, slot: Slot) -> bool {
        let shader = self.shader;
        let Some(location) = slot.location() else {
            return self.has_mode(ExecModeKind::XFB);
        };
        let outputs = self
            .io_variables
            .iter()
            .filter(|io| shader[io.variable].mode() == Mode::Output);
        let is_declared = outputs
            .flat_map(|io| &io.scalars)
            .any(|scalar| scalar.slot.location() == Some(location));
        let stores = |inst| {
            let is_store = shader.effects(inst).writes.intersects(Modes::OUTPUT);
            let io = shader.index_of::<IoSemantics>(inst).filter(|_| is_store);
            io.is_some_and(|io| {
                (0..io.slots.into()).any(|offset| io.location.offset_by(offset) == Some(location))
            })
        };
        is_declared || shader.all_insts().any(stores)
    }

    /// The scalars of a module-level value.
    pub(crate) fn constant(&self, value: Value) -> &[Word] {
        let plan = &self.plans[self.shader.resolve(value).inst()];
        &self.constants[plan.registers(0)]
    }

    /// The size of a workgroup, at least 1 along each axis.
    pub(crate) fn workgroup_size(&self) -> [u32; 3] {
        // The `WorkgroupSize` built-in overrides the execution modes.
        let values = if self.entry.workgroup_size.is_some() {
            self.entry.workgroup_size.as_slice()
        } else if let Some(mode) = self.entry.mode(ExecModeKind::LOCAL_SIZE_ID) {
            &mode.values
        } else {
            return self.shader.workgroup_size(self.entry).unwrap_or([1; 3]);
        };
        let mut words = values.iter().flat_map(|&value| self.constant(value));
        std::array::from_fn(|_| words.next().and_then(|word| word.u32()).unwrap_or(1).max(1))
    }

    /// How many clip distances the source declares among its inputs or its outputs.
    pub(crate) fn clip_count(&self, mode: Mode) -> u32 {
        let is_clip =
            |scalar: &&IoScalar| matches!(scalar.slot.location(), Some(Location::Clip(_)));
        let mut most = 0;
        for io in &self.io_variables {
            if self.shader[io.variable].mode() == mode {
                most = most.max(io.scalars.iter().filter(is_clip).count());
            }
        }
        most as u32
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
            let registers = plans[shader.resolve(value).inst()].registers(0);
            let word = constants[registers].first();
            word.and_then(|word| word.u32()).unwrap_or(1)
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

    /// Gives a module-level value its registers, and computes it. Its sources have been added before.
    fn add_constant(&mut self, value: Value, world: &mut World) -> Result<(), Stop> {
        let shader = self.shader;
        let inst = value.inst();
        let cells = match shader.op(inst) {
            Op::TypeRef => {
                self.measure(shader.ty(inst));
                0
            }
            _ => self.measure(shader.ty(inst)),
        };
        let start = self.constants.len() as u32;
        if start.saturating_add(cells) > MAX_CELLS {
            return Err(too_large());
        }
        self.plans[inst] = self.plan(inst, start, cells, Storage::Module)?;
        let fill = match shader.op(inst) {
            Op::Const(_) => shader.const_bits(value).into(),
            Op::Null => Word::ZERO,
            Op::Spec(spec) => {
                let id = shader[spec].attrs.get(Attr::SpecId);
                let given = id.and_then(|id| world.specs.get(&id).copied());
                let bits = given.unwrap_or(shader[spec].default);
                Word::new(bits).field(0, shader.ty(inst).bits())
            }
            Op::Variable(variable) => {
                self.sees_subgroup |= shader[variable].attrs.builtin().is_some_and(shows_subgroup);
                self.add_variable(variable, world)?
            }
            Op::Opaque(_) => match (mnemonic(shader, inst), &literals(shader, inst)[..]) {
                (Some("Constant"), &[bits]) => bits.into(),
                (Some("UntypedVariableKHR"), _) => self.add_untyped_variable(value, world),
                _ => Word::UNDEFINED,
            },
            _ => Word::UNDEFINED,
        };
        // A composite, or an operation on specialisation constants, overwrites the fill.
        let mut constants = std::mem::take(&mut self.constants);
        constants.resize((start + cells) as usize, fill);
        self.compute(inst, &mut constants, std::iter::once(0), Alu::Faithful);
        self.constants = constants;
        if mnemonic(shader, inst).is_some_and(|name| name.contains("ConstantComposite")) {
            // With one part, it may be the kind that repeats it.
            let parts = shader.srcs(inst).flat_map(|part| self.constant(part));
            let parts: Vec<Word> = parts.copied().collect();
            for (cell, &word) in self.constants[start as usize..]
                .iter_mut()
                .zip(parts.iter().cycle())
            {
                *cell = word;
            }
        }
        Ok(())
    }

    /// Gives an instruction its registers, and notes whether it can reach other invocations.
    fn add_instruction(&mut self, inst: Inst) -> Result<(), Stop> {
        let shader = self.shader;
        if shader.is_reference_cast(inst) {
            return Err(Stop::unsupported(
                "it passes a variable by reference, as only raw HLSL output does",
            ));
        }
        let cells = self.measure(shader.ty(inst));
        let start = self.constants.len() as u32 + self.reserve(cells)?;
        self.plans[inst] = self.plan(inst, start, cells, Storage::Frame)?;
        if let Op::Intrinsic(opcode, _) = shader.op(inst) {
            let writes = shader.effects(inst).writes.intersects(Modes::DEVICE)
                && !shader.is::<Barrier>(inst);
            let is_subgroup_op = std::ptr::eq(shader.intrinsic_set(opcode), &SUBGROUP);
            self.interacts |= writes || is_subgroup_op;
            self.sees_subgroup |= is_subgroup_op
                || shader
                    .intrinsic(inst)
                    .is_some_and(|LoadSystemValue { which }| shows_subgroup(which));
        } else if let Some(name) = mnemonic(shader, inst) {
            let is_subgroup_op = name.starts_with("Subgroup") || name.starts_with("Group");
            self.interacts |= is_subgroup_op || name == "Store" || name.starts_with("Atomic");
            self.sees_subgroup |= is_subgroup_op;
        }
        Ok(())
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
