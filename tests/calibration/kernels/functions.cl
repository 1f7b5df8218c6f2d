/* All the functions, so that one run of the compiler builds them. */
#include "floats.cl"
#include "flow.cl"
#include "idioms.cl"
#include "integers.cl"
