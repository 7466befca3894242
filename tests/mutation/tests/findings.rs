//! What fuzzing has found, each at its smallest, with what must now become of it.

use mutation::{Form, check};
use slotwise::Backend;
use slotwise::brw::Brw;
use slotwise::nak::Nak;

/// A shader's text. A `;` ends a line.
fn shader(stage: &str, declarations: &str, body: &str) -> String {
    format!("shader {stage};{declarations};fn @main() {{;{body};}}").replace(';', "\n")
}

fn compute(declarations: &str, body: &str) -> String {
    shader("compute [local_size(1, 1, 1)]", declarations, body)
}

fn semantic(stage: &str, body: &str) -> String {
    shader(stage, "io semantic", body)
}

/// Puts the shader through the fuzzer's checks, in each form that can hold it.
fn survives(text: &str) -> ir_core::Shader {
    let shader = Form::Text
        .read(text.as_bytes())
        .unwrap_or_else(|error| panic!("{error}\n{text}"));
    for form in Form::ALL {
        if let Some(input) = form.write_all(std::slice::from_ref(&shader)) {
            assert!(check(form, &input), "{text}");
        }
    }
    shader
}

fn compile(shader: ir_core::Shader) -> Result<(), String> {
    let compiled = Nak::compile(
        vec![shader],
        &Default::default(),
        &Default::default(),
        &mut (),
    );
    compiled.map(drop).map_err(|error| error.to_string())
}

/// Asserts that the work on the shader `text` failed, with an error that names `cause`.
#[track_caller]
fn assert_names(outcome: Result<(), impl ToString>, cause: &str, text: &str) {
    let error = outcome
        .err()
        .map(|error| error.to_string())
        .unwrap_or_default();
    assert!(
        error.contains(cause),
        "expected {cause:?}, and got {error:?} for\n{text}"
    );
}

#[test]
fn the_reader_refuses() {
    let exits: String = (0..40)
        .map(|n| format!("if true {{;break ^{n};}};"))
        .collect();
    let blocks: String = (0..40).map(|n| format!("block ^{n} {{;")).collect();
    for (declarations, body, cause) in [
        ("var function @a: u32", "", "only a `local`"),
        ("var global @a: u32", "", "only an address"),
        ("struct $S {;next: ptr<ubo, $S>;}", "", "holds itself"),
        (
            "struct $S {;n: u32;a: array<u32, @n>;};const @n: u32 = extract undef($S), 0",
            "",
            "a value that needs it",
        ),
        (
            "struct $S {;a: opaque<@t>;};const @t: void = opaque \"T\" 1 (type($S))",
            "",
            "a value that needs it",
        ),
        ("fn @f(a: void) {;}", "", "has no type"),
        ("shader compute", "", "already has an entry point"),
        ("", "%a: void = nop;return %a", "not in scope"),
        ("", "return undef(void)", "do not suit it"),
        (
            "",
            "%a: ptr<function, u32> = local;%b: ptr<function, u32> = copy_logical %a",
            "do not suit",
        ),
        ("", "%a: boolx3 = load_push_constant 0", "wrong type"),
        ("", "%a: i16 = shader_clock", "not 64 bits"),
        ("", "%a: i64x4 = ballot true", "wrong type"),
        ("", "%a: u32 = ballot_find_lsb undef(u16x3)", "wrong type"),
        (
            "",
            "%a: u32 = reduce 1, op=fadd, scan=reduce",
            "does not suit",
        ),
        (
            "",
            "%a: f32 = reduce 1.0, op=xor, scan=reduce",
            "does not suit",
        ),
        ("", "%a: bool = vote 1.0, kind=int_equal", "does not suit"),
        ("", "emit_vertex_with_counter 0, stream=4", "limit of 4"),
        (
            "",
            &format!("{blocks}{exits}{}", "};".repeat(40)),
            "limit of 32 outer places",
        ),
    ] {
        let text = compute(declarations, body);
        assert_names(Form::Text.read(text.as_bytes()).map(drop), cause, &text);
    }
}

#[test]
fn the_writer_refuses_a_header_that_no_shader_has() {
    for (origin, cause) in [
        ("version=1.8", "no SPIR-V 1.8"),
        ("capabilities=(6)", "`Kernel`"),
    ] {
        let text = compute(&format!("origin {origin}"), "");
        assert_names(ir_spirv::write(&survives(&text)).map(drop), cause, &text);
    }
}

#[test]
fn the_writer_refuses_other_memory_with_the_number_of_a_known_class() {
    let text = compute("var other7 @a: u32", "store @a, 1");
    assert_names(ir_spirv::write(&survives(&text)).map(drop), "other7", &text);
}

#[test]
fn the_writer_refuses_an_untyped_variable_that_is_no_pointer() {
    let body = "%a: f32 = opaque \"UntypedVariableKHR\" 4418 (#7, type(f32), 0.5);store @out, %a";
    let text = shader("fragment", "var output @out: f32 [location=0]", body);
    let written = ir_spirv::write(&survives(&text));
    assert_names(written.map(drop), "UntypedVariableKHR", &text);
}

#[test]
fn a_debug_node_belongs_to_a_non_semantic_set() {
    let text = compute("debug !0 = 31 (), set=\"GLSL.std.450\"", "");
    let read = Form::Text.read(text.as_bytes());
    assert_names(read.map(drop), "`NonSemantic.`", &text);
}

#[test]
fn only_the_array_that_ends_a_buffer_can_be_clamped_by_its_length() {
    let text = compute(
        "struct $S [block] {;a: array<u32, stride=4> [offset=0];b: u32 [offset=16];};\
         var ssbo @s: $S [set=0, binding=0]",
        "%i: u32 = load_shared 0;%a: ptr<ssbo, array<u32, stride=4>> = member @s, 0;\
         %p: ptr<ssbo, u32> = element %a, %i;store %p, 1",
    );
    let clamped = ir_passes::engine::clamp_indices(&mut survives(&text));
    assert_names(clamped.map(drop), "an array that has no length", &text);
}

#[test]
fn an_opaque_instruction_that_takes_a_type_for_a_value_is_not_lowered() {
    let rotate = "%a: u32 = opaque \"GroupNonUniformRotateKHR\" 4431";
    let pointer = "type(ptr<global, u32>)";
    for (body, cause) in [
        (
            format!("{rotate} (3, type(u32), 1)"),
            "GroupNonUniformRotateKHR",
        ),
        (
            format!("{rotate} (3, 1, type(u32))"),
            "GroupNonUniformRotateKHR",
        ),
        (
            format!("%a: bool = opaque \"PtrEqual\" 401 ({pointer}, {pointer})"),
            "PtrEqual",
        ),
    ] {
        let text = compute("", &body);
        assert_names(compile(survives(&text)), cause, &text);
    }
}

#[test]
fn only_a_task_shader_writes_the_payload() {
    let text = shader(
        "mesh",
        "",
        "%a: f16 = load_shared 0;store_task_payload %a, 4",
    );
    let compiled = Brw::compile(
        vec![survives(&text)],
        &Default::default(),
        &Default::default(),
        &mut (),
    );
    assert_names(
        compiled.map(drop),
        "`store_task_payload` in the mesh stage",
        &text,
    );
}

#[test]
fn lowering_refuses_what_a_stage_cannot_have() {
    let kept = |load: &str| format!("%a: {load};store_global %a, 0u64");
    let outputs: String = (0..5)
        .map(|n| format!("var output @o{n}: array<f32, 1000> [location=0];"))
        .collect();
    for (text, cause) in [
        (
            compute("var output @a: f32 [location=0]", "store @a, 1.0"),
            "in the compute stage",
        ),
        (
            compute(
                "struct $S {;a: u32 [offset=0];b: sampler;}",
                "%p: ptr<ssbo, $S> = opaque \"X\" 6000 ();%q: ptr<ssbo, sampler> = member %p, 1;\
                 %s: sampler = load %q, access=volatile",
            ),
            "computed pointer",
        ),
        (
            compute(
                "var ssbo @word: u32 [set=0, binding=0]",
                "%p: ptr<function, ptr<ssbo, u32>> = opaque \"X\" 6000 ();store %p, @word",
            ),
            "computed pointer",
        ),
        (
            shader("tess_control [local_size(8, 4, 4294967295)]", "", ""),
            "invocations in a workgroup",
        ),
        (
            compute("", "discard_if true, kind=terminate"),
            "in the compute stage",
        ),
        (
            compute("", &kept("u32 = load_scalar_arg_amd")),
            "load_scalar_arg_amd",
        ),
        (
            compute("", &kept("f32x2 = load_system_value which=subgroup_size")),
            "`u32`",
        ),
        (
            shader("fragment", "", "emit_mesh_tasks 1, 1, 1;unreachable"),
            "in the fragment stage",
        ),
        (
            shader(
                "fragment",
                "",
                &kept("i64x4 = load_system_value which=point_coord"),
            ),
            "`f32x2`",
        ),
        (shader("vertex", &outputs, ""), "the limit is 4096"),
        (
            semantic("vertex", "store_output 1.0, 0, io=attribute0"),
            "in the vertex stage",
        ),
        (
            semantic("vertex", "store_per_view_output 1.0, 0, 0, io=generic0"),
            "in the vertex stage",
        ),
        (
            semantic(
                "vertex",
                &kept("f32 = load_per_vertex_input 0, 0, io=generic0"),
            ),
            "in the vertex",
        ),
        (
            semantic("fragment", &kept("f32x2 = load_input 0, io=layer.z")),
            "component 2 of `layer`",
        ),
    ] {
        assert_names(compile(survives(&text)), cause, &text);
    }
}

#[test]
fn lowering_refuses_what_a_resource_cannot_do() {
    let sample = "%texel: f32x4 = tex_sample_lod %image, f32x2(0.0, 1.0), lod=0.0";
    let load = "%texel: f32x4 = image_load %image, i32x2(0i32, 1i32)";
    for (ty, access) in [
        ("sampled_image<subpass, f32>", sample),
        (
            "sampled_image<1d, f32>",
            "%texel: f32x4 = tex_gather %image, f32x2(0.0, 1.0), component=1",
        ),
        ("sampled_image<2d, f32, traits=storage>", sample),
        ("image<2d, u64, traits=storage>", load),
        (
            "image<cube, f32, traits=arrayed>",
            "%texel: u32 = image_size %image",
        ),
        ("image<subpass, f32>", "%texel: u32x2 = image_size %image"),
    ] {
        let text = compute(
            &format!("var uniform @image: {ty} [set=0, binding=0]"),
            &format!("%image: {ty} = load @image;{access};store_shared %texel, 0"),
        );
        assert_names(compile(survives(&text)), "this kind of image", &text);
    }
    let text = compute(
        "",
        "%old: u32x2 = shared_atomic 0, data=u32x2(1, 1), op=add",
    );
    assert_names(compile(survives(&text)), "atomic on this vector", &text);
    let text = compute("var ssbo @word: u32", "store @word, 1");
    assert_names(compile(survives(&text)), "without a binding", &text);
}

#[test]
fn lowering_stops_when_a_few_lines_become_millions() {
    let block = "struct $B [block] {;a: array<u32, 100000, stride=4> [offset=0];}";
    let buffers = format!("{block};var ssbo @a: $B [set=0, binding=0]");
    let loads: String = (0..1000)
        .map(|n| format!("%{n}: $B = load @a, access=volatile;"))
        .collect();
    let shader = Form::Text
        .read(compute(&buffers, &loads).as_bytes())
        .unwrap();
    assert_names(
        compile(shader),
        "once its arrays and structs are split",
        "many large loads",
    );
}

#[test]
fn a_declared_size_near_four_gigabytes_does_not_overflow() {
    for space in ["shared", "scratch", "payload"] {
        let storage = format!("storage {space}={}", u32::MAX);
        survives(&shader("vertex", &storage, ""));
        survives(&compute(
            &format!("{storage};var shared @a: u32"),
            "store @a, 1;%a: u32 = load @a, access=volatile",
        ));
    }
    let text = compute(&format!("storage shared={}", u32::MAX), "");
    assert_names(compile(survives(&text)), "shared memory", &text);
}

#[test]
fn a_type_or_a_string_is_no_value() {
    for (declarations, body, cause) in [
        ("", "%a: u32 = iadd 1, type(u32)", "not a value"),
        ("const @a: u32 = iadd 1, type(u32)", "", "not a value"),
        ("var private @a: u32 = type(u32)", "", "its initialiser"),
        ("var private @a: array<u32, type(u32)>", "", "length"),
    ] {
        let text = compute(declarations, body);
        assert_names(Form::Text.read(text.as_bytes()).map(drop), cause, &text);
    }
    // Binary IR gives a string a type of its own.
    let mut shader = survives(&compute("", ""));
    let name = shader.intern_name("text");
    shader.global(ir_core::Op::StringRef(name), ir_core::Type::U32, &[]);
    assert_names(
        shader.validate(),
        "do not suit it",
        "a string that is a number",
    );
}

#[test]
fn no_target_drops_an_extensions_built_in() {
    let text = shader(
        "vertex",
        "var output @mask: i32 [builtin=5253]",
        "store @mask, 1i32",
    );
    assert_names(compile(survives(&text)), "built-in number 5253", &text);
}

#[test]
fn these_go_all_the_way() {
    let geometry = "geometry [input_points, output_points, output_vertices(1)]";
    let early = "%id: u32 = load_system_value which=primitive_id;%first: bool = ieq %id, 0";
    for text in [
        shader(
            geometry,
            "",
            &format!("{early};if %first {{;return;}};emit_vertex"),
        ),
        shader(geometry, "", "loop {;}"),
        compute(
            "",
            "switch ^0 2 {;case 2:;fallthrough ^0;case :;store_shared 1, 0;case default:;}",
        ),
        "entry vertex \"a\\0name\" @main()\nfn @main() {\n}".to_owned(),
    ] {
        compile(survives(&text)).unwrap();
    }
}

#[test]
fn what_does_not_return_keeps_its_unreachable() {
    survives(&compute(
        "",
        "opaque \"TerminateRayKHR\" 4449 (), traits=no_return;unreachable",
    ));
}

#[test]
fn stored_barycentrics_have_no_form_in_spirv() {
    let body =
        "%a: f32x2 = load_barycentric mode=linear, place=pixel;store_output %a, 0, io=color0";
    let text = shader(
        "fragment",
        "io semantic;var output @color: f32x2 [location=0]",
        body,
    );
    let raised = ir_passes::io::raise_io_to_variables(&mut survives(&text));
    assert_names(
        raised.map(drop),
        "on the result of `load_barycentric`",
        &text,
    );
}
