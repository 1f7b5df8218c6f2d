/* The metadata of an AMDPAL code object, in the form that has a map of registers. */
#include "isa/metadata.h"

static void write_stage(struct writer *writer, const struct isa_kernel *kernel)
{
    const struct isa_hardware_stage *stage = isa_hardware_stage(kernel);
    begin_map(writer, 1);
    key(writer, stage->key);
    begin_map(writer, 6);
    key(writer, ".entry_point");
    write_word(writer, stage->symbol);
    number_field(writer, ".lds_size", kernel->lds_bytes);
    number_field(writer, ".scratch_memory_size", kernel->scratch_bytes);
    number_field(writer, ".sgpr_count", isa_allocated_sgprs(kernel));
    number_field(writer, ".vgpr_count", isa_allocated_vgprs(kernel));
    number_field(writer, ".wavefront_size", kernel->target.wave_size);
    end(writer);
    end(writer);
}

/* A step of FNV-1a, a dword at a time. */
static uint32_t mix(uint32_t hash, uint32_t word)
{
    return (hash ^ word) * 16777619U;
}

/* PAL requires two hashes: a stable one, here of the code, and one of the whole pipeline. */
static void write_hashes(struct writer *writer, const struct isa_kernel *kernel,
                         const struct isa_register *registers, uint32_t count)
{
    uint32_t hashes[2] = {2166136261U};
    for (uint32_t i = 0; i < kernel->code_bytes / 4; i++)
        hashes[0] = mix(hashes[0], kernel->code[i]);
    for (uint32_t i = 0; i < kernel->tables.count; i++)
        hashes[0] = mix(hashes[0], kernel->tables.items[i]);
    hashes[1] = hashes[0];
    for (uint32_t i = 0; i < count; i++)
        hashes[1] = mix(hashes[1], registers[i].value);
    numbers_field(writer, ".internal_pipeline_hash", hashes, 2);
}

static uint32_t spill_threshold(const struct isa_kernel *kernel)
{
    enum { NO_SPILLING = 0xffff };
    for (uint32_t i = 0; i < kernel->user_data_count; i++)
        if (kernel->user_data[i] == ISA_SPILL_TABLE)
            return 0;
    return NO_SPILLING;
}

static void write_arguments(struct writer *writer, const struct isa_kernel *kernel)
{
    key(writer, "spv2gcn.arguments");
    begin_array(writer, kernel->arguments.count);
    for (uint32_t i = 0; i < kernel->arguments.count; i++) {
        const struct isa_argument *argument = &kernel->arguments.items[i];
        item(writer);
        begin_map(writer, 3);
        key(writer, ".name");
        write_word(writer, argument->name);
        number_field(writer, ".offset", argument->offset_bytes);
        number_field(writer, ".size", argument->size_bytes);
        end(writer);
    }
    end(writer);
}

static void write_varyings(struct writer *writer, const struct isa_kernel *kernel)
{
    uint32_t slots[ISA_MAX_VARYINGS];
    for (uint32_t i = 0; i < kernel->varying_count; i++)
        slots[i] = kernel->varyings[i].slot;
    numbers_field(writer, "spv2gcn.varyings", slots, kernel->varying_count);
}

static void write_pipeline(struct writer *writer, const struct isa_kernel *kernel)
{
    struct isa_register registers[ISA_MAX_REGISTERS];
    uint32_t count = isa_registers(kernel, registers);
    bool is_graphics = kernel->stage != ISA_COMPUTE_STAGE;
    begin_map(writer, 7 + is_graphics);
    key(writer, ".hardware_stages");
    write_stage(writer, kernel);
    write_hashes(writer, kernel, registers, count);
    key(writer, ".name");
    write_joined(writer, kernel->name, "");
    key(writer, ".registers");
    begin_map(writer, count);
    for (uint32_t i = 0; i < count; i++)
        register_field(writer, &registers[i]);
    end(writer);
    number_field(writer, ".spill_threshold", spill_threshold(kernel));
    number_field(writer, ".user_data_limit", isa_argument_bytes(kernel) / 4);
    write_arguments(writer, kernel);
    if (is_graphics)
        write_varyings(writer, kernel);
    end(writer);
}

void isa_write_pal_metadata(const struct isa_kernel *kernel, enum isa_metadata_syntax syntax,
                            struct text *out)
{
    static const uint32_t version[] = {2, 6};
    struct writer writer = {.out = out, .is_yaml = syntax == METADATA_YAML, .depth = -1};
    begin_map(&writer, 2);
    key(&writer, "amdpal.pipelines");
    begin_array(&writer, 1);
    item(&writer);
    write_pipeline(&writer, kernel);
    end(&writer);
    numbers_field(&writer, "amdpal.version", version, 2);
    end(&writer);
}
