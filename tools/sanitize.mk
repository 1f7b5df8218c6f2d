# make sanitize [PYTEST_FLAGS=...]   both of these:
# make sanitize-memory    the tests, with our C under AddressSanitizer and UndefinedBehaviorSanitizer
# make sanitize-threads   those of -j and of the library's threads, under ThreadSanitizer

CLANGXX ?= $(subst clang,clang++,$(CLANG))

sanitize-memory: SANITIZERS := address,undefined
sanitize-memory: SANITIZED_PROGRAMS := spv2gcn $(notdir \
	$(filter-out %.so $(BENCH_PROGRAMS),$(TEST_PROGRAMS)))
sanitize-memory: SANITIZED_TESTS = $(NOT_OUR_C) $(NEED_THE_PLAIN_BUILD)
sanitize-threads: SANITIZERS := thread
sanitize-threads: SANITIZED_PROGRAMS := spv2gcn library-client
sanitize-threads: SANITIZED_TESTS = tests/test_cli_batches.py \
	'tests/test_library.py::test_client[threads]' $(NEED_THE_PLAIN_BUILD)

# These test the simulator, the other tools or the tests themselves.
NOT_OUR_C := -k 'not lavapipe' --ignore-glob='tests/test_sim_*' \
	--ignore-glob='tests/test_calibration*' --ignore=tests/test_glsl_library.py
# These install or time the compiler, measure its memory, replace malloc under the C++ library, or
# load the library into Python.
NEED_THE_PLAIN_BUILD := --ignore=tests/test_install.py --ignore=tests/test_bench.py \
	--ignore=tests/test_library_descriptors.py \
	--deselect=tests/test_cli_batches.py::test_memory_grows_only_by_the_file_names \
	--deselect=tests/test_out_of_memory.py::test_so_does_spirv_tools

SANITIZED = $(BUILD)/$@
REPORTS = $(abspath $(SANITIZED))/reports

.PHONY: sanitize sanitize-memory sanitize-threads
sanitize:
	@$(MAKE) sanitize-memory
	@$(MAKE) sanitize-threads

# A report fails the run even if it came from a process that a test expected to fail.
sanitize-memory sanitize-threads:
	@$(MAKE) $(PARALLEL) --silent build/libsim.so build/libglsl.so
	@$(MAKE) $(PARALLEL) --silent BUILD=$(SANITIZED) CC=$(CLANG) CXX=$(CLANGXX) \
	    CFLAGS='-O1 -g1 -fsanitize=$(SANITIZERS) -fno-sanitize-recover=all' \
	    LDFLAGS=-fsanitize=$(SANITIZERS) $(addprefix $(SANITIZED)/,$(SANITIZED_PROGRAMS))
	@rm -rf $(REPORTS) && mkdir $(REPORTS)
	@options=log_path=$(REPORTS)/report:exitcode=99:print_stacktrace=1; \
	export ASAN_OPTIONS=$$options UBSAN_OPTIONS=$$options TSAN_OPTIONS=$$options; \
	MAKEFLAGS= SPV2GCN=$(SANITIZED)/spv2gcn TEST_PROGRAMS_DIR=$(SANITIZED) $(PYTHON) -m pytest -q \
	    -n 2 --dist loadgroup $(SANITIZED_TESTS) $(PYTEST_FLAGS); \
	status=$$?; \
	for report in $(REPORTS)/*; do \
	    [ ! -e "$$report" ] || { status=1; echo "$$report:"; head -n 20 "$$report"; }; \
	done; \
	exit $$status
