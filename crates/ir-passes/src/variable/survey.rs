//! One walk that finds how each local is used.
//!
//! The later steps go through the list of uses that it makes, and never walk the code themselves.

use ir_builder::{Builder, Progress};
use ir_core::intrinsics::{CopyDeref, DerefOp, Load, Store, WriteMask};
use ir_core::{AluOp, Inst, Mode, Op, Shader, Table, Type, Value};

use super::copies::load_and_store;
use crate::analysis::parts::known_index;
use crate::analysis::regions::{Point, Regions};

/// The most uses that room is made for in advance.
const MAX_RESERVED_USES: usize = 256;

/// What is known of one local.
#[derive(Clone, Copy)]
pub(super) struct Local {
    /// Its declaration, whose value is its address.
    pub(super) pointer: Value,
    /// Something other than a plain load or store sees its address, so its uses are not all known.
    pub(super) escapes: bool,
    /// Some array or matrix in it is indexed dynamically, or out of range.
    pub(super) dynamic: bool,
    /// The variable itself is such an array or matrix.
    pub(super) dynamic_at_top: bool,
    /// Some store writes only a part.
    pub(super) partly_written: bool,
    pub(super) stores: u32,
    /// How many loads and stores are of the whole variable.
    pub(super) whole_accesses: u32,
}

impl Local {
    /// The type that it holds.
    pub(super) fn ty(&self, shader: &Shader) -> Type {
        shader.pointee(self.pointer).expect("a local is a deref")
    }

    pub(super) fn initializer(&self, shader: &Shader) -> Option<Value> {
        shader.srcs(self.pointer).next()
    }

    /// Whether `store` writes all of it.
    #[inline]
    pub(super) fn is_overwritten_by(&self, store: Store) -> bool {
        store.pointer == self.pointer && store.mask == WriteMask::ALL
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum UseKind {
    Declaration,
    /// A member or element deref.
    Step,
    Load,
    Store,
}

/// An instruction that touches a local.
#[derive(Clone, Copy)]
pub(super) struct Use {
    pub(super) inst: Inst,
    pub(super) kind: UseKind,
    /// A position in [`Survey::locals`].
    pub(super) local: usize,
    pub(super) point: Point,
}

/// The locals of all functions, and their uses in program order.
#[derive(Default)]
pub(super) struct Survey {
    pub(super) locals: Vec<Local>,
    pub(super) uses: Vec<Use>,
    /// Up to date only if there are locals.
    pub(super) regions: Regions,
    /// Whether the shader has any block.
    pub(super) has_blocks: bool,
    /// The derefs that index a local dynamically.
    pub(super) dynamic_steps: Vec<Value>,
    /// For each deref into a local, one more than that local's position. For any other value, 0.
    roots: Table<Value, u32>,
}

impl Survey {
    /// Surveys `shader`. On the way, copies to and from locals become loads and stores, which is the
    /// only progress that it makes.
    pub(super) fn refresh(&mut self, shader: &mut Shader) -> Progress {
        self.locals.clear();
        self.uses.clear();
        self.dynamic_steps.clear();
        self.has_blocks = false;
        // A function without locals may still copy through a parameter that points at one.
        let has_calls = shader.functions().nth(1).is_some();
        if !self.scan_to_first_local(shader) && !has_calls {
            return Progress::Unchanged;
        }

        self.uses
            .reserve(shader.inst_bound().min(MAX_RESERVED_USES));
        self.regions.reset(shader);
        self.roots.reset(shader.inst_bound());
        let mut progress = Progress::Unchanged;
        for function in shader.functions_to_edit() {
            let mut next = Some(shader.body_start(function));
            while let Some(mut inst) = next {
                if !is_plain_arithmetic(shader.op(inst)) {
                    if let Some(load) = lower_local_copy(shader, inst) {
                        inst = load;
                        progress = Progress::Changed;
                    }
                    self.visit(shader, inst);
                }
                next = shader.next(inst);
            }
        }
        progress
    }

    /// Returns whether there is any local. If there is none, `has_blocks` is then complete.
    fn scan_to_first_local(&mut self, shader: &Shader) -> bool {
        shader.all_insts().any(|inst| {
            let op = shader.op(inst);
            self.has_blocks |= matches!(op, Op::Block(_));
            matches!(op, Op::Local(_))
        })
    }

    /// The position of the local that `pointer` points into, if it does.
    #[inline]
    fn local_of(&self, pointer: Value) -> Option<usize> {
        (self.roots[pointer] as usize).checked_sub(1)
    }

    #[inline]
    fn record(&mut self, inst: Inst, kind: UseKind, local: usize) {
        self.uses.push(Use {
            inst,
            kind,
            local,
            point: self.regions.next_point(),
        });
    }

    /// Notes that `value`, if it points into a local, is used in a way that is not followed.
    #[inline]
    fn escape(&mut self, value: Value) {
        if let Some(local) = self.local_of(value) {
            self.locals[local].escapes = true;
        }
    }

    #[inline]
    fn visit(&mut self, shader: &Shader, inst: Inst) {
        match shader.op(inst) {
            Op::Local(_) => return self.visit_declaration(inst),
            Op::Member(_) | Op::Element => return self.visit_step(shader, inst.value()),
            Op::Intrinsic(..) => match shader.intrinsic_of(inst) {
                Some(DerefOp::Load(load)) if !load.access.is_volatile() => {
                    return self.visit_load(inst, load);
                }
                Some(DerefOp::Store(store)) if !store.access.is_volatile() => {
                    return self.visit_store(inst, store);
                }
                _ => {}
            },
            op if op.is_control() => {
                self.has_blocks |= matches!(op, Op::Block(_));
                self.regions.visit(shader, inst, op);
            }
            _ => {}
        }
        shader.srcs(inst).for_each(|src| self.escape(src));
    }

    fn visit_declaration(&mut self, inst: Inst) {
        self.record(inst, UseKind::Declaration, self.locals.len());
        self.locals.push(Local {
            pointer: inst.value(),
            escapes: false,
            dynamic: false,
            dynamic_at_top: false,
            partly_written: false,
            stores: 0,
            whole_accesses: 0,
        });
        self.roots[inst.value()] = self.locals.len() as u32;
    }

    fn visit_step(&mut self, shader: &Shader, step: Value) {
        let parent = shader.src(step, 0);
        let Some(position) = self.local_of(parent) else {
            return;
        };
        self.roots[step] = self.roots[parent];
        self.record(step.inst(), UseKind::Step, position);
        // A vector can be indexed dynamically as a value too.
        let whole = shader.pointee(parent).expect("a step starts from a deref");
        if !whole.is_vector() && known_index(shader, step).is_none() {
            self.dynamic_steps.push(step);
            let local = &mut self.locals[position];
            local.dynamic = true;
            local.dynamic_at_top |= parent == local.pointer;
        }
    }

    #[inline]
    fn visit_load(&mut self, inst: Inst, load: Load) {
        if let Some(position) = self.local_of(load.pointer) {
            let local = &mut self.locals[position];
            local.whole_accesses += u32::from(load.pointer == local.pointer);
            self.record(inst, UseKind::Load, position);
        }
    }

    #[inline]
    fn visit_store(&mut self, inst: Inst, store: Store) {
        if let Some(position) = self.local_of(store.pointer) {
            let local = &mut self.locals[position];
            local.partly_written |= !local.is_overwritten_by(store);
            local.stores += 1;
            local.whole_accesses += u32::from(store.pointer == local.pointer);
            self.record(inst, UseKind::Store, position);
        }
        self.escape(store.value);
    }
}

/// Whether `op` is one of the common operations that never take a pointer.
#[inline]
pub(super) fn is_plain_arithmetic(op: Op) -> bool {
    match op {
        Op::Alu(op) => op != AluOp::Select,
        Op::Extract(_) | Op::Shuffle(_) => true,
        _ => false,
    }
}

/// If `inst` copies to or from a local, replaces it by a load and a store, and returns the load.
#[inline]
fn lower_local_copy(shader: &mut Shader, inst: Inst) -> Option<Inst> {
    let copy = shader.intrinsic::<CopyDeref>(inst)?;
    let is_local = |pointer| shader.mode(pointer) == Some(Mode::Function);
    if !is_local(copy.source) && !is_local(copy.target) {
        return None;
    }
    let load = load_and_store(&mut Builder::replacing(shader, inst), copy);
    shader.remove(inst);
    Some(load)
}
