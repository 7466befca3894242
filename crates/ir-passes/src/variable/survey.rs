//! One walk that finds how each local is used.

use ir_builder::{Builder, Progress};
use ir_core::intrinsics::{CopyDeref, DerefOp, WriteMask};
use ir_core::{AluOp, Inst, Mode, Op, Shader, Table, Value};

use super::copies::load_and_store;
use crate::analysis::parts::known_index;
use crate::analysis::regions::{Point, Regions};

/// What is known of one local.
#[derive(Clone, Copy)]
pub(super) struct Local {
    pub(super) pointer: Value,
    /// Something other than a plain load or store sees its address.
    pub(super) escapes: bool,
    /// Some array or matrix in it is indexed dynamically, or out of range.
    pub(super) dynamic: bool,
    /// The variable itself is such an array or matrix.
    pub(super) dynamic_at_top: bool,
    /// Some store writes only a part.
    pub(super) partly_written: bool,
    /// Its stores, counting the declaration as one.
    pub(super) stores: u32,
    /// Its loads and stores as a whole, and its declaration.
    pub(super) whole_uses: u32,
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
pub(crate) struct Survey {
    pub(super) locals: Vec<Local>,
    pub(super) uses: Vec<Use>,
    pub(super) regions: Regions,
    /// For each deref into a local, one more than that local's position.
    roots: Table<Value, u32>,
    has_blocks: bool,
}

impl Survey {
    /// Surveys `shader`. On the way, copies to and from locals become loads and stores.
    pub(super) fn take(&mut self, shader: &mut Shader) -> Progress {
        self.locals.clear();
        self.uses.clear();
        self.has_blocks = false;
        // Once locals have become values, later surveys have only the blocks to find.
        let has_locals = shader.all_insts().map(|inst| shader.op(inst)).any(|op| {
            self.has_blocks |= matches!(op, Op::Block(_));
            matches!(op, Op::Local(_))
        });
        if !has_locals && shader.functions().nth(1).is_none() {
            return Progress::Unchanged;
        }
        self.uses.reserve(shader.inst_bound().min(256));
        self.regions.reset(shader);
        self.roots.reset(shader.inst_bound());
        let mut progress = Progress::Unchanged;
        for function in shader.functions_to_edit() {
            let mut next = Some(shader.body_start(function));
            while let Some(mut inst) = next {
                if let Some(copy) = shader.intrinsic::<CopyDeref>(inst)
                    && [copy.source, copy.target]
                        .map(|it| shader.mode(it))
                        .contains(&Some(Mode::Function))
                {
                    let load = load_and_store(&mut Builder::replacing(shader, inst), copy);
                    shader.remove(inst);
                    (inst, progress) = (load, Progress::Changed);
                }
                self.visit(shader, inst);
                next = shader.next(inst);
            }
        }
        progress
    }

    /// Whether any local that was surveyed is still in memory.
    pub(crate) fn any_left(&self, shader: &Shader) -> bool {
        self.locals
            .iter()
            .any(|local| !shader.is_removed(local.pointer))
    }

    /// Whether the shader had any block.
    pub(crate) fn has_blocks(&self) -> bool {
        self.has_blocks
    }

    #[inline]
    fn root(&self, pointer: Value) -> Option<usize> {
        (self.roots[pointer] as usize).checked_sub(1)
    }

    #[inline]
    fn record(&mut self, inst: Inst, kind: UseKind, local: usize) {
        self.uses.push(Use {
            inst,
            kind,
            local,
            point: self.regions.here(),
        });
    }

    #[inline]
    fn escape(&mut self, value: Value) {
        if let Some(local) = self.root(value) {
            self.locals[local].escapes = true;
        }
    }

    #[inline]
    fn visit(&mut self, shader: &Shader, inst: Inst) {
        match shader.op(inst) {
            Op::Local(_) => return self.declare(inst),
            Op::Member(_) | Op::Element => return self.step(shader, inst.value()),
            Op::Extract(_) | Op::Shuffle(_) => return,
            Op::Alu(op) if op != AluOp::Select => return,
            Op::Intrinsic(..) => match shader.intrinsic_of(inst) {
                Some(DerefOp::Load(load)) if !load.access.is_volatile() => {
                    if let Some(local) = self.root(load.pointer) {
                        let it = &mut self.locals[local];
                        it.whole_uses += u32::from(load.pointer == it.pointer);
                        self.record(inst, UseKind::Load, local);
                    }
                    return;
                }
                Some(DerefOp::Store(store)) if !store.access.is_volatile() => {
                    if let Some(local) = self.root(store.pointer) {
                        let it = &mut self.locals[local];
                        it.partly_written |=
                            store.pointer != it.pointer || store.mask != WriteMask::ALL;
                        it.stores += 1;
                        it.whole_uses += u32::from(store.pointer == it.pointer);
                        self.record(inst, UseKind::Store, local);
                    }
                    return self.escape(store.value);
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

    fn declare(&mut self, inst: Inst) {
        self.record(inst, UseKind::Declaration, self.locals.len());
        self.locals.push(Local {
            pointer: inst.value(),
            escapes: false,
            dynamic: false,
            dynamic_at_top: false,
            partly_written: false,
            stores: 1,
            whole_uses: 1,
        });
        self.roots[inst.value()] = self.locals.len() as u32;
    }

    fn step(&mut self, shader: &Shader, step: Value) {
        let parent = shader.src(step, 0);
        let Some(local) = self.root(parent) else {
            return;
        };
        self.roots[step] = self.roots[parent];
        self.record(step.inst(), UseKind::Step, local);
        let whole = shader.pointee(parent).expect("a step starts from a deref");
        if !whole.is_vector() && known_index(shader, step).is_none() {
            let it = &mut self.locals[local];
            it.dynamic = true;
            it.dynamic_at_top |= parent == it.pointer;
        }
    }
}
