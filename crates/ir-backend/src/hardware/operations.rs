//! The closed list of what may remain in a backend's code, and the check against it.

use std::fmt::{self, Display};

use ir_builder::PassError;
use ir_core::intrinsic::{Intrinsic, IntrinsicInfo};
use ir_core::{Inst, Mode, Op, Shader, Type, TypeKind};

/// One intrinsic of a closed list. [`listed!`](crate::listed) makes a list of them.
#[derive(Clone, Copy, Debug)]
pub struct Listed(fn() -> &'static IntrinsicInfo);

impl Listed {
    /// The intrinsic whose struct is `I`.
    pub const fn of<I: Intrinsic>() -> Self {
        Self(I::info)
    }

    /// Its declaration.
    pub fn info(self) -> &'static IntrinsicInfo {
        (self.0)()
    }
}

/// A list of intrinsics, by their structs: `listed![LoadGlobal, StoreGlobal]`.
#[macro_export]
macro_rules! listed {
    ($($intrinsic:ty),* $(,)?) => {
        const { &[$($crate::Listed::of::<$intrinsic>()),*] }
    };
}

ir_core::flags! {
    /// Features that slotwise does not lower. Their SPIR-V instructions stay, as opaque ones, for a
    /// driver that has the feature.
    pub struct LeftToDriver {
        /// Ray queries, with the variables of their acceleration structures.
        RAY_QUERIES = 0,
        /// Cooperative matrices.
        COOPERATIVE_MATRICES = 1,
        /// `debugPrintfEXT`.
        DEBUG_PRINTF = 2,
    }
}

impl LeftToDriver {
    /// The feature that an opaque instruction or type of this name belongs to.
    fn named(name: &str) -> Self {
        let is_ray = name.contains("RayQuery") || name.contains("AccelerationStructure");
        Self::RAY_QUERIES.when(is_ray)
            | Self::COOPERATIVE_MATRICES.when(name.contains("CooperativeMatrix"))
    }

    /// The feature that a type belongs to, through arrays and pointers.
    fn of_type(shader: &Shader, ty: Type) -> Self {
        let pointee = shader.as_pointer(ty).map_or(ty, |pointer| pointer.pointee);
        match shader.kind(shader.without_arrays(pointee)) {
            TypeKind::Opaque(declaration) => Self::named(shader.op_name(declaration)),
            _ => Self::NONE,
        }
    }

    /// The features that `inst` is part of, by its name or by the types that it works on.
    pub fn of(shader: &Shader, inst: Inst) -> Self {
        let mut features = Self::NONE;
        if let Op::Opaque(opaque) = shader.op(inst) {
            let is_printf = shader.name(shader[opaque].set) == "NonSemantic.DebugPrintf";
            features = Self::named(shader.op_name(inst)) | Self::DEBUG_PRINTF.when(is_printf);
        }
        for value in shader.srcs(inst).chain([inst.value()]) {
            if !shader.ty(value).is_numeric() {
                features |= Self::of_type(shader, shader.ty(value));
            }
        }
        // An element of a cooperative matrix has a plain type. Only the opaque step to it tells.
        for src in shader.srcs(inst) {
            if shader.mode(src).is_some() && matches!(shader.op(src), Op::Opaque(_)) {
                for whole in shader.srcs(src) {
                    features |= Self::of_type(shader, shader.ty(whole));
                }
            }
        }
        features
    }

    /// Vulkan's name for the first of these features.
    fn feature_name(self) -> &'static str {
        if self.contains(Self::RAY_QUERIES) {
            "rayQuery"
        } else if self.contains(Self::COOPERATIVE_MATRICES) {
            "cooperativeMatrix"
        } else {
            "debugPrintf"
        }
    }
}

/// The error for a shader that needs a Vulkan feature or extension which the GPU lacks.
pub fn lacks_feature(feature: impl Display, gpu: impl Display) -> PassError {
    PassError::unsupported(
        format!("the feature `{feature}` on {gpu}"),
        "its driver lacks it, so compile a variant of the shader that does without",
    )
}

/// Fails on the first feature that is neither lowered nor among `left`.
pub(crate) fn check_features(
    shader: &Shader,
    left: LeftToDriver,
    gpu: &str,
) -> Result<(), PassError> {
    for inst in shader.all_insts() {
        if let Op::Opaque(_) = shader.op(inst) {
            let lacking = LeftToDriver::of(shader, inst).without(left);
            if !lacking.is_empty() {
                return Err(lacks_feature(lacking.feature_name(), gpu));
            }
        }
    }
    Ok(())
}

/// Fails on the first variable, deref, image value or opaque instruction that is not part of a
/// feature among `left`.
pub(crate) fn check_nothing_abstract(shader: &Shader, left: LeftToDriver) -> Result<(), PassError> {
    for inst in shader.all_insts() {
        let op = shader.op(inst);
        let is_plain = |ty: Type| ty.is_numeric() || ty == Type::VOID;
        let types = || {
            shader
                .srcs(inst)
                .chain([inst.value()])
                .map(|value| shader.ty(value))
        };
        if !matches!(op, Op::Opaque(_)) && types().all(is_plain) {
            continue;
        }
        if left.intersects(LeftToDriver::of(shader, inst)) || is_matrix_pointer(shader, inst) {
            continue;
        }
        let is_abstract = |ty: Type| {
            let kind = shader.kind(shader.without_arrays(ty));
            !matches!(kind, TypeKind::Struct(_)) && !is_plain(shader.without_arrays(ty))
        };
        let construct = match (op, types().find(|&ty| is_abstract(ty))) {
            (Op::Opaque(_), _) => format!("the SPIR-V instruction `{}`", shader.op_name(inst)),
            (_, Some(ty)) => format!("`{}` on `{}`", shader.op_name(inst), shader.type_name(ty)),
            (_, None) => continue,
        };
        let advice = "the target has no instruction for it, so do without it";
        return Err(PassError::unsupported(construct, advice));
    }
    Ok(())
}

/// Whether `inst` makes the pointer of a cooperative matrix's load or store from numbers. The list
/// of intrinsics decides whether the target has it.
fn is_matrix_pointer(shader: &Shader, inst: Inst) -> bool {
    let is_memory = |mode| matches!(mode, Mode::Ssbo | Mode::Shared | Mode::Global);
    matches!(shader.op(inst), Op::Intrinsic(..) | Op::Cast)
        && shader.mode(inst.value()).is_some_and(is_memory)
        && shader.srcs(inst).all(|src| shader.ty(src).is_numeric())
}

/// One line of a published list of operations.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Operation {
    /// Arithmetic, at these widths.
    Alu(ir_core::AluOp, ir_passes::target::Widths),
    /// An intrinsic.
    Intrinsic(&'static IntrinsicInfo),
}

impl Operation {
    /// Its name in the text form.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Alu(op, _) => op.name(),
            Self::Intrinsic(info) => info.name(),
        }
    }
}

impl Display for Operation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Alu(op, widths) => write!(f, "{op} {widths}"),
            Self::Intrinsic(info) => f.write_str(info.name()),
        }
    }
}
