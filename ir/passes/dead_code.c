/* Remove dead code.
 * Leaves: only instructions that a store, a branch, an output or another effect depends on. A load
 *         has no unused component at either end, an attribute none at its end, and an image load
 *         no unused channel. Private and workgroup objects that nothing reads lose their stores,
 *         and those that nothing touches have size 0. After the entry point's turn, every function
 *         in module->callees is called.
 * Method: mark in one backward walk, which lists what may have to go or shrink; the sweep visits
 *         only that. What a loop's phi brings to life behind the walk needs a worklist. Linear, and
 *         free if the function still `is_swept`. */
#include "ir/passes/edit.h"
#include "ir/passes/passes.h"
#include "ir/passes/unused_callees.h"

#define ALL_COMPONENTS UINT32_MAX

struct liveness {
    struct ir_module *module;
    struct ir_function *function;
    uint32_t *live;                           /* by value: a bit for each component that is used */
    bool *is_read, *is_touched;               /* by object */
    uint64_t read_by_calls, touched_by_calls; /* sets of objects */
    ir_value *worklist;
    uint32_t pending;
    ir_value *order;    /* the instructions from 1 on, with a 0 before each block's */
    uint32_t *doubtful; /* the places there, last first, of those not seen to be wholly used */
    uint32_t doubtful_count;
};

static unsigned components_read(const struct ir_inst *user)
{
    return user->op == IR_extract ? 1U << user->aux : ALL_COMPONENTS;
}

static void mark_later(struct liveness *liveness, ir_value value, unsigned components)
{
    if (!liveness->live[value])
        liveness->worklist[liveness->pending++] = value;
    liveness->live[value] |= components;
}

static void note_live_access(struct liveness *liveness, const struct ir_inst *inst)
{
    const struct ir_function *function = liveness->function;
    liveness->is_touched[ir_access(function, inst)->object] = true;
    if (inst->op == IR_call)
        liveness->touched_by_calls |=
            ir_objects_touched(ir_call_effects(liveness->module, function, inst));
}

/* Marks a value that the walk has passed, and all that it needs. */
static void revive(struct liveness *liveness, ir_value value)
{
    const struct ir_function *function = liveness->function;
    mark_later(liveness, value, ALL_COMPONENTS);
    while (liveness->pending) {
        struct ir_inst *inst = ir_inst(function, liveness->worklist[--liveness->pending]);
        if (ir_has(inst, IR_READS))
            note_live_access(liveness, inst);
        struct ir_operands operands = ir_operands_of(function, inst);
        for (uint32_t i = 0; i < operands.count; i++)
            mark_later(liveness, operands.items[i], components_read(inst));
    }
}

static bool is_local(unsigned space)
{
    return space == IR_SPACE_PRIVATE || space == IR_SPACE_WORKGROUP;
}

static bool has_effect(const struct liveness *liveness, const struct ir_inst *inst)
{
    const struct ir_module *module = liveness->module;
    const struct ir_access *access = ir_access(liveness->function, inst);
    if (inst->op != IR_store || !is_local(access->space) || !ir_is_plain(access))
        return ir_has_effect(module, liveness->function, inst);
    return liveness->is_read[access->object] ||
           liveness->read_by_calls & ir_object_bit(access->object) ||
           module->objects.items[access->object].may_alias || !ir_owns(module, access->object);
}

static void mark_phi(struct liveness *liveness, struct ir_inst *phi)
{
    struct ir_operands operands = ir_operands_of(liveness->function, phi);
    if (ir_block(liveness->function, phi->block)->latch)
        revive(liveness, operands.items[--operands.count]);
    for (uint32_t i = 0; i < operands.count; i++)
        liveness->live[operands.items[i]] = ALL_COMPONENTS;
}

static void note_reads(struct liveness *liveness, uint32_t count)
{
    const struct ir_function *function = liveness->function;
    for (uint32_t i = 0; i < count; i++) {
        const struct ir_inst *inst = ir_inst(function, liveness->order[i]);
        if (inst->op == IR_call)
            liveness->read_by_calls |=
                ir_call_effects(liveness->module, function, inst)->reads.objects;
        else if (ir_has(inst, IR_READS))
            liveness->is_read[ir_access(function, inst)->object] = true;
    }
}

static bool has_local_objects(const struct ir_module *module)
{
    for (uint32_t i = 1; i < module->objects.count; i++) {
        if (is_local(module->objects.items[i].space) && module->objects.items[i].size_bytes)
            return true;
    }
    return false;
}

static uint32_t list_instructions(struct liveness *liveness)
{
    const struct ir_function *function = liveness->function;
    const struct ir_inst *insts = function->insts.items;
    ir_value *end = liveness->order;
    ir_for_each_block (function, block) {
        liveness->live[ir_block(function, block)->condition] = ALL_COMPONENTS;
        *end++ = 0;
        for (ir_value value = ir_block(function, block)->first; value; value = insts[value].next)
            *end++ = value;
    }
    return (uint32_t)(end - liveness->order);
}

/* Marks what is more than arithmetic. Returns whether the instruction certainly stays as it is. */
static bool visit(struct liveness *liveness, ir_value value)
{
    uint32_t *live = liveness->live;
    struct ir_inst *inst = ir_inst(liveness->function, value);
    bool is_access = ir_has(inst, IR_READS | IR_WRITES);
    if (is_access ? has_effect(liveness, inst) : ir_has(inst, IR_ROOT))
        live[value] = ALL_COMPONENTS;
    if (!live[value])
        return false;
    if (is_access)
        note_live_access(liveness, inst);
    if (inst->op == IR_phi)
        mark_phi(liveness, inst);
    live[inst->args[0]] = live[inst->args[1]] = ALL_COMPONENTS;
    live[inst->args[2]] = live[inst->args[3]] = ALL_COMPONENTS;
    return !(~live[value] & low_bits(inst->components));
}

static void mark_all(struct liveness *liveness, uint32_t count)
{
    const struct ir_inst *insts = liveness->function->insts.items;
    const ir_value *order = liveness->order;
    uint32_t *live = liveness->live;
    live[0] = ALL_COMPONENTS;
    while (--count) {
        ir_value value = order[count];
        const struct ir_inst *inst = &insts[value];
        if (live[value] == ALL_COMPONENTS && ir_has(inst, IR_PURE)) {
            if (inst->op == IR_extract) {
                live[inst->args[0]] |= components_read(inst);
                continue;
            }
            live[inst->args[0]] = live[inst->args[1]] = ALL_COMPONENTS;
            live[inst->args[2]] = live[inst->args[3]] = ALL_COMPONENTS;
        } else if ((!live[value] && ir_has(inst, IR_PURE)) || !visit(liveness, value)) {
            liveness->doubtful[liveness->doubtful_count++] = count;
        }
    }
}

/* These three return the components that stay. */
static uint32_t trim_load(struct ir_access *access, uint32_t used)
{
    unsigned first = lowest_bit(used);
    access->offset_bytes += (int32_t)(4 * first);
    access->align_bytes = ir_align_after(access->align_bytes, 4 * first);
    return (uint32_t)(low_bits(highest_bit(used) + 1) & ~low_bits(first));
}

/* The hardware reads at least one channel, and from a texel buffer only the first ones. */
static uint32_t trim_image_load(struct ir_image *image, uint32_t used)
{
    unsigned count = ir_image_result_length(image) - image->sparse;
    uint32_t residency = used & 1U << count, kept = used & ~residency;
    image->sparse = residency != 0;
    if (image->action == IR_IMAGE_GATHER)
        return (uint32_t)low_bits(count) | residency;
    if (!kept || image->dimension == IR_IMAGE_BUFFER)
        kept = (uint32_t)low_bits(highest_bit(kept | 1) + 1);
    for (unsigned rest = image->channels, i = 0; rest; rest &= rest - 1, i++) {
        if (!(kept >> i & 1))
            image->channels &= ~(rest & -rest);
    }
    return kept | residency;
}

static uint32_t trim(const struct ir_function *function, struct ir_inst *inst, uint32_t used)
{
    if (inst->op == IR_load)
        used = trim_load(ir_access(function, inst), used);
    else if (inst->op == IR_image_load)
        used = trim_image_load(&ir_access(function, inst)->image, used);
    else if (inst->op == IR_attribute)
        used = (uint32_t)low_bits(highest_bit(used) + 1);
    else
        return ALL_COMPONENTS;
    inst->components = (uint8_t)count_bits(used);
    return used;
}

/* Returns whether an extract's component has a new number, or is now the whole load. */
static bool sweep(struct liveness *liveness)
{
    struct ir_function *function = liveness->function;
    bool extracts_are_stale = false;
    for (uint32_t i = liveness->doubtful_count; i--;) {
        ir_value *place = &liveness->order[liveness->doubtful[i]];
        uint32_t *used = &liveness->live[*place];
        if (!*used) {
            ir_unlink_after(function, place[-1], *place);
            *place = place[-1];
        } else if (*used != ALL_COMPONENTS) {
            *used = trim(function, ir_inst(function, *place), *used);
            extracts_are_stale |= *used == 1 || *used & (*used + 1);
        }
    }
    return extracts_are_stale;
}

static void follow_trimmed(const struct liveness *liveness)
{
    struct ir_function *function = liveness->function;
    ir_value *replacements = NULL;
    for (ir_value value = 1; value < function->insts.count; value++) {
        struct ir_inst *extract = ir_inst(function, value);
        if (extract->op != IR_extract || !liveness->live[value])
            continue;
        ir_value whole = extract->args[0];
        uint32_t kept = liveness->live[whole];
        if (kept & (kept + 1))
            extract->aux = count_bits(kept & low_bits(extract->aux));
        if (ir_inst(function, whole)->components > 1 || ir_inst(function, whole)->op == IR_call)
            continue;
        if (!replacements)
            replacements = ARENA_NEW(&function->context->scratch, ir_value, function->insts.count);
        replacements[value] = whole;
    }
    if (replacements)
        ir_replace_values(function, replacements);
}

static void remove_instructions(struct ir_module *module)
{
    struct arena *scratch = &module->context->scratch;
    struct ir_function *function = module->main;
    struct liveness liveness = {
        .module = module,
        .function = function,
        .live = ARENA_NEW(scratch, uint32_t, function->insts.count),
        .worklist = ARENA_RAW(scratch, ir_value, function->insts.count),
        .order = ARENA_RAW(scratch, ir_value, function->insts.count + function->blocks.count),
        .doubtful = ARENA_RAW(scratch, uint32_t, function->insts.count),
        .is_read = ARENA_NEW(scratch, bool, module->objects.count + 1),
        .is_touched = ARENA_NEW(scratch, bool, module->objects.count + 1),
    };
    uint32_t count = list_instructions(&liveness);
    bool has_locals = has_local_objects(module);
    if (has_locals)
        note_reads(&liveness, count);
    mark_all(&liveness, count);
    if (sweep(&liveness))
        follow_trimmed(&liveness);
    /* With its last load gone, an object's stores go next time; so do those that a callee read. */
    function->is_swept = !module->callees.count && !(has_locals && liveness.doubtful_count);
    for (uint32_t i = 1; i < module->objects.count; i++) {
        if (!liveness.is_touched[i] && !(liveness.touched_by_calls & ir_object_bit(i)) &&
            is_local(module->objects.items[i].space) && ir_owns(module, i))
            module->objects.items[i].size_bytes = 0;
    }
}

void ir_remove_dead_code(struct ir_module *module)
{
    if (!module->main->is_swept)
        remove_instructions(module);
    if (!module->main->frame && module->callees.count)
        ir_remove_unused_callees(module);
}
