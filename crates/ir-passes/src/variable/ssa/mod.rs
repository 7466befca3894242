//! Turning locals into values: SSA construction.
//!
//! ```text
//! %x = local
//! store %x, 1                      %v = if %c {
//! if %c {                            yield 2
//!   store %x, 2            =>      } else {
//! }                                  yield 1
//! %v = load %x                     }
//! ```
//!
//! The uses of a local are rewritten in program order. Its declaration and each store to it is a
//! *definition*, which gives the whole variable a value. A store to a part is an insert into the
//! value before it. Each load asks [`reaching`] which definition gets there. Where several may, the
//! answer is a label, which then gets a parameter. Once all definitions have their values, each jump
//! to such a label gets the value that reaches that jump, and that may call for more parameters.
//!
//! So nothing is made for a variable where it is dead, and a construct that does not write it is
//! passed in one step. This is the on-demand construction of Braun et al., "Simple and Efficient
//! Construction of Static Single Assignment Form", on a tree, and with every store known in advance.
//!
//! It is sound because the survey has seen every access to a local whose address does not escape,
//! and because no other invocation can see a local.

mod budget;
mod parts;
mod reaching;

use std::ops::Range;

use hashbrown::HashMap;
use ir_builder::Progress;
use ir_core::intrinsics::Store;
use ir_core::{Flags, Label, Op, Shader, Value};

use self::reaching::{Definition, Origin};
use super::split::is_splittable;
use super::survey::{Local, Survey, Use, UseKind};
use crate::analysis::handles::Handles;
use crate::analysis::regions::Point;
use crate::debug::Declarations;
use crate::edit::replace_value;

/// Promotes the locals of `survey` that can be. The survey still holds for the others.
pub(super) fn promote(shader: &mut Shader, survey: &Survey, chooses_handles: bool) -> Progress {
    let mut promotion = Promotion::new(shader, survey, chooses_handles);
    if promotion.definitions.is_empty() {
        return Progress::Unchanged;
    }
    if !budget::is_surely_cheap(shader, survey) {
        for local in budget::unaffordable_locals(shader, &promotion) {
            promotion.locals[local] = None;
        }
        if promotion.locals.iter().all(Option::is_none) {
            return Progress::Unchanged;
        }
    }
    for usage in &survey.uses {
        if promotion.locals[usage.local].is_some() {
            promotion.rewrite(shader, usage);
        }
    }
    promotion.pass_arguments(shader);
    Progress::Changed
}

fn can_promote(shader: &Shader, local: &Local) -> bool {
    if local.escapes || local.dynamic || shader.is_removed(local.pointer) {
        return false;
    }
    // Each store to a part makes a new value of the whole, which is too dear for a large aggregate.
    let ty = local.ty(shader);
    !local.partly_written || ty.is_numeric() || is_splittable(shader, ty)
}

/// For each local, whether it holds a handle that may depend on control flow. As a value, that would
/// need a parameter, which SPIR-V does not allow. It is empty if no local holds a handle.
///
/// No parameter is needed if all stores are in one region, and the first dominates every load.
fn find_chosen_handles(shader: &Shader, survey: &Survey) -> Vec<bool> {
    let mut handles = Handles::default();
    let mut holds_handle = |local: &Local| handles.are_in(shader, local.ty(shader));
    if !survey.locals.iter().any(&mut holds_handle) {
        return Vec::new();
    }
    let mut first_stores = vec![None::<Point>; survey.locals.len()];
    let mut is_chosen = vec![false; survey.locals.len()];
    for usage in &survey.uses {
        if !holds_handle(&survey.locals[usage.local]) {
            continue;
        }
        let first_store = &mut first_stores[usage.local];
        is_chosen[usage.local] |= match usage.kind {
            UseKind::Store => first_store.get_or_insert(usage.point).region != usage.point.region,
            UseKind::Load => match *first_store {
                Some(store) => !survey.regions.dominates(shader, store, usage.point),
                None => true,
            },
            UseKind::Declaration | UseKind::Step => false,
        };
    }
    is_chosen
}

/// A local that is being turned into values.
struct PromotedLocal {
    /// Where its definitions are in [`Promotion::definitions`].
    definitions: Range<usize>,
    /// The first of those that has no value yet.
    next_definition: usize,
    /// Its value at the latest load or store. A next one in the same region needs no search.
    latest: Option<ValueInRegion>,
}

#[derive(Clone, Copy)]
struct ValueInRegion {
    region: Label,
    value: Value,
}

/// Which parameter: the one of `label` that carries the local at position `local`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct ParamKey {
    label: Label,
    local: usize,
}

struct Promotion<'s> {
    survey: &'s Survey,
    /// For each of the survey's locals, unless it stays in memory.
    locals: Vec<Option<PromotedLocal>>,
    /// Grouped by local, and then in program order.
    definitions: Vec<Definition>,
    params: HashMap<ParamKey, Value>,
    /// The keys of `params` in the order that they were added, which is that of their arguments.
    param_order: Vec<ParamKey>,
    /// The source's variables, if the shader has debug information.
    declarations: Option<Box<Declarations>>,
}

impl<'s> Promotion<'s> {
    fn new(shader: &Shader, survey: &'s Survey, chooses_handles: bool) -> Self {
        let chosen_handles = if chooses_handles {
            Vec::new()
        } else {
            find_chosen_handles(shader, survey)
        };
        let mut locals = Vec::with_capacity(survey.locals.len());
        let mut definition_count = 0;
        for (position, local) in survey.locals.iter().enumerate() {
            if !can_promote(shader, local) || chosen_handles.get(position) == Some(&true) {
                locals.push(None);
                continue;
            }
            locals.push(Some(PromotedLocal {
                definitions: definition_count..definition_count,
                next_definition: definition_count,
                latest: None,
            }));
            // The declaration is a definition too.
            definition_count += 1 + local.stores as usize;
        }

        // Each local's range grows into the room that was left for it.
        let mut definitions = Vec::new();
        for usage in &survey.uses {
            if let UseKind::Declaration | UseKind::Store = usage.kind
                && let Some(local) = &mut locals[usage.local]
            {
                let definition = Definition {
                    point: usage.point,
                    value: None,
                };
                // The first definition serves as the filler, which the rest overwrite.
                definitions.resize(definition_count, definition);
                definitions[local.definitions.end] = definition;
                local.definitions.end += 1;
            }
        }
        Self {
            survey,
            locals,
            definitions,
            params: HashMap::new(),
            param_order: Vec::new(),
            declarations: Declarations::find(shader),
        }
    }

    #[inline]
    fn local_mut(&mut self, local: usize) -> &mut PromotedLocal {
        self.locals[local].as_mut().expect("a promoted local")
    }

    /// The definitions of a promoted local, in program order.
    #[inline]
    fn definitions_of(&self, local: usize) -> &[Definition] {
        let local = self.locals[local].as_ref().expect("a promoted local");
        &self.definitions[local.definitions.clone()]
    }

    /// Removes one use of a promoted local.
    fn rewrite(&mut self, shader: &mut Shader, usage: &Use) {
        let local = &self.survey.locals[usage.local];
        let inst = usage.inst;
        match usage.kind {
            // The loads and stores that follow can still read the path from the removed step.
            UseKind::Step => shader.remove(inst),
            UseKind::Load => {
                let mut value = self.value_before(shader, usage);
                if shader.src(inst, 0) != local.pointer {
                    value = parts::loaded_part(shader, inst, value);
                }
                replace_value(shader, inst.value(), value);
            }
            UseKind::Declaration => {
                let value = match local.initializer(shader) {
                    Some(initializer) => initializer,
                    None => shader.undef(local.ty(shader)),
                };
                self.define(shader, usage, value);
            }
            UseKind::Store => {
                let store: Store = shader.intrinsic(inst).expect("the survey found a store");
                let value = if local.is_overwritten_by(store) {
                    store.value
                } else {
                    let old = self.value_before(shader, usage);
                    parts::with_stored_part(shader, inst, store, local.pointer, old)
                };
                self.define(shader, usage, value);
            }
        }
    }

    /// Removes a declaration or a store, after which its local has `value`.
    #[inline]
    fn define(&mut self, shader: &mut Shader, usage: &Use, value: Value) {
        if let Some(declarations) = &self.declarations
            && (usage.kind == UseKind::Store || shader.op(value) != Op::Undef)
        {
            let local = self.survey.locals[usage.local].pointer;
            declarations.assign(shader, local, usage.inst, value);
        }
        shader.remove(usage.inst);
        let region = usage.point.region;
        let local = self.local_mut(usage.local);
        let position = local.next_definition;
        debug_assert!(local.definitions.contains(&position));
        local.next_definition += 1;
        local.latest = Some(ValueInRegion { region, value });
        self.definitions[position].value = Some(value);
    }

    /// The local's value just before `usage`, which the rewrite has reached.
    #[inline]
    fn value_before(&mut self, shader: &mut Shader, usage: &Use) -> Value {
        let region = usage.point.region;
        if let Some(latest) = self.local_mut(usage.local).latest
            && latest.region == region
        {
            return latest.value;
        }
        let value = self.value_at(shader, usage.local, usage.point);
        self.local_mut(usage.local).latest = Some(ValueInRegion { region, value });
        value
    }

    fn value_at(&mut self, shader: &mut Shader, local: usize, point: Point) -> Value {
        let definitions = self.definitions_of(local);
        let regions = &self.survey.regions;
        match reaching::find_origin(shader, regions, definitions, point, &mut 0) {
            Origin::Definition(position) => definitions[position]
                .value
                .expect("a definition that reaches a point comes before it"),
            Origin::Param(label) => self.param(shader, ParamKey { label, local }),
        }
    }

    /// The parameter for `key`, which is added if it is new.
    fn param(&mut self, shader: &mut Shader, key: ParamKey) -> Value {
        *self.params.entry(key).or_insert_with(|| {
            let local = &self.survey.locals[key.local];
            let param = shader.add_param(key.label, local.ty(shader));
            let flags = shader.flags(local.pointer) & (Flags::RELAXED | Flags::NON_UNIFORM);
            shader.set_flags(param, flags);
            if let Some(declarations) = &self.declarations {
                declarations.meet(shader, local.pointer, param);
            }
            self.param_order.push(key);
            param
        })
    }

    /// Gives each jump its arguments. Finding those may add parameters, which are done in turn.
    fn pass_arguments(&mut self, shader: &mut Shader) {
        let regions = &self.survey.regions;
        let mut done = 0;
        while let Some(&ParamKey { label, local }) = self.param_order.get(done) {
            done += 1;
            for edge in reaching::edges_to(shader, regions, label) {
                let argument = self.value_at(shader, local, edge.point);
                shader.push_src(edge.inst, argument);
            }
        }
    }
}
