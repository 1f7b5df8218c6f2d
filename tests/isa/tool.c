/* Drives isa/ without a compiler in front of it. tool.py is its only caller.
 *
 *   isa-tool chips
 *   isa-tool rows    TARGET WAVE           the opcodes that the target has
 *   isa-tool vgprs   TARGET WAVE           the most VGPRs for 1, 2, ... waves
 *   isa-tool each    TARGET WAVE           encodes each instruction of standard input alone
 *   isa-tool kernel  TARGET WAVE ELF ASM   writes the kernel that standard input describes
 *
 * A line of input is a word and numbers: a setting, `argument`, or `inst`. */
#include <stdio.h>
#include <stdlib.h>

#include "isa/format.h"
#include "isa/kernel.h"

static struct context context;
static struct isa_kernel kernel = {.name = "main"};
static VECTOR(const struct isa_inst *) insts;

static _Noreturn void give_up(const char *message)
{
    fprintf(stderr, "%s\n", message);
    exit(1);
}

static uint32_t number(char **cursor)
{
    return (uint32_t)strtoll(*cursor, cursor, 0);
}

static const char *rest_of_line(const char *cursor)
{
    struct text text = {.arena = &context.shader};
    text_append(&text, cursor + 1, strcspn(cursor + 1, "\n"));
    return text.bytes;
}

static void read_operands(char **cursor, struct isa_operand *operands, unsigned count)
{
    for (struct isa_operand *operand = operands; operand < operands + count; operand++) {
        operand->kind = (uint8_t)number(cursor);
        operand->dwords = (uint8_t)number(cursor);
        operand->modifiers = (uint8_t)number(cursor);
        operand->value = number(cursor);
    }
}

static void read_inst(char *cursor)
{
    struct isa_inst *inst = ARENA_NEW(&context.shader, struct isa_inst, 1);
    uint32_t repeats = number(&cursor);
    inst->op = (uint16_t)number(&cursor);
    inst->flags = (uint8_t)number(&cursor);
    inst->imm = (int32_t)number(&cursor);
    inst->address_count = (uint8_t)number(&cursor);
    inst->addresses = ARENA_NEW(&context.shader, struct isa_operand, inst->address_count + 1U);
    read_operands(&cursor, inst->defs, ISA_MAX_DEFS);
    read_operands(&cursor, inst->srcs, ISA_MAX_SRCS);
    read_operands(&cursor, inst->addresses, inst->address_count);
    while (repeats--)
        VECTOR_PUSH(&context.shader, insts, inst);
}

static void read_argument(char *cursor)
{
    struct isa_argument argument;
    argument.offset_bytes = number(&cursor);
    argument.size_bytes = number(&cursor);
    argument.is_address = number(&cursor);
    argument.name = rest_of_line(cursor);
    VECTOR_PUSH(&context.shader, kernel.arguments, argument);
}

static void read_settings(char *cursor)
{
    uint32_t *const numbers[] = {&kernel.label_count,
                                 &kernel.workgroup_size[0],
                                 &kernel.workgroup_size[1],
                                 &kernel.workgroup_size[2],
                                 &kernel.vgprs,
                                 &kernel.sgprs,
                                 &kernel.spilled_vgprs,
                                 &kernel.spilled_sgprs,
                                 &kernel.lds_bytes,
                                 &kernel.scratch_bytes};
    bool *const switches[] = {&kernel.reads_workgroup_id[0],
                              &kernel.reads_workgroup_id[1],
                              &kernel.reads_workgroup_id[2],
                              &kernel.wgp_mode,
                              &kernel.uses_vcc,
                              &kernel.float32.keep_denormals,
                              &kernel.float32.round_toward_zero,
                              &kernel.float16_64.keep_denormals,
                              &kernel.float16_64.round_toward_zero};
    for (size_t i = 0; i < ARRAY_LENGTH(numbers); i++)
        *numbers[i] = number(&cursor);
    for (size_t i = 0; i < ARRAY_LENGTH(switches); i++)
        *switches[i] = number(&cursor);
    kernel.local_id_axes = (uint8_t)number(&cursor);
    kernel.name = rest_of_line(cursor);
}

static void read_kernel(void)
{
    char line[1024];
    while (fgets(line, sizeof line, stdin)) {
        char *cursor = line + strcspn(line, " ");
        if (strncmp(line, "inst ", 5) == 0)
            read_inst(cursor);
        else if (strncmp(line, "argument ", 9) == 0)
            read_argument(cursor);
        else if (strncmp(line, "settings ", 9) == 0)
            read_settings(cursor);
        else
            give_up(line);
    }
    kernel.insts = insts.items;
    kernel.inst_count = insts.count;
}

static void list_rows(void)
{
    static const char *const enumerators[ISA_OP_COUNT] = {
#define OP(name, ...) [name] = #name,
#include "isa/opcodes.def"
#undef OP
    };
    for (enum isa_op op = LABEL; op < ISA_OP_COUNT; op++) {
        const struct isa_row *row = &isa_rows[op];
        if (isa_op_exists(&kernel.target, op))
            printf("%s %s %s %u %u %u %u %u %u %u %u\n", enumerators[op],
                   isa_op_name(&kernel.target, op),
                   isa_ops[op].swapped ? enumerators[isa_ops[op].swapped] : "-", op,
                   isa_opcode(&kernel.target, op).format, isa_ops[op].properties, row->results[0],
                   row->results[1], row->sources[0], row->sources[1], row->sources[2]);
    }
}

static void encode_alone(uint32_t index)
{
    struct isa_kernel alone = kernel;
    alone.insts += index;
    alone.inst_count = 1;
    if (setjmp(context.unwind)) {
        printf("refused %s\n", context.message);
        return;
    }
    isa_encode(&context, &alone);
    printf("words");
    for (uint32_t i = 0; i < alone.code_bytes / 4; i++)
        printf(" %08x", alone.code[i]);
    printf("\n");
}

static void write_file(const char *path,
                       void (*writer)(struct context *, const struct isa_kernel *, struct text *))
{
    struct text text = {.arena = &context.shader};
    writer(&context, &kernel, &text);
    FILE *file = fopen(path, "wb");
    if (!file || fwrite(text.bytes, 1, text.length, file) != text.length || fclose(file))
        give_up(path);
}

static void print_facts(void)
{
    struct isa_occupancy occupancy = isa_occupancy(&kernel);
    struct isa_launch_sgprs launch = isa_launch_sgprs(&kernel);
    struct isa_register registers[ISA_MAX_REGISTERS];
    uint32_t count = isa_registers(&kernel, registers);
    printf("{");
    for (uint32_t i = 0; i < count; i++)
        printf("\"%s\": %u, ", registers[i].name, registers[i].value);
    printf("\"waves\": %u, \"limiter\": \"%s\", ", occupancy.waves_per_simd, occupancy.limiter);
    printf("\"instructions\": %u, \"code_bytes\": %u, \"sgprs\": %u, ", kernel.instructions,
           kernel.code_bytes, kernel.sgprs);
    printf("\"launch\": [%u, %u, %u, %u, %u, %u, %u]}\n", launch.arguments, launch.workgroup_id[0],
           launch.workgroup_id[1], launch.workgroup_id[2], launch.scratch_wave_offset,
           launch.user_count, launch.count);
}

static void run(const char *command, char **paths, int path_count)
{
    if (strcmp(command, "rows") == 0) {
        list_rows();
    } else if (strcmp(command, "vgprs") == 0) {
        for (uint32_t waves = 1; waves <= kernel.target.chip->max_waves_per_simd; waves++)
            printf("%u\n", isa_vgprs_for_waves(&kernel.target, waves));
    } else if (strcmp(command, "each") == 0) {
        read_kernel();
        for (uint32_t i = 0; i < kernel.inst_count; i++)
            encode_alone(i);
    } else if (strcmp(command, "kernel") == 0 && path_count == 2) {
        read_kernel();
        isa_encode(&context, &kernel);
        write_file(paths[0], isa_write_elf);
        write_file(paths[1], isa_write_asm);
        print_facts();
    } else {
        give_up("no such command");
    }
}

int main(int argc, char **argv)
{
    if (argc == 2 && strcmp(argv[1], "chips") == 0) {
        for (size_t i = 0; i < isa_chip_count; i++)
            puts(isa_chips[i].name);
        return 0;
    }
    if (argc < 4)
        give_up("usage: isa-tool COMMAND TARGET WAVE");
    const char *problem = isa_parse_target(argv[2], &kernel.target);
    if (problem)
        give_up(problem);
    kernel.target.wave_size = number(&argv[3]);

    context_init(&context);
    if (setjmp(context.unwind))
        give_up(context.message);
    run(argv[1], argv + 4, argc - 4);
    context_free(&context);
    return 0;
}
