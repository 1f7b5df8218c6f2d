/* libFuzzer's harness for a pipeline's state: from JSON through to a compilation of each stage.
 * FUZZ_MODULES names the folder that has those, as 0, 1 and 2. */
#define _POSIX_C_SOURCE 200809L
#include <setjmp.h>
#include <stdlib.h>
#include <unistd.h>

#include "driver/cli/diagnostics.h"
#include "driver/cli/pipeline_file.h"
#include "tests/fuzz/fuzz.h"

enum { STAGE_COUNT = 3 };

static struct spv2gcn_compiler *compiler;
static struct module modules[STAGE_COUNT];
static struct pipeline_file file;
static FILE *state;
static char *state_path;
static jmp_buf refused;
static bool reading;

_Noreturn void __real_exit(int status);

_Noreturn void __wrap_exit(int status)
{
    if (!reading)
        __real_exit(status);
    if (status != EXIT_USAGE)
        abort();
    longjmp(refused, 1);
}

static void prepare(void)
{
    compiler = spv2gcn_create();
    for (unsigned i = 0; i < STAGE_COUNT; i++) {
        char *path = format_string("%s/%u", getenv("FUZZ_MODULES"), i);
        modules[i] = read_module(path);
        free(path);
    }
    state = allocated(tmpfile());
    state_path = format_string("/dev/fd/%d", fileno(state));
    diagnostics_divert(fopen("/dev/null", "w"));
}

static void compile_stages(uint32_t choice)
{
    struct spv2gcn_options options = chosen_options(choice);
    pipeline_file_read(&file, state_path, &options);
    reading = false;
    for (const struct module *module = modules; module < modules + STAGE_COUNT; module++) {
        const struct spv2gcn_result *result =
            spv2gcn_compile(compiler, module->words, module->count * 4, &options);
        if (!is_clean(result)) {
            print_trial(&options, result);
            abort();
        }
        if (result->kernel)
            json_decref(pipeline_file_of(&options, result->kernel));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes)
{
    if (!compiler)
        prepare();
    if (ftruncate(fileno(state), 0) || pwrite(fileno(state), data, bytes, 0) != (ssize_t)bytes)
        abort();
    file = (struct pipeline_file){0};
    reading = true;
    uint64_t random = 0;
    for (size_t i = 0; i < bytes; i++)
        random = 31 * random + data[i];
    if (!setjmp(refused))
        compile_stages(random_below(&random, 1ULL << 32));
    reading = false;
    pipeline_file_free(&file);
    return 0;
}
