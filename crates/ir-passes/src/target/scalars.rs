//! Splits vectors, matrices, arrays and structs into scalars.
//!
//! Each result becomes a `construct` of scalars, which the extracts of its users see through. Once
//! dead code is gone, composites are left only as the sources and results of intrinsics.
//!
//! A construct for each insert into a long array, or for each use of a long parameter, would take
//! quadratic space. So such an insert is only recorded, and becomes a construct at the end if something
//! needs it whole. Such a parameter is put together once for each region that can use it.

use hashbrown::HashMap;
use ir_builder::{Builder, PassError, Progress, fold};
use ir_core::{AluOp, Flags, Inst, Label, Op, Scalar, Shader, Table, Type, Value, Values};

use super::AluSet;
use super::carried::{MOST_SHORT_PARTS, carry_changed_parts, is_long};
use crate::analysis::inserts::Inserts;
use crate::growth::Growth;

/// The most scalars in a value that is selected, converted or carried by a jump.
const MAX_SCALARS: u32 = 1 << 14;
const WORDS: Type = Type::vector(Scalar::U32, 2);

/// Leaves only component-wise operations on scalars, and the 16-bit pairs that `set` has. Label
/// parameters are split too; 64-bit ones into words, unless `set` can select at that width.
#[tracing::instrument(level = "debug", skip_all)]
pub fn lower_to_scalars(shader: &mut Shader, set: &AluSet) -> Result<Progress, PassError> {
    let growth = Growth::from(shader);
    let mut insts: Vec<_> = shader.all_insts().collect();
    let mut progress = Progress::Unchanged;
    if insts.iter().any(|&inst| is_long_insert(shader, inst)) {
        progress = carry_changed_parts(shader, &insts, growth)?;
        insts = shader.all_insts().collect();
    }
    let mut splitter = Splitter {
        set,
        pairs: set.has_pairs(),
        pieces: Table::new(),
        long_params: HashMap::new(),
        assembled: HashMap::new(),
        inserts: Inserts::default(),
    };
    for inst in insts {
        progress |= splitter
            .visit(&mut Builder::replacing(shader, inst), inst)?
            .into();
        growth.check(shader)?;
    }
    if !splitter.inserts.is_empty() {
        replace_long_inserts(shader, &splitter.inserts, growth)?;
    }
    Ok(progress)
}

fn is_long_insert(shader: &Shader, inst: Inst) -> bool {
    matches!(shader.op(inst), Op::Insert(_)) && is_long(shader, shader.ty(inst))
}

/// Turns each of `inserts` that an instruction needs whole into a construct, and drops the others.
fn replace_long_inserts(
    shader: &mut Shader,
    inserts: &Inserts,
    growth: Growth,
) -> Result<(), PassError> {
    let mut is_needed = Table::<Value, bool>::with_bound(shader.inst_bound());
    for inst in shader.all_insts().collect::<Vec<_>>().into_iter().rev() {
        let value = inst.value();
        let ty = shader.ty(inst);
        if inserts.contains(value) {
            if !is_needed[value] {
                // Its only users are constructs that are dead themselves.
                let undef = shader.undef(ty);
                shader.replace(value, undef);
                continue;
            }
            let count = shader.part_count(ty).expect("a long aggregate");
            PassError::check_limit("parts in one value", count, MAX_SCALARS)?;
            let mut b = Builder::replacing(shader, inst);
            let parts: Values = (0..count)
                .map(|index| inserts.part(&mut b, value, index))
                .collect();
            shader.set_op(inst, Op::Construct);
            shader.set_srcs(inst, &parts);
            growth.check(shader)?;
        }
        if shader.op(inst) != Op::Construct || is_needed[value] {
            shader.srcs(inst).for_each(|src| is_needed[src] = true);
        }
    }
    Ok(())
}

struct Splitter<'a> {
    set: &'a AluSet,
    pairs: bool,
    /// The parameters that stand for each one that was split. It is put together again at each
    /// use, since no one place is in scope for both a loop's body and its continue part.
    pieces: Table<Value, Option<Box<[Value]>>>,
    /// The long parameters of each label that have been split.
    long_params: HashMap<Label, Vec<Value>>,
    /// Each of those, as it was put together at the start of the current region.
    assembled: HashMap<Value, Value>,
    /// The inserts into long aggregates, which stay until the end.
    inserts: Inserts,
}

impl Splitter<'_> {
    fn visit(&mut self, b: &mut Builder<'_>, inst: Inst) -> Result<bool, PassError> {
        let op = b.op(inst);
        if let Op::Case(label) = op {
            let switch = b.marker(b.head(label));
            b.move_before(switch);
        }
        for at in 0..b.srcs(inst).len() {
            let src = b.src(inst, at);
            if let Some(pieces) = &self.pieces[src] {
                let ty = b.ty(src);
                let whole = match self.assembled.get(&src) {
                    Some(&whole) => whole,
                    None => self.assemble(b, ty, &mut pieces.iter().copied()),
                };
                b.set_src(inst, at, whole);
            }
        }
        if op.is_control() {
            let passes = matches!(op, Op::Jump(_) | Op::Loop(_) | Op::Case(_));
            let split = passes && self.split_arguments(b, inst)?;
            let Some(label) = op.label() else {
                return Ok(split);
            };
            let has_split_params = self.split_params(b, label)?;
            self.assemble_long_params(b, label, inst);
            if op == Op::Continue(label) {
                let head = b.head(label);
                self.assemble_long_params(b, head, inst);
            }
            return Ok(split || has_split_params);
        }
        if is_long_insert(b, inst) {
            self.inserts.record(b, inst.value());
            return Ok(true);
        }
        let Some(value) = self.lower(b, op, b.ty(inst))? else {
            return Ok(false);
        };
        b.replace(inst.value(), value);
        Ok(true)
    }

    /// Puts the long parameters of `label` together, just after `marker`.
    fn assemble_long_params(&mut self, shader: &mut Shader, label: Label, marker: Inst) {
        for &param in self.long_params.get(&label).into_iter().flatten() {
            let pieces = self.pieces[param]
                .as_ref()
                .expect("a parameter that was split");
            let ty = shader.ty(param);
            let mut b = Builder::following(shader, marker);
            let whole = self.assemble(&mut b, ty, &mut pieces.iter().copied());
            self.assembled.insert(param, whole);
        }
    }

    fn lower(&self, b: &mut Builder<'_>, op: Op, ty: Type) -> Result<Option<Value>, PassError> {
        let srcs: Values = b.srcs(b.current()).collect();
        Ok(Some(match op {
            Op::Extract(index) if self.inserts.contains(srcs[0]) => {
                self.inserts.part(b, srcs[0], index)
            }
            Op::Extract(_) => return Ok(fold(b, op, ty, &srcs)),
            Op::Construct if ty.is_vector() && srcs.len() < ty.components() as usize => {
                let scalars: Values = srcs
                    .iter()
                    .flat_map(|&s| b.components(s).to_vec())
                    .collect();
                b.vector(&scalars)
            }
            Op::Insert(index) if let Some(count) = b.part_count(ty) => {
                let part = |at| {
                    if at == index {
                        srcs[1]
                    } else {
                        b.extract(srcs[0], at)
                    }
                };
                let parts: Values = (0..count).map(part).collect();
                b.construct(ty, &parts)
            }
            Op::Shuffle(lanes) => {
                let first = b.ty(srcs[0]).components();
                let pick = |lane| match lanes.get(lane) {
                    Some(at) if at < first => b.extract(srcs[0], at),
                    Some(at) => b.extract(srcs[1], at - first),
                    None => b.undef(ty.with_components(1)),
                };
                let scalars: Values = (0..ty.components()).map(pick).collect();
                b.vector(&scalars)
            }
            Op::Alu(op @ (AluOp::Select | AluOp::CopyLogical)) if !ty.is_numeric() => {
                if b.part_count(ty).is_none() {
                    return Ok(None);
                }
                let mut pieces = self.take_apart(b, srcs[srcs.len() - 1])?;
                if op == AluOp::Select {
                    for (piece, &chosen) in pieces.iter_mut().zip(&self.take_apart(b, srcs[1])?) {
                        *piece = scalar_select(b, srcs[0], chosen, *piece);
                    }
                }
                self.assemble(b, ty, &mut pieces.iter().copied())
            }
            Op::Alu(op) => return Ok(self.lower_arithmetic(b, op, ty, &srcs)),
            _ => return Ok(None),
        }))
    }

    fn lower_arithmetic(
        &self,
        b: &mut Builder<'_>,
        op: AluOp,
        ty: Type,
        srcs: &[Value],
    ) -> Option<Value> {
        let types: arrayvec::ArrayVec<Type, 4> = srcs.iter().map(|&src| b.ty(src)).collect();
        if (ty.is_scalar() && op.is_componentwise()) || self.set.allows(op, ty, &types) {
            return None;
        }
        if op == AluOp::Bitcast && ty.bits() + types[0].bits() == 32 + 64 {
            let (from, to) = (64 / types[0].bits(), ty.with_components(64 / ty.bits()));
            let mut scalars = Values::new();
            for group in b.components(srcs[0]).chunks(from as usize) {
                let group = b.vector(group);
                let cast = b.bitcast(group, to);
                scalars.extend(b.components(cast).iter().copied());
            }
            return Some(b.vector(&scalars));
        }
        let pair_types: arrayvec::ArrayVec<_, 4> =
            types.iter().map(|ty| ty.with_components(2)).collect();
        let paired = ty.is_vector() && op.is_componentwise();
        if !paired || !self.set.allows(op, ty.with_components(2), &pair_types) {
            return Some(b.scalarized(op, ty, srcs));
        }
        let (lanes, mut scalars) = (srcs.iter().map(|&src| b.components(src)), Values::new());
        let lanes: Vec<Values> = lanes.collect();
        for first in (0..ty.components() as usize).step_by(2) {
            let range = first..(first + 2).min(ty.components() as usize);
            let pair: Values = lanes
                .iter()
                .map(|src| b.vector(&src[range.clone()]))
                .collect();
            let result = b.alu_as(op, ty.with_components(range.len() as u32), &pair);
            scalars.extend(b.components(result).iter().copied());
        }
        Some(b.vector(&scalars))
    }

    fn shape(&self, shader: &Shader, ty: Type) -> Shape {
        match shader.part_count(ty) {
            Some(2) if self.pairs && ty.is_vector() && ty.bits() == 16 => Shape::Whole,
            Some(count) => Shape::Parts(count),
            None if ty.bits() == 64 && !self.set.has(AluOp::Select, 64) => Shape::Words,
            None => Shape::Whole,
        }
    }

    /// The types of the pieces of `ty`. Empty structs count too, which bounds the walk.
    fn piece_types(&self, shader: &Shader, ty: Type) -> Result<Vec<Type>, PassError> {
        let (mut pending, mut pieces, mut seen) = (vec![ty], Vec::new(), 0u64);
        while let Some(ty) = pending.pop() {
            match self.shape(shader, ty) {
                Shape::Whole => pieces.push(ty),
                Shape::Words => pieces.extend([Type::U32; 2]),
                Shape::Parts(count) => {
                    seen += u64::from(count);
                    PassError::check_limit("parts in one value", seen, MAX_SCALARS)?;
                    pending.extend((0..count).rev().filter_map(|at| shader.part_type(ty, at)));
                }
            }
        }
        Ok(pieces)
    }

    fn take_apart(&self, b: &mut Builder<'_>, value: Value) -> Result<Values, PassError> {
        self.piece_types(b, b.ty(value))?;
        let (mut pending, mut pieces) = (vec![value], Values::new());
        while let Some(value) = pending.pop() {
            match self.shape(b, b.ty(value)) {
                Shape::Whole => pieces.push(value),
                Shape::Words => pending.push(b.bitcast(value, WORDS)),
                Shape::Parts(count) => pending.extend(
                    (0..count)
                        .rev()
                        .map(|index| self.inserts.part(b, value, index)),
                ),
            }
        }
        Ok(pieces)
    }

    fn assemble(
        &self,
        b: &mut Builder<'_>,
        ty: Type,
        pieces: &mut dyn Iterator<Item = Value>,
    ) -> Value {
        match self.shape(b, ty) {
            Shape::Whole => pieces.next().expect("a value for each piece"),
            Shape::Words => {
                let words = self.assemble(b, WORDS, pieces);
                b.bitcast(words, ty)
            }
            Shape::Parts(count) => {
                let types: Vec<_> = (0..count).filter_map(|at| b.part_type(ty, at)).collect();
                let parts: Values = types
                    .iter()
                    .map(|&ty| self.assemble(b, ty, pieces))
                    .collect();
                b.construct(ty, &parts)
            }
        }
    }

    /// The pieces follow the arguments that stay whole, as [`Self::split_params`] has them.
    fn split_arguments(&self, b: &mut Builder<'_>, inst: Inst) -> Result<bool, PassError> {
        let (mut kept, split): (Vec<_>, Vec<_>) = b
            .srcs(inst)
            .partition(|&src| self.shape(b, b.ty(src)) == Shape::Whole);
        for &argument in &split {
            kept.extend(&self.take_apart(b, argument)?);
        }
        b.set_srcs(inst, &kept);
        Ok(!split.is_empty())
    }

    fn split_params(&mut self, b: &mut Builder<'_>, label: Label) -> Result<bool, PassError> {
        let old = Values::from(b.params(label));
        if old
            .iter()
            .all(|&param| self.shape(b, b.ty(param)) == Shape::Whole)
        {
            return Ok(false);
        }
        for &param in &old {
            if self.shape(b, b.ty(param)) != Shape::Whole {
                let flags = b.flags(param) & Flags::INHERITED;
                let types = self.piece_types(b, b.ty(param))?;
                let pieces: Box<[_]> = types.iter().map(|&ty| b.add_param(label, ty)).collect();
                pieces.iter().for_each(|&piece| b.set_flags(piece, flags));
                if !b.ty(param).is_numeric() && pieces.len() > MOST_SHORT_PARTS as usize {
                    self.long_params.entry(label).or_default().push(param);
                }
                self.pieces[param] = Some(pieces);
            }
        }
        let marker = b.marker(label);
        let arguments: Values = b.srcs(marker).collect();
        b.retain_params(label, |at| {
            old.get(at).is_none_or(|&p| self.pieces[p].is_none())
        });
        b.set_srcs(marker, &arguments);
        Ok(true)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Shape {
    Whole,
    /// A 64-bit scalar that travels as two words.
    Words,
    Parts(u32),
}

fn scalar_select(b: &mut Builder<'_>, condition: Value, if_true: Value, if_false: Value) -> Value {
    match b.ty(if_true) {
        pair if pair.is_vector() => {
            b.scalarized(AluOp::Select, pair, &[condition, if_true, if_false])
        }
        _ => b.select(condition, if_true, if_false),
    }
}
