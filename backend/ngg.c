/* The start of an NGG vertex shader, which passes its primitives through.
 * Needs:  registers. A subgroup is one wave, so it has a vertex and a primitive, and no barrier.
 * Leaves: EXEC holding the lanes that have a vertex. This comes after allocation so that nothing,
 *         not even a spill, can run before it. It overwrites only launch SGPRs that are no input.
 */
#include "backend/mir.h"

/* The counts' SGPR has a byte for the vertices, then one for the primitives. */
enum { VERTEX_COUNT = 0, PRIMITIVE_COUNT = 8 };

struct prologue {
    struct mir_function *function;
    struct mir_inst *start;
};

static mir_operand sgpr(uint32_t number)
{
    return mir_register(ISA_SGPR, number, 1);
}

static struct mir_inst *put(const struct prologue *p, unsigned op, mir_operand def, mir_operand a,
                            mir_operand b)
{
    return mir_insert_before(&p->function->blocks[1], p->start,
                             mir_new_inst(p->function, op, def, a, b));
}

/* Leaves the number of primitives in s0. */
static void request_export_space(const struct prologue *p)
{
    enum { REQUESTED_PRIMITIVES = 12 };
    mir_operand counts = sgpr(ISA_NGG_COUNTS_SGPR);
    put(p, S_BFE_U32, sgpr(0), counts, mir_constant(PRIMITIVE_COUNT | 8 << 16));
    put(p, S_AND_B32, sgpr(1), counts, mir_constant(UINT8_MAX));
    put(p, S_LSHL_B32, sgpr(2), sgpr(0), mir_constant(REQUESTED_PRIMITIVES));
    put(p, S_OR_B32, sgpr(ISA_M0), sgpr(1), sgpr(2));
    put(p, S_SENDMSG, MIR_NONE, MIR_NONE, MIR_NONE)->isa.imm = ISA_GS_ALLOC_REQ;
}

/* s_bfm_b64 reads six bits of a count, too few for 64. s_bfe_u64 reads seven, from bit 16. */
static void enable_lanes(const struct prologue *p, mir_operand counts, unsigned first_bit)
{
    mir_operand exec = mir_register(ISA_SGPR, ISA_EXEC, 2);
    if (p->function->target->wave_size == 32 && !first_bit) {
        put(p, S_BFM_B64, exec, counts, mir_constant(0));
        return;
    }
    put(p, S_LSHL_B32, sgpr(0), counts, mir_constant(16 - first_bit));
    put(p, S_BFE_U64, exec, mir_register(ISA_CONSTANT, UINT32_MAX, 2), sgpr(0));
}

void mir_export_primitives(struct mir_function *function)
{
    if (!isa_is_ngg(function->kernel))
        return;
    struct prologue p = {function, function->blocks[1].first};
    mir_operand counts = sgpr(ISA_NGG_COUNTS_SGPR);
    if (function->target->chip->generation < ISA_GFX11) {
        request_export_space(&p);
        enable_lanes(&p, sgpr(0), 0);
    } else {
        enable_lanes(&p, counts, PRIMITIVE_COUNT);
    }
    mir_operand primitive = mir_register(ISA_VGPR, ISA_NGG_PRIMITIVE_VGPR, 1);
    put(&p, EXP, MIR_NONE, primitive, MIR_NONE)->isa.imm = ISA_TARGET_PRIMITIVE | ISA_DONE;
    enable_lanes(&p, counts, VERTEX_COUNT);
}
