//! Random programs are valid, and survive both stored forms.

use ir_core::{binary, text};

#[test]
fn random_programs_survive_the_text_and_binary_forms() {
    for (name, stages) in crate::programs(30) {
        for shader in stages {
            let printed = shader.to_string();
            if let Err(error) = shader.validate() {
                panic!("{name}: {error}\n{printed}");
            }
            let from_text = text::parse(&printed, &[]).unwrap();
            assert_eq!(from_text.to_string(), printed, "{name}");
            let from_binary = binary::read(&binary::write(&shader), &[]).unwrap();
            assert_eq!(from_binary.to_string(), printed, "{name}");
        }
    }
}
