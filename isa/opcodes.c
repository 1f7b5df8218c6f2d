/* The tables that opcodes.def expands to. */
#include "isa/format.h"

/* The vocabulary of the rows. */
#define TYPE(data, dwords) (ISA_##data | (dwords) << TYPE_DWORDS_SHIFT)
enum {
    I16 = TYPE(I16, 1),
    F16 = TYPE(F16, 1),
    I16X2 = TYPE(I16X2, 1),
    F16X2 = TYPE(F16X2, 1),
    F32 = TYPE(F32, 1),
    F64 = TYPE(F64, 2),
    B32 = TYPE(B32, 1),
    B64 = TYPE(B64, 2),
    B96 = TYPE(B32, 3),
    B128 = TYPE(B32, 4),
    B256 = TYPE(B32, 8),
    B512 = TYPE(B32, 16),
    MASK = TYPE(MASK, 0) | TYPE_NO_VGPR | TYPE_NO_CONSTANT,
    K32 = F32 | TYPE_LITERAL,
    V32 = B32 | TYPE_ONLY_VGPR,
    S32 = B32 | TYPE_NO_VGPR,
    R64 = B64 | TYPE_NO_VGPR | TYPE_NO_CONSTANT,
    TEXEL = TYPE(B32, 0),
};
#define ADDRESS(dwords) TYPE(B32, dwords)
#define GRADIENTS(dwords) (TYPE(B32, dwords) | TYPE_GRADIENTS)

enum {
    MAY_LOAD = ISA_MAY_LOAD,
    MAY_STORE = ISA_MAY_STORE,
    ATOMIC = ISA_MAY_LOAD | ISA_MAY_STORE,
    READS_SCC = ISA_READS_SCC,
    WRITES_SCC = ISA_WRITES_SCC,
    WRITES_EXEC = ISA_WRITES_EXEC,
    BRANCH = ISA_BRANCH,
    ORDERED = ISA_ORDERED,
    TRANS = ISA_TRANS,
    READS_MASK = ISA_READS_MASK,
    ONE_LANE = ISA_ONE_LANE,
    ACCUMULATES = ISA_ACCUMULATES,
    BUFFER = ISA_BUFFER,
    SHIFT64 = ISA_SHIFT64,
    SATURATES = ISA_SATURATES,
    NO_VOP3 = ISA_NO_VOP3,
    NO_IMMEDIATE = ISA_NO_IMMEDIATE,
    TWO_OFFSETS = ISA_TWO_OFFSETS,
    COMPARE_STORE = ISA_COMPARE_STORE,
    SAMPLES = ISA_SAMPLES,
    READS_M0 = ISA_READS_M0,
    LDS_DMA = ISA_LDS_DMA | ISA_VALU | ISA_READS_M0 | ISA_MAY_LOAD | ISA_MAY_STORE,
};

/* A generation's column is a list: format, number, implied properties, whether it is long, and the
 * feature that it needs. */
#define NONE (FORMAT_NONE, 0, 0, false, ISA_ANY_CHIP)
#define SAME (FORMAT_SAME, 0, 0, false, ISA_ANY_CHIP)
#define SOP1(number) (FORMAT_SOP1, number, ISA_SALU, false, ISA_ANY_CHIP)
#define SOP2(number) (FORMAT_SOP2, number, ISA_SALU, false, ISA_ANY_CHIP)
#define SOPC(number) (FORMAT_SOPC, number, ISA_SALU, false, ISA_ANY_CHIP)
#define SOPK(number) (FORMAT_SOPK, number, ISA_SALU, false, ISA_ANY_CHIP)
#define SOPP(number) (FORMAT_SOPP, number, ISA_SALU, false, ISA_ANY_CHIP)
#define VOP1(number) (FORMAT_VOP1, number, ISA_VALU | ISA_SHORT_FORM, false, ISA_ANY_CHIP)
#define VOP2(number) (FORMAT_VOP2, number, ISA_VALU | ISA_SHORT_FORM, false, ISA_ANY_CHIP)
#define VOPC(number) (FORMAT_VOPC, number, ISA_VALU | ISA_SHORT_FORM, false, ISA_ANY_CHIP)
#define VOP3(number) (FORMAT_VOP3, number, ISA_VALU, true, ISA_ANY_CHIP)
#define VOP3P(number) (FORMAT_VOP3P, number, ISA_VALU, true, ISA_ANY_CHIP)
#define VOPD (FORMAT_VOPD, 0, ISA_VALU, true, ISA_DUAL_ISSUE)
#define SMEM(number) (FORMAT_SMEM, number, ISA_SMEM, true, ISA_ANY_CHIP)
#define MUBUF(number) (FORMAT_MUBUF, number, ISA_VMEM | ISA_BUFFER, true, ISA_ANY_CHIP)
#define MTBUF(number) (FORMAT_MTBUF, number, ISA_VMEM | ISA_BUFFER, true, ISA_ANY_CHIP)
#define MIMG(number) (FORMAT_MIMG, number, ISA_VMEM | ISA_IMAGE, true, ISA_ANY_CHIP)
#define GLOBAL(number) (FORMAT_GLOBAL, number, ISA_VMEM, true, ISA_ANY_CHIP)
#define SCRATCH(number) (FORMAT_SCRATCH, number, ISA_VMEM, true, ISA_ANY_CHIP)
#define DS(number) (FORMAT_DS, number, ISA_DS, true, ISA_ANY_CHIP)
#define VINTRP(number) \
    (FORMAT_VINTRP, number, ISA_VALU | ISA_INTERPOLATES | ISA_READS_M0, true, ISA_ANY_CHIP)
#define VINTERP(number) (FORMAT_VINTERP, number, ISA_VALU | ISA_INTERPOLATES, true, ISA_ANY_CHIP)
#define LDSDIR(number) (FORMAT_LDSDIR, number, ISA_PARAM_LOAD | ISA_READS_M0, true, ISA_ANY_CHIP)
#define EXPORT (FORMAT_EXP, 0, ISA_EXPORT, true, ISA_ANY_CHIP)
#define SEQUENCE (FORMAT_SEQUENCE, 0, ISA_SALU, true, ISA_ANY_CHIP)
#define WITH(feature, column) (BUT_FEATURE column, ISA_##feature)

/* Each of these is applied to a column that is a list, by standing in front of it. */
#define BUT_FEATURE(format, number, implied, is_long, feature) format, number, implied, is_long
#define FORMAT(format, number, implied, is_long, feature) (format)
#define NUMBER(format, number, implied, is_long, feature) (number)
#define FEATURE(format, number, implied, is_long, feature) (feature)
#define IMPLIED(format, number, implied, is_long, feature) (implied)
#define LACKING(format, number, implied, is_long, feature) ((is_long) ? ISA_SHORT_FORM : 0)
#define BRACED(...) {__VA_ARGS__}
#define FIRST(...) FIRST_OF(__VA_ARGS__, 0, 0, 0)
#define SECOND(...) SECOND_OF(__VA_ARGS__, 0, 0, 0)
#define THIRD(...) THIRD_OF(__VA_ARGS__, 0, 0, 0)
#define FIRST_OF(a, ...) (a)
#define SECOND_OF(a, b, ...) (b)
#define THIRD_OF(a, b, c, ...) (c)

#define OPCODE(column) {FORMAT column, FEATURE column, NUMBER column}
#define FIELD(field, column, beside) (FORMAT column == FORMAT_SAME ? field beside : field column)
#define OUTER_OPCODE(column, beside) \
    {FIELD(FORMAT, column, beside), FIELD(FEATURE, column, beside), FIELD(NUMBER, column, beside)}
#define OF_FORMATS(a, b, c, d, e)                                  \
    ((IMPLIED a | IMPLIED b | IMPLIED c | IMPLIED d | IMPLIED e) & \
     ~(LACKING a | LACKING b | LACKING c | LACKING d | LACKING e))
#define ALU_DATA(implied, type) ((implied) & (ISA_SALU | ISA_VALU) ? (type) & TYPE_DATA : 0)
#define IS_PLAIN(type) (!(type) || (type) == B32 || (type) == F32)
#define PLAIN_SOURCES(implied, results, sources, properties)                               \
    (((implied) & (ISA_VALU | ISA_INTERPOLATES)) == ISA_VALU && IS_PLAIN(FIRST results) && \
             !SECOND results && IS_PLAIN(FIRST sources) && IS_PLAIN(SECOND sources) &&     \
             (IS_PLAIN(THIRD sources) || (properties) & ACCUMULATES)                       \
         ? !!FIRST sources + !!SECOND sources + !!THIRD sources                            \
         : 0)
#define INFO(implied, sources, properties, swapped)                              \
    {                                                                            \
        (implied) | (properties), swapped,                                       \
        {                                                                        \
            ALU_DATA(implied, FIRST sources), ALU_DATA(implied, SECOND sources), \
                ALU_DATA(implied, THIRD sources)                                 \
        }                                                                        \
    }

/* NOLINTBEGIN(bugprone-macro-parentheses,misc-redundant-expression): the columns are lists, and
 * are often the same on every generation. */
const struct isa_op_info isa_ops[ISA_OP_COUNT] = {
#define OP(name, names, gfx8, gfx9, gfx10_3, gfx11, gfx12, results, sources, properties, swapped) \
    [name] = INFO(OF_FORMATS(gfx8, gfx9, gfx10_3, gfx11, gfx12), sources, properties, swapped),
#include "isa/opcodes.def"
#undef OP
};

const struct isa_row isa_rows[ISA_OP_COUNT] = {
#define OP(name, names, gfx8, gfx9, gfx10_3, gfx11, gfx12, results, sources, properties, swapped) \
    [name] = {{OUTER_OPCODE(gfx8, gfx9), OPCODE(gfx9), OPCODE(gfx10_3), OPCODE(gfx11),            \
               OUTER_OPCODE(gfx12, gfx11)},                                                       \
              BRACED results,                                                                     \
              BRACED sources,                                                                     \
              PLAIN_SOURCES(OF_FORMATS(gfx8, gfx9, gfx10_3, gfx11, gfx12), results, sources,      \
                            properties)},
#include "isa/opcodes.def"
#undef OP
};

#define GFX8(mnemonic) [ISA_GFX8] = mnemonic
#define GFX9(mnemonic) [ISA_GFX9] = mnemonic
#define GFX10_3(mnemonic) [ISA_GFX10_3] = mnemonic
#define GFX12(mnemonic) [ISA_GFX12] = mnemonic
#define MNEMONICS(...) {[ISA_GFX11] = __VA_ARGS__}

static const char *const mnemonics[ISA_OP_COUNT][ISA_GENERATION_COUNT] = {
    [ISA_NO_OP] = MNEMONICS("none"),
#define OP(name, names, ...) [name] = MNEMONICS names,
#include "isa/opcodes.def"
#undef OP
};
/* NOLINTEND(bugprone-macro-parentheses,misc-redundant-expression) */

bool isa_op_exists(const struct isa_target *target, enum isa_op op)
{
    struct isa_opcode opcode = isa_opcode(target, op);
    return op == LABEL ||
           (opcode.format != FORMAT_NONE && isa_has(target, (enum isa_feature)opcode.feature));
}

const char *isa_op_name(const struct isa_target *target, enum isa_op op)
{
    int generation = (int)target->chip->generation;
    while (!mnemonics[op][generation])
        generation += generation < ISA_GFX11 ? 1 : -1;
    return mnemonics[op][generation];
}
