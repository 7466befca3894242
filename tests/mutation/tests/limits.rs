//! In each form, and on a small stack, a module at a limit is taken and one past it is refused.

use ir_core::intrinsics::Store;
use ir_core::limits::{self, Limit};
use ir_core::{Construct, Length, Member, Mode, Name, Op, Parameter, Selectors, Shader, Type};
use mutation::Form;

/// What Rust gives a new thread.
const STACK_BYTES: usize = 2 << 20;

/// Tries shaders at `limit` and just past it. `grow` adds a number of the limited thing to an empty
/// shader.
fn holds(limit: Limit, grow: fn(&mut Shader, usize)) {
    let sized = move |count| {
        let mut shader = Form::Text.read(b"shader vertex\nfn @main() {\n}").unwrap();
        grow(&mut shader, count);
        [shader]
    };
    let test = move || {
        let expected = format!("limit of {}", limit.most());
        let at_limit = sized(limit.most());
        let past_limit = sized(limit.most() + 1);
        for form in Form::ALL {
            form.read(&form.write_all(&at_limit).unwrap()).unwrap();
            // The writer refuses deep nesting itself. The reader's own tests have that limit.
            let Some(input) = form.write_all(&past_limit) else {
                continue;
            };
            let error = form.read(&input).map(drop).unwrap_err().to_string();
            assert!(error.contains(&expected), "{form:?}: {error}");
        }
    };
    std::thread::Builder::new()
        .stack_size(STACK_BYTES)
        .spawn(test)
        .unwrap()
        .join()
        .unwrap();
}

fn main_return(shader: &Shader) -> ir_core::Inst {
    shader.before(shader.body_end(shader.entry_points[0].function))
}

#[test]
fn nesting() {
    holds(limits::NESTING, |shader, count| {
        let mut cursor = main_return(shader);
        let condition = shader.undef(Type::BOOL);
        for _ in 0..count {
            let head = shader.insert_construct(cursor, Construct::If, &[condition]);
            let end = shader.end(head);
            for closing in [end, shader.next_label(head)] {
                cursor = shader.insert(shader.marker(closing), Op::Jump(end), Type::VOID, &[]);
            }
        }
    });
}

#[test]
fn cases() {
    holds(limits::CASES, |shader, count| {
        let selector = shader.undef(Type::U32);
        let head = shader.insert_construct(main_return(shader), Construct::Switch, &[selector]);
        let listed = Selectors {
            values: (0..count as u64).collect(),
            default: false,
        };
        for selectors in [
            listed,
            Selectors {
                values: Vec::new(),
                default: true,
            },
        ] {
            shader.add_case(head, selectors);
            shader.insert(shader.marker(shader.end(head)), Op::Return, Type::VOID, &[]);
        }
    });
}

#[test]
fn members() {
    holds(limits::MEMBERS, |shader, count| {
        let (handle, ty) = shader.add_struct(Name::NONE);
        shader[handle].members = vec![Member::new(Name::NONE, Type::U32); count];
        shader.add_variable(Name::NONE, Mode::Private, ty);
    });
}

#[test]
fn type_depth() {
    holds(limits::TYPE_DEPTH, |shader, count| {
        let ty = (0..count).fold(Type::U32, |ty, _| {
            shader.array_type(ty, Length::Fixed(1), None)
        });
        shader.add_variable(Name::NONE, Mode::Private, ty);
    });
}

#[test]
fn parameters() {
    holds(limits::PARAMETERS, |shader, count| {
        let function = shader.add_function(Name::NONE);
        shader[function].params = vec![Parameter::new(Name::NONE, Type::U32); count];
        shader.insert(shader.body_end(function), Op::Return, Type::VOID, &[]);
    });
}

#[test]
#[ignore = "half a million variables take a minute in a debug build"]
fn locals() {
    holds(limits::LOCALS, |shader, count| {
        let cursor = main_return(shader);
        let ty = shader.pointer_type(Mode::Function, Type::U32);
        let start = shader.zero(Type::U32);
        for _ in 0..count {
            // The writer leaves out a local that nothing uses.
            let local = shader
                .insert(cursor, Op::Local(Name::NONE), ty, &[])
                .value();
            let (store, srcs) = shader.encode(Store::plain(local, start));
            shader.insert(cursor, store, Type::VOID, &srcs);
        }
    });
}

#[test]
fn globals() {
    holds(limits::GLOBALS, |shader, count| {
        for _ in 0..count {
            shader.add_variable(Name::NONE, Mode::Private, Type::U32);
        }
    });
}

#[test]
fn bytes() {
    let starts: [&[u8]; 3] = [b"\x03\x02\x23\x07", b"shader", b"SWIR\x01"];
    for (form, start) in Form::ALL.into_iter().zip(starts) {
        let mut input = vec![0; limits::BYTES.most() + 4];
        input[..start.len()].copy_from_slice(start);
        let error = form.read(&input).map(drop).unwrap_err().to_string();
        assert!(
            error.contains("limit of 268435456 bytes"),
            "{form:?}: {error}"
        );
    }
}
