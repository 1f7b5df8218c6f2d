/* Builds a random program of variables, forward branches and loops, and compares what it writes
 * when run command by command with what its SSA form writes. */
#include "tests/ir/tool.h"

/* The last variable starts undefined, and is only ever set and written out. */
enum { VARIABLES = 6, MOST_OUTPUTS = 150, DEEPEST = 4, RUNS = 4 };

enum action { COPY, ADD, XOR, CONSTANT, OUTPUT, JUMP, BRANCH, PLACE, BEGIN_LOOP, END_LOOP };

struct command {
    enum action action;
    uint32_t target, a,
        b; /* variables; a branch tests a bit of `target`, and `a` and `b` are labels */
    uint32_t constant;
};

struct program {
    struct context *context;
    uint64_t random;
    VECTOR(struct command) commands;
    VECTOR(uint32_t) places;  /* by label: its command */
    VECTOR(uint32_t) pending; /* the labels that may be jumped to from here */
};

struct outputs {
    uint32_t count, values[MOST_OUTPUTS];
    bool undefined[MOST_OUTPUTS];
};

static void add(struct program *program, struct command command)
{
    VECTOR_PUSH(&program->context->scratch, program->commands, command);
}

static void generate_statement(struct program *program)
{
    uint64_t *random = &program->random;
    struct command command = {.action = random_below(random, OUTPUT + 1)};
    command.target = random_below(random, VARIABLES);
    command.a = random_below(random, VARIABLES - 1);
    command.b = random_below(random, VARIABLES - 1);
    command.constant = random_below(random, 8);
    add(program, command);
}

static void generate_branch(struct program *program)
{
    uint64_t *random = &program->random;
    const uint32_t *labels = program->pending.items, count = program->pending.count;
    struct command command = {.action = random_below(random, 4) ? BRANCH : JUMP};
    command.target = random_below(random, VARIABLES - 1);
    command.a = labels[count - 1 - random_below(random, min_u32(count, 2))];
    command.b = labels[random_below(random, count)];
    command.constant = 1U << random_below(random, 3);
    add(program, command);
}

static void generate_region(struct program *program, unsigned depth)
{
    uint64_t *random = &program->random;
    unsigned label_count = 1 + random_below(random, 4);
    for (unsigned i = 0; i < label_count; i++) {
        VECTOR_PUSH(&program->context->scratch, program->pending, program->places.count);
        VECTOR_PUSH(&program->context->scratch, program->places, 0);
    }
    while (label_count--) {
        for (unsigned i = random_below(random, 4); i; i--)
            generate_statement(program);
        bool nests = depth < DEEPEST && random_below(random, 2);
        bool loops = nests && random_below(random, 2);
        uint32_t start = program->commands.count;
        if (loops)
            add(program, (struct command){.action = BEGIN_LOOP});
        if (nests)
            generate_region(program, depth + 1);
        if (loops)
            add(program, (struct command){.action = END_LOOP, .a = start});
        if (random_below(random, 5))
            generate_branch(program);
        uint32_t label = program->pending.items[--program->pending.count];
        program->places.items[label] = program->commands.count;
        add(program, (struct command){.action = PLACE, .a = label});
    }
}

/* Every iteration writes something, so that a run ends even if its loop does not. */
static void run_commands(const struct program *program, const uint32_t *inputs, struct outputs *out)
{
    uint32_t values[VARIABLES] = {0};
    bool defined = false;
    memcpy(values, inputs, (VARIABLES - 1) * sizeof *values);
    for (uint32_t next = 0; next < program->commands.count && out->count < MOST_OUTPUTS;) {
        struct command step = program->commands.items[next++];
        bool is_last = step.target == VARIABLES - 1;
        defined |= is_last && step.action < OUTPUT;
        switch (step.action) {
        case COPY: values[step.target] = values[step.a]; break;
        case ADD: values[step.target] = values[step.a] + step.constant; break;
        case XOR: values[step.target] = values[step.a] ^ values[step.b]; break;
        case CONSTANT: values[step.target] = step.constant; break;
        case BEGIN_LOOP:
        case OUTPUT:
            out->undefined[out->count] = is_last && !defined;
            out->values[out->count++] = values[step.target];
            break;
        case JUMP: next = program->places.items[step.a]; break;
        case BRANCH:
            next = program->places.items[values[step.target] & step.constant ? step.a : step.b];
            break;
        case END_LOOP: next = step.a; break;
        case PLACE: break;
        }
    }
}

static void build_command(struct ir_builder *builder, struct command step, ir_variable variables,
                          ir_label labels)
{
    ir_value constant = ir_const(builder, IR_B32, step.constant);
    ir_value value = step.action < CONSTANT ? ir_get(builder, variables + step.a) : constant;
    switch (step.action) {
    case COPY:
    case CONSTANT: break;
    case ADD: value = ir_binary(builder, IR_iadd, value, constant); break;
    case XOR: value = ir_binary(builder, IR_xor, value, ir_get(builder, variables + step.b)); break;
    case BEGIN_LOOP: ir_begin_loop(builder, IR_LOOP_UNROLL); /* falls through */
    case OUTPUT: write_output(builder, ir_get(builder, variables + step.target)); break;
    case JUMP: ir_jump(builder, labels + step.a); break;
    case BRANCH:
        value = ir_binary(builder, IR_and, ir_get(builder, variables + step.target), constant);
        value = ir_binary(builder, IR_ine, value, ir_const(builder, IR_B32, 0));
        ir_branch(builder, value, labels + step.a, labels + step.b);
        break;
    case PLACE: ir_place(builder, labels + step.a); break;
    case END_LOOP: ir_end_loop(builder); break;
    }
    if (step.action < OUTPUT)
        ir_set(builder, variables + step.target, value);
}

static const struct ir_function *build_program(const struct program *program, bool optimize)
{
    struct ir_module *module = new_module(program->context, optimize);
    struct ir_builder *builder = ir_builder_start(module);
    ir_variable variables = ir_new_variables(builder, IR_B32, VARIABLES);
    for (unsigned i = 0; i < VARIABLES - 1; i++)
        ir_set(builder, variables + i, read_input(builder, IR_B32, i));
    ir_label labels = ir_new_label(builder);
    for (uint32_t i = 1; i < program->places.count; i++)
        ir_new_label(builder);
    for (uint32_t i = 0; i < program->commands.count; i++)
        build_command(builder, program->commands.items[i], variables, labels);
    finish_module(module, builder);
    return module->main;
}

struct machine {
    const struct ir_function *function;
    const uint32_t *inputs;
    uint64_t *values, *incoming;
    struct outputs *out;
};

static uint64_t value_of(const struct machine *machine, ir_value value)
{
    const struct ir_inst *inst = ir_inst(machine->function, value);
    return inst->op == IR_const ? ir_constant(inst) : machine->values[value];
}

static void run_inst(const struct machine *machine, ir_value value)
{
    const struct ir_inst *inst = ir_inst(machine->function, value);
    struct calculation calculation = {
        inst->op, inst->type, ir_inst(machine->function, inst->args[0])->type, {0}, false};
    for (unsigned i = 0; i < ARRAY_LENGTH(calculation.args); i++)
        calculation.args[i] = value_of(machine, inst->args[i]);
    if (inst->op == IR_phi)
        machine->values[value] = machine->incoming[value];
    else if (inst->op == IR_load)
        machine->values[value] = machine->inputs[calculation.args[0]];
    else if (inst->op != IR_store)
        machine->values[value] = calculate(&calculation);
    else if (machine->out->count < MOST_OUTPUTS)
        machine->out->values[machine->out->count++] = (uint32_t)calculation.args[2];
}

static void run_function(const struct machine *machine)
{
    const struct ir_function *function = machine->function;
    for (uint32_t index = 1, previous = 0; index && machine->out->count < MOST_OUTPUTS;) {
        const struct ir_block *block = ir_block(function, index);
        uint32_t edge = 0;
        while (previous && block->predecessors.items[edge] != previous)
            edge++;
        ir_for_each_inst (function, index, value)
            if (ir_inst(function, value)->op == IR_phi)
                machine->incoming[value] =
                    value_of(machine, ir_phi_args(function, ir_inst(function, value))[edge]);
        ir_for_each_inst (function, index, value)
            run_inst(machine, value);
        previous = index;
        index = block->successors[block->condition && !value_of(machine, block->condition)];
    }
}

static void compare_run(struct program *program, const struct ir_function *function)
{
    struct context *context = program->context;
    uint32_t inputs[VARIABLES - 1];
    for (unsigned i = 0; i < VARIABLES - 1; i++)
        inputs[i] = (uint32_t)random_bits(&program->random);
    struct outputs expected = {0}, found = {0};
    run_commands(program, inputs, &expected);
    run_function(&(struct machine){
        function, inputs, ARENA_NEW(&context->scratch, uint64_t, function->insts.count),
        ARENA_NEW(&context->scratch, uint64_t, function->insts.count), &found});
    if (found.count != expected.count)
        fail(context, FAILURE_INTERNAL, "%u outputs for %u", found.count, expected.count);
    for (uint32_t i = 0; i < found.count; i++)
        if (found.values[i] != expected.values[i] && !expected.undefined[i])
            fail(context, FAILURE_INTERNAL, "output %u is %u for %u", i, found.values[i],
                 expected.values[i]);
}

void check_control_flow(struct context *context, uint64_t seed)
{
    struct program program = {.context = context, .random = seed};
    generate_region(&program, 0);
    for (unsigned i = 0; i < VARIABLES; i++)
        add(&program, (struct command){.action = OUTPUT, .target = i});
    const struct ir_function *function = build_program(&program, seed % 4 != 0);
    for (unsigned run = 0; run < RUNS; run++)
        compare_run(&program, function);
}
