"""References for floating-point results, and a shader that evaluates GLSL expressions."""
