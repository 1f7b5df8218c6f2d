// Covers the screen with one triangle, for a filter such as outline.frag. It needs no buffers.
#version 450

layout(location = 0) out vec2 screen_position;  // from -1 to 1

void main()
{
    screen_position = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 4 - 1;
    gl_Position = vec4(screen_position, 0, 1);
}
