/* Eight threads share one module for each stage, one set of options, one key and one compiled pipeline. */

#define _POSIX_C_SOURCE 200809L

#include <pthread.h>

#include "support.h"

enum { THREADS = 8, VARIANTS = 6, SHININESS_ID = 1 };

typedef struct {
    SlotwiseModule *vertex, *fragment;
    SlotwiseOptions *options;
    SlotwiseKey *key;
    /* No thread has walked it yet, so they race to build its tables. */
    SlotwiseCompiled *compiled;
    /* What one thread alone made of each variant. */
    SlotwiseOutput *expected[VARIANTS];
    pthread_barrier_t start;
} Shared;

typedef struct {
    Shared *shared;
    int first_variant;
    pthread_t thread;
} Worker;

static SlotwiseOutput *link_variant(const Shared *shared, int variant) {
    float shininess = 3.0f + (float)variant;
    SlotwiseSpecializationEntry entry = {SHININESS_ID, 0, sizeof shininess};
    SlotwiseShader shaders[] = {shader_of_module(shared->vertex), shader_of_module(shared->fragment)};
    shaders[1].specialization = &(SlotwiseSpecialization){1, &entry, sizeof shininess, &shininess};
    SlotwiseOutput *output;
    TRY(slotwise_link, shaders, COUNT(shaders), shared->options, &output);
    return output;
}

static SlotwiseCompiled *compile(const Shared *shared) {
    SlotwiseShader shaders[] = {shader_of_module(shared->vertex), shader_of_module(shared->fragment)};
    SlotwiseCompiled *compiled;
    TRY(slotwise_compile, shaders, COUNT(shaders), shared->key, shared->options, &compiled);
    return compiled;
}

static void *work(void *argument) {
    const Worker *worker = argument;
    Shared *shared = worker->shared;
    pthread_barrier_wait(&shared->start);

    size_t inst_count = walk(shared->compiled);
    for (int step = 0; step < VARIANTS; step++) {
        int variant = (worker->first_variant + step) % VARIANTS;
        SlotwiseOutput *output = link_variant(shared, variant);
        REQUIRE(have_same_words(output, shared->expected[variant]));
        slotwise_output_destroy(output);

        /* An error belongs to the thread that made the call. */
        SlotwiseShader twins[] = {shader_of_module(shared->vertex), shader_of_module(shared->vertex)};
        REFUSED(MISMATCH, "both are vertex", slotwise_link, twins, COUNT(twins), shared->options, &output);
    }
    SlotwiseCompiled *own = compile(shared);
    REQUIRE(walk(own) == inst_count);
    /* Another thread destroys it. */
    return own;
}

int main(void) {
    Shared shared = {.vertex = read_module("lit.vert.spv"), .fragment = read_module("lit.frag.spv")};
    shared.options = options_from("--strip-debug");
    TRY(slotwise_key_create, slotwise_target_name(0), &shared.key);
    shared.compiled = compile(&shared);
    for (int variant = 0; variant < VARIANTS; variant++) {
        shared.expected[variant] = link_variant(&shared, variant);
    }
    REQUIRE(!have_same_words(shared.expected[0], shared.expected[1]));

    Worker workers[THREADS];
    REQUIRE(pthread_barrier_init(&shared.start, NULL, THREADS) == 0);
    for (int index = 0; index < THREADS; index++) {
        workers[index] = (Worker){.shared = &shared, .first_variant = index};
        REQUIRE(pthread_create(&workers[index].thread, NULL, work, &workers[index]) == 0);
    }
    for (int index = 0; index < THREADS; index++) {
        void *compiled;
        REQUIRE(pthread_join(workers[index].thread, &compiled) == 0);
        slotwise_compiled_destroy(compiled);
    }

    pthread_barrier_destroy(&shared.start);
    slotwise_module_destroy(shared.vertex);
    slotwise_module_destroy(shared.fragment);
    slotwise_options_destroy(shared.options);
    slotwise_key_destroy(shared.key);
    slotwise_compiled_destroy(shared.compiled);
    for (int variant = 0; variant < VARIANTS; variant++) {
        slotwise_output_destroy(shared.expected[variant]);
    }
    return 0;
}
