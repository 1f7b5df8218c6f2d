# make check-builds   unpacks the tarball of `make dist`, and builds it in other ways than `make
#                     check` does. Each build must be free of warnings and give the golden binaries.
#                     The Windows library is linked into a program, but that is not run.

CLANG ?= clang-22
MINGW_CC ?= x86_64-w64-mingw32-gcc
BUILDS := $(abspath $(BUILD))/builds
NATIVE_BUILDS := gcc-O0 clang-O0 clang-O2
MAKE_UNPACKED = $(MAKE) --silent -C $(BUILDS)/$(DIST_NAME) WERROR=-Werror BUILD=$*

.PHONY: check-builds unpack
check-builds:
	@$(MAKE) $(PARALLEL) $(addprefix check-build-,$(NATIVE_BUILDS) mingw)

unpack: dist
	rm -rf $(BUILDS) && mkdir $(BUILDS)
	tar -xzf $(BUILD)/$(DIST_NAME).tar.gz -C $(BUILDS)

$(addprefix check-build-,$(NATIVE_BUILDS)): check-build-%: unpack
	+$(MAKE_UNPACKED) CC=$(if $(filter clang-%,$*),$(CLANG),gcc) \
	    CFLAGS=-$(lastword $(subst -, ,$*)) PREFIX=$(BUILDS)/$* install
	MAKEFLAGS= SPV2GCN=$(BUILDS)/$*/bin/spv2gcn $(PYTHON) -m pytest -q tests/test_golden.py

check-build-mingw: check-build-%: unpack
	+$(MAKE_UNPACKED) CC=$(MINGW_CC) CFLAGS=-O0 SPIRV_HEADERS=/usr/include library
	$(MINGW_CC) -Idriver -Wall -Wextra -Werror -o $(BUILDS)/compile.exe examples/library/compile.c \
	    $(BUILDS)/$(DIST_NAME)/$*/libspv2gcn.a
