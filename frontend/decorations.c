/* Keeps the decorations that matter in a list for each id, and the most asked for as bits too. */
#include "frontend/reader.h"

uint16_t spv_decorated_bit(uint32_t kind)
{
    static const uint16_t bits[] = {
        [SpvDecorationBlock] = DECORATED_BLOCK,
        [SpvDecorationBufferBlock] = DECORATED_BUFFER_BLOCK,
        [SpvDecorationRowMajor] = DECORATED_ROW_MAJOR,
        [SpvDecorationAliased] = DECORATED_ALIASED,
        [SpvDecorationVolatile] = DECORATED_VOLATILE,
        [SpvDecorationCoherent] = DECORATED_COHERENT,
        [SpvDecorationNonWritable] = DECORATED_NON_WRITABLE,
        [SpvDecorationNoContraction] = DECORATED_NO_CONTRACTION,
        [SpvDecorationFPFastMathMode] = DECORATED_FAST_MATH,
        [SpvDecorationOffset] = DECORATED_OFFSET,
        [SpvDecorationFlat] = DECORATED_FLAT,
        [SpvDecorationNoPerspective] = DECORATED_NO_PERSPECTIVE,
        [SpvDecorationCentroid] = DECORATED_CENTROID,
        [SpvDecorationSample] = DECORATED_SAMPLE,
        [SpvDecorationInvariant] = DECORATED_INVARIANT,
    };
    if (kind == SpvDecorationPerVertexKHR)
        return DECORATED_PER_VERTEX;
    return kind < ARRAY_LENGTH(bits) ? bits[kind] : 0;
}

static bool has_useful_operand(uint32_t kind)
{
    switch (kind) {
    case SpvDecorationSpecId:
    case SpvDecorationArrayStride:
    case SpvDecorationMatrixStride:
    case SpvDecorationBuiltIn:
    case SpvDecorationLocation:
    case SpvDecorationComponent:
    case SpvDecorationIndex:
    case SpvDecorationBinding:
    case SpvDecorationDescriptorSet:
    case SpvDecorationOffset:
    case SpvDecorationFPRoundingMode:
    case SpvDecorationFPFastMathMode: return true;
    default: return false;
    }
}

static void add(struct reader *r, struct id *target, struct decoration decoration)
{
    spv_require(r, target->kind <= ID_OTHER, "a decoration comes after its target");
    uint16_t bit = spv_decorated_bit(decoration.kind);
    r->all_decorated |= bit;
    if (decoration.member == NO_MEMBER)
        target->decorated |= bit;
    decoration.next = target->decorations;
    target->decorations = r->decorations.count;
    VECTOR_PUSH(r->arena, r->decorations, decoration);
}

static void decorate(struct reader *r, uint32_t member, uint32_t kind_operand)
{
    struct id *target = spv_id(r, r->operands[0]);
    struct decoration decoration = {.member = member, .kind = r->operands[kind_operand]};
    if (has_useful_operand(decoration.kind))
        decoration.operand = spv_operand(r, kind_operand + 1);
    else if (!spv_decorated_bit(decoration.kind))
        return;
    add(r, target, decoration);
}

void spv_read_decorate(struct reader *r)
{
    decorate(r, NO_MEMBER, 1);
}

void spv_read_member_decorate(struct reader *r)
{
    decorate(r, r->operands[1], 2);
}

void spv_read_group_decorate(struct reader *r)
{
    bool of_members = r->opcode == SpvOpGroupMemberDecorate;
    uint32_t first = spv_id(r, r->operands[0])->decorations;
    for (uint32_t i = 1; i < r->operand_count; i += 1 + of_members) {
        for (uint32_t at = first; at; at = r->decorations.items[at].next) {
            struct decoration decoration = r->decorations.items[at];
            decoration.member = of_members ? spv_operand(r, i + 1) : NO_MEMBER;
            spv_spend(r, 1);
            add(r, spv_id(r, r->operands[i]), decoration);
        }
    }
}

static bool find(const struct reader *r, uint32_t head, uint32_t member, SpvDecoration kind,
                 uint32_t *operand)
{
    for (uint32_t at = head; at; at = r->decorations.items[at].next) {
        const struct decoration *decoration = &r->decorations.items[at];
        if (decoration->kind == (uint32_t)kind && decoration->member == member) {
            *operand = decoration->operand;
            return true;
        }
    }
    return false;
}

bool spv_decoration(const struct reader *r, const struct id *id, SpvDecoration kind,
                    uint32_t *operand)
{
    return find(r, id->decorations, NO_MEMBER, kind, operand);
}

bool spv_member_decoration(const struct reader *r, const struct type *type, uint32_t member,
                           SpvDecoration kind, uint32_t *operand)
{
    return find(r, type->decorations, member, kind, operand);
}
