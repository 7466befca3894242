/*
 * Does many jobs through the library, for `cargo xtask c test` to compare with the command.
 *
 * Each line of JOBS is one call. It has an input's path and its output's for each stage, with a tab
 * after each. A job that fails writes nothing.
 */

#define _POSIX_C_SOURCE 200809L

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../common.h"

enum { MAX_STAGES = 16 };

typedef SlotwiseStatus Work(const SlotwiseShader *, size_t, const SlotwiseOptions *, SlotwiseOutput **, SlotwiseError **);

static SlotwiseStatus optimize(const SlotwiseShader *shaders, size_t count, const SlotwiseOptions *options,
                               SlotwiseOutput **output, SlotwiseError **error) {
    REQUIRE(count == 1);
    return slotwise_optimize(shaders, options, output, error);
}

static void write_module(const SlotwiseOutput *output, size_t index, const char *path) {
    const uint32_t *words;
    size_t count;
    REQUIRE_OK(slotwise_output_words(output, index, &words, &count));
    FILE *file = fopen(path, "wb");
    REQUIRE(file && fwrite(words, sizeof *words, count, file) == count && fclose(file) == 0);
}

static void run_job(Work *work, const SlotwiseOptions *options, char *line) {
    SlotwiseShader shaders[MAX_STAGES];
    SlotwiseModule *modules[MAX_STAGES];
    const char *paths[MAX_STAGES];
    size_t count = 0;
    char *rest;
    for (char *input = strtok_r(line, "\t", &rest); input; input = strtok_r(NULL, "\t", &rest)) {
        REQUIRE(count < MAX_STAGES);
        /* If this fails the module is null, and so the job fails too. */
        File file = read_file(input);
        slotwise_module_read(file.data, file.size, &modules[count], NULL);
        free(file.data);
        shaders[count] = SLOTWISE_INIT(SlotwiseShader);
        shaders[count].module = modules[count];
        paths[count++] = strtok_r(NULL, "\t", &rest);
    }

    SlotwiseOutput *output;
    SlotwiseStatus status = work(shaders, count, options, &output, NULL);
    REQUIRE(status != SLOTWISE_STATUS_INTERNAL);
    for (size_t index = 0; index < count; index++) {
        if (status == SLOTWISE_STATUS_OK) {
            write_module(output, index, paths[index]);
        }
        slotwise_module_destroy(modules[index]);
    }
    slotwise_output_destroy(output);
}

int main(int argc, char **argv) {
    if (argc < 3) {
        fail("usage: batch opt|link JOBS [--shared] [FLAG...]");
    }
    Work *work = strcmp(argv[1], "opt") == 0 ? optimize : slotwise_link;
    int first_flag = 3;
    if (first_flag < argc && strcmp(argv[first_flag], "--shared") == 0) {
        work = slotwise_link_shared;
        first_flag++;
    }
    SlotwiseOptions *options;
    REQUIRE_OK(slotwise_options_create(&options));
    TRY(slotwise_options_add_flags, options, (const char *const *)argv + first_flag, (size_t)(argc - first_flag));

    File jobs = read_file(argv[2]);
    char *rest;
    for (char *line = strtok_r(jobs.data, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
        run_job(work, options, line);
    }
    free(jobs.data);
    slotwise_options_destroy(options);
    return 0;
}
