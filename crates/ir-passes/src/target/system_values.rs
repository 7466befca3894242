//! System values that the hardware lacks, from those that it has.

use ir_builder::{Builder, PassError, Progress, Rewrite, require_stage, try_rewrite_each};
use ir_core::intrinsics::{IsHelper, LoadSystemValue, LoadVertexIdZeroBased};
use ir_core::{BuiltIn, Scalar, Shader, Type, Value};

const IDS: Type = Type::vector(Scalar::U32, 3);

ir_core::flags! {
    /// System values to compute from others.
    pub struct SystemValueLowering {
        /// The vertex index, from the zero-based vertex id and the base vertex.
        VERTEX_INDEX = 0,
        /// The instance index, from the zero-based `instance_id` and the base instance.
        INSTANCE_INDEX = 1,
        /// The global invocation id, from the workgroup id and the local id.
        GLOBAL_ID = 2,
        /// The local invocation index, from the local id.
        LOCAL_INDEX = 3,
        /// The local invocation id, from the local index. It yields to `LOCAL_INDEX`.
        LOCAL_ID = 4,
        /// The subgroup id and count, where subgroups fill in the order of the local index.
        SUBGROUP_ID = 5,
        /// Whether the invocation began as a helper, from the sample mask.
        HELPER = 6,
        /// The device index, as 0.
        DEVICE_INDEX = 7,
        /// A fragment's size and invocation count, as 1: the hardware has no density maps.
        FRAGMENT_DENSITY = 8,
    }
}

/// Computes the system values in `lowering`, and makes the workgroup size a constant.
#[tracing::instrument(level = "debug", skip_all)]
pub fn lower_system_values(
    shader: &mut Shader,
    lowering: SystemValueLowering,
) -> Result<Progress, PassError> {
    require_stage(shader, "lower_system_values")?;
    let size = shader
        .entry_point()
        .and_then(|entry| shader.workgroup_size(entry));
    let demotes = shader.all_insts().any(|inst| {
        use ir_core::intrinsics::StageOp::{Demote, DemoteIf};
        matches!(shader.intrinsic_of(inst), Some(Demote(_) | DemoteIf(_)))
    });
    let values = SystemValues { lowering, size };
    try_rewrite_each(shader, |b, inst| {
        let which = match b.intrinsic(inst) {
            Some(LoadSystemValue { which }) => which,
            None if b.is::<IsHelper>(inst) => BuiltIn::HELPER_INVOCATION,
            None => return Ok(Rewrite::Keep),
        };
        // The sample mask knows nothing of demotion.
        if which == BuiltIn::HELPER_INVOCATION && demotes {
            let asks_again = b.is::<IsHelper>(inst) || !lowering.contains(Lower::HELPER);
            let now = (!asks_again).then(|| b.emit(Type::BOOL, IsHelper {}));
            return Ok(now.map_or(Rewrite::Keep, Rewrite::Value));
        }
        let Some(value) = values.compute(b, which)? else {
            return Ok(Rewrite::Keep);
        };
        let ty = b.current_type();
        let value = b.swizzle(value, 0..ty.components());
        Ok(Rewrite::Value(
            ty.scalar().map_or(value, |scalar| b.convert(value, scalar)),
        ))
    })
}

use SystemValueLowering as Lower;

struct SystemValues {
    lowering: Lower,
    size: Option<[u32; 3]>,
}

impl SystemValues {
    fn size(&self) -> Result<[u32; 3], PassError> {
        let missing =
            || PassError::not_ready("lower_system_values", "a workgroup size", "specialize");
        self.size.ok_or_else(missing)
    }

    fn get(&self, b: &mut Builder<'_>, ty: Type, which: BuiltIn) -> Result<Value, PassError> {
        Ok(self
            .compute(b, which)?
            .unwrap_or_else(|| b.system_value(ty, which)))
    }

    fn compute(&self, b: &mut Builder<'_>, which: BuiltIn) -> Result<Option<Value>, PassError> {
        let wants = |flag| self.lowering.contains(flag);
        Ok(Some(match which {
            BuiltIn::VERTEX_INDEX | BuiltIn::VERTEX_ID if wants(Lower::VERTEX_INDEX) => {
                let id = b.emit(Type::U32, LoadVertexIdZeroBased {});
                let base = b.system_value(Type::U32, BuiltIn::BASE_VERTEX);
                b.iadd(id, base)
            }
            BuiltIn::INSTANCE_INDEX if wants(Lower::INSTANCE_INDEX) => {
                let id = b.system_value(Type::U32, BuiltIn::INSTANCE_ID);
                let base = b.system_value(Type::U32, BuiltIn::BASE_INSTANCE);
                b.iadd(id, base)
            }
            BuiltIn::WORKGROUP_SIZE => {
                let size = self.size()?.map(|extent| b.imm_u32(extent));
                b.vector(&size)
            }
            BuiltIn::GLOBAL_INVOCATION_ID if wants(Lower::GLOBAL_ID) => {
                let group = b.system_value(IDS, BuiltIn::WORKGROUP_ID);
                let size = self.get(b, IDS, BuiltIn::WORKGROUP_SIZE)?;
                let first = b.imul(group, size);
                let local = self.get(b, IDS, BuiltIn::LOCAL_INVOCATION_ID)?;
                b.iadd(first, local)
            }
            BuiltIn::LOCAL_INVOCATION_INDEX if wants(Lower::LOCAL_INDEX) => {
                let (id, size) = (
                    b.system_value(IDS, BuiltIn::LOCAL_INVOCATION_ID),
                    self.size()?,
                );
                let (mut index, mut stride) = (b.extract(id, 0), size[0]);
                for axis in (1..3).filter(|&axis| size[axis] > 1) {
                    let along = b.extract(id, axis as u32);
                    let skipped = b.imul_imm(along, stride);
                    (index, stride) = (b.iadd(index, skipped), stride.wrapping_mul(size[axis]));
                }
                index
            }
            BuiltIn::LOCAL_INVOCATION_ID
                if wants(Lower::LOCAL_ID) && !wants(Lower::LOCAL_INDEX) =>
            {
                let mut rest = b.system_value(Type::U32, BuiltIn::LOCAL_INVOCATION_INDEX);
                let id = self.size()?.map(|extent| {
                    let along = b.umod_imm(rest, extent);
                    rest = b.udiv_imm(rest, extent);
                    along
                });
                b.vector(&id)
            }
            BuiltIn::SUBGROUP_ID if wants(Lower::SUBGROUP_ID) => {
                let index = self.get(b, Type::U32, BuiltIn::LOCAL_INVOCATION_INDEX)?;
                let lanes = b.system_value(Type::U32, BuiltIn::SUBGROUP_SIZE);
                b.udiv(index, lanes)
            }
            BuiltIn::NUM_SUBGROUPS if wants(Lower::SUBGROUP_ID) => {
                let total = self.size()?.into_iter().fold(1, u32::wrapping_mul);
                let lanes = b.system_value(Type::U32, BuiltIn::SUBGROUP_SIZE);
                let padded = b.iadd_imm(lanes, total.wrapping_sub(1));
                b.udiv(padded, lanes)
            }
            BuiltIn::HELPER_INVOCATION if wants(Lower::HELPER) => {
                let covered = b.system_value(Type::U32, BuiltIn::SAMPLE_MASK);
                b.ieq_imm(covered, 0)
            }
            BuiltIn::DEVICE_INDEX if wants(Lower::DEVICE_INDEX) => b.imm_u32(0),
            BuiltIn::FRAG_SIZE | BuiltIn::FRAG_INVOCATION_COUNT
                if wants(Lower::FRAGMENT_DENSITY) =>
            {
                b.imm_int(IDS, 1)
            }
            _ => return Ok(None),
        }))
    }
}
