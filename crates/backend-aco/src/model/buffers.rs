//! Buffer descriptors, and accesses to the application's buffers.

use ir_core::intrinsics::AtomicOp;
use ir_core::{Type, Value};
use ir_exec::{AtomicUpdate, Binding, Invocation, Memory, Stop, Word};

use super::lds::bytes_of;
use super::rings::RINGS;
use super::{AcoModel, require, rule, set_results};
use crate::hardware::descriptor::{Ring, buffer};
use crate::hardware::{Bits, DWORD_BYTES, SLOT_BYTES};
use crate::intrinsics::AcoOp;

/// The high bits of the address, in a descriptor's second dword.
const ADDRESS_HIGH: Bits = Bits::half(0);
/// The executor's addresses have 47 bits. Those of the driver's own buffers have this one too.
const DRIVER_ADDRESS: u32 = 1 << 15;
/// A descriptor's last dword, for raw dwords that are checked against the size.
const RAW_FORMAT: u32 = 0x3101_6fac;

/// What a descriptor stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Buffer {
    Null,
    /// One of the application's.
    Api(Memory),
    Ring(Ring),
    /// A vertex buffer, by its position in the layout.
    Vertices(u8),
    /// A transform feedback buffer, by its number.
    Feedback(u8),
}

/// A buffer descriptor, taken apart.
#[derive(Clone, Copy)]
pub(super) struct Descriptor {
    pub(super) buffer: Buffer,
    /// Where it starts in that buffer.
    pub(super) start: u64,
    pub(super) stride: u32,
    pub(super) records: u32,
}

impl Buffer {
    /// The high bits of the address of one of the driver's buffers.
    fn tag(self) -> u32 {
        DRIVER_ADDRESS
            | match self {
                Self::Ring(ring) => ring as u32,
                Self::Vertices(position) => 0x100 | u32::from(position),
                Self::Feedback(number) => 0x200 | u32::from(number),
                Self::Null | Self::Api(_) => unreachable!("the executor has the address"),
            }
    }

    /// The descriptor of one of the driver's buffers.
    pub(super) fn descriptor(self, stride: u32, records: u32) -> [u32; 4] {
        [
            0,
            self.tag() | buffer::STRIDE.bits.place(stride),
            records,
            RAW_FORMAT,
        ]
    }
}

/// The descriptor of one of the application's buffers.
pub(super) fn api_descriptor(run: &mut dyn Invocation, binding: Binding) -> [u32; 4] {
    if run.is_null(binding) {
        return [0; 4];
    }
    let address = run.address(Memory::Buffer(binding));
    [
        address as u32,
        (address >> u32::BITS) as u32,
        run.buffer_size(binding),
        RAW_FORMAT,
    ]
}

/// The four dwords of a descriptor, which the hardware takes from scalar registers.
pub(super) fn scalar_dwords(run: &dyn Invocation, value: Value) -> Result<[u32; 4], Stop> {
    run.require_uniform(value)?;
    let mut dwords = [0; 4];
    for (dword, word) in dwords.iter_mut().zip(run.src(value)) {
        *dword = word
            .u32()
            .ok_or_else(|| Stop::undefined("a descriptor is undefined"))?;
    }
    Ok(dwords)
}

impl Descriptor {
    pub(super) fn of(run: &dyn Invocation, value: Value) -> Result<Self, Stop> {
        let [low, second, records, format] = scalar_dwords(run, value)?;
        let high = ADDRESS_HIGH.get(second);
        let (buffer, start) = if format == 0 && records == 0 {
            (Buffer::Null, 0)
        } else if high & DRIVER_ADDRESS == 0 {
            let (memory, start) = run.memory_at(u64::from(high) << u32::BITS | u64::from(low));
            (Buffer::Api(memory), start)
        } else {
            let numbered = [Buffer::Vertices(high as u8), Buffer::Feedback(high as u8)];
            let mut candidates = RINGS.map(Buffer::Ring).into_iter().chain(numbered);
            (
                require(candidates.find(|buffer| buffer.tag() == high))?,
                low.into(),
            )
        };
        rule(
            buffer == Buffer::Null || format == RAW_FORMAT,
            "it takes another kind of descriptor for a buffer's",
        )?;
        Ok(Self {
            buffer,
            start,
            stride: buffer::STRIDE.bits.get(second),
            records,
        })
    }
}

/// The operands of the current atomic.
pub(super) fn atomic_update(
    run: &dyn Invocation,
    op: AtomicOp,
    data: Option<Value>,
    compare: Option<Value>,
) -> AtomicUpdate {
    let ty = data.map_or(run.result_type(), |data| run.shader().ty(data));
    let operand = |value: Option<Value>| value.map_or(Word::UNDEFINED, |value| run.src(value)[0]);
    AtomicUpdate {
        op,
        scalar: ty.scalar().expect("it is numeric"),
        data: operand(data),
        compare: operand(compare),
    }
}

/// Reads the current instruction's result from the executor's memory.
pub(super) fn read_result(run: &mut dyn Invocation, memory: Memory, start: u64) {
    let ty = run.result_type();
    for component in 0..ty.components() {
        let byte = start + u64::from(component * ty.bits() / u8::BITS);
        let word = run.read(memory, byte, ty.scalar().expect("it is numeric"));
        run.set_result(component, word);
    }
}

/// Writes all of `value` to the executor's memory.
pub(super) fn write_value(
    run: &mut dyn Invocation,
    memory: Memory,
    start: u64,
    value: Value,
) -> Result<(), Stop> {
    let ty = run.shader().ty(value);
    for component in 0..ty.components() {
        let byte = start + u64::from(component * ty.bits() / u8::BITS);
        let word = run.src(value)[component as usize];
        run.write(memory, byte, ty.scalar().expect("it is numeric"), word)?;
    }
    Ok(())
}

impl AcoModel {
    pub(super) fn access_buffer(&self, run: &mut dyn Invocation, op: AcoOp) -> Result<(), Stop> {
        let (descriptor, offset, ty) = match op {
            AcoOp::LoadUboAmd(load) => {
                rule(
                    run.result_type().bits() >= u32::BITS,
                    "a scalar load is narrower than a dword",
                )?;
                (load.descriptor, load.offset, run.result_type())
            }
            AcoOp::LoadSsboAmd(load) => (load.descriptor, load.offset, run.result_type()),
            AcoOp::StoreSsboAmd(store) => {
                (store.descriptor, store.offset, run.shader().ty(store.value))
            }
            AcoOp::SsboAtomicAmd(atomic) => (atomic.descriptor, atomic.offset, Type::U32),
            _ => unreachable!("other intrinsics are not sent here"),
        };
        let descriptor = Descriptor::of(run, descriptor)?;
        let offset = run.u32(offset)?;
        let bytes = bytes_of(ty);
        let exists = bytes <= SLOT_BYTES && (ty.bits() >= u32::BITS || ty.is_scalar());
        rule(
            exists && offset.is_multiple_of(bytes.min(DWORD_BYTES)),
            "no access to a buffer has this size and alignment",
        )?;
        let byte = descriptor.start + u64::from(offset);
        let (memory, byte) = match descriptor.buffer {
            // The executor checks the range of a buffer that has one.
            Buffer::Api(memory) => (memory, byte),
            Buffer::Ring(Ring::TaskPayload) => (Memory::TaskPayload, self.payload_byte(byte)?),
            Buffer::Null => {
                if run.result_type() != Type::VOID {
                    set_results(run, [Word::ZERO; 4]);
                }
                return Ok(());
            }
            _ => {
                return Err(Stop::fault(
                    "it takes one of the driver's buffers for the application's",
                ));
            }
        };
        match op {
            AcoOp::StoreSsboAmd(store) => write_value(run, memory, byte, store.value)?,
            AcoOp::SsboAtomicAmd(atomic) => {
                let update = atomic_update(run, atomic.op, atomic.data, atomic.compare);
                let old = run.atomic(memory, byte, update)?;
                if run.result_type() != Type::VOID {
                    run.set_result(0, old);
                }
            }
            _ => read_result(run, memory, byte),
        }
        Ok(())
    }
}
