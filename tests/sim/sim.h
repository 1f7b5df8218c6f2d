/* The simulator's interface. library.py mirrors these structures. */
#ifndef SIM_H
#define SIM_H

#include <stdbool.h>
#include <stdint.h>

#define SIM_EXPORT __attribute__((visibility("default")))

#define SIM_NO_DESCRIPTOR UINT32_MAX /* as `descriptor_offset`; see stage.h */

enum { SIM_MAX_OPCODES = 2048, SIM_MAX_NAME = 40, SIM_MAX_SEGMENTS = 4 };

/* Device memory. `bytes` is accessible from the 64-byte line of `address` to that of the end. */
struct sim_region {
    uint64_t address;
    uint64_t size;
    uint8_t *bytes;
    const char *name;
    bool writable;
};

struct sim_dispatch {
    const struct sim_region *regions;
    uint32_t region_count;
    uint64_t kernarg_address;
    uint64_t packet_address;
    uint32_t groups[3];
    uint32_t group_size[3];
    uint32_t lds_bytes;
    uint32_t scratch_bytes;
    uint64_t seed;
    uint64_t step_limit;
    bool caches;
    bool unchecked_replay; /* XNACK replays clauses, and the rule that makes that safe is off */
    bool mesa_rules;       /* for ACO's code: where Mesa asks less than LLVM, Mesa decides */
    bool llvm22_rules;     /* for LLVM 22's code, which breaks three rules of VOPD */
};

struct sim_result {
    uint64_t instructions;
    uint64_t cycles;
    uint64_t waves;
    char kind[32];
    char message[512];
    char opcodes[SIM_MAX_OPCODES * SIM_MAX_NAME]; /* separated by spaces */
};

/* A loaded code object, and the kernel in it that will run. */
struct sim_code {
    const char *processor;
    bool xnack;
    bool sram_ecc;
    const uint8_t *image;
    uint32_t image_bytes;
    uint32_t code_end;
    uint32_t descriptor_offset;
    uint64_t address;
    uint32_t segments[SIM_MAX_SEGMENTS][2]; /* an offset and a size; the unused ones are 0 */
};

/* Copies the code. Returns NULL for an unknown processor. A program serves one thread at a time. */
SIM_EXPORT struct program *sim_program_create(const struct sim_code *code);
SIM_EXPORT void sim_program_destroy(struct program *program);

/* Returns false after filling in `kind` and `message`. */
SIM_EXPORT bool sim_run(struct program *program, const struct sim_dispatch *dispatch,
                        struct sim_result *result);

/* Fills `opcodes` with all that the processor can execute. Returns false if it is unknown. */
SIM_EXPORT bool sim_mnemonics(const char *processor, struct sim_result *result);

#endif
