//! Parsing: types, values and operations.

use super::line::{ANGLE, Line, ROUND};
use super::{Parser, Result};
use crate::intrinsic::IndexWords;
use crate::text::literal;
use crate::{
    Effects, ImageFormat, ImageTraits, ImageType, Lanes, Length, Name, Op, OpaqueDecl,
    OpaqueOperand, Shader, Type, TypeKind, Value, Values, limits,
};

/// Whether an operand comes next, and not flags, a location or the end of the line.
pub(super) fn at_operand(line: &Line<'_>) -> bool {
    line.at('"') || !matches!(line.peek(), "" | "at" | "in")
}

/// `, stride=N`, or nothing.
fn stride(line: &mut Line<'_>) -> Result<Option<u32>> {
    if !line.eat(',') {
        return Ok(None);
    }
    match line.key() {
        Some("stride") => line.parse("a stride").map(Some),
        _ => Err(line.error("expected `stride=`")),
    }
}

fn image(line: &mut Line<'_>) -> Result<ImageType> {
    let dim = line.parse("a dimension")?;
    line.expect(',')?;
    let texel = line.parse("a scalar type")?;
    let mut image = ImageType::new(dim, texel, ImageTraits::NONE, ImageFormat::UNKNOWN);
    while line.eat(',') {
        match line.key() {
            Some("traits") => image.traits = line.parse("image traits")?,
            Some("format") => image.format = line.parse("a format")?,
            _ => return Err(line.error("expected `traits=` or `format=`")),
        }
    }
    Ok(image)
}

impl<'t> Parser<'t> {
    pub(super) fn quoted(&mut self, line: &mut Line<'t>) -> Result<Name> {
        line.string().map(|text| self.shader.intern_name(&text))
    }

    /// What `inside` reads between two brackets. It recurses, so its depth is limited.
    fn nested<T>(
        &mut self,
        line: &mut Line<'t>,
        [open, close]: [char; 2],
        inside: impl FnOnce(&mut Self, &mut Line<'t>) -> Result<T>,
    ) -> Result<T> {
        line.expect(open)?;
        // `null(` and `image<` may stand around and inside the levels that count.
        limits::TYPE_DEPTH
            .check(self.nesting.saturating_sub(2))
            .map_err(|past| line.error(past))?;
        self.nesting += 1;
        let result = inside(self, line)?;
        self.nesting -= 1;
        line.expect(close)?;
        Ok(result)
    }

    pub(super) fn ty(&mut self, line: &mut Line<'t>) -> Result<Type> {
        match line.word("a type")? {
            "void" => Ok(Type::VOID),
            "sampler" => Ok(self.shader.intern_type(TypeKind::Sampler)),
            word @ ("array" | "ptr" | "image" | "sampled_image" | "opaque") => {
                let start = *line;
                let ty = self.nested(line, ANGLE, |parser, line| {
                    parser.type_arguments(line, word)
                })?;
                self.lines.types[ty].get_or_insert(start);
                Ok(ty)
            }
            word => literal::parse_numeric_type(word)
                .or_else(|| self.structs.get(word).copied())
                .ok_or_else(|| line.error(format!("`{word}` is not a type"))),
        }
    }

    fn type_arguments(&mut self, line: &mut Line<'t>, word: &str) -> Result<Type> {
        let kind = match word {
            "array" => {
                let element = self.ty(line)?;
                // A comma may lead to a length, or straight to `stride=`.
                let mut ahead = *line;
                let has_length = ahead.eat(',') && ahead.key().is_none();
                let length = if has_length {
                    line.expect(',')?;
                    Length::Spec(self.value(line)?)
                } else {
                    Length::Runtime
                };
                return Ok(self.shader.array_type(element, length, stride(line)?));
            }
            "ptr" => {
                let mode = line.parse("a memory mode")?;
                line.expect(',')?;
                let pointee = self.ty(line)?;
                return Ok(self
                    .shader
                    .strided_pointer_type(mode, pointee, stride(line)?));
            }
            "image" => TypeKind::Image(image(line)?),
            "sampled_image" => TypeKind::SampledImage(image(line)?),
            _ => TypeKind::Opaque(self.value(line)?),
        };
        Ok(self.shader.intern_type(kind))
    }

    pub(super) fn value(&mut self, line: &mut Line<'t>) -> Result<Value> {
        if line.at('"') {
            return self.quoted(line).map(|text| self.shader.string_ref(text));
        }
        let word = line.word("a value")?;
        if let Some(&value) = self.locals.get(word).or_else(|| self.globals.get(word)) {
            return Ok(value);
        }
        if let Some((scalar, bits)) = literal::parse(word) {
            return Ok(self.shader.constant(scalar, bits));
        }
        if let Some(&function) = self.functions.get(word) {
            return Ok(self.shader.function_ref(function));
        }
        let value = self.bracketed_constant(line, word)?;
        self.lines.insts[value.inst()].get_or_insert(*line);
        Ok(value)
    }

    /// `undef(T)`, `null(T)`, `type(T)` or `f32x2(a, b)`, once `word` has been read.
    fn bracketed_constant(&mut self, line: &mut Line<'t>, word: &str) -> Result<Value> {
        if let Some(ty) = literal::parse_numeric_type(word) {
            let parts = self.nested(line, ROUND, Self::values)?;
            return Ok(self.shader.composite(ty, &parts));
        }
        let make = match word {
            "undef" => Shader::undef,
            "null" => Shader::zero,
            "type" => Shader::type_ref,
            _ if word.starts_with(['%', '@']) => {
                return Err(line.error(format!("`{word}` is not defined before this")));
            }
            _ => {
                return Err(line.error(format!(
                    "`{word}` is not a value; a signed integer is written like `-1i32`"
                )));
            }
        };
        let ty = self.nested(line, ROUND, Self::ty)?;
        Ok(make(&mut self.shader, ty))
    }

    /// Values with commas between them, possibly none.
    pub(super) fn values(&mut self, line: &mut Line<'t>) -> Result<Values> {
        let mut values = Values::new();
        if at_operand(line) {
            line.separated(|line| {
                values.push(self.value(line)?);
                Ok(())
            })?;
        }
        Ok(values)
    }

    /// `count` values, each followed by a comma.
    fn leading(&mut self, line: &mut Line<'t>, count: usize) -> Result<Values> {
        let mut values = Values::new();
        for _ in 0..count {
            values.push(self.value(line)?);
            line.expect(',')?;
        }
        Ok(values)
    }

    /// An instruction that is not control flow, from its name to its last operand.
    pub(super) fn operation(&mut self, line: &mut Line<'t>) -> Result<(Op, Values)> {
        let name = line.word("an operation")?;
        let op = match name {
            "extract" => return self.with_part(line, Op::Extract, 1),
            "insert" => return self.with_part(line, Op::Insert, 2),
            "member" => return self.with_part(line, Op::Member, 1),
            "shuffle" => return self.shuffle(line),
            "opaque" => return self.opaque(line),
            "local" if line.at('"') => {
                let name = self.quoted(line)?;
                line.eat(',');
                Op::Local(name)
            }
            "local" => Op::Local(Name::NONE),
            "call" => {
                let callee = self.function(line)?;
                line.eat(',');
                Op::Call(callee)
            }
            "composite" => Op::Composite,
            "construct" => Op::Construct,
            "element" => Op::Element,
            "offset" => Op::Offset,
            "cast" => Op::Cast,
            "address" => Op::Address,
            _ => match name.parse() {
                Ok(alu) => Op::Alu(alu),
                Err(_) => return self.intrinsic(line, name),
            },
        };
        Ok((op, self.values(line)?))
    }

    /// `count` sources, and then the number of a part.
    fn with_part(
        &mut self,
        line: &mut Line<'t>,
        op: fn(u32) -> Op,
        count: usize,
    ) -> Result<(Op, Values)> {
        let srcs = self.leading(line, count)?;
        Ok((op(line.parse("the number of a part")?), srcs))
    }

    /// `a, b, (0, 5, _)`
    fn shuffle(&mut self, line: &mut Line<'t>) -> Result<(Op, Values)> {
        let srcs = self.leading(line, 2)?;
        let picks = line.items(ROUND, |line| {
            if line.eat_word("_") {
                Ok(None)
            } else {
                line.parse("a component or `_`").map(Some)
            }
        })?;
        Ok((Op::Shuffle(Lanes::new(picks)), srcs))
    }

    /// Sources in order, and optional sources and indices as `key=value` in any order.
    fn intrinsic(&mut self, line: &mut Line<'t>, name: &str) -> Result<(Op, Values)> {
        let Some((set, position)) = self.intrinsics.find(name) else {
            return Err(line.error(format!(
"`{name}` is not an operation, nor an intrinsic of the sets that the parser was given"
)));
        };
        let info = &set.intrinsics()[position];
        let start = *line;
        let mut srcs = Values::new();
        let mut words = IndexWords::default();
        let mut given = Vec::new();
        let mut optional = vec![None; info.optional_srcs().len()];
        let mut operand = |line: &mut Line<'t>| {
            let Some(key) = line.key() else {
                srcs.push(self.value(line)?);
                return Ok(());
            };
            if given.contains(&key) {
                return Err(line.error(format!("`{key}` is given twice")));
            }
            given.push(key);
            if let Some(bit) = info.optional_position(key) {
                words[0] |= 1 << bit;
                optional[bit] = Some(self.value(line)?);
                return Ok(());
            }
            info.parse_index(key, line.word("an index")?, &mut words)
                .map_err(|error| line.error(error))
        };
        if at_operand(line) {
            line.separated(&mut operand)?;
        }
        if srcs.len() != info.srcs().len() {
            let names: Vec<_> = info.srcs().iter().map(|src| src.name()).collect();
            return Err(start.error(format!(
                "`{}` takes the sources ({})",
                info.name(),
                names.join(", ")
            )));
        }
        info.check_given(&given)
            .map_err(|error| start.error(error))?;
        srcs.extend(optional.into_iter().flatten());
        Ok((self.shader.intrinsic_op(set, position, words), srcs))
    }

    fn opaque(&mut self, line: &mut Line<'t>) -> Result<(Op, Values)> {
        let mnemonic = self.quoted(line)?;
        let mut decl = OpaqueDecl::new(mnemonic, line.parse("an opcode")?);
        let mut srcs = Values::new();
        decl.operands = line.items(ROUND, |line| {
            Ok(if line.eat_word("note") {
                OpaqueOperand::Note
            } else if line.eat_word("text") {
                OpaqueOperand::Text(self.quoted(line)?)
            } else if line.eat('#') {
                OpaqueOperand::Word(line.parse("a word")?)
            } else {
                srcs.push(self.value(line)?);
                OpaqueOperand::Src
            })
        })?;
        while line.eat(',') {
            let Effects {
                reads,
                writes,
                traits,
            } = &mut decl.effects;
            match line.key() {
                Some("set") => decl.set = self.quoted(line)?,
                Some("reads") => *reads = line.parse("memory modes")?,
                Some("writes") => *writes = line.parse("memory modes")?,
                Some("traits") => *traits = line.parse("traits")?,
                _ => return Err(line.error("expected `set=`, `reads=`, `writes=` or `traits=`")),
            }
        }
        Ok((Op::Opaque(self.shader.intern_opaque(decl)), srcs))
    }
}
