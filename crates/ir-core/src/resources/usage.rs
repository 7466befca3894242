//! The resources that a shader uses statically, as Vulkan means it: an entry point can reach an
//! instruction that names them.

use std::ops::Range;

use crate::intrinsics::{LoadPushConstant, VulkanResourceIndex};
use crate::{
    Attr, Attrs, DescriptorType, EntryPoint, Function, Inst, Length, Member, Mode, Name, Op,
    Qualifiers, Shader, Table, Type, TypeKind, Variable,
};

/// As many bytes of push constants as any device has, for an access whose offset is not known.
const MOST_PUSH_CONSTANT_BYTES: u32 = 256;

/// What one entry point needs of a layout.
#[derive(Default)]
pub(super) struct Usage {
    pub(super) descriptors: Vec<DescriptorUse>,
    /// The bytes of push constants that it is known to read.
    pub(super) read_push_constants: Vec<Range<u32>>,
    /// The bytes that it may read, at an offset that is not known.
    pub(super) indexed_push_constants: Option<Range<u32>>,
}

/// One declaration's need of a binding.
pub(super) struct DescriptorUse {
    pub(super) number: (u32, u32),
    pub(super) name: Name,
    pub(super) ty: DescriptorType,
    /// How many descriptors, unless the shader leaves that open.
    pub(super) count: Option<u32>,
    /// The least size of a uniform block, or 0.
    pub(super) block_bytes: u32,
}

impl Usage {
    pub(super) fn of(shader: &Shader, entry: &EntryPoint) -> Self {
        let mut usage = Self::default();
        let mut is_used = Table::<Variable, bool>::new();
        let mut is_reached = Table::<Function, bool>::new();
        let mut pending = vec![entry.function];
        while let Some(function) = pending.pop() {
            if std::mem::replace(&mut is_reached[function], true) {
                continue;
            }
            for inst in shader.body(function) {
                match shader.op(inst) {
                    Op::Call(callee) => pending.push(callee),
                    Op::Intrinsic(..) => usage.add_explicit(shader, inst),
                    _ => {}
                }
                for src in shader.srcs(inst) {
                    match shader.op(src) {
                        Op::FunctionRef(callee) => pending.push(callee),
                        Op::Variable(variable) => {
                            is_used[variable] = true;
                            usage.add_push_constant_read(shader, variable, inst);
                        }
                        _ => {}
                    }
                }
            }
        }
        for variable in shader.variables().filter(|&variable| is_used[variable]) {
            usage.add_variable(shader, variable);
        }
        usage
    }

    /// Adds an access whose derefs have been lowered.
    fn add_explicit(&mut self, shader: &Shader, inst: Inst) {
        if let Some(index) = shader.intrinsic::<VulkanResourceIndex>(inst) {
            let element = shader.const_u32(index.element);
            self.descriptors.push(DescriptorUse {
                number: (index.set, index.binding),
                name: Name::NONE,
                ty: index.kind.into(),
                count: element.map(|element| element.saturating_add(1)),
                block_bytes: 0,
            });
        } else if let Some(LoadPushConstant { offset, .. }) = shader.intrinsic(inst) {
            let Some(start) = shader.const_u32(offset) else {
                self.indexed_push_constants = Some(0..MOST_PUSH_CONSTANT_BYTES);
                return;
            };
            let size = byte_size(shader, shader.ty(inst), &Attrs::default());
            let bytes = start..start.saturating_add(size);
            self.read_push_constants.push(bytes);
        }
    }

    /// Adds what `user` reads of `variable`, if that holds push constants.
    fn add_push_constant_read(&mut self, shader: &Shader, variable: Variable, user: Inst) {
        let decl = &shader[variable];
        if decl.mode() != Mode::PushConstant {
            return;
        }
        let Some(block) = shader.as_struct(decl.ty()) else {
            return;
        };
        let members = match shader.op(user) {
            Op::Member(index) => std::slice::from_ref(&block.members[index as usize]),
            _ => &block.members,
        };
        let bytes = members.iter().map(|member| shader.member_bytes(member));
        self.read_push_constants.extend(bytes);
    }

    fn add_variable(&mut self, shader: &Shader, variable: Variable) {
        let decl = &shader[variable];
        let element = shader.without_arrays(decl.ty());
        let ty = match decl.mode() {
            Mode::Ubo => Some(DescriptorType::UniformBuffer),
            Mode::Ssbo => Some(DescriptorType::StorageBuffer),
            Mode::Uniform => handle_type(shader, element),
            _ => None,
        };
        let Some((ty, binding)) = ty.zip(decl.attrs.get(Attr::Binding)) else {
            return;
        };
        // A block often has a name where its variable has none.
        let name = match shader.as_struct(element) {
            Some(block) if decl.name == Name::NONE => block.name,
            _ => decl.name,
        };
        let block_bytes = match ty {
            DescriptorType::UniformBuffer => byte_size(shader, element, &decl.attrs),
            _ => 0,
        };
        self.descriptors.push(DescriptorUse {
            number: (decl.attrs.get(Attr::Set).unwrap_or(0), binding),
            name,
            ty,
            count: descriptor_count(shader, decl.ty()),
            block_bytes,
        });
    }
}

fn handle_type(shader: &Shader, ty: Type) -> Option<DescriptorType> {
    match shader.kind(ty) {
        TypeKind::Opaque(declaration) => {
            let is_structure = shader
                .op_name(declaration)
                .contains("AccelerationStructure");
            is_structure.then_some(DescriptorType::AccelerationStructure)
        }
        kind => DescriptorType::of_handle(kind),
    }
}

/// An array of arrays of descriptors is one flat array.
fn descriptor_count(shader: &Shader, mut ty: Type) -> Option<u32> {
    let mut count = 1u32;
    while let Some(array) = shader.as_array(ty) {
        let Length::Fixed(length) = array.length else {
            return None;
        };
        count = count.saturating_mul(length);
        ty = array.element;
    }
    Some(count)
}

impl Shader {
    /// The bytes of its struct that a member with an explicit layout lies in.
    pub fn member_bytes(&self, member: &Member) -> Range<u32> {
        let start = member.attrs.get(Attr::Offset).unwrap_or(0);
        start..start.saturating_add(byte_size(self, member.ty, &member.attrs))
    }
}

/// From the first byte to the last of a value with an explicit layout. `attrs` are its member's.
/// An array whose length waits for specialisation counts as one element.
fn byte_size(shader: &Shader, ty: Type, attrs: &Attrs) -> u32 {
    // The last of several parts needs no padding.
    let repeated = |count: u32, stride: Option<u32>, part: u32| {
        let stride = stride.unwrap_or(part);
        stride
            .saturating_mul(count.saturating_sub(1))
            .saturating_add(part)
    };
    let scalar_bytes = ty.bits().div_ceil(8);
    match shader.kind(ty) {
        TypeKind::Scalar(_) | TypeKind::Vector(..) => ty.components() * scalar_bytes,
        TypeKind::Matrix(..) => {
            let stride = attrs.get(Attr::MatrixStride);
            if attrs.has(Qualifiers::ROW_MAJOR) {
                repeated(ty.components(), stride, ty.columns() * scalar_bytes)
            } else {
                repeated(ty.columns(), stride, ty.components() * scalar_bytes)
            }
        }
        TypeKind::Array(array) => {
            let count = shader.part_count(ty).unwrap_or(1);
            repeated(count, array.stride, byte_size(shader, array.element, attrs))
        }
        TypeKind::Struct(handle) => {
            // Members do not overlap, so the one that starts last also ends last.
            let members = shader[handle].members.iter();
            let last = members.max_by_key(|member| member.attrs.get(Attr::Offset));
            last.map_or(0, |last| shader.member_bytes(last).end)
        }
        TypeKind::Pointer(_) => size_of::<u64>() as u32,
        // What is not modelled takes at least a byte.
        _ => 1,
    }
}
