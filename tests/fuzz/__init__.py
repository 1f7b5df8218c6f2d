"""Damaged and hostile input: the fuzzers' seeds, the mutants' report, and modules at the limits."""
