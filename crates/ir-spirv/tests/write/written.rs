//! A written module, taken apart.

use ir_core::Shader;
use spirv::{Decoration, Op};

/// Two buffers' worth of `u32`, with `%x` loaded from the first word and `%out` at the second.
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

pub(crate) struct Written {
    pub(crate) words: Vec<u32>,
    insts: Vec<(Op, Vec<u32>)>,
}

impl Written {
    pub(crate) fn new(text: &str) -> Self {
        let words = ir_spirv::write(&parse(text)).unwrap();
        let (mut insts, mut rest) = (Vec::new(), &words[5..]);
        while let Some(&first) = rest.first() {
            let inst = rest.split_off(..first as usize >> 16).unwrap();
            insts.push((Op::from_u32(first & 0xffff).unwrap(), inst[1..].to_vec()));
        }
        Self { words, insts }
    }

    /// The operands of each instruction with this opcode.
    pub(crate) fn all(&self, op: Op) -> Vec<&[u32]> {
        self.insts
            .iter()
            .filter(|inst| inst.0 == op)
            .map(|inst| &inst.1[..])
            .collect()
    }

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
        let ops = self
            .insts
            .iter()
            .map(|inst| inst.0)
            .skip_while(|&op| op != Op::Label)
            .skip(1);
        let name = |op| {
            if op == Op::Label {
                "|".to_owned()
            } else {
                format!("{op:?}")
            }
        };
        ops.take_while(|&op| op != Op::FunctionEnd)
            .map(name)
            .collect::<Vec<_>>()
            .join(" ")
    }

    /// The opcodes of the typed instructions whose results have this decoration, in order.
    pub(crate) fn decorated(&self, decoration: Decoration) -> Vec<Op> {
        let notes = self
            .all(Op::Decorate)
            .into_iter()
            .filter(|note| note[1] == decoration as u32);
        let targets: Vec<u32> = notes.map(|note| note[0]).collect();
        let code = self.insts.iter().skip_while(|inst| inst.0 != Op::Label);
        let has_result = |op| !matches!(op, Op::Store | Op::ImageWrite | Op::Line);
        let code = code.filter(|(op, operands)| has_result(*op) && operands.len() > 2);
        let found: Vec<Op> = code
            .filter(|inst| targets.contains(&inst.1[1]))
            .map(|inst| inst.0)
            .collect();
        assert_eq!(
            found.len(),
            targets.len(),
            "each {decoration:?} is on a result of its own"
        );
        found
    }
}
