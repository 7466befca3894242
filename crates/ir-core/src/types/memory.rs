//! Where a pointer points.

use std::fmt;
use std::str::FromStr;

use crate::UnknownWord;

macro_rules! modes {
    ($($mode:ident $flag:ident $bit:literal $doc:literal,)*) => {
        /// A kind of memory.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Mode {
            $(#[doc = $doc] $mode,)*
            /// Memory that is not modelled, such as a ray payload, by its number in the Khronos
            /// registry.
            Other(u16),
        }

        crate::flags! {
            /// A set of [`Mode`]s.
            pub struct Modes {
                $(#[doc = $doc] $flag = $bit,)*
                /// Every [`Mode::Other`].
                OTHER = 13,
            }
        }

        impl Mode {
            const MODELLED: &[Self] = &[$(Self::$mode),*];

            /// The set that holds only this mode.
            #[inline]
            pub const fn set(self) -> Modes {
                match self {
                    $(Self::$mode => Modes::$flag,)*
                    Self::Other(_) => Modes::OTHER,
                }
            }
        }
    };
}

modes! {
    Function FUNCTION 0 "A function's local variables, and scratch memory.",
    Private PRIVATE 1 "Variables of one invocation, shared by its functions.",
    Input INPUT 2 "The stage's inputs and system values.",
    Output OUTPUT 3 "The stage's outputs.",
    Uniform UNIFORM 4 "Handles of images and samplers, and OpenGL's loose uniforms.",
    Ubo UBO 5 "Uniform buffers.",
    Ssbo SSBO 6 "Storage buffers.",
    PushConstant PUSH_CONSTANT 7 "Push constants.",
    Shared SHARED 8 "A workgroup's shared memory.",
    Global GLOBAL 9 "Memory reached by a 64-bit address.",
    Image IMAGE 10 "The texels of storage images.",
    AtomicCounter ATOMIC_COUNTER 11 "OpenGL's atomic counters.",
    TaskPayload TASK_PAYLOAD 12 "What a task shader hands to its mesh shaders.",
}

impl Modes {
    /// Memory that does not change while a shader runs.
    pub const READ_ONLY: Self = Self::INPUT
        .with(Self::UNIFORM)
        .with(Self::UBO)
        .with(Self::PUSH_CONSTANT);
    /// Device memory: an application may bind the same bytes in more than one of these ways.
    pub const DEVICE: Self = Self::SSBO
        .with(Self::GLOBAL)
        .with(Self::IMAGE)
        .with(Self::ATOMIC_COUNTER);
    /// Writable memory that something besides this invocation can see.
    pub const VISIBLE: Self = Self::ALL
        .without(Self::READ_ONLY)
        .without(Self::FUNCTION)
        .without(Self::PRIVATE);
}

impl fmt::Display for Mode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Other(number) => write!(f, "other{number}"),
            _ => self.set().fmt(f),
        }
    }
}

impl FromStr for Mode {
    type Err = UnknownWord;

    fn from_str(word: &str) -> Result<Self, UnknownWord> {
        if let Some(Ok(number)) = word.strip_prefix("other").map(str::parse) {
            return Ok(Self::Other(number));
        }
        let set: Modes = word.parse()?;
        let found = Self::MODELLED
            .iter()
            .copied()
            .find(|mode| mode.set() == set);
        found.ok_or_else(|| UnknownWord::new(word, "one memory mode"))
    }
}
