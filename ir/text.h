/* The IR as text. Printing, parsing and printing again gives the same text.
 *
 *     module entry="main" stage=compute size_x=64 size_y=1 size_z=1 wave=32 optimize
 *     object space=workgroup size=256 align=4 ; 1
 *
 *     block1:
 *         %1:b32 = local_id 0 divergent
 *         %2:b32 = shl %1, 2:b32 divergent
 *         %3:b32x2 = load _, %2 {space=workgroup privacy=private object=1 align=4} divergent
 *         %4:b32 = extract %3, 1 divergent
 *         %5:bool = flt %4, 0x3f800000:b32 exact divergent
 *         branch %5, block2, block3
 *
 * A line holds one item, and `;` starts a comment. Facts are words or `name=value` pairs, and most
 * are left out when 0. A constant is its bits, `_` is an absent argument, and `aux` follows the
 * arguments. A phi's arguments are in the order of its block's predecessors, which is block order.
 * Predecessors, dominators and loops follow from the branches, so they are only comments. So are
 * source lines, which parsing loses.
 * Callees come first, each under a line such as `callee0 name="f" frame=1 parameters=2 results=1`;
 * the entry point then follows the word `entry`. */
#ifndef IR_TEXT_H
#define IR_TEXT_H

#include "ir/ir.h"

/* Numbers the values afresh, in order. */
void ir_print(const struct ir_module *module, struct text *out);

/* Fails with FAILURE_INVALID on bad syntax. What parses may still fail ir_verify(). */
struct ir_module *ir_parse(struct context *context, const char *text);

#endif
