//! The regions of the tree that is being built, and the cursor's way through them.
//!
//! A value is in scope while the region that defines it is open. [`escape`](super::escape) deals
//! with uses that come later.

use std::cell::OnceCell;
use std::ops::Range;

use hashbrown::HashMap;
use ir_core::{Construct, Function, Inst, Label, Loc, Op, Shader, Table, Type, Value};

use crate::read::Reader;
use crate::read::limits::Budget;

/// A region, numbered in the order of opening. The default is the module level, which is always
/// open.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd)]
pub(in crate::read) struct RegionId(u32);

#[derive(Clone, Copy)]
pub(super) struct Region {
    /// The label that opens it. The module level has none.
    pub(super) label: Option<Label>,
    pub(super) parent: RegionId,
    /// 0 for the module level, and 1 for a function's body.
    pub(super) depth: u32,
    /// Whether the cursor is inside it, at any depth.
    pub(super) is_open: bool,
}

/// The function that is being built, and every region so far.
pub(in crate::read) struct Scopes {
    pub(in crate::read) function: Option<Function>,
    /// How many variables the function has declared.
    pub(in crate::read) locals: usize,
    /// The function's blocks, as positions in `Reader::blocks`.
    pub(super) blocks: Range<usize>,
    /// The type id of each result id. Only a rare kind of switch needs it.
    pub(super) result_types: OnceCell<HashMap<u32, u32>>,
    regions: Vec<Region>,
    /// The region that the cursor is in.
    current: RegionId,
    /// The function's body.
    pub(super) root: RegionId,
    /// The head of a list of the jumps to each label, latest first.
    pub(super) last_jump: Table<Label, Option<Inst>>,
    /// The entry after each jump in that list.
    pub(super) earlier_jump: Table<Inst, Option<Inst>>,
    /// The parameter that carries an escaping value through a label.
    pub(super) escape_params: HashMap<(Value, Label), Value>,
    /// How many more arguments escaping values may add, before they go through variables instead.
    pub(super) escape_budget: Budget,
    /// The variable of each value that escapes through one.
    pub(super) spills: HashMap<Value, Value>,
}

impl Scopes {
    pub(in crate::read) fn new(words: usize) -> Self {
        let module = Region {
            label: None,
            parent: RegionId(0),
            depth: 0,
            is_open: true,
        };
        let mut regions = Vec::with_capacity(4 + words / 64);
        regions.push(module);
        Self {
            function: None,
            locals: 0,
            blocks: 0..0,
            result_types: OnceCell::new(),
            regions,
            current: RegionId(0),
            root: RegionId(0),
            last_jump: Table::new(),
            earlier_jump: Table::new(),
            escape_params: HashMap::new(),
            escape_budget: Budget::for_escapes(words),
            spills: HashMap::new(),
        }
    }

    #[inline]
    pub(in crate::read) fn current(&self) -> RegionId {
        self.current
    }

    #[inline]
    pub(super) fn region(&self, region: RegionId) -> Region {
        self.regions[region.0 as usize]
    }

    /// How many constructs enclose the cursor.
    pub(super) fn depth(&self) -> usize {
        self.region(self.current).depth as usize - 1
    }

    /// Whether any jump so far goes to `label`.
    pub(super) fn is_reached(&self, label: Label) -> bool {
        self.last_jump[label].is_some()
    }

    fn label(&self) -> Label {
        self.region(self.current)
            .label
            .expect("a region of a function")
    }

    /// The marker that opens the current region.
    pub(super) fn opening_marker(&self, shader: &Shader) -> Inst {
        shader.marker(self.label())
    }

    /// Whether the current region goes to `target` when it runs to its end.
    pub(super) fn runs_into(&self, shader: &Shader, target: Label) -> bool {
        shader.natural_target(self.label()) == target
    }

    fn push(&mut self, label: Label) {
        let parent = self.current;
        let depth = self.region(parent).depth + 1;
        self.current = RegionId(self.regions.len() as u32);
        self.regions.push(Region {
            label: Some(label),
            parent,
            depth,
            is_open: true,
        });
    }

    fn pop(&mut self) {
        let region = &mut self.regions[self.current.0 as usize];
        region.is_open = false;
        self.current = region.parent;
    }
}

impl Reader<'_> {
    pub(super) fn enter_function(&mut self, function: Function, blocks: Range<usize>) {
        self.scopes.function = Some(function);
        self.scopes.blocks = blocks;
        self.scopes.locals = 0;
        self.enter_region(self.shader[function].body());
        self.scopes.root = self.scopes.current;
    }

    pub(super) fn leave_function(&mut self) {
        self.scopes.pop();
        debug_assert!(
            self.scopes.current == RegionId::default(),
            "a region is still open"
        );
        self.scopes.function = None;
        self.cursor = None;
        self.loc = Loc::NONE;
    }

    /// Adds an empty construct at the cursor, which stays where it is. Returns its first label.
    pub(super) fn insert_construct(&mut self, kind: Construct, srcs: &[Value]) -> Label {
        let cursor = self
            .cursor
            .expect("constructs are built only inside a function");
        let head = self.shader.insert_construct(cursor, kind, srcs);
        let marker = self.shader.marker(head);
        self.shader.set_loc(marker, self.loc);
        self.shader.move_debug_records(cursor, marker);
        self.record_origin(marker, self.scopes.current);
        head
    }

    /// Moves into the region that `label` opens, and out of the one before it in its construct.
    pub(super) fn enter_region(&mut self, label: Label) {
        let before = self.shader.prev_label(label);
        // A switch's own label opens no region, so its first case has none to leave.
        let is_first_region = self.shader.head(label) == label
            || matches!(self.shader.label_op(before), Op::Switch(_));
        if !is_first_region {
            self.scopes.pop();
        }
        self.scopes.push(label);
        self.cursor = Some(self.shader.marker(self.shader.next_label(label)));
        self.record_params(label);
    }

    /// Moves the cursor past `end`, out of the last region of its construct.
    pub(super) fn leave_construct(&mut self, end: Label) {
        self.scopes.pop();
        self.cursor = self.shader.next(self.shader.marker(end));
        self.record_params(end);
    }

    /// Notes that the parameters of `label` are defined in the current region.
    fn record_params(&mut self, label: Label) {
        for position in 0..self.shader.params(label).len() {
            let param = self.shader.params(label)[position];
            self.record_origin(param.inst(), self.scopes.current);
        }
    }

    /// Ends the current region with a jump to `label`.
    pub(super) fn jump(&mut self, label: Label, arguments: &[Value]) {
        let jump = self.emit(Op::Jump(label), Type::VOID, arguments).inst();
        self.scopes.earlier_jump[jump] = self.scopes.last_jump[label].replace(jump);
    }
}
