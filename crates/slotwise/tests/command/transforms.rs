//! The flags of `spirv-opt` that do more than optimise, and `-O0` and `-Oconfig`.

use crate::Scratch;

/// A compute shader around `body`, which stores to `%out`.
fn compute(declarations: &str, body: &str) -> String {
    format!(
        "shader compute [local_size(1, 1, 1)]
         struct $Data [block] {{
           items: array<u32, 4, stride=4> [offset=0]
           next: u32 [offset=16]
         }}
         var ssbo @result: $Data [set=1, binding=0]
         {declarations}
         fn @main() {{
           %out: ptr<ssbo, u32> = member @result, 1
           {body}
         }}"
    )
}

/// Checks on the executor that `flags` make `original` behave as `expected`.
fn assert_becomes(original: &str, flags: &str, expected: &str) {
    let scratch = Scratch::new();
    scratch.write("original.sir", original);
    scratch.write("expected.sir", expected);
    scratch.ok(&format!("opt original.sir {flags} -o result.spv"));
    scratch.ok("diff expected.sir --against result.spv --strict");
}

#[test]
fn an_index_out_of_range_reads_the_nearest_element() {
    let reading = |index: &str| {
        let body = format!(
            "%any: u32 = load %out
             %low: u32 = iand %any, 255
             %past: u32 = iadd %low, 4
             %negative: u32 = inot %low
             %items: ptr<ssbo, array<u32, 4, stride=4>> = member @result, 0
             %at: ptr<ssbo, u32> = element %items, {index}
             %item: u32 = load %at
             store %out, %item"
        );
        compute("", &body)
    };
    for (index, nearest) in [("%past", "3"), ("%negative", "0"), ("9", "3")] {
        let flags = "--graphics-robust-access";
        assert_becomes(&reading(index), flags, &reading(nearest));
    }
}

#[test]
fn clamping_to_the_length_of_a_run_time_array_is_verified() {
    let declarations = "struct $List [block] {
                          items: array<u32, stride=4> [offset=0]
                        }
                        var ssbo @list: $List [set=0, binding=0]";
    let body = "%items: ptr<ssbo, array<u32, stride=4>> = member @list, 0
                %at: ptr<ssbo, u32> = element %items, 1000
                %item: u32 = load %at
                store %out, %item";
    let scratch = Scratch::new();
    scratch.write("a.sir", compute(declarations, body));
    scratch.ok("opt a.sir --graphics-robust-access --verify --strict -o b.sir");
    // On a short buffer, the clamp shows.
    assert_eq!(scratch.run("diff a.sir --against b.sir").status, Some(1));
}

const READ_BUFFER: &str = "
    %from: ptr<ssbo, u32> = member BUFFER, 1
    %value: u32 = load %from
    store %out, %value";

fn array_of_buffers(more_declarations: &str) -> String {
    let body = "%row: ptr<ssbo, array<$Data, 3>> = element @grid, 1
                %buffer: ptr<ssbo, $Data> = element %row, 2";
    compute(
        &format!(
            "var ssbo @grid: array<array<$Data, 3>, 2> [set=0, binding=4]\n{more_declarations}"
        ),
        &format!("{body}{}", READ_BUFFER.replace("BUFFER", "%buffer")),
    )
}

#[test]
fn an_element_of_an_array_of_descriptors_is_read_at_its_own_binding() {
    let expected = compute(
        "var ssbo @one: $Data [set=0, binding=9]",
        &READ_BUFFER.replace("BUFFER", "@one"),
    );
    for flags in [
        "--descriptor-scalar-replacement",
        "-O0 --descriptor-array-scalar-replacement",
    ] {
        assert_becomes(&array_of_buffers(""), flags, &expected);
    }
    let structs_only = "--descriptor-composite-scalar-replacement";
    assert_becomes(&array_of_buffers(""), structs_only, &array_of_buffers(""));
}

#[test]
fn a_loop_over_an_array_of_descriptors_is_unrolled() {
    let add = "%from: ptr<ssbo, u32> = member BUFFER, 1
               %value: u32 = load %from
               %old: u32 = load %out
               %scaled: u32 = imul %old, %value
               %new: u32 = iadd %scaled, %value
               store %out, %new\n";
    let body = format!(
        "loop ^0 (%i: u32 = 0) {{
           %done: bool = uge %i, 8
           if %done {{
             break ^0
           }}
           %buffer: ptr<ssbo, $Data> = element @all, %i
           {}
         }} continue {{
           %next: u32 = iadd %i, 1
           yield %next
         }}",
        add.replace("BUFFER", "%buffer")
    );
    let original = compute("var ssbo @all: array<$Data, 8> [set=0, binding=0]", &body);
    let mut declarations = String::new();
    let mut unrolled = String::new();
    for binding in 0..8 {
        declarations += &format!("var ssbo @b{binding}: $Data [set=0, binding={binding}]\n");
        let step = add.replace("BUFFER", &format!("@b{binding}"));
        unrolled += &step
            .replace('%', &format!("%n{binding}_"))
            .replace(&format!("%n{binding}_out"), "%out");
    }
    assert_becomes(
        &original,
        "--descriptor-scalar-replacement",
        &compute(&declarations, &unrolled),
    );
}

#[test]
fn a_member_of_a_struct_of_descriptors_is_read_at_its_own_binding() {
    let query = "%levels: u32 = image_levels %image
                 store %out, %levels";
    let original = compute(
        "struct $Material {
           filter: sampler
           maps: array<image<2d, f32>, 2>
         }
         var uniform @material: $Material [set=0, binding=2]",
        &format!(
            "%whole: $Material = load @material
             %maps: array<image<2d, f32>, 2> = extract %whole, 1
             %image: image<2d, f32> = extract %maps, 1
             {query}"
        ),
    );
    let expected = compute(
        "var uniform @map: image<2d, f32> [set=0, binding=4]",
        &format!("%image: image<2d, f32> = load @map\n{query}"),
    );
    for flags in [
        "--descriptor-scalar-replacement",
        "-O0 --descriptor-scalar-replacement",
    ] {
        assert_becomes(&original, flags, &expected);
    }
}

#[test]
fn a_binding_that_is_taken_gets_a_warning_and_a_moved_one_is_not_verified() {
    let scratch = Scratch::new();
    scratch.write(
        "a.sir",
        array_of_buffers("var ssbo @other: $Data [set=0, binding=9]"),
    );
    let result = scratch.run("opt a.sir --descriptor-scalar-replacement --verify -o b.sir");
    assert_eq!(result.status, Some(0), "{}", result.stderr);
    let [taken, unverified] = result.stderr_lines();
    assert!(taken.contains("set 0, binding 9"), "{taken}");
    assert!(unverified.contains("other bindings"), "{unverified}");
    assert!(scratch.read_text("b.sir").contains("grid[1][2]"));
}

#[test]
fn without_the_optimiser_only_the_other_flags_act() {
    let scratch = Scratch::new();
    let text = |flags: &str| {
        scratch.ok(&format!("opt examples/lit.frag.spv {flags} -o a.sir"));
        scratch.read_text("a.sir")
    };
    assert_eq!(text("-O0"), scratch.ok("print examples/lit.frag.spv"));
    let stripped = text("-O0 --strip-debug");
    assert!(
        stripped.contains("= local") && !stripped.contains("albedo"),
        "{stripped}"
    );
    assert_eq!(text("-O0 --ccp"), text("-O"));
    assert_ne!(text("-O0"), text("-O"));
    scratch.refuses(
        "link -O0 examples/lit.vert.spv examples/lit.frag.spv -o out",
        1,
        &["-O0"],
    );
}

#[test]
fn a_file_of_flags_may_be_saved_in_any_usual_way() {
    let scratch = Scratch::new();
    let expected =
        scratch.ok_bytes("opt examples/lit.frag.spv -o - --strip-debug --spec 0=false --spec 1=8");
    let text = "\u{feff}# It's a comment.\r\n\r\n-O\t--strip-debug # and one more\r\n\
                --set-spec-const-default-value \"0:false 1:8\"\r\n--freeze-spec-const";
    let wide: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.as_bytes(), &wide] {
        scratch.write("flags.txt", bytes);
        assert!(scratch.ok_bytes("opt examples/lit.frag.spv -o - -Oconfig=flags.txt") == expected);
    }
}

#[test]
fn a_mistake_in_a_file_of_flags_names_its_line() {
    let scratch = Scratch::new();
    let command = "opt examples/lit.frag.spv -o a.spv -Oconfig=flags.txt";
    scratch.refuses(command, 2, &["cannot read", "flags.txt"]);
    for (line, phrase) in [
        ("--fast", "`--fast` is not a flag"),
        ("--target-env=metal", "cannot take `metal`"),
        ("--upgrade-memory-model", "run spirv-opt"),
        ("-Oconfig=flags.txt", "cannot be in a file"),
        ("--spec \"A=1", "not closed"),
    ] {
        scratch.write("flags.txt", format!("-O\r\n\r\n{line}\r\n"));
        scratch.refuses(command, 2, &["flags.txt:3", phrase]);
    }
}

#[test]
fn an_unsupported_flag_is_refused_with_no_guess() {
    let scratch = Scratch::new();
    for flag in ["--loop-fusion=4", "--upgrade-memory-model"] {
        let result = scratch.run(&format!("opt {flag} examples/lit.frag.spv -o a.spv"));
        assert_eq!(result.status, Some(2));
        let [message] = result.stderr_lines();
        assert!(
            message.contains("spirv-opt that slotwise does not support"),
            "{message}"
        );
    }
}

#[test]
fn linked_stages_are_transformed_and_stay_partners() {
    let scratch = Scratch::new();
    let stages = "examples/lit.vert.spv examples/lit.frag.spv";
    let flags = "--split-combined-image-sampler --eliminate-dead-members --canonicalize-ids";
    scratch.ok(&format!(
        "link {stages} {flags} --remove-unused --verify --strict -o out"
    ));
    assert!(
        scratch
            .ok("print out/lit.frag.spv")
            .contains("combine_sampler")
    );
    scratch.ok("link --check out/lit.vert.spv out/lit.frag.spv");
}
