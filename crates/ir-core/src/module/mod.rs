//! A shader and what it declares outside function bodies.

pub(crate) mod attrs;
pub(crate) mod constant;
pub(crate) mod entry;
pub(crate) mod float_defaults;
pub(crate) mod function;
pub(crate) mod origin;
pub(crate) mod source;
pub(crate) mod variable;

use hashbrown::{DefaultHashBuilder, HashTable};

use crate::code::control::LabelData;
use crate::code::inst::InstData;
use crate::code::pool::Pool;
use crate::debug::DebugInfo;
use crate::intrinsic::{IndexWords, IntrinsicSet};
use crate::support::Interner;
use crate::support::strings::Strings;
use crate::{
    DebugPlace, EntryPoint, Function, FunctionDecl, Handle, IoForm, Op, OpaqueDecl, Origin,
    SourcePos, Spec, SpecDecl, Struct, StructDecl, Traits, TypeKind, Value, Variable, VariableDecl,
};

/// A module: its declarations, its entry points and the code of all its functions.
///
/// Every instruction, constant and deref lives in one arena, so a handle needs no function to give
/// it meaning. Removed code stays in the arena until [`Shader::sweep`]. Indexing a shader with a
/// [`Variable`], [`Function`], [`Struct`] or [`Spec`] gives its declaration.
#[derive(Clone, Debug, Default)]
pub struct Shader {
    pub(crate) insts: Vec<InstData>,
    pub(crate) pool: Pool,
    pub(crate) labels: Vec<LabelData>,

    pub(crate) types: Interner<TypeKind>,
    pub(crate) structs: Vec<StructDecl>,
    pub(crate) variables: Vec<VariableDecl>,
    pub(crate) specs: Vec<SpecDecl>,
    pub(crate) functions: Vec<FunctionDecl>,

    /// Every module-level value, each after its sources.
    pub(crate) globals: Vec<Value>,
    /// Those of them that equal ones share, hashed by `hasher` on what they are made of.
    pub(crate) interned_globals: HashTable<Value>,
    pub(crate) hasher: DefaultHashBuilder,
    // What does not fit an instruction record, which holds a position in one of these instead.
    pub(crate) wide_bits: Interner<u64>,
    pub(crate) index_words: Interner<IndexWords>,
    pub(crate) opaques: Interner<OpaqueDecl>,
    pub(crate) names: Strings,
    pub(crate) positions: Interner<(Option<SourcePos>, DebugPlace)>,
    /// Most shaders have none.
    pub(crate) debug: Option<Box<DebugInfo>>,
    /// The sets of intrinsics that the code has used.
    pub(crate) sets: Vec<&'static IntrinsicSet>,

    /// The ways into the module. Passes that look at a stage need exactly one.
    pub entry_points: Vec<EntryPoint>,
    /// Module-level opaque instructions that stay although nothing uses them, in order: source
    /// text, and decorations that are not modelled, with their target as a source.
    pub kept: Vec<Value>,
    /// Which form inputs and outputs are in.
    pub io_form: IoForm,
    /// What the source module declared about itself.
    pub origin: Origin,
    /// Memory that lowering has laid out.
    pub storage: Storage,
}

/// Memory that is reached by offset, once lowering has laid it out.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Storage {
    /// What `load_constant_data` reads.
    pub constant_data: Vec<u8>,
    /// Bytes of shared memory for each workgroup.
    pub shared_bytes: u32,
    /// Bytes of scratch memory for each invocation.
    pub scratch_bytes: u32,
    /// Bytes of task payload.
    pub payload_bytes: u32,
}

impl Shader {
    /// An empty shader.
    pub fn new() -> Self {
        Self::default()
    }

    /// An empty shader with room for this many instructions, and for the declarations that usually
    /// go with them.
    pub fn with_capacity(insts: usize) -> Self {
        // These are only first guesses: declarations grow far more slowly than code does, and an
        // instruction has about two sources.
        let declarations = (insts / 4).clamp(16, 112);
        let mut shader = Self {
            insts: Vec::with_capacity(insts),
            labels: Vec::with_capacity(insts / 8),
            types: Interner::with_capacity_and_hasher(declarations / 2, <_>::default()),
            variables: Vec::with_capacity(declarations / 4),
            globals: Vec::with_capacity(declarations),
            interned_globals: HashTable::with_capacity(declarations),
            names: Strings::with_capacity(declarations),
            ..Self::default()
        };
        shader.pool.reserve(insts * 2);
        shader
    }

    /// The lowest version of the stored forms that can hold this swept shader. Version 2 added debug
    /// information and loop hints.
    pub(crate) fn stored_version(&self) -> u32 {
        let mut labels = (0..self.label_bound()).map(crate::Label::at);
        let has_hints = labels.any(|label| self.loop_hints(label).is_some());
        if self.has_debug_info() || has_hints {
            2
        } else {
            1
        }
    }

    /// Whether `value` is a variable or function that was removed, or a value that was replaced.
    #[inline]
    pub(crate) fn is_gone(&self, value: Value) -> bool {
        match self.op(value) {
            Op::Variable(variable) => self[variable].removed,
            Op::FunctionRef(function) => self[function].removed,
            _ => self.is_removed(value),
        }
    }

    /// Whether a kept instruction speaks of a variable, constant or function that is gone.
    ///
    /// One that can be eliminated is a decoration, and its first source is its target. A decoration does
    /// not pass to its target's replacement, so that source is looked at without following aliases.
    pub(crate) fn is_stale(&self, note: Value) -> bool {
        let is_decoration = self.effects(note).has(Traits::CAN_ELIMINATE);
        let target = self.raw_srcs(note.into()).first();
        let lost_target = is_decoration && target.is_some_and(|&target| self.is_gone(target));
        lost_target || self.srcs(note).any(|src| self.is_gone(src))
    }

    pub(crate) fn forget_stale_notes(&mut self) {
        let mut kept = std::mem::take(&mut self.kept);
        kept.retain(|&note| !self.is_stale(note));
        self.kept = kept;
    }
}

macro_rules! declarations {
    ($($field:ident[$handle:ty]: $decl:ty,)*) => {$(
        impl std::ops::Index<$handle> for Shader {
            type Output = $decl;

            #[inline]
            fn index(&self, handle: $handle) -> &$decl {
                &self.$field[handle.index()]
            }
        }

        impl std::ops::IndexMut<$handle> for Shader {
            #[inline]
            fn index_mut(&mut self, handle: $handle) -> &mut $decl {
                &mut self.$field[handle.index()]
            }
        }
    )*};
}

declarations! {
    structs[Struct]: StructDecl,
    variables[Variable]: VariableDecl,
    specs[Spec]: SpecDecl,
    functions[Function]: FunctionDecl,
}
