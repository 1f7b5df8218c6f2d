#include "backend/select/layout.h"

enum { MAX_LDS_BYTES = 65536, MAX_PRIVATE_BYTES = 98304 };

/* All of a workgroup's waves must be resident together, which caps the VGPRs of each. CU mode has
 * the cheaper fences, so a workgroup spreads over a WGP only where that raises the cap. */
static void fit_workgroup(struct mir_function *function)
{
    const struct isa_target *target = function->target;
    uint32_t waves = mir_workgroup_waves(function);
    if (isa_has(target, ISA_WGP))
        function->kernel->wgp_mode = isa_vgprs_for_waves(target, (waves + 1) / 2) <
                                     isa_vgprs_for_waves(target, (waves + 3) / 4);
    uint32_t cap = isa_vgprs_for_waves(target, (waves + 3) / 4);
    uint32_t *max_vgprs = &function->options.max_vgprs;
    *max_vgprs = min_u32(*max_vgprs ? *max_vgprs : ISA_MAX_VGPRS, cap);
}

static struct isa_float_mode float_mode(struct ir_float_mode mode)
{
    return (struct isa_float_mode){mode.keep_denormals, mode.round_toward_zero};
}

struct mir_function *new_function(const struct ir_module *module,
                                  const struct backend_options *options)
{
    struct arena *arena = &module->context->shader;
    const struct ir_interface *interface = &module->interface;
    struct isa_kernel *kernel = ARENA_RAW(arena, struct isa_kernel, 1);
    *kernel = (struct isa_kernel){
        .target = options->target,
        .name = options->name ? options->name : interface->entry_name,
        .local_id_axes = 1,
        .float32 = float_mode(interface->float32),
        .float16_64 = float_mode(interface->float16_64),
    };
    memcpy(kernel->workgroup_size, interface->workgroup_size, sizeof kernel->workgroup_size);

    struct mir_function *function = ARENA_RAW(arena, struct mir_function, 1);
    *function =
        (struct mir_function){module->context, module, *options, &kernel->target, .kernel = kernel};
    function->mask_dwords = (uint8_t)(options->target.wave_size / 32);
    function->temps.capacity = module->main->insts.count + 32;
    function->temps.items = ARENA_RAW(arena, struct mir_temp, function->temps.capacity);
    function->temps.items[function->temps.count++] = (struct mir_temp){0};
    function->routine_count = 1 + module->callees.count;
    function->routines = ARENA_NEW(arena, struct mir_routine, function->routine_count);
    function->routines[0].ir = module->main;
    for (uint32_t i = 1; i < function->routine_count; i++)
        function->routines[i].ir = module->callees.items[module->callees.count - i];
    fit_workgroup(function);
    return function;
}

/* Sets a nonzero mark for each object that an instruction names. */
static void mark_used_objects(const struct ir_function *ir, uint32_t *marks)
{
    ir_for_each_block (ir, block)
        ir_for_each_inst (ir, block, value)
            if (ir_has(ir_inst(ir, value), IR_READS | IR_WRITES))
                marks[ir_access(ir, ir_inst(ir, value))->object] = 1;
}

static uint32_t checked_size(struct mir_function *function, uint64_t bytes, uint32_t limit,
                             const char *what)
{
    if (bytes > limit)
        fail(function->context, FAILURE_UNSUPPORTED,
             "the shader needs %llu bytes of %s memory; the limit is %u", (unsigned long long)bytes,
             what, limit);
    return round_up((uint32_t)bytes, 4);
}

static bool is_overlaid(const struct ir_object *object)
{
    return object->space == IR_SPACE_WORKGROUP && object->may_alias;
}

/* Returns its offset among the kernel's tables. */
static uint32_t add_table(struct mir_function *function, const struct ir_object *table)
{
    struct isa_kernel *kernel = function->kernel;
    uint32_t offset_bytes = 4 * kernel->tables.count;
    for (uint32_t i = 0; i < round_up(table->size_bytes, ISA_TABLE_ALIGN_BYTES) / 4; i++)
        VECTOR_PUSH(&function->context->shader, kernel->tables,
                    i < table->size_bytes / 4 ? table->contents[i] : 0);
    return offset_bytes;
}

static bool has_variables(const struct ir_module *module)
{
    for (uint32_t i = 1; i < module->objects.count; i++)
        if (module->objects.items[i].size_bytes)
            return true;
    return false;
}

uint32_t *lay_out_objects(struct mir_function *function)
{
    const struct ir_module *module = function->module;
    uint32_t *offsets = ARENA_NEW(&function->context->scratch, uint32_t, module->objects.count + 1);
    uint64_t lds_bytes = 0, private_bytes = 0;
    for (uint32_t i = 0; has_variables(module) && i < function->routine_count; i++)
        mark_used_objects(function->routines[i].ir, offsets);
    for (uint32_t i = 1; i < module->objects.count; i++) {
        const struct ir_object *object = &module->objects.items[i];
        if (offsets[i] && is_overlaid(object)) {
            lds_bytes = max_u32((uint32_t)lds_bytes, object->size_bytes);
            offsets[i] = 0;
        }
    }
    for (uint32_t i = 1; i < module->objects.count; i++) {
        const struct ir_object *object = &module->objects.items[i];
        if (offsets[i] && object->contents)
            offsets[i] = add_table(function, object);
        if (!offsets[i] ||
            (object->space != IR_SPACE_WORKGROUP && object->space != IR_SPACE_PRIVATE))
            continue;
        uint64_t *end = object->space == IR_SPACE_WORKGROUP ? &lds_bytes : &private_bytes;
        uint64_t align = max_u32(object->align_bytes, 1);
        *end = (*end + align - 1) / align * align;
        offsets[i] = (uint32_t)*end;
        *end += object->size_bytes;
    }
    offsets[0] = 0;
    function->kernel->lds_bytes = checked_size(function, lds_bytes, MAX_LDS_BYTES, "workgroup");
    function->kernel->scratch_bytes =
        checked_size(function, private_bytes, MAX_PRIVATE_BYTES, "private");
    return offsets;
}

static void link_lanes(struct mir_function *function, uint32_t routine, const uint32_t *numbers,
                       uint32_t index)
{
    const struct ir_block *from = ir_block(function->routines[routine].ir, index);
    struct mir_block *block = &function->blocks[numbers[index]];
    uint32_t *predecessors =
        ARENA_RAW(&function->context->shader, uint32_t, from->predecessors.count);
    for (uint32_t i = 0; i < from->predecessors.count; i++) {
        predecessors[i] = numbers[from->predecessors.items[i]];
        function->blocks[predecessors[i]].edge = i;
    }
    block->routine = routine;
    block->predecessors = predecessors;
    block->predecessor_count = from->predecessors.count;
    block->successors[0] = numbers[from->successors[0]];
    if (from->condition) {
        block->successors[0] = numbers[index + 1];
        block->successors[1] = numbers[max_u32(from->successors[0], from->successors[1])];
    }
    block->dominator = numbers[from->dominator];
    block->loop = numbers[from->loop];
    block->outer_loop = numbers[from->outer_loop];
    block->latch = numbers[from->latch];
    block->next_gate = from->next_gather ? numbers[from->next_gather] - 1 : 0;
    if (from->gathers)
        block[-1] = (struct mir_block){
            .is_gate = true,
            .routine = routine,
            .successors = {numbers[index]},
            .loop = block->loop,
            .next_gate = block->next_gate,
        };
}

void count_blocks(struct mir_function *function)
{
    function->block_count = 1;
    for (uint32_t i = 0; i < function->routine_count; i++) {
        struct mir_routine *routine = &function->routines[i];
        routine->first_block = function->block_count;
        ir_for_each_block (routine->ir, block)
            function->block_count += 1 + ir_block(routine->ir, block)->gathers;
        routine->end_block = function->block_count;
    }
    function->blocks =
        ARENA_NEW(&function->context->shader, struct mir_block, function->block_count);
}

const uint32_t *lay_out_blocks(struct mir_function *function, uint32_t routine)
{
    const struct ir_function *ir = function->routines[routine].ir;
    uint32_t *numbers = ARENA_NEW(&function->context->scratch, uint32_t, ir->blocks.count);
    uint32_t next = function->routines[routine].first_block;
    ir_for_each_block (ir, block) {
        next += ir_block(ir, block)->gathers;
        numbers[block] = next++;
    }
    ir_for_each_block (ir, block)
        link_lanes(function, routine, numbers, block);
    return numbers;
}
