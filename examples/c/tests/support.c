#include "support.h"

#include <string.h>

enum { MAX_FLAGS = 16, MAX_FLAG_TEXT = 256 };

void require_error(int line, SlotwiseStatus found, SlotwiseError *error, SlotwiseStatus expected, const char *words) {
    const char *message = slotwise_error_message(error);
    if (found != expected || !error || slotwise_error_status(error) != found || !strstr(message, words)) {
        fail("line %d: expected status %d with `%s`, not %d: %s", line, (int)expected, words, (int)found, message);
    }
    slotwise_error_destroy(error);
}

SlotwiseShader shader_of_module(const SlotwiseModule *module) {
    SlotwiseShader shader = SLOTWISE_INIT(SlotwiseShader);
    shader.module = module;
    return shader;
}

SlotwiseShader shader_of_bytes(const void *code, size_t size) {
    SlotwiseShader shader = SLOTWISE_INIT(SlotwiseShader);
    shader.code = code;
    shader.code_size = size;
    return shader;
}

SlotwiseShader shader_of_text(const char *text_ir) {
    return shader_of_bytes(text_ir, strlen(text_ir));
}

SlotwiseShader shader_of_output(const SlotwiseOutput *output, size_t index) {
    const uint32_t *words;
    size_t count;
    REQUIRE_OK(slotwise_output_words(output, index, &words, &count));
    return shader_of_bytes(words, count * sizeof *words);
}

SlotwiseOptions *options_from(const char *flags) {
    char text[MAX_FLAG_TEXT];
    REQUIRE(strlen(flags) < sizeof text);
    strcpy(text, flags);
    const char *arguments[MAX_FLAGS] = {text};
    size_t count = 1;
    for (char *space = strchr(text, ' '); space; space = strchr(space + 1, ' ')) {
        REQUIRE(count < MAX_FLAGS);
        *space = '\0';
        arguments[count++] = space + 1;
    }
    SlotwiseOptions *options;
    REQUIRE_OK(slotwise_options_create(&options));
    TRY(slotwise_options_add_flags, options, arguments, count);
    return options;
}

SlotwiseOutput *optimized(SlotwiseShader shader, const char *flags) {
    SlotwiseOptions *options = options_from(flags);
    SlotwiseOutput *output;
    TRY(slotwise_optimize, &shader, options, &output);
    slotwise_options_destroy(options);
    return output;
}

bool have_same_words(const SlotwiseOutput *first, const SlotwiseOutput *second) {
    SlotwiseOutputInfo info = SLOTWISE_INIT(SlotwiseOutputInfo);
    REQUIRE_OK(slotwise_output_info(first, &info));
    REQUIRE(info.module_count > 0);
    for (size_t index = 0; index < info.module_count; index++) {
        SlotwiseShader one = shader_of_output(first, index);
        SlotwiseShader other = shader_of_output(second, index);
        if (one.code_size != other.code_size || memcmp(one.code, other.code, one.code_size) != 0) {
            return false;
        }
    }
    return true;
}

bool were_the_same(SlotwiseOutput *first, SlotwiseOutput *second) {
    bool are_the_same = have_same_words(first, second);
    slotwise_output_destroy(first);
    slotwise_output_destroy(second);
    return are_the_same;
}

static SlotwiseValue checked_value(const SlotwiseCode *code, uint32_t id) {
    SlotwiseValue value = SLOTWISE_INIT(SlotwiseValue);
    REQUIRE_OK(slotwise_code_value(code, id, &value));
    REQUIRE(slotwise_op_name(value.op) != NULL);
    SlotwiseType type = SLOTWISE_INIT(SlotwiseType);
    REQUIRE_OK(slotwise_code_type(code, value.type_id, &type));
    REQUIRE(type.kind != SLOTWISE_TYPE_KIND_VECTOR || type.part_count == value.component_count);
    return value;
}

static void check_read(const SlotwiseCode *code, uint32_t id, uint32_t position) {
    SlotwiseValue value = checked_value(code, id);
    REQUIRE(value.use_count > 0);
    REQUIRE(value.is_global || (value.live_start <= position && position <= value.live_end));
}

static void walk_inst(const SlotwiseCode *code, uint32_t id) {
    SlotwiseValue inst = checked_value(code, id);
    for (size_t src = 0; src < inst.src_count; src++) {
        check_read(code, inst.srcs[src], inst.position);
        if (inst.src_names) {
            uint32_t found;
            REQUIRE_OK(slotwise_code_find_src(code, id, inst.src_names[src], &found));
            REQUIRE(found == inst.srcs[src]);
        }
    }
    for (size_t position = 0; position < inst.index_count; position++) {
        SlotwiseIndex index = SLOTWISE_INIT(SlotwiseIndex);
        REQUIRE_OK(slotwise_code_index(code, id, position, &index));
        uint32_t found;
        REQUIRE_OK(slotwise_code_find_index(code, id, index.name, &found));
        REQUIRE(found == index.value && slotwise_index_name(index.name) != NULL);
    }
}

static size_t walk_block(const SlotwiseCode *code, uint32_t index) {
    SlotwiseBlock block = SLOTWISE_INIT(SlotwiseBlock);
    REQUIRE_OK(slotwise_code_block(code, index, &block));
    for (size_t inst = 0; inst < block.inst_count; inst++) {
        walk_inst(code, block.insts[inst]);
    }
    for (size_t argument = 0; argument < block.argument_count; argument++) {
        check_read(code, block.arguments[argument], block.exit_position);
    }
    if (block.exit == SLOTWISE_EXIT_BRANCH) {
        check_read(code, block.condition, block.exit_position);
    }
    for (size_t edge = 0; edge < block.predecessor_count; edge++) {
        SlotwiseBlock before = SLOTWISE_INIT(SlotwiseBlock);
        REQUIRE_OK(slotwise_code_block(code, block.predecessors[edge], &before));
        REQUIRE(before.successors[0] == index || before.successors[1] == index);
        REQUIRE(before.argument_count == block.param_count);
        REQUIRE(block.predecessors[edge] < index || block.predecessors[edge] == block.back_edge);
    }
    return block.inst_count;
}

size_t walk(const SlotwiseCompiled *compiled) {
    SlotwiseCompiledInfo info = SLOTWISE_INIT(SlotwiseCompiledInfo);
    REQUIRE_OK(slotwise_compiled_info(compiled, &info));
    size_t inst_count = 0;
    for (size_t index = 0; index < info.code_count; index++) {
        const SlotwiseCode *code;
        REQUIRE_OK(slotwise_compiled_code(compiled, index, &code));
        SlotwiseCodeInfo sizes = SLOTWISE_INIT(SlotwiseCodeInfo);
        REQUIRE_OK(slotwise_code_info(code, &sizes));
        for (uint32_t block = 0; block < sizes.block_count; block++) {
            inst_count += walk_block(code, block);
        }
    }
    return inst_count;
}
