// The C++ wrapper. Under Valgrind this also shows that it frees all that it owns.

#include <array>
#include <cstdlib>
#include <cstring>

#include <slotwise.hpp>

#include "support.h"

namespace {

std::vector<std::uint32_t> read_words(const char *path) {
    File file = read_file(path);
    std::vector<std::uint32_t> words(file.size / sizeof(std::uint32_t));
    std::memcpy(words.data(), file.data, file.size);
    std::free(file.data);
    return words;
}

bool has(std::string_view text, std::string_view part) {
    return text.find(part) != std::string_view::npos;
}

void failures_carry_their_errors(const slotwise::Options &options) {
    const std::uint32_t junk[] = {1, 2, 3};
    auto module = slotwise::Module::read(junk);
    REQUIRE(!module && module.code() == SLOTWISE_STATUS_BAD_INPUT && has(module.message(), "SPIR-V"));

    auto output = slotwise::optimize(slotwise::shader(*module), options);
    REQUIRE(output.code() == SLOTWISE_STATUS_BAD_ARGUMENT && output.stage() == 0);
    REQUIRE(output->words().empty() && output->warnings().empty() && output->report().view().empty());

    REQUIRE(has(options.clone().add_flags({"-O", "--bogus"}).message(), "--bogus"));
}

void a_driver_walks_its_code(slotwise::Span<SlotwiseShader> shaders, const slotwise::Options &options) {
    auto key = slotwise::Key::create(slotwise_target_name(0));
    REQUIRE(key && key->set("view_mask", 1) && key->set("view_mask=0") && has(key->clone().json().view(), "view_mask"));
    auto compiled = slotwise::compile(shaders, *key, options);
    REQUIRE(compiled);
    auto loaded = slotwise::Compiled::load(compiled->store());
    REQUIRE(loaded && loaded->layout_json().view() == compiled->layout_json().view());

    slotwise::Code code = loaded->code(0);
    std::size_t products = 0;
    for (std::uint32_t id : slotwise::insts(code.block(0))) {
        SlotwiseValue inst = code.value(id);
        products += inst.op == SLOTWISE_OP_FMUL && slotwise::srcs(inst).size() == 2;
    }
    REQUIRE(products > 0 && has(code.text().view(), "fmul") && code.info().block_count > 0);
}

} // namespace

int main() {
    std::vector<std::uint32_t> vertex = read_words("lit.vert.spv");
    slotwise::Module fragment = *slotwise::Module::read(read_words("lit.frag.spv"));

    slotwise::Options options;
    REQUIRE(options.add_flags(std::vector<std::string>{"-O", "--target-env=vulkan1.3"}));
    REQUIRE(options.add_flags({"--exact", "--remove-unused"}));
    REQUIRE(options.enable(SLOTWISE_OPTION_STRIP_DEBUG) && options.specialize("SPECULAR", "false"));
    auto prepared = fragment.prepare(options);
    REQUIRE(prepared);

    std::array shaders = {slotwise::shader(vertex), slotwise::shader(*prepared)};
    auto linked = slotwise::link(shaders, options);
    REQUIRE(linked && linked->info().module_count == 2 && has(linked->report().view(), "fog"));
    REQUIRE(linked->words(0)[0] == vertex[0] && linked->words(0).size() < vertex.size());
    REQUIRE(slotwise::link_shared(shaders, options));

    SlotwiseShader results[] = {slotwise::shader(linked->words(0)), slotwise::shader(linked->words(1))};
    REQUIRE(slotwise::verify(shaders, results, options));

    failures_carry_their_errors(options);
    a_driver_walks_its_code(shaders, options);
}
