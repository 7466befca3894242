#include "select.h"

#include <inttypes.h>
#include <stdlib.h>

#include "registers.h"

typedef struct {
    FILE *out;
    const SlotwiseCode *code;
    const Table *table;
    Registers registers;
} Selector;

/* One scalar of the parallel copy to a block's parameters. */
typedef struct {
    Operand to, from;
    bool is_done;
} Copy;

typedef struct {
    Copy *items;
    size_t count;
} Copies;

static SlotwiseBlock get_block(const SlotwiseCode *code, uint32_t index) {
    SlotwiseBlock block = SLOTWISE_INIT(SlotwiseBlock);
    REQUIRE_OK(slotwise_code_block(code, index, &block));
    return block;
}

/* What the table has an instruction under: its feature if that is left to the driver, or else its operation. */
static const char *name_in_table(SlotwiseValue inst) {
    switch (inst.features) {
    case SLOTWISE_LEFT_TO_DRIVER_RAY_QUERIES:
        return "ray_queries";
    case SLOTWISE_LEFT_TO_DRIVER_COOPERATIVE_MATRICES:
        return "cooperative_matrices";
    case SLOTWISE_LEFT_TO_DRIVER_DEBUG_PRINTF:
        return "debug_printf";
    default:
        REQUIRE(slotwise_op_name(inst.op) != NULL);
        return slotwise_op_name(inst.op);
    }
}

/* Building a vector, taking one apart and changing a type cost no instruction. Returns whether it is one of those. */
static bool select_alias(Selector *selector, uint32_t id, SlotwiseValue inst) {
    Registers *registers = &selector->registers;
    switch (inst.op) {
    case SLOTWISE_OP_CONSTRUCT:
        for (size_t src = 0; src < inst.src_count; src++) {
            append_operands(registers, id, operands_of(registers, inst.srcs[src]));
        }
        return true;
    case SLOTWISE_OP_EXTRACT:
        append_operands(registers, id, operands_of_part(registers, inst.srcs[0], (uint32_t)inst.immediate));
        return true;
    case SLOTWISE_OP_BITCAST:
        if (operands_of(registers, inst.srcs[0]).count != inst.component_count) {
            return false;
        }
        append_operands(registers, id, operands_of(registers, inst.srcs[0]));
        return true;
    default:
        return false;
    }
}

static const char *mnemonic_of(const Selector *selector, SlotwiseValue inst) {
    if (inst.op == SLOTWISE_OP_BITCAST && !inst.features) {
        return inst.component_count == 1 ? "JOIN" : "SPLIT";
    }
    const char *mnemonic = find_mnemonic(selector->table, name_in_table(inst), inst.features ? 0 : inst.width);
    if (!mnemonic) {
        fail("there is no instruction for `%s` of `%s`", name_in_table(inst), get_type(selector->code, inst.type_id).name);
    }
    return mnemonic;
}

/* The result's scalar, and for arithmetic the first source's too if that is another: `.u32.f32`. */
static void print_type_suffix(const Selector *selector, SlotwiseValue inst) {
    if (inst.scalar) {
        fprintf(selector->out, ".%s", slotwise_scalar_name(inst.scalar));
    }
    bool is_arithmetic = inst.width != 0;
    if (is_arithmetic && inst.op != SLOTWISE_OP_SELECT) {
        uint32_t source = get_value(selector->code, inst.srcs[0]).scalar;
        if (source && source != inst.scalar) {
            fprintf(selector->out, ".%s", slotwise_scalar_name(source));
        }
    }
}

static void print_sources_and_indices(Selector *selector, uint32_t id, SlotwiseValue inst) {
    FILE *out = selector->out;
    const char *separator = " ";
    if (inst.features) {
        fprintf(out, " \"%s\"", inst.op == SLOTWISE_OP_OPAQUE ? inst.text : slotwise_op_name(inst.op));
        separator = ", ";
    }
    for (size_t src = 0; src < inst.src_count; src++) {
        fputs(separator, out);
        separator = ", ";
        if (src >= inst.required_src_count && !inst.features) {
            fprintf(out, "%s=", slotwise_src_name(inst.src_names[src]));
        }
        print_operands(out, operands_of(&selector->registers, inst.srcs[src]));
    }
    for (size_t position = 0; position < inst.index_count && !inst.features; position++) {
        SlotwiseIndex index = SLOTWISE_INIT(SlotwiseIndex);
        REQUIRE_OK(slotwise_code_index(selector->code, id, position, &index));
        /* A driver would read `index.value`. */
        if (index.text) {
            fprintf(out, "%s%s=%s", separator, slotwise_index_name(index.name), index.text);
            separator = ", ";
        }
    }
}

static void select_inst(Selector *selector, uint32_t id) {
    SlotwiseValue inst = get_value(selector->code, id);
    if (!inst.features && select_alias(selector, id, inst)) {
        return;
    }
    Operands results = define_value(&selector->registers, id);
    fputs("  ", selector->out);
    if (results.count > 0) {
        print_operands(selector->out, results);
        fputs(" = ", selector->out);
    }
    fputs(mnemonic_of(selector, inst), selector->out);
    print_type_suffix(selector, inst);
    print_sources_and_indices(selector, id, inst);
    fputc('\n', selector->out);
}

static bool is_same(Operand first, Operand second) {
    return first.kind == second.kind && first.number == second.number;
}

static Copy *pending_write_to(Copies copies, Operand to) {
    for (size_t index = 0; index < copies.count; index++) {
        if (!copies.items[index].is_done && is_same(copies.items[index].to, to)) {
            return &copies.items[index];
        }
    }
    return NULL;
}

static bool is_still_read(Copies copies, Operand operand) {
    for (size_t index = 0; index < copies.count; index++) {
        if (!copies.items[index].is_done && is_same(copies.items[index].from, operand)) {
            return true;
        }
    }
    return false;
}

static void print_move(FILE *out, Operand to, Operand from) {
    fputs("  ", out);
    print_operands(out, (Operands){&to, 1});
    fputs(" = MOV ", out);
    print_operands(out, (Operands){&from, 1});
    fputc('\n', out);
}

static Copies copies_for_jump(Selector *selector, SlotwiseBlock block) {
    Registers *registers = &selector->registers;
    const uint32_t *params = get_block(selector->code, block.successors[0]).params;
    size_t scalars = 0;
    for (size_t index = 0; index < block.argument_count; index++) {
        scalars += operands_of(registers, params[index]).count;
    }

    Copies copies = {allocate(scalars, sizeof(Copy)), 0};
    for (size_t index = 0; index < block.argument_count; index++) {
        Operands to = operands_of(registers, params[index]);
        Operands from = operands_of(registers, block.arguments[index]);
        for (size_t scalar = 0; scalar < to.count; scalar++) {
            if (from.items[scalar].kind != UNDEFINED && !is_same(to.items[scalar], from.items[scalar])) {
                copies.items[copies.count++] = (Copy){to.items[scalar], from.items[scalar], false};
            }
        }
    }
    return copies;
}

/*
 * Leaves SSA form. The next block's parameters all get their values at once, so the moves are put in
 * an order in which none overwrites what another has yet to read.
 */
static void copy_to_parameters(Selector *selector, SlotwiseBlock block) {
    Copies copies = copies_for_jump(selector, block);

    /* Each move may be the last to read its source, which can then be written in turn. */
    for (size_t index = 0; index < copies.count; index++) {
        Copy *copy = &copies.items[index];
        while (copy && !copy->is_done && !is_still_read(copies, copy->to)) {
            print_move(selector->out, copy->to, copy->from);
            copy->is_done = true;
            copy = pending_write_to(copies, copy->from);
        }
    }

    /* What is left lies on cycles, and saving one register opens a cycle. */
    for (size_t index = 0; index < copies.count; index++) {
        if (copies.items[index].is_done) {
            continue;
        }
        Operand saved = copies.items[index].to;
        Operand spare = fresh_register(&selector->registers, saved.kind);
        print_move(selector->out, spare, saved);
        for (Copy *copy = &copies.items[index]; copy; copy = pending_write_to(copies, copy->from)) {
            print_move(selector->out, copy->to, is_same(copy->from, saved) ? spare : copy->from);
            copy->is_done = true;
        }
    }
    free(copies.items);
}

static void select_exit(Selector *selector, SlotwiseBlock block) {
    FILE *out = selector->out;
    switch (block.exit) {
    case SLOTWISE_EXIT_JUMP:
        copy_to_parameters(selector, block);
        fprintf(out, "  JUMP b%" PRIu32 "\n", block.successors[0]);
        break;
    case SLOTWISE_EXIT_BRANCH:
        fputs("  BRANCH ", out);
        print_operands(out, operands_of(&selector->registers, block.condition));
        fprintf(out, ", b%" PRIu32 ", b%" PRIu32 "\n", block.successors[0], block.successors[1]);
        break;
    case SLOTWISE_EXIT_RETURN:
        fputs("  EXIT\n", out);
        break;
    case SLOTWISE_EXIT_UNREACHABLE:
        fputs("  TRAP\n", out);
        break;
    }
}

void select_instructions(FILE *out, const SlotwiseCode *code, const Table *table) {
    SlotwiseCodeInfo info = SLOTWISE_INIT(SlotwiseCodeInfo);
    REQUIRE_OK(slotwise_code_info(code, &info));
    Selector selector = {out, code, table, create_registers(code, info.value_bound)};
    fprintf(out, "%s:\n", info.stage_name);

    /* A parameter is written at the end of earlier blocks, so it needs its registers first. */
    for (uint32_t index = 0; index < info.block_count; index++) {
        SlotwiseBlock block = get_block(code, index);
        for (size_t param = 0; param < block.param_count; param++) {
            define_value(&selector.registers, block.params[param]);
        }
    }
    for (uint32_t index = 0; index < info.block_count; index++) {
        SlotwiseBlock block = get_block(code, index);
        fprintf(out, "b%" PRIu32 ":\n", index);
        for (size_t inst = 0; inst < block.inst_count; inst++) {
            select_inst(&selector, block.insts[inst]);
        }
        select_exit(&selector, block);
    }
    free_registers(selector.registers);
}
