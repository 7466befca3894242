#include "scene.h"

#include <stddef.h>
#include <string.h>

#include "../common.h"

#define VK(call) REQUIRE((call) == VK_SUCCESS)

enum { TEXTURE_SIDE = 4, MAX_DEVICES = 8, MAX_QUEUE_FAMILIES = 8 };

/* The bindings of the shaders. */
enum { CAMERA, LIGHT, ALBEDO, DETAIL, BINDING_COUNT };

static const VkFormat FORMAT = VK_FORMAT_R8G8B8A8_UNORM;
static const VkImageSubresourceRange WHOLE_IMAGE = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1};

typedef struct {
    float position[3], normal[3], tangent[4], texcoord[2];
} Vertex;

/* The one buffer. A uniform block is padded to 256 bytes, the most alignment that a device may ask for. */
typedef struct {
    float camera[64];
    float light[64];
    Vertex vertices[3];
    uint8_t texels[TEXTURE_SIDE * TEXTURE_SIDE * 4];
    uint8_t picture[PICTURE_BYTES];
} Data;

static const float MODEL[16] = {0.9f, 0.1f, 0, 0, -0.1f, 0.9f, 0, 0, 0, 0, 1, 0, 0, 0, 0.5f, 1};

static const Data DATA = {
    /* A matrix, the eye and the density of the fog. */
    .camera = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0.2f, 0.1f, 2.5f, 0.15f},
    /* Its direction, its colour and that of the fog. */
    .light = {-0.3f, -0.2f, -0.93f, 0, 0.7f, 0.6f, 0.5f, 0, 0.1f, 0.2f, 0.4f, 0},
    .vertices = {{{-1, -1, 0}, {-0.6f, -0.5f, 1}, {1, 0, 0, 1}, {0, 0}},
                 {{1, -0.8f, 0}, {0.8f, -0.3f, 1}, {1, 0, 0, 1}, {1, 0}},
                 {{0, 1, 0}, {0.1f, 0.9f, 1}, {1, 0, 0, 1}, {0.5f, 1}}},
};

typedef struct {
    VkImage image;
    VkDeviceMemory memory;
    VkImageView view;
} Image;

typedef struct {
    VkInstance instance;
    VkPhysicalDevice gpu;
    uint32_t queue_family;
    VkDevice device;
    VkBuffer buffer;
    VkDeviceMemory buffer_memory;
    Data *data;
    Image texture, target;
    VkSampler sampler;
    VkDescriptorSetLayout set_layout;
    VkDescriptorPool descriptor_pool;
    VkDescriptorSet set;
    VkPipelineLayout layout;
    VkPipeline pipeline;
} Scene;

static bool find_gpu(Scene *scene) {
    VkPhysicalDevice gpus[MAX_DEVICES];
    uint32_t gpu_count = MAX_DEVICES;
    if (vkEnumeratePhysicalDevices(scene->instance, &gpu_count, gpus) < 0) {
        return false;
    }
    for (uint32_t gpu = 0; gpu < gpu_count; gpu++) {
        VkPhysicalDeviceProperties properties;
        vkGetPhysicalDeviceProperties(gpus[gpu], &properties);
        VkQueueFamilyProperties families[MAX_QUEUE_FAMILIES];
        uint32_t family_count = MAX_QUEUE_FAMILIES;
        vkGetPhysicalDeviceQueueFamilyProperties(gpus[gpu], &family_count, families);
        for (uint32_t family = 0; family < family_count; family++) {
            if (properties.apiVersion >= VK_API_VERSION_1_3 && (families[family].queueFlags & VK_QUEUE_GRAPHICS_BIT)) {
                scene->gpu = gpus[gpu];
                scene->queue_family = family;
                return true;
            }
        }
    }
    return false;
}

static bool open_device(Scene *scene) {
    VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_3};
    VkInstanceCreateInfo instance = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &application};
    if (vkCreateInstance(&instance, NULL, &scene->instance) != VK_SUCCESS) {
        return false;
    }
    if (!find_gpu(scene)) {
        vkDestroyInstance(scene->instance, NULL);
        return false;
    }

    float priority = 1;
    VkDeviceQueueCreateInfo queue = {
        .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
        .queueFamilyIndex = scene->queue_family,
        .queueCount = 1,
        .pQueuePriorities = &priority,
    };
    VkPhysicalDeviceVulkan13Features features = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
        .dynamicRendering = VK_TRUE,
    };
    VkDeviceCreateInfo device = {
        .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
        .pNext = &features,
        .queueCreateInfoCount = 1,
        .pQueueCreateInfos = &queue,
    };
    VK(vkCreateDevice(scene->gpu, &device, NULL, &scene->device));
    return true;
}

static VkDeviceMemory allocate_memory(const Scene *scene, VkMemoryRequirements needs, VkMemoryPropertyFlags flags) {
    VkPhysicalDeviceMemoryProperties properties;
    vkGetPhysicalDeviceMemoryProperties(scene->gpu, &properties);
    for (uint32_t type = 0; type < properties.memoryTypeCount; type++) {
        if ((needs.memoryTypeBits >> type & 1) && (properties.memoryTypes[type].propertyFlags & flags) == flags) {
            VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, NULL, needs.size, type};
            VkDeviceMemory memory;
            VK(vkAllocateMemory(scene->device, &info, NULL, &memory));
            return memory;
        }
    }
    fail("the device has no suitable memory");
}

static void create_buffer(Scene *scene) {
    VkBufferCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
        .size = sizeof(Data),
        .usage = VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT | VK_BUFFER_USAGE_VERTEX_BUFFER_BIT |
                 VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT,
    };
    VK(vkCreateBuffer(scene->device, &info, NULL, &scene->buffer));
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(scene->device, scene->buffer, &needs);
    scene->buffer_memory =
        allocate_memory(scene, needs, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
    VK(vkBindBufferMemory(scene->device, scene->buffer, scene->buffer_memory, 0));

    void *mapped;
    VK(vkMapMemory(scene->device, scene->buffer_memory, 0, VK_WHOLE_SIZE, 0, &mapped));
    scene->data = mapped;
    *scene->data = DATA;
    /* Any bright pattern will do. */
    for (size_t byte = 0; byte < sizeof DATA.texels; byte++) {
        scene->data->texels[byte] = (uint8_t)(128 + byte * 37 % 128);
    }
}

static Image create_image(const Scene *scene, uint32_t side, VkImageUsageFlags usage) {
    Image image;
    VkImageCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
        .imageType = VK_IMAGE_TYPE_2D,
        .format = FORMAT,
        .extent = {side, side, 1},
        .mipLevels = 1,
        .arrayLayers = 1,
        .samples = VK_SAMPLE_COUNT_1_BIT,
        .usage = usage,
    };
    VK(vkCreateImage(scene->device, &info, NULL, &image.image));
    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(scene->device, image.image, &needs);
    image.memory = allocate_memory(scene, needs, 0);
    VK(vkBindImageMemory(scene->device, image.image, image.memory, 0));

    VkImageViewCreateInfo view = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
        .image = image.image,
        .viewType = VK_IMAGE_VIEW_TYPE_2D,
        .format = FORMAT,
        .subresourceRange = WHOLE_IMAGE,
    };
    VK(vkCreateImageView(scene->device, &view, NULL, &image.view));
    return image;
}

static void create_descriptors(Scene *scene) {
    /* Each is shown only to the stage that reads it in the source, so linking may not move a read. */
    const VkDescriptorSetLayoutBinding bindings[BINDING_COUNT] = {
        {CAMERA, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, 1, VK_SHADER_STAGE_VERTEX_BIT, NULL},
        {LIGHT, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, 1, VK_SHADER_STAGE_FRAGMENT_BIT, NULL},
        {ALBEDO, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, 1, VK_SHADER_STAGE_FRAGMENT_BIT, NULL},
        {DETAIL, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, 1, VK_SHADER_STAGE_FRAGMENT_BIT, NULL},
    };
    VkDescriptorSetLayoutCreateInfo set_layout = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
        .bindingCount = BINDING_COUNT,
        .pBindings = bindings,
    };
    VK(vkCreateDescriptorSetLayout(scene->device, &set_layout, NULL, &scene->set_layout));
    VkPushConstantRange range = {VK_SHADER_STAGE_VERTEX_BIT, 0, sizeof MODEL};
    VkPipelineLayoutCreateInfo layout = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
        .setLayoutCount = 1,
        .pSetLayouts = &scene->set_layout,
        .pushConstantRangeCount = 1,
        .pPushConstantRanges = &range,
    };
    VK(vkCreatePipelineLayout(scene->device, &layout, NULL, &scene->layout));

    VkDescriptorPoolSize sizes[] = {{VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, 2}, {VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, 2}};
    VkDescriptorPoolCreateInfo pool = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
        .maxSets = 1,
        .poolSizeCount = COUNT(sizes),
        .pPoolSizes = sizes,
    };
    VK(vkCreateDescriptorPool(scene->device, &pool, NULL, &scene->descriptor_pool));
    VkDescriptorSetAllocateInfo set = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
        .descriptorPool = scene->descriptor_pool,
        .descriptorSetCount = 1,
        .pSetLayouts = &scene->set_layout,
    };
    VK(vkAllocateDescriptorSets(scene->device, &set, &scene->set));
    VkSamplerCreateInfo sampler = {
        .sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
        .magFilter = VK_FILTER_LINEAR,
        .minFilter = VK_FILTER_LINEAR,
    };
    VK(vkCreateSampler(scene->device, &sampler, NULL, &scene->sampler));

    for (uint32_t binding = 0; binding < BINDING_COUNT; binding++) {
        size_t offset = binding == CAMERA ? offsetof(Data, camera) : offsetof(Data, light);
        VkDescriptorBufferInfo buffer = {scene->buffer, offset, sizeof DATA.camera};
        VkDescriptorImageInfo image = {scene->sampler, scene->texture.view, VK_IMAGE_LAYOUT_GENERAL};
        VkWriteDescriptorSet write = {
            .sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
            .dstSet = scene->set,
            .dstBinding = binding,
            .descriptorCount = 1,
            .descriptorType = bindings[binding].descriptorType,
            .pImageInfo = &image,
            .pBufferInfo = &buffer,
        };
        vkUpdateDescriptorSets(scene->device, 1, &write, 0, NULL);
    }
}

static VkPipelineShaderStageCreateInfo create_stage(const Scene *scene, VkShaderStageFlagBits kind, SceneShader shader) {
    VkShaderModuleCreateInfo module = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, NULL, 0, shader.code_size, shader.code};
    VkPipelineShaderStageCreateInfo stage = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
        .stage = kind,
        .pName = "main",
        .pSpecializationInfo = shader.constants,
    };
    VK(vkCreateShaderModule(scene->device, &module, NULL, &stage.module));
    return stage;
}

static void create_pipeline(Scene *scene, SceneShader vertex, SceneShader fragment) {
    VkPipelineShaderStageCreateInfo stages[] = {
        create_stage(scene, VK_SHADER_STAGE_VERTEX_BIT, vertex),
        create_stage(scene, VK_SHADER_STAGE_FRAGMENT_BIT, fragment),
    };
    VkVertexInputBindingDescription binding = {0, sizeof(Vertex), VK_VERTEX_INPUT_RATE_VERTEX};
    VkVertexInputAttributeDescription attributes[] = {
        {0, 0, VK_FORMAT_R32G32B32_SFLOAT, offsetof(Vertex, position)},
        {1, 0, VK_FORMAT_R32G32B32_SFLOAT, offsetof(Vertex, normal)},
        {2, 0, VK_FORMAT_R32G32B32A32_SFLOAT, offsetof(Vertex, tangent)},
        {3, 0, VK_FORMAT_R32G32_SFLOAT, offsetof(Vertex, texcoord)},
    };
    VkPipelineVertexInputStateCreateInfo input = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
        .vertexBindingDescriptionCount = 1,
        .pVertexBindingDescriptions = &binding,
        .vertexAttributeDescriptionCount = COUNT(attributes),
        .pVertexAttributeDescriptions = attributes,
    };
    VkPipelineInputAssemblyStateCreateInfo assembly = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
        .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST,
    };
    VkViewport viewport = {0, 0, PICTURE_SIDE, PICTURE_SIDE, 0, 1};
    VkRect2D scissor = {{0, 0}, {PICTURE_SIDE, PICTURE_SIDE}};
    VkPipelineViewportStateCreateInfo viewports = {
        VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, NULL, 0, 1, &viewport, 1, &scissor,
    };
    VkPipelineRasterizationStateCreateInfo raster = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
        .lineWidth = 1,
    };
    VkPipelineMultisampleStateCreateInfo samples = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
        .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT,
    };
    VkPipelineColorBlendAttachmentState attachment = {
        .colorWriteMask = VK_COLOR_COMPONENT_R_BIT | VK_COLOR_COMPONENT_G_BIT | VK_COLOR_COMPONENT_B_BIT |
                          VK_COLOR_COMPONENT_A_BIT,
    };
    VkPipelineColorBlendStateCreateInfo blend = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
        .attachmentCount = 1,
        .pAttachments = &attachment,
    };
    VkPipelineRenderingCreateInfo rendering = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO,
        .colorAttachmentCount = 1,
        .pColorAttachmentFormats = &FORMAT,
    };
    VkGraphicsPipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
        .pNext = &rendering,
        .stageCount = COUNT(stages),
        .pStages = stages,
        .pVertexInputState = &input,
        .pInputAssemblyState = &assembly,
        .pViewportState = &viewports,
        .pRasterizationState = &raster,
        .pMultisampleState = &samples,
        .pColorBlendState = &blend,
        .layout = scene->layout,
    };
    VK(vkCreateGraphicsPipelines(scene->device, VK_NULL_HANDLE, 1, &info, NULL, &scene->pipeline));
    for (size_t stage = 0; stage < COUNT(stages); stage++) {
        vkDestroyShaderModule(scene->device, stages[stage].module, NULL);
    }
}

static void start_using(VkCommandBuffer commands, Image image) {
    VkImageMemoryBarrier barrier = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
        .dstAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
        .newLayout = VK_IMAGE_LAYOUT_GENERAL,
        .image = image.image,
        .subresourceRange = WHOLE_IMAGE,
    };
    VkPipelineStageFlags all = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    vkCmdPipelineBarrier(commands, all, all, 0, 0, NULL, 0, NULL, 1, &barrier);
}

static void wait_for_writes(VkCommandBuffer commands) {
    VkMemoryBarrier barrier = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, VK_ACCESS_MEMORY_WRITE_BIT, VK_ACCESS_MEMORY_READ_BIT};
    VkPipelineStageFlags all = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    vkCmdPipelineBarrier(commands, all, all | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &barrier, 0, NULL, 0, NULL);
}

static VkBufferImageCopy whole_image_at(size_t offset, uint32_t side) {
    return (VkBufferImageCopy){
        .bufferOffset = offset,
        .imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
        .imageExtent = {side, side, 1},
    };
}

static void record(const Scene *scene, VkCommandBuffer commands) {
    start_using(commands, scene->texture);
    start_using(commands, scene->target);
    VkBufferImageCopy upload = whole_image_at(offsetof(Data, texels), TEXTURE_SIDE);
    vkCmdCopyBufferToImage(commands, scene->buffer, scene->texture.image, VK_IMAGE_LAYOUT_GENERAL, 1, &upload);
    wait_for_writes(commands);

    VkRenderingAttachmentInfo attachment = {
        .sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
        .imageView = scene->target.view,
        .imageLayout = VK_IMAGE_LAYOUT_GENERAL,
        .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
        .storeOp = VK_ATTACHMENT_STORE_OP_STORE,
    };
    VkRenderingInfo rendering = {
        .sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
        .renderArea = {{0, 0}, {PICTURE_SIDE, PICTURE_SIDE}},
        .layerCount = 1,
        .colorAttachmentCount = 1,
        .pColorAttachments = &attachment,
    };
    VkDeviceSize vertex_offset = offsetof(Data, vertices);
    vkCmdBeginRendering(commands, &rendering);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, scene->pipeline);
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, scene->layout, 0, 1, &scene->set, 0, NULL);
    vkCmdBindVertexBuffers(commands, 0, 1, &scene->buffer, &vertex_offset);
    vkCmdPushConstants(commands, scene->layout, VK_SHADER_STAGE_VERTEX_BIT, 0, sizeof MODEL, MODEL);
    vkCmdDraw(commands, COUNT(DATA.vertices), 1, 0, 0);
    vkCmdEndRendering(commands);
    wait_for_writes(commands);

    VkBufferImageCopy download = whole_image_at(offsetof(Data, picture), PICTURE_SIDE);
    vkCmdCopyImageToBuffer(commands, scene->target.image, VK_IMAGE_LAYOUT_GENERAL, scene->buffer, 1, &download);
    wait_for_writes(commands);
}

static void render(const Scene *scene) {
    VkCommandPoolCreateInfo pool_info = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, NULL, 0, scene->queue_family};
    VkCommandPool pool;
    VK(vkCreateCommandPool(scene->device, &pool_info, NULL, &pool));
    VkCommandBufferAllocateInfo info = {
        VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, NULL, pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1,
    };
    VkCommandBuffer commands;
    VK(vkAllocateCommandBuffers(scene->device, &info, &commands));

    VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    VK(vkBeginCommandBuffer(commands, &begin));
    record(scene, commands);
    VK(vkEndCommandBuffer(commands));

    VkQueue queue;
    vkGetDeviceQueue(scene->device, scene->queue_family, 0, &queue);
    VkSubmitInfo submit = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands};
    VK(vkQueueSubmit(queue, 1, &submit, VK_NULL_HANDLE));
    VK(vkQueueWaitIdle(queue));
    vkDestroyCommandPool(scene->device, pool, NULL);
}

static void destroy_image(VkDevice device, Image image) {
    vkDestroyImageView(device, image.view, NULL);
    vkDestroyImage(device, image.image, NULL);
    vkFreeMemory(device, image.memory, NULL);
}

static void destroy(const Scene *scene) {
    VkDevice device = scene->device;
    vkDestroyPipeline(device, scene->pipeline, NULL);
    vkDestroyPipelineLayout(device, scene->layout, NULL);
    vkDestroyDescriptorPool(device, scene->descriptor_pool, NULL);
    vkDestroyDescriptorSetLayout(device, scene->set_layout, NULL);
    vkDestroySampler(device, scene->sampler, NULL);
    destroy_image(device, scene->texture);
    destroy_image(device, scene->target);
    vkDestroyBuffer(device, scene->buffer, NULL);
    vkFreeMemory(device, scene->buffer_memory, NULL);
    vkDestroyDevice(device, NULL);
    vkDestroyInstance(scene->instance, NULL);
}

bool draw_scene(SceneShader vertex, SceneShader fragment, uint8_t rgba[PICTURE_BYTES]) {
    Scene scene = {0};
    if (!open_device(&scene)) {
        return false;
    }
    create_buffer(&scene);
    scene.texture = create_image(&scene, TEXTURE_SIDE, VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT);
    scene.target = create_image(&scene, PICTURE_SIDE, VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT);
    create_descriptors(&scene);
    create_pipeline(&scene, vertex, fragment);
    render(&scene);
    memcpy(rgba, scene.data->picture, PICTURE_BYTES);
    destroy(&scene);
    return true;
}
