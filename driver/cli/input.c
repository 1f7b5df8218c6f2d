/* Input files, and all use of SPIRV-Tools. */
#include "driver/cli/input.h"

#include <errno.h>
#include <spirv-tools/libspirv.h>
#include <spirv/unified1/spirv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "driver/cli/diagnostics.h"
#include "driver/cli/mistaken.h"
#include "driver/cli/paths.h"
#include "frontend/limits.h"

/* Far beyond any shader; it stops an endless stream before memory runs out. */
enum { FIRST_BUFFER_BYTES = 64 * 1024, LARGEST_FILE_BYTES = 1 << 30 };

static void exit_for_lack_of_memory(void)
{
    allocated(NULL);
}

/* SPIRV-Tools is C++, where a failed allocation throws, and C cannot catch. This names
 * std::set_new_handler(), which is called before that library's own initializers run. */
void set_new_handler(void (*handler)(void)) __asm__("_ZSt15set_new_handlerPFvvE");

__attribute__((constructor(101))) static void prepare_spirv_tools(void)
{
    set_new_handler(exit_for_lack_of_memory);
}

/* Leaves a zero byte after the contents. Returns the error's number. */
static int read_stream(struct input *input, FILE *stream, size_t most_bytes)
{
    for (size_t capacity = FIRST_BUFFER_BYTES; input->size <= most_bytes; capacity *= 2) {
        capacity = capacity < most_bytes ? capacity : most_bytes + 1;
        input->bytes = allocated(realloc(input->bytes, capacity));
        input->size += fread(input->bytes + input->size, 1, capacity - input->size, stream);
        if (input->size < capacity) {
            input->bytes[input->size] = '\0';
            return ferror(stream) ? errno : 0;
        }
    }
    return EFBIG;
}

static int read_file(struct input *input, const char *path, size_t most_bytes)
{
    *input = (struct input){.name = strcmp(path, "-") != 0 ? path : "<stdin>"};
    FILE *stream = strcmp(path, "-") != 0 ? fopen(path, "rb") : stdin;
    int error = stream ? read_stream(input, stream, most_bytes) : errno;
    if (stream && stream != stdin)
        fclose(stream);
    return error;
}

static void cannot_read(const struct input *input, int error)
{
    diagnose(input->name, "error", "cannot read: %s", strerror(error));
}

bool input_read_bytes(struct input *input, const char *path)
{
    int error = read_file(input, path, LARGEST_FILE_BYTES);
    if (error)
        cannot_read(input, error);
    return !error;
}

void input_clean_text(struct input *input)
{
    size_t kept = 0;
    for (size_t i = strncmp(input->bytes, "\xef\xbb\xbf", 3) != 0 ? 0 : 3; i < input->size; i++)
        if (input->bytes[i] != '\r' || input->bytes[i + 1] != '\n')
            input->bytes[kept++] = input->bytes[i];
    input->bytes[kept] = '\0';
    input->size = kept;
}

bool input_is_utf16(const struct input *input)
{
    return !strncmp(input->bytes, "\xff\xfe", 2) || !strncmp(input->bytes, "\xfe\xff", 2);
}

static bool looks_like_assembly(const struct input *input)
{
    return strstr(input->bytes, "OpMemoryModel") != NULL;
}

/* Assembly states its version only in the comment that spirv-dis writes. */
static spv_target_env assembly_version(const char *text)
{
    static const spv_target_env versions[] = {
        SPV_ENV_UNIVERSAL_1_0, SPV_ENV_UNIVERSAL_1_1, SPV_ENV_UNIVERSAL_1_2, SPV_ENV_UNIVERSAL_1_3,
        SPV_ENV_UNIVERSAL_1_4, SPV_ENV_UNIVERSAL_1_5, SPV_ENV_UNIVERSAL_1_6,
    };
    static const char prefix[] = "; Version: 1.";
    const char *comment = strstr(text, prefix);
    int minor = comment ? comment[sizeof prefix - 1] - '0' : -1;
    return minor >= 0 && minor <= 6 ? versions[minor] : SPV_ENV_UNIVERSAL_1_6;
}

/* SPIRV-Tools puts the offending instruction on lines of its own. */
static const char *one_line(spv_diagnostic diagnostic)
{
    if (!diagnostic)
        return "SPIRV-Tools gives no reason";
    char *end = diagnostic->error;
    for (const char *at = diagnostic->error; *at; at++) {
        if (!strchr(" \n", *at))
            *end++ = *at;
        else if (at[1] && !strchr(" \n", at[1]))
            *end++ = ' ';
    }
    *end = '\0';
    return diagnostic->error;
}

static void report_assembly_error(const struct input *input, spv_diagnostic diagnostic)
{
    spv_position_t at = diagnostic ? diagnostic->position : (spv_position_t){0};
    char *place = format_string("%s:%zu:%zu", input->name, at.line + 1, at.column + 1);
    diagnose(place, "error", "%s", one_line(diagnostic));
    free(place);
}

/* Numeric ids are kept, so that those in later messages can be found in the text. */
static bool assemble(struct input *input)
{
    input_clean_text(input);
    spv_context context = allocated(spvContextCreate(assembly_version(input->bytes)));
    spv_binary binary = NULL;
    spv_diagnostic diagnostic = NULL;
    bool done = spvTextToBinaryWithOptions(context, input->bytes, input->size,
                                           SPV_TEXT_TO_BINARY_OPTION_PRESERVE_NUMERIC_IDS, &binary,
                                           &diagnostic) == SPV_SUCCESS;
    if (done) {
        input->size = 4 * binary->wordCount;
        input->bytes = allocated(realloc(input->bytes, input->size));
        memcpy(input->bytes, binary->code, input->size);
    } else {
        report_assembly_error(input, diagnostic);
    }
    spvBinaryDestroy(binary);
    spvDiagnosticDestroy(diagnostic);
    spvContextDestroy(context);
    return done;
}

static bool starts_with_word(const struct input *input, uint32_t word)
{
    return input->size >= sizeof word && !memcmp(input->bytes, &word, sizeof word);
}

/* The library takes either order, but the validator misreads strings in the foreign one. */
static void swap_byte_order(struct input *input)
{
    uint32_t *words = (uint32_t *)input->bytes;
    for (size_t i = 0; i < input->size / 4; i++)
        words[i] = __builtin_bswap32(words[i]);
}

static bool make_binary(struct input *input, const char *path)
{
    if (starts_with_word(input, __builtin_bswap32(SpvMagicNumber)))
        swap_byte_order(input);
    if (starts_with_word(input, SpvMagicNumber))
        return true;
    if (!looks_like_assembly(input) && report_mistaken_language(input))
        return false;
    return path_is_assembly(path) || looks_like_assembly(input) ? assemble(input) : true;
}

enum exit_status input_read(struct input *input, const char *path)
{
    size_t most_bytes = 4 * (size_t)MAX_MODULE_WORDS;
    int error = read_file(input, path, most_bytes);
    if (error == EFBIG) {
        diagnose(input->name, "error", "the module is over the limit of %zu MiB", most_bytes >> 20);
        return EXIT_UNSUPPORTED;
    }
    if (error)
        cannot_read(input, error);
    return !error && make_binary(input, path) ? EXIT_DONE : EXIT_INVALID;
}

/* Vulkan 1.3, with the optional layouts that this compiler handles. */
bool input_validate(const struct input *input)
{
    spv_context context = allocated(spvContextCreate(SPV_ENV_VULKAN_1_3));
    spv_validator_options options = allocated(spvValidatorOptionsCreate());
    spvValidatorOptionsSetScalarBlockLayout(options, true);
    spvValidatorOptionsSetWorkgroupScalarBlockLayout(options, true);
    spvValidatorOptionsSetAllowLocalSizeId(options, true);
    spv_const_binary_t binary = {(const uint32_t *)input->bytes, input->size / 4};
    spv_diagnostic diagnostic = NULL;
    bool valid = spvValidateWithOptions(context, options, &binary, &diagnostic) == SPV_SUCCESS;
    if (!valid)
        diagnose(input->name, "error", "the validator rejects it: %s", one_line(diagnostic));
    spvDiagnosticDestroy(diagnostic);
    spvValidatorOptionsDestroy(options);
    spvContextDestroy(context);
    return valid;
}
