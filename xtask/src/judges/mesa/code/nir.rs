//! Reads NIR as Mesa prints it.

use std::collections::HashMap;

use ir_core::Stage;

use super::{Code, Lane, Operation};

/// The stage of a listing, from its first line.
pub(crate) fn stage_of_nir(text: &str) -> Option<Stage> {
    Some(
        match text.lines().next()?.strip_prefix("shader: MESA_SHADER_")? {
            "VERTEX" => Stage::Vertex,
            "TESS_CTRL" => Stage::TessControl,
            "TESS_EVAL" => Stage::TessEval,
            "GEOMETRY" => Stage::Geometry,
            "TASK" => Stage::Task,
            "MESH" => Stage::Mesh,
            "FRAGMENT" => Stage::Fragment,
            "COMPUTE" => Stage::Compute,
            _ => return None,
        },
    )
}

/// The lanes of each value that has been defined, by its number.
type Values = HashMap<u32, Vec<Lane>>;

impl<'t> Code<'t> {
    /// Reads every function of a listing. Its words are parted by single spaces.
    pub(crate) fn from_nir(text: &'t str) -> Result<Self, String> {
        let mut code = Self {
            stage: stage_of_nir(text).ok_or("the NIR names no stage")?,
            operations: Vec::new(),
        };
        for function in text.split("\nimpl ").skip(1) {
            let first = code.operations.len();
            let mut values = Values::new();
            for line in function.lines().skip(1) {
                let line = line.split(" //").next().unwrap_or(line);
                code.read_nir_line(line, &mut values)
                    .ok_or_else(|| format!("cannot read the NIR `{line}`"))?;
            }
            // A phi at the head of a loop names values that are defined after it.
            for operation in &mut code.operations[first..] {
                if operation.name == "phi" {
                    operation.sources =
                        sources(operation.text, &values).ok_or("a phi names no value")?;
                }
            }
        }
        Ok(code)
    }

    fn read_nir_line(&mut self, line: &'t str, values: &mut Values) -> Option<()> {
        let (result, rest) = match line.split_once(" = ") {
            _ if line.starts_with('@') => (None, line),
            _ if line.starts_with("if ") || line.starts_with("goto ") => (None, line),
            Some((result, rest)) if !line.starts_with("decl_") => (Some(definition(result)?), rest),
            // Blocks, braces, jumps and declarations take no source.
            _ => return Some(()),
        };
        let (word, text) = rest.split_once(' ').unwrap_or((rest, ""));
        let components = result.map_or(0, |(_, components)| components);

        let lanes = match word {
            "undefined" => vec![Lane::Undefined; components as usize],
            "load_const" => constants(text)?,
            "mov" | "vec2" | "vec3" | "vec4" | "vec5" | "vec8" | "vec16" => {
                sources(text, values)?.concat()
            }
            _ => {
                // A texture operation starts with its type: `(float32)tex`.
                let name = word.rsplit(['@', ')']).next()?;
                self.push(Operation {
                    position: self.operations.len(),
                    name: if matches!(name, "if" | "goto") {
                        "control"
                    } else {
                        name
                    },
                    components,
                    is_half: line.split(" %").next().is_some_and(is_half),
                    is_arithmetic: name == word,
                    sources: if name == "phi" {
                        Vec::new()
                    } else {
                        sources(text, values)?
                    },
                    optional_names: Vec::new(),
                    text,
                })
            }
        };
        if let Some((number, _)) = result {
            values.insert(number, lanes);
        }
        Some(())
    }
}

/// The number and the components of a value, from `div 32x4 %7`.
fn definition(text: &str) -> Option<(u32, u32)> {
    let mut words = text.rsplit(' ');
    let number = words.next()?.strip_prefix('%')?.parse().ok()?;
    let components = match words.next()?.split_once('x') {
        Some((_, count)) => count.parse().ok()?,
        None => 1,
    };
    Some((number, components))
}

/// Whether the type that ends `div 16x2` has 16 bits.
fn is_half(text: &str) -> bool {
    text.rsplit(' ')
        .next()
        .is_some_and(|ty| ty.starts_with("16"))
}

/// The lanes of `(0x00000001 = 0.000000)`, `(0x1, 0x2) = (1, 2)` or `(true)`.
fn constants(text: &str) -> Option<Vec<Lane>> {
    let (list, _) = text.strip_prefix('(')?.split_once(')')?;
    let bits = |item: &str| match item.split(' ').next()? {
        "true" => Some(1),
        "false" => Some(0),
        number => u64::from_str_radix(number.strip_prefix("0x")?, 16).ok(),
    };
    list.split(", ")
        .map(|item| bits(item).map(Lane::Constant))
        .collect()
}

/// The lanes of each value that `text` names, as in `%1, %2.xy, %3 (0x5).xx`.
fn sources(text: &str, values: &Values) -> Option<Vec<Vec<Lane>>> {
    let read = |source: &str| {
        let digits = source
            .find(|c: char| !c.is_ascii_digit())
            .unwrap_or(source.len());
        let (number, mut rest) = source.split_at(digits);
        let lanes = values.get(&number.parse().ok()?)?;
        // A constant's value is repeated in brackets, before the swizzle.
        if rest.starts_with(" (") {
            rest = rest.split_once(')')?.1;
        }
        let Some(swizzle) = rest.strip_prefix('.') else {
            return Some(lanes.clone());
        };
        let letters = if lanes.len() > 4 {
            "abcdefghijklmnop"
        } else {
            "xyzw"
        };
        let swizzle = swizzle.chars().take_while(char::is_ascii_lowercase);
        swizzle
            .map(|letter| lanes.get(letters.find(letter)?).copied())
            .collect()
    };
    text.split('%').skip(1).map(read).collect()
}
