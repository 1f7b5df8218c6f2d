# Embeds GLSL shaders in a program, compiled for two GPUs. It needs spv2gcn and glslangValidator.
#
#   make           builds build/game
#   make golden    stores the shaders' binaries in golden/, to be kept under version control
#   make check     fails, and says where, if any has changed since

GPUS := gfx1030 gfx1100
BUILD := build
SPV2GCN := spv2gcn
# A shader that grows beyond these fails the build.
BUDGET := --min-waves 8 --no-spill

SHADERS := $(notdir $(wildcard shaders/*.comp shaders/*.vert shaders/*.frag))
MODULES := $(SHADERS:%=$(BUILD)/%.spv)
HEADERS := $(foreach gpu,$(GPUS),$(SHADERS:%=$(BUILD)/$(gpu)/%.h))
GOLDEN := $(foreach gpu,$(GPUS),$(SHADERS:%=golden/$(gpu)/%.elf))

# These rules' stems are GPU/SHADER. shaders/NAME.json is the state for NAME.vert and NAME.frag.
pipeline = $(wildcard shaders/$(basename $(*F)).json)
compile = $(SPV2GCN) -t $(*D) $(BUDGET) $(addprefix --pipeline ,$(pipeline)) $<

.SECONDEXPANSION:
.PHONY: headers golden check clean $(GOLDEN) $(GOLDEN:golden/%=check/%)

$(BUILD)/game: main.c $(HEADERS)
	$(CC) $(CFLAGS) -I$(BUILD) -o $@ $<

headers: $(HEADERS)
golden: $(GOLDEN)
check: $(GOLDEN:golden/%=check/%)

$(MODULES): $(BUILD)/%.spv: shaders/%
	@mkdir -p $(@D)
	glslangValidator --quiet --target-env vulkan1.2 --depfile $@.d -o $@ $<

$(HEADERS): $(BUILD)/%.h: $(BUILD)/$$(*F).spv
	@mkdir -p $(@D)
	$(compile) --emit c --name $(subst .,_,$(*F))_$(*D) -MD -o $@

$(GOLDEN): golden/%.elf: $(BUILD)/$$(*F).spv
	$(compile) --out-dir $(@D)

$(GOLDEN:golden/%=check/%): check/%.elf: $(BUILD)/$$(*F).spv
	$(compile) --check golden/$*.elf

clean:
	rm -rf $(BUILD)

-include $(MODULES:=.d) $(HEADERS:.h=.d)
