//! The shapes, in GLSL where it can express them.
//!
//! Each is a compute shader of one invocation over 1,024 words. It ends whatever they hold, and
//! uses only integers, so results compare exactly.

use std::collections::BTreeMap;

use crate::inserts::{insert_chain, inserts_in_ifs, inserts_in_loop};

/// What a shape is written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    /// GLSL, for glslang.
    Glsl,
    /// Text IR.
    Ir,
}

/// A family of shaders that grow with a number.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    /// Its name, in snake case.
    pub name: &'static str,
    /// The size at which it is about as large as a large real shader.
    pub usual: u64,
    /// The language of its source.
    pub language: Language,
    /// Its source, at a size.
    pub source: fn(u64) -> String,
}

macro_rules! shapes {
    ($($language:ident { $($name:ident: $usual:literal,)* })*) => {
        /// Every shape.
        pub const SHAPES: &[Shape] = &[$($(Shape {
            name: stringify!($name),
            usual: $usual,
            language: Language::$language,
            source: $name,
        },)*)*];
    };
}

shapes! {
    Glsl {
        straight: 2000,
        if_chain: 200,
        live_locals: 200,
        nested_ifs: 75,
        nested_loops: 50,
        switch: 500,
        many_functions: 300,
        early_returns: 50,
        call_chain: 500,
        call_tree: 100,
        local_array: 1000,
        const_table: 2000,
        struct_copy: 30,
        buffer_traffic: 500,
        uber: 100,
        unroll_bomb: 256,
        switch_locals: 1000,
    }
    Ir {
        insert_chain: 1000,
        inserts_in_ifs: 500,
        inserts_in_loop: 500,
    }
}

/// Knuth's constant for multiplicative hashing, which spreads small numbers over all 32 bits.
const SPREAD: u64 = 2_654_435_761;

/// An odd literal, different for each `i`, so that no two statements are the same.
fn key(i: u64) -> String {
    format!("{}u", (2 * i + 1).wrapping_mul(SPREAD) as u32)
}

/// A statement that changes `x` and loses none of its bits.
fn stir(i: u64) -> String {
    format!("x = (x ^ (x >> 15)) * {};", key(i))
}

/// A line for each number below `count`.
pub(crate) fn each(count: u64, line: impl Fn(u64) -> String) -> String {
    (0..count).map(|i| line(i) + "\n").collect()
}

/// A shader in which `body` updates `x` and `y`, which come from the buffer `v` and go back to it.
fn shader(declarations: &str, body: &[String]) -> String {
    format!(
        "#version 450
        #extension GL_EXT_control_flow_attributes : require
        layout(local_size_x = 1) in;
        layout(std430, set = 0, binding = 0) buffer Data {{ uint v[1024]; }};
        {declarations}
        void main() {{
        uint x = v[0], y = v[1];
        {}
        v[0] = x; v[1] = y;
        }}",
        body.join("\n")
    )
}

/// One block of steps, each using the one before.
fn straight(n: u64) -> String {
    shader("", &[each(n, |i| stir(i) + "y += x;")])
}

/// Ifs in a row that update 32 variables.
fn if_chain(n: u64) -> String {
    let branch = |i| {
        let test = i % 32;
        let yes = (i + 1) % 32;
        let no = (i * 7 + 3) % 32;
        format!(
            "if (a{test} > {}) {{ a{yes} += x; {} }} else {{ a{no} ^= x; }}",
            key(i),
            stir(i)
        )
    };
    let first = each(32, |i| format!("uint a{i} = v[{}];", i + 2));
    shader(
        "",
        &[
            first,
            each(n, branch),
            each(32, |i| format!("v[{}] = a{i};", i + 2)),
        ],
    )
}

/// Locals that are all live across as many branches.
fn live_locals(n: u64) -> String {
    let first = each(n, |i| format!("uint a{i} = y * {};", key(i)));
    let branches = each(n, |i| {
        format!("if (x > {}) {{ a{i} ^= x; }} x += a{};", key(i), i / 2)
    });
    shader(
        "",
        &[first, branches, each(n, |i| format!("y = y * 31u + a{i};"))],
    )
}

/// Ifs within ifs. About half of all inputs reach the innermost.
fn nested_ifs(n: u64) -> String {
    let open = each(n, |i| {
        format!("if (x > {}u) {{ {} y += x;", (1 << 31) / n, stir(i))
    });
    shader(
        "",
        &[
            open,
            each(n, |i| format!("}} else {{ y ^= {}; }} x += y;", key(i))),
        ],
    )
}

/// Loops within loops. Each runs once, or twice while the fuel lasts.
fn nested_loops(n: u64) -> String {
    let open = |i| {
        format!(
            "for (uint i{i} = 0u; i{i} <= min(fuel, 1u); i{i}++) {{ fuel -= i{i}; {}",
            stir(i)
        )
    };
    shader(
        "",
        &[
            "uint fuel = y & 7u;".into(),
            each(n, open),
            each(n, |_| "y += x; }".into()),
        ],
    )
}

/// One switch in an interpreter's loop. Every eighth case falls through.
fn switch(n: u64) -> String {
    let open = "for (uint pc = 0u; pc < 64u + (v[2] & 63u); pc++)";
    let end = |i| if i % 8 == 0 { "" } else { "break;" };
    let cases = each(n, |i| format!("case {i}u: {} y += x; {}", stir(i), end(i)));
    shader(
        "",
        &[format!(
            "{open} switch (v[pc] % {}u) {{ {cases} default: y ^= x; }}",
            n + 1
        )],
    )
}

/// A switch in a loop, with a local for each case, all of them live throughout. As values, each
/// local would need an argument on the jump out of each case.
fn switch_locals(n: u64) -> String {
    let first = each(n, |i| format!("uint a{i} = y * {};", key(i)));
    let end = |i| if i % 8 == 0 { "" } else { "break;" };
    let cases = each(n, |i| {
        format!("case {i}u: a{i} ^= x; x += a{}; {}", i / 2, end(i))
    });
    let open = "for (uint pc = 0u; pc < 64u + (v[2] & 63u); pc++)";
    let interpreter = format!(
        "{open} switch ((x ^ v[pc]) % {}u) {{ {cases} default: y ^= x; }}",
        n + 1
    );
    shader(
        "",
        &[
            first,
            interpreter,
            each(n, |i| format!("y = y * 31u + a{i};")),
        ],
    )
}

/// Small functions, each called once.
fn many_functions(n: u64) -> String {
    let functions = each(n, |i| {
        format!("uint f{i}(uint x) {{ {} return x; }}", stir(i))
    });
    shader(&functions, &[each(n, |i| format!("y += f{i}(x + y);"))])
}

/// A function with early returns, one from inside a loop, called from many places.
fn early_returns(n: u64) -> String {
    let function = format!(
        "uint f(uint x, uint y) {{
            if (x < y / 2u) return y;
            for (uint i = 0u; i < (y & 3u); i++) {{ {} if (x < y) return x + i; }}
            return x ^ y;
        }}",
        stir(0)
    );
    shader(
        &function,
        &[each(n, |i| format!("x += f(x, y ^ {});", key(i)))],
    )
}

/// Calls within calls.
fn call_chain(n: u64) -> String {
    let link = |i| {
        format!(
            "uint f{}(uint x) {{ {} return f{i}(x) + x; }}",
            i + 1,
            stir(i)
        )
    };
    let functions = format!("uint f0(uint x) {{ return x; }}\n{}", each(n, link));
    shader(&functions, &[format!("y += f{n}(x);")])
}

/// Functions that each call one of two smaller ones. Inlining all gives `n` leaves, although the
/// source, and any one run, has only about log `n` calls.
fn call_tree(n: u64) -> String {
    let mut functions =
        BTreeMap::from([(1, format!("uint f1(uint x) {{ {} return x; }}", stir(0)))]);
    let mut wanted = vec![n];
    while let Some(leaves) = wanted.pop() {
        let left = leaves / 2;
        let right = leaves - left;
        functions.entry(leaves).or_insert_with(|| {
            wanted.extend([left, right]);
            let choice = format!("if (int(x) < 0) x += f{left}(x); else x ^= f{right}(~x);");
            format!(
                "uint f{leaves}(uint x) {{ {} {choice} return x; }}",
                stir(leaves)
            )
        });
    }
    shader(
        &functions.into_values().collect::<String>(),
        &[format!("y += f{n}(x);")],
    )
}

/// A local array, indexed by constants and, every eighth time, by data.
fn local_array(n: u64) -> String {
    let by_data = |i| {
        if i % 8 == 0 {
            format!("a[x % {n}u] ^= x;")
        } else {
            String::new()
        }
    };
    let fill = each(n, |i| format!("a[{i}] = y * {};", key(i)));
    let sum = each(n, |i| format!("x = x * 31u + a[{i}]; {}", by_data(i)));
    shader("", &[format!("uint a[{n}];"), fill, sum])
}

/// A constant table of vectors, indexed by data in two places.
fn const_table(n: u64) -> String {
    let row = |i: u64| format!("uvec4({})", [0, 1, 2, 3].map(|c| key(4 * i + c)).join(", "));
    let rows = (0..n).map(row).collect::<Vec<_>>().join(",\n");
    let reads = format!("y ^= table[x % {n}u][y & 3u]; x += table[y % {n}u][x & 3u];");
    shader(
        &format!("const uvec4 table[{n}] = uvec4[]({rows});"),
        &[reads],
    )
}

/// A struct whose members have 32 scalars each, nested three deep, passed and returned by value.
fn struct_copy(n: u64) -> String {
    let members = each(n, |i| format!("Part m{i};"));
    let last = n - 1;
    let middle = n / 2;
    let declarations = format!(
        "struct Leaf {{ uint a; uvec3 b; uint c[4]; }};
        struct Part {{ Leaf first; Leaf rest[3]; }};
        struct Big {{ {members} }};
        Part part(uint x) {{
            Leaf l = Leaf(x, uvec3(x), uint[](x, ~x, x >> 1, x * x));
            return Part(l, Leaf[](l, l, l));
        }}
        Big edit(Big s, uint x) {{
            s.m0.first.a += x; s.m{last}.rest = s.m{middle}.rest; return s;
        }}"
    );
    let fill = each(n, |i| format!("a.m{i} = part(x ^ {});", key(i)));
    let copies = "Big b = edit(a, x); if (x < y) a = edit(b, y); b = edit(a, x + y);";
    let sum = |i| {
        format!(
            "y = y * 31u + b.m{i}.first.a + b.m{i}.rest[{}].c[x & 3u];",
            i % 3
        )
    };
    shader(
        &declarations,
        &["Big a;".into(), fill, copies.into(), each(n, sum)],
    )
}

/// Buffer updates in a row, at constant and computed addresses that may alias.
fn buffer_traffic(n: u64) -> String {
    let update = |i| {
        let read = i * 7 % 1024;
        let written = i * 13 % 1024;
        format!(
            "x += v[{read}]; v[(y + {i}u) & 1023u] ^= x; v[{written}] = x + {};",
            key(i)
        )
    };
    shader("", &[each(n, update)])
}

/// Specialisation constants, each choosing a feature and how many times it runs.
fn uber(n: u64) -> String {
    let constant = |i| {
        format!(
            "layout(constant_id = {i}) const uint c{i} = {}u;",
            (i + 1) % 3
        )
    };
    let feature = |i| {
        let repeats = format!("for (uint i = 0u; i < (c{i} & 3u); i++) {{ {} }}", stir(i));
        format!("if (c{i} != 0u) {{ {repeats} }} else {{ y += x; }}")
    };
    shader(&each(n, constant), &[each(n, feature)])
}

/// Nested loops that are marked for unrolling. About log `n` loops run about `n` times in all.
fn unroll_bomb(n: u64) -> String {
    // Each inner loop runs four times, and the outermost makes up the rest.
    let inner = u64::from(n.ilog2().saturating_sub(2) / 2);
    let trips = |i| {
        if i == 0 {
            (n + (1 << (2 * inner)) / 2) >> (2 * inner)
        } else {
            4
        }
    };
    let open = |i| {
        format!(
            "[[unroll]] for (int i{i} = 0; i{i} < {}; i{i}++) {{",
            trips(i)
        )
    };
    let close = |i| format!("y += x + uint(i{}); }}", inner - i);
    shader(
        "",
        &[each(inner + 1, open), stir(0), each(inner + 1, close)],
    )
}
