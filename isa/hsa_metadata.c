/* The metadata of an AMDHSA code object. */
#include "isa/metadata.h"

static void write_argument(struct writer *writer, const struct isa_argument *argument)
{
    begin_map(writer, 4 + argument->is_address);
    if (argument->is_address) {
        key(writer, ".address_space");
        write_word(writer, "global");
    }
    key(writer, ".name");
    write_word(writer, argument->name);
    number_field(writer, ".offset", argument->offset_bytes);
    number_field(writer, ".size", argument->size_bytes);
    key(writer, ".value_kind");
    write_word(writer, argument->is_address ? "global_buffer" : "by_value");
    end(writer);
}

static void write_kernel(struct writer *writer, const struct isa_kernel *kernel)
{
    const uint32_t *size = kernel->workgroup_size;
    bool has_wgp = isa_has(&kernel->target, ISA_WGP);
    begin_map(writer, 15 + has_wgp);
    key(writer, ".args");
    begin_array(writer, kernel->arguments.count);
    for (uint32_t i = 0; i < kernel->arguments.count; i++) {
        item(writer);
        write_argument(writer, &kernel->arguments.items[i]);
    }
    end(writer);
    number_field(writer, ".group_segment_fixed_size", kernel->lds_bytes);
    number_field(writer, ".kernarg_segment_align", HSA_ARGUMENT_ALIGNMENT);
    number_field(writer, ".kernarg_segment_size", isa_argument_bytes(kernel));
    number_field(writer, ".max_flat_workgroup_size", size[0] * size[1] * size[2]);
    key(writer, ".name");
    write_joined(writer, kernel->name, "");
    number_field(writer, ".private_segment_fixed_size", kernel->scratch_bytes);
    numbers_field(writer, ".reqd_workgroup_size", size, 3);
    number_field(writer, ".sgpr_count", isa_allocated_sgprs(kernel));
    number_field(writer, ".sgpr_spill_count", kernel->spilled_sgprs);
    key(writer, ".symbol");
    write_joined(writer, kernel->name, HSA_DESCRIPTOR_SUFFIX);
    key(writer, ".uses_dynamic_stack");
    write_false(writer);
    number_field(writer, ".vgpr_count", isa_allocated_vgprs(kernel));
    number_field(writer, ".vgpr_spill_count", kernel->spilled_vgprs);
    number_field(writer, ".wavefront_size", kernel->target.wave_size);
    if (has_wgp)
        number_field(writer, ".workgroup_processor_mode", kernel->wgp_mode);
    end(writer);
}

static void write_target(struct writer *writer, const struct isa_target *target)
{
    char id[64] = HSA_TRIPLE;
    strncat(id, target->chip->name, sizeof id - sizeof HSA_TRIPLE);
    write_joined(writer, id, isa_xnack_suffix(target));
}

void isa_write_hsa_metadata(const struct isa_kernel *kernel, enum isa_metadata_syntax syntax,
                            struct text *out)
{
    static const uint32_t version_of_code_object_5[] = {1, 2};
    struct writer writer = {.out = out, .is_yaml = syntax == METADATA_YAML, .depth = -1};
    begin_map(&writer, 3);
    key(&writer, "amdhsa.kernels");
    begin_array(&writer, 1);
    item(&writer);
    write_kernel(&writer, kernel);
    end(&writer);
    key(&writer, "amdhsa.target");
    write_target(&writer, &kernel->target);
    numbers_field(&writer, "amdhsa.version", version_of_code_object_5, 2);
    end(&writer);
}
