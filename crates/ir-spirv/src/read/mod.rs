//! From SPIR-V to the IR.
//!
//! A first walk ([`scan`]) finds the annotations, the functions and their blocks. Then [`declare`]
//! reads what stands at module level, and [`flow`] builds each function's tree, handing the
//! instructions of each block to [`ops`]. What is not modelled goes to [`opaque`].

mod annotations;
mod declare;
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
        return read_words(
            &words
                .iter()
                .map(|word| word.swap_bytes())
                .collect::<Vec<_>>(),
        );
    }
    let header = Header::parse(words).map_err(|fault| ReadError::at(words, 0, fault))?;
    let mut reader = Reader::new(words, &header);
    if let Err(fault) = reader.module() {
        return Err(scan::framing_error(words)
            .unwrap_or_else(|| ReadError::at(words, reader.offset, fault)));
    }
    if let Err(error) = reader.shader.validate() {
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

struct Reader<'w> {
    words: &'w [u32],
    /// The instruction that is being read, which a fault is blamed on.
    offset: usize,
    shader: Shader,
    warnings: Vec<String>,
    ids: Ids,
    annotations: Vec<annotations::Annotation<'w>>,
    /// Decorations that are not modelled, with their targets.
    unmodelled: Vec<(Value, annotations::Annotation<'w>)>,
    declared: declare::Declared,
    blocks: Vec<flow::Block>,
    scopes: flow::Scopes,
    origins: Table<Inst, Provenance>,
    /// What new instructions go before. At module level there is nothing.
    cursor: Option<Inst>,
    loc: Loc,
    budget: Budget,
    text: Vec<u8>,
}

impl<'w> Reader<'w> {
    fn new(words: &'w [u32], header: &Header) -> Self {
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
            blocks: Vec::with_capacity(1 + words.len() / 128),
            scopes: flow::Scopes::new(words.len()),
            origins: Table::with_bound(expected),
            cursor: None,
            loc: Loc::NONE,
            budget: Budget::new((1 << 18) + 4 * words.len()),
            text: Vec::with_capacity(128),
        }
    }

    fn module(&mut self) -> Fallible {
        let outline = self.scan()?;
        self.declarations(&outline.declarations)?;
        let functions: Vec<_> = outline
            .functions
            .iter()
            .map(|it| self.declare_function(it))
            .collect::<Fallible<_>>()?;
        let mut scratch = flow::Scratch::default();
        for (outline, function) in outline.functions.iter().zip(functions) {
            self.body(outline, function, &mut scratch)?;
        }
        self.finish(&outline.late)
    }

    /// The instruction at `offset`, which takes the blame from now on.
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
                inst.value()
            }
            None => self.shader.global(op, ty, srcs),
        };
        self.place(value.inst(), self.scopes.current());
        value
    }

    #[inline]
    fn place(&mut self, inst: Inst, region: flow::RegionId) {
        self.origins[inst] = Provenance {
            offset: self.offset as u32,
            region,
        };
    }

    /// The value of `id`, in a form that is in scope at the cursor.
    #[inline]
    fn value(&mut self, id: u32) -> Fallible<Value> {
        match self.ids.def(id) {
            Def::Value(value) => self.in_scope(value),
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
        let (text, rest) = stream::text(words, &mut self.text)?;
        Ok((self.shader.intern_name(&text), rest))
    }
}
