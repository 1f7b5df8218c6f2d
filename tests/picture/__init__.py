"""Draws a frame with the graphics shaders of examples/. `make picture` saves it in docs/."""
