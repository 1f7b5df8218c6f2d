# The programs that test_library.py and test_out_of_memory.py run.

TEST_PROGRAMS += $(addprefix $(BUILD)/,library-client exhaust-library starved-spv2gcn)

$(BUILD)/library-client: tests/library/client.c driver/spv2gcn.h $(BUILD)/libspv2gcn.a
	$(COMPILE) $(LDFLAGS) -pthread -Wl,--wrap=malloc -o $@ $< $(BUILD)/libspv2gcn.a -lm

$(BUILD)/exhaust-library: support/arena.c $(BUILD)/tests/library/exhaust.o \
		$(BUILD)/tests/bench/measure.o $(BUILD)/libinternal.a
	$(COMPILE) $(LDFLAGS) -DSMALLEST_PAGE_BYTES=1 -Wl,--wrap=malloc,--wrap=free,--wrap=arena_reset \
	    -o $@ $^ -lm

$(BUILD)/starved-spv2gcn: $(BUILD)/tests/library/starve.o $(CLI_OBJECTS) $(BUILD)/libspv2gcn.a
	$(LINK_CLI) -Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc -o $@

-include $(addprefix $(BUILD)/tests/library/,exhaust.d starve.d)
