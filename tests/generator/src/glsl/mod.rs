//! Random programs as GLSL, for a front end to compile.
//!
//! The other programs become SPIR-V only through slotwise's writer, so they cannot show what that
//! writer does worse than glslang. These can. They are made of what trips translators once a shader
//! is in SSA form: loop variables that read each other or are indexed by the counter, values that
//! change signedness on the way to an operation, and exits from a switch case in a loop.

mod expression;
mod pipeline;
mod statement;

use fastrand::Rng;

use self::expression::{Kind, Type};
pub use self::pipeline::pipeline;

/// What every stage starts with.
const DECLARATIONS: &str = "\
layout(set = 0, binding = 0) uniform Data { uvec4 words[8]; ivec4 numbers[8]; } data;
struct Pair { uint count; ivec2 step; };
";

/// The variables of every function. Several have the same type, so that they can be swapped.
const VARIABLES: [(&str, Type); 12] = [
    ("u0", Type::UINT),
    ("u1", Type::UINT),
    ("u2", Type::UINT),
    ("i0", Type::INT),
    ("i1", Type::INT),
    ("f0", Type::FLOAT),
    ("f1", Type::FLOAT),
    ("b0", Type::BOOL),
    ("b1", Type::BOOL),
    ("uv", Type::pair(Kind::Uint)),
    ("iv", Type::pair(Kind::Int)),
    ("fv", Type::pair(Kind::Float)),
];

/// The source of one stage.
#[derive(Clone, Debug)]
pub struct Source {
    /// The extension by which glslang knows the stage.
    pub extension: &'static str,
    /// The GLSL.
    pub text: String,
}

/// A compute shader of one invocation.
pub fn compute(seed: u64) -> Source {
    let mut writer = Writer::new(seed, true);
    let size = if writer.one_in(8) {
        "local_size_x_id = 0"
    } else {
        "local_size_x = 1"
    };
    writer.line(&format!("layout({size}) in;"));
    writer.line("layout(set = 0, binding = 1) buffer Result { uint cells[8]; uint total; };");
    writer.line("layout(set = 0, binding = 2) buffer Counters { uint highest; int lowest; };");
    let function = writer.functions(3);
    writer.line(&format!(
        "void main() {{ total = {function}(gl_WorkGroupSize.x); }}"
    ));
    Source {
        extension: "comp",
        text: writer.text,
    }
}

/// The state of a source being written.
struct Writer {
    rng: Rng,
    text: String,
    /// Whether it has storage buffers, and may use more than GLSL ES 3.00 has.
    is_compute: bool,
    /// How many braces are open.
    indent: usize,
    /// The counters of the loops around the current statement, outermost first.
    counters: Vec<(String, Type)>,
    /// How many functions are finished, and so can be called.
    finished_functions: u32,
}

impl Writer {
    fn new(seed: u64, is_compute: bool) -> Self {
        Self {
            rng: Rng::with_seed(seed),
            text: format!("#version 450\n{DECLARATIONS}"),
            is_compute,
            indent: 0,
            counters: Vec::new(),
            finished_functions: 0,
        }
    }

    fn one_in(&mut self, count: u32) -> bool {
        self.rng.u32(0..count) == 0
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(0..choices.len())].clone()
    }

    fn line(&mut self, line: &str) {
        self.text += &format!("{}{line}\n", "    ".repeat(self.indent));
    }

    /// Writes `head { inside } tail`.
    fn braces(&mut self, head: &str, tail: &str, inside: impl FnOnce(&mut Self)) {
        self.line(&format!("{head} {{"));
        self.indent += 1;
        inside(self);
        self.indent -= 1;
        self.line(&format!("}}{tail}"));
    }

    /// Writes one or two functions from `uint` to `uint`, and names the last.
    fn functions(&mut self, depth: u32) -> String {
        if self.one_in(3) {
            self.function(depth - 1);
        }
        self.function(depth)
    }

    fn function(&mut self, depth: u32) -> String {
        let name = format!("function{}", self.finished_functions);
        self.braces(&format!("uint {name}(uint seed)"), "", |writer| {
            writer.line("uint table[4] = uint[](seed, 3u, data.words[1].y, 7u);");
            writer
                .line("Pair near = Pair(seed, ivec2(1, -2)), far = Pair(5u, data.numbers[2].xy);");
            for (variable, ty) in VARIABLES {
                let first = writer.initial_value(ty);
                writer.line(&format!("{ty} {variable} = {first};"));
            }
            writer.repeat(depth - 1);
            writer.statements(depth - 1);

            // Some variables are left out, so that their last values are dead.
            let mut digest = "table[u0 & 3u] + near.count + uint(far.step.y)".to_owned();
            for (variable, ty) in VARIABLES {
                if !writer.one_in(4) {
                    digest = format!("({digest}) * 31u + {}", ty.digest(variable));
                }
            }
            writer.line(&format!("return {digest};"));
        });
        self.finished_functions += 1;
        name
    }
}
