/* A damaged module or stored result gives a result or an error, and never a crash or an internal error. */

#include <stdlib.h>
#include <string.h>

#include "support.h"

enum { DEFAULT_ROUNDS = 300, HEADER_WORDS = 5 };

typedef struct {
    SlotwiseOptions *options;
    size_t taken, refused;
} Trial;

/* Xorshift, from a fixed seed. */
static uint32_t random_below(size_t bound) {
    static uint64_t state = 88172645463325252u;
    state ^= state << 13;
    state ^= state >> 7;
    state ^= state << 17;
    return (uint32_t)(state % bound);
}

/* The copy has no spare byte, so Valgrind sees any read past its end. */
static File damaged_copy(File original) {
    bool is_cut = random_below(8) == 0;
    File copy = {NULL, is_cut ? random_below(original.size) : original.size};
    copy.data = allocate(copy.size, 1);
    memcpy(copy.data, original.data, copy.size);
    if (is_cut) {
        return copy;
    }
    uint32_t *words = (uint32_t *)copy.data;
    uint32_t *word = &words[random_below(copy.size / sizeof *words)];
    switch (random_below(4)) {
    case 0:
        *word ^= 1u << random_below(32);
        break;
    case 1:
        *word += 1;
        break;
    case 2:
        *word = words[HEADER_WORDS + random_below(copy.size / sizeof *words - HEADER_WORDS)];
        break;
    default:
        *word = random_below(2) ? 0 : UINT32_MAX;
    }
    return copy;
}

static void count(Trial *trial, SlotwiseStatus status, const void *result, SlotwiseError *error) {
    if (status == SLOTWISE_STATUS_INTERNAL || status == SLOTWISE_STATUS_BAD_ARGUMENT) {
        fail("%s", slotwise_error_message(error));
    }
    bool is_taken = status == SLOTWISE_STATUS_OK;
    REQUIRE(is_taken == (result != NULL) && is_taken == (error == NULL));
    trial->taken += is_taken;
    trial->refused += !is_taken;
    slotwise_error_destroy(error);
}

static void try_pipeline(Trial *trial, const SlotwiseShader shaders[2], const SlotwiseKey *key) {
    SlotwiseOutput *output;
    SlotwiseError *error;
    SlotwiseStatus status = slotwise_optimize(&shaders[0], trial->options, &output, &error);
    count(trial, status, output, error);
    slotwise_output_destroy(output);

    status = slotwise_link(shaders, 2, trial->options, &output, &error);
    count(trial, status, output, error);
    slotwise_output_destroy(output);

    SlotwiseCompiled *compiled;
    status = slotwise_compile(shaders, 2, key, trial->options, &compiled, &error);
    count(trial, status, compiled, error);
    if (compiled) {
        walk(compiled);
    }
    slotwise_compiled_destroy(compiled);
}

static void damaged_stores_are_refused(const Trial *trial, const SlotwiseShader shaders[2], const SlotwiseKey *key) {
    SlotwiseCompiled *compiled;
    TRY(slotwise_compile, shaders, 2, key, trial->options, &compiled);
    SlotwiseBytes *bytes;
    REQUIRE_OK(slotwise_compiled_store(compiled, &bytes));
    slotwise_compiled_destroy(compiled);

    File stored = {(char *)slotwise_bytes_data(bytes), slotwise_bytes_size(bytes)};
    for (int round = 0; round < DEFAULT_ROUNDS; round++) {
        File copy = damaged_copy(stored);
        if (copy.size != stored.size || memcmp(copy.data, stored.data, copy.size) != 0) {
            REFUSED(BAD_INPUT, "compile it again", slotwise_compiled_load, copy.data, copy.size, &compiled);
        }
        free(copy.data);
    }
    slotwise_bytes_destroy(bytes);
}

/* The one argument, if given, is how many damaged modules to try. */
int main(int argc, char **argv) {
    size_t rounds = argc > 1 ? strtoul(argv[1], NULL, 10) : DEFAULT_ROUNDS;
    File files[] = {read_file("lit.vert.spv"), read_file("lit.frag.spv")};
    Trial trial = {options_from(""), 0, 0};
    size_t target_count = 0;
    while (slotwise_target_name(target_count)) {
        target_count++;
    }
    REQUIRE(target_count > 0);

    for (size_t round = 0; round < rounds; round++) {
        SlotwiseKey *key;
        TRY(slotwise_key_create, slotwise_target_name(round % target_count), &key);
        uint32_t victim = random_below(COUNT(files));
        File partner = files[1 - victim];
        SlotwiseShader shaders[] = {
            shader_of_bytes(files[victim].data, files[victim].size),
            shader_of_bytes(partner.data, partner.size),
        };
        if (round == 0) {
            damaged_stores_are_refused(&trial, shaders, key);
        }

        File copy = damaged_copy(files[victim]);
        shaders[0] = shader_of_bytes(copy.data, copy.size);
        try_pipeline(&trial, shaders, key);
        free(copy.data);
        slotwise_key_destroy(key);
    }
    /* Some damage must get past the reader, or the rest of the library was not tried. */
    REQUIRE(trial.taken > rounds / 10 && trial.refused > rounds / 10);

    slotwise_options_destroy(trial.options);
    free(files[0].data);
    free(files[1].data);
    return 0;
}
