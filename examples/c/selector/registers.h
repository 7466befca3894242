/* Virtual registers, and which of them hold each value. */

#ifndef REGISTERS_H
#define REGISTERS_H

#include <stdio.h>

#include "../common.h"

typedef enum {
    GENERAL,
    UNIFORM,
    PREDICATE,
    UNIFORM_PREDICATE,
    /* A register for what only the driver knows the shape of, such as a ray query. */
    OBJECT,
    IMMEDIATE,
    UNDEFINED,
    /* A variable or a string that a feature which is left to the driver names. */
    SYMBOL,
} OperandKind;

/* Where one scalar is. */
typedef struct {
    OperandKind kind;
    /* A register's number, a constant's bits, or a symbol's id. */
    uint64_t number;
} Operand;

/* Where each scalar of a value is. */
typedef struct {
    Operand *items;
    size_t count;
} Operands;

typedef struct {
    const SlotwiseCode *code;
    /* By id. `items` is null until a value has been defined. */
    Operands *values;
    uint32_t value_bound;
    /* All kinds of register share one numbering, in order of definition. */
    uint32_t count;
} Registers;

SlotwiseValue get_value(const SlotwiseCode *code, uint32_t id);
SlotwiseType get_type(const SlotwiseCode *code, uint32_t id);

Registers create_registers(const SlotwiseCode *code, uint32_t value_bound);
void free_registers(Registers registers);

Operand fresh_register(Registers *registers, OperandKind kind);

/* Gives each scalar of a value a register of its own. */
Operands define_value(Registers *registers, uint32_t id);

/* Says that the next scalars of a value are in `operands` already, so that they need no instruction. */
void append_operands(Registers *registers, uint32_t id, Operands operands);

/* The operands of a constant, or of a value that has been defined. */
Operands operands_of(Registers *registers, uint32_t id);

/* The operands of one part of a vector, a struct or an array. */
Operands operands_of_part(Registers *registers, uint32_t id, uint32_t part);

/* Prints `r1` for one scalar, and `{r1 r2}` for more. */
void print_operands(FILE *out, Operands operands);

#endif
