# make bench-growth [TARGET=gfx1030] [SHAPES="loops switch"] [PASSES=1]
#   shows how time and memory grow with generated shaders; see docs/growth.md.
# make check-growth
#   runs those shaders in the simulator at full size.

TEST_PROGRAMS += $(BUILD)/measure-growth

$(BUILD)/measure-growth: $(BUILD)/tests/growth/measure_growth.o $(BUILD)/tests/bench/measure.o \
		$(BUILD)/libspv2gcn.a
	$(CC) $(LDFLAGS) -o $@ $^ -lm

.PHONY: bench-growth check-growth
bench-growth: $(BUILD)/measure-growth
	@PYTHONPATH=tests $(PYTHON) -m growth --build '$(BUILD)' --target '$(TARGET)' \
	    $(if $(filter 1,$(PASSES)),--passes) $(SHAPES)

check-growth: $(BUILD)/spv2gcn build/libsim.so
	MAKEFLAGS= SPV2GCN=$< FULL_SIZE=1 $(PYTHON) -m pytest -q -n 2 tests/test_growth.py

-include $(BUILD)/tests/growth/measure_growth.d
