/* The part of the selector that is the same for every GPU. */

#ifndef SELECT_H
#define SELECT_H

#include <stdio.h>

#include "table.h"

/* Prints the pseudo-assembly of one stage. It fails if `table` lacks one of its operations. */
void select_instructions(FILE *out, const SlotwiseCode *code, const Table *table);

#endif
