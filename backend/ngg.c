/* The start of an NGG vertex shader, which passes its primitives through.
 * Needs:  registers. A subgroup is one wave, so it has a vertex and a primitive, and no barrier.
 * Leaves: EXEC holding the lanes that have a vertex. This comes after allocation so that nothing,
 *         not even a spill, can run before it. It overwrites no input of the shader.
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

static mir_operand vgpr(uint32_t number)
{
    return mir_register(ISA_VGPR, number, 1);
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
    /* In VCC, it keeps none of the shader's scalar work from starting during the export. */
    put(p, S_LSHL_B32, sgpr(ISA_VCC), counts, mir_constant(16 - first_bit));
    put(p, S_BFE_U64, exec, mir_register(ISA_CONSTANT, UINT32_MAX, 2), sgpr(ISA_VCC));
}

/* Loads the descriptor into SGPRs that nothing uses yet. */
static mir_operand load_attribute_ring(const struct prologue *p)
{
    static const struct ir_access access = {
        .space = IR_SPACE_CONSTANT, .flags = IR_INVARIANT, .align_bytes = 16};
    struct isa_kernel *kernel = p->function->kernel;
    mir_operand ring = mir_register(ISA_SGPR, round_up(p->function->launch_sgprs, 4), 4);
    mir_operand table = mir_register(ISA_SGPR, 0, 2);
    kernel->sgprs = max_u32(kernel->sgprs, ring.value + 4);
    put(p, S_GETPC_B64, table, MIR_NONE, MIR_NONE);
    if (isa_traits(&kernel->target)->getpc_zero_extends)
        put(p, S_SEXT_I32_I16, sgpr(1), sgpr(1), MIR_NONE);
    put(p, S_MOV_B32, sgpr(0), sgpr(ISA_NGG_FIRST_USER_SGPR), MIR_NONE);
    struct mir_inst *load = put(p, S_LOAD_B128, ring, table, MIR_NONE);
    load->isa.imm = ISA_ATTRIBUTE_RING;
    mir_add_access(p->function, load, &access);
    put(p, S_ADD_U32, mir_dword(ring, 1), mir_dword(ring, 1),
        mir_constant(isa_ring_stride_increase(kernel)));
    return ring;
}

static void store_primitive_id(const struct prologue *p, mir_operand id, uint32_t parameter)
{
    static const struct ir_access access = {.space = IR_SPACE_BUFFER, .align_bytes = 4};
    const struct isa_target *target = p->function->target;
    mir_operand ring = load_attribute_ring(p), offset = sgpr(2);
    mir_operand lane = vgpr(id.value == 1 ? 2 : 1); /* a primitive's input that nothing reads */
    put(p, S_AND_B32, offset, sgpr(ISA_NGG_OFFSET_SGPR), mir_constant(ISA_RING_PLACE_MASK));
    put(p, S_LSHL_B32, offset, offset, mir_constant(ISA_RING_PLACE_BYTES_LOG2));
    put(p, V_MBCNT_LO_U32_B32, lane, mir_constant(UINT32_MAX), mir_constant(0));
    if (target->wave_size == 64)
        put(p, V_MBCNT_HI_U32_B32, lane, mir_constant(UINT32_MAX), lane);
    struct mir_inst *store = put(p, BUFFER_STORE_B32, MIR_NONE, ring, lane);
    store->isa.srcs[2] = id;
    store->isa.srcs[3] = offset;
    store->isa.flags = isa_ring_store_flags(target);
    store->isa.imm = (int32_t)(ISA_PARAMETER_BYTES * parameter);
    mir_add_access(p->function, store, &access);
    if (isa_traits(target)->must_await_ring)
        put(p, MIR_FENCE, MIR_NONE, MIR_NONE, MIR_NONE)->isa.imm = MIR_VECTOR_STORES;
}

static void export_primitive(const struct prologue *p)
{
    const struct isa_kernel *kernel = p->function->kernel;
    bool has_id = kernel->vertex.exports_primitive_id;
    bool has_ring = isa_has_attribute_ring(&kernel->target);
    mir_operand id = vgpr(isa_traits(&kernel->target)->primitive_id_vgpr);
    int parameter = kernel->varying_count - 1;
    if (has_id && has_ring)
        store_primitive_id(p, id, (uint32_t)parameter);
    put(p, EXP, MIR_NONE, vgpr(ISA_NGG_PRIMITIVE_VGPR), MIR_NONE)->isa.imm =
        ISA_TARGET_PRIMITIVE | ISA_DONE;
    if (has_id && !has_ring)
        put(p, EXP, MIR_NONE, id, MIR_NONE)->isa.imm = ISA_TARGET_PARAM0 + parameter;
}

void mir_export_primitives(struct mir_function *function)
{
    if (!isa_is_ngg(function->kernel))
        return;
    struct prologue p = {function, function->blocks[1].first};
    mir_operand counts = sgpr(ISA_NGG_COUNTS_SGPR);
    if (isa_traits(function->target)->requests_exports) {
        request_export_space(&p);
        enable_lanes(&p, sgpr(0), 0);
    } else {
        enable_lanes(&p, counts, PRIMITIVE_COUNT);
    }
    export_primitive(&p);
    enable_lanes(&p, counts, VERTEX_COUNT);
}
