/* examples/selector in C: compiles a pipeline, walks its code, and prints the same pseudo-assembly. */

#include <getopt.h>
#include <stdlib.h>
#include <string.h>

#include "select.h"

#define USAGE "usage: selector [--target NAME] [--key FIELD=VALUE] [--separate] [--reload] (STAGE... | --batch LIST)"

enum { MAX_STAGES = 16, MAX_SETTINGS = 64, MAX_PATH = 4096 };

typedef struct {
    SlotwiseKey *key;
    SlotwiseOptions *options;
    Table table;
    /* Whether to store each result and load it again, as a driver's cache would. */
    bool reloads;
} Driver;

static SlotwiseCompiled *reload(SlotwiseCompiled *compiled) {
    SlotwiseBytes *stored;
    REQUIRE_OK(slotwise_compiled_store(compiled, &stored));
    slotwise_compiled_destroy(compiled);
    TRY(slotwise_compiled_load, slotwise_bytes_data(stored), slotwise_bytes_size(stored), &compiled);
    slotwise_bytes_destroy(stored);
    return compiled;
}

/* Prints why, and returns null, if the pipeline cannot be compiled. */
static SlotwiseCompiled *compile(const Driver *driver, char *const *paths, size_t count) {
    SlotwiseShader *shaders = allocate(count, sizeof(SlotwiseShader));
    for (size_t stage = 0; stage < count; stage++) {
        File file = read_file(paths[stage]);
        shaders[stage] = SLOTWISE_INIT(SlotwiseShader);
        shaders[stage].code = file.data;
        shaders[stage].code_size = file.size;
        shaders[stage].name = paths[stage];
    }
    SlotwiseCompiled *compiled;
    SlotwiseError *error;
    if (slotwise_compile(shaders, count, driver->key, driver->options, &compiled, &error) != SLOTWISE_STATUS_OK) {
        fprintf(stderr, "error: %s\n", slotwise_error_message(error));
        slotwise_error_destroy(error);
    }
    for (size_t stage = 0; stage < count; stage++) {
        free((void *)shaders[stage].code);
    }
    free(shaders);
    return compiled && driver->reloads ? reload(compiled) : compiled;
}

/* `line` is the pipeline's place in a list, or 0. */
static bool assemble(const Driver *driver, char *const *paths, size_t count, size_t line) {
    SlotwiseCompiled *compiled = compile(driver, paths, count);
    if (!compiled) {
        return false;
    }
    if (line > 0) {
        printf("; pipeline %zu\n", line);
    }
    SlotwiseCompiledInfo info = SLOTWISE_INIT(SlotwiseCompiledInfo);
    REQUIRE_OK(slotwise_compiled_info(compiled, &info));
    for (size_t stage = 0; stage < info.stage_count; stage++) {
        const SlotwiseCode *code;
        REQUIRE_OK(slotwise_compiled_code(compiled, stage, &code));
        select_instructions(stdout, code, &driver->table);
    }
    slotwise_compiled_destroy(compiled);
    return true;
}

/* The paths on a line of `list`, which are from its folder. One with spaces is in quotes, and `#` starts a comment. */
static size_t split_line(const char *list, const char *line, char paths[MAX_STAGES][MAX_PATH]) {
    const char *spaces = " \t\r";
    const char *last_slash = strrchr(list, '/');
    size_t count = 0;
    for (line += strspn(line, spaces); *line && *line != '#'; line += strspn(line, spaces)) {
        bool is_quoted = *line == '"';
        line += is_quoted;
        int length = (int)strcspn(line, is_quoted ? "\"" : spaces);
        int folder_length = last_slash && *line != '/' ? (int)(last_slash + 1 - list) : 0;
        REQUIRE(count < MAX_STAGES);
        REQUIRE(snprintf(paths[count++], MAX_PATH, "%.*s%.*s", folder_length, list, length, line) < MAX_PATH);
        line += length + (line[length] == '"');
    }
    return count;
}

static bool assemble_list(const Driver *driver, const char *list) {
    static char storage[MAX_STAGES][MAX_PATH];
    char *paths[MAX_STAGES];
    for (size_t stage = 0; stage < MAX_STAGES; stage++) {
        paths[stage] = storage[stage];
    }

    const char byte_order_mark[] = "\xef\xbb\xbf";
    File text = read_file(list);
    char *line = text.data;
    if (strncmp(line, byte_order_mark, strlen(byte_order_mark)) == 0) {
        line += strlen(byte_order_mark);
    }
    bool all_compile = true;
    for (size_t number = 1; line < text.data + text.size; number++) {
        line[strcspn(line, "\n")] = '\0';
        size_t count = split_line(list, line, storage);
        if (count > 0) {
            all_compile &= assemble(driver, paths, count, number);
        }
        line += strlen(line) + 1;
    }
    free(text.data);
    return all_compile;
}

int main(int argc, char **argv) {
    const struct option flags[] = {
        {"target", required_argument, NULL, 't'},
        {"key", required_argument, NULL, 'k'},
        {"batch", required_argument, NULL, 'b'},
        {"separate", no_argument, NULL, 's'},
        {"reload", no_argument, NULL, 'r'},
        {NULL, 0, NULL, 0},
    };
    const char *target = slotwise_target_name(0);
    const char *list = NULL;
    const char *settings[MAX_SETTINGS];
    size_t setting_count = 0;
    Driver driver = {0};
    REQUIRE_OK(slotwise_options_create(&driver.options));
    for (int flag; (flag = getopt_long(argc, argv, "t:", flags, NULL)) != -1;) {
        switch (flag) {
        case 't':
            target = optarg;
            break;
        case 'k':
            REQUIRE(setting_count < MAX_SETTINGS);
            settings[setting_count++] = optarg;
            break;
        case 'b':
            list = optarg;
            break;
        case 's':
            TRY(slotwise_options_enable, driver.options, SLOTWISE_OPTION_SEPARATE);
            break;
        case 'r':
            driver.reloads = true;
            break;
        default:
            fail(USAGE);
        }
    }
    size_t stage_count = (size_t)(argc - optind);
    if ((list != NULL) == (stage_count > 0)) {
        fail(USAGE);
    }

    TRY(slotwise_key_create, target, &driver.key);
    for (size_t setting = 0; setting < setting_count; setting++) {
        TRY(slotwise_key_set, driver.key, settings[setting]);
    }
    char table_path[MAX_PATH];
    snprintf(table_path, sizeof table_path, "%s/%s.txt", TABLES_FOLDER, target);
    driver.table = read_table(table_path);

    bool succeeded = list ? assemble_list(&driver, list) : assemble(&driver, argv + optind, stage_count, 0);
    free_table(driver.table);
    slotwise_options_destroy(driver.options);
    slotwise_key_destroy(driver.key);
    return succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
}
