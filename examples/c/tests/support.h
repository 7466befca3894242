/* What the tests share. They run in the folder that has the example shaders. */

#ifndef SUPPORT_H
#define SUPPORT_H

#ifdef __cplusplus
#include <slotwise.h>
extern "C" {
#endif

#include "../common.h"

/* Calls a function that takes an error last, which must fail with `status` and a message that has `words`. */
#define REFUSED(status, words, function, ...)                                                      \
    do {                                                                                           \
        SlotwiseError *error_;                                                                     \
        SlotwiseStatus status_ = function(__VA_ARGS__, &error_);                                   \
        require_error(__LINE__, status_, error_, SLOTWISE_STATUS_##status, words);                 \
    } while (0)

/* Destroys `error`. */
void require_error(int line, SlotwiseStatus found, SlotwiseError *error, SlotwiseStatus expected, const char *words);

SlotwiseShader shader_of_module(const SlotwiseModule *module);
SlotwiseShader shader_of_bytes(const void *code, size_t size);
SlotwiseShader shader_of_text(const char *text_ir);
SlotwiseShader shader_of_output(const SlotwiseOutput *output, size_t index);

/* Options from flags with spaces between them. */
SlotwiseOptions *options_from(const char *flags);

/* Optimises with `flags`, which must succeed. */
SlotwiseOutput *optimized(SlotwiseShader shader, const char *flags);

bool have_same_words(const SlotwiseOutput *first, const SlotwiseOutput *second);

/* Compares two outputs, and destroys them. */
bool were_the_same(SlotwiseOutput *first, SlotwiseOutput *second);

/* Asks about every block, value, index and type, checks that the answers fit together, and counts the instructions. */
size_t walk(const SlotwiseCompiled *compiled);

#ifdef __cplusplus
}
#endif

#endif
