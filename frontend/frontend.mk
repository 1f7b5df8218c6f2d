# The names of SPIR-V's enumerants, for frontend/names.c, from the headers that the compiler finds.
SPIRV_NAMES := $(BUILD)/generated/frontend/spirv_names.inc
SPIRV_ENUMERATIONS := Op|Capability|BuiltIn|ExecutionModel|ExecutionMode|StorageClass
GENERATED_HEADERS += $(SPIRV_NAMES)

$(SPIRV_NAMES): frontend/frontend.mk
	@mkdir -p $(@D)
	$(CC) $(CPPFLAGS) -E -P -x c -include spirv/unified1/spirv.h -o $@.i /dev/null
	sed -nE '/Max = 0x/d; s/^ *Spv($(SPIRV_ENUMERATIONS))([A-Z][A-Za-z0-9_]*) = .*/NAME(\1, \2)/p' \
	    $@.i > $@
