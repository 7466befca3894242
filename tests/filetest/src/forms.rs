//! Checks that a shader is valid, and that both stored forms keep it whole.

use std::fmt::Display;

use ir_core::Shader;
use ir_core::intrinsic::IntrinsicSet;
use pretty_assertions::StrComparison;

use crate::Failed;

/// The text of `shader`, which must be valid, and must come back the same from the text form and
/// from the binary form. A failure blames `step`.
pub fn checked_text(
    shader: &Shader,
    sets: &[&'static IntrinsicSet],
    step: &str,
) -> Result<String, Failed> {
    let text = shader.to_string();
    if let Err(error) = shader.validate() {
        return Err(format!("the shader is invalid after `{step}`: {error}\n{text}").into());
    }
    let from_text = ir_core::text::parse(&text, sets);
    let from_binary = ir_core::binary::read(&ir_core::binary::write(shader), sets);
    let faults = [
        round_trip_fault("text", &text, from_text),
        round_trip_fault("binary", &text, from_binary),
    ];
    let faults: Vec<_> = faults.into_iter().flatten().collect();
    if faults.is_empty() {
        Ok(text)
    } else {
        Err(format!("after `{step}`, {}\n{text}", faults.join("\n")).into())
    }
}

/// What is wrong with `reread`, which came from storing the shader `text` in `form`.
fn round_trip_fault(
    form: &str,
    text: &str,
    reread: Result<Shader, impl Display>,
) -> Option<String> {
    match reread.map(|shader| shader.to_string()) {
        Ok(reread) if reread == text => None,
        Ok(reread) => Some(format!(
            "the {form} form reads back as another shader:\n{}",
            StrComparison::new(text, &reread)
        )),
        Err(error) => Some(format!("the {form} form cannot be read back: {error}")),
    }
}

#[cfg(test)]
mod tests {
    use super::round_trip_fault;

    #[test]
    fn a_form_that_loses_something_is_a_fault() {
        let parse = |body| ir_core::text::parse(&format!("shader compute\nfn @main() {body}"), &[]);
        let whole = "{\nstore_shared 1, 0\n}";
        let text = parse(whole).unwrap().to_string();
        assert_eq!(round_trip_fault("binary", &text, parse(whole)), None);
        let fault = round_trip_fault("binary", &text, parse("{\n}")).unwrap();
        assert!(fault.starts_with("the binary form reads back as another shader"));
    }
}
