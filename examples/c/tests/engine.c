/* Specialising, optimising, linking and verifying. */

#include <stdlib.h>
#include <string.h>

#include "support.h"

enum { FRAGMENT_BIT = 0x10, COMPUTE_BIT = 0x20 };

static const char WRITES_ONE[] = "shader compute\nfn @main() {\nstore_ssbo 1, 0, 0\n}";
static const char WRITES_TWO[] = "shader compute\nfn @main() {\nstore_ssbo 2, 0, 0\n}";

static SlotwiseOutputInfo info_of(const SlotwiseOutput *output) {
    SlotwiseOutputInfo info = SLOTWISE_INIT(SlotwiseOutputInfo);
    REQUIRE_OK(slotwise_output_info(output, &info));
    return info;
}

static void vulkans_constants_do_as_the_flag(const SlotwiseModule *fragment) {
    struct {
        bool specular;
        float shininess;
    } data = {true, 0.1f};
    /* No shader has the last one. */
    SlotwiseSpecializationEntry entries[] = {{0, 0, sizeof(bool)}, {1, 4, sizeof(float)}, {77, 4, 2}};
    SlotwiseShader plain = shader_of_module(fragment);
    SlotwiseShader shader = plain;
    shader.specialization = &(SlotwiseSpecialization){COUNT(entries), entries, sizeof data, &data};
    REQUIRE(were_the_same(optimized(shader, ""), optimized(plain, "--spec SPECULAR=true --spec=1=0.1")));
    REQUIRE(!were_the_same(optimized(shader, ""), optimized(plain, "--spec SPECULAR=true --spec=1=0.2")));

    SlotwiseOptions *options = options_from("");
    SlotwiseOutput *output;
    entries[1].size = 2;
    REFUSED(BAD_OPTION, "has type f32, which cannot hold a value of 2 bytes", slotwise_optimize, &shader, options, &output);
    slotwise_options_destroy(options);
}

static void functions_do_as_their_flags(const SlotwiseModule *vertex, const SlotwiseModule *fragment) {
    const struct {
        SlotwiseOption option;
        const char *flag;
    } pairs[] = {
        {SLOTWISE_OPTION_EXACT, "--exact"},
        {SLOTWISE_OPTION_REMOVE_UNUSED, "--remove-unused"},
        {SLOTWISE_OPTION_KEEP_LOCATIONS, "--keep-locations"},
        {SLOTWISE_OPTION_MOVE_UNIFORMS, "--move-uniforms"},
        {SLOTWISE_OPTION_FREEZE_CONSTANTS, "--freeze-spec-const"},
        {SLOTWISE_OPTION_STRIP_DEBUG, "--strip-debug"},
    };
    SlotwiseShader shaders[] = {shader_of_module(vertex), shader_of_module(fragment)};
    for (size_t index = 0; index < COUNT(pairs); index++) {
        SlotwiseOptions *by_function = options_from("");
        TRY(slotwise_options_enable, by_function, pairs[index].option);
        TRY(slotwise_options_specialize, by_function, "SPECULAR", "OFF");
        SlotwiseOptions *by_flag = options_from("--spec 0=false");
        TRY(slotwise_options_add_flags, by_flag, &pairs[index].flag, 1);

        SlotwiseOutput *first, *second;
        TRY(slotwise_link, shaders, COUNT(shaders), by_function, &first);
        TRY(slotwise_link, shaders, COUNT(shaders), by_flag, &second);
        REQUIRE(were_the_same(first, second));
        slotwise_options_destroy(by_function);
        slotwise_options_destroy(by_flag);
    }
}

static void a_refused_list_of_flags_changes_nothing(const SlotwiseModule *vertex) {
    const char *flags[] = {"--strip-debug", "--verify", "--no-such-flag"};
    SlotwiseOptions *options = options_from("");
    REFUSED(BAD_OPTION, "`--no-such-flag`", slotwise_options_add_flags, options, flags, COUNT(flags));
    SlotwiseShader shader = shader_of_module(vertex);
    SlotwiseOutput *output;
    TRY(slotwise_optimize, &shader, options, &output);
    REQUIRE(info_of(output).verdict == SLOTWISE_VERDICT_NOT_ASKED);
    REQUIRE(were_the_same(output, optimized(shader, "")));
    slotwise_options_destroy(options);
}

static void errors_name_the_shaders_at_fault(const SlotwiseModule *vertex, const SlotwiseModule *fragment) {
    SlotwiseOptions *options = options_from("");
    SlotwiseShader shaders[] = {shader_of_module(fragment), shader_of_module(vertex), shader_of_module(vertex)};
    shaders[1].name = "a.vert";
    SlotwiseOutput *output;
    SlotwiseError *error;
    SlotwiseStatus status = slotwise_link(shaders, 3, options, &output, &error);
    REQUIRE(slotwise_error_stage(error, 0) == 1 && slotwise_error_stage(error, 1) == 2);
    REQUIRE(slotwise_error_stage(error, 2) == SLOTWISE_NONE);
    require_error(__LINE__, status, error, SLOTWISE_STATUS_MISMATCH, "a.vert and stage 3: both are vertex shaders");

    shaders[1] = shader_of_text("#version 450\nvoid main() {}\n");
    status = slotwise_link(shaders, 2, options, &output, &error);
    REQUIRE(slotwise_error_stage(error, 0) == 1);
    require_error(__LINE__, status, error, SLOTWISE_STATUS_BAD_INPUT, "stage 2: ");

    /* The stage at fault is the last in the pipeline, and the first of those given. */
    shaders[1] = shader_of_module(vertex);
    shaders[0].name = "b.frag";
    TRY(slotwise_options_specialize, options, "SPECULAR", "0.5");
    status = slotwise_link(shaders, 2, options, &output, &error);
    REQUIRE(slotwise_error_stage(error, 0) == 0);
    require_error(__LINE__, status, error, SLOTWISE_STATUS_BAD_OPTION, "b.frag: specialisation constant");
    slotwise_options_destroy(options);
}

static void an_entry_point_is_picked_by_name_and_stage(void) {
    SlotwiseShader shader = shader_of_text("entry compute \"main\" @a() [local_size(1, 1, 1)]\n"
                                           "entry fragment \"main\" @b() [origin_upper_left]\n"
                                           "fn @a() {\n}\nfn @b() {\n}");
    SlotwiseOptions *options = options_from("");
    SlotwiseOutput *output;
    shader.entry_point = "main";
    REFUSED(BAD_OPTION, "main@compute, main@fragment", slotwise_optimize, &shader, options, &output);
    shader.stage = 1;
    REFUSED(BAD_OPTION, "0 entry points have the stage 0x1", slotwise_optimize, &shader, options, &output);

    SlotwiseShader spelled = shader;
    spelled.entry_point = "main@fragment";
    spelled.stage = 0;
    shader.stage = FRAGMENT_BIT;
    REQUIRE(were_the_same(optimized(shader, ""), optimized(spelled, "")));
    shader.stage = COMPUTE_BIT;
    REQUIRE(!were_the_same(optimized(shader, ""), optimized(spelled, "")));
    slotwise_options_destroy(options);
}

static void linking_is_verified_and_reported(const SlotwiseModule *vertex, const SlotwiseModule *fragment) {
    SlotwiseOptions *options = options_from("--strict --spec SPECULAR=false");
    SlotwiseModule *prepared;
    TRY(slotwise_module_prepare, fragment, options, &prepared);
    SlotwiseShader shaders[] = {shader_of_module(prepared), shader_of_module(vertex)};
    SlotwiseOutput *output;
    TRY(slotwise_link, shaders, COUNT(shaders), options, &output);
    REQUIRE(info_of(output).verdict == SLOTWISE_VERDICT_SAME && info_of(output).warning_count == 0);

    SlotwiseBytes *report;
    REQUIRE_OK(slotwise_output_report(output, &report));
    REQUIRE(strstr(slotwise_bytes_data(report), "\"world_tangent\"") != NULL);
    slotwise_bytes_destroy(report);

    SlotwiseShader originals[] = {shader_of_module(vertex), shader_of_module(fragment)};
    SlotwiseShader results[] = {shader_of_output(output, 0), shader_of_output(output, 1)};
    TRY(slotwise_verify, originals, 2, results, 2, options);
    /* The outputs are in the order given, and each refuses any other partner. */
    results[1] = originals[0];
    SlotwiseOutput *again;
    REFUSED(MISMATCH, "were not linked with each other", slotwise_link, results, 2, options, &again);
    slotwise_output_destroy(output);

    TRY(slotwise_link_shared, shaders, COUNT(shaders), options, &output);
    REQUIRE(info_of(output).verdict == SLOTWISE_VERDICT_SAME);
    slotwise_output_destroy(output);
    slotwise_module_destroy(prepared);
    slotwise_options_destroy(options);
}

static void a_difference_is_found(void) {
    SlotwiseOptions *options = options_from("");
    SlotwiseShader one = shader_of_text(WRITES_ONE);
    SlotwiseShader two = shader_of_text(WRITES_TWO);
    TRY(slotwise_verify, &one, 1, &one, 1, options);
    REFUSED(DIFFERS, "verification failed", slotwise_verify, &one, 1, &two, 1, options);
    slotwise_options_destroy(options);
}

static void a_module_that_is_too_new_is_copied(void) {
    /* One word long, with an opcode that SPIR-V has not given out. */
    const uint32_t unknown = 1 << 16 | 0xfff0;
    File file = read_file("blur.comp.spv");
    char *code = allocate(file.size + sizeof unknown, 1);
    const size_t header_bytes = 5 * sizeof(uint32_t);
    memcpy(code, file.data, header_bytes);
    memcpy(code + header_bytes, &unknown, sizeof unknown);
    memcpy(code + header_bytes + sizeof unknown, file.data + header_bytes, file.size - header_bytes);
    SlotwiseShader shader = shader_of_bytes(code, file.size + sizeof unknown);

    SlotwiseOutput *output = optimized(shader, "-O");
    SlotwiseShader copy = shader_of_output(output, 0);
    REQUIRE(copy.code_size == shader.code_size && memcmp(copy.code, code, copy.code_size) == 0);
    REQUIRE(info_of(output).warning_count == 1 && strstr(info_of(output).warnings[0], "copied as it is"));
    slotwise_output_destroy(output);

    SlotwiseOptions *strips = options_from("--strip-debug");
    SlotwiseOptions *is_strict = options_from("--verify --strict");
    REFUSED(UNSUPPORTED, "opcode", slotwise_optimize, &shader, strips, &output);
    REFUSED(NOT_CHECKED, "newer than slotwise", slotwise_optimize, &shader, is_strict, &output);
    slotwise_options_destroy(strips);
    slotwise_options_destroy(is_strict);
    free(code);
    free(file.data);
}

int main(void) {
    SlotwiseModule *vertex = read_module("lit.vert.spv");
    SlotwiseModule *fragment = read_module("lit.frag.spv");
    vulkans_constants_do_as_the_flag(fragment);
    functions_do_as_their_flags(vertex, fragment);
    a_refused_list_of_flags_changes_nothing(vertex);
    errors_name_the_shaders_at_fault(vertex, fragment);
    an_entry_point_is_picked_by_name_and_stage();
    linking_is_verified_and_reported(vertex, fragment);
    a_difference_is_found();
    a_module_that_is_too_new_is_copied();
    slotwise_module_destroy(vertex);
    slotwise_module_destroy(fragment);
    return 0;
}
