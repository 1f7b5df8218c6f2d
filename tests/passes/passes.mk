# The program through which test_passes.py runs single passes.

TEST_PROGRAMS += $(BUILD)/run-passes
RUN_PASSES_OBJECTS := $(filter $(BUILD)/support/% $(BUILD)/ir/%,$(LIBRARY_OBJECTS))

$(BUILD)/run-passes: tests/passes/run_passes.c $(RUN_PASSES_OBJECTS)
	$(COMPILE) $(LDFLAGS) -o $@.tmp $^ -lm && mv $@.tmp $@
