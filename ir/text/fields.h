/* How the facts of each record are spelt. The printer and the parser read the same tables. */
#ifndef IR_TEXT_FIELDS_H
#define IR_TEXT_FIELDS_H

#include "ir/ir.h"

enum ir_field_kind {
    IR_FIELD_FLAG,     /* `name`, if the bit is set */
    IR_FIELD_UNSIGNED, /* `name=4`, unless 0 */
    IR_FIELD_SIGNED,   /* `name=-4`, unless 0 */
    IR_FIELD_CHOICE,   /* `name=word`, unless the word is empty */
    IR_FIELD_SET,      /* `name=word+word`, a word for each bit, unless 0 */
    IR_FIELD_STRING,   /* `name="text"`, unless NULL */
};

/* A table of these ends with a NULL name, and a list of words with NULL. */
struct ir_field {
    const char *name;
    size_t offset_bytes, size_bytes;
    enum ir_field_kind kind;
    uint32_t bit;
    const char *const *words;
};

extern const struct ir_field ir_module_fields[], ir_binding_fields[], ir_object_fields[],
    ir_summary_fields[], ir_block_fields[], ir_inst_fields[], ir_access_fields[],
    ir_function_fields[], ir_effects_fields[], ir_attribute_fields[], ir_vertex_binding_fields[],
    ir_color_target_fields[], ir_input_fields[];
extern const char *const ir_type_names[], *const ir_component_names[];

/* For every kind but a string. */
uint32_t ir_read_field(const void *record, const struct ir_field *field);
void ir_write_field(void *record, const struct ir_field *field, uint32_t value);

/* What an operation's `aux` holds, as far as the text shows it. */
enum ir_aux_kind {
    IR_AUX_NONE,
    IR_AUX_NUMBER,
    IR_AUX_WORD,   /* one of ir_aux_words() */
    IR_AUX_PLACE,  /* `slot.component`, such as `32.w` */
    IR_AUX_VERTEX, /* a place, and then a vertex */
    IR_AUX_REDUCTION,
    IR_AUX_ACCESS,
    IR_AUX_CALLEE
};

enum ir_aux_kind ir_aux_kind(enum ir_op op);
const char *const *ir_aux_words(enum ir_op op);

#endif
