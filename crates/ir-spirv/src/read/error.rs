//! Why a module was refused.

use std::fmt;

use crate::grammar;

/// What is wrong with the instruction that is being read.
#[derive(Debug)]
pub(super) struct Fault(Box<str>);

pub(super) type Fallible<T = ()> = Result<T, Fault>;

impl Fault {
    #[cold]
    pub(super) fn new(cause: impl fmt::Display) -> Self {
        Self(cause.to_string().into())
    }

    #[cold]
    pub(super) fn too_short() -> Self {
        Self::new("it has too few operands")
    }
}

impl From<ir_core::limits::PastLimit> for Fault {
    fn from(past: ir_core::limits::PastLimit) -> Self {
        Self::new(past)
    }
}

/// Returns a [`Fault`] with a formatted cause.
macro_rules! fault {
    ($($cause:tt)*) => {
        return Err($crate::read::error::Fault::new(format_args!($($cause)*)))
    };
}
pub(super) use fault;

/// Why [`read`](crate::read()) refused its input. It displays as one line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ReadError {
    /// `None` if the fault is in the module as a whole.
    culprit: Option<Culprit>,
    cause: Box<str>,
    unknown_opcode: bool,
}

/// The instruction that an error is reported at.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Culprit {
    offset: usize,
    opcode: u32,
}

impl ReadError {
    /// Whether the module looks whole, but has an instruction that is newer than this reader.
    pub fn is_unknown_opcode(&self) -> bool {
        self.unknown_opcode
    }

    /// Where the instruction at fault starts, in 32-bit words from the start of the module.
    pub fn word_offset(&self) -> Option<usize> {
        self.culprit.map(|culprit| culprit.offset)
    }

    /// An error about the module as a whole.
    pub(super) fn whole(cause: impl fmt::Display) -> Self {
        Self::at(&[], 0, Fault::new(cause))
    }

    /// Offset 0 is the header, and stands for the module as a whole.
    pub(super) fn at(words: &[u32], offset: usize, Fault(cause): Fault) -> Self {
        let first_word = words.get(offset).filter(|_| offset != 0);
        let culprit = first_word.map(|word| Culprit {
            offset,
            opcode: word & grammar::OPCODE_MASK,
        });
        Self {
            culprit,
            cause,
            unknown_opcode: false,
        }
    }

    pub(super) fn unknown_opcode(words: &[u32], offset: usize) -> Self {
        let cause = Fault::new("this instruction is newer than slotwise's SPIR-V grammar");
        Self {
            unknown_opcode: true,
            ..Self::at(words, offset, cause)
        }
    }
}

impl fmt::Display for ReadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(Culprit { offset, opcode }) = self.culprit {
            match grammar::layout(opcode) {
                Some(layout) => write!(f, "word {offset} (Op{}): ", layout.name)?,
                None => write!(f, "word {offset} (opcode {opcode}): ")?,
            }
        }
        f.write_str(&self.cause)
    }
}

impl std::error::Error for ReadError {}
