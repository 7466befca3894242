//! From records to a shader. Every position in a record is checked, and the validator does the rest.

mod debug;

use std::str::FromStr;

use super::ReadError;
use super::record::RecordPosition;
use super::schema::{self as stored, Action, Declaration, Operation, Text};
use crate::intrinsic::{Catalogue, IndexWords, IntrinsicSet};
use crate::text::literal::parse_numeric_type;
use crate::validate::Origins;
use crate::{
    Attrs, Construct, DebugNode, Effects, EntryPoint, ExecMode, ExecModeKind, Function,
    ImageFormat, ImageType, Inst, Label, Lanes, Length, Member, Name, Op, OpaqueDecl,
    OpaqueOperand, Parameter, Selectors, Shader, Struct, Type, TypeKind, UnknownWord, Value,
    Values,
};

type Result<T> = std::result::Result<T, ReadError>;

/// The longest string that is parsed as a word. All the flags of a set, spelt out, are shorter.
const LONGEST_WORD: usize = 512;

/// The operations, besides arithmetic, that are stored as a name alone.
const PLAIN_OPS: [Op; 11] = [
    Op::Composite,
    Op::Null,
    Op::Undef,
    Op::TypeRef,
    Op::Construct,
    Op::Element,
    Op::Offset,
    Op::Cast,
    Op::Address,
    Op::Return,
    Op::Unreachable,
];

pub(super) fn damaged(cause: impl ToString) -> ReadError {
    ReadError::Damaged(cause.to_string())
}

fn pick<T: Copy>(table: &[T], position: u32) -> Result<T> {
    table
        .get(position as usize)
        .copied()
        .ok_or_else(|| damaged("it refers to something that it does not define"))
}

#[derive(Default)]
struct Reader<'m> {
    shader: Shader,
    strings: Vec<&'m str>,
    /// Each string's handle, made on first use, so that a long one is hashed once.
    names: Vec<Option<Name>>,
    structs: Vec<(Struct, Type)>,
    functions: Vec<Function>,
    ops: Vec<Op>,
    types: Vec<Type>,
    values: Vec<Value>,
    nodes: Vec<DebugNode>,
    /// The record that is being read.
    current: RecordPosition,
    origins: Origins<RecordPosition>,
}

pub(super) fn module(module: &stored::Module, sets: &[&'static IntrinsicSet]) -> Result<Shader> {
    let strings: Vec<_> = module.strings.iter().map(String::as_str).collect();
    let mut reader = Reader {
        names: vec![None; strings.len()],
        strings,
        ..Reader::default()
    };
    reader.module(module, sets).map_err(|error| match error {
        ReadError::Damaged(cause) => damaged(format_args!("{}: {cause}", reader.current)),
        other => other,
    })?;
    reader
        .shader
        .validate_stored()
        .map_err(|error| match reader.origins.of(error.culprit) {
            Some(place) => error.found_in(place),
            None => error,
        })?;
    Ok(reader.shader)
}

impl<'m> Reader<'m> {
    fn module(&mut self, module: &stored::Module, sets: &[&'static IntrinsicSet]) -> Result<()> {
        self.header(&module.header)?;

        // Structs and functions are named before they have contents, since those may lead back to them.
        self.each("struct", &module.structs, |reader, _, record| {
            let name = reader.name(record.name)?;
            let (handle, ty) = reader.shader.add_struct(name);
            reader.origins.types[ty] = Some(reader.current);
            reader.structs.push((handle, ty));
            Ok(())
        })?;
        self.each("function", &module.functions, |reader, _, record| {
            let name = reader.name(record.name)?;
            reader.functions.push(reader.shader.add_function(name));
            Ok(())
        })?;

        let catalogue = Catalogue::new(sets);
        self.each("operation", &module.operations, |reader, _, record| {
            let op = reader.operation(record, &catalogue)?;
            reader.ops.push(op);
            Ok(())
        })?;
        self.each("declaration", &module.declarations, |reader, _, record| {
            reader.declaration(record)
        })?;
        self.each("struct", &module.structs, Self::members)?;
        self.each("kept value", &module.kept, |reader, _, &id| {
            reader.origins.kept.push(reader.current);
            reader.shader.kept.push(pick(&reader.values, id)?);
            Ok(())
        })?;
        self.each("entry point", &module.entry_points, |reader, _, record| {
            reader.entry_point(record)
        })?;
        self.each("function", &module.functions, Self::function)
    }

    fn members(&mut self, position: usize, record: &stored::Struct) -> Result<()> {
        let (handle, _) = self.structs[position];
        self.shader[handle].attrs = self.attrs(&record.attrs)?;
        for member in &record.members {
            let member = self.field(member)?;
            self.shader[handle].members.push(member);
        }
        Ok(())
    }

    /// Reads a list, and keeps track of which record is to blame.
    fn each<T>(
        &mut self,
        list: &'static str,
        records: &[T],
        mut read: impl FnMut(&mut Self, usize, &T) -> Result<()>,
    ) -> Result<()> {
        for (position, record) in records.iter().enumerate() {
            self.current = RecordPosition::Item(list, position);
            read(self, position, record)?;
        }
        Ok(())
    }

    /// A string that is parsed at each use, and so may not be long.
    fn spelling(&self, text: Text) -> Result<&'m str> {
        let word = pick(&self.strings, text)?;
        if word.len() > LONGEST_WORD {
            Err(damaged("a word is too long"))
        } else {
            Ok(word)
        }
    }

    fn word<T: FromStr<Err = UnknownWord>>(&self, text: Text) -> Result<T> {
        Ok(self.spelling(text)?.parse()?)
    }

    fn name(&mut self, text: Text) -> Result<Name> {
        let string = pick(&self.strings, text)?;
        Ok(*self.names[text as usize].get_or_insert_with(|| self.shader.intern_name(string)))
    }

    fn lookup(&self, ids: &[stored::ValueId]) -> Result<Values> {
        ids.iter().map(|&id| pick(&self.values, id)).collect()
    }

    fn header(&mut self, header: &stored::Header) -> Result<()> {
        self.shader.io_form = self.word(header.io_form)?;
        self.shader.origin = crate::Origin {
            version: header.version,
            addressing: header.addressing,
            memory_model: header.memory_model,
            capabilities: header.capabilities.clone(),
            extensions: header.extensions.clone(),
            storage_only: header
                .storage_only
                .iter()
                .map(|&scalar| self.word(scalar))
                .collect::<Result<_>>()?,
        };
        self.shader.storage = crate::Storage {
            constant_data: header.constant_data.clone(),
            shared_bytes: header.shared_bytes,
            scratch_bytes: header.scratch_bytes,
            payload_bytes: header.payload_bytes,
        };
        Ok(())
    }

    fn attrs(&self, record: &stored::Attrs) -> Result<Attrs> {
        let mut attrs = Attrs::default();
        attrs.qualifiers = self.word(record.qualifiers)?;
        for &(attr, number) in &record.numbers {
            attrs.set(self.word(attr)?, number);
        }
        Ok(attrs)
    }

    fn field(&mut self, record: &stored::Field) -> Result<Member> {
        Ok(Member {
            name: self.name(record.name)?,
            ty: pick(&self.types, record.ty)?,
            attrs: self.attrs(&record.attrs)?,
        })
    }

    fn declaration(&mut self, record: &Declaration) -> Result<()> {
        let value = match *record {
            Declaration::Type(ref record) => {
                let ty = self.ty(record)?;
                self.origins.types[ty].get_or_insert(self.current);
                self.types.push(ty);
                return Ok(());
            }
            Declaration::DebugNode(ref record) => return self.debug_node(record),
            Declaration::Constant { scalar, bits } => {
                let scalar: crate::Scalar = self.word(scalar)?;
                self.shader.constant(scalar, bits)
            }
            Declaration::Spec { ref field, default } => {
                let Member { name, ty, attrs } = self.field(field)?;
                let scalar = ty
                    .scalar()
                    .ok_or_else(|| damaged("a specialisation constant is not a scalar"))?;
                let spec = self.shader.add_spec(name, scalar, default);
                self.shader[spec].attrs = attrs;
                self.shader[spec].value()
            }
            Declaration::Variable {
                ref field,
                mode,
                initializer,
            } => {
                let Member { name, ty, attrs } = self.field(field)?;
                let variable = self.shader.add_variable(name, self.word(mode)?, ty);
                self.shader[variable].attrs = attrs;
                self.shader[variable].initializer =
                    initializer.map(|id| pick(&self.values, id)).transpose()?;
                self.shader[variable].pointer()
            }
            Declaration::Expression(ref record) => {
                let (op, ty, srcs) = self.expression(record)?;
                self.shader.global(op, ty, &srcs)
            }
        };
        self.origins.insts[value.inst()].get_or_insert(self.current);
        self.values.push(value);
        Ok(())
    }

    fn ty(&mut self, record: &stored::Type) -> Result<Type> {
        let kind = match *record {
            stored::Type::Void => TypeKind::Void,
            stored::Type::Numeric(name) => {
                return parse_numeric_type(self.spelling(name)?)
                    .ok_or_else(|| damaged("a type is misspelt"));
            }
            stored::Type::Array {
                element,
                ref length,
                stride,
            } => {
                let length = match *length {
                    stored::Length::Fixed(count) => Length::Fixed(count),
                    stored::Length::Spec(count) => Length::Spec(pick(&self.values, count)?),
                    stored::Length::Runtime => Length::Runtime,
                };
                return Ok(self
                    .shader
                    .array_type(pick(&self.types, element)?, length, stride));
            }
            stored::Type::Struct(position) => return Ok(pick(&self.structs, position)?.1),
            stored::Type::Pointer {
                mode,
                pointee,
                stride,
            } => {
                return Ok(self.shader.strided_pointer_type(
                    self.word(mode)?,
                    pick(&self.types, pointee)?,
                    stride,
                ));
            }
            stored::Type::Image {
                dim,
                texel,
                traits,
                format,
                with_sampler,
            } => {
                let image = ImageType::new(
                    self.word(dim)?,
                    self.word(texel)?,
                    self.word(traits)?,
                    ImageFormat::from_number(format),
                );
                if with_sampler {
                    TypeKind::SampledImage(image)
                } else {
                    TypeKind::Image(image)
                }
            }
            stored::Type::Sampler => TypeKind::Sampler,
            stored::Type::Opaque(value) => TypeKind::Opaque(pick(&self.values, value)?),
        };
        Ok(self.shader.intern_type(kind))
    }

    fn expression(&self, record: &stored::Expression) -> Result<(Op, Type, Values)> {
        Ok((
            pick(&self.ops, record.operation)?,
            pick(&self.types, record.ty)?,
            self.lookup(&record.srcs)?,
        ))
    }

    fn operation(&mut self, record: &Operation, catalogue: &Catalogue) -> Result<Op> {
        Ok(match *record {
            Operation::Plain(name) => match self.named_among(&PLAIN_OPS, name)? {
                Some(op) => op,
                None => Op::Alu(self.word(name)?),
            },
            Operation::Part(name, part) => {
                let candidates = [Op::Extract(part), Op::Insert(part), Op::Member(part)];
                self.named_among(&candidates, name)?
                    .ok_or_else(|| damaged("an operation is misspelt"))?
            }
            Operation::Shuffle(picks) => Op::Shuffle(Lanes::new(picks)),
            Operation::Local(name) => Op::Local(self.name(name)?),
            Operation::Call(callee) => Op::Call(pick(&self.functions, callee)?),
            Operation::FunctionRef(callee) => Op::FunctionRef(pick(&self.functions, callee)?),
            Operation::StringRef(text) => Op::StringRef(self.name(text)?),
            Operation::Intrinsic {
                name,
                ref optional_srcs,
                ref indices,
            } => self.intrinsic(catalogue, name, optional_srcs, indices)?,
            Operation::Opaque {
                mnemonic,
                set,
                number,
                ref operands,
                effects: [reads, writes, traits],
            } => {
                let operands = operands.iter().map(|operand| match *operand {
                    stored::Operand::Src => Ok(OpaqueOperand::Src),
                    stored::Operand::Word(word) => Ok(OpaqueOperand::Word(word)),
                    stored::Operand::Text(text) => self.name(text).map(OpaqueOperand::Text),
                    stored::Operand::Note => Ok(OpaqueOperand::Note),
                });
                let operands = operands.collect::<Result<_>>()?;
                let effects =
                    Effects::new(self.word(reads)?, self.word(writes)?, self.word(traits)?);
                let decl = OpaqueDecl {
                    mnemonic: self.name(mnemonic)?,
                    set: self.name(set)?,
                    number,
                    operands,
                    effects,
                };
                Op::Opaque(self.shader.intern_opaque(decl))
            }
        })
    }

    /// The one of `ops` that is called `name`.
    fn named_among(&self, ops: &[Op], name: Text) -> Result<Option<Op>> {
        let name = self.spelling(name)?;
        Ok(ops
            .iter()
            .copied()
            .find(|&op| self.shader.name_of(op) == name))
    }

    fn intrinsic(
        &mut self,
        catalogue: &Catalogue,
        name: Text,
        optional_srcs: &[Text],
        indices: &[(Text, Text)],
    ) -> Result<Op> {
        let name = self.spelling(name)?;
        let (set, position) = catalogue
            .find(name)
            .ok_or_else(|| ReadError::UnknownIntrinsic(name.to_owned()))?;
        let info = &set.intrinsics()[position];
        let mut words = IndexWords::default();
        for &src in optional_srcs {
            let bit = info
                .optional_position(self.spelling(src)?)
                .ok_or_else(|| damaged(format!("`{name}` has an unknown source")))?;
            words[0] |= 1 << bit;
        }
        let mut given = Vec::new();
        for &(key, text) in indices {
            let key = self.spelling(key)?;
            given.push(key);
            info.parse_index(key, self.spelling(text)?, &mut words)
                .map_err(|error| damaged(error.escape_debug()))?;
        }
        info.check_given(&given).map_err(damaged)?;
        Ok(self.shader.intrinsic_op(set, position, words))
    }

    fn entry_point(&mut self, record: &stored::EntryPoint) -> Result<()> {
        let mut entry = EntryPoint::new(
            self.name(record.name)?,
            self.word(record.stage)?,
            pick(&self.functions, record.function)?,
        );
        for mode in &record.modes {
            entry.modes.push(ExecMode {
                kind: ExecModeKind::from_number(mode.kind),
                numbers: mode.numbers.clone(),
                values: self.lookup(&mode.values)?.to_vec(),
            });
        }
        entry.interface = self.lookup(&record.interface)?.to_vec();
        entry.workgroup_size = record
            .workgroup_size
            .map(|size| pick(&self.values, size))
            .transpose()?;
        self.shader.entry_points.push(entry);
        self.origins.entry_points.push(self.current);
        Ok(())
    }

    fn function(&mut self, position: usize, record: &stored::Function) -> Result<()> {
        let function = self.functions[position];
        self.origins.functions[function] = Some(self.current);
        for param in &record.params {
            let Member { name, ty, attrs } = self.field(param)?;
            self.shader[function].params.push(Parameter {
                name,
                ty,
                qualifiers: attrs.qualifiers,
            });
        }
        self.shader[function].result = pick(&self.types, record.result)?;
        self.shader[function].flags = self.word(record.flags)?;
        let globals = self.values.len();
        let last = self.shader.body_end(function);
        let mut cursor = last;
        let mut labels = Vec::new();
        for (number, step) in record.steps.iter().enumerate() {
            self.current = RecordPosition::Step {
                function: position,
                step: number,
            };
            if let Action::Remark(remark) = &step.action {
                self.remark(remark, function, cursor)?;
                continue;
            }
            let inst = self.action(&step.action, cursor, last, &mut labels)?;
            if inst != cursor {
                self.shader.move_debug_records(cursor, inst);
            }
            self.origins.insts[inst] = Some(self.current);
            cursor = self.shader.after(inst);
            if let Some(flags) = step.flags {
                self.shader.set_flags(inst, self.word(flags)?);
            }
            if let Some(position) = self.position(step.position.as_ref())? {
                let loc = self.shader.intern_loc(position);
                self.shader.set_loc(inst, loc);
            }
        }
        self.values.truncate(globals);
        Ok(())
    }

    /// Does one step just before `cursor`, which is always the next marker, and returns its instruction.
    fn action(
        &mut self,
        action: &Action,
        cursor: Inst,
        last: Inst,
        labels: &mut Vec<Label>,
    ) -> Result<Inst> {
        let (label, marker) = match action {
            Action::Inst(record) => {
                let (op, ty, srcs) = self.expression(record)?;
                let inst = self.shader.insert(cursor, op, ty, &srcs);
                self.values.push(inst.value());
                return Ok(inst);
            }
            Action::Jump { label, srcs } => {
                return Ok(self.shader.insert(
                    cursor,
                    Op::Jump(pick(labels, *label)?),
                    Type::VOID,
                    &self.lookup(srcs)?,
                ));
            }
            Action::Open {
                kind,
                cases,
                marker,
            } => {
                let head = self.open(*kind, cases, cursor)?;
                labels.extend(self.shader.labels(head));
                (head, marker)
            }
            Action::Remark(_) => unreachable!("a remark is read apart, as it has no instruction"),
            Action::Advance(marker) => {
                // The body's own end is not a step.
                let label = self
                    .shader
                    .op(cursor)
                    .label()
                    .filter(|_| cursor != last)
                    .ok_or_else(|| damaged("it closes more constructs than it opens"))?;
                (label, marker)
            }
        };
        self.shader
            .set_srcs(self.shader.marker(label), &self.lookup(&marker.srcs)?);
        for &stored::Param { ty, flags } in &marker.params {
            let param = self.shader.add_param(label, pick(&self.types, ty)?);
            self.shader.set_flags(param, self.word(flags)?);
            self.values.push(param);
        }
        Ok(self.shader.marker(label))
    }

    /// Makes a construct with all its markers, and returns its head.
    fn open(&mut self, kind: Text, cases: &[stored::Case], cursor: Inst) -> Result<Label> {
        let kind = Construct::named(self.spelling(kind)?)
            .filter(|&kind| kind == Construct::Switch || cases.is_empty())
            .ok_or_else(|| damaged("a construct is misspelt"))?;
        let head = self.shader.insert_construct(cursor, kind, &[]);
        for case in cases {
            let selectors = Selectors {
                values: case.values.clone(),
                default: case.default,
            };
            self.shader.add_case(head, selectors);
        }
        Ok(head)
    }
}
