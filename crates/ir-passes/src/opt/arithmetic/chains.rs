//! A matrix times a vector, however it is written.

use ir_builder::Builder;
use ir_core::{AluOp, Inst, Op, Shader, Type, Value, Values};

/// How many transposes and truncations of a matrix are looked through.
const MAX_STEPS: usize = 8;

/// `matrix * vector`, or with `is_transposed`, `vector * matrix`.
///
/// If the vector is too short for the matrix, the top left part of the matrix is meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Transform {
    pub(super) matrix: Value,
    pub(super) is_transposed: bool,
    pub(super) vector: Value,
}

impl Transform {
    /// What `inst` computes, if it is such a product.
    pub(super) fn of(shader: &Shader, inst: Inst) -> Option<Self> {
        let (matrix_src, vector_src, is_transposed) = match shader.op(inst) {
            Op::Alu(AluOp::MatTimesVec) => (0, 1, false),
            Op::Alu(AluOp::VecTimesMat) => (1, 0, true),
            _ => return None,
        };
        Some(Self {
            matrix: shader.src(inst, matrix_src),
            is_transposed,
            vector: shader.src(inst, vector_src),
        })
    }

    /// The same, on the matrix that this one is a transpose or a top left part of.
    pub(super) fn on_origin(mut self, shader: &Shader) -> Self {
        for _ in 0..MAX_STEPS {
            if shader.op(self.matrix) == Op::Alu(AluOp::Transpose) {
                self.matrix = shader.src(self.matrix, 0);
                self.is_transposed = !self.is_transposed;
            } else if let Some(whole) = truncated_matrix(shader, self.matrix) {
                self.matrix = whole;
            } else {
                break;
            }
        }
        self
    }

    /// Emits the product. It has every component that the whole matrix gives.
    pub(super) fn emit(self, b: &mut Builder<'_>) -> Value {
        let whole = b.ty(self.matrix);
        let vector_type = b.ty(self.vector);
        let inputs = vector_type.components();
        if self.is_transposed {
            let matrix = top_left(b, self.matrix, inputs, whole.columns());
            let ty = vector_type.with_components(whole.columns());
            b.alu_as(AluOp::VecTimesMat, ty, &[self.vector, matrix])
        } else {
            let matrix = top_left(b, self.matrix, whole.components(), inputs);
            let ty = vector_type.with_components(whole.components());
            b.alu_as(AluOp::MatTimesVec, ty, &[matrix, self.vector])
        }
    }
}

/// The type of a matrix with the scalars of `like`.
pub(super) fn matrix_type(like: Type, rows: u32, columns: u32) -> Type {
    Type::matrix(like.scalar().expect("a matrix is numeric"), rows, columns)
}

/// The first `rows` and `columns` of `matrix`.
pub(super) fn top_left(b: &mut Builder<'_>, matrix: Value, rows: u32, columns: u32) -> Value {
    let ty = matrix_type(b.ty(matrix), rows, columns);
    if ty == b.ty(matrix) {
        return matrix;
    }
    let mut parts = Values::new();
    for index in 0..columns {
        let column = b.extract(matrix, index);
        parts.push(b.swizzle(column, 0..rows));
    }
    b.construct(ty, &parts)
}

/// The vector whose first components `vector` is, which may be itself.
pub(super) fn untruncated_vector(shader: &Shader, vector: Value) -> Value {
    let Op::Shuffle(lanes) = shader.op(vector) else {
        return vector;
    };
    let whole = shader.src(vector, 0);
    let count = shader.ty(vector).components();
    let is_prefix = count <= shader.ty(whole).components()
        && (0..count).all(|lane| lanes.get(lane) == Some(lane));
    if is_prefix { whole } else { vector }
}

/// The matrix whose top left part `matrix` is built from, as by `mat3(m)`.
fn truncated_matrix(shader: &Shader, matrix: Value) -> Option<Value> {
    if shader.op(matrix) != Op::Construct {
        return None;
    }
    let mut whole = None;
    for (index, column) in (0..).zip(shader.srcs(matrix)) {
        let column = untruncated_vector(shader, column);
        if shader.op(column) != Op::Extract(index) {
            return None;
        }
        let from = shader.src(column, 0);
        if *whole.get_or_insert(from) != from {
            return None;
        }
    }
    whole.filter(|&whole| shader.ty(whole).is_matrix())
}
