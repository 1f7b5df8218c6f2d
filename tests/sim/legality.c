/* Rules about a single instruction, checked once when it is decoded. */
#include "machine.h"

/* On GCN, VCC, the XNACK mask and FLAT_SCRATCH come out of the wave's SGPRs, in that order from
 * the top, so using one costs those above it too. */
static void count_sgprs(struct program *program, const struct register_set *used)
{
    unsigned reserved = set_has(used, VCC) || set_has(used, VCC + 1) ? 2 : 0;
    if (program->xnack)
        reserved = 4;
    if (set_has(used, FLAT_SCRATCH) || set_has(used, FLAT_SCRATCH + 1))
        reserved = 6;
    if (reserved > program->sgprs_reserved)
        program->sgprs_reserved = reserved;
    for (unsigned reg = program->sgprs_named; reg < FLAT_SCRATCH; reg++)
        if (set_has(used, reg))
            program->sgprs_named = reg + 1;
}

static void check_vgpr_count(struct machine *machine, const struct operand *operand)
{
    unsigned vgprs = machine->program->descriptor.vgprs;
    unsigned last = operand->reg + operand->dwords - 1u - VGPR0;
    if (is_vgpr(operand) && last >= vgprs)
        report(machine, "register-count", "uses v%u, but the descriptor gives %u VGPRs", last,
               vgprs);
}

void check_register_counts(struct machine *machine, const struct instruction *instruction)
{
    struct program *program = machine->program;
    for (const struct instruction *half = instruction; half; half = half->dual) {
        check_vgpr_count(machine, &half->result);
        for (unsigned i = 0; i < SOURCES; i++)
            check_vgpr_count(machine, &half->source[i]);
    }
    for (unsigned part = 0; instruction->classes & IMAGE && part < PARTS; part++)
        if (instruction->image.parts[part].bits)
            check_vgpr_count(machine, &(struct operand){.kind = REGISTER,
                                                        .reg = instruction->image.parts[part].reg,
                                                        .dwords = 1});
    if (program->processor->generation > GFX9)
        return;
    count_sgprs(program, &instruction->reads);
    count_sgprs(program, &instruction->writes);
    if (program->sgprs_named + program->sgprs_reserved > program->descriptor.sgprs)
        report(machine, "register-count",
               "the code uses s%u and %u reserved SGPRs, but the descriptor gives %u in all",
               program->sgprs_named - 1, program->sgprs_reserved, program->descriptor.sgprs);
}

/* Each different SGPR operand, and the literal, takes a place on the constant bus. */
static unsigned count_scalar_sources(const struct instruction *instruction)
{
    struct register_set seen = {0};
    unsigned count = 0;
    bool has_literal = false;
    for (const struct instruction *half = instruction; half; half = half->dual) {
        for (const struct operand *source = half->source; source < half->source + SOURCES;
             source++) {
            has_literal |= source->kind == LITERAL;
            if (is_sgpr(source) && !set_has(&seen, source->reg)) {
                set_add(&seen, source->reg, 1);
                count++;
            }
        }
    }
    return count + has_literal;
}

static void check_constant_bus(struct machine *machine, const struct instruction *instruction)
{
    bool narrow = machine->program->processor->generation <= GFX9 ||
                  instruction->operation->traits & ONE_SCALAR_SOURCE;
    unsigned limit = narrow ? 1 : 2, count = count_scalar_sources(instruction);
    if (instruction->classes & SELECTS_LANE && set_has(&instruction->reads, M0))
        limit++;
    if (count > limit)
        report(machine, "illegal-operand",
               "it has %u scalar sources, but the constant bus carries %u", count, limit);
}

static bool takes_sign_modifiers(enum type type)
{
    return is_float(type) || type == B16 || type == B32 || type == B64;
}

static void check_modifiers(struct machine *machine, const struct instruction *instruction)
{
    for (unsigned i = 0; i < 3; i++) {
        const struct operand *source = &instruction->source[i];
        bool modified = source->negate || source->absolute || instruction->high[i].negate;
        if (modified && !takes_sign_modifiers(source->type))
            report(machine, "illegal-operand", "source %u is an integer, and has neg or abs", i);
        if (source->type == MASK && (is_vgpr(source) || source->kind == LITERAL))
            report(machine, "illegal-operand", "its lane mask must be in SGPRs");
    }
    bool float_result = is_float(instruction->result.type);
    bool saturates = instruction->operation->traits & SATURATES;
    if (!float_result && (instruction->omod || (instruction->clamp && !saturates)))
        report(machine, "unsupported", "clamp and omod are not simulated for this instruction");
}

static bool has_dpp_variant(const struct instruction *instruction)
{
    const struct operation *operation = instruction->operation;
    bool scales_for_division = operation->traits & WRITES_MASK && is_float(operation->types[0]);
    if (instruction->opcode->format == VOP3P)
        return operation->traits & (MIX | DOT2);
    return !(instruction->classes & (QUARTER_RATE | SELECTS_LANE | PERMLANE | DIV_FMAS)) &&
           !(operation->traits & (SCALAR_RESULT | SWAPS)) && !scales_for_division;
}

static void check_dpp(struct machine *machine, const struct instruction *instruction)
{
    const struct operand *sources = instruction->source;
    if (!has_dpp_variant(instruction))
        report(machine, "illegal-operand", "it does not take DPP");
    for (unsigned i = 0; i < 3; i++) {
        if (instruction->result.dwords > 1 || (sources[i].type != MASK && sources[i].dwords > 1))
            report(machine, "illegal-operand", "DPP does not take 64-bit operands");
        if (sources[i].kind == LITERAL)
            report(machine, "illegal-operand", "DPP does not take a literal");
    }
    if (sources[1].kind != ABSENT && !is_vgpr(&sources[1]) &&
        !(machine->program->processor->features & DPP_SCALAR_SOURCE))
        report(machine, "illegal-operand", "with DPP, source 1 must be a VGPR");
}

static void check_lane_operands(struct machine *machine, const struct instruction *instruction)
{
    const struct operand *sources = instruction->source;
    if (instruction->operation->traits & ONE_LANE) {
        if (is_vgpr(&sources[0]))
            report(machine, "illegal-operand", "source 0 is in the wrong register file");
        return;
    }
    bool reads_lanes = instruction->classes & (PERMLANE | INDEXES_SOURCE) ||
                       instruction->operation->traits & (SCALAR_RESULT | SWAPS);
    if (!reads_lanes && !(instruction->classes & SELECTS_LANE))
        return;
    if (is_vgpr(&sources[0]) != reads_lanes)
        report(machine, "illegal-operand", "source 0 is in the wrong register file");
    if (is_vgpr(&sources[1]) || is_vgpr(&sources[2]))
        report(machine, "illegal-operand", "its lane select must be scalar");
}

/* The two halves read each source through one port, and a VGPR's bank is its number modulo 4. The
 * port for v_dual_fmamk's addend is the third, which has two banks. On gfx12 the
 * second of two moves uses that port too. */
static void check_dual_issue(struct machine *machine, const struct instruction *x)
{
    static const unsigned banks[] = {4, 4, 2};
    if (machine->program->descriptor.wave_size != 32)
        report(machine, "illegal-operand", "VOPD needs wave32");
    if (machine->program->processor->generation >= GFX12 && x->source[1].kind == ABSENT &&
        x->dual->source[1].kind == ABSENT)
        return;
    for (unsigned i = 0; i < COUNT(banks); i++) {
        const struct operand *a = &x->source[i], *b = &x->dual->source[i];
        if (is_vgpr(a) && is_vgpr(b) && a->reg % banks[i] == b->reg % banks[i])
            report(machine, "illegal-operand", "%s and %s are in the same VGPR bank",
                   register_name(a->reg).text, register_name(b->reg).text);
    }
}

/* The low result is forwarded into the pass that makes the high one. LLVM lets it land on the
 * addend's high half when it wants 32 bits alone; valu.c then makes the high result garbage. */
static void check_wide_multiply(struct machine *machine, const struct instruction *instruction)
{
    struct register_set written = {0};
    set_add(&written, instruction->result.reg, 2);
    bool spoils_high_alone =
        result_overlaps_high_addend(instruction) && !is_sgpr(&instruction->mask_result);
    for (unsigned i = 0; i < (spoils_high_alone ? 2 : 3); i++)
        if (set_has_operand(&written, &instruction->source[i]))
            report(machine, "hazard", "64-bit multiply-add: the result overlaps a source");
}

static void check_valu(struct machine *machine, const struct instruction *instruction)
{
    check_constant_bus(machine, instruction);
    check_modifiers(machine, instruction);
    check_lane_operands(machine, instruction);
    if (instruction->classes & DPP)
        check_dpp(machine, instruction);
    if (instruction->dual)
        check_dual_issue(machine, instruction);
    if (instruction->classes & MAD64 && machine->program->processor->features & MAD64_OVERLAP_BUG)
        check_wide_multiply(machine, instruction);
}

static void check_memory(struct machine *machine, const struct instruction *instruction)
{
    enum generation generation = machine->program->processor->generation;
    enum format format = instruction->opcode->format;
    if (generation == GFX10 && instruction->classes & STORES && instruction->dlc)
        report(machine, "hazard", "dlc on a store or an atomic can hang gfx10.3");
    if ((format == MUBUF || format == MTBUF || format == SMEM_FORMAT) &&
        instruction->source[BASE].kind == CONSTANT)
        report(machine, "illegal-operand", "its base is the null register");
    if (generation == GFX8 && instruction->d16)
        report(machine, "unsupported", "gfx803's unpacked d16 is not simulated");
    if (instruction->immediate >= 0)
        return;
    if ((format == FLAT_FORMAT && generation < GFX12) || format == MUBUF || format == MTBUF ||
        instruction->operation->traits & THROUGH_DESCRIPTOR)
        report(machine, "illegal-operand", "its offset cannot be negative");
    bool faults = generation <= GFX9 ? is_sgpr(&instruction->source[BASE])
                                     : generation == GFX10 && instruction->immediate % 4 != 0 &&
                                           is_vgpr(&instruction->source[ADDRESS]);
    if (format == SCRATCH && faults)
        report(machine, "hazard", "negative scratch offset: %d goes wrong on this processor",
               instruction->immediate);
}

/* RDNA fetches three cache lines ahead, and those must be mapped. */
static void check_padding(struct machine *machine, const struct instruction *instruction)
{
    static const unsigned line_bytes[] = {[GFX10] = 64, [GFX11] = 128, [GFX12] = 128};
    unsigned needed = 3 * line_bytes[machine->program->processor->generation];
    unsigned left = machine->program->code_end - instruction->offset - instruction->bytes;
    if (left < needed)
        report(machine, "hazard",
               "prefetch: the code ends %u bytes later, and needs s_code_end up to %u", left,
               needed);
}

void check_legality(struct machine *machine, const struct instruction *instruction)
{
    check_padding(machine, instruction);
    check_register_counts(machine, instruction);
    if (field(instruction->writes.words[1], TTMP0 - 64, M0 - TTMP0))
        report(machine, "illegal-operand", "only a trap handler can write a ttmp register");
    if (instruction->classes & VALU)
        check_valu(machine, instruction);
    if (instruction->classes & (VMEM | SMEM))
        check_memory(machine, instruction);
}
