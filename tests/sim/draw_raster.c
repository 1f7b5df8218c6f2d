/* Finds the samples in a triangle, by exact edge functions on a grid of 8 subpixel bits with the
 * top-left rule, and what the triangle's weights and depth are anywhere in their quads. */
#include "draw_fragment.h"

#include <math.h>

struct bounds {
    int64_t left, top, right, bottom; /* in pixels; the last two are just outside */
};

/* Vulkan's standard locations, in sixteenths. Those for a count start at count - 1. */
static const struct offset standard_locations[2 * MAX_SAMPLES - 1] = {
    {8, 8},  {12, 12}, {4, 4}, {6, 2},  {14, 6}, {2, 10},  {10, 14}, {9, 5},
    {7, 11}, {13, 9},  {5, 3}, {3, 13}, {1, 7},  {11, 15}, {15, 1},
};

struct offset sample_offset(unsigned samples, unsigned sample)
{
    struct offset location = standard_locations[samples - 1 + sample];
    return (struct offset){location.x * SUBPIXELS / 16, location.y * SUBPIXELS / 16};
}

/* Positive on the inner side of the edge opposite `corner`; there it equals `twice_area`. */
static int64_t edge_function(const struct quad *quad, unsigned corner, unsigned lane,
                             struct offset offset)
{
    const struct corner *from = &quad->triangle.corners[(corner + 1) % 3];
    const struct corner *to = &quad->triangle.corners[(corner + 2) % 3];
    int64_t x = (int64_t)(quad->x + (int)(lane & 1)) * SUBPIXELS + offset.x;
    int64_t y = (int64_t)(quad->y + (int)(lane >> 1)) * SUBPIXELS + offset.y;
    return (to->x - from->x) * (y - from->y) - (to->y - from->y) * (x - from->x);
}

static bool is_top_or_left(const struct triangle *triangle, unsigned corner)
{
    const struct corner *from = &triangle->corners[(corner + 1) % 3];
    const struct corner *to = &triangle->corners[(corner + 2) % 3];
    return to->y < from->y || (to->y == from->y && to->x > from->x);
}

static bool is_inside(const struct quad *quad, unsigned lane, struct offset offset)
{
    for (unsigned corner = 0; corner < 3; corner++)
        if (edge_function(quad, corner, lane, offset) + is_top_or_left(&quad->triangle, corner) <=
            0)
            return false;
    return true;
}

struct interpolated interpolate_at(const struct quad *quad, unsigned lane, struct offset offset)
{
    const struct triangle *triangle = &quad->triangle;
    struct interpolated at = {.z = triangle->corners[0].z};
    double inverse_w = 0;
    for (unsigned i = 0; i < 3; i++) {
        const struct corner *corner = &triangle->corners[i];
        double share = (double)edge_function(quad, i, lane, offset) / (double)triangle->twice_area;
        at.z += share * (corner->z - triangle->corners[0].z);
        inverse_w += share * corner->inverse_w;
        for (unsigned vertex = 0; vertex < 3; vertex++)
            at.perspective[vertex] += share * corner->inverse_w * corner->weights[vertex];
    }
    at.w = 1 / inverse_w;
    for (unsigned vertex = 0; vertex < 3; vertex++) {
        at.linear[vertex] = at.perspective[vertex] * triangle->vertex_w[vertex];
        at.perspective[vertex] *= at.w;
    }
    return at;
}

static void narrow_span(int64_t *low, int64_t *high, double a, double b)
{
    *low = (int64_t)fmax((double)*low, floor(fmin(a, b)));
    *high = (int64_t)fmin((double)*high, ceil(fmax(a, b)));
}

static struct bounds find_bounds(const struct draw_state *state, const struct triangle *triangle)
{
    struct bounds bounds = {state->scissor[0], state->scissor[1], state->scissor[2],
                            state->scissor[3]};
    const struct draw_viewport *view = triangle->viewport;
    narrow_span(&bounds.left, &bounds.right, view->x, view->x + view->width);
    narrow_span(&bounds.top, &bounds.bottom, view->y, view->y + view->height);
    double x[3], y[3];
    for (unsigned i = 0; i < 3; i++) {
        x[i] = (double)triangle->corners[i].x / SUBPIXELS;
        y[i] = (double)triangle->corners[i].y / SUBPIXELS;
    }
    narrow_span(&bounds.left, &bounds.right, fmin(x[0], fmin(x[1], x[2])),
                fmax(x[0], fmax(x[1], x[2])));
    narrow_span(&bounds.top, &bounds.bottom, fmin(y[0], fmin(y[1], y[2])),
                fmax(y[0], fmax(y[1], y[2])));
    return bounds;
}

static bool cover(struct quad *quad, const struct bounds *bounds, unsigned samples)
{
    unsigned any = 0;
    for (unsigned lane = 0; lane < QUAD_LANES; lane++) {
        int64_t x = quad->x + (int)(lane & 1), y = quad->y + (int)(lane >> 1);
        quad->inside[lane] = 0;
        if (x < bounds->left || x >= bounds->right || y < bounds->top || y >= bounds->bottom)
            continue;
        for (unsigned sample = 0; sample < samples; sample++)
            quad->inside[lane] |= is_inside(quad, lane, sample_offset(samples, sample)) << sample;
        any |= quad->inside[lane];
    }
    return any;
}

void rasterize(struct fragment_run *run, const struct triangle *triangle)
{
    struct bounds bounds = find_bounds(run->state, triangle);
    struct quad quad = {.triangle = *triangle};
    for (int64_t y = bounds.top & ~1; y < bounds.bottom; y += 2) {
        for (int64_t x = bounds.left & ~1; x < bounds.right; x += 2) {
            quad.x = (int32_t)x;
            quad.y = (int32_t)y;
            if (cover(&quad, &bounds, run->state->samples))
                shade_quad(run, &quad);
        }
    }
}
