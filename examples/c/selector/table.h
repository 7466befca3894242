/* Which instruction does each operation on one GPU. examples/selector has the tables, and their format. */

#ifndef TABLE_H
#define TABLE_H

#include "../common.h"

typedef struct {
    const char *name;
    /* SlotwiseWidths, or 0 for an intrinsic or a feature. */
    uint32_t widths;
    const char *mnemonic;
} Row;

typedef struct {
    File text;
    Row *rows;
    size_t row_count;
} Table;

Table read_table(const char *path);

void free_table(Table table);

/* The instruction for an operation or a feature, or null. `width` is 0 unless it is arithmetic. */
const char *find_mnemonic(const Table *table, const char *name, uint32_t width);

#endif
