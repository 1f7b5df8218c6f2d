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
        // Invocations beyond an edge must reach the barriers too, so they fetch the nearest element.
        // On gfx9 these two loads go straight to shared memory.
        a_tile[y][x] = a[min(row, rows - 1) * depth + min(start + x, depth - 1)];
        b_tile[y][x] = b[min(start + y, depth - 1) * columns + min(column, columns - 1)];
        if (start + x >= depth)
            a_tile[y][x] = 0.0;
        if (start + y >= depth)
            b_tile[y][x] = 0.0;
        barrier();

        for (uint k = 0; k < TILE; k++)
            sum += a_tile[y][k] * b_tile[k][x];
        barrier();
    }

    if (row < rows && column < columns)
        product[row * columns + column] = sum;
}
