//! Describes a variable by its parts, where the code no longer builds the whole.
//!
//! ```text
//! %v = construct %x, %y          (dead)
//! debug assign !v (%v)      =>   debug assign !v (%x), path=(0)
//!                                debug assign !v (%y), path=(1)
//! ```
//!
//! A removed instruction keeps its sources until the next sweep, so this has to run before one.

use ir_core::{AluOp, DebugEvent, DebugRecord, Described, Op, Shader, Value};

/// The most records that one is turned into.
const MAX_PARTS: usize = 32;
/// The most removed instructions that are looked through for one record.
const MAX_STEPS: u32 = 64;

/// Replaces each record whose value is gone by records of the parts that are still there.
#[inline]
pub fn salvage_debug_values(shader: &mut Shader) {
    if shader.has_debug_info() {
        salvage(shader);
    }
}

#[cold]
fn salvage(shader: &mut Shader) {
    for inst in shader.all_insts().collect::<Vec<_>>() {
        for mut record in shader.take_debug_records(inst) {
            let described = record.values.first().copied().unwrap_or(Described::GONE);
            let is_gone = shader.described_value(described).is_none();
            if is_gone && record.event == DebugEvent::Declare {
                continue;
            }
            let mut salvage = Salvage::default();
            if is_gone && record.event == DebugEvent::Assign {
                if let Some(whole) = shader.last_described_value(described) {
                    salvage.take_apart(shader, whole, &mut record.path.clone());
                }
                record.values[0] = Described::GONE;
            }
            // The whole is optimised out first, for the parts that were not found.
            let is_whole_found = matches!(&salvage.parts[..], [only] if only.path == record.path);
            let parts: Vec<DebugRecord> = salvage
                .parts
                .into_iter()
                .map(|part| {
                    let mut record = record.clone();
                    record.values[0] = shader.describe(part.value);
                    record.path = part.path;
                    record
                })
                .collect();
            for record in (!is_whole_found).then_some(record).into_iter().chain(parts) {
                shader.add_debug_record(inst, record);
            }
        }
    }
}

struct Part {
    path: Vec<u32>,
    value: Value,
}

#[derive(Default)]
struct Salvage {
    parts: Vec<Part>,
    steps: u32,
}

impl Salvage {
    /// Finds what is left of `value`, which is the part of the variable at `path`.
    fn take_apart(&mut self, shader: &Shader, value: Value, path: &mut Vec<u32>) {
        self.steps += 1;
        if self.steps > MAX_STEPS || self.parts.len() >= MAX_PARTS || shader.op(value) == Op::Undef
        {
            return;
        }
        if !shader.is_removed(value) {
            let path = path.clone();
            return self.parts.push(Part { path, value });
        }
        let ty = shader.ty(value);
        match shader.op(value) {
            Op::Alu(AluOp::CopyLogical) => self.take_apart(shader, shader.src(value, 0), path),
            // A debugger reads the bits by the variable's own type.
            Op::Alu(AluOp::Bitcast) if shader.ty(shader.src(value, 0)).bits() == ty.bits() => {
                self.take_apart(shader, shader.src(value, 0), path);
            }
            Op::Extract(index) => {
                if let Some(part) = part_of(shader, shader.src(value, 0), index) {
                    self.take_apart(shader, part, path);
                }
            }
            _ => {
                let count = shader.part_count(ty).unwrap_or(0).min(MAX_PARTS as u32);
                for index in 0..count {
                    if let Some(part) = part_of(shader, value, index) {
                        path.push(index);
                        self.take_apart(shader, part, path);
                        path.pop();
                    }
                }
            }
        }
    }
}

/// The value that went into part `index` of `whole`, if it was put together from parts.
fn part_of(shader: &Shader, mut whole: Value, mut index: u32) -> Option<Value> {
    for _ in 0..MAX_STEPS {
        let is_vector = shader.ty(whole).is_vector();
        let width = |src: Value| {
            if is_vector {
                shader.ty(src).components()
            } else {
                1
            }
        };
        whole = match shader.op(whole) {
            Op::Insert(at) if at == index => return Some(shader.src(whole, 1)),
            Op::Insert(_) => shader.src(whole, 0),
            Op::Construct | Op::Composite | Op::Shuffle(_) => {
                if let Op::Shuffle(lanes) = shader.op(whole) {
                    index = lanes.get(index)?;
                }
                let mut srcs = shader.srcs(whole);
                let mut src = srcs.next()?;
                while index >= width(src) {
                    index -= width(src);
                    src = srcs.next()?;
                }
                if width(src) == 1 {
                    return Some(src);
                }
                src
            }
            _ => return None,
        };
    }
    None
}
