/* A lit, textured triangle, for lit.vert and lit.frag. Nothing here is particular to slotwise. */

#ifndef SCENE_H
#define SCENE_H

#include <stdbool.h>
#include <vulkan/vulkan.h>

enum { PICTURE_SIDE = 64, PICTURE_BYTES = PICTURE_SIDE * PICTURE_SIDE * 4 };

typedef struct {
    const uint32_t *code;
    size_t code_size;
    const VkSpecializationInfo *constants;
} SceneShader;

/* Draws with a new pipeline on the first device with Vulkan 1.3, or returns false if there is none. */
bool draw_scene(SceneShader vertex, SceneShader fragment, uint8_t rgba[PICTURE_BYTES]);

#endif
