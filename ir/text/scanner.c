/* The tokens of the IR's text form. Nothing here depends on the locale. */
#include "ir/text/scanner.h"

enum { LONGEST_QUOTE = 24 };

void ir_scan_fail(const struct ir_scanner *scanner, const char *expected)
{
    size_t length = strcspn(scanner->next, "\n");
    fail(scanner->context, FAILURE_INVALID, "line %u: expected %s at '%.*s'", scanner->line,
         expected, (int)(length < LONGEST_QUOTE ? length : LONGEST_QUOTE), scanner->next);
}

static void skip_blanks(struct ir_scanner *scanner)
{
    scanner->next += strspn(scanner->next, " \t\r");
    if (*scanner->next == ';')
        scanner->next += strcspn(scanner->next, "\n");
}

bool ir_scan_prefix(struct ir_scanner *scanner, const char *prefix)
{
    skip_blanks(scanner);
    size_t length = strlen(prefix);
    if (strncmp(scanner->next, prefix, length) != 0)
        return false;
    scanner->next += length;
    return true;
}

bool ir_scan_word(struct ir_scanner *scanner, const char *word)
{
    skip_blanks(scanner);
    size_t length = strlen(word);
    if (!length || strncmp(scanner->next, word, length) != 0)
        return false;
    char after = scanner->next[length];
    if (after == '_' || (after >= 'a' && after <= 'z') || (after >= '0' && after <= '9'))
        return false;
    scanner->next += length;
    return true;
}

void ir_scan_expect(struct ir_scanner *scanner, const char *prefix)
{
    if (!ir_scan_prefix(scanner, prefix))
        ir_scan_fail(scanner, prefix);
}

/* 16 for what is no digit. */
static unsigned digit_value(char digit)
{
    if (digit >= '0' && digit <= '9')
        return (unsigned)(digit - '0');
    return digit >= 'a' && digit <= 'f' ? (unsigned)(digit - 'a' + 10) : 16;
}

uint64_t ir_scan_number(struct ir_scanner *scanner, uint64_t largest)
{
    unsigned base = ir_scan_prefix(scanner, "0x") ? 16 : 10;
    const char *next = scanner->next;
    uint64_t value = 0;
    if (digit_value(*next) >= base)
        ir_scan_fail(scanner, "a number");
    for (; digit_value(*next) < base; next++) {
        unsigned digit = digit_value(*next);
        if (digit > largest || value > (largest - digit) / base)
            ir_scan_fail(scanner, "a smaller number");
        value = value * base + digit;
    }
    scanner->next = next;
    return value;
}

static const char *scan_string(struct ir_scanner *scanner)
{
    ir_scan_expect(scanner, "\"");
    char *string = ARENA_NEW(&scanner->context->shader, char, strcspn(scanner->next, "\"\n") + 1);
    for (char *end = string; *scanner->next != '"'; end++) {
        const char *next = scanner->next;
        if (!*next || *next == '\n')
            ir_scan_fail(scanner, "a closing quote");
        if (*next != '\\') {
            *end = *scanner->next++;
            continue;
        }
        if (digit_value(next[1]) == 16 || digit_value(next[2]) == 16)
            ir_scan_fail(scanner, "two hexadecimal digits");
        *end = (char)(digit_value(next[1]) * 16 + digit_value(next[2]));
        scanner->next += 3;
    }
    scanner->next++;
    return string;
}

uint32_t ir_scan_choice(struct ir_scanner *scanner, const char *const *words)
{
    for (uint32_t i = 0; words[i]; i++)
        if (ir_scan_word(scanner, words[i]))
            return i;
    ir_scan_fail(scanner, "a known word");
}

static uint32_t scan_field_value(struct ir_scanner *scanner, const struct ir_field *field)
{
    if (field->kind == IR_FIELD_UNSIGNED)
        return (uint32_t)ir_scan_number(scanner, low_bits(8 * (unsigned)field->size_bytes));
    if (field->kind == IR_FIELD_SIGNED && ir_scan_prefix(scanner, "-"))
        return -(uint32_t)ir_scan_number(scanner, (uint64_t)INT32_MAX + 1);
    if (field->kind == IR_FIELD_SIGNED)
        return (uint32_t)ir_scan_number(scanner, INT32_MAX);
    if (field->kind == IR_FIELD_CHOICE)
        return ir_scan_choice(scanner, field->words);
    uint32_t set = 0;
    do
        set |= 1U << ir_scan_choice(scanner, field->words);
    while (ir_scan_prefix(scanner, "+"));
    return set;
}

static bool scan_field(struct ir_scanner *scanner, void *record, const struct ir_field *field)
{
    if (!ir_scan_word(scanner, field->name))
        return false;
    if (field->kind == IR_FIELD_FLAG) {
        ir_write_field(record, field, ir_read_field(record, field) | field->bit);
        return true;
    }
    ir_scan_expect(scanner, "=");
    if (field->kind == IR_FIELD_STRING)
        *(const char **)((char *)record + field->offset_bytes) = scan_string(scanner);
    else
        ir_write_field(record, field, scan_field_value(scanner, field));
    return true;
}

void ir_scan_fields(struct ir_scanner *scanner, void *record, const struct ir_field *fields)
{
    for (const struct ir_field *field = fields; field->name;)
        field = scan_field(scanner, record, field) ? fields : field + 1;
}

void ir_scan_empty_lines(struct ir_scanner *scanner)
{
    while (ir_scan_prefix(scanner, "\n"))
        scanner->line++;
}

bool ir_at_line_end(struct ir_scanner *scanner)
{
    skip_blanks(scanner);
    return !*scanner->next || *scanner->next == '\n';
}

void ir_scan_line_end(struct ir_scanner *scanner)
{
    if (!ir_at_line_end(scanner))
        ir_scan_fail(scanner, "the end of the line");
    ir_scan_empty_lines(scanner);
}
