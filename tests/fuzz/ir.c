/* libFuzzer's harness for the IR's text. The parser and the verifier may refuse anything. What
 * passes both must print, parse and verify again, and print the same. */
#include <stdio.h>
#include <stdlib.h>

#include "ir/text.h"
#include "ir/verify.h"

static struct context context;
static bool accepted;

static const char *reprint(const char *text)
{
    struct ir_module *module = ir_parse(&context, text);
    ir_verify(module, "parsing");
    accepted = true;
    struct text out = {.arena = &context.shader};
    ir_print(module, &out);
    return out.bytes;
}

static void round_trip(const uint8_t *data, size_t bytes)
{
    char *text = ARENA_NEW(&context.shader, char, bytes + 1);
    const char *printed = reprint(memcpy(text, data, bytes));
    if (strcmp(printed, reprint(printed)) != 0)
        fail(&context, FAILURE_INTERNAL, "the text changes when it is parsed");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes)
{
    if (!context.shader.context)
        context_init(&context);
    context_reset(&context);
    accepted = false;
    if (!setjmp(context.unwind)) {
        round_trip(data, bytes);
    } else if (accepted || context.failure == FAILURE_MEMORY) {
        fprintf(stderr, "%s\n", context.message);
        abort();
    }
    return 0;
}
