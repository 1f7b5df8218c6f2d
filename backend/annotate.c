/* The notes that -g puts in the assembly: source lines, and live VGPRs. */
#include "backend/mir.h"

struct annotator {
    const struct ir_module *module;
    struct arena *arena;
    struct {
        VECTOR(const char *) starts;
    } *lines; /* of each file, found at its first use */
};

/* Returns "" if the module does not hold that line. */
static const char *find_line(struct annotator *a, const struct ir_source_position *position)
{
    const char *text = a->module->files.items[position->file].text;
    if (!a->lines[position->file].starts.count)
        for (; text; text = strchr(text, '\n') ? strchr(text, '\n') + 1 : NULL)
            VECTOR_PUSH(a->arena, a->lines[position->file].starts, text);
    uint32_t index = position->line - 1;
    return index < a->lines[position->file].starts.count
               ? a->lines[position->file].starts.items[index]
               : "";
}

static const char *heading(struct annotator *a, const struct ir_source_position *position)
{
    const char *name = a->module->files.items[position->file].name, *line = find_line(a, position);
    line += strspn(line, " \t");
    int length = (int)strcspn(line, "\r\n");
    struct text text = {.arena = a->arena};
    text_print(&text, "%.*s:%u%s%.*s", (int)strcspn(name, "\r\n"), name, position->line,
               length ? ": " : "", length, line);
    return text.bytes;
}

/* What later passes inserted has no position or demand of its own, and goes with what is before. */
void mir_annotate(struct mir_function *function)
{
    const struct ir_module *module = function->module;
    struct isa_kernel *kernel = function->kernel;
    struct annotator a = {.module = module, .arena = &function->context->shader};
    a.lines = arena_take_zeroed(a.arena, module->files.count * sizeof *a.lines);
    struct isa_note *notes = ARENA_NEW(a.arena, struct isa_note, kernel->inst_count);
    struct ir_source_position shown = {0};
    uint32_t live_vgprs = function->launch_vgprs;
    for (uint32_t i = 0; i < kernel->inst_count; i++) {
        const struct mir_inst *inst = (const struct mir_inst *)kernel->insts[i];
        const struct ir_source_position *at =
            inst->position ? &module->positions.items[inst->position] : &shown;
        if (at->file != shown.file || at->line != shown.line)
            notes[i].heading = heading(&a, at);
        shown = *at;
        live_vgprs = inst->demand[0] || inst->demand[1] ? inst->demand[1] : live_vgprs;
        notes[i].live_vgprs = live_vgprs;
    }
    kernel->notes = notes;
}
