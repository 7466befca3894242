//! Passes a patch from the control shader to the evaluation shader.
//!
//! It goes through two buffers in ordinary memory, whose addresses are in the constant file
//! (`ir3_nir_lower_tess.c`). The *buffer of varyings* is the shaders' own, and [`PatchLayout`] lays
//! it out. The *buffer of levels* is read by the tessellator too, so its records have the fixed form
//! of [`TessFactors`]. Offsets are in dwords.
//!
//! ```text
//! store_per_vertex_output %z, %v, 0, io=generic0.z
//!     =>  store_global_ir3 %z, %varyings, %patch × %stride + the slot's offset + 4 × %v + 2
//!
//! store_output %level, 0, io=tess_level_inner      (of a triangle)
//!     =>  store_global_ir3 %level, %levels, %patch × 5 + 4
//! ```

use ir_backend::slot;
use ir_builder::{Builder, PassError, Rewrite, try_rewrite_each};
use ir_core::{BuiltIn, IoAccess, Location, Scalar, Shader, Stage, Type, Value, Values};

use super::local_memory::{header_field, load_map_entry};
use super::{Context, small_product, written_runs};
use crate::hardware::VEC4_DWORDS;
use crate::hardware::header::HeaderField;
use crate::intrinsics::{
    LoadGlobalIr3, LoadHsPatchStrideIr3, LoadRelPatchIdIr3, LoadTessFactorBaseIr3,
    LoadTessParamBaseIr3, StoreGlobalIr3,
};
use crate::layout::{PatchLayout, Preload, StageLayout, TessFactors};

/// A 64-bit address, as its two halves.
const ADDRESS: Type = Type::vector(Scalar::U32, 2);

pub(super) fn lower(
    shader: &mut Shader,
    context: &Context<'_>,
    layout: &mut StageLayout,
) -> Result<(), PassError> {
    let domain = context.facts.tess_domain;
    let factors = TessFactors::of(domain);
    layout.domain = Some(domain);
    layout.preload(Preload::RelPatchId, 0);
    if context.stage() == Stage::TessControl {
        let patch = PatchLayout::of(shader, context.consumer.may_read_primitive_id)?;
        add_control_prologue(shader, layout, &patch, factors);
        layout.patch = Some(patch);
    }
    let buffers = Buffers {
        own_patch: layout.patch.as_ref(),
        factors,
    };
    try_rewrite_each(shader, |b, inst| match b.io_access(inst) {
        Some(access) => buffers.lower_access(b, access),
        None => Ok(Rewrite::Keep),
    })?;
    Ok(())
}

fn add_control_prologue(
    shader: &mut Shader,
    layout: &mut StageLayout,
    patch: &PatchLayout,
    factors: TessFactors,
) {
    let mut b = Builder::at_start(shader, shader.entry_points[0].function);

    // The hardware may launch more invocations than the patch has vertices.
    let invocation = header_field(&mut b, layout, Stage::TessControl, HeaderField::INVOCATION);
    let vertices = b.imm_u32(patch.vertices);
    let is_spare = b.uge(invocation, vertices);
    b.if_then(is_spare, |b| {
        b.ret(None);
    });

    // The stages after the tessellator get their primitive id from the buffer of levels.
    if patch.stores_primitive_id {
        let is_first = b.ieq_imm(invocation, 0);
        b.if_then(is_first, |b| {
            let id = b.system_value(Type::U32, BuiltIn::PRIMITIVE_ID);
            BufferAddress::in_levels(b, factors, TessFactors::PRIMITIVE_ID).store(b, id);
        });
    }
}

/// A dword in one of the two buffers.
#[derive(Clone, Copy)]
struct BufferAddress {
    buffer: Value,
    dword: Value,
}

impl BufferAddress {
    /// A dword of this patch's record in the buffer of levels.
    fn in_levels(b: &mut Builder<'_>, factors: TessFactors, dword: u32) -> Self {
        let buffer = b.emit(ADDRESS, LoadTessFactorBaseIr3 {});
        let patch = b.emit(Type::U32, LoadRelPatchIdIr3 {});
        let stride = b.imm_u32(factors.stride());
        let record = small_product(b, patch, stride);
        Self {
            buffer,
            dword: b.iadd_imm(record, dword),
        }
    }

    /// A dword of this patch in the buffer of varyings.
    fn in_varyings(b: &mut Builder<'_>, dword: Value) -> Self {
        let buffer = b.emit(ADDRESS, LoadTessParamBaseIr3 {});
        let patch = b.emit(Type::U32, LoadRelPatchIdIr3 {});
        let stride = b.emit(Type::U32, LoadHsPatchStrideIr3 {});
        let patch_start = small_product(b, patch, stride);
        Self {
            buffer,
            dword: b.iadd(patch_start, dword),
        }
    }

    fn offset_by(self, b: &mut Builder<'_>, dwords: u32) -> Self {
        Self {
            buffer: self.buffer,
            dword: b.iadd_imm(self.dword, dwords),
        }
    }

    fn load(self, b: &mut Builder<'_>, ty: Type) -> Value {
        let load = LoadGlobalIr3 {
            address: self.buffer,
            offset: self.dword,
        };
        b.emit(ty, load)
    }

    fn store(self, b: &mut Builder<'_>, value: Value) {
        b.effect(StoreGlobalIr3 {
            value,
            address: self.buffer,
            offset: self.dword,
        });
    }
}

struct Buffers<'a> {
    /// A control shader knows the layout. An evaluation shader reads it from the constant file.
    own_patch: Option<&'a PatchLayout>,
    factors: TessFactors,
}

impl Buffers<'_> {
    fn lower_access(&self, b: &mut Builder<'_>, access: IoAccess) -> Result<Rewrite, PassError> {
        match access.io.location {
            slot::TESS_OUTER => Ok(self.lower_levels(b, access, BuiltIn::TESS_LEVEL_OUTER)),
            slot::TESS_INNER => Ok(self.lower_levels(b, access, BuiltIn::TESS_LEVEL_INNER)),
            _ => self.lower_varying(b, access),
        }
    }

    fn lower_varying(&self, b: &mut Builder<'_>, access: IoAccess) -> Result<Rewrite, PassError> {
        let ty = access.ty(b, b.current());
        let component = u32::from(access.io.component);
        let dword = self.slot_in_patch(b, access)?;
        let slot = BufferAddress::in_varyings(b, dword);
        let Some(value) = access.value else {
            return Ok(Rewrite::Value(slot.offset_by(b, component).load(b, ty)));
        };
        for run in written_runs(access.mask.bits(ty.components())) {
            let part = b.swizzle(value, run.clone());
            slot.offset_by(b, component + run.start).store(b, part);
        }
        Ok(Rewrite::Remove)
    }

    /// The dword of the patch at which the slot that `access` reaches has its x.
    fn slot_in_patch(&self, b: &mut Builder<'_>, access: IoAccess) -> Result<Value, PassError> {
        let location = access.io.location;
        if let Location::Patch(number) = location {
            let slot = b.iadd_imm(access.offset, number.into());
            return Ok(b.imul_imm(slot, VEC4_DWORDS));
        }
        let Some(vertex) = access.kind.index() else {
            return Err(PassError::unsupported(
                format!("`{location}` for a whole patch"),
                "use a patch varying",
            ));
        };
        let of_first_vertex = match self.own_patch {
            // Every slot that a dynamic index can reach is in the map, so they are neighbours.
            Some(patch) => {
                let first_slot = patch
                    .map
                    .offset(location)
                    .expect("the map has every output that is accessed");
                let skipped = b.imul_imm(access.offset, VEC4_DWORDS * patch.vertices);
                b.iadd_imm(skipped, first_slot)
            }
            None => load_map_entry(b, access)?,
        };
        let vertex_offset = b.imul_imm(vertex, VEC4_DWORDS);
        Ok(b.iadd(of_first_vertex, vertex_offset))
    }

    /// The API always has four outer and two inner levels, and a record only those of its domain. So
    /// each is handled alone. One that has no place is not stored, and is read as 0.
    fn lower_levels(&self, b: &mut Builder<'_>, access: IoAccess, which: BuiltIn) -> Rewrite {
        let ty = access.ty(b, b.current());
        let scalar = ty.with_components(1);
        let mut loaded = Values::new();
        for component in (0..ty.components()).filter(|&component| access.mask.contains(component)) {
            let level = u32::from(access.io.component) + component;
            match (access.value, self.level_address(b, which, level)) {
                (Some(levels), Some(address)) => {
                    let value = b.extract(levels, component);
                    address.store(b, value);
                }
                (Some(_), None) => {}
                (None, Some(address)) => loaded.push(address.load(b, scalar)),
                (None, None) => loaded.push(b.zero(scalar)),
            }
        }
        if access.is_store() {
            Rewrite::Remove
        } else {
            Rewrite::Value(b.vector(&loaded))
        }
    }

    /// A level that the domain lacks has a place only if the control shader may read it back.
    fn level_address(
        &self,
        b: &mut Builder<'_>,
        which: BuiltIn,
        level: u32,
    ) -> Option<BufferAddress> {
        if let Some(dword) = self.factors.offset(which, level) {
            return Some(BufferAddress::in_levels(b, self.factors, dword));
        }
        let dword = b.imm_u32(self.own_patch?.spare_level(which, level)?);
        Some(BufferAddress::in_varyings(b, dword))
    }
}
