# make bench-growth [TARGET=gfx1030] [SHAPES="loops switch"] [PASSES=1]
#   shows how time and memory grow with generated shaders; see docs/growth.md.

TEST_PROGRAMS += $(BUILD)/measure-growth

$(BUILD)/measure-growth: $(BUILD)/tests/growth/measure_growth.o $(BUILD)/tests/bench/measure.o \
		$(BUILD)/libspv2gcn.a
	$(CC) $(LDFLAGS) -o $@ $^ -lm

.PHONY: bench-growth
bench-growth: $(BUILD)/measure-growth
	@PYTHONPATH=tests $(PYTHON) -m growth --build '$(BUILD)' --target '$(TARGET)' \
	    $(if $(filter 1,$(PASSES)),--passes) $(SHAPES)

-include $(BUILD)/tests/growth/measure_growth.d
