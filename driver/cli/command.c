/* The options as one table, from which both the parser and --help work. getopt_long() is not used
 * because it takes any prefix of an option, so that a new option could break a user's script. */
#include "driver/cli/command.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "driver/cli/diagnostics.h"
#include "driver/cli/output.h"

#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))

/* An option as it was met on the command line. */
struct use {
    struct command *command;
    const struct option *option;
    char *value; /* in argv, which a program may change */
};

struct option {
    const char *name, *letter;
    const char *value; /* what --help calls its value; NULL if it takes none */
    void (*apply)(const struct use *);
    size_t detail; /* for a shared `apply`: the offset of a field, or a flag */
    const char *help;
};

static const struct output_format formats[] = {
    {"elf", "elf", SPV2GCN_EMIT_ELF, .binary = true},
    {"raw", "bin", SPV2GCN_EMIT_RAW, .binary = true},
    {"asm", "s", SPV2GCN_EMIT_ASM, .binary = false},
    {"c", "h", SPV2GCN_EMIT_ELF, .c_array = true},
    {"ir", "ir", SPV2GCN_EMIT_IR, .binary = false},
    {"mir", "mir", SPV2GCN_EMIT_MIR, .binary = false},
};

_Noreturn static void reject_value(const struct use *use, const char *wanted)
{
    exit_with_usage_error("%s takes %s, not '%s'", use->option->name, wanted, use->value);
}

/* Reads decimal digits that are followed by `terminator`. */
static bool parse_number(const char *text, char terminator, uint32_t *number)
{
    char *end;
    errno = 0;
    unsigned long long value = strtoull(text, &end, 10);
    *number = (uint32_t)value;
    return *text >= '0' && *text <= '9' && *end == terminator && !errno && value <= UINT32_MAX;
}

static void *field(const struct use *use)
{
    return (char *)use->command + use->option->detail;
}

static void set_true(const struct use *use)
{
    *(bool *)field(use) = true;
}

static void set_string(const struct use *use)
{
    *(const char **)field(use) = use->value;
}

static void set_count(const struct use *use)
{
    uint32_t *count = field(use);
    if (!parse_number(use->value, '\0', count) || !*count)
        reject_value(use, "a positive number");
}

static void set_flag(const struct use *use)
{
    use->command->options.flags |= (uint32_t)use->option->detail;
}

static void clear_flag(const struct use *use)
{
    use->command->options.flags &= ~(uint32_t)use->option->detail;
}

/* The entry goes last, because a name may stand for several functions and the last one wins. */
size_t set_clause_limit(struct spv2gcn_clause_limit *list, size_t count,
                        struct spv2gcn_clause_limit entry)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (strcmp(list[i].function, entry.function) != 0)
            list[kept++] = list[i];
    list[kept] = entry;
    return kept + 1;
}

static void set_clause_length(const struct use *use)
{
    struct command *command = use->command;
    char *equals = strrchr(use->value, '=');
    uint32_t length;
    if (!parse_number(equals ? equals + 1 : use->value, '\0', &length) || !length ||
        equals == use->value)
        reject_value(use, "a positive number N or FUNCTION=N");
    if (!equals) {
        command->options.max_memory_clause = length;
        return;
    }
    *equals = '\0';
    command->options.clause_limit_count =
        set_clause_limit(command->clause_limits, command->options.clause_limit_count,
                         (struct spv2gcn_clause_limit){use->value, length});
}

static void set_lds_dma(const struct use *use)
{
    use->command->options.lds_dma = (enum spv2gcn_lds_dma)use->option->detail;
}

static void disable_pass(const struct use *use)
{
    use->command->disabled_passes[use->command->options.disabled_pass_count++] = use->value;
}

static void set_format(const struct use *use)
{
    for (size_t i = 0; i < LENGTH(formats); i++) {
        if (!strcmp(use->value, formats[i].name)) {
            use->command->format = &formats[i];
            use->command->options.emit = formats[i].emit;
            return;
        }
    }
    reject_value(use, use->option->value);
}

static void set_memory_model(const struct use *use)
{
    static const char *const names[] = {
        [SPV2GCN_MEMORY_MODEL_AUTO] = "auto",
        [SPV2GCN_MEMORY_MODEL_VULKAN] = "vulkan",
        [SPV2GCN_MEMORY_MODEL_GLSL450] = "glsl450",
    };
    for (size_t i = 0; i < LENGTH(names); i++) {
        if (!strcmp(use->value, names[i])) {
            use->command->options.memory_model = (enum spv2gcn_memory_model)i;
            return;
        }
    }
    reject_value(use, use->option->value);
}

static void set_abi(const struct use *use)
{
    bool is_pal = !strcmp(use->value, "pal");
    if (!is_pal && strcmp(use->value, "hsa") != 0)
        reject_value(use, use->option->value);
    use->command->options.abi = is_pal ? SPV2GCN_ABI_PAL : SPV2GCN_ABI_HSA;
}

size_t set_specialization(struct spv2gcn_specialization *list, size_t count,
                          struct spv2gcn_specialization entry)
{
    size_t i = 0;
    while (i < count && list[i].id != entry.id)
        i++;
    list[i] = entry;
    return i == count ? count + 1 : count;
}

static void add_specialization(const struct use *use)
{
    struct command *command = use->command;
    const char *equals = strchr(use->value, '=');
    uint32_t id;
    if (!parse_number(use->value, '=', &id) || !equals[1])
        reject_value(use, use->option->value);
    command->options.specialization_count =
        set_specialization(command->specializations, command->options.specialization_count,
                           (struct spv2gcn_specialization){id, equals + 1});
}

_Noreturn static void exit_after_printing(void)
{
    exit(output_flush_standard() ? EXIT_DONE : EXIT_INVALID);
}

static void set_listing(const struct use *use)
{
    use->command->listing = (enum listing)use->option->detail;
}

static void show_version(const struct use *use)
{
    (void)use;
    puts(PROGRAM " " SPV2GCN_VERSION);
    exit_after_printing();
}

static void show_help(const struct use *use);

#define FIELD(name) offsetof(struct command, name)

static const struct option options[] = {
    {"--target", "-t", "NAME[:xnack+|:xnack-]", set_string, FIELD(options.target),
     "the GPU, such as gfx1030 or navi21"},
    {"--wave", NULL, "32|64", set_count, FIELD(options.wave_size),
     "wave size (32; fragment or GCN: 64)"},
    {"--entry", NULL, "NAME", set_string, FIELD(options.entry),
     "the entry point, if there are several"},
    {"--spec", NULL, "ID=VALUE", add_specialization, 0, "set a specialization constant"},
    {"--pipeline", NULL, "STATE.json", set_string, FIELD(pipeline),
     "layouts, formats and other state"},
    {"--robust", NULL, NULL, set_flag, SPV2GCN_ROBUST, "define accesses that are out of bounds"},
    {"--validate", NULL, NULL, set_true, FIELD(validate), "run Khronos's full validator first"},

    {"--output", "-o", "FILE", set_string, FIELD(output), "the output of a single input"},
    {"--out-dir", NULL, "DIR", set_string, FIELD(out_dir), "the folder for each input's output"},
    {"--emit", NULL, "elf|raw|asm|c|ir|mir", set_format, 0, "the kind of output (elf)"},
    {"--abi", NULL, "hsa|pal", set_abi, 0, "the launch convention (hsa for compute)"},
    {"--name", NULL, "SYMBOL", set_string, FIELD(options.name),
     "the name of the kernel and the C array"},
    {"--info", NULL, "FILE", set_string, FIELD(info), "describe each kernel in a line of JSON"},
    {"--stats", NULL, NULL, set_true, FIELD(stats), "print a table of sizes and occupancy"},
    {"-g", NULL, NULL, set_flag, SPV2GCN_ANNOTATE, "show source lines and live VGPRs in asm"},

    {"--jobs", "-j", "N", set_count, FIELD(threads), "compile N inputs at a time"},
    {"--check", NULL, "GOLDEN", set_string, FIELD(golden), "compare with a stored output"},
    {"-MD", NULL, NULL, set_true, FIELD(writes_dependencies), "write a depfile beside each output"},
    {"-MF", NULL, "FILE", set_string, FIELD(depfile), "write one depfile, with this name"},
    {"-MT", NULL, "NAME", set_string, FIELD(depfile_target), "the target that the depfile names"},

    {"-O0", NULL, NULL, set_flag, SPV2GCN_NO_OPTIMIZE, "do not optimize"},
    {"-O2", NULL, NULL, clear_flag, SPV2GCN_NO_OPTIMIZE, "optimize (the default)"},
    {"--memory-model", NULL, "auto|vulkan|glsl450", set_memory_model, 0,
     "override the module's memory model"},
    {"--max-memory-clause", NULL, "[FUNCTION=]N", set_clause_length, 0,
     "the longest clause (15); 1 for none"},
    {"--lds-dma", NULL, NULL, set_lds_dma, SPV2GCN_LDS_DMA_ON,
     "load straight to LDS wherever possible"},
    {"--no-lds-dma", NULL, NULL, set_lds_dma, SPV2GCN_LDS_DMA_OFF, "never load straight to LDS"},
    {"--max-vgprs", NULL, "N", set_count, FIELD(options.max_vgprs), "use at most N VGPRs"},
    {"--min-waves", NULL, "N", set_count, FIELD(options.min_waves),
     "fit at least N waves on a SIMD"},
    {"--no-spill", NULL, NULL, set_flag, SPV2GCN_NO_SPILL, "fail rather than spill registers"},

    {"-w", NULL, NULL, set_true, FIELD(hide_warnings), "hide warnings"},
    {"-Werror", NULL, NULL, set_true, FIELD(warnings_fail), "make warnings errors"},
    {"--print-after", NULL, "PASS|all", set_string, FIELD(options.print_after),
     "print the program after a pass"},
    {"--disable-pass", NULL, "PASS", disable_pass, 0, "skip an optimization"},
    {"--verify", NULL, NULL, set_flag, SPV2GCN_VERIFY, "check the program after each pass"},
    {"--time-passes", NULL, NULL, set_true, FIELD(time_passes), "print each pass's time"},

    {"--list-targets", NULL, NULL, set_listing, LIST_TARGETS, "list the GPUs and their products"},
    {"--list-capabilities", NULL, NULL, set_listing, LIST_CAPABILITIES,
     "list a target's SPIR-V capabilities"},
    {"--list-passes", NULL, NULL, set_listing, LIST_PASSES, "list the passes, in order"},
    {"--version", NULL, NULL, show_version, 0, "print the version"},
    {"--help", "-h", NULL, show_help, 0, "print this summary"},
};

static void show_help(const struct use *use)
{
    (void)use;
    puts("usage: " PROGRAM " [options] -t TARGET INPUT -o OUTPUT\n"
         "       " PROGRAM " [options] -t TARGET INPUT... --out-dir DIR\n\n"
         "Compiles SPIR-V to AMDGPU machine code. An input is a .spv or .spvasm file, and\n"
         "- stands for standard input or output. @FILE reads more arguments from FILE.\n");
    for (const struct option *option = options; option < options + LENGTH(options); option++) {
        int width =
            printf("  %s%s%s %s", option->letter ? option->letter : "", option->letter ? ", " : "",
                   option->name, option->value ? option->value : "");
        printf("%*s%s\n", 38 - width, "", option->help);
    }
    puts("\nExit status: 0 done, 1 invalid input or file error, 2 wrong usage,\n"
         "3 not supported, 4 over a budget, 5 --check found a difference,\n70 a fault in " PROGRAM
         ".");
    exit_after_printing();
}

/* Sets `attached` to the value in `--name=value`, `-lvalue` or `-MFvalue`, if there is one. */
static bool matches(const struct option *option, char *argument, char **attached)
{
    size_t length = strlen(option->name);
    *attached = NULL;
    if (!strcmp(argument, option->name) || (option->letter && !strcmp(argument, option->letter)))
        return true;
    if (option->name[1] == '-' && !strncmp(argument, option->name, length) &&
        argument[length] == '=')
        *attached = argument + length + 1;
    else if (option->letter && option->value && !strncmp(argument, option->letter, 2))
        *attached = argument + 2;
    else if (option->name[1] != '-' && option->value && !strncmp(argument, option->name, length))
        *attached = argument + length;
    return *attached != NULL;
}

/* Returns how many arguments the option took. The list ends with NULL. */
static size_t apply_option(struct command *command, char **arguments)
{
    struct use use = {command, options, NULL};
    while (!matches(use.option, arguments[0], &use.value))
        if (++use.option == options + LENGTH(options))
            exit_with_usage_error("unknown option '%s'; see --help", arguments[0]);
    bool takes_next = use.option->value && !use.value;
    if (takes_next)
        use.value = arguments[1];
    if (use.option->value && (!use.value || !*use.value))
        exit_with_usage_error("%s needs a value: %s", use.option->name, use.option->value);
    if (!use.option->value && use.value)
        exit_with_usage_error("%s takes no value", use.option->name);
    use.option->apply(&use);
    return takes_next ? 2 : 1;
}

static void check_dependency_options(const struct command *command)
{
    bool names_output = command->out_dir || (command->output && strcmp(command->output, "-") != 0);
    bool is_wanted = command->writes_dependencies || command->depfile;
    if (command->depfile_target && !is_wanted)
        exit_with_usage_error("-MT needs -MD or -MF");
    if (is_wanted && !names_output && !(command->depfile && command->depfile_target))
        exit_with_usage_error("a depfile needs an output file to name, or both -MF and -MT");
}

static void check_complete(const struct command *command)
{
    if (!command->input_count)
        exit_with_usage_error("no input file; see --help");
    if (!command->options.target)
        exit_with_usage_error("no target; give -t and a name from --list-targets");
    if (command->output && command->out_dir)
        exit_with_usage_error("give -o or --out-dir, not both");
    if (command->output && command->input_count > 1)
        exit_with_usage_error("-o takes one input; use --out-dir for several");
    if (!command->output && !command->out_dir && !command->info && !command->stats &&
        !command->golden)
        exit_with_usage_error("no output; give -o FILE or --out-dir DIR");
    check_dependency_options(command);
}

void command_parse(struct command *command, char **argv)
{
    struct arguments arguments;
    arguments_expand(&arguments, argv);
    char **words = arguments.words.items;
    size_t count = arguments.words.count;
    *command = (struct command){
        .arguments = arguments,
        .threads = 1,
        .options.struct_size = sizeof command->options,
        .specializations = allocated(calloc(count + 1, sizeof *command->specializations)),
        .clause_limits = allocated(calloc(count + 1, sizeof *command->clause_limits)),
        .disabled_passes = allocated(calloc(count + 1, sizeof *command->disabled_passes)),
        .inputs = allocated(calloc(count + 1, sizeof *command->inputs)),
        .format = &formats[0],
    };
    command->options.specializations = command->specializations;
    command->options.clause_limits = command->clause_limits;
    command->options.disabled_passes = command->disabled_passes;
    bool options_ended = false;
    for (size_t i = 0; i < count;) {
        if (options_ended || words[i][0] != '-' || !words[i][1]) {
            command->inputs[command->input_count++] = words[i++];
        } else if (!strcmp(words[i], "--")) {
            options_ended = true;
            i++;
        } else {
            i += apply_option(command, words + i);
        }
    }
    if (!command->listing)
        check_complete(command);
    if (command->info || command->stats)
        command->options.flags |= SPV2GCN_DESCRIBE;
}

void command_free(struct command *command)
{
    free(command->specializations);
    free(command->clause_limits);
    free(command->disabled_passes);
    free(command->inputs);
    arguments_free(&command->arguments);
}
