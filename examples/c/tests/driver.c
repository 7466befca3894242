/* Compiling for each target of the build, reading the layout and the code, and storing the result. */

#include <string.h>

#include "support.h"

/* From vulkan_core.h. */
enum { VERTEX_BIT = 0x1, FRAGMENT_BIT = 0x10 };
enum { COMBINED_IMAGE_SAMPLER = 1, UNIFORM_BUFFER = 6, UNIFORM_BUFFER_DYNAMIC = 8 };

static const char LIT_LAYOUT[] =
    "{\"bindings\": ["
    "{\"binding\": 0, \"type\": \"uniform_buffer\", \"stages\": [\"vertex\"]},"
    "{\"binding\": 1, \"type\": \"uniform_buffer\", \"stages\": [\"fragment\"], \"dynamic\": true},"
    "{\"binding\": 2, \"type\": \"combined_image_sampler\", \"stages\": [\"fragment\"], \"count\": 3},"
    "{\"binding\": 3, \"type\": \"combined_image_sampler\", \"stages\": [\"fragment\"]}],"
    "\"push_constants\": [{\"stages\": [\"vertex\"], \"size\": 64}]}";

/* Gives LIT_LAYOUT as structs, with `light_stages` for binding 1. */
static void set_lit_layout(SlotwiseOptions *options, uint32_t light_stages) {
    const SlotwiseBinding bindings[] = {
        {sizeof(SlotwiseBinding), 0, 3, COMBINED_IMAGE_SAMPLER, 1, FRAGMENT_BIT, false},
        {sizeof(SlotwiseBinding), 0, 2, COMBINED_IMAGE_SAMPLER, 3, FRAGMENT_BIT, false},
        {sizeof(SlotwiseBinding), 0, 1, UNIFORM_BUFFER_DYNAMIC, 1, light_stages, false},
        {sizeof(SlotwiseBinding), 0, 0, UNIFORM_BUFFER, 1, VERTEX_BIT, false},
    };
    SlotwisePushConstantRange range = {VERTEX_BIT, 0, 64};
    SlotwiseResourceLayout layout = {sizeof layout, bindings, COUNT(bindings), &range, 1};
    TRY(slotwise_options_set_resources, options, &layout);
}

static SlotwiseCompiledInfo info_of(const SlotwiseCompiled *compiled) {
    SlotwiseCompiledInfo info = SLOTWISE_INIT(SlotwiseCompiledInfo);
    REQUIRE_OK(slotwise_compiled_info(compiled, &info));
    return info;
}

static SlotwiseField field_at(const SlotwiseCompiled *compiled, const char *path) {
    SlotwiseField field = SLOTWISE_INIT(SlotwiseField);
    REQUIRE_OK(slotwise_compiled_field(compiled, path, &field));
    return field;
}

static bool were_the_same_bytes(SlotwiseBytes *first, SlotwiseBytes *second) {
    size_t size = slotwise_bytes_size(first);
    bool are_the_same = size == slotwise_bytes_size(second) &&
                        memcmp(slotwise_bytes_data(first), slotwise_bytes_data(second), size) == 0;
    slotwise_bytes_destroy(first);
    slotwise_bytes_destroy(second);
    return are_the_same;
}

static SlotwiseBytes *stored(const SlotwiseCompiled *compiled) {
    SlotwiseBytes *bytes;
    REQUIRE_OK(slotwise_compiled_store(compiled, &bytes));
    return bytes;
}

static SlotwiseBytes *text_of(const SlotwiseCompiled *compiled, size_t index) {
    const SlotwiseCode *code;
    REQUIRE_OK(slotwise_compiled_code(compiled, index, &code));
    SlotwiseBytes *text;
    REQUIRE_OK(slotwise_code_text(code, &text));
    return text;
}

static SlotwiseBytes *json_of(const SlotwiseKey *key) {
    SlotwiseBytes *json;
    REQUIRE_OK(slotwise_key_json(key, &json));
    return json;
}

static void check_lit_descriptors(const SlotwiseCompiled *compiled) {
    SlotwisePlacedSet set = SLOTWISE_INIT(SlotwisePlacedSet);
    REQUIRE_OK(slotwise_compiled_set(compiled, 0, &set));
    REQUIRE(info_of(compiled).set_count == 1 && set.set == 0 && set.binding_count == 4);

    SlotwisePlacedBinding light = SLOTWISE_INIT(SlotwisePlacedBinding);
    REQUIRE_OK(slotwise_compiled_binding(compiled, 0, 1, &light));
    REQUIRE(light.descriptor_type == UNIFORM_BUFFER_DYNAMIC && light.dynamic_index == 0 && light.stages == FRAGMENT_BIT);
    SlotwisePlacedBinding albedo = SLOTWISE_INIT(SlotwisePlacedBinding);
    REQUIRE_OK(slotwise_compiled_binding(compiled, 0, 2, &albedo));
    REQUIRE(albedo.count == 3 && albedo.dynamic_index == SLOTWISE_NONE);
    REQUIRE(albedo.stride > 0 && albedo.offset + 3 * albedo.stride <= set.bytes);

    REQUIRE(field_at(compiled, "descriptors.0.bindings.2.stride").number == albedo.stride);
    REQUIRE(field_at(compiled, "descriptors.0.bindings.1.declared.dynamic").kind == SLOTWISE_FIELD_KIND_BOOL);
    REQUIRE(field_at(compiled, "descriptors.0.bindings").count == 4);
    SlotwiseField whole = field_at(compiled, "");
    REQUIRE(whole.kind == SLOTWISE_FIELD_KIND_OBJECT && whole.count > 0);
    for (size_t name = 0; name < whole.count; name++) {
        field_at(compiled, whole.names[name]);
    }
    REQUIRE(slotwise_compiled_field(compiled, "descriptors.1", &whole) == SLOTWISE_STATUS_NOT_FOUND);
}

/* The fragment shader was given first. */
static void check_lit(const SlotwiseCompiled *compiled, const char *target) {
    SlotwiseCompiledInfo info = info_of(compiled);
    REQUIRE(strcmp(info.target, target) == 0 && info.stage_count == 2);
    const SlotwiseCode *code;
    REQUIRE_OK(slotwise_compiled_code(compiled, 0, &code));
    SlotwiseCodeInfo first = SLOTWISE_INIT(SlotwiseCodeInfo);
    REQUIRE_OK(slotwise_code_info(code, &first));
    REQUIRE(first.stage == VERTEX_BIT && first.position == 1 && first.part == NULL);

    SlotwiseIoRow row = SLOTWISE_INIT(SlotwiseIoRow);
    REQUIRE_OK(slotwise_compiled_io(compiled, 1, &row));
    REQUIRE(strcmp(row.name, "normal") == 0 && row.stage == VERTEX_BIT && !row.is_output);
    REQUIRE(row.api_location.kind == SLOTWISE_LOCATION_KIND_ATTRIBUTE && row.api_location.number == 1);
    REQUIRE(row.scalar == SLOTWISE_SCALAR_F32 && row.component_count == 3 && row.place_count == 3);
    REQUIRE(row.dwords[2] == field_at(compiled, "io.1.addresses.2.dword").number);
    REQUIRE(strcmp(row.spaces[2], field_at(compiled, "io.1.addresses.2.space").text) == 0);
    check_lit_descriptors(compiled);
}

static void a_pipeline_is_compiled_and_stored(const SlotwiseKey *key, const char *target, const SlotwiseShader shaders[2]) {
    SlotwiseOptions *options = options_from("");
    SlotwiseCompiled *compiled, *other;
    set_lit_layout(options, VERTEX_BIT);
    REFUSED(BAD_OPTION, "stage 1: set 0, binding 1", slotwise_compile, shaders, 2, key, options, &compiled);
    set_lit_layout(options, FRAGMENT_BIT);
    TRY(slotwise_compile, shaders, 2, key, options, &compiled);
    check_lit(compiled, target);

    TRY(slotwise_options_set_resources_json, options, LIT_LAYOUT);
    TRY(slotwise_options_enable, options, SLOTWISE_OPTION_STRICT);
    TRY(slotwise_compile, shaders, 2, key, options, &other);
    REQUIRE(info_of(other).verdict == SLOTWISE_VERDICT_SAME);
    REQUIRE(were_the_same_bytes(stored(compiled), stored(other)));
    slotwise_compiled_destroy(other);

    SlotwiseBytes *bytes = stored(compiled);
    TRY(slotwise_compiled_load, slotwise_bytes_data(bytes), slotwise_bytes_size(bytes), &other);
    REQUIRE(were_the_same_bytes(bytes, stored(other)));
    check_lit(other, target);
    REQUIRE(walk(compiled) > 0 && walk(other) == walk(compiled));

    slotwise_compiled_destroy(other);
    slotwise_compiled_destroy(compiled);
    slotwise_options_destroy(options);
}

static void a_key_is_set_in_three_ways(const SlotwiseKey *key) {
    SlotwiseKey *by_text, *by_number, *by_json;
    REQUIRE_OK(slotwise_key_clone(key, &by_text));
    REQUIRE_OK(slotwise_key_clone(key, &by_number));
    REQUIRE_OK(slotwise_key_clone(key, &by_json));
    TRY(slotwise_key_set, by_text, "view_mask=0x3");
    TRY(slotwise_key_set, by_text, "robustness.images=TRUE");
    TRY(slotwise_key_set_number, by_number, "view_mask", 3);
    TRY(slotwise_key_set_number, by_number, "robustness.images", 1);
    TRY(slotwise_key_set_json, by_json, "{\"view_mask\": 3, \"robustness\": {\"images\": true}}");
    REFUSED(BAD_OPTION, "no_such_field", slotwise_key_set, by_text, "no_such_field=1");

    REQUIRE(were_the_same_bytes(json_of(by_text), json_of(by_number)));
    REQUIRE(were_the_same_bytes(json_of(by_text), json_of(by_json)));
    REQUIRE(!were_the_same_bytes(json_of(by_text), json_of(key)));
    slotwise_key_destroy(by_text);
    slotwise_key_destroy(by_number);
    slotwise_key_destroy(by_json);
}

static const char COUNTS_DOWN[] = "entry compute \"main\" @main() [local_size(8, 2, 1)]\n"
                                  "struct $Data [block] {\n total: u32 [offset=0]\n}\n"
                                  "var ssbo @data: $Data [set=0, binding=0]\n"
                                  "var shared @least: u32\n"
                                  "fn @main() {\n"
                                  "  %total: ptr<ssbo, u32> = member @data, 0\n"
                                  "  %lane: u32 = load_system_value which=local_invocation_index\n"
                                  "  loop ^0 (%i: u32 = %lane) {\n"
                                  "    %old: u32 = deref_atomic @least, data=%i, op=umin, scope=workgroup\n"
                                  "    %done: bool = ult %old, 12345\n"
                                  "    if %done {\n      break ^0\n    }\n"
                                  "  } continue {\n"
                                  "    %next: u32 = iadd %i, 1\n"
                                  "    yield %next\n"
                                  "  }\n"
                                  "  store %total, %lane\n"
                                  "}";

/* Returns whether the instruction is the atomic of COUNTS_DOWN. */
static bool check_if_atomic(const SlotwiseCode *code, uint32_t id) {
    SlotwiseValue inst = SLOTWISE_INIT(SlotwiseValue);
    REQUIRE_OK(slotwise_code_value(code, id, &inst));
    /* Some targets have their own, with the same names for its operands. */
    if (!strstr(slotwise_op_name(inst.op), "atomic")) {
        return false;
    }
    REQUIRE(!inst.is_uniform && inst.scalar == SLOTWISE_SCALAR_U32 && inst.bit_size == 32);
    uint32_t found;
    REQUIRE_OK(slotwise_code_find_index(code, id, SLOTWISE_INDEX_OP, &found));
    REQUIRE(found == SLOTWISE_ATOMIC_OP_UMIN);
    if (inst.op == SLOTWISE_OP_SHARED_ATOMIC) {
        REQUIRE_OK(slotwise_code_find_index(code, id, SLOTWISE_INDEX_SCOPE, &found));
        REQUIRE(found == SLOTWISE_SCOPE_WORKGROUP);
    }
    REQUIRE(slotwise_code_find_src(code, id, SLOTWISE_SRC_COMPARE, &found) == SLOTWISE_STATUS_NOT_FOUND);
    REQUIRE_OK(slotwise_code_find_src(code, id, SLOTWISE_SRC_DATA, &found));
    REQUIRE_OK(slotwise_code_value(code, found, &inst));
    REQUIRE(inst.op == SLOTWISE_OP_PARAM);
    return true;
}

static void code_is_read_without_text(const SlotwiseKey *key) {
    SlotwiseShader shader = shader_of_text(COUNTS_DOWN);
    SlotwiseOptions *options = options_from("");
    SlotwiseCompiled *compiled;
    TRY(slotwise_compile, &shader, 1, key, options, &compiled);
    const SlotwiseCode *code;
    REQUIRE_OK(slotwise_compiled_code(compiled, 0, &code));
    SlotwiseCodeInfo info = SLOTWISE_INIT(SlotwiseCodeInfo);
    REQUIRE_OK(slotwise_code_info(code, &info));
    REQUIRE(info.workgroup_size[0] == 8 && info.workgroup_size[1] == 2);

    int atomics = 0;
    for (uint32_t index = 0; index < info.block_count; index++) {
        SlotwiseBlock block = SLOTWISE_INIT(SlotwiseBlock);
        REQUIRE_OK(slotwise_code_block(code, index, &block));
        for (size_t inst = 0; inst < block.inst_count; inst++) {
            if (check_if_atomic(code, block.insts[inst])) {
                atomics++;
                REQUIRE(block.exit == SLOTWISE_EXIT_BRANCH && block.param_count == 1);
                REQUIRE(index < block.merge && block.merge <= block.back_edge);
                REQUIRE(block.back_edge < block.loop_exit && block.loop_exit < info.block_count);
            }
        }
    }
    REQUIRE(atomics == 1 && walk(compiled) > 0);
    slotwise_compiled_destroy(compiled);
    slotwise_options_destroy(options);
}

static void amds_parts_follow_the_stages(SlotwiseKey *key, const SlotwiseShader shaders[2]) {
    TRY(slotwise_key_set_number, key, "dynamic_vertex_input", true);
    SlotwiseOptions *options = options_from("");
    SlotwiseCompiled *compiled;
    TRY(slotwise_compile, shaders, 2, key, options, &compiled);
    REQUIRE(info_of(compiled).stage_count == 2 && info_of(compiled).code_count == 3 && walk(compiled) > 0);

    const SlotwiseCode *code;
    REQUIRE_OK(slotwise_compiled_code(compiled, 2, &code));
    SlotwiseCodeInfo info = SLOTWISE_INIT(SlotwiseCodeInfo);
    REQUIRE_OK(slotwise_code_info(code, &info));
    REQUIRE(strcmp(info.part, "vertex_prolog") == 0 && info.position == SLOTWISE_NONE);
    REQUIRE(field_at(compiled, "parts.vertex_prolog.registers").count > 0);

    /* A prolog for another draw fetches with other code. */
    SlotwiseCompiled *drawn;
    TRY(slotwise_key_set, key, "attributes.0={\"binding\": 0, \"offset\": 0, \"format\": \"r8g8b8a8_unorm\"}");
    TRY(slotwise_compiled_bind, compiled, NULL, key, &drawn);
    REQUIRE(info_of(drawn).stage_count == 0 && info_of(drawn).code_count == 1 && walk(drawn) > 0);
    REQUIRE(!were_the_same_bytes(text_of(compiled, 2), text_of(drawn, 0)));
    slotwise_compiled_destroy(drawn);
    slotwise_compiled_destroy(compiled);
    slotwise_options_destroy(options);
}

/* `path` is a field that depends on both stages. */
static void stages_that_were_compiled_apart_are_bound(const SlotwiseKey *key, const SlotwiseShader shaders[2],
                                                      const char *path) {
    SlotwiseOptions *options = options_from("--separate");
    SlotwiseCompiled *together, *fragment, *vertex, *bound;
    TRY(slotwise_compile, shaders, 2, key, options, &together);
    TRY(slotwise_compile, &shaders[0], 1, key, options, &fragment);
    TRY(slotwise_compile, &shaders[1], 1, key, options, &vertex);
    TRY(slotwise_compiled_bind, fragment, vertex, key, &bound);
    REQUIRE(field_at(bound, path).number == field_at(together, path).number);
    REQUIRE(field_at(bound, path).number != field_at(fragment, path).number);
    slotwise_compiled_destroy(together);
    slotwise_compiled_destroy(fragment);
    slotwise_compiled_destroy(vertex);
    slotwise_compiled_destroy(bound);
    slotwise_options_destroy(options);
}

int main(void) {
    SlotwiseModule *vertex = read_module("lit.vert.spv");
    SlotwiseModule *fragment = read_module("lit.frag.spv");
    SlotwiseShader shaders[] = {shader_of_module(fragment), shader_of_module(vertex)};
    REQUIRE(slotwise_target_name(0) != NULL);
    for (size_t index = 0; slotwise_target_name(index); index++) {
        const char *target = slotwise_target_name(index);
        SlotwiseKey *key;
        TRY(slotwise_key_create, target, &key);
        a_pipeline_is_compiled_and_stored(key, target, shaders);
        a_key_is_set_in_three_ways(key);
        code_is_read_without_text(key);
        if (strcmp(target, "ir3") == 0) {
            stages_that_were_compiled_apart_are_bound(key, shaders, "vpc.stride");
        }
        if (strcmp(target, "aco") == 0) {
            stages_that_were_compiled_apart_are_bound(key, shaders, "fragment.inputs.1.word");
            amds_parts_follow_the_stages(key, shaders);
        }
        slotwise_key_destroy(key);
    }
    slotwise_module_destroy(vertex);
    slotwise_module_destroy(fragment);
    return 0;
}
