# make check-random [COUNT=N] [SEED=N]   the long run of random programs

COUNT ?= 10000
SEED ?= 0

.PHONY: check-random
check-random: $(BUILD)/spv2gcn build/libsim.so
	MAKEFLAGS= SPV2GCN=$< $(PYTHON) tests/run_random.py -j $$(nproc) --seed $(SEED) -n $(COUNT)
