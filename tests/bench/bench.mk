# make bench [CORPUS=DIR] [TARGET='gfx900 gfx1030 gfx1100 gfx1200'] [WAVE=64] [LLVM=1] [PASSES=1]
#   runs bench-growth, and with CORPUS also bench-aco.
# make bench-aco CORPUS=DIR ...
#   compares with Mesa's ACO; see docs/performance.md. LLVM=1 also times RADV's slow LLVM back end;
#   PASSES=1 shows spv2gcn's time by pass instead.
# make bench-cycles [CORPUS=DIR] [TARGET='...'] [EVERY=1]
#   gives the simulator's cycles for the examples, and for every Nth module beside those of ACO's code.
# make bench-features [CORPUS=DIR] [TARGET=gfx1030] [WAVE=64]
#   shows what scheduling, clauses and LDS DMA each buy.
# make corpus CORPUS=DIR
#   checks that every module compiles for each generation, and that LLVM's assembler agrees.
# tests/bench/make-corpus builds the corpus of the published figures.

TARGET = gfx1030
WAVE = 64
EVERY = 1
GIVEN_TARGETS = $(if $(filter file,$(origin TARGET)),,$(TARGET))
BENCH_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(wildcard tests/bench/*.c))
BENCH_PROGRAMS := $(addprefix $(BUILD)/,time-spv2gcn time-radv time-processes empty-program)
TEST_PROGRAMS += $(BENCH_PROGRAMS)

$(BUILD)/time-spv2gcn: $(addprefix $(BUILD)/tests/bench/,time_spv2gcn.o measure.o) \
		$(BUILD)/libspv2gcn.a
	$(CC) $(LDFLAGS) -o $@ $^ -lm

$(BUILD)/time-radv: $(addprefix $(BUILD)/tests/bench/,time_radv.o measure.o pipeline.o reflect.o)
	$(CC) $(LDFLAGS) -o $@ $^ -lvulkan

$(BUILD)/time-processes: $(addprefix $(BUILD)/tests/bench/,time_processes.o measure.o)
	$(CC) $(LDFLAGS) -o $@ $^

$(BUILD)/empty-program: $(BUILD)/tests/bench/empty.o
	$(CC) $(LDFLAGS) -o $@ $^

.PHONY: bench bench-aco bench-cycles bench-features corpus
# One after the other, even under -j, because each needs a quiet machine.
bench:
	$(if $(CORPUS),@$(MAKE) bench-aco && echo)
	@$(MAKE) bench-growth TARGET=$(firstword $(TARGET))

bench-aco: $(if $(CORPUS),$(BENCH_PROGRAMS) $(BUILD)/spv2gcn)
	$(if $(CORPUS),,$(error name a folder of .spv files: make bench-aco CORPUS=DIR))
	@PYTHONPATH=tests $(PYTHON) -m bench --build '$(BUILD)' --wave '$(WAVE)' \
	    $(if $(GIVEN_TARGETS),--targets '$(GIVEN_TARGETS)') $(if $(filter 1,$(LLVM)),--llvm) \
	    $(if $(filter 1,$(PASSES)),--passes) '$(CORPUS)'

bench-cycles: $(BUILD)/spv2gcn build/libsim.so
	@MAKEFLAGS= SPV2GCN=$< PYTHONPATH=tests $(PYTHON) -m bench.cycles -j "$$(nproc)" \
	    --every '$(EVERY)' $(if $(GIVEN_TARGETS),--targets '$(GIVEN_TARGETS)') \
	    $(if $(CORPUS),'$(CORPUS)')

bench-features: $(BUILD)/spv2gcn
	@MAKEFLAGS= PYTHONPATH=tests $(PYTHON) -m bench.features '$<' --target '$(TARGET)' \
	    --wave '$(WAVE)' $(if $(CORPUS),--corpus '$(CORPUS)')

corpus: $(if $(CORPUS),$(BUILD)/spv2gcn)
	$(if $(CORPUS),,$(error name a folder of .spv files: make corpus CORPUS=DIR))
	@PYTHONPATH=tests $(PYTHON) -m bench.corpus '$<' '$(CORPUS)'

-include $(BENCH_OBJECTS:.o=.d)
