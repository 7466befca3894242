/*
 * slotwise: optimises, links and lowers SPIR-V shaders. docs/c-library.md is the manual.
 * `cargo xtask docs` generates this file from crates/slotwise-c.
 *
 * These rules hold for every function.
 *
 * Errors     A function that can fail returns a SlotwiseStatus. If it has an `error` parameter, that
 *            may be null. Otherwise `*error` becomes null, or on failure an object that you destroy.
 *            A handle that was to be made is null after a failure. Nothing is printed.
 * Pointers   A null pointer is SLOTWISE_STATUS_BAD_ARGUMENT, unless it is called optional or its
 *            count is 0. Any other must be valid for what it is said to point at. Strings are UTF-8,
 *            and end in a zero.
 * Ownership  No function keeps an argument: what it needs later, it copies. So handles are
 *            independent, and can be destroyed in any order. A pointer that a function lends you
 *            lasts until the handle that it came from is destroyed.
 * Threads    Any number of threads may use a handle at once through `const` parameters. A function
 *            that takes it without `const` needs it to itself. Nothing is shared between handles.
 * Structs    A struct that starts with `struct_size` can grow in later releases. Start from
 *            SLOTWISE_INIT, whether you fill it or the library does. Other structs never change.
 * Enums      A value keeps its number in later releases, which may add others.
 */

#ifndef SLOTWISE_H
#define SLOTWISE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/** A struct with its `struct_size` set, and all else zero: `SlotwiseShader s = SLOTWISE_INIT(SlotwiseShader);` */
#ifdef __cplusplus
#define SLOTWISE_INIT(Type) ([] { Type init_{}; init_.struct_size = sizeof(Type); return init_; }())
#else
#define SLOTWISE_INIT(Type) ((Type){.struct_size = sizeof(Type)})
#endif

#define SLOTWISE_VERSION_MAJOR 0
#define SLOTWISE_VERSION_MINOR 1
#define SLOTWISE_VERSION_PATCH 0

/**
 * Stands for no value, block, type or stage.
 */
#define SLOTWISE_NONE UINT32_MAX

/**
 * How a call ended.
 */
typedef enum SlotwiseStatus {
    /**
     * It did its job.
     */
    SLOTWISE_STATUS_OK = 0,
    /**
     * The call is wrong: a null pointer, a short struct, an index out of range.
     */
    SLOTWISE_STATUS_BAD_ARGUMENT = 1,
    /**
     * A module or a stored result is damaged, invalid, too large, or not what it should be.
     */
    SLOTWISE_STATUS_BAD_INPUT = 2,
    /**
     * A flag, key, entry point, constant or resource layout is wrong, or does not suit the shader.
     */
    SLOTWISE_STATUS_BAD_OPTION = 3,
    /**
     * The stages do not fit together.
     */
    SLOTWISE_STATUS_MISMATCH = 4,
    /**
     * The target, slotwise or this build of it cannot do what is asked.
     */
    SLOTWISE_STATUS_UNSUPPORTED = 5,
    /**
     * Verification found that the result behaves otherwise than the original.
     */
    SLOTWISE_STATUS_DIFFERS = 6,
    /**
     * Strict verification could not run the shaders.
     */
    SLOTWISE_STATUS_NOT_CHECKED = 7,
    /**
     * What was looked for is not there.
     */
    SLOTWISE_STATUS_NOT_FOUND = 8,
    /**
     * A bug in slotwise. Every handle is still as it was.
     */
    SLOTWISE_STATUS_INTERNAL = 9,
} SlotwiseStatus;

/**
 * How a block ends.
 */
typedef enum SlotwiseExit {
    /**
     * Gives `arguments` to the parameters of `successors[0]`, all at once, and goes there.
     */
    SLOTWISE_EXIT_JUMP = 1,
    /**
     * Goes to `successors[0]` if `condition` is true, and otherwise to `successors[1]`.
     */
    SLOTWISE_EXIT_BRANCH = 2,
    /**
     * Ends the shader.
     */
    SLOTWISE_EXIT_RETURN = 3,
    /**
     * No invocation gets here.
     */
    SLOTWISE_EXIT_UNREACHABLE = 4,
} SlotwiseExit;

/**
 * What the number of a location counts.
 */
typedef enum SlotwiseLocationKind {
    /**
     * There is no location.
     */
    SLOTWISE_LOCATION_KIND_NONE = 0,
    /**
     * The number is SPIR-V's for a built-in, as in `SlotwiseBuiltIn`.
     */
    SLOTWISE_LOCATION_KIND_BUILT_IN = 1,
    /**
     * Fours of clip distances.
     */
    SLOTWISE_LOCATION_KIND_CLIP = 2,
    /**
     * Fours of cull distances.
     */
    SLOTWISE_LOCATION_KIND_CULL = 3,
    /**
     * Fours of distances, with the cull distances packed after the clip distances.
     */
    SLOTWISE_LOCATION_KIND_CLIP_CULL = 4,
    /**
     * Varyings.
     */
    SLOTWISE_LOCATION_KIND_GENERIC = 5,
    /**
     * Patch varyings.
     */
    SLOTWISE_LOCATION_KIND_PATCH = 6,
    /**
     * Vertex attributes.
     */
    SLOTWISE_LOCATION_KIND_ATTRIBUTE = 7,
    /**
     * Colour outputs.
     */
    SLOTWISE_LOCATION_KIND_COLOR = 8,
} SlotwiseLocationKind;

/**
 * What a type is.
 */
typedef enum SlotwiseTypeKind {
    /**
     * No value.
     */
    SLOTWISE_TYPE_KIND_VOID = 0,
    /**
     * One component.
     */
    SLOTWISE_TYPE_KIND_SCALAR = 1,
    /**
     * `part_count` components of the type `element`.
     */
    SLOTWISE_TYPE_KIND_VECTOR = 2,
    /**
     * `part_count` columns of the type `element`.
     */
    SLOTWISE_TYPE_KIND_MATRIX = 3,
    /**
     * `part_count` elements of the type `element`, or an unknown number if that is 0.
     */
    SLOTWISE_TYPE_KIND_ARRAY = 4,
    /**
     * `part_count` members, whose types are `members`.
     */
    SLOTWISE_TYPE_KIND_STRUCT = 5,
    /**
     * A pointer to the type `element`.
     */
    SLOTWISE_TYPE_KIND_POINTER = 6,
    /**
     * Anything else, such as a ray query.
     */
    SLOTWISE_TYPE_KIND_OPAQUE = 7,
} SlotwiseTypeKind;

/**
 * What verification found. A result that differs is an error instead.
 */
typedef enum SlotwiseVerdict {
    /**
     * It was not asked for.
     */
    SLOTWISE_VERDICT_NOT_ASKED = 0,
    /**
     * The result behaved as the original did.
     */
    SLOTWISE_VERDICT_SAME = 1,
    /**
     * The shaders could not be run. A warning says why.
     */
    SLOTWISE_VERDICT_NOT_CHECKED = 2,
} SlotwiseVerdict;

/**
 * What a field of a layout holds.
 */
typedef enum SlotwiseFieldKind {
    /**
     * Nothing: the pipeline has no use for it.
     */
    SLOTWISE_FIELD_KIND_NULL = 0,
    /**
     * A boolean, as `number`.
     */
    SLOTWISE_FIELD_KIND_BOOL = 1,
    /**
     * A number.
     */
    SLOTWISE_FIELD_KIND_NUMBER = 2,
    /**
     * A name, as `text`.
     */
    SLOTWISE_FIELD_KIND_TEXT = 3,
    /**
     * `count` items.
     */
    SLOTWISE_FIELD_KIND_LIST = 4,
    /**
     * `count` fields, which `names` lists.
     */
    SLOTWISE_FIELD_KIND_OBJECT = 5,
} SlotwiseFieldKind;

/**
 * What `slotwise_options_enable` turns on. Each does as the flag that is named.
 */
typedef enum SlotwiseOption {
    /**
     * --exact: keep every bit of every floating-point result.
     */
    SLOTWISE_OPTION_EXACT = 1,
    /**
     * --remove-unused: remove the resources and specialisation constants that no code uses.
     */
    SLOTWISE_OPTION_REMOVE_UNUSED = 2,
    /**
     * --keep-locations: leave each varying that survives linking where it is.
     */
    SLOTWISE_OPTION_KEEP_LOCATIONS = 3,
    /**
     * --move-uniforms: let a stage start to read uniforms that only its neighbour read.
     */
    SLOTWISE_OPTION_MOVE_UNIFORMS = 4,
    /**
     * --freeze-spec-const: give every other specialisation constant its default, for good.
     */
    SLOTWISE_OPTION_FREEZE_CONSTANTS = 5,
    /**
     * --strip-debug: leave out names, source text and line numbers.
     */
    SLOTWISE_OPTION_STRIP_DEBUG = 6,
    /**
     * --strip-nonsemantic: leave out non-semantic instructions, and what --strip-reflect does.
     */
    SLOTWISE_OPTION_STRIP_NON_SEMANTIC = 7,
    /**
     * --strip-reflect: leave out HLSL semantics, user types and counter buffers.
     */
    SLOTWISE_OPTION_STRIP_REFLECTION = 8,
    /**
     * -O0: specialise, transform and strip without optimising.
     */
    SLOTWISE_OPTION_SKIP_OPTIMIZER = 9,
    /**
     * --separate: compile each stage without knowing its neighbours.
     */
    SLOTWISE_OPTION_SEPARATE = 10,
    /**
     * --verify: run the result beside the original, and fail if they differ.
     */
    SLOTWISE_OPTION_VERIFY = 11,
    /**
     * --strict: verify, and also fail if the result cannot be checked.
     */
    SLOTWISE_OPTION_STRICT = 12,
} SlotwiseOption;

/**
 * Text or data that a function has made for you.
 */
typedef struct SlotwiseBytes SlotwiseBytes;

/**
 * The lowered code of one stage or part: one function, as basic blocks in SSA form.
 */
typedef struct SlotwiseCode SlotwiseCode;

/**
 * A pipeline that has been lowered for a GPU: the code of each stage, and the layout.
 */
typedef struct SlotwiseCompiled SlotwiseCompiled;

/**
 * Why a call failed.
 */
typedef struct SlotwiseError SlotwiseError;

/**
 * A target, and the pipeline state that its code depends on. Each backend's page lists the fields.
 */
typedef struct SlotwiseKey SlotwiseKey;

/**
 * A module that has been read and validated. No job changes it.
 */
typedef struct SlotwiseModule SlotwiseModule;

/**
 * How shaders are optimised, linked, compiled and written. One set can serve every kind of job,
 * and each job passes over what does not concern it.
 */
typedef struct SlotwiseOptions SlotwiseOptions;

/**
 * The SPIR-V that a job has made, and what it has to say.
 */
typedef struct SlotwiseOutput SlotwiseOutput;

/**
 * What a piece of code is, and how large.
 */
typedef struct SlotwiseCodeInfo {
    /**
     * Set by SLOTWISE_INIT.
     */
    size_t struct_size;
    /**
     * Its `VkShaderStageFlagBits`.
     */
    uint32_t stage;
    /**
     * Where its shader was among those given, or SLOTWISE_NONE for a part.
     */
    uint32_t position;
    /**
     * The stage's name, such as "vertex".
     */
    const char *stage_name;
    /**
     * For a part, its name, such as "copy_shader". Otherwise null.
     */
    const char *part;
    /**
     * Blocks are numbered from 0, in program order, and 0 is the entry.
     */
    uint32_t block_count;
    /**
     * Every value's id is below this, so an array can be indexed by them. Not all are in use.
     */
    uint32_t value_bound;
    /**
     * The invocations of a workgroup, or zeros for a stage that has none.
     */
    uint32_t workgroup_size[3];
} SlotwiseCodeInfo;

/**
 * Instructions that run one after another. Every edge leads to a later block, but the one back to
 * the head of each loop. A block with parameters or several predecessors is reached only by jumps.
 * What a block lacks is SLOTWISE_NONE.
 */
typedef struct SlotwiseBlock {
    /**
     * Set by SLOTWISE_INIT.
     */
    size_t struct_size;
    /**
     * The values that its predecessors hand over: what NIR calls phis.
     */
    const uint32_t *params;
    /**
     * How many.
     */
    size_t param_count;
    /**
     * Its instructions, as values.
     */
    const uint32_t *insts;
    /**
     * How many.
     */
    size_t inst_count;
    /**
     * The blocks that can run just before it, in program order.
     */
    const uint32_t *predecessors;
    /**
     * How many.
     */
    size_t predecessor_count;
    /**
     * For a jump, a value for each parameter of the next block.
     */
    const uint32_t *arguments;
    /**
     * How many.
     */
    size_t argument_count;
    /**
     * How it ends.
     */
    enum SlotwiseExit exit;
    /**
     * For a branch, the value that decides. The branch is uniform if that value is.
     */
    uint32_t condition;
    /**
     * The blocks that can run next.
     */
    uint32_t successors[2];
    /**
     * For a branch, the block where its two ways meet, if any invocation gets there.
     */
    uint32_t merge;
    /**
     * For the head of a loop, the block that jumps back to it.
     */
    uint32_t back_edge;
    /**
     * For the head of a loop, the block after the loop, if any invocation gets there.
     */
    uint32_t loop_exit;
    /**
     * Where its exit reads `condition` or `arguments`, on the scale of a value's `live_start`.
     */
    uint32_t exit_position;
} SlotwiseBlock;

/**
 * One constant index of an intrinsic.
 */
typedef struct SlotwiseIndex {
    /**
     * Set by SLOTWISE_INIT.
     */
    size_t struct_size;
    /**
     * Which index: a `SlotwiseIndexName`.
     */
    uint32_t name;
    /**
     * A number, or of the enum that the comment on the operation names. An alignment is in bytes,
     * or 0 for that of a component. A write mask has a bit for each component, and may have more.
     * Read an `IoSemantics` or a `Location` with `slotwise_code_io_semantics`.
     */
    uint32_t value;
    /**
     * The value as text IR spells it, or null if that leaves it out as the default.
     */
    const char *text;
} SlotwiseIndex;

/**
 * A slot of four 32-bit components, as the API names it.
 */
typedef struct SlotwiseLocation {
    /**
     * What the number counts.
     */
    enum SlotwiseLocationKind kind;
    /**
     * Which one.
     */
    uint32_t number;
} SlotwiseLocation;

/**
 * Which input or output an intrinsic means.
 */
typedef struct SlotwiseIoSemantics {
    /**
     * Set by SLOTWISE_INIT.
     */
    size_t struct_size;
    /**
     * The slot that an offset of 0 means.
     */
    struct SlotwiseLocation location;
    /**
     * The first 32-bit component.
     */
    uint32_t component;
    /**
     * How many slots the offset can reach.
     */
    uint32_t slot_count;
    /**
     * The geometry stream.
     */
    uint32_t stream;
    /**
     * Its `SlotwiseIoFlags`.
     */
    uint32_t flags;
    /**
     * The transform-feedback buffer that captures it, or SLOTWISE_NONE.
     */
    uint32_t xfb_buffer;
    /**
     * Its byte offset in a vertex's record there.
     */
    uint32_t xfb_offset;
    /**
     * The bytes in each record.
     */
    uint32_t xfb_stride;
} SlotwiseIoSemantics;

/**
 * The type of a value. What it lacks is null, or SLOTWISE_NONE where 0 could be meant.
 */
typedef struct SlotwiseType {
    /**
     * Set by SLOTWISE_INIT.
     */
    size_t struct_size;
    /**
     * What it is.
     */
    enum SlotwiseTypeKind kind;
    /**
     * For a scalar, a vector or a matrix, its `SlotwiseScalar`. Otherwise 0.
     */
    uint32_t scalar;
    /**
     * How many parts it has.
     */
    uint32_t part_count;
    /**
     * The type of each part, or of what it points at.
     */
    uint32_t element;
    /**
     * The type of each member.
     */
    const uint32_t *members;
    /**
     * As text IR spells it.
     */
    const char *name;
    /**
     * For an opaque type, the value that is its declaration in SPIR-V.
     */
    uint32_t declaration;
} SlotwiseType;

/**
 * An instruction with its result, a parameter of a block, or a constant. What it lacks is null, or
 * SLOTWISE_NONE where 0 could be meant.
 */
typedef struct SlotwiseValue {
    /**
     * Set by SLOTWISE_INIT.
     */
    size_t struct_size;
    /**
     * What it does: a `SlotwiseOp`.
     */
    uint32_t op;
    /**
     * The id of its type, for `slotwise_code_type`. The next three fields say enough for most.
     */
    uint32_t type_id;
    /**
     * For a scalar or a vector, its `SlotwiseScalar`. Otherwise 0.
     */
    uint32_t scalar;
    /**
     * For a scalar or a vector, 1 to 4. Otherwise 0.
     */
    uint32_t component_count;
    /**
     * The bits of each component. A boolean has 1.
     */
    uint32_t bit_size;
    /**
     * Its `SlotwiseFlags`, such as SLOTWISE_FLAGS_EXACT.
     */
    uint32_t flags;
    /**
     * Whether the instruction or parameter is equal in all active invocations of a subgroup.
     */
    bool is_uniform;
    /**
     * Whether it is in no block, as a constant is.
     */
    bool is_global;
    /**
     * For arithmetic, the one of `SlotwiseWidths` that the closed list has it under. Otherwise 0.
     */
    uint32_t width;
    /**
     * Its sources, as values.
     */
    const uint32_t *srcs;
    /**
     * For an intrinsic, the `SlotwiseSrcName` of each source.
     */
    const uint32_t *src_names;
    /**
     * How many sources it has.
     */
    size_t src_count;
    /**
     * How many of those it always has. The optional ones follow.
     */
    size_t required_src_count;
    /**
     * For an intrinsic, the indices of `slotwise_code_index`.
     */
    size_t index_count;
    /**
     * For SLOTWISE_OP_CONST its bits, zero-extended. For SLOTWISE_OP_EXTRACT, SLOTWISE_OP_INSERT and
     * SLOTWISE_OP_MEMBER, which part. For SLOTWISE_OP_OPAQUE, its number in SPIR-V or in its extended set.
     */
    uint64_t immediate;
    /**
     * How many times it is read. A value that is read once can be folded into its user.
     */
    uint32_t use_count;
    /**
     * Where the instruction reads its sources, in program order. It writes at the next position.
     */
    uint32_t position;
    /**
     * The first position at which it needs a register.
     */
    uint32_t live_start;
    /**
     * The last.
     */
    uint32_t live_end;
    /**
     * The `SlotwiseLeftToDriver` that it is part of, such as ray queries. Otherwise 0.
     */
    uint32_t features;
    /**
     * For a variable, its descriptor set.
     */
    uint32_t set;
    /**
     * For a variable, its binding.
     */
    uint32_t binding;
    /**
     * The line of the source that it came from, or 0.
     */
    uint32_t line;
    /**
     * The file of that line.
     */
    const char *file;
    /**
     * The name of an opaque instruction or a variable, or the text of a string.
     */
    const char *text;
    /**
     * For an opaque instruction, its literal operands.
     */
    const uint32_t *literals;
    /**
     * How many.
     */
    size_t literal_count;
} SlotwiseValue;

/**
 * The same bytes as a `VkSpecializationMapEntry`.
 */
typedef struct SlotwiseSpecializationEntry {
    /**
     * The constant's id.
     */
    uint32_t constant_id;
    /**
     * Where its value starts in the data.
     */
    uint32_t offset;
    /**
     * The bytes of its type. A boolean may have 1, 2, 4 or 8.
     */
    size_t size;
} SlotwiseSpecializationEntry;

/**
 * The same bytes as a `VkSpecializationInfo`. As in Vulkan, an entry for a constant that the shader
 * lacks has no effect.
 */
typedef struct SlotwiseSpecialization {
    /**
     * How many entries there are.
     */
    uint32_t entry_count;
    /**
     * Where each constant's value is.
     */
    const struct SlotwiseSpecializationEntry *entries;
    /**
     * The size of the data.
     */
    size_t data_size;
    /**
     * The values.
     */
    const void *data;
} SlotwiseSpecialization;

/**
 * One input of a job, much like a `VkPipelineShaderStageCreateInfo`. Give `module` or `code`. The
 * rest is optional.
 */
typedef struct SlotwiseShader {
    /**
     * Set by SLOTWISE_INIT.
     */
    size_t struct_size;
    /**
     * A module that has been read.
     */
    const struct SlotwiseModule *module;
    /**
     * What `slotwise_module_read` takes, for a shader that is used only once.
     */
    const void *code;
    /**
     * Its size in bytes.
     */
    size_t code_size;
    /**
     * The name of the entry point to keep, of several.
     */
    const char *entry_point;
    /**
     * The `VkShaderStageFlagBits` of the entry point to keep, of several.
     */
    uint32_t stage;
    /**
     * Values for this stage's specialisation constants. The others stay symbolic in SPIR-V, and
     * have their defaults in lowered code. Give no constant a value both here and in the options.
     */
    const struct SlotwiseSpecialization *specialization;
    /**
     * What messages call it. Without this, a pipeline has "stage 1", "stage 2" and so on.
     */
    const char *name;
} SlotwiseShader;

/**
 * What a compiled pipeline holds.
 */
typedef struct SlotwiseCompiledInfo {
    /**
     * Set by SLOTWISE_INIT.
     */
    size_t struct_size;
    /**
     * The target's name.
     */
    const char *target;
    /**
     * The stages. Their code comes first, in the order that data flows.
     */
    size_t stage_count;
    /**
     * The stages and the parts: code such as a copy shader, which the layout calls for.
     */
    size_t code_count;
    /**
     * The rows of `slotwise_compiled_io`.
     */
    size_t io_count;
    /**
     * The sets of `slotwise_compiled_set`.
     */
    size_t set_count;
    /**
     * The warnings that the command would print. They are not stored.
     */
    const char *const *warnings;
    /**
     * How many.
     */
    size_t warning_count;
    /**
     * What verification found. It is not stored.
     */
    enum SlotwiseVerdict verdict;
} SlotwiseCompiledInfo;

/**
 * The memory of one descriptor set.
 */
typedef struct SlotwisePlacedSet {
    /**
     * Set by SLOTWISE_INIT.
     */
    size_t struct_size;
    /**
     * Its number in the API.
     */
    uint32_t set;
    /**
     * The number that the code knows it by. It is the same, but for the set of OpenGL's loose uniforms.
     */
    uint32_t slot;
    /**
     * The `VkShaderStageFlags` whose code has this arrangement of the set. They are all, unless
     * the stages were compiled apart with no resource layout.
     */
    uint32_t stages;
    /**
     * The size of its memory.
     */
    uint32_t bytes;
    /**
     * The bindings of `slotwise_compiled_binding`.
     */
    size_t binding_count;
} SlotwisePlacedSet;

/**
 * A binding, and where its descriptors lie.
 */
typedef struct SlotwisePlacedBinding {
    /**
     * Set by SLOTWISE_INIT.
     */
    size_t struct_size;
    /**
     * Its number in the set.
     */
    uint32_t binding;
    /**
     * A `VkDescriptorType`.
     */
    uint32_t descriptor_type;
    /**
     * How many descriptors it has. For an inline block, how many bytes.
     */
    uint32_t count;
    /**
     * The `VkShaderStageFlags` that may read it.
     */
    uint32_t stages;
    /**
     * The byte offset of its first descriptor in the set's memory.
     */
    uint32_t offset;
    /**
     * The bytes from one descriptor to the next.
     */
    uint32_t stride;
    /**
     * For dynamic buffers, the position of the first among the pipeline's dynamic offsets.
     * Otherwise SLOTWISE_NONE.
     */
    uint32_t dynamic_index;
    /**
     * Whether the resource layout fixes its samplers.
     */
    bool immutable_samplers;
} SlotwisePlacedBinding;

/**
 * One field of a layout.
 */
typedef struct SlotwiseField {
    /**
     * Set by SLOTWISE_INIT.
     */
    size_t struct_size;
    /**
     * Which of the rest count. The others are zero.
     */
    enum SlotwiseFieldKind kind;
    /**
     * A whole number, in two's complement if it is negative, or 0 or 1.
     */
    uint64_t number;
    /**
     * Any number.
     */
    double real;
    /**
     * The text.
     */
    const char *text;
    /**
     * How many items or fields.
     */
    size_t count;
    /**
     * The name of each field.
     */
    const char *const *names;
} SlotwiseField;

/**
 * Neighbouring components of one slot that belong to one input or output.
 */
typedef struct SlotwiseIoRow {
    /**
     * Set by SLOTWISE_INIT.
     */
    size_t struct_size;
    /**
     * The name in the source, which may be empty.
     */
    const char *name;
    /**
     * The `VkShaderStageFlagBits` of the stage that reads or writes it.
     */
    uint32_t stage;
    /**
     * Which side of that stage.
     */
    bool is_output;
    /**
     * Whether it is the second source of dual-source blending.
     */
    bool is_dual_source;
    /**
     * The location that the source declared, or none if the linker made the varying.
     */
    struct SlotwiseLocation api_location;
    /**
     * Its slot after linking.
     */
    struct SlotwiseLocation slot;
    /**
     * Its first 32-bit component in that slot.
     */
    uint32_t component;
    /**
     * How many 32-bit components it takes.
     */
    uint32_t component_count;
    /**
     * The `SlotwiseScalar` of each value, before any widening.
     */
    uint32_t scalar;
    /**
     * For a fragment input, how it is interpolated. Otherwise null.
     */
    const char *interpolation;
    /**
     * Where the hardware has its first component, in words for people.
     */
    const char *address;
    /**
     * For each place where the hardware has a component, what the backend calls that part of it.
     */
    const char *const *spaces;
    /**
     * For each such place, the position in its space.
     */
    const uint32_t *dwords;
    /**
     * How many places. A component may have none, or several if it is copied on its way.
     */
    size_t place_count;
} SlotwiseIoRow;

/**
 * What an output holds.
 */
typedef struct SlotwiseOutputInfo {
    /**
     * Set by SLOTWISE_INIT.
     */
    size_t struct_size;
    /**
     * One for each shader that was given.
     */
    size_t module_count;
    /**
     * The warnings that the command would print.
     */
    const char *const *warnings;
    /**
     * How many.
     */
    size_t warning_count;
    /**
     * What verification found.
     */
    enum SlotwiseVerdict verdict;
} SlotwiseOutputInfo;

/**
 * One binding: a `VkDescriptorSetLayoutBinding`, with its set.
 */
typedef struct SlotwiseBinding {
    /**
     * Set by SLOTWISE_INIT.
     */
    size_t struct_size;
    /**
     * The descriptor set.
     */
    uint32_t set;
    /**
     * The binding's number in it.
     */
    uint32_t binding;
    /**
     * A `VkDescriptorType`.
     */
    uint32_t descriptor_type;
    /**
     * How many descriptors it has. For an inline block, how many bytes.
     */
    uint32_t count;
    /**
     * The `VkShaderStageFlags` that may read it.
     */
    uint32_t stages;
    /**
     * Not zero if the layout fixes its samplers.
     */
    uint32_t immutable_samplers;
} SlotwiseBinding;

/**
 * The same bytes as a `VkPushConstantRange`.
 */
typedef struct SlotwisePushConstantRange {
    /**
     * The `VkShaderStageFlags` that may read it.
     */
    uint32_t stages;
    /**
     * Its first byte.
     */
    uint32_t offset;
    /**
     * How many bytes.
     */
    uint32_t size;
} SlotwisePushConstantRange;

/**
 * Vulkan's pipeline layout, as data.
 */
typedef struct SlotwiseResourceLayout {
    /**
     * Set by SLOTWISE_INIT.
     */
    size_t struct_size;
    /**
     * The bindings of all sets, in any order.
     */
    const struct SlotwiseBinding *bindings;
    /**
     * How many.
     */
    size_t binding_count;
    /**
     * The ranges of push constants.
     */
    const struct SlotwisePushConstantRange *push_constants;
    /**
     * How many.
     */
    size_t push_constant_count;
} SlotwiseResourceLayout;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

/**
 * The library's version, such as "0.1.0". The string is static, and any thread may call this.
 */
const char *slotwise_version(void);

/**
 * The contents, or null if `bytes` is. A zero follows them, so text is a C string.
 *
 * `bytes` owns them. Threads may share `bytes`.
 */
const char *slotwise_bytes_data(const struct SlotwiseBytes *bytes);

/**
 * The size of the contents, without the zero after them. It is 0 if `bytes` is null.
 *
 * Threads may share `bytes`.
 */
size_t slotwise_bytes_size(const struct SlotwiseBytes *bytes);

/**
 * Frees `bytes`, which may be null. No other thread may be using it.
 */
void slotwise_bytes_destroy(struct SlotwiseBytes *bytes);

/**
 * Fills `info`.
 *
 * `code` owns what that points at. Threads may share `code`.
 */
enum SlotwiseStatus slotwise_code_info(const struct SlotwiseCode *code,
                                       struct SlotwiseCodeInfo *info);

/**
 * The code as text IR, for people and for `slotwise print`.
 *
 * You destroy `*text`. Threads may share `code`.
 */
enum SlotwiseStatus slotwise_code_text(const struct SlotwiseCode *code,
                                       struct SlotwiseBytes **text);

/**
 * Fills `block` with the one at `index`, which is below `block_count`.
 *
 * `code` owns what that points at. Threads may share `code`.
 */
enum SlotwiseStatus slotwise_code_block(const struct SlotwiseCode *code,
                                        uint32_t index,
                                        struct SlotwiseBlock *block);

/**
 * Fills `index` with the one at `position` of the intrinsic `id`. That is below its `index_count`.
 *
 * `code` owns what `index` points at. Threads may share `code`.
 */
enum SlotwiseStatus slotwise_code_index(const struct SlotwiseCode *code,
                                        uint32_t id,
                                        size_t position,
                                        struct SlotwiseIndex *index);

/**
 * Finds the value of the index of the intrinsic `id` that has this `SlotwiseIndexName`. If the
 * operation has none, this gives SLOTWISE_STATUS_NOT_FOUND and `*value` is 0.
 *
 * Threads may share `code`.
 */
enum SlotwiseStatus slotwise_code_find_index(const struct SlotwiseCode *code,
                                             uint32_t id,
                                             uint32_t name,
                                             uint32_t *value);

/**
 * Fills `semantics` from the `IoSemantics` or the `Location` among the indices of the intrinsic
 * `id`. If it has neither, this gives SLOTWISE_STATUS_NOT_FOUND.
 *
 * Threads may share `code`.
 */
enum SlotwiseStatus slotwise_code_io_semantics(const struct SlotwiseCode *code,
                                               uint32_t id,
                                               struct SlotwiseIoSemantics *semantics);

/**
 * The name that text IR has for a `SlotwiseOp`, or null if there is none.
 *
 * The string is static. Any thread may call this.
 */
const char *slotwise_op_name(uint32_t op);

/**
 * The name of a `SlotwiseSrcName`, or null if there is none.
 *
 * The string is static. Any thread may call this.
 */
const char *slotwise_src_name(uint32_t src);

/**
 * The name of a `SlotwiseIndexName`, or null if there is none.
 *
 * The string is static. Any thread may call this.
 */
const char *slotwise_index_name(uint32_t index);

/**
 * The name of a `SlotwiseScalar`, such as "f32", or null if there is none.
 *
 * The string is static. Any thread may call this.
 */
const char *slotwise_scalar_name(uint32_t scalar);

/**
 * Fills `info` with the type that has this `id`.
 *
 * `code` owns what that points at. Threads may share `code`.
 */
enum SlotwiseStatus slotwise_code_type(const struct SlotwiseCode *code,
                                       uint32_t id,
                                       struct SlotwiseType *info);

/**
 * Fills `value` with the one that has this `id`.
 *
 * `code` owns what that points at. Threads may share `code`.
 */
enum SlotwiseStatus slotwise_code_value(const struct SlotwiseCode *code,
                                        uint32_t id,
                                        struct SlotwiseValue *value);

/**
 * Finds the source of the intrinsic `id` that has this `SlotwiseSrcName`. If it has none, as with an
 * optional one that is left out, this gives SLOTWISE_STATUS_NOT_FOUND and `*src` is SLOTWISE_NONE.
 *
 * Threads may share `code`.
 */
enum SlotwiseStatus slotwise_code_find_src(const struct SlotwiseCode *code,
                                           uint32_t id,
                                           uint32_t name,
                                           uint32_t *src);

/**
 * Specialises and links the stages of a pipeline, which may come in any order, and lowers them for
 * the target of `key`, as `slotwise compile` does. `options` has the resource layout.
 *
 * You destroy `*compiled`. Threads may share every input.
 */
enum SlotwiseStatus slotwise_compile(const struct SlotwiseShader *shaders,
                                     size_t count,
                                     const struct SlotwiseKey *key,
                                     const struct SlotwiseOptions *options,
                                     struct SlotwiseCompiled **compiled,
                                     struct SlotwiseError **error);

/**
 * Gives the layout of `compiled` for one draw, and the parts that this calls for. `*bound` has no
 * stages, since their code stays as it is. What was compiled as dynamic takes its state from `key`.
 * `earlier` is optional: the stages before these, if another call compiled them, or what this
 * function gave for those. Only "aco" and "ir3" have anything to adapt.
 *
 * You destroy `*bound`. Threads may share every input.
 */
enum SlotwiseStatus slotwise_compiled_bind(const struct SlotwiseCompiled *compiled,
                                           const struct SlotwiseCompiled *earlier,
                                           const struct SlotwiseKey *key,
                                           struct SlotwiseCompiled **bound,
                                           struct SlotwiseError **error);

/**
 * Fills `info`.
 *
 * `compiled` owns what that points at. Threads may share `compiled`.
 */
enum SlotwiseStatus slotwise_compiled_info(const struct SlotwiseCompiled *compiled,
                                           struct SlotwiseCompiledInfo *info);

/**
 * Lends the code at `index`, which is below `code_count`.
 *
 * `compiled` owns `*code`. Threads may share both.
 */
enum SlotwiseStatus slotwise_compiled_code(const struct SlotwiseCompiled *compiled,
                                           size_t index,
                                           const struct SlotwiseCode **code);

/**
 * Frees `compiled`, which may be null, and its code. No other thread may be using them.
 */
void slotwise_compiled_destroy(struct SlotwiseCompiled *compiled);

/**
 * Fills `set` with the descriptor set at `index`, which is below `set_count`.
 *
 * Threads may share `compiled`.
 */
enum SlotwiseStatus slotwise_compiled_set(const struct SlotwiseCompiled *compiled,
                                          size_t index,
                                          struct SlotwisePlacedSet *set);

/**
 * Fills `binding` with the one at `index` of the set at `set_index`. They are in order of number.
 *
 * Threads may share `compiled`.
 */
enum SlotwiseStatus slotwise_compiled_binding(const struct SlotwiseCompiled *compiled,
                                              size_t set_index,
                                              size_t index,
                                              struct SlotwisePlacedBinding *binding);

/**
 * Fills `field` with the part of the backend's layout at `path`, such as "stages.0.stage". The
 * steps are the names and positions of `slotwise_compiled_layout_json`, and "" is the whole. If
 * there is no such field, it gives SLOTWISE_STATUS_NOT_FOUND.
 *
 * `compiled` owns what `field` points at. Threads may share `compiled`.
 */
enum SlotwiseStatus slotwise_compiled_field(const struct SlotwiseCompiled *compiled,
                                            const char *path,
                                            struct SlotwiseField *field);

/**
 * The whole layout, as the `layout` of `slotwise compile --json`. If there are parts, `parts` has
 * the registers and exports of each.
 *
 * You destroy `*json`. Threads may share `compiled`.
 */
enum SlotwiseStatus slotwise_compiled_layout_json(const struct SlotwiseCompiled *compiled,
                                                  struct SlotwiseBytes **json);

/**
 * Fills `row` with the input or output at `index`, which is below `io_count`.
 *
 * `compiled` owns what that points at. Threads may share `compiled`.
 */
enum SlotwiseStatus slotwise_compiled_io(const struct SlotwiseCompiled *compiled,
                                         size_t index,
                                         struct SlotwiseIoRow *row);

/**
 * The name of the target at `index` among those of this build, or null past the last.
 *
 * The string is static. Any thread may call this.
 */
const char *slotwise_target_name(size_t index);

/**
 * Makes the default key of a target: "nak", "brw", "ir3" or "aco". One that this build lacks is
 * SLOTWISE_STATUS_UNSUPPORTED.
 *
 * You destroy `*key`. Any thread may call this.
 */
enum SlotwiseStatus slotwise_key_create(const char *target,
                                        struct SlotwiseKey **key,
                                        struct SlotwiseError **error);

/**
 * Copies a key.
 *
 * You destroy `*copy`. Threads may share `key`.
 */
enum SlotwiseStatus slotwise_key_clone(const struct SlotwiseKey *key, struct SlotwiseKey **copy);

/**
 * Sets one field from "FIELD=VALUE", as --key does: "provoking_vertex=last", or
 * "robustness.images=true". After a failure `key` is unchanged.
 *
 * The string is not kept. No other thread may be using `key`.
 */
enum SlotwiseStatus slotwise_key_set(struct SlotwiseKey *key,
                                     const char *setting,
                                     struct SlotwiseError **error);

/**
 * Sets a field that is a number, or a boolean from 0 or 1. After a failure `key` is unchanged.
 *
 * The string is not kept. No other thread may be using `key`.
 */
enum SlotwiseStatus slotwise_key_set_number(struct SlotwiseKey *key,
                                            const char *field,
                                            uint64_t value,
                                            struct SlotwiseError **error);

/**
 * Sets every field from a JSON object, as --key-file does. Those that it leaves out get their
 * defaults. After a failure `key` is unchanged.
 *
 * The string is not kept. No other thread may be using `key`.
 */
enum SlotwiseStatus slotwise_key_set_json(struct SlotwiseKey *key,
                                          const char *json,
                                          struct SlotwiseError **error);

/**
 * The key as JSON, with every field. Equal keys give equal text, so a cache can hash it.
 *
 * You destroy `*json`. Threads may share `key`.
 */
enum SlotwiseStatus slotwise_key_json(const struct SlotwiseKey *key, struct SlotwiseBytes **json);

/**
 * Frees `key`, which may be null. No other thread may be using it.
 */
void slotwise_key_destroy(struct SlotwiseKey *key);

/**
 * The code and the layout as bytes, for a cache. They are the same on every machine.
 *
 * You destroy `*bytes`. Threads may share `compiled`.
 */
enum SlotwiseStatus slotwise_compiled_store(const struct SlotwiseCompiled *compiled,
                                            struct SlotwiseBytes **bytes);

/**
 * Reads what `slotwise_compiled_store` wrote. A checksum finds damage. The ids of values and types
 * may differ from those before.
 *
 * `data` is not kept. You destroy `*compiled`. Any thread may call this.
 */
enum SlotwiseStatus slotwise_compiled_load(const void *data,
                                           size_t size,
                                           struct SlotwiseCompiled **compiled,
                                           struct SlotwiseError **error);

/**
 * Specialises the stages of a pipeline and optimises them together, as `slotwise link` does. They
 * may come in any order, and `*output` has them in the same one. They work only with each other.
 *
 * You destroy `*output`. Threads may share every input.
 */
enum SlotwiseStatus slotwise_link(const struct SlotwiseShader *shaders,
                                  size_t count,
                                  const struct SlotwiseOptions *options,
                                  struct SlotwiseOutput **output,
                                  struct SlotwiseError **error);

/**
 * `slotwise_link`, as with --shared. Give all the fragment shaders that the other stages are ever
 * used with: several, or none for a depth pass.
 *
 * You destroy `*output`. Threads may share every input.
 */
enum SlotwiseStatus slotwise_link_shared(const struct SlotwiseShader *shaders,
                                         size_t count,
                                         const struct SlotwiseOptions *options,
                                         struct SlotwiseOutput **output,
                                         struct SlotwiseError **error);

/**
 * Specialises, optimises and strips one module, as `slotwise opt` does. Its entry points, interface
 * and bindings stay as they are. A module with an instruction that is newer than slotwise comes
 * back as it is, with a warning, unless more than optimising was asked for.
 *
 * You destroy `*output`. Threads may share every input.
 */
enum SlotwiseStatus slotwise_optimize(const struct SlotwiseShader *shader,
                                      const struct SlotwiseOptions *options,
                                      struct SlotwiseOutput **output,
                                      struct SlotwiseError **error);

/**
 * Lends the SPIR-V for the shader that was given at `index`, in this machine's byte order.
 *
 * `output` owns the words. Threads may share `output`.
 */
enum SlotwiseStatus slotwise_output_words(const struct SlotwiseOutput *output,
                                          size_t index,
                                          const uint32_t **words,
                                          size_t *word_count);

/**
 * Fills `info`.
 *
 * `output` owns what that points at. Threads may share `output`.
 */
enum SlotwiseStatus slotwise_output_info(const struct SlotwiseOutput *output,
                                         struct SlotwiseOutputInfo *info);

/**
 * What became of each varying, as the JSON of `slotwise link --json` without its file names. An
 * output of `slotwise_optimize` has none, which is SLOTWISE_STATUS_NOT_FOUND.
 *
 * You destroy `*json`. Threads may share `output`.
 */
enum SlotwiseStatus slotwise_output_report(const struct SlotwiseOutput *output,
                                           struct SlotwiseBytes **json);

/**
 * Frees `output`, which may be null. No other thread may be using it.
 */
void slotwise_output_destroy(struct SlotwiseOutput *output);

/**
 * Runs two modules or two pipelines on the same generated inputs, as `slotwise diff` does. It gives
 * SLOTWISE_STATUS_OK if they behave alike, and otherwise SLOTWISE_STATUS_DIFFERS or
 * SLOTWISE_STATUS_NOT_CHECKED. Of `options`, --exact counts, and the constants, which are applied
 * to `originals`. To check a job as it runs, turn on SLOTWISE_OPTION_VERIFY instead.
 *
 * Nothing is kept. Threads may share every input.
 */
enum SlotwiseStatus slotwise_verify(const struct SlotwiseShader *originals,
                                    size_t original_count,
                                    const struct SlotwiseShader *results,
                                    size_t result_count,
                                    const struct SlotwiseOptions *options,
                                    struct SlotwiseError **error);

/**
 * The status that the call returned, or SLOTWISE_STATUS_BAD_ARGUMENT if `error` is null.
 *
 * Threads may share `error`.
 */
enum SlotwiseStatus slotwise_error_status(const struct SlotwiseError *error);

/**
 * What the command would say, with each shader's `name` in place of its file. It is never null.
 *
 * `error` owns the string. Threads may share `error`.
 */
const char *slotwise_error_message(const struct SlotwiseError *error);

/**
 * The position, among the shaders given, of the `n`th at fault, or SLOTWISE_NONE past the last.
 * A mismatch has two, and a fault of the whole pipeline has none.
 *
 * Threads may share `error`.
 */
uint32_t slotwise_error_stage(const struct SlotwiseError *error, size_t n);

/**
 * Frees `error`, which may be null. No other thread may be using it.
 */
void slotwise_error_destroy(struct SlotwiseError *error);

/**
 * Reads `size` bytes of SPIR-V in either byte order, or of slotwise's text or binary IR. They need
 * no alignment. A job on the module gives the same bytes as the command does on the file.
 *
 * `code` is not kept. You destroy `*module`. Any thread may call this.
 */
enum SlotwiseStatus slotwise_module_read(const void *code,
                                         size_t size,
                                         struct SlotwiseModule **module,
                                         struct SlotwiseError **error);

/**
 * Makes a copy of `module` on which the work that every variant would repeat is done already, as
 * `slotwise build` does. Every specialisation constant stays. Use it in jobs with the same
 * --exact, --tune and -O0 as `options`. Their results behave as those from `module`, but may
 * differ in bytes.
 *
 * You destroy `*prepared`. Threads may share `module` and `options`.
 */
enum SlotwiseStatus slotwise_module_prepare(const struct SlotwiseModule *module,
                                            const struct SlotwiseOptions *options,
                                            struct SlotwiseModule **prepared,
                                            struct SlotwiseError **error);

/**
 * Frees `module`, which may be null. No other thread may be using it.
 */
void slotwise_module_destroy(struct SlotwiseModule *module);

/**
 * Makes the default options, which change nothing that an application sees.
 *
 * You destroy `*options`. Any thread may call this.
 */
enum SlotwiseStatus slotwise_options_create(struct SlotwiseOptions **options);

/**
 * Copies options.
 *
 * You destroy `*copy`. Threads may share `options`.
 */
enum SlotwiseStatus slotwise_options_clone(const struct SlotwiseOptions *options,
                                           struct SlotwiseOptions **copy);

/**
 * Turns on one `SlotwiseOption`.
 *
 * No other thread may be using `options`.
 */
enum SlotwiseStatus slotwise_options_enable(struct SlotwiseOptions *options,
                                            uint32_t option,
                                            struct SlotwiseError **error);

/**
 * Applies flags as `slotwise opt`, `link`, `compile` and `spirv-opt` spell them, such as "-O",
 * "--strip-debug" and "--spec=RADIUS=2". Each string is one argument. Flags that name the input
 * and output, or print something, have no place here. After a failure `options` is unchanged.
 *
 * The strings are copied. No other thread may be using `options`.
 */
enum SlotwiseStatus slotwise_options_add_flags(struct SlotwiseOptions *options,
                                               const char *const *flags,
                                               size_t count,
                                               struct SlotwiseError **error);

/**
 * Gives a specialisation constant its value in every stage that has it, as --spec does. `constant`
 * is its id or its name, and `value` is text such as "true", "-3" or "0.5". A job fails if no stage
 * has the constant, or if its type cannot hold the value.
 *
 * The strings are copied. No other thread may be using `options`.
 */
enum SlotwiseStatus slotwise_options_specialize(struct SlotwiseOptions *options,
                                                const char *constant,
                                                const char *value,
                                                struct SlotwiseError **error);

/**
 * Frees `options`, which may be null. No other thread may be using it.
 */
void slotwise_options_destroy(struct SlotwiseOptions *options);

/**
 * Gives the resource layout that linking and compiling work under, as --layout does. Every stage
 * must fit it. Without one, a layout is derived from the stages.
 *
 * The layout is copied. No other thread may be using `options`.
 */
enum SlotwiseStatus slotwise_options_set_resources(struct SlotwiseOptions *options,
                                                   const struct SlotwiseResourceLayout *layout,
                                                   struct SlotwiseError **error);

/**
 * `slotwise_options_set_resources`, from the JSON of a --layout file.
 *
 * The string is not kept. No other thread may be using `options`.
 */
enum SlotwiseStatus slotwise_options_set_resources_json(struct SlotwiseOptions *options,
                                                        const char *json,
                                                        struct SlotwiseError **error);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

/** What a value does. docs/operations.md lists those that each target's code can have. */
typedef enum SlotwiseOp {
    /** A scalar constant, whose bits are `immediate`. */
    SLOTWISE_OP_CONST = 1,
    /** A constant made of its sources. */
    SLOTWISE_OP_COMPOSITE = 2,
    /** The all-zero constant of a type that is not numeric. */
    SLOTWISE_OP_NULL = 3,
    /** Any value at all. */
    SLOTWISE_OP_UNDEF = 4,
    /** A parameter of a block. */
    SLOTWISE_OP_PARAM = 5,
    /** A vector or a struct of its sources. A vector may take vectors, end to end. */
    SLOTWISE_OP_CONSTRUCT = 6,
    /** Part `immediate` of its source. */
    SLOTWISE_OP_EXTRACT = 7,
    /** Its first source, with part `immediate` replaced by the second. */
    SLOTWISE_OP_INSERT = 8,
    /** A SPIR-V instruction of a feature that is left to the driver. Only those need the next nine. */
    SLOTWISE_OP_OPAQUE = 9,
    /** A pointer to a variable of the module. */
    SLOTWISE_OP_VAR = 10,
    /** A pointer to a new variable. */
    SLOTWISE_OP_LOCAL = 11,
    /** From a pointer to a struct, a pointer to member `immediate`. */
    SLOTWISE_OP_MEMBER = 12,
    /** From a pointer to an array and an integer, a pointer to that element. */
    SLOTWISE_OP_ELEMENT = 13,
    /** From a pointer and an integer, the pointer that many strides on. */
    SLOTWISE_OP_OFFSET = 14,
    /** A pointer from an address, or from another pointer. */
    SLOTWISE_OP_CAST = 15,
    /** Its own type, as a source. */
    SLOTWISE_OP_TYPE = 16,
    /** A function, as a source. */
    SLOTWISE_OP_FN = 17,
    /** The string `text`, as a source. */
    SLOTWISE_OP_STRING = 18,
    /** `-a`. */
    SLOTWISE_OP_FNEG = 19,
    /** `a` without its sign. */
    SLOTWISE_OP_FABS = 20,
    /** -1, 0 or 1. */
    SLOTWISE_OP_FSIGN = 21,
    /** `a + b`. */
    SLOTWISE_OP_FADD = 22,
    /** `a - b`. */
    SLOTWISE_OP_FSUB = 23,
    /** `a * b`. */
    SLOTWISE_OP_FMUL = 24,
    /** `a / b`. */
    SLOTWISE_OP_FDIV = 25,
    /** The remainder with the sign of `a`. */
    SLOTWISE_OP_FREM = 26,
    /** The remainder with the sign of `b`. */
    SLOTWISE_OP_FMOD = 27,
    /** `a * b + c`, fused or not. */
    SLOTWISE_OP_FFMA = 28,
    /** `1 / a`. */
    SLOTWISE_OP_FRCP = 29,
    /** Rounds down. */
    SLOTWISE_OP_FFLOOR = 30,
    /** Rounds up. */
    SLOTWISE_OP_FCEIL = 31,
    /** Rounds toward zero. */
    SLOTWISE_OP_FTRUNC = 32,
    /** Rounds to nearest; a tie may go either way. */
    SLOTWISE_OP_FROUND = 33,
    /** Rounds to nearest, ties to even. */
    SLOTWISE_OP_FROUND_EVEN = 34,
    /** `a - floor(a)`. */
    SLOTWISE_OP_FFRACT = 35,
    /** The square root. */
    SLOTWISE_OP_FSQRT = 36,
    /** `1 / sqrt(a)`. */
    SLOTWISE_OP_FRSQ = 37,
    /** e to the power `a`. */
    SLOTWISE_OP_FEXP = 38,
    /** 2 to the power `a`. */
    SLOTWISE_OP_FEXP2 = 39,
    /** The natural logarithm. */
    SLOTWISE_OP_FLOG = 40,
    /** The base-2 logarithm. */
    SLOTWISE_OP_FLOG2 = 41,
    /** `a` to the power `b`; undefined if `a` is negative. */
    SLOTWISE_OP_FPOW = 42,
    /** The sine. */
    SLOTWISE_OP_FSIN = 43,
    /** The cosine. */
    SLOTWISE_OP_FCOS = 44,
    /** The tangent. */
    SLOTWISE_OP_FTAN = 45,
    /** The arc sine. */
    SLOTWISE_OP_FASIN = 46,
    /** The arc cosine. */
    SLOTWISE_OP_FACOS = 47,
    /** The arc tangent. */
    SLOTWISE_OP_FATAN = 48,
    /** The angle of the point (`b`, `a`). */
    SLOTWISE_OP_FATAN2 = 49,
    /** The hyperbolic sine. */
    SLOTWISE_OP_FSINH = 50,
    /** The hyperbolic cosine. */
    SLOTWISE_OP_FCOSH = 51,
    /** The hyperbolic tangent. */
    SLOTWISE_OP_FTANH = 52,
    /** The inverse hyperbolic sine. */
    SLOTWISE_OP_FASINH = 53,
    /** The inverse hyperbolic cosine. */
    SLOTWISE_OP_FACOSH = 54,
    /** The inverse hyperbolic tangent. */
    SLOTWISE_OP_FATANH = 55,
    /** Degrees to radians. */
    SLOTWISE_OP_FRADIANS = 56,
    /** Radians to degrees. */
    SLOTWISE_OP_FDEGREES = 57,
    /** The lesser; either if one is NaN. */
    SLOTWISE_OP_FMIN = 58,
    /** The greater; either if one is NaN. */
    SLOTWISE_OP_FMAX = 59,
    /** `fmin(fmax(a, b), c)`; undefined if `b > c`. */
    SLOTWISE_OP_FCLAMP = 60,
    /** The lesser; the other if one is NaN. */
    SLOTWISE_OP_NMIN = 61,
    /** The greater; the other if one is NaN. */
    SLOTWISE_OP_NMAX = 62,
    /** `nmin(nmax(a, b), c)`; undefined if `b > c`. */
    SLOTWISE_OP_NCLAMP = 63,
    /** `nclamp(a, 0, 1)`. */
    SLOTWISE_OP_FSAT = 64,
    /** `a * (1 - c) + b * c`. */
    SLOTWISE_OP_FMIX = 65,
    /** 0 if `b < a`, and otherwise 1. */
    SLOTWISE_OP_FSTEP = 66,
    /** A smooth step of `c` from the edge `a` to the edge `b`. */
    SLOTWISE_OP_FSMOOTHSTEP = 67,
    /** The nearest value that a normal half can hold, or zero. */
    SLOTWISE_OP_FQUANTIZE16 = 68,
    /** `a` scaled by a power of two to a magnitude from 0.5 to below 1. */
    SLOTWISE_OP_FSIGNIFICAND = 69,
    /** `a` times 2 to the power `b`. */
    SLOTWISE_OP_FLDEXP = 70,
    /** `-a`. */
    SLOTWISE_OP_INEG = 71,
    /** The magnitude of the signed `a`. */
    SLOTWISE_OP_IABS = 72,
    /** -1, 0 or 1. */
    SLOTWISE_OP_ISIGN = 73,
    /** `a + b`, wrapping. */
    SLOTWISE_OP_IADD = 74,
    /** `a - b`, wrapping. */
    SLOTWISE_OP_ISUB = 75,
    /** The low half of `a * b`. */
    SLOTWISE_OP_IMUL = 76,
    /** The high half of the unsigned product. */
    SLOTWISE_OP_UMUL_HIGH = 77,
    /** The high half of the signed product. */
    SLOTWISE_OP_SMUL_HIGH = 78,
    /** The unsigned quotient; undefined if `b` is 0. */
    SLOTWISE_OP_UDIV = 79,
    /** The signed quotient; undefined if `b` is 0 or it overflows. */
    SLOTWISE_OP_SDIV = 80,
    /** The unsigned remainder. */
    SLOTWISE_OP_UMOD = 81,
    /** The remainder with the sign of `a`. */
    SLOTWISE_OP_SREM = 82,
    /** The remainder with the sign of `b`. */
    SLOTWISE_OP_SMOD = 83,
    /** The unsigned lesser. */
    SLOTWISE_OP_UMIN = 84,
    /** The unsigned greater. */
    SLOTWISE_OP_UMAX = 85,
    /** `umin(umax(a, b), c)`; undefined if `b > c`. */
    SLOTWISE_OP_UCLAMP = 86,
    /** The signed lesser. */
    SLOTWISE_OP_SMIN = 87,
    /** The signed greater. */
    SLOTWISE_OP_SMAX = 88,
    /** `smin(smax(a, b), c)`; undefined if `b > c`. */
    SLOTWISE_OP_SCLAMP = 89,
    /** Flips every bit. */
    SLOTWISE_OP_INOT = 90,
    /** Bitwise and. */
    SLOTWISE_OP_IAND = 91,
    /** Bitwise or. */
    SLOTWISE_OP_IOR = 92,
    /** Bitwise exclusive or. */
    SLOTWISE_OP_IXOR = 93,
    /** The bits in reverse order. */
    SLOTWISE_OP_BIT_REVERSE = 94,
    /** `a << b`; undefined unless `b` is less than the width. */
    SLOTWISE_OP_ISHL = 95,
    /** `a >> b`, filling with zeros. */
    SLOTWISE_OP_USHR = 96,
    /** `a >> b`, filling with the sign. */
    SLOTWISE_OP_SSHR = 97,
    /** `a`, with `d` bits from bit `c` taken from the low end of `b`. */
    SLOTWISE_OP_BITFIELD_INSERT = 98,
    /** `c` bits of `a` from bit `b`, zero-extended. */
    SLOTWISE_OP_UBITFIELD_EXTRACT = 99,
    /** `c` bits of `a` from bit `b`, sign-extended. */
    SLOTWISE_OP_SBITFIELD_EXTRACT = 100,
    /** Logical not. */
    SLOTWISE_OP_NOT = 101,
    /** Logical and. */
    SLOTWISE_OP_AND = 102,
    /** Logical or. */
    SLOTWISE_OP_OR = 103,
    /** Whether both are the same. */
    SLOTWISE_OP_BEQ = 104,
    /** Whether they differ. */
    SLOTWISE_OP_BNE = 105,
    /** `a == b`; false on NaN. */
    SLOTWISE_OP_FEQ = 106,
    /** `a != b`; false on NaN. */
    SLOTWISE_OP_FNE = 107,
    /** `a < b`; false on NaN. */
    SLOTWISE_OP_FLT = 108,
    /** `a <= b`; false on NaN. */
    SLOTWISE_OP_FLE = 109,
    /** `a > b`; false on NaN. */
    SLOTWISE_OP_FGT = 110,
    /** `a >= b`; false on NaN. */
    SLOTWISE_OP_FGE = 111,
    /** `a == b`; true on NaN. */
    SLOTWISE_OP_FEQU = 112,
    /** `a != b`; true on NaN. */
    SLOTWISE_OP_FNEU = 113,
    /** `a < b`; true on NaN. */
    SLOTWISE_OP_FLTU = 114,
    /** `a <= b`; true on NaN. */
    SLOTWISE_OP_FLEU = 115,
    /** `a > b`; true on NaN. */
    SLOTWISE_OP_FGTU = 116,
    /** `a >= b`; true on NaN. */
    SLOTWISE_OP_FGEU = 117,
    /** Whether `a` is NaN. */
    SLOTWISE_OP_IS_NAN = 118,
    /** Whether `a` is infinite. */
    SLOTWISE_OP_IS_INF = 119,
    /** `a == b`. */
    SLOTWISE_OP_IEQ = 120,
    /** `a != b`. */
    SLOTWISE_OP_INE = 121,
    /** Unsigned `a < b`. */
    SLOTWISE_OP_ULT = 122,
    /** Unsigned `a <= b`. */
    SLOTWISE_OP_ULE = 123,
    /** Unsigned `a > b`. */
    SLOTWISE_OP_UGT = 124,
    /** Unsigned `a >= b`. */
    SLOTWISE_OP_UGE = 125,
    /** Signed `a < b`. */
    SLOTWISE_OP_SLT = 126,
    /** Signed `a <= b`. */
    SLOTWISE_OP_SLE = 127,
    /** Signed `a > b`. */
    SLOTWISE_OP_SGT = 128,
    /** Signed `a >= b`. */
    SLOTWISE_OP_SGE = 129,
    /** `b` where `a` is true, and otherwise `c`. No pass makes one between images. */
    SLOTWISE_OP_SELECT = 130,
    /** Truncates to an unsigned integer; undefined out of range. */
    SLOTWISE_OP_F2U = 131,
    /** Truncates to a signed integer; undefined out of range. */
    SLOTWISE_OP_F2S = 132,
    /** The power of two that goes with `fsignificand`. */
    SLOTWISE_OP_FEXPONENT = 133,
    /** The unsigned `a` as a float. */
    SLOTWISE_OP_U2F = 134,
    /** The signed `a` as a float. */
    SLOTWISE_OP_S2F = 135,
    /** Zero-extends or truncates. */
    SLOTWISE_OP_U2U = 136,
    /** Sign-extends or truncates. */
    SLOTWISE_OP_S2S = 137,
    /** How many bits are set. */
    SLOTWISE_OP_BIT_COUNT = 138,
    /** The lowest set bit, or -1. */
    SLOTWISE_OP_FIND_LSB = 139,
    /** The highest set bit, or -1. */
    SLOTWISE_OP_FIND_UMSB = 140,
    /** The highest bit that differs from the sign, or -1. */
    SLOTWISE_OP_FIND_SMSB = 141,
    /** Changes width, rounding as the entry point says. */
    SLOTWISE_OP_F2F = 142,
    /** Changes width, rounding to nearest even. */
    SLOTWISE_OP_F2F_RTE = 143,
    /** Changes width, rounding toward zero. */
    SLOTWISE_OP_F2F_RTZ = 144,
    /** The dot product. */
    SLOTWISE_OP_DOT = 145,
    /** The Euclidean length. */
    SLOTWISE_OP_LENGTH = 146,
    /** `length(a - b)`. */
    SLOTWISE_OP_DISTANCE = 147,
    /** Whether any component is true. */
    SLOTWISE_OP_ANY = 148,
    /** Whether every component is true. */
    SLOTWISE_OP_ALL = 149,
    /** The cross product of two 3-vectors. */
    SLOTWISE_OP_CROSS = 150,
    /** `a / length(a)`. */
    SLOTWISE_OP_NORMALIZE = 151,
    /** `a` if `dot(c, b) < 0`, and otherwise `-a`. */
    SLOTWISE_OP_FACE_FORWARD = 152,
    /** `a` mirrored in the plane with normal `b`. */
    SLOTWISE_OP_REFLECT = 153,
    /** The fraction and the whole part of a float. */
    SLOTWISE_OP_MODF = 154,
    /** `fsignificand` and `fexponent`. */
    SLOTWISE_OP_FREXP = 155,
    /** The sum and the carry. */
    SLOTWISE_OP_UADD_CARRY = 156,
    /** The difference and the borrow. */
    SLOTWISE_OP_USUB_BORROW = 157,
    /** The low and high halves of the unsigned product. */
    SLOTWISE_OP_UMUL_EXTENDED = 158,
    /** The low and high halves of the signed product. */
    SLOTWISE_OP_SMUL_EXTENDED = 159,
    /** Four floats from -1 to 1 as bytes, the first lowest. */
    SLOTWISE_OP_PACK_SNORM_4X8 = 160,
    /** Four floats from 0 to 1 as bytes. */
    SLOTWISE_OP_PACK_UNORM_4X8 = 161,
    /** Two floats from -1 to 1 as 16-bit integers. */
    SLOTWISE_OP_PACK_SNORM_2X16 = 162,
    /** Two floats from 0 to 1 as 16-bit integers. */
    SLOTWISE_OP_PACK_UNORM_2X16 = 163,
    /** Two floats as halves. */
    SLOTWISE_OP_PACK_HALF_2X16 = 164,
    /** Undoes `pack_snorm_4x8`. */
    SLOTWISE_OP_UNPACK_SNORM_4X8 = 165,
    /** Undoes `pack_unorm_4x8`. */
    SLOTWISE_OP_UNPACK_UNORM_4X8 = 166,
    /** Undoes `pack_snorm_2x16`. */
    SLOTWISE_OP_UNPACK_SNORM_2X16 = 167,
    /** Undoes `pack_unorm_2x16`. */
    SLOTWISE_OP_UNPACK_UNORM_2X16 = 168,
    /** Undoes `pack_half_2x16`. */
    SLOTWISE_OP_UNPACK_HALF_2X16 = 169,
    /** The same bits as another scalar or vector type, first component lowest. */
    SLOTWISE_OP_BITCAST = 170,
    /** An array or struct as another type that differs only in layout. */
    SLOTWISE_OP_COPY_LOGICAL = 171,
    /** Component `b` of the vector `a`. */
    SLOTWISE_OP_EXTRACT_DYNAMIC = 172,
    /** The vector `a`, with `b` as component `c`. */
    SLOTWISE_OP_INSERT_DYNAMIC = 173,
    /** `a` bent at the surface with normal `b`, by the scalar ratio `c`. */
    SLOTWISE_OP_REFRACT = 174,
    /** The float vector or matrix `a` times the scalar `b`. */
    SLOTWISE_OP_SCALE = 175,
    /** A matrix times a column vector. */
    SLOTWISE_OP_MAT_TIMES_VEC = 176,
    /** A row vector times a matrix. */
    SLOTWISE_OP_VEC_TIMES_MAT = 177,
    /** The matrix product. */
    SLOTWISE_OP_MAT_TIMES_MAT = 178,
    /** The column vector `a` times the row vector `b`. */
    SLOTWISE_OP_OUTER_PRODUCT = 179,
    /** A matrix with rows and columns swapped. */
    SLOTWISE_OP_TRANSPOSE = 180,
    /** The determinant of a square matrix. */
    SLOTWISE_OP_DETERMINANT = 181,
    /** The inverse of a square matrix. */
    SLOTWISE_OP_INVERSE = 182,
    /**
     * Reads what a deref points at.
     * - SLOTWISE_SRC_POINTER, a deref: What to read.
     * - SLOTWISE_INDEX_ACCESS, SlotwiseAccess: How the access behaves.
     * - SLOTWISE_INDEX_ALIGN, Align: The address's alignment.
     * - SLOTWISE_INDEX_SCOPE, SlotwiseScope: The scope of `make_visible`.
     * - Result: any type
     */
    SLOTWISE_OP_LOAD = 183,
    /**
     * Writes what a deref points at.
     * - SLOTWISE_SRC_POINTER, a deref: What to write.
     * - SLOTWISE_SRC_VALUE, any type: The new contents.
     * - SLOTWISE_INDEX_ACCESS, SlotwiseAccess: How the access behaves.
     * - SLOTWISE_INDEX_ALIGN, Align: The address's alignment.
     * - SLOTWISE_INDEX_SCOPE, SlotwiseScope: The scope of `make_available`.
     * - SLOTWISE_INDEX_MASK, WriteMask: Which components of a vector to write.
     */
    SLOTWISE_OP_STORE = 184,
    /**
     * Copies between two derefs of one type, as a load and then a store would.
     * - SLOTWISE_SRC_TARGET, a deref: What to write.
     * - SLOTWISE_SRC_SOURCE, a deref: What to read.
     * - SLOTWISE_INDEX_ACCESS, SlotwiseAccess: How the write behaves.
     * - SLOTWISE_INDEX_SOURCE_ACCESS, SlotwiseAccess: How the read behaves.
     */
    SLOTWISE_OP_COPY = 185,
    /**
     * An atomic operation on what a deref points at, which may be an atomic counter.
     * - SLOTWISE_SRC_POINTER, a deref: The scalar to operate on.
     * - SLOTWISE_SRC_DATA, optional, a scalar or vector: The operand.
     * - SLOTWISE_SRC_COMPARE, optional, a scalar: What compare-and-swap expects.
     * - SLOTWISE_INDEX_OP, SlotwiseAtomicOp: The operation.
     * - SLOTWISE_INDEX_SCOPE, SlotwiseScope: The invocations that it is atomic among.
     * - SLOTWISE_INDEX_ORDER, SlotwiseOrdering: The order that it imposes.
     * - SLOTWISE_INDEX_UNEQUAL_ORDER, SlotwiseOrdering: The order when compare-and-swap finds something else.
     * - Result: any type
     */
    SLOTWISE_OP_DEREF_ATOMIC = 186,
    /**
     * A fragment input, interpolated inside the covered area.
     * - SLOTWISE_SRC_POINTER, a deref: The input, or a part of it.
     * - Result: a float scalar or vector
     */
    SLOTWISE_OP_INTERP_AT_CENTROID = 187,
    /**
     * A fragment input, interpolated at one sample.
     * - SLOTWISE_SRC_POINTER, a deref: The input, or a part of it.
     * - SLOTWISE_SRC_SAMPLE, a 32-bit integer: The sample's number.
     * - Result: a float scalar or vector
     */
    SLOTWISE_OP_INTERP_AT_SAMPLE = 188,
    /**
     * A fragment input, interpolated at an offset from the pixel's centre.
     * - SLOTWISE_SRC_POINTER, a deref: The input, or a part of it.
     * - SLOTWISE_SRC_OFFSET, a float scalar or vector: The offset, in pixels.
     * - Result: a float scalar or vector
     */
    SLOTWISE_OP_INTERP_AT_OFFSET = 189,
    /**
     * The number of elements in the run-time array that ends a storage block.
     * - SLOTWISE_SRC_BLOCK, a deref: The block.
     * - Result: an integer
     */
    SLOTWISE_OP_ARRAY_LENGTH = 190,
    /**
     * One argument of the current function.
     * - SLOTWISE_INDEX_INDEX, u32: The parameter's position.
     * - Result: any type
     */
    SLOTWISE_OP_LOAD_PARAM = 191,
    /** Does nothing. */
    SLOTWISE_OP_NOP = 192,
    /**
     * Reads a vertex attribute, a patch input or a flat fragment input.
     * - SLOTWISE_SRC_OFFSET, a 32-bit integer: Slots past the location; less than the slot count.
     * - SLOTWISE_INDEX_IO, IoSemantics: Which input or output.
     * - Result: a scalar or vector
     */
    SLOTWISE_OP_LOAD_INPUT = 193,
    /**
     * Reads an input of one vertex of a patch or a primitive.
     * - SLOTWISE_SRC_VERTEX, a 32-bit integer: Which vertex.
     * - SLOTWISE_SRC_OFFSET, a 32-bit integer: Slots past the location; less than the slot count.
     * - SLOTWISE_INDEX_IO, IoSemantics: Which input or output.
     * - Result: a scalar or vector
     */
    SLOTWISE_OP_LOAD_PER_VERTEX_INPUT = 194,
    /**
     * Interpolates a fragment input.
     * - SLOTWISE_SRC_BARYCENTRIC, an f32x2: Where and how to interpolate: the result of a `load_barycentric`
     * intrinsic.
     * - SLOTWISE_SRC_OFFSET, a 32-bit integer: Slots past the location; less than the slot count.
     * - SLOTWISE_INDEX_IO, IoSemantics: Which input or output.
     * - Result: a scalar or vector
     */
    SLOTWISE_OP_LOAD_INTERPOLATED_INPUT = 195,
    /**
     * Reads a fragment input as one vertex of the primitive wrote it.
     * - SLOTWISE_SRC_VERTEX, a 32-bit integer: Which vertex.
     * - SLOTWISE_SRC_OFFSET, a 32-bit integer: Slots past the location; less than the slot count.
     * - SLOTWISE_INDEX_IO, IoSemantics: Which input or output.
     * - Result: a scalar or vector
     */
    SLOTWISE_OP_LOAD_INPUT_VERTEX = 196,
    /**
     * Reads a fragment input that a mesh shader wrote for the whole primitive.
     * - SLOTWISE_SRC_OFFSET, a 32-bit integer: Slots past the location; less than the slot count.
     * - SLOTWISE_INDEX_IO, IoSemantics: Which input or output.
     * - Result: a scalar or vector
     */
    SLOTWISE_OP_LOAD_PER_PRIMITIVE_INPUT = 197,
    /**
     * Reads back an output, or with framebuffer fetch the colour already there.
     * - SLOTWISE_SRC_OFFSET, a 32-bit integer: Slots past the location; less than the slot count.
     * - SLOTWISE_INDEX_IO, IoSemantics: Which input or output.
     * - Result: a scalar or vector
     */
    SLOTWISE_OP_LOAD_OUTPUT = 198,
    /**
     * Reads back an output of one vertex, which another invocation may have written.
     * - SLOTWISE_SRC_VERTEX, a 32-bit integer: Which vertex.
     * - SLOTWISE_SRC_OFFSET, a 32-bit integer: Slots past the location; less than the slot count.
     * - SLOTWISE_INDEX_IO, IoSemantics: Which input or output.
     * - Result: a scalar or vector
     */
    SLOTWISE_OP_LOAD_PER_VERTEX_OUTPUT = 199,
    /**
     * Reads back an output of one primitive of a mesh.
     * - SLOTWISE_SRC_PRIMITIVE, a 32-bit integer: Which primitive.
     * - SLOTWISE_SRC_OFFSET, a 32-bit integer: Slots past the location; less than the slot count.
     * - SLOTWISE_INDEX_IO, IoSemantics: Which input or output.
     * - Result: a scalar or vector
     */
    SLOTWISE_OP_LOAD_PER_PRIMITIVE_OUTPUT = 200,
    /**
     * Reads back an output for one view.
     * - SLOTWISE_SRC_VIEW, a 32-bit integer: Which view.
     * - SLOTWISE_SRC_OFFSET, a 32-bit integer: Slots past the location; less than the slot count.
     * - SLOTWISE_INDEX_IO, IoSemantics: Which input or output.
     * - Result: a scalar or vector
     */
    SLOTWISE_OP_LOAD_PER_VIEW_OUTPUT = 201,
    /**
     * Writes an output of this vertex, patch or fragment.
     * - SLOTWISE_SRC_VALUE, a scalar or vector: What to write.
     * - SLOTWISE_SRC_OFFSET, a 32-bit integer: Slots past the location; less than the slot count.
     * - SLOTWISE_INDEX_IO, IoSemantics: Which input or output.
     * - SLOTWISE_INDEX_MASK, WriteMask: Which of the value's components to write.
     */
    SLOTWISE_OP_STORE_OUTPUT = 202,
    /**
     * Writes an output of one vertex of a patch or a mesh.
     * - SLOTWISE_SRC_VALUE, a scalar or vector: What to write.
     * - SLOTWISE_SRC_VERTEX, a 32-bit integer: Which vertex.
     * - SLOTWISE_SRC_OFFSET, a 32-bit integer: Slots past the location; less than the slot count.
     * - SLOTWISE_INDEX_IO, IoSemantics: Which input or output.
     * - SLOTWISE_INDEX_MASK, WriteMask: Which of the value's components to write.
     */
    SLOTWISE_OP_STORE_PER_VERTEX_OUTPUT = 203,
    /**
     * Writes an output of one primitive of a mesh.
     * - SLOTWISE_SRC_VALUE, a scalar or vector: What to write.
     * - SLOTWISE_SRC_PRIMITIVE, a 32-bit integer: Which primitive.
     * - SLOTWISE_SRC_OFFSET, a 32-bit integer: Slots past the location; less than the slot count.
     * - SLOTWISE_INDEX_IO, IoSemantics: Which input or output.
     * - SLOTWISE_INDEX_MASK, WriteMask: Which of the value's components to write.
     */
    SLOTWISE_OP_STORE_PER_PRIMITIVE_OUTPUT = 204,
    /**
     * Writes an output for one view.
     * - SLOTWISE_SRC_VALUE, a scalar or vector: What to write.
     * - SLOTWISE_SRC_VIEW, a 32-bit integer: Which view.
     * - SLOTWISE_SRC_OFFSET, a 32-bit integer: Slots past the location; less than the slot count.
     * - SLOTWISE_INDEX_IO, IoSemantics: Which input or output.
     * - SLOTWISE_INDEX_MASK, WriteMask: Which of the value's components to write.
     */
    SLOTWISE_OP_STORE_PER_VIEW_OUTPUT = 205,
    /**
     * The weights of the second and third vertex, at a standard place in the pixel.
     * - SLOTWISE_INDEX_MODE, SlotwiseInterpolation: How to interpolate.
     * - SLOTWISE_INDEX_PLACE, SlotwiseSampling: Where in the pixel.
     * - Result: an f32x2
     */
    SLOTWISE_OP_LOAD_BARYCENTRIC = 206,
    /**
     * The weights of the second and third vertex, at one sample.
     * - SLOTWISE_SRC_SAMPLE, a 32-bit integer: The sample's number.
     * - SLOTWISE_INDEX_MODE, SlotwiseInterpolation: How to interpolate.
     * - Result: an f32x2
     */
    SLOTWISE_OP_LOAD_BARYCENTRIC_AT_SAMPLE = 207,
    /**
     * The weights of the second and third vertex, at an offset from the pixel's centre.
     * - SLOTWISE_SRC_OFFSET, an f32x2: The offset from the pixel's centre, in pixels.
     * - SLOTWISE_INDEX_MODE, SlotwiseInterpolation: How to interpolate.
     * - Result: an f32x2
     */
    SLOTWISE_OP_LOAD_BARYCENTRIC_AT_OFFSET = 208,
    /**
     * Reads a loose uniform from the driver's uniform storage.
     * - SLOTWISE_SRC_OFFSET, a 32-bit integer: The offset, in the units that the lowering was given.
     * - SLOTWISE_INDEX_BASE, u32: Added to the offset.
     * - SLOTWISE_INDEX_RANGE, u32: How far past `base` it can read.
     * - Result: an integer or float scalar or vector
     */
    SLOTWISE_OP_LOAD_UNIFORM = 209,
    /**
     * Reads a uniform buffer.
     * - SLOTWISE_SRC_BUFFER, a 32-bit integer: The buffer's index.
     * - SLOTWISE_SRC_OFFSET, a 32-bit integer: The offset in bytes.
     * - SLOTWISE_INDEX_ALIGN, Align: The alignment of the offset or address.
     * - SLOTWISE_INDEX_ACCESS, SlotwiseAccess: How the access behaves.
     * - Result: an integer or float scalar or vector
     */
    SLOTWISE_OP_LOAD_UBO = 210,
    /**
     * Reads a storage buffer.
     * - SLOTWISE_SRC_BUFFER, a 32-bit integer: The buffer's index.
     * - SLOTWISE_SRC_OFFSET, a 32-bit integer: The offset in bytes.
     * - SLOTWISE_INDEX_ALIGN, Align: The alignment of the offset or address.
     * - SLOTWISE_INDEX_ACCESS, SlotwiseAccess: How the access behaves.
     * - Result: an integer or float scalar or vector
     */
    SLOTWISE_OP_LOAD_SSBO = 211,
    /**
     * Writes a storage buffer.
     * - SLOTWISE_SRC_VALUE, an integer or float scalar or vector: What to write.
     * - SLOTWISE_SRC_BUFFER, a 32-bit integer: The buffer's index.
     * - SLOTWISE_SRC_OFFSET, a 32-bit integer: The offset in bytes.
     * - SLOTWISE_INDEX_ALIGN, Align: The alignment of the offset or address.
     * - SLOTWISE_INDEX_ACCESS, SlotwiseAccess: How the access behaves.
     * - SLOTWISE_INDEX_MASK, WriteMask: Which components to write.
     */
    SLOTWISE_OP_STORE_SSBO = 212,
    /**
     * Reads shared memory.
     * - SLOTWISE_SRC_OFFSET, a 32-bit integer: The offset in bytes.
     * - SLOTWISE_INDEX_ALIGN, Align: The alignment of the offset or address.
     * - SLOTWISE_INDEX_ACCESS, SlotwiseAccess: How the access behaves.
     * - Result: an integer or float scalar or vector
     */
    SLOTWISE_OP_LOAD_SHARED = 213,
    /**
     * Writes shared memory.
     * - SLOTWISE_SRC_VALUE, an integer or float scalar or vector: What to write.
     * - SLOTWISE_SRC_OFFSET, a 32-bit integer: The offset in bytes.
     * - SLOTWISE_INDEX_ALIGN, Align: The alignment of the offset or address.
     * - SLOTWISE_INDEX_ACCESS, SlotwiseAccess: How the access behaves.
     * - SLOTWISE_INDEX_MASK, WriteMask: Which components to write.
     */
    SLOTWISE_OP_STORE_SHARED = 214,
    /**
     * Reads this invocation's scratch memory.
     * - SLOTWISE_SRC_OFFSET, a 32-bit integer: The offset in bytes.
     * - SLOTWISE_INDEX_ALIGN, Align: The alignment of the offset or address.
     * - SLOTWISE_INDEX_ACCESS, SlotwiseAccess: How the access behaves.
     * - Result: an integer or float scalar or vector
     */
    SLOTWISE_OP_LOAD_SCRATCH = 215,
    /**
     * Writes this invocation's scratch memory.
     * - SLOTWISE_SRC_VALUE, an integer or float scalar or vector: What to write.
     * - SLOTWISE_SRC_OFFSET, a 32-bit integer: The offset in bytes.
     * - SLOTWISE_INDEX_ALIGN, Align: The alignment of the offset or address.
     * - SLOTWISE_INDEX_ACCESS, SlotwiseAccess: How the access behaves.
     * - SLOTWISE_INDEX_MASK, WriteMask: Which components to write.
     */
    SLOTWISE_OP_STORE_SCRATCH = 216,
    /**
     * Reads memory at an address.
     * - SLOTWISE_SRC_ADDRESS, a 64-bit integer: The address.
     * - SLOTWISE_INDEX_ALIGN, Align: The alignment of the offset or address.
     * - SLOTWISE_INDEX_ACCESS, SlotwiseAccess: How the access behaves.
     * - Result: an integer or float scalar or vector
     */
    SLOTWISE_OP_LOAD_GLOBAL = 217,
    /**
     * Writes memory at an address.
     * - SLOTWISE_SRC_VALUE, an integer or float scalar or vector: What to write.
     * - SLOTWISE_SRC_ADDRESS, a 64-bit integer: The address.
     * - SLOTWISE_INDEX_ALIGN, Align: The alignment of the offset or address.
     * - SLOTWISE_INDEX_ACCESS, SlotwiseAccess: How the access behaves.
     * - SLOTWISE_INDEX_MASK, WriteMask: Which components to write.
     */
    SLOTWISE_OP_STORE_GLOBAL = 218,
    /**
     * Reads the task payload.
     * - SLOTWISE_SRC_OFFSET, a 32-bit integer: The offset in bytes.
     * - SLOTWISE_INDEX_ALIGN, Align: The alignment of the offset or address.
     * - SLOTWISE_INDEX_ACCESS, SlotwiseAccess: How the access behaves.
     * - Result: an integer or float scalar or vector
     */
    SLOTWISE_OP_LOAD_TASK_PAYLOAD = 219,
    /**
     * Writes the task payload.
     * - SLOTWISE_SRC_VALUE, an integer or float scalar or vector: What to write.
     * - SLOTWISE_SRC_OFFSET, a 32-bit integer: The offset in bytes.
     * - SLOTWISE_INDEX_ALIGN, Align: The alignment of the offset or address.
     * - SLOTWISE_INDEX_ACCESS, SlotwiseAccess: How the access behaves.
     * - SLOTWISE_INDEX_MASK, WriteMask: Which components to write.
     */
    SLOTWISE_OP_STORE_TASK_PAYLOAD = 220,
    /**
     * Reads push constants.
     * - SLOTWISE_SRC_OFFSET, a 32-bit integer: The offset in bytes.
     * - SLOTWISE_INDEX_ALIGN, Align: The alignment of the offset or address.
     * - Result: an integer or float scalar or vector
     */
    SLOTWISE_OP_LOAD_PUSH_CONSTANT = 221,
    /**
     * Reads the shader's own constant data.
     * - SLOTWISE_SRC_OFFSET, a 32-bit integer: The offset in bytes.
     * - SLOTWISE_INDEX_ALIGN, Align: The alignment of the offset or address.
     * - Result: an integer or float scalar or vector
     */
    SLOTWISE_OP_LOAD_CONSTANT_DATA = 222,
    /**
     * The size of a storage buffer, in bytes.
     * - SLOTWISE_SRC_BUFFER, a 32-bit integer: The buffer's index.
     * - Result: a 32-bit integer
     */
    SLOTWISE_OP_GET_BUFFER_SIZE = 223,
    /**
     * The index of the buffer at a set and binding. Only the driver knows what the number means.
     * - SLOTWISE_SRC_ELEMENT, a 32-bit integer: The element of the binding's array.
     * - SLOTWISE_INDEX_KIND, SlotwiseBufferKind: The kind of descriptor.
     * - SLOTWISE_INDEX_SET, u32: The descriptor set.
     * - SLOTWISE_INDEX_BINDING, u32: The binding.
     * - Result: a 32-bit integer
     */
    SLOTWISE_OP_VULKAN_RESOURCE_INDEX = 224,
    /**
     * The index of another buffer of the same binding.
     * - SLOTWISE_SRC_BUFFER, a 32-bit integer: The buffer's index.
     * - SLOTWISE_SRC_DELTA, a 32-bit integer: How many elements further on.
     * - SLOTWISE_INDEX_KIND, SlotwiseBufferKind: The kind of descriptor.
     * - Result: a 32-bit integer
     */
    SLOTWISE_OP_VULKAN_RESOURCE_REINDEX = 225,
    /**
     * An atomic operation on a storage buffer.
     * - SLOTWISE_SRC_BUFFER, a 32-bit integer: The buffer's index.
     * - SLOTWISE_SRC_OFFSET, a 32-bit integer: The offset in bytes.
     * - SLOTWISE_SRC_DATA, optional, an integer or float scalar or vector: The operand.
     * - SLOTWISE_SRC_COMPARE, optional, a scalar: What compare-and-swap expects.
     * - SLOTWISE_INDEX_OP, SlotwiseAtomicOp: The operation.
     * - SLOTWISE_INDEX_SCOPE, SlotwiseScope: The invocations that it is atomic among.
     * - SLOTWISE_INDEX_ORDER, SlotwiseOrdering: The order that it imposes.
     * - Result: any type
     */
    SLOTWISE_OP_SSBO_ATOMIC = 226,
    /**
     * An atomic operation on shared memory.
     * - SLOTWISE_SRC_OFFSET, a 32-bit integer: The offset in bytes.
     * - SLOTWISE_SRC_DATA, optional, an integer or float scalar or vector: The operand.
     * - SLOTWISE_SRC_COMPARE, optional, a scalar: What compare-and-swap expects.
     * - SLOTWISE_INDEX_OP, SlotwiseAtomicOp: The operation.
     * - SLOTWISE_INDEX_SCOPE, SlotwiseScope: The invocations that it is atomic among.
     * - SLOTWISE_INDEX_ORDER, SlotwiseOrdering: The order that it imposes.
     * - Result: any type
     */
    SLOTWISE_OP_SHARED_ATOMIC = 227,
    /**
     * An atomic operation at an address.
     * - SLOTWISE_SRC_ADDRESS, a 64-bit integer: The address.
     * - SLOTWISE_SRC_DATA, optional, an integer or float scalar or vector: The operand.
     * - SLOTWISE_SRC_COMPARE, optional, a scalar: What compare-and-swap expects.
     * - SLOTWISE_INDEX_OP, SlotwiseAtomicOp: The operation.
     * - SLOTWISE_INDEX_SCOPE, SlotwiseScope: The invocations that it is atomic among.
     * - SLOTWISE_INDEX_ORDER, SlotwiseOrdering: The order that it imposes.
     * - Result: any type
     */
    SLOTWISE_OP_GLOBAL_ATOMIC = 228,
    /**
     * An atomic operation on the task payload.
     * - SLOTWISE_SRC_OFFSET, a 32-bit integer: The offset in bytes.
     * - SLOTWISE_SRC_DATA, optional, an integer or float scalar or vector: The operand.
     * - SLOTWISE_SRC_COMPARE, optional, a scalar: What compare-and-swap expects.
     * - SLOTWISE_INDEX_OP, SlotwiseAtomicOp: The operation.
     * - SLOTWISE_INDEX_SCOPE, SlotwiseScope: The invocations that it is atomic among.
     * - SLOTWISE_INDEX_ORDER, SlotwiseOrdering: The order that it imposes.
     * - Result: any type
     */
    SLOTWISE_OP_TASK_PAYLOAD_ATOMIC = 229,
    /**
     * An atomic operation on the counter at an offset in an atomic-counter buffer.
     * - SLOTWISE_SRC_OFFSET, a 32-bit integer: The offset in bytes.
     * - SLOTWISE_SRC_DATA, optional, an integer or float scalar or vector: The operand.
     * - SLOTWISE_SRC_COMPARE, optional, a scalar: What compare-and-swap expects.
     * - SLOTWISE_INDEX_OP, SlotwiseAtomicOp: The operation.
     * - SLOTWISE_INDEX_BINDING, u32: The binding.
     * - Result: any type
     */
    SLOTWISE_OP_COUNTER_ATOMIC = 230,
    /**
     * Waits for other invocations, orders memory, or both.
     * - SLOTWISE_INDEX_EXECUTION, SlotwiseScope: The invocations that wait for each other, if any.
     * - SLOTWISE_INDEX_MEMORY, SlotwiseScope: The invocations that memory is ordered among.
     * - SLOTWISE_INDEX_ORDER, SlotwiseOrdering: The order that it imposes.
     */
    SLOTWISE_OP_BARRIER = 231,
    /**
     * A place in a storage buffer, as the pointer that a cooperative matrix's load or store takes.
     * - SLOTWISE_SRC_BUFFER, a 32-bit integer: The buffer's index.
     * - SLOTWISE_SRC_OFFSET, a 32-bit integer: The offset in bytes.
     * - SLOTWISE_INDEX_ALIGN, Align: The alignment of the offset.
     * - Result: a deref
     */
    SLOTWISE_OP_SSBO_POINTER = 232,
    /**
     * A place in shared memory, as the pointer that a cooperative matrix's load or store takes.
     * - SLOTWISE_SRC_OFFSET, a 32-bit integer: The offset in bytes.
     * - SLOTWISE_INDEX_ALIGN, Align: The alignment of the offset.
     * - Result: a deref
     */
    SLOTWISE_OP_SHARED_POINTER = 233,
    /**
     * Pairs an image with a sampler.
     * - SLOTWISE_SRC_IMAGE, an image: The image.
     * - SLOTWISE_SRC_SAMPLER, a sampler: The sampler.
     * - Result: a sampled image
     */
    SLOTWISE_OP_COMBINE_SAMPLER = 234,
    /**
     * The image of a pair.
     * - SLOTWISE_SRC_TEXTURE, a sampled image: The image and its sampler.
     * - Result: an image
     */
    SLOTWISE_OP_IMAGE_OF = 235,
    /**
     * Filters a texture, at the level of detail that the coordinates' derivatives give.
     * - SLOTWISE_SRC_TEXTURE, a sampled image: The image and its sampler.
     * - SLOTWISE_SRC_COORD, a float scalar or vector: The coordinates, then the layer or the projective divisor.
     * Further components are ignored.
     * - SLOTWISE_SRC_DREF, optional, a float: The depth to compare with.
     * - SLOTWISE_SRC_BIAS, optional, a float: Added to the level of detail.
     * - SLOTWISE_SRC_OFFSET, optional, an integer scalar or vector: Added to the texel coordinates. It may have to
     * stay a constant.
     * - SLOTWISE_SRC_MIN_LOD, optional, a float: The lowest level of detail to use.
     * - SLOTWISE_INDEX_FLAGS, SlotwiseTexFlags: Variations.
     * - Result: any type
     */
    SLOTWISE_OP_TEX_SAMPLE = 236,
    /**
     * Filters a texture, at a given level of detail or with given derivatives.
     * - SLOTWISE_SRC_TEXTURE, a sampled image: The image and its sampler.
     * - SLOTWISE_SRC_COORD, a float scalar or vector: The coordinates, then the layer or the projective divisor.
     * Further components are ignored.
     * - SLOTWISE_SRC_DREF, optional, a float: The depth to compare with.
     * - SLOTWISE_SRC_LOD, optional, a float: The level of detail.
     * - SLOTWISE_SRC_DDX, optional, a float scalar or vector: How the coordinates change along x.
     * - SLOTWISE_SRC_DDY, optional, a float scalar or vector: How the coordinates change along y.
     * - SLOTWISE_SRC_OFFSET, optional, an integer scalar or vector: Added to the texel coordinates. It may have to
     * stay a constant.
     * - SLOTWISE_SRC_MIN_LOD, optional, a float: The lowest level of detail to use.
     * - SLOTWISE_INDEX_FLAGS, SlotwiseTexFlags: Variations.
     * - Result: any type
     */
    SLOTWISE_OP_TEX_SAMPLE_LOD = 237,
    /**
     * One component, or the depth comparison, of each of the four texels that filtering would use.
     * - SLOTWISE_SRC_TEXTURE, a sampled image: The image and its sampler.
     * - SLOTWISE_SRC_COORD, a float scalar or vector: The coordinates, then the layer or the projective divisor.
     * Further components are ignored.
     * - SLOTWISE_SRC_COMPONENT, optional, a 32-bit integer: The constant number of the component to gather.
     * - SLOTWISE_SRC_DREF, optional, a float: The depth to compare with.
     * - SLOTWISE_SRC_OFFSET, optional, an integer scalar or vector: Added to the texel coordinates. It may have to
     * stay a constant.
     * - SLOTWISE_SRC_OFFSETS, optional, any type: A constant array of four offsets, one for each texel.
     * - SLOTWISE_INDEX_FLAGS, SlotwiseTexFlags: Variations.
     * - Result: any type
     */
    SLOTWISE_OP_TEX_GATHER = 238,
    /**
     * One texel of a texture, unfiltered.
     * - SLOTWISE_SRC_IMAGE, an image: The image.
     * - SLOTWISE_SRC_COORD, an integer scalar or vector: The texel's coordinates, then its layer.
     * - SLOTWISE_SRC_LOD, optional, an integer: The mip level.
     * - SLOTWISE_SRC_SAMPLE, optional, an integer: Which sample of a multisampled image.
     * - SLOTWISE_SRC_OFFSET, optional, an integer scalar or vector: Added to the texel coordinates. It may have to
     * stay a constant.
     * - SLOTWISE_INDEX_FLAGS, SlotwiseTexFlags: Variations.
     * - Result: any type
     */
    SLOTWISE_OP_TEX_FETCH = 239,
    /**
     * The mip level that sampling would use, and the level of detail before clamping.
     * - SLOTWISE_SRC_TEXTURE, a sampled image: The image and its sampler.
     * - SLOTWISE_SRC_COORD, a float scalar or vector: The coordinates, then the layer or the projective divisor.
     * Further components are ignored.
     * - Result: a float scalar or vector
     */
    SLOTWISE_OP_TEX_QUERY_LOD = 240,
    /**
     * Whether every texel of a sparse access was resident.
     * - SLOTWISE_SRC_CODE, an integer: The first member of a sparse result.
     * - Result: a bool
     */
    SLOTWISE_OP_SPARSE_RESIDENT = 241,
    /**
     * Reads a texel of a storage image or an input attachment.
     * - SLOTWISE_SRC_IMAGE, an image: The image.
     * - SLOTWISE_SRC_COORD, an integer scalar or vector: The texel's coordinates, then its layer.
     * - SLOTWISE_SRC_SAMPLE, optional, an integer: Which sample of a multisampled image.
     * - SLOTWISE_INDEX_FLAGS, SlotwiseTexFlags: Variations.
     * - SLOTWISE_INDEX_ACCESS, SlotwiseAccess: How the access behaves.
     * - SLOTWISE_INDEX_SCOPE, SlotwiseScope: The scope of `make_available` or `make_visible`.
     * - Result: any type
     */
    SLOTWISE_OP_IMAGE_LOAD = 242,
    /**
     * Writes a texel of a storage image.
     * - SLOTWISE_SRC_IMAGE, an image: The image.
     * - SLOTWISE_SRC_COORD, an integer scalar or vector: The texel's coordinates, then its layer.
     * - SLOTWISE_SRC_VALUE, a scalar or vector: The texel.
     * - SLOTWISE_SRC_SAMPLE, optional, an integer: Which sample of a multisampled image.
     * - SLOTWISE_INDEX_FLAGS, SlotwiseTexFlags: Variations.
     * - SLOTWISE_INDEX_ACCESS, SlotwiseAccess: How the access behaves.
     * - SLOTWISE_INDEX_SCOPE, SlotwiseScope: The scope of `make_available` or `make_visible`.
     */
    SLOTWISE_OP_IMAGE_STORE = 243,
    /**
     * An atomic operation on a texel.
     * - SLOTWISE_SRC_IMAGE, a deref: The deref of the image.
     * - SLOTWISE_SRC_COORD, an integer scalar or vector: The texel's coordinates, then its layer.
     * - SLOTWISE_SRC_SAMPLE, an integer: Which sample of a multisampled image.
     * - SLOTWISE_SRC_DATA, optional, a scalar or vector: The operand.
     * - SLOTWISE_SRC_COMPARE, optional, a scalar: What compare-and-swap expects.
     * - SLOTWISE_INDEX_OP, SlotwiseAtomicOp: The operation.
     * - SLOTWISE_INDEX_SCOPE, SlotwiseScope: The invocations that it is atomic among.
     * - SLOTWISE_INDEX_ORDER, SlotwiseOrdering: The order that it imposes.
     * - SLOTWISE_INDEX_UNEQUAL_ORDER, SlotwiseOrdering: The order when compare-and-swap finds something else.
     * - Result: any type
     */
    SLOTWISE_OP_IMAGE_ATOMIC = 244,
    /**
     * The size in texels, then the number of layers.
     * - SLOTWISE_SRC_IMAGE, an image: The image.
     * - SLOTWISE_SRC_LOD, optional, an integer: The mip level.
     * - Result: an integer scalar or vector
     */
    SLOTWISE_OP_IMAGE_SIZE = 245,
    /**
     * The number of mip levels.
     * - SLOTWISE_SRC_IMAGE, an image: The image.
     * - Result: an integer
     */
    SLOTWISE_OP_IMAGE_LEVELS = 246,
    /**
     * The number of samples in each texel.
     * - SLOTWISE_SRC_IMAGE, an image: The image.
     * - Result: an integer
     */
    SLOTWISE_OP_IMAGE_SAMPLES = 247,
    /**
     * A built-in input that no earlier stage writes. It has the type that the API gives it, with either
     * signedness; the sample mask is its first word.
     * - SLOTWISE_INDEX_WHICH, SlotwiseBuiltIn: Which value.
     * - Result: a scalar or vector
     */
    SLOTWISE_OP_LOAD_SYSTEM_VALUE = 248,
    /**
     * The vertex index, less the draw's base vertex.
     * - Result: a 32-bit integer
     */
    SLOTWISE_OP_LOAD_VERTEX_ID_ZERO_BASED = 249,
    /**
     * The equation of one of OpenGL's user clip planes.
     * - SLOTWISE_INDEX_PLANE, u32: Which plane.
     * - Result: an f32x4
     */
    SLOTWISE_OP_LOAD_USER_CLIP_PLANE = 250,
    /**
     * What OpenGL's alpha test compares with.
     * - Result: an f32
     */
    SLOTWISE_OP_LOAD_ALPHA_REFERENCE = 251,
    /**
     * A part of the blend constant.
     * - SLOTWISE_INDEX_PART, SlotwiseBlendPart: Which component or packing.
     * - Result: a scalar
     */
    SLOTWISE_OP_LOAD_BLEND_CONSTANT = 252,
    /**
     * A counter that never decreases, as 64 bits.
     * - SLOTWISE_INDEX_SCOPE, SlotwiseScope: The invocations that share the clock.
     * - Result: an integer scalar or vector
     */
    SLOTWISE_OP_SHADER_CLOCK = 253,
    /**
     * Ends the invocation, and drops its fragment.
     * - SLOTWISE_INDEX_KIND, SlotwiseDiscardKind: How the source spelt it.
     */
    SLOTWISE_OP_DISCARD = 254,
    /**
     * `discard`, in the invocations where the condition holds.
     * - SLOTWISE_SRC_CONDITION, a bool: Whether to do it.
     * - SLOTWISE_INDEX_KIND, SlotwiseDiscardKind: How the source spelt it.
     */
    SLOTWISE_OP_DISCARD_IF = 255,
    /** Drops the fragment. The invocation runs on as a helper, and writes no more memory. */
    SLOTWISE_OP_DEMOTE = 256,
    /**
     * `demote`, in the invocations where the condition holds.
     * - SLOTWISE_SRC_CONDITION, a bool: Whether to do it.
     */
    SLOTWISE_OP_DEMOTE_IF = 257,
    /**
     * Whether the invocation is a helper now.
     * - Result: a bool
     */
    SLOTWISE_OP_IS_HELPER = 258,
    /**
     * How a value changes between neighbours in a quad.
     * - SLOTWISE_SRC_VALUE, a float scalar or vector: The value.
     * - SLOTWISE_INDEX_AXIS, SlotwiseAxis: The direction.
     * - SLOTWISE_INDEX_DETAIL, SlotwiseDetail: Which neighbours to use.
     * - Result: a float scalar or vector
     */
    SLOTWISE_OP_DERIVATIVE = 259,
    /**
     * Emits the outputs as a vertex, and leaves them undefined.
     * - SLOTWISE_INDEX_STREAM, u32: The stream.
     */
    SLOTWISE_OP_EMIT_VERTEX = 260,
    /**
     * Ends the current strip.
     * - SLOTWISE_INDEX_STREAM, u32: The stream.
     */
    SLOTWISE_OP_END_PRIMITIVE = 261,
    /**
     * `emit_vertex`, told which vertex it emits.
     * - SLOTWISE_SRC_COUNT, a 32-bit integer: How many vertices the stream has had so far.
     * - SLOTWISE_INDEX_STREAM, u32: The stream.
     */
    SLOTWISE_OP_EMIT_VERTEX_WITH_COUNTER = 262,
    /**
     * `end_primitive`, told how many vertices came before.
     * - SLOTWISE_SRC_COUNT, a 32-bit integer: How many vertices the stream has had so far.
     * - SLOTWISE_INDEX_STREAM, u32: The stream.
     */
    SLOTWISE_OP_END_PRIMITIVE_WITH_COUNTER = 263,
    /**
     * Says how many vertices a stream got, as the shader ends.
     * - SLOTWISE_SRC_COUNT, a 32-bit integer: How many vertices the stream has had so far.
     * - SLOTWISE_INDEX_STREAM, u32: The stream.
     */
    SLOTWISE_OP_SET_VERTEX_COUNT = 264,
    /**
     * Says how large the mesh is, before any of it is written.
     * - SLOTWISE_SRC_VERTICES, a 32-bit integer: The number of vertices.
     * - SLOTWISE_SRC_PRIMITIVES, a 32-bit integer: The number of primitives.
     */
    SLOTWISE_OP_SET_MESH_OUTPUTS = 265,
    /**
     * Ends a task shader, and launches mesh workgroups.
     * - SLOTWISE_SRC_X, a 32-bit integer: Mesh workgroups along x.
     * - SLOTWISE_SRC_Y, a 32-bit integer: Mesh workgroups along y.
     * - SLOTWISE_SRC_Z, a 32-bit integer: Mesh workgroups along z.
     * - SLOTWISE_SRC_PAYLOAD, optional, a deref: The payload variable, while there is one.
     */
    SLOTWISE_OP_EMIT_MESH_TASKS = 266,
    /**
     * True in the first active invocation only.
     * - Result: a bool
     */
    SLOTWISE_OP_ELECT = 267,
    /**
     * The number of the first active invocation.
     * - Result: a 32-bit integer
     */
    SLOTWISE_OP_FIRST_INVOCATION = 268,
    /**
     * Answers a question about the active invocations' values.
     * - SLOTWISE_SRC_VALUE, a scalar or vector: This invocation's value.
     * - SLOTWISE_INDEX_KIND, SlotwiseVoteKind: The question.
     * - Result: a bool
     */
    SLOTWISE_OP_VOTE = 269,
    /**
     * A bit for each active invocation whose condition holds.
     * - SLOTWISE_SRC_CONDITION, a bool: This invocation's vote.
     * - Result: up to 128 bits in 32-bit or 64-bit integers
     */
    SLOTWISE_OP_BALLOT = 270,
    /**
     * This invocation's bit of a ballot that all share.
     * - SLOTWISE_SRC_BALLOT, up to 128 bits in 32-bit or 64-bit integers: A bit for each invocation.
     * - Result: a bool
     */
    SLOTWISE_OP_INVERSE_BALLOT = 271,
    /**
     * One bit of a ballot.
     * - SLOTWISE_SRC_BALLOT, up to 128 bits in 32-bit or 64-bit integers: A bit for each invocation.
     * - SLOTWISE_SRC_LANE, an integer: The invocation's number in the subgroup.
     * - Result: a bool
     */
    SLOTWISE_OP_BALLOT_BIT_EXTRACT = 272,
    /**
     * How many of a ballot's bits are set: in all, up to this invocation's, or below it.
     * - SLOTWISE_SRC_BALLOT, up to 128 bits in 32-bit or 64-bit integers: A bit for each invocation.
     * - SLOTWISE_INDEX_SCAN, SlotwiseScan: Which invocations count.
     * - Result: an integer
     */
    SLOTWISE_OP_BALLOT_BIT_COUNT = 273,
    /**
     * The lowest set bit of a ballot.
     * - SLOTWISE_SRC_BALLOT, up to 128 bits in 32-bit or 64-bit integers: A bit for each invocation.
     * - Result: an integer
     */
    SLOTWISE_OP_BALLOT_FIND_LSB = 274,
    /**
     * The highest set bit of a ballot, among those that the subgroup has.
     * - SLOTWISE_SRC_BALLOT, up to 128 bits in 32-bit or 64-bit integers: A bit for each invocation.
     * - Result: an integer
     */
    SLOTWISE_OP_BALLOT_FIND_MSB = 275,
    /**
     * The value of one invocation, which all must agree on.
     * - SLOTWISE_SRC_VALUE, a scalar or vector: This invocation's value.
     * - SLOTWISE_SRC_LANE, an integer: The invocation's number in the subgroup.
     * - Result: a scalar or vector
     */
    SLOTWISE_OP_READ_INVOCATION = 276,
    /**
     * The value of the first active invocation.
     * - SLOTWISE_SRC_VALUE, a scalar or vector: This invocation's value.
     * - Result: a scalar or vector
     */
    SLOTWISE_OP_READ_FIRST = 277,
    /**
     * The value of another invocation; undefined if that one is inactive.
     * - SLOTWISE_SRC_VALUE, a scalar or vector: This invocation's value.
     * - SLOTWISE_SRC_OPERAND, an integer: The invocation, mask or distance.
     * - SLOTWISE_INDEX_KIND, SlotwiseShuffleKind: How the operand picks an invocation.
     * - Result: a scalar or vector
     */
    SLOTWISE_OP_SUBGROUP_SHUFFLE = 278,
    /**
     * The value of one invocation of this quad.
     * - SLOTWISE_SRC_VALUE, a scalar or vector: This invocation's value.
     * - SLOTWISE_SRC_LANE, an integer: The invocation's number in the quad.
     * - Result: a scalar or vector
     */
    SLOTWISE_OP_QUAD_BROADCAST = 279,
    /**
     * The value of a neighbour in this quad.
     * - SLOTWISE_SRC_VALUE, a scalar or vector: This invocation's value.
     * - SLOTWISE_INDEX_DIRECTION, SlotwiseQuadDirection: Which neighbour.
     * - Result: a scalar or vector
     */
    SLOTWISE_OP_QUAD_SWAP = 280,
    /**
     * Combines the values of active invocations.
     * - SLOTWISE_SRC_VALUE, a scalar or vector: This invocation's value.
     * - SLOTWISE_INDEX_OP, SlotwiseReduceOp: How values combine.
     * - SLOTWISE_INDEX_SCAN, SlotwiseScan: Which invocations count.
     * - SLOTWISE_INDEX_CLUSTER, u32: The size of the groups that are reduced apart, or 0 for the whole subgroup.
     * - Result: a scalar or vector
     */
    SLOTWISE_OP_REDUCE = 281,
    /**
     * What the hardware needs of an image's or a sampler's descriptor. A backend's image lowering asks with this,
     * and the lowering of descriptors answers, so that none is left afterwards.
     * - SLOTWISE_SRC_ELEMENT, a 32-bit integer: The element of the binding's array.
     * - SLOTWISE_INDEX_SET, u32: The descriptor set.
     * - SLOTWISE_INDEX_BINDING, u32: The binding.
     * - SLOTWISE_INDEX_PART, SlotwiseDescriptorPart: The image or the sampler.
     * - SLOTWISE_INDEX_FIELD, u32: Which of its words or properties, as the backend numbers them.
     * - Result: an integer or float scalar or vector
     */
    SLOTWISE_OP_LOAD_DESCRIPTOR = 282,
    /**
     * An address, as the pointer that a cooperative matrix's load or store takes.
     * - SLOTWISE_SRC_ADDRESS, a 64-bit integer: The address.
     * - SLOTWISE_INDEX_ALIGN, Align: Its alignment.
     * - Result: a deref
     */
    SLOTWISE_OP_GLOBAL_POINTER = 283,
    /**
     * The dot product of the small integers in two words, plus a third. It is signed if `a` is.
     * - SLOTWISE_SRC_A, a 32-bit integer: The first vector, with its first component lowest.
     * - SLOTWISE_SRC_B, a 32-bit integer: The second vector.
     * - SLOTWISE_SRC_SUM, a 32-bit integer: What the product is added to.
     * - SLOTWISE_INDEX_PACKING, SlotwiseDotPacking: How `a` and `b` are cut.
     * - SLOTWISE_INDEX_SATURATE, bool: Whether the exact result is clamped to 32 bits. Otherwise it wraps.
     * - Result: a 32-bit integer
     */
    SLOTWISE_OP_PACKED_DOT = 284,
    /** Waits until the earlier fragments of this pixel or sample have left their critical section. */
    SLOTWISE_OP_BEGIN_INTERLOCK = 285,
    /** Leaves the critical section of `begin_interlock`. */
    SLOTWISE_OP_END_INTERLOCK = 286,
    /**
     * Loads 1 to 4 dwords of attributes.
     * - SLOTWISE_SRC_VERTEX, a 32-bit integer: An input vertex's handle, an output vertex's lane, or 0.
     * - SLOTWISE_SRC_OFFSET, a 32-bit integer: Bytes past `base`.
     * - SLOTWISE_INDEX_BASE, u32: The address.
     * - SLOTWISE_INDEX_RANGE_BASE, u32: The first address that it can reach.
     * - SLOTWISE_INDEX_RANGE, u32: How many bytes from there it can reach.
     * - SLOTWISE_INDEX_FLAGS, SlotwiseNakAttributeFlags: Which attributes.
     * - Result: a scalar or vector
     */
    SLOTWISE_OP_ALD_NV = 287,
    /**
     * Stores 1 to 4 dwords of attributes.
     * - SLOTWISE_SRC_DATA, a scalar or vector: What to store.
     * - SLOTWISE_SRC_VERTEX, a 32-bit integer: A control shader's vertex, a geometry shader's handle, or 0.
     * - SLOTWISE_SRC_OFFSET, a 32-bit integer: Bytes past `base`.
     * - SLOTWISE_INDEX_BASE, u32: The address.
     * - SLOTWISE_INDEX_RANGE_BASE, u32: The first address that it can reach.
     * - SLOTWISE_INDEX_RANGE, u32: How many bytes from there it can reach.
     * - SLOTWISE_INDEX_FLAGS, SlotwiseNakAttributeFlags: Which attributes.
     */
    SLOTWISE_OP_AST_NV = 288,
    /**
     * The physical address of an attribute.
     * - SLOTWISE_SRC_OFFSET, a 32-bit integer: Bytes past `base`.
     * - SLOTWISE_INDEX_BASE, u32: The address.
     * - SLOTWISE_INDEX_FLAGS, SlotwiseNakAttributeFlags: Which attributes.
     * - Result: a 32-bit integer
     */
    SLOTWISE_OP_AL2P_NV = 289,
    /**
     * Reads a byte or a dword of the buffer between stages.
     * - SLOTWISE_SRC_OFFSET, a 32-bit integer: The offset in bytes.
     * - SLOTWISE_INDEX_RANGE_BASE, u32: The first attribute address that it stands for.
     * - SLOTWISE_INDEX_RANGE, u32: How many bytes of attributes it can stand for.
     * - SLOTWISE_INDEX_AREA, SlotwiseNakIsbeArea: Which part of the buffer.
     * - SLOTWISE_INDEX_FLAGS, SlotwiseNakIsbeFlags: How that is reached.
     * - Result: a scalar
     */
    SLOTWISE_OP_ISBERD_NV = 290,
    /**
     * Writes a byte or a dword of the buffer between stages.
     * - SLOTWISE_SRC_DATA, a scalar: What to write.
     * - SLOTWISE_SRC_OFFSET, a 32-bit integer: The offset in bytes.
     * - SLOTWISE_INDEX_RANGE_BASE, u32: The first attribute address that it stands for.
     * - SLOTWISE_INDEX_RANGE, u32: How many bytes of attributes it can stand for.
     * - SLOTWISE_INDEX_AREA, SlotwiseNakIsbeArea: Which part of the buffer.
     * - SLOTWISE_INDEX_FLAGS, SlotwiseNakIsbeFlags: How that is reached.
     */
    SLOTWISE_OP_ISBEWR_NV = 291,
    /**
     * Interpolates one dword of a fragment's attributes.
     * - SLOTWISE_SRC_INVERSE_W, an f32: Always 0. Only GPUs before Volta multiply the result by it.
     * - SLOTWISE_SRC_OFFSET, a 32-bit integer: For the place `offset`: x and y in 4096ths of a pixel, 16 bits
     * each, x lowest.
     * - SLOTWISE_INDEX_BASE, u32: The address.
     * - SLOTWISE_INDEX_MODE, SlotwiseNakIpaMode: How it varies.
     * - SLOTWISE_INDEX_FREQUENCY, SlotwiseNakIpaFrequency: How often it is evaluated.
     * - SLOTWISE_INDEX_PLACE, SlotwiseNakIpaPlace: Where it is evaluated.
     * - Result: a scalar
     */
    SLOTWISE_OP_IPA_NV = 292,
    /**
     * One dword of a fragment's attributes, as vertices 0 and 1 wrote it.
     * - SLOTWISE_INDEX_BASE, u32: The address.
     * - SLOTWISE_INDEX_THIRD, bool: Gives vertex 2's instead, in x.
     * - Result: two 32-bit integers
     */
    SLOTWISE_OP_LDTRAM_NV = 293,
    /**
     * Sets one dword of a fragment's outputs.
     * - SLOTWISE_SRC_DATA, a scalar: Its value.
     * - SLOTWISE_INDEX_BASE, u32: 16 × colour + 4 × component; 0x80 for the sample mask; 0x84 for depth.
     */
    SLOTWISE_OP_FS_OUT_NV = 294,
    /** Hands a fragment's outputs over. It ends the shader. */
    SLOTWISE_OP_COPY_FS_OUTPUTS_NV = 295,
    /**
     * Emits the vertex that was stored through a handle, and gives the next handle.
     * - SLOTWISE_SRC_HANDLE, a 32-bit integer: The current handle, which starts as 0.
     * - SLOTWISE_INDEX_STREAM, u32: The stream.
     * - Result: a 32-bit integer
     */
    SLOTWISE_OP_EMIT_VERTEX_NV = 296,
    /**
     * Ends the current strip, and gives the next handle.
     * - SLOTWISE_SRC_HANDLE, a 32-bit integer: The current handle.
     * - SLOTWISE_INDEX_STREAM, u32: The stream.
     * - Result: a 32-bit integer
     */
    SLOTWISE_OP_END_PRIMITIVE_NV = 297,
    /**
     * Ends a geometry shader.
     * - SLOTWISE_SRC_HANDLE, a 32-bit integer: The last handle.
     */
    SLOTWISE_OP_FINAL_PRIMITIVE_NV = 298,
    /**
     * Reads a special register. The clock and the helper flag change as the shader runs.
     * - SLOTWISE_INDEX_BASE, u32: The register's number.
     * - SLOTWISE_INDEX_DIVERGENT, bool: Whether it can differ within a warp.
     * - Result: a 32-bit integer
     */
    SLOTWISE_OP_LOAD_SYSVAL_NV = 299,
    /**
     * Loads up to 8 bytes of a constant buffer.
     * - SLOTWISE_SRC_BANK, a 32-bit integer: The bank that the buffer is bound to.
     * - SLOTWISE_SRC_OFFSET, a 32-bit integer: The offset in bytes.
     * - SLOTWISE_INDEX_BASE, u32: Added to the offset.
     * - SLOTWISE_INDEX_ALIGN, Align: The alignment of their sum.
     * - Result: a scalar or vector
     */
    SLOTWISE_OP_LDC_NV = 300,
    /**
     * Loads up to 8 bytes of a constant buffer that no bank holds. Past its end it gives 0.
     * - SLOTWISE_SRC_HANDLE, a 64-bit integer: The buffer's address and size. It is the same throughout the warp.
     * - SLOTWISE_SRC_OFFSET, a 32-bit integer: The offset in bytes.
     * - SLOTWISE_INDEX_BASE, u32: Added to the offset or address.
     * - SLOTWISE_INDEX_ALIGN, Align: The alignment of their sum.
     * - Result: an integer or float scalar or vector
     */
    SLOTWISE_OP_LDCX_NV = 301,
    /**
     * Loads 1, 2, 4, 8 or 16 bytes from an address that is a multiple of that.
     * - SLOTWISE_SRC_ADDRESS, a 64-bit integer: The address.
     * - SLOTWISE_SRC_PREDICATE, a bool: If it is false, nothing is read and the result is 0.
     * - SLOTWISE_INDEX_BASE, u32: Added to the offset or address.
     * - SLOTWISE_INDEX_ALIGN, Align: The alignment of their sum.
     * - SLOTWISE_INDEX_ACCESS, SlotwiseAccess: How the access behaves.
     * - Result: an integer or float scalar or vector
     */
    SLOTWISE_OP_LOAD_GLOBAL_NV = 302,
    /**
     * Stores to an address, in the sizes of `load_global_nv`.
     * - SLOTWISE_SRC_VALUE, an integer or float scalar or vector: What to write.
     * - SLOTWISE_SRC_ADDRESS, a 64-bit integer: The address.
     * - SLOTWISE_INDEX_BASE, u32: Added to the offset or address.
     * - SLOTWISE_INDEX_ALIGN, Align: The alignment of their sum.
     * - SLOTWISE_INDEX_ACCESS, SlotwiseAccess: How the access behaves.
     */
    SLOTWISE_OP_STORE_GLOBAL_NV = 303,
    /**
     * An atomic operation on 32 or 64 bits at an address.
     * - SLOTWISE_SRC_ADDRESS, a 64-bit integer: The address.
     * - SLOTWISE_SRC_DATA, a scalar: The operand.
     * - SLOTWISE_SRC_COMPARE, optional, a scalar: What compare-and-swap expects.
     * - SLOTWISE_INDEX_BASE, u32: Added to the offset or address.
     * - SLOTWISE_INDEX_OP, SlotwiseAtomicOp: The operation: an exchange, a compare-and-swap, a sum, a minimum, a
     * maximum or logic.
     * - Result: a scalar
     */
    SLOTWISE_OP_GLOBAL_ATOMIC_NV = 304,
    /**
     * Loads from a compute shader's shared memory, in the sizes of `load_global_nv`.
     * - SLOTWISE_SRC_OFFSET, a 32-bit integer: The offset in bytes.
     * - SLOTWISE_INDEX_BASE, u32: Added to the offset or address.
     * - SLOTWISE_INDEX_ALIGN, Align: The alignment of their sum.
     * - SLOTWISE_INDEX_ACCESS, SlotwiseAccess: How the access behaves.
     * - Result: an integer or float scalar or vector
     */
    SLOTWISE_OP_LOAD_SHARED_NV = 305,
    /**
     * Stores to a compute shader's shared memory, in the sizes of `load_global_nv`.
     * - SLOTWISE_SRC_VALUE, an integer or float scalar or vector: What to write.
     * - SLOTWISE_SRC_OFFSET, a 32-bit integer: The offset in bytes.
     * - SLOTWISE_INDEX_BASE, u32: Added to the offset or address.
     * - SLOTWISE_INDEX_ALIGN, Align: The alignment of their sum.
     * - SLOTWISE_INDEX_ACCESS, SlotwiseAccess: How the access behaves.
     */
    SLOTWISE_OP_STORE_SHARED_NV = 306,
    /**
     * An atomic operation on shared memory. Only compare-and-swap can have 64 bits.
     * - SLOTWISE_SRC_OFFSET, a 32-bit integer: The offset in bytes.
     * - SLOTWISE_SRC_DATA, a scalar: The operand.
     * - SLOTWISE_SRC_COMPARE, optional, a scalar: What compare-and-swap expects.
     * - SLOTWISE_INDEX_BASE, u32: Added to the offset or address.
     * - SLOTWISE_INDEX_OP, SlotwiseAtomicOp: The operation: an exchange, a compare-and-swap, a sum, a minimum, a
     * maximum or logic.
     * - Result: a scalar
     */
    SLOTWISE_OP_SHARED_ATOMIC_NV = 307,
    /**
     * Loads from the thread's own memory, in the sizes of `load_global_nv`.
     * - SLOTWISE_SRC_OFFSET, a 32-bit integer: The offset in bytes.
     * - SLOTWISE_INDEX_BASE, u32: Added to the offset or address.
     * - SLOTWISE_INDEX_ALIGN, Align: The alignment of their sum.
     * - Result: an integer or float scalar or vector
     */
    SLOTWISE_OP_LOAD_SCRATCH_NV = 308,
    /**
     * Stores to the thread's own memory, in the sizes of `load_global_nv`.
     * - SLOTWISE_SRC_VALUE, an integer or float scalar or vector: What to write.
     * - SLOTWISE_SRC_OFFSET, a 32-bit integer: The offset in bytes.
     * - SLOTWISE_INDEX_BASE, u32: Added to the offset or address.
     * - SLOTWISE_INDEX_ALIGN, Align: The alignment of their sum.
     */
    SLOTWISE_OP_STORE_SCRATCH_NV = 309,
    /**
     * Samples, fetches from or asks about a texture. It gives four dwords. Its operands fill two vectors of
     * registers. Those that it lacks take no room: | `op` | `first` | `second` | |---|---|---| | sample, fetch,
     * gather, query_lod | layer and clamp, coordinates | handle, level or bias, offsets, depth, sample | |
     * gradients | handle, coordinates, layer with the offset above its 16 bits | for each axis, the gradient along
     * x and along y | | the other queries | handle, level or sample; 0 if there is neither | |
     * - SLOTWISE_SRC_FIRST, an integer scalar or vector: The first vector.
     * - SLOTWISE_SRC_SECOND, optional, an integer scalar or vector: The second vector.
     * - SLOTWISE_INDEX_OP, SlotwiseNakTexOp: What it does.
     * - SLOTWISE_INDEX_DIM, SlotwiseDim: `1d`, `2d`, `3d`, `cube` or `buffer`. A cube's longest coordinate is 1 or
     * -1.
     * - SLOTWISE_INDEX_LOD, SlotwiseNakLodMode: How it finds its level of detail.
     * - SLOTWISE_INDEX_OPTIONS, SlotwiseNakTexOptions: Which operands it has.
     * - SLOTWISE_INDEX_COMPONENT, u32: The component that a gather gives.
     * - SLOTWISE_INDEX_BANK_HANDLE, u32: With `bank`: the bank that holds the handle, above 16 bits of its offset.
     * - Result: any type
     */
    SLOTWISE_OP_TEX_NV = 310,
    /**
     * Loads the first 1, 2 or 4 dwords of a storage image's texel. Out of bounds it gives 0.
     * - SLOTWISE_SRC_HANDLE, a 32-bit integer: The image's index, in the low 20 bits.
     * - SLOTWISE_SRC_COORDS, an integer scalar or vector: The texel, and then any layer.
     * - SLOTWISE_INDEX_DIM, SlotwiseDim: `1d`, `2d`, `3d` or `buffer`.
     * - SLOTWISE_INDEX_OPTIONS, SlotwiseNakTexOptions: Whether it has a layer, and whether a load is sparse.
     * - SLOTWISE_INDEX_ACCESS, SlotwiseAccess: How the access behaves.
     * - Result: any type
     */
    SLOTWISE_OP_SULD_NV = 311,
    /**
     * Stores the first 1, 2 or 4 dwords of a storage image's texel, unless that is out of bounds.
     * - SLOTWISE_SRC_VALUE, an integer or float scalar or vector: What to write.
     * - SLOTWISE_SRC_HANDLE, a 32-bit integer: The image's index, in the low 20 bits.
     * - SLOTWISE_SRC_COORDS, an integer scalar or vector: The texel, and then any layer.
     * - SLOTWISE_INDEX_DIM, SlotwiseDim: `1d`, `2d`, `3d` or `buffer`.
     * - SLOTWISE_INDEX_OPTIONS, SlotwiseNakTexOptions: Whether it has a layer, and whether a load is sparse.
     * - SLOTWISE_INDEX_ACCESS, SlotwiseAccess: How the access behaves.
     */
    SLOTWISE_OP_SUST_NV = 312,
    /**
     * An atomic operation on a texel of 32 or 64 bits.
     * - SLOTWISE_SRC_HANDLE, a 32-bit integer: The image's index, in the low 20 bits.
     * - SLOTWISE_SRC_COORDS, an integer scalar or vector: The texel, and then any layer.
     * - SLOTWISE_SRC_DATA, a scalar: The operand.
     * - SLOTWISE_SRC_COMPARE, optional, a scalar: What compare-and-swap expects.
     * - SLOTWISE_INDEX_DIM, SlotwiseDim: `1d`, `2d`, `3d` or `buffer`.
     * - SLOTWISE_INDEX_OPTIONS, SlotwiseNakTexOptions: Whether it has a layer, and whether a load is sparse.
     * - SLOTWISE_INDEX_OP, SlotwiseAtomicOp: The operation: an exchange, a compare-and-swap, a sum, a minimum, a
     * maximum or logic.
     * - Result: a scalar
     */
    SLOTWISE_OP_SUATOM_NV = 313,
    /**
     * A product that is rounded towards zero.
     * - SLOTWISE_SRC_A, an f32: One factor.
     * - SLOTWISE_SRC_B, an f32: The other.
     * - Result: an f32
     */
    SLOTWISE_OP_FMUL_RTZ_NV = 314,
    /**
     * The sine of an angle in whole turns.
     * - SLOTWISE_SRC_TURNS, an f32: The angle over 2π.
     * - Result: an f32
     */
    SLOTWISE_OP_SIN_NV = 315,
    /**
     * The cosine of an angle in whole turns.
     * - SLOTWISE_SRC_TURNS, an f32: The angle over 2π.
     * - Result: an f32
     */
    SLOTWISE_OP_COS_NV = 316,
    /**
     * The low 32 bits of `a * b + c`.
     * - SLOTWISE_SRC_A, a 32-bit integer: One factor.
     * - SLOTWISE_SRC_B, a 32-bit integer: The other.
     * - SLOTWISE_SRC_C, a 32-bit integer: What the product is added to.
     * - Result: a 32-bit integer
     */
    SLOTWISE_OP_IMAD_NV = 317,
    /**
     * `a + (b << shift)`, in 32 or 64 bits.
     * - SLOTWISE_SRC_A, an integer: What is not shifted.
     * - SLOTWISE_SRC_B, an integer: What is shifted.
     * - SLOTWISE_INDEX_SHIFT, u32: By how many bits.
     * - Result: an integer
     */
    SLOTWISE_OP_LEA_NV = 318,
    /**
     * A bit for each active lane that has the same value as this one.
     * - SLOTWISE_SRC_VALUE, a 32-bit integer: The value.
     * - Result: a 32-bit integer
     */
    SLOTWISE_OP_MATCH_ANY_NV = 319,
    /**
     * Waits until a value has arrived, so that the next instruction starts after that.
     * - SLOTWISE_SRC_VALUE, a 32-bit integer: The value.
     */
    SLOTWISE_OP_SSA_BAR_NV = 320,
    /**
     * Reads a slot of a URB entry that an earlier stage wrote.
     * - SLOTWISE_SRC_HANDLE, a 32-bit integer: The entry.
     * - SLOTWISE_SRC_OFFSET, a 32-bit integer: The slot.
     * - SLOTWISE_INDEX_BASE, u32: Added to the slot.
     * - Result: four 32-bit integers
     */
    SLOTWISE_OP_LOAD_URB_VEC4_INTEL = 321,
    /**
     * Reads a slot of the stage's own entry, which may still change.
     * - SLOTWISE_SRC_HANDLE, a 32-bit integer: The entry.
     * - SLOTWISE_SRC_OFFSET, a 32-bit integer: The slot.
     * - SLOTWISE_INDEX_BASE, u32: Added to the slot.
     * - Result: four 32-bit integers
     */
    SLOTWISE_OP_LOAD_URB_OUTPUT_VEC4_INTEL = 322,
    /**
     * Writes some dwords of one slot, or of two neighbours.
     * - SLOTWISE_SRC_VALUE, four 32-bit integers: The first slot's dwords.
     * - SLOTWISE_SRC_HANDLE, a 32-bit integer: The entry.
     * - SLOTWISE_SRC_OFFSET, a 32-bit integer: The first slot.
     * - SLOTWISE_SRC_CHANNELS, a 32-bit integer: A bit for each dword to write.
     * - SLOTWISE_SRC_UPPER, optional, four 32-bit integers: The second slot's dwords.
     * - SLOTWISE_INDEX_BASE, u32: Added to the slot.
     */
    SLOTWISE_OP_STORE_URB_VEC4_INTEL = 323,
    /**
     * The patch entry that an evaluation shader reads, or the task's entry for a mesh shader.
     * - Result: a 32-bit integer
     */
    SLOTWISE_OP_LOAD_URB_INPUT_HANDLE_INTEL = 324,
    /**
     * The entry of one input vertex of a control or geometry shader.
     * - SLOTWISE_SRC_VERTEX, a 32-bit integer: The vertex.
     * - Result: a 32-bit integer
     */
    SLOTWISE_OP_LOAD_URB_INPUT_HANDLE_INDEXED_INTEL = 325,
    /**
     * The entry that this invocation writes.
     * - Result: a 32-bit integer
     */
    SLOTWISE_OP_LOAD_URB_OUTPUT_HANDLE_INTEL = 326,
    /**
     * Reads input that is already in registers: vertex elements, the pushed slots of a patch or of each input
     * vertex in turn; or the record of a fragment's mesh primitive, and then 64 bytes for each of its attributes.
     * - SLOTWISE_SRC_OFFSET, a 32-bit integer: The offset in bytes.
     * - Result: a scalar or vector
     */
    SLOTWISE_OP_LOAD_ATTRIBUTE_PAYLOAD_INTEL = 327,
    /**
     * Reads a number that the driver supplies at draw time.
     * - SLOTWISE_INDEX_FIELD, SlotwiseBrwTessConfig: Which.
     * - Result: a 32-bit integer
     */
    SLOTWISE_OP_LOAD_TESS_CONFIG_INTEL = 328,
    /**
     * The plane `d` of an interpolated dword, whose value is `d.x + d.y * bary.y + d.z * bary.x`.
     * - SLOTWISE_SRC_ATTRIBUTE, a 32-bit integer: The attribute.
     * - SLOTWISE_INDEX_COMPONENT, u32: Its dword.
     * - Result: a float scalar or vector
     */
    SLOTWISE_OP_LOAD_FS_INPUT_INTERP_DELTAS_INTEL = 329,
    /**
     * One vertex's dword of a flat attribute.
     * - SLOTWISE_SRC_ATTRIBUTE, a 32-bit integer: The attribute.
     * - SLOTWISE_SRC_VERTEX, a 32-bit integer: The vertex. Generation 12.5 has only 0, the provoking one.
     * - SLOTWISE_INDEX_COMPONENT, u32: Its dword.
     * - Result: a 32-bit integer
     */
    SLOTWISE_OP_LOAD_FS_INPUT_FLAT_INTEL = 330,
    /**
     * Barycentrics from the thread's payload. The layout's mask must ask for them.
     * - SLOTWISE_INDEX_MODE, SlotwiseInterpolation: With or without perspective.
     * - SLOTWISE_INDEX_PLACE, SlotwiseSampling: Where in the pixel.
     * - Result: an f32x2
     */
    SLOTWISE_OP_LOAD_BARYCENTRIC_INTEL = 331,
    /**
     * Asks the pixel interpolator for the barycentrics at a sample.
     * - SLOTWISE_SRC_SAMPLE, a 32-bit integer: The sample, which is the same in all active lanes.
     * - SLOTWISE_INDEX_MODE, SlotwiseInterpolation: With or without perspective.
     * - Result: an f32x2
     */
    SLOTWISE_OP_LOAD_BARYCENTRIC_AT_SAMPLE_INTEL = 332,
    /**
     * Asks the pixel interpolator for the barycentrics near the centre.
     * - SLOTWISE_SRC_OFFSET, two 32-bit integers: Sixteenths of a pixel, from -8 to 7.
     * - SLOTWISE_INDEX_MODE, SlotwiseInterpolation: With or without perspective.
     * - Result: an f32x2
     */
    SLOTWISE_OP_LOAD_BARYCENTRIC_AT_OFFSET_INTEL = 333,
    /**
     * Sends a fragment to one render target.
     * - SLOTWISE_SRC_COLOR, four 32-bit integers: The colour's dwords.
     * - SLOTWISE_SRC_SECOND, optional, four 32-bit integers: The second source of dual-source blending.
     * - SLOTWISE_SRC_ALPHA, optional, a scalar: The alpha of target 0, for coverage.
     * - SLOTWISE_SRC_SAMPLE_MASK, optional, a scalar: The sample mask.
     * - SLOTWISE_SRC_DEPTH, optional, a scalar: The depth.
     * - SLOTWISE_SRC_STENCIL, optional, a scalar: The stencil reference.
     * - SLOTWISE_INDEX_TARGET, u32: The render target.
     */
    SLOTWISE_OP_STORE_RENDER_TARGET_INTEL = 334,
    /**
     * Reads the uniforms that were pushed into registers.
     * - SLOTWISE_SRC_OFFSET, a 32-bit integer: The offset in bytes.
     * - SLOTWISE_INDEX_BASE, u32: Added to the offset.
     * - SLOTWISE_INDEX_RANGE, u32: How many bytes from `base` it can reach.
     * - Result: a scalar or vector
     */
    SLOTWISE_OP_LOAD_PUSH_DATA_INTEL = 335,
    /**
     * One field of a storage image's parameters, for generations 7 and 8. It resolves to pushed data, so it is not
     * on the closed list.
     * - SLOTWISE_SRC_IMAGE, a 32-bit integer: The image's position in the layout's list.
     * - SLOTWISE_INDEX_FIELD, SlotwiseBrwImageParam: Which field.
     * - Result: an integer scalar or vector
     */
    SLOTWISE_OP_LOAD_IMAGE_PARAM_INTEL = 336,
    /**
     * A dword that the driver pushes. It resolves to pushed data, so it is not on the closed list.
     * - SLOTWISE_SRC_OFFSET, a 32-bit integer: Added to `first`.
     * - SLOTWISE_INDEX_FIELD, SlotwiseBrwDriverField: Which series.
     * - SLOTWISE_INDEX_FIRST, u32: The first of the series that it can read.
     * - SLOTWISE_INDEX_COUNT, u32: How many it can read.
     * - Result: a 32-bit integer
     */
    SLOTWISE_OP_LOAD_DRIVER_VALUE_INTEL = 337,
    /**
     * Reads the 32 bytes that a compute, task or mesh thread gets in place of pushed registers.
     * - SLOTWISE_SRC_OFFSET, a 32-bit integer: The offset in bytes.
     * - SLOTWISE_INDEX_BASE, u32: Added to the offset.
     * - SLOTWISE_INDEX_RANGE, u32: How many bytes from `base` it can reach.
     * - Result: a scalar or vector
     */
    SLOTWISE_OP_LOAD_INLINE_DATA_INTEL = 338,
    /**
     * A constant that is known only once the code is uploaded.
     * - SLOTWISE_INDEX_WHICH, SlotwiseBrwRelocation: Which.
     * - Result: a 32-bit integer
     */
    SLOTWISE_OP_LOAD_RELOC_CONST_INTEL = 339,
    /**
     * Reads memory that does not change, at an address. Mesa calls it `load_global_constant`.
     * - SLOTWISE_SRC_ADDRESS, a 64-bit integer: The address.
     * - SLOTWISE_INDEX_ALIGN, Align: Its alignment.
     * - Result: an integer or float scalar or vector
     */
    SLOTWISE_OP_LOAD_GLOBAL_CONSTANT_INTEL = 340,
    /**
     * Marks a number as the offset of a state in a heap, and not an index of a table. It makes no instruction: the
     * selector looks for it at each message that takes a surface or a sampler.
     * - SLOTWISE_SRC_OFFSET, a 32-bit integer: The offset in bytes.
     * - SLOTWISE_INDEX_HEAP, SlotwiseBrwHeap: Which heap.
     * - Result: a 32-bit integer
     */
    SLOTWISE_OP_RESOURCE_INTEL = 341,
    /**
     * A sampler message that reads the coordinates of the whole quad. A result that is a struct also asks for
     * residency: it has a bit for each lane, and then the texel.
     * - SLOTWISE_SRC_SURFACE, a 32-bit integer: An index of the binding table or a `resource_intel`, the same in
     * all active lanes.
     * - SLOTWISE_SRC_SAMPLER, a 32-bit integer: An index of the sampler table or a `resource_intel`, the same in
     * all active lanes.
     * - SLOTWISE_SRC_COORD, a float scalar or vector: The coordinates, and then any layer. A cube's direction has
     * a largest magnitude of 1.
     * - SLOTWISE_SRC_BIAS, optional, an f32: Added to the level of detail.
     * - SLOTWISE_SRC_REFERENCE, optional, an f32: The depth to compare with.
     * - SLOTWISE_SRC_MIN_LOD, optional, an f32: The lowest level to read.
     * - SLOTWISE_SRC_OFFSET, optional, a 32-bit integer: Signed texel offsets for the header, the same in all
     * active lanes: u in bits 8 to 11, v in 4 to 7 and r in 0 to 3.
     * - SLOTWISE_INDEX_MESSAGE, SlotwiseBrwSamplerMessage: Which message.
     * - SLOTWISE_INDEX_DIM, SlotwiseDim: How the image is addressed.
     * - SLOTWISE_INDEX_ARRAYED, bool: Whether it has layers.
     * - Result: any type
     */
    SLOTWISE_OP_SAMPLE_INTEL = 342,
    /**
     * A sampler message that filters or gathers, and needs no other lane. A result that is a struct also asks for
     * residency: it has a bit for each lane, and then the texel.
     * - SLOTWISE_SRC_SURFACE, a 32-bit integer: An index of the binding table or a `resource_intel`, the same in
     * all active lanes.
     * - SLOTWISE_SRC_SAMPLER, a 32-bit integer: An index of the sampler table or a `resource_intel`, the same in
     * all active lanes.
     * - SLOTWISE_SRC_COORD, a float scalar or vector: The coordinates, and then any layer. A cube's direction has
     * a largest magnitude of 1.
     * - SLOTWISE_SRC_LOD, optional, an f32: The level of detail.
     * - SLOTWISE_SRC_DDX, optional, a float scalar or vector: How the coordinates change along x.
     * - SLOTWISE_SRC_DDY, optional, a float scalar or vector: How they change along y.
     * - SLOTWISE_SRC_REFERENCE, optional, an f32: The depth to compare with.
     * - SLOTWISE_SRC_OFFSET, optional, a 32-bit integer: Signed texel offsets for the header, the same in all
     * active lanes: u in bits 8 to 11, v in 4 to 7 and r in 0 to 3.
     * - SLOTWISE_INDEX_MESSAGE, SlotwiseBrwSamplerMessage: Which message.
     * - SLOTWISE_INDEX_DIM, SlotwiseDim: How the image is addressed.
     * - SLOTWISE_INDEX_ARRAYED, bool: Whether it has layers.
     * - SLOTWISE_INDEX_CHANNEL, u32: The channel to gather.
     * - Result: any type
     */
    SLOTWISE_OP_SAMPLE_EXPLICIT_INTEL = 343,
    /**
     * A sampler message that reads one texel, with no sampler state. A result that is a struct also asks for
     * residency: it has a bit for each lane, and then the texel.
     * - SLOTWISE_SRC_SURFACE, a 32-bit integer: An index of the binding table or a `resource_intel`, the same in
     * all active lanes.
     * - SLOTWISE_SRC_COORD, an integer scalar or vector: The coordinates, and then any layer.
     * - SLOTWISE_SRC_LOD, optional, a 32-bit integer: The level.
     * - SLOTWISE_SRC_SAMPLE, optional, an integer: The sample.
     * - SLOTWISE_SRC_MCS, optional, an integer scalar or vector: What `ld_mcs` gave for the texel, as four halves.
     * - SLOTWISE_INDEX_MESSAGE, SlotwiseBrwSamplerMessage: Which message.
     * - SLOTWISE_INDEX_DIM, SlotwiseDim: How the image is addressed.
     * - SLOTWISE_INDEX_ARRAYED, bool: Whether it has layers.
     * - Result: any type
     */
    SLOTWISE_OP_FETCH_INTEL = 344,
    /**
     * A sampler message that asks about a surface. A null one gives 0. A uniform or storage buffer gives its size
     * rounded up to dwords, plus the number of bytes that rounding added.
     * - SLOTWISE_SRC_SURFACE, a 32-bit integer: An index of the binding table or a `resource_intel`, the same in
     * all active lanes.
     * - SLOTWISE_INDEX_MESSAGE, SlotwiseBrwSamplerMessage: Which message.
     * - SLOTWISE_INDEX_DIM, SlotwiseDim: How the image is addressed.
     * - SLOTWISE_INDEX_ARRAYED, bool: Whether it has layers.
     * - Result: four 32-bit integers
     */
    SLOTWISE_OP_QUERY_SURFACE_INTEL = 345,
    /**
     * Reads a texel of a storage image, which the hardware converts. A cube is an array of faces.
     * - SLOTWISE_SRC_SURFACE, a 32-bit integer: An index of the binding table or a `resource_intel`, the same in
     * all active lanes.
     * - SLOTWISE_SRC_COORD, an integer scalar or vector: The coordinates, and then any layer.
     * - SLOTWISE_INDEX_DIM, SlotwiseDim: How the image is addressed.
     * - SLOTWISE_INDEX_ARRAYED, bool: Whether it has layers.
     * - SLOTWISE_INDEX_FORMAT, SlotwiseImageFormat: The format of the surface state, if the shader declares one.
     * - SLOTWISE_INDEX_ACCESS, SlotwiseAccess: How the access behaves.
     * - SLOTWISE_INDEX_SCOPE, SlotwiseScope: The invocations that it is coherent among.
     * - Result: an integer or float scalar or vector
     */
    SLOTWISE_OP_IMAGE_LOAD_INTEL = 346,
    /**
     * Writes a texel of a storage image.
     * - SLOTWISE_SRC_VALUE, an integer or float scalar or vector: The texel.
     * - SLOTWISE_SRC_SURFACE, a 32-bit integer: An index of the binding table or a `resource_intel`, the same in
     * all active lanes.
     * - SLOTWISE_SRC_COORD, an integer scalar or vector: The coordinates, and then any layer.
     * - SLOTWISE_INDEX_DIM, SlotwiseDim: How the image is addressed.
     * - SLOTWISE_INDEX_ARRAYED, bool: Whether it has layers.
     * - SLOTWISE_INDEX_FORMAT, SlotwiseImageFormat: The format of the surface state, if the shader declares one.
     * - SLOTWISE_INDEX_ACCESS, SlotwiseAccess: How the access behaves.
     * - SLOTWISE_INDEX_SCOPE, SlotwiseScope: The invocations that it is coherent among.
     */
    SLOTWISE_OP_IMAGE_STORE_INTEL = 347,
    /**
     * A 32-bit atomic operation on a texel.
     * - SLOTWISE_SRC_SURFACE, a 32-bit integer: An index of the binding table or a `resource_intel`, the same in
     * all active lanes.
     * - SLOTWISE_SRC_COORD, an integer scalar or vector: The coordinates, and then any layer.
     * - SLOTWISE_SRC_DATA, optional, a scalar: The operand.
     * - SLOTWISE_SRC_COMPARE, optional, a scalar: What compare-and-swap expects.
     * - SLOTWISE_INDEX_DIM, SlotwiseDim: How the image is addressed.
     * - SLOTWISE_INDEX_ARRAYED, bool: Whether it has layers.
     * - SLOTWISE_INDEX_FORMAT, SlotwiseImageFormat: The format of the surface state, if the shader declares one.
     * - SLOTWISE_INDEX_OP, SlotwiseAtomicOp: The operation.
     * - SLOTWISE_INDEX_SCOPE, SlotwiseScope: The invocations that it is atomic among.
     * - SLOTWISE_INDEX_ORDER, SlotwiseOrdering: The order that it imposes.
     * - Result: any type
     */
    SLOTWISE_OP_IMAGE_ATOMIC_INTEL = 348,
    /**
     * Reads at most a dword of the thread's scratch memory, in which the lanes' dwords alternate.
     * - SLOTWISE_SRC_OFFSET, a 32-bit integer: The offset in bytes.
     * - Result: a scalar
     */
    SLOTWISE_OP_LOAD_SCRATCH_INTEL = 349,
    /**
     * Writes at most a dword of the thread's scratch memory.
     * - SLOTWISE_SRC_VALUE, a scalar: What to write.
     * - SLOTWISE_SRC_OFFSET, a 32-bit integer: The offset in bytes.
     */
    SLOTWISE_OP_STORE_SCRATCH_INTEL = 350,
    /**
     * The stage's `dispatch_width`.
     * - Result: a 32-bit integer
     */
    SLOTWISE_OP_LOAD_SIMD_WIDTH_INTEL = 351,
    /**
     * The state of a fragment shader that is known only when drawing. The module `fs_config` has its bits.
     * - Result: a 32-bit integer
     */
    SLOTWISE_OP_LOAD_FS_CONFIG_INTEL = 352,
    /**
     * A fragment's pixel, as two 16-bit integers. Mesa calls it `load_pixel_coord`.
     * - Result: an integer scalar or vector
     */
    SLOTWISE_OP_LOAD_PIXEL_COORD_INTEL = 353,
    /**
     * A fragment's depth. Mesa calls it `load_frag_coord_z`.
     * - Result: an f32
     */
    SLOTWISE_OP_LOAD_FRAG_COORD_Z_INTEL = 354,
    /**
     * The w of `frag_coord`. Mesa calls it `load_frag_coord_w`.
     * - Result: an f32
     */
    SLOTWISE_OP_LOAD_FRAG_COORD_W_INTEL = 355,
    /**
     * The position of a task or mesh invocation among the lanes of its workgroup's threads.
     * - Result: a 32-bit integer
     */
    SLOTWISE_OP_LOAD_LOCAL_INVOCATION_INDEX_INTEL = 356,
    /**
     * The number of a task or mesh workgroup in its grid, x fastest. Mesa calls it `load_workgroup_index`.
     * - Result: a 32-bit integer
     */
    SLOTWISE_OP_LOAD_WORKGROUP_INDEX_INTEL = 357,
    /**
     * A field of fewer than 32 bits: Mesa's `ubfe` and `ibfe`. Both counts are taken modulo 32.
     * - SLOTWISE_SRC_VALUE, a 32-bit integer: The word.
     * - SLOTWISE_SRC_OFFSET, a 32-bit integer: The field's lowest bit.
     * - SLOTWISE_SRC_BITS, a 32-bit integer: Its width.
     * - SLOTWISE_INDEX_SIGNED, bool: Whether it is sign-extended.
     * - Result: a 32-bit integer
     */
    SLOTWISE_OP_BITFIELD_EXTRACT_INTEL = 358,
    /**
     * Reads a register as the hardware filled it before the shader started. A 16-bit result is of the half
     * register. It stands for Mesa's `load_input` and its loads of system values, whose registers the layout then
     * names.
     * - SLOTWISE_INDEX_REGISTER, u32: Four times the register, plus the component.
     * - SLOTWISE_INDEX_UNIFORM, bool: Whether all lanes have the same value.
     * - Result: a scalar
     */
    SLOTWISE_OP_LOAD_INPUT_REG_IR3 = 359,
    /**
     * Leaves a value in a register, which the hardware reads when the shader has ended. It stands for Mesa's
     * `store_output`, and for the operands of `chmask`.
     * - SLOTWISE_SRC_VALUE, a scalar: What to leave. A 16-bit value goes in the half register.
     * - SLOTWISE_INDEX_REGISTER, u32: Four times the register, plus the component.
     */
    SLOTWISE_OP_STORE_OUTPUT_REG_IR3 = 360,
    /**
     * Interpolates one dword of the varying store: Mesa's `load_interpolated_input`, or `bary.f`.
     * - SLOTWISE_SRC_I, an f32: The weight of the second vertex.
     * - SLOTWISE_SRC_J, an f32: The weight of the third vertex.
     * - SLOTWISE_INDEX_LOCATION, u32: The dword.
     * - Result: a scalar
     */
    SLOTWISE_OP_LOAD_VARYING_IR3 = 361,
    /**
     * Reads one flat dword of the varying store: Mesa's `load_input`, or `flat.b`.
     * - SLOTWISE_INDEX_LOCATION, u32: The dword.
     * - Result: a scalar
     */
    SLOTWISE_OP_LOAD_FLAT_VARYING_IR3 = 362,
    /**
     * Loads dwords that the stage before left in local memory.
     * - SLOTWISE_SRC_OFFSET, a 32-bit integer: In bytes.
     * - SLOTWISE_INDEX_BASE, u32: Bytes to add to the offset.
     * - Result: a scalar or vector
     */
    SLOTWISE_OP_LOAD_SHARED_IR3 = 363,
    /**
     * Stores dwords in local memory, for the next stage. There is no write mask.
     * - SLOTWISE_SRC_VALUE, a scalar or vector: What to store.
     * - SLOTWISE_SRC_OFFSET, a 32-bit integer: In bytes.
     * - SLOTWISE_INDEX_BASE, u32: Bytes to add to the offset.
     */
    SLOTWISE_OP_STORE_SHARED_IR3 = 364,
    /**
     * Loads dwords from a tessellation buffer.
     * - SLOTWISE_SRC_ADDRESS, two 32-bit integers: The buffer's address.
     * - SLOTWISE_SRC_OFFSET, a 32-bit integer: In dwords.
     * - Result: a scalar or vector
     */
    SLOTWISE_OP_LOAD_GLOBAL_IR3 = 365,
    /**
     * Stores dwords in a tessellation buffer. There is no write mask.
     * - SLOTWISE_SRC_VALUE, a scalar or vector: What to store.
     * - SLOTWISE_SRC_ADDRESS, two 32-bit integers: The buffer's address.
     * - SLOTWISE_SRC_OFFSET, a 32-bit integer: In dwords.
     */
    SLOTWISE_OP_STORE_GLOBAL_IR3 = 366,
    /**
     * The header of a control shader or of the stage before it. Bits 0 to 5 are the local primitive (16 to 21 in a
     * control shader on an a650), 6 to 10 the vertex, and 11 to 15 the invocation.
     * - Result: a 32-bit integer
     */
    SLOTWISE_OP_LOAD_TCS_HEADER_IR3 = 367,
    /**
     * The header of a geometry shader or of the stage before it. Bits 0 to 5 are the local primitive, 6 to 10 the
     * vertex, 11 to 15 the invocation, and 16 to 25 the thread.
     * - Result: a 32-bit integer
     */
    SLOTWISE_OP_LOAD_GS_HEADER_IR3 = 368,
    /**
     * The patch's number in the tessellation buffers.
     * - Result: a 32-bit integer
     */
    SLOTWISE_OP_LOAD_REL_PATCH_ID_IR3 = 369,
    /**
     * Where the stage before keeps a slot: an entry of its primitive map.
     * - SLOTWISE_SRC_OFFSET, a 32-bit integer: Entries past the index; less than the count.
     * - SLOTWISE_INDEX_INDEX, u32: The map index of the slot.
     * - SLOTWISE_INDEX_COUNT, u32: How many entries the offset can reach.
     * - Result: a 32-bit integer
     */
    SLOTWISE_OP_LOAD_PRIMITIVE_LOCATION_IR3 = 370,
    /**
     * The bytes that a primitive takes in local memory.
     * - Result: a 32-bit integer
     */
    SLOTWISE_OP_LOAD_VS_PRIMITIVE_STRIDE_IR3 = 371,
    /**
     * The bytes that a vertex takes in local memory.
     * - Result: a 32-bit integer
     */
    SLOTWISE_OP_LOAD_VS_VERTEX_STRIDE_IR3 = 372,
    /**
     * The dwords that a patch takes in the buffer of varyings.
     * - Result: a 32-bit integer
     */
    SLOTWISE_OP_LOAD_HS_PATCH_STRIDE_IR3 = 373,
    /**
     * The address of the buffer of varyings.
     * - Result: two 32-bit integers
     */
    SLOTWISE_OP_LOAD_TESS_PARAM_BASE_IR3 = 374,
    /**
     * The address of the buffer of tessellation levels.
     * - Result: two 32-bit integers
     */
    SLOTWISE_OP_LOAD_TESS_FACTOR_BASE_IR3 = 375,
    /**
     * Ends a geometry thread without a vertex: Mesa's `terminate_if`, or `kill`.
     * - SLOTWISE_SRC_CONDITION, a bool: Whether the thread ends.
     */
    SLOTWISE_OP_KILL_THREAD_IR3 = 376,
    /**
     * Reads one dword of the constant file.
     * - SLOTWISE_SRC_OFFSET, a 32-bit integer: In dwords.
     * - SLOTWISE_INDEX_BASE, u32: Dwords to add to the offset. It is below 512 unless the offset is a constant.
     * - Result: a scalar
     */
    SLOTWISE_OP_LOAD_CONST_IR3 = 377,
    /**
     * Loads from a storage buffer.
     * - SLOTWISE_SRC_BUFFER, a 32-bit integer: The buffer's handle.
     * - SLOTWISE_SRC_OFFSET, a 32-bit integer: In bytes.
     * - SLOTWISE_SRC_ELEMENT, a 32-bit integer: The same offset in components, which is what the hardware takes.
     * - SLOTWISE_INDEX_ALIGN, Align: What the offset is a multiple of.
     * - SLOTWISE_INDEX_ACCESS, SlotwiseAccess: How it is accessed.
     * - Result: a scalar or vector
     */
    SLOTWISE_OP_LOAD_SSBO_IR3 = 378,
    /**
     * Stores to a storage buffer. There is no write mask.
     * - SLOTWISE_SRC_VALUE, a scalar or vector: What to store.
     * - SLOTWISE_SRC_BUFFER, a 32-bit integer: The buffer's handle.
     * - SLOTWISE_SRC_OFFSET, a 32-bit integer: In bytes.
     * - SLOTWISE_SRC_ELEMENT, a 32-bit integer: The same offset in components, which is what the hardware takes.
     * - SLOTWISE_INDEX_ALIGN, Align: What the offset is a multiple of.
     * - SLOTWISE_INDEX_ACCESS, SlotwiseAccess: How it is accessed.
     */
    SLOTWISE_OP_STORE_SSBO_IR3 = 379,
    /**
     * One stride of a storage image, in bytes. The driver supplies it.
     * - SLOTWISE_SRC_IMAGE, a 32-bit integer: The image's index in the stage's table.
     * - SLOTWISE_INDEX_DIM, SlotwiseIr3StrideDim: Bytes per pixel, y stride or z stride.
     * - Result: a 32-bit integer
     */
    SLOTWISE_OP_LOAD_IMAGE_STRIDE_IR3 = 380,
    /**
     * Pairs a coordinate with its byte offset, as the coordinate of an image load, store or atomic. Only the pass
     * `lower_image_offsets_ir3` makes it, for a driver that keeps image values. In compiled code the offset is an
     * operand of the access.
     * - SLOTWISE_SRC_IMAGE, an image: The storage image.
     * - SLOTWISE_SRC_COORD, an integer scalar or vector: The texel.
     * - SLOTWISE_SRC_OFFSET, a 32-bit integer: Its offset in bytes.
     * - Result: an integer scalar or vector
     */
    SLOTWISE_OP_TEXEL_ADDRESS_IR3 = 381,
    /**
     * Where a sample lies, from the centre of its pixel: `rgetpos`.
     * - SLOTWISE_SRC_SAMPLE, a 32-bit integer: The sample's number.
     * - Result: an f32x2
     */
    SLOTWISE_OP_LOAD_SAMPLE_OFFSET_IR3 = 382,
    /**
     * Whether the draw runs the fragment shader for each sample, as 1 or 0. The driver supplies it.
     * - Result: a 32-bit integer
     */
    SLOTWISE_OP_LOAD_SAMPLE_SHADING_IR3 = 383,
    /**
     * Reads an inline uniform block, until that has its place in the constant file.
     * - SLOTWISE_SRC_OFFSET, a 32-bit integer: In bytes.
     * - SLOTWISE_INDEX_BLOCK, u32: The block's position among those that the stage reads.
     * - Result: an integer or float scalar or vector
     */
    SLOTWISE_OP_LOAD_INLINE_BLOCK_IR3 = 384,
    /**
     * The handle of a descriptor in memory. It is no instruction: its users encode its operands.
     * - SLOTWISE_SRC_INDEX, a 32-bit integer: In descriptors of 64 bytes.
     * - SLOTWISE_INDEX_BASE, u32: Which of the five base addresses it counts from.
     * - SLOTWISE_INDEX_NON_UNIFORM, bool: Whether the index may differ between the invocations of a subgroup.
     * - Result: a 32-bit integer
     */
    SLOTWISE_OP_BINDLESS_RESOURCE_IR3 = 385,
    /**
     * Loads dwords from one vec4 of a uniform buffer: Mesa's `load_ubo_vec4`, or `ldc`.
     * - SLOTWISE_SRC_BUFFER, a 32-bit integer: The buffer's handle.
     * - SLOTWISE_SRC_OFFSET, a 32-bit integer: In vec4s.
     * - SLOTWISE_INDEX_COMPONENT, u32: The first dword of the vec4 to load.
     * - Result: an integer or float scalar or vector
     */
    SLOTWISE_OP_LOAD_UBO_VEC4_IR3 = 386,
    /**
     * An atomic operation on a dword of a storage buffer. It orders no other access.
     * - SLOTWISE_SRC_BUFFER, a 32-bit integer: The buffer's handle.
     * - SLOTWISE_SRC_ELEMENT, a 32-bit integer: The offset in dwords.
     * - SLOTWISE_SRC_DATA, a 32-bit integer: The operand.
     * - SLOTWISE_SRC_COMPARE, optional, a 32-bit integer: What compare-and-swap expects.
     * - SLOTWISE_INDEX_OP, SlotwiseAtomicOp: An exchange, a compare-and-swap, a sum, a minimum, a maximum or a
     * bitwise operation.
     * - Result: a 32-bit integer
     */
    SLOTWISE_OP_SSBO_ATOMIC_IR3 = 387,
    /**
     * The size of a storage buffer, in the units of its descriptor's format: `resinfo`.
     * - SLOTWISE_SRC_BUFFER, a 32-bit integer: The buffer's handle.
     * - Result: a 32-bit integer
     */
    SLOTWISE_OP_SSBO_SIZE_IR3 = 388,
    /**
     * Filters a texture, at the level of detail that the quad's coordinates give: `sam` or `samb`.
     * - SLOTWISE_SRC_TEXTURE, a 32-bit integer: The texture's handle.
     * - SLOTWISE_SRC_SAMPLER, a 32-bit integer: The sampler's handle.
     * - SLOTWISE_SRC_COORD, a float scalar or vector: Two coordinates, or three for a volume or a cube. A 1D
     * texture has a y of 0.5.
     * - SLOTWISE_SRC_DREF, optional, an f32: The depth to compare with.
     * - SLOTWISE_SRC_LAYER, optional, an f32: The layer, which the hardware rounds down.
     * - SLOTWISE_SRC_OFFSET, optional, an integer scalar or vector: Texels to add, for each coordinate.
     * - SLOTWISE_SRC_BIAS, optional, an f32: Added to the level of detail.
     * - SLOTWISE_SRC_MIN_LOD, optional, an f32: The lowest level of detail. Past the texture's last level, the
     * result is 0.
     * - SLOTWISE_INDEX_DIM, SlotwiseDim: The texture's kind.
     * - SLOTWISE_INDEX_RESIDENCY, bool: Whether the result is not the texel but a `u32`, which is 0 if it is
     * resident.
     * - Result: an integer or float scalar or vector
     */
    SLOTWISE_OP_SAMPLE_IR3 = 389,
    /**
     * Filters a texture, at a level of detail or with gradients: `saml` or `samgq`.
     * - SLOTWISE_SRC_TEXTURE, a 32-bit integer: The texture's handle.
     * - SLOTWISE_SRC_SAMPLER, a 32-bit integer: The sampler's handle.
     * - SLOTWISE_SRC_COORD, a float scalar or vector: Two coordinates, or three for a volume or a cube. A 1D
     * texture has a y of 0.5.
     * - SLOTWISE_SRC_DREF, optional, an f32: The depth to compare with.
     * - SLOTWISE_SRC_LAYER, optional, an f32: The layer, which the hardware rounds down.
     * - SLOTWISE_SRC_OFFSET, optional, an integer scalar or vector: Texels to add, for each coordinate.
     * - SLOTWISE_SRC_LOD, optional, an f32: The level of detail.
     * - SLOTWISE_SRC_DDX, optional, a float scalar or vector: How each coordinate changes along x.
     * - SLOTWISE_SRC_DDY, optional, a float scalar or vector: And along y.
     * - SLOTWISE_SRC_MIN_LOD, optional, an f32: The lowest level of detail. Past the texture's last level, the
     * result is 0.
     * - SLOTWISE_INDEX_DIM, SlotwiseDim: The texture's kind.
     * - SLOTWISE_INDEX_RESIDENCY, bool: Whether the result is not the texel but a `u32`, which is 0 if it is
     * resident.
     * - Result: an integer or float scalar or vector
     */
    SLOTWISE_OP_SAMPLE_LOD_IR3 = 390,
    /**
     * A plain sample of a 2D texture that the hardware took before the shader started: Mesa's `tex_prefetch`. It
     * is no instruction. The layout has the registers with the texel, and the operands only show what was sampled.
     * - SLOTWISE_SRC_TEXTURE, a 32-bit integer: The texture's handle.
     * - SLOTWISE_SRC_SAMPLER, a 32-bit integer: The sampler's handle.
     * - SLOTWISE_SRC_COORD, an f32x2: Two neighbouring dwords of the varying store.
     * - SLOTWISE_INDEX_NUMBER, u32: Its position in the layout's prefetches.
     * - Result: an integer or float scalar or vector
     */
    SLOTWISE_OP_SAMPLE_PREFETCH_IR3 = 391,
    /**
     * One component, or the comparison, of each of four texels: `gather4r` and its kin.
     * - SLOTWISE_SRC_TEXTURE, a 32-bit integer: The texture's handle.
     * - SLOTWISE_SRC_SAMPLER, a 32-bit integer: The sampler's handle.
     * - SLOTWISE_SRC_COORD, a float scalar or vector: Two coordinates, or three for a volume or a cube. A 1D
     * texture has a y of 0.5.
     * - SLOTWISE_SRC_DREF, optional, an f32: The depth to compare with.
     * - SLOTWISE_SRC_LAYER, optional, an f32: The layer, which the hardware rounds down.
     * - SLOTWISE_SRC_OFFSET, optional, an integer scalar or vector: Texels to add, for each coordinate.
     * - SLOTWISE_INDEX_DIM, SlotwiseDim: The texture's kind.
     * - SLOTWISE_INDEX_COMPONENT, u32: Which component.
     * - SLOTWISE_INDEX_RESIDENCY, bool: Whether the result is not the texel but a `u32`, which is 0 if it is
     * resident.
     * - Result: an integer or float scalar or vector
     */
    SLOTWISE_OP_GATHER_IR3 = 392,
    /**
     * Reads one texel of a texture: `isam`, `isaml` or `isamm`.
     * - SLOTWISE_SRC_TEXTURE, a 32-bit integer: The texture's handle.
     * - SLOTWISE_SRC_COORD, an integer scalar or vector: Two coordinates, or three for a volume. A 1D texture or a
     * buffer has a y of 0.
     * - SLOTWISE_SRC_LAYER, optional, a 32-bit integer: The layer.
     * - SLOTWISE_SRC_OFFSET, optional, an integer scalar or vector: Texels to add, for each coordinate.
     * - SLOTWISE_SRC_LOD, optional, a 32-bit integer: The mip level, unless it is 0.
     * - SLOTWISE_SRC_SAMPLE, optional, a 32-bit integer: Which sample of a multisampled texture.
     * - SLOTWISE_INDEX_DIM, SlotwiseDim: The texture's kind.
     * - SLOTWISE_INDEX_RESIDENCY, bool: Whether the result is not the texel but a `u32`, which is 0 if it is
     * resident.
     * - Result: an integer or float scalar or vector
     */
    SLOTWISE_OP_FETCH_IR3 = 393,
    /**
     * The mip level that sampling would use, and the level of detail before clamping. It is `getlod`, whose
     * results the selector converts from 256ths.
     * - SLOTWISE_SRC_TEXTURE, a 32-bit integer: The texture's handle.
     * - SLOTWISE_SRC_SAMPLER, a 32-bit integer: The sampler's handle.
     * - SLOTWISE_SRC_COORD, a float scalar or vector: Two coordinates, or three for a volume or a cube. A 1D
     * texture has a y of 0.5.
     * - SLOTWISE_INDEX_DIM, SlotwiseDim: The texture's kind.
     * - Result: an f32x2
     */
    SLOTWISE_OP_QUERY_LOD_IR3 = 394,
    /**
     * A texture's width, height and depth, and then its layers or cubes: `getsize`, or `getbuf`.
     * - SLOTWISE_SRC_TEXTURE, a 32-bit integer: The texture's handle.
     * - SLOTWISE_SRC_LOD, a 32-bit integer: The mip level.
     * - SLOTWISE_INDEX_DIM, SlotwiseDim: The texture's kind.
     * - SLOTWISE_INDEX_ARRAYED, bool: Whether it is an array.
     * - Result: four 32-bit integers
     */
    SLOTWISE_OP_TEXTURE_SIZE_IR3 = 395,
    /**
     * A texture's mip levels in z, and its samples in w: `getinfo`.
     * - SLOTWISE_SRC_TEXTURE, a 32-bit integer: The texture's handle.
     * - Result: four 32-bit integers
     */
    SLOTWISE_OP_TEXTURE_INFO_IR3 = 396,
    /**
     * Reads a texel of a storage image: `ldib`.
     * - SLOTWISE_SRC_IMAGE, a 32-bit integer: The image's handle.
     * - SLOTWISE_SRC_COORD, an integer scalar or vector: The texel, and then any layer. The faces of cubes are
     * layers.
     * - SLOTWISE_SRC_BYTE_OFFSET, optional, a 32-bit integer: The texel's place in memory, for parts before the
     * 6xx.
     * - SLOTWISE_INDEX_DIM, SlotwiseDim: The image's kind.
     * - SLOTWISE_INDEX_ARRAYED, bool: Whether it is an array.
     * - SLOTWISE_INDEX_ACCESS, SlotwiseAccess: How it is accessed.
     * - SLOTWISE_INDEX_RESIDENCY, bool: Whether the result is not the texel but a `u32`, which is 0 if it is
     * resident.
     * - Result: an integer or float scalar or vector
     */
    SLOTWISE_OP_IMAGE_LOAD_IR3 = 397,
    /**
     * Writes a texel of a storage image: `stib`.
     * - SLOTWISE_SRC_IMAGE, a 32-bit integer: The image's handle.
     * - SLOTWISE_SRC_COORD, an integer scalar or vector: The texel, and then any layer. The faces of cubes are
     * layers.
     * - SLOTWISE_SRC_VALUE, an integer or float scalar or vector: The texel.
     * - SLOTWISE_SRC_BYTE_OFFSET, optional, a 32-bit integer: The texel's place in memory, for parts before the
     * 6xx.
     * - SLOTWISE_INDEX_DIM, SlotwiseDim: The image's kind.
     * - SLOTWISE_INDEX_ARRAYED, bool: Whether it is an array.
     * - SLOTWISE_INDEX_ACCESS, SlotwiseAccess: How it is accessed.
     */
    SLOTWISE_OP_IMAGE_STORE_IR3 = 398,
    /**
     * An atomic operation on a texel. It orders no other access.
     * - SLOTWISE_SRC_IMAGE, a 32-bit integer: The image's handle.
     * - SLOTWISE_SRC_COORD, an integer scalar or vector: The texel, and then any layer. The faces of cubes are
     * layers.
     * - SLOTWISE_SRC_DATA, a 32-bit integer: The operand.
     * - SLOTWISE_SRC_COMPARE, optional, a 32-bit integer: What compare-and-swap expects.
     * - SLOTWISE_SRC_BYTE_OFFSET, optional, a 32-bit integer: The texel's place in memory, for parts before the
     * 6xx.
     * - SLOTWISE_INDEX_DIM, SlotwiseDim: The image's kind.
     * - SLOTWISE_INDEX_ARRAYED, bool: Whether it is an array.
     * - SLOTWISE_INDEX_OP, SlotwiseAtomicOp: An exchange, a compare-and-swap, a sum, a minimum, a maximum or a
     * bitwise operation.
     * - Result: a 32-bit integer
     */
    SLOTWISE_OP_IMAGE_ATOMIC_IR3 = 399,
    /**
     * A storage image's size, and then any layers, with six for each cube: `resinfo`.
     * - SLOTWISE_SRC_IMAGE, a 32-bit integer: The image's handle.
     * - SLOTWISE_INDEX_DIM, SlotwiseDim: The image's kind.
     * - SLOTWISE_INDEX_ARRAYED, bool: Whether it is an array.
     * - Result: an integer scalar or vector
     */
    SLOTWISE_OP_IMAGE_SIZE_IR3 = 400,
    /**
     * The product of the low halves of two dwords: `mull.u`.
     * - SLOTWISE_SRC_A, a 32-bit integer: One factor.
     * - SLOTWISE_SRC_B, a 32-bit integer: The other.
     * - Result: a 32-bit integer
     */
    SLOTWISE_OP_UMUL_16X16_IR3 = 401,
    /**
     * The low half of `a` times the high half of `b`, shifted up by 16, plus a sum: `madsh.m16`.
     * - SLOTWISE_SRC_A, a 32-bit integer: One factor.
     * - SLOTWISE_SRC_B, a 32-bit integer: The other.
     * - SLOTWISE_SRC_SUM, a 32-bit integer: What the product is added to.
     * - Result: a 32-bit integer
     */
    SLOTWISE_OP_IMADSH_MIX16_IR3 = 402,
    /**
     * The product of the low 24 bits of two dwords, each sign-extended: `mul.s24`.
     * - SLOTWISE_SRC_A, a 32-bit integer: One factor.
     * - SLOTWISE_SRC_B, a 32-bit integer: The other.
     * - Result: a 32-bit integer
     */
    SLOTWISE_OP_IMUL24_IR3 = 403,
    /**
     * `imul24_ir3`, plus a sum: `mad.s24`.
     * - SLOTWISE_SRC_A, a 32-bit integer: One factor.
     * - SLOTWISE_SRC_B, a 32-bit integer: The other.
     * - SLOTWISE_SRC_SUM, a 32-bit integer: What the product is added to.
     * - Result: a 32-bit integer
     */
    SLOTWISE_OP_IMAD24_IR3 = 404,
    /**
     * Hands up to four dwords to fixed-function hardware.
     * - SLOTWISE_SRC_VALUE, four 32-bit integers: The dwords.
     * - SLOTWISE_INDEX_TARGET, u32: Colour 0 to 7, depth 8, null 9, position 12 to 15, primitive 20, parameter 32
     * to 63.
     * - SLOTWISE_INDEX_CHANNELS, u32: A bit for each dword that counts; if compressed, for each 16 bits.
     * - SLOTWISE_INDEX_FLAGS, SlotwiseAcoExportFlags: What else it says.
     */
    SLOTWISE_OP_EXPORT_AMD = 405,
    /**
     * Reads a vertex buffer, or a ring that an earlier stage wrote, at `base` + both offsets + `index` × stride.
     * - SLOTWISE_SRC_DESCRIPTOR, four 32-bit integers: The buffer, with its stride.
     * - SLOTWISE_SRC_VECTOR_OFFSET, a 32-bit integer: Bytes, for each lane.
     * - SLOTWISE_SRC_SCALAR_OFFSET, a 32-bit integer: Bytes, for the whole wave.
     * - SLOTWISE_SRC_INDEX, a 32-bit integer: Strides.
     * - SLOTWISE_INDEX_BASE, u32: Bytes.
     * - SLOTWISE_INDEX_ACCESS, SlotwiseAccess: How it is cached.
     * - Result: a scalar or vector
     */
    SLOTWISE_OP_LOAD_BUFFER_AMD = 406,
    /**
     * Writes a ring or a transform feedback buffer, addressed as by `load_buffer_amd`.
     * - SLOTWISE_SRC_VALUE, a scalar or vector: What to write.
     * - SLOTWISE_SRC_DESCRIPTOR, four 32-bit integers: The buffer, with its stride.
     * - SLOTWISE_SRC_VECTOR_OFFSET, a 32-bit integer: Bytes, for each lane.
     * - SLOTWISE_SRC_SCALAR_OFFSET, a 32-bit integer: Bytes, for the whole wave.
     * - SLOTWISE_SRC_INDEX, a 32-bit integer: Strides.
     * - SLOTWISE_INDEX_BASE, u32: Bytes.
     * - SLOTWISE_INDEX_MASK, WriteMask: Which of the value's components to write.
     * - SLOTWISE_INDEX_ACCESS, SlotwiseAccess: How it is cached.
     */
    SLOTWISE_OP_STORE_BUFFER_AMD = 407,
    /**
     * Fetches the first channels of a vertex attribute, each converted to 32 bits.
     * - SLOTWISE_SRC_DESCRIPTOR, four 32-bit integers: The buffer, with its stride.
     * - SLOTWISE_SRC_VECTOR_OFFSET, a 32-bit integer: Bytes, for each lane.
     * - SLOTWISE_SRC_SCALAR_OFFSET, a 32-bit integer: Bytes, for the whole wave.
     * - SLOTWISE_SRC_INDEX, a 32-bit integer: Strides.
     * - SLOTWISE_INDEX_BASE, u32: Bytes.
     * - SLOTWISE_INDEX_CHANNELS, SlotwiseAcoChannels: The widths of the channels in memory.
     * - SLOTWISE_INDEX_NUMERIC, SlotwiseAcoNumeric: What their bits mean.
     * - Result: a scalar or vector
     */
    SLOTWISE_OP_LOAD_TYPED_BUFFER_AMD = 408,
    /**
     * Reads push constants, descriptors or an inline block. It is ACO's `load_global_amd`, once the high half that
     * all the driver's tables share is added to the address.
     * - SLOTWISE_SRC_TABLE, a 32-bit integer: The low half of its address, which is an argument.
     * - SLOTWISE_SRC_OFFSET, a 32-bit integer: Bytes.
     * - SLOTWISE_INDEX_ALIGN, Align: The alignment of the offset.
     * - Result: a scalar or vector
     */
    SLOTWISE_OP_LOAD_CONSTANT_AMD = 409,
    /**
     * An argument that the whole wave shares.
     * - SLOTWISE_INDEX_BASE, u32: Its position among the stage's arguments in the layout.
     * - Result: a scalar
     */
    SLOTWISE_OP_LOAD_SCALAR_ARG_AMD = 410,
    /**
     * An argument that each lane has its own of.
     * - SLOTWISE_INDEX_BASE, u32: Its position among the stage's arguments in the layout.
     * - Result: a scalar
     */
    SLOTWISE_OP_LOAD_VECTOR_ARG_AMD = 411,
    /**
     * Interpolates a dword of a fragment input: ACO's `load_interpolated_input`.
     * - SLOTWISE_SRC_BARYCENTRIC, an f32x2: The weights of the second and third vertex.
     * - SLOTWISE_INDEX_BASE, u32: The input's number.
     * - SLOTWISE_INDEX_COMPONENT, u32: Which of its four dwords.
     * - Result: an f32
     */
    SLOTWISE_OP_LOAD_INTERPOLATED_INPUT_AMD = 412,
    /**
     * A dword of a fragment input, as the provoking vertex or the primitive has it: ACO's `load_input`.
     * - SLOTWISE_INDEX_BASE, u32: The input's number.
     * - SLOTWISE_INDEX_COMPONENT, u32: Which of its four dwords.
     * - Result: a scalar
     */
    SLOTWISE_OP_LOAD_FLAT_INPUT_AMD = 413,
    /**
     * A dword of a fragment input, as one vertex has it: ACO's `load_input_vertex`.
     * - SLOTWISE_INDEX_BASE, u32: The input's number.
     * - SLOTWISE_INDEX_COMPONENT, u32: Which of its four dwords.
     * - SLOTWISE_INDEX_VERTEX, u32: Which vertex.
     * - Result: a scalar
     */
    SLOTWISE_OP_LOAD_INPUT_VERTEX_AMD = 414,
    /**
     * Sends one message from the wave to fixed-function hardware.
     * - SLOTWISE_SRC_PAYLOAD, a 32-bit integer: What goes in `m0`, which must be the same in all lanes.
     * - SLOTWISE_INDEX_BASE, u32: The message: 9 asks for room for exports; 0x22 emits, 0x12 cuts and 3 ends a
     * legacy geometry shader, with the stream at bit 8.
     */
    SLOTWISE_OP_SENDMSG_AMD = 415,
    /**
     * Counts the bits of `mask` that belong to lower lanes, and adds `start`.
     * - SLOTWISE_SRC_MASK, an integer: A bit for each lane of the wave.
     * - SLOTWISE_SRC_START, a 32-bit integer: What to add.
     * - Result: a 32-bit integer
     */
    SLOTWISE_OP_MBCNT_AMD = 416,
    /**
     * Whether this is one of the first lanes of its wave.
     * - SLOTWISE_SRC_COUNT, a 32-bit integer: How many, in its low byte. It must be the same in all lanes.
     * - Result: a bool
     */
    SLOTWISE_OP_IS_SUBGROUP_INVOCATION_LT_AMD = 417,
    /**
     * Leaves a dword in a register, for the part of the shader that runs next.
     * - SLOTWISE_SRC_VALUE, a scalar: The dword.
     * - SLOTWISE_INDEX_BASE, u32: Its position among the stage's arguments in the layout.
     */
    SLOTWISE_OP_STORE_VECTOR_ARG_AMD = 418,
    /**
     * Reads the ring table. It is ACO's `load_global_amd`, for memory that never changes.
     * - SLOTWISE_SRC_ADDRESS, a 64-bit integer: Where the table is.
     * - SLOTWISE_SRC_OFFSET, a 32-bit integer: Bytes.
     * - Result: a scalar or vector
     */
    SLOTWISE_OP_LOAD_GLOBAL_CONSTANT_AMD = 419,
    /**
     * Reads a ring that this draw is still writing. It is ACO's `load_buffer_amd`, but keeps its place among
     * stores and barriers.
     * - SLOTWISE_SRC_DESCRIPTOR, four 32-bit integers: The buffer, which must be the same in all lanes.
     * - SLOTWISE_SRC_VECTOR_OFFSET, a 32-bit integer: Bytes, for each lane.
     * - SLOTWISE_SRC_SCALAR_OFFSET, a 32-bit integer: Bytes, for the whole wave.
     * - SLOTWISE_INDEX_ACCESS, SlotwiseAccess: How it is cached and ordered.
     * - Result: an integer or float scalar or vector
     */
    SLOTWISE_OP_LOAD_RING_AMD = 420,
    /**
     * Reads a uniform buffer: ACO's `load_ubo`. Each dword past its end is 0.
     * - SLOTWISE_SRC_DESCRIPTOR, four 32-bit integers: The buffer, which must be the same in all lanes.
     * - SLOTWISE_SRC_OFFSET, a 32-bit integer: Bytes.
     * - SLOTWISE_INDEX_ALIGN, Align: The alignment of the offset.
     * - Result: an integer or float scalar or vector
     */
    SLOTWISE_OP_LOAD_UBO_AMD = 421,
    /**
     * Reads a storage buffer: ACO's `load_ssbo`. Each dword past its end is 0.
     * - SLOTWISE_SRC_DESCRIPTOR, four 32-bit integers: The buffer, which must be the same in all lanes.
     * - SLOTWISE_SRC_OFFSET, a 32-bit integer: Bytes.
     * - SLOTWISE_INDEX_ALIGN, Align: The alignment of the offset.
     * - SLOTWISE_INDEX_ACCESS, SlotwiseAccess: How it is cached and ordered.
     * - Result: an integer or float scalar or vector
     */
    SLOTWISE_OP_LOAD_SSBO_AMD = 422,
    /**
     * Writes a storage buffer: ACO's `store_ssbo`. Each dword past its end is dropped.
     * - SLOTWISE_SRC_VALUE, an integer or float scalar or vector: What to write.
     * - SLOTWISE_SRC_DESCRIPTOR, four 32-bit integers: The buffer, which must be the same in all lanes.
     * - SLOTWISE_SRC_OFFSET, a 32-bit integer: Bytes.
     * - SLOTWISE_INDEX_ALIGN, Align: The alignment of the offset.
     * - SLOTWISE_INDEX_ACCESS, SlotwiseAccess: How it is cached and ordered.
     */
    SLOTWISE_OP_STORE_SSBO_AMD = 423,
    /**
     * An atomic operation on a buffer: ACO's `ssbo_atomic`. Past its end, it does nothing.
     * - SLOTWISE_SRC_DESCRIPTOR, four 32-bit integers: The buffer, which must be the same in all lanes.
     * - SLOTWISE_SRC_OFFSET, a 32-bit integer: Bytes.
     * - SLOTWISE_SRC_DATA, optional, an integer or float scalar or vector: The operand.
     * - SLOTWISE_SRC_COMPARE, optional, a scalar: What compare-and-swap expects.
     * - SLOTWISE_INDEX_OP, SlotwiseAtomicOp: The operation.
     * - SLOTWISE_INDEX_SCOPE, SlotwiseScope: Who sees it as atomic.
     * - SLOTWISE_INDEX_ORDER, SlotwiseOrdering: The order that it imposes.
     * - Result: any type
     */
    SLOTWISE_OP_SSBO_ATOMIC_AMD = 424,
    /**
     * Filters a texture, or gathers one channel of four texels. With no `lod` and no gradients, the level of
     * detail comes from the quad; a gather takes the first level.
     * - SLOTWISE_SRC_IMAGE, four 32-bit integers: The first four dwords of its descriptor, which must be the same
     * in all lanes.
     * - SLOTWISE_SRC_IMAGE_HIGH, four 32-bit integers: The other four.
     * - SLOTWISE_SRC_SAMPLER, four 32-bit integers: The sampler, which must be the same in all lanes.
     * - SLOTWISE_SRC_COORDS, a float scalar or vector: The coordinates that `dim` has. A layer is a whole number.
     * - SLOTWISE_SRC_OFFSET, optional, a 32-bit integer: Texels to add: 6 signed bits in a byte for each axis.
     * - SLOTWISE_SRC_BIAS, optional, an f32: What to add to the level of detail.
     * - SLOTWISE_SRC_DREF, optional, an f32: The depth to compare with.
     * - SLOTWISE_SRC_DDX, optional, a float scalar or vector: How the coordinates change along x; for a cube,
     * within its face.
     * - SLOTWISE_SRC_DDY, optional, a float scalar or vector: The same along y.
     * - SLOTWISE_SRC_LOD, optional, an f32: The level of detail.
     * - SLOTWISE_SRC_MIN_LOD, optional, an f32: The lowest level of detail to use.
     * - SLOTWISE_INDEX_DIM, SlotwiseAcoImageDim: The shape of the image.
     * - SLOTWISE_INDEX_CHANNELS, u32: A bit for each channel that the result has, or for the one to gather.
     * - SLOTWISE_INDEX_GATHER, bool: Whether it gathers.
     * - SLOTWISE_INDEX_RESIDENCY, bool: Whether the result is only the residency code, which is 0 if all texels
     * are there.
     * - Result: a scalar or vector
     */
    SLOTWISE_OP_IMAGE_SAMPLE_AMD = 425,
    /**
     * The mip level that sampling would use, and the level of detail before clamping.
     * - SLOTWISE_SRC_IMAGE, four 32-bit integers: The first four dwords of its descriptor, which must be the same
     * in all lanes.
     * - SLOTWISE_SRC_IMAGE_HIGH, four 32-bit integers: The other four.
     * - SLOTWISE_SRC_SAMPLER, four 32-bit integers: The sampler, which must be the same in all lanes.
     * - SLOTWISE_SRC_COORDS, a float scalar or vector: The coordinates that `dim` has. A layer is a whole number.
     * - SLOTWISE_INDEX_DIM, SlotwiseAcoImageDim: The shape of the image.
     * - Result: an f32x2
     */
    SLOTWISE_OP_IMAGE_QUERY_LOD_AMD = 426,
    /**
     * Reads a texel of a texture, an input attachment, a fragment mask or a uniform texel buffer.
     * - SLOTWISE_SRC_IMAGE, four 32-bit integers: The first four dwords of its descriptor, which must be the same
     * in all lanes.
     * - SLOTWISE_SRC_COORDS, an integer scalar or vector: The coordinates that `dim` has.
     * - SLOTWISE_SRC_IMAGE_HIGH, optional, four 32-bit integers: The other four, unless it is a texel buffer.
     * - SLOTWISE_SRC_LOD, optional, a 32-bit integer: The mip level.
     * - SLOTWISE_INDEX_DIM, SlotwiseAcoImageDim: The shape of the image.
     * - SLOTWISE_INDEX_CHANNELS, u32: A bit for each channel that the result has.
     * - SLOTWISE_INDEX_RESIDENCY, bool: Whether the result is only the residency code, which is 0 if all texels
     * are there.
     * - Result: a scalar or vector
     */
    SLOTWISE_OP_IMAGE_FETCH_AMD = 427,
    /**
     * Reads a texel of a storage image or a storage texel buffer.
     * - SLOTWISE_SRC_IMAGE, four 32-bit integers: The first four dwords of its descriptor, which must be the same
     * in all lanes.
     * - SLOTWISE_SRC_COORDS, an integer scalar or vector: The coordinates that `dim` has.
     * - SLOTWISE_SRC_IMAGE_HIGH, optional, four 32-bit integers: The other four, unless it is a texel buffer.
     * - SLOTWISE_INDEX_DIM, SlotwiseAcoImageDim: The shape of the image.
     * - SLOTWISE_INDEX_CHANNELS, u32: A bit for each channel that the result has.
     * - SLOTWISE_INDEX_RESIDENCY, bool: Whether the result is only the residency code, which is 0 if all texels
     * are there.
     * - SLOTWISE_INDEX_ACCESS, SlotwiseAccess: How it is cached and ordered.
     * - Result: a scalar or vector
     */
    SLOTWISE_OP_IMAGE_LOAD_AMD = 428,
    /**
     * Writes a texel.
     * - SLOTWISE_SRC_VALUE, a scalar or vector: Its channels.
     * - SLOTWISE_SRC_IMAGE, four 32-bit integers: The first four dwords of its descriptor, which must be the same
     * in all lanes.
     * - SLOTWISE_SRC_COORDS, an integer scalar or vector: The coordinates that `dim` has.
     * - SLOTWISE_SRC_IMAGE_HIGH, optional, four 32-bit integers: The other four, unless it is a texel buffer.
     * - SLOTWISE_INDEX_DIM, SlotwiseAcoImageDim: The shape of the image.
     * - SLOTWISE_INDEX_ACCESS, SlotwiseAccess: How it is cached and ordered.
     */
    SLOTWISE_OP_IMAGE_STORE_AMD = 429,
    /**
     * An atomic operation on a texel.
     * - SLOTWISE_SRC_IMAGE, four 32-bit integers: The first four dwords of its descriptor, which must be the same
     * in all lanes.
     * - SLOTWISE_SRC_COORDS, an integer scalar or vector: The coordinates that `dim` has.
     * - SLOTWISE_SRC_IMAGE_HIGH, optional, four 32-bit integers: The other four, unless it is a texel buffer.
     * - SLOTWISE_SRC_DATA, optional, an integer or float scalar or vector: The operand.
     * - SLOTWISE_SRC_COMPARE, optional, a scalar: What compare-and-swap expects.
     * - SLOTWISE_INDEX_DIM, SlotwiseAcoImageDim: The shape of the image.
     * - SLOTWISE_INDEX_OP, SlotwiseAtomicOp: The operation.
     * - SLOTWISE_INDEX_SCOPE, SlotwiseScope: Who sees it as atomic.
     * - SLOTWISE_INDEX_ORDER, SlotwiseOrdering: The order that it imposes.
     * - Result: any type
     */
    SLOTWISE_OP_IMAGE_ATOMIC_AMD = 430,
    /**
     * Projects a direction onto a cube. It gives the face's t and s before they are divided, twice the major axis,
     * and the face's number.
     * - SLOTWISE_SRC_X, an f32: The direction along x.
     * - SLOTWISE_SRC_Y, an f32: Along y.
     * - SLOTWISE_SRC_Z, an f32: Along z.
     * - Result: an f32x4
     */
    SLOTWISE_OP_CUBE_AMD = 431,
    /**
     * The sine: ACO's `fsin_normalized_2_pi`.
     * - SLOTWISE_SRC_TURNS, a float: The angle, divided by 2π.
     * - Result: a float
     */
    SLOTWISE_OP_SIN_AMD = 432,
    /**
     * The cosine: ACO's `fcos_normalized_2_pi`.
     * - SLOTWISE_SRC_TURNS, a float: The angle, divided by 2π.
     * - Result: a float
     */
    SLOTWISE_OP_COS_AMD = 433,
    /**
     * Packs two channels of a colour: ACO's `pack_half_2x16_rtz_split`, `pack_unorm_2x16` and the like.
     * - SLOTWISE_SRC_LOW, a 32-bit integer: The bits of the first.
     * - SLOTWISE_SRC_HIGH, a 32-bit integer: The bits of the second.
     * - SLOTWISE_INDEX_PACKING, SlotwiseAcoPacking: What they become.
     * - Result: a 32-bit integer
     */
    SLOTWISE_OP_PACK_AMD = 434,
    /**
     * Reads an input.
     * - SLOTWISE_SRC_OFFSET, a 32-bit integer: Units past `base`.
     * - SLOTWISE_SRC_INDEX, optional, a 32-bit integer: Which vertex.
     * - SLOTWISE_SRC_BARYCENTRIC, optional, an f32x2: Where and how to interpolate.
     * - SLOTWISE_INDEX_BASE, u32: The driver location.
     * - SLOTWISE_INDEX_COMPONENT, u32: The first 32-bit component.
     * - SLOTWISE_INDEX_STRIDE, u32: The units of `offset` that make one slot.
     * - SLOTWISE_INDEX_IO, IoSemantics: Which input `base` stands for.
     * - Result: a scalar or vector
     */
    SLOTWISE_OP_LOAD_INPUT_LEGACY = 435,
    /**
     * Reads back an output.
     * - SLOTWISE_SRC_OFFSET, a 32-bit integer: Units past `base`.
     * - SLOTWISE_SRC_INDEX, optional, a 32-bit integer: Which vertex, primitive or view.
     * - SLOTWISE_INDEX_BASE, u32: The driver location.
     * - SLOTWISE_INDEX_COMPONENT, u32: The first 32-bit component.
     * - SLOTWISE_INDEX_STRIDE, u32: The units of `offset` that make one slot.
     * - SLOTWISE_INDEX_IO, IoSemantics: Which output `base` stands for.
     * - Result: a scalar or vector
     */
    SLOTWISE_OP_LOAD_OUTPUT_LEGACY = 436,
    /**
     * Writes an output.
     * - SLOTWISE_SRC_VALUE, a scalar or vector: What to write.
     * - SLOTWISE_SRC_OFFSET, a 32-bit integer: Units past `base`.
     * - SLOTWISE_SRC_INDEX, optional, a 32-bit integer: Which vertex, primitive or view.
     * - SLOTWISE_INDEX_BASE, u32: The driver location.
     * - SLOTWISE_INDEX_COMPONENT, u32: The first 32-bit component.
     * - SLOTWISE_INDEX_STRIDE, u32: The units of `offset` that make one slot.
     * - SLOTWISE_INDEX_IO, IoSemantics: Which output `base` stands for.
     */
    SLOTWISE_OP_STORE_OUTPUT_LEGACY = 437,
} SlotwiseOp;

/** The sources of intrinsics. */
typedef enum SlotwiseSrcName {
    SLOTWISE_SRC_A = 1,
    SLOTWISE_SRC_ADDRESS = 2,
    SLOTWISE_SRC_ALPHA = 3,
    SLOTWISE_SRC_ATTRIBUTE = 4,
    SLOTWISE_SRC_B = 5,
    SLOTWISE_SRC_BALLOT = 6,
    SLOTWISE_SRC_BANK = 7,
    SLOTWISE_SRC_BARYCENTRIC = 8,
    SLOTWISE_SRC_BIAS = 9,
    SLOTWISE_SRC_BITS = 10,
    SLOTWISE_SRC_BLOCK = 11,
    SLOTWISE_SRC_BUFFER = 12,
    SLOTWISE_SRC_BYTE_OFFSET = 13,
    SLOTWISE_SRC_C = 14,
    SLOTWISE_SRC_CHANNELS = 15,
    SLOTWISE_SRC_CODE = 16,
    SLOTWISE_SRC_COLOR = 17,
    SLOTWISE_SRC_COMPARE = 18,
    SLOTWISE_SRC_COMPONENT = 19,
    SLOTWISE_SRC_CONDITION = 20,
    SLOTWISE_SRC_COORD = 21,
    SLOTWISE_SRC_COORDS = 22,
    SLOTWISE_SRC_COUNT = 23,
    SLOTWISE_SRC_DATA = 24,
    SLOTWISE_SRC_DDX = 25,
    SLOTWISE_SRC_DDY = 26,
    SLOTWISE_SRC_DELTA = 27,
    SLOTWISE_SRC_DEPTH = 28,
    SLOTWISE_SRC_DESCRIPTOR = 29,
    SLOTWISE_SRC_DREF = 30,
    SLOTWISE_SRC_ELEMENT = 31,
    SLOTWISE_SRC_FIRST = 32,
    SLOTWISE_SRC_HANDLE = 33,
    SLOTWISE_SRC_HIGH = 34,
    SLOTWISE_SRC_I = 35,
    SLOTWISE_SRC_IMAGE = 36,
    SLOTWISE_SRC_IMAGE_HIGH = 37,
    SLOTWISE_SRC_INDEX = 38,
    SLOTWISE_SRC_INVERSE_W = 39,
    SLOTWISE_SRC_J = 40,
    SLOTWISE_SRC_LANE = 41,
    SLOTWISE_SRC_LAYER = 42,
    SLOTWISE_SRC_LOD = 43,
    SLOTWISE_SRC_LOW = 44,
    SLOTWISE_SRC_MASK = 45,
    SLOTWISE_SRC_MCS = 46,
    SLOTWISE_SRC_MIN_LOD = 47,
    SLOTWISE_SRC_OFFSET = 48,
    SLOTWISE_SRC_OFFSETS = 49,
    SLOTWISE_SRC_OPERAND = 50,
    SLOTWISE_SRC_PAYLOAD = 51,
    SLOTWISE_SRC_POINTER = 52,
    SLOTWISE_SRC_PREDICATE = 53,
    SLOTWISE_SRC_PRIMITIVE = 54,
    SLOTWISE_SRC_PRIMITIVES = 55,
    SLOTWISE_SRC_REFERENCE = 56,
    SLOTWISE_SRC_SAMPLE = 57,
    SLOTWISE_SRC_SAMPLE_MASK = 58,
    SLOTWISE_SRC_SAMPLER = 59,
    SLOTWISE_SRC_SCALAR_OFFSET = 60,
    SLOTWISE_SRC_SECOND = 61,
    SLOTWISE_SRC_SOURCE = 62,
    SLOTWISE_SRC_START = 63,
    SLOTWISE_SRC_STENCIL = 64,
    SLOTWISE_SRC_SUM = 65,
    SLOTWISE_SRC_SURFACE = 66,
    SLOTWISE_SRC_TABLE = 67,
    SLOTWISE_SRC_TARGET = 68,
    SLOTWISE_SRC_TEXTURE = 69,
    SLOTWISE_SRC_TURNS = 70,
    SLOTWISE_SRC_UPPER = 71,
    SLOTWISE_SRC_VALUE = 72,
    SLOTWISE_SRC_VECTOR_OFFSET = 73,
    SLOTWISE_SRC_VERTEX = 74,
    SLOTWISE_SRC_VERTICES = 75,
    SLOTWISE_SRC_VIEW = 76,
    SLOTWISE_SRC_X = 77,
    SLOTWISE_SRC_Y = 78,
    SLOTWISE_SRC_Z = 79,
} SlotwiseSrcName;

/** The constant indices of intrinsics. */
typedef enum SlotwiseIndexName {
    SLOTWISE_INDEX_ACCESS = 1,
    SLOTWISE_INDEX_ALIGN = 2,
    SLOTWISE_INDEX_AREA = 3,
    SLOTWISE_INDEX_ARRAYED = 4,
    SLOTWISE_INDEX_AXIS = 5,
    SLOTWISE_INDEX_BANK_HANDLE = 6,
    SLOTWISE_INDEX_BASE = 7,
    SLOTWISE_INDEX_BINDING = 8,
    SLOTWISE_INDEX_BLOCK = 9,
    SLOTWISE_INDEX_CHANNEL = 10,
    SLOTWISE_INDEX_CHANNELS = 11,
    SLOTWISE_INDEX_CLUSTER = 12,
    SLOTWISE_INDEX_COMPONENT = 13,
    SLOTWISE_INDEX_COUNT = 14,
    SLOTWISE_INDEX_DETAIL = 15,
    SLOTWISE_INDEX_DIM = 16,
    SLOTWISE_INDEX_DIRECTION = 17,
    SLOTWISE_INDEX_DIVERGENT = 18,
    SLOTWISE_INDEX_EXECUTION = 19,
    SLOTWISE_INDEX_FIELD = 20,
    SLOTWISE_INDEX_FIRST = 21,
    SLOTWISE_INDEX_FLAGS = 22,
    SLOTWISE_INDEX_FORMAT = 23,
    SLOTWISE_INDEX_FREQUENCY = 24,
    SLOTWISE_INDEX_GATHER = 25,
    SLOTWISE_INDEX_HEAP = 26,
    SLOTWISE_INDEX_INDEX = 27,
    SLOTWISE_INDEX_IO = 28,
    SLOTWISE_INDEX_KIND = 29,
    SLOTWISE_INDEX_LOCATION = 30,
    SLOTWISE_INDEX_LOD = 31,
    SLOTWISE_INDEX_MASK = 32,
    SLOTWISE_INDEX_MEMORY = 33,
    SLOTWISE_INDEX_MESSAGE = 34,
    SLOTWISE_INDEX_MODE = 35,
    SLOTWISE_INDEX_NON_UNIFORM = 36,
    SLOTWISE_INDEX_NUMBER = 37,
    SLOTWISE_INDEX_NUMERIC = 38,
    SLOTWISE_INDEX_OP = 39,
    SLOTWISE_INDEX_OPTIONS = 40,
    SLOTWISE_INDEX_ORDER = 41,
    SLOTWISE_INDEX_PACKING = 42,
    SLOTWISE_INDEX_PART = 43,
    SLOTWISE_INDEX_PLACE = 44,
    SLOTWISE_INDEX_PLANE = 45,
    SLOTWISE_INDEX_RANGE = 46,
    SLOTWISE_INDEX_RANGE_BASE = 47,
    SLOTWISE_INDEX_REGISTER = 48,
    SLOTWISE_INDEX_RESIDENCY = 49,
    SLOTWISE_INDEX_SATURATE = 50,
    SLOTWISE_INDEX_SCAN = 51,
    SLOTWISE_INDEX_SCOPE = 52,
    SLOTWISE_INDEX_SET = 53,
    SLOTWISE_INDEX_SHIFT = 54,
    SLOTWISE_INDEX_SIGNED = 55,
    SLOTWISE_INDEX_SOURCE_ACCESS = 56,
    SLOTWISE_INDEX_STREAM = 57,
    SLOTWISE_INDEX_STRIDE = 58,
    SLOTWISE_INDEX_TARGET = 59,
    SLOTWISE_INDEX_THIRD = 60,
    SLOTWISE_INDEX_UNEQUAL_ORDER = 61,
    SLOTWISE_INDEX_UNIFORM = 62,
    SLOTWISE_INDEX_VERTEX = 63,
    SLOTWISE_INDEX_WHICH = 64,
} SlotwiseIndexName;

/** A value is one of these. */
typedef enum SlotwiseAcoChannels {
    SLOTWISE_ACO_CHANNELS_R8 = 1,
    SLOTWISE_ACO_CHANNELS_R8G8 = 2,
    SLOTWISE_ACO_CHANNELS_R8G8B8 = 3,
    SLOTWISE_ACO_CHANNELS_R8G8B8A8 = 4,
    SLOTWISE_ACO_CHANNELS_B8G8R8A8 = 5,
    SLOTWISE_ACO_CHANNELS_R16 = 6,
    SLOTWISE_ACO_CHANNELS_R16G16 = 7,
    SLOTWISE_ACO_CHANNELS_R16G16B16 = 8,
    SLOTWISE_ACO_CHANNELS_R16G16B16A16 = 9,
    SLOTWISE_ACO_CHANNELS_R32 = 10,
    SLOTWISE_ACO_CHANNELS_R32G32 = 11,
    SLOTWISE_ACO_CHANNELS_R32G32B32 = 12,
    SLOTWISE_ACO_CHANNELS_R32G32B32A32 = 13,
    SLOTWISE_ACO_CHANNELS_A2B10G10R10 = 14,
    SLOTWISE_ACO_CHANNELS_A2R10G10B10 = 15,
    SLOTWISE_ACO_CHANNELS_B10G11R11 = 16,
} SlotwiseAcoChannels;

/** A value has any of these bits. */
typedef enum SlotwiseAcoExportFlags {
    SLOTWISE_ACO_EXPORT_FLAGS_COMPRESSED = 1 << 0,
    SLOTWISE_ACO_EXPORT_FLAGS_DONE = 1 << 1,
    SLOTWISE_ACO_EXPORT_FLAGS_VALID_MASK = 1 << 2,
} SlotwiseAcoExportFlags;

/** A value is one of these. */
typedef enum SlotwiseAcoImageDim {
    SLOTWISE_ACO_IMAGE_DIM_D1 = 1,
    SLOTWISE_ACO_IMAGE_DIM_D2 = 2,
    SLOTWISE_ACO_IMAGE_DIM_D3 = 3,
    SLOTWISE_ACO_IMAGE_DIM_CUBE = 4,
    SLOTWISE_ACO_IMAGE_DIM_D1_ARRAY = 5,
    SLOTWISE_ACO_IMAGE_DIM_D2_ARRAY = 6,
    SLOTWISE_ACO_IMAGE_DIM_D2_MSAA = 7,
    SLOTWISE_ACO_IMAGE_DIM_D2_MSAA_ARRAY = 8,
    SLOTWISE_ACO_IMAGE_DIM_BUFFER = 9,
} SlotwiseAcoImageDim;

/** A value is one of these. */
typedef enum SlotwiseAcoNumeric {
    SLOTWISE_ACO_NUMERIC_UNORM = 1,
    SLOTWISE_ACO_NUMERIC_SNORM = 2,
    SLOTWISE_ACO_NUMERIC_USCALED = 3,
    SLOTWISE_ACO_NUMERIC_SSCALED = 4,
    SLOTWISE_ACO_NUMERIC_UINT = 5,
    SLOTWISE_ACO_NUMERIC_SINT = 6,
    SLOTWISE_ACO_NUMERIC_FLOAT = 7,
} SlotwiseAcoNumeric;

/** A value is one of these. */
typedef enum SlotwiseAcoPacking {
    SLOTWISE_ACO_PACKING_FP16 = 1,
    SLOTWISE_ACO_PACKING_UNORM16 = 2,
    SLOTWISE_ACO_PACKING_SNORM16 = 3,
    SLOTWISE_ACO_PACKING_UINT16 = 4,
    SLOTWISE_ACO_PACKING_SINT16 = 5,
} SlotwiseAcoPacking;

/** A value is one of these. */
typedef enum SlotwiseBrwDriverField {
    SLOTWISE_BRW_DRIVER_FIELD_SURFACE_OFFSET = 1,
    SLOTWISE_BRW_DRIVER_FIELD_SAMPLER_OFFSET = 2,
    SLOTWISE_BRW_DRIVER_FIELD_DYNAMIC_OFFSET = 3,
    SLOTWISE_BRW_DRIVER_FIELD_BUFFER_SIZE = 4,
    SLOTWISE_BRW_DRIVER_FIELD_BASE_WORKGROUP = 5,
    SLOTWISE_BRW_DRIVER_FIELD_NUM_WORKGROUPS = 6,
    SLOTWISE_BRW_DRIVER_FIELD_DRAW_INDEX = 7,
    SLOTWISE_BRW_DRIVER_FIELD_PROVOKING_VERTEX = 8,
} SlotwiseBrwDriverField;

/** A value is one of these. */
typedef enum SlotwiseBrwHeap {
    SLOTWISE_BRW_HEAP_SURFACE = 1,
    SLOTWISE_BRW_HEAP_SAMPLER = 2,
    SLOTWISE_BRW_HEAP_INTERNAL = 3,
} SlotwiseBrwHeap;

/** A value is one of these. */
typedef enum SlotwiseBrwImageParam {
    SLOTWISE_BRW_IMAGE_PARAM_OFFSET = 1,
    SLOTWISE_BRW_IMAGE_PARAM_SIZE = 2,
    SLOTWISE_BRW_IMAGE_PARAM_STRIDE = 3,
    SLOTWISE_BRW_IMAGE_PARAM_TILING = 4,
    SLOTWISE_BRW_IMAGE_PARAM_SWIZZLING = 5,
} SlotwiseBrwImageParam;

/** A value is one of these. */
typedef enum SlotwiseBrwRelocation {
    SLOTWISE_BRW_RELOCATION_CONSTANT_DATA_LOW = 1,
    SLOTWISE_BRW_RELOCATION_CONSTANT_DATA_HIGH = 2,
    SLOTWISE_BRW_RELOCATION_HEAP_VIEW = 3,
} SlotwiseBrwRelocation;

/** A value is one of these. */
typedef enum SlotwiseBrwSamplerMessage {
    SLOTWISE_BRW_SAMPLER_MESSAGE_SAMPLE = 1,
    SLOTWISE_BRW_SAMPLER_MESSAGE_SAMPLE_B = 2,
    SLOTWISE_BRW_SAMPLER_MESSAGE_SAMPLE_C = 3,
    SLOTWISE_BRW_SAMPLER_MESSAGE_SAMPLE_B_C = 4,
    SLOTWISE_BRW_SAMPLER_MESSAGE_LOD = 5,
    SLOTWISE_BRW_SAMPLER_MESSAGE_SAMPLE_L = 6,
    SLOTWISE_BRW_SAMPLER_MESSAGE_SAMPLE_L_C = 7,
    SLOTWISE_BRW_SAMPLER_MESSAGE_SAMPLE_LZ = 8,
    SLOTWISE_BRW_SAMPLER_MESSAGE_SAMPLE_C_LZ = 9,
    SLOTWISE_BRW_SAMPLER_MESSAGE_SAMPLE_D = 10,
    SLOTWISE_BRW_SAMPLER_MESSAGE_SAMPLE_D_C = 11,
    SLOTWISE_BRW_SAMPLER_MESSAGE_GATHER4 = 12,
    SLOTWISE_BRW_SAMPLER_MESSAGE_GATHER4_C = 13,
    SLOTWISE_BRW_SAMPLER_MESSAGE_LD = 14,
    SLOTWISE_BRW_SAMPLER_MESSAGE_LD_LZ = 15,
    SLOTWISE_BRW_SAMPLER_MESSAGE_LD_MCS = 16,
    SLOTWISE_BRW_SAMPLER_MESSAGE_LD2DMS_W = 17,
    SLOTWISE_BRW_SAMPLER_MESSAGE_RESINFO = 18,
    SLOTWISE_BRW_SAMPLER_MESSAGE_SAMPLEINFO = 19,
} SlotwiseBrwSamplerMessage;

/** A value is one of these. */
typedef enum SlotwiseBrwTessConfig {
    SLOTWISE_BRW_TESS_CONFIG_PATCH_SLOTS = 1,
    SLOTWISE_BRW_TESS_CONFIG_VERTEX_SLOTS = 2,
    SLOTWISE_BRW_TESS_CONFIG_BUILT_IN_SLOT = 3,
    SLOTWISE_BRW_TESS_CONFIG_INPUT_VERTICES = 4,
    SLOTWISE_BRW_TESS_CONFIG_OUTPUT_VERTICES = 5,
} SlotwiseBrwTessConfig;

/** A value is one of these. */
typedef enum SlotwiseIr3StrideDim {
    SLOTWISE_IR3_STRIDE_DIM_PIXEL = 1,
    SLOTWISE_IR3_STRIDE_DIM_Y = 2,
    SLOTWISE_IR3_STRIDE_DIM_Z = 3,
} SlotwiseIr3StrideDim;

/** A value has any of these bits. */
typedef enum SlotwiseNakAttributeFlags {
    SLOTWISE_NAK_ATTRIBUTE_FLAGS_OUTPUT = 1 << 0,
    SLOTWISE_NAK_ATTRIBUTE_FLAGS_PATCH = 1 << 1,
    SLOTWISE_NAK_ATTRIBUTE_FLAGS_PHYS = 1 << 2,
} SlotwiseNakAttributeFlags;

/** A value is one of these. */
typedef enum SlotwiseNakIpaFrequency {
    SLOTWISE_NAK_IPA_FREQUENCY_PASS = 1,
    SLOTWISE_NAK_IPA_FREQUENCY_CONSTANT = 2,
} SlotwiseNakIpaFrequency;

/** A value is one of these. */
typedef enum SlotwiseNakIpaMode {
    SLOTWISE_NAK_IPA_MODE_CONSTANT = 1,
    SLOTWISE_NAK_IPA_MODE_PERSPECTIVE = 2,
    SLOTWISE_NAK_IPA_MODE_SCREEN_LINEAR = 3,
} SlotwiseNakIpaMode;

/** A value is one of these. */
typedef enum SlotwiseNakIpaPlace {
    SLOTWISE_NAK_IPA_PLACE_DEFAULT = 1,
    SLOTWISE_NAK_IPA_PLACE_CENTROID = 2,
    SLOTWISE_NAK_IPA_PLACE_OFFSET = 3,
} SlotwiseNakIpaPlace;

/** A value is one of these. */
typedef enum SlotwiseNakIsbeArea {
    SLOTWISE_NAK_ISBE_AREA_MAP = 1,
    SLOTWISE_NAK_ISBE_AREA_ATTR = 2,
} SlotwiseNakIsbeArea;

/** A value has any of these bits. */
typedef enum SlotwiseNakIsbeFlags {
    SLOTWISE_NAK_ISBE_FLAGS_OUTPUT = 1 << 0,
    SLOTWISE_NAK_ISBE_FLAGS_SKEW = 1 << 1,
    SLOTWISE_NAK_ISBE_FLAGS_PER_PRIMITIVE = 1 << 2,
} SlotwiseNakIsbeFlags;

/** A value is one of these. */
typedef enum SlotwiseNakLodMode {
    SLOTWISE_NAK_LOD_MODE_AUTO = 1,
    SLOTWISE_NAK_LOD_MODE_ZERO = 2,
    SLOTWISE_NAK_LOD_MODE_BIAS = 3,
    SLOTWISE_NAK_LOD_MODE_LOD = 4,
} SlotwiseNakLodMode;

/** A value is one of these. */
typedef enum SlotwiseNakTexOp {
    SLOTWISE_NAK_TEX_OP_SAMPLE = 1,
    SLOTWISE_NAK_TEX_OP_GRADIENTS = 2,
    SLOTWISE_NAK_TEX_OP_FETCH = 3,
    SLOTWISE_NAK_TEX_OP_GATHER = 4,
    SLOTWISE_NAK_TEX_OP_QUERY_LOD = 5,
    SLOTWISE_NAK_TEX_OP_DIMENSION = 6,
    SLOTWISE_NAK_TEX_OP_TEXTURE_TYPE = 7,
    SLOTWISE_NAK_TEX_OP_SAMPLE_POSITION = 8,
} SlotwiseNakTexOp;

/** A value has any of these bits. */
typedef enum SlotwiseNakTexOptions {
    SLOTWISE_NAK_TEX_OPTIONS_ARRAY = 1 << 0,
    SLOTWISE_NAK_TEX_OPTIONS_CLAMP = 1 << 1,
    SLOTWISE_NAK_TEX_OPTIONS_OFFSET = 1 << 2,
    SLOTWISE_NAK_TEX_OPTIONS_TEXEL_OFFSETS = 1 << 3,
    SLOTWISE_NAK_TEX_OPTIONS_COMPARE = 1 << 4,
    SLOTWISE_NAK_TEX_OPTIONS_MULTISAMPLE = 1 << 5,
    SLOTWISE_NAK_TEX_OPTIONS_SPARSE = 1 << 6,
    SLOTWISE_NAK_TEX_OPTIONS_BANK = 1 << 7,
    SLOTWISE_NAK_TEX_OPTIONS_SCALAR = 1 << 8,
} SlotwiseNakTexOptions;

/** A value has any of these bits. */
typedef enum SlotwiseAccess {
    SLOTWISE_ACCESS_VOLATILE = 1 << 0,
    SLOTWISE_ACCESS_NON_TEMPORAL = 1 << 1,
    SLOTWISE_ACCESS_NON_PRIVATE = 1 << 2,
    SLOTWISE_ACCESS_MAKE_AVAILABLE = 1 << 3,
    SLOTWISE_ACCESS_MAKE_VISIBLE = 1 << 4,
    SLOTWISE_ACCESS_DECLARED_VOLATILE = 1 << 5,
    SLOTWISE_ACCESS_COHERENT = 1 << 6,
    SLOTWISE_ACCESS_ALIASED = 1 << 7,
    SLOTWISE_ACCESS_RESTRICT = 1 << 8,
    SLOTWISE_ACCESS_READ_ONLY = 1 << 9,
} SlotwiseAccess;

/** A value is one of these. */
typedef enum SlotwiseAtomicOp {
    SLOTWISE_ATOMIC_OP_LOAD = 1,
    SLOTWISE_ATOMIC_OP_STORE = 2,
    SLOTWISE_ATOMIC_OP_EXCHANGE = 3,
    SLOTWISE_ATOMIC_OP_COMPARE_SWAP = 4,
    SLOTWISE_ATOMIC_OP_INCREMENT = 5,
    SLOTWISE_ATOMIC_OP_DECREMENT = 6,
    SLOTWISE_ATOMIC_OP_ADD = 7,
    SLOTWISE_ATOMIC_OP_SUB = 8,
    SLOTWISE_ATOMIC_OP_SMIN = 9,
    SLOTWISE_ATOMIC_OP_UMIN = 10,
    SLOTWISE_ATOMIC_OP_SMAX = 11,
    SLOTWISE_ATOMIC_OP_UMAX = 12,
    SLOTWISE_ATOMIC_OP_AND = 13,
    SLOTWISE_ATOMIC_OP_OR = 14,
    SLOTWISE_ATOMIC_OP_XOR = 15,
    SLOTWISE_ATOMIC_OP_FADD = 16,
    SLOTWISE_ATOMIC_OP_FMIN = 17,
    SLOTWISE_ATOMIC_OP_FMAX = 18,
} SlotwiseAtomicOp;

/** A value is one of these. */
typedef enum SlotwiseAxis {
    SLOTWISE_AXIS_X = 1,
    SLOTWISE_AXIS_Y = 2,
    SLOTWISE_AXIS_WIDTH = 3,
} SlotwiseAxis;

/** A value is one of these. */
typedef enum SlotwiseBlendPart {
    SLOTWISE_BLEND_PART_R = 1,
    SLOTWISE_BLEND_PART_G = 2,
    SLOTWISE_BLEND_PART_B = 3,
    SLOTWISE_BLEND_PART_A = 4,
    SLOTWISE_BLEND_PART_RGBA8 = 5,
    SLOTWISE_BLEND_PART_AAAA8 = 6,
} SlotwiseBlendPart;

/** A value is one of these. */
typedef enum SlotwiseBufferKind {
    SLOTWISE_BUFFER_KIND_UNIFORM = 1,
    SLOTWISE_BUFFER_KIND_STORAGE = 2,
} SlotwiseBufferKind;

/** A value is one of these, or any other number that SPIR-V has for it. */
typedef enum SlotwiseBuiltIn {
    SLOTWISE_BUILT_IN_POSITION = 0,
    SLOTWISE_BUILT_IN_POINT_SIZE = 1,
    SLOTWISE_BUILT_IN_CLIP_DISTANCE = 3,
    SLOTWISE_BUILT_IN_CULL_DISTANCE = 4,
    SLOTWISE_BUILT_IN_VERTEX_ID = 5,
    SLOTWISE_BUILT_IN_INSTANCE_ID = 6,
    SLOTWISE_BUILT_IN_PRIMITIVE_ID = 7,
    SLOTWISE_BUILT_IN_INVOCATION_ID = 8,
    SLOTWISE_BUILT_IN_LAYER = 9,
    SLOTWISE_BUILT_IN_VIEWPORT_INDEX = 10,
    SLOTWISE_BUILT_IN_TESS_LEVEL_OUTER = 11,
    SLOTWISE_BUILT_IN_TESS_LEVEL_INNER = 12,
    SLOTWISE_BUILT_IN_TESS_COORD = 13,
    SLOTWISE_BUILT_IN_PATCH_VERTICES = 14,
    SLOTWISE_BUILT_IN_FRAG_COORD = 15,
    SLOTWISE_BUILT_IN_POINT_COORD = 16,
    SLOTWISE_BUILT_IN_FRONT_FACING = 17,
    SLOTWISE_BUILT_IN_SAMPLE_ID = 18,
    SLOTWISE_BUILT_IN_SAMPLE_POSITION = 19,
    SLOTWISE_BUILT_IN_SAMPLE_MASK = 20,
    SLOTWISE_BUILT_IN_FRAG_DEPTH = 22,
    SLOTWISE_BUILT_IN_HELPER_INVOCATION = 23,
    SLOTWISE_BUILT_IN_NUM_WORKGROUPS = 24,
    SLOTWISE_BUILT_IN_WORKGROUP_SIZE = 25,
    SLOTWISE_BUILT_IN_WORKGROUP_ID = 26,
    SLOTWISE_BUILT_IN_LOCAL_INVOCATION_ID = 27,
    SLOTWISE_BUILT_IN_GLOBAL_INVOCATION_ID = 28,
    SLOTWISE_BUILT_IN_LOCAL_INVOCATION_INDEX = 29,
    SLOTWISE_BUILT_IN_SUBGROUP_SIZE = 36,
    SLOTWISE_BUILT_IN_NUM_SUBGROUPS = 38,
    SLOTWISE_BUILT_IN_SUBGROUP_ID = 40,
    SLOTWISE_BUILT_IN_SUBGROUP_INVOCATION = 41,
    SLOTWISE_BUILT_IN_VERTEX_INDEX = 42,
    SLOTWISE_BUILT_IN_INSTANCE_INDEX = 43,
    SLOTWISE_BUILT_IN_SUBGROUP_EQ_MASK = 4416,
    SLOTWISE_BUILT_IN_SUBGROUP_GE_MASK = 4417,
    SLOTWISE_BUILT_IN_SUBGROUP_GT_MASK = 4418,
    SLOTWISE_BUILT_IN_SUBGROUP_LE_MASK = 4419,
    SLOTWISE_BUILT_IN_SUBGROUP_LT_MASK = 4420,
    SLOTWISE_BUILT_IN_BASE_VERTEX = 4424,
    SLOTWISE_BUILT_IN_BASE_INSTANCE = 4425,
    SLOTWISE_BUILT_IN_DRAW_INDEX = 4426,
    SLOTWISE_BUILT_IN_PRIMITIVE_SHADING_RATE = 4432,
    SLOTWISE_BUILT_IN_DEVICE_INDEX = 4438,
    SLOTWISE_BUILT_IN_VIEW_INDEX = 4440,
    SLOTWISE_BUILT_IN_SHADING_RATE = 4444,
    SLOTWISE_BUILT_IN_FRAG_STENCIL_REF = 5014,
    SLOTWISE_BUILT_IN_FULLY_COVERED = 5264,
    SLOTWISE_BUILT_IN_BARY_COORD = 5286,
    SLOTWISE_BUILT_IN_BARY_COORD_NO_PERSPECTIVE = 5287,
    SLOTWISE_BUILT_IN_FRAG_SIZE = 5292,
    SLOTWISE_BUILT_IN_FRAG_INVOCATION_COUNT = 5293,
    SLOTWISE_BUILT_IN_PRIMITIVE_POINT_INDICES = 5294,
    SLOTWISE_BUILT_IN_PRIMITIVE_LINE_INDICES = 5295,
    SLOTWISE_BUILT_IN_PRIMITIVE_TRIANGLE_INDICES = 5296,
    SLOTWISE_BUILT_IN_CULL_PRIMITIVE = 5299,
    SLOTWISE_BUILT_IN_LAUNCH_ID = 5319,
    SLOTWISE_BUILT_IN_LAUNCH_SIZE = 5320,
    SLOTWISE_BUILT_IN_RAY_TMAX = 5326,
} SlotwiseBuiltIn;

/** A value is one of these. */
typedef enum SlotwiseDescriptorPart {
    SLOTWISE_DESCRIPTOR_PART_IMAGE = 1,
    SLOTWISE_DESCRIPTOR_PART_SAMPLER = 2,
} SlotwiseDescriptorPart;

/** A value is one of these. */
typedef enum SlotwiseDetail {
    SLOTWISE_DETAIL_ANY = 1,
    SLOTWISE_DETAIL_FINE = 2,
    SLOTWISE_DETAIL_COARSE = 3,
} SlotwiseDetail;

/** A value is one of these. */
typedef enum SlotwiseDim {
    SLOTWISE_DIM_1D = 1,
    SLOTWISE_DIM_2D = 2,
    SLOTWISE_DIM_3D = 3,
    SLOTWISE_DIM_CUBE = 4,
    SLOTWISE_DIM_RECT = 5,
    SLOTWISE_DIM_BUFFER = 6,
    SLOTWISE_DIM_SUBPASS = 7,
} SlotwiseDim;

/** A value is one of these. */
typedef enum SlotwiseDiscardKind {
    SLOTWISE_DISCARD_KIND_KILL = 1,
    SLOTWISE_DISCARD_KIND_TERMINATE = 2,
} SlotwiseDiscardKind;

/** A value is one of these. */
typedef enum SlotwiseDotPacking {
    SLOTWISE_DOT_PACKING_U8 = 1,
    SLOTWISE_DOT_PACKING_S8 = 2,
    SLOTWISE_DOT_PACKING_S8_U8 = 3,
    SLOTWISE_DOT_PACKING_U16 = 4,
    SLOTWISE_DOT_PACKING_S16 = 5,
} SlotwiseDotPacking;

/** A value has any of these bits. */
typedef enum SlotwiseFlags {
    SLOTWISE_FLAGS_EXACT = 1 << 0,
    SLOTWISE_FLAGS_RELAXED = 1 << 1,
    SLOTWISE_FLAGS_NON_UNIFORM = 1 << 2,
    SLOTWISE_FLAGS_NO_SIGNED_WRAP = 1 << 3,
    SLOTWISE_FLAGS_NO_UNSIGNED_WRAP = 1 << 4,
    SLOTWISE_FLAGS_OWN_FLOAT_MODE = 1 << 5,
    SLOTWISE_FLAGS_KEEP_NAN = 1 << 6,
    SLOTWISE_FLAGS_KEEP_INF = 1 << 7,
    SLOTWISE_FLAGS_KEEP_SIGNED_ZERO = 1 << 8,
    SLOTWISE_FLAGS_NO_RECIPROCAL = 1 << 9,
    SLOTWISE_FLAGS_NO_CONTRACT = 1 << 10,
    SLOTWISE_FLAGS_NO_REASSOCIATE = 1 << 11,
    SLOTWISE_FLAGS_NO_TRANSFORM = 1 << 12,
    SLOTWISE_FLAGS_UNROLL = 1 << 13,
    SLOTWISE_FLAGS_DONT_UNROLL = 1 << 14,
    SLOTWISE_FLAGS_FLATTEN = 1 << 15,
    SLOTWISE_FLAGS_DONT_FLATTEN = 1 << 16,
    SLOTWISE_FLAGS_ALIASED_POINTER = 1 << 17,
    SLOTWISE_FLAGS_RESTRICT_POINTER = 1 << 18,
    SLOTWISE_FLAGS_UNIFORM = 1 << 19,
    SLOTWISE_FLAGS_INVARIANT = 1 << 20,
} SlotwiseFlags;

/** A value is one of these, or any other number that SPIR-V has for it. */
typedef enum SlotwiseImageFormat {
    SLOTWISE_IMAGE_FORMAT_UNKNOWN = 0,
    SLOTWISE_IMAGE_FORMAT_RGBA32F = 1,
    SLOTWISE_IMAGE_FORMAT_RGBA16F = 2,
    SLOTWISE_IMAGE_FORMAT_R32F = 3,
    SLOTWISE_IMAGE_FORMAT_RGBA8 = 4,
    SLOTWISE_IMAGE_FORMAT_RGBA8_SNORM = 5,
    SLOTWISE_IMAGE_FORMAT_RG32F = 6,
    SLOTWISE_IMAGE_FORMAT_RG16F = 7,
    SLOTWISE_IMAGE_FORMAT_R11F_G11F_B10F = 8,
    SLOTWISE_IMAGE_FORMAT_R16F = 9,
    SLOTWISE_IMAGE_FORMAT_RGBA16 = 10,
    SLOTWISE_IMAGE_FORMAT_RGB10_A2 = 11,
    SLOTWISE_IMAGE_FORMAT_RG16 = 12,
    SLOTWISE_IMAGE_FORMAT_RG8 = 13,
    SLOTWISE_IMAGE_FORMAT_R16 = 14,
    SLOTWISE_IMAGE_FORMAT_R8 = 15,
    SLOTWISE_IMAGE_FORMAT_RGBA16_SNORM = 16,
    SLOTWISE_IMAGE_FORMAT_RG16_SNORM = 17,
    SLOTWISE_IMAGE_FORMAT_RG8_SNORM = 18,
    SLOTWISE_IMAGE_FORMAT_R16_SNORM = 19,
    SLOTWISE_IMAGE_FORMAT_R8_SNORM = 20,
    SLOTWISE_IMAGE_FORMAT_RGBA32I = 21,
    SLOTWISE_IMAGE_FORMAT_RGBA16I = 22,
    SLOTWISE_IMAGE_FORMAT_RGBA8I = 23,
    SLOTWISE_IMAGE_FORMAT_R32I = 24,
    SLOTWISE_IMAGE_FORMAT_RG32I = 25,
    SLOTWISE_IMAGE_FORMAT_RG16I = 26,
    SLOTWISE_IMAGE_FORMAT_RG8I = 27,
    SLOTWISE_IMAGE_FORMAT_R16I = 28,
    SLOTWISE_IMAGE_FORMAT_R8I = 29,
    SLOTWISE_IMAGE_FORMAT_RGBA32UI = 30,
    SLOTWISE_IMAGE_FORMAT_RGBA16UI = 31,
    SLOTWISE_IMAGE_FORMAT_RGBA8UI = 32,
    SLOTWISE_IMAGE_FORMAT_R32UI = 33,
    SLOTWISE_IMAGE_FORMAT_RGB10_A2UI = 34,
    SLOTWISE_IMAGE_FORMAT_RG32UI = 35,
    SLOTWISE_IMAGE_FORMAT_RG16UI = 36,
    SLOTWISE_IMAGE_FORMAT_RG8UI = 37,
    SLOTWISE_IMAGE_FORMAT_R16UI = 38,
    SLOTWISE_IMAGE_FORMAT_R8UI = 39,
    SLOTWISE_IMAGE_FORMAT_R64UI = 40,
    SLOTWISE_IMAGE_FORMAT_R64I = 41,
} SlotwiseImageFormat;

/** A value is one of these. */
typedef enum SlotwiseInterpolation {
    SLOTWISE_INTERPOLATION_PERSPECTIVE = 1,
    SLOTWISE_INTERPOLATION_LINEAR = 2,
} SlotwiseInterpolation;

/** A value has any of these bits. */
typedef enum SlotwiseIoFlags {
    SLOTWISE_IO_FLAGS_DUAL_SOURCE = 1 << 0,
    SLOTWISE_IO_FLAGS_FB_FETCH = 1 << 1,
    SLOTWISE_IO_FLAGS_MEDIUM_PRECISION = 1 << 2,
    SLOTWISE_IO_FLAGS_PER_VIEW = 1 << 3,
    SLOTWISE_IO_FLAGS_PER_PRIMITIVE = 1 << 4,
    SLOTWISE_IO_FLAGS_HIGH_16_BITS = 1 << 5,
    SLOTWISE_IO_FLAGS_HIGH_HALF = 1 << 6,
    SLOTWISE_IO_FLAGS_INVARIANT = 1 << 7,
    SLOTWISE_IO_FLAGS_NO_VARYING = 1 << 8,
    SLOTWISE_IO_FLAGS_NO_SYSTEM_VALUE = 1 << 9,
    SLOTWISE_IO_FLAGS_NO_SIGNED_ZERO = 1 << 10,
} SlotwiseIoFlags;

/** A value has any of these bits. */
typedef enum SlotwiseLeftToDriver {
    SLOTWISE_LEFT_TO_DRIVER_RAY_QUERIES = 1 << 0,
    SLOTWISE_LEFT_TO_DRIVER_COOPERATIVE_MATRICES = 1 << 1,
    SLOTWISE_LEFT_TO_DRIVER_DEBUG_PRINTF = 1 << 2,
} SlotwiseLeftToDriver;

/** A value has any of these bits. */
typedef enum SlotwiseOrdering {
    SLOTWISE_ORDERING_ACQUIRE = 1 << 0,
    SLOTWISE_ORDERING_RELEASE = 1 << 1,
    SLOTWISE_ORDERING_ACQUIRE_RELEASE = 1 << 2,
    SLOTWISE_ORDERING_SEQUENTIAL = 1 << 3,
    SLOTWISE_ORDERING_BUFFER = 1 << 4,
    SLOTWISE_ORDERING_SUBGROUP = 1 << 5,
    SLOTWISE_ORDERING_SHARED = 1 << 6,
    SLOTWISE_ORDERING_CROSS_WORKGROUP = 1 << 7,
    SLOTWISE_ORDERING_ATOMIC_COUNTER = 1 << 8,
    SLOTWISE_ORDERING_IMAGE = 1 << 9,
    SLOTWISE_ORDERING_OUTPUT = 1 << 10,
    SLOTWISE_ORDERING_MAKE_AVAILABLE = 1 << 11,
    SLOTWISE_ORDERING_MAKE_VISIBLE = 1 << 12,
    SLOTWISE_ORDERING_VOLATILE = 1 << 13,
} SlotwiseOrdering;

/** A value is one of these. */
typedef enum SlotwiseQuadDirection {
    SLOTWISE_QUAD_DIRECTION_HORIZONTAL = 1,
    SLOTWISE_QUAD_DIRECTION_VERTICAL = 2,
    SLOTWISE_QUAD_DIRECTION_DIAGONAL = 3,
} SlotwiseQuadDirection;

/** A value is one of these. */
typedef enum SlotwiseReduceOp {
    SLOTWISE_REDUCE_OP_IADD = 1,
    SLOTWISE_REDUCE_OP_FADD = 2,
    SLOTWISE_REDUCE_OP_IMUL = 3,
    SLOTWISE_REDUCE_OP_FMUL = 4,
    SLOTWISE_REDUCE_OP_SMIN = 5,
    SLOTWISE_REDUCE_OP_UMIN = 6,
    SLOTWISE_REDUCE_OP_FMIN = 7,
    SLOTWISE_REDUCE_OP_SMAX = 8,
    SLOTWISE_REDUCE_OP_UMAX = 9,
    SLOTWISE_REDUCE_OP_FMAX = 10,
    SLOTWISE_REDUCE_OP_AND = 11,
    SLOTWISE_REDUCE_OP_OR = 12,
    SLOTWISE_REDUCE_OP_XOR = 13,
} SlotwiseReduceOp;

/** A value is one of these. */
typedef enum SlotwiseSampling {
    SLOTWISE_SAMPLING_PIXEL = 1,
    SLOTWISE_SAMPLING_CENTROID = 2,
    SLOTWISE_SAMPLING_SAMPLE = 3,
} SlotwiseSampling;

/** A value is one of these. */
typedef enum SlotwiseScalar {
    SLOTWISE_SCALAR_BOOL = 1,
    SLOTWISE_SCALAR_U8 = 2,
    SLOTWISE_SCALAR_U16 = 3,
    SLOTWISE_SCALAR_U32 = 4,
    SLOTWISE_SCALAR_U64 = 5,
    SLOTWISE_SCALAR_I8 = 6,
    SLOTWISE_SCALAR_I16 = 7,
    SLOTWISE_SCALAR_I32 = 8,
    SLOTWISE_SCALAR_I64 = 9,
    SLOTWISE_SCALAR_F16 = 10,
    SLOTWISE_SCALAR_F32 = 11,
    SLOTWISE_SCALAR_F64 = 12,
} SlotwiseScalar;

/** A value is one of these. */
typedef enum SlotwiseScan {
    SLOTWISE_SCAN_REDUCE = 1,
    SLOTWISE_SCAN_INCLUSIVE = 2,
    SLOTWISE_SCAN_EXCLUSIVE = 3,
} SlotwiseScan;

/** A value is one of these. */
typedef enum SlotwiseScope {
    SLOTWISE_SCOPE_NONE = 1,
    SLOTWISE_SCOPE_INVOCATION = 2,
    SLOTWISE_SCOPE_SUBGROUP = 3,
    SLOTWISE_SCOPE_SHADER_CALL = 4,
    SLOTWISE_SCOPE_WORKGROUP = 5,
    SLOTWISE_SCOPE_QUEUE_FAMILY = 6,
    SLOTWISE_SCOPE_DEVICE = 7,
    SLOTWISE_SCOPE_CROSS_DEVICE = 8,
} SlotwiseScope;

/** A value is one of these. */
typedef enum SlotwiseShuffleKind {
    SLOTWISE_SHUFFLE_KIND_INDEX = 1,
    SLOTWISE_SHUFFLE_KIND_XOR = 2,
    SLOTWISE_SHUFFLE_KIND_UP = 3,
    SLOTWISE_SHUFFLE_KIND_DOWN = 4,
} SlotwiseShuffleKind;

/** A value has any of these bits. */
typedef enum SlotwiseTexFlags {
    SLOTWISE_TEX_FLAGS_PROJECTIVE = 1 << 0,
    SLOTWISE_TEX_FLAGS_SPARSE = 1 << 1,
    SLOTWISE_TEX_FLAGS_SIGN_EXTEND = 1 << 2,
    SLOTWISE_TEX_FLAGS_ZERO_EXTEND = 1 << 3,
    SLOTWISE_TEX_FLAGS_NON_TEMPORAL = 1 << 4,
} SlotwiseTexFlags;

/** A value is one of these. */
typedef enum SlotwiseVoteKind {
    SLOTWISE_VOTE_KIND_ANY = 1,
    SLOTWISE_VOTE_KIND_ALL = 2,
    SLOTWISE_VOTE_KIND_FLOAT_EQUAL = 3,
    SLOTWISE_VOTE_KIND_INT_EQUAL = 4,
} SlotwiseVoteKind;

/** A value has any of these bits. */
typedef enum SlotwiseWidths {
    SLOTWISE_WIDTHS_B1 = 1 << 0,
    SLOTWISE_WIDTHS_B8 = 1 << 1,
    SLOTWISE_WIDTHS_B16 = 1 << 2,
    SLOTWISE_WIDTHS_B32 = 1 << 3,
    SLOTWISE_WIDTHS_B64 = 1 << 4,
    SLOTWISE_WIDTHS_PAIR16 = 1 << 5,
} SlotwiseWidths;

#endif /* SLOTWISE_H */
