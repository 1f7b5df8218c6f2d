/* Vector loads, stores and atomics. */
#include "backend/select/address.h"

/* By size: a byte, two bytes, then one to four dwords. */
#define LOADS(name) {name##_U8, name##_U16, name##_B32, name##_B64, name##_B96, name##_B128}
#define STORES(name) {name##_B8, name##_B16, name##_B32, name##_B64, name##_B96, name##_B128}

static const uint16_t loads[PATH_COUNT][6] = {LOADS(BUFFER_LOAD), LOADS(GLOBAL_LOAD),
                                              LOADS(SCRATCH_LOAD), LOADS(DS_LOAD)};
static const uint16_t stores[PATH_COUNT][6] = {STORES(BUFFER_STORE), STORES(GLOBAL_STORE),
                                               STORES(SCRATCH_STORE), STORES(DS_STORE)};

#define SIGNED(name) {name##_I8, name##_I16}
static const uint16_t signed_loads[PATH_COUNT][2] = {SIGNED(BUFFER_LOAD), SIGNED(GLOBAL_LOAD),
                                                     SIGNED(SCRATCH_LOAD), SIGNED(DS_LOAD)};

/* Each for 32 and for 64 bits. */
struct atomic_forms {
    uint16_t buffer[2], global[2], lds[2], lds_returning[2];
};

#define BOTH(name) {name##32, name##64}
#define ATOMIC(name, type)                                                     \
    {BOTH(BUFFER_ATOMIC_##name##_##type), BOTH(GLOBAL_ATOMIC_##name##_##type), \
     BOTH(DS_##name##_##type), BOTH(DS_##name##_RTN_##type)}

#define FLOAT_ATOMIC(name)                                                             \
    {                                                                                  \
        {BUFFER_ATOMIC_##name##_F32}, {GLOBAL_ATOMIC_##name##_F32}, {DS_##name##_F32}, \
        {                                                                              \
            DS_##name##_RTN_F32                                                        \
        }                                                                              \
    }

static const struct atomic_forms atomics[IR_ATOMIC_OP_COUNT] = {
    [IR_ATOMIC_EXCHANGE] = {BOTH(BUFFER_ATOMIC_SWAP_B),
                            BOTH(GLOBAL_ATOMIC_SWAP_B),
                            {0},
                            BOTH(DS_STOREXCHG_RTN_B)},
    [IR_ATOMIC_COMPARE_EXCHANGE] = {BOTH(BUFFER_ATOMIC_CMPSWAP_B),
                                    BOTH(GLOBAL_ATOMIC_CMPSWAP_B),
                                    {0},
                                    BOTH(DS_CMPSTORE_RTN_B)},
    [IR_ATOMIC_ADD] = ATOMIC(ADD, U),
    [IR_ATOMIC_SUB] = ATOMIC(SUB, U),
    [IR_ATOMIC_SMIN] = ATOMIC(MIN, I),
    [IR_ATOMIC_UMIN] = ATOMIC(MIN, U),
    [IR_ATOMIC_SMAX] = ATOMIC(MAX, I),
    [IR_ATOMIC_UMAX] = ATOMIC(MAX, U),
    [IR_ATOMIC_AND] = ATOMIC(AND, B),
    [IR_ATOMIC_OR] = ATOMIC(OR, B),
    [IR_ATOMIC_XOR] = ATOMIC(XOR, B),
    [IR_ATOMIC_FADD] = FLOAT_ATOMIC(ADD),
    [IR_ATOMIC_FMIN] = FLOAT_ATOMIC(MIN),
    [IR_ATOMIC_FMAX] = FLOAT_ATOMIC(MAX),
};

/* As much of an access as one instruction moves. */
struct piece {
    unsigned dwords;
    bool paired; /* two LDS elements, each with an 8-bit offset that counts elements */
};

/* An LDS access must be aligned to its size; a pair only to the size of each half. */
static struct piece lds_piece(const struct address *address, unsigned done, unsigned left)
{
    unsigned align = 1U << lowest_bit(address->access->align_bytes | 4 * done | 16);
    uint64_t constant = (uint64_t)address->constant + (uint64_t)4 * done;
    if (align == 16)
        return (struct piece){.dwords = min_u32(left, 4)};
    if (align == 8 && left >= 4 && constant % 8 == 0 && constant / 8 < UINT8_MAX)
        return (struct piece){4, true};
    if (align == 8)
        return (struct piece){.dwords = min_u32(left, 2)};
    if (left >= 2 && constant % 4 == 0 && constant / 4 < UINT8_MAX)
        return (struct piece){2, true};
    return (struct piece){.dwords = 1};
}

static struct piece next_piece(const struct address *address, unsigned done, unsigned total)
{
    if (address->path == PATH_LDS)
        return lds_piece(address, done, total - done);
    bool interleaved = address->path == PATH_BUFFER && address->access->space == IR_SPACE_PRIVATE;
    return (struct piece){.dwords = interleaved ? 1 : min_u32(total - done, 4)};
}

static unsigned size_index(enum ir_type type, struct piece piece)
{
    return type < IR_B32 ? type - IR_B8 : 1 + piece.dwords;
}

static uint32_t piece_bytes(enum ir_type type, struct piece piece)
{
    return type < IR_B32 ? ir_type_bits(type) / 8 : 4 * piece.dwords;
}

static void set_paired_offsets(struct mir_inst *inst, struct piece piece)
{
    int32_t element = inst->isa.imm / (int32_t)(2 * piece.dwords);
    inst->isa.imm = element | (element + 1) << 8;
}

void select_table_address(struct selector *s, const struct ir_inst *inst, mir_operand *out)
{
    mir_operand address = new_sgprs(s, 2);
    emit(s, TABLE_ADDRESS, address, MIR_NONE, MIR_NONE)->isa.imm =
        (int32_t)s->object_offsets[inst->aux];
    split(address, out);
}

void select_load(struct selector *s, const struct ir_inst *inst, mir_operand *out)
{
    enum ir_space space = ir_access(s->ir, inst)->space;
    if (space == IR_SPACE_ARGUMENT && s->launch && select_launch_argument(s, inst, out))
        return;
    if (is_scalar_load(s, inst)) {
        select_scalar_load(s, inst, out);
        return;
    }
    if (space == IR_SPACE_WORKGROUP && select_lds_pair(s, inst, out))
        return;
    struct address address = address_of(s, inst);
    for (unsigned done = 0; done < part_count(inst);) {
        struct piece piece = next_piece(&address, done, part_count(inst));
        enum isa_op op = loads[address.path][size_index(inst->type, piece)];
        if (piece.paired)
            op = piece.dwords == 2 ? DS_LOAD_2ADDR_B32 : DS_LOAD_2ADDR_B64;
        mir_operand data = new_vgprs(s, piece.dwords);
        struct mir_inst *load =
            emit_access(s, &address, 4 * done, piece_bytes(inst->type, piece), op, data, MIR_NONE);
        if (piece.paired)
            set_paired_offsets(load, piece);
        split(data, out + done);
        done += piece.dwords;
    }
}

bool sign_extend_load(struct selector *s, ir_value value)
{
    enum { MAX_DISTANCE = 32 };
    const struct ir_inst *load = foldable(s, value);
    if (load->op != IR_load)
        return false;
    mir_operand data = operand_of(s, value);
    struct mir_inst *made = current_block(s)->last;
    for (unsigned i = 0; made && !mir_same(made->isa.defs[0], data); i++)
        made = i < MAX_DISTANCE ? made->previous : NULL;
    for (enum path path = 0; made && path < PATH_COUNT; path++) {
        if (made->isa.op == loads[path][load->type - IR_B8]) {
            mir_set_op(made, signed_loads[path][load->type - IR_B8]);
            return true;
        }
    }
    return false;
}

static void store_pair(struct selector *s, const struct address *address, unsigned done,
                       struct piece piece, const mir_operand *parts)
{
    unsigned half = piece.dwords / 2;
    mir_operand first = to_vgprs(s, parts, half), second = to_vgprs(s, parts + half, half);
    enum isa_op op = half == 1 ? DS_STORE_2ADDR_B32 : DS_STORE_2ADDR_B64;
    struct mir_inst *store =
        emit_access(s, address, 4 * done, 4 * piece.dwords, op, MIR_NONE, first);
    store->isa.srcs[2] = second;
    set_paired_offsets(store, piece);
}

void select_store(struct selector *s, const struct ir_inst *inst)
{
    if (ir_access(s->ir, inst)->space == IR_SPACE_WORKGROUP &&
        (select_lds_pair(s, inst, NULL) || select_lds_dma(s, inst)))
        return;
    const struct ir_inst *data = ir_inst(s->ir, inst->args[2]);
    const mir_operand *parts = parts_of(s, inst->args[2]);
    struct address address = address_of(s, inst);
    for (unsigned done = 0; done < part_count(data);) {
        struct piece piece = next_piece(&address, done, part_count(data));
        if (piece.paired)
            store_pair(s, &address, done, piece, parts + done);
        else
            emit_access(s, &address, 4 * done, piece_bytes(data->type, piece),
                        stores[address.path][size_index(data->type, piece)], MIR_NONE,
                        to_vgprs(s, parts + done, piece.dwords));
        done += piece.dwords;
    }
}

static mir_operand lds_atomic(struct selector *s, const struct address *address,
                              const mir_operand *data, unsigned dwords, bool returns)
{
    const struct atomic_forms *forms = &atomics[address->access->atomic_op];
    returns |= !forms->lds[0];
    mir_operand result = returns ? new_vgprs(s, dwords) : MIR_NONE;
    mir_operand first = to_vgprs(s, data, dwords);
    mir_operand comparand = data[dwords].kind ? to_vgprs(s, data + dwords, dwords) : MIR_NONE;
    enum isa_op op = (returns ? forms->lds_returning : forms->lds)[dwords - 1];
    emit_access(s, address, 0, 4 * dwords, op, result, first)->isa.srcs[2] = comparand;
    return result;
}

static mir_operand memory_atomic(struct selector *s, const struct address *address,
                                 const mir_operand *data, unsigned dwords, bool returns)
{
    const struct atomic_forms *forms = &atomics[address->access->atomic_op];
    unsigned data_dwords = data[dwords].kind ? 2 * dwords : dwords;
    enum isa_op op = (address->path == PATH_BUFFER ? forms->buffer : forms->global)[dwords - 1];
    if (address->path == PATH_BUFFER && returns) {
        /* The old value comes back in the registers of the data. */
        mir_operand source = to_mutable_vgprs(s, data, data_dwords), result = source;
        result.dwords = (uint8_t)dwords;
        emit_access(s, address, 0, 4 * dwords, op, mir_updated(result), source);
        return result;
    }
    mir_operand result = returns ? new_vgprs(s, dwords) : MIR_NONE;
    emit_access(s, address, 0, 4 * dwords, op, result, to_vgprs(s, data, data_dwords));
    return result;
}

void select_atomic(struct selector *s, ir_value value, mir_operand *out)
{
    const struct ir_inst *inst = ir_inst(s->ir, value);
    unsigned dwords = part_count(ir_inst(s->ir, inst->args[2]));
    mir_operand data[4] = {0};
    memcpy(data, parts_of(s, inst->args[2]), dwords * sizeof *data);
    if (inst->args[3])
        memcpy(data + dwords, parts_of(s, inst->args[3]), dwords * sizeof *data);
    struct address address = address_of(s, inst);
    if (address.access->space == IR_SPACE_PRIVATE)
        fail(s->mir->context, FAILURE_INVALID, "an atomic operation on private memory");
    bool returns = s->values[value].uses;
    split(address.path == PATH_LDS ? lds_atomic(s, &address, data, dwords, returns)
                                   : memory_atomic(s, &address, data, dwords, returns),
          out);
}
