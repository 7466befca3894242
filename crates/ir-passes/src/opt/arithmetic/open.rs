//! Opening a product of matrices: its factors are applied to the vector one after the other.
//!
//! ```text
//! %m = mat_times_mat %a, %b            %w = mat_times_vec %b, %v
//! %r = mat_times_vec %m, %v     =>     %r = mat_times_vec %a, %w
//! ```
//!
//! That takes 32 multiplications in place of 80. It pays while the product meets fewer vectors than
//! it has columns, and only for the entries of the product that nothing else needs.
//!
//! One backward walk finds which entries of each matrix are used. It gets to a product after all
//! its users, so it knows every vector that the product meets. Opening it gives each factor new
//! vectors, and the walk comes to the factors next. So a whole chain opens from the outside in.

use hashbrown::HashMap;
use ir_builder::{Builder, Progress};
use ir_core::{AluOp, Inst, Op, Shader, Table, Value};

use super::Facts;
use super::chains::Transform;
use crate::edit::replace_value;

/// How often a loop is taken to run.
const LOOP_WEIGHT: u32 = 8;
/// A product that has more users stays. Few of them could share a vector, and leaving it bounds the
/// code that one product can add.
const MAX_USERS: usize = 8;

/// A set of the entries of a matrix, four bits to a column. A vector is its first column.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Entries(u16);

impl Entries {
    const NONE: Self = Self(0);
    const ALL: Self = Self(u16::MAX);
    const COLUMN_BITS: u32 = 4;

    /// The first `count` components of a vector.
    fn first(count: u32) -> Self {
        Self((1 << count) - 1)
    }

    /// The entries that are in one of `rows` and one of `columns`, each given as a vector's.
    fn grid(rows: Self, columns: Self) -> Self {
        let mut grid = Self::NONE;
        for column in (0..Self::COLUMN_BITS).filter(|&column| columns.has(column)) {
            grid.add(rows.as_column(column));
        }
        grid
    }

    fn has(self, bit: u32) -> bool {
        self.0 >> bit & 1 != 0
    }

    fn add(&mut self, more: Self) {
        self.0 |= more.0;
    }

    fn len(self) -> u32 {
        self.0.count_ones()
    }

    fn column(self, index: u32) -> Self {
        Self(self.0 >> (index * Self::COLUMN_BITS) & Self::first(Self::COLUMN_BITS).0)
    }

    fn as_column(self, index: u32) -> Self {
        Self(self.column(0).0 << (index * Self::COLUMN_BITS))
    }

    fn transposed(self) -> Self {
        let mut swapped = Self::NONE;
        for index in 0..Self::COLUMN_BITS {
            swapped.add(Self::grid(Self(1 << index), self.column(index)));
        }
        swapped
    }

    /// The rows that have any entry.
    fn rows(self) -> Self {
        let mut rows = Self::NONE;
        (0..Self::COLUMN_BITS).for_each(|index| rows.add(self.column(index)));
        rows
    }
}

/// An instruction that applies a product of matrices to a vector.
#[derive(Clone, Copy)]
struct User {
    result: Value,
    transform: Transform,
    /// The components of its result that are used.
    lanes: Entries,
    loop_depth: u16,
}

impl User {
    /// The entries of the matrix that it reads.
    fn entries(&self, shader: &Shader) -> Entries {
        let inputs = Entries::first(shader.ty(self.transform.vector).components());
        if self.transform.is_transposed {
            Entries::grid(inputs, self.lanes)
        } else {
            Entries::grid(self.lanes, inputs)
        }
    }
}

/// Which products may be opened.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Opening {
    All,
    /// Only those that differ between invocations.
    Varying,
}

struct Opener<'s> {
    shader: &'s mut Shader,
    facts: &'s Facts,
    opening: Opening,
    /// What is used of each vector and matrix, apart from what `users` read.
    used: Table<Value, Entries>,
    /// By the product that they apply.
    users: HashMap<Value, Vec<User>>,
    /// One result for each transform so far. `simplify` will merge the others into it.
    results: HashMap<Transform, Value>,
    /// For each of those others, that one result.
    twins: HashMap<Value, Value>,
}

/// Opens each product of matrices that is cheaper that way.
pub(super) fn open_products(shader: &mut Shader, facts: &Facts, opening: Opening) -> Progress {
    if !shader
        .all_insts()
        .any(|inst| is_product(shader, inst.value()))
    {
        return Progress::Unchanged;
    }
    let insts: Vec<Inst> = shader.all_insts().collect();
    let mut opener = Opener {
        facts,
        opening,
        used: Table::with_bound(shader.inst_bound()),
        users: HashMap::new(),
        results: HashMap::new(),
        twins: HashMap::new(),
        shader,
    };
    let mut progress = Progress::Unchanged;
    for inst in insts.into_iter().rev() {
        progress |= opener.visit(inst);
    }
    progress
}

fn is_product(shader: &Shader, value: Value) -> bool {
    shader.op(value) == Op::Alu(AluOp::MatTimesMat)
}

impl Opener<'_> {
    fn visit(&mut self, inst: Inst) -> Progress {
        let value = inst.value();
        if let Some(transform) = Transform::of(self.shader, inst) {
            let count = self.shader.ty(inst).components();
            let lanes = Entries(self.used[value].0 & Entries::first(count).0);
            self.used[transform.vector] = Entries::ALL;
            self.add_user(User {
                result: value,
                transform: transform.on_origin(self.shader),
                lanes,
                loop_depth: self.facts.values[value].loop_depth,
            });
            return Progress::Unchanged;
        }
        let mut progress = Progress::Unchanged;
        if is_product(self.shader, value)
            && let Some(users) = self.users.remove(&value)
        {
            progress = self.pays_to_open(inst, &users).into();
            for user in users {
                if progress.changed() {
                    self.open(inst, user);
                } else {
                    self.used[value].add(user.entries(self.shader));
                }
            }
        }
        self.mark_sources(inst);
        progress
    }

    fn add_user(&mut self, user: User) {
        let User {
            result,
            transform,
            lanes,
            ..
        } = user;
        let first = *self.results.entry(self.key(transform)).or_insert(result);
        self.twins.insert(result, first);
        let can_open = is_product(self.shader, transform.matrix)
            && lanes != Entries::NONE
            && self.facts.may_regroup(self.shader, result.inst());
        if can_open {
            self.users.entry(transform.matrix).or_default().push(user);
        } else {
            self.used[transform.matrix].add(user.entries(self.shader));
        }
    }

    /// What equal transforms have in common.
    fn key(&self, transform: Transform) -> Transform {
        let vector = self.twins.get(&transform.vector).copied();
        Transform {
            vector: vector.unwrap_or(transform.vector),
            ..transform
        }
    }

    /// The transform of the factor that meets the vector first, and the other factor.
    fn steps(&self, product: Inst, transform: Transform) -> (Transform, Value) {
        let first_src = if transform.is_transposed { 0 } else { 1 };
        let first = Transform {
            matrix: self.shader.src(product, first_src),
            ..transform
        };
        (
            first.on_origin(self.shader),
            self.shader.src(product, 1 - first_src),
        )
    }

    /// How many terms each entry of `product` has.
    fn inner_size(&self, product: Inst) -> u32 {
        self.shader.ty(self.shader.src(product, 0)).columns()
    }

    /// Compares the multiplications that `users` take with and without `product`.
    fn pays_to_open(&self, product: Inst, users: &[User]) -> bool {
        let shader = &*self.shader;
        let fact = self.facts.values[product.value()];
        if (fact.is_uniform && self.opening == Opening::Varying)
            || users.len() > MAX_USERS
            || !self.facts.may_regroup(shader, product)
        {
            return false;
        }
        let inner = self.inner_size(product);
        let mut entries = self.used[product.value()];
        let needed_anyway = entries.len();
        let mut closed_cost = 0;
        let mut open_cost = 0;
        for (position, user) in users.iter().enumerate() {
            entries.add(user.entries(shader));
            let is_twin = |other: &User| self.key(other.transform) == self.key(user.transform);
            if users[..position].iter().any(is_twin) {
                continue;
            }
            let is_in_inner_loop = user.loop_depth > fact.loop_depth;
            let weight = if is_in_inner_loop { LOOP_WEIGHT } else { 1 };
            let inputs = shader.ty(user.transform.vector).components();
            let (first_step, _) = self.steps(product, user.transform);
            let is_first_step_there = self.results.contains_key(&self.key(first_step));
            let first_cost = if is_first_step_there {
                0
            } else {
                inner * inputs
            };
            closed_cost += weight * user.lanes.len() * inputs;
            open_cost += weight * (first_cost + user.lanes.len() * inner);
        }
        closed_cost += inner * (entries.len() - needed_anyway);
        open_cost < closed_cost
    }

    /// Replaces `user` by one transform for each factor of `product`.
    fn open(&mut self, product: Inst, user: User) {
        let transform = Transform {
            vector: self.shader.resolve(user.transform.vector),
            ..user.transform
        };
        let (first, second_matrix) = self.steps(product, transform);
        let inner = self.inner_size(product);

        let mut b = Builder::replacing(self.shader, user.result.inst());
        let first_result = first.emit(&mut b);
        let second = Transform {
            matrix: second_matrix,
            is_transposed: transform.is_transposed,
            vector: b.swizzle(first_result, 0..inner),
        };
        let second = second.on_origin(&b);
        let second_result = second.emit(&mut b);
        let count = b.ty(user.result).components();
        let result = b.swizzle(second_result, 0..count);
        replace_value(self.shader, user.result, result);

        for (result, transform, lanes) in [
            (first_result, first, Entries::first(inner)),
            (second_result, second, user.lanes),
        ] {
            // The builder may have folded it to a constant.
            if !self.shader.is_global(result) {
                self.add_user(User {
                    result,
                    transform,
                    lanes,
                    ..user
                });
            }
        }
    }

    /// Marks what `inst` reads of its sources.
    fn mark_sources(&mut self, inst: Inst) {
        let shader = &*self.shader;
        let wanted = self.used[inst.value()];
        let ty = shader.ty(inst);
        let mut mark = |position, entries| self.used[shader.src(inst, position)].add(entries);
        match shader.op(inst) {
            Op::Extract(index) if shader.ty(shader.src(inst, 0)).is_matrix() => {
                mark(0, wanted.as_column(index));
            }
            Op::Extract(index) if shader.ty(shader.src(inst, 0)).is_vector() => {
                mark(0, Entries(u16::from(wanted.has(0)) << index));
            }
            Op::Shuffle(lanes) => {
                let in_first = shader.ty(shader.src(inst, 0)).components();
                let wanted_lanes = (0..ty.components()).filter(|&lane| wanted.has(lane));
                for pick in wanted_lanes.filter_map(|lane| lanes.get(lane)) {
                    match pick.checked_sub(in_first) {
                        None => mark(0, Entries(1 << pick)),
                        Some(component) => mark(1, Entries(1 << component)),
                    }
                }
            }
            Op::Construct if ty.is_matrix() => {
                (0..ty.columns()).for_each(|index| mark(index as usize, wanted.column(index)));
            }
            Op::Alu(AluOp::Transpose) => mark(0, wanted.transposed()),
            Op::Alu(AluOp::MatTimesMat) => {
                let inner = Entries::first(shader.ty(shader.src(inst, 0)).columns());
                mark(0, Entries::grid(wanted.rows(), inner));
                mark(1, Entries::grid(inner, wanted.transposed().rows()));
            }
            Op::Alu(op) if op.is_componentwise() && ty.is_vector() => {
                for (position, src) in shader.srcs(inst).enumerate() {
                    let is_vector = shader.ty(src).is_vector();
                    mark(position, if is_vector { wanted } else { Entries::ALL });
                }
            }
            _ => (0..shader.srcs(inst).len()).for_each(|position| mark(position, Entries::ALL)),
        }
    }
}
