//! Prepares SPIRV-Cross's HLSL for glslang, so that it compiles back to the interface that it had.
//!
//! SPIRV-Cross says by convention that `TEXCOORDn` is location n, and that the one buffer with no
//! register holds the push constants. glslang has to be told both in attributes. It gives every
//! element of an array the attribute's own location, so an array becomes a member for each element.

use std::collections::HashMap;

/// A member of a stage's input or output struct: `DECLARATION[LENGTH] : TEXCOORDn;`.
struct Varying<'a> {
    /// The qualifiers, the type and the name.
    declaration: &'a str,
    length: Option<u32>,
    location: u32,
}

impl<'a> Varying<'a> {
    fn parse(line: &'a str) -> Option<Self> {
        let (member, location) = line.strip_suffix(';')?.rsplit_once(" : TEXCOORD")?;
        let (declaration, length) = match member.strip_suffix(']') {
            Some(array) => {
                let (declaration, length) = array.split_once('[')?;
                (declaration, Some(length.parse().ok()?))
            }
            None => (member, None),
        };
        Some(Self {
            declaration,
            length,
            location: location.parse().ok()?,
        })
    }

    fn name(&self) -> &'a str {
        self.declaration
            .rsplit_once(' ')
            .map_or(self.declaration, |(_, name)| name)
    }
}

/// The same shader, with its locations and push constants in attributes.
pub(super) fn with_vulkan_attributes(hlsl: &str) -> String {
    let mut array_lengths = HashMap::new();
    let mut text = String::new();
    for line in hlsl.lines() {
        if let Some(varying) = Varying::parse(line) {
            array_lengths.extend(varying.length.map(|length| (varying.name(), length)));
            text += &declare(&varying);
        } else if let Some(copies) = copy_each_element(line.trim(), &array_lengths) {
            text += &copies;
        } else if line.starts_with("cbuffer ") && !line.contains(" : register(") {
            text += &format!("[[vk::push_constant]] {line}");
        } else {
            text += line;
        }
        text.push('\n');
    }
    text
}

fn declare(varying: &Varying<'_>) -> String {
    let member = |suffix: &str, location: u32| {
        let declaration = varying.declaration;
        format!("[[vk::location({location})]] {declaration}{suffix} : TEXCOORD{location};")
    };
    let Some(length) = varying.length else {
        return member("", varying.location);
    };
    (0..length)
        .map(|index| member(&format!("_at{index}"), varying.location + index))
        .collect()
}

/// Takes apart a line that copies an array from the input struct, or into the output struct.
fn copy_each_element(line: &str, array_lengths: &HashMap<&str, u32>) -> Option<String> {
    let (target, source) = line.strip_suffix(';')?.split_once(" = ")?;
    if let Some(member) = source.strip_prefix("stage_input.") {
        let indices = 0..*array_lengths.get(member)?;
        return Some(
            indices
                .map(|at| format!("{target}[{at}] = {source}_at{at};"))
                .collect(),
        );
    }
    let indices = 0..*array_lengths.get(target.strip_prefix("stage_output.")?)?;
    Some(
        indices
            .map(|at| format!("{target}_at{at} = {source}[{at}];"))
            .collect(),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_element_of_an_array_gets_its_own_location() {
        let hlsl = "float2 a[2] : TEXCOORD3;\nfloat b : TEXCOORD5;\n\
            stage_output.a = a;\nstage_output.b = b;\n";
        let expected = "\
            [[vk::location(3)]] float2 a_at0 : TEXCOORD3;[[vk::location(4)]] float2 a_at1 : TEXCOORD4;\n\
            [[vk::location(5)]] float b : TEXCOORD5;\n\
            stage_output.a_at0 = a[0];stage_output.a_at1 = a[1];\n\
            stage_output.b = b;\n";
        assert_eq!(with_vulkan_attributes(hlsl), expected);
    }
}
