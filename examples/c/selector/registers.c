#include "registers.h"

#include <inttypes.h>
#include <stdlib.h>

SlotwiseValue get_value(const SlotwiseCode *code, uint32_t id) {
    SlotwiseValue value = SLOTWISE_INIT(SlotwiseValue);
    REQUIRE_OK(slotwise_code_value(code, id, &value));
    return value;
}

SlotwiseType get_type(const SlotwiseCode *code, uint32_t id) {
    SlotwiseType type = SLOTWISE_INIT(SlotwiseType);
    REQUIRE_OK(slotwise_code_type(code, id, &type));
    return type;
}

static uint32_t part_type(SlotwiseType whole, uint32_t part) {
    return whole.kind == SLOTWISE_TYPE_KIND_STRUCT ? whole.members[part] : whole.element;
}

/* How many registers a value of this type takes. */
static size_t scalar_count(const SlotwiseCode *code, uint32_t type_id) {
    SlotwiseType type = get_type(code, type_id);
    if (type.part_count == 0) {
        return type.kind != SLOTWISE_TYPE_KIND_VOID && type.kind != SLOTWISE_TYPE_KIND_STRUCT;
    }
    size_t count = 0;
    for (uint32_t part = 0; part < type.part_count; part++) {
        count += scalar_count(code, part_type(type, part));
    }
    return count;
}

Registers create_registers(const SlotwiseCode *code, uint32_t value_bound) {
    return (Registers){code, allocate(value_bound, sizeof(Operands)), value_bound, 0};
}

void free_registers(Registers registers) {
    for (uint32_t id = 0; id < registers.value_bound; id++) {
        free(registers.values[id].items);
    }
    free(registers.values);
}

Operand fresh_register(Registers *registers, OperandKind kind) {
    return (Operand){kind, registers->count++};
}

void append_operands(Registers *registers, uint32_t id, Operands operands) {
    Operands *own = &registers->values[id];
    if (!own->items) {
        uint32_t type = get_value(registers->code, id).type_id;
        own->items = allocate(scalar_count(registers->code, type), sizeof(Operand));
    }
    for (size_t index = 0; index < operands.count; index++) {
        own->items[own->count++] = operands.items[index];
    }
}

static void append_operand(Registers *registers, uint32_t id, Operand operand) {
    append_operands(registers, id, (Operands){&operand, 1});
}

static void append_registers(Registers *registers, uint32_t id, uint32_t type_id, bool is_uniform) {
    SlotwiseType type = get_type(registers->code, type_id);
    if (type.part_count > 0 || scalar_count(registers->code, type_id) == 0) {
        for (uint32_t part = 0; part < type.part_count; part++) {
            append_registers(registers, id, part_type(type, part), is_uniform);
        }
        return;
    }
    OperandKind kind = is_uniform ? UNIFORM : GENERAL;
    if (type.kind != SLOTWISE_TYPE_KIND_SCALAR) {
        kind = OBJECT;
    } else if (type.scalar == SLOTWISE_SCALAR_BOOL) {
        kind = is_uniform ? UNIFORM_PREDICATE : PREDICATE;
    }
    append_operand(registers, id, fresh_register(registers, kind));
}

Operands define_value(Registers *registers, uint32_t id) {
    SlotwiseValue value = get_value(registers->code, id);
    append_registers(registers, id, value.type_id, value.is_uniform);
    return registers->values[id];
}

static void define_global(Registers *registers, uint32_t id, SlotwiseValue value) {
    switch (value.op) {
    case SLOTWISE_OP_CONST:
        append_operand(registers, id, (Operand){IMMEDIATE, value.immediate});
        break;
    case SLOTWISE_OP_COMPOSITE:
        for (size_t src = 0; src < value.src_count; src++) {
            append_operands(registers, id, operands_of(registers, value.srcs[src]));
        }
        break;
    case SLOTWISE_OP_NULL:
    case SLOTWISE_OP_UNDEF:
        for (size_t left = scalar_count(registers->code, value.type_id); left > 0; left--) {
            append_operand(registers, id, (Operand){value.op == SLOTWISE_OP_NULL ? IMMEDIATE : UNDEFINED, 0});
        }
        break;
    default:
        /* It is one operand, whatever its type. */
        registers->values[id] = (Operands){allocate(1, sizeof(Operand)), 0};
        append_operand(registers, id, (Operand){SYMBOL, id});
    }
}

Operands operands_of(Registers *registers, uint32_t id) {
    SlotwiseValue value = get_value(registers->code, id);
    if (value.is_global && !registers->values[id].items) {
        define_global(registers, id, value);
    }
    return registers->values[id];
}

Operands operands_of_part(Registers *registers, uint32_t id, uint32_t part) {
    const SlotwiseCode *code = registers->code;
    SlotwiseType whole = get_type(code, get_value(code, id).type_id);
    Operand *first = operands_of(registers, id).items;
    for (uint32_t earlier = 0; earlier < part; earlier++) {
        first += scalar_count(code, part_type(whole, earlier));
    }
    return (Operands){first, scalar_count(code, part_type(whole, part))};
}

static void print_operand(FILE *out, Operand operand) {
    static const char *const PREFIXES[] = {
        [GENERAL] = "r", [UNIFORM] = "ur", [PREDICATE] = "p", [UNIFORM_PREDICATE] = "up", [OBJECT] = "o", [SYMBOL] = "@",
    };
    if (operand.kind == IMMEDIATE) {
        fprintf(out, "0x%" PRIx64, operand.number);
    } else if (operand.kind == UNDEFINED) {
        fputc('_', out);
    } else {
        fprintf(out, "%s%" PRIu64, PREFIXES[operand.kind], operand.number);
    }
}

void print_operands(FILE *out, Operands operands) {
    fputs(operands.count == 1 ? "" : "{", out);
    for (size_t index = 0; index < operands.count; index++) {
        fputs(index == 0 ? "" : " ", out);
        print_operand(out, operands.items[index]);
    }
    fputs(operands.count == 1 ? "" : "}", out);
}
