/* Where interpolation finds P0, P10 and P20. Before gfx11 they come from LDS. gfx11 loads them into
 * the first three lanes of each quad, and then reads those whatever EXEC says. */
#include "stage.h"
#include "valu.h"

/* Bit 15 + q of M0 says that quad q begins a new primitive. */
static uint32_t parameter_term(const struct wave *wave, const struct instruction *instruction,
                               unsigned lane, enum term term)
{
    unsigned primitive = (unsigned)__builtin_popcount(field(wave->primitive_mask, 16, lane / 4));
    const struct parameter *parameter =
        &wave->parameters[4 * primitive * wave->attributes + instruction->interpolation.component];
    return term == P0 ? parameter->p0 : term == P10 ? parameter->p10 : parameter->p20;
}

static void check_parameters(const struct wave *wave, const struct instruction *instruction)
{
    unsigned attribute = instruction->interpolation.component / 4u;
    if (attribute >= wave->attributes)
        report(wave->machine, "bad-parameter", "it reads attribute %u, and the wave has %u",
               attribute, wave->attributes);
    if (field(wave->sgprs[M0] ^ wave->primitive_mask, 0, 31))
        report(wave->machine, "bad-parameter", "M0 is %#x, and the primitive mask is %#x",
               wave->sgprs[M0], wave->primitive_mask);
}

void gather_term(const struct wave *wave, const struct instruction *instruction, unsigned source,
                 uint32_t *gathered)
{
    enum term term = instruction->interpolation.terms[source];
    const struct operand *operand = &instruction->source[source];
    if (!is_vgpr(operand))
        check_parameters(wave, instruction);
    for (unsigned lane = 0; lane < wave->size; lane++)
        gathered[lane] = is_vgpr(operand) ? vgpr(wave, operand->reg)[lane - lane % 4 + term - P0]
                                          : parameter_term(wave, instruction, lane, term);
}

/* It writes all four lanes of every quad that has an active one. */
static void load_parameter(struct wave *wave, const struct instruction *instruction)
{
    uint32_t *result = vgpr(wave, instruction->result.reg);
    check_parameters(wave, instruction);
    for (unsigned lane = 0; lane < wave->size; lane++)
        if (field(lane_mask(wave, EXEC), lane - lane % 4, 4))
            result[lane] =
                lane % 4 == 3 ? 0 : parameter_term(wave, instruction, lane, P0 + lane % 4);
    count_export(wave, instruction);
}

const struct operation parameter_operations[] = {
    {.names = "lds_param_load ds_param_load", .execute = load_parameter, .classes = PARAM_LOAD},
    {0},
};
