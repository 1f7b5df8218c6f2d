/* Linked into the command with --wrap for each allocator: fails the allocation whose number, from
 * 1, is in the variable FAIL_ALLOCATION, and says so on standard output if it gets that far. */
#define _POSIX_C_SOURCE 200809L
#include <errno.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <unistd.h>

static atomic_long left;

/* The C library's own start-up comes earlier, and is not ours to mend. */
__attribute__((constructor(102))) static void arm(void)
{
    const char *number = getenv("FAIL_ALLOCATION");
    left = number ? strtol(number, NULL, 10) : 0;
}

static bool fails(void)
{
    static const char notice[] = "starved\n";
    if (--left || write(STDOUT_FILENO, notice, sizeof notice - 1) < 0)
        return false;
    errno = ENOMEM;
    return true;
}

void *__real_malloc(size_t bytes);
void *__wrap_malloc(size_t bytes)
{
    return fails() ? NULL : __real_malloc(bytes);
}

void *__real_calloc(size_t count, size_t bytes);
void *__wrap_calloc(size_t count, size_t bytes)
{
    return fails() ? NULL : __real_calloc(count, bytes);
}

void *__real_realloc(void *memory, size_t bytes);
void *__wrap_realloc(void *memory, size_t bytes)
{
    return fails() ? NULL : __real_realloc(memory, bytes);
}
