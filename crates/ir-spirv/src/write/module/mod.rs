//! Everything outside function bodies, and the order of a module's sections.

mod annotations;
mod entry;
mod globals;
mod types;

use hashbrown::{HashMap, HashSet};
use indexmap::IndexMap;
use ir_core::{Function, FunctionFlags, Mode, Name, Shader, Table, Type, Value};
use spirv::{Decoration, Op};

use super::words::{Id, Operands, Section};
use super::{Cause, WriteError, Writer};
use crate::{grammar, tables};
pub(super) use globals::Node;
use globals::Pending;

/// The bound on ids that every consumer has to take.
pub(crate) const MAX_ID_BOUND: u32 = 0x3f_ffff;

/// A module's sections, in order.
#[derive(Default)]
pub(super) struct Sections {
    /// From the capabilities to the memory model.
    header: Section,
    entry_points: Section,
    modes: Section,
    pub(super) strings: Section,
    sources: Section,
    names: Section,
    processes: Section,
    pub(super) decorations: Section,
    pub(super) globals: Section,
    pub(super) functions: Section,
    /// The non-semantic instructions that name a function.
    pub(super) after_functions: Section,
    graph_entry_points: Section,
    graphs: Section,
    /// Whether an `OpGraphARM` is open.
    in_graph: bool,
}

impl Sections {
    /// Room for what a shader with this many instructions usually needs.
    pub(super) fn with_capacity(insts: usize) -> Self {
        let declarations = || Section::with_capacity((3 * insts).min(1024));
        Self {
            header: Section::with_capacity(32),
            entry_points: Section::with_capacity(32),
            names: declarations(),
            decorations: declarations(),
            globals: declarations(),
            functions: Section::with_capacity(6 * insts),
            ..Self::default()
        }
    }

    /// Puts an instruction that stands outside functions into its section.
    pub(super) fn push_declaration(&mut self, opcode: u32, operands: &[u32]) {
        use Op::*;
        let op = grammar::op(opcode);
        match op {
            Some(GraphARM) => self.in_graph = true,
            Some(GraphEndARM) => self.in_graph = false,
            _ => {}
        }
        let section = match op {
            Some(ExtInst | CompositeExtract) if self.in_graph => &mut self.graphs,
            Some(Source | SourceContinued | SourceExtension) => &mut self.sources,
            Some(Name | MemberName) => &mut self.names,
            Some(ModuleProcessed) => &mut self.processes,
            Some(ExecutionMode | ExecutionModeId) => &mut self.modes,
            Some(SamplerImageAddressingModeNV) => &mut self.entry_points,
            Some(Decorate | DecorateId | DecorateString) => &mut self.decorations,
            Some(MemberDecorate | MemberDecorateString | MemberDecorateIdEXT) => {
                &mut self.decorations
            }
            Some(GraphEntryPointARM) => &mut self.graph_entry_points,
            Some(GraphARM | GraphInputARM | GraphSetOutputARM | GraphEndARM) => &mut self.graphs,
            _ => &mut self.globals,
        };
        section.push_raw(opcode, operands);
    }

    fn in_order(&self) -> [&Section; 13] {
        [
            &self.header,
            &self.entry_points,
            &self.modes,
            &self.strings,
            &self.sources,
            &self.names,
            &self.processes,
            &self.decorations,
            &self.globals,
            &self.functions,
            &self.after_functions,
            &self.graph_entry_points,
            &self.graphs,
        ]
    }
}

/// The ids of what has been declared, besides the IR's own values.
#[derive(Default)]
pub(super) struct Declared {
    types: Table<Type, Id>,
    pointers: HashMap<PointerKey, Id>,
    /// Other types and constants that must be declared only once, by their opcode and operands.
    others: HashMap<Operands, Id>,
    /// Scalar constants, by their type and bits.
    scalars: HashMap<(Type, u64), Id>,
    strings: HashMap<Name, Id>,
    /// The extended instruction sets, in the order of first use.
    imports: IndexMap<String, Id>,
    /// The id of `GLSL.std.450`, which is needed too often to look up by name.
    glsl: Option<Id>,
    /// Pointer types that `OpTypeForwardPointer` has announced.
    forward: Vec<Type>,
    /// Which of those still lack their `OpTypePointer`.
    is_forward: Table<Type, bool>,
    /// The stack of declarations that wait for their dependencies.
    pending: Vec<Pending>,
    /// Whether any storage buffer is declared in the old way, as a `BufferBlock` in the `Uniform`
    /// class. Pointers into storage buffers then have that class, unless their variable differs.
    old_buffers: bool,
}

/// What tells one `OpTypePointer` from another.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct PointerKey {
    class: u32,
    pointee: Id,
    stride: Option<u32>,
}

impl Declared {
    pub(super) fn new(shader: &Shader) -> Self {
        let mut buffers = shader
            .variables()
            .filter(|&variable| shader[variable].mode() == Mode::Ssbo);
        let old_buffers = buffers.any(|variable| types::is_buffer_block(shader, variable));
        // Room for a typical shader. A map of 16 buckets holds 14 entries, and one of 128 holds
        // 112.
        Self {
            old_buffers,
            types: Table::with_bound(shader.type_bound()),
            pointers: HashMap::with_capacity(14),
            scalars: HashMap::with_capacity((shader.inst_bound() / 4).min(112)),
            pending: Vec::with_capacity(32),
            ..Self::default()
        }
    }
}

/// The opcode of an opaque instruction that belongs to no extended set.
pub(super) fn opcode(shader: &Shader, value: Value) -> Option<u32> {
    let ir_core::Op::Opaque(opaque) = shader.op(value) else {
        return None;
    };
    (shader[opaque].set == Name::NONE).then_some(shader[opaque].number)
}

/// The plain constant that `kept` is the name of, if it is such a name.
fn named_constant(shader: &Shader, kept: Value) -> Option<Value> {
    let is_name = opcode(shader, kept) == Some(Op::Name as u32);
    let target = shader.srcs(kept).next().filter(|_| is_name)?;
    (shader.is_constant(target) || shader.op(target) == ir_core::Op::Undef).then_some(target)
}

impl Writer<'_> {
    /// Writes everything. The header comes last, since the code decides which sets it imports.
    pub(super) fn module(&mut self) {
        self.declare_up_front();
        for function in self.shader.functions() {
            self.function(function);
        }
        self.entry_points();
        self.name_constants();
        self.debug_info();
        self.header();
    }

    /// Declares what has to stay even if no code uses it, and what has to come early.
    fn declare_up_front(&mut self) {
        let shader = self.shader;
        // Integers come first, so that indices, lengths and scopes can share them whatever their
        // signedness.
        for value in shader.globals() {
            if self.uses.is_used(value)
                && shader.ty(value).is_int()
                && shader.const_bits(value).is_some()
            {
                self.value(value);
            }
        }
        for spec in shader.specs() {
            self.value(shader[spec].value());
        }

        // The ids that a decoration takes have to be declared before its target, which is source 0.
        let is = |value: Value, op: Op| opcode(shader, value) == Some(op as u32);
        for op in [Op::DecorateId, Op::MemberDecorateIdEXT] {
            for &decoration in shader.kept.iter().filter(|&&kept| is(kept, op)) {
                for operand in shader.srcs(decoration).skip(1) {
                    self.value(operand);
                }
            }
        }
        for variable in shader.variables() {
            self.value(shader[variable].pointer());
        }

        // A graph's entry point would open that graph before its turn, so those come last.
        let all_kept = || {
            shader
                .kept
                .iter()
                .filter(|&&kept| named_constant(shader, kept).is_none())
        };
        for &kept in all_kept() {
            if !is(kept, Op::GraphEntryPointARM) {
                self.value(kept);
            }
        }
        for &kept in all_kept() {
            self.value(kept);
        }
    }

    /// Names the plain constants that the code still has. Equal ones are one, with the first name.
    fn name_constants(&mut self) {
        let mut named = HashSet::new();
        for &kept in &self.shader.kept {
            if let Some(id) =
                named_constant(self.shader, kept).and_then(|constant| self.written_id(constant))
                && named.insert(id)
            {
                self.value(kept);
            }
        }
    }

    /// The id of `function`, which a call may need before the function is written.
    pub(super) fn function_id(&mut self, function: Function) -> Id {
        if self.functions[function] == 0 {
            self.functions[function] = self.ids.next();
        }
        self.functions[function]
    }

    fn function(&mut self, function: Function) {
        let decl = &self.shader[function];
        // The result's type, and then each parameter's.
        let mut types = Operands::from_slice(&[self.ty(decl.result)]);
        for param in &decl.params {
            types.push(self.ty(param.ty));
        }
        let signature = self.shared_type(Op::TypeFunction, &types);
        let id = self.function_id(function);
        let mut control = 0;
        for (bit, flag) in tables::FUNCTION_CONTROL {
            if decl.flags.contains(flag) {
                control |= bit;
            }
        }
        self.sections
            .functions
            .push(Op::Function, &[types[0], id, control, signature]);
        self.name(id, decl.name);
        if decl.flags.contains(FunctionFlags::RELAXED) {
            self.decorate(id, Decoration::RelaxedPrecision, &[]);
        }
        self.params.clear();
        for (param, &ty) in decl.params.iter().zip(&types[1..]) {
            let id = self.ids.next();
            self.sections
                .functions
                .push(Op::FunctionParameter, &[ty, id]);
            self.name(id, param.name);
            self.qualify(id, param.qualifiers);
            self.params.push(id);
        }
        self.body(function);
        self.sections.functions.push(Op::FunctionEnd, &[]);
    }

    pub(super) fn string(&mut self, name: Name) -> Id {
        *self.declared.strings.entry(name).or_insert_with(|| {
            let id = self.ids.next();
            self.sections
                .strings
                .push_text(Op::String, &[id], self.shader.name(name));
            id
        })
    }

    /// The id of an extended instruction set.
    pub(super) fn import(&mut self, set: &str) -> Id {
        if let Some(&id) = self.declared.imports.get(set) {
            return id;
        }
        let id = self.ids.next();
        self.declared.imports.insert(set.to_owned(), id);
        id
    }

    pub(super) fn glsl_set(&mut self) -> Id {
        if let Some(id) = self.declared.glsl {
            return id;
        }
        let id = self.import(tables::GLSL_SET);
        self.declared.glsl = Some(id);
        id
    }

    fn header(&mut self) {
        let origin = &self.shader.origin;
        let header = &mut self.sections.header;
        let implied = entry::implied_features(self.shader);
        for &capability in origin.capabilities.iter().chain(&implied.capabilities) {
            header.push(Op::Capability, &[capability]);
        }
        let extensions = origin.extensions.iter().map(String::as_str);
        for extension in extensions.chain(implied.extensions) {
            header.push_text(Op::Extension, &[], extension);
        }
        for (set, &id) in &self.declared.imports {
            header.push_text(Op::ExtInstImport, &[id], set);
        }
        header.push(Op::MemoryModel, &[origin.addressing, origin.memory_model]);
    }

    /// Joins the sections into a module, unless something could not be written.
    pub(super) fn finish(self) -> Result<Vec<u32>, WriteError> {
        const GENERATOR: u32 = 0;
        const RESERVED: u32 = 0;
        if let Some(cause) = self.error {
            return Err(cause.into());
        }
        let sections = self.sections.in_order();
        if let Some(opcode) = sections.iter().find_map(|section| section.overlong) {
            let layout = grammar::layout(opcode).expect("only known opcodes are written");
            return Err(Cause::Overlong(layout.name).into());
        }
        let bound = self.ids.bound();
        if bound > MAX_ID_BOUND {
            return Err(Cause::TooManyIds(MAX_ID_BOUND).into());
        }

        let (major, minor) = self.shader.origin.version;
        let version = u32::from_be_bytes([0, major, minor, 0]);
        let header = [spirv::MAGIC_NUMBER, version, GENERATOR, bound, RESERVED];
        let length: usize = sections.iter().map(|section| section.len()).sum();
        let mut words = Vec::with_capacity(header.len() + length);
        words.extend(header);
        for section in sections {
            words.extend_from_slice(section.words());
        }
        Ok(words)
    }
}
