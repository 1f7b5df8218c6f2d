/* A whole kernel as assembly, which llvm-mc turns into the code, descriptor and metadata of our own
 * ELF. It needs -mattr for the wave size and XNACK, and the file's first line gives them. */
#include "isa/layout.h"
#include "isa/object.h"
#include "support/bits.h"

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"

/* The kernel's name as a symbol: quoted unless it is an identifier. */
static const char *symbol(struct context *context, const char *name)
{
    /* A leading dot could clash with a label or a section, and a symbol has no escapes. */
    bool is_spellable = name[0] && name[0] != '.';
    for (const char *c = name; *c; c++)
        is_spellable = is_spellable && *c >= ' ' && *c <= '~' && *c != '"' && *c != '\\';
    if (!is_spellable)
        fail(context, FAILURE_UNSUPPORTED,
             "assembly cannot spell the kernel's name; give it another");
    if (strchr(LETTERS, name[0]) && !name[strspn(name, LETTERS "0123456789")])
        return name;
    struct text quoted = {.arena = &context->scratch};
    text_print(&quoted, "\"%s\"", name);
    return quoted.bytes;
}

static void print_heading(const struct isa_kernel *kernel, struct text *out)
{
    const struct isa_target *target = &kernel->target;
    static const char *const xnack[] = {
        [ISA_XNACK_ANY] = "", [ISA_XNACK_OFF] = ",-xnack", [ISA_XNACK_ON] = ",+xnack"};
    text_print(out, "; llvm-mc -triple=amdgcn-amd-%s -mcpu=%s -mattr=+wavefrontsize%u%s%s\n",
               kernel->abi == ISA_ABI_HSA ? "amdhsa" : "amdpal", target->chip->name,
               target->wave_size, xnack[target->xnack],
               target->chip->generation >= ISA_GFX11 ? ",+real-true16" : "");
    if (kernel->abi != ISA_ABI_HSA)
        return;
    text_print(out, "\t.amdgcn_target \"" HSA_TRIPLE "%s%s\"\n", target->chip->name,
               isa_xnack_suffix(target));
    text_print(out, "\t.amdhsa_code_object_version 5\n\n");
}

static void print_line(const struct isa_kernel *kernel, const struct isa_inst *inst,
                       struct text *out)
{
    if (inst->op != LABEL)
        text_append(out, "\t", 1);
    isa_print_inst(&kernel->target, inst, out);
    text_append(out, "\n", 1);
}

/* With a modifier, the assembler takes a double's literal only in a float's notation, which
 * cannot say every value. */
static bool has_no_syntax(const struct isa_inst *inst)
{
    for (unsigned i = 0; i < 3; i++) {
        const struct isa_operand *source = &inst->srcs[i];
        if (isa_ops[inst->op].sources[i] == ISA_F64 && source->kind == ISA_CONSTANT &&
            source->modifiers && !isa_is_inline(ISA_F64, source->value))
            return true;
    }
    return false;
}

static void print_as_words(struct context *context, const struct isa_kernel *kernel, uint32_t index,
                           struct text *out)
{
    struct isa_kernel alone = *kernel;
    alone.insts += index;
    alone.inst_count = 1;
    alone.label_count = alone.tables.count = 0;
    isa_encode(context, &alone);
    for (uint32_t i = 0; i < alone.code_bytes / 4; i++)
        text_print(out, "%s0x%08x", i ? ", " : "\t.long ", alone.code[i]);
    text_print(out, " ;");
    print_line(kernel, kernel->insts[index], out);
}

/* The distance is left to the assembler, so that the code between can be edited. */
static void print_long_branch(const struct isa_kernel *kernel, uint32_t index, bool goes_back,
                              struct text *out)
{
    const struct isa_inst *branch = kernel->insts[index];
    enum isa_op skip = isa_opposite_branch(branch->op);
    struct isa_jump jump = isa_long_branch(kernel, goes_back);
    uint32_t low = jump.insts[jump.add_low].defs[0].value;
    if (skip != ISA_NO_OP)
        text_print(out, "\t%s .Lskip%u\n", isa_op_name(&kernel->target, skip), index);
    print_line(kernel, &jump.insts[0], out);
    text_print(out, ".Lpc%u:\n", index);
    for (unsigned i = 1; i < jump.count; i++) {
        if (i == jump.add_low)
            text_print(out, "\t%s s%u, s%u, (.L%d-.Lpc%u)&0xffffffff\n",
                       isa_op_name(&kernel->target, jump.insts[i].op), low, low, branch->imm,
                       index);
        else
            print_line(kernel, &jump.insts[i], out);
    }
    if (skip != ISA_NO_OP)
        text_print(out, ".Lskip%u:\n", index);
}

/* Puts a comment at the end of the line that has just been printed. */
static void add_live_count(uint32_t vgprs, struct text *out)
{
    enum { COMMENT_COLUMN = 60 };
    int width = 0;
    for (out->length--; out->bytes[out->length - 1 - (size_t)width] != '\n';)
        width++;
    text_print(out, "%*s ; %u live VGPRs\n", width < COMMENT_COLUMN ? COMMENT_COLUMN - width : 0,
               "", vgprs);
}

static void print_code(struct context *context, const struct isa_kernel *kernel, struct text *out)
{
    uint64_t *passed = ARENA_NEW(&context->scratch, uint64_t, bitset_words(kernel->label_count));
    for (uint32_t i = 0; i < kernel->inst_count; i++) {
        const struct isa_inst *inst = kernel->insts[i];
        if (inst->op == LABEL)
            bitset_add(passed, (uint32_t)inst->imm);
        if (kernel->notes && kernel->notes[i].heading)
            text_print(out, "; %s\n", kernel->notes[i].heading);
        if (kernel->long_branches && bitset_has(kernel->long_branches, i))
            print_long_branch(kernel, i, bitset_has(passed, (uint32_t)inst->imm), out);
        else if (has_no_syntax(inst))
            print_as_words(context, kernel, i, out);
        else
            print_line(kernel, inst, out);
        if (kernel->notes && inst->op != LABEL)
            add_live_count(kernel->notes[i].live_vgprs, out);
    }
}

static void print_padding(const struct isa_kernel *kernel, struct text *out)
{
    struct isa_padding padding = isa_padding(kernel);
    if (padding.extra_bytes || kernel->tables.count)
        text_print(out, "\t.p2alignl %u, 0x%x ; s_code_end\n\t.fill %u, 4, 0x%x\n",
                   lowest_bit(padding.alignment_bytes), ISA_CODE_END, padding.extra_bytes / 4,
                   ISA_CODE_END);
}

static void print_tables(const struct isa_kernel *kernel, struct text *out)
{
    const uint32_t *dwords = kernel->tables.items;
    for (uint32_t i = 0; i < kernel->tables.count; i += ISA_TABLE_ALIGN_BYTES / 4)
        text_print(out, "%s\t.long 0x%08x, 0x%08x, 0x%08x, 0x%08x\n", i ? "" : ".Ltables:\n",
                   dwords[i], dwords[i + 1], dwords[i + 2], dwords[i + 3]);
}

static void print_hsa_directives(const struct isa_kernel *kernel, const char *name,
                                 struct text *out)
{
    text_print(out, "\n\t.rodata\n\t.p2align 6\n\t.amdhsa_kernel %s\n", name);
    isa_print_descriptor(kernel, out);
    text_print(out, "\t.end_amdhsa_kernel\n\n\t.amdgpu_metadata\n---");
    isa_write_hsa_metadata(kernel, METADATA_YAML, out);
    text_print(out, "\n...\n\t.end_amdgpu_metadata\n");
}

static void print_pal_directives(const struct isa_kernel *kernel, struct text *out)
{
    text_print(out, "\n\t.amdgpu_pal_metadata\n---");
    isa_write_pal_metadata(kernel, METADATA_YAML, out);
    text_print(out, "\n...\n\t.end_amdgpu_pal_metadata\n");
}

void isa_write_asm(struct context *context, const struct isa_kernel *kernel, struct text *out)
{
    const char *name = symbol(context, kernel->name);
    if (kernel->abi == ISA_ABI_PAL)
        name = isa_hardware_stage(kernel)->symbol;
    print_heading(kernel, out);

    text_print(out, "\t.text\n\t.globl %s\n\t.protected %s\n", name, name);
    text_print(out, "\t.p2align %u\n\t.type %s,@function\n%s:\n", lowest_bit(CODE_ALIGNMENT), name,
               name);
    print_code(context, kernel, out);
    text_print(out, ".Lend:\n\t.size %s, .Lend-%s\n", name, name);
    print_padding(kernel, out);
    print_tables(kernel, out);

    if (kernel->abi == ISA_ABI_HSA)
        print_hsa_directives(kernel, name, out);
    else
        print_pal_directives(kernel, out);
}
