# The tests' bridge to lavapipe. Works alone too: make -f tests/devices/devices.mk

build/liblavapipe.so: tests/devices/lavapipe.c
	@mkdir -p $(@D)
	$(CC) -std=c11 -O2 -g -fPIC -shared -Wall -Wextra $(WERROR) -o $@.tmp $< -lvulkan
	@mv $@.tmp $@
