# The program that test_ir_*.py run.

IR_TOOL_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(wildcard tests/ir/*.c))
IR_CORE_OBJECTS := $(filter $(addprefix $(BUILD)/,support/% ir/ops.o ir/effects.o ir/function.o \
	ir/dominators.o ir/image.o ir/positions.o ir/builder/% ir/text/% \
	ir/verify/%),$(LIBRARY_OBJECTS))
TEST_PROGRAMS += $(BUILD)/ir-tool

$(BUILD)/ir-tool: $(IR_TOOL_OBJECTS) $(IR_CORE_OBJECTS)
	$(CC) $(LDFLAGS) -o $@ $^ -lm

-include $(IR_TOOL_OBJECTS:.o=.d)
