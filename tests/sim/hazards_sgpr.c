/* SGPRs that are read by a VALU instruction, overwritten, and read again too soon. On gfx11 the
 * first read must be of a lane mask, in wave64. On gfx12 any read of the pair counts, for ever. */
#include "machine.h"

/* In the second word of a register set. */
#define VCC_BITS (3ull << VCC % 64)
#define WATCHABLE_BITS low_bits(TTMP0 - 64)

static void check_reader(struct wave *wave, const struct instruction *reader, const char *rule,
                         const char *role)
{
    const struct hazards *hazards = &wave->hazards;
    for (unsigned word = 0; word < 2; word++) {
        uint64_t unsafe = reader->reads.words[word] &
                          (hazards->salu_overwrote[word] | hazards->valu_overwrote[word]);
        if (!unsafe)
            continue;
        unsigned reg = 64 * word + first_lane(unsafe);
        bool by_salu = hazards->salu_overwrote[word] >> reg % 64 & 1;
        report(wave->machine, "hazard",
               "%s: it reads %s, %s until the write at %#x, which needs %s(0) after it", rule,
               register_name(reg).text, role, hazards->overwritten_at[reg],
               by_salu      ? "sa_sdst"
               : reg >= VCC ? "va_vcc"
                            : "va_sdst");
    }
}

static void note_writes(struct hazards *hazards, const struct instruction *instruction)
{
    uint64_t *overwrote =
        instruction->classes & VALU ? hazards->valu_overwrote : hazards->salu_overwrote;
    for (unsigned word = 0; word < 2; word++) {
        uint64_t written = instruction->writes.words[word] & hazards->watched[word];
        overwrote[word] |= written;
        for_each_lane(bit, written) hazards->overwritten_at[64ull * word + bit] =
            instruction->offset;
    }
}

static void finish_valu_writes(struct hazards *hazards, bool of_sgprs, bool of_vcc)
{
    if (of_sgprs) {
        hazards->valu_overwrote[0] = 0;
        hazards->valu_overwrote[1] &= VCC_BITS;
    }
    if (of_vcc)
        hazards->valu_overwrote[1] &= ~VCC_BITS;
}

static void finish_salu_writes(struct hazards *hazards)
{
    hazards->salu_overwrote[0] = hazards->salu_overwrote[1] = 0;
}

static void apply_depctr(struct hazards *hazards, uint32_t counts)
{
    unsigned va_sdst = field(counts, 9, 3), va_vcc = field(counts, 1, 1),
             sa_sdst = field(counts, 0, 1);
    finish_valu_writes(hazards, va_sdst == 0, va_vcc == 0);
    if (sa_sdst == 0)
        finish_salu_writes(hazards);
}

/* Mesa forgets the masks when a VALU reads any SGPR, and knows no hazard with a VALU writer. */
static void forget_as_mesa_does(struct hazards *hazards, const struct instruction *instruction)
{
    const uint64_t *reads = instruction->reads.words;
    hazards->valu_overwrote[0] = hazards->valu_overwrote[1] = 0;
    if (instruction->classes & VALU && (reads[0] || reads[1] & low_bits(EXEC - 64)))
        hazards->watched[0] = hazards->watched[1] = 0;
}

static void check_mask_writes(struct wave *wave, const struct instruction *instruction)
{
    struct hazards *hazards = &wave->hazards;
    if (wave->machine->dispatch->mesa_rules)
        forget_as_mesa_does(hazards, instruction);
    if (instruction->classes & (SALU | VALU)) {
        check_reader(wave, instruction, "mask write", "a lane mask");
        note_writes(hazards, instruction);
    }
    for (unsigned word = 0; word < 2; word++)
        hazards->watched[word] &= ~instruction->writes.words[word];
    const struct operand *mask =
        &instruction->source[instruction->classes & DIV_FMAS ? IMPLICIT : 2];
    if (instruction->classes & VALU && mask->type == MASK && is_sgpr(mask) && mask->reg <= VCC)
        hazards->watched[mask->reg / 64] |= 3ull << mask->reg % 64;
}

static uint64_t whole_pairs(uint64_t registers)
{
    return ((registers | registers >> 1) & UINT64_MAX / 3) * 3;
}

static void watch_sources(struct hazards *hazards, const struct instruction *instruction)
{
    if (instruction->classes & VALU) {
        hazards->watched[0] |= whole_pairs(instruction->reads.words[0]);
        hazards->watched[1] |= whole_pairs(instruction->reads.words[1] & WATCHABLE_BITS);
    }
}

/* For Mesa, a SALU's write is over after ten more SALU instructions, or eleven for a VALU. */
static void expire_as_mesa_does(struct hazards *hazards, const struct instruction *instruction)
{
    unsigned lifetime = instruction->classes & VALU ? 11 : 10;
    bool counts = instruction->classes & SALU && instruction->opcode->format != SOPP;
    for (unsigned word = 0; word < 2; word++) {
        for_each_lane(bit, hazards->salu_overwrote[word] & instruction->reads.words[word])
        {
            if (hazards->salu_count - hazards->salu_count_at_write[64ull * word + bit] >= lifetime)
                hazards->salu_overwrote[word] &= ~(1ull << bit);
        }
    }
    hazards->salu_count += counts;
    for (unsigned word = 0; counts && word < 2; word++) {
        for_each_lane(bit, instruction->writes.words[word])
        {
            hazards->salu_count_at_write[64ull * word + bit] = hazards->salu_count;
        }
    }
}

/* The SALU stalls until the VALU's writes are over when it reads an SGPR, and for Mesa also when it
 * writes one. */
static void stall_salu(struct wave *wave, const struct instruction *instruction)
{
    struct register_set used = instruction->reads;
    if (wave->machine->dispatch->mesa_rules)
        set_merge(&used, &instruction->writes);
    uint64_t high = used.words[1] & WATCHABLE_BITS;
    finish_valu_writes(&wave->hazards, used.words[0] || high & ~VCC_BITS, high & VCC_BITS);
}

/* VCC has one last writer. */
static void check_sgpr_reads(struct wave *wave, const struct instruction *instruction)
{
    struct hazards *hazards = &wave->hazards;
    enum format format = instruction->opcode->format;
    if (format == SMEM_FORMAT || format == MUBUF || format == MTBUF || format == MIMG) {
        finish_valu_writes(hazards, true, true);
        finish_salu_writes(hazards);
    }
    if (!(instruction->classes & (SALU | VALU)) && format != SOPP)
        return;
    if (!(instruction->classes & VALU))
        stall_salu(wave, instruction);
    if (wave->machine->dispatch->mesa_rules)
        expire_as_mesa_does(hazards, instruction);
    check_reader(wave, instruction, "SGPR read", "a VALU's source");
    if (!wave->machine->dispatch->mesa_rules) /* Mesa does not count a writer's own read */
        watch_sources(hazards, instruction);
    if (instruction->writes.words[1] & VCC_BITS) {
        hazards->salu_overwrote[1] &= ~VCC_BITS;
        hazards->valu_overwrote[1] &= ~VCC_BITS;
    }
    note_writes(hazards, instruction);
    watch_sources(hazards, instruction);
}

void check_sgpr_hazards(struct wave *wave, const struct instruction *instruction)
{
    if (instruction->classes & DEPCTR)
        apply_depctr(&wave->hazards, (uint32_t)instruction->immediate);
    else if (has_feature(wave, SGPR_READ_HAZARD))
        check_sgpr_reads(wave, instruction);
    else if (has_feature(wave, MASK_WRITE_HAZARD) && wave->size == 64)
        check_mask_writes(wave, instruction);
}
