//! The binary form.

use ir_core::binary::{ReadError, read, write};
use pretty_assertions::assert_eq;

const TEXT: &str = include_str!("samples/version-1.sir");
const BYTES: &[u8] = include_bytes!("samples/version-1.sirb");

#[test]
fn version_1_opens_whole() {
    assert_eq!(read(BYTES, &[]).unwrap().to_string(), TEXT);
}

#[test]
fn what_is_written_reads_back() {
    let bytes = write(&ir_core::text::parse(TEXT, &[]).unwrap());
    assert_eq!(read(&bytes, &[]).unwrap().to_string(), TEXT);
}

#[test]
fn a_later_version_and_every_cut_are_refused() {
    assert_eq!(
        read(b"SWIR\x03\0\0\0", &[]).unwrap_err(),
        ReadError::Version(3)
    );
    assert!((0..BYTES.len()).all(|length| read(&BYTES[..length], &[]).is_err()));
}

#[test]
fn a_changed_byte_is_refused_or_gives_a_sound_shader() {
    for (at, flip) in (0..BYTES.len()).flat_map(|at| [(at, 1), (at, 6)]) {
        let mut bytes = BYTES.to_vec();
        bytes[at] ^= flip;
        if let Ok(shader) = read(&bytes, &[]) {
            assert!(read(&write(&shader), &[]).is_ok(), "byte {at}");
        }
    }
}

#[test]
fn an_error_names_the_byte_or_the_record() {
    let error = |bytes: &[u8]| read(bytes, &[]).unwrap_err().to_string();
    let longer = format!("byte {}: more follows", BYTES.len());
    assert!(error(&[BYTES, &[0]].concat()).contains(&longer));

    let mut shader = ir_core::text::parse("fn @main() {\nnop\nreturn\n}", &[]).unwrap();
    let main = shader.functions().next().unwrap();
    shader[main].result = ir_core::Type::U32;
    assert!(error(&write(&shader)).starts_with("function 0, step 1: `return()"));
}
