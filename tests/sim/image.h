/* Images. decode_image.c finds each part of the address, image.c reads descriptors and runs what
 * touches one texel, and sampling.c and filtering.c do the rest. */
#ifndef SIM_IMAGE_H
#define SIM_IMAGE_H

#include "memory.h"

enum { MAX_LEVELS = 17, CUBE_FACES = 6 };

/* An instruction's `dim`, and a descriptor's type less 8. */
enum dimension { LINE, PLANE, VOLUME, CUBE, LINES, PLANES, MULTISAMPLED, MULTISAMPLED_PLANES };

static inline unsigned axes_of(enum dimension dimension)
{
    return dimension == VOLUME ? 3 : dimension == LINE || dimension == LINES ? 1 : 2;
}

static inline bool has_layers(enum dimension dimension)
{
    return dimension >= CUBE && dimension != MULTISAMPLED;
}

static inline bool has_samples(enum dimension dimension)
{
    return dimension >= MULTISAMPLED;
}

struct image_level {
    uint32_t size[3];
    uint64_t offset, pitch; /* in bytes, within a layer */
};

/* A view: its levels and layers count from 0. A null image has no levels. */
struct image {
    enum dimension dimension;
    struct conversion conversion;
    uint64_t base, layer_bytes;
    unsigned layers, level_count, samples;
    unsigned border_alpha; /* the channel that takes a border colour's alpha */
    double min_lod;
    struct image_level levels[MAX_LEVELS];
};

struct texel_place {
    int64_t at[3];
    uint32_t layer, level, sample;
};

struct sampler {
    uint8_t address_modes[3];
    uint8_t comparison, reduction, border;
    uint8_t mip_filter, z_filter;
    bool magnifies_linearly, minifies_linearly, unnormalized, seamless;
    double min_lod, max_lod, bias;
};

/* What one lane asks of a sampler. On a cube, `layer` counts faces. */
struct lookup {
    struct wave *wave;
    const struct instruction *instruction;
    const struct image *image;
    const struct sampler *sampler;
    double coordinates[3], reference;
    int offsets[3];
    uint32_t layer;
};

/* decode_image.c. On GCN the descriptor says how long the address is. */
void fit_address_to_image(struct wave *, struct instruction *);

/* image.c */
void read_image_descriptor(const struct wave *, const struct instruction *, struct image *);
uint32_t address_bits(const struct wave *, const struct instruction *, unsigned part,
                      uint64_t lane);
/* Counts an instruction that reads its texels as it issues, after the wave's stores to them. */
void begin_prompt_read(struct wave *, const struct instruction *, const struct image *);
/* Zeros, if the place is outside the image. */
void read_texel(struct wave *, const struct instruction *, const struct image *,
                const struct texel_place *, double channels[4]);

/* sampling.c */
void execute_sample(struct wave *, const struct instruction *);

/* filtering.c. A point on a cube is (s, t) in [0, 1] on a face. */
void filter_levels(const struct lookup *, double lod, double channels[4]);
void gather_texels(const struct lookup *, double lod, double texels[4][4]);
/* The level, with a fraction if two are blended. */
double level_for(const struct lookup *, double lod);
void cube_direction(unsigned face, const double point[2], double direction[3]);
void project_on_face(unsigned face, const double direction[3], double point[2]);

#endif
