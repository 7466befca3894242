//! What a debugger would see during a run: the lines passed, and the values of the source's variables.

use indexmap::IndexMap;
use ir_core::{DebugNode, Loc, Scalar, Stage, Type};

use crate::Word;

/// The most invocations of each stage that are watched.
const MAX_INVOCATIONS: usize = 16;
/// The most events that are kept of one invocation.
const MAX_EVENTS: usize = 1 << 14;

/// An invocation. It has the same name in two runs on the same inputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Watched {
    pub(crate) stage: Stage,
    /// How many groups had started when its own did.
    pub(crate) group: u64,
    pub(crate) index: u32,
}

/// A part of one variable of the source.
#[derive(Clone, Debug)]
pub(crate) struct Part {
    pub(crate) variable: DebugNode,
    /// The inlined call whose copy of the variable it is.
    pub(crate) call: Option<DebugNode>,
    /// The members and elements that lead to it.
    pub(crate) path: Vec<u32>,
}

/// One scalar of a variable.
#[derive(Clone, Debug)]
pub(crate) struct Shown {
    /// From the whole variable.
    pub(crate) path: Vec<u32>,
    pub(crate) scalar: Scalar,
    pub(crate) word: Word,
}

#[derive(Clone, Debug)]
pub(crate) enum Event {
    /// The invocation has come to another line.
    Line(Loc),
    /// It does something that happens exactly where the source says, so that a debugger can stop.
    /// Other instructions may have been moved, or may run where the source skips them.
    Stop(Loc),
    /// A part has been assigned. A scalar that is not listed is optimised out.
    Assigned(Part, Vec<Shown>),
    /// A part that lives in memory now holds these.
    Stored(Part, Vec<Shown>),
}

/// A part that lives in the invocation's frame.
#[derive(Clone, Debug)]
pub(crate) struct Resident {
    pub(crate) part: Part,
    pub(crate) ty: Type,
}

/// What one invocation did.
#[derive(Debug, Default)]
pub(crate) struct Log {
    pub(crate) events: Vec<Event>,
    /// The location of its last [`Event::Line`].
    pub(crate) line: Loc,
    /// By their first cell.
    pub(crate) residents: std::collections::BTreeMap<u64, Vec<Resident>>,
}

impl Log {
    /// Whether later events were left out.
    pub(crate) fn is_full(&self) -> bool {
        self.events.len() >= MAX_EVENTS
    }
}

/// The logs of the first invocations of each stage.
#[derive(Debug, Default)]
pub(crate) struct Watch {
    pub(crate) logs: IndexMap<Watched, Log>,
    pub(crate) groups_started: u64,
    logs_started: IndexMap<Stage, usize>,
}

impl Watch {
    /// Starts a log for `invocation`, unless its stage has enough.
    pub(crate) fn begin(&mut self, invocation: Watched) {
        let started = self.logs_started.entry(invocation.stage).or_default();
        if *started < MAX_INVOCATIONS {
            *started += 1;
            self.logs.insert(invocation, Log::default());
        }
    }
}
