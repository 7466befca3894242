//! Lowers vertex, tessellation and geometry I/O to loads and stores of attributes.
//!
//! These stages see their inputs and outputs as memory, at fixed [addresses](crate::hardware::address).
//! `ald_nv` and `ast_nv` move up to four dwords, but two dwords must start at a multiple of 8 bytes,
//! and three or four at a multiple of 16. So a `vec3` at location 2, component 1 is stored in parts:
//!
//! ```text
//! store_output %xyz, 0, io=generic2.y    =>    ast_nv %x, 0, 0, base=0xa4
//!                                              ast_nv %yz, 0, 0, base=0xa8
//! ```
//!
//! A dynamic index into a vertex's attributes goes through a physical address, which `al2p_nv`
//! computes and which reaches only one dword. A patch's own attributes take the index as it is.
//! These are the rules of `nak_nir_lower_vtg_io.c`.

use std::collections::{BTreeMap, BTreeSet};

use ir_builder::{Builder, PassError, Rewrite, try_rewrite_each};
use ir_core::{IoAccess, IoKind, Scalar, Shader, Stage, Type, Value, Values};
use ir_passes::io::Direction;
use ir_passes::target::gather_outputs;

use super::geometry::OutputHandle;
use super::{Context, extract_byte, special_register};
use crate::hardware::{DWORD_BYTES, SLOT_BYTES, SLOT_DWORDS, register};
use crate::intrinsics::{Al2pNv, AldNv, AstNv, AttributeFlags, IsbeArea, IsbeFlags, IsberdNv};

pub(super) fn lower(shader: &mut Shader, context: &Context<'_>) -> Result<(), PassError> {
    if context.stage() != Stage::TessControl {
        keep_read_outputs_in_locals(shader)?;
    }
    let mut b = Builder::at_start(shader, shader.entry_points[0].function);
    let handle = (context.stage() == Stage::Geometry).then(|| OutputHandle::declare(&mut b));
    let mut lowering = AttributeLowering {
        context,
        handle,
        // It is dead code in a stage that reads no input vertex.
        map_start: map_start(&mut b),
        vertex_handles: BTreeMap::new(),
    };
    try_rewrite_each(shader, |b, inst| {
        if let Some(access) = b.io_access(inst) {
            lowering.lower_access(b, access)
        } else if let Some(handle) = handle {
            Ok(handle.lower(b, inst))
        } else {
            Ok(Rewrite::Keep)
        }
    })?;
    Ok(())
}

/// Serves loads of outputs from locals, and stores those once the vertex is complete. Only in a
/// control shader, whose invocations share their outputs, does a load go to the attribute itself.
fn keep_read_outputs_in_locals(shader: &mut Shader) -> Result<(), PassError> {
    let mut held = BTreeSet::new();
    let mut indexed = BTreeSet::new();
    for (_, access) in shader.io_accesses() {
        if access.kind != IoKind::Output {
            continue;
        }
        if !access.is_store() {
            held.extend(access.io.locations());
        }
        if access.io.slots > 1 {
            indexed.extend(access.io.locations());
        }
    }
    if held.is_empty() {
        return Ok(());
    }
    // A store with a dynamic index may reach a slot that is read, so its whole array is held too.
    held.append(&mut indexed);
    gather_outputs(
        shader,
        |io| held.contains(&io.location),
        |b, outputs| {
            for output in outputs {
                output.store(b);
            }
            Ok(())
        },
    )?;
    Ok(())
}

/// Where the handles of this primitive's input vertices start in the map area.
fn map_start(b: &mut Builder<'_>) -> Value {
    let info = special_register(b, register::INVOCATION_INFO);
    let index = extract_byte(b, info, register::MAP_INDEX_BYTE);
    let stride = extract_byte(b, info, register::MAP_STRIDE_BYTE);
    b.imul(index, stride)
}

struct AttributeLowering<'a> {
    context: &'a Context<'a>,
    /// Only a geometry shader has one.
    handle: Option<OutputHandle>,
    map_start: Value,
    /// The handles of the input vertices that constants pick.
    vertex_handles: BTreeMap<u32, Value>,
}

impl AttributeLowering<'_> {
    fn lower_access(
        &mut self,
        b: &mut Builder<'_>,
        access: IoAccess,
    ) -> Result<Rewrite, PassError> {
        let ty = access.ty(b, b.current());
        let addresses = self.context.addresses(Direction::of(access.kind));
        let address = addresses.of(access.io)?;

        // In these two places, what has no vertex index belongs to the patch.
        let is_patch = matches!(
            (self.context.stage(), access.kind),
            (Stage::TessControl, IoKind::Output) | (Stage::TessEval, IoKind::Input)
        );
        let is_physical = access.io.slots > 1 && !is_patch;
        let space = AttributeFlags::OUTPUT.when(access.kind.is_output())
            | AttributeFlags::PATCH.when(is_patch);

        let vertex = self.vertex_operand(b, access);
        let offset = b.imul_imm(access.offset, SLOT_BYTES);
        // The header must enable every attribute that a dynamic index can reach.
        let max_offset = SLOT_BYTES * (u32::from(access.io.slots) - 1);

        let mut remaining = access.mask.bits(ty.components());
        let mut loaded = Values::new();
        while remaining != 0 {
            let first = remaining.trailing_zeros();
            let base = address + DWORD_BYTES * first;
            let count;
            let operands;
            if is_physical {
                count = 1;
                let to_physical = Al2pNv {
                    offset,
                    base,
                    flags: space,
                };
                operands = AldNv {
                    vertex,
                    offset: b.emit(Type::U32, to_physical),
                    base: 0,
                    range_base: address,
                    range: max_offset + DWORD_BYTES * ty.components(),
                    flags: space | AttributeFlags::PHYS,
                };
            } else {
                let neighbours = (remaining >> first).trailing_ones();
                count = neighbours.min(max_dwords_at(base));
                operands = AldNv {
                    vertex,
                    offset,
                    base,
                    range_base: base,
                    range: max_offset + DWORD_BYTES * count,
                    flags: space,
                };
            }
            match access.value {
                Some(value) => {
                    let data = b.swizzle(value, first..first + count);
                    store(b, data, operands);
                }
                None => loaded.push(b.emit(ty.with_components(count), operands)),
            }
            remaining &= u32::MAX << (first + count);
        }
        Ok(if access.is_store() {
            Rewrite::Remove
        } else {
            Rewrite::Value(b.vector(&loaded))
        })
    }

    /// An input vertex is known by a handle, which is a byte in the map area. The optimiser cannot
    /// tell that no store changes it, so that of a constant vertex is read once, as the shader starts.
    fn vertex_handle(&mut self, b: &mut Builder<'_>, vertex: Value) -> Value {
        let start = self.map_start;
        let read_handle = |b: &mut Builder<'_>| {
            let read = IsberdNv {
                offset: b.iadd(start, vertex),
                range_base: 0,
                range: 0,
                area: IsbeArea::Map,
                flags: IsbeFlags::NONE,
            };
            let handle = b.emit(Scalar::U8.into(), read);
            b.convert(handle, Scalar::U32)
        };
        let Some(number) = b.const_u32(vertex) else {
            return read_handle(b);
        };
        *self
            .vertex_handles
            .entry(number)
            .or_insert_with(|| read_handle(&mut Builder::following(b, start.inst())))
    }

    /// The operand that tells `ald_nv` or `ast_nv` whose attributes it is to reach.
    fn vertex_operand(&mut self, b: &mut Builder<'_>, access: IoAccess) -> Value {
        match access.kind {
            IoKind::PerVertexInput(vertex) => self.vertex_handle(b, vertex),
            IoKind::PerVertexOutput(vertex) if access.is_store() => vertex,
            // A load finds an output vertex by the lane of the invocation that wrote it. A warp can
            // hold several patches, each in neighbouring lanes, so this patch starts at
            // `lane - invocation`. Invocation 1, in lane 7, finds vertex 2 in lane 8.
            IoKind::PerVertexOutput(vertex) => {
                let lane = special_register(b, register::LANE);
                let invocation = special_register(b, register::INVOCATION_ID);
                let first_lane = b.isub(lane, invocation);
                b.iadd(first_lane, vertex)
            }
            IoKind::Output if let Some(handle) = self.handle => handle.load(b),
            _ => b.imm_u32(0),
        }
    }
}

/// Stores `data` to the attributes that `target` would load.
fn store(b: &mut Builder<'_>, data: Value, target: AldNv) {
    b.effect(AstNv {
        data,
        vertex: target.vertex,
        offset: target.offset,
        base: target.base,
        range_base: target.range_base,
        range: target.range,
        flags: target.flags,
    });
}

/// The most dwords that the alignment of `address` lets one access move. A dynamic offset is a
/// whole number of slots, so it does not change that.
fn max_dwords_at(address: u32) -> u32 {
    if address.is_multiple_of(SLOT_BYTES) {
        SLOT_DWORDS
    } else if address.is_multiple_of(2 * DWORD_BYTES) {
        2
    } else {
        1
    }
}

/// Loads attributes that fixed-function hardware wrote, such as the vertex id.
pub(super) fn load_supplied(
    b: &mut Builder<'_>,
    ty: Type,
    vertex: Value,
    address: u32,
    flags: AttributeFlags,
) -> Value {
    debug_assert!(ty.components() <= max_dwords_at(address));
    let load = AldNv {
        vertex,
        offset: b.imm_u32(0),
        base: address,
        range_base: address,
        range: DWORD_BYTES * ty.components(),
        flags,
    };
    b.emit(ty, load)
}
