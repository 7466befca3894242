//! What a module's instructions need: by the grammar, and by the rules that it does not record.

use hashbrown::{HashMap, HashSet};
use rspirv::dr::Operand;
use rspirv::grammar::{INSTRUCTION_TABLE, OperandKind};
use spirv::{Capability, Decoration, Dim, GlslStd450Op, Op, StorageClass};

use super::{Instruction, instructions};
use crate::grammar::{self, Layout};

pub(super) const STORAGE_8: &[Capability] = &[
    Capability::StorageBuffer8BitAccess,
    Capability::UniformAndStorageBuffer8BitAccess,
    Capability::StoragePushConstant8,
];

pub(super) const STORAGE_16: &[Capability] = &[
    Capability::StorageBuffer16BitAccess,
    Capability::UniformAndStorageBuffer16BitAccess,
    Capability::StoragePushConstant16,
    Capability::StorageInputOutput16,
];

pub(super) const DESCRIPTOR_INDEXING: &[Capability] = &[
    Capability::UniformBufferArrayDynamicIndexing,
    Capability::SampledImageArrayDynamicIndexing,
    Capability::StorageBufferArrayDynamicIndexing,
    Capability::StorageImageArrayDynamicIndexing,
    Capability::InputAttachmentArrayDynamicIndexing,
    Capability::UniformTexelBufferArrayDynamicIndexing,
    Capability::StorageTexelBufferArrayDynamicIndexing,
    Capability::UniformBufferArrayNonUniformIndexing,
    Capability::SampledImageArrayNonUniformIndexing,
    Capability::StorageBufferArrayNonUniformIndexing,
    Capability::StorageImageArrayNonUniformIndexing,
    Capability::InputAttachmentArrayNonUniformIndexing,
    Capability::UniformTexelBufferArrayNonUniformIndexing,
    Capability::StorageTexelBufferArrayNonUniformIndexing,
];

pub(super) const DOT_PRODUCT_INPUTS: &[Capability] = &[
    Capability::DotProductInputAll,
    Capability::DotProductInput4x8Bit,
    Capability::DotProductInput4x8BitPacked,
];

/// `OpTypeImage`'s Sampled operand, for an image that is used with a sampler.
const USED_WITH_SAMPLER: u32 = 1;

/// What the rules ask about a type.
#[derive(Clone, Copy, Default)]
struct TypeFacts {
    holds_8_bits: bool,
    holds_16_bits: bool,
    is_array: bool,
    is_runtime_array: bool,
}

/// Where a rule is hard to tell exactly, it errs towards a need.
#[derive(Default)]
pub(super) struct Needs {
    /// Each entry is a choice: the module needs at least one of those capabilities.
    pub(super) capabilities: Vec<Vec<Capability>>,
    /// The extensions that bring any opcode or enumerant in use.
    pub(super) extensions: Vec<&'static str>,

    /// By id. A pointer has those of its pointee in `pointees`.
    types: HashMap<u32, TypeFacts>,
    pointees: HashMap<u32, TypeFacts>,
    constants: HashMap<u32, u32>,
    seen_enumerants: HashSet<(OperandKind, u32)>,
    has_64_bit_integers: bool,
    has_storage_image_without_format: bool,
}

impl Needs {
    /// `None` if the module has an opcode or an enumerant that the grammar lacks.
    pub(super) fn of(words: &[u32], declared: &[Capability]) -> Option<Self> {
        let mut needs = Self::default();
        let mut seen_opcodes = HashSet::new();
        for inst in instructions(words) {
            let op = grammar::op(inst.opcode)?;
            let layout = grammar::layout(inst.opcode)?;
            if seen_opcodes.insert(inst.opcode) {
                needs.add_opcode(op, layout);
            }
            needs.add_enumerants(inst, layout)?;
            needs.add_rules(op, inst.operands, declared)?;
        }
        Some(needs)
    }

    fn need_one_of(&mut self, choices: &[Capability]) {
        if !choices.is_empty() && !self.capabilities.iter().any(|known| known == choices) {
            self.capabilities.push(choices.to_vec());
        }
    }

    /// All types are declared before any code, so these rules can ask about them.
    fn add_opcode(&mut self, op: Op, layout: &Layout) {
        use Capability::*;
        let entry = INSTRUCTION_TABLE.get(op);
        self.need_one_of(entry.capabilities);
        self.extensions.extend(entry.extensions);

        let lacks_format = self.has_storage_image_without_format;
        match op {
            Op::ImageRead | Op::ImageSparseRead if lacks_format => {
                self.need_one_of(&[StorageImageReadWithoutFormat]);
            }
            Op::ImageWrite if lacks_format => self.need_one_of(&[StorageImageWriteWithoutFormat]),
            // Through these, memory is reached with no type or variable that says what it holds.
            Op::TypeUntypedPointerKHR => {
                for choices in [
                    STORAGE_8,
                    STORAGE_16,
                    DESCRIPTOR_INDEXING,
                    &[RuntimeDescriptorArray],
                ] {
                    self.need_one_of(choices);
                }
            }
            _ if layout.name.starts_with("Atomic") && self.has_64_bit_integers => {
                self.need_one_of(&[Int64Atomics]);
            }
            _ if layout.name.ends_with("Gather") => self.need_one_of(&[ImageGatherExtended]),
            _ if entry.capabilities.contains(&DotProduct) => self.need_one_of(DOT_PRODUCT_INPUTS),
            _ => {}
        }
    }

    /// Every enumerant that can need a removable capability comes before any string or list.
    fn add_enumerants(&mut self, inst: Instruction<'_>, layout: &Layout) -> Option<()> {
        let skipped = usize::from(layout.has_type) + usize::from(layout.has_result);
        let words = inst.operands.get(skipped..)?;
        for (position, (operand, &word)) in layout.operands.iter().zip(words).enumerate() {
            match operand.kind {
                OperandKind::IdRef => {}
                OperandKind::LiteralString => break,
                OperandKind::Decoration if word == Decoration::BuiltIn as u32 => {
                    self.add_enumerant(OperandKind::BuiltIn, *words.get(position + 1)?)?;
                }
                kind => self.add_enumerant(kind, word)?,
            }
        }
        Some(())
    }

    fn add_enumerant(&mut self, kind: OperandKind, word: u32) -> Option<()> {
        macro_rules! one_of {
            ($($kind:ident),*) => {
                match kind {
                    $(OperandKind::$kind => Operand::$kind(spirv::$kind::from_u32(word)?),)*
                    OperandKind::ImageOperands => {
                        Operand::ImageOperands(spirv::ImageOperands::from_bits(word)?)
                    }
                    _ => return Some(()),
                }
            };
        }
        let operand = one_of!(
            AddressingModel,
            BuiltIn,
            Decoration,
            Dim,
            ExecutionMode,
            ExecutionModel,
            GroupOperation,
            ImageFormat,
            MemoryModel,
            StorageClass
        );
        if !self.seen_enumerants.insert((kind, word)) {
            return Some(());
        }
        let capabilities = operand.required_capabilities();
        if kind == OperandKind::ImageOperands {
            // These are not choices: each belongs to one bit of the mask.
            capabilities.chunks(1).for_each(|one| self.need_one_of(one));
        } else {
            self.need_one_of(&capabilities);
        }
        self.extensions.extend(operand.required_extensions());
        Some(())
    }

    /// The rules that depend on an instruction's numbers and types.
    fn add_rules(&mut self, op: Op, operands: &[u32], declared: &[Capability]) -> Option<()> {
        use Capability::*;
        match (op, operands) {
            (Op::TypeInt | Op::TypeFloat, &[id, bits, ..]) => {
                self.add_number(op, id, bits, declared)
            }
            (
                Op::TypeVector | Op::TypeMatrix | Op::TypeArray | Op::TypeRuntimeArray,
                &[id, part, ..],
            )
            | (Op::TypeVectorIdEXT, &[id, part, ..]) => {
                let facts = TypeFacts {
                    is_array: matches!(op, Op::TypeArray | Op::TypeRuntimeArray),
                    is_runtime_array: op == Op::TypeRuntimeArray,
                    ..self.facts(part)
                };
                self.types.insert(id, facts);
            }
            (Op::TypeStruct, [id, members @ ..]) => {
                let facts = TypeFacts {
                    holds_8_bits: members.iter().any(|&ty| self.facts(ty).holds_8_bits),
                    holds_16_bits: members.iter().any(|&ty| self.facts(ty).holds_16_bits),
                    ..TypeFacts::default()
                };
                self.types.insert(*id, facts);
            }
            (Op::TypePointer, &[id, class, pointee]) => {
                self.pointees.insert(id, self.facts(pointee));
                self.add_storage(StorageClass::from_u32(class)?, self.facts(pointee));
            }
            (Op::TypeImage, &[_, _, dim, _, arrayed, multisampled, usage, format, ..]) => {
                let is_storage = usage != USED_WITH_SAMPLER;
                let dim = Dim::from_u32(dim)?;
                self.add_image(dim, arrayed != 0, multisampled != 0 && is_storage);
                self.has_storage_image_without_format |=
                    is_storage && format == spirv::ImageFormat::Unknown as u32;
            }
            (Op::Variable, &[ty, _, class, ..]) => {
                use StorageClass::{StorageBuffer, Uniform, UniformConstant};
                let facts = self.pointees.get(&ty).copied().unwrap_or_default();
                let class = StorageClass::from_u32(class)?;
                if matches!(class, UniformConstant | Uniform | StorageBuffer) && facts.is_array {
                    self.need_one_of(DESCRIPTOR_INDEXING);
                    if facts.is_runtime_array {
                        self.need_one_of(&[RuntimeDescriptorArray]);
                    }
                }
            }
            (Op::Constant, &[_, id, value]) => _ = self.constants.insert(id, value),
            // Vulkan has the subgroup scope only along with subgroup operations.
            (Op::ControlBarrier | Op::MemoryBarrier, scopes) => {
                let subgroup = spirv::Scope::Subgroup as u32;
                let is_subgroup = |id| {
                    self.constants
                        .get(id)
                        .is_none_or(|&scope| scope == subgroup)
                };
                if scopes.iter().any(is_subgroup) {
                    self.need_one_of(&[GroupNonUniform]);
                }
            }
            (Op::ExtInst, &[_, _, _, number, ..]) => {
                use GlslStd450Op::{InterpolateAtCentroid, InterpolateAtOffset};
                if (InterpolateAtCentroid as u32..=InterpolateAtOffset as u32).contains(&number) {
                    self.need_one_of(&[InterpolationFunction]);
                }
            }
            _ => {}
        }
        Some(())
    }

    fn facts(&self, ty: u32) -> TypeFacts {
        self.types.get(&ty).copied().unwrap_or_default()
    }

    fn add_number(&mut self, op: Op, id: u32, bits: u32, declared: &[Capability]) {
        let is_integer = op == Op::TypeInt;
        let (arithmetic, storage) = match bits {
            8 => (Capability::Int8, STORAGE_8),
            16 if is_integer => (Capability::Int16, STORAGE_16),
            16 => (Capability::Float16, STORAGE_16),
            64 if is_integer => (Capability::Int64, &[][..]),
            64 => (Capability::Float64, &[][..]),
            _ => return,
        };
        self.need_one_of(&[arithmetic]);
        // A capability to store the type is then what allows it to be declared.
        if !declared.contains(&arithmetic) {
            self.need_one_of(storage);
        }
        self.has_64_bit_integers |= arithmetic == Capability::Int64;
        let facts = TypeFacts {
            holds_8_bits: bits == 8,
            holds_16_bits: bits == 16,
            ..TypeFacts::default()
        };
        self.types.insert(id, facts);
    }

    /// What it takes to keep narrow numbers in memory of this class.
    fn add_storage(&mut self, class: StorageClass, contents: TypeFacts) {
        use Capability::*;
        let (for_8_bits, for_16_bits): (&[Capability], &[Capability]) = match class {
            StorageClass::Function | StorageClass::Private | StorageClass::Workgroup => return,
            StorageClass::Input | StorageClass::Output => (&[], &[StorageInputOutput16]),
            StorageClass::PushConstant => (&[StoragePushConstant8], &[StoragePushConstant16]),
            StorageClass::StorageBuffer | StorageClass::PhysicalStorageBuffer => {
                (&[StorageBuffer8BitAccess], &[StorageBuffer16BitAccess])
            }
            // A storage buffer may be declared in this class too.
            StorageClass::Uniform => (
                &[StorageBuffer8BitAccess, UniformAndStorageBuffer8BitAccess],
                &[StorageBuffer16BitAccess, UniformAndStorageBuffer16BitAccess],
            ),
            _ => (STORAGE_8, STORAGE_16),
        };
        if contents.holds_8_bits {
            self.need_one_of(for_8_bits);
        }
        if contents.holds_16_bits {
            self.need_one_of(for_16_bits);
        }
    }

    fn add_image(&mut self, dim: Dim, is_arrayed: bool, is_multisampled_storage: bool) {
        use Capability::*;
        self.need_one_of(match dim {
            Dim::Dim1D => &[Sampled1D, Image1D],
            Dim::DimRect => &[SampledRect, ImageRect],
            Dim::DimBuffer => &[SampledBuffer, ImageBuffer],
            Dim::DimCube if is_arrayed => &[SampledCubeArray, ImageCubeArray],
            _ => &[],
        });
        if is_multisampled_storage {
            self.need_one_of(&[StorageImageMultisample, ImageMSArray]);
        }
        // An image's texel type is declared before it.
        if self.has_64_bit_integers {
            self.need_one_of(&[Int64ImageEXT]);
        }
    }
}
