"""Generated shaders of any size, which show how time and memory grow; see docs/growth.md."""
