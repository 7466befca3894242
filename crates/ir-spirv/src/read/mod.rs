//! From SPIR-V to the IR.
//!
//! A first walk ([`scan`]) finds the annotations, the functions and their blocks. Then [`declare`]
//! reads what stands at module level, and [`flow`] builds each function's tree, handing the
//! instructions of each block to [`ops`]. An instruction is *modelled* if the IR has an operation
//! for it. Any other goes to [`opaque`], which keeps its operands as they are.
//!
//! The input is untrusted. The reader itself checks only what it needs in order to go on, and runs
//! the validator on the result for the rest. So until then, nothing that a module could get wrong
//! may be assumed: not an operand's type, nor that an operand is there.

mod annotations;
mod debug;
mod declare;
mod effects;
mod error;
mod flow;
mod ids;
mod limits;
mod opaque;
mod ops;
mod scan;
mod stream;

use ir_core::{Inst, Loc, Name, Op, Shader, Table, Type, Value};

pub use self::error::ReadError;
use self::error::{Fallible, Fault};
use self::ids::{Def, Ids};
use self::limits::Budget;
use self::stream::{Header, Instruction};

/// A module that has been read.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Module {
    /// The shader, which passes [`Shader::validate`].
    pub shader: Shader,
    /// What was dropped on the way, a line each.
    pub warnings: Vec<String>,
}

/// Reads a SPIR-V 1.0 to 1.6 module, in either byte order.
///
/// # Errors
/// If the bytes are not a whole SPIR-V shader module, or pass one of SPIR-V's universal limits.
/// The reader checks what the IR relies on, which is less than `spirv-val` does.
pub fn read(bytes: &[u8]) -> Result<Module, ReadError> {
    read_words(&stream::words_of(bytes)?)
}

/// [`read`], for a module that is already in words.
///
/// # Errors
/// As for [`read`].
#[tracing::instrument(name = "read", level = "debug", skip_all)]
pub fn read_words(words: &[u32]) -> Result<Module, ReadError> {
    if words.first() == Some(&spirv::MAGIC_NUMBER.swap_bytes()) {
        let swapped: Vec<u32> = words.iter().map(|word| word.swap_bytes()).collect();
        return read_words(&swapped);
    }
    let header = Header::parse(words).map_err(|fault| ReadError::at(words, 0, fault))?;
    let mut reader = Reader::new(words, &header);
    if let Err(fault) = reader.module() {
        // A cut file or an unknown opcode explains whatever else went wrong.
        let root_cause = scan::framing_error(words);
        return Err(root_cause.unwrap_or_else(|| ReadError::at(words, reader.offset, fault)));
    }
    if let Err(error) = reader.shader.validate() {
        // Offset 0 stands for the module as a whole.
        let offset = error.inst().map_or(0, |inst| reader.origins[inst].offset);
        return Err(ReadError::at(words, offset as usize, Fault::new(error)));
    }
    Ok(Module {
        shader: reader.shader,
        warnings: reader.warnings,
    })
}

/// Where an instruction of the IR came from, and where its result is in scope.
#[derive(Clone, Copy, Default)]
struct Provenance {
    offset: u32,
    region: flow::RegionId,
}

/// The state of one read. `'w` is the lifetime of the module's words, and an *offset* is a position
/// among them.
struct Reader<'w> {
    words: &'w [u32],
    /// The offset of the instruction that is being read, which a fault is reported at.
    offset: usize,
    shader: Shader,
    warnings: Vec<String>,
    ids: Ids,
    /// Every decoration and member name. Those of one id are linked into a list.
    annotations: Vec<annotations::Annotation<'w>>,
    /// Decorations that are not modelled, with their targets.
    unmodelled: Vec<(Value, annotations::Annotation<'w>)>,
    declared: declare::Declared,
    debug: debug::DebugState,
    /// The blocks of all functions, in the module's order.
    blocks: Vec<flow::Block>,
    scopes: flow::Scopes,
    origins: Table<Inst, Provenance>,
    /// The instruction that new ones are inserted before, or `None` at module level.
    cursor: Option<Inst>,
    /// The source position that new instructions get.
    loc: Loc,
    budget: Budget,
    /// Room for the bytes of one string.
    text_buffer: Vec<u8>,
}

impl<'w> Reader<'w> {
    fn new(words: &'w [u32], header: &Header) -> Self {
        // The capacities here are only guesses that save growing. An instruction has about 4 words.
        let expected = words.len() / 4;
        let mut shader = Shader::with_capacity(expected + expected / 8 + 16);
        shader.origin.version = header.version;
        Self {
            words,
            offset: 0,
            shader,
            warnings: Vec::new(),
            ids: Ids::new(header.bound, words.len()),
            annotations: Vec::with_capacity((expected / 2).min(256)),
            unmodelled: Vec::new(),
            declared: declare::Declared::default(),
            debug: debug::DebugState::default(),
            blocks: Vec::with_capacity(1 + words.len() / 128),
            scopes: flow::Scopes::new(words.len()),
            origins: Table::with_bound(expected),
            cursor: None,
            loc: Loc::NONE,
            budget: Budget::for_module(words.len()),
            text_buffer: Vec::with_capacity(128),
        }
    }

    fn module(&mut self) -> Fallible {
        let outline = self.scan()?;
        self.declarations(&outline.declarations)?;
        // A call may come before its callee, so all signatures are read before any body.
        let mut functions = Vec::with_capacity(outline.functions.len());
        for function in &outline.functions {
            functions.push(self.declare_function(function)?);
        }
        let mut scratch = flow::Scratch::default();
        for (outline, function) in outline.functions.iter().zip(functions) {
            self.body(outline, function, &mut scratch)?;
        }
        self.finish_debug_info();
        self.finish(&outline.late)
    }

    /// The instruction at `offset`. Faults are reported at it from now on.
    #[inline]
    fn visit(&mut self, offset: usize) -> Fallible<Instruction<'w>> {
        self.offset = offset;
        Instruction::at(self.words, offset)
    }

    /// Adds an instruction at the cursor, or at module level.
    #[inline]
    fn emit(&mut self, op: Op, ty: Type, srcs: &[Value]) -> Value {
        let value = match self.cursor {
            Some(cursor) => {
                let inst = self.shader.insert(cursor, op, ty, srcs);
                self.shader.set_loc(inst, self.loc);
                self.shader.move_debug_records(cursor, inst);
                inst.value()
            }
            None => self.shader.global(op, ty, srcs),
        };
        self.record_origin(value.inst(), self.scopes.current());
        value
    }

    /// Notes that `inst` comes from the instruction being read, and is defined in `region`.
    #[inline]
    fn record_origin(&mut self, inst: Inst, region: flow::RegionId) {
        self.origins[inst] = Provenance {
            offset: self.offset as u32,
            region,
        };
    }

    /// The value of `id`, in a form that is in scope at the cursor.
    #[inline(always)]
    fn value(&mut self, id: u32) -> Fallible<Value> {
        match self.ids.def(id) {
            Def::Value(value) => self.in_scope(value),
            _ => self.unusual_value(id),
        }
    }

    #[cold]
    fn unusual_value(&mut self, id: u32) -> Fallible<Value> {
        match self.ids.def(id) {
            Def::Texel(offset) => self.texel_pointer(offset),
            _ => Err(self.ids.misuse(id, "a value")),
        }
    }

    /// The number that `id` stands for, if it is a constant that no specialisation can change.
    fn constant(&self, id: u32) -> Option<u32> {
        if let Def::Value(value) = self.ids.def(id) {
            self.shader.const_u32(value)
        } else {
            None
        }
    }

    /// The string at the start of `words`, and the words after it.
    fn string<'a>(&mut self, words: &'a [u32]) -> Fallible<(Name, &'a [u32])> {
        let (text, rest) = stream::text(words, &mut self.text_buffer)?;
        Ok((self.shader.intern_name(&text), rest))
    }
}
