/* PAL's user SGPRs: which dwords of the launch arguments get one, and reading them there. */
#include "backend/select/launch.h"

/* PAL keeps the first for the global table and the second for a table that we never need. */
enum { FIRST_FREE_REGISTER = 2 };

static const uint32_t draw_user_data[DRAW_VALUES] = {
    [IR_BASE_VERTEX] = ISA_BASE_VERTEX,
    [IR_BASE_INSTANCE] = ISA_BASE_INSTANCE,
    [IR_DRAW_INDEX] = ISA_DRAW_INDEX,
    [IR_VIEW_INDEX] = ISA_VIEW_INDEX,
};

static bool is_argument_load(const struct selector *s, const struct ir_inst *inst)
{
    return inst->op == IR_load && ir_access(s->ir, inst)->space == IR_SPACE_ARGUMENT;
}

static uint32_t first_entry(const struct selector *s, const struct ir_inst *load)
{
    return (uint32_t)ir_access(s->ir, load)->offset_bytes / 4;
}

static bool reads_fixed_entries(const struct selector *s, const struct ir_inst *load)
{
    bool straddles = load->type == IR_B32 && ir_access(s->ir, load)->offset_bytes % 4;
    return !load->args[1] && !straddles && is_scalar_load(s, load) &&
           first_entry(s, load) + load->components <= USER_DATA_ENTRIES;
}

static void need_entries(struct selector *s, uint32_t first, uint64_t components)
{
    for (; components; components &= components - 1)
        bitset_add(s->launch->entries, first + lowest_bit(components));
}

/* A merged load has gaps, so only what is extracted counts, unless it is also used whole. */
void survey_arguments(struct selector *s)
{
    for (uint32_t i = 0; i < s->special_count; i++) {
        const struct ir_inst *load = ir_inst(s->ir, s->specials[i]);
        if (!is_argument_load(s, load))
            continue;
        const struct value *use = value_of(s, load);
        if (!reads_fixed_entries(s, load))
            s->launch->reads_argument_memory = true;
        else if (use->is_needed || load->components == 1)
            need_entries(s, first_entry(s, load), low_bits(use->uses ? load->components : 0));
        else
            need_entries(s, first_entry(s, load), use->extracted);
    }
}

/* Addresses and descriptors stay together and aligned, so that they serve where they arrive. */
static uint32_t tuple_dwords(const struct ir_interface *interface, uint32_t entry)
{
    if (4 * entry < ir_push_constants_offset(interface))
        return 2;
    return 4 * entry >= ir_dynamic_descriptors_offset(interface) ? 4 : 1;
}

/* Earlier entries win: a set's address starts a chain of loads. Returns whether all had room. */
static bool place_entries(struct selector *s, uint32_t limit)
{
    struct isa_kernel *kernel = s->mir->kernel;
    struct launch *launch = s->launch;
    memset(launch->entry_registers, 0, sizeof launch->entry_registers);
    kernel->user_data_count = FIRST_FREE_REGISTER;
    for (uint32_t word = 0; word < ARRAY_LENGTH(launch->entries); word++) {
        for (uint64_t bits = launch->entries[word]; bits; bits &= bits - 1) {
            uint32_t entry = 64 * word + lowest_bit(bits);
            uint32_t dwords = tuple_dwords(&s->module->interface, entry);
            if (launch->entry_registers[entry])
                continue;
            if (round_up(kernel->user_data_count, dwords) + dwords > limit)
                return false;
            while (kernel->user_data_count % dwords)
                kernel->user_data[kernel->user_data_count++] = ISA_NO_USER_DATA;
            for (uint32_t i = entry & -dwords, end = i + dwords; i < end; i++) {
                launch->entry_registers[i] = kernel->user_data_count;
                kernel->user_data[kernel->user_data_count++] = i;
            }
        }
    }
    return true;
}

void assign_user_data(struct selector *s)
{
    struct isa_kernel *kernel = s->mir->kernel;
    struct launch *launch = s->launch;
    uint32_t specials[DRAW_VALUES + 2], count = 0;
    for (uint32_t bits = launch->draw_values; bits; bits &= bits - 1)
        specials[count++] = draw_user_data[lowest_bit(bits)];
    if (kernel->vertex.fetched_locations)
        specials[count++] = ISA_VERTEX_BUFFER_TABLE;

    uint32_t limit = kernel->stage == ISA_COMPUTE_STAGE ? ISA_MAX_COMPUTE_USER_DATA
                                                        : isa_traits(s->target)->graphics_user_data;
    if (launch->reads_argument_memory || !place_entries(s, limit - count)) {
        launch->reads_argument_memory = true;
        specials[count++] = ISA_SPILL_TABLE;
        place_entries(s, limit - count);
    }
    kernel->user_data[0] = ISA_GLOBAL_TABLE;
    kernel->user_data[1] = ISA_NO_USER_DATA;
    for (uint32_t i = 0; i < count; i++)
        kernel->user_data[kernel->user_data_count++] = specials[i];
}

void emit_user_data(struct selector *s, uint32_t first_sgpr)
{
    const struct isa_kernel *kernel = s->mir->kernel;
    for (uint32_t i = 0, dwords; i < kernel->user_data_count; i += dwords) {
        uint32_t data = kernel->user_data[i];
        dwords = data < USER_DATA_ENTRIES ? tuple_dwords(&s->module->interface, data) : 1;
        if (data != ISA_NO_USER_DATA)
            split(emit_input(s, new_sgprs(s, dwords), first_sgpr + i), s->launch->user_sgprs + i);
    }
}

static mir_operand user_sgpr(const struct selector *s, uint32_t data)
{
    const struct isa_kernel *kernel = s->mir->kernel;
    for (uint32_t i = 0; i < kernel->user_data_count; i++)
        if (kernel->user_data[i] == data)
            return s->launch->user_sgprs[i];
    fail(s->mir->context, FAILURE_INTERNAL, "user data %#x has no register", data);
}

mir_operand draw_value(const struct selector *s, enum ir_draw_value which)
{
    return user_sgpr(s, draw_user_data[which]);
}

static mir_operand high_program_counter(struct selector *s)
{
    mir_operand counter = emit(s, S_GETPC_B64, new_sgprs(s, 2), MIR_NONE, MIR_NONE)->isa.defs[0];
    mir_operand high = mir_dword(counter, 1);
    return isa_traits(s->target)->getpc_zero_extends ? salu(s, S_SEXT_I32_I16, high, MIR_NONE)
                                                     : high;
}

mir_operand table_address(struct selector *s, enum isa_user_data table)
{
    mir_operand *high = &s->launch->high_program_counter;
    if (!high->kind)
        *high = high_program_counter(s);
    return to_sgprs(s, (mir_operand[]){user_sgpr(s, table), *high}, 2);
}

mir_operand load_descriptors(struct selector *s, mir_operand table, uint32_t offset_bytes,
                             unsigned count)
{
    static const struct ir_access access = {
        .space = IR_SPACE_CONSTANT, .flags = IR_INVARIANT, .align_bytes = 16};
    static const uint16_t loads[] = {[1] = S_LOAD_B128, [2] = S_LOAD_B256, [4] = S_LOAD_B512};
    struct mir_inst *load = emit(s, loads[count], new_sgprs(s, 4 * count), table, MIR_NONE);
    load->isa.imm = (int32_t)offset_bytes;
    mir_add_access(s->mir, load, &access);
    return load->isa.defs[0];
}

bool select_launch_argument(struct selector *s, const struct ir_inst *load, mir_operand *out)
{
    const struct launch *launch = s->launch;
    if (s->mir->kernel->abi != ISA_ABI_PAL || !reads_fixed_entries(s, load))
        return false;
    for (uint32_t i = 0, entry = first_entry(s, load); i < load->components; i++, entry++) {
        uint32_t index = launch->entry_registers[entry];
        if (!index && bitset_has(launch->entries, entry))
            return false;
        out[i] = index ? launch->user_sgprs[index] : mir_constant(0);
    }
    /* Selection counts on a narrow load to extend its value with zeros. */
    uint32_t first_bit = (uint32_t)ir_access(s->ir, load)->offset_bytes % 4 * 8;
    if (load->type != IR_B32)
        *out = salu(s, S_BFE_U32, *out, mir_constant(first_bit | ir_type_bits(load->type) << 16));
    return true;
}
