//! Shapes that build one long array with inserts, in text IR.
//!
//! glslang stores to an element, and never inserts one. Tools that have already turned variables into
//! values do.

use crate::shapes::each;

/// A shader whose `body` makes `%result` from `%x`.
fn shader(body: &[String]) -> String {
    format!(
        "struct $Data [block] {{
          v: array<u32, 1024, stride=4> [offset=0]
        }}
        var ssbo @data: $Data [set=0, binding=0]
        shader compute [local_size(1, 1, 1)]
        fn @main() {{
          %v: ptr<ssbo, array<u32, 1024, stride=4>> = member @data, 0
          %first: ptr<ssbo, u32> = element %v, 0
          %x: u32 = load %first
          {}
          store %first, %result
        }}",
        body.join("\n")
    )
}

/// Code that makes `%result` from each of the `n` elements of `array`.
fn digest(array: &str, n: u64) -> String {
    let step = |i| {
        format!(
            "%part{i}: u32 = extract {array}, {i}
            %scaled{i}: u32 = imul %sum{i}, 31
            %sum{}: u32 = iadd %scaled{i}, %part{i}",
            i + 1
        )
    };
    format!(
        "%sum0: u32 = iadd %x, 1\n{}%result: u32 = iadd %sum{n}, %x",
        each(n, step)
    )
}

/// An insert for each element. The array is then stored, so that data can index it.
pub(crate) fn insert_chain(n: u64) -> String {
    let ty = format!("array<u32, {n}>");
    let insert = |i| {
        format!(
            "%e{i}: u32 = imul %x, {}\n%a{}: {ty} = insert %a{i}, %e{i}, {i}",
            2 * i + 3,
            i + 1
        )
    };
    let read = format!(
        "%local: ptr<function, {ty}> = local
        store %local, %a{n}
        %index: u32 = umod %x, {n}
        %at: ptr<function, u32> = element %local, %index
        %result: u32 = load %at"
    );
    shader(&[
        format!("%a0: {ty} = insert undef({ty}), %x, 0"),
        each(n, insert),
        read,
    ])
}

/// Ifs in a row, each of which passes the array on with one element changed or not.
pub(crate) fn inserts_in_ifs(n: u64) -> String {
    let ty = format!("array<u32, {n}>");
    let branch = |i| {
        format!(
            "%bit{i}: u32 = iand %x, {}
            %c{i}: bool = ine %bit{i}, 0
            %a{}: {ty} = if %c{i} {{
              %changed{i}: {ty} = insert %a{i}, %bit{i}, {i}
              yield %changed{i}
            }} else {{
              yield %a{i}
            }}",
            i + 1,
            i + 1
        )
    };
    let start = format!("%a0: {ty} = insert null({ty}), %x, 0");
    shader(&[start, each(n, branch), digest(&format!("%a{n}"), n)])
}

/// A loop that carries the array, and makes each element from the next.
pub(crate) fn inserts_in_loop(n: u64) -> String {
    let ty = format!("array<u32, {n}>");
    let update = |i| {
        format!(
            "%next{i}: u32 = extract %a0, {}
            %e{i}: u32 = iadd %next{i}, {i}
            %a{}: {ty} = insert %a{i}, %e{i}, {i}",
            (i + 1) % n,
            i + 1
        )
    };
    let looped = format!(
        "%trips: u32 = iand %x, 1
        %last: {ty} = loop ^0 (%i: u32 = 0, %a0: {ty} = null({ty})) {{
          %done: bool = ugt %i, %trips
          if %done {{
            break ^0, %a0
          }}
          {}
          yield %a{n}
        }} continue (%carried: {ty}) {{
          %more: u32 = iadd %i, 1
          yield %more, %carried
        }}",
        each(n, update)
    );
    shader(&[looped, digest("%last", n)])
}
