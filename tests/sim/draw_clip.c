/* Culls and clips a primitive, maps it to the screen and passes its triangles on. The sides of the
 * view volume are left to the rasterizer's bounds, inside a guard band. Every piece keeps the
 * weights of the primitive's own vertices, since those are what the parameter cache holds. */
#include "draw_fragment.h"

#include <math.h>

enum { GUARD_BAND = 64, SIDE_PLANES = 4, VOLUME_PLANES = 6 };
enum { PLANES = VOLUME_PLANES + MAX_DISTANCES, MAX_POLYGON = 2 * (3 + PLANES) };
enum { CULL_FRONT = 1, CULL_BACK = 2, MAX_POINT_SIZE = 8192 };

struct clip_vertex {
    double position[4], distances[MAX_DISTANCES], weights[3];
};

struct polygon {
    struct clip_vertex vertices[MAX_POLYGON];
    unsigned count;
};

static bool plane_is_on(const struct fragment_run *run, unsigned plane)
{
    if (plane >= VOLUME_PLANES)
        return field(run->geometry->output_control, plane - VOLUME_PLANES, 1);
    return plane < SIDE_PLANES || !run->state->depth_clamp;
}

static double distance_to(const struct clip_vertex *vertex, unsigned plane)
{
    const double *position = vertex->position;
    if (plane < SIDE_PLANES)
        return GUARD_BAND * position[3] + (plane & 1 ? position[plane / 2] : -position[plane / 2]);
    if (plane < VOLUME_PLANES)
        return plane == SIDE_PLANES ? position[2] : position[3] - position[2];
    return vertex->distances[plane - VOLUME_PLANES];
}

static void mix(double *to, const double *from, unsigned count, double share)
{
    for (unsigned i = 0; i < count; i++)
        to[i] += (from[i] - to[i]) * share;
}

/* Always from the inside, so that two triangles cut their common edge at the same place. */
static struct clip_vertex crossing(const struct clip_vertex *inside,
                                   const struct clip_vertex *outside, unsigned plane)
{
    double near = distance_to(inside, plane), share = near / (near - distance_to(outside, plane));
    struct clip_vertex result = *inside;
    mix(result.position, outside->position, 4, share);
    mix(result.distances, outside->distances, MAX_DISTANCES, share);
    mix(result.weights, outside->weights, 3, share);
    return result;
}

static void clip(struct polygon *polygon, unsigned plane)
{
    struct polygon kept;
    kept.count = 0;
    for (unsigned i = 0; i < polygon->count && kept.count + 2 <= MAX_POLYGON; i++) {
        const struct clip_vertex *a = &polygon->vertices[i];
        const struct clip_vertex *b = &polygon->vertices[(i + 1) % polygon->count];
        bool keeps_a = distance_to(a, plane) >= 0, keeps_b = distance_to(b, plane) >= 0;
        if (keeps_a)
            kept.vertices[kept.count++] = *a;
        if (keeps_a != keeps_b)
            kept.vertices[kept.count++] = keeps_a ? crossing(a, b, plane) : crossing(b, a, plane);
    }
    polygon->count = kept.count;
    memcpy(polygon->vertices, kept.vertices, kept.count * sizeof *kept.vertices);
}

static bool is_culled(const struct fragment_run *run, const struct polygon *polygon)
{
    unsigned outside = field(run->geometry->output_control, 8, MAX_DISTANCES);
    for (unsigned i = 0; i < polygon->count; i++)
        for (unsigned distance = 0; distance < MAX_DISTANCES; distance++)
            if (!(polygon->vertices[i].distances[distance] < 0))
                outside &= ~(1u << distance);
    return outside;
}

/* Returns false for a vertex that has no place on the screen. */
static bool project(const struct clip_vertex *vertex, const struct draw_viewport *viewport,
                    struct corner *corner)
{
    double inverse_w = 1 / vertex->position[3];
    double x = vertex->position[0] * inverse_w, y = vertex->position[1] * inverse_w;
    if (!(inverse_w > 0 && fabs(x) <= 2 * GUARD_BAND && fabs(y) <= 2 * GUARD_BAND))
        return false;
    double depth_range = (double)viewport->max_depth - viewport->min_depth;
    *corner = (struct corner){
        .x = llrint((viewport->x + (x + 1) * viewport->width / 2) * SUBPIXELS),
        .y = llrint((viewport->y + (y + 1) * viewport->height / 2) * SUBPIXELS),
        .z = viewport->min_depth + vertex->position[2] * inverse_w * depth_range,
        .inverse_w = inverse_w,
    };
    memcpy(corner->weights, vertex->weights, sizeof corner->weights);
    return true;
}

static void draw_piece(struct fragment_run *run, struct triangle *triangle, const struct corner *a,
                       const struct corner *b, const struct corner *c)
{
    int64_t area = (b->x - a->x) * (c->y - a->y) - (c->x - a->x) * (b->y - a->y);
    bool clockwise = area > 0, is_point = run->geometry->corners == 1;
    triangle->is_front = is_point || clockwise == run->state->clockwise_is_front;
    if (area == 0 ||
        (!is_point && run->state->cull & (triangle->is_front ? CULL_FRONT : CULL_BACK)))
        return;
    triangle->corners[0] = *a;
    triangle->corners[1] = clockwise ? *b : *c;
    triangle->corners[2] = clockwise ? *c : *b;
    triangle->twice_area = clockwise ? area : -area;
    rasterize(run, triangle);
}

static void draw_polygon(struct fragment_run *run, struct triangle *triangle,
                         const struct polygon *polygon)
{
    struct corner corners[MAX_POLYGON];
    for (unsigned i = 0; i < polygon->count; i++)
        if (!project(&polygon->vertices[i], triangle->viewport, &corners[i]))
            return;
    for (unsigned i = 2; i < polygon->count; i++)
        draw_piece(run, triangle, &corners[0], &corners[i - 1], &corners[i]);
}

static void draw_point(struct fragment_run *run, struct triangle *triangle,
                       const struct clip_vertex *vertex, double size)
{
    struct corner center, corners[4];
    if (!project(vertex, triangle->viewport, &center))
        return;
    int64_t radius = llrint(fmin(fmax(size, 0), MAX_POINT_SIZE) * SUBPIXELS / 2);
    for (int i = 0; i < 4; i++) {
        int s = i & 1, t = i >> 1;
        corners[i] = center;
        corners[i].x += s ? radius : -radius;
        corners[i].y += t ? radius : -radius;
        memcpy(corners[i].weights, (double[]){1 - s - t, s, t}, sizeof center.weights);
    }
    draw_piece(run, triangle, &corners[0], &corners[1], &corners[2]);
    draw_piece(run, triangle, &corners[1], &corners[3], &corners[2]);
}

static void read_polygon(const struct draw_geometry *geometry, struct triangle *triangle,
                         struct polygon *polygon)
{
    polygon->count = geometry->corners;
    for (unsigned i = 0; i < 3; i++) {
        const struct draw_vertex *vertex =
            &geometry->vertices[triangle->primitive->vertices[i % geometry->corners]];
        struct clip_vertex *to = &polygon->vertices[i];
        *to = (struct clip_vertex){0};
        to->weights[i] = 1;
        for (unsigned axis = 0; axis < 4; axis++)
            to->position[axis] = as_float(vertex->position[axis]);
        for (unsigned distance = 0; distance < MAX_DISTANCES; distance++)
            to->distances[distance] = as_float(vertex->distances[distance]);
        triangle->vertex_w[i] = to->position[3];
    }
}

/* Arbitrary, but the same whenever the triangle is, as Vulkan's rules of invariance demand. */
static unsigned choose_rotation(const struct fragment_run *run,
                                const struct draw_primitive *primitive)
{
    uint64_t state = run->stage->launch.dispatch.seed;
    for (unsigned corner = 0; corner < 3; corner++) {
        const uint32_t *position = run->geometry->vertices[primitive->vertices[corner]].position;
        uint64_t mixed = split_mix(&state);
        state = mixed ^ position[0] ^ (uint64_t)position[1] << 32;
    }
    return split_mix(&state) % 3;
}

void draw_primitive(struct fragment_run *run, const struct draw_primitive *primitive)
{
    const struct draw_geometry *geometry = run->geometry;
    const uint32_t *misc = geometry->vertices[primitive->vertices[0]].misc;
    uint32_t control = geometry->output_control;
    bool rdna = run->machine->program->processor->generation > GFX9;
    unsigned viewport = control & USES_VIEWPORT ? field(misc[2], 16, 4) : 0;
    struct triangle triangle = {
        .primitive = primitive,
        .viewport = &run->state->viewports[viewport < run->state->viewport_count ? viewport : 0],
        .layer = control & USES_LAYER ? field(misc[2], 0, rdna ? 13 : 11) : 0,
        .rotation = rdna && geometry->corners == 3 ? choose_rotation(run, primitive) : 0,
    };
    struct polygon polygon;
    read_polygon(geometry, &triangle, &polygon);
    if (is_culled(run, &polygon))
        return;
    for (unsigned plane = 0; plane < PLANES; plane++)
        if (plane_is_on(run, plane))
            clip(&polygon, plane);
    if (geometry->corners == 3)
        draw_polygon(run, &triangle, &polygon);
    else if (polygon.count)
        draw_point(run, &triangle, polygon.vertices,
                   control & USES_POINT_SIZE ? as_float(misc[0]) : 1);
}
