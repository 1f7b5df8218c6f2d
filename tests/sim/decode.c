/* Decodes an instruction when a wave first reaches it: finds its format, and keeps the result. */
#include "decode.h"

#include <stdlib.h>
#include <string.h>

enum {
    IN_GFX9 = 1 << GFX9,
    IN_GFX10 = 1 << GFX10,
    IN_GFX12 = 1 << GFX12,
    IN_GCN = 1 << GFX8 | IN_GFX9,
    FROM_GFX11 = 1 << GFX11 | IN_GFX12,
    IN_RDNA = IN_GFX10 | FROM_GFX11,
    IN_ALL = IN_GCN | IN_RDNA,
    BEFORE_GFX12 = IN_ALL & ~IN_GFX12,
};

/* The first row whose leading bits match decides. */
static const struct encoding {
    unsigned generations;
    unsigned bits, value;
    void (*decode)(struct decoder *);
} encodings[] = {
    {IN_ALL, 7, 0x3f, decode_vop1},        {IN_ALL, 7, 0x3e, decode_vopc},
    {IN_ALL, 1, 0x0, decode_vop2},         {IN_ALL, 9, 0x17d, decode_sop1},
    {IN_ALL, 9, 0x17e, decode_sopc},       {IN_ALL, 9, 0x17f, decode_sopp},
    {IN_ALL, 4, 0xb, decode_sopk},         {IN_ALL, 2, 0x2, decode_sop2},
    {IN_GCN, 6, 0x30, decode_smem},        {IN_GFX9, 9, 0x1a7, decode_vop3p},
    {IN_GCN, 6, 0x34, decode_vop3},        {IN_RDNA, 6, 0x3d, decode_smem},
    {IN_RDNA, 9, 0x198, decode_vop3p},     {IN_RDNA, 6, 0x35, decode_vop3},
    {FROM_GFX11, 6, 0x32, decode_vopd},    {IN_ALL, 6, 0x36, decode_ds},
    {BEFORE_GFX12, 6, 0x37, decode_flat},  {BEFORE_GFX12, 6, 0x38, decode_mubuf},
    {BEFORE_GFX12, 6, 0x3a, decode_mtbuf}, {BEFORE_GFX12, 6, 0x3c, decode_mimg},
    {IN_GCN, 6, 0x31, decode_export},      {IN_RDNA, 6, 0x3e, decode_export},
    {IN_GCN, 6, 0x35, decode_vintrp},      {IN_GFX10, 6, 0x32, decode_vintrp},
    {FROM_GFX11, 8, 0xcd, decode_vinterp}, {FROM_GFX11, 8, 0xce, decode_ldsdir},
    {IN_GFX12, 6, 0x31, decode_vbuffer},   {IN_GFX12, 6, 0x3b, decode_vflat},
    {IN_GFX12, 6, 0x34, decode_vimage},    {IN_GFX12, 6, 0x39, decode_vsample},
};

uint32_t take_dword(struct decoder *decoder)
{
    struct instruction *instruction = decoder->instruction;
    uint64_t offset = (uint64_t)instruction->offset + instruction->bytes;
    if (offset + 4 > decoder->program->code_end)
        report(decoder->machine, "bad-jump", "execution has left the code");
    uint32_t dword;
    memcpy(&dword, decoder->program->image.bytes + offset, sizeof dword);
    instruction->bytes += 4;
    return dword;
}

void take_second_dword(struct decoder *decoder)
{
    decoder->word |= (uint64_t)take_dword(decoder) << 32;
}

static _Noreturn void report_unknown(const struct decoder *decoder)
{
    report(decoder->machine, "unknown-instruction",
           "the simulator knows nothing on %s that begins with 0x%08x",
           decoder->program->processor->name, (uint32_t)decoder->word);
}

static void *keep(struct machine *machine, const void *bytes, size_t size)
{
    void *copy = malloc(size);
    if (!copy)
        report(machine, "out-of-memory", "the host has no memory left");
    return memcpy(copy, bytes, size);
}

const struct operation *set_opcode(struct decoder *decoder, enum format format, unsigned number)
{
    struct program *program = decoder->program;
    uint16_t *index = &program->opcode_index[format][number];
    if (*index == 0) {
        struct opcode opcode = {0};
        bool found = find_opcode(program->processor, format, number, &opcode);
        if (!found && opcode.name[0])
            report(decoder->machine, "unsupported", "%s is not simulated", opcode.name);
        if (!found)
            report_unknown(decoder);
        program->opcodes[program->opcode_count] = keep(decoder->machine, &opcode, sizeof opcode);
        *index = (uint16_t)++program->opcode_count;
    }
    struct instruction *instruction = decoder->instruction;
    instruction->opcode = program->opcodes[*index - 1];
    instruction->operation = &instruction->opcode->operation;
    instruction->classes |= instruction->operation->classes;
    return instruction->operation;
}

static void add_operand(struct register_set *set, const struct operand *operand)
{
    if (operand->kind == REGISTER)
        set_add(set, operand->reg, operand->dwords);
}

void collect_registers(struct instruction *instruction)
{
    instruction->reads = instruction->writes = (struct register_set){0};
    for (const struct instruction *half = instruction; half; half = half->dual) {
        for (unsigned i = 0; i < SOURCES; i++)
            add_operand(&instruction->reads, &half->source[i]);
        add_operand(&instruction->writes, &half->result);
        add_operand(&instruction->writes, &half->mask_result);
    }
    uint64_t classes = instruction->classes;
    unsigned traits = instruction->operation->traits;
    for (unsigned part = 0; classes & IMAGE && part < PARTS; part++)
        set_add(&instruction->reads, instruction->image.parts[part].reg,
                instruction->image.parts[part].bits != 0);
    if (classes & CMPX || (classes & SALU && traits & WRITES_EXEC))
        set_add(&instruction->writes, EXEC, 2);
    if (classes & SALU && traits & WRITES_M0)
        set_add(&instruction->writes, M0, 1);
    if (classes & VALU && traits & SWAPS)
        add_operand(&instruction->writes, &instruction->source[0]);
}

static void decode_format(struct decoder *decoder)
{
    decoder->word = take_dword(decoder);
    for (const struct encoding *row = encodings; row < encodings + COUNT(encodings); row++) {
        if (row->generations >> decoder->generation & 1 &&
            decoder->word >> (32 - row->bits) == row->value) {
            row->decode(decoder);
            return;
        }
    }
    report_unknown(decoder);
}

const struct instruction *decode_at(struct machine *machine, uint32_t offset)
{
    struct program *program = machine->program;
    struct instruction halves[2] = {{.offset = offset}, {.offset = offset}};
    struct decoder decoder = {.machine = machine,
                              .program = program,
                              .generation = program->processor->generation,
                              .instruction = halves};
    machine->instruction = halves;
    decode_format(&decoder);
    collect_registers(halves);
    check_legality(machine, halves);
    estimate_cost(program, halves);

    struct instruction *kept = keep(machine, halves, sizeof *halves * (halves->dual ? 2 : 1));
    kept->dual = halves->dual ? kept + 1 : NULL;
    machine->instruction = program->decoded[offset / 4] = kept;
    return kept;
}
