# make check-targets [PYTEST_FLAGS=...]
#   Runs the tests with gfx803, gfx1150 and gfx1200 among the usual targets. See docs/devices.md.

.PHONY: check-targets
check-targets:
	@$(MAKE) $(PARALLEL) --silent test-programs
	MAKEFLAGS= ALL_TARGETS=1 SPV2GCN=$(BUILD)/spv2gcn $(PYTHON) -m pytest -q -n "$$(nproc)" \
	    --dist loadgroup $(PYTEST_FLAGS)
