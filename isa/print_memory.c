/* The text of the instructions that reach memory: scalar, buffer, image, flat and LDS. */
#include "isa/printer.h"

static void print_offset(const struct printer *printer, const char *name, int32_t offset)
{
    if (offset)
        text_print(printer->out, " %s:%d", name, offset);
}

static void print_scope_and_hint(const struct printer *printer)
{
    static const char *const scopes[] = {"", " scope:SCOPE_SE", " scope:SCOPE_DEV"};
    static const char *const atomic_hints[] = {"", " th:TH_ATOMIC_RETURN", " th:TH_ATOMIC_NT",
                                               " th:TH_ATOMIC_NT_RETURN"};
    const struct isa_inst *inst = printer->inst;
    unsigned hint = isa_temporal_hint(inst);
    if (isa_is_atomic(inst->op))
        put(printer, atomic_hints[hint]);
    else if (hint)
        put(printer, isa_is_one_of(inst->op, ISA_MAY_STORE) ? " th:TH_STORE_NT" : " th:TH_LOAD_NT");
    put(printer, scopes[isa_scope(inst)]);
}

static void print_cache_policy(const struct printer *printer)
{
    if (isa_has(printer->target, ISA_SCOPED_ACCESSES)) {
        print_scope_and_hint(printer);
        return;
    }
    unsigned flags = isa_cache_flags(printer->inst);
    put(printer, flags & ISA_GLC ? " glc" : "");
    put(printer, flags & ISA_SLC ? " slc" : "");
    put(printer, flags & ISA_DLC ? " dlc" : "");
}

static void print_smem(struct printer *printer)
{
    const struct isa_inst *inst = printer->inst;
    isa_print_operand(printer, &inst->defs[0], ISA_B32);
    if (!isa_is_one_of(inst->op, ISA_MAY_LOAD))
        return;
    isa_print_operand(printer, &inst->srcs[0], ISA_B32);
    if (inst->srcs[1].kind == ISA_NONE) {
        text_print(printer->out, ", %d", inst->imm);
    } else {
        isa_print_operand(printer, &inst->srcs[1], ISA_B32);
        print_offset(printer, "offset", inst->imm);
    }
    print_cache_policy(printer);
}

static void print_buffer(struct printer *printer, enum isa_format format)
{
    const struct isa_inst *inst = printer->inst;
    bool is_dma = isa_is_one_of(inst->op, ISA_LDS_DMA),
         stores_lds = inst->op == BUFFER_STORE_LDS_B32;
    if (isa_is_one_of(inst->op, ISA_ORDERED))
        return;
    if (!is_dma)
        isa_print_operand(printer, printer->row->sources[0] ? &inst->srcs[2] : &inst->defs[0],
                          ISA_B32);
    if (!stores_lds)
        isa_print_operand(printer, &inst->srcs[1], ISA_B32);
    isa_print_operand(printer, &inst->srcs[0], ISA_B32);
    if (inst->srcs[3].kind == ISA_NONE ||
        (inst->srcs[3].kind == ISA_CONSTANT && !inst->srcs[3].value))
        put(printer, printer->target->chip->generation >= ISA_GFX12 ? ", null" : ", 0");
    else
        isa_print_operand(printer, &inst->srcs[3], ISA_B32);
    if (format == FORMAT_MTBUF)
        text_print(printer->out, " format:%d", inst->imm >> 16);
    put(printer, inst->flags & ISA_IDXEN ? " idxen" : "");
    put(printer, isa_buffer_has_offset(inst) ? " offen" : "");
    print_offset(printer, "offset", (int32_t)isa_buffer_offset(inst, format));
    put(printer, stores_lds ? " lds" : "");
    print_cache_policy(printer);
    put(printer, is_dma && !stores_lds ? " lds" : inst->flags & ISA_TFE ? " tfe" : "");
}

static void print_flat(struct printer *printer)
{
    const struct isa_inst *inst = printer->inst;
    if (inst->op == GLOBAL_INV) {
        print_cache_policy(printer);
        return;
    }
    if (inst->defs[0].kind != ISA_NONE)
        isa_print_operand(printer, &inst->defs[0], ISA_B32);
    isa_print_operand(printer, &inst->srcs[1], ISA_B32);
    print_typed(printer, &inst->srcs[2], printer->row->sources[0]);
    if (inst->srcs[0].kind != ISA_NONE || !isa_has(printer->target, ISA_FLAT_FOR_GLOBAL))
        isa_print_operand(printer, &inst->srcs[0], ISA_B32);
    print_offset(printer, "offset", inst->imm);
    print_cache_policy(printer);
    put(printer, isa_is_one_of(inst->op, ISA_LDS_DMA) ? " lds" : "");
}

static void print_ds(struct printer *printer)
{
    const struct isa_inst *inst = printer->inst;
    print_typed(printer, &inst->defs[0], printer->row->results[0]);
    isa_print_operand(printer, &inst->srcs[0], ISA_B32);
    for (unsigned field = 0; field < 2; field++)
        print_typed(printer, &inst->srcs[isa_ds_data_slot(printer->target, inst->op, field)],
                    printer->row->sources[field]);
    if (isa_ops[inst->op].properties & ISA_TWO_OFFSETS) {
        print_offset(printer, "offset0", inst->imm & 0xff);
        print_offset(printer, "offset1", inst->imm >> 8);
    } else {
        print_offset(printer, "offset", inst->imm);
    }
}

static void print_as_list(struct printer *printer, struct isa_operand run)
{
    printer->separator = ", [";
    for (unsigned i = 1; i < GFX12_ADDRESS_FIELDS && run.dwords > 1; i++, run.value++, run.dwords--)
        isa_print_operand(printer,
                          &(struct isa_operand){.kind = run.kind, .dwords = 1, .value = run.value},
                          ISA_B32);
    isa_print_operand(printer, &run, ISA_B32);
    put(printer, "]");
}

static void print_image_address(struct printer *printer)
{
    const struct isa_inst *inst = printer->inst;
    if (!isa_is_scattered(inst)) {
        struct isa_operand run = inst->address_count ? inst->addresses[0] : inst->srcs[1];
        if (inst->address_count)
            run.dwords = inst->address_count;
        if (printer->target->chip->generation >= ISA_GFX12 && run.dwords > 1)
            print_as_list(printer, run);
        else
            isa_print_operand(printer, &run, ISA_B32);
        return;
    }
    printer->separator = ", [";
    for (unsigned i = 0; i < inst->address_count; i++)
        isa_print_operand(printer, &inst->addresses[i], ISA_B32);
    put(printer, "]");
}

static void print_image(struct printer *printer)
{
    static const char *const dimensions[] = {"1D",       "2D",       "3D",      "CUBE",
                                             "1D_ARRAY", "2D_ARRAY", "2D_MSAA", "2D_MSAA_ARRAY"};
    const struct isa_inst *inst = printer->inst;
    enum isa_dimension dimension = (enum isa_dimension)(inst->imm >> 4 & 7);
    bool is_gcn = printer->target->chip->generation <= ISA_GFX9;
    bool samples = isa_is_one_of(inst->op, ISA_SAMPLES);
    isa_print_operand(printer, printer->row->sources[0] ? &inst->srcs[2] : &inst->defs[0], ISA_B32);
    print_image_address(printer);
    isa_print_operand(printer, &inst->srcs[0], ISA_B32);
    if (samples)
        isa_print_operand(printer, &inst->srcs[3], ISA_B32);
    text_print(printer->out, " dmask:0x%x", (unsigned)inst->imm & 0xf);
    if (!is_gcn)
        text_print(printer->out, " dim:SQ_RSRC_IMG_%s", dimensions[dimension]);
    put(printer, samples || printer->target->chip->generation >= ISA_GFX12 ? "" : " unorm");
    print_cache_policy(printer);
    put(printer, inst->flags & ISA_TFE ? " tfe" : "");
    put(printer, is_gcn && isa_declares_array(dimension) ? " da" : "");
}

void isa_print_memory(struct printer *printer)
{
    enum isa_format format = isa_opcode(printer->target, printer->inst->op).format;
    put(printer, isa_op_name(printer->target, printer->inst->op));
    switch (format) {
    case FORMAT_SMEM: print_smem(printer); break;
    case FORMAT_MUBUF:
    case FORMAT_MTBUF: print_buffer(printer, format); break;
    case FORMAT_MIMG: print_image(printer); break;
    case FORMAT_DS: print_ds(printer); break;
    default: print_flat(printer);
    }
}
