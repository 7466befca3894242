//! Random compute shaders.

use ir_builder::Builder;
use ir_core::{BuiltIn, Shader, Type};

use crate::program::{Program, global};

/// The length of the `uint` arrays that a generated compute shader reads at set 0, binding 0, and
/// updates at binding 1.
pub const BUFFER_WORDS: u32 = 16;

const INVOCATIONS: u32 = 4;
const STATEMENTS_IN_MAIN: u32 = 60;

/// A compute shader of one small workgroup, whose invocations never write the same word.
pub fn compute(seed: u64) -> Shader {
    let text = format!(
        "struct $Words [block] {{
           words: array<u32, {BUFFER_WORDS}, stride=4> [offset=0]
         }}
         var ssbo @source: $Words [set=0, binding=0]
         var ssbo @result: $Words [set=0, binding=1]
         var input @id: u32 [builtin={}]
         shader compute [local_size({INVOCATIONS}, 1, 1)]
         origin capabilities=(1)
         fn @main() {{
         }}",
        BuiltIn::LOCAL_INVOCATION_INDEX
    );
    let mut shader = ir_core::text::parse(&text, &[]).expect("the frame is valid");
    let source = global(&shader, "source");
    let result = global(&shader, "result");
    let id = global(&shader, "id");
    // Invocation `i` has words `i`, `i + INVOCATIONS` and so on to itself, so there is no race.
    let prologue = |program: &mut Program, b: &mut Builder<'_>| {
        let source_words = b.part(source, 0);
        let result_words = b.part(result, 0);
        let id = b.load(id);
        for first_word in (0..BUFFER_WORDS).step_by(INVOCATIONS as usize) {
            let index = b.iadd_imm(id, first_word);
            program.sources.push(b.element(source_words, index));
            program.sinks.push(b.element(result_words, index));
        }
        program.values.push(id);
    };
    let mut program = Program::new(&mut shader, seed);
    program.add_functions(&mut shader, &prologue);
    let main = shader.entry_points[0].function;
    let b = &mut Builder::at_start(&mut shader, main);
    prologue(&mut program, b);
    program.result = Some(Type::VOID);
    program.budget = STATEMENTS_IN_MAIN;
    program.statements(b, 3, 16);
    program.observe_all(b);
    shader
}
