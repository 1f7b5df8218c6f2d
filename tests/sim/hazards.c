/* The hazards before gfx11, nearly all of which wait states cure. They are judged on the
 * instructions that a wave really executed, so they carry across branches, loops and calls. */
#include "machine.h"

/* An LDS transfer is a VALU instruction as producer and consumer, but never as the one between. */
#define ANY_VALU (VALU | LDS_DMA)

static bool shares_sgpr(const struct instruction *producer, const struct instruction *consumer)
{
    return first_common(&producer->writes, &consumer->reads, 0) < VGPR0;
}

static bool shares_vgpr(const struct instruction *producer, const struct instruction *consumer)
{
    return first_common(&producer->writes, &consumer->reads, VGPR0) < REGISTERS;
}

static bool writes_moved_source(const struct instruction *producer,
                                const struct instruction *consumer)
{
    return set_has_operand(&producer->writes, &consumer->source[0]);
}

static bool writes_lane_select(const struct instruction *producer,
                               const struct instruction *consumer)
{
    return set_has_operand(&producer->writes, &consumer->source[1]);
}

static bool writes_pair(const struct instruction *producer, unsigned reg)
{
    return set_has(&producer->writes, reg) || set_has(&producer->writes, reg + 1);
}

static bool writes_vcc(const struct instruction *producer, const struct instruction *consumer)
{
    (void)consumer;
    return writes_pair(producer, VCC);
}

static bool writes_exec(const struct instruction *producer, const struct instruction *consumer)
{
    (void)consumer;
    return writes_pair(producer, EXEC);
}

static bool writes_m0(const struct instruction *producer, const struct instruction *consumer)
{
    (void)consumer;
    return set_has(&producer->writes, M0);
}

static bool changes_zero_flag(const struct instruction *producer,
                              const struct instruction *consumer)
{
    return consumer->classes & ANY_VALU &&
           (writes_pair(producer, VCC) || writes_pair(producer, EXEC));
}

static bool same_hardware_register(const struct instruction *producer,
                                   const struct instruction *consumer)
{
    return field((uint32_t)(producer->immediate ^ consumer->immediate), 0, 6) == 0;
}

static bool overwrites_data(const struct instruction *producer, const struct instruction *consumer)
{
    return set_has_operand(&consumer->writes, &producer->source[DATA]);
}

static const struct rule {
    const char *name;
    enum feature feature;
    uint64_t producer, consumer, cleared_by; /* classes */
    unsigned wait_states;
    bool (*applies)(const struct instruction *producer, const struct instruction *consumer);
} rules[] = {
    {"VALU-written SGPR read by VMEM", GCN_WAIT_STATES, ANY_VALU, VMEM, 0, 5, shares_sgpr},
    {"VALU-written lane select", GCN_WAIT_STATES, ANY_VALU, SELECTS_LANE, 0, 4, writes_lane_select},
    {"VALU-written VCC read by v_div_fmas", GCN_WAIT_STATES, ANY_VALU, DIV_FMAS, 0, 4, writes_vcc},
    {"VALU-written VGPR read by DPP", GCN_WAIT_STATES, ANY_VALU, DPP, 0, 2, shares_vgpr},
    {"VALU-written EXEC before DPP", GCN_WAIT_STATES, ANY_VALU, DPP, 0, 5, writes_exec},
    {"s_setreg", GCN_WAIT_STATES, SETREG, SETREG | GETREG, 0, 2, same_hardware_register},
    {"wide store's data overwritten", GCN_WAIT_STATES, WIDE_STORE, ANY_VALU, 0, 1, overwrites_data},
    {"SALU-written M0", GCN_WAIT_STATES, SALU, SENDMSG, 0, 1, writes_m0},
    {"SALU-written M0", EARLY_M0_HAZARD, SALU, READS_M0_EARLY, 0, 1, writes_m0},
    {"VCCZ or EXECZ as data", GCN_WAIT_STATES, ANY_VALU, READS_ZERO_FLAG, 0, 5, changes_zero_flag},
    {"float atomic before s_denorm_mode", ATOMIC_DENORM_MODE_HAZARD, FLOAT_ATOMIC, DENORM_MODE,
     VALU | WAITCNT, 3, NULL},
    {"SALU-written EXEC before a long NSA instruction", EXEC_NSA_HAZARD, SALU, LONG_NSA, 0, 1,
     writes_exec},
};

static void check_rule(struct wave *wave, const struct rule *rule,
                       const struct instruction *consumer)
{
    /* Mesa pads only for the source that DPP moves. */
    bool (*applies)(const struct instruction *, const struct instruction *) =
        rule->applies == shares_vgpr && wave->machine->dispatch->mesa_rules ? writes_moved_source
                                                                            : rule->applies;
    for (unsigned age = 0, states = 0; states < rule->wait_states; age++) {
        const struct instruction *earlier = recall(&wave->hazards.all, age);
        if (!earlier || earlier->classes & rule->cleared_by)
            return;
        if (earlier->classes & rule->producer && (!applies || applies(earlier, consumer)))
            report(wave->machine, "hazard",
                   "%s: it needs %u wait states after %s at %#x, and has %u", rule->name,
                   rule->wait_states, earlier->opcode->name, earlier->offset, states);
        states += wait_states(earlier);
    }
}

static bool tests_vccz(const struct instruction *instruction)
{
    for (unsigned i = 0; i < 3 && instruction->classes & READS_ZERO_FLAG; i++)
        if (instruction->source[i].kind == VCCZ_FLAG)
            return true;
    return instruction->opcode->format == SOPP && instruction->operation->traits & TESTS_VCC;
}

/* GCN updates VCCZ only when both halves of VCC are written at once. No waiting cures that. */
static void check_vccz(struct wave *wave, const struct instruction *instruction)
{
    const struct instruction *writer = wave->hazards.vcc_half_writer;
    if (writer && tests_vccz(instruction))
        report(wave->machine, "hazard",
               "stale VCCZ: %s at %#x wrote half of VCC; it needs a write of the whole",
               writer->opcode->name, writer->offset);
    bool low = set_has(&instruction->writes, VCC), high = set_has(&instruction->writes, VCC + 1);
    if (low || high)
        wave->hazards.vcc_half_writer = low && high ? NULL : instruction;
}

static void check_wait_states(struct wave *wave, const struct instruction *instruction)
{
    for (const struct rule *rule = rules; rule < rules + COUNT(rules); rule++)
        if (instruction->classes & rule->consumer && has_feature(wave, rule->feature))
            check_rule(wave, rule, instruction);
}

void check_hazards(struct wave *wave, const struct instruction *instruction)
{
    if (has_feature(wave, EXPORT_PRIORITY_BUG))
        check_export_priority(wave, instruction);
    if (wave->generation >= GFX11)
        check_gfx11_hazards(wave, instruction);
    else
        check_wait_states(wave, instruction);
    if (wave->generation <= GFX9)
        check_vccz(wave, instruction);
    remember(&wave->hazards.all, instruction);
}
