#define _POSIX_C_SOURCE 200809L

#include "table.h"

#include <stdlib.h>
#include <string.h>

static const struct {
    const char *name;
    uint32_t bit;
} WIDTHS[] = {
    {"-", 0},
    {"b1", SLOTWISE_WIDTHS_B1},
    {"b8", SLOTWISE_WIDTHS_B8},
    {"b16", SLOTWISE_WIDTHS_B16},
    {"b32", SLOTWISE_WIDTHS_B32},
    {"b64", SLOTWISE_WIDTHS_B64},
    {"pair16", SLOTWISE_WIDTHS_PAIR16},
};

static uint32_t parse_width(const char *name) {
    for (size_t index = 0; index < COUNT(WIDTHS); index++) {
        if (strcmp(name, WIDTHS[index].name) == 0) {
            return WIDTHS[index].bit;
        }
    }
    fail("the table has the unknown width `%s`", name);
}

/* Returns false for a line that has no row. */
static bool parse_row(char *line, Row *row) {
    const char *spaces = " \t\r";
    char *rest;
    line[strcspn(line, "#")] = '\0';
    row->name = strtok_r(line, spaces, &rest);
    if (!row->name) {
        return false;
    }
    char *widths = strtok_r(NULL, spaces, &rest);
    row->mnemonic = strtok_r(NULL, spaces, &rest);
    if (!row->mnemonic) {
        fail("the table has no instruction on the line of `%s`", row->name);
    }
    for (char *width = strtok_r(widths, "|", &rest); width; width = strtok_r(NULL, "|", &rest)) {
        row->widths |= parse_width(width);
    }
    return true;
}

Table read_table(const char *path) {
    Table table = {read_file(path), NULL, 0};
    /* A row takes more than one byte. */
    table.rows = allocate(table.text.size, sizeof(Row));
    char *rest;
    for (char *line = strtok_r(table.text.data, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
        table.row_count += parse_row(line, &table.rows[table.row_count]);
    }
    return table;
}

void free_table(Table table) {
    free(table.text.data);
    free(table.rows);
}

const char *find_mnemonic(const Table *table, const char *name, uint32_t width) {
    for (size_t index = 0; index < table->row_count; index++) {
        const Row *row = &table->rows[index];
        if ((row->widths & width) == width && strcmp(row->name, name) == 0) {
            return row->mnemonic;
        }
    }
    return NULL;
}
