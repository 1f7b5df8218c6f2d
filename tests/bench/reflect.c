/* Finds a module's bindings, vertex inputs and colour outputs. */
#include "tests/bench/reflect.h"

#include <stdlib.h>

enum { RUNTIME_ARRAY_COUNT = 1024 };

static SpvOp op_of(const uint32_t *inst)
{
    return (SpvOp)(inst[0] & 0xffff);
}

static VkDescriptorType descriptor_type(const struct module *m, uint32_t type, uint32_t storage)
{
    const uint32_t *t = m->ids[type].def;
    if (storage == SpvStorageClassStorageBuffer || m->ids[type].buffer_block)
        return VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
    if (storage == SpvStorageClassUniform)
        return VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER;
    if (op_of(t) == SpvOpTypeSampler)
        return VK_DESCRIPTOR_TYPE_SAMPLER;
    if (op_of(t) == SpvOpTypeAccelerationStructureKHR)
        return VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR;
    if (op_of(t) == SpvOpTypeSampledImage)
        return m->ids[t[2]].def[3] == SpvDimBuffer ? VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER
                                                   : VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
    if (t[3] == SpvDimSubpassData)
        return VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT;
    if (t[3] == SpvDimBuffer)
        return t[7] == 2 ? VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER
                         : VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER;
    return t[7] == 2 ? VK_DESCRIPTOR_TYPE_STORAGE_IMAGE : VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE;
}

static uint32_t array_length(const struct module *m, const uint32_t *array)
{
    if (op_of(array) == SpvOpTypeRuntimeArray || !m->ids[array[3]].def)
        return RUNTIME_ARRAY_COUNT;
    return m->ids[array[3]].def[3];
}

static void add_binding(struct module *m, const struct id *var, uint32_t type, uint32_t storage)
{
    uint32_t count = 1, set = var->set < 0 ? 0 : (uint32_t)var->set;
    for (const uint32_t *t = m->ids[type].def;
         op_of(t) == SpvOpTypeArray || op_of(t) == SpvOpTypeRuntimeArray; t = m->ids[type].def) {
        count *= array_length(m, t);
        type = t[2];
    }
    if (set >= MAX_SETS || m->binding_count[set] == MAX_BINDINGS)
        return;
    VkDescriptorType kind = descriptor_type(m, type, storage);
    for (uint32_t i = 0; i < m->binding_count[set]; i++) {
        VkDescriptorSetLayoutBinding *b = &m->bindings[set][i];
        if (b->binding != (uint32_t)var->binding)
            continue;
        /* HLSL puts a texture and its sampler on one binding. */
        if (kind != b->descriptorType &&
            (kind == VK_DESCRIPTOR_TYPE_SAMPLER || b->descriptorType == VK_DESCRIPTOR_TYPE_SAMPLER))
            b->descriptorType = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
        if (count > b->descriptorCount)
            b->descriptorCount = count;
        return;
    }
    m->bindings[set][m->binding_count[set]++] = (VkDescriptorSetLayoutBinding){
        (uint32_t)var->binding, kind, count, VK_SHADER_STAGE_ALL, NULL};
    if (set >= m->set_count)
        m->set_count = set + 1;
}

/* Gives each location that `type` covers a 32-bit format; returns the next free location. */
static uint32_t add_formats(const struct module *m, VkFormat *formats, uint32_t at, uint32_t type)
{
    const uint32_t *t = m->ids[type].def;
    if (op_of(t) == SpvOpTypeArray || op_of(t) == SpvOpTypeMatrix) {
        uint32_t n = op_of(t) == SpvOpTypeMatrix ? t[3] : array_length(m, t);
        while (n--)
            at = add_formats(m, formats, at, t[2]);
        return at;
    }
    uint32_t components = op_of(t) == SpvOpTypeVector ? t[3] : 1;
    if (op_of(t) == SpvOpTypeVector)
        t = m->ids[t[2]].def;
    uint32_t kind = op_of(t) == SpvOpTypeInt ? t[3] : 2; /* UINT, SINT, SFLOAT are consecutive */
    if (at < MAX_LOCATIONS)
        formats[at] = (VkFormat)(VK_FORMAT_R32_UINT + 3 * (components - 1) + kind);
    return at + 1;
}

static void add_variable(struct module *m, const uint32_t *inst)
{
    const struct id *var = &m->ids[inst[2]];
    uint32_t type = m->ids[inst[1]].def[3], storage = inst[3];
    if (var->binding >= 0)
        add_binding(m, var, type, storage);
    if (var->location >= 0 && storage == SpvStorageClassInput &&
        m->model == SpvExecutionModelVertex)
        add_formats(m, m->inputs, (uint32_t)var->location, type);
    if (var->location >= 0 && storage == SpvStorageClassOutput &&
        m->model == SpvExecutionModelFragment)
        add_formats(m, m->outputs, (uint32_t)var->location, type);
}

void reflect(struct module *m)
{
    m->ids = calloc(m->words[3], sizeof *m->ids);
    for (uint32_t i = 0; i < m->words[3]; i++)
        m->ids[i].set = m->ids[i].binding = m->ids[i].location = -1;
    for (const uint32_t *inst = m->words + 5; inst < m->words + m->word_count;
         inst += inst[0] >> 16) {
        SpvOp op = op_of(inst);
        if (op == SpvOpFunction)
            return;
        if (op == SpvOpEntryPoint && !m->entry) {
            m->model = (SpvExecutionModel)inst[1];
            m->entry = (const char *)&inst[3];
        } else if (op == SpvOpDecorate) {
            struct id *id = &m->ids[inst[1]];
            if (inst[2] == SpvDecorationDescriptorSet)
                id->set = (int)inst[3];
            if (inst[2] == SpvDecorationBinding)
                id->binding = (int)inst[3];
            if (inst[2] == SpvDecorationLocation)
                id->location = (int)inst[3];
            if (inst[2] == SpvDecorationBufferBlock)
                id->buffer_block = true;
        } else if ((op >= SpvOpTypeVoid && op <= SpvOpTypePointer) ||
                   op == SpvOpTypeAccelerationStructureKHR) {
            m->ids[inst[1]].def = inst;
        } else if (op == SpvOpConstant || op == SpvOpSpecConstant) {
            m->ids[inst[2]].def = inst;
        } else if (op == SpvOpVariable) {
            add_variable(m, inst);
        }
    }
}
