/* A Vulkan pipeline around one module. */
#ifndef TESTS_BENCH_PIPELINE_H
#define TESTS_BENCH_PIPELINE_H

#include "tests/bench/reflect.h"

VkPipelineLayout make_layout(VkDevice device, const struct module *m);
/* Returns VK_NULL_HANDLE if the driver refuses. */
VkPipeline make_pipeline(VkDevice device, const struct module *m, VkShaderModule code,
                         VkPipelineLayout layout, VkPipelineCreateFlags flags);

#endif
