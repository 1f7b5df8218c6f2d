"""Ties the simulator to references that this project did not write.

`compiled` runs what clang makes of the OpenCL C in kernels/ and compares it with the host.
`harness` runs single instructions from the tables (`scalar`, `vector_integer`, `vector_float`,
`memory`, `cross_lane`, `control`), whose expected values follow the pseudocode of AMD's ISA
manuals. `coverage` lists the opcodes that spv2gcn can emit and that neither has run.

To cover a new opcode, add a row to its table under its gfx11 name. If it had another name
before gfx11, add that to `spelling`.
"""
