// Availability, visibility and ordering under the Vulkan memory model. The load must not be given
// the value that was stored, since another invocation may write in between.
#version 450
#pragma use_vulkan_memory_model
#extension GL_KHR_memory_scope_semantics : require
layout(local_size_x = 4) in;
layout(binding = 0) workgroupcoherent buffer Data { uint data[4]; };
layout(binding = 1) buffer Flags { uint ready; uint seen[4]; };

void publish(uint value) {
    data[gl_LocalInvocationIndex] = value;
    atomicStore(ready, 1u, gl_ScopeQueueFamily, gl_StorageSemanticsBuffer, gl_SemanticsRelease);
}

void main() {
    publish(gl_GlobalInvocationID.x);
    controlBarrier(gl_ScopeWorkgroup, gl_ScopeWorkgroup, gl_StorageSemanticsBuffer, gl_SemanticsAcquireRelease);
    seen[gl_LocalInvocationIndex] = data[gl_LocalInvocationIndex];
}
