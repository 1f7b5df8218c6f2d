/* The VGPR hazards of gfx11 and gfx12, which s_waitcnt_depctr or a separating instruction cures. */
#include "machine.h"

enum {
    TRANS_VALU_LIMIT = 5,
    TRANS_TRANS_LIMIT = 1,
    FORWARD_WRITES_LIMIT = 2,
    FORWARD_READ_LIMIT = 4,
    NO_VDST_WAIT = 15,
};
enum { TOO_OLD = FORWARD_READ_LIMIT + FORWARD_WRITES_LIMIT + 2 };

static void check_trans_use(struct wave *wave, const struct instruction *reader)
{
    const struct hazards *hazards = &wave->hazards;
    uint64_t recent = hazards->transcendentals & low_bits(TRANS_VALU_LIMIT + 1);
    for (unsigned between = 0; recent && between <= TRANS_TRANS_LIMIT; between++) {
        const struct instruction *writer = recall(&hazards->valu, first_lane(recent));
        unsigned reg = first_common(&writer->writes, &reader->reads, VGPR0);
        if (reg < REGISTERS)
            report(wave->machine, "hazard",
                   "VALU trans use: it reads %s from %s at %#x, and needs va_vdst(0)",
                   register_name(reg).text, writer->opcode->name, writer->offset);
        recent &= recent - 1;
    }
}

/* How many VALU instructions have run since one wrote the operand. */
static unsigned age_of(const struct hazards *hazards, const struct operand *source)
{
    for (unsigned age = 0; is_vgpr(source) && age < TOO_OLD && age < hazards->valu.count; age++)
        if (set_has_operand(&recall(&hazards->valu, age)->writes, source))
            return age;
    return TOO_OLD;
}

/* The newest source is paired with the newest one from before the write of EXEC. */
static void check_partial_forwarding(struct wave *wave, const struct instruction *reader)
{
    const struct hazards *hazards = &wave->hazards;
    if (!(hazards->exec_writes & low_bits(TOO_OLD)))
        return;
    unsigned ages[3], newer = TOO_OLD, older = TOO_OLD;
    for (unsigned i = 0; i < 3; i++) {
        ages[i] = age_of(hazards, &reader->source[i]);
        newer = ages[i] < newer ? ages[i] : newer;
    }
    for (unsigned i = 0; i < 3; i++)
        if (ages[i] < older && hazards->exec_writes & low_bits(ages[i] + 1) & ~low_bits(newer + 1))
            older = ages[i];
    if (newer <= FORWARD_READ_LIMIT && older - newer - 1 <= FORWARD_WRITES_LIMIT && older < TOO_OLD)
        report(wave->machine, "hazard",
               "partial forwarding: EXEC changed between its sources' writes at %#x and %#x; it "
               "needs va_vdst(0)",
               recall(&hazards->valu, older)->offset, recall(&hazards->valu, newer)->offset);
}

/* Forwarding tells the two sources on a port apart by parity alone, and so can miss that one of
 * them is yet to be written. The LLVM that repairs this avoids all such pairs, and so does Mesa. */
static void check_dual_interlock(struct wave *wave, const struct instruction *x)
{
    for (unsigned i = 0; i < 2; i++) {
        const struct operand *a = &x->source[i], *b = &x->dual->source[i];
        if (is_vgpr(a) && is_vgpr(b) && a->reg % 2 == b->reg % 2)
            report(wave->machine, "hazard", "VOPD interlock: %s and %s must differ in parity",
                   register_name(a->reg).text, register_name(b->reg).text);
    }
}

static void check_dual_overwrite(struct wave *wave, const struct instruction *x)
{
    for (const struct operand *source = x->dual->source; source < x->dual->source + 3; source++)
        if (is_vgpr(source) && source->reg == x->result.reg)
            report(wave->machine, "hazard",
                   "VOPD overwrite: the first half writes %s, which the second reads",
                   register_name(source->reg).text);
}

static bool reads_two_sgprs(const struct instruction *half)
{
    return is_sgpr(&half->source[0]) && is_sgpr(&half->source[2]);
}

/* The rules that LLVM 22 does not keep. Those that it does are in legality.c. */
static void check_dual_halves(struct wave *wave, const struct instruction *x)
{
    const struct sim_dispatch *dispatch = wave->machine->dispatch;
    if (dispatch->llvm22_rules)
        return;
    if (reads_two_sgprs(x) || reads_two_sgprs(x->dual))
        report(wave->machine, "illegal-operand", "a half of a VOPD has VCC and another SGPR");
    if (has_feature(wave, DUAL_INTERLOCK_BUG) && !dispatch->mesa_rules)
        check_dual_interlock(wave, x);
    if (has_feature(wave, DUAL_OVERWRITE_HAZARD))
        check_dual_overwrite(wave, x);
}

static void drain_valu(struct hazards *hazards)
{
    hazards->valu.count = hazards->exec_writes = hazards->transcendentals = 0;
}

static void check_valu(struct wave *wave, const struct instruction *instruction)
{
    struct hazards *hazards = &wave->hazards;
    if (instruction->dual)
        check_dual_halves(wave, instruction);
    if (has_feature(wave, TRANS_USE_HAZARD))
        check_trans_use(wave, instruction);
    if (has_feature(wave, PARTIAL_FORWARDING_HAZARD) && wave->size == 64)
        check_partial_forwarding(wave, instruction);
    if (has_feature(wave, CMPX_PERMLANE_HAZARD) && instruction->classes & PERMLANE && hazards->cmpx)
        report(wave->machine, "hazard",
               "VCMPX and permlane: it needs a real VALU instruction after %s at %#x",
               hazards->cmpx->opcode->name, hazards->cmpx->offset);
    if (!(instruction->classes & V_NOP))
        hazards->cmpx = instruction->classes & CMPX ? instruction : NULL;
    remember(&hazards->valu, instruction);
    hazards->exec_writes <<= 1;
    hazards->transcendentals =
        hazards->transcendentals << 1 | ((instruction->classes & TRANS) != 0);
}

static void check_release(struct wave *wave, const struct instruction *instruction)
{
    if (wave->hazards.vgprs_released &&
        instruction->classes & (VALU | VMEM | DS | EXPORT | PARAM_LOAD))
        report(wave->machine, "hazard", "VGPR release: the wave has given its VGPRs away");
    if (!(instruction->classes & SENDMSG) || instruction->immediate != MESSAGE_DEALLOC_VGPRS)
        return;
    const struct instruction *previous = recall(&wave->hazards.all, 0);
    if (!previous || !(previous->classes & S_NOP))
        report(wave->machine, "hazard", "VGPR release: it needs s_nop in front");
    if (store_is_pending(wave, TO_SCRATCH))
        report(wave->machine, "hazard", "VGPR release: a scratch store is pending");
}

static bool uses(const struct instruction *instruction, const struct operand *operand)
{
    return set_has_operand(&instruction->reads, operand) ||
           set_has_operand(&instruction->writes, operand);
}

/* wait_vdst counts VALU instructions in flight, and a transcendental leaves them out of order. */
static void check_load_after_valu(struct wave *wave, const struct instruction *load)
{
    struct hazards *hazards = &wave->hazards;
    for (unsigned age = 0; age < NO_VDST_WAIT && age < hazards->valu.count; age++) {
        const struct instruction *user = recall(&hazards->valu, age);
        if (!uses(user, &load->result))
            continue;
        unsigned needed = hazards->transcendentals & low_bits(age + 1) ? 0 : age;
        if (load->interpolation.wait > needed)
            report(wave->machine, "hazard",
                   "LDS direct after VALU: %s at %#x uses %s; it needs wait_vdst:%u",
                   user->opcode->name, user->offset, register_name(load->result.reg).text, needed);
        break;
    }
    if (load->interpolation.wait == 0)
        drain_valu(hazards);
}

static void check_load_after_memory(struct wave *wave, const struct instruction *load)
{
    for (enum queue_id id = 0; id < SMEM_QUEUE; id++) {
        const struct queue *queue = &wave->waits.queues[id];
        for (uint64_t serial = queue->retired; serial < queue->issued; serial++) {
            const struct instruction *user = queue->events[serial % QUEUE_LENGTH].instruction;
            if (serial >= wave->hazards.sources_read[id] && uses(user, &load->result))
                report(wave->machine, "hazard",
                       "LDS direct after VMEM: %s at %#x uses %s; it needs vm_vsrc(0)",
                       user->opcode->name, user->offset, register_name(load->result.reg).text);
        }
    }
}

/* After one of these, every earlier memory instruction has read its VGPRs. */
static bool waits_for_sources(const struct wave *wave, const struct instruction *instruction)
{
    uint32_t counts = (uint32_t)instruction->immediate;
    return instruction->classes & (VALU | EXPORT) || instruction->interpolation.waits_for_sources ||
           (instruction->classes & DEPCTR && field(counts, 2, 3) == 0) ||
           (wave->generation == GFX11 && instruction->classes & WAITCNT &&
            instruction->opcode->format == SOPP && counts == 0);
}

static bool waits_for_valu(const struct instruction *instruction)
{
    enum format format = instruction->opcode->format;
    return instruction->classes & (VMEM | DS | EXPORT) || format == MUBUF || format == GLOBAL ||
           (instruction->classes & DEPCTR && field((uint32_t)instruction->immediate, 12, 4) == 0);
}

void check_gfx11_hazards(struct wave *wave, const struct instruction *instruction)
{
    struct hazards *hazards = &wave->hazards;
    check_release(wave, instruction);
    check_sgpr_hazards(wave, instruction);
    for (enum queue_id id = 0; id < SMEM_QUEUE && waits_for_sources(wave, instruction); id++)
        hazards->sources_read[id] = wave->waits.queues[id].issued;
    if (instruction->classes & PARAM_LOAD) {
        check_load_after_valu(wave, instruction);
        check_load_after_memory(wave, instruction);
    }
    if (instruction->classes & VALU)
        check_valu(wave, instruction);
    else if (waits_for_valu(instruction))
        drain_valu(hazards);
    else if (set_has(&instruction->writes, EXEC) || set_has(&instruction->writes, EXEC + 1))
        hazards->exec_writes |= 1;
}
