/* Stands in for a game, which would hand its loader the code objects for the GPU that it finds. */
#include <stdio.h>

#include "gfx1030/exposure.comp.h"
#include "gfx1030/tonemap.frag.h"
#include "gfx1100/exposure.comp.h"
#include "gfx1100/tonemap.frag.h"

#define SHOW(array) \
    printf("%s: %.3s, %zu bytes\n", #array, (const char *)(array) + 1, sizeof(array))

int main(void)
{
    SHOW(exposure_comp_gfx1030);
    SHOW(tonemap_frag_gfx1030);
    SHOW(exposure_comp_gfx1100);
    SHOW(tonemap_frag_gfx1100);
    return 0;
}
