/* usage: mir-damage HOW < IR
 * Selects gfx900 code for IR in its final form, spoils one instruction, and prints what the
 * verifier says. No pass makes such mistakes on request. */
#include <stdio.h>

#include "backend/mir.h"
#include "ir/divergence.h"
#include "ir/text.h"

static void drop_operand(struct mir_inst *inst)
{
    inst->memory_count--;
}

static void flip_direction(struct mir_inst *inst)
{
    inst->memory->writes = !inst->memory->writes;
}

static void move_to_lds(struct mir_inst *inst)
{
    inst->memory->access.space = IR_SPACE_WORKGROUP;
}

static void order(struct mir_inst *inst)
{
    inst->properties |= ISA_ORDERED;
}

static void allow_writes(struct mir_inst *inst)
{
    inst->memory->access.flags &= (uint8_t)~IR_INVARIANT;
}

static void read_own_result(struct mir_inst *inst)
{
    inst->isa.srcs[0] = inst->isa.defs[0];
}

static const struct damage {
    const char *name;
    uint32_t victim; /* the first instruction with this property */
    void (*apply)(struct mir_inst *);
} damages[] = {
    {"dma-with-one-operand", ISA_LDS_DMA, drop_operand},
    {"dma-that-only-writes", ISA_LDS_DMA, flip_direction},
    {"load-without-operand", ISA_DS, drop_operand},
    {"load-that-writes", ISA_DS, flip_direction},
    {"wrong-space", ISA_VMEM, move_to_lds},
    {"blanket-ordering", ISA_DS, order},
    {"scalar-load-of-written-memory", ISA_SMEM, allow_writes},
    {"use-before-def", ISA_SALU, read_own_result},
};

static void spoil(struct mir_function *function, const struct damage *damage)
{
    mir_for_each_block (function, block) {
        mir_for_each_inst (&function->blocks[block], inst) {
            if (mir_has(inst, damage->victim)) {
                damage->apply(inst);
                return;
            }
        }
    }
}

static void check(struct context *context, const char *text, const char *how)
{
    struct backend_options options = {.max_memory_clause = 1};
    isa_parse_target("gfx900", &options.target);
    options.target.wave_size = 64;
    struct ir_module *module = ir_parse(context, text);
    ir_analyze_divergence(module);
    struct mir_function *function = mir_select(module, &options);
    for (size_t i = 0; i < ARRAY_LENGTH(damages); i++)
        if (!strcmp(damages[i].name, how))
            spoil(function, &damages[i]);
    mir_verify(function, how);
}

int main(int count, char **arguments)
{
    static char text[1 << 16];
    static struct context context;
    if (count != 2 || !fread(text, 1, sizeof text - 1, stdin))
        return 2;
    context_init(&context);
    if (!setjmp(context.unwind))
        check(&context, text, arguments[1]);
    puts(context.failure ? context.message : "valid");
    context_free(&context);
    return 0;
}
