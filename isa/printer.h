/* What the parts of the instruction printer share. Private to isa/. */
#ifndef ISA_PRINTER_H
#define ISA_PRINTER_H

#include <string.h>

#include "isa/format.h"

struct printer {
    const struct isa_target *target;
    const struct isa_inst *inst;
    const struct isa_row *row;
    struct text *out;
    const char *separator; /* goes before the next operand */
};

void isa_print_operand(struct printer *printer, const struct isa_operand *operand, unsigned type);
/* These print the whole instruction. */
void isa_print_memory(struct printer *printer);
void isa_print_graphics(struct printer *printer);

static inline void put(const struct printer *printer, const char *string)
{
    text_append(printer->out, string, strlen(string));
}

static inline void begin_operand(struct printer *printer)
{
    put(printer, printer->separator);
    printer->separator = ", ";
}

/* An operand that the row describes; nothing if it has no such one. */
static inline void print_typed(struct printer *printer, const struct isa_operand *operand,
                               unsigned type)
{
    if (type)
        isa_print_operand(printer, operand, type);
}

#endif
