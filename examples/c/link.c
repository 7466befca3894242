/* Reads lit.vert.spv and lit.frag.spv once, and links them for each value of a specialisation constant. */

#include <stdio.h>

#include "common.h"

/* From lit.frag. */
enum { SPECULAR_ID = 0 };

int main(int argc, char **argv) {
    if (argc != 3) {
        fail("usage: link lit.vert.spv lit.frag.spv");
    }
    SlotwiseModule *vertex = read_module(argv[1]);
    SlotwiseModule *fragment = read_module(argv[2]);

    const char *flags[] = {"-O", "--strip-debug", "--target-env=vulkan1.3"};
    SlotwiseOptions *options;
    REQUIRE_OK(slotwise_options_create(&options));
    TRY(slotwise_options_add_flags, options, flags, COUNT(flags));

    for (uint32_t specular = 0; specular <= 1; specular++) {
        SlotwiseSpecializationEntry entry = {SPECULAR_ID, 0, sizeof specular};
        SlotwiseSpecialization constants = {1, &entry, sizeof specular, &specular};

        SlotwiseShader shaders[] = {SLOTWISE_INIT(SlotwiseShader), SLOTWISE_INIT(SlotwiseShader)};
        shaders[0].module = vertex;
        shaders[0].name = argv[1];
        shaders[1].module = fragment;
        shaders[1].name = argv[2];
        shaders[1].specialization = &constants;

        SlotwiseOutput *output;
        TRY(slotwise_link, shaders, COUNT(shaders), options, &output);
        for (size_t stage = 0; stage < COUNT(shaders); stage++) {
            const uint32_t *words;
            size_t count;
            REQUIRE_OK(slotwise_output_words(output, stage, &words, &count));
            printf("SPECULAR=%u: %s has %zu words\n", (unsigned)specular, shaders[stage].name, count);
        }
        slotwise_output_destroy(output);
    }

    slotwise_options_destroy(options);
    slotwise_module_destroy(vertex);
    slotwise_module_destroy(fragment);
    return 0;
}
