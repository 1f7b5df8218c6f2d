/* Programs: a code object's image and what has been decoded from it. */
#include "machine.h"

#include <stdlib.h>
#include <string.h>

struct program *sim_program_create(const struct sim_code *code)
{
    const struct processor *processor = find_processor(code->processor);
    struct program *program = processor ? calloc(1, sizeof *program) : NULL;
    if (!program)
        return NULL;
    program->processor = processor;
    program->code_end = code->code_end;
    program->xnack = code->xnack;
    program->sram_ecc = code->sram_ecc;
    program->image =
        (struct sim_region){code->address, code->image_bytes, calloc(code->image_bytes + 4, 1),
                            "the code object", false};
    program->decoded =
        (struct instruction **)calloc(code->image_bytes / 4 + 1, sizeof *program->decoded);
    if (!program->image.bytes || !program->decoded) {
        sim_program_destroy(program);
        return NULL;
    }
    memcpy(program->image.bytes, code->image, code->image_bytes);
    for (unsigned i = 0; i < SIM_MAX_SEGMENTS; i++) {
        uint32_t offset = code->segments[i][0], size = code->segments[i][1];
        program->segments[i] = (struct sim_region){
            code->address + offset, size, program->image.bytes + offset,
            offset + size == code->code_end ? "the code" : "a segment of the code object", false};
    }
    if (code->descriptor_offset != SIM_NO_DESCRIPTOR)
        read_descriptor(program, code->descriptor_offset);
    return program;
}

void sim_program_destroy(struct program *program)
{
    for (size_t i = 0; program->decoded && i < program->image.size / 4; i++)
        free(program->decoded[i]);
    for (unsigned i = 0; i < program->opcode_count; i++)
        free(program->opcodes[i]);
    free((void *)program->decoded);
    free(program->image.bytes);
    free(program);
}

bool sim_mnemonics(const char *name, struct sim_result *result)
{
    const struct processor *processor = find_processor(name);
    char *end = result->opcodes;
    for (enum format format = 0; processor && format < FORMAT_COUNT; format++) {
        for (unsigned number = 0; number < MAX_OPCODE_NUMBER; number++) {
            struct opcode opcode;
            if (find_opcode(processor, format, number, &opcode))
                append_mnemonic(&end, opcode.name);
        }
    }
    return processor != NULL;
}
