/* Reads the words, numbers and facts of the IR's text form. Each function skips blanks and
 * comments first, but never the end of a line, and fails with the line's number. */
#ifndef IR_TEXT_SCANNER_H
#define IR_TEXT_SCANNER_H

#include "ir/text/fields.h"

struct ir_scanner {
    struct context *context;
    const char *next;
    uint32_t line;
};

_Noreturn void ir_scan_fail(const struct ir_scanner *scanner, const char *expected);

/* These take what they name and return true, or take nothing. */
bool ir_scan_prefix(struct ir_scanner *scanner, const char *prefix);
bool ir_scan_word(struct ir_scanner *scanner, const char *word);

void ir_scan_expect(struct ir_scanner *scanner, const char *prefix);
/* Decimal, or hexadecimal after 0x. */
uint64_t ir_scan_number(struct ir_scanner *scanner, uint64_t largest);
/* The index of the word that comes next. */
uint32_t ir_scan_choice(struct ir_scanner *scanner, const char *const *words);
bool ir_at_line_end(struct ir_scanner *scanner);
void ir_scan_fields(struct ir_scanner *scanner, void *record, const struct ir_field *fields);
/* Takes the end of a line, and any empty lines. */
void ir_scan_line_end(struct ir_scanner *scanner);
void ir_scan_empty_lines(struct ir_scanner *scanner);

#endif
