//! The backend from outside: layouts, limits and results on the hardware model.

mod errors;
mod examples;
mod model;
mod stages;

type Case = trial::Case<backend_brw::Brw>;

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
        format!(
            "%l{at}: f32x4 = load @v{at}\n%s{}: f32x4 = fmax %s{at}, %l{at}\n",
            at + 1
        )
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
