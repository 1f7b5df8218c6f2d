/* Loads that go straight to LDS, for tile[gl_LocalInvocationIndex] = source[i] and its like.
 *
 * The hardware writes lane n's dword to M0 + 4 * n. Lanes are numbered by the local index, so that
 * fits a store whose address is 4 * the local index plus something uniform. */
#include "backend/select/address.h"

enum { MAX_DEPTH = 8, MAX_TERMS = 3, MAX_DISTANCE = 64 };

/* An address as a sum of multiples: of the local ids, of uniform values, and of 1. */
struct linear_form {
    uint32_t per_axis[3], constant;
    struct {
        ir_value value;
        uint32_t factor;
    } terms[MAX_TERMS];
    unsigned term_count;
};

/* The address formula is confirmed for GCN's buffer form. The others must be asked for. */
static bool is_allowed(const struct selector *s, enum ir_space space)
{
    enum backend_lds_dma choice = s->mir->options.lds_dma;
    bool confirmed = space == IR_SPACE_BUFFER && !isa_has(s->target, ISA_WGP);
    return isa_op_exists(s->target, BUFFER_LOAD_LDS_B32) && s->module->optimize &&
           !isa_has(s->target, ISA_LDS_NEEDS_M0) &&
           (choice == BACKEND_LDS_DMA_ON || (choice == BACKEND_LDS_DMA_DEFAULT && confirmed));
}

static bool uses_local_id(const struct selector *s, unsigned axis)
{
    return s->mir->kernel->workgroup_size[axis] > 1;
}

static uint32_t lanes_per_step(const struct selector *s, unsigned axis)
{
    const uint32_t *size = s->mir->kernel->workgroup_size;
    return axis == 0 ? 1 : axis == 1 ? size[0] : size[0] * size[1];
}

/* At the entry, lane 0 is sure to be active. If nothing needs the result, it dies. */
void prepare_lds_dma(struct selector *s)
{
    if (!s->mir->kernel->lds_bytes || !is_allowed(s, IR_SPACE_BUFFER))
        return;
    mir_operand bytes = mir_constant(0);
    for (unsigned axis = 0; axis < 3 && mir_workgroup_waves(s->mir) > 1; axis++) {
        if (!uses_local_id(s, axis))
            continue;
        if (axis >= s->mir->kernel->local_id_axes)
            return;
        struct ir_inst id = {.op = IR_local_id, .type = IR_B32, .aux = axis};
        mir_operand share = salu(s, S_MUL_I32, to_scalar(s, routine_input(s, &id)),
                                 mir_constant(4 * lanes_per_step(s, axis)));
        bytes = mir_is_constant(bytes, 0) ? share : salu(s, S_ADD_U32, bytes, share);
    }
    s->first_lane_bytes = bytes;
}

static bool add_multiple(const struct selector *s, struct linear_form *form, ir_value value,
                         uint32_t factor, unsigned depth);

static bool add_operation(const struct selector *s, struct linear_form *form,
                          const struct ir_inst *inst, uint32_t factor, unsigned depth)
{
    const struct ir_inst *second = ir_inst(s->ir, inst->args[1]);
    if (inst->op == IR_iadd)
        return add_multiple(s, form, inst->args[0], factor, depth) &&
               add_multiple(s, form, inst->args[1], factor, depth);
    bool scales = inst->op == IR_shl || inst->op == IR_imul || inst->op == IR_umul24;
    if (!scales || second->op != IR_const)
        return false;
    uint32_t amount = (uint32_t)ir_constant(second);
    return add_multiple(s, form, inst->args[0],
                        inst->op == IR_shl ? factor << amount % 32 : factor * amount, depth);
}

static bool add_multiple(const struct selector *s, struct linear_form *form, ir_value value,
                         uint32_t factor, unsigned depth)
{
    const struct ir_inst *inst = source_of(s, value);
    if (inst->op == IR_const) {
        form->constant += factor * (uint32_t)ir_constant(inst);
    } else if (inst->op == IR_local_id) {
        form->per_axis[inst->aux] += factor;
    } else if (is_uniform(s, value) && form->term_count < MAX_TERMS) {
        form->terms[form->term_count].value = value;
        form->terms[form->term_count++].factor = factor;
    } else {
        return depth && inst->type == IR_B32 && add_operation(s, form, inst, factor, depth - 1);
    }
    return true;
}

/* M0 is lane 0's address, and must not be negative. It is not if that lane stores too. */
static bool follows_lanes(const struct selector *s, const struct ir_inst *store,
                          struct linear_form *form)
{
    const struct ir_access *access = ir_access(s->ir, store);
    form->constant = (uint32_t)access->offset_bytes + s->object_offsets[access->object];
    if (!store->args[1] || !add_multiple(s, form, store->args[1], 1, MAX_DEPTH))
        return false;
    for (unsigned axis = 0; axis < 3; axis++)
        if (uses_local_id(s, axis) && form->per_axis[axis] != 4 * lanes_per_step(s, axis))
            return false;
    bool all_lanes = !ir_block(s->ir, s->ir_block)->next_gather;
    return all_lanes || (!form->term_count && (int32_t)form->constant >= 0);
}

static bool is_plain_dword(const struct ir_access *access, const struct ir_inst *data)
{
    return data->type == IR_B32 && data->components == 1 && access->align_bytes >= 4 &&
           !(access->flags & (IR_VOLATILE | IR_ATOMIC)) && !access->ordering;
}

/* The load will happen where the store is. */
static bool can_sink(const struct selector *s, const struct ir_inst *load,
                     const struct ir_inst *store)
{
    struct ir_location source = ir_locate(s->module, s->ir, load);
    const struct ir_inst *inst = ir_inst(s->ir, load->next);
    for (unsigned i = 0; inst != store && i < MAX_DISTANCE;
         i++, inst = ir_inst(s->ir, inst->next)) {
        if (!ir_has(inst, IR_READS | IR_WRITES))
            continue;
        struct ir_location other = ir_locate(s->module, s->ir, inst);
        if (ir_conflicts(&source, &other))
            return false;
    }
    return inst == store;
}

static bool is_candidate(const struct selector *s, const struct ir_inst *load,
                         const struct ir_inst *store)
{
    const struct ir_access *from = ir_access(s->ir, load), *to = ir_access(s->ir, store);
    bool by_descriptor = from->space == IR_SPACE_BUFFER && is_uniform(s, load->args[0]);
    return to->space == IR_SPACE_WORKGROUP && (by_descriptor || from->space == IR_SPACE_GLOBAL) &&
           is_allowed(s, from->space) && is_plain_dword(from, load) && is_plain_dword(to, load) &&
           !is_scalar_load(s, load) && can_sink(s, load, store);
}

static void set_m0(struct selector *s, const struct linear_form *form)
{
    mir_operand sum = s->first_lane_bytes;
    for (unsigned i = 0; i < form->term_count; i++) {
        mir_operand term = to_scalar(s, operand_of(s, form->terms[i].value));
        if (form->terms[i].factor != 1)
            term = salu(s, S_MUL_I32, term, mir_constant(form->terms[i].factor));
        sum = salu(s, S_ADD_U32, sum, term);
    }
    if (mir_is_constant(sum, 0) || !form->constant)
        emit(s, S_MOV_B32, mir_m0(), form->constant ? mir_constant(form->constant) : sum, MIR_NONE);
    else
        emit_salu(s, S_ADD_U32, mir_m0(), sum, mir_constant(form->constant));
}

bool select_lds_dma(struct selector *s, const struct ir_inst *store)
{
    const struct ir_inst *load = foldable(s, store->args[2]);
    struct linear_form form = {.constant = 0};
    if (!s->first_lane_bytes.kind || load->op != IR_load || !is_candidate(s, load, store) ||
        !follows_lanes(s, store, &form))
        return false;
    set_m0(s, &form);
    struct address address = address_of(s, load);
    address.no_immediate = true; /* it would move the LDS address too */
    enum isa_op op = address.path == PATH_BUFFER ? BUFFER_LOAD_LDS_B32 : GLOBAL_LOAD_LDS_B32;
    struct mir_inst *transfer = emit_access(s, &address, 0, 4, op, MIR_NONE, MIR_NONE);
    mir_add_memory(s->mir, transfer, ir_locate(s->module, s->ir, store));
    return true;
}
