//! Parsing: what stands outside function bodies.

use super::line::{ANGLE, Line, ROUND, SQUARE};
use super::{Item, Parser, Result, bind};
use crate::text::{VERSION, is_identifier, literal};
use crate::{
    Attr, Attrs, BuiltIn, EntryPoint, ExecMode, Function, Member, Mode, Name, Parameter, TypeKind,
};

fn attrs(line: &mut Line<'_>) -> Result<Attrs> {
    let mut attrs = Attrs::default();
    line.list(SQUARE, |line| {
        match line
            .key()
            .map(str::parse)
            .transpose()
            .map_err(|error| line.error(error))?
        {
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
        line.expect(':').map(|()| name)
    }

    pub(super) fn function(&self, line: &mut Line<'t>) -> Result<Function> {
        let symbol = line.symbol('@')?;
        self.functions
            .get(symbol)
            .copied()
            .ok_or_else(|| line.error(format!("there is no function `{symbol}`")))
    }

    /// First step: the version, and the names of structs and functions.
    pub(super) fn announce(&mut self, item: &Item<'_, 't>) -> Result<()> {
        let line = &mut { item.head };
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
            "origin" | "io" | "storage" | "constant_data" | "spec" | "var" | "const" | "keep"
            | "entry" | "shader" => Ok(()),
            other => Err(line.error(format!("`{other}` does not begin a declaration"))),
        }
    }

    /// Second step: the header and the module-level values.
    pub(super) fn declare(&mut self, item: &Item<'_, 't>) -> Result<()> {
        let line = &mut { item.head };
        match line.word("a declaration")? {
            "origin" => line.separated(|line| self.origin(line))?,
            "io" => self.shader.io_form = line.parse("an I/O form")?,
            "storage" => line.separated(|line| {
                let storage = &mut self.shader.storage;
                let size = match line.key() {
                    Some("shared") => &mut storage.shared_bytes,
                    Some("scratch") => &mut storage.scratch_bytes,
                    Some("payload") => &mut storage.payload_bytes,
                    _ => return Err(line.error("expected `shared=`, `scratch=` or `payload=`")),
                };
                line.parse("a size").map(|bytes| *size = bytes)
            })?,
            "constant_data" => {
                let hex = line.word("hexadecimal bytes")?;
                for at in (0..hex.len()).step_by(2) {
                    let byte = hex
                        .get(at..at + 2)
                        .and_then(|pair| u8::from_str_radix(pair, 16).ok());
                    self.shader
                        .storage
                        .constant_data
                        .push(byte.ok_or_else(|| line.error("expected hexadecimal bytes"))?);
                }
            }
            keyword @ ("spec" | "var" | "const") => self.global(line, keyword)?,
            _ => return Ok(()),
        }
        line.finish()
    }

    fn origin(&mut self, line: &mut Line<'t>) -> Result<()> {
        let origin = &mut self.shader.origin;
        match line.key() {
            Some("version") => {
                let parts = line.word("a version")?.split_once('.');
                let version =
                    parts.and_then(|(major, minor)| major.parse().ok().zip(minor.parse().ok()));
                version
                    .map(|version| origin.version = version)
                    .ok_or_else(|| line.error("expected a version such as 1.3"))
            }
            Some("addressing") => line
                .parse("a number")
                .map(|model| origin.addressing = model),
            Some("memory_model") => line
                .parse("a number")
                .map(|model| origin.memory_model = model),
            Some("capabilities") => line.list(ROUND, |line| {
                line.parse("a number").map(|n| origin.capabilities.push(n))
            }),
            Some("extensions") => line.list(ROUND, |line| {
                line.string().map(|name| origin.extensions.push(name))
            }),
            Some("storage_only") => line.list(ROUND, |line| {
                line.parse("a type").map(|ty| origin.storage_only.push(ty))
            }),
            _ => Err(line.error("expected a field of `origin`, such as `version=`")),
        }
    }

    fn global(&mut self, line: &mut Line<'t>, keyword: &str) -> Result<()> {
        let mode: Option<Mode> = (keyword == "var")
            .then(|| line.parse("a memory mode"))
            .transpose()?;
        let (symbol, name) = self.declared(line, '@')?;
        let named_at = *line;
        let value = if keyword == "spec" {
            line.expect('=')?;
            let (scalar, bits) = literal::parse(line.word("a constant")?)
                .ok_or_else(|| line.error("expected a scalar constant"))?;
            let spec = self.shader.add_spec(name, scalar, bits);
            self.shader[spec].attrs = attrs(line)?;
            self.shader[spec].value()
        } else if let Some(mode) = mode {
            let ty = line.expect(':').and_then(|()| self.ty(line))?;
            let initializer = line.eat('=').then(|| self.value(line)).transpose()?;
            let variable = self.shader.add_variable(name, mode, ty);
            self.shader[variable].initializer = initializer;
            self.shader[variable].attrs = attrs(line)?;
            self.shader[variable].pointer()
        } else {
            let ty = line.expect(':').and_then(|()| self.ty(line))?;
            let (op, srcs) = line.expect('=').and_then(|()| self.operation(line))?;
            self.shader.global(op, ty, &srcs)
        };
        self.lines.insts[value.inst()] = Some(named_at);
        if self.functions.contains_key(symbol) {
            return Err(named_at.error(format!("`{symbol}` is also a function")));
        }
        bind(&mut self.globals, &named_at, symbol, value)
    }

    /// Third step: members, signatures and entry points.
    pub(super) fn describe(&mut self, item: &Item<'_, 't>) -> Result<()> {
        let line = &mut { item.head };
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
                line.list(ROUND, |line| {
                    self.value(line)
                        .map(|variable| entry.interface.push(variable))
                })?;
                self.entry_point(line, entry)?;
            }
            // Short for an entry point "main" at `@main`, with every input and output.
            "shader" => {
                let main = *self
                    .functions
                    .get("@main")
                    .ok_or_else(|| line.error("`shader` needs a function `@main`"))?;
                let mut entry = EntryPoint::new(
                    self.shader.intern_name("main"),
                    line.parse("a stage")?,
                    main,
                );
                if self
                    .shader
                    .entry_points
                    .iter()
                    .any(|other| (other.name, other.stage) == (entry.name, entry.stage))
                {
                    return Err(line.error("this stage already has an entry point \"main\""));
                }
                let variables = self
                    .shader
                    .variables()
                    .map(|variable| &self.shader[variable]);
                let interface =
                    variables.filter(|decl| matches!(decl.mode(), Mode::Input | Mode::Output));
                entry.interface.extend(interface.map(|decl| decl.pointer()));
                self.entry_point(line, entry)?;
            }
            _ => return Ok(()),
        }
        line.finish()
    }

    fn members(&mut self, head: &mut Line<'t>, inside: &[Line<'t>]) -> Result<()> {
        let (symbol, _) = self.declared(head, '$')?;
        let TypeKind::Struct(handle) = self.shader.kind(self.structs[symbol]) else {
            unreachable!("`announce` made it")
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
                line.list(ANGLE, |line| {
                    self.value(line).map(|value| mode.values.push(value))
                })?;
            } else {
                line.list(ROUND, |line| {
                    line.parse("a number")
                        .map(|number| mode.numbers.push(number))
                })?;
            }
            entry.modes.push(mode);
            Ok(())
        })?;
        if line.eat_word("size") {
            entry.workgroup_size = Some(line.expect('=').and_then(|()| self.value(line))?);
        }
        self.shader.entry_points.push(entry);
        Ok(())
    }
}
