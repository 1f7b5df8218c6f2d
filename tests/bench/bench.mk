# make bench CORPUS=DIR [TARGET=gfx1030] [WAVE=64] [LLVM=0] [PASSES=1]
#   LLVM=0 leaves out RADV's slow LLVM back end; PASSES=1 shows spv2gcn's time by pass instead.
# make bench-features [CORPUS=DIR] [TARGET=gfx1030] [WAVE=64]
#   shows what scheduling, clauses and LDS DMA each buy.
# make corpus CORPUS=DIR
#   checks that every module compiles for each generation, and that LLVM's assembler agrees.
# tests/bench/make-corpus builds the corpus of the published figures.

TARGET = gfx1030
WAVE = 64
BENCH_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(wildcard tests/bench/*.c))
BENCH_PROGRAMS := $(BUILD)/time-spv2gcn $(BUILD)/time-radv
TEST_PROGRAMS += $(BENCH_PROGRAMS)

$(BUILD)/time-spv2gcn: $(addprefix $(BUILD)/tests/bench/,time_spv2gcn.o measure.o) \
		$(BUILD)/libspv2gcn.a
	$(CC) $(LDFLAGS) -o $@ $^ -lm

$(BUILD)/time-radv: $(addprefix $(BUILD)/tests/bench/,time_radv.o measure.o pipeline.o reflect.o)
	$(CC) $(LDFLAGS) -o $@ $^ -lvulkan

.PHONY: bench bench-features corpus
bench: $(if $(CORPUS),$(BENCH_PROGRAMS))
	$(if $(CORPUS),,$(error name a folder of .spv files: make bench CORPUS=DIR))
	@PYTHONPATH=tests $(PYTHON) -m bench --build '$(BUILD)' --target '$(TARGET)' --wave '$(WAVE)' \
	    $(if $(filter 0,$(LLVM)),--no-llvm) $(if $(filter 1,$(PASSES)),--passes) '$(CORPUS)'

bench-features: $(BUILD)/spv2gcn
	@MAKEFLAGS= PYTHONPATH=tests $(PYTHON) -m bench.features '$<' --target '$(TARGET)' \
	    --wave '$(WAVE)' $(if $(CORPUS),--corpus '$(CORPUS)')

corpus: $(if $(CORPUS),$(BUILD)/spv2gcn)
	$(if $(CORPUS),,$(error name a folder of .spv files: make corpus CORPUS=DIR))
	@PYTHONPATH=tests $(PYTHON) -m bench.corpus '$<' '$(CORPUS)'

-include $(BENCH_OBJECTS:.o=.d)
