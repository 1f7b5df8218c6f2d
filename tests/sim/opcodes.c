/* From an opcode number to its mnemonic, and from there to its operation. */
#include "valu.h"

#include <stdio.h>
#include <string.h>

static const char *const prefixes[FORMAT_COUNT] = {
    [SOP1] = "s_",        [SOP2] = "s_",        [SOPK] = "s_",           [SOPC] = "s_",
    [SOPP] = "s_",        [SMEM_FORMAT] = "s_", [VOP1] = "v_",           [VOP2] = "v_",
    [VOPC] = "v_",        [VOP3] = "v_",        [VOP3P] = "v_",          [VOPD] = "v_dual_",
    [DS_FORMAT] = "ds_",  [MUBUF] = "buffer_",  [FLAT_FORMAT] = "flat_", [SCRATCH] = "scratch_",
    [GLOBAL] = "global_", [MTBUF] = "tbuffer_", [MIMG] = "image_",       [EXP] = "",
    [VINTRP] = "v_",      [VINTERP] = "v_",     [LDSDIR] = "",
};

bool has_word(const char *words, const char *word)
{
    size_t length = strlen(word);
    for (const char *at = strstr(words, word); at; at = strstr(at + 1, word))
        if ((at == words || at[-1] == ' ') && (at[length] == ' ' || at[length] == '\0'))
            return true;
    return false;
}

/* NULL if there are not so many. */
static const char *nth_word(const char *words, unsigned n)
{
    for (; words && n > 0; n--) {
        words = strchr(words, ' ');
        words = words ? words + 1 : NULL;
    }
    return words;
}

bool remove_text(char *name, const char *text)
{
    char *at = strstr(name, text);
    if (at)
        memmove(at, at + strlen(text), strlen(at + strlen(text)) + 1);
    return at != NULL;
}

bool find_in_table(const struct operation *table, const char *name, struct operation *operation)
{
    for (; table->names; table++) {
        if (has_word(table->names, name)) {
            *operation = *table;
            return true;
        }
    }
    return false;
}

/* Scalar floats, and gfx12's v_s_* transcendentals, are the vector operations of the same name. */
static bool find_scalar_float(enum format format, const char *name, struct operation *operation)
{
    bool compares = format == SOPC && strncmp(name, "cmp_", strlen("cmp_")) == 0;
    if (!(compares ? find_comparison : find_float_operation)(name, operation))
        return false;
    operation->execute = execute_on_one_lane;
    operation->traits |= ONE_LANE | SCALAR_RESULT;
    return true;
}

static bool find_vector_operation(const char *name, struct operation *operation)
{
    if (strncmp(name, "s_", 2) == 0)
        return find_scalar_float(VOP3, name + 2, operation);
    return find_in_table(integer_operations, name, operation) ||
           find_float_operation(name, operation) ||
           find_in_table(cross_lane_operations, name, operation);
}

static bool find_operation(enum format format, const char *name, struct operation *operation)
{
    switch (format) {
    case SOP1:
    case SOP2:
    case SOPK:
    case SOPC:
    case SOPP:
        return find_in_table(scalar_operations, name, operation) ||
               find_in_table(control_operations, name, operation) ||
               find_scalar_float(format, name, operation);
    case SMEM_FORMAT:
        return find_in_table(scalar_memory_operations, name, operation) ||
               find_in_table(cache_operations, name, operation);
    case VOPC: return find_comparison(name, operation);
    case VOP1:
    case VOP2:
    case VOP3:
    case VOP3P:
    case VINTRP:
    case VINTERP:
    case VOPD: return find_vector_operation(name, operation);
    case MIMG: return find_image_operation(name, operation);
    case LDSDIR: return find_in_table(parameter_operations, name, operation);
    case EXP: *operation = export_operation; return true;
    case FLAT_FORMAT:
    case SCRATCH: return find_memory_operation(format, name, operation);
    default:
        return find_in_table(cache_operations, name, operation) ||
               find_in_table(lds_lane_operations, name, operation) ||
               find_memory_operation(format, name, operation);
    }
}

/* Flat, scratch and global instructions share their numbers, which the tables list as GLOBAL. */
static bool run_serves(const struct opcode_run *run, enum format format)
{
    return run->format == format ||
           (run->format == GLOBAL && (format == FLAT_FORMAT || format == SCRATCH));
}

bool find_opcode(const struct processor *processor, enum format format, unsigned number,
                 struct opcode *opcode)
{
    for (const struct opcode_run *run = processor->opcodes; run->names; run++) {
        if (!run_serves(run, format) || number < run->first || run->needs & ~processor->features)
            continue;
        const char *word = nth_word(run->names, number - run->first);
        if (!word)
            continue;
        size_t length = strcspn(word, " =");
        *opcode = (struct opcode){.format = format};
        (void)snprintf(opcode->name, sizeof opcode->name, "%s%.*s", prefixes[format], (int)length,
                       word);
        char meaning[SIM_MAX_NAME] = "";
        word += word[length] == '=' ? length + 1 : 0;
        memcpy(meaning, word, strcspn(word, " "));
        return find_operation(format, meaning, &opcode->operation);
    }
    return false;
}

void append_mnemonic(char **end, const char *name)
{
    size_t length = strlen(name);
    memcpy(*end, name, length + 1);
    memcpy(*end + length, " ", sizeof " ");
    *end += length + 1;
}
