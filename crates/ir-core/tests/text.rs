//! The text form, and the validator through it.

use ir_core::text::parse;
use pretty_assertions::assert_eq;

const SAMPLE: &str = include_str!("samples/version-1.sir");

fn reprint(text: &str) -> String {
    parse(text, &[])
        .unwrap_or_else(|error| panic!("{error}"))
        .to_string()
}

#[test]
fn version_1_prints_as_it_was_stored() {
    assert_eq!(reprint(SAMPLE), SAMPLE);
}

#[test]
fn a_mark_crlf_tabs_and_comments_change_nothing() {
    let saved = format!(
        "\u{feff}{}",
        SAMPLE
            .replace("\n  ", "\n\t")
            .replace('\n', " ; note {\r\n\r\n")
    );
    assert_eq!(reprint(&saved), SAMPLE);
}

#[test]
fn a_bare_carriage_return_ends_a_line() {
    assert_eq!(reprint(&SAMPLE.replace('\n', " ; note\r")), SAMPLE);
    assert_eq!(parse("\r\r\n\nnonsense", &[]).unwrap_err().line(), 4);
}

#[test]
fn a_broken_declaration_is_found_on_its_own_line() {
    for declaration in [
        "var private @a: u32 = 1.0",
        "var private @a: array<u32, 0>",
        "struct $A {\na: void\n}",
        "keep 1",
        "entry vertex \"main\" @main(1)",
        "fn @f() {\ncall @f\n}",
    ] {
        let error = parse(&format!("fn @main() {{\n}}\n{declaration}"), &[]).unwrap_err();
        assert_eq!(error.line(), 3, "{error}");
    }
}

#[test]
fn no_cut_or_gap_in_the_text_panics() {
    let places: Vec<_> = SAMPLE.char_indices().map(|(at, _)| at).step_by(3).collect();
    let texts = places.windows(2).flat_map(|at| {
        [
            SAMPLE[..at[0]].to_owned(),
            [&SAMPLE[..at[0]], &SAMPLE[at[1]..]].concat(),
        ]
    });
    for shader in texts.filter_map(|text| parse(&text, &[]).ok()) {
        assert_eq!(reprint(&shader.to_string()), shader.to_string());
    }
}

#[test]
fn errors_name_the_line_and_the_rule() {
    let cases = [
        ("%a: f32 = fadd 1.0, 2", 2, "do not suit it"),
        (
            "if true {\n%a: u32 = iadd 1, 2\n}\n%b: u32 = ineg %a",
            5,
            "not in scope",
        ),
        (
            "%a: u32 = if true {\nyield 1\n}",
            4,
            "do not match the label's parameters",
        ),
        (
            "loop {\n%a: u32 = ineg 1\n} continue {\n%b: u32 = ineg %a\n}",
            5,
            "not in scope",
        ),
        ("switch 1 {\ncase 1:\n}", 2, "exactly one default"),
        (
            "switch ^s 1 {\ncase default:\nfallthrough ^s\n}",
            4,
            "cannot go to that label",
        ),
        ("discard kind=kill", 2, "`unreachable` must follow"),
        ("store_output 1.0, 0, io=generic0", 2, "another I/O form"),
        ("return\nnop", 2, "code follows it"),
        ("call @main", 1, "recursively"),
        ("%a: u32 = iadd 1, -1", 2, "`-1i32`"),
        ("%a: u32 = load_system_value", 2, "needs `which=`"),
    ];
    for (body, line, message) in cases {
        let error = parse(&format!("fn @main() {{\n{body}\n}}"), &[]).expect_err(body);
        assert!(
            error.line() == line && error.message().contains(message),
            "{body}: {error}"
        );
    }
}

#[test]
fn deep_control_flow_needs_no_stack_and_deep_types_are_refused() {
    let nested = format!(
        "io driver\nfn @main() {{\n{}{}}}",
        "if true {\n".repeat(20_000),
        "}\n".repeat(20_000)
    );
    assert_eq!(reprint(&nested).matches("if true").count(), 20_000);
    let deep = format!(
        "var private @a: {}u32{}",
        "array<".repeat(5000),
        ", 1>".repeat(5000)
    );
    assert!(
        parse(&deep, &[])
            .unwrap_err()
            .message()
            .contains("limit of 255")
    );
    assert!(
        parse("struct $A {\na: $A\n}", &[])
            .unwrap_err()
            .message()
            .contains("holds itself")
    );
}
