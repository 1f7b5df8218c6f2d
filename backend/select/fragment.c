/* Interpolation, and the helper lanes that derivatives need.
 *
 * The IR already keeps helpers from storing, so they may run anything. They are on from the entry
 * to the last instruction that needs whole quads, or to where all lanes next meet after it. */
#include "backend/select/fragment.h"
#include "backend/select/launch.h"
#include "isa/traits.h"

enum { NO_WAIT_EXP = 7, ANY_VDST = 15 };

/* From gfx11, a quad's lanes hold the three vertices' values between them. */
static bool loads_parameters(const struct selector *s)
{
    return isa_has(s->target, ISA_PARAMETER_LOADS);
}

static bool is_input(const struct ir_inst *inst)
{
    return inst->op == IR_interpolate || inst->op == IR_vertex_input;
}

static bool needs_quad(const struct selector *s, const struct ir_inst *inst)
{
    if (inst->op == IR_image_load)
        return ir_image_needs_quad(&ir_access(s->ir, inst)->image);
    return inst->op == IR_quad_swizzle || (is_input(inst) && loads_parameters(s));
}

static bool has_all_lanes(const struct ir_block *block)
{
    return !block->loop && !block->next_gather;
}

/* Moves the end of whole-quad mode on to a block that every lane passes, and only once. */
static void end_where_lanes_meet(struct selector *s)
{
    struct fragment_stage *stage = s->fragment;
    uint32_t end = s->ir->blocks.count - 1;
    for (uint32_t block = end; block >= stage->last_quad_block;
         block = ir_block(s->ir, block)->dominator)
        end = has_all_lanes(ir_block(s->ir, block)) ? block : end;
    if (end != stage->last_quad_block)
        stage->last_quad_value = 0;
    stage->last_quad_block = end;
}

/* The subtraction that ends a derivative reads the other lane itself. */
static ir_value last_with_helpers(const struct selector *s, ir_value value)
{
    if (ir_inst(s->ir, value)->op != IR_quad_swizzle)
        return value;
    ir_value next = ir_inst(s->ir, value)->next;
    if (ir_inst(s->ir, next)->op == IR_fneg)
        next = ir_inst(s->ir, next)->next;
    return ir_inst(s->ir, next)->op == IR_fadd ? next : value;
}

/* Once helpers exist, subgroup operations keep them too, so that all see the same set of lanes. */
static void survey_fragment(struct selector *s, uint8_t *components)
{
    struct fragment_stage *stage = s->fragment;
    stage->has_helpers = s->module->interface.graphics.needs_full_quads;
    stage->last_quad_block = 1;
    for (uint32_t i = 0; i < s->special_count; i++) {
        const struct ir_inst *inst = ir_inst(s->ir, s->specials[i]);
        if (is_input(inst))
            components[inst->aux % 256 / 4] |= (uint8_t)(1U << inst->aux % 4);
        stage->has_helpers |= needs_quad(s, inst);
        if (needs_quad(s, inst) || ir_is_convergent(s->module, s->ir, inst)) {
            stage->last_quad_block = inst->block;
            stage->last_quad_value = last_with_helpers(s, s->specials[i]);
        }
    }
    if (stage->has_helpers)
        end_where_lanes_meet(s);
}

static uint8_t varying_mode(const struct selector *s, unsigned slot)
{
    static const uint8_t modes[] = {
        [IR_SMOOTH] = ISA_INTERPOLATED, [IR_FLAT] = ISA_FLAT, [IR_PER_VERTEX] = ISA_PER_VERTEX};
    if (slot == IR_SLOT_POINT_COORD)
        return ISA_POINT_COORD;
    if (slot == IR_SLOT_PRIMITIVE_ID && isa_traits(s->target)->has_ngg)
        return ISA_PER_PRIMITIVE;
    return modes[s->module->interface.graphics.interpolation[slot]];
}

/* The walk ends at the primitive's id, which must come last. */
static void number_interpolants(struct selector *s, const uint8_t *components)
{
    struct isa_kernel *kernel = s->mir->kernel;
    for (unsigned i = 1; i <= IR_SLOT_COUNT; i++) {
        unsigned slot = (IR_SLOT_PRIMITIVE_ID + i) % IR_SLOT_COUNT;
        if (!components[slot])
            continue;
        if (kernel->varying_count == ISA_MAX_VARYINGS)
            fail(s->mir->context, FAILURE_UNSUPPORTED,
                 "a fragment shader can read at most %d locations and interpolated built-ins",
                 ISA_MAX_VARYINGS);
        s->fragment->interpolants[slot] = kernel->varying_count;
        kernel->varyings[kernel->varying_count++] =
            (struct isa_varying){(uint8_t)slot, components[slot], varying_mode(s, slot)};
    }
}

void begin_fragment_stage(struct selector *s)
{
    struct mir_function *mir = s->mir;
    struct fragment_stage *stage = s->fragment = ARENA_NEW(s->arena, struct fragment_stage, 1);
    uint8_t components[IR_SLOT_COUNT] = {0};
    survey_fragment(s, components);
    number_interpolants(s, components);
    if (mir->kernel->varying_count)
        emit(s, S_MOV_B32, mir_m0(), primitive_mask(s), MIR_NONE);
    stage->covered = mir_mask_constant(mir, true);
    if (stage->has_helpers) {
        stage->covered = new_mask(s);
        emit(s, MIR_MASK_OP(mir, S_MOV), stage->covered, mir_exec(mir), MIR_NONE);
        emit(s, MIR_MASK_OP(mir, S_WQM), mir_exec(mir), mir_exec(mir), MIR_NONE);
    }
}

void end_helpers_if_done(struct selector *s, ir_value value)
{
    struct fragment_stage *stage = s->fragment;
    if (!stage->has_helpers || s->ir_block != stage->last_quad_block ||
        value != stage->last_quad_value)
        return;
    emit(s, MIR_MASK_OP(s->mir, S_MOV), mir_exec(s->mir), stage->covered, MIR_NONE);
    stage->has_helpers = false;
}

static mir_operand emit_with_imm(struct selector *s, enum isa_op op, mir_operand def, mir_operand a,
                                 mir_operand b, mir_operand c, int32_t imm)
{
    struct mir_inst *inst = emit(s, op, def, a, b);
    inst->isa.srcs[2] = c;
    inst->isa.imm = imm;
    return inst->isa.defs[0];
}

static mir_operand input_from_lds(struct selector *s, const struct ir_inst *inst, int32_t attribute)
{
    static const int32_t vertices[] = {ISA_P0, ISA_P10, ISA_P20};
    if (inst->op == IR_vertex_input)
        return emit_with_imm(s, V_INTERP_MOV_F32, new_vgprs(s, 1), MIR_NONE, MIR_NONE, MIR_NONE,
                             attribute | vertices[inst->aux >> 8]);
    mir_operand i = to_vgprs(s, parts_of(s, inst->args[0]), 1);
    mir_operand j = to_vgprs(s, parts_of(s, inst->args[1]), 1);
    mir_operand sum = mir_make_mutable(s->mir, new_vgprs(s, 1));
    emit_with_imm(s, V_INTERP_P1_F32, sum, i, MIR_NONE, MIR_NONE, attribute);
    emit_with_imm(s, V_INTERP_P2_F32, mir_updated(sum), j, MIR_NONE, sum, attribute);
    return sum;
}

static mir_operand load_parameter(struct selector *s, mir_operand def, int32_t attribute)
{
    return emit_with_imm(s, LDS_PARAM_LOAD, def, MIR_NONE, MIR_NONE, MIR_NONE,
                         attribute | isa_wait_vdst(ANY_VDST));
}

/* DPP reads only active lanes, so where some wait elsewhere they are turned on for it. */
static mir_operand vertex_from_quad(struct selector *s, const struct ir_inst *inst,
                                    int32_t attribute)
{
    bool partial = ir_block(s->ir, s->ir_block)->next_gather;
    mir_operand saved_exec = partial ? begin_whole_wave(s) : MIR_NONE;
    mir_operand loaded = load_parameter(s, new_vgprs(s, 1), attribute);
    mir_operand result = quad_swizzle(s, loaded, 0x55 * (inst->aux >> 8));
    if (!partial)
        return result;
    end_whole_wave(s, saved_exec);
    return valu(s, V_MOV_B32, result, MIR_NONE, MIR_NONE);
}

/* The load writes whole quads, so where some lanes wait elsewhere it needs a whole-wave VGPR. */
static mir_operand input_from_quad(struct selector *s, const struct ir_inst *inst,
                                   int32_t attribute)
{
    if (inst->op == IR_vertex_input)
        return vertex_from_quad(s, inst, attribute);
    enum mir_file file =
        ir_block(s->ir, s->ir_block)->next_gather ? MIR_WHOLE_WAVE_VGPRS : MIR_VGPRS;
    mir_operand loaded = load_parameter(s, mir_new_temp(s->mir, file, 1, s->block), attribute);
    mir_operand i = to_vgprs(s, parts_of(s, inst->args[0]), 1);
    mir_operand j = to_vgprs(s, parts_of(s, inst->args[1]), 1);
    mir_operand half =
        emit_with_imm(s, V_INTERP_P10_F32, new_vgprs(s, 1), loaded, i, loaded, NO_WAIT_EXP);
    return emit_with_imm(s, V_INTERP_P2_F32_INREG, new_vgprs(s, 1), loaded, j, half, NO_WAIT_EXP);
}

mir_operand select_fragment_input(struct selector *s, const struct ir_inst *inst)
{
    int32_t attribute =
        isa_attribute(s->fragment->interpolants[inst->aux % 256 / 4], inst->aux % 4);
    return (loads_parameters(s) ? input_from_quad : input_from_lds)(s, inst, attribute);
}
