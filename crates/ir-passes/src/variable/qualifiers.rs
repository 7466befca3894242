//! Tells each access whether its memory is declared volatile or coherent.
//!
//! Passes and backends look only at the access. The reader gives it what the variable and the members
//! on the way declare, but that misses three routes:
//!
//! - a whole struct is read or written, and one of its members is volatile;
//! - the pointer or image came through a parameter or a local, and inlining has now shown which it is;
//! - it is chosen at run time. It then gets what any variable in that kind of memory declares.

use ir_builder::Progress;
use ir_core::intrinsics::{Access, CopyDeref, ImageLoad, ImageStore, Load, Store};
use ir_core::{Inst, Mode, Op, Qualifiers, Shader, Table, Type, TypeKind, Value};

/// The qualifiers of a declaration that every access to it has to obey.
const SPREAD: Access = Access::DECLARED_VOLATILE
    .with(Access::COHERENT)
    .with(Access::ALIASED);

/// Adds to each load, store and copy what is declared of any memory that it may reach.
#[tracing::instrument(level = "debug", skip_all)]
pub fn spread_qualifiers(shader: &mut Shader) -> Progress {
    if !shader.declares_access(SPREAD) {
        return Progress::Unchanged;
    }
    let mut declared = Declared::new(shader);
    let mut progress = Progress::Unchanged;
    let insts: Vec<Inst> = shader.all_insts().collect();
    for inst in insts {
        let before = shader.op(inst);
        declared.visit(shader, inst);
        progress |= (shader.op(inst) != before).into();
    }
    progress
}

/// The access that `qualifiers` call for.
fn access_for(qualifiers: Qualifiers) -> Access {
    Access::declared_by(qualifiers) & SPREAD
}

/// What the declarations say, gathered in a forward walk.
struct Declared {
    /// For a type, what the members inside it declare.
    inside: Table<Type, Option<Access>>,
    /// For a deref or an image, what its variable and the members on its path declare.
    on_path: Table<Value, Option<Access>>,
    /// For each kind of memory, what any of its variables declares.
    by_mode: Vec<(Mode, Access)>,
}

impl Declared {
    fn new(shader: &Shader) -> Self {
        let mut declared = Self {
            inside: Table::new(),
            on_path: Table::new(),
            by_mode: Vec::new(),
        };
        for variable in shader.variables() {
            let decl = &shader[variable];
            let own = access_for(decl.attrs.qualifiers);
            declared.on_path[decl.pointer()] = Some(own);
            let access = own | declared.declared_inside(shader, decl.ty());
            let mut modes = declared.by_mode.iter_mut();
            match modes.find(|(mode, _)| *mode == decl.mode()) {
                Some((_, all)) => *all |= access,
                None => declared.by_mode.push((decl.mode(), access)),
            }
        }
        declared
    }

    fn visit(&mut self, shader: &mut Shader, inst: Inst) {
        let value = inst.value();
        match shader.op(inst) {
            Op::Local(_) => self.on_path[value] = Some(Access::NONE),
            Op::Member(index) => {
                let parent = shader.src(inst, 0);
                let decl = shader.pointee(parent).and_then(|ty| shader.as_struct(ty));
                let member = &decl.expect("a member is of a struct").members[index as usize];
                let own = access_for(member.attrs.qualifiers);
                self.on_path[value] = Some(self.declared_on_path(shader, parent) | own);
            }
            Op::Element | Op::Offset | Op::Cast => {
                self.on_path[value] = Some(self.declared_on_path(shader, shader.src(inst, 0)));
            }
            Op::Intrinsic(..) => self.mark_access(shader, inst),
            _ => {}
        }
    }

    fn mark_access(&mut self, shader: &mut Shader, inst: Inst) {
        if let Some(mut load) = shader.intrinsic::<Load>(inst) {
            if shader.mode(load.pointer) == Some(Mode::Uniform) {
                // What an image's variable declares is about its texels, not about its descriptor.
                self.on_path[inst.value()] = Some(self.declared_on_path(shader, load.pointer));
                return;
            }
            load.access |= self.declared_for_pointee(shader, load.pointer);
            shader.set_intrinsic(inst, load);
        } else if let Some(mut store) = shader.intrinsic::<Store>(inst) {
            store.access |= self.declared_for_pointee(shader, store.pointer);
            shader.set_intrinsic(inst, store);
        } else if let Some(mut copy) = shader.intrinsic::<CopyDeref>(inst) {
            copy.access |= self.declared_for_pointee(shader, copy.target);
            copy.source_access |= self.declared_for_pointee(shader, copy.source);
            shader.set_intrinsic(inst, copy);
        } else if let Some(mut load) = shader.intrinsic::<ImageLoad>(inst) {
            load.access |= self.declared_on_path(shader, load.image);
            shader.set_intrinsic(inst, load);
        } else if let Some(mut store) = shader.intrinsic::<ImageStore>(inst) {
            store.access |= self.declared_on_path(shader, store.image);
            shader.set_intrinsic(inst, store);
        }
    }

    /// What is declared of all that `pointer` points at.
    fn declared_for_pointee(&mut self, shader: &Shader, pointer: Value) -> Access {
        let pointee = shader.pointee(pointer).expect("an access takes a deref");
        // A local copy of a block is not itself volatile.
        let is_copy = matches!(shader.mode(pointer), Some(Mode::Function | Mode::Private));
        self.declared_on_path(shader, pointer)
            | self.declared_inside(shader, pointee).when(!is_copy)
    }

    /// What is declared on the path to a deref or an image. If it was chosen at run time, so that
    /// the path is not known, that is what any variable in its kind of memory declares.
    fn declared_on_path(&self, shader: &Shader, target: Value) -> Access {
        self.on_path[target].unwrap_or_else(|| {
            let is_image = shader.as_image(shader.ty(target)).is_some();
            let mode = if is_image {
                Some(Mode::Uniform)
            } else {
                shader.mode(target)
            };
            let of_mode = self.by_mode.iter().find(|(other, _)| Some(*other) == mode);
            of_mode.map_or(Access::NONE, |&(_, access)| access)
        })
    }

    /// What the members of `ty` declare, at any depth.
    fn declared_inside(&mut self, shader: &Shader, ty: Type) -> Access {
        if ty.is_numeric() {
            return Access::NONE;
        }
        if let Some(known) = self.inside[ty] {
            return known;
        }
        let mut access = Access::NONE;
        match shader.kind(ty) {
            TypeKind::Array(array) => access = self.declared_inside(shader, array.element),
            TypeKind::Struct(handle) => {
                for member in &shader[handle].members {
                    access |= access_for(member.attrs.qualifiers);
                    access |= self.declared_inside(shader, member.ty);
                }
            }
            _ => {}
        }
        self.inside[ty] = Some(access);
        access
    }
}
