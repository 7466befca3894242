//! Module-level values, each declared after what it depends on.

use ir_core::{Length, Mode, Op, Scalar, Shader, Table, Type, TypeKind, Value, Variable};
use spirv::Op as Spv;

use super::Declared;
use crate::write::Writer;
use crate::write::words::{Id, Operands, literal};

/// Something that is declared at module level.
#[derive(Clone, Copy)]
pub(in crate::write) enum Node {
    Type(Type),
    Value(Value),
}

/// An entry of the stack of declarations that wait for their dependencies.
pub(super) struct Pending {
    node: Node,
    /// Whether its dependencies have been pushed above it, and so are declared when it comes off.
    is_ready: bool,
}

impl Pending {
    fn new(node: Node) -> Self {
        Self {
            node,
            is_ready: false,
        }
    }
}

/// The opcodes that declare a scalar.
#[derive(Clone, Copy)]
struct ScalarOpcodes {
    for_false: Spv,
    for_true: Spv,
    for_number: Spv,
}

impl ScalarOpcodes {
    const CONSTANT: Self = Self {
        for_false: Spv::ConstantFalse,
        for_true: Spv::ConstantTrue,
        for_number: Spv::Constant,
    };
    const SPEC_CONSTANT: Self = Self {
        for_false: Spv::SpecConstantFalse,
        for_true: Spv::SpecConstantTrue,
        for_number: Spv::SpecConstant,
    };
}

impl Node {
    fn is_declared(self, types: &Table<Type, Id>, values: &Table<Value, Id>) -> bool {
        match self {
            Self::Type(ty) => types[ty] != 0,
            Self::Value(value) => values[value] != 0,
        }
    }
}

/// Whether a constant is all zeros. An array of arrays or structs is not looked into: a few lines
/// can spell out one with exponentially many leaves.
fn is_zero(shader: &Shader, value: Value) -> bool {
    let is_zero_vector = |value| shader.splat_bits(value) == Some(0);
    let is_zero_part = |part| match shader.op(part) {
        Op::Null => true,
        Op::Composite if shader.ty(part).is_matrix() => shader.srcs(part).all(is_zero_vector),
        _ => is_zero_vector(part),
    };
    shader.op(value) == Op::Composite && shader.srcs(value).all(is_zero_part)
}

/// Whether `part` is an undefined part of the constant `whole`, and so is written as zero. Offsets
/// have to be constant throughout, and translators cannot put a variable into a constant.
fn is_filled_in(shader: &Shader, whole: Value, part: Value) -> bool {
    shader.op(whole) == Op::Composite
        && shader.op(part) == Op::Undef
        && shader.ty(part).is_numeric()
}

/// What a variable starts with.
struct Initializer {
    value: Value,
    /// It is a scalar zero in shared memory, where Vulkan takes only `OpConstantNull`.
    is_null: bool,
}

fn initializer(shader: &Shader, variable: Variable) -> Option<Initializer> {
    let value = shader.resolve(shader[variable].initializer?);
    if shader.op(value) == Op::Undef {
        // `OpUndef` is no constant, and a variable starts undefined anyway.
        return None;
    }
    let is_null = shader[variable].mode() == Mode::Shared && shader.const_bits(value) == Some(0);
    Some(Initializer { value, is_null })
}

impl Writer<'_> {
    /// Declares `node` and all that it depends on. Those chains can be long, so this keeps a stack;
    /// it is entered again only for numeric types and constants, which are shallow.
    pub(in crate::write) fn declare(&mut self, node: Node) {
        if let Node::Value(value) = node
            && let Op::Const(_) = self.shader.op(value)
        {
            self.values[value] = self.declare_value(value);
            return;
        }
        let was_at_module_level = std::mem::replace(&mut self.at_module_level, true);
        self.declare_with_dependencies(node);
        // Only the outermost call can be sure that no struct is half declared.
        while !was_at_module_level && let Some(ty) = self.declared.forward.pop() {
            self.complete_forward(ty);
        }
        self.at_module_level = was_at_module_level;
    }

    /// Declares `node`, after a depth-first walk over what it depends on.
    pub(super) fn declare_with_dependencies(&mut self, node: Node) {
        // The entries below belong to a call further out.
        let floor = self.declared.pending.len();
        self.declared.pending.push(Pending::new(node));
        while self.declared.pending.len() > floor
            && let Some(Pending { node, is_ready }) = self.declared.pending.pop()
        {
            match node {
                _ if node.is_declared(&self.declared.types, &self.values) => {}
                Node::Type(ty) if is_ready => self.declared.types[ty] = self.declare_type(ty),
                Node::Value(value) if is_ready => {
                    // A value's type must be fully declared, and not only announced.
                    let ty = self.shader.ty(value);
                    if self.shader.mode(value) == Some(Mode::Global) {
                        self.complete_forward(ty);
                    }
                    self.values[value] = self.declare_value(value);
                }
                Node::Type(ty) if self.declare_forward(ty) => {}
                _ => {
                    self.declared.pending.push(Pending {
                        node,
                        is_ready: true,
                    });
                    let first = self.declared.pending.len();
                    self.push_dependencies(node);
                    // Reversed, they come off the stack in the order that they were listed.
                    self.declared.pending[first..].reverse();
                }
            }
        }
    }

    fn push_dependencies(&mut self, node: Node) {
        let shader = self.shader;
        let values = &self.values;
        let Declared { types, pending, .. } = &mut self.declared;
        let mut need = |node: Node| {
            if !node.is_declared(types, values) {
                pending.push(Pending::new(node));
            }
        };
        match node {
            Node::Type(ty) => match shader.kind(ty) {
                TypeKind::Array(array) => {
                    need(Node::Type(array.element));
                    if let Length::Spec(length) = array.length {
                        need(Node::Value(shader.resolve(length)));
                    }
                }
                TypeKind::Struct(handle) => {
                    for member in &shader[handle].members {
                        need(Node::Type(member.ty));
                    }
                }
                TypeKind::Pointer(pointer) => need(Node::Type(pointer.pointee)),
                TypeKind::Opaque(value) => need(Node::Value(value)),
                _ => {}
            },
            Node::Value(value) => {
                if let Some(variable) = shader.as_variable(value) {
                    need(Node::Type(shader[variable].ty()));
                    if let Some(initializer) = initializer(shader, variable)
                        && !initializer.is_null
                    {
                        need(Node::Value(initializer.value));
                    }
                } else if shader.ty(value) != Type::VOID {
                    need(Node::Type(shader.ty(value)));
                }
                if !is_zero(shader, value) {
                    for src in shader.srcs(value) {
                        if !is_filled_in(shader, value, src) {
                            need(Node::Value(src));
                        }
                    }
                }
            }
        }
    }

    /// Declares a value whose type and sources have been declared.
    fn declare_value(&mut self, value: Value) -> Id {
        let shader = self.shader;
        let ty = shader.ty(value);
        match shader.op(value) {
            Op::Const(_) => {
                let bits = shader
                    .const_bits(value)
                    .expect("a scalar constant has bits");
                self.scalar(ty, bits)
            }
            Op::Composite if !is_zero(shader, value) => {
                let part_id = |part| match is_filled_in(shader, value, part) {
                    true => self.zero(shader.ty(part)),
                    false => self.value(part),
                };
                let parts: Operands = shader.srcs(value).map(part_id).collect();
                self.constant(Spv::ConstantComposite, ty, &parts)
            }
            Op::Composite | Op::Null => self.constant(Spv::ConstantNull, ty, &[]),
            Op::Undef => self.constant(Spv::Undef, ty, &[]),
            Op::Spec(spec) => {
                let id = self.new_scalar(ScalarOpcodes::SPEC_CONSTANT, ty, shader[spec].default);
                self.annotate(id, shader[spec].name, &shader[spec].attrs);
                id
            }
            Op::Variable(variable) => {
                let decl = &shader[variable];
                let ty = self.deref_type(value);
                let class = self.deref_class(value);
                let initializer = initializer(shader, variable).map(|initializer| {
                    if initializer.is_null {
                        self.constant(Spv::ConstantNull, decl.ty(), &[])
                    } else {
                        self.value(initializer.value)
                    }
                });
                let id = self.ids.next();
                let opcode = Spv::Variable as u32;
                self.sections
                    .globals
                    .push_parts(opcode, &[ty, id, class], initializer.as_slice());
                self.annotate(id, decl.name, &decl.attrs);
                id
            }
            Op::TypeRef => self.ty(ty),
            Op::FunctionRef(function) => self.function_id(function),
            Op::StringRef(name) => self.string(name),
            op => self.compute(value, op).id(),
        }
    }

    /// A constant that is declared once for these operands.
    pub(in crate::write) fn constant(&mut self, op: Spv, ty: Type, operands: &[Id]) -> Id {
        let ty = self.ty(ty);
        let key = [op as u32, ty]
            .into_iter()
            .chain(operands.iter().copied())
            .collect();
        *self.declared.others.entry(key).or_insert_with(|| {
            let id = self.ids.next();
            self.sections
                .globals
                .push_parts(op as u32, &[ty, id], operands);
            id
        })
    }

    fn new_scalar(&mut self, opcodes: ScalarOpcodes, ty: Type, bits: u64) -> Id {
        let type_id = self.ty(ty);
        let id = self.ids.next();
        let globals = &mut self.sections.globals;
        if ty == Type::BOOL {
            let op = if bits == 0 {
                opcodes.for_false
            } else {
                opcodes.for_true
            };
            globals.push(op, &[type_id, id]);
        } else {
            let bits = literal(ty, bits);
            let words = [bits as u32, (bits >> u32::BITS) as u32];
            let length = ty.bits().div_ceil(u32::BITS) as usize;
            globals.push_parts(opcodes.for_number as u32, &[type_id, id], &words[..length]);
        }
        id
    }

    fn scalar(&mut self, ty: Type, bits: u64) -> Id {
        if let Some(&known) = self.declared.scalars.get(&(ty, bits)) {
            return known;
        }
        let id = self.new_scalar(ScalarOpcodes::CONSTANT, ty, bits);
        self.declared.scalars.insert((ty, bits), id);
        id
    }

    /// The constant of type `ty` that is all zeros.
    pub(in crate::write) fn zero(&mut self, ty: Type) -> Id {
        if ty.is_scalar() {
            self.scalar(ty, 0)
        } else {
            self.constant(Spv::ConstantNull, ty, &[])
        }
    }

    /// A scalar or vector constant with `bits` in every component.
    pub(in crate::write) fn splat(&mut self, ty: Type, bits: u64) -> Id {
        if ty.is_scalar() {
            return self.scalar(ty, bits);
        }
        if bits == 0 {
            return self.constant(Spv::ConstantNull, ty, &[]);
        }
        let parts = [self.scalar(ty.with_components(1), bits); Type::MAX_COMPONENTS as usize];
        self.constant(
            Spv::ConstantComposite,
            ty,
            &parts[..ty.components() as usize],
        )
    }

    /// A 32-bit constant of whichever signedness costs the fewest words.
    pub(in crate::write) fn small_int(&mut self, value: u32) -> Id {
        let bits = u64::from(value);
        let fits_signed = Scalar::I32.sign_extend(bits) >= 0;
        let has_type = |ty| self.declared.types[ty] != 0;
        let has = |ty| self.declared.scalars.contains_key(&(ty, bits));
        // Best is a constant that exists, and then a type that does. A tie goes to unsigned.
        let only_signed_type = has_type(Type::I32) && !has_type(Type::U32);
        let signed = fits_signed && !has(Type::U32) && (has(Type::I32) || only_signed_type);
        self.scalar(if signed { Type::I32 } else { Type::U32 }, bits)
    }
}
