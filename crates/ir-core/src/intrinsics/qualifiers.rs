//! Index types that several sets use: how memory is accessed and ordered.

use std::fmt;
use std::str::FromStr;

use crate::intrinsic::{Index, IndexKind, Vocabulary};
use crate::io::components::LETTERS;
use crate::{Qualifiers, Type, UnknownWord, Value};

crate::flags! {
    /// How one access behaves. The last five repeat what its variable or member declares.
    pub struct Access {
        /// It happens exactly as written.
        VOLATILE = 0,
        /// The data is unlikely to be used again soon.
        NON_TEMPORAL = 1,
        /// It takes part in ordering between invocations.
        NON_PRIVATE = 2,
        /// The write is made available, to the access's scope.
        MAKE_AVAILABLE = 3,
        /// Others' writes are made visible first, from the access's scope.
        MAKE_VISIBLE = 4,
        /// The memory is declared volatile.
        DECLARED_VOLATILE = 5,
        /// The memory is declared coherent.
        COHERENT = 6,
        /// Other declarations may reach the same memory.
        ALIASED = 7,
        /// No other declaration reaches the same memory.
        RESTRICT = 8,
        /// The shader does not write the memory through this declaration.
        READ_ONLY = 9,
    }
}

impl Access {
    /// What a declaration with these qualifiers says about accesses to it.
    pub fn declared_by(qualifiers: Qualifiers) -> Self {
        Self::DECLARED_VOLATILE.when(qualifiers.contains(Qualifiers::VOLATILE))
            | Self::COHERENT.when(qualifiers.contains(Qualifiers::COHERENT))
            | Self::ALIASED.when(qualifiers.contains(Qualifiers::ALIASED))
            | Self::RESTRICT.when(qualifiers.contains(Qualifiers::RESTRICT))
            | Self::READ_ONLY.when(qualifiers.contains(Qualifiers::READ_ONLY))
    }

    /// Whether the access or its memory is volatile.
    #[inline]
    pub fn is_volatile(self) -> bool {
        self.intersects(Self::VOLATILE | Self::DECLARED_VOLATILE)
    }

    /// Whether another invocation may see the access, or be seen by it, without a barrier. Such an
    /// access is never merged with another, forwarded or moved.
    #[inline]
    pub fn is_ordered(self) -> bool {
        self.is_volatile()
            || self.intersects(Self::COHERENT | Self::MAKE_AVAILABLE | Self::MAKE_VISIBLE)
    }
}

crate::flags! {
    /// The order that a barrier or an atomic imposes, and the memory that it imposes it on. The bits
    /// are those of SPIR-V's memory semantics.
    pub struct Ordering {
        /// Later accesses stay after it.
        ACQUIRE = 1,
        /// Earlier accesses stay before it.
        RELEASE = 2,
        /// Both.
        ACQUIRE_RELEASE = 3,
        /// Both, in one order for all invocations.
        SEQUENTIAL = 4,
        /// Storage buffers and global memory.
        BUFFER = 6,
        /// Subgroup memory.
        SUBGROUP = 7,
        /// Shared memory.
        SHARED = 8,
        /// Memory shared between workgroups.
        CROSS_WORKGROUP = 9,
        /// Atomic counters.
        ATOMIC_COUNTER = 10,
        /// Storage images.
        IMAGE = 11,
        /// Outputs that invocations share.
        OUTPUT = 12,
        /// Earlier writes are made available.
        MAKE_AVAILABLE = 13,
        /// Others' writes are made visible.
        MAKE_VISIBLE = 14,
        /// The atomic happens exactly as written.
        VOLATILE = 15,
    }
}

/// A set of invocations.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Scope {
    /// Not given.
    #[default]
    None,
    /// This invocation.
    Invocation,
    /// Its subgroup.
    Subgroup,
    /// The shaders of one ray-tracing call.
    ShaderCall,
    /// Its workgroup or patch.
    Workgroup,
    /// Its queue family.
    QueueFamily,
    /// The device.
    Device,
    /// Every device.
    CrossDevice,
}

impl Scope {
    const NAMES: [(&str, Self); 8] = [
        ("none", Self::None),
        ("invocation", Self::Invocation),
        ("subgroup", Self::Subgroup),
        ("shader_call", Self::ShaderCall),
        ("workgroup", Self::Workgroup),
        ("queue_family", Self::QueueFamily),
        ("device", Self::Device),
        ("cross_device", Self::CrossDevice),
    ];
}

impl fmt::Display for Scope {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(Self::NAMES[*self as usize].0)
    }
}

impl FromStr for Scope {
    type Err = UnknownWord;

    fn from_str(word: &str) -> Result<Self, UnknownWord> {
        let found = Self::NAMES
            .into_iter()
            .find(|&(name, _)| name == word)
            .map(|(_, scope)| scope);
        found.ok_or_else(|| UnknownWord::among(word, &Self::NAMES.map(|(name, _)| name)))
    }
}

impl Index for Scope {
    const KIND: IndexKind = IndexKind::Symbol(Vocabulary {
        module: module_path!(),
        name: "Scope",
        words: &{
            let mut words = [("", 0); Self::NAMES.len()];
            // A constant has no `for`.
            let mut position = 0;
            while position < words.len() {
                let (name, scope) = Self::NAMES[position];
                words[position] = (name, scope as u32);
                position += 1;
            }
            words
        },
    });

    #[inline]
    fn encode(self, words: &mut [u32]) {
        words[0] = self as u32;
    }

    #[inline]
    fn decode(words: &[u32]) -> Self {
        Self::NAMES[words[0] as usize].1
    }
}

crate::symbols! {
    /// What an atomic does to memory. Its result is the old contents.
    pub enum AtomicOp {
        /// Nothing. It takes no data.
        Load = "load",
        /// Writes the data, and has no result.
        Store = "store",
        /// Writes the data.
        Exchange = "exchange",
        /// Writes the data if the contents equal `compare`.
        CompareSwap = "compare_swap",
        /// Adds 1. It takes no data.
        Increment = "increment",
        /// Subtracts 1. It takes no data.
        Decrement = "decrement",
        /// Adds the data.
        Add = "add",
        /// Subtracts the data.
        Sub = "sub",
        /// The signed minimum.
        SMin = "smin",
        /// The unsigned minimum.
        UMin = "umin",
        /// The signed maximum.
        SMax = "smax",
        /// The unsigned maximum.
        UMax = "umax",
        /// Bitwise and.
        And = "and",
        /// Bitwise or.
        Or = "or",
        /// Bitwise exclusive or.
        Xor = "xor",
        /// Adds the float data.
        FAdd = "fadd",
        /// The float minimum.
        FMin = "fmin",
        /// The float maximum.
        FMax = "fmax",
    }
}

impl AtomicOp {
    /// Checks that an atomic has the operands that this operation takes, all of one type.
    pub fn check(
        self,
        shader: &crate::Shader,
        [data, compare]: [Option<Value>; 2],
        result: Type,
    ) -> Result<(), &'static str> {
        let takes_data = !matches!(self, Self::Load | Self::Increment | Self::Decrement);
        let ty = data.map_or(result, |data| shader.ty(data));
        let has_right_data = data.is_some() == takes_data;
        let expected_compare = (self == Self::CompareSwap).then_some(ty);
        let has_right_compare = compare.map(|compare| shader.ty(compare)) == expected_compare;
        let expected_result = if self == Self::Store { Type::VOID } else { ty };
        let suits_type = match self {
            Self::Load | Self::Store | Self::Exchange | Self::CompareSwap => !ty.is_bool(),
            Self::FAdd | Self::FMin | Self::FMax => ty.is_float(),
            _ => ty.is_int(),
        };
        let fits = has_right_data
            && has_right_compare
            && result == expected_result
            && ty.is_scalar_or_vector()
            && suits_type;
        if fits {
            Ok(())
        } else {
            Err("its data, comparand and result do not suit its operation")
        }
    }
}

/// The alignment that an address is known to have.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Align(u32);

impl Align {
    /// Not given: at least that of one component.
    pub const NATURAL: Self = Self(0);

    /// The largest power of two that divides `bytes`.
    pub const fn bytes(bytes: u32) -> Self {
        Self(bytes & bytes.wrapping_neg())
    }

    /// The alignment in bytes, if it is given.
    pub const fn get(self) -> Option<u32> {
        if self.0 == 0 { None } else { Some(self.0) }
    }

    /// The alignment of an address `offset` bytes further on.
    #[must_use]
    pub const fn offset_by(self, offset: u32) -> Self {
        if self.0 == 0 {
            self
        } else {
            Self::bytes(self.0 | offset)
        }
    }
}

impl fmt::Display for Align {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl FromStr for Align {
    type Err = UnknownWord;

    fn from_str(word: &str) -> Result<Self, UnknownWord> {
        let bytes = word
            .parse()
            .ok()
            .filter(|bytes: &u32| bytes.is_power_of_two());
        bytes
            .map(Self)
            .ok_or_else(|| UnknownWord::new(word, "a power of two"))
    }
}

impl Index for Align {
    const KIND: IndexKind = IndexKind::Number;

    #[inline]
    fn encode(self, words: &mut [u32]) {
        words[0] = self.0;
    }

    #[inline]
    fn decode(words: &[u32]) -> Self {
        Self(words[0])
    }
}

/// The components of a vector that a store writes. Bit 0 is the value's first component.
// Holds the components left out, so that the default is all of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct WriteMask(u8);

impl WriteMask {
    /// Every component that the value has.
    pub const ALL: Self = Self(0);

    /// The components in `bits`, of a value that has `components`.
    pub const fn new(bits: u32, components: u32) -> Self {
        Self((!bits & ((1 << components) - 1) & 0xf) as u8)
    }

    /// The components written, of a value that has `components`.
    #[inline]
    pub const fn bits(self, components: u32) -> u32 {
        !(self.0 as u32) & ((1 << components) - 1)
    }

    /// Whether this component is written.
    #[inline]
    pub const fn contains(self, component: u32) -> bool {
        self.0 as u32 >> component & 1 == 0
    }
}

/// Four letters, with `_` for each component left out: `x_z_`.
impl fmt::Display for WriteMask {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let letters = (0..).zip(LETTERS).map(|(component, letter)| {
            if self.contains(component) {
                letter
            } else {
                '_'
            }
        });
        f.pad(&letters.collect::<String>())
    }
}

impl FromStr for WriteMask {
    type Err = UnknownWord;

    fn from_str(word: &str) -> Result<Self, UnknownWord> {
        let found = (0..16).map(Self).find(|mask| mask.to_string() == word);
        found.ok_or_else(|| UnknownWord::new(word, "a write mask such as `x_zw`"))
    }
}

impl Index for WriteMask {
    #[inline]
    fn encode(self, words: &mut [u32]) {
        words[0] = self.0.into();
    }

    #[inline]
    fn decode(words: &[u32]) -> Self {
        Self(words[0] as u8)
    }
}
