//! Entry points, their stages and their execution modes.

use crate::support::symbols::numbering;
use crate::{Function, Name, Shader, Value};

crate::symbols! {
    /// A pipeline stage. Graphics stages compare in the order that data flows.
    pub enum Stage {
        /// Vertex.
        Vertex = "vertex",
        /// Tessellation control.
        TessControl = "tess_control",
        /// Tessellation evaluation.
        TessEval = "tess_eval",
        /// Geometry.
        Geometry = "geometry",
        /// Task.
        Task = "task",
        /// Mesh.
        Mesh = "mesh",
        /// Task, in the form that came before `VK_EXT_mesh_shader`.
        LegacyTask = "legacy_task",
        /// Mesh, in the form that came before `VK_EXT_mesh_shader`.
        LegacyMesh = "legacy_mesh",
        /// Fragment.
        Fragment = "fragment",
        /// Compute.
        Compute = "compute",
        /// Ray generation.
        RayGeneration = "ray_generation",
        /// Ray intersection.
        Intersection = "intersection",
        /// Any hit.
        AnyHit = "any_hit",
        /// Closest hit.
        ClosestHit = "closest_hit",
        /// Miss.
        Miss = "miss",
        /// Callable.
        Callable = "callable",
    }
}

impl Stage {
    /// Whether this stage is part of a rasterising pipeline.
    pub fn is_graphics(self) -> bool {
        self <= Self::Fragment
    }

    /// Whether `next` can come straight after this stage in a pipeline.
    pub fn can_precede(self, next: Self) -> bool {
        use Stage::*;
        matches!(
            (self, next),
            (Vertex, TessControl)
                | (TessControl, TessEval)
                | (Vertex | TessEval, Geometry)
                | (Task, Mesh)
                | (LegacyTask, LegacyMesh)
                | (Vertex | TessEval | Geometry | Mesh | LegacyMesh, Fragment)
        )
    }

    /// Whether invocations can see each other's outputs, so that outputs are shared memory.
    pub fn shares_outputs(self) -> bool {
        matches!(
            self,
            Self::TessControl | Self::Mesh | Self::LegacyMesh | Self::LegacyTask
        )
    }
}

numbering! {
    /// What an [`ExecMode`] sets.
    pub struct ExecModeKind {
        INVOCATIONS = 0, SPACING_EQUAL = 1, SPACING_FRACTIONAL_EVEN = 2, SPACING_FRACTIONAL_ODD = 3,
        VERTEX_ORDER_CW = 4, VERTEX_ORDER_CCW = 5, PIXEL_CENTER_INTEGER = 6, ORIGIN_UPPER_LEFT = 7,
        ORIGIN_LOWER_LEFT = 8, EARLY_FRAGMENT_TESTS = 9, POINT_MODE = 10, XFB = 11,
        DEPTH_REPLACING = 12, DEPTH_GREATER = 14, DEPTH_LESS = 15, DEPTH_UNCHANGED = 16,
        LOCAL_SIZE = 17, INPUT_POINTS = 19, INPUT_LINES = 20, INPUT_LINES_ADJACENCY = 21,
        TRIANGLES = 22, INPUT_TRIANGLES_ADJACENCY = 23, QUADS = 24, ISOLINES = 25,
        OUTPUT_VERTICES = 26, OUTPUT_POINTS = 27, OUTPUT_LINE_STRIP = 28,
        OUTPUT_TRIANGLE_STRIP = 29, LOCAL_SIZE_ID = 38, POST_DEPTH_COVERAGE = 4446,
        DENORM_PRESERVE = 4459, DENORM_FLUSH_TO_ZERO = 4460, SIGNED_ZERO_INF_NAN_PRESERVE = 4461,
        ROUNDING_MODE_RTE = 4462, ROUNDING_MODE_RTZ = 4463, STENCIL_REF_REPLACING = 5027,
        OUTPUT_LINES = 5269, OUTPUT_PRIMITIVES = 5270, DERIVATIVE_GROUP_QUADS = 5289,
        DERIVATIVE_GROUP_LINEAR = 5290, OUTPUT_TRIANGLES = 5298, MAXIMAL_RECONVERGENCE = 6023,
        FP_FAST_MATH_DEFAULT = 6028,
    }
}

/// One execution mode of an entry point. It has numbers or module-level values, never both.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ExecMode {
    /// What it sets.
    pub kind: ExecModeKind,
    /// Its literal operands.
    pub numbers: Vec<u32>,
    /// Its operands that may depend on specialisation.
    pub values: Vec<Value>,
}

impl ExecMode {
    /// A mode with literal operands.
    pub fn new(kind: ExecModeKind, numbers: &[u32]) -> Self {
        Self {
            kind,
            numbers: numbers.to_vec(),
            values: Vec::new(),
        }
    }
}

/// A way into a module.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct EntryPoint {
    /// The name that the application asks for.
    pub name: Name,
    /// The stage that it runs as.
    pub stage: Stage,
    /// The function to run, which has no parameters and no result.
    pub function: Function,
    /// Its execution modes.
    pub modes: Vec<ExecMode>,
    /// The variables that the source lists for it, used or not, as their derefs.
    pub interface: Vec<Value>,
    /// A module-level vector of three integers that overrides the size in `modes`.
    pub workgroup_size: Option<Value>,
}

impl EntryPoint {
    /// An entry point with no modes and no interface.
    pub fn new(name: Name, stage: Stage, function: Function) -> Self {
        Self {
            name,
            stage,
            function,
            modes: Vec::new(),
            interface: Vec::new(),
            workgroup_size: None,
        }
    }

    /// The first mode of this kind.
    pub fn mode(&self, kind: ExecModeKind) -> Option<&ExecMode> {
        self.modes.iter().find(|mode| mode.kind == kind)
    }

    /// The first number of the first mode of this kind.
    pub fn mode_number(&self, kind: ExecModeKind) -> Option<u32> {
        self.mode(kind)?.numbers.first().copied()
    }

    /// The module-level values that the entry point mentions.
    pub fn values(&self) -> impl Iterator<Item = Value> {
        let in_modes = self.modes.iter().flat_map(|mode| &mode.values);
        self.interface
            .iter()
            .chain(in_modes)
            .chain(&self.workgroup_size)
            .copied()
    }

    /// [`EntryPoint::values`], to edit.
    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        let in_modes = self.modes.iter_mut().flat_map(|mode| &mut mode.values);
        self.interface
            .iter_mut()
            .chain(in_modes)
            .chain(&mut self.workgroup_size)
    }
}

impl Shader {
    /// The entry point, if there is exactly one.
    pub fn entry_point(&self) -> Option<&EntryPoint> {
        if let [only] = &self.entry_points[..] {
            Some(only)
        } else {
            None
        }
    }

    /// The stage, if there is exactly one entry point.
    pub fn stage(&self) -> Option<Stage> {
        self.entry_point().map(|entry| entry.stage)
    }

    /// An entry point's workgroup size, unless it has none or it waits for specialisation.
    pub fn workgroup_size(&self, entry: &EntryPoint) -> Option<[u32; 3]> {
        if let Some(size) = entry.workgroup_size {
            return self.three_constants(self.srcs(self.resolve(size)));
        }
        if let Some(mode) = entry.mode(ExecModeKind::LOCAL_SIZE_ID) {
            return self.three_constants(mode.values.iter().copied());
        }
        let numbers = &entry.mode(ExecModeKind::LOCAL_SIZE)?.numbers;
        numbers.as_slice().try_into().ok()
    }

    fn three_constants(&self, mut values: impl Iterator<Item = Value>) -> Option<[u32; 3]> {
        let mut next = || self.const_u32(self.resolve(values.next()?));
        Some([next()?, next()?, next()?])
    }

    /// Whether any entry point has the float-controls mode `kind` for floats of this width.
    pub fn has_float_mode(&self, kind: ExecModeKind, bits: u32) -> bool {
        let mut modes = self.entry_points.iter().flat_map(|entry| &entry.modes);
        modes.any(|mode| mode.kind == kind && mode.numbers == [bits])
    }
}
