//! Random programs are valid, and survive both stored forms.

#[test]
fn random_programs_survive_the_text_and_binary_forms() {
    for seed in crate::seeds(30) {
        for shader in generator::pipeline(seed)
            .into_iter()
            .chain([generator::compute(seed)])
        {
            let text = shader.to_string();
            shader
                .validate()
                .unwrap_or_else(|error| panic!("seed {seed}: {error}\n{text}"));
            assert_eq!(
                ir_core::text::parse(&text, &[]).unwrap().to_string(),
                text,
                "seed {seed}"
            );
            assert_eq!(
                ir_core::binary::read(&ir_core::binary::write(&shader), &[])
                    .unwrap()
                    .to_string(),
                text,
                "seed {seed}"
            );
        }
    }
}
