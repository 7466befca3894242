//! The backend from outside: layouts, limits and results on the hardware model.

mod driver;
mod errors;
mod examples;
mod model;
mod preconditions;
mod stages;

type Case = trial::Case<backend_brw::Brw>;

/// A vertex shader and a fragment shader that pass a vec4 at each of these locations.
fn wide_pair(locations: std::ops::Range<u32>) -> [String; 2] {
    let mut names = String::new();
    let mut declarations = String::new();
    let mut stores = String::new();
    let mut maxima = String::new();
    for n in locations.clone() {
        let next = n + 1;
        names += &format!(", @v{n}");
        declarations += &format!("var output @v{n}: f32x4 [location={n}]\n");
        // Each value is different and not linear, so that linking keeps them all.
        stores += &format!("%x{n}: f32x4 = fmul %a, f32x4({n}.5, 1.{n}1, 2.{n}1, 3.{n}1)\n");
        stores += &format!("%y{n}: f32x4 = fsin %x{n}\nstore @v{n}, %y{n}\n");
        maxima += &format!("%l{n}: f32x4 = load @v{n}\n%s{next}: f32x4 = fmax %s{n}, %l{n}\n");
    }
    [
        format!(
            "var input @a: f32x4 [location=0]\nvar output @p: f32x4 [builtin=position]\n{}entry vertex \"main\" @main(@a, @p{names})\n\
             fn @main() {{\n%a: f32x4 = load @a\nstore @p, %a\n{stores}}}",
            declarations
        ),
        format!(
            "var output @c: f32x4 [location=0]\n{}entry fragment \"main\" @main(@c{names}) [origin_upper_left]\n\
             fn @main() {{\n%s{first}: f32x4 = load @v{first}\n{maxima}store @c, %s{}\n}}",
            declarations.replace("output", "input"),
            locations.end,
            first = locations.start
        ),
    ]
}
