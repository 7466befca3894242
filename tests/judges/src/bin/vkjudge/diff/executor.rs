//! slotwise's reference executor in B's place, so that the driver judges the executor itself.

use std::path::Path;

use anyhow::{Result, bail, ensure};
use ash::vk;
use ir_core::Scalar;
use ir_core::intrinsics::ImageOp;
use ir_exec::{Binding, Inputs, Pipeline, Results, Word};

use crate::gpu::runner::Contents;
use crate::number::Number;
use crate::plan::Plan;
use crate::plan::fields::Role;
use crate::plan::launch::Launch;
use crate::plan::resource::{Resource, ResourceId, Shape};

/// lavapipe's, at its default vector width.
const SUBGROUP_SIZE: u32 = 8;
const STEP_LIMIT: u64 = 100_000_000;

pub(super) struct Executor<'a> {
    plan: &'a Plan,
    shader: ir_core::Shader,
}

impl<'a> Executor<'a> {
    /// Fails if the executor cannot be given the inputs that the driver gets.
    pub(super) fn new(plan: &'a Plan, file: &Path) -> Result<Self> {
        ensure!(
            plan.graphics.is_none(),
            "the executor draws chosen points, not images"
        );
        let mut fields = plan
            .resources
            .all
            .iter()
            .flat_map(|resource| &resource.fields);
        ensure!(
            !fields.any(|field| matches!(field.role, Role::Address(_))),
            "the executor has addresses of its own"
        );
        let shader = ir_spirv::read(&std::fs::read(file)?)?.shader;
        let is_flat = |resource: &Resource| match resource.shape {
            Shape::Image(image) => image.view == vk::ImageViewType::TYPE_2D,
            Shape::Buffer | Shape::TexelBuffer(_) => true,
        };
        for inst in shader.all_insts() {
            match shader.intrinsic_of(inst) {
                None
                | Some(ImageOp::ImageLoad(_) | ImageOp::ImageStore(_) | ImageOp::ImageAtomic(_)) => {
                }
                Some(ImageOp::ImageSize(_)) if plan.resources.all.iter().all(is_flat) => {}
                Some(_) => bail!("the executor has textures of its own"),
            }
        }
        Ok(Self { plan, shader })
    }

    /// Each descriptor, with the resource behind it.
    fn bound(&self) -> Vec<(Binding, ResourceId)> {
        let mut bound = Vec::new();
        for planned in &self.plan.bindings {
            for (element, &id) in (0..).zip(&planned.resources) {
                bound.push((
                    Binding {
                        set: planned.set,
                        binding: planned.binding,
                        element,
                    },
                    id,
                ));
            }
        }
        bound
    }

    /// What each resource holds afterwards, and how many numbers the executor calls undefined.
    /// Those are taken from `driver`. `None` means that the whole run was undefined.
    pub(super) fn run(
        &self,
        variant: u32,
        before: &Contents,
        driver: &Contents,
    ) -> Option<(Contents, usize)> {
        let mut options = ir_exec::Options::default();
        options.subgroup_size = SUBGROUP_SIZE;
        options.step_limit = STEP_LIMIT;
        options.inputs = self.inputs(variant, before);
        let results = ir_exec::run(&Pipeline::of(&self.shader), &options, 0).ok()?;
        let mut after = driver.clone();
        let mut undefined = 0;
        for (binding, id) in self.bound() {
            let resource = &self.plan.resources.all[id];
            if !resource.observed {
                continue;
            }
            for (index, field) in resource.fields.iter().enumerate() {
                let bytes = &mut after[id][field.offset as usize..field.end() as usize];
                if fetch(&results, binding, resource, index, bytes).is_none() {
                    undefined += 1;
                }
            }
        }
        Some((after, undefined))
    }

    fn inputs(&self, variant: u32, before: &Contents) -> Inputs {
        let mut inputs = Inputs::default();
        if let Launch::Dispatch(count) = self.plan.launch {
            inputs.set_workgroups(count);
        }
        if let Some(id) = self.plan.push_constants {
            inputs.set_push_constants(before[id].clone());
        }
        for constant in self.plan.spec_constants.iter().filter(|_| variant > 0) {
            inputs.set_spec(constant.id, constant.bits(variant).into());
        }
        for (binding, id) in self.bound() {
            let resource = &self.plan.resources.all[id];
            if let Shape::Buffer = resource.shape {
                inputs.set_buffer(binding, before[id].clone());
                continue;
            }
            for (texel, fields) in resource.fields.chunks(resource.lanes()).enumerate() {
                let wide = fields[0].number.as_32_bit();
                let mut words = [Word::ZERO; 4];
                for (lane, word) in words.iter_mut().enumerate() {
                    let stored = fields
                        .get(lane)
                        .map(|field| field.number.read(&before[id][field.offset as usize..]));
                    // A lane that the format lacks reads as 0, or as 1 if it is alpha.
                    let mut bytes = [0; 4];
                    wide.write(
                        stored.unwrap_or(if lane == 3 { 1.0 } else { 0.0 }),
                        &mut bytes,
                    );
                    *word = u32::from_le_bytes(bytes).into();
                }
                inputs.set_texel(binding, coordinates(resource, texel), scalar(wide), words);
            }
        }
        inputs
    }
}

/// Writes field `index` of a resource into `bytes`, if the executor left it defined.
fn fetch(
    results: &Results,
    binding: Binding,
    resource: &Resource,
    index: usize,
    bytes: &mut [u8],
) -> Option<()> {
    let field = &resource.fields[index];
    if let Shape::Buffer = resource.shape {
        let bits = results
            .read(binding, field.offset.into(), scalar(field.number))
            .bits()?;
        bytes.copy_from_slice(&bits.to_le_bytes()[..bytes.len()]);
        return Some(());
    }
    let wide = field.number.as_32_bit();
    let lanes = resource.lanes();
    let word =
        results.texel(binding, coordinates(resource, index / lanes), scalar(wide))[index % lanes];
    let value = wide.read(&word.u32()?.to_le_bytes());
    let value = match field.number {
        Number::Unorm(_) => value.clamp(0.0, 1.0),
        Number::Snorm(_) => value.clamp(-1.0, 1.0),
        _ => value,
    };
    field.number.write(value, bytes);
    Some(())
}

fn coordinates(resource: &Resource, texel: usize) -> [u32; 3] {
    let texel = texel as u32;
    let Shape::Image(image) = resource.shape else {
        return [texel, 0, 0];
    };
    let [width, height, _] = image.extent;
    if height == 1 {
        [texel % width, texel / width, 0]
    } else {
        [
            texel % width,
            texel / width % height,
            texel / width / height,
        ]
    }
}

fn scalar(number: Number) -> Scalar {
    let bits = number.size() * 8;
    let scalar = if number.is_integer() {
        Scalar::int(bits, false)
    } else {
        Scalar::float(bits)
    };
    scalar.expect("buffers hold integers and floats")
}
