//! Everything outside function bodies, and the order of a module's sections.

mod annotations;
mod entry;
mod globals;
mod types;

use hashbrown::HashMap;
use indexmap::IndexMap;
use ir_core::{Function, FunctionFlags, Mode, Name, Shader, Table, Type, Value};
use spirv::{Decoration, Op};

use super::words::{Id, Operands, Section};
use super::{Cause, WriteError, Writer};
use crate::{grammar, tables};
pub(super) use globals::Node;

/// The bound on ids that every consumer has to take.
pub(super) const MAX_ID_BOUND: u32 = 0x3f_ffff;

/// A module's sections, in order.
#[derive(Default)]
pub(super) struct Sections {
    /// From the capabilities to the memory model.
    header: Section,
    entry_points: Section,
    modes: Section,
    strings: Section,
    sources: Section,
    names: Section,
    processes: Section,
    pub(super) decorations: Section,
    pub(super) globals: Section,
    pub(super) functions: Section,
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
            functions: Section::with_capacity(5 * insts),
            ..Self::default()
        }
    }

    /// Puts an instruction that stands outside functions into its section.
    pub(super) fn place(&mut self, opcode: u32, operands: &[u32]) {
        use Op::*;
        let op = grammar::op(opcode);
        self.in_graph = op == Some(GraphARM) || self.in_graph && op != Some(GraphEndARM);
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

    fn in_order(&self) -> [&Section; 12] {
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
            &self.graph_entry_points,
            &self.graphs,
        ]
    }
}

/// The ids of what has been declared, besides the IR's own values.
#[derive(Default)]
pub(super) struct Declared {
    types: Table<Type, Id>,
    /// By storage class, pointee and stride.
    pointers: HashMap<(u32, Id, Option<u32>), Id>,
    /// Function types and the writer's own structs and constants, by opcode and operands.
    others: HashMap<Operands, Id>,
    scalars: HashMap<(Type, u64), Id>,
    strings: HashMap<Name, Id>,
    imports: IndexMap<String, Id>,
    glsl: Option<Id>,
    /// Pointer types that have had an `OpTypeForwardPointer`, and which of them have had no more.
    forward: Vec<Type>,
    is_forward: Table<Type, bool>,
    /// What waits for its dependencies, innermost last, and whether those have been listed.
    pending: Vec<(Node, bool)>,
    /// Whether storage buffers are of the `Uniform` class, unless a variable says otherwise.
    old_buffers: bool,
}

impl Declared {
    pub(super) fn new(shader: &Shader) -> Self {
        let mut buffers = shader
            .variables()
            .filter(|&v| shader[v].mode() == Mode::Ssbo);
        let old_buffers = buffers.any(|variable| types::is_buffer_block(shader, variable));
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

impl Writer<'_> {
    pub(super) fn module(&mut self) {
        let shader = self.shader;
        // First, so that indices, lengths and scopes can share them whatever their signedness.
        let is_used_int = |&value: &Value| {
            self.uses.is_used(value)
                && shader.ty(value).is_int()
                && shader.const_bits(value).is_some()
        };
        let integers: Vec<Value> = shader.globals().filter(is_used_int).collect();
        // The operands of a decoration have to be declared before its target.
        let is = |op: Op| move |&kept: &Value| opcode(shader, kept) == Some(op as u32);
        let kept = || shader.kept.iter().copied();
        let by_id = kept()
            .filter(is(Op::DecorateId))
            .chain(kept().filter(is(Op::MemberDecorateIdEXT)));
        let operands = by_id.flat_map(|decoration| shader.srcs(decoration).skip(1));
        let specs = shader.specs().map(|spec| shader[spec].value());
        let variables = shader
            .variables()
            .map(|variable| shader[variable].pointer());
        // A graph's entry point would open that graph before its turn, so those come last.
        let in_turn = kept()
            .filter(|kept| !is(Op::GraphEntryPointARM)(kept))
            .chain(kept());
        for value in integers
            .into_iter()
            .chain(specs)
            .chain(operands)
            .chain(variables)
            .chain(in_turn)
        {
            self.value(value);
        }
        shader
            .functions()
            .for_each(|function| self.function(function));
        self.entry_points();
        self.header();
    }

    pub(super) fn function_id(&mut self, function: Function) -> Id {
        if self.functions[function] == 0 {
            self.functions[function] = self.ids.next();
        }
        self.functions[function]
    }

    fn function(&mut self, function: Function) {
        let decl = &self.shader[function];
        let types = [decl.result]
            .into_iter()
            .chain(decl.params.iter().map(|param| param.ty));
        let types: Operands = types.map(|ty| self.ty(ty)).collect();
        let (signature, id) = (
            self.shared_type(Op::TypeFunction, &types),
            self.function_id(function),
        );
        let bits = tables::FUNCTION_CONTROL
            .iter()
            .filter(|&&(_, flag)| decl.flags.contains(flag));
        let control = bits.map(|&(bit, _)| bit).sum();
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
        let imports = &mut self.declared.imports;
        let known = imports.get(set).copied();
        known.unwrap_or_else(|| *imports.entry(set.to_owned()).or_insert(self.ids.next()))
    }

    pub(super) fn glsl_set(&mut self) -> Id {
        let id = self
            .declared
            .glsl
            .unwrap_or_else(|| self.import(tables::GLSL_SET));
        *self.declared.glsl.insert(id)
    }

    fn header(&mut self) {
        let (origin, header) = (&self.shader.origin, &mut self.sections.header);
        let (implied, implied_extensions) = entry::implied_features(self.shader);
        for &capability in origin.capabilities.iter().chain(&implied) {
            header.push(Op::Capability, &[capability]);
        }
        for extension in origin
            .extensions
            .iter()
            .map(String::as_str)
            .chain(implied_extensions)
        {
            header.push_text(Op::Extension, &[], extension);
        }
        for (set, &id) in &self.declared.imports {
            header.push_text(Op::ExtInstImport, &[id], set);
        }
        header.push(Op::MemoryModel, &[origin.addressing, origin.memory_model]);
    }

    pub(super) fn finish(self) -> Result<Vec<u32>, WriteError> {
        let sections = self.sections.in_order();
        let overlong = sections.iter().find_map(|section| section.overlong);
        let overlong = overlong
            .and_then(grammar::layout)
            .map(|it| Cause::Overlong(it.name));
        let too_many = (self.ids.bound() > MAX_ID_BOUND).then_some(Cause::TooManyIds(MAX_ID_BOUND));
        if let Some(cause) = self.error.clone().or(overlong).or(too_many) {
            return Err(cause.into());
        }
        let (major, minor) = self.shader.origin.version;
        let version = u32::from_be_bytes([0, major, minor, 0]);
        let header = [spirv::MAGIC_NUMBER, version, 0, self.ids.bound(), 0];
        let mut words =
            Vec::with_capacity(header.len() + sections.map(Section::len).iter().sum::<usize>());
        words.extend(header);
        sections
            .iter()
            .for_each(|section| words.extend_from_slice(section.words()));
        Ok(words)
    }
}
