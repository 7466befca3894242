#include "common.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void fail(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("error: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    exit(EXIT_FAILURE);
}

void *allocate(size_t count, size_t size) {
    /* For no bytes, calloc may give null. */
    void *memory = calloc(count ? count : 1, size);
    REQUIRE(memory != NULL);
    return memory;
}

File read_file(const char *path) {
    FILE *stream = fopen(path, "rb");
    /* A folder opens too, and fails only when it is read. */
    if (!stream || (fgetc(stream) == EOF && ferror(stream)) || fseek(stream, 0, SEEK_END) != 0) {
        fail("%s: %s", path, strerror(errno));
    }
    File file = {NULL, (size_t)ftell(stream)};
    file.data = allocate(file.size + 1, 1);
    rewind(stream);
    REQUIRE(fread(file.data, 1, file.size, stream) == file.size);
    fclose(stream);
    return file;
}

SlotwiseModule *read_module(const char *path) {
    File file = read_file(path);
    SlotwiseModule *module;
    SlotwiseError *error;
    if (slotwise_module_read(file.data, file.size, &module, &error) != SLOTWISE_STATUS_OK) {
        fail("%s: %s", path, slotwise_error_message(error));
    }
    free(file.data);
    return module;
}
