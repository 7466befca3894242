/* What the examples and the tests share. On any failure these print a message and exit. */

#ifndef COMMON_H
#define COMMON_H

#include <slotwise.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* Calls a function of slotwise that takes an error last, and leaves that argument out. */
#define TRY(function, ...)                                                                         \
    do {                                                                                           \
        SlotwiseError *error_;                                                                     \
        if (function(__VA_ARGS__, &error_) != SLOTWISE_STATUS_OK) {                                \
            fail("%s", slotwise_error_message(error_));                                            \
        }                                                                                          \
    } while (0)

#define REQUIRE(condition) ((condition) ? (void)0 : fail("%s:%d: %s", __FILE__, __LINE__, #condition))

/* For a call that returns only a status. */
#define REQUIRE_OK(call) REQUIRE((call) == SLOTWISE_STATUS_OK)

/* A file's contents, with a zero after them. Free `data`. */
typedef struct {
    char *data;
    size_t size;
} File;

void fail(const char *format, ...) __attribute__((noreturn, format(printf, 1, 2)));

/* Zeroed memory for `count` items. */
void *allocate(size_t count, size_t size);

File read_file(const char *path);

SlotwiseModule *read_module(const char *path);

#endif
