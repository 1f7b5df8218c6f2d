/* Stands in for a game: it has each GPU's code objects, and fills a descriptor for them. */
#include <spv2gcn.h>
#include <stdio.h>

#include "gfx1030/particles.comp.h"
#include "gfx1030/sparks.frag.h"
#include "gfx1030/sparks.vert.h"
#include "gfx1100/particles.comp.h"
#include "gfx1100/sparks.frag.h"
#include "gfx1100/sparks.vert.h"

#define SHOW(array) \
    printf("%s: %.3s, %zu bytes\n", #array, (const char *)(array) + 1, sizeof(array))

int main(void)
{
    SHOW(particles_comp_gfx1030);
    SHOW(sparks_vert_gfx1030);
    SHOW(sparks_frag_gfx1030);
    SHOW(particles_comp_gfx1100);
    SHOW(sparks_vert_gfx1100);
    SHOW(sparks_frag_gfx1100);

    uint32_t words[4];
    const char *problem = spv2gcn_buffer_descriptor("gfx1030", 0x100000, 4096, words);
    if (problem) {
        fprintf(stderr, "%s\n", problem);
        return 1;
    }
    printf("the particles' descriptor: %08x %08x %08x %08x\n", words[0], words[1], words[2],
           words[3]);
    return 0;
}
