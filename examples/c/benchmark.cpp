// Times spvtools::Optimizer and slotwise in one process, from words in memory to words in memory.
//
// Both do what an engine does for each shader that it loads. The time is CPU time on one thread.

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <vector>

#include <slotwise.hpp>
#include <spirv-tools/optimizer.hpp>

namespace {

using Words = std::vector<std::uint32_t>;

// The shaders are timed in this many groups, each tool in turn, so that a busy spell of the machine hits all alike.
constexpr std::size_t GROUPS = 8;

// slotwise goes through each group this often, and the median counts. The peer takes long enough once.
constexpr std::size_t SLOTWISE_RUNS = 5;

std::vector<Words> read_shaders(const std::filesystem::path &folder, std::size_t every) {
    std::vector<std::filesystem::path> paths;
    for (const auto &entry : std::filesystem::recursive_directory_iterator(folder)) {
        if (entry.is_regular_file() && entry.path().extension() == ".spv") {
            paths.push_back(entry.path());
        }
    }
    std::sort(paths.begin(), paths.end());

    std::vector<Words> shaders;
    for (std::size_t index = 0; index < paths.size(); index += every) {
        Words &words = shaders.emplace_back(std::filesystem::file_size(paths[index]) / sizeof(std::uint32_t));
        std::ifstream file(paths[index], std::ios::binary);
        file.read(reinterpret_cast<char *>(words.data()), words.size() * sizeof(std::uint32_t));
    }
    return shaders;
}

// Each tool gives the size of its result in words, or 0 if it fails.
std::size_t run_peer(const Words &words, bool validates) {
    // Run() uses up the passes, so an optimiser serves for one shader.
    spvtools::Optimizer optimizer(SPV_ENV_VULKAN_1_4);
    optimizer.SetMessageConsumer([](spv_message_level_t, const char *, const spv_position_t &, const char *) {});
    optimizer.RegisterPerformancePasses();
    spvtools::ValidatorOptions validator;
    validator.SetScalarBlockLayout(true);
    Words result;
    return optimizer.Run(words.data(), words.size(), &result, validator, !validates) ? result.size() : 0;
}

std::size_t run_slotwise(const Words &words) {
    slotwise::Options options;
    auto output = slotwise::optimize(slotwise::shader(words), options);
    return output->words().size();
}

template <class Work>
double seconds_for(Work work) {
    std::clock_t start = std::clock();
    work();
    return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
}

struct Totals {
    std::size_t shaders = 0;
    std::size_t input_words = 0, peer_words = 0, slotwise_words = 0;
    double peer_seconds = 0, unvalidated_seconds = 0, slotwise_seconds = 0;
};

// Adds the shaders that both tools take to `totals`.
void time_group(const std::vector<const Words *> &group, Totals &totals) {
    std::vector<const Words *> taken;
    for (const Words *words : group) {
        std::size_t peer_size = 0;
        double seconds = seconds_for([&] { peer_size = run_peer(*words, true); });
        std::size_t own_size = run_slotwise(*words);
        if (peer_size > 0 && own_size > 0) {
            taken.push_back(words);
            totals.peer_seconds += seconds;
            totals.input_words += words->size();
            totals.peer_words += peer_size;
            totals.slotwise_words += own_size;
        }
    }
    totals.shaders += taken.size();

    std::vector<double> runs;
    for (std::size_t run = 0; run < SLOTWISE_RUNS; run++) {
        runs.push_back(seconds_for([&] {
            for (const Words *words : taken) {
                run_slotwise(*words);
            }
        }));
    }
    std::sort(runs.begin(), runs.end());
    totals.slotwise_seconds += runs[SLOTWISE_RUNS / 2];

    for (const Words *words : taken) {
        totals.unvalidated_seconds += seconds_for([&] { run_peer(*words, false); });
    }
}

} // namespace

int main(int argc, char **argv) {
    long every = argc == 3 ? std::atol(argv[2]) : 1;
    if (argc < 2 || argc > 3 || every < 1 || !std::filesystem::is_directory(argv[1])) {
        std::fputs("usage: benchmark FOLDER [EVERY_NTH_FILE]\n", stderr);
        return EXIT_FAILURE;
    }
    std::vector<Words> shaders = read_shaders(argv[1], static_cast<std::size_t>(every));

    Totals totals;
    for (std::size_t first = 0; first < GROUPS; first++) {
        std::vector<const Words *> group;
        for (std::size_t index = first; index < shaders.size(); index += GROUPS) {
            group.push_back(&shaders[index]);
        }
        time_group(group, totals);
    }
    if (totals.shaders == 0) {
        std::fprintf(stderr, "error: %s has no .spv file that both tools take\n", argv[1]);
        return EXIT_FAILURE;
    }

    std::printf("%s: both take %zu of %zu shaders, with %zu words\n", argv[1], totals.shaders, shaders.size(),
                totals.input_words);
    std::printf("  slotwise %-22s %8.3f s, to %zu words\n", slotwise_version(), totals.slotwise_seconds,
                totals.slotwise_words);
    std::printf("  spvtools::Optimizer %-11s %8.3f s, to %zu words: %.1f times as long\n", spvSoftwareVersionString(),
                totals.peer_seconds, totals.peer_words, totals.peer_seconds / totals.slotwise_seconds);
    std::printf("  the same, without its validator %8.3f s: %.1f times as long\n", totals.unvalidated_seconds,
                totals.unvalidated_seconds / totals.slotwise_seconds);
    return EXIT_SUCCESS;
}
