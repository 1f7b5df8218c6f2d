# The formatter and the linters. Their settings are in .clang-format, .clang-tidy and setup.cfg.

CLANG_FORMAT ?= clang-format-22
CLANG_TIDY ?= clang-tidy-22

CODE_FOLDERS := $(LIBRARY_FOLDERS) tests tools examples
C_FILES = $(call sources_in,$(CODE_FOLDERS),*.c)
H_FILES = $(call sources_in,$(CODE_FOLDERS),*.h)
PYTHON_FILES = $(call sources_in,$(CODE_FOLDERS),*.py)
# The tools and harnesses have types. Test cases, such as the calibration tables, need none.
TYPED_PYTHON_FILES = $(foreach file,$(filter-out tests/calibration/%,$(PYTHON_FILES)),\
	$(if $(filter test_%.py conftest.py,$(notdir $(file))),,$(file)))
TIDY_STAMPS := $(C_FILES:%=$(BUILD)/tidy/%.ok)

.PHONY: lint-format lint-flake8 lint-mypy lint-tidy
lint: lint-format lint-flake8 lint-mypy lint-tidy

lint-format:
	$(CLANG_FORMAT) --dry-run -Werror $(C_FILES) $(H_FILES)

lint-flake8:
	$(PYTHON) -m flake8 $(PYTHON_FILES)

lint-mypy:
	$(PYTHON) -m mypy --cache-dir $(BUILD)/mypy $(TYPED_PYTHON_FILES)

lint-tidy: $(TIDY_STAMPS)

$(TIDY_STAMPS): $(BUILD)/tidy/%.ok: % .clang-tidy $(H_FILES) | $(GENERATED_HEADERS)
	@mkdir -p $(@D)
	$(CLANG_TIDY) --quiet $< -- $(PROJECT_FLAGS) $(EXAMPLE_FLAGS)
	@touch $@

# The example programs include the public header, and the headers that spv2gcn writes for them.
EXAMPLE_STAMPS := $(filter $(BUILD)/tidy/examples/%,$(TIDY_STAMPS))
$(EXAMPLE_STAMPS): private EXAMPLE_FLAGS = -Idriver -I$(BUILD)/example-headers
$(EXAMPLE_STAMPS): | example-headers

.PHONY: example-headers
example-headers: $(BUILD)/spv2gcn
	@for project in make cmake; do \
	    $(MAKE) --silent -C examples/$$project -f ../make/Makefile SPV2GCN=$(abspath $<) \
	        BUILD=$(abspath $(BUILD))/example-headers headers || exit; \
	done

format:
	$(CLANG_FORMAT) -i $(C_FILES) $(H_FILES)
