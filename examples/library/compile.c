/* Compiles a module with the library, as an asset pipeline would:
 *
 *     cc compile.c $(pkg-config --cflags --libs spv2gcn) -o compile
 *     ./compile steamdeck shader.spv */
#include <spv2gcn.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_MODULE_BYTES = 1 << 24 };

static int compile(const char *target, const void *spirv, size_t spirv_bytes)
{
    struct spv2gcn_compiler *compiler = spv2gcn_create();
    if (!compiler)
        return EXIT_FAILURE;
    struct spv2gcn_options options = {.struct_size = sizeof options, .target = target};
    const struct spv2gcn_result *result = spv2gcn_compile(compiler, spirv, spirv_bytes, &options);
    int status = result->status == SPV2GCN_OK ? EXIT_SUCCESS : EXIT_FAILURE;
    if (status == EXIT_SUCCESS)
        printf("a %s shader for %s: %u bytes, %u VGPRs\n", result->kernel->stage,
               result->kernel->target, (unsigned)result->output_bytes, result->kernel->vgprs);
    else
        fprintf(stderr, "%s\n", result->message);
    spv2gcn_destroy(compiler);
    return status;
}

int main(int argc, char **argv)
{
    static char spirv[MAX_MODULE_BYTES];
    FILE *file = argc == 3 ? fopen(argv[2], "rb") : NULL;
    if (!file) {
        fputs("usage: compile TARGET READABLE.spv\n", stderr);
        return EXIT_FAILURE;
    }
    size_t spirv_bytes = fread(spirv, 1, sizeof spirv, file);
    fclose(file);
    return compile(argv[1], spirv, spirv_bytes);
}
