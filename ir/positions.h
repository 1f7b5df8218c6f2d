/* Where in the shader's source each instruction comes from. Positions lie beside the instructions,
 * and no pass decides anything by them, so they cannot change the code. */
#ifndef IR_POSITIONS_H
#define IR_POSITIONS_H

#include <stdint.h>

struct ir_function;

struct ir_source_file {
    const char *name;
    const char *text; /* NULL unless the module holds it */
};

/* `file` indexes ir_module.files. Lines and columns count from 1; a column of 0 is not known. */
struct ir_source_position {
    uint32_t file, line, column;
};

/* Values are numbered as they are made, so one mark serves all from `first` to the next mark. */
struct ir_position_mark {
    uint32_t first, position;
};

/* An index in ir_module.positions, or 0 for none. A value that stands for several equal ones has
 * the position of the first. That of a constant or a phi means little. */
uint32_t ir_position(const struct ir_function *function, uint32_t value);

/* For the values that are made from now on. */
void ir_set_position(struct ir_function *function, uint32_t position);

#endif
