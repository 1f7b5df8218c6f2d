# make sweep CORPUS=DIR [SEED=N]   compares a folder of modules with lavapipe; see docs/sweep.md

SEED ?= 0

.PHONY: sweep
sweep: $(if $(CORPUS),$(BUILD)/spv2gcn build/libsim.so)
	$(if $(CORPUS),,$(error name a folder of .spv files: make sweep CORPUS=DIR))
	@MAKEFLAGS= SPV2GCN=$< PYTHONPATH=tests $(PYTHON) -m sweep -j $$(nproc) --seed $(SEED) '$(CORPUS)'
