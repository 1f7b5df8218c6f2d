"""Compares spv2gcn with Mesa's ACO and LLVM back ends. bench.mk says how to run it."""
