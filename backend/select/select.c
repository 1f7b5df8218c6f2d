/* Instruction selection.
 * Needs:  the IR in its final form, with divergence analysed.
 * Leaves: machine IR with lane edges, empty gates and uniform branches.
 * Method: one walk in order. A value goes to the scalar unit if its operands are there. Patterns
 *         look back at the IR that feeds an instruction, and leave what they absorb to dead-code
 *         removal. Products and changes of sign, which are mostly absorbed, are put off instead. */
#include "backend/select/fragment.h"
#include "backend/select/launch.h"
#include "backend/select/layout.h"

static void select_phi(struct selector *s, ir_value value, mir_operand *out)
{
    const struct ir_inst *phi = ir_inst(s->ir, value);
    bool in_vgprs = phi->flags & IR_DIVERGENT || s->values[value].wants_vgprs;
    for (unsigned i = 0; i < part_count(phi); i++) {
        out[i] = phi->type == IR_BOOL ? new_mask(s) : in_vgprs ? new_vgprs(s, 1) : new_sgprs(s, 1);
        emit(s, MIR_PHI, out[i], MIR_NONE, MIR_NONE)->incoming =
            ARENA_NEW(&s->mir->context->shader, mir_operand, current_block(s)->predecessor_count);
    }
}

static void select_synchronization(struct selector *s, const struct ir_inst *inst)
{
    unsigned op = inst->op == IR_barrier ? MIR_BARRIER : MIR_FENCE;
    mir_add_access(s->mir, emit(s, op, MIR_NONE, MIR_NONE, MIR_NONE), ir_access(s->ir, inst));
}

static void select_arithmetic(struct selector *s, ir_value value, mir_operand *out)
{
    const struct ir_inst *inst = ir_inst(s->ir, value);
    if (inst->type == IR_BOOL)
        select_bool(s, value, out);
    else if (inst->op == IR_select)
        select_choice(s, inst, out);
    else if (works_on_pairs(inst))
        select_packed(s, inst, out);
    else if (involves_floats(inst))
        select_float(s, inst, out);
    else if (ir_inst(s->ir, inst->args[0])->type == IR_B64)
        select_integer64(s, inst, out);
    else
        select_integer(s, inst, out);
}

static void select_stage_value(struct selector *s, const struct ir_inst *inst, mir_operand *out)
{
    if (inst->op == IR_lane_value && inst->aux == IR_COVERED)
        *out = s->fragment->covered;
    else
        select_launch_value(s, inst, out);
}

static void join_parts(struct selector *s, const struct ir_inst *inst, mir_operand *out)
{
    for (unsigned i = 0; i < ir_ops[inst->op].argument_count && inst->args[i]; i++) {
        unsigned count = part_count(ir_inst(s->ir, inst->args[i]));
        memcpy(out, parts_of(s, inst->args[i]), count * sizeof *out);
        out += count;
    }
}

static void select_inst(struct selector *s, ir_value value, mir_operand *out)
{
    const struct ir_inst *inst = ir_inst(s->ir, value);
    switch (inst->op) {
    case IR_fadd:
    case IR_fmul: select_float(s, inst, out); break; /* most of all, so spared the tests below */
    case IR_phi: select_phi(s, value, out); break;
    case IR_vector:
    case IR_concat:
    case IR_pack64: join_parts(s, inst, out); break;
    case IR_extract: *out = parts_of(s, inst->args[0])[inst->aux]; break;
    case IR_trunc: *out = operand_of(s, inst->args[0]); break;
    case IR_high32: *out = parts_of(s, inst->args[0])[1]; break;
    case IR_local_id:
    case IR_workgroup_id:
    case IR_parameter: *out = routine_input(s, inst); break;
    case IR_draw_value:
    case IR_lane_value: select_stage_value(s, inst, out); break;
    case IR_attribute: select_attribute(s, inst, out); break;
    case IR_interpolate:
    case IR_vertex_input: *out = select_fragment_input(s, inst); break;
    case IR_output: s->outputs[inst->aux] = inst->args[0]; break;
    case IR_image_load:
    case IR_image_store:
    case IR_image_atomic: select_image(s, value, out); break;
    case IR_clock: select_clock(s, inst, out); break;
    case IR_call: select_call(s, inst, out); break;
    case IR_return: select_return(s, inst); break;
    case IR_lane_id:
    case IR_ballot:
    case IR_inverse_ballot:
    case IR_lanes_below:
    case IR_read_first:
    case IR_read_lane:
    case IR_shuffle:
    case IR_quad_swizzle: select_subgroup(s, inst, out); break;
    case IR_reduce:
    case IR_inclusive_scan:
    case IR_exclusive_scan: select_reduction(s, inst, out); break;
    case IR_table_address: select_table_address(s, inst, out); break;
    case IR_load: select_load(s, inst, out); break;
    case IR_store: select_store(s, inst); break;
    case IR_atomic: select_atomic(s, value, out); break;
    case IR_fence:
    case IR_barrier: select_synchronization(s, inst); break;
    default: select_arithmetic(s, value, out); break;
    }
}

/* The next iteration overwrites an SGPR for all lanes, but a VGPR only for those still in it. */
static void keep_for_escape(struct selector *s, ir_value value)
{
    const struct ir_inst *inst = ir_inst(s->ir, value);
    mir_operand *escaped = ARENA_RAW(s->arena, mir_operand, part_count(inst));
    for (unsigned i = 0; i < part_count(inst); i++) {
        mir_operand part = s->values[value].parts[i];
        if (part.kind == ISA_CONSTANT)
            escaped[i] = mir_dword(part, 0);
        else if (inst->type == IR_BOOL)
            escaped[i] = valu(s, V_CNDMASK_B32, mir_constant(0), mir_constant(1), part);
        else
            escaped[i] = to_vgprs(s, &part, 1);
    }
    s->values[value].escaped = escaped;
}

static bool has_one_use(const struct selector *s, ir_value condition)
{
    while (s->values[condition].uses == 1 && ir_inst(s->ir, condition)->op == IR_not)
        condition = ir_inst(s->ir, condition)->args[0];
    return s->values[condition].uses == 1;
}

static void select_branch(struct selector *s, const struct ir_block *from)
{
    struct mir_block *block = current_block(s);
    bool next_is_false = from->successors[1] < from->successors[0];
    if (from->divergent_branch) {
        block->negated = next_is_false;
        block->condition = lane_mask(s, from->condition, &block->negated);
        block->condition_dies = has_one_use(s, from->condition);
    } else {
        bool taken_on_scc = emit_scc(s, from->condition) != next_is_false;
        block->branch = taken_on_scc ? S_CBRANCH_SCC1 : S_CBRANCH_SCC0;
    }
}

static void select_value(struct selector *s, ir_value value)
{
    const struct ir_inst *inst = ir_inst(s->ir, value);
    mir_operand *parts = ARENA_RAW(s->arena, mir_operand, part_count(inst));
    s->values[value].parts = parts;
    if (s->mir->options.annotate)
        s->position = ir_position(s->ir, value);
    select_inst(s, value, parts);
    for (unsigned i = 0; s->values[value].moves_to_sgprs && i < part_count(inst); i++)
        parts[i] = to_scalar(s, parts[i]);
}

void select_after_all(struct selector *s, ir_value value)
{
    uint32_t position = s->position;
    select_value(s, value);
    s->position = position;
}

static bool can_wait(const struct selector *s, ir_value value)
{
    const struct ir_inst *inst = ir_inst(s->ir, value);
    if (s->values[value].is_needed || !s->module->optimize)
        return false;
    return inst->op == IR_fmul ? !(inst->flags & IR_EXACT) : changes_sign(inst);
}

static void select_block(struct selector *s)
{
    const struct ir_block *block = ir_block(s->ir, s->ir_block);
    ir_value body = block->first;
    for (; body && ir_inst(s->ir, body)->op == IR_phi; body = ir_inst(s->ir, body)->next)
        select_value(s, body);
    if (s->fragment)
        end_helpers_if_done(s, 0);
    bool past_phis = false;
    ir_for_each_inst (s->ir, s->ir_block, value) {
        past_phis |= value == body;
        if (past_phis && !can_wait(s, value))
            select_value(s, value);
        if (s->values[value].escapes)
            keep_for_escape(s, value);
        if (s->fragment && value == s->fragment->last_quad_value)
            end_helpers_if_done(s, value);
    }
    if (block->condition)
        select_branch(s, block);
}

static void feed_phis(struct selector *s)
{
    const struct mir_block *block = current_block(s);
    struct mir_inst *phi = mir_fed_phis(s->mir, block);
    if (!mir_is_phi(phi))
        return;
    ir_for_each_inst (s->ir, ir_block(s->ir, s->ir_block)->successors[0], value) {
        const struct ir_inst *inst = ir_inst(s->ir, value);
        if (inst->op != IR_phi)
            break;
        ir_value argument = ir_phi_args(s->ir, inst)[block->edge];
        const mir_operand *parts = parts_of(s, argument);
        for (unsigned i = 0; i < part_count(inst); i++, phi = phi->next)
            if (ir_inst(s->ir, argument)->op != IR_undef)
                phi->incoming[block->edge] =
                    is_vgpr(phi->isa.defs[0]) ? parts[i] : to_scalar(s, parts[i]);
    }
}

static void begin_entry_point(struct selector *s)
{
    enum ir_stage stage = s->module->interface.stage;
    begin_launch(s);
    if (stage == IR_STAGE_COMPUTE) {
        if (s->mir->kernel->lds_bytes && isa_has(s->target, ISA_LDS_NEEDS_M0)) /* as its limit */
            emit(s, S_MOV_B32, mir_m0(), mir_constant(UINT32_MAX), MIR_NONE);
        prepare_lds_dma(s);
        return;
    }
    s->outputs = ARENA_NEW(s->arena, ir_value, 4 * IR_SLOT_COUNT);
    (stage == IR_STAGE_VERTEX ? begin_vertex_stage : begin_fragment_stage)(s);
}

static void finish_entry_point(struct selector *s)
{
    if (s->outputs)
        (s->fragment ? finish_fragment_stage : finish_vertex_stage)(s);
}

static void select_routine(struct mir_function *mir, uint32_t routine, uint32_t *object_offsets)
{
    struct selector s = {.module = mir->module,
                         .ir = mir->routines[routine].ir,
                         .mir = mir,
                         .target = mir->target,
                         .arena = &mir->context->scratch,
                         .has_mad = !mir->kernel->float32.keep_denormals &&
                                    isa_op_exists(mir->target, V_MAD_F32),
                         .object_offsets = object_offsets};
    s.values = ARENA_NEW(s.arena, struct value, s.ir->insts.count);
    const uint32_t *blocks = lay_out_blocks(mir, routine);
    survey_values(&s);
    s.ir_block = 1;
    s.block = blocks[1];
    (routine ? begin_callee : begin_entry_point)(&s);
    ir_for_each_block (s.ir, block) {
        s.ir_block = block;
        s.block = blocks[block];
        select_block(&s);
    }
    if (!routine)
        finish_entry_point(&s);
    ir_for_each_block (s.ir, block) {
        s.ir_block = block;
        s.block = blocks[block];
        feed_phis(&s);
    }
}

struct mir_function *mir_select(const struct ir_module *module,
                                const struct backend_options *options)
{
    struct mir_function *mir = new_function(module, options);
    uint32_t *object_offsets = lay_out_objects(mir);
    count_blocks(mir);
    survey_callees(mir);
    for (uint32_t routine = 0; routine < mir->routine_count; routine++)
        select_routine(mir, routine, object_offsets);
    return mir;
}
