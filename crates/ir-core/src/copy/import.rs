//! Bringing declarations along from another shader.
//!
//! A type or a module-level value is imported when it is first needed, after all that it is made of.
//! A struct or a function can lead back to itself, so it is first declared empty, and `fill` gives
//! it its contents afterwards.

use super::Copier;
use crate::code::inst::Residence;
use crate::{
    DebugPlace, Function, Length, Loc, Name, Op, OpaqueOperand, Shader, SourcePos, Struct, Type,
    TypeKind, Value,
};

/// Types and module-level values refer to each other, in chains as long as the input likes.
#[derive(Clone, Copy)]
enum Node {
    Type(Type),
    Value(Value),
}

impl Copier<'_> {
    #[inline(always)]
    pub(super) fn lookup(&mut self, dest: &mut Shader, original: Value) -> Value {
        let original = self.source(dest).resolve(original);
        match self.values[original] {
            Some(copy) => dest.resolve(copy),
            None => self.lookup_unmapped(dest, original),
        }
    }

    fn lookup_unmapped(&mut self, dest: &mut Shader, original: Value) -> Value {
        if let Some(from) = self.from {
            self.import(from, dest, Node::Value(original));
        }
        self.values[original].map_or(original, |copy| dest.resolve(copy))
    }

    #[inline(always)]
    pub(super) fn lookup_type(&mut self, dest: &mut Shader, original: Type) -> Type {
        if let Some(from) = self.from
            && !self.is_imported(Node::Type(original))
        {
            self.import(from, dest, Node::Type(original));
        }
        // A numeric type, or any type within one shader, stands for itself.
        self.types[original].unwrap_or(original)
    }

    fn is_imported(&self, node: Node) -> bool {
        match node {
            Node::Type(ty) => ty.interned_index().is_none() || self.types[ty].is_some(),
            Node::Value(value) => self.values[value].is_some(),
        }
    }

    /// Imports `root` after all that it needs, which are found first to last.
    fn import(&mut self, from: &Shader, dest: &mut Shader, root: Node) {
        let mut stack = smallvec::SmallVec::<[Node; 16]>::from_slice(&[root]);
        while let Some(&node) = stack.last() {
            let height = stack.len();
            if !self.is_imported(node) {
                needs(from, node, |need| {
                    if !self.is_imported(need) {
                        stack.push(need);
                    }
                });
                if stack.len() > height {
                    stack[height..].reverse();
                    continue;
                }
                match node {
                    Node::Type(ty) => self.types[ty] = Some(self.import_type(from, dest, ty)),
                    Node::Value(value) => {
                        self.values[value] = Some(self.import_value(from, dest, value))
                    }
                }
            }
            stack.pop();
        }
    }

    fn import_type(&mut self, from: &Shader, dest: &mut Shader, ty: Type) -> Type {
        let mut kind = from.kind(ty);
        match &mut kind {
            TypeKind::Array(array) => {
                array.element = self.lookup_type(dest, array.element);
                if let Length::Spec(length) = &mut array.length {
                    *length = self.lookup(dest, *length);
                }
            }
            TypeKind::Pointer(pointer) => pointer.pointee = self.lookup_type(dest, pointer.pointee),
            TypeKind::Opaque(value) => *value = self.lookup(dest, *value),
            TypeKind::Struct(original) => {
                let name = self.name(dest, from[*original].name);
                let (copy, ty) = dest.add_struct(name);
                self.unfilled_structs.push((*original, copy));
                return ty;
            }
            _ => {}
        }
        dest.intern_type(kind)
    }

    fn import_value(&mut self, from: &Shader, dest: &mut Shader, value: Value) -> Value {
        let ty = self.lookup_type(dest, from.ty(value));
        if let (Some(bits), Some(scalar)) = (from.const_bits(value), ty.scalar()) {
            return dest.constant(scalar, bits);
        }
        if !from.is_global(value) {
            // Code uses a value that was neither copied nor mapped. The validator reports this stand-in.
            return dest
                .allocate(Op::Undef, ty, &[], Residence::Removed)
                .value();
        }
        match from.op(value) {
            Op::Spec(spec) => {
                let scalar = ty.scalar().expect("a specialisation constant is a scalar");
                let name = self.name(dest, from[spec].name);
                let copy = dest.add_spec(name, scalar, from[spec].default);
                dest[copy].attrs = from[spec].attrs;
                dest[copy].value()
            }
            Op::Variable(variable) => {
                let decl = &from[variable];
                let name = self.name(dest, decl.name);
                let ty = self.lookup_type(dest, decl.ty());
                let copy = dest.add_variable(name, decl.mode(), ty);
                dest[copy].attrs = decl.attrs;
                dest[copy].initializer = decl.initializer.map(|value| self.lookup(dest, value));
                dest[copy].pointer()
            }
            op => {
                let op = self.import_op(dest, op);
                let srcs = self.srcs(dest, value.inst());
                if op == Op::Construct && dest.part_count(ty) == Some(srcs.len() as u32) {
                    // Specialisation may have made all its parts constant.
                    dest.composite(ty, &srcs)
                } else {
                    dest.global(op, ty, &srcs)
                }
            }
        }
    }

    pub(super) fn import_op(&mut self, dest: &mut Shader, op: Op) -> Op {
        let Some(from) = self.from else { return op };
        match op {
            Op::Local(name) => Op::Local(self.name(dest, name)),
            Op::StringRef(text) => Op::StringRef(self.name(dest, text)),
            Op::Call(callee) => Op::Call(self.function(from, dest, callee)),
            Op::FunctionRef(callee) => Op::FunctionRef(self.function(from, dest, callee)),
            Op::Intrinsic(opcode, indices) => dest.intrinsic_op(
                from.intrinsic_set(opcode),
                opcode.position(),
                from.words(indices),
            ),
            Op::Opaque(opaque) => {
                let mut decl = from[opaque].clone();
                decl.mnemonic = self.name(dest, decl.mnemonic);
                decl.set = self.name(dest, decl.set);
                for operand in &mut decl.operands {
                    if let OpaqueOperand::Text(text) = operand {
                        *text = self.name(dest, *text);
                    }
                }
                Op::Opaque(dest.intern_opaque(decl))
            }
            op => op,
        }
    }

    #[inline]
    pub(super) fn import_loc(&self, dest: &mut Shader, loc: Loc) -> Loc {
        let Some(from) = self.from.filter(|_| loc != Loc::NONE) else {
            return loc;
        };
        let position = from.position(loc).map(|position| SourcePos {
            file: self.name(dest, position.file),
            ..position
        });
        let place = if self.takes_debug_nodes {
            from.debug_place(loc)
        } else {
            DebugPlace::default()
        };
        dest.intern_debug_loc(position, place)
    }

    pub(super) fn name(&self, dest: &mut Shader, name: Name) -> Name {
        self.from
            .map_or(name, |from| dest.intern_name(from.name(name)))
    }

    pub(super) fn function(
        &mut self,
        from: &Shader,
        dest: &mut Shader,
        original: Function,
    ) -> Function {
        if let Some(copy) = self.functions[original] {
            return copy;
        }
        let name = self.name(dest, from[original].name);
        let copy = dest.add_function(name);
        self.functions[original] = Some(copy);
        self.unfilled_functions.push((original, copy));
        copy
    }

    /// Gives the structs and functions that have been declared their contents.
    pub(super) fn fill(&mut self, dest: &mut Shader) {
        let Some(from) = self.from else { return };
        // Filling one can declare more.
        while !self.unfilled_functions.is_empty() || !self.unfilled_structs.is_empty() {
            for (original, copy) in std::mem::take(&mut self.unfilled_functions) {
                self.fill_function(from, dest, original, copy);
            }
            for (original, copy) in std::mem::take(&mut self.unfilled_structs) {
                self.fill_struct(from, dest, original, copy);
            }
        }
    }

    fn fill_function(
        &mut self,
        from: &Shader,
        dest: &mut Shader,
        original: Function,
        copy: Function,
    ) {
        let mut params = from[original].params.clone();
        for param in &mut params {
            param.name = self.name(dest, param.name);
            param.ty = self.lookup_type(dest, param.ty);
        }
        dest[copy].result = self.lookup_type(dest, from[original].result);
        dest[copy].params = params;
        dest[copy].flags = from[original].flags;
        dest[copy].debug = from[original].debug.filter(|_| self.takes_debug_nodes);

        let first = from.after(from.body_start(original));
        let end = from.body_end(original);
        if first != end {
            self.range(dest, first, from.before(end), dest.body_end(copy));
        }
    }

    fn fill_struct(&mut self, from: &Shader, dest: &mut Shader, original: Struct, copy: Struct) {
        let mut members = from[original].members.clone();
        for member in &mut members {
            member.name = self.name(dest, member.name);
            member.ty = self.lookup_type(dest, member.ty);
        }
        dest[copy].members = members;
        dest[copy].attrs = from[original].attrs;
    }
}

/// What must exist before `node` can be declared.
fn needs(from: &Shader, node: Node, mut need: impl FnMut(Node)) {
    match node {
        Node::Type(ty) => match from.kind(ty) {
            TypeKind::Array(array) => {
                need(Node::Type(array.element));
                if let Length::Spec(length) = array.length {
                    need(Node::Value(from.resolve(length)));
                }
            }
            TypeKind::Pointer(pointer) => need(Node::Type(pointer.pointee)),
            TypeKind::Opaque(value) => need(Node::Value(from.resolve(value))),
            _ => {}
        },
        Node::Value(value) => {
            need(Node::Type(from.ty(value)));
            if from.is_global(value) {
                let initializer = from
                    .as_variable(value)
                    .and_then(|variable| from[variable].initializer);
                from.srcs(value)
                    .chain(initializer)
                    .for_each(|src| need(Node::Value(from.resolve(src))));
            }
        }
    }
}
