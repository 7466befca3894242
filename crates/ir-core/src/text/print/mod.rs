//! Printing: the module's declarations.

mod body;
mod debug;
mod operand;

use std::cell::RefCell;
use std::fmt::{self, Display, Formatter, Write};

use hashbrown::HashMap;

use super::{is_identifier, literal};
use crate::{
    Attrs, EntryPoint, Flags, Function, Handle, IoForm, Name, Op, Origin, Shader, Struct, Table,
    Type, Value,
};

const CONSTANT_BYTES_PER_LINE: usize = 32;

impl Display for Shader {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        // A sweep puts everything in an order that survives parsing.
        Printer::new(&self.swept()).module(f)
    }
}

impl Shader {
    /// A type as the text form spells it, for messages.
    pub fn type_name(&self, ty: Type) -> String {
        Printer::nameless(self).ty(ty)
    }
}

/// A shader, and the symbol of each thing in it that has one. The others have an empty string.
///
/// Nearly all lines are plain instructions. The `push_` methods add those to one buffer, with no
/// string for each operand.
struct Printer<'s> {
    shader: &'s Shader,
    /// Module-level values only. Those that need no declaration are here as they are spelt.
    globals: Table<Value, String>,
    /// The `n` of each `%n`.
    numbers: Table<Value, Option<u32>>,
    structs: Table<Struct, String>,
    functions: Table<Function, String>,
    /// Lowered code has a few sets of flags, on thousands of instructions.
    flag_spellings: RefCell<HashMap<Flags, String>>,
}

/// Hands out `@name`, then `@name.1`, and numbers for what has no usable name.
#[derive(Default)]
struct Namer<'s> {
    uses: HashMap<&'s str, u32>,
}

impl<'s> Namer<'s> {
    fn next(&mut self, sigil: char, name: &'s str) -> String {
        let stem = if is_identifier(name) { name } else { "" };
        let uses = self.uses.entry(stem).or_default();
        let earlier = *uses;
        *uses += 1;
        if stem.is_empty() {
            format!("{sigil}{earlier}")
        } else if earlier == 0 {
            format!("{sigil}{stem}")
        } else {
            format!("{sigil}{stem}.{earlier}")
        }
    }
}

fn join(items: impl IntoIterator<Item = impl Display>) -> String {
    let mut text = String::new();
    let mut separator = "";
    for item in items {
        text.push_str(std::mem::replace(&mut separator, ", "));
        write!(text, "{item}").expect("a string takes any text");
    }
    text
}

fn push_number(text: &mut String, number: u32) {
    text.push_str(itoa::Buffer::new().format(number));
}

/// ` [items]`, or nothing if there are none.
fn bracketed(items: impl IntoIterator<Item = impl Display>) -> String {
    let items = join(items);
    if items.is_empty() {
        items
    } else {
        format!(" [{items}]")
    }
}

fn attrs(attrs: &Attrs) -> String {
    let numbers = attrs.numbers().map(|(attr, number)| match attrs.builtin() {
        Some(builtin) if attr == crate::Attr::BuiltIn => format!("{attr}={builtin}"),
        _ => format!("{attr}={number}"),
    });
    let qualifiers = attrs
        .qualifiers
        .iter()
        .map(|qualifier| qualifier.to_string());
    bracketed(numbers.chain(qualifiers))
}

impl<'s> Printer<'s> {
    fn nameless(shader: &'s Shader) -> Self {
        Self {
            shader,
            globals: Table::new(),
            numbers: Table::new(),
            structs: Table::new(),
            functions: Table::new(),
            flag_spellings: RefCell::default(),
        }
    }

    fn new(shader: &'s Shader) -> Self {
        let mut printer = Self::nameless(shader);
        let mut globals = Namer::default();
        let mut structs = Namer::default();
        for function in shader.functions() {
            printer.functions[function] = globals.next('@', shader.name(shader[function].name));
        }
        for value in shader
            .globals()
            .filter(|&value| !operand::is_inline(shader, value))
        {
            let name = match shader.op(value) {
                Op::Variable(variable) => shader[variable].name,
                Op::Spec(spec) => shader[spec].name,
                _ => Name::NONE,
            };
            printer.globals[value] = globals.next('@', shader.name(name));
        }
        for handle in (0..shader.structs.len()).map(Struct::at) {
            printer.structs[handle] = structs.next('$', shader.name(shader[handle].name));
        }
        for value in shader
            .globals()
            .filter(|&value| operand::is_inline(shader, value))
        {
            printer.globals[value] = printer.value(value);
        }
        printer.numbers.reset(shader.inst_bound());
        printer
    }

    /// A declared symbol, followed by its real name if the symbol cannot carry it.
    fn declared(&self, symbol: &str, name: Name) -> String {
        match self.shader.name(name) {
            name if name.is_empty() || is_identifier(name) => symbol.to_owned(),
            name => format!("{symbol} {name:?}"),
        }
    }

    /// The name of a member or a parameter.
    fn field(&self, name: Name) -> String {
        let name = self.shader.name(name);
        if is_identifier(name) {
            name.to_owned()
        } else {
            format!("{name:?}")
        }
    }

    fn module(&mut self, f: &mut Formatter<'_>) -> fmt::Result {
        let shader = self.shader;
        self.header(f)?;
        for handle in (0..shader.structs.len()).map(Struct::at) {
            let decl = &shader.structs[handle.index()];
            writeln!(
                f,
                "struct {}{} {{",
                self.declared(&self.structs[handle], decl.name),
                attrs(&decl.attrs)
            )?;
            for member in &decl.members {
                writeln!(
                    f,
                    "  {}: {}{}",
                    self.field(member.name),
                    self.ty(member.ty),
                    attrs(&member.attrs)
                )?;
            }
            writeln!(f, "}}")?;
        }
        for value in shader
            .globals()
            .filter(|&value| !operand::is_inline(shader, value))
        {
            writeln!(f, "{}", self.global(value))?;
        }
        if !shader.kept.is_empty() {
            writeln!(f, "keep {}", self.list(shader.kept.iter().copied()))?;
        }
        for entry in &shader.entry_points {
            writeln!(f, "{}", self.entry_point(entry))?;
        }
        self.debug_nodes(f)?;
        shader
            .functions()
            .try_for_each(|function| self.function(f, function))
    }

    fn header(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Shader {
            origin,
            storage,
            io_form,
            ..
        } = self.shader;
        writeln!(f, "slotwise-ir {}", self.shader.stored_version())?;
        if *origin != Origin::default() {
            let Origin {
                version: (major, minor),
                addressing,
                memory_model,
                ..
            } = origin;
            write!(
                f,
                "origin version={major}.{minor}, addressing={addressing}, memory_model={memory_model}"
            )?;
            let lists = [
                ("capabilities", join(&origin.capabilities)),
                (
                    "extensions",
                    join(origin.extensions.iter().map(|name| format!("{name:?}"))),
                ),
                ("storage_only", join(&origin.storage_only)),
            ];
            for (key, list) in lists.iter().filter(|(_, list)| !list.is_empty()) {
                write!(f, ", {key}=({list})")?;
            }
            writeln!(f)?;
        }
        if *io_form != IoForm::Variables {
            writeln!(f, "io {io_form}")?;
        }
        let sizes = [
            ("shared", storage.shared_bytes),
            ("scratch", storage.scratch_bytes),
            ("payload", storage.payload_bytes),
        ];
        let sizes = join(
            sizes
                .iter()
                .filter(|(_, bytes)| *bytes > 0)
                .map(|(key, bytes)| format!("{key}={bytes}")),
        );
        if !sizes.is_empty() {
            writeln!(f, "storage {sizes}")?;
        }
        for row in storage.constant_data.chunks(CONSTANT_BYTES_PER_LINE) {
            writeln!(
                f,
                "constant_data {}",
                row.iter()
                    .map(|byte| format!("{byte:02x}"))
                    .collect::<String>()
            )?;
        }
        Ok(())
    }

    fn global(&self, value: Value) -> String {
        let shader = self.shader;
        let symbol = &self.globals[value];
        let ty = self.shader.ty(value);
        match shader.op(value) {
            Op::Variable(variable) => {
                let decl = &shader[variable];
                let start = decl
                    .initializer
                    .map(|start| format!(" = {}", self.value(start)))
                    .unwrap_or_default();
                let symbol = self.declared(symbol, decl.name);
                let ty = self.ty(decl.ty());
                format!(
                    "var {} {symbol}: {ty}{start}{}",
                    decl.mode(),
                    attrs(&decl.attrs)
                )
            }
            Op::Spec(spec) => {
                let scalar = ty.scalar().expect("a specialisation constant is a scalar");
                let decl = &shader[spec];
                let default = literal::print(scalar, decl.default);
                format!(
                    "spec {} = {default}{}",
                    self.declared(symbol, decl.name),
                    attrs(&decl.attrs)
                )
            }
            _ => {
                let mut line = format!("const {symbol}: {} = ", self.ty(ty));
                self.push_operation(&mut line, value.inst());
                line
            }
        }
    }

    fn entry_point(&self, entry: &EntryPoint) -> String {
        let modes = entry
            .modes
            .iter()
            .map(|mode| match (&mode.numbers[..], &mode.values[..]) {
                ([], []) => mode.kind.to_string(),
                (numbers, []) => format!("{}({})", mode.kind, join(numbers)),
                (_, values) => format!("{}<{}>", mode.kind, self.list(values.iter().copied())),
            });
        let size = entry
            .workgroup_size
            .map(|size| format!(" size={}", self.value(size)))
            .unwrap_or_default();
        let name = self.shader.name(entry.name);
        let function = &self.functions[entry.function];
        let interface = self.list(entry.interface.iter().copied());
        format!(
            "entry {} {name:?} {function}({interface}){}{size}",
            entry.stage,
            bracketed(modes)
        )
    }
}
