# The tests' way into isa/. Works alone too: make -f tests/isa/isa.mk build/isa-tool

BUILD ?= build
ISA_TOOL_SOURCES := tests/isa/tool.c $(wildcard isa/*.c support/*.c)
TEST_PROGRAMS += $(BUILD)/isa-tool

$(BUILD)/isa-tool: $(ISA_TOOL_SOURCES) $(wildcard isa/*.h isa/*.def support/*.h)
	@mkdir -p $(@D)
	$(CC) -std=c11 -I. -O1 -g -fsanitize=undefined -fno-sanitize-recover=all -Wall -Wextra \
	    $(WERROR) $(LDFLAGS) -o $@.tmp $(ISA_TOOL_SOURCES)
	@mv $@.tmp $@

# Every sample of every row, and every image test on every generation, where
# `make check` tries a share of them.
.PHONY: check-isa
check-isa: $(BUILD)/isa-tool build/libsim.so $(BUILD)/spv2gcn
	MAKEFLAGS= SPV2GCN=$(BUILD)/spv2gcn ISA_EXHAUSTIVE=1 $(PYTHON) -m pytest -q tests/test_isa_*.py \
	    tests/test_image_forms.py
