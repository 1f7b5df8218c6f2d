# The ISA simulator. Works alone too: make -f tests/sim/sim.mk build/libsim.so

SIM_SOURCES := $(wildcard tests/sim/*.c)
SIM_OBJECTS := $(SIM_SOURCES:tests/sim/%.c=build/sim/%.o)
# The host's floating-point unit does the rounding, so the compiler must neither assume a rounding
# mode nor fuse operations.
SIM_CFLAGS := -std=c11 -O2 -ftree-vectorize -g -fPIC -fvisibility=hidden -frounding-math -ffp-contract=off \
	-fno-math-errno -Wall -Wextra $(WERROR)

build/libsim.so: $(SIM_OBJECTS)
	$(CC) -shared -o $@.tmp $^ -lm && mv $@.tmp $@

build/sim/%.o: tests/sim/%.c tests/sim/sim.mk
	@mkdir -p $(@D)
	$(CC) $(SIM_CFLAGS) -MMD -MP -c -o $@ $<

-include $(SIM_OBJECTS:.o=.d)
