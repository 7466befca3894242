//! The facade, called as an application calls it.

use slotwise::nak::{Key, Nak};
use slotwise::{Error, Form, Module, Options, Pipeline, Stamp, Strip};
use slotwise::{compiled_to_text, link, words_from_bytes};

fn example(name: &str) -> Vec<u32> {
    let path = format!("{}/../../examples/{name}.spv", env!("CARGO_MANIFEST_DIR"));
    words_from_bytes(&std::fs::read(path).unwrap()).unwrap()
}

#[test]
fn stages_come_back_in_the_order_that_they_were_given() {
    let vertex = example("lit.vert");
    let fragment = example("lit.frag");
    let forwards = link(&[&vertex, &fragment], &Options::default()).unwrap();
    let backwards = link(&[&fragment, &vertex], &Options::default()).unwrap();
    assert!(forwards.iter().eq(backwards.iter().rev()));
    assert!(forwards[0] != forwards[1]);
}

#[test]
fn an_error_says_which_stages_are_at_fault() {
    let vertex = example("lit.vert");
    let fragment = example("lit.frag");
    let unread = link(&[&vertex[..], &fragment[..99]], &Options::default()).unwrap_err();
    assert!(unread.stages() == [1], "{unread}");
    assert!(unread.to_string().starts_with("stage 2: "), "{unread}");

    let empty = Module::from_bytes(b"shader vertex\nfn @main() {\n}").unwrap();
    let empty = empty.to_words(&Options::default()).unwrap();
    let unmatched = link(&[&fragment, &empty], &Options::default()).unwrap_err();
    assert!(matches!(unmatched, Error::Link { .. }));
    assert!(unmatched.stages() == [1, 0]);
    assert!(
        unmatched
            .to_string()
            .contains("stage 1 reads `world_normal`"),
        "{unmatched}"
    );
}

#[test]
fn only_a_value_to_bake_needs_its_constant() {
    let stages = [example("lit.vert"), example("lit.frag")];
    let plain = link(&stages, &Options::default()).unwrap();
    assert_eq!(
        link(&stages, &Options::default().spec_default(77, 1)).unwrap(),
        plain
    );
    let error = link(&stages, &Options::default().specialize(77, 1)).unwrap_err();
    assert!(matches!(error, Error::UnknownConstant { constant, .. } if constant == "77"));
}

#[test]
fn unused_resources_can_go_while_stages_are_linked() {
    let options = Options::default().remove_unused(true);
    let words = |text: &str| {
        Module::from_bytes(text.as_bytes())
            .unwrap()
            .to_words(&options)
            .unwrap()
    };
    let vertex = words(
        "shader vertex
        spec @unused = 1 [spec_id=0]
        var uniform @a: sampler [set=0, binding=0]
        var uniform @b: sampler [set=0, binding=1]
        var output @out: f32 [location=0]
        fn @main() {
          store @out, 1.0
        }",
    );
    let fragment = words("shader fragment\nvar input @in: f32 [location=0]\nfn @main() {\n}");
    let linked = link(&[vertex, fragment], &options).unwrap();
    let vertex = Module::from_words(&linked[0]).unwrap();
    assert_eq!(vertex.shader().variables().count(), 0);
}

fn stamps(file: impl AsRef<[u8]>) -> Vec<Stamp> {
    Stamp::find_in(file.as_ref()).collect()
}

fn lit_pipeline() -> Pipeline {
    Pipeline::from_words(&[example("lit.frag"), example("lit.vert")]).unwrap()
}

#[test]
fn linked_neighbours_share_a_stamp_in_any_form_and_when_stripped() {
    let options = Options::default().strip(Strip::Debug);
    let linked = lit_pipeline().link(&options, &mut ()).unwrap();
    let forms = [Form::Text, Form::Spirv];
    let files = linked.to_bytes(|index| forms[index], &options).unwrap();
    let text = str::from_utf8(&files[0]).unwrap();
    assert!(text.contains("entry vertex"), "{text}");
    assert!(!text.contains("world_normal"), "{text}");
    assert_eq!(stamps(&files[0]).len(), 1);
    assert_eq!(stamps(&files[0]), stamps(&files[1]));
}

#[test]
fn compiled_stages_have_a_stamp_only_if_they_were_linked() {
    for (separate, expected) in [(false, 1), (true, 0)] {
        let options = Options::default().separate(separate);
        let compiled = lit_pipeline().compile::<Nak>(&Key::default(), &options, &mut ());
        let texts = compiled_to_text(&compiled.unwrap());
        assert_eq!(stamps(&texts[0]).len(), expected);
        assert_eq!(stamps(&texts[0]), stamps(&texts[1]));
    }
}

#[test]
fn a_mistake_in_a_list_of_flags_says_which_and_why() {
    for (flags, position, message) in [
        (&["-O", "--fast"][..], 1, "`--fast` is not a flag"),
        (&["--exact=1"], 0, "takes no value"),
        (&["--exact", "--spec"], 1, "needs a value"),
        (&["--target-env", "metal"], 0, "cannot take `metal`"),
        (&["--spec A=1"], 0, "more than one argument"),
        (
            &["--remove-unused", "--preserve-bindings"],
            1,
            "cannot go with",
        ),
    ] {
        let error = slotwise::Options::default().with_flags(flags).unwrap_err();
        assert_eq!(error.position, position, "{error}");
        assert!(error.to_string().contains(message), "{error}");
    }
}

/// The words of a variant of `module`, and whether any pass ran for it.
fn variant_of(module: &Module, options: &Options) -> (Vec<u32>, bool) {
    struct SawPass(bool);
    impl ir_builder::Observer for SawPass {
        fn before_pass(&mut self, _: &str, _: &ir_core::Shader) {
            self.0 = true;
        }
    }
    let mut saw_pass = SawPass(false);
    let mut variant = module.clone();
    variant.specialize(options).unwrap();
    variant.optimize(options, &mut saw_pass);
    (variant.to_words(options).unwrap(), saw_pass.0)
}

#[test]
fn a_prepared_module_is_optimised_again_only_if_something_changed() {
    let plain = Options::default();
    let mut blur = Module::from_words(&example("blur.comp")).unwrap();
    let (optimised, _) = variant_of(&blur, &plain);
    blur.prepare_for_variants(&plain);
    assert!(variant_of(&blur, &plain) == (optimised, false));

    for options in [
        Options::default().specialize("RADIUS", 1),
        Options::default().freeze_specs(true),
        Options::default().tune(slotwise::Tuning::Nvidia),
    ] {
        assert!(variant_of(&blur, &options).1, "{options:?}");
    }
    blur.shader_mut();
    assert!(variant_of(&blur, &plain).1);
}
