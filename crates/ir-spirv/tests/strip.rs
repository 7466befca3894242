//! Stripping, judged by the text of the IR that it leaves.

use ir_spirv::{Strip, strip};

/// Something of each kind that can be stripped.
const SHADER: &str = r#"
origin version=1.0, addressing=0, memory_model=1, capabilities=(1), extensions=("SPV_KHR_non_semantic_info", "SPV_GOOGLE_hlsl_functionality1")
struct $Nested {
  inner_member: f32
}
struct $OnlyLocal {
  outer_member: $Nested
}
var input @texture_u: f32 [location=0]
const @source: void = opaque "Source" 3 (#2, #450, "lit.frag", text "the source text")
const @semantic: void = opaque "DecorateString" 5632 (@texture_u, #5635, text "TEXCOORD0"), reads=none, writes=none, traits=can_eliminate|can_reorder
keep @source, @semantic
entry fragment "entry_name" @function_name(@texture_u)
fn @function_name() {
  %scratch: ptr<function, $OnlyLocal> = local "local_name"
  %u: f32 = load @texture_u at "lines.frag":5:0
  opaque "DebugPrintf" 1 ("u is %f", %u), set="NonSemantic.DebugPrintf", reads=none, writes=other, traits=none
}"#;

const DEBUG: &[&str] = &[
    "Nested",
    "inner_member",
    "OnlyLocal",
    "outer_member",
    "texture_u",
    "function_name",
    "local_name",
    "the source text",
    "lines.frag",
];
const NON_SEMANTIC: &[&str] = &["u is %f", "SPV_KHR_non_semantic_info"];
const REFLECTION: &[&str] = &["TEXCOORD0", "SPV_GOOGLE_hlsl_functionality1"];

fn stripped(text: &str, what: Strip) -> String {
    let mut shader = ir_core::text::parse(text, &[]).unwrap();
    strip(&mut shader, what);
    shader.validate().unwrap();
    ir_spirv::write(&shader).unwrap();
    shader.to_string()
}

#[test]
fn each_kind_removes_its_own_information_and_no_other() {
    for (what, removed) in [
        (Strip::Debug, DEBUG.to_vec()),
        (Strip::NonSemantic, [NON_SEMANTIC, REFLECTION].concat()),
        (Strip::Reflection, REFLECTION.to_vec()),
    ] {
        let text = stripped(SHADER, what);
        for phrase in [DEBUG, NON_SEMANTIC, REFLECTION, &["entry_name"]].concat() {
            let should_stay = !removed.contains(&phrase);
            assert_eq!(text.contains(phrase), should_stay, "{phrase}:\n{text}");
        }
    }
}

#[test]
fn a_non_semantic_result_stays_only_if_other_code_uses_it() {
    let text = r#"
        shader fragment
        var output @color: f32 [location=0]
        fn @main() {
          %stored: f32 = opaque "Stored" 1 (), set="NonSemantic.Any"
          %printed: f32 = opaque "Printed" 2 (), set="NonSemantic.Any"
          opaque "Printer" 3 (%printed), set="NonSemantic.Any"
          store @color, %stored
        }"#;
    let text = stripped(text, Strip::NonSemantic);
    assert!(text.contains("Stored"), "{text}");
    assert!(!text.contains("Print"), "{text}");
}
