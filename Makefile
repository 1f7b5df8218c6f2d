# make                    the program and the library, in BUILD
# make library            the library alone, for cross-compiling; see docs/building-shaders.md
# make setup GOAL...      installs the missing Debian or Ubuntu packages first
# make demo               compiles the examples and shows their statistics
# make check              a build without warnings, the linters and the tests; with
#                         CORPUS=DIR and GLSLANG=PROGRAM, also those that need the corpus or a
#                         newer glslang than Debian 12's
# make check-builds       builds the tarball with clang, at -O0 and for Windows
# make sanitize           the tests again, under the sanitizers; see tools/sanitize.mk
# make fuzz, make mutants see tests/fuzz/fuzz.mk
# make golden             accepts a change in the examples' binaries
# make lint, make format
# make bench [CORPUS=DIR] measures growth, and compares with Mesa; see tests/bench/bench.mk
# make corpus CORPUS=DIR  compiles a folder of modules for each generation, and checks the encoding
# make install            honours PREFIX and DESTDIR
# make dist               the source tarball, in BUILD
# make clean

MAKEFLAGS += --no-builtin-rules --no-print-directory
.DELETE_ON_ERROR:
.DEFAULT_GOAL := all
.PHONY: all library setup demo check test-programs lint format clean
PARALLEL = $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))

ifneq ($(filter setup,$(MAKECMDGOALS)),)

# The other goals run in a second make, which reads the rules once the tools are there.
LATER_GOALS := $(filter-out setup,$(MAKECMDGOALS))
setup:
	@tools/setup
	$(if $(LATER_GOALS),@$(MAKE) $(PARALLEL) $(LATER_GOALS))
$(LATER_GOALS): setup
	@:

else

BUILD ?= build
PREFIX ?= /usr/local
# Link-time optimization is left off: it saves under 1% of the instructions that a compile runs.
CFLAGS ?= -O2 -g
# Asking the compiler finds a cross-compiler's own tools.
OBJCOPY ?= $(shell $(CC) -print-prog-name=objcopy)
ifeq ($(origin AR),default)
AR = $(shell $(CC) -print-prog-name=ar)
endif
# Debian's Python modules are visible only to Debian's interpreter.
PYTHON ?= /usr/bin/python3
# Loading shared objects, or just relocating the tables of SPIRV-Tools, takes far longer than
# compiling a shader does. The sanitizers need the loader. A packager may set CLI_LINKAGE empty.
CLI_LINKAGE ?= $(if $(findstring -fsanitize=,$(CC) $(CFLAGS) $(LDFLAGS)),,-static)
CLI_LIBS ?= -l:libSPIRV-Tools.a -l:libjansson.a

PROJECT_FLAGS = -std=c11 -I. -I$(BUILD)/generated -Wall -Wextra $(WERROR)
COMPILE = $(CC) $(PROJECT_FLAGS) $(CPPFLAGS) $(CFLAGS)
LINK_CLI = $(CXX) $(LDFLAGS) $(CLI_LINKAGE) $^ $(CLI_LIBS) -pthread -lm
sources_in = $(sort $(shell find $(wildcard $1) -name '$2'))

# A fragment may add to GENERATED_HEADERS, GENERATED_SOURCES (of the library) and TEST_PROGRAMS.
-include $(wildcard frontend/*.mk)

# SPIRV_HEADERS is a folder that has spirv/. Only that is linked in, because a cross-compiler must
# not see the host's other headers.
ifdef SPIRV_HEADERS
$(GENERATED_HEADERS): | $(BUILD)/generated/spirv
$(BUILD)/generated/spirv:
	@mkdir -p $(@D)
	ln -sfn '$(abspath $(SPIRV_HEADERS))/spirv' $@
override CPPFLAGS += -I$(BUILD)/generated
endif

CLI_SOURCES := $(call sources_in,driver/cli,*.c)
LIBRARY_FOLDERS := support ir frontend isa backend driver
LIBRARY_SOURCES := $(filter-out $(CLI_SOURCES),$(call sources_in,$(LIBRARY_FOLDERS),*.c))
CLI_OBJECTS := $(CLI_SOURCES:%.c=$(BUILD)/%.o)
LIBRARY_OBJECTS := $(LIBRARY_SOURCES:%.c=$(BUILD)/%.o) $(GENERATED_SOURCES:.c=.o)

# A folder changes when a file leaves it, and the archives must then lose that file's code.
SOURCE_FOLDERS := $(sort $(dir $(LIBRARY_SOURCES)))

all: $(BUILD)/spv2gcn library
library: $(BUILD)/libspv2gcn.a

$(BUILD)/%.o: %.c | $(GENERATED_HEADERS)
	@mkdir -p $(@D)
	$(COMPILE) -MMD -MP -c -o $@ $<

$(GENERATED_SOURCES:.c=.o): %.o: %.c | $(GENERATED_HEADERS)
	$(COMPILE) -MMD -MP -c -o $@ $<

# One object with only the public names left global, so that ours cannot clash with a caller's.
$(BUILD)/libspv2gcn.a: $(LIBRARY_OBJECTS) $(SOURCE_FOLDERS)
	$(CC) $(CFLAGS) -r -nostdlib -o $(BUILD)/libspv2gcn.o $(LIBRARY_OBJECTS)
	$(OBJCOPY) --wildcard --keep-global-symbol='spv2gcn_*' $(BUILD)/libspv2gcn.o
	$(AR) rcs $@ $(BUILD)/libspv2gcn.o

# The same code with every name visible, for tests of a single layer.
$(BUILD)/libinternal.a: $(LIBRARY_OBJECTS) $(SOURCE_FOLDERS)
	@rm -f $@
	$(AR) qcs $@ $(LIBRARY_OBJECTS)

# Renamed into place, because tests may be running the old one.
$(BUILD)/spv2gcn: $(CLI_OBJECTS) $(BUILD)/libspv2gcn.a
	$(LINK_CLI) -o $@.tmp && mv $@.tmp $@

-include $(LIBRARY_OBJECTS:.o=.d) $(CLI_OBJECTS:.o=.d)
-include $(wildcard tests/*/*.mk)
include packaging/install.mk tools/builds.mk tools/lint.mk tools/sanitize.mk

DEMO_TARGETS ?= gfx900 gfx1030 gfx1100
DEMO_SOURCES := $(wildcard $(addprefix examples/*.,comp vert frag))
DEMO_MODULES := $(DEMO_SOURCES:examples/%=$(BUILD)/demo/%.spv)
# examples/NAME.json is the pipeline's state for NAME.vert and NAME.frag.
DEMO_PIPELINES := $(basename $(notdir $(wildcard examples/*.json)))
modules_of = $(filter $(BUILD)/demo/$1.%,$(DEMO_MODULES))
DEMO_STATELESS := $(filter-out $(foreach name,$(DEMO_PIPELINES),$(call modules_of,$(name))),\
	$(DEMO_MODULES))

$(BUILD)/demo/%.spv: examples/%
	@mkdir -p $(@D)
	glslangValidator --quiet --target-env vulkan1.2 -o $@ $<

demo: $(BUILD)/spv2gcn $(DEMO_MODULES)
	@for target in $(DEMO_TARGETS); do \
	    compile="$< -t $$target --stats --out-dir $(BUILD)/demo/$$target"; \
	    echo; $$compile $(DEMO_STATELESS) || exit; \
	    $(foreach name,$(DEMO_PIPELINES),\
	        $$compile --pipeline examples/$(name).json $(call modules_of,$(name)) || exit;) \
	done
	@echo; echo "The code objects are in $(BUILD)/demo/."

test-programs: all build/libsim.so $(TEST_PROGRAMS)

# Everything is rebuilt, or a warning in a file that `make` has already compiled would go unseen.
check:
	@$(MAKE) $(PARALLEL) --silent --always-make WERROR=-Werror test-programs
	@$(MAKE) $(PARALLEL) --silent lint
	MAKEFLAGS= SPV2GCN=$(BUILD)/spv2gcn TEST_PROGRAMS_DIR=$(BUILD) $(PYTHON) -m pytest -q -n 2 \
	    --dist loadgroup $(PYTEST_FLAGS)

clean:
	rm -rf $(BUILD)

endif
