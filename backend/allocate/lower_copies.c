/* Replace temporaries by their registers, and copies and phis by moves.
 * Needs:  a place for every temporary.
 * Leaves: only real instructions and fences.
 * Method: the moves of one copy or edge happen at once. A move is emitted when no other still reads
 *         its destination; those left over form cycles. */
#include "backend/allocate/moves.h"

struct move {
    struct location to, from;
    bool done;
};

struct traffic {
    uint32_t readers;
    uint32_t writer; /* a move's index, plus one */
};

struct lowering {
    struct mir_function *function;
    struct mover mover;
    VECTOR(struct move) moves;
    struct traffic *traffic[MIR_FILE_COUNT], constants;
};

static struct location location_of(const struct mir_function *function, mir_operand dword)
{
    if (dword.kind == ISA_CONSTANT)
        return (struct location){.is_constant = true, .number = dword.value};
    if (!mir_is_temp(dword))
        return (struct location){false, dword.kind == ISA_SGPR ? MIR_SGPRS : MIR_VGPRS,
                                 dword.value};
    const struct mir_temp *temp = mir_temp(function, dword.value);
    return (struct location){false, temp->file, temp->place};
}

static struct traffic *traffic_at(struct lowering *l, struct location location)
{
    return location.is_constant ? &l->constants : &l->traffic[location.file][location.number];
}

static void add_move(struct lowering *l, mir_operand to, mir_operand from)
{
    struct move move = {location_of(l->function, to), location_of(l->function, from), false};
    if (traffic_at(l, move.to) == traffic_at(l, move.from))
        return;
    VECTOR_PUSH(&l->function->context->scratch, l->moves, move);
    traffic_at(l, move.to)->writer = l->moves.count;
    traffic_at(l, move.from)->readers++;
}

/* Marks a move as done, and returns the one that writes its source, if any. */
static struct move *retire(struct lowering *l, struct move *move)
{
    struct traffic *source = traffic_at(l, move->from);
    move->done = true;
    traffic_at(l, move->to)->writer = 0;
    source->readers--;
    return source->writer ? &l->moves.items[source->writer - 1] : NULL;
}

static void emit_chain(struct lowering *l, struct move *move)
{
    for (; move && !move->done && !traffic_at(l, move->to)->readers; move = retire(l, move))
        emit_move(&l->mover, move->to, move->from);
}

static bool cycle_is_in_vgprs(struct lowering *l, const struct move *start)
{
    const struct move *move = start;
    do {
        if (move->to.file != MIR_VGPRS)
            return false;
        move = &l->moves.items[traffic_at(l, move->from)->writer - 1];
    } while (move != start);
    return true;
}

static void emit_cycle(struct lowering *l, struct move *move)
{
    bool swaps = cycle_is_in_vgprs(l, move);
    struct location spare = swaps ? move->to : spare_location(&l->mover, move->to);
    if (!swaps)
        emit_move(&l->mover, spare, move->to);
    for (struct move *next; move; move = next) {
        next = retire(l, move);
        if (!swaps)
            emit_move(&l->mover, move->to, next ? move->from : spare);
        else if (next)
            emit_swap(&l->mover, move->to.number, move->from.number);
    }
}

static void emit_moves(struct lowering *l, struct mir_inst *position)
{
    l->mover.position = position;
    l->mover.latest = NULL;
    for (uint32_t i = 0; i < l->moves.count; i++)
        emit_chain(l, &l->moves.items[i]);
    for (uint32_t i = 0; i < l->moves.count; i++)
        if (!l->moves.items[i].done)
            emit_cycle(l, &l->moves.items[i]);
    l->moves.count = 0;
}

static bool is_read(const struct lowering *l, mir_operand dword)
{
    return !mir_is_temp(dword) || mir_temp(l->function, dword.value)->reads;
}

static void lower_copy(struct lowering *l, struct mir_inst *copy)
{
    mir_operand sources[MIR_MAX_DWORDS];
    mir_copy_sources(copy, sources);
    for (unsigned i = 0; i < copy->isa.defs[0].dwords; i++)
        if (is_read(l, mir_dword(copy->isa.defs[0], i)))
            add_move(l, mir_dword(copy->isa.defs[0], i), sources[i]);
    emit_moves(l, copy);
}

static void lower_argument(struct lowering *l, struct mir_inst *argument)
{
    uint32_t number = (uint32_t)argument->isa.imm;
    mir_operand to = mir_register(number >= MIR_VGPR_ARGUMENT ? ISA_VGPR : ISA_SGPR,
                                  number % MIR_VGPR_ARGUMENT, 1);
    for (unsigned i = 0; i < argument->isa.srcs[0].dwords; i++)
        add_move(l, mir_dword(to, i), mir_dword(argument->isa.srcs[0], i));
    if (argument->next->isa.op != MIR_ARGUMENT)
        emit_moves(l, argument);
}

static void lower_edge(struct lowering *l, const struct mir_block *block)
{
    for (const struct mir_inst *phi = mir_fed_phis(l->function, block); mir_is_phi(phi);
         phi = phi->next) {
        mir_operand input = phi->incoming[block->edge];
        for (unsigned i = 0; input.kind && i < phi->isa.defs[0].dwords; i++)
            if (is_read(l, mir_dword(phi->isa.defs[0], i)))
                add_move(l, mir_dword(phi->isa.defs[0], i), mir_dword(input, i));
    }
    emit_moves(l, NULL);
}

static inline void name_register(const struct mir_temp *temps, mir_operand *operand)
{
    if (!mir_is_temp(*operand))
        return;
    operand->value = temps[operand->value].place;
    operand->marks = 0;
}

static void name_registers(const struct mir_temp *temps, struct isa_inst *inst)
{
    name_register(temps, &inst->defs[0]);
    name_register(temps, &inst->defs[1]);
    name_register(temps, &inst->srcs[0]);
    name_register(temps, &inst->srcs[1]);
    name_register(temps, &inst->srcs[2]);
    name_register(temps, &inst->srcs[3]);
    for (unsigned i = 0; i < inst->address_count; i++)
        name_register(temps, &inst->addresses[i]);
}

static void lower_block(struct lowering *l, struct mir_block *block)
{
    const struct mir_temp *temps = l->function->temps.items;
    l->mover.block = block;
    mir_for_each_inst (block, inst) {
        if (inst->isa.op < ISA_OP_COUNT) {
            name_registers(temps, &inst->isa);
            continue;
        }
        if (inst->isa.op == MIR_COPY)
            lower_copy(l, inst);
        else if (inst->isa.op == MIR_ARGUMENT)
            lower_argument(l, inst);
        if (inst->isa.op == MIR_COPY || inst->isa.op == MIR_INPUT || inst->isa.op == MIR_ARGUMENT)
            mir_remove(block, inst);
    }
    lower_edge(l, block);
}

/* From here on they are VGPRs like any other. */
static void stack_whole_wave_vgprs(struct mir_function *function)
{
    for (uint32_t i = 1; i < function->temps.count; i++) {
        struct mir_temp *temp = mir_temp(function, i);
        if (temp->file == MIR_WHOLE_WAVE_VGPRS) {
            temp->file = MIR_VGPRS;
            temp->place += function->file_size[MIR_VGPRS];
        }
    }
}

void mir_lower_copies(struct mir_function *function)
{
    struct isa_kernel *kernel = function->kernel;
    struct lowering l = {
        .function = function,
        .mover = {.function = function, .slots_offset_bytes = kernel->scratch_bytes}};
    kernel->scratch_bytes += 4 * slot_count(function, MIR_VGPR_SLOTS);
    kernel->sgprs = function->file_size[MIR_SGPRS];
    kernel->vgprs = total_vgprs(function);
    if (function->file_size[MIR_WHOLE_WAVE_VGPRS])
        stack_whole_wave_vgprs(function);
    for (enum mir_file file = 0; file < MIR_FILE_COUNT; file++) {
        uint32_t size = file == MIR_SGPRS   ? ISA_VCC + 2
                        : file == MIR_VGPRS ? kernel->vgprs
                                            : function->file_size[file];
        l.traffic[file] = ARENA_NEW(&function->context->scratch, struct traffic, size);
    }
    mir_for_each_block (function, block)
        lower_block(&l, &function->blocks[block]);
    mir_for_each_block (function, block)
        while (mir_is_phi(function->blocks[block].first))
            mir_remove(&function->blocks[block], function->blocks[block].first);
    mir_set_up_scratch(function);
    mir_export_primitives(function);
    function->has_registers = true;
}
