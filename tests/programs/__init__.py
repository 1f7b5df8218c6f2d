"""A small language of compute programs whose results the host can work out exactly.

    tree         the nodes                      build        constructors that keep operands defined
    arithmetic   operations within a lane       subgroups    operations across lanes
    emit, module a program as SPIR-V assembly   evaluate     a program's results, on the host
    generate     a random program from a seed   expressions  its random expressions
    check        a run against the host's       reduce       shrinks a program that fails
    listing      a program as readable text     script       a program as an Amber script

Programs become SPIR-V directly because glslang takes longer to start than a whole trial may, and
writes neither phis nor DontInline.
"""
