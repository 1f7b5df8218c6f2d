/* glslang as a shared object for shaders.py. Its command spends a fifth of a second declaring
 * GLSL's built-ins, which its library does once in a process. */
#include <glslang/Include/glslang_c_interface.h>
#include <glslang/Public/resource_limits_c.h>

typedef void (*receiver)(const unsigned *words, size_t word_count);

static void generate(glslang_shader_t *shader, const glslang_input_t *input, receiver receive)
{
    glslang_program_t *program = glslang_program_create();
    glslang_program_add_shader(program, shader);
    if (glslang_program_link(program, (int)input->messages) && glslang_program_map_io(program)) {
        glslang_spv_options_t options = {.disable_optimizer = true};
        glslang_program_SPIRV_generate_with_options(program, input->stage, &options);
        receive(glslang_program_SPIRV_get_ptr(program), glslang_program_SPIRV_get_size(program));
    }
    glslang_program_delete(program);
}

/* Does what `glslangValidator -V` does for SPIR-V 1.`minor`. On an error, nothing is received. */
void compile_glsl(const char *source, glslang_stage_t stage, int minor, receiver receive)
{
    const glslang_input_t input = {
        .language = GLSLANG_SOURCE_GLSL,
        .stage = stage,
        .client = GLSLANG_CLIENT_VULKAN,
        .client_version = GLSLANG_TARGET_VULKAN_1_0,
        .target_language = GLSLANG_TARGET_SPV,
        .target_language_version = GLSLANG_TARGET_SPV_1_0 + (minor << 8),
        .code = source,
        .default_version = 100,
        .default_profile = GLSLANG_NO_PROFILE,
        .messages = GLSLANG_MSG_SPV_RULES_BIT | GLSLANG_MSG_VULKAN_RULES_BIT,
        .resource = glslang_default_resource(),
    };
    glslang_shader_t *shader = glslang_shader_create(&input);
    if (glslang_shader_preprocess(shader, &input) && glslang_shader_parse(shader, &input))
        generate(shader, &input, receive);
    glslang_shader_delete(shader);
}

void start_glslang(void)
{
    glslang_initialize_process();
}
