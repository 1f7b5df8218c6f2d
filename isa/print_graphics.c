/* The text of interpolation, parameter loads and exports. */
#include "isa/printer.h"

static void print_attribute(const struct printer *printer)
{
    unsigned imm = (unsigned)printer->inst->imm;
    text_print(printer->out, ", attr%u.%c", imm >> 2 & 63, "xyzw"[imm & 3]);
}

static void print_vintrp(struct printer *printer)
{
    static const char *const parameters[] = {", p10", ", p20", ", p0", ", invalid"};
    const struct isa_inst *inst = printer->inst;
    put(printer, "_e32");
    isa_print_operand(printer, &inst->defs[0], ISA_B32);
    if (printer->row->sources[0])
        isa_print_operand(printer, &inst->srcs[0], ISA_B32);
    else
        put(printer, parameters[inst->imm >> 8 & 3]);
    print_attribute(printer);
}

static void print_vinterp(struct printer *printer)
{
    const struct isa_inst *inst = printer->inst;
    isa_print_operand(printer, &inst->defs[0], ISA_B32);
    for (unsigned i = 0; i < 3; i++)
        isa_print_operand(printer, &inst->srcs[i], ISA_B32);
    text_print(printer->out, " wait_exp:%d", inst->imm);
}

static void print_ldsdir(struct printer *printer)
{
    isa_print_operand(printer, &printer->inst->defs[0], ISA_B32);
    print_attribute(printer);
    int32_t imm = printer->inst->imm;
    if (printer->target->chip->generation >= ISA_GFX12)
        text_print(printer->out, " wait_va_vdst:%d wait_vm_vsrc:%d", imm >> 8 & 15,
                   !(imm & ISA_WAIT_VM_VSRC));
    else
        text_print(printer->out, " wait_vdst:%d", imm >> 8);
}

static void print_export(struct printer *printer)
{
    unsigned bits = isa_export_bits(printer->target, printer->inst),
             number = bits & ISA_TARGET_BITS;
    const struct isa_export_targets *targets = isa_export_targets(printer->target, number);
    if (!targets)
        text_print(printer->out, " invalid_target_%u", number);
    else if (targets->count > 1)
        text_print(printer->out, " %s%u", targets->name, number - targets->first);
    else
        text_print(printer->out, " %s", targets->name);
    /* A packed source is written once for each of its channels. */
    for (unsigned channel = 0; channel < 4; channel++)
        isa_print_operand(printer, &printer->inst->srcs[bits & ISA_PACKED ? channel / 2 : channel],
                          ISA_B32);
    put(printer, bits & ISA_DONE ? " done" : "");
    put(printer, bits & ISA_PACKED ? " compr" : "");
    put(printer, bits & ISA_VALID_MASK ? " vm" : "");
}

void isa_print_graphics(struct printer *printer)
{
    put(printer, isa_op_name(printer->target, printer->inst->op));
    switch (isa_opcode(printer->target, printer->inst->op).format) {
    case FORMAT_VINTRP: print_vintrp(printer); break;
    case FORMAT_VINTERP: print_vinterp(printer); break;
    case FORMAT_LDSDIR: print_ldsdir(printer); break;
    default: print_export(printer);
    }
}
