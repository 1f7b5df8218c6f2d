# The application that test_library.py runs.

TEST_PROGRAMS += $(BUILD)/library-client

$(BUILD)/library-client: tests/library/client.c driver/spv2gcn.h $(BUILD)/libspv2gcn.a
	$(COMPILE) $(LDFLAGS) -pthread -Wl,--wrap=malloc -o $@ $< $(BUILD)/libspv2gcn.a -lm
