# make install, and the tarball of make dist. No installed file names PREFIX, so the tree can move.

VERSION := $(shell sed -n 's/^.define SPV2GCN_VERSION "\(.*\)"/\1/p' driver/spv2gcn.h)
DIST_NAME := spv2gcn-$(VERSION)
DIST_FILES := $(wildcard README.md) LICENSE Makefile setup.cfg .ci .clang-format .clang-tidy \
	.gitignore $(LIBRARY_FOLDERS) docs examples man packaging tests tools
install_data = install -D -m 644 $1 '$(DESTDIR)$(PREFIX)/$2'

$(BUILD)/packaging/%: packaging/%.in driver/spv2gcn.h
	@mkdir -p $(@D)
	sed 's/@VERSION@/$(VERSION)/' $< > $@

.PHONY: install dist
install: all $(addprefix $(BUILD)/packaging/,spv2gcn.pc spv2gcnConfigVersion.cmake)
	install -D -m 755 $(BUILD)/spv2gcn '$(DESTDIR)$(PREFIX)/bin/spv2gcn'
	$(call install_data,$(BUILD)/libspv2gcn.a,lib/libspv2gcn.a)
	$(call install_data,driver/spv2gcn.h,include/spv2gcn.h)
	$(call install_data,$(BUILD)/packaging/spv2gcn.pc,lib/pkgconfig/spv2gcn.pc)
	$(call install_data,packaging/spv2gcnConfig.cmake $(filter %.cmake,$^) -t,lib/cmake/spv2gcn)
	$(call install_data,packaging/spv2gcn.bash,share/bash-completion/completions/spv2gcn)
	$(call install_data,man/spv2gcn.1,share/man/man1/spv2gcn.1)
	$(call install_data,$(wildcard docs/*) -t,share/doc/spv2gcn)

dist:
	@mkdir -p $(BUILD)
	tar -czf $(BUILD)/$(DIST_NAME).tar.gz --transform 's,^,$(DIST_NAME)/,' --sort=name \
	    --owner=0 --group=0 --numeric-owner --exclude=__pycache__ --exclude=build $(DIST_FILES)
