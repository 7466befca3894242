//! Canonical ids.

use crate::written::{compute, parse};

#[test]
fn renumbering_leaves_literals_alone() {
    // The operands of a wide switch and of a constant expression are not where the grammar says.
    let declarations = "spec @N = 3 [spec_id=0]
                        const @pair: u32x2 = construct @N, 2
                        const @first: u32 = extract @pair, 1";
    let body = "%wide: u64 = u2u %x
                switch %wide {
                  case 1, 4294967298:
                    store %out, @first
                  case default:
                    store %out, 2
                }";
    let counted = ir_spirv::write(&parse(&compute(declarations, body))).unwrap();
    let mut canonical = counted.clone();
    ir_spirv::canonicalize_ids(&mut canonical);
    assert_ne!(canonical, counted);
    let read = |words| ir_spirv::read_words(words).unwrap().shader.to_string();
    assert_eq!(read(&canonical), read(&counted));
}
