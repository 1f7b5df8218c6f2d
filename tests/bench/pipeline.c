/* Each stage is compiled alone, with 32-bit vertex and colour formats. */
#include "tests/bench/pipeline.h"

#include "tests/bench/measure.h"

VkPipelineLayout make_layout(VkDevice device, const struct module *m)
{
    VkDescriptorSetLayout sets[MAX_SETS];
    for (uint32_t i = 0; i < m->set_count; i++) {
        VkDescriptorSetLayoutCreateInfo info = {
            .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
            .bindingCount = m->binding_count[i],
            .pBindings = m->bindings[i]};
        vkCreateDescriptorSetLayout(device, &info, NULL, &sets[i]);
    }
    VkPushConstantRange push = {VK_SHADER_STAGE_ALL, 0, 256};
    VkPipelineLayoutCreateInfo info = {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                       .setLayoutCount = m->set_count,
                                       .pSetLayouts = sets,
                                       .pushConstantRangeCount = 1,
                                       .pPushConstantRanges = &push};
    VkPipelineLayout layout;
    vkCreatePipelineLayout(device, &info, NULL, &layout);
    return layout;
}

/* One unlinked stage as a pipeline library, with its vertex fetches or colour exports compiled in.
 */
static VkPipeline make_graphics(VkDevice device, const struct module *m,
                                VkPipelineShaderStageCreateInfo *stage, VkPipelineLayout layout,
                                VkPipelineCreateFlags flags)
{
    VkVertexInputBindingDescription buffer = {0, VERTEX_BYTES, VK_VERTEX_INPUT_RATE_VERTEX};
    VkVertexInputAttributeDescription attributes[MAX_LOCATIONS];
    VkPipelineColorBlendAttachmentState targets[8] = {0};
    uint32_t attribute_count = 0, target_count = 0;
    for (uint32_t i = 0; i < MAX_LOCATIONS; i++) {
        if (m->inputs[i])
            attributes[attribute_count++] =
                (VkVertexInputAttributeDescription){i, 0, m->inputs[i], ATTRIBUTE_BYTES * i};
        if (m->outputs[i] && i < 8) {
            targets[i].colorWriteMask = 0xf;
            target_count = i + 1;
        }
    }
    VkFormat colours[8] = {0};
    for (uint32_t i = 0; i < target_count; i++)
        if (m->outputs[i])
            colours[i] =
                (VkFormat)(VK_FORMAT_R32G32B32A32_UINT + (m->outputs[i] - VK_FORMAT_R32_UINT) % 3);

    VkPipelineRenderingCreateInfo rendering = {.sType =
                                                   VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO,
                                               .colorAttachmentCount = target_count,
                                               .pColorAttachmentFormats = colours,
                                               .depthAttachmentFormat = VK_FORMAT_D32_SFLOAT};
    VkGraphicsPipelineLibraryCreateInfoEXT parts = {
        .sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT,
        .pNext = &rendering,
        .flags = m->model == SpvExecutionModelVertex
                     ? VK_GRAPHICS_PIPELINE_LIBRARY_VERTEX_INPUT_INTERFACE_BIT_EXT |
                           VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT
                     : VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT |
                           VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_OUTPUT_INTERFACE_BIT_EXT};
    VkPipelineVertexInputStateCreateInfo input = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
        .vertexBindingDescriptionCount = 1,
        .pVertexBindingDescriptions = &buffer,
        .vertexAttributeDescriptionCount = attribute_count,
        .pVertexAttributeDescriptions = attributes};
    VkPipelineInputAssemblyStateCreateInfo assembly = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
        .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
    VkPipelineViewportStateCreateInfo viewport = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO};
    VkPipelineRasterizationStateCreateInfo raster = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1};
    VkPipelineMultisampleStateCreateInfo samples = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
        .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
    VkPipelineDepthStencilStateCreateInfo depth = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO};
    VkPipelineColorBlendStateCreateInfo blend = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
        .attachmentCount = target_count,
        .pAttachments = targets};
    VkDynamicState states[] = {VK_DYNAMIC_STATE_VIEWPORT_WITH_COUNT,
                               VK_DYNAMIC_STATE_SCISSOR_WITH_COUNT};
    VkPipelineDynamicStateCreateInfo dynamic = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO,
        .dynamicStateCount = 2,
        .pDynamicStates = states};
    VkGraphicsPipelineCreateInfo info = {.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                         .pNext = &parts,
                                         .flags = flags | VK_PIPELINE_CREATE_LIBRARY_BIT_KHR,
                                         .stageCount = 1,
                                         .pStages = stage,
                                         .pVertexInputState = &input,
                                         .pInputAssemblyState = &assembly,
                                         .pViewportState = &viewport,
                                         .pRasterizationState = &raster,
                                         .pMultisampleState = &samples,
                                         .pDepthStencilState = &depth,
                                         .pColorBlendState = &blend,
                                         .pDynamicState = &dynamic,
                                         .layout = layout};
    VkPipeline pipeline = VK_NULL_HANDLE;
    vkCreateGraphicsPipelines(device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline);
    return pipeline;
}

VkPipeline make_pipeline(VkDevice device, const struct module *m, VkShaderModule code,
                         VkPipelineLayout layout, VkPipelineCreateFlags flags)
{
    VkPipelineShaderStageCreateInfo stage = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
        .stage = (VkShaderStageFlagBits)(1u << m->model),
        .module = code,
        .pName = m->entry};
    if (m->model != SpvExecutionModelGLCompute)
        return make_graphics(device, m, &stage, layout, flags);
    VkComputePipelineCreateInfo info = {.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                        .flags = flags,
                                        .stage = stage,
                                        .layout = layout};
    VkPipeline pipeline = VK_NULL_HANDLE;
    vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline);
    return pipeline;
}
