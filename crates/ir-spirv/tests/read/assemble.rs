//! A small assembler, so that the tests need no SPIR-V tools.

use std::collections::HashMap;

use rspirv::grammar::{INSTRUCTION_TABLE, OperandKind};

/// The positions of two words of a module's header.
pub(crate) const VERSION_WORD: usize = 1;
pub(crate) const BOUND_WORD: usize = 3;

const SPIRV_1_5: u32 = 0x1_0500;

/// What every snippet starts with: a compute shader, up to the middle of its first block. It has
/// the integers `%a` and `%b`, the condition `%less`, and `%out` to store to.
const PRELUDE: &str = r#"
    OpCapability Shader
    %glsl = OpExtInstImport "GLSL.std.450"
    OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %main "main" %buffer
    OpExecutionMode %main LocalSize 1 1 1
    OpName %main "main"
    OpName %buffer "buffer"
    OpDecorate %buffer DescriptorSet 0
    OpDecorate %buffer Binding 0
    OpDecorate %words ArrayStride 4
    OpDecorate %block Block
    OpMemberDecorate %block 0 Offset 0
    %void = OpTypeVoid
    %bool = OpTypeBool
    %uint = OpTypeInt 32 0
    %float = OpTypeFloat 32
    %c0 = OpConstant %uint 0
    %c1 = OpConstant %uint 1
    %c2 = OpConstant %uint 2
    %words = OpTypeRuntimeArray %uint
    %block = OpTypeStruct %words
    %block_ptr = OpTypePointer StorageBuffer %block
    %word_ptr = OpTypePointer StorageBuffer %uint
    %buffer = OpVariable %block_ptr StorageBuffer
    %action = OpTypeFunction %void
    %main = OpFunction %void None %action
    %entry = OpLabel
    %out = OpAccessChain %word_ptr %buffer %c0 %c0
    %a = OpLoad %uint %out
    %b = OpIMul %uint %a %a
    %less = OpULessThan %bool %a %b
"#;

/// The module made of the prelude, `snippet` and an `OpFunctionEnd`. Declarations may stand
/// anywhere, and are sorted into their sections.
pub(crate) fn module(snippet: &str) -> Vec<u32> {
    let text = format!("{PRELUDE}{snippet}\nOpFunctionEnd");
    let mut ids = HashMap::new();
    let mut code = Vec::new();
    for line in text.lines().map(str::trim) {
        if !line.is_empty() && !line.starts_with(';') {
            code.push((section(line), instruction(line, &mut ids)));
        }
    }
    code.sort_by_key(|&(section, _)| section);
    let bound = ids.len() as u32 + 1;
    let mut words = vec![spirv::MAGIC_NUMBER, SPIRV_1_5, 0, bound, 0];
    for (_, instruction) in code {
        words.extend(instruction);
    }
    words
}

/// The first word of an instruction that is `length` words long.
pub(crate) fn first_word(op: spirv::Op, length: usize) -> u32 {
    (length as u32) << 16 | op as u32
}

pub(crate) fn bytes(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

/// The position of the section that `line` belongs in. Code comes after all that are listed.
fn section(line: &str) -> usize {
    const SECTIONS: [&[&str]; 9] = [
        &["OpCapability"],
        &["OpExtension"],
        &["OpExtInstImport"],
        &["OpMemoryModel"],
        &["OpEntryPoint"],
        &["OpExecutionMode"],
        &["OpString", "OpSource", "Name "],
        &["Decorat"],
        &[
            "OpType",
            "OpConstant",
            "OpSpecConstant",
            "OpVariable",
            "%debug_source =",
        ],
    ];
    let is_local = line.contains("OpVariable") && line.contains(" Function");
    let found = SECTIONS
        .iter()
        .position(|clues| clues.iter().any(|clue| line.contains(clue)));
    found.filter(|_| !is_local).unwrap_or(SECTIONS.len())
}

/// The words of `line`. `ids` numbers each `%name` when instruction first appears.
fn instruction<'t>(line: &'t str, ids: &mut HashMap<&'t str, u32>) -> Vec<u32> {
    let (result, line) = line
        .split_once(" = ")
        .map_or((None, line), |(id, rest)| (Some(id), rest));
    let mut tokens: Vec<_> = line.split_whitespace().collect();
    let name = tokens.remove(0);
    let grammar = find(&name[2..]).unwrap_or_else(|| panic!("no instruction is called {name}"));
    if let Some(result) = result {
        // The result id comes after the result type, if there is one.
        let has_type = grammar.operands[0].kind == OperandKind::IdResultType;
        tokens.insert(usize::from(has_type), result);
    }
    let mut words = Vec::new();
    for (position, token) in tokens.into_iter().enumerate() {
        if token.starts_with('%') {
            let next = ids.len() as u32 + 1;
            words.push(*ids.entry(token).or_insert(next));
        } else if let Some(text) = token.strip_prefix('"') {
            let mut text = text.trim_end_matches('"').as_bytes().to_vec();
            // A terminator, and padding to a whole word.
            text.resize(text.len() / 4 * 4 + 4, 0);
            words.extend(text.as_chunks().0.iter().copied().map(u32::from_le_bytes));
        } else {
            let kind = grammar.operands.get(position).map(|operand| operand.kind);
            let word = token.parse().ok().or_else(|| enumerant(kind, token));
            words.push(word.unwrap_or_else(|| panic!("cannot assemble `{token}` in `{line}`")));
        }
    }
    words.insert(0, first_word(grammar.opcode, 1 + words.len()));
    words
}

fn find(name: &str) -> Option<&'static rspirv::grammar::Instruction<'static>> {
    INSTRUCTION_TABLE
        .iter()
        .find(|instruction| instruction.opname == name)
}

/// The number of `name`, as an operand of this kind. Any other name is taken for a built-in.
fn enumerant(kind: Option<OperandKind>, name: &str) -> Option<u32> {
    macro_rules! among {
        ($($kind:ident)*) => {
            match kind {
                _ if name == "None" => Some(0),
                Some(OperandKind::LiteralSpecConstantOpInteger) => Some(find(name)?.opcode as u32),
                $(Some(OperandKind::$kind) => Some(name.parse::<spirv::$kind>().ok()? as u32),)*
                _ => Some(name.parse::<spirv::BuiltIn>().ok()? as u32),
            }
        };
    }
    among!(Capability AddressingModel MemoryModel ExecutionModel ExecutionMode StorageClass Decoration)
}
