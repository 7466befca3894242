//! Turning locals into values.
//!
//! Each load looks back through the control-flow tree for the store that reaches it, and a label
//! gets a parameter only when such a search arrives there. So nothing is made for a variable where
//! it is dead, and a construct that does not write it is passed in one step.

use hashbrown::HashMap;
use ir_builder::{Builder, Progress};
use ir_core::intrinsics::{Store, WriteMask};
use ir_core::{AluOp, Flags, Inst, Label, Lanes, Op, Shader, Value};

use super::reaching::{self, Definition, Search, Source};
use super::split::is_splittable;
use super::survey::{Local, Survey, Use, UseKind};
use crate::analysis::handles::Handles;
use crate::analysis::parts::known_index;
use crate::analysis::regions::Point;
use crate::edit::replace_value;

/// Each local can need an argument on each jump. With no more such pairs than this, none are counted.
const SURELY_CHEAP: usize = 1 << 16;
/// The steps that finding a local's values may take, for each of its uses.
const STEPS_FOR_EACH_USE: usize = 32;
/// The locals that need more share this many steps, and [`STEPS_FOR_EACH_USE`] for each use of any local.
const SHARED_STEPS: usize = 1 << 16;

/// Promotes the locals of `survey` that can be.
pub(super) fn promote(shader: &mut Shader, survey: &Survey) -> Progress {
    let mut promotion = Promotion::new(shader, survey);
    if promotion.stores.is_empty() {
        return Progress::Unchanged;
    }
    if survey.locals.len() * (shader.label_bound() + survey.regions.jump_count()) > SURELY_CHEAP {
        promotion.keep_to_budget(shader);
        if promotion.locals.iter().all(Option::is_none) {
            return Progress::Unchanged;
        }
    }
    for it in &survey.uses {
        if promotion.locals[it.local].is_some() {
            promotion.rewrite(shader, it);
        }
    }
    promotion.pass_arguments(shader);
    Progress::Changed
}

fn can_promote(shader: &Shader, local: &Local) -> bool {
    let small = |ty: ir_core::Type| ty.is_numeric() || is_splittable(shader, ty);
    !local.escapes
        && !local.dynamic
        && !shader.is_removed(local.pointer)
        && (!local.partly_written || shader.pointee(local.pointer).is_some_and(small))
}

/// For each local, whether it holds a handle that may depend on control flow: unless all its stores
/// are in one region, and the first of them dominates its loads. It is empty if none holds a handle.
fn chosen_handles(shader: &Shader, survey: &Survey) -> Vec<bool> {
    let mut handles = Handles::default();
    let mut holds = |local: &Local| {
        shader
            .pointee(local.pointer)
            .is_some_and(|ty| handles.are_in(shader, ty))
    };
    if !survey.locals.iter().any(&mut holds) {
        return Vec::new();
    }
    let mut firsts = vec![None::<Point>; survey.locals.len()];
    let mut chosen = vec![false; survey.locals.len()];
    for it in survey
        .uses
        .iter()
        .filter(|it| holds(&survey.locals[it.local]))
    {
        let first = &mut firsts[it.local];
        chosen[it.local] |= match it.kind {
            UseKind::Store => first.get_or_insert(it.point).region != it.point.region,
            UseKind::Load => {
                !first.is_some_and(|at| survey.regions.dominates(shader, at, it.point))
            }
            UseKind::Declaration | UseKind::Step => false,
        };
    }
    chosen
}

#[derive(Clone, Copy)]
struct Promoted {
    /// Where its definitions start and end in [`Promotion::stores`], and the next to get a value.
    first: usize,
    end: usize,
    next: usize,
    /// The region of the latest load or store, and the value there.
    latest: Option<(Label, Value)>,
}

struct Promotion<'s> {
    survey: &'s Survey,
    locals: Vec<Option<Promoted>>,
    /// Grouped by local, and then in program order.
    stores: Vec<Definition>,
    params: HashMap<(Label, usize), Value>,
    /// The keys of `params`, in the order that they were added.
    added: Vec<(Label, usize)>,
}

impl<'s> Promotion<'s> {
    fn new(shader: &Shader, survey: &'s Survey) -> Self {
        let mut total = 0;
        let chosen = chosen_handles(shader, survey);
        let locals = survey.locals.iter().enumerate().map(|(position, local)| {
            (can_promote(shader, local) && chosen.get(position) != Some(&true)).then(|| {
                let first = total;
                total += local.stores as usize;
                Promoted {
                    first,
                    end: first,
                    next: first,
                    latest: None,
                }
            })
        });
        let mut locals: Vec<_> = locals.collect();
        let mut stores = Vec::new();
        for it in &survey.uses {
            if let (UseKind::Declaration | UseKind::Store, Some(local)) =
                (it.kind, &mut locals[it.local])
            {
                let definition = Definition {
                    point: it.point,
                    value: None,
                };
                stores.resize(total, definition);
                stores[local.end] = definition;
                local.end += 1;
            }
        }
        Self {
            survey,
            locals,
            stores,
            params: HashMap::new(),
            added: Vec::new(),
        }
    }

    /// Finds each value without making it. The locals that the budget does not reach stay in memory.
    ///
    /// A label's parameter needs an argument on every jump there. So if each of a thousand cases writes
    /// another local, they take a million arguments as values, and a thousand stores in memory.
    fn keep_to_budget(&mut self, shader: &Shader) {
        let Survey { uses, regions, .. } = self.survey;
        let mut reads = vec![Vec::new(); self.locals.len()];
        for it in uses {
            let writes_all = |store: Store| {
                store.pointer == self.survey.locals[it.local].pointer
                    && store.mask == WriteMask::ALL
            };
            let is_access = matches!(it.kind, UseKind::Load | UseKind::Store);
            if is_access && !shader.intrinsic(it.inst).is_some_and(writes_all) {
                reads[it.local].push(it.point);
            }
        }
        let mut use_counts = vec![0; self.locals.len()];
        for access in uses {
            use_counts[access.local] += 1;
        }
        let mut search = Search::new(shader, regions);
        let mut costly = Vec::new();
        for (local, promoted) in self.locals.iter().enumerate() {
            let Some(Promoted { first, end, .. }) = *promoted else {
                continue;
            };
            let stores = &self.stores[first..end];
            let own_budget = STEPS_FOR_EACH_USE * use_counts[local];
            if search.cost(stores, &reads[local], own_budget).is_none() {
                costly.push((local, stores));
            }
        }
        // The costly ones go all together or not at all. If as many went as fit, each later run of
        // this pass would spend the budget again on the next few.
        let shared_budget = SHARED_STEPS + STEPS_FOR_EACH_USE * uses.len();
        let left = costly
            .iter()
            .try_fold(shared_budget, |left, &(local, stores)| {
                search
                    .cost(stores, &reads[local], left)
                    .map(|cost| left - cost)
            });
        if left.is_none() {
            for (local, _) in costly {
                self.locals[local] = None;
            }
        }
    }

    fn promoted(&mut self, local: usize) -> &mut Promoted {
        self.locals[local].as_mut().expect("a promoted local")
    }

    fn rewrite(&mut self, shader: &mut Shader, it: &Use) {
        let variable = self.survey.locals[it.local].pointer;
        let value = match it.kind {
            UseKind::Step => return shader.remove(it.inst),
            UseKind::Load => {
                let mut value = self.current(shader, it);
                let pointer = shader.src(it.inst, 0);
                if pointer != variable {
                    let mut b = Builder::replacing(shader, it.inst);
                    for &step in &b.deref_path(pointer).steps {
                        value = part_of(&mut b, value, step);
                    }
                }
                return replace_value(shader, it.inst.value(), value);
            }
            UseKind::Declaration => shader.srcs(variable).next().unwrap_or_else(|| {
                let ty = shader.pointee(variable).expect("a local is a deref");
                shader.undef(ty)
            }),
            UseKind::Store => {
                let store: Store = shader.intrinsic(it.inst).expect("a store");
                if store.pointer == variable && store.mask == WriteMask::ALL {
                    store.value
                } else {
                    let old = self.current(shader, it);
                    with_stored_part(shader, it.inst, store, variable, old)
                }
            }
        };
        shader.remove(it.inst);
        let promoted = self.promoted(it.local);
        promoted.latest = Some((it.point.region, value));
        promoted.next += 1;
        let at = promoted.next - 1;
        self.stores[at].value = Some(value);
    }

    /// The variable's value just before `it`, which the rewrite has reached.
    #[inline]
    fn current(&mut self, shader: &mut Shader, it: &Use) -> Value {
        if let Some((region, value)) = self.promoted(it.local).latest
            && region == it.point.region
        {
            return value;
        }
        let value = self.reaching(shader, it.local, it.point);
        self.promoted(it.local).latest = Some((it.point.region, value));
        value
    }

    /// The variable's value at `point`.
    fn reaching(&mut self, shader: &mut Shader, local: usize, point: Point) -> Value {
        let Promoted { first, end, .. } = *self.promoted(local);
        let stores = &self.stores[first..end];
        match reaching::source(shader, &self.survey.regions, stores, point, &mut 0) {
            Source::Store(at) => stores[at].value.expect("an earlier store"),
            Source::Param(label) => self.param(shader, label, local),
        }
    }

    fn param(&mut self, shader: &mut Shader, label: Label, local: usize) -> Value {
        *self.params.entry((label, local)).or_insert_with(|| {
            let variable = self.survey.locals[local].pointer;
            let param = shader.add_param(label, shader.pointee(variable).expect("a deref"));
            shader.set_flags(
                param,
                shader.flags(variable) & (Flags::RELAXED | Flags::NON_UNIFORM),
            );
            self.added.push((label, local));
            param
        })
    }

    /// Gives each jump its arguments, which may call for more parameters.
    fn pass_arguments(&mut self, shader: &mut Shader) {
        let (regions, mut done) = (&self.survey.regions, 0);
        while let Some(&(label, local)) = self.added.get(done) {
            done += 1;
            for (inst, point) in reaching::edges(shader, regions, label) {
                let value = self.reaching(shader, local, point);
                shader.push_src(inst, value);
            }
        }
    }
}

/// The part of `whole` that `step` picks.
fn part_of(b: &mut Builder<'_>, whole: Value, step: Value) -> Value {
    match known_index(b, step) {
        Some(index) => b.extract(whole, index),
        None => {
            let (ty, index) = (b.ty(whole).with_components(1), b.src(step, 1));
            b.alu_as(AluOp::ExtractDynamic, ty, &[whole, index])
        }
    }
}

/// The value of `variable` after a store to a part of it, where it was `old` before.
fn with_stored_part(
    shader: &mut Shader,
    inst: Inst,
    store: Store,
    variable: Value,
    old: Value,
) -> Value {
    let mut b = Builder::at(shader, inst);
    b.use_flags(b.flags(variable) & Flags::RELAXED);
    let steps = b.deref_path(store.pointer).steps;
    let masked = store.mask != WriteMask::ALL;
    let mut wholes = ir_core::Values::from([old]);
    for (at, &step) in steps
        .iter()
        .enumerate()
        .take(steps.len() + usize::from(masked) - 1)
    {
        let part = part_of(&mut b, wholes[at], step);
        wholes.push(part);
    }
    let mut value = store.value;
    if masked {
        let (ty, count) = (b.ty(value), b.ty(value).components());
        let picks = (0..count).map(|at| Some(at + count * u32::from(store.mask.contains(at))));
        value = b.compute(
            Op::Shuffle(Lanes::new(picks)),
            ty,
            &[wholes[steps.len()], value],
        );
    }
    for (&step, &whole) in steps.iter().zip(&wholes).rev() {
        value = match known_index(&b, step) {
            Some(index) => b.with_part(whole, index, value),
            None => {
                let (ty, index) = (b.ty(whole), b.src(step, 1));
                b.alu_as(AluOp::InsertDynamic, ty, &[whole, value, index])
            }
        };
    }
    value
}
