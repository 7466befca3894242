//! Code that reaches buffers by address, and images by number, on an imaginary GPU.

use ir_core::Scalar;
use ir_exec::{
    Binding, Handled, Invocation, Lod, Lookup, Memory, Model, Options, Outputs, Pipeline, Source,
    Stop, Texel, Verdict, Word, driver_address,
};

use crate::{assert_differs, assert_same, parse};

ir_core::intrinsics! {
    /// The intrinsics of an imaginary GPU.
    pub(crate) static PROBE: ProbeOp = "probe";

    /// Samples a 2D texture of set 0.
    sample_probe => SampleProbe {
        srcs: {
            /// The binding, which must be uniform.
            binding: U32,
            /// The coordinates.
            coord: F32x2,
        },
        result: Floats,
    }

    /// Writes the first channel of a texel in the first row of an image of set 0.
    store_probe => StoreProbe {
        srcs: {
            /// The binding.
            binding: U32,
            /// The column.
            x: U32,
            /// What to write.
            value: U32,
        },
    }

    /// The number of the thread in its group.
    thread_probe => ThreadProbe {
        result: U32,
    }

    /// Whether the thread has an invocation.
    has_invocation => HasInvocation {
        result: Bool,
    }

    /// Exports a vertex, as the x of its position.
    export_probe => ExportProbe {
        srcs: {
            /// The value.
            x: F32,
        },
    }
}

/// Set 0 is the driver's first memory. Binding `n` has 16 bytes there: an address, and a size.
#[derive(Clone)]
struct Gpu;

impl Model for Gpu {
    fn intrinsic(&mut self, invocation: &mut dyn Invocation) -> Result<Handled, Stop> {
        match invocation.shader().intrinsic_of(invocation.inst()) {
            Some(ProbeOp::SampleProbe(SampleProbe { binding, coord })) => {
                invocation.require_uniform(binding)?;
                let sampler = Binding::new(0, invocation.u32(binding)?);
                let coords_of = |lane| [0, 1, 2].map(|axis| invocation.float(lane, coord, axis));
                let lookup = Lookup {
                    sampler,
                    coords: coords_of(invocation.lane()),
                    ..Lookup::default()
                };
                let lod = Lod::Implicit(invocation.quad().map(coords_of));
                let texel =
                    invocation.sample(&invocation.images(sampler)[0], &lookup, lod, Scalar::F32);
                for (component, word) in (0..).zip(texel) {
                    invocation.set_result(component, word);
                }
            }
            Some(ProbeOp::StoreProbe(StoreProbe { binding, x, value })) => {
                let image = invocation.images(Binding::new(0, invocation.u32(binding)?))[0];
                let texel = Texel {
                    coords: [invocation.u32(x)? as i32, 0, 0],
                    ..Texel::default()
                };
                let words = invocation.src(value).to_vec();
                invocation.write_texel(&image, texel, Scalar::U32, &words)?;
            }
            _ => return Ok(Handled::No),
        }
        Ok(Handled::Yes)
    }

    fn driver_dword(&mut self, invocation: &mut dyn Invocation, _: u8, offset: u32) -> Word {
        let binding = Binding::new(0, offset / 16);
        let address = invocation.address(Memory::Buffer(binding));
        assert!(address < 1 << 47 && address.is_multiple_of(64));
        match offset % 16 {
            8 => invocation.buffer_size(binding).into(),
            byte => Word::new(address).field(8 * byte, 32),
        }
    }

    fn outputs(&mut self, _: Source, _: &mut Outputs) -> Result<(), Stop> {
        Ok(())
    }
}

const RESOURCES: &str = "
    struct $Words [block] {
      v: array<u32, stride=4> [offset=0]
    }
    var ssbo @out: $Words [set=0, binding=0]
    var ssbo @other: $Words [set=0, binding=1]
    var uniform @a: sampled_image<2d, f32> [set=0, binding=2]
    var uniform @b: sampled_image<2d, f32> [set=0, binding=3]
    var uniform @image: image<2d, u32, traits=storage, format=r32ui> [set=0, binding=4]";

/// Compares a quad that runs `source` with one that runs `lowered`. Each has its index as `%i`, and
/// the first buffer as `%out`: an index in the source, and an address in lowered code.
fn on_gpu(source: &str, lowered: &str, options: &Options) -> Verdict {
    let shader = |declarations: &str, out: &str, body: &str| {
        parse(&format!(
            r#"{declarations}
            entry compute "main" @main() [local_size(4, 1, 1)]
            fn @main() {{
              %i: u32 = load_system_value which=local_invocation_index
              %at: u32 = imul %i, 16
              %at64: u64 = u2u %at
              {out}
              {body}
            }}"#
        ))
    };
    let by_index = "%out: u32 = vulkan_resource_index 0, kind=storage, set=0, binding=0";
    let by_address = format!(
        "%out: u64 = load_global {}u64\n%own: u64 = iadd %out, %at64",
        driver_address(0)
    );
    let source = shader(RESOURCES, by_index, source);
    let lowered = shader("", &by_address, lowered);
    ir_exec::compare(
        &Pipeline::of(&source),
        &Pipeline::of(&lowered).with_model(Gpu),
        options,
    )
}

#[test]
fn a_buffer_is_reached_by_the_address_in_its_descriptor() {
    let source = "%old: u32 = ssbo_atomic %out, %at, data=3, op=add";
    let options = Options::default();
    assert_same(&on_gpu(
        source,
        "%old: u32 = global_atomic %own, data=3, op=add",
        &options,
    ));
    let wrong = format!(
        "%b: u64 = load_global {}u64\n%p: u64 = iadd %b, %at64\n%old: u32 = global_atomic %p, data=3, op=add",
        driver_address(0) + 16
    );
    assert_differs(&on_gpu(source, &wrong, &options), "`out.v[0]`");
}

#[test]
fn an_access_by_address_to_a_robust_buffer_needs_its_own_check() {
    let source = "store_ssbo 1, %out, %at";
    let unchecked = "store_global 1, %own";
    let checked = format!(
        "%size: u32 = load_global {}u64\n%inside: bool = ult %at, %size\nif %inside {{\n{unchecked}\n}}",
        driver_address(0) + 8
    );
    let mut options = Options::default();
    assert_same(&on_gpu(source, unchecked, &options));
    options.robust_storage_buffers = true;
    options.null_descriptors = true;
    assert_same(&on_gpu(source, &checked, &options));
    assert_differs(&on_gpu(source, unchecked, &options), "past the end");
}

const COORD: &str = "%n: u32 = imul %i, %i\n%f: f32 = u2f %n\n%u: f32 = fmul %f, 0.02\n%c: f32x2 = construct %u, 0.5";

fn sampling(lowered: &str) -> Verdict {
    let source = format!(
        "{COORD}\n%t: sampled_image<2d, f32> = load @a\n%r: f32x4 = tex_sample %t, %c\nstore_ssbo %r, %out, %at"
    );
    on_gpu(&source, &format!("{COORD}\n{lowered}"), &Options::default())
}

#[test]
fn a_model_samples_as_the_shared_intrinsic_does() {
    let from = |binding| format!("%r: f32x4 = sample_probe {binding}, %c\nstore_global %r, %own");
    assert_same(&sampling(&from("2")));
    assert_differs(&sampling(&from("3")), "out");
    let divergent = format!(
        "%odd: u32 = iand %i, 1\n%n2: u32 = iadd %odd, 2\n{}",
        from("%n2")
    );
    assert_differs(&sampling(&divergent), "needs a uniform operand");
}

#[test]
fn inactive_lanes_lend_only_the_coordinates_that_they_have_computed() {
    let in_turns = |before_sample: &str, coord: &str| {
        let arm = |name: &str| {
            format!("{before_sample}\n%r?: f32x4 = sample_probe 2, {coord}\nstore_global %r?, %own")
                .replace('?', name)
        };
        format!(
            "%first: bool = ieq %i, 0\nif %first {{\n{}\n}} else {{\n{}\n}}",
            arm("a"),
            arm("b")
        )
    };
    assert_same(&sampling(&in_turns("", "%c")));
    assert_differs(
        &sampling(&in_turns("%c?: f32x2 = construct %u, 0.5", "%c?")),
        "undefined",
    );
}

#[test]
fn a_model_writes_the_same_texels() {
    let source = "%t: image<2d, u32, traits=storage, format=r32ui> = load @image
        %c: u32x2 = construct %i, 0
        image_store %t, %c, u32x4(7, 8, 9, 10)";
    let options = Options::default();
    assert_same(&on_gpu(source, "store_probe 4, %i, 7", &options));
    assert_differs(
        &on_gpu(source, "store_probe 4, %at, 7", &options),
        "`image[1, 0, 0].x`",
    );
}
