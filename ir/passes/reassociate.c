/* Rearrange b32 sums and products so that they take fewer instructions. Vulkan allows that for all
 * arithmetic without NoContraction; what must keep its infinities and signed zeros stays too.
 * Needs:  no dead code, which would count as uses.
 * Leaves: no dead code.
 * Method: one walk in place. A table picks rules by the kinds of the two operands. A regrouping
 *         that only pays if several instructions share its new operation, as the components of a
 *         vector do, is noted the first time and carried out the second. */
#include "ir/passes/edit.h"
#include "ir/passes/float_rules.h"
#include "ir/passes/passes.h"

enum { MAX_ROUNDS = 3, PAIR_SLOTS = 32 };

/* By whether it is a product, and by the kinds of its operands. */
static float_rule *const rules[2][FLOAT_KIND_COUNT][FLOAT_KIND_COUNT][2] = {
    [false][FLOAT_SUM][FLOAT_SUM] = {start_chain},
    [false][FLOAT_SUM][FLOAT_PRODUCT] = {join_like_terms},
    [false][FLOAT_SUM][FLOAT_OTHER] = {join_like_terms, start_chain},
    [false][FLOAT_SUM][FLOAT_CONSTANT] = {join_addends, start_chain},
    [false][FLOAT_PRODUCT][FLOAT_PRODUCT] = {factor_sum},
    [false][FLOAT_PRODUCT][FLOAT_OTHER] = {factor_sum},
    [true][FLOAT_SUM][FLOAT_CONSTANT] = {scale_sum},
    [true][FLOAT_PRODUCT][FLOAT_PRODUCT] = {join_factors},
    [true][FLOAT_PRODUCT][FLOAT_CONSTANT] = {scale_sum},
};

/* An instruction seen as `own outer_op (left inner_op right)`. */
struct regrouping {
    struct float_operand own, left, right;
    enum ir_op outer_op, inner_op;
};

/* An instruction that could be regrouped around a pair, and then the pair's own value. */
struct pair {
    ir_value user, value;
    unsigned way;
};

struct reassociator {
    struct float_editor editor;
    struct pair pairs[PAIR_SLOTS];
    struct regrouping regroupings[PAIR_SLOTS]; /* of the pairs that have a user */
};

static bool is_same(struct float_operand a, struct float_operand b)
{
    return a.value == b.value && a.is_negated == b.is_negated;
}

static bool is_shared(const struct float_editor *editor, struct float_operand operand)
{
    return operand.kind == FLOAT_CONSTANT || editor->facts[operand.value].uses > 1;
}

/* Gives a product's sign to its own part, so that more instructions agree on the pair. */
static void normalize(struct regrouping *form)
{
    if (form->left.value > form->right.value) {
        struct float_operand left = form->left;
        form->left = form->right;
        form->right = left;
    }
    if (form->outer_op != IR_fmul)
        return;
    bool is_product = form->inner_op == IR_fmul;
    form->own.is_negated ^= form->left.is_negated ^ (is_product && form->right.is_negated);
    form->right.is_negated = !is_product && form->right.is_negated != form->left.is_negated;
    form->left.is_negated = false;
}

/* (x op s) op t = x op (s op t), and x * s + x * t = x * (s + t). `way` says which of the first
 * operand's arguments is x. */
static bool find_regrouping(const struct float_editor *editor, enum ir_op op,
                            const struct float_operand *operands, unsigned way,
                            struct regrouping *form)
{
    *form = (struct regrouping){float_part(editor, operands[0], way),
                                float_part(editor, operands[0], !way), operands[1], op, op};
    if (op == IR_fadd && operands[0].kind == FLOAT_PRODUCT) {
        struct float_operand first = float_part(editor, operands[1], 0);
        struct float_operand second = float_part(editor, operands[1], 1);
        if (first.value != form->own.value && second.value != form->own.value)
            return false;
        form->outer_op = IR_fmul;
        form->right = first.value == form->own.value ? second : first;
        form->right.is_negated = first.is_negated ^ second.is_negated ^ form->own.is_negated;
    }
    normalize(form);
    return is_shared(editor, form->left) && is_shared(editor, form->right) &&
           (form->left.kind != FLOAT_CONSTANT || form->right.kind != FLOAT_CONSTANT);
}

static void regroup(struct float_editor *editor, ir_value value, const struct regrouping *form,
                    ir_value pair)
{
    ir_value own = float_signed(editor, form->own);
    float_redefine(editor, value, float_make(editor, form->outer_op, own, pair));
}

static void read_operands(const struct float_editor *editor, ir_value value,
                          struct float_operand *operands)
{
    const ir_value *args = ir_inst(editor->function, value)->args;
    struct float_operand a = float_operand_of(editor, args[0]);
    struct float_operand b = float_operand_of(editor, args[1]);
    operands[a.kind > b.kind] = a;
    operands[a.kind <= b.kind] = b;
}

static bool may_regroup(enum ir_op op, const struct float_operand *operands)
{
    if (operands[1].kind >= FLOAT_OTHER)
        return operands[0].kind == (op == IR_fadd ? FLOAT_SUM : FLOAT_PRODUCT);
    return op == IR_fadd && operands[0].kind == FLOAT_PRODUCT;
}

static bool have_same_pair(const struct regrouping *a, const struct regrouping *b)
{
    return a->inner_op == b->inner_op && is_same(a->left, b->left) && is_same(a->right, b->right);
}

/* Computes the pair before its first user, unless a rule has since changed or taken that apart. */
static ir_value make_pair(struct float_editor *editor, const struct pair *pair,
                          const struct regrouping *wanted)
{
    enum ir_op op = ir_inst(editor->function, pair->user)->op;
    if (op == IR_fneg || !editor->facts[pair->user].uses)
        return 0;
    struct float_operand operands[2];
    struct regrouping form;
    read_operands(editor, pair->user, operands);
    if (!may_regroup(op, operands) || !find_regrouping(editor, op, operands, pair->way, &form) ||
        !have_same_pair(&form, wanted))
        return 0;
    ir_value previous = editor->previous;
    float_go_before(editor, pair->user);
    ir_value left = float_signed(editor, form.left);
    ir_value value = float_make(editor, form.inner_op, left, float_signed(editor, form.right));
    regroup(editor, pair->user, &form, value);
    editor->previous = previous;
    return value;
}

static void share_pair(struct reassociator *pass, ir_value value,
                       const struct float_operand *operands)
{
    struct float_editor *editor = &pass->editor;
    for (unsigned way = 0; way < 2; way++) {
        struct regrouping form;
        if (!find_regrouping(editor, ir_inst(editor->function, value)->op, operands, way, &form))
            continue;
        uint32_t slot = (form.left.value * 5 + form.right.value) % PAIR_SLOTS;
        struct pair *pair = &pass->pairs[slot];
        bool is_known = pair->user && pair->user != value && pair->user != operands[0].value &&
                        pair->user != operands[1].value &&
                        ir_inst(editor->function, pair->user)->block == editor->block &&
                        have_same_pair(&pass->regroupings[slot], &form);
        if (is_known && !pair->value)
            pair->value = make_pair(editor, pair, &form);
        if (is_known && pair->value && editor->facts[pair->value].uses) {
            regroup(editor, value, &form, pair->value);
            return;
        }
        *pair = (struct pair){.user = value, .way = way};
        pass->regroupings[slot] = form;
    }
}

static void improve(struct reassociator *pass, ir_value value)
{
    struct float_editor *editor = &pass->editor;
    for (unsigned round = 0; round < MAX_ROUNDS; round++) {
        enum ir_op op = ir_inst(editor->function, value)->op;
        if (op == IR_fneg)
            return;
        struct float_operand operands[2];
        read_operands(editor, value, operands);
        if (operands[0].kind >= FLOAT_OTHER)
            return;
        float_rule *const *row = rules[op == IR_fmul][operands[0].kind][operands[1].kind];
        ir_value equal = 0;
        for (unsigned i = 0; i < 2 && row[i] && !equal; i++)
            equal = row[i](editor, operands[0], operands[1]);
        if (!equal) {
            if (may_regroup(op, operands))
                share_pair(pass, value, operands);
            return;
        }
        float_redefine(editor, value, equal);
    }
}

static void start_edit(struct float_editor *editor, ir_value value)
{
    editor->previous = editor->facts[value].earlier;
    if (editor->function->position_marks.count)
        ir_set_position(editor->function, ir_position(editor->function, value));
}

/* A negation that is stored or exported takes an instruction, and one that arithmetic reads takes
 * none. So -x is computed in the place of x, which becomes its negation. Returns whether it is. */
static bool negate_at_source(struct float_editor *editor, ir_value negation)
{
    struct ir_function *function = editor->function;
    ir_value value = ir_inst(function, negation)->args[0];
    struct ir_inst source = *ir_inst(function, value);
    if (editor->facts[value].is_pinned || (source.op != IR_fadd && source.op != IR_fmul) ||
        !float_is_relaxed(&source) || source.block != editor->block)
        return false;
    start_edit(editor, negation);
    ir_unlink_after(function, editor->previous, negation);
    float_go_before(editor, value);
    editor->facts[negation].earlier = editor->previous;
    struct float_operand whole = {value, source.op == IR_fadd ? FLOAT_SUM : FLOAT_PRODUCT, true};
    ir_value first = float_signed(editor, float_part(editor, whole, 0));
    ir_value second = float_signed(editor, float_part(editor, whole, 1));
    editor->facts[value].uses++; /* so that it outlives the negation's use of it */
    float_redefine(editor, negation, float_make(editor, source.op, first, second));
    ir_link_after(function, editor->block, editor->previous, negation);
    editor->previous = negation;
    float_redefine(editor, value, float_make(editor, IR_fneg, negation, 0));
    editor->facts[negation].uses -= !--editor->facts[value].uses;
    return true;
}

/* Most sums and products are links of a plain chain, as in a matrix product. Their operands' shapes
 * tell that at a fraction of the rules' cost. */
enum shape { OPAQUE, SUM, PLAIN_PRODUCT, RICH };

static bool share_argument(const struct ir_inst *a, const struct ir_inst *b)
{
    return a->args[0] == b->args[0] || a->args[0] == b->args[1] || a->args[1] == b->args[0] ||
           a->args[1] == b->args[1];
}

static bool is_promising(const struct float_editor *editor, const struct ir_inst *inst)
{
    unsigned a = editor->facts[inst->args[0]].shape, b = editor->facts[inst->args[1]].shape;
    if (inst->op != IR_fadd)
        return a | b;
    if (a == PLAIN_PRODUCT && b == PLAIN_PRODUCT)
        return share_argument(ir_inst(editor->function, inst->args[0]),
                              ir_inst(editor->function, inst->args[1]));
    return a == PLAIN_PRODUCT ? b == RICH : b == PLAIN_PRODUCT ? a == RICH : a | b;
}

static enum shape shape_of(const struct float_editor *editor, const struct ir_inst *inst)
{
    if (inst->op == IR_fadd)
        return SUM;
    enum shape first = editor->facts[inst->args[0]].shape;
    if (inst->op == IR_fneg)
        return first;
    bool is_rich = first >= PLAIN_PRODUCT || editor->facts[inst->args[1]].shape >= PLAIN_PRODUCT ||
                   ir_inst(editor->function, inst->args[1])->op == IR_const;
    return is_rich ? RICH : PLAIN_PRODUCT;
}

static void walk_block(struct reassociator *pass, uint32_t block)
{
    struct float_editor *editor = &pass->editor;
    const struct ir_function *function = editor->function;
    editor->block = block;
    ir_value previous = 0;
    for (ir_value value = ir_block(function, block)->first, next; value; value = next) {
        const struct ir_inst *inst = ir_inst(function, value);
        next = inst->next;
        if (!float_is_edited(inst) || !float_is_relaxed(inst) || !editor->facts[value].uses) {
            previous = value;
            continue;
        }
        editor->facts[value].earlier = previous;
        editor->facts[value].place = ++editor->place;
        if (inst->op == IR_fneg) {
            if (editor->facts[value].is_pinned && negate_at_source(editor, value))
                continue;
        } else if (is_promising(editor, inst)) {
            start_edit(editor, value);
            improve(pass, value);
        }
        if (editor->facts[value].uses == 1)
            editor->facts[value].shape = shape_of(editor, ir_inst(function, value));
        previous = value;
    }
}

void ir_reassociate(struct ir_module *module)
{
    struct ir_function *function = module->main;
    const struct ir_survey *survey = ir_survey(function);
    if (!(survey->properties & IR_FLOAT) || module->interface.float32.round_toward_zero)
        return;
    struct reassociator pass;
    memset(pass.pairs, 0, sizeof pass.pairs);
    float_editor_start(&pass.editor, function);
    ir_for_each_block (function, block)
        walk_block(&pass, block);
    float_editor_finish(&pass.editor);
    function->survey = survey; /* no access was touched */
}
