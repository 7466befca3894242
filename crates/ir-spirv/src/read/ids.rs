//! What each id stands for.

use hashbrown::HashMap;
use ir_core::{Function, Name, Struct, Type, Value};

use super::error::{Fallible, Fault, fault};
use super::flow::BlockId;

/// The meaning of an id.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Def {
    #[default]
    Undefined,
    Value(Value),
    Type(Type),
    /// A pointer type that may be used before its declaration, which is at this offset.
    ForwardPointer(u32),
    /// A struct that a forward pointer has needed before its declaration.
    ForwardStruct(Struct, Type),
    Function(Function),
    Block(BlockId),
    String(Name),
    Set(ExtendedSet, Name),
    /// The `OpImageTexelPointer` at this offset, which becomes part of each atomic that uses it.
    Texel(u32),
    /// Something that no instruction of the IR can refer to.
    Other,
}

/// How the instructions of an extended set are treated.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ExtendedSet {
    Glsl,
    /// Dropped, but for its source lines.
    ShaderDebugInfo,
    Dropped,
    Opaque,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Slot {
    pub(super) def: Def,
    /// The offset of its `OpName`, or 0.
    pub(super) name: u32,
    /// One more than the position of its last annotation, or 0.
    pub(super) annotations: u32,
}

/// A slot for each id. Memory follows the module's size, and not the bound that it claims.
pub(super) struct Ids {
    dense: Vec<Slot>,
    sparse: HashMap<u32, Slot>,
    bound: u32,
}

impl Ids {
    pub(super) fn new(bound: u32, words: usize) -> Self {
        let dense = vec![Slot::default(); (bound as usize).min(words)];
        Self {
            dense,
            sparse: HashMap::new(),
            bound,
        }
    }

    #[inline]
    pub(super) fn slot(&self, id: u32) -> &Slot {
        self.dense
            .get(id as usize)
            .unwrap_or_else(|| self.sparse_slot(id))
    }

    #[cold]
    fn sparse_slot(&self, id: u32) -> &Slot {
        self.sparse.get(&id).unwrap_or(&Slot {
            def: Def::Undefined,
            name: 0,
            annotations: 0,
        })
    }

    #[inline]
    pub(super) fn def(&self, id: u32) -> Def {
        self.slot(id).def
    }

    #[inline]
    pub(super) fn slot_mut(&mut self, id: u32) -> Fallible<&mut Slot> {
        if (1..self.dense.len()).contains(&(id as usize)) {
            return Ok(&mut self.dense[id as usize]);
        }
        self.sparse_slot_mut(id)
    }

    #[cold]
    fn sparse_slot_mut(&mut self, id: u32) -> Fallible<&mut Slot> {
        if id == 0 || id >= self.bound {
            fault!("id %{id} is outside the module's bound of {}", self.bound);
        }
        Ok(self.sparse.entry(id).or_default())
    }

    #[inline]
    pub(super) fn define(&mut self, id: u32, def: Def) -> Fallible {
        let slot = self.slot_mut(id)?;
        if !matches!(slot.def, Def::Undefined) {
            fault!("id %{id} is defined twice");
        }
        slot.def = def;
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
