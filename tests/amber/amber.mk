# The library through which shaders.py compiles GLSL. Its symbols are hidden from lavapipe's.

TEST_PROGRAMS += build/libglsl.so

build/libglsl.so: tests/amber/glsl.c
	@mkdir -p $(@D)
	$(CC) -std=c11 -O1 -Wall -Wextra $(WERROR) -fPIC -shared -Wl,--exclude-libs,ALL -o $@.tmp $< \
	    -lglslang-default-resource-limits $$(pkg-config --static --libs spirv glslang) -lstdc++ -lm
	@mv $@.tmp $@
