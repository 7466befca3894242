/*
 * Draws with lit.vert.spv and lit.frag.spv twice for each material: with the originals, which the
 * driver specialises, and with what slotwise has specialised and linked. The pictures must agree.
 */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../common.h"
#include "scene.h"

/* The exit status by which a test tells CTest that it was skipped. */
enum { SKIPPED = 77 };

/* Optimising may change the last bits of a float, and so which way a colour is rounded. */
enum { TOLERANCE = 1 };

typedef struct {
    VkBool32 specular;
    float shininess;
} Material;

static const Material MATERIALS[] = {{VK_FALSE, 32}, {VK_TRUE, 4}, {VK_TRUE, 90}};

static const VkSpecializationMapEntry ENTRIES[] = {
    {0, offsetof(Material, specular), sizeof(VkBool32)},
    {1, offsetof(Material, shininess), sizeof(float)},
};

static int largest_difference(const uint8_t *first, const uint8_t *second) {
    int largest = 0;
    for (size_t byte = 0; byte < PICTURE_BYTES; byte++) {
        int difference = abs(first[byte] - second[byte]);
        largest = difference > largest ? difference : largest;
    }
    return largest;
}

static SceneShader linked_shader(const SlotwiseOutput *output, size_t index) {
    const uint32_t *words;
    size_t count;
    REQUIRE_OK(slotwise_output_words(output, index, &words, &count));
    return (SceneShader){words, count * sizeof *words, NULL};
}

static SlotwiseOutput *link_material(File vertex, File fragment, const VkSpecializationInfo *constants) {
    SlotwiseShader shaders[] = {SLOTWISE_INIT(SlotwiseShader), SLOTWISE_INIT(SlotwiseShader)};
    shaders[0].code = vertex.data;
    shaders[0].code_size = vertex.size;
    shaders[1].code = fragment.data;
    shaders[1].code_size = fragment.size;
    shaders[1].specialization = (const SlotwiseSpecialization *)constants;

    SlotwiseOptions *options;
    REQUIRE_OK(slotwise_options_create(&options));
    SlotwiseOutput *output;
    TRY(slotwise_link, shaders, COUNT(shaders), options, &output);
    slotwise_options_destroy(options);
    return output;
}

int main(int argc, char **argv) {
    if (argc != 3) {
        fail("usage: draw lit.vert.spv lit.frag.spv");
    }
    File vertex = read_file(argv[1]);
    File fragment = read_file(argv[2]);

    static uint8_t expected[PICTURE_BYTES], found[PICTURE_BYTES], previous[PICTURE_BYTES];
    for (size_t index = 0; index < COUNT(MATERIALS); index++) {
        VkSpecializationInfo constants = {COUNT(ENTRIES), ENTRIES, sizeof(Material), &MATERIALS[index]};
        SceneShader original_vertex = {(const uint32_t *)vertex.data, vertex.size, NULL};
        SceneShader original_fragment = {(const uint32_t *)fragment.data, fragment.size, &constants};
        if (!draw_scene(original_vertex, original_fragment, expected)) {
            puts("there is no device with Vulkan 1.3");
            return SKIPPED;
        }

        SlotwiseOutput *output = link_material(vertex, fragment, &constants);
        REQUIRE(draw_scene(linked_shader(output, 0), linked_shader(output, 1), found));
        slotwise_output_destroy(output);

        int difference = largest_difference(expected, found);
        printf("material %zu: the pictures differ by at most %d of 255\n", index, difference);
        REQUIRE(difference <= TOLERANCE);
        /* A picture that was blank, or that the constants did not change, would prove nothing. */
        REQUIRE(largest_difference(expected, previous) > 10 * TOLERANCE);
        memcpy(previous, expected, PICTURE_BYTES);
    }
    free(vertex.data);
    free(fragment.data);
    return 0;
}
