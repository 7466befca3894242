//! System values that the hardware lacks, from those that it has.
//!
//! An API has several views of one thing, such as an invocation's place in its workgroup as three
//! coordinates and as one index. Hardware supplies one of them, and the others are arithmetic.

use ir_builder::{Builder, PassError, Progress, Rewrite, require_stage, try_rewrite_each};
use ir_core::intrinsics::{IsHelper, LoadSystemValue, LoadVertexIdZeroBased, StageOp};
use ir_core::{BuiltIn, Inst, Scalar, Shader, Type, Value};

const PASS: &str = "lower_system_values";

const U32X3: Type = Type::vector(Scalar::U32, 3);

ir_core::flags! {
    /// System values to compute from others.
    pub struct SystemValueLowering {
        /// The vertex index, from the zero-based vertex id and the base vertex. Intel and AMD count
        /// vertices from 0, and Vulkan from the draw's first.
        VERTEX_INDEX = 0,
        /// The instance index, from the zero-based `instance_id` and the base instance, which
        /// Vulkan's index includes.
        INSTANCE_INDEX = 1,
        /// The global invocation id, from the workgroup id and the local id.
        GLOBAL_ID = 2,
        /// The local invocation index, from the local id.
        LOCAL_INDEX = 3,
        /// The local invocation id, from the local index, which is all that AMD's mesh shaders get.
        /// It is ignored if `LOCAL_INDEX` is set too.
        LOCAL_ID = 4,
        /// The subgroup id and count, where subgroups fill in the order of the local index.
        SUBGROUP_ID = 5,
        /// Whether the invocation began as a helper. On Adreno, that is one that covers no sample.
        HELPER = 6,
        /// The device index, as 0: the driver has no groups of devices.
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
    require_stage(shader, PASS)?;
    let workgroup_size = shader
        .entry_point()
        .and_then(|entry| shader.workgroup_size(entry));
    let system_values = SystemValues {
        lowering,
        workgroup_size,
    };
    let has_demote = shader.all_insts().any(|inst| is_demote(shader, inst));
    try_rewrite_each(shader, |b, inst| {
        let which = match b.intrinsic(inst) {
            Some(LoadSystemValue { which }) => which,
            None if b.is::<IsHelper>(inst) => BuiltIn::HELPER_INVOCATION,
            None => return Ok(Rewrite::Keep),
        };
        // The sample mask does not change when an invocation is demoted, so only `is_helper` is right.
        if which == BuiltIn::HELPER_INVOCATION && has_demote {
            if b.is::<IsHelper>(inst) || !lowering.contains(SystemValueLowering::HELPER) {
                return Ok(Rewrite::Keep);
            }
            return Ok(Rewrite::Value(b.emit(Type::BOOL, IsHelper {})));
        }
        let Some(computed) = system_values.compute(b, which)? else {
            return Ok(Rewrite::Keep);
        };
        // The load may ask for fewer components, or for another signedness.
        let ty = b.current_type();
        let value = b.swizzle(computed, 0..ty.components());
        let scalar = ty.scalar().expect("a system value is numeric");
        Ok(Rewrite::Value(b.convert(value, scalar)))
    })
}

fn is_demote(shader: &Shader, inst: Inst) -> bool {
    matches!(
        shader.intrinsic_of(inst),
        Some(StageOp::Demote(_) | StageOp::DemoteIf(_))
    )
}

struct SystemValues {
    lowering: SystemValueLowering,
    workgroup_size: Option<[u32; 3]>,
}

impl SystemValues {
    fn workgroup_size(&self) -> Result<[u32; 3], PassError> {
        self.workgroup_size
            .ok_or_else(|| PassError::not_ready(PASS, "a workgroup size", "specialize"))
    }

    /// A system value that another is made from: computed if it is lowered too, or else loaded.
    fn get(&self, b: &mut Builder<'_>, ty: Type, which: BuiltIn) -> Result<Value, PassError> {
        let computed = self.compute(b, which)?;
        Ok(computed.unwrap_or_else(|| b.system_value(ty, which)))
    }

    /// `None` if the target has `which` itself.
    fn compute(&self, b: &mut Builder<'_>, which: BuiltIn) -> Result<Option<Value>, PassError> {
        use SystemValueLowering as Lowering;
        let lowers = |flag| self.lowering.contains(flag);
        Ok(Some(match which {
            BuiltIn::VERTEX_INDEX | BuiltIn::VERTEX_ID if lowers(Lowering::VERTEX_INDEX) => {
                let id = b.emit(Type::U32, LoadVertexIdZeroBased {});
                let base = b.system_value(Type::U32, BuiltIn::BASE_VERTEX);
                b.iadd(id, base)
            }
            BuiltIn::INSTANCE_INDEX if lowers(Lowering::INSTANCE_INDEX) => {
                let id = b.system_value(Type::U32, BuiltIn::INSTANCE_ID);
                let base = b.system_value(Type::U32, BuiltIn::BASE_INSTANCE);
                b.iadd(id, base)
            }
            BuiltIn::WORKGROUP_SIZE => {
                let size = self.workgroup_size()?.map(|extent| b.imm_u32(extent));
                b.vector(&size)
            }
            BuiltIn::GLOBAL_INVOCATION_ID if lowers(Lowering::GLOBAL_ID) => {
                let workgroup = b.system_value(U32X3, BuiltIn::WORKGROUP_ID);
                let size = self.get(b, U32X3, BuiltIn::WORKGROUP_SIZE)?;
                let first = b.imul(workgroup, size);
                let local = self.get(b, U32X3, BuiltIn::LOCAL_INVOCATION_ID)?;
                b.iadd(first, local)
            }
            BuiltIn::LOCAL_INVOCATION_INDEX if lowers(Lowering::LOCAL_INDEX) => {
                self.local_index_from_id(b)?
            }
            BuiltIn::LOCAL_INVOCATION_ID
                if lowers(Lowering::LOCAL_ID) && !lowers(Lowering::LOCAL_INDEX) =>
            {
                self.local_id_from_index(b)?
            }
            BuiltIn::SUBGROUP_ID if lowers(Lowering::SUBGROUP_ID) => {
                let index = self.get(b, Type::U32, BuiltIn::LOCAL_INVOCATION_INDEX)?;
                let subgroup_size = b.system_value(Type::U32, BuiltIn::SUBGROUP_SIZE);
                b.udiv(index, subgroup_size)
            }
            BuiltIn::NUM_SUBGROUPS if lowers(Lowering::SUBGROUP_ID) => {
                let extents = self.workgroup_size()?;
                let invocations = extents.into_iter().fold(1, u32::wrapping_mul);
                let subgroup_size = b.system_value(Type::U32, BuiltIn::SUBGROUP_SIZE);
                let rounded_up = b.iadd_imm(subgroup_size, invocations.wrapping_sub(1));
                b.udiv(rounded_up, subgroup_size)
            }
            BuiltIn::HELPER_INVOCATION if lowers(Lowering::HELPER) => {
                let covered = b.system_value(Type::U32, BuiltIn::SAMPLE_MASK);
                b.ieq_imm(covered, 0)
            }
            BuiltIn::DEVICE_INDEX if lowers(Lowering::DEVICE_INDEX) => b.imm_u32(0),
            BuiltIn::FRAG_SIZE | BuiltIn::FRAG_INVOCATION_COUNT
                if lowers(Lowering::FRAGMENT_DENSITY) =>
            {
                b.imm_int(U32X3, 1)
            }
            _ => return Ok(None),
        }))
    }

    /// `x + y * width + z * width * height`, less the axes along which the id is always 0.
    fn local_index_from_id(&self, b: &mut Builder<'_>) -> Result<Value, PassError> {
        let id = b.system_value(U32X3, BuiltIn::LOCAL_INVOCATION_ID);
        let size = self.workgroup_size()?;
        let mut index = b.extract(id, 0);
        let mut stride = size[0];
        for axis in (1..3).filter(|&axis| size[axis] > 1) {
            let coordinate = b.extract(id, axis as u32);
            let term = b.imul_imm(coordinate, stride);
            index = b.iadd(index, term);
            stride = stride.wrapping_mul(size[axis]);
        }
        Ok(index)
    }

    fn local_id_from_index(&self, b: &mut Builder<'_>) -> Result<Value, PassError> {
        let mut remaining = b.system_value(Type::U32, BuiltIn::LOCAL_INVOCATION_INDEX);
        let id = self.workgroup_size()?.map(|extent| {
            let coordinate = b.umod_imm(remaining, extent);
            remaining = b.udiv_imm(remaining, extent);
            coordinate
        });
        Ok(b.vector(&id))
    }
}
