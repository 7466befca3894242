//! Random compute shaders.

use ir_builder::Builder;
use ir_core::{BuiltIn, Shader, Type};

use crate::program::Program;

/// The length of the `uint` arrays that a generated compute shader reads at set 0, binding 0, and
/// updates at binding 1.
pub const BUFFER_WORDS: u32 = 16;

const INVOCATIONS: u32 = 4;

/// A compute shader of one small workgroup, whose invocations write apart.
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
    let globals: Vec<_> = shader
        .variables()
        .map(|variable| shader[variable].pointer())
        .collect();
    let prologue = |program: &mut Program, b: &mut Builder<'_>| {
        let (source, result, id) = (
            b.part(globals[0], 0),
            b.part(globals[1], 0),
            b.load(globals[2]),
        );
        for word in (0..BUFFER_WORDS).step_by(INVOCATIONS as usize) {
            let index = b.iadd_imm(id, word);
            program.sources.push(b.element(source, index));
            program.sinks.push(b.element(result, index));
        }
        program.values.push(id);
    };
    let mut program = Program::new(&mut shader, seed);
    program.add_functions(&mut shader, &prologue);
    let main = shader.entry_points[0].function;
    let b = &mut Builder::at_start(&mut shader, main);
    prologue(&mut program, b);
    (program.result, program.budget) = (Some(Type::VOID), 60);
    program.statements(b, 3, 16);
    program.observe_all(b);
    shader
}
