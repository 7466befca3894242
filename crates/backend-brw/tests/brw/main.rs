//! The backend from outside: maps, limits, and results on the hardware model.

mod examples;
mod limits;
mod model;
mod stages;

use backend_brw::{Backend, Brw, BrwModel, Compiled, Key, Layout, Options, PipelineKey, compile};
use ir_core::Shader;
use ir_core::intrinsic::Intrinsic;
use ir_exec::{Pipeline, Verdict, compare};

fn shaders(texts: &[&str]) -> Vec<Shader> {
    let parsed = texts.iter().map(|text| ir_core::text::parse(text, &[]).unwrap());
    parsed.inspect(|shader| shader.validate().unwrap()).collect()
}

fn key(settings: &[&str]) -> Key {
    let mut key = Key::default();
    settings.iter().for_each(|setting| key.set(setting).unwrap());
    key
}

fn judge(source: &[Shader], compiled: &Compiled<Layout>, key: &Key) -> Verdict {
    let (mut options, assumed) = (ir_exec::Options::default(), Brw::assumptions(key));
    (options.subgroup_size, options.offset_steps) = (assumed.subgroup_size, assumed.offset_steps);
    options.seeds = 3;
    let model = BrwModel::new(&compiled.layout);
    compare(&Pipeline::new(source), &Pipeline::new(&compiled.stages).with_model(model), &options)
}

/// The linked and the separate pipeline, both of which give the source's results on the model.
#[track_caller]
fn verified(source: &[Shader], key: &Key) -> [Compiled<Layout>; 2] {
    [false, true].map(|separate| {
        let options = Options::default().with_separate(separate);
        let compiled = compile(source.to_vec(), key, &options, &mut ()).unwrap();
        let listing = compiled.stages.iter().inspect(|stage| stage.validate().unwrap());
        let listing: String = listing.map(Shader::to_string).collect();
        let verdict = judge(source, &compiled, key);
        assert!(
            matches!(verdict, Verdict::Same { .. }),
            "{verdict:?}\n{}{listing}",
            compiled.layout
        );
        compiled
    })
}

fn each<I: Intrinsic>(shader: &Shader) -> impl Iterator<Item = I> {
    shader.all_insts().filter_map(|inst| shader.intrinsic(inst))
}

/// A vertex shader and a fragment shader that pass a vec4 at each of these locations.
fn wide_pair(locations: std::ops::Range<u32>) -> [String; 2] {
    let lines = |line: &dyn Fn(u32) -> String| locations.clone().map(line).collect::<String>();
    let names = lines(&|at| format!(", @v{at}"));
    let declare = |mode| lines(&|at| format!("var {mode} @v{at}: f32x4 [location={at}]\n"));
    let stores = lines(&|at| {
        format!(
            "%x{at}: f32x4 = fmul %a, f32x4({at}.5, 1.{at}1, 2.{at}1, 3.{at}1)\n%y{at}: f32x4 = fsin %x{at}\nstore @v{at}, %y{at}\n"
        )
    });
    let sums = lines(&|at| {
        format!("%l{at}: f32x4 = load @v{at}\n%s{}: f32x4 = fmax %s{at}, %l{at}\n", at + 1)
    });
    [
        format!(
            "var input @a: f32x4 [location=0]\nvar output @p: f32x4 [builtin=position]\n{}entry vertex \"main\" @main(@a, @p{names})\n\
             fn @main() {{\n%a: f32x4 = load @a\nstore @p, %a\n{stores}}}",
            declare("output")
        ),
        format!(
            "var output @c: f32x4 [location=0]\n{}entry fragment \"main\" @main(@c{names}) [origin_upper_left]\n\
             fn @main() {{\n%s{first}: f32x4 = load @v{first}\n{sums}store @c, %s{}\n}}",
            declare("input"),
            locations.end,
            first = locations.start
        ),
    ]
}
