/* Chooses the entry point and applies its execution modes, once all declarations are read. */
#include "frontend/stage.h"

enum { MAX_WORKGROUP_LANES = 1024 };

void spv_read_entry_point(struct reader *r)
{
    VECTOR_PUSH(r->arena, r->entry_points, r->position);
}

void spv_read_execution_mode(struct reader *r)
{
    VECTOR_PUSH(r->arena, r->execution_modes, r->position);
}

static _Noreturn void refuse_choice(struct reader *r, uint32_t matches)
{
    struct text names = {.arena = r->arena};
    for (uint32_t i = 0; i < r->entry_points.count; i++) {
        spv_decode(r, r->entry_points.items[i]);
        const char *stage = spv_name(SPIRV_ExecutionModel, r->operands[0]);
        if (!strcmp(stage, "unknown"))
            spv_unsupported(r, "the execution model %u is not supported", r->operands[0]);
        text_print(&names, "%s%s (%s)", i ? ", " : "", spv_string(r, r->arena, 2), stage);
    }
    const char *wanted = r->options->entry_name;
    if (!wanted)
        fail(r->context, FAILURE_USAGE, "choose an entry point with --entry: the module has %s",
             names.bytes);
    fail(r->context, FAILURE_USAGE, "%s entry point is named '%s': the module has %s",
         matches ? "more than one" : "no", wanted, names.bytes);
}

static enum ir_stage stage_of(const struct reader *r, SpvExecutionModel model)
{
    switch (model) {
    case SpvExecutionModelGLCompute: return IR_STAGE_COMPUTE;
    case SpvExecutionModelVertex: return IR_STAGE_VERTEX;
    case SpvExecutionModelFragment: return IR_STAGE_FRAGMENT;
    default:
        spv_unsupported(r, "the %s stage is not supported", spv_name(SPIRV_ExecutionModel, model));
    }
}

void spv_look_ahead_at_stage(struct reader *r)
{
    const char *wanted = r->options->entry_name;
    uint32_t here = r->position;
    for (uint32_t at = here, length; at < r->word_count; at += length) {
        length = r->words[at] >> SpvWordCountShift;
        if (length - 1 >= r->word_count - at)
            break;
        if ((r->words[at] & SpvOpCodeMask) != SpvOpEntryPoint)
            continue;
        r->position = at;
        spv_require(r, spv_length_fits(spv_row(SpvOpEntryPoint), length), "an operand is missing");
        spv_decode(r, at);
        if (!wanted || !strcmp(wanted, spv_string(r, r->arena, 2)))
            stage_of(r, r->operands[0]);
    }
    r->position = here;
}

static void begin_stage(struct reader *r, enum ir_stage stage)
{
    const struct frontend_options *options = r->options;
    struct ir_module *module = r->module;
    bool is_fragment = stage == IR_STAGE_FRAGMENT;
    module->interface.stage = stage;
    bool has_own_size = is_fragment && options->fragment_wave_size;
    module->wave_size = has_own_size ? options->fragment_wave_size : options->wave_size;
    module->shuffle_reach = has_own_size ? options->fragment_shuffle_reach : options->shuffle_reach;
    if (stage == IR_STAGE_COMPUTE)
        return;
    r->stage = ARENA_NEW(r->arena, struct stage, 1);
    struct ir_graphics *graphics = spv_graphics(r);
    graphics->sample_count = max_u32(r->pipeline->sample_count, 1);
    graphics->view_mask = r->pipeline->view_mask;
    if (is_fragment && r->pipeline->has_color_targets)
        memcpy(graphics->color_targets, r->pipeline->color_targets, sizeof graphics->color_targets);
    /* Whether an operation is fused depends on what else a shader does with its result. */
    if (!is_fragment && r->all_decorated & DECORATED_INVARIANT)
        r->default_float_flags |= IR_EXACT;
}

/* Of the current OpEntryPoint, whose name is given. */
static void check_entry_point(const struct reader *r, const char *name, bool is_chosen)
{
    spv_require(r, spv_id(r, r->operands[1])->kind == ID_FUNCTION,
                "the entry point's function is missing; is the module cut short?");
    for (uint32_t i = 3 + (uint32_t)strlen(name) / 4; i < r->operand_count; i++) {
        const struct id *id = spv_id(r, r->operands[i]);
        if (id->kind != ID_GLOBAL)
            spv_invalid(r, "%%%u is not a variable of the module", r->operands[i]);
        id->global->is_listed |= is_chosen;
    }
}

void spv_choose_entry_point(struct reader *r)
{
    if (!r->entry_points.count)
        fail(r->context, FAILURE_INVALID, "the module has no OpEntryPoint; is it cut short?");
    const char *wanted = r->options->entry_name, **chosen = &r->module->interface.entry_name;
    uint32_t matches = 0, model = 0;
    for (uint32_t i = 0; i < r->entry_points.count; i++) {
        spv_decode(r, r->entry_points.items[i]);
        const char *name = spv_string(r, &r->context->shader, 2);
        bool is_wanted = !wanted || !strcmp(wanted, name);
        check_entry_point(r, name, is_wanted);
        if (!is_wanted)
            continue;
        spv_require(r, !matches++ || model != r->operands[0] || strcmp(name, *chosen) != 0,
                    "another entry point has this name and stage");
        *chosen = name;
        model = r->operands[0];
        r->entry_id = r->operands[1];
        r->entry_position = r->position;
    }
    if (matches != 1)
        refuse_choice(r, matches);
    r->position = r->entry_position;
    begin_stage(r, stage_of(r, model));
}

unsigned spv_fast_math_flags(uint32_t mask)
{
    const uint32_t finite =
        SpvFPFastMathModeNotNaNMask | SpvFPFastMathModeNotInfMask | SpvFPFastMathModeNSZMask;
    const uint32_t loose = SpvFPFastMathModeAllowContractMask | SpvFPFastMathModeAllowReassocMask;
    if (mask & SpvFPFastMathModeFastMask)
        return 0;
    return (~mask & finite ? IR_KEEP_SPECIALS : 0) | (~mask & loose ? IR_EXACT : 0);
}

/* The float controls that were asked for, for each of the hardware's two modes. */
struct float_requests {
    bool denormals[2], rounding[2];
};

static void request(const struct reader *r, bool *asked, bool *setting, bool value)
{
    if (*asked && *setting != value)
        spv_unsupported(r, "different float controls for 16- and 64-bit floats are not supported: "
                           "the hardware has one mode for both");
    *asked = true;
    *setting = value;
}

static void apply_float_control(struct reader *r, struct float_requests *requests, uint32_t control)
{
    uint32_t width = spv_operand(r, 2);
    spv_require(r, width == 16 || width == 32 || width == 64, "there is no float of that width");
    bool single = width == 32;
    struct ir_interface *interface = &r->module->interface;
    struct ir_float_mode *mode = single ? &interface->float32 : &interface->float16_64;
    if (control == SpvExecutionModeDenormPreserve || control == SpvExecutionModeDenormFlushToZero)
        request(r, &requests->denormals[single], &mode->keep_denormals,
                control == SpvExecutionModeDenormPreserve);
    else
        request(r, &requests->rounding[single], &mode->round_toward_zero,
                control == SpvExecutionModeRoundingModeRTZ);
}

/* Returns whether it is one of the fragment stage's. */
static bool apply_fragment_mode(struct ir_graphics *graphics, uint32_t mode)
{
    switch (mode) {
    case SpvExecutionModeEarlyFragmentTests: graphics->early_fragment_tests = true; break;
    case SpvExecutionModePostDepthCoverage: graphics->post_depth_coverage = true; break;
    case SpvExecutionModeDepthGreater: graphics->depth_layout = IR_DEPTH_GREATER; break;
    case SpvExecutionModeDepthLess: graphics->depth_layout = IR_DEPTH_LESS; break;
    case SpvExecutionModeDepthUnchanged: graphics->depth_layout = IR_DEPTH_UNCHANGED; break;
    case SpvExecutionModeRequireFullQuadsKHR: graphics->needs_full_quads = true; break;
    /* What Vulkan demands, what the outputs show anyway, and leave to test early as well. */
    case SpvExecutionModeOriginUpperLeft:
    case SpvExecutionModeDepthReplacing:
    case SpvExecutionModeStencilRefReplacingEXT:
    case SpvExecutionModeEarlyAndLateFragmentTestsAMD: break;
    default:
        return mode >= SpvExecutionModeStencilRefUnchangedFrontAMD &&
               mode <= SpvExecutionModeStencilRefLessBackAMD;
    }
    return true;
}

static uint32_t mode_operand_count(uint32_t mode)
{
    if (mode == SpvExecutionModeLocalSize || mode == SpvExecutionModeLocalSizeId)
        return 3;
    if (mode == SpvExecutionModeFPFastMathDefault)
        return 2;
    return mode >= SpvExecutionModeDenormPreserve && mode <= SpvExecutionModeRoundingModeRTZ;
}

static void apply_execution_mode(struct reader *r, struct float_requests *requests)
{
    uint32_t mode = r->operands[1], *size = r->module->interface.workgroup_size;
    if (spv_stage(r) == IR_STAGE_FRAGMENT && apply_fragment_mode(spv_graphics(r), mode))
        return;
    switch (mode) {
    case SpvExecutionModeLocalSize:
        for (unsigned axis = 0; axis < 3; axis++)
            size[axis] = spv_operand(r, 2 + axis);
        break;
    case SpvExecutionModeLocalSizeId:
        for (unsigned axis = 0; axis < 3; axis++)
            size[axis] = spv_constant_u32(r, spv_operand(r, 2 + axis));
        break;
    case SpvExecutionModeDenormPreserve:
    case SpvExecutionModeDenormFlushToZero:
    case SpvExecutionModeRoundingModeRTE:
    case SpvExecutionModeRoundingModeRTZ: apply_float_control(r, requests, mode); break;
    /* These two name a width; keeping their promise at every width is allowed. */
    case SpvExecutionModeSignedZeroInfNanPreserve:
        r->default_float_flags |= IR_KEEP_SPECIALS;
        break;
    case SpvExecutionModeFPFastMathDefault:
        r->default_float_flags |= spv_fast_math_flags(spv_constant_u32(r, spv_operand(r, 3)));
        break;
    case SpvExecutionModeDerivativeGroupLinearKHR: r->derivative_group = DERIVATIVES_LINEAR; break;
    case SpvExecutionModeDerivativeGroupQuadsKHR: r->derivative_group = DERIVATIVES_QUADS; break;
    /* The IR always reconverges maximally, and a derivative needs only its own quad. */
    case SpvExecutionModeQuadDerivativesKHR:
    case SpvExecutionModeSubgroupUniformControlFlowKHR:
    case SpvExecutionModeMaximallyReconvergesKHR: break;
    default:
        spv_unsupported(r, "the execution mode %s (%u) is not supported",
                        spv_name(SPIRV_ExecutionMode, mode), mode);
    }
}

/* A constant that is decorated as WorkgroupSize overrides the execution modes. */
static void settle_workgroup_size(struct reader *r)
{
    uint32_t *size = r->module->interface.workgroup_size;
    r->position = r->entry_position;
    if (r->stage) {
        size[0] = r->module->wave_size;
        size[1] = size[2] = 1;
    } else if (r->workgroup_size) {
        const struct type *type = r->workgroup_size->type;
        spv_require(r, type->base == BASE_INT && type->scalar == IR_B32 && type->scalar_count == 3,
                    "WorkgroupSize is not three 32-bit integers");
        for (unsigned axis = 0; axis < 3; axis++)
            size[axis] = (uint32_t)spv_constant_bits(r->workgroup_size, axis);
    }
    spv_require(r, size[0] && size[1] && size[2], "the workgroup size is missing or zero");
    if (max_u32(size[0], max_u32(size[1], size[2])) > MAX_WORKGROUP_LANES ||
        spv_workgroup_lanes(r) > MAX_WORKGROUP_LANES)
        spv_unsupported(r, "a workgroup size of %u x %u x %u is over the limit of %u invocations",
                        size[0], size[1], size[2], MAX_WORKGROUP_LANES);
}

static void check_derivative_group(const struct reader *r)
{
    const uint32_t *size = r->module->interface.workgroup_size;
    spv_require(r, !r->stage, "only a compute shader has a derivative group");
    bool fits = r->derivative_group == DERIVATIVES_QUADS ? size[0] % 2 == 0 && size[1] % 2 == 0
                                                         : spv_workgroup_lanes(r) % 4 == 0;
    spv_require(r, fits, "the workgroup does not divide into quads for derivatives");
}

void spv_apply_execution_modes(struct reader *r)
{
    /* Keeping denormals is free at 16 and 64 bits; at 32 it costs scaling and v_mad_f32. */
    r->module->interface.float16_64.keep_denormals = true;
    struct float_requests requests = {0};
    for (uint32_t i = 0; i < r->execution_modes.count; i++) {
        spv_decode(r, r->execution_modes.items[i]);
        spv_require(r, spv_id(r, r->operands[0])->kind == ID_FUNCTION,
                    "the target is not an entry point");
        if (r->operands[0] != r->entry_id) {
            spv_require(r, r->entry_points.count > 1, "the target is not an entry point");
            continue;
        }
        apply_execution_mode(r, &requests);
        spv_end_operands(r, 2 + mode_operand_count(r->operands[1]));
    }
    r->module->interface.float32.flush_is_optional = !requests.denormals[true];
    settle_workgroup_size(r);
    if (r->derivative_group)
        check_derivative_group(r);
}
