//! From a swept shader to its records.

mod debug;

use super::schema::{self as stored, Action, Declaration, Operation, Text, TypeId, ValueId};
use crate::support::Interner;
use crate::{
    Attrs, Function, Handle, Inst, Label, Length, Name, Op, OpaqueOperand, Shader, StructDecl,
    Table, Type, TypeKind, Value,
};

struct Writer<'s> {
    shader: &'s Shader,
    strings: Interner<String>,
    ops: Interner<Op>,
    declarations: Vec<Declaration>,
    types: Interner<Type>,
    values: Table<Value, ValueId>,
    next_value: ValueId,
}

pub(super) fn module(shader: &Shader) -> stored::Module {
    let mut writer = Writer {
        shader,
        strings: Interner::default(),
        ops: Interner::default(),
        declarations: Vec::new(),
        types: Interner::default(),
        values: Table::new(),
        next_value: 0,
    };
    for value in shader.globals() {
        writer.global(value);
    }
    for node in shader.debug_nodes() {
        writer.debug_node(node);
    }
    let functions = shader
        .functions()
        .map(|function| writer.function(function))
        .collect();
    let structs = shader
        .structs
        .iter()
        .map(|decl| writer.structure(decl))
        .collect();
    let header = writer.header();
    let kept = writer.ids(shader.kept.iter().copied());
    let entry_points = shader
        .entry_points
        .iter()
        .map(|entry| writer.entry_point(entry))
        .collect();
    // The records above collect the operations, and all of them add strings.
    let ops = std::mem::take(&mut writer.ops);
    let operations = ops.into_iter().map(|op| writer.operation(op)).collect();
    stored::Module {
        strings: writer.strings.into_iter().collect(),
        header,
        operations,
        declarations: writer.declarations,
        structs,
        functions,
        kept,
        entry_points,
    }
}

impl Writer<'_> {
    fn text(&mut self, text: impl ToString) -> Text {
        self.strings.insert_full(text.to_string()).0 as Text
    }

    fn name(&mut self, name: Name) -> Text {
        self.text(self.shader.name(name))
    }

    fn ids(&self, values: impl Iterator<Item = Value>) -> Vec<ValueId> {
        values.map(|value| self.values[value]).collect()
    }

    fn define(&mut self, value: Value) {
        self.values[value] = self.next_value;
        self.next_value += 1;
    }

    fn header(&mut self) -> stored::Header {
        let Shader {
            origin,
            storage,
            io_form,
            ..
        } = self.shader;
        stored::Header {
            version: origin.version,
            addressing: origin.addressing,
            memory_model: origin.memory_model,
            capabilities: origin.capabilities.clone(),
            extensions: origin.extensions.clone(),
            storage_only: origin
                .storage_only
                .iter()
                .map(|scalar| self.text(scalar))
                .collect(),
            io_form: self.text(io_form),
            constant_data: storage.constant_data.clone(),
            shared_bytes: storage.shared_bytes,
            scratch_bytes: storage.scratch_bytes,
            payload_bytes: storage.payload_bytes,
        }
    }

    fn attrs(&mut self, attrs: &Attrs) -> stored::Attrs {
        let numbers = attrs
            .numbers()
            .map(|(attr, number)| (self.text(attr), number))
            .collect();
        stored::Attrs {
            qualifiers: self.text(attrs.qualifiers),
            numbers,
        }
    }

    fn field(&mut self, name: Name, ty: Type, attrs: &Attrs) -> stored::Field {
        stored::Field {
            name: self.name(name),
            ty: self.ty(ty),
            attrs: self.attrs(attrs),
        }
    }

    fn structure(&mut self, decl: &StructDecl) -> stored::Struct {
        let name = self.name(decl.name);
        let attrs = self.attrs(&decl.attrs);
        let members = decl
            .members
            .iter()
            .map(|member| self.field(member.name, member.ty, &member.attrs));
        stored::Struct {
            name,
            attrs,
            members: members.collect(),
        }
    }

    fn ty(&mut self, ty: Type) -> TypeId {
        if let Some(known) = self.types.get_index_of(&ty) {
            return known as TypeId;
        }
        let record = match self.shader.kind(ty) {
            TypeKind::Void => stored::Type::Void,
            TypeKind::Scalar(_) | TypeKind::Vector(..) | TypeKind::Matrix(..) => {
                stored::Type::Numeric(self.text(format!("{ty:?}")))
            }
            TypeKind::Array(array) => {
                let length = match array.length {
                    Length::Fixed(count) => stored::Length::Fixed(count),
                    Length::Spec(count) => stored::Length::Spec(self.values[count]),
                    Length::Runtime => stored::Length::Runtime,
                };
                stored::Type::Array {
                    element: self.ty(array.element),
                    length,
                    stride: array.stride,
                }
            }
            TypeKind::Struct(handle) => stored::Type::Struct(handle.index() as u32),
            TypeKind::Pointer(to) => stored::Type::Pointer {
                mode: self.text(to.mode),
                pointee: self.ty(to.pointee),
                stride: to.stride,
            },
            kind @ (TypeKind::Image(image) | TypeKind::SampledImage(image)) => {
                stored::Type::Image {
                    dim: self.text(image.dim),
                    texel: self.text(image.texel),
                    traits: self.text(image.traits),
                    format: image.format.number(),
                    with_sampler: kind != TypeKind::Image(image),
                }
            }
            TypeKind::Sampler => stored::Type::Sampler,
            TypeKind::Opaque(value) => stored::Type::Opaque(self.values[value]),
        };
        self.declarations.push(Declaration::Type(record));
        self.types.insert_full(ty).0 as TypeId
    }

    fn global(&mut self, value: Value) {
        let shader = self.shader;
        let ty = self.shader.ty(value);
        let record = match shader.op(value) {
            Op::Const(_) => Declaration::Constant {
                scalar: self.text(ty.scalar().expect("a `const` is a scalar")),
                bits: shader.const_bits(value).expect("a `const` has bits"),
            },
            Op::Spec(spec) => {
                let decl = &shader[spec];
                Declaration::Spec {
                    field: self.field(decl.name, ty, &decl.attrs),
                    default: decl.default,
                }
            }
            Op::Variable(variable) => {
                let decl = &shader[variable];
                let field = self.field(decl.name, decl.ty(), &decl.attrs);
                let mode = self.text(decl.mode());
                Declaration::Variable {
                    field,
                    mode,
                    initializer: decl.initializer.map(|start| self.values[start]),
                }
            }
            _ => Declaration::Expression(self.expression(value.inst())),
        };
        self.declarations.push(record);
        self.define(value);
    }

    fn expression(&mut self, inst: Inst) -> stored::Expression {
        let operation = self.ops.insert_full(self.shader.op(inst)).0 as u32;
        stored::Expression {
            operation,
            ty: self.ty(self.shader.ty(inst)),
            srcs: self.ids(self.shader.srcs(inst)),
        }
    }

    fn operation(&mut self, op: Op) -> Operation {
        let shader = self.shader;
        match op {
            Op::Extract(part) | Op::Insert(part) | Op::Member(part) => {
                Operation::Part(self.text(shader.name_of(op)), part)
            }
            Op::Shuffle(lanes) => Operation::Shuffle([0, 1, 2, 3].map(|index| lanes.get(index))),
            Op::Local(name) => Operation::Local(self.name(name)),
            Op::Call(callee) => Operation::Call(callee.index() as u32),
            Op::FunctionRef(callee) => Operation::FunctionRef(callee.index() as u32),
            Op::StringRef(text) => Operation::StringRef(self.name(text)),
            Op::Intrinsic(opcode, indices) => {
                let info = shader.intrinsic_info(opcode);
                let optional = shader.present_srcs(opcode, indices).skip(info.srcs().len());
                Operation::Intrinsic {
                    name: self.text(info.name()),
                    optional_srcs: optional.map(|src| self.text(src.name())).collect(),
                    indices: info
                        .spell(shader.words(indices))
                        .map(|(key, text)| (self.text(key), self.text(text)))
                        .collect(),
                }
            }
            Op::Opaque(opaque) => {
                let decl = &shader[opaque];
                let effects = shader[opaque].effects;
                let operands = decl.operands.iter().map(|operand| match *operand {
                    OpaqueOperand::Src => stored::Operand::Src,
                    OpaqueOperand::Word(word) => stored::Operand::Word(word),
                    OpaqueOperand::Text(text) => stored::Operand::Text(self.name(text)),
                    OpaqueOperand::Note => stored::Operand::Note,
                });
                Operation::Opaque {
                    operands: operands.collect(),
                    mnemonic: self.name(decl.mnemonic),
                    set: self.name(decl.set),
                    number: decl.number,
                    effects: [
                        self.text(effects.reads),
                        self.text(effects.writes),
                        self.text(effects.traits),
                    ],
                }
            }
            _ => Operation::Plain(self.text(shader.name_of(op))),
        }
    }

    fn function(&mut self, function: Function) -> stored::Function {
        let shader = self.shader;
        let decl = &self.shader[function];
        let globals = self.next_value;
        let mut labels = Interner::default();
        let inside = shader
            .body(function)
            .skip(1)
            .take_while(|&inst| inst != shader.body_end(function));
        let mut steps = Vec::from_iter(self.function_remark(function));
        for inst in inside {
            self.remarks_before(inst, &mut steps);
            steps.push(self.step(inst, &mut labels));
            self.remarks_after(inst, &mut steps);
        }
        // Each function numbers its values from the end of the module-level ones.
        self.next_value = globals;
        let params = decl.params.iter().map(|param| {
            let mut attrs = Attrs::default();
            attrs.qualifiers = param.qualifiers;
            self.field(param.name, param.ty, &attrs)
        });
        let params = params.collect();
        stored::Function {
            name: self.name(decl.name),
            params,
            result: self.ty(decl.result),
            flags: self.text(decl.flags),
            steps,
        }
    }

    fn step(&mut self, inst: Inst, labels: &mut Interner<Label>) -> stored::Step {
        let shader = self.shader;
        let op = self.shader.op(inst);
        let action = match (op, op.label()) {
            (Op::Jump(target), _) => Action::Jump {
                label: labels.insert_full(target).0 as u32,
                srcs: self.ids(shader.srcs(inst)),
            },
            (_, Some(head)) if op.is_head() => {
                labels.extend(shader.labels(head));
                let cases = shader.cases(head).map(|case| shader.selectors(case));
                let cases = cases
                    .map(|case| stored::Case {
                        values: case.values.clone(),
                        default: case.default,
                    })
                    .collect();
                Action::Open {
                    kind: self.text(shader.name_of(op)),
                    cases,
                    marker: self.marker(head),
                }
            }
            (_, Some(label)) => Action::Advance(self.marker(label)),
            _ => {
                let expression = self.expression(inst);
                self.define(inst.value());
                Action::Inst(expression)
            }
        };
        let flags = Some(shader.flags(inst))
            .filter(|flags| !flags.is_empty())
            .map(|flags| self.text(flags));
        let position = self.position(shader.loc(inst));
        stored::Step {
            action,
            flags,
            position,
        }
    }

    fn marker(&mut self, label: Label) -> stored::Marker {
        let shader = self.shader;
        let srcs = self.ids(shader.srcs(shader.marker(label)));
        let params = shader.params(label).iter().map(|&param| {
            self.define(param);
            stored::Param {
                ty: self.ty(shader.ty(param)),
                flags: self.text(shader.flags(param)),
            }
        });
        stored::Marker {
            srcs,
            params: params.collect(),
        }
    }

    fn entry_point(&mut self, entry: &crate::EntryPoint) -> stored::EntryPoint {
        let modes = entry.modes.iter().map(|mode| stored::ExecMode {
            kind: mode.kind.number(),
            numbers: mode.numbers.clone(),
            values: self.ids(mode.values.iter().copied()),
        });
        stored::EntryPoint {
            modes: modes.collect(),
            name: self.name(entry.name),
            stage: self.text(entry.stage),
            function: entry.function.index() as u32,
            interface: self.ids(entry.interface.iter().copied()),
            workgroup_size: entry.workgroup_size.map(|size| self.values[size]),
        }
    }
}
