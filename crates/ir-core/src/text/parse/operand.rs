//! Parsing: types, values and operations.

use super::line::{ANGLE, Line, ROUND};
use super::{Parser, Result};
use crate::intrinsic::{IndexWords, IntrinsicSet};
use crate::text::literal;
use crate::{
    Effects, ImageFormat, ImageTraits, ImageType, Lanes, Length, Name, Op, OpaqueDecl,
    OpaqueOperand, Type, TypeKind, Value, Values, limits,
};

/// Whether an operand comes next, and not flags, a location or the end of the line.
pub(super) fn at_operand(line: &Line<'_>) -> bool {
    line.at('"') || !matches!(line.peek(), "" | "at")
}

fn stride(line: &mut Line<'_>) -> Result<Option<u32>> {
    match line.eat(',').then(|| line.key()) {
        None => Ok(None),
        Some(Some("stride")) => line.parse("a stride").map(Some),
        Some(_) => Err(line.error("expected `stride=`")),
    }
}

fn image(line: &mut Line<'_>) -> Result<ImageType> {
    let dim = line.parse("a dimension")?;
    let texel = line
        .expect(',')
        .and_then(|()| line.parse("a scalar type"))?;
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
        line.expect(close).map(|()| result)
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
                let mut ahead = *line;
                let sized = ahead.eat(',') && ahead.key().is_none() && line.eat(',');
                let length = if sized {
                    Length::Spec(self.value(line)?)
                } else {
                    Length::Runtime
                };
                return Ok(self.shader.array_type(element, length, stride(line)?));
            }
            "ptr" => {
                let mode = line.parse("a memory mode")?;
                let pointee = line.expect(',').and_then(|()| self.ty(line))?;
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
        let value = match (word, literal::parse_numeric_type(word)) {
            ("undef", _) => self
                .nested(line, ROUND, Self::ty)
                .map(|ty| self.shader.undef(ty))?,
            ("null", _) => self
                .nested(line, ROUND, Self::ty)
                .map(|ty| self.shader.zero(ty))?,
            ("type", _) => self
                .nested(line, ROUND, Self::ty)
                .map(|ty| self.shader.type_ref(ty))?,
            (_, Some(ty)) => self
                .nested(line, ROUND, Self::values)
                .map(|parts| self.shader.composite(ty, &parts))?,
            _ if word.starts_with(['%', '@']) => {
                return Err(line.error(format!("`{word}` is not defined before this")));
            }
            _ => {
                return Err(line.error(format!(
                    "`{word}` is not a value; a signed integer is written like `-1i32`"
                )));
            }
        };
        self.lines.insts[value.inst()].get_or_insert(*line);
        Ok(value)
    }

    /// Values with commas between them, possibly none.
    pub(super) fn values(&mut self, line: &mut Line<'t>) -> Result<Values> {
        let mut values = Values::new();
        if at_operand(line) {
            line.separated(|line| self.value(line).map(|value| values.push(value)))?;
        }
        Ok(values)
    }

    /// `count` values, each followed by a comma.
    fn leading(&mut self, line: &mut Line<'t>, count: usize) -> Result<Values> {
        (0..count)
            .map(|_| {
                self.value(line)
                    .and_then(|value| line.expect(',').map(|()| value))
            })
            .collect()
    }

    /// An instruction that is not control flow, from its name to its last operand.
    pub(super) fn operation(&mut self, line: &mut Line<'t>) -> Result<(Op, Values)> {
        let name = line.word("an operation")?;
        let op = match name {
            "extract" | "insert" | "member" => {
                let srcs = self.leading(line, if name == "insert" { 2 } else { 1 })?;
                let op = match name {
                    "extract" => Op::Extract,
                    "insert" => Op::Insert,
                    _ => Op::Member,
                };
                return Ok((op(line.parse("the number of a part")?), srcs));
            }
            "shuffle" => {
                let (srcs, mut picks) = (self.leading(line, 2)?, Vec::new());
                line.list(ROUND, |line| {
                    picks.push(if line.eat_word("_") { None } else { Some(line.parse("a component or `_`")?) });
                    Ok(())
                })?;
                return Ok((Op::Shuffle(Lanes::new(picks)), srcs));
            }
            "opaque" => return self.opaque(line),
            "local" if line.at('"') => (Op::Local(self.quoted(line)?), line.eat(',')).0,
            "local" => Op::Local(Name::NONE),
            "call" => (Op::Call(self.function(line)?), line.eat(',')).0,
            "composite" => Op::Composite,
            "construct" => Op::Construct,
            "element" => Op::Element,
            "offset" => Op::Offset,
            "cast" => Op::Cast,
            "address" => Op::Address,
            _ if let Ok(op) = name.parse() => Op::Alu(op),
            _ if let Some((set, position)) = self.intrinsics.find(name) => return self.intrinsic(line, set, position),
            _ => return Err(line.error(format!("`{name}` is not an operation, nor an intrinsic of the sets that the parser was given"))),
        };
        Ok((op, self.values(line)?))
    }

    fn intrinsic(
        &mut self,
        line: &mut Line<'t>,
        set: &'static IntrinsicSet,
        position: usize,
    ) -> Result<(Op, Values)> {
        let (info, start) = (&set.intrinsics()[position], *line);
        let (mut srcs, mut words, mut given) = (Values::new(), IndexWords::default(), Vec::new());
        let mut optional = vec![None; info.optional_srcs().len()];
        let mut operand = |line: &mut Line<'t>| {
            let Some(key) = line.key() else {
                return self.value(line).map(|src| srcs.push(src));
            };
            if given.contains(&key) {
                return Err(line.error(format!("`{key}` is given twice")));
            }
            given.push(key);
            if let Some(bit) = info.optional_position(key) {
                words[0] |= 1 << bit;
                return self.value(line).map(|src| optional[bit] = Some(src));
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
        let (mut decl, mut srcs) = (
            OpaqueDecl::new(self.quoted(line)?, line.parse("an opcode")?),
            Values::new(),
        );
        line.list(ROUND, |line| {
            decl.operands.push(match line.peek() {
                "note" => line.word("`note`").map(|_| OpaqueOperand::Note)?,
                "text" => line
                    .word("`text`")
                    .and_then(|_| self.quoted(line))
                    .map(OpaqueOperand::Text)?,
                _ if line.eat('#') => OpaqueOperand::Word(line.parse("a word")?),
                _ => self
                    .value(line)
                    .map(|src| srcs.push(src))
                    .map(|()| OpaqueOperand::Src)?,
            });
            Ok(())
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
