// Ownership and spans for slotwise.h, in C++17. It throws nothing, and needs no RTTI.
//
// Each class owns one handle, and get() gives that for the functions that have no method here. What
// slotwise.h says of threads holds too: any number may use an object through its const methods.

#ifndef SLOTWISE_HPP
#define SLOTWISE_HPP

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "slotwise.h"

namespace slotwise {

// A view of constant items that lie side by side. It can be made from a vector, an array or a std::span.
template <class T>
class Span {
public:
    constexpr Span() = default;
    constexpr Span(const T *data, std::size_t size) : data_(data), size_(size) {}
    template <class Items, class = std::enable_if_t<std::is_convertible_v<
                               decltype(std::data(std::declval<const Items &>())), const T *>>>
    constexpr Span(const Items &items) : Span(std::data(items), std::size(items)) {}

    constexpr const T *data() const { return data_; }
    constexpr std::size_t size() const { return size_; }
    constexpr std::size_t size_bytes() const { return size_ * sizeof(T); }
    constexpr bool empty() const { return size_ == 0; }
    constexpr const T *begin() const { return data_; }
    constexpr const T *end() const { return data_ + size_; }
    constexpr const T &operator[](std::size_t index) const { return data_[index]; }

private:
    const T *data_ = nullptr;
    std::size_t size_ = 0;
};

namespace detail {

template <class T, void (*Destroy)(T *)>
class Handle {
public:
    using Raw = T;

    // Takes over `handle`.
    explicit Handle(T *handle) : handle_(handle) {}

    const T *get() const { return handle_.get(); }
    T *get() { return handle_.get(); }

private:
    struct Deleter {
        void operator()(T *handle) const { Destroy(handle); }
    };
    std::unique_ptr<T, Deleter> handle_;
};

} // namespace detail

// How a call ended. It is true if the call succeeded.
class [[nodiscard]] Status : public detail::Handle<SlotwiseError, slotwise_error_destroy> {
public:
    using Handle::Handle;

    explicit operator bool() const { return get() == nullptr; }
    SlotwiseStatus code() const { return get() ? slotwise_error_status(get()) : SLOTWISE_STATUS_OK; }
    const char *message() const { return get() ? slotwise_error_message(get()) : ""; }
    // The position of the nth shader at fault, or SLOTWISE_NONE.
    std::uint32_t stage(std::size_t n = 0) const { return slotwise_error_stage(get(), n); }
};

// A status, and an object if that is success. Otherwise the object is empty, and calls on it fail.
template <class T>
class [[nodiscard]] Result : public Status {
public:
    Result(SlotwiseError *error, typename T::Raw *handle) : Status(error), value_(handle) {}

    const T &operator*() const & { return value_; }
    T &operator*() & { return value_; }
    T operator*() && { return std::move(value_); }
    const T *operator->() const { return &value_; }
    T *operator->() { return &value_; }

private:
    T value_;
};

namespace detail {

// Calls a C function whose last parameter is the error.
template <class Function, class... Arguments>
Status call(Function function, Arguments... arguments) {
    SlotwiseError *error = nullptr;
    function(arguments..., &error);
    return Status(error);
}

// Calls a C function whose last parameters are a new handle and the error.
template <class T, class Function, class... Arguments>
Result<T> create(Function function, Arguments... arguments) {
    typename T::Raw *handle = nullptr;
    SlotwiseError *error = nullptr;
    function(arguments..., &handle, &error);
    return Result<T>(error, handle);
}

// Calls a C function that makes a handle from another, and has no error object.
template <class To, class From>
To *derive(SlotwiseStatus (*function)(const From *, To **), const From *from) {
    To *handle = nullptr;
    function(from, &handle);
    return handle;
}

} // namespace detail

// Text or data.
class Bytes : public detail::Handle<SlotwiseBytes, slotwise_bytes_destroy> {
public:
    using Handle::Handle;

    const char *data() const { return slotwise_bytes_data(get()); }
    std::size_t size() const { return slotwise_bytes_size(get()); }
    std::string_view view() const { return {data(), size()}; }
};

class Options : public detail::Handle<SlotwiseOptions, slotwise_options_destroy> {
public:
    using Handle::Handle;
    Options() : Handle(defaults()) {}

    Options clone() const { return Options(detail::derive(slotwise_options_clone, get())); }

    Status enable(SlotwiseOption option) { return detail::call(slotwise_options_enable, get(), option); }

    Status add_flags(Span<const char *> flags) {
        return detail::call(slotwise_options_add_flags, get(), flags.data(), flags.size());
    }
    Status add_flags(std::initializer_list<const char *> flags) { return add_flags(Span<const char *>(flags)); }
    // Takes what spvtools::Optimizer::RegisterPassesFromFlags does.
    Status add_flags(const std::vector<std::string> &flags) {
        std::vector<const char *> pointers;
        for (const std::string &flag : flags) {
            pointers.push_back(flag.c_str());
        }
        return add_flags(Span<const char *>(pointers));
    }

    Status specialize(const char *constant, const char *value) {
        return detail::call(slotwise_options_specialize, get(), constant, value);
    }
    Status set_resources(const SlotwiseResourceLayout &layout) {
        return detail::call(slotwise_options_set_resources, get(), &layout);
    }

private:
    static SlotwiseOptions *defaults() {
        SlotwiseOptions *options = nullptr;
        slotwise_options_create(&options);
        return options;
    }
};

class Module : public detail::Handle<SlotwiseModule, slotwise_module_destroy> {
public:
    using Handle::Handle;

    static Result<Module> read(const void *code, std::size_t size) {
        return detail::create<Module>(slotwise_module_read, code, size);
    }
    static Result<Module> read(Span<std::uint32_t> words) { return read(words.data(), words.size_bytes()); }

    Result<Module> prepare(const Options &options) const {
        return detail::create<Module>(slotwise_module_prepare, get(), options.get());
    }
};

// One input of a job. It only points at the module or the words, which must outlast the job.
inline SlotwiseShader shader(const Module &module, const SlotwiseSpecialization *constants = nullptr) {
    SlotwiseShader input = SLOTWISE_INIT(SlotwiseShader);
    input.module = module.get();
    input.specialization = constants;
    return input;
}

inline SlotwiseShader shader(Span<std::uint32_t> words, const SlotwiseSpecialization *constants = nullptr) {
    SlotwiseShader input = SLOTWISE_INIT(SlotwiseShader);
    input.code = words.data();
    input.code_size = words.size_bytes();
    input.specialization = constants;
    return input;
}

class Output : public detail::Handle<SlotwiseOutput, slotwise_output_destroy> {
public:
    using Handle::Handle;

    SlotwiseOutputInfo info() const {
        SlotwiseOutputInfo info = SLOTWISE_INIT(SlotwiseOutputInfo);
        slotwise_output_info(get(), &info);
        return info;
    }
    // The SPIR-V for the shader that was given at `index`. It is empty if there was none.
    Span<std::uint32_t> words(std::size_t index = 0) const {
        const std::uint32_t *words = nullptr;
        std::size_t count = 0;
        slotwise_output_words(get(), index, &words, &count);
        return {words, count};
    }
    Span<const char *> warnings() const { return {info().warnings, info().warning_count}; }
    Bytes report() const { return Bytes(detail::derive(slotwise_output_report, get())); }
};

inline Result<Output> optimize(const SlotwiseShader &shader, const Options &options) {
    return detail::create<Output>(slotwise_optimize, &shader, options.get());
}

inline Result<Output> link(Span<SlotwiseShader> shaders, const Options &options) {
    return detail::create<Output>(slotwise_link, shaders.data(), shaders.size(), options.get());
}

inline Result<Output> link_shared(Span<SlotwiseShader> shaders, const Options &options) {
    return detail::create<Output>(slotwise_link_shared, shaders.data(), shaders.size(), options.get());
}

inline Status verify(Span<SlotwiseShader> originals, Span<SlotwiseShader> results, const Options &options) {
    return detail::call(slotwise_verify, originals.data(), originals.size(), results.data(), results.size(),
                        options.get());
}

class Key : public detail::Handle<SlotwiseKey, slotwise_key_destroy> {
public:
    using Handle::Handle;

    static Result<Key> create(const char *target) { return detail::create<Key>(slotwise_key_create, target); }

    Key clone() const { return Key(detail::derive(slotwise_key_clone, get())); }
    Status set(const char *setting) { return detail::call(slotwise_key_set, get(), setting); }
    Status set(const char *field, std::uint64_t value) {
        return detail::call(slotwise_key_set_number, get(), field, value);
    }
    Bytes json() const { return Bytes(detail::derive(slotwise_key_json, get())); }
};

// Lowered code, which its Compiled owns. An id that it does not have gives a struct of zeros.
class Code {
public:
    explicit Code(const SlotwiseCode *code) : code_(code) {}

    const SlotwiseCode *get() const { return code_; }

    SlotwiseCodeInfo info() const {
        SlotwiseCodeInfo info = SLOTWISE_INIT(SlotwiseCodeInfo);
        slotwise_code_info(code_, &info);
        return info;
    }
    SlotwiseBlock block(std::uint32_t index) const {
        SlotwiseBlock block = SLOTWISE_INIT(SlotwiseBlock);
        slotwise_code_block(code_, index, &block);
        return block;
    }
    SlotwiseValue value(std::uint32_t id) const {
        SlotwiseValue value = SLOTWISE_INIT(SlotwiseValue);
        slotwise_code_value(code_, id, &value);
        return value;
    }
    Bytes text() const { return Bytes(detail::derive(slotwise_code_text, code_)); }

private:
    const SlotwiseCode *code_;
};

inline Span<std::uint32_t> params(const SlotwiseBlock &block) { return {block.params, block.param_count}; }
inline Span<std::uint32_t> insts(const SlotwiseBlock &block) { return {block.insts, block.inst_count}; }
inline Span<std::uint32_t> srcs(const SlotwiseValue &value) { return {value.srcs, value.src_count}; }

class Compiled : public detail::Handle<SlotwiseCompiled, slotwise_compiled_destroy> {
public:
    using Handle::Handle;

    static Result<Compiled> load(Span<char> stored) {
        return detail::create<Compiled>(slotwise_compiled_load, stored.data(), stored.size());
    }

    SlotwiseCompiledInfo info() const {
        SlotwiseCompiledInfo info = SLOTWISE_INIT(SlotwiseCompiledInfo);
        slotwise_compiled_info(get(), &info);
        return info;
    }
    Code code(std::size_t index) const {
        const SlotwiseCode *code = nullptr;
        slotwise_compiled_code(get(), index, &code);
        return Code(code);
    }
    Bytes layout_json() const { return Bytes(detail::derive(slotwise_compiled_layout_json, get())); }
    Bytes store() const { return Bytes(detail::derive(slotwise_compiled_store, get())); }
};

inline Result<Compiled> compile(Span<SlotwiseShader> shaders, const Key &key, const Options &options) {
    return detail::create<Compiled>(slotwise_compile, shaders.data(), shaders.size(), key.get(), options.get());
}

} // namespace slotwise

#endif // SLOTWISE_HPP
