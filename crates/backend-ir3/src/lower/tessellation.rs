//! The two buffers between the control and evaluation shaders. Offsets are in dwords.

use ir_builder::{Builder, PassError, Rewrite, try_rewrite_each};
use ir_core::{
    BuiltIn, ExecModeKind, IoAccess, Location, Scalar, Shader, Stage, Type, Value, Values,
};

use super::primitive::{header, mapped};
use super::{Context, runs};
use crate::hardware::HeaderField;
use crate::intrinsics::*;
use crate::layout::{PatchLayout, Preload, StageLayout, TessFactors};

const ADDRESS: Type = Type::vector(Scalar::U32, 2);

pub(super) fn lower(
    shader: &mut Shader,
    context: &Context<'_>,
    layout: &mut StageLayout,
) -> Result<(), PassError> {
    let (entry, factors) = (
        &shader.entry_points[0],
        TessFactors::of(context.facts.tess_domain),
    );
    let (main, vertices) = (
        entry.function,
        entry.mode_number(ExecModeKind::OUTPUT_VERTICES),
    );
    layout.domain = Some(context.facts.tess_domain);
    layout.preload(Preload::RelPatchId, 0);
    if context.stage == Stage::TessControl {
        let vertices = vertices.ok_or_else(|| {
            PassError::unsupported(
                "a control shader without a patch size",
                "declare its output vertices",
            )
        })?;
        layout.patch = Some(PatchLayout::of(
            shader,
            vertices,
            context.passes_primitive_id,
        )?);
        // The hardware launches more invocations than the patch has vertices.
        let mut b = Builder::at_start(shader, main);
        let invocation = header(&mut b, layout, context.stage, HeaderField::INVOCATION);
        let count = b.imm_u32(vertices);
        let is_spare = b.uge(invocation, count);
        b.if_then(is_spare, |b| _ = b.ret(None));
        if context.passes_primitive_id {
            let is_first = b.ieq_imm(invocation, 0);
            b.if_then(is_first, |b| {
                let value = b.system_value(Type::U32, BuiltIn::PRIMITIVE_ID);
                Place::in_factors(b, factors, 0).store(b, value);
            });
        }
    }
    let buffers = Buffers {
        own: layout.patch.as_ref(),
        factors,
    };
    try_rewrite_each(shader, |b, inst| {
        b.io_access(inst)
            .map_or(Ok(Rewrite::Keep), |it| buffers.access(b, it))
    })
    .map(drop)
}

#[derive(Clone, Copy)]
struct Place {
    address: Value,
    offset: Value,
}

impl Place {
    fn in_factors(b: &mut Builder<'_>, factors: TessFactors, dword: u32) -> Self {
        let (address, patch) = (
            b.emit(ADDRESS, LoadTessFactorBaseIr3 {}),
            b.emit(Type::U32, LoadRelPatchIdIr3 {}),
        );
        Self {
            address,
            offset: b.imul_imm(patch, factors.stride()),
        }
        .past(b, dword)
    }

    fn in_patch(b: &mut Builder<'_>, dword: Value) -> Self {
        let (address, patch) = (
            b.emit(ADDRESS, LoadTessParamBaseIr3 {}),
            b.emit(Type::U32, LoadRelPatchIdIr3 {}),
        );
        let stride = b.emit(Type::U32, LoadHsPatchStrideIr3 {});
        let first = b.imul(patch, stride);
        Self {
            address,
            offset: b.iadd(first, dword),
        }
    }

    fn past(self, b: &mut Builder<'_>, dwords: u32) -> Self {
        Self {
            offset: b.iadd_imm(self.offset, dwords),
            ..self
        }
    }

    fn load(self, b: &mut Builder<'_>, ty: Type) -> Value {
        b.emit(
            ty,
            LoadGlobalIr3 {
                address: self.address,
                offset: self.offset,
            },
        )
    }

    fn store(self, b: &mut Builder<'_>, value: Value) {
        b.effect(StoreGlobalIr3 {
            value,
            address: self.address,
            offset: self.offset,
        });
    }
}

struct Buffers<'a> {
    /// A control shader knows the layout. An evaluation shader reads it from the constant file.
    own: Option<&'a PatchLayout>,
    factors: TessFactors,
}

impl Buffers<'_> {
    fn access(&self, b: &mut Builder<'_>, access: IoAccess) -> Result<Rewrite, PassError> {
        let (ty, component) = (
            access.value.map_or(b.current_type(), |it| b.ty(it)),
            u32::from(access.io.component),
        );
        let dword = match (access.io.location, access.kind.index()) {
            (
                Location::BuiltIn(which @ (BuiltIn::TESS_LEVEL_OUTER | BuiltIn::TESS_LEVEL_INNER)),
                _,
            ) => {
                return Ok(self.levels(b, access, which, ty));
            }
            (Location::Patch(n), _) => {
                let slot = b.iadd_imm(access.offset, n.into());
                b.imul_imm(slot, 4)
            }
            (slot, Some(vertex)) => {
                let first = match self
                    .own
                    .and_then(|own| Some((own.map.offset(slot)?, own.vertices)))
                {
                    Some((offset, vertices)) => {
                        let skipped = b.imul_imm(access.offset, 4 * vertices);
                        b.iadd_imm(skipped, offset)
                    }
                    None => mapped(b, access)?,
                };
                let past = b.imul_imm(vertex, 4);
                b.iadd(first, past)
            }
            (slot, None) => {
                return Err(PassError::unsupported(
                    format!("`{slot}` for a whole patch"),
                    "use a patch varying",
                ));
            }
        };
        let place = Place::in_patch(b, dword);
        let Some(value) = access.value else {
            return Ok(Rewrite::Value(place.past(b, component).load(b, ty)));
        };
        for run in runs(access.mask.bits(ty.components())) {
            let part = b.swizzle(value, run.clone());
            place.past(b, component + run.start).store(b, part);
        }
        Ok(Rewrite::Remove)
    }

    fn levels(&self, b: &mut Builder<'_>, access: IoAccess, which: BuiltIn, ty: Type) -> Rewrite {
        let (scalar, mut loaded) = (ty.with_components(1), Values::new());
        for at in (0..ty.components()).filter(|&at| access.mask.contains(at)) {
            match (
                self.level(b, which, u32::from(access.io.component) + at),
                access.value,
            ) {
                (Some(place), Some(value)) => {
                    let level = b.extract(value, at);
                    place.store(b, level);
                }
                (Some(place), None) => loaded.push(place.load(b, scalar)),
                (None, Some(_)) => {}
                (None, None) => loaded.push(b.zero(scalar)),
            }
        }
        if loaded.is_empty() {
            Rewrite::Remove
        } else {
            Rewrite::Value(b.vector(&loaded))
        }
    }

    /// A level that the domain lacks has a place only if the control shader may read it back.
    fn level(&self, b: &mut Builder<'_>, which: BuiltIn, level: u32) -> Option<Place> {
        if let Some(dword) = self.factors.offset(which, level) {
            return Some(Place::in_factors(b, self.factors, dword));
        }
        let among_all = TessFactors::of(ir_backend::TessDomain::Quads).offset(which, level)? - 1;
        let dword = b.imm_u32(self.own?.spare_levels? + among_all);
        Some(Place::in_patch(b, dword))
    }
}
