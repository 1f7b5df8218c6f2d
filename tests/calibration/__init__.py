"""Ties the simulator to references that this project did not write.

`compiled` runs what clang makes of the OpenCL C in kernels/ and compares it with the host.
`harness` runs single instructions from the tables that `assembly` lists, whose expected values
follow the pseudocode of AMD's ISA manuals.
`graphics` runs what llc makes of AMDPAL shaders (`vertices`, `exports`, `lds_dma`, and
in `pixels` the probes of `interpolation`, `sampling`, `texels` and `elements`) and compares it with
Vulkan's formulas. `coverage` lists the opcodes that spv2gcn can emit and that none of them has run.
The variations of an instruction, such as its encodings, are in `forms`, `sdwa` and `dual`.

LLVM knows nothing of descriptors, image layouts, NGG's launch state or the attribute ring. The
shaders here take those from the project's own documents, so they do not confirm them. The same goes
for the places of gfx12's registers, and gfx803's two-bit alpha.

To cover a new opcode, add a probe, or a row to its table under its gfx11 name. If it has
another name on another generation, add that to `spelling`.
"""
