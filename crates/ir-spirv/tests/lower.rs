//! The values that lowered instructions compute, against their definitions in the extensions.

use ir_builder::{Rewrite, fold, rewrite_each};
use ir_core::intrinsics::LoadParam;
use ir_core::{Op, Shader, Values};
use ir_exec::{Options, Pipeline, Verdict, compare};
use spirv::{Decoration, FPEncoding, FPRoundingMode, Op as Spv};

/// A function of `%x` and `%y` that ends with `body`, lowered.
struct Lowered(Shader);

impl Lowered {
    fn new(declarations: &str, argument: &str, result: &str, body: &str) -> Self {
        let text = format!(
            "{declarations}\nfn @f(x: {argument}, y: {argument}): {result} {{\n\
             %x: {argument} = load_param index=0\n%y: {argument} = load_param index=1\n{body}\nreturn %r\n}}"
        );
        let mut shader =
            ir_core::text::parse(&text, &[]).unwrap_or_else(|error| panic!("{error}\n{text}"));
        ir_spirv::lower_opaque(&mut shader).unwrap();
        Self(shader)
    }

    /// The bits of the result, found by folding.
    fn call(&self, arguments: [u64; 2]) -> u64 {
        let mut shader = self.0.clone();
        rewrite_each(&mut shader, |b, inst| {
            let op = b.op(inst);
            let ty = b.ty(inst);
            let srcs: Values = b.srcs(inst).collect();
            match b.intrinsic(inst) {
                Some(LoadParam { index }) => {
                    Rewrite::Value(b.splat_constant(ty, arguments[index as usize]))
                }
                None => fold(b, op, ty, &srcs).map_or(Rewrite::Keep, Rewrite::Value),
            }
        });
        let exit = shader
            .all_insts()
            .find(|&inst| shader.op(inst) == Op::Return)
            .unwrap();
        shader
            .const_bits(shader.src(exit, 0))
            .unwrap_or_else(|| panic!("{shader}"))
    }
}

struct Format {
    encoding: FPEncoding,
    bits: u32,
    mantissa_bits: u32,
    largest: u64,
}

const FORMATS: [Format; 3] = [
    Format {
        encoding: FPEncoding::BFloat16KHR,
        bits: 16,
        mantissa_bits: 7,
        largest: 0x7f7f,
    },
    Format {
        encoding: FPEncoding::Float8E4M3EXT,
        bits: 8,
        mantissa_bits: 3,
        largest: 0x7e,
    },
    Format {
        encoding: FPEncoding::Float8E5M2EXT,
        bits: 8,
        mantissa_bits: 2,
        largest: 0x7b,
    },
];

impl Format {
    fn sign(&self) -> u64 {
        1 << (self.bits - 1)
    }

    /// The value of a code without a sign, as if no exponent were reserved.
    fn magnitude(&self, code: u64) -> f64 {
        let exponent_bits = self.bits - 1 - self.mantissa_bits;
        let bias = (1 << (exponent_bits - 1)) - 1;
        let exponent = (code >> self.mantissa_bits) as i32;
        let fraction = (code as f64 / f64::from(1 << self.mantissa_bits)).fract();
        match exponent {
            0 => fraction * 2f64.powi(1 - bias),
            _ => (1.0 + fraction) * 2f64.powi(exponent - bias),
        }
    }

    /// Every finite code of an 8-bit format, and a spread of the others that has both ends.
    fn codes(&self) -> impl Iterator<Item = u64> {
        (0..=self.largest)
            .filter(|&code| code < 0x100 || code % 127 == 0 || code + 2 > self.largest)
    }

    fn declaration(&self) -> String {
        format!(
            "const @t: void = opaque \"TypeFloat\" 22 (#{}, #{})",
            self.bits, self.encoding as u32
        )
    }

    fn encoder(&self, notes: &str) -> impl Fn(f32) -> u64 + use<> {
        let result = format!("u{}", self.bits);
        let body = format!(
            "%s: opaque<@t> = opaque \"FConvert\" 115 (%x{notes})\n%r: {result} = opaque \"Bitcast\" 124 (%s)"
        );
        let lowered = Lowered::new(&self.declaration(), "f32", &result, &body);
        move |value| lowered.call([value.to_bits().into(), 0])
    }
}

#[test]
fn a_small_float_widens_to_its_exact_value() {
    for format in FORMATS {
        let body =
            "%s: opaque<@t> = opaque \"Bitcast\" 124 (%x)\n%r: f32 = opaque \"FConvert\" 115 (%s)";
        let lowered = Lowered::new(
            &format.declaration(),
            &format!("u{}", format.bits),
            "f32",
            body,
        );
        let decode = |code| f32::from_bits(lowered.call([code, 0]) as u32);
        for code in format.codes() {
            let expected = format.magnitude(code) as f32;
            assert_eq!(decode(code).to_bits(), expected.to_bits());
            assert_eq!(
                decode(code | format.sign()).to_bits(),
                (-expected).to_bits()
            );
        }
        assert!(decode(format.sign() - 1).is_nan());
        let has_infinity = format.encoding != FPEncoding::Float8E4M3EXT;
        assert_eq!(decode(format.largest + 1) == f32::INFINITY, has_infinity);
    }
}

#[test]
fn a_float_narrows_to_the_nearest_with_ties_to_even_or_toward_zero() {
    for format in FORMATS {
        let nearest = format.encoder("");
        let toward_zero = format.encoder(&format!(
            ", note, #{}, #{}",
            Decoration::FPRoundingMode as u32,
            FPRoundingMode::RTZ as u32
        ));
        for code in format.codes() {
            let value = format.magnitude(code);
            let tie = value.midpoint(format.magnitude(code + 1)) as f32;
            assert_eq!(nearest(-value as f32), code | format.sign());
            assert_eq!(nearest(tie.next_down()), code);
            assert_eq!(nearest(tie), code.next_multiple_of(2));
            assert_eq!(nearest(tie.next_up()), code + 1);
            assert_eq!(toward_zero(tie.next_up()), code);
        }
        assert_eq!(nearest(f32::INFINITY), format.largest + 1);
        assert_eq!(nearest(f32::NAN), format.sign() - 1);
        assert_eq!(toward_zero(f32::MAX), format.largest);
    }
}

#[test]
fn a_saturating_conversion_stops_at_the_largest_value() {
    for format in &FORMATS[1..] {
        let saturating = format.encoder(&format!(
            ", note, #{}",
            Decoration::SaturatedToLargestFloat8NormalConversionEXT as u32
        ));
        assert_eq!(saturating(1e9), format.largest);
        assert_eq!(
            saturating(f32::NEG_INFINITY),
            format.largest | format.sign()
        );
        assert_eq!(saturating(f32::NAN), format.sign() - 1);
    }
}

#[test]
fn intel_integer_functions_are_exact_at_the_extremes() {
    const EDGES: [u32; 7] = [0, 1, 6, 0x1234_8001, 0x7fff_ffff, 0x8000_0000, u32::MAX];
    type Definition = fn(u32, u32) -> u32;
    let definitions: [(Spv, Definition); 14] = [
        (Spv::UCountLeadingZerosINTEL, |x, _| x.leading_zeros()),
        (Spv::UCountTrailingZerosINTEL, |x, _| x.trailing_zeros()),
        (Spv::AbsISubINTEL, |x, y| (x as i32).abs_diff(y as i32)),
        (Spv::AbsUSubINTEL, u32::abs_diff),
        (Spv::IAddSatINTEL, |x, y| {
            (x as i32).saturating_add(y as i32) as u32
        }),
        (Spv::UAddSatINTEL, u32::saturating_add),
        (Spv::ISubSatINTEL, |x, y| {
            (x as i32).saturating_sub(y as i32) as u32
        }),
        (Spv::USubSatINTEL, u32::saturating_sub),
        (Spv::IAverageINTEL, |x, y| {
            ((i64::from(x as i32) + i64::from(y as i32)) >> 1) as u32
        }),
        (Spv::UAverageINTEL, u32::midpoint),
        (Spv::IAverageRoundedINTEL, |x, y| {
            ((i64::from(x as i32) + i64::from(y as i32) + 1) >> 1) as u32
        }),
        (Spv::UAverageRoundedINTEL, |x, y| {
            (u64::from(x) + u64::from(y)).div_ceil(2) as u32
        }),
        (Spv::IMul32x16INTEL, |x, y| x.wrapping_mul(y as i16 as u32)),
        (Spv::UMul32x16INTEL, |x, y| x.wrapping_mul(y & 0xffff)),
    ];
    for (opcode, definition) in definitions {
        let name = format!("{opcode:?}");
        let operands = if name.contains("Count") {
            "%x"
        } else {
            "%x, %y"
        };
        let lowered = Lowered::new(
            "",
            "u32",
            "u32",
            &format!("%r: u32 = opaque \"{name}\" {} ({operands})", opcode as u32),
        );
        for (x, y) in EDGES.into_iter().flat_map(|x| EDGES.map(|y| (x, y))) {
            assert_eq!(
                lowered.call([x.into(), y.into()]),
                u64::from(definition(x, y)),
                "{name} {x:x} {y:x}"
            );
        }
    }
}

#[test]
fn a_direction_falls_on_the_face_and_the_place_that_vulkan_gives() {
    let cases = [
        ("4.0, 1.0, 2.0", [0.0, 0.25, 0.375]),
        ("-4.0, 1.0, 2.0", [1.0, 0.75, 0.375]),
        ("1.0, 4.0, 2.0", [2.0, 0.625, 0.75]),
        ("1.0, -4.0, 2.0", [3.0, 0.625, 0.25]),
        ("1.0, 2.0, 4.0", [4.0, 0.625, 0.25]),
        ("4.0, 2.0, -4.0", [5.0, 0.0, 0.25]),
    ];
    for (direction, expected) in cases {
        let operands = format!("(f32x3({direction})), set=\"SPV_AMD_gcn_shader\"");
        let coordinate = |index| {
            format!(
                "%c: f32x2 = opaque \"CubeFaceCoordAMD\" 2 {operands}\n%r: f32 = extract %c, {index}"
            )
        };
        let bodies = [
            format!("%r: f32 = opaque \"CubeFaceIndexAMD\" 1 {operands}"),
            coordinate(0),
            coordinate(1),
        ];
        let found = bodies
            .map(|body| f32::from_bits(Lowered::new("", "u32", "f32", &body).call([0, 0]) as u32));
        assert_eq!(found, expected, "{direction}");
    }
}

/// A workgroup that stores the `%r` which `body` makes of its `%index` and of a random `%x`.
fn workgroup(declarations: &str, body: &str) -> Shader {
    let text = format!(
        "shader compute [local_size(32, 1, 1)]\n{declarations}\nfn @main() {{\n\
         %index: u32 = load_system_value which=subgroup_invocation\n%at: u32 = imul %index, 4\n\
         %x: u32 = load_ssbo 0, %at\n{body}\nstore_ssbo %r, 1, %at\n}}"
    );
    ir_core::text::parse(&text, &[]).unwrap_or_else(|error| panic!("{error}\n{text}"))
}

#[test]
fn an_extension_gives_what_core_operations_do() {
    let ballot = |call: &str| format!("%r: u32 = opaque {call}, set=\"SPV_AMD_shader_ballot\"");
    let long_vectors = "const @bytes: void = opaque \"TypeVector\" 23 (type(u8), #8)\n\
                        const @bools: void = opaque \"TypeVector\" 23 (type(bool), #8)";
    let bytes = "%w: u64 = u2u %x\n%v: opaque<@bytes> = opaque \"Bitcast\" 124 (%w)";
    let pairs = [
        (
            ballot("\"SwizzleInvocationsAMD\" 1 (%x, u32x4(2, 3, 0, 1))"),
            "%r: u32 = quad_swap %x, direction=vertical",
        ),
        (
            ballot("\"SwizzleInvocationsMaskedAMD\" 2 (%x, u32x3(28, 1, 16))"),
            "%a: u32 = iand %index, 28\n%lane: u32 = ixor %a, 17\n%r: u32 = subgroup_shuffle %x, %lane, kind=index",
        ),
        (
            ballot("\"WriteInvocationAMD\" 3 (%x, 7, 3)"),
            "%c: bool = ieq %index, 3\n%r: u32 = select %c, 7, %x",
        ),
        (
            ballot("\"MbcntAMD\" 4 (255u64)"),
            "%r: u32 = umin %index, 8",
        ),
        (
            format!("{bytes}\n%b: u8 = opaque \"CompositeExtract\" 81 (%v, #2)\n%r: u32 = u2u %b"),
            "%r: u32 = ubitfield_extract %x, 16, 8",
        ),
        (
            format!(
                "{bytes}\n%c: opaque<@bools> = opaque \"INotEqual\" 171 (%v, null(opaque<@bytes>))\n\
                 %any: bool = opaque \"Any\" 154 (%c)\n%r: u32 = select %any, %index, 99"
            ),
            "%any: bool = ine %x, 0\n%r: u32 = select %any, %index, 99",
        ),
        (
            format!(
                "{bytes}\n%s: opaque<@bytes> = opaque \"VectorShuffle\" 79 (%v, %v, #3, #2, #9, #8, #4, #4, #4, #4)\n\
                 %back: u64 = opaque \"Bitcast\" 124 (%s)\n%r: u32 = u2u %back"
            ),
            "%v: u8x4 = bitcast %x\n%a: u8 = extract %v, 0\n%b: u8 = extract %v, 1\n%c: u8 = extract %v, 2\n\
             %d: u8 = extract %v, 3\n%s: u8x4 = construct %d, %c, %b, %a\n%r: u32 = bitcast %s",
        ),
    ];
    let mut options = Options::default();
    options.subgroup_size = 32;
    for (extension, core) in pairs {
        let mut lowered = workgroup(long_vectors, &extension);
        ir_spirv::lower_opaque(&mut lowered).unwrap();
        let verdict = compare(
            &Pipeline::of(&workgroup("", core)),
            &Pipeline::of(&lowered),
            &options,
        );
        assert!(
            matches!(verdict, Verdict::Same { .. }),
            "{verdict:?}\n{lowered}"
        );
    }
}
