//! A program that carries the shaders that its build script linked.

const VERTEX: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/lit.vert.spv"));
const FRAGMENT: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/lit.frag.spv"));

fn main() {
    println!(
        "a vertex shader of {} bytes, and a fragment shader of {}",
        VERTEX.len(),
        FRAGMENT.len()
    );
}

#[test]
fn the_linked_shaders_are_smaller_spirv() {
    let originals: [&[u8]; 2] =
        [include_bytes!("../shaders/lit.vert.spv"), include_bytes!("../shaders/lit.frag.spv")];
    for (linked, original) in [VERTEX, FRAGMENT].into_iter().zip(originals) {
        assert!(linked.starts_with(&original[..8]) && linked.len() < original.len());
    }
}
