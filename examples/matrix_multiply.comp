// product = a * b, for row-major matrices of any size. A workgroup computes one tile of the product.
// Tiles of a and b pass through shared memory, so each value fetched is used TILE times.
#version 450

const uint TILE = 16;
layout(local_size_x = TILE, local_size_y = TILE) in;

layout(push_constant) uniform Sizes { uint rows, columns, depth; };
layout(binding = 0) readonly buffer A { float a[]; };              // rows by depth
layout(binding = 1) readonly buffer B { float b[]; };              // depth by columns
layout(binding = 2) writeonly buffer Product { float product[]; }; // rows by columns

shared float a_tile[TILE][TILE];
shared float b_tile[TILE][TILE];

void main()
{
    uint x = gl_LocalInvocationID.x, y = gl_LocalInvocationID.y;
    uint column = gl_GlobalInvocationID.x, row = gl_GlobalInvocationID.y;

    float sum = 0.0;
    for (uint start = 0; start < depth; start += TILE) {
        // Invocations beyond an edge supply zeros, as all must reach the barriers.
        a_tile[y][x] = row < rows && start + x < depth ? a[row * depth + start + x] : 0.0;
        b_tile[y][x] = column < columns && start + y < depth ? b[(start + y) * columns + column] : 0.0;
        barrier();

        for (uint k = 0; k < TILE; k++)
            sum += a_tile[y][k] * b_tile[k][x];
        barrier();
    }

    if (row < rows && column < columns)
        product[row * columns + column] = sum;
}
