//! Random GLSL statements.

use super::expression::{Kind, Type};
use super::{VARIABLES, Writer};

impl Writer {
    /// A few statements, with constructs nested up to `depth` deep.
    pub(super) fn statements(&mut self, depth: u32) {
        for _ in 0..self.rng.u32(1..4) {
            match self.rng.u32(0..15) {
                0 | 1 if depth > 0 => self.branch(depth - 1),
                2 | 3 if depth > 0 => self.switch(depth - 1),
                4 if depth > 0 => self.repeat(depth - 1),
                5 => self.conditional_exit(),
                6 | 7 => self.shift_along(),
                8 => self.accumulate(),
                9 => self.store(),
                10 if self.finished_functions > 0 => {
                    let argument = self.expression(Type::UINT, 1);
                    self.line(&format!("u2 += function0({argument});"));
                }
                11 => self.update_in_part(),
                _ => {
                    let (variable, ty) = self.pick(&VARIABLES);
                    let value = self.expression(ty, 2);
                    self.line(&format!("{variable} = {value};"));
                }
            }
        }
    }

    /// Gives each of some variables the old value of the next. In a loop these are phis that read
    /// each other, in a chain or in a cycle.
    fn shift_along(&mut self) {
        let (ty, chain) = self.pick(&[
            (Type::UINT, &["u0", "u1", "u2"][..]),
            (Type::UINT, &["u0", "u1"]),
            (Type::UINT, &["u1", "uv.x"]),
            (Type::INT, &["i0", "i1"]),
            (Type::FLOAT, &["f0", "f1"]),
            (Type::BOOL, &["b0", "b1"]),
            (Type::UINT, &["uv.x", "uv.y"]),
            (Type::UINT, &["u0", "near.count", "far.count"]),
            (Type::pair(Kind::Int), &["iv", "near.step", "far.step"]),
        ]);
        let mut chain = chain.to_vec();
        self.rng.shuffle(&mut chain);
        let first = if self.rng.bool() {
            chain[0].to_owned()
        } else {
            self.expression(ty, 1)
        };
        let mut line = format!("{{ {ty} old = {first}; ");
        for pair in chain.windows(2) {
            line += &format!("{} = {}; ", pair[0], pair[1]);
        }
        self.line(&format!("{line}{} = old; }}", chain[chain.len() - 1]));
    }

    /// Adds to a variable from the uniforms. A translator may put off reading them until after the
    /// counter that indexes them has moved on.
    fn accumulate(&mut self) {
        let ty = self.pick(&[Type::UINT, Type::INT, Type::pair(Kind::Uint)]);
        let variable = self.variable(ty);
        let row = self.index(8);
        let factors = [self.uniform(ty, &row), self.uniform(ty, &row)];
        self.line(&format!("{variable} += {};", factors.join(" * ")));
    }

    fn store(&mut self) {
        let place = if self.is_compute && self.rng.bool() {
            format!("cells[{}]", self.index(8))
        } else {
            format!("table[{}]", self.index(4))
        };
        let value = self.expression(Type::UINT, 2);
        self.line(&format!("{place} = {value};"));
    }

    /// Changes a part of a vector, a struct or a buffer, while other code may hold the old value.
    fn update_in_part(&mut self) {
        let unsigned = self.expression(Type::UINT, 1);
        let signed = self.expression(Type::INT, 1);
        let line = match self.rng.u32(0..if self.is_compute { 7 } else { 4 }) {
            0 => format!("uv[{}] = {unsigned};", self.index(2)),
            1 => format!("i1 += iv.x; iv.x = {signed}; i0 ^= iv[{}];", self.index(2)),
            2 => format!("{{ Pair old = near; near.count = {unsigned}; far = old; }}"),
            3 => format!("{{ Pair old = near; near = far; far = old; far.step.y += {signed}; }}"),
            4 => format!("u1 += atomicMax(highest, uint({signed}));"),
            5 => format!("i1 += atomicMin(lowest, int({unsigned}));"),
            _ => format!(
                "{{ uint old = cells[1]; cells[{}] = {unsigned}; u0 = old; }}",
                self.index(8)
            ),
        };
        self.line(&line);
    }

    fn exit(&mut self) -> String {
        if self.counters.is_empty() || self.one_in(3) {
            format!("return {};", self.expression(Type::UINT, 1))
        } else {
            self.pick(&["break;", "continue;"]).to_owned()
        }
    }

    fn conditional_exit(&mut self) {
        let condition = self.expression(Type::BOOL, 2);
        let exit = self.exit();
        self.line(&format!("if ({condition}) {exit}"));
    }

    fn branch(&mut self, depth: u32) {
        let condition = self.expression(Type::BOOL, 2);
        self.braces(&format!("if ({condition})"), "", |writer| {
            writer.statements(depth)
        });
        if self.rng.bool() {
            self.braces("else", "", |writer| writer.statements(depth));
        }
    }

    fn switch(&mut self, depth: u32) {
        let ty = self.pick(&[Type::UINT, Type::INT]);
        let selector = self.expression(Type::UINT, 1);
        // The lowest selector is negative, or huge if unsigned.
        let mut labels = [-1, 0, 1]
            .map(|value| format!("case {ty}({value}):"))
            .to_vec();
        labels.truncate(self.rng.usize(1..4));
        if self.rng.bool() {
            labels.push("default:".to_owned());
        }
        self.braces(
            &format!("switch ({ty}({selector} & 3u) - {ty}(1))"),
            "",
            |writer| {
                for label in labels {
                    writer.braces(&label, "", |writer| {
                        if writer.one_in(3) {
                            writer.conditional_exit();
                        }
                        writer.statements(depth);
                        match writer.rng.u32(0..16) {
                            // WGSL has no fall-through, so naga refuses a shader with one. Keep it rare.
                            0 => {}
                            1..4 => {
                                let exit = writer.exit();
                                writer.line(&exit);
                            }
                            _ => writer.line("break;"),
                        }
                    });
                }
            },
        );
    }

    /// A loop of at most four rounds, whose counter stays from 0 to 7.
    pub(super) fn repeat(&mut self, depth: u32) {
        let ty = self.pick(&[Type::UINT, Type::INT]);
        let counter = format!("n{}", self.counters.len());
        let limit = match self.rng.u32(0..4) {
            0 => format!("{ty}({})", self.rng.u32(1..5)),
            _ => format!("{ty}((data.words[{}].x & 3u) + 1u)", self.rng.u32(0..8)),
        };
        let declare = format!("{ty} {counter} = {ty}(0)");
        let (head, tail) = match self.rng.u32(0..6) {
            0 => (
                format!("{{ {declare}; do"),
                format!(" while (++{counter} < {limit}); }}"),
            ),
            1 => (
                format!("{{ {declare}; while ({counter}++ < {limit})"),
                " }".to_owned(),
            ),
            2 => {
                let head =
                    format!("for ({ty} {counter} = {limit}; {counter} > {ty}(0); {counter}--)");
                (head, String::new())
            }
            _ => (
                format!("for ({declare}; {counter} < {limit}; {counter}++)"),
                String::new(),
            ),
        };
        self.counters.push((counter, ty));
        self.braces(&head, &tail, |writer| {
            writer.statements(depth);
            if writer.rng.bool() {
                writer.accumulate()
            } else {
                writer.shift_along()
            }
        });
        self.counters.pop();
    }
}
