/* From an opcode number to its mnemonic, and from there to its operation. */
#include "isa.h"

#include <stdio.h>
#include <string.h>

static const char *const prefixes[FORMAT_COUNT] = {
    [SOP1] = "s_",        [SOP2] = "s_",        [SOPK] = "s_",           [SOPC] = "s_",
    [SOPP] = "s_",        [SMEM_FORMAT] = "s_", [VOP1] = "v_",           [VOP2] = "v_",
    [VOPC] = "v_",        [VOP3] = "v_",        [VOP3P] = "v_",          [VOPD] = "v_dual_",
    [DS_FORMAT] = "ds_",  [MUBUF] = "buffer_",  [FLAT_FORMAT] = "flat_", [SCRATCH] = "scratch_",
    [GLOBAL] = "global_", [MTBUF] = "tbuffer_", [MIMG] = "image_",       [EXP] = "",
    [VINTRP] = "v_",      [VINTERP] = "v_",     [LDSDIR] = "lds_",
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

static bool find_vector_operation(const char *name, struct operation *operation)
{
    return find_in_table(integer_operations, name, operation) ||
           find_in_table(float_operations, name, operation) ||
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
               find_in_table(control_operations, name, operation);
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
    default:
        return find_in_table(cache_operations, name, operation) ||
               find_in_table(lds_lane_operations, name, operation) ||
               find_memory_operation(format, name, operation);
    }
}

/* Flat, scratch and global instructions share their numbers, which the tables list as GLOBAL. */
static bool run_serves(const struct opcode_run *run, enum format format)
{
    return run->format == (format == FLAT_FORMAT || format == SCRATCH ? GLOBAL : format);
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
        *opcode = (struct opcode){.format = format};
        (void)snprintf(opcode->name, sizeof opcode->name, "%s%.*s", prefixes[format],
                       (int)strcspn(word, " "), word);
        return find_operation(format, opcode->name + strlen(prefixes[format]), &opcode->operation);
    }
    return false;
}

void append_mnemonic(char **end, const char *name)
{
    *end += snprintf(*end, SIM_MAX_NAME + 1, "%s ", name);
}
