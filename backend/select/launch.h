/* What the parts of selection that deal with the launch share. */
#ifndef BACKEND_SELECT_LAUNCH_H
#define BACKEND_SELECT_LAUNCH_H

#include "backend/select/selector.h"

/* PAL has this many user data entries; later dwords of the arguments never get a register. */
enum { USER_DATA_ENTRIES = 128, DRAW_VALUES = IR_VIEW_INDEX + 1 };

struct launch {
    /* What the shader reads. */
    uint64_t entries[USER_DATA_ENTRIES / 64];
    uint32_t draw_values; /* a bit for each enum ir_draw_value */
    bool reads_argument_memory, reads_vertex_rotation;

    /* Where it is. What the shader does not read is MIR_NONE. */
    mir_operand arguments, workgroup_id[3], local_id[3];
    mir_operand user_sgprs[ISA_MAX_USER_DATA];
    uint8_t entry_registers[USER_DATA_ENTRIES]; /* 0 for none */
    mir_operand high_program_counter;
    mir_operand vertex_id, instance_id, primitive_id, ring_offset;
    mir_operand primitive_mask, rotations, pixel_inputs[ISA_PIXEL_INPUT_COUNT][2];
};

/* launch.c */
/* A vertex's IR_VERTEX_INDEX or IR_INSTANCE_INDEX must be asked for before it is selected. */
void need_lane_value(struct selector *s, enum ir_lane_value which);
mir_operand lane_value(struct selector *s, enum ir_lane_value which);

/* launch_user_data.c */
void survey_arguments(struct selector *s);
/* Fills in kernel->user_data. */
void assign_user_data(struct selector *s);
void emit_user_data(struct selector *s, uint32_t first_sgpr);
mir_operand draw_value(const struct selector *s, enum ir_draw_value which);
/* A table's whole address, in a pair of SGPRs. Only for the entry block. */
mir_operand table_address(struct selector *s, enum isa_user_data table);
/* `count` buffer descriptors in a row: 1, 2 or 4. */
mir_operand load_descriptors(struct selector *s, mir_operand table, uint32_t offset_bytes,
                             unsigned count);

/* launch_fragment.c */
void need_pixel_input(struct selector *s, enum ir_lane_value which);
void finish_pixel_survey(struct selector *s);
void emit_pixel_inputs(struct selector *s, const struct isa_launch_sgprs *sgprs);
mir_operand fragment_value(struct selector *s, enum ir_lane_value which);

/* What interpolation needs in M0. */
static inline mir_operand primitive_mask(const struct selector *s)
{
    return s->launch->primitive_mask;
}

enum { MAX_VERTEX_BINDINGS = 32 };

struct vertex_stage {
    mir_operand buffer_table, attribute_ring;
    uint32_t fetched_bindings; /* a bit for each */
    /* The latest copy of each binding's descriptor and index, and the block that made it. */
    struct fetched_binding {
        mir_operand descriptor, index;
        uint32_t descriptor_block, index_block;
        /* For robust fetches: the descriptor without its stride, and the element's first byte. */
        mir_operand raw_descriptor, start;
        uint32_t start_block;
    } bindings[MAX_VERTEX_BINDINGS];
    struct fetched_binding per_vertex, per_instance; /* the indices that bindings share */
    uint8_t written[IR_SLOT_COUNT];                  /* a bit for each component of an output */
};

/* vertex_fetch.c */
void survey_attribute(struct selector *s, const struct ir_inst *inst);
void select_attribute(struct selector *s, const struct ir_inst *inst, mir_operand *out);

/* Where an attribute is loaded from. */
struct vertex_source {
    mir_operand descriptor, address; /* an index with ISA_IDXEN, else an offset in bytes */
    uint32_t added_bytes;            /* how much of the attribute's offset the address has */
    uint8_t flags;
};

/* vertex_bounds.c: a source that reads zeros unless the element has `end_bytes` in the buffer. */
struct vertex_source checked_source(struct selector *s, uint32_t binding,
                                    struct vertex_source indexed, uint32_t added_bytes,
                                    uint32_t end_bytes);

/* vertex_outputs.c */
void survey_vertex_output(struct selector *s, const struct ir_inst *inst);
void finish_vertex_survey(struct selector *s);
void begin_vertex_stage(struct selector *s);
void finish_vertex_stage(struct selector *s);

#endif
