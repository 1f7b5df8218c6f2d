/* Joins two LDS accesses that differ only in their constants into one instruction, which has an
 * offset of 8 bits for each. Those count elements, or 64 of them. The second of two loads moves up,
 * and the first of two stores down. */
#include "backend/select/address.h"

enum { MAX_DISTANCE = 64, STRIDE_ELEMENTS = 64, OFFSET_RANGE = 256 };

/* For loads and then stores, by an element's dwords, and without and with the stride. */
static const uint16_t opcodes[2][2][2] = {
    {{DS_LOAD_2ADDR_B32, DS_LOAD_2ADDR_STRIDE64_B32},
     {DS_LOAD_2ADDR_B64, DS_LOAD_2ADDR_STRIDE64_B64}},
    {{DS_STORE_2ADDR_B32, DS_STORE_2ADDR_STRIDE64_B32},
     {DS_STORE_2ADDR_B64, DS_STORE_2ADDR_STRIDE64_B64}},
};

struct lds_pair {
    const struct ir_inst *first, *second;
    uint32_t base_bytes; /* what the offsets cannot hold */
    int32_t offsets;
    enum isa_op op;
    mir_operand loaded;
};

static unsigned dwords_of(const struct selector *s, const struct ir_inst *inst)
{
    return ir_moved_value(s->ir, inst)->components;
}

static struct lds_pair **pair_of(const struct selector *s, const struct ir_inst *inst)
{
    return &s->lds_pairs[inst - s->ir->insts.items];
}

/* A store of what was loaded is left for LDS DMA, where there is any. */
static bool can_pair(const struct selector *s, const struct ir_inst *inst)
{
    const struct ir_access *access = ir_access(s->ir, inst);
    const struct ir_inst *moved = ir_moved_value(s->ir, inst);
    return moved->type == IR_B32 && moved->components <= 2 && ir_is_plain(access) &&
           access->align_bytes >= 4 * moved->components &&
           !(s->first_lane_bytes.kind && inst->op == IR_store && moved->op == IR_load);
}

static bool are_alike(const struct selector *s, const struct ir_inst *a, const struct ir_inst *b)
{
    const struct ir_access *first = ir_access(s->ir, a), *second = ir_access(s->ir, b);
    return a->op == b->op && a->args[1] == b->args[1] && first->object == second->object &&
           first->offset_bytes != second->offset_bytes && first->scope == second->scope &&
           first->privacy == second->privacy && dwords_of(s, a) == dwords_of(s, b);
}

/* The base is a round number, so that other pairs can share its sum. */
static bool find_offsets(const struct selector *s, struct lds_pair *pair)
{
    const struct ir_access *access = ir_access(s->ir, pair->first);
    uint32_t start = s->object_offsets[access->object], dwords = dwords_of(s, pair->first);
    uint32_t first = start + (uint32_t)access->offset_bytes;
    uint32_t second = start + (uint32_t)ir_access(s->ir, pair->second)->offset_bytes;
    for (unsigned strided = 2; strided--;) {
        uint32_t unit = 4 * dwords * (strided ? STRIDE_ELEMENTS : 1);
        uint32_t fields = (OFFSET_RANGE - 1) * unit, base = first & ~fields;
        if ((second & ~fields) != base || (pair->op && base))
            continue;
        pair->base_bytes = base;
        pair->offsets = (int32_t)((first & fields) / unit | (second & fields) / unit << 8);
        pair->op = opcodes[pair->first->op == IR_store][dwords - 1][strided];
    }
    return pair->op;
}

/* The second load is of the same object as the first, so it conflicts with no more than that could.
 * It cannot pass a store that was put off either, since it would first meet that one's partner. */
static bool find_partner(const struct selector *s, struct lds_pair *pair)
{
    const struct ir_inst *first = pair->first, *inst = first;
    struct ir_location location = ir_locate(s->module, s->ir, first);
    for (unsigned i = 0; i < MAX_DISTANCE && inst->next; i++) {
        pair->second = inst = ir_inst(s->ir, inst->next);
        if (!ir_has(inst, IR_READS | IR_WRITES))
            continue;
        if (are_alike(s, first, inst) && can_pair(s, inst) &&
            !(s->lds_pairs && *pair_of(s, inst)) && find_offsets(s, pair))
            return true;
        struct ir_location other = ir_locate(s->module, s->ir, inst);
        if ((first->op == IR_load ? ir_could_conflict : ir_conflicts)(&location, &other))
            return false;
    }
    return false;
}

/* Returns the instruction's pair, or NULL if it has no partner. */
static struct lds_pair *pair_up(struct selector *s, const struct ir_inst *inst)
{
    if (s->lds_pairs && *pair_of(s, inst))
        return *pair_of(s, inst);
    struct lds_pair found = {.first = inst};
    if (!s->module->optimize || !can_pair(s, inst) || !find_partner(s, &found))
        return NULL;
    if (!s->lds_pairs)
        s->lds_pairs = ARENA_NEW(s->arena, struct lds_pair *, s->ir->insts.count);
    struct lds_pair *pair = ARENA_RAW(s->arena, struct lds_pair, 1);
    *pair = found;
    return *pair_of(s, found.second) = pair;
}

/* Its memory operand spans both elements. */
static struct mir_inst *emit_pair(struct selector *s, const struct lds_pair *pair, mir_operand def,
                                  mir_operand data)
{
    int32_t distance =
        ir_access(s->ir, pair->second)->offset_bytes - ir_access(s->ir, pair->first)->offset_bytes;
    struct address address = address_of(s, distance < 0 ? pair->second : pair->first);
    uint32_t span_bytes =
        (uint32_t)(distance < 0 ? -distance : distance) + address.location.size_bytes;
    address.offset = pair->first->args[1] ? operand_of(s, pair->first->args[1]) : MIR_NONE;
    address.constant = pair->base_bytes;
    address.no_immediate = true;
    struct mir_inst *inst =
        emit_access(s, &address, 0, span_bytes <= UINT16_MAX ? span_bytes : 0, pair->op, def, data);
    inst->isa.imm = pair->offsets;
    return inst;
}

bool select_lds_pair(struct selector *s, const struct ir_inst *inst, mir_operand *out)
{
    struct lds_pair *pair = pair_up(s, inst);
    if (!pair)
        return false;
    unsigned dwords = dwords_of(s, inst);
    if (inst->op == IR_load) {
        if (inst == pair->first)
            emit_pair(s, pair, pair->loaded = new_vgprs(s, 2 * dwords), MIR_NONE);
        for (unsigned i = 0; i < dwords; i++)
            out[i] = mir_dword(pair->loaded, inst == pair->first ? i : dwords + i);
    } else if (inst == pair->second) {
        mir_operand first = to_vgprs(s, parts_of(s, pair->first->args[2]), dwords);
        mir_operand second = to_vgprs(s, parts_of(s, inst->args[2]), dwords);
        emit_pair(s, pair, MIR_NONE, first)->isa.srcs[2] = second;
    }
    return true;
}
