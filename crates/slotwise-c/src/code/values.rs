//! Values: instructions, parameters and constants.

use std::collections::HashMap;
use std::ffi::{CString, c_char};

use slotwise::ir_backend::LeftToDriver;
use slotwise::ir_core::{Attr, Flags, Handle, Inst, Name, Op, OpaqueOperand, Shader, Value};
use slotwise::ir_passes::analysis::selection::{Blocks, Exit, LiveRange, Liveness, UseCounts};
use slotwise::ir_passes::target::Widths;

use super::indices::IndexRecord;
use super::numbers::{self, Family};
use super::types::Types;
use super::{SlotwiseCode, id};
use crate::SLOTWISE_NONE;
use crate::boundary::{Growing, Output, c_string, describe, guard, required};
use crate::error::{Result, SlotwiseError, SlotwiseStatus};

/// An instruction with its result, a parameter of a block, or a constant. What it lacks is null, or
/// SLOTWISE_NONE where 0 could be meant.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct SlotwiseValue {
    /// Set by SLOTWISE_INIT.
    pub struct_size: usize,
    /// What it does: a `SlotwiseOp`.
    pub op: u32,
    /// The id of its type, for `slotwise_code_type`. The next three fields say enough for most.
    pub type_id: u32,
    /// For a scalar or a vector, its `SlotwiseScalar`. Otherwise 0.
    pub scalar: u32,
    /// For a scalar or a vector, 1 to 4. Otherwise 0.
    pub component_count: u32,
    /// The bits of each component. A boolean has 1.
    pub bit_size: u32,
    /// Its `SlotwiseFlags`, such as SLOTWISE_FLAGS_EXACT.
    pub flags: u32,
    /// Whether the instruction or parameter is equal in all active invocations of a subgroup.
    pub is_uniform: bool,
    /// Whether it is in no block, as a constant is.
    pub is_global: bool,
    /// For arithmetic, the one of `SlotwiseWidths` that the closed list has it under. Otherwise 0.
    pub width: u32,
    /// Its sources, as values.
    pub srcs: *const u32,
    /// For an intrinsic, the `SlotwiseSrcName` of each source.
    pub src_names: *const u32,
    /// How many sources it has.
    pub src_count: usize,
    /// How many of those it always has. The optional ones follow.
    pub required_src_count: usize,
    /// For an intrinsic, the indices of `slotwise_code_index`.
    pub index_count: usize,
    /// For SLOTWISE_OP_CONST its bits, zero-extended. For SLOTWISE_OP_EXTRACT, SLOTWISE_OP_INSERT and
    /// SLOTWISE_OP_MEMBER, which part. For SLOTWISE_OP_OPAQUE, its number in SPIR-V or in its extended set.
    pub immediate: u64,
    /// How many times it is read. A value that is read once can be folded into its user.
    pub use_count: u32,
    /// Where the instruction reads its sources, in program order. It writes at the next position.
    pub position: u32,
    /// The first position at which it needs a register.
    pub live_start: u32,
    /// The last.
    pub live_end: u32,
    /// The `SlotwiseLeftToDriver` that it is part of, such as ray queries. Otherwise 0.
    pub features: u32,
    /// For a variable, its descriptor set.
    pub set: u32,
    /// For a variable, its binding.
    pub binding: u32,
    /// The line of the source that it came from, or 0.
    pub line: u32,
    /// The file of that line.
    pub file: *const c_char,
    /// The name of an opaque instruction or a variable, or the text of a string.
    pub text: *const c_char,
    /// For an opaque instruction, its literal operands.
    pub literals: *const u32,
    /// How many.
    pub literal_count: usize,
}

// SAFETY: It starts with its size, and is only written.
unsafe impl Growing for SlotwiseValue {}

/// What a [`SlotwiseValue`] points at, and what needs the whole function to find.
pub(super) struct ValueRecord {
    pub(super) value: Value,
    op: u32,
    type_id: u32,
    srcs: Vec<u32>,
    src_names: Vec<u32>,
    pub(super) indices: Vec<IndexRecord>,
    literals: Vec<u32>,
    use_count: u32,
    position: u32,
    range: Option<LiveRange>,
}

/// The values that the code has or reads.
pub(super) struct Values {
    /// By id.
    records: Vec<Option<ValueRecord>>,
    strings: HashMap<Name, CString>,
}

impl Values {
    pub(super) fn new(
        shader: &Shader,
        graph: &Blocks,
        liveness: &Liveness,
        types: &mut Types,
    ) -> Self {
        let mut pending = Vec::new();
        for block in graph.ids() {
            pending.extend_from_slice(graph[block].params(shader));
            pending.extend(graph[block].insts.iter().map(|inst| inst.value()));
            pending.extend(graph.copies(shader, block).map(|copy| copy.from));
            if let Exit::Branch { condition, .. } = graph[block].exit {
                pending.push(condition);
            }
        }

        let uses = UseCounts::new(shader);
        let mut values = Self {
            records: Vec::new(),
            strings: HashMap::new(),
        };
        values.records.resize_with(shader.inst_bound(), || None);
        while let Some(value) = pending.pop() {
            if values.records[value.index()].is_some() {
                continue;
            }
            pending.extend(shader.srcs(value));
            let type_id = types.add(shader, shader.ty(value), &mut pending);
            for name in [text_of(shader, value), file_of(shader, value)]
                .into_iter()
                .flatten()
            {
                values
                    .strings
                    .entry(name)
                    .or_insert_with(|| c_string(shader.name(name)));
            }
            let record = ValueRecord::new(shader, value, type_id, &uses, liveness);
            values.records[value.index()] = Some(record);
        }
        values
    }

    pub(super) fn get(&self, id: u32) -> Result<&ValueRecord> {
        let record = self.records.get(id as usize).and_then(Option::as_ref);
        record.ok_or_else(|| SlotwiseError::bad_argument(format_args!("there is no value {id}")))
    }

    fn string(&self, name: Option<Name>) -> *const c_char {
        name.map_or(std::ptr::null(), |name| self.strings[&name].as_ptr())
    }

    fn describe(&self, shader: &Shader, record: &ValueRecord) -> SlotwiseValue {
        let value = record.value;
        let op = shader.op(value);
        let ty = shader.ty(value);
        let scalar = ty.scalar().filter(|_| ty.is_scalar_or_vector());
        let attr = |attr| match op {
            Op::Variable(variable) => shader[variable].attrs.get(attr).unwrap_or(SLOTWISE_NONE),
            _ => SLOTWISE_NONE,
        };
        SlotwiseValue {
            struct_size: 0,
            op: record.op,
            type_id: record.type_id,
            scalar: scalar.map_or(0, numbers::of),
            component_count: scalar.map_or(0, |_| ty.components()),
            bit_size: scalar.map_or(0, |scalar| scalar.bits()),
            flags: numbers::of(shader.flags(value)),
            is_uniform: shader.flags(value).contains(Flags::UNIFORM),
            is_global: shader.is_global(value),
            width: match op {
                Op::Alu(op) => numbers::of(Widths::of_operation(
                    op,
                    ty,
                    shader.ty(shader.src(value, 0)),
                )),
                _ => 0,
            },
            srcs: record.srcs.as_ptr(),
            src_names: match op {
                Op::Intrinsic(..) => record.src_names.as_ptr(),
                _ => std::ptr::null(),
            },
            src_count: record.srcs.len(),
            required_src_count: match op {
                Op::Intrinsic(opcode, _) => shader.intrinsic_info(opcode).srcs().len(),
                _ => record.srcs.len(),
            },
            index_count: record.indices.len(),
            immediate: match op {
                Op::Extract(part) | Op::Insert(part) | Op::Member(part) => part.into(),
                Op::Opaque(opaque) => shader[opaque].number.into(),
                _ => shader.const_bits(value).unwrap_or(0),
            },
            use_count: record.use_count,
            position: record.position,
            live_start: record.range.map_or(SLOTWISE_NONE, |range| range.start.0),
            live_end: record.range.map_or(SLOTWISE_NONE, |range| range.end.0),
            features: numbers::of(LeftToDriver::of(shader, value.into())),
            set: attr(Attr::Set),
            binding: attr(Attr::Binding),
            line: shader
                .position(shader.loc(value))
                .map_or(0, |position| position.line),
            file: self.string(file_of(shader, value)),
            text: self.string(text_of(shader, value)),
            literals: record.literals.as_ptr(),
            literal_count: record.literals.len(),
        }
    }
}

impl ValueRecord {
    fn new(
        shader: &Shader,
        value: Value,
        type_id: u32,
        uses: &UseCounts,
        liveness: &Liveness,
    ) -> Self {
        let mut record = Self {
            value,
            op: Family::OP.number(shader.op_name(value)),
            type_id,
            srcs: shader.srcs(value).map(id).collect(),
            src_names: Vec::new(),
            indices: Vec::new(),
            literals: Vec::new(),
            use_count: uses.count(value),
            position: SLOTWISE_NONE,
            range: liveness.range(value),
        };
        let op = shader.op(value);
        if !shader.is_global(value) && !matches!(op, Op::Param(_)) {
            record.position = liveness.position(Inst::from(value)).0;
        }
        match op {
            Op::Intrinsic(opcode, indices) => {
                let names = shader.src_names(opcode, indices);
                record.src_names = names.map(|name| Family::SRC.number(name)).collect();
                record.indices = IndexRecord::all(shader, value, opcode, indices);
            }
            Op::Opaque(opaque) => {
                record.op = Family::OP.number("opaque");
                for operand in &shader[opaque].operands {
                    match operand {
                        OpaqueOperand::Word(word) => record.literals.push(*word),
                        // What follows are decorations.
                        OpaqueOperand::Note => break,
                        _ => {}
                    }
                }
            }
            _ => {}
        }
        record
    }
}

fn text_of(shader: &Shader, value: Value) -> Option<Name> {
    match shader.op(value) {
        Op::Opaque(opaque) => Some(shader[opaque].mnemonic),
        Op::Variable(variable) => Some(shader[variable].name),
        Op::Local(name) | Op::StringRef(name) => Some(name),
        _ => None,
    }
}

fn file_of(shader: &Shader, value: Value) -> Option<Name> {
    Some(shader.position(shader.loc(value))?.file)
}

/// Fills `value` with the one that has this `id`.
///
/// `code` owns what that points at. Threads may share `code`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn slotwise_code_value(
    code: Option<&SlotwiseCode>,
    id: u32,
    value: *mut SlotwiseValue,
) -> SlotwiseStatus {
    // SAFETY: The header asks for a sized struct.
    describe(unsafe { Output::new(value) }, || {
        let code = required(code, "code")?;
        let values = &code.tables().values;
        Ok(values.describe(&code.shader, values.get(id)?))
    })
}

/// Finds the source of the intrinsic `id` that has this `SlotwiseSrcName`. If it has none, as with an
/// optional one that is left out, this gives SLOTWISE_STATUS_NOT_FOUND and `*src` is SLOTWISE_NONE.
///
/// Threads may share `code`.
#[unsafe(no_mangle)]
pub extern "C" fn slotwise_code_find_src(
    code: Option<&SlotwiseCode>,
    id: u32,
    name: u32,
    src: Option<&mut u32>,
) -> SlotwiseStatus {
    guard(None, || {
        let src = required(src, "src")?;
        *src = SLOTWISE_NONE;
        let record = required(code, "code")?.tables().values.get(id)?;
        let position = record.src_names.iter().position(|&known| known == name);
        let missing = || SlotwiseError::new(SlotwiseStatus::NotFound, "it has no such source");
        *src = record.srcs[position.ok_or_else(missing)?];
        Ok(())
    })
}
