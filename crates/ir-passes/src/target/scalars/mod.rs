//! Splits vectors, matrices, arrays and structs into scalars.
//!
//! NVIDIA, Adreno, Intel and AMD GPUs are scalar: an instruction computes one component, for many
//! invocations at once. The exception is a pair of 16-bit values in one register, which an
//! [`AluSet`] can ask to keep.
//!
//! ```text
//! %v: f32x2 = fadd %a, %b    =>    %x: f32 = fadd %a.x, %b.x
//! %w: f32 = extract %v, 1          %y: f32 = fadd %a.y, %b.y
//!                                  %v: f32x2 = construct %x, %y     ; %w is %y
//! ```
//!
//! Each result is replaced by a `construct` of the same type, so the shader is valid at every step,
//! and the extracts of its users fold through that. Once dead code is gone, composites are left only
//! as the sources and results of intrinsics. A label's parameter becomes one for each of its
//! [`pieces`].
//!
//! For a [`long`] array or struct, a construct at every insert or use would take quadratic space.
//! So an insert into one is only recorded, and becomes a construct at the end if something needs it
//! whole. A long parameter is put together once for each region that can use it.

mod arithmetic;
mod changed_parts;
mod long;
mod pieces;

use hashbrown::HashMap;
use ir_builder::{Builder, PassError, Progress, fold};
use ir_core::{AluOp, Flags, Inst, Label, Op, Shader, Table, Type, Value, Values};

use self::arithmetic::{select_piece, split_arithmetic};
use self::changed_parts::carry_changed_parts;
use self::long::{MAX_SHORT_PARTS, is_long_insert, replace_long_inserts};
use self::pieces::Pieces;
use super::AluSet;
use crate::analysis::inserts::Inserts;
use crate::growth::Growth;

/// The most parts in a value that is selected, converted or carried by a jump.
const MAX_PARTS: u32 = 1 << 14;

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
        pieces: Pieces::for_target(set),
        split_params: Table::new(),
        long_params: HashMap::new(),
        assembled: HashMap::new(),
        long_inserts: Inserts::default(),
    };
    for inst in insts {
        progress |= splitter.visit(&mut Builder::replacing(shader, inst), inst)?;
        growth.check(shader)?;
    }
    if !splitter.long_inserts.is_empty() {
        replace_long_inserts(shader, &splitter.long_inserts, growth)?;
    }
    Ok(progress)
}

struct Splitter<'a> {
    set: &'a AluSet,
    pieces: Pieces,
    /// The new parameters that stand for each one that was split. It is put together again at each
    /// use, since no one place is in scope for both a loop's body and its continue part.
    split_params: Table<Value, Option<Box<[Value]>>>,
    /// The long parameters of each label that have been split.
    long_params: HashMap<Label, Vec<Value>>,
    /// Each of those, as it was put together at the start of the current region.
    assembled: HashMap<Value, Value>,
    /// The inserts into long aggregates, which stay until the end.
    long_inserts: Inserts,
}

impl Splitter<'_> {
    fn visit(&mut self, b: &mut Builder<'_>, inst: Inst) -> Result<Progress, PassError> {
        let op = b.op(inst);
        // Nothing may stand between a switch and its cases.
        if let Op::Case(label) = op {
            let switch = b.marker(b.head(label));
            b.move_before(switch);
        }
        self.replace_split_sources(b, inst);
        if op.is_control() {
            return self.visit_control(b, inst, op);
        }
        if is_long_insert(b, inst) {
            self.long_inserts.record(b, inst.value());
            return Ok(Progress::Changed);
        }
        let Some(value) = self.split_result(b, op, b.ty(inst))? else {
            return Ok(Progress::Unchanged);
        };
        b.replace(inst.value(), value);
        Ok(Progress::Changed)
    }

    /// Gives `inst` a construct of the new parameters in place of each one that was split.
    fn replace_split_sources(&self, b: &mut Builder<'_>, inst: Inst) {
        for position in 0..b.srcs(inst).len() {
            let src = b.src(inst, position);
            let Some(new_params) = &self.split_params[src] else {
                continue;
            };
            let whole = match self.assembled.get(&src) {
                Some(&whole) => whole,
                None => self.pieces.assemble(b, b.ty(src), new_params),
            };
            b.set_src(inst, position, whole);
        }
    }

    fn visit_control(
        &mut self,
        b: &mut Builder<'_>,
        inst: Inst,
        op: Op,
    ) -> Result<Progress, PassError> {
        let mut progress = Progress::Unchanged;
        if matches!(op, Op::Jump(_) | Op::Loop(_) | Op::Case(_)) {
            progress |= self.split_arguments(b, inst)?;
        }
        if let Some(label) = op.label() {
            progress |= self.split_params_of(b, label)?;
            self.assemble_long_params(b, label, inst);
            // A continue part can use its loop's parameters, but not what the body made of them.
            if op == Op::Continue(label) {
                let head = b.head(label);
                self.assemble_long_params(b, head, inst);
            }
        }
        Ok(progress)
    }

    /// The pieces follow the arguments that stay whole, as in [`Self::split_params_of`].
    fn split_arguments(&self, b: &mut Builder<'_>, inst: Inst) -> Result<Progress, PassError> {
        let stays_whole = |&src: &Value| self.pieces.is_one_piece(b, b.ty(src));
        let (mut arguments, to_split): (Vec<_>, Vec<_>) = b.srcs(inst).partition(stays_whole);
        for &argument in &to_split {
            arguments.extend(&self.pieces.take_apart(b, &self.long_inserts, argument)?);
        }
        b.set_srcs(inst, &arguments);
        Ok((!to_split.is_empty()).into())
    }

    /// Replaces each composite parameter by its pieces, at the end of the label's list.
    fn split_params_of(
        &mut self,
        b: &mut Builder<'_>,
        label: Label,
    ) -> Result<Progress, PassError> {
        let old_params = Values::from(b.params(label));
        let mut progress = Progress::Unchanged;
        for &param in &old_params {
            let ty = b.ty(param);
            if self.pieces.is_one_piece(b, ty) {
                continue;
            }
            let flags = b.flags(param) & Flags::INHERITED;
            let types = self.pieces.types(b, ty)?;
            let new_params: Box<[_]> = types.iter().map(|&ty| b.add_param(label, ty)).collect();
            for &new_param in &new_params {
                b.set_flags(new_param, flags);
            }
            if !ty.is_numeric() && new_params.len() > MAX_SHORT_PARTS as usize {
                self.long_params.entry(label).or_default().push(param);
            }
            self.split_params[param] = Some(new_params);
            progress = Progress::Changed;
        }
        if progress == Progress::Changed {
            // Dropping a parameter also drops the marker's argument, but those are split already.
            let marker = b.marker(label);
            let arguments: Values = b.srcs(marker).collect();
            b.retain_params(label, |position| match old_params.get(position) {
                Some(&old) => self.split_params[old].is_none(),
                None => true,
            });
            b.set_srcs(marker, &arguments);
        }
        Ok(progress)
    }

    /// Puts the long parameters of `label` together, just after `marker`.
    fn assemble_long_params(&mut self, shader: &mut Shader, label: Label, marker: Inst) {
        for &param in self.long_params.get(&label).into_iter().flatten() {
            let new_params = self.split_params[param]
                .as_ref()
                .expect("only parameters that were split are listed");
            let ty = shader.ty(param);
            let mut b = Builder::following(shader, marker);
            let whole = self.pieces.assemble(&mut b, ty, new_params);
            self.assembled.insert(param, whole);
        }
    }

    /// What replaces the current instruction, unless it is scalar already.
    fn split_result(
        &self,
        b: &mut Builder<'_>,
        op: Op,
        ty: Type,
    ) -> Result<Option<Value>, PassError> {
        let srcs: Values = b.srcs(b.current()).collect();
        Ok(match op {
            Op::Extract(index) if self.long_inserts.contains(srcs[0]) => {
                Some(self.long_inserts.part(b, srcs[0], index))
            }
            Op::Extract(_) => fold(b, op, ty, &srcs),
            // A vector that is made of shorter vectors.
            Op::Construct if ty.is_vector() && srcs.len() < ty.components() as usize => {
                let mut scalars = Values::new();
                for &src in &srcs {
                    scalars.extend(b.components(src).iter().copied());
                }
                Some(b.vector(&scalars))
            }
            Op::Insert(changed) if let Some(count) = b.part_count(ty) => {
                let mut parts = Values::new();
                for index in 0..count {
                    parts.push(if index == changed {
                        srcs[1]
                    } else {
                        b.extract(srcs[0], index)
                    });
                }
                Some(b.construct(ty, &parts))
            }
            Op::Shuffle(picks) => {
                let in_first = b.ty(srcs[0]).components();
                let mut scalars = Values::new();
                for component in 0..ty.components() {
                    scalars.push(match picks.get(component) {
                        Some(pick) if pick < in_first => b.extract(srcs[0], pick),
                        Some(pick) => b.extract(srcs[1], pick - in_first),
                        None => b.undef(ty.with_components(1)),
                    });
                }
                Some(b.vector(&scalars))
            }
            // A selection of handles or pointers has nothing to split.
            Op::Alu(AluOp::Select | AluOp::CopyLogical)
                if !ty.is_numeric() && b.part_count(ty).is_none() =>
            {
                None
            }
            Op::Alu(AluOp::Select) if !ty.is_numeric() => {
                let mut chosen = self.pieces.take_apart(b, &self.long_inserts, srcs[2])?;
                let if_true = self.pieces.take_apart(b, &self.long_inserts, srcs[1])?;
                for (piece, &if_true) in chosen.iter_mut().zip(&if_true) {
                    *piece = select_piece(b, srcs[0], if_true, *piece);
                }
                Some(self.pieces.assemble(b, ty, &chosen))
            }
            Op::Alu(AluOp::CopyLogical) if !ty.is_numeric() => {
                let pieces = self.pieces.take_apart(b, &self.long_inserts, srcs[0])?;
                Some(self.pieces.assemble(b, ty, &pieces))
            }
            Op::Alu(op) => split_arithmetic(b, self.set, op, ty, &srcs),
            _ => None,
        })
    }
}
