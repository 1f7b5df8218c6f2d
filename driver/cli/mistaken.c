/* Tells GLSL, HLSL and DXIL by their file names and by words that only they have. */
#include "driver/cli/mistaken.h"

#include <string.h>

#include "driver/cli/diagnostics.h"
#include "driver/cli/paths.h"

#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})

static bool has_any(const struct input *input, const char *const *words)
{
    while (*words && !strstr(input->bytes, *words))
        words++;
    return *words != NULL;
}

static bool is_named(const struct input *input, const char *const *extensions)
{
    while (*extensions && !path_ends_with(input->name, *extensions))
        extensions++;
    return *extensions != NULL;
}

static bool is_dxil(const struct input *input)
{
    return !strncmp(input->bytes, "DXBC", 4) || !strncmp(input->bytes, "BC\xc0\xde", 4);
}

static bool is_hlsl(const struct input *input)
{
    return is_named(input, LIST(".hlsl", ".fx")) ||
           (!has_any(input, LIST("#version")) &&
            has_any(input, LIST("numthreads", "SV_", "cbuffer", "StructuredBuffer", "float4")));
}

static bool names_its_stage(const struct input *input)
{
    return is_named(input, LIST(".comp", ".vert", ".frag"));
}

static bool is_glsl(const struct input *input)
{
    return names_its_stage(input) || is_named(input, LIST(".glsl")) ||
           has_any(input, LIST("#version"));
}

static void report_glsl(const struct input *input)
{
    const char *stage = has_any(input, LIST("local_size_"))   ? " -S comp"
                        : has_any(input, LIST("gl_Position")) ? " -S vert"
                                                              : " -S frag";
    diagnose(input->name, "error",
             "not a SPIR-V module but GLSL; compile it first: "
             "glslangValidator --target-env vulkan1.2%s %s -o shader.spv",
             names_its_stage(input) ? "" : stage, input->name);
}

static void report_hlsl(const struct input *input)
{
    const char *profile = has_any(input, LIST("numthreads"))               ? "cs"
                          : has_any(input, LIST("SV_Target", "SV_TARGET")) ? "ps"
                                                                           : "vs";
    diagnose(input->name, "error",
             "not a SPIR-V module but HLSL; compile it first: "
             "dxc -spirv -T %s_6_0 -E main %s -Fo shader.spv",
             profile, input->name);
}

bool report_mistaken_language(const struct input *input)
{
    if (is_dxil(input))
        diagnose(input->name, "error", "%s",
                 "not a SPIR-V module but Direct3D's DXIL or DXBC; compile its source again: "
                 "dxc -spirv -T PROFILE -E main SOURCE.hlsl -Fo shader.spv");
    else if (input_is_utf16(input))
        diagnose(input->name, "error", "not a SPIR-V module but UTF-16 text; save it as UTF-8");
    else if (is_hlsl(input))
        report_hlsl(input);
    else if (is_glsl(input))
        report_glsl(input);
    else
        return false;
    return true;
}
