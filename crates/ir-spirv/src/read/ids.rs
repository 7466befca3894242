//! What each id stands for.

use hashbrown::HashMap;
use ir_core::{DebugNode, Function, Name, Struct, Type, Value};

use super::error::{Fallible, Fault, fault};
use super::flow::BlockId;

/// The meaning of an id.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Def {
    #[default]
    Undefined,
    Value(Value),
    Type(Type),
    /// A pointer type that may be used before its declaration, which is at this offset. The offset
    /// is 0 until the first scan has found the declaration.
    ForwardPointer(u32),
    /// A struct that a forward pointer has needed before its declaration.
    ForwardStruct(Struct, Type),
    Function(Function),
    Block(BlockId),
    String(Name),
    Node(DebugNode),
    /// An imported set of extended instructions, and its name.
    Set(ExtendedSet, Name),
    /// The `OpImageTexelPointer` at this offset, which becomes part of each atomic that uses it.
    Texel(u32),
    /// Something that no instruction of the IR can refer to.
    Other,
}

/// How the instructions of an extended set are treated.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ExtendedSet {
    /// `GLSL.std.450`, which the IR models.
    Glsl,
    /// Kept as debug information.
    ShaderDebugInfo,
    /// Kept beside the code, for as long as what it describes exists.
    NonSemantic,
    /// Dropped with a warning. It does not change what the shader computes.
    Dropped,
    /// Kept as opaque instructions.
    Opaque,
}

/// All that is known about an id.
#[derive(Clone, Copy, Default)]
pub(super) struct IdEntry {
    pub(super) def: Def,
    /// The offset of its `OpName`, or 0.
    pub(super) name: u32,
    /// One more than the position of its last annotation, or 0.
    pub(super) annotations: u32,
}

/// An entry for each id that the module names.
///
/// Memory follows the module's size, and not the bound that it claims. After an optimiser most ids
/// below the bound are unused, so the entries lie together, and an id only has their position.
pub(super) struct Ids {
    /// The first is the empty one, for all ids that nothing has named.
    entries: Vec<IdEntry>,
    /// The positions of low ids: at most one for each word of the module.
    dense: Vec<u32>,
    sparse: HashMap<u32, u32>,
    bound: u32,
}

impl Ids {
    pub(super) fn new(bound: u32, words: usize) -> Self {
        let dense_count = (bound as usize).min(words);
        // An instruction that defines an id has about four words.
        let mut entries = Vec::with_capacity(1 + dense_count.min(words / 3));
        entries.push(IdEntry::default());
        Self {
            entries,
            dense: vec![0; dense_count],
            sparse: HashMap::new(),
            bound,
        }
    }

    /// The entry of `id`, which is empty if nothing has named it.
    #[inline]
    pub(super) fn entry(&self, id: u32) -> &IdEntry {
        let dense = self.dense.get(id as usize).copied();
        &self.entries[dense.unwrap_or_else(|| self.sparse_position(id)) as usize]
    }

    #[cold]
    fn sparse_position(&self, id: u32) -> u32 {
        self.sparse.get(&id).copied().unwrap_or(0)
    }

    #[inline]
    pub(super) fn def(&self, id: u32) -> Def {
        self.entry(id).def
    }

    /// The entry of `id`, which must lie within the module's bound.
    #[inline]
    pub(super) fn entry_mut(&mut self, id: u32) -> Fallible<&mut IdEntry> {
        let position = match self.dense.get_mut(id as usize) {
            Some(position) if id != 0 => position,
            _ => add_sparse(&mut self.sparse, id, self.bound)?,
        };
        if *position == 0 {
            *position = self.entries.len() as u32;
            self.entries.push(IdEntry::default());
        }
        Ok(&mut self.entries[*position as usize])
    }

    #[inline]
    pub(super) fn define(&mut self, id: u32, def: Def) -> Fallible {
        let entry = self.entry_mut(id)?;
        if !matches!(entry.def, Def::Undefined) {
            fault!("id %{id} is defined twice");
        }
        entry.def = def;
        Ok(())
    }

    /// The fault of using `id` where `expected` belongs.
    #[cold]
    pub(super) fn misuse(&self, id: u32, expected: &str) -> Fault {
        match self.def(id) {
            Def::Undefined | Def::ForwardPointer(0) => Fault::new(format_args!(
                "it needs {expected}, but id %{id} is not defined here; the module is corrupt or truncated"
            )),
            _ => Fault::new(format_args!("id %{id} is not {expected}")),
        }
    }
}

/// Where the position of an id that is not among the dense ones is kept.
#[cold]
fn add_sparse(sparse: &mut HashMap<u32, u32>, id: u32, bound: u32) -> Fallible<&mut u32> {
    if id == 0 || id >= bound {
        fault!("id %{id} is outside the module's bound of {bound}");
    }
    Ok(sparse.entry(id).or_default())
}
