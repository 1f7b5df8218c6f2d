# make fuzz [FUZZ_SECONDS=1800]   libFuzzer on the reader; a sixth of that on each of the others
# make fuzz-reader, make fuzz-ir, make fuzz-pipeline
# make mutants [MUTANTS=20000]    of the damaged modules that spirv-val rejects, how many we do
# make limits                     the time and memory of modules at and past the limits
#
# What a fuzzer learns stays in FUZZ_CORPUS, and what it finds goes to BUILD/fuzz/found.

FUZZ_CC ?= clang-22
FUZZ_SECONDS ?= 1800
FUZZ_CORPUS ?= $(BUILD)/fuzz/corpus
MUTANTS ?= 20000
FUZZ_CFLAGS := -O1 -g1 -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all
FUZZ_SEEDS := $(BUILD)/fuzz/seeds
FUZZERS := reader ir pipeline

.PHONY: fuzz fuzzers mutants limits $(FUZZERS:%=fuzz-%)
fuzz: $(FUZZERS:%=fuzz-%)

fuzzers:
	@$(MAKE) $(PARALLEL) BUILD=$(BUILD)/fuzz CC=$(FUZZ_CC) CFLAGS='$(FUZZ_CFLAGS)' \
	    $(FUZZERS:%=$(BUILD)/fuzz/%-fuzzer)

$(FUZZ_SEEDS): tests/fuzz/seeds.py $(wildcard build/shader-cache)
	@rm -rf $@
	PYTHONPATH=tests $(PYTHON) -m fuzz.seeds $@
	@touch $@

fuzz-reader: FUZZ_FLAGS = -max_total_time=$(FUZZ_SECONDS) -max_len=16384
fuzz-ir fuzz-pipeline: FUZZ_FLAGS = -max_total_time=$$(($(FUZZ_SECONDS) / 6 + 1)) -max_len=4096
$(FUZZERS:%=fuzz-%): fuzz-%: fuzzers $(FUZZ_SEEDS)
	@mkdir -p $(FUZZ_CORPUS)/$* $(BUILD)/fuzz/found
	FUZZ_MODULES=$(FUZZ_SEEDS)/stages $(BUILD)/fuzz/$*-fuzzer $(FUZZ_FLAGS) -timeout=30 \
	    -entropic_scale_per_exec_time=1 \
	    -artifact_prefix=$(BUILD)/fuzz/found/$*- $(FUZZ_CORPUS)/$* $(FUZZ_SEEDS)/$*

fuzz_objects = $(patsubst %,$(BUILD)/tests/fuzz/%.o,$1)
LINK_FUZZER = $(CC) $(CFLAGS) -fsanitize=fuzzer -o $@ $^

$(BUILD)/reader-fuzzer: $(call fuzz_objects,reader mutate trial) $(BUILD)/libinternal.a
	$(LINK_FUZZER) -lm

$(BUILD)/ir-fuzzer: $(call fuzz_objects,ir text) $(BUILD)/libinternal.a
	$(LINK_FUZZER) -lm

# The command exits at a fault in the file, so the fuzzer catches exit().
$(BUILD)/pipeline-fuzzer: $(call fuzz_objects,pipeline text trial) \
		$(filter-out %/main.o,$(CLI_OBJECTS)) $(BUILD)/libinternal.a
	$(LINK_FUZZER) -Wl,--wrap=exit -l:libSPIRV-Tools.a -ljansson -lstdc++ -lm

TEST_PROGRAMS += $(BUILD)/mutants
$(BUILD)/mutants: $(call fuzz_objects,mutants mutate trial) $(BUILD)/libinternal.a
	$(CXX) $(LDFLAGS) -o $@ $^ -l:libSPIRV-Tools.a -lm

mutants: $(BUILD)/mutants $(FUZZ_SEEDS)
	cd $(BUILD)/fuzz && ../mutants compare $(MUTANTS) seeds/reader/* > verdicts
	PYTHONPATH=tests $(PYTHON) -m fuzz.report $(BUILD)/fuzz/verdicts

limits: $(BUILD)/spv2gcn
	SPV2GCN=$< PYTHONPATH=tests $(PYTHON) -m fuzz.limits

-include $(wildcard $(BUILD)/tests/fuzz/*.d)
