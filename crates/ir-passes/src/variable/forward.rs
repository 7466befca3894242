//! Locals that are indexed dynamically, but only hold a copy of something.
//!
//! One that is filled a part at a time is filled by one store instead. One that only ever holds a
//! constant becomes a private table, and one that only holds what a load found in a uniform buffer
//! is read from there.

use hashbrown::HashMap;
use ir_builder::{Builder, Progress};
use ir_core::intrinsics::{Load, Store, WriteMask};
use ir_core::{AluOp, Flags, Inst, Mode, Op, Qualifiers, Shader, Traits, Type, Value, Values};

use super::survey::{Survey, Use, UseKind};
use crate::analysis::parts::known_index;

/// The most stores that become one.
const MAX_GATHERED: usize = 16_384;
/// How many instructions for each of those stores are searched for control flow.
const MAX_GAP: usize = 32;

/// Forwards what it can. The survey is out of date afterwards, if there is progress.
pub(super) fn forward_copies(shader: &mut Shader, survey: &Survey) -> Progress {
    let in_memory = |local: usize| survey.locals[local].dynamic && !survey.locals[local].escapes;
    if !(0..survey.locals.len()).any(in_memory) {
        return Progress::Unchanged;
    }
    let mut uses: Vec<Use> = survey
        .uses
        .iter()
        .copied()
        .filter(|it| in_memory(it.local))
        .collect();
    uses.sort_by_key(|it| it.local);
    let (mut progress, mut tables) = (Progress::Unchanged, HashMap::new());
    for uses in uses.chunk_by(|a, b| a.local == b.local) {
        let local = survey.locals[uses[0].local];
        let store = uses.iter().find(|it| it.kind == UseKind::Store);
        let initializer = shader.srcs(local.pointer).next();
        let contents = match (initializer, store) {
            (Some(value), None) => Some(value),
            (None, Some(store)) if local.stores == 2 && !local.partly_written => {
                Some(shader.src(store.inst, 1))
            }
            _ => None,
        };
        let changed = match (contents, store) {
            (Some(value), _) if shader.is_global(value) && shader.op(value) != Op::Undef => {
                let table = *tables
                    .entry(value)
                    .or_insert_with(|| add_table(shader, local.pointer, value));
                redirect(shader, uses, table, &[]);
                true
            }
            (Some(value), Some(store)) => {
                let mut loads = uses.iter().filter(|it| it.kind == UseKind::Load);
                loads.all(|it| survey.regions.dominates(shader, store.point, it.point))
                    && read_from_source(shader, uses, value)
            }
            _ => initializer.is_none() && gather_stores(shader, local.pointer, uses),
        };
        progress |= changed.into();
    }
    progress
}

fn add_table(shader: &mut Shader, local: Value, contents: Value) -> Value {
    let name = if let Op::Local(name) = shader.op(local) {
        name
    } else {
        Default::default()
    };
    let table = shader.add_variable(name, Mode::Private, shader.ty(contents));
    shader[table].initializer = Some(contents);
    shader[table].attrs.qualifiers =
        Qualifiers::ALIASED_POINTER.when(shader.flags(local).contains(Flags::ALIASED_POINTER));
    shader[table].pointer()
}

/// Redirects the loads of a local that holds `value`, if that is in memory that never changes.
fn read_from_source(shader: &mut Shader, uses: &[Use], mut value: Value) -> bool {
    let mut parts = Vec::new();
    loop {
        match shader.op(value) {
            Op::Extract(index) => parts.insert(0, index),
            Op::Alu(AluOp::CopyLogical) => {}
            _ => break,
        }
        value = shader.src(value, 0);
    }
    let Some(load) = shader.intrinsic::<Load>(value) else {
        return false;
    };
    // Indexing descriptors or inputs dynamically can need more of the device than the copy did, and
    // a push constant takes only indices that are dynamically uniform.
    let suits = shader.mode(load.pointer) == Some(Mode::Ubo)
        && shader.effects(value).has(Traits::CAN_REORDER)
        && !shader.flags(value).contains(Flags::NON_UNIFORM)
        && shader
            .as_variable(load.pointer)
            .is_none_or(|it| shader.as_array(shader[it].ty()).is_none());
    // Types that are not numeric may differ in layout.
    let mut loads = uses.iter().filter(|it| it.kind == UseKind::Load);
    let forwards = suits
        && loads.all(|load| {
            shader.ty(load.inst).is_numeric() && !picks_column(shader, shader.src(load.inst, 0))
        });
    if forwards {
        redirect(shader, uses, load.pointer, &parts);
    }
    forwards
}

/// Whether `pointer` picks a column at run time. naga cannot do that in a row-major matrix.
fn picks_column(shader: &Shader, pointer: Value) -> bool {
    shader.deref_path(pointer).steps.iter().any(|&step| {
        let whole = shader.pointee(shader.src(step, 0));
        whole.is_some_and(Type::is_matrix) && shader.step_index(step).is_none()
    })
}

/// Makes each load of a local read that part of `source` instead, and removes the local.
fn redirect(shader: &mut Shader, uses: &[Use], source: Value, parts: &[u32]) {
    for it in uses.iter().filter(|it| it.kind == UseKind::Load) {
        let mut b = Builder::replacing(shader, it.inst);
        let mut pointer = parts
            .iter()
            .fold(source, |pointer, &index| b.part(pointer, index));
        for &step in &b.deref_path(b.src(it.inst, 0)).steps {
            pointer = match (b.op(step), b.srcs(step).nth(1)) {
                (Op::Member(index), _) => b.part(pointer, index),
                (_, index) => b.element(pointer, index.expect("an element has an index")),
            };
        }
        b.set_src(it.inst, 0, pointer);
    }
    uses.iter()
        .filter(|it| it.kind != UseKind::Load)
        .for_each(|it| shader.remove(it.inst));
}

/// A stored value, with the constant path to its place.
type Piece = (smallvec::SmallVec<[u32; 4]>, Value);

/// Makes one store of the run of stores that first fills a local.
fn gather_stores(shader: &mut Shader, local: Value, uses: &[Use]) -> bool {
    let accesses = uses
        .iter()
        .filter(|it| matches!(it.kind, UseKind::Load | UseKind::Store));
    let mut accesses = accesses.peekable();
    let region = uses[0].point.region;
    let first_region = accesses.peek().map(|it| it.point.region);
    let (mut pieces, mut stores) = (Vec::<Piece>::new(), Vec::<Inst>::new());
    for it in accesses
        .take_while(|it| Some(it.point.region) == first_region)
        .take(MAX_GATHERED)
    {
        let Some(Store {
            pointer,
            value,
            mask: WriteMask::ALL,
            ..
        }) = shader.intrinsic(it.inst)
        else {
            break;
        };
        let steps = shader.deref_path(pointer).steps;
        let path = steps
            .iter()
            .map(|&step| known_index(shader, step))
            .collect::<Option<_>>();
        match path {
            Some(path)
                if pieces
                    .first()
                    .is_none_or(|first| first.0.len() == steps.len()) =>
            {
                pieces.push((path, value));
            }
            _ => break,
        }
        stores.push(it.inst);
    }
    // The sort is stable, so of two stores to one place the later comes last.
    pieces.sort_by(|a, b| a.0.cmp(&b.0));
    let ty = shader.pointee(local).expect("a local is a deref");
    let [_, .., last] = stores[..] else {
        return false;
    };
    // A variable that outlives the region shows the stores before an early exit from it.
    let own_region = first_region == Some(region);
    let mut between = shader.range(stores[0], last).take(MAX_GAP * stores.len());
    let runs_through =
        own_region || between.find(|&it| it == last || shader.op(it).is_control()) == Some(last);
    if pieces[0].0.is_empty() || !runs_through || !is_filled(shader, ty, &pieces, 0, own_region) {
        return false;
    }
    let mut b = Builder::at(shader, last);
    let whole = assemble(&mut b, ty, &pieces, 0);
    b.store(local, whole);
    stores.iter().for_each(|&store| shader.remove(store));
    true
}

/// Whether `pieces` fill a `ty`: all of it, or with `gaps` at least half at each level.
fn is_filled(shader: &Shader, ty: Type, pieces: &[Piece], depth: usize, gaps: bool) -> bool {
    if depth == pieces[0].0.len() {
        return true;
    }
    let groups = || pieces.chunk_by(|a, b| a.0[depth] == b.0[depth]);
    let count = shader
        .part_count(ty)
        .map_or(usize::MAX, |count| count as usize);
    groups().count() * (1 + usize::from(gaps)) >= count
        && groups().all(|group| {
            let part = shader.part_type(ty, group[0].0[depth]);
            part.is_some_and(|part| is_filled(shader, part, group, depth + 1, gaps))
        })
}

fn assemble(b: &mut Builder<'_>, ty: Type, mut pieces: &[Piece], depth: usize) -> Value {
    match pieces.last() {
        None => return b.undef(ty),
        Some((path, value)) if path.len() == depth => return *value,
        Some(_) => {}
    }
    let parts = (0..b.part_count(ty).unwrap_or(0)).filter_map(|index| {
        let (group, rest) = pieces.split_at(pieces.partition_point(|it| it.0[depth] == index));
        pieces = rest;
        Some(assemble(b, b.part_type(ty, index)?, group, depth + 1))
    });
    let parts: Values = parts.collect();
    b.construct(ty, &parts)
}
