# The program that test_backend_verifier.py runs.

TEST_PROGRAMS += $(BUILD)/mir-damage

$(BUILD)/mir-damage: $(BUILD)/tests/backend/damage.o $(BUILD)/libinternal.a
	$(CC) $(LDFLAGS) -o $@ $^ -lm

-include $(BUILD)/tests/backend/damage.d
