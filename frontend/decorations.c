/* Keeps the decorations that matter in a list for each id, and the most asked for as bits too. One
 * that has strayed to the wrong target, or contradicts another, is refused: to ignore it would be a
 * guess. */
#include "frontend/reader.h"

enum target {
    ON_MEMBER = 1 << 0,
    ON_STRUCT = 1 << 1,
    ON_STRIDED = 1 << 2, /* an array or pointer type */
    ON_CONSTANT = 1 << 3,
    ON_GLOBAL = 1 << 4,
    ON_DECLARED = 1 << 5, /* a function's variable or parameter */
    ON_LOCAL = 1 << 6,    /* any other result within a function */
    ON_OTHER = 1 << 7,

    ON_INTERFACE = ON_GLOBAL | ON_MEMBER,
    ON_OBJECT = ON_INTERFACE | ON_DECLARED,
    ON_MEMORY = ON_OBJECT | ON_LOCAL,
    ON_ANY = 2 * ON_OTHER - 1,
};

struct rule {
    uint8_t targets; /* 0 if it is not supported */
    uint8_t operand_count;
    uint16_t bit;
};

static const struct rule rules[] = {
    [SpvDecorationRelaxedPrecision] = {ON_ANY, 0, 0},
    [SpvDecorationSpecId] = {ON_CONSTANT, 1, 0},
    [SpvDecorationBlock] = {ON_STRUCT, 0, DECORATED_BLOCK},
    [SpvDecorationBufferBlock] = {ON_STRUCT, 0, DECORATED_BUFFER_BLOCK},
    [SpvDecorationRowMajor] = {ON_MEMBER, 0, DECORATED_ROW_MAJOR},
    [SpvDecorationColMajor] = {ON_MEMBER, 0, 0},
    [SpvDecorationArrayStride] = {ON_STRIDED, 1, 0},
    [SpvDecorationMatrixStride] = {ON_MEMBER, 1, 0},
    [SpvDecorationGLSLShared] = {ON_STRUCT, 0, 0},
    [SpvDecorationGLSLPacked] = {ON_STRUCT, 0, 0},
    [SpvDecorationBuiltIn] = {ON_INTERFACE | ON_CONSTANT, 1, 0},
    [SpvDecorationNoPerspective] = {ON_OBJECT, 0, DECORATED_NO_PERSPECTIVE},
    [SpvDecorationFlat] = {ON_OBJECT, 0, DECORATED_FLAT},
    [SpvDecorationPatch] = {ON_OBJECT, 0, 0},
    [SpvDecorationCentroid] = {ON_OBJECT, 0, DECORATED_CENTROID},
    [SpvDecorationSample] = {ON_OBJECT, 0, DECORATED_SAMPLE},
    [SpvDecorationInvariant] = {ON_OBJECT, 0, DECORATED_INVARIANT},
    [SpvDecorationRestrict] = {ON_MEMORY, 0, 0},
    [SpvDecorationAliased] = {ON_MEMORY, 0, DECORATED_ALIASED},
    [SpvDecorationVolatile] = {ON_MEMORY, 0, DECORATED_VOLATILE},
    [SpvDecorationCoherent] = {ON_MEMORY, 0, DECORATED_COHERENT},
    [SpvDecorationNonWritable] = {ON_MEMORY, 0, DECORATED_NON_WRITABLE},
    [SpvDecorationNonReadable] = {ON_MEMORY, 0, 0},
    [SpvDecorationUniform] = {ON_ANY, 0, 0},
    [SpvDecorationLocation] = {ON_INTERFACE, 1, 0},
    [SpvDecorationComponent] = {ON_INTERFACE, 1, 0},
    [SpvDecorationIndex] = {ON_GLOBAL, 1, 0},
    [SpvDecorationBinding] = {ON_GLOBAL, 1, 0},
    [SpvDecorationDescriptorSet] = {ON_GLOBAL, 1, 0},
    [SpvDecorationOffset] = {ON_INTERFACE, 1, DECORATED_OFFSET},
    [SpvDecorationFPRoundingMode] = {ON_LOCAL, 1, 0},
    [SpvDecorationFPFastMathMode] = {ON_ANY, 1, DECORATED_FAST_MATH},
    [SpvDecorationNoContraction] = {ON_ANY, 0, DECORATED_NO_CONTRACTION},
    [SpvDecorationInputAttachmentIndex] = {ON_GLOBAL, 1, 0},
};

static struct rule rule_of(uint32_t kind)
{
    if (kind < ARRAY_LENGTH(rules))
        return rules[kind];
    switch (kind) {
    case SpvDecorationPerVertexKHR: return (struct rule){ON_OBJECT, 0, DECORATED_PER_VERTEX};
    case SpvDecorationNoSignedWrap:
    case SpvDecorationNoUnsignedWrap:
    case SpvDecorationNonUniform:
    case SpvDecorationRestrictPointer:
    case SpvDecorationAliasedPointer: return (struct rule){ON_ANY, 0, 0};
    default: return (struct rule){0};
    }
}

/* A struct's members are checked when it is declared. */
static void check_agreement(struct reader *r, const struct id *target, uint32_t kind,
                            uint32_t operand)
{
    for (uint32_t at = target->decorations; at; at = r->decorations.items[at].next) {
        const struct decoration *other = &r->decorations.items[at];
        spv_require(r,
                    other->kind != kind || other->member != NO_MEMBER || other->operand == operand,
                    "the decoration contradicts an earlier one");
        if (other->kind == kind || other->member != NO_MEMBER)
            spv_spend(r, 1);
    }
}

static inline void add(struct reader *r, struct decoration decoration)
{
    struct id *target = spv_id(r, decoration.target);
    spv_require(r, target->kind <= ID_OTHER, "the target is not an id that is yet to be declared");
    r->all_decorated |= decoration.bit;
    if (decoration.member == NO_MEMBER) {
        if (target->decorations)
            check_agreement(r, target, decoration.kind, decoration.operand);
        target->decorated |= decoration.bit;
    }
    decoration.position = r->position;
    decoration.next = target->decorations;
    target->decorations = r->decorations.count;
    VECTOR_PUSH(r->arena, r->decorations, decoration);
}

/* `words` are the decoration and its operands. */
static inline void decorate(struct reader *r, uint32_t member, const uint32_t *words,
                            uint32_t count)
{
    struct rule rule = rule_of(words[0]);
    if (!rule.targets)
        spv_unsupported(r, "the decoration %u is not supported", words[0]);
    spv_require(r, count == 1U + rule.operand_count, "the number of operands is wrong");
    if (words[0] == SpvDecorationNonUniform)
        r->features |= FEATURE_NON_UNIFORM;
    add(r, (struct decoration){.target = r->operands[0],
                               .member = member,
                               .kind = (uint16_t)words[0],
                               .bit = rule.bit,
                               .targets = rule.targets,
                               .operand = words[count - 1]});
}

void spv_read_decorate(struct reader *r)
{
    /* What HLSL's front ends add for reflection. */
    if (r->operands[1] != SpvDecorationUserSemantic &&
        r->operands[1] != SpvDecorationUserTypeGOOGLE)
        decorate(r, NO_MEMBER, r->operands + 1, r->operand_count - 1);
}

void spv_read_member_decorate(struct reader *r)
{
    spv_require(r, r->operands[1] != NO_MEMBER, "a decorated member does not exist");
    if (r->operands[2] != SpvDecorationUserSemantic &&
        r->operands[2] != SpvDecorationUserTypeGOOGLE)
        decorate(r, r->operands[1], r->operands + 2, r->operand_count - 2);
}

/* The decorations that take ids or strings are all hints. */
void spv_read_decorate_with_hint(struct reader *r)
{
    uint32_t operand = r->row->operand_count - 2U, kind = r->operands[operand];
    spv_require(r, !rule_of(kind).targets, "the decoration does not fit the instruction");
    if (r->opcode == SpvOpDecorateId)
        spv_id(r, r->operands[operand + 1]);
    else
        spv_check_last_string(r, operand + 1);
}

void spv_read_group_decorate(struct reader *r)
{
    bool of_members = r->opcode == SpvOpGroupMemberDecorate;
    const struct id *group = spv_id(r, r->operands[0]);
    spv_require(r, group->kind == ID_OTHER, "the operand is not a decoration group");
    uint32_t first = group->decorations;
    for (uint32_t i = 1; i < r->operand_count; i += 1 + of_members) {
        for (uint32_t at = first; at; at = r->decorations.items[at].next) {
            struct decoration decoration = r->decorations.items[at];
            decoration.target = r->operands[i];
            decoration.member = of_members ? spv_operand(r, i + 1) : NO_MEMBER;
            spv_spend(r, sizeof decoration / sizeof(ir_value));
            add(r, decoration);
        }
    }
}

static enum target target_of(const struct reader *r, const struct decoration *decoration)
{
    const struct id *id = &r->ids[decoration->target];
    bool is_struct = id->kind == ID_TYPE && id->type->kind == TYPE_STRUCT;
    if (decoration->member != NO_MEMBER)
        return is_struct ? ON_MEMBER : 0;
    switch (id->kind) {
    case ID_GLOBAL: return ON_GLOBAL;
    case ID_CONSTANT:
        return decoration->kind != SpvDecorationBuiltIn ||
                       decoration->operand == SpvBuiltInWorkgroupSize
                   ? ON_CONSTANT
                   : ON_OTHER;
    case ID_SURVEYED: return id->root == decoration->target ? ON_DECLARED : ON_LOCAL;
    case ID_UNDEFINED: return r->has_unreached_functions ? ON_DECLARED | ON_LOCAL : 0;
    case ID_OTHER: return ON_ANY; /* a group */
    case ID_TYPE:
        if (is_array(id->type) || id->type->kind == TYPE_POINTER)
            return ON_STRIDED;
        return is_struct ? ON_STRUCT : ON_OTHER;
    default: return ON_OTHER;
    }
}

void spv_check_decorations(struct reader *r)
{
    const struct decoration *all = r->decorations.items;
    for (const struct decoration *at = all + 1; at < all + r->decorations.count; at++) {
        if (!(at->targets & target_of(r, at))) {
            r->position = at->position;
            spv_invalid(r, "%%%u is not defined, or cannot have this decoration", at->target);
        }
    }
}

bool spv_find_decoration(const struct reader *r, const struct id *id, SpvDecoration kind,
                         uint32_t *operand)
{
    for (uint32_t at = id->decorations; at; at = r->decorations.items[at].next) {
        const struct decoration *decoration = &r->decorations.items[at];
        if (decoration->kind == (uint32_t)kind && decoration->member == NO_MEMBER) {
            *operand = decoration->operand;
            return true;
        }
    }
    return false;
}
