//! Parsing: what stands outside function bodies.

use super::line::{ANGLE, Line, ROUND, SQUARE};
use super::{Item, Parser, Result, bind};
use crate::text::{VERSION, is_identifier, literal};
use crate::{
    Attr, Attrs, BuiltIn, EntryPoint, ExecMode, Function, Member, Mode, Name, Parameter, Scalar,
    TypeKind, Value,
};

fn attrs(line: &mut Line<'_>) -> Result<Attrs> {
    let mut attrs = Attrs::default();
    line.list(SQUARE, |line| {
        let key = line.key().map(str::parse::<Attr>).transpose();
        match key.map_err(|error| line.error(error))? {
            Some(Attr::BuiltIn) => {
                attrs.set(Attr::BuiltIn, line.parse::<BuiltIn>("a built-in")?.number())
            }
            Some(attr) => attrs.set(attr, line.parse("a number")?),
            None => attrs.qualifiers |= line.parse("a qualifier")?,
        }
        Ok(())
    })?;
    Ok(attrs)
}

fn parse_version(word: &str) -> Option<(u8, u8)> {
    let (major, minor) = word.split_once('.')?;
    Some((major.parse().ok()?, minor.parse().ok()?))
}

impl<'t> Parser<'t> {
    /// A symbol, and the name that it carries or that follows it in quotes.
    fn declared(&mut self, line: &mut Line<'t>, sigil: char) -> Result<(&'t str, Name)> {
        let symbol = line.symbol(sigil)?;
        let stem = symbol[1..]
            .split('.')
            .next()
            .filter(|stem| is_identifier(stem))
            .unwrap_or_default();
        let name = if line.at('"') {
            self.quoted(line)?
        } else {
            self.shader.intern_name(stem)
        };
        Ok((symbol, name))
    }

    /// `name:`, as a member or a parameter begins.
    fn field(&mut self, line: &mut Line<'t>) -> Result<Name> {
        let name = if line.at('"') {
            self.quoted(line)?
        } else {
            self.shader.intern_name(line.word("a name")?)
        };
        line.expect(':')?;
        Ok(name)
    }

    pub(super) fn function(&self, line: &mut Line<'t>) -> Result<Function> {
        let symbol = line.symbol('@')?;
        self.functions
            .get(symbol)
            .copied()
            .ok_or_else(|| line.error(format!("there is no function `{symbol}`")))
    }

    /// First round: the version, and the names of structs and functions.
    pub(super) fn read_names(&mut self, item: &Item<'_, 't>) -> Result<()> {
        let mut head = item.head;
        let line = &mut head;
        match line.word("a declaration")? {
            "slotwise-ir" => match line.parse("a version")? {
                1..=VERSION => line.finish(),
                other => Err(line.error(format!(
                    "this release reads versions up to {VERSION}, not {other}; use a newer one"
                ))),
            },
            "struct" => {
                let (symbol, name) = self.declared(line, '$')?;
                let (_, ty) = self.shader.add_struct(name);
                self.lines.types[ty] = Some(*line);
                bind(&mut self.structs, line, symbol, ty)
            }
            "fn" => {
                let (symbol, name) = self.declared(line, '@')?;
                let function = self.shader.add_function(name);
                self.lines.functions[function] = Some(*line);
                bind(&mut self.functions, line, symbol, function)
            }
            "debug" => self.declare_debug_node(line),
            "origin" | "io" | "storage" | "constant_data" | "spec" | "var" | "const" | "keep"
            | "entry" | "shader" => Ok(()),
            other => Err(line.error(format!("`{other}` does not begin a declaration"))),
        }
    }

    /// Second round: the header and the module-level values.
    pub(super) fn read_globals(&mut self, item: &Item<'_, 't>) -> Result<()> {
        let mut head = item.head;
        let line = &mut head;
        match line.word("a declaration")? {
            "origin" => line.separated(|line| self.origin(line))?,
            "io" => self.shader.io_form = line.parse("an I/O form")?,
            "storage" => line.separated(|line| self.storage_size(line))?,
            "constant_data" => self.constant_data(line)?,
            "spec" => self.global(line, Self::spec)?,
            "var" => {
                let mode = line.parse("a memory mode")?;
                self.global(line, |parser, line, name| parser.variable(line, name, mode))?;
            }
            "const" => self.global(line, |parser, line, _| parser.expression(line))?,
            _ => return Ok(()),
        }
        line.finish()
    }

    fn origin(&mut self, line: &mut Line<'t>) -> Result<()> {
        let origin = &mut self.shader.origin;
        match line.key() {
            Some("version") => {
                let version = parse_version(line.word("a version")?);
                origin.version =
                    version.ok_or_else(|| line.error("expected a version such as 1.3"))?;
            }
            Some("addressing") => origin.addressing = line.parse("a number")?,
            Some("memory_model") => origin.memory_model = line.parse("a number")?,
            Some("capabilities") => {
                let numbers: Vec<u32> = line.items(ROUND, |line| line.parse("a number"))?;
                origin.capabilities.extend(numbers);
            }
            Some("extensions") => origin.extensions.extend(line.items(ROUND, Line::string)?),
            Some("storage_only") => {
                let scalars: Vec<Scalar> = line.items(ROUND, |line| line.parse("a type"))?;
                origin.storage_only.extend(scalars);
            }
            _ => return Err(line.error("expected a field of `origin`, such as `version=`")),
        }
        Ok(())
    }

    fn storage_size(&mut self, line: &mut Line<'t>) -> Result<()> {
        let storage = &mut self.shader.storage;
        let size = match line.key() {
            Some("shared") => &mut storage.shared_bytes,
            Some("scratch") => &mut storage.scratch_bytes,
            Some("payload") => &mut storage.payload_bytes,
            _ => return Err(line.error("expected `shared=`, `scratch=` or `payload=`")),
        };
        *size = line.parse("a size")?;
        Ok(())
    }

    fn constant_data(&mut self, line: &mut Line<'t>) -> Result<()> {
        let hex = line.word("hexadecimal bytes")?;
        for start in (0..hex.len()).step_by(2) {
            let byte = hex
                .get(start..start + 2)
                .and_then(|pair| u8::from_str_radix(pair, 16).ok())
                .ok_or_else(|| line.error("expected hexadecimal bytes"))?;
            self.shader.storage.constant_data.push(byte);
        }
        Ok(())
    }

    /// Reads the symbol of a module-level value, and then the rest with `definition`.
    fn global(
        &mut self,
        line: &mut Line<'t>,
        definition: impl FnOnce(&mut Self, &mut Line<'t>, Name) -> Result<Value>,
    ) -> Result<()> {
        let (symbol, name) = self.declared(line, '@')?;
        let named_at = *line;
        let value = definition(self, line, name)?;
        self.lines.insts[value.inst()] = Some(named_at);
        if self.functions.contains_key(symbol) {
            return Err(named_at.error(format!("`{symbol}` is also a function")));
        }
        bind(&mut self.globals, &named_at, symbol, value)
    }

    /// `= default [attributes]`
    fn spec(&mut self, line: &mut Line<'t>, name: Name) -> Result<Value> {
        line.expect('=')?;
        let (scalar, bits) = literal::parse(line.word("a constant")?)
            .ok_or_else(|| line.error("expected a scalar constant"))?;
        let spec = self.shader.add_spec(name, scalar, bits);
        self.shader[spec].attrs = attrs(line)?;
        Ok(self.shader[spec].value())
    }

    /// `: type = initialiser [attributes]`
    fn variable(&mut self, line: &mut Line<'t>, name: Name, mode: Mode) -> Result<Value> {
        line.expect(':')?;
        let ty = self.ty(line)?;
        let initializer = if line.eat('=') {
            Some(self.value(line)?)
        } else {
            None
        };
        let variable = self.shader.add_variable(name, mode, ty);
        self.shader[variable].initializer = initializer;
        self.shader[variable].attrs = attrs(line)?;
        Ok(self.shader[variable].pointer())
    }

    /// `: type = operation`
    fn expression(&mut self, line: &mut Line<'t>) -> Result<Value> {
        line.expect(':')?;
        let ty = self.ty(line)?;
        line.expect('=')?;
        let (op, srcs) = self.operation(line)?;
        Ok(self.shader.global(op, ty, &srcs))
    }

    /// Third round: members, signatures and entry points.
    pub(super) fn read_signatures(&mut self, item: &Item<'_, 't>) -> Result<()> {
        let mut head = item.head;
        let line = &mut head;
        match line.word("a declaration")? {
            "struct" => self.members(line, item.inside)?,
            "fn" => self.signature(line)?,
            "keep" => line.separated(|line| {
                let note = self.value(line)?;
                self.shader.kept.push(note);
                self.lines.kept.push(*line);
                Ok(())
            })?,
            "entry" => {
                let stage = line.parse("a stage")?;
                let mut entry = EntryPoint::new(self.quoted(line)?, stage, self.function(line)?);
                entry.interface = line.items(ROUND, |line| self.value(line))?;
                self.entry_point(line, entry)?;
            }
            "shader" => {
                let entry = self.main_entry_point(line)?;
                self.entry_point(line, entry)?;
            }
            _ => return Ok(()),
        }
        line.finish()
    }

    /// `shader STAGE` is short for an entry point "main" at `@main`, with every input and output.
    fn main_entry_point(&mut self, line: &mut Line<'t>) -> Result<EntryPoint> {
        let main = *self
            .functions
            .get("@main")
            .ok_or_else(|| line.error("`shader` needs a function `@main`"))?;
        let name = self.shader.intern_name("main");
        let stage = line.parse("a stage")?;
        let is_taken = |other: &EntryPoint| other.name == name && other.stage == stage;
        if self.shader.entry_points.iter().any(is_taken) {
            return Err(line.error("this stage already has an entry point \"main\""));
        }

        let mut entry = EntryPoint::new(name, stage, main);
        for variable in self.shader.variables() {
            let decl = &self.shader[variable];
            if matches!(decl.mode(), Mode::Input | Mode::Output) {
                entry.interface.push(decl.pointer());
            }
        }
        Ok(entry)
    }

    fn members(&mut self, head: &mut Line<'t>, inside: &[Line<'t>]) -> Result<()> {
        let (symbol, _) = self.declared(head, '$')?;
        let TypeKind::Struct(handle) = self.shader.kind(self.structs[symbol]) else {
            unreachable!("`read_names` made it")
        };
        self.shader[handle].attrs = attrs(head)?;
        for mut line in inside.iter().copied() {
            if !line.eat('}') {
                let member = Member::new(self.field(&mut line)?, self.ty(&mut line)?);
                self.shader[handle].members.push(Member {
                    attrs: attrs(&mut line)?,
                    ..member
                });
            }
            line.finish()?;
        }
        head.expect('{')
    }

    fn signature(&mut self, line: &mut Line<'t>) -> Result<()> {
        let (symbol, _) = self.declared(line, '@')?;
        let function = self.functions[symbol];
        line.list(ROUND, |line| {
            let param = Parameter {
                name: self.field(line)?,
                ty: self.ty(line)?,
                qualifiers: line.flags()?,
            };
            self.shader[function].params.push(param);
            Ok(())
        })?;
        if line.eat(':') {
            self.shader[function].result = self.ty(line)?;
        }
        self.shader[function].flags = line.flags()?;
        line.expect('{')
    }

    fn entry_point(&mut self, line: &mut Line<'t>, mut entry: EntryPoint) -> Result<()> {
        self.lines.entry_points.push(*line);
        line.list(SQUARE, |line| {
            let mut mode = ExecMode::new(line.parse("an execution mode")?, &[]);
            if line.at('<') {
                mode.values = line.items(ANGLE, |line| self.value(line))?;
            } else {
                mode.numbers = line.items(ROUND, |line| line.parse("a number"))?;
            }
            entry.modes.push(mode);
            Ok(())
        })?;
        if line.eat_word("size") {
            line.expect('=')?;
            entry.workgroup_size = Some(self.value(line)?);
        }
        self.shader.entry_points.push(entry);
        Ok(())
    }
}
