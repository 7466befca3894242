//! A written module, taken apart.

use ir_core::Shader;
use spirv::{Decoration, Op};

/// A compute shader around `body`. It has a buffer of two words: `%in` points at the first, `%x` is
/// loaded from there, and `%out` points at the second.
pub(crate) fn compute(declarations: &str, body: &str) -> String {
    format!(
        "shader compute [local_size(1, 1, 1)]
         struct $Data [block] {{
           x: u32 [offset=0]
           out: u32 [offset=4]
         }}
         var ssbo @data: $Data [set=0, binding=0]
         {declarations}
         fn @main() {{
           %in: ptr<ssbo, u32> = member @data, 0
           %x: u32 = load %in
           %out: ptr<ssbo, u32> = member @data, 1
           {body}
         }}"
    )
}

pub(crate) fn parse(text: &str) -> Shader {
    ir_core::text::parse(text, &[]).unwrap_or_else(|error| panic!("{error}"))
}

const HEADER_WORDS: usize = 5;

/// The module that the writer makes of some text IR.
pub(crate) struct Written {
    pub(crate) words: Vec<u32>,
    insts: Vec<Instruction>,
}

struct Instruction {
    op: Op,
    /// Every word after the first, including the result's type and id.
    operands: Vec<u32>,
}

impl Written {
    pub(crate) fn new(text: &str) -> Self {
        let words = ir_spirv::write(&parse(text)).unwrap();
        let mut insts = Vec::new();
        let mut rest = &words[HEADER_WORDS..];
        while let Some(&first) = rest.first() {
            let length = (first >> 16) as usize;
            let op = Op::from_u32(first & 0xffff).unwrap();
            let operands = rest.split_off(..length).unwrap()[1..].to_vec();
            insts.push(Instruction { op, operands });
        }
        Self { words, insts }
    }

    /// The operands of each instruction with this opcode.
    pub(crate) fn all(&self, op: Op) -> Vec<&[u32]> {
        self.insts
            .iter()
            .filter(|inst| inst.op == op)
            .map(|inst| &inst.operands[..])
            .collect()
    }

    /// The operands of the one instruction with this opcode.
    #[track_caller]
    pub(crate) fn only(&self, op: Op) -> &[u32] {
        let all = self.all(op);
        assert_eq!(all.len(), 1, "there should be one Op{op:?}");
        all[0]
    }

    pub(crate) fn count(&self, op: Op) -> usize {
        self.all(op).len()
    }

    /// The opcodes of the first function, with a `|` where each block after the first starts.
    pub(crate) fn code(&self) -> String {
        let mut names = Vec::new();
        for inst in self.after_first_label() {
            match inst.op {
                Op::FunctionEnd => break,
                Op::Label => names.push("|".to_owned()),
                op => names.push(format!("{op:?}")),
            }
        }
        names.join(" ")
    }

    fn after_first_label(&self) -> impl Iterator<Item = &Instruction> {
        self.insts
            .iter()
            .skip_while(|inst| inst.op != Op::Label)
            .skip(1)
    }

    /// The opcodes of the typed instructions whose results have this decoration, in order.
    pub(crate) fn decorated(&self, decoration: Decoration) -> Vec<Op> {
        let mut targets = Vec::new();
        for operands in self.all(Op::Decorate) {
            if let [target, kind, ..] = *operands
                && kind == decoration as u32
            {
                targets.push(target);
            }
        }
        let mut found = Vec::new();
        for inst in self.after_first_label() {
            let has_result = !matches!(inst.op, Op::Store | Op::ImageWrite | Op::Line);
            if has_result
                && let [_type, id, _, ..] = inst.operands[..]
                && targets.contains(&id)
            {
                found.push(inst.op);
            }
        }
        assert_eq!(
            found.len(),
            targets.len(),
            "each {decoration:?} is on a result of its own"
        );
        found
    }
}
