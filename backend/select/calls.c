/* Real calls; docs/calls.md gives the convention. */
#include "backend/select/selector.h"

mir_operand argument_base(struct selector *s)
{
    return launch_argument_base(s);
}
