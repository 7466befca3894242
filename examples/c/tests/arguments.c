/* A null, short or out-of-range argument is an error. */

#include <string.h>

#include "support.h"

#define BAD(call) REQUIRE((call) == SLOTWISE_STATUS_BAD_ARGUMENT)

/* A struct that says that it lacks its last byte. */
#define SHORT(Type) (&(Type){.struct_size = sizeof(Type) - 1})
#define WHOLE(Type) (&SLOTWISE_INIT(Type))

static void options_and_modules(SlotwiseOptions *options, const SlotwiseModule *module) {
    SlotwiseOptions *copy = options;
    BAD(slotwise_options_create(NULL));
    BAD(slotwise_options_clone(options, NULL));
    BAD(slotwise_options_clone(NULL, &copy));
    REQUIRE(copy == NULL);

    const char *flags[] = {"-O", NULL, "\xff"};
    REFUSED(BAD_ARGUMENT, "`options` is null", slotwise_options_enable, NULL, SLOTWISE_OPTION_EXACT);
    REFUSED(BAD_ARGUMENT, "no option 0", slotwise_options_enable, options, 0);
    REFUSED(BAD_ARGUMENT, "`options` is null", slotwise_options_add_flags, NULL, flags, 1);
    REFUSED(BAD_ARGUMENT, "`flags` is null", slotwise_options_add_flags, options, NULL, 1);
    REFUSED(BAD_ARGUMENT, "is null", slotwise_options_add_flags, options, flags, 2);
    REFUSED(BAD_ARGUMENT, "not UTF-8", slotwise_options_add_flags, options, flags + 2, 1);
    REFUSED(BAD_ARGUMENT, "count", slotwise_options_add_flags, options, flags, (size_t)-1);
    TRY(slotwise_options_add_flags, options, NULL, 0);
    BAD(slotwise_options_specialize(NULL, "0", "1", NULL));
    BAD(slotwise_options_specialize(options, NULL, "1", NULL));
    BAD(slotwise_options_specialize(options, "0", NULL, NULL));

    SlotwiseResourceLayout layout = SLOTWISE_INIT(SlotwiseResourceLayout);
    BAD(slotwise_options_set_resources(NULL, &layout, NULL));
    BAD(slotwise_options_set_resources(options, NULL, NULL));
    BAD(slotwise_options_set_resources(options, SHORT(SlotwiseResourceLayout), NULL));
    layout.push_constant_count = 1;
    REFUSED(BAD_ARGUMENT, "`push_constants` is null", slotwise_options_set_resources, options, &layout);
    layout.binding_count = 1;
    REFUSED(BAD_ARGUMENT, "`bindings` is null", slotwise_options_set_resources, options, &layout);
    layout.bindings = SHORT(SlotwiseBinding);
    REFUSED(BAD_ARGUMENT, "struct_size", slotwise_options_set_resources, options, &layout);
    BAD(slotwise_options_set_resources_json(NULL, "{}", NULL));
    BAD(slotwise_options_set_resources_json(options, NULL, NULL));

    SlotwiseModule *made;
    BAD(slotwise_module_read(NULL, 0, &made, NULL));
    BAD(slotwise_module_read(NULL, 20, &made, NULL));
    BAD(slotwise_module_read("", 0, NULL, NULL));
    REQUIRE(slotwise_module_read("", 0, &made, NULL) == SLOTWISE_STATUS_BAD_INPUT && made == NULL);
    BAD(slotwise_module_prepare(NULL, options, &made, NULL));
    BAD(slotwise_module_prepare(module, NULL, &made, NULL));
    BAD(slotwise_module_prepare(module, options, NULL, NULL));
}

static void shaders(const SlotwiseOptions *options, const SlotwiseModule *module) {
    SlotwiseOutput *output;
    SlotwiseShader shader = shader_of_module(module);
    BAD(slotwise_optimize(NULL, options, &output, NULL));
    BAD(slotwise_optimize(&shader, NULL, &output, NULL));
    BAD(slotwise_optimize(&shader, options, NULL, NULL));
    BAD(slotwise_link(NULL, 1, options, &output, NULL));
    BAD(slotwise_link(&shader, 0, options, &output, NULL));
    BAD(slotwise_link(&shader, 1, NULL, &output, NULL));
    BAD(slotwise_link_shared(NULL, 1, options, &output, NULL));
    BAD(slotwise_link_shared(&shader, 1, options, NULL, NULL));
    BAD(slotwise_verify(NULL, 1, &shader, 1, options, NULL));
    BAD(slotwise_verify(&shader, 1, NULL, 1, options, NULL));
    BAD(slotwise_verify(&shader, 1, &shader, 1, NULL, NULL));
    REFUSED(BAD_ARGUMENT, "SLOTWISE_INIT", slotwise_optimize, SHORT(SlotwiseShader), options, &output);
    REFUSED(BAD_ARGUMENT, "give one of", slotwise_optimize, WHOLE(SlotwiseShader), options, &output);

    SlotwiseShader both = shader_of_text("");
    both.module = module;
    REFUSED(BAD_ARGUMENT, "give one of", slotwise_optimize, &both, options, &output);

    uint32_t data = 1;
    SlotwiseSpecializationEntry entry = {0, 1, sizeof data};
    shader.specialization = &(SlotwiseSpecialization){1, NULL, sizeof data, &data};
    REFUSED(BAD_ARGUMENT, "`entries` is null", slotwise_optimize, &shader, options, &output);
    shader.specialization = &(SlotwiseSpecialization){1, &entry, sizeof data, NULL};
    REFUSED(BAD_ARGUMENT, "`data` is null", slotwise_optimize, &shader, options, &output);
    shader.specialization = &(SlotwiseSpecialization){1, &entry, sizeof data, &data};
    REFUSED(BAD_ARGUMENT, "outside the 4 bytes", slotwise_optimize, &shader, options, &output);
    entry.size = (size_t)-1;
    REFUSED(BAD_ARGUMENT, "outside the 4 bytes", slotwise_optimize, &shader, options, &output);

    /* A struct of a later header serves while its new field is zero. */
    struct {
        SlotwiseShader known;
        uint64_t added;
    } later = {shader_of_module(module), 0};
    later.known.struct_size = sizeof later;
    TRY(slotwise_optimize, &later.known, options, &output);
    slotwise_output_destroy(output);
    later.added = 1;
    REFUSED(UNSUPPORTED, "newer", slotwise_optimize, &later.known, options, &output);
}

static void outputs(const SlotwiseModule *module) {
    SlotwiseOutput *output = optimized(shader_of_module(module), "");
    const uint32_t *words;
    size_t count;
    SlotwiseBytes *bytes;
    BAD(slotwise_output_words(NULL, 0, &words, &count));
    BAD(slotwise_output_words(output, 1, &words, &count));
    BAD(slotwise_output_words(output, 0, NULL, &count));
    BAD(slotwise_output_words(output, 0, &words, NULL));
    BAD(slotwise_output_info(NULL, WHOLE(SlotwiseOutputInfo)));
    BAD(slotwise_output_info(output, NULL));
    BAD(slotwise_output_info(output, SHORT(SlotwiseOutputInfo)));
    BAD(slotwise_output_report(NULL, &bytes));
    BAD(slotwise_output_report(output, NULL));
    REQUIRE(slotwise_output_report(output, &bytes) == SLOTWISE_STATUS_NOT_FOUND);
    slotwise_output_destroy(output);
}

static void keys(SlotwiseKey *key) {
    SlotwiseKey *made;
    SlotwiseBytes *bytes;
    BAD(slotwise_key_create(NULL, &made, NULL));
    BAD(slotwise_key_create("nak", NULL, NULL));
    REFUSED(UNSUPPORTED, slotwise_target_name(0), slotwise_key_create, "z80", &made);
    BAD(slotwise_key_clone(NULL, &made));
    BAD(slotwise_key_set(NULL, "view_mask=1", NULL));
    BAD(slotwise_key_set(key, NULL, NULL));
    BAD(slotwise_key_set_number(NULL, "view_mask", 1, NULL));
    BAD(slotwise_key_set_number(key, NULL, 1, NULL));
    BAD(slotwise_key_set_json(NULL, "{}", NULL));
    BAD(slotwise_key_set_json(key, NULL, NULL));
    BAD(slotwise_key_json(NULL, &bytes));
    BAD(slotwise_key_json(key, NULL));
}

static void code_of(const SlotwiseCompiled *compiled) {
    const SlotwiseCode *code;
    BAD(slotwise_compiled_code(NULL, 0, &code));
    BAD(slotwise_compiled_code(compiled, 1, &code));
    BAD(slotwise_compiled_code(compiled, 0, NULL));
    REQUIRE_OK(slotwise_compiled_code(compiled, 0, &code));
    SlotwiseBlock block = SLOTWISE_INIT(SlotwiseBlock);
    REQUIRE_OK(slotwise_code_block(code, 0, &block));
    uint32_t inst = block.insts[0];

    SlotwiseBytes *bytes;
    uint32_t number;
    BAD(slotwise_code_info(NULL, WHOLE(SlotwiseCodeInfo)));
    BAD(slotwise_code_info(code, SHORT(SlotwiseCodeInfo)));
    BAD(slotwise_code_text(NULL, &bytes));
    BAD(slotwise_code_block(NULL, 0, &block));
    BAD(slotwise_code_block(code, SLOTWISE_NONE, &block));
    BAD(slotwise_code_block(code, 0, NULL));
    BAD(slotwise_code_value(NULL, inst, WHOLE(SlotwiseValue)));
    BAD(slotwise_code_value(code, SLOTWISE_NONE, WHOLE(SlotwiseValue)));
    BAD(slotwise_code_value(code, inst, SHORT(SlotwiseValue)));
    BAD(slotwise_code_type(NULL, 0, WHOLE(SlotwiseType)));
    BAD(slotwise_code_type(code, SLOTWISE_NONE, WHOLE(SlotwiseType)));
    BAD(slotwise_code_index(NULL, inst, 0, WHOLE(SlotwiseIndex)));
    BAD(slotwise_code_index(code, inst, 99, WHOLE(SlotwiseIndex)));
    BAD(slotwise_code_io_semantics(NULL, inst, WHOLE(SlotwiseIoSemantics)));
    BAD(slotwise_code_find_src(NULL, inst, SLOTWISE_SRC_OFFSET, &number));
    BAD(slotwise_code_find_src(code, inst, SLOTWISE_SRC_OFFSET, NULL));
    BAD(slotwise_code_find_index(NULL, inst, SLOTWISE_INDEX_ALIGN, &number));
    BAD(slotwise_code_find_index(code, inst, SLOTWISE_INDEX_ALIGN, NULL));
}

static void compiling(const SlotwiseKey *key, const SlotwiseOptions *options, const SlotwiseModule *module) {
    SlotwiseShader shader = shader_of_module(module);
    SlotwiseCompiled *compiled;
    BAD(slotwise_compile(NULL, 1, key, options, &compiled, NULL));
    BAD(slotwise_compile(&shader, 1, NULL, options, &compiled, NULL));
    BAD(slotwise_compile(&shader, 1, key, NULL, &compiled, NULL));
    BAD(slotwise_compile(&shader, 1, key, options, NULL, NULL));
    BAD(slotwise_compiled_load(NULL, 8, &compiled, NULL));
    TRY(slotwise_compile, &shader, 1, key, options, &compiled);

    SlotwiseBytes *bytes;
    BAD(slotwise_compiled_info(NULL, WHOLE(SlotwiseCompiledInfo)));
    BAD(slotwise_compiled_info(compiled, SHORT(SlotwiseCompiledInfo)));
    BAD(slotwise_compiled_io(NULL, 0, WHOLE(SlotwiseIoRow)));
    BAD(slotwise_compiled_io(compiled, 99, WHOLE(SlotwiseIoRow)));
    BAD(slotwise_compiled_set(NULL, 0, WHOLE(SlotwisePlacedSet)));
    BAD(slotwise_compiled_set(compiled, 99, WHOLE(SlotwisePlacedSet)));
    BAD(slotwise_compiled_binding(NULL, 0, 0, WHOLE(SlotwisePlacedBinding)));
    BAD(slotwise_compiled_binding(compiled, 0, 99, WHOLE(SlotwisePlacedBinding)));
    BAD(slotwise_compiled_field(NULL, "", WHOLE(SlotwiseField)));
    BAD(slotwise_compiled_field(compiled, NULL, WHOLE(SlotwiseField)));
    BAD(slotwise_compiled_field(compiled, "", NULL));
    BAD(slotwise_compiled_layout_json(NULL, &bytes));
    BAD(slotwise_compiled_store(NULL, &bytes));
    BAD(slotwise_compiled_store(compiled, NULL));
    SlotwiseCompiled *bound;
    BAD(slotwise_compiled_bind(NULL, compiled, key, &bound, NULL));
    BAD(slotwise_compiled_bind(compiled, NULL, NULL, &bound, NULL));
    TRY(slotwise_compiled_bind, compiled, NULL, key, &bound);
    slotwise_compiled_destroy(bound);
    code_of(compiled);
    slotwise_compiled_destroy(compiled);
}

static void functions_without_a_status(void) {
    BAD(slotwise_error_status(NULL));
    REQUIRE(strlen(slotwise_error_message(NULL)) > 0);
    REQUIRE(slotwise_error_stage(NULL, 0) == SLOTWISE_NONE);
    REQUIRE(slotwise_bytes_data(NULL) == NULL && slotwise_bytes_size(NULL) == 0);
    REQUIRE(slotwise_op_name(0) == NULL && slotwise_target_name(99) == NULL);
    slotwise_bytes_destroy(NULL);
    slotwise_compiled_destroy(NULL);
    slotwise_error_destroy(NULL);
    slotwise_key_destroy(NULL);
    slotwise_module_destroy(NULL);
    slotwise_options_destroy(NULL);
    slotwise_output_destroy(NULL);
}

int main(void) {
    SlotwiseModule *module = read_module("blur.comp.spv");
    SlotwiseOptions *options = options_from("");
    SlotwiseKey *key;
    TRY(slotwise_key_create, slotwise_target_name(0), &key);

    options_and_modules(options, module);
    shaders(options, module);
    outputs(module);
    keys(key);
    compiling(key, options, module);
    functions_without_a_status();

    slotwise_key_destroy(key);
    slotwise_options_destroy(options);
    slotwise_module_destroy(module);
    return 0;
}
