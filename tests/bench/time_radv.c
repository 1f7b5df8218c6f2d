/* usage: time-radv, then a line of "FILE.spv" for each module
 * Times the creation of a pipeline by Mesa's RADV, and prints the driver's statistics for it. The
 * environment chooses the GPU, which need not be present, and the back end: see compilers.py. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/bench/measure.h"
#include "tests/bench/pipeline.h"

enum { MAX_EXTENSIONS = 512, MAX_STATISTICS = 64, MAX_TEXTS = 8 };

/* With every extension and feature, so that any module is taken, except robustness. */
static VkDevice open_device(void)
{
    VkApplicationInfo app = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                             .apiVersion = VK_API_VERSION_1_3};
    VkInstanceCreateInfo instance_info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                          .pApplicationInfo = &app};
    VkInstance instance;
    VkPhysicalDevice gpu;
    uint32_t count = 1;
    if (vkCreateInstance(&instance_info, NULL, &instance) < 0 ||
        vkEnumeratePhysicalDevices(instance, &count, &gpu) < 0 || !count)
        give_up("no RADV device");

    static VkExtensionProperties extensions[MAX_EXTENSIONS];
    static const char *names[MAX_EXTENSIONS];
    count = MAX_EXTENSIONS;
    vkEnumerateDeviceExtensionProperties(gpu, NULL, &count, extensions);
    for (uint32_t i = 0; i < count; i++)
        names[i] = extensions[i].extensionName;

    VkPhysicalDeviceGraphicsPipelineLibraryFeaturesEXT libraries = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_GRAPHICS_PIPELINE_LIBRARY_FEATURES_EXT};
    VkPhysicalDevicePipelineExecutablePropertiesFeaturesKHR statistics = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR,
        .pNext = &libraries};
    VkPhysicalDeviceVulkan13Features v13 = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES, .pNext = &statistics};
    VkPhysicalDeviceVulkan12Features v12 = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, .pNext = &v13};
    VkPhysicalDeviceFeatures2 features = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
                                          .pNext = &v12};
    vkGetPhysicalDeviceFeatures2(gpu, &features);
    features.features.robustBufferAccess = v13.robustImageAccess = VK_FALSE;

    float priority = 1;
    VkDeviceQueueCreateInfo queue = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                     .queueCount = 1,
                                     .pQueuePriorities = &priority};
    VkDeviceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                               .pNext = &features,
                               .queueCreateInfoCount = 1,
                               .pQueueCreateInfos = &queue,
                               .enabledExtensionCount = count,
                               .ppEnabledExtensionNames = names};
    VkDevice device;
    if (vkCreateDevice(gpu, &info, NULL, &device) < 0)
        give_up("cannot create the RADV device");
    return device;
}

#define LOAD(device, name) ((PFN_##name)vkGetDeviceProcAddr(device, #name))

static uint32_t wave_size(VkDevice device, VkPipeline pipeline)
{
    VkPipelineInfoKHR whole = {.sType = VK_STRUCTURE_TYPE_PIPELINE_INFO_KHR, .pipeline = pipeline};
    VkPipelineExecutablePropertiesKHR properties = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_PROPERTIES_KHR};
    uint32_t count = 1;
    LOAD(device, vkGetPipelineExecutablePropertiesKHR)(device, &whole, &count, &properties);
    return properties.subgroupSize;
}

static void print_statistics(VkDevice device, VkPipeline pipeline)
{
    VkPipelineExecutableInfoKHR first = {.sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INFO_KHR,
                                         .pipeline = pipeline};
    VkPipelineExecutableStatisticKHR statistics[MAX_STATISTICS];
    uint32_t count = MAX_STATISTICS;
    for (uint32_t i = 0; i < count; i++)
        statistics[i] = (VkPipelineExecutableStatisticKHR){
            .sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_STATISTIC_KHR};
    LOAD(device, vkGetPipelineExecutableStatisticsKHR)(device, &first, &count, statistics);
    for (uint32_t i = 0; i < count; i++)
        printf(", \"%s\": %llu", statistics[i].name, (unsigned long long)statistics[i].value.u64);
}

/* The driver's last text is the disassembly, if its LLVM knows the GPU. The caller frees it. */
static char *read_listing(VkDevice device, VkPipeline pipeline)
{
    PFN_vkGetPipelineExecutableInternalRepresentationsKHR get_texts =
        LOAD(device, vkGetPipelineExecutableInternalRepresentationsKHR);
    VkPipelineExecutableInfoKHR first = {.sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INFO_KHR,
                                         .pipeline = pipeline};
    VkPipelineExecutableInternalRepresentationKHR texts[MAX_TEXTS];
    uint32_t count = MAX_TEXTS;
    for (uint32_t i = 0; i < count; i++)
        texts[i] = (VkPipelineExecutableInternalRepresentationKHR){
            .sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INTERNAL_REPRESENTATION_KHR};
    get_texts(device, &first, &count, texts);
    if (!count)
        give_up("the driver kept no listing");
    char *listing = calloc(texts[count - 1].dataSize + 1, 1);
    if (!listing)
        give_up("out of memory");
    texts[count - 1].pData = listing;
    get_texts(device, &first, &count, texts);
    return listing;
}

static uint64_t best_time_ns(VkDevice device, const struct module *m, VkShaderModule code,
                             VkPipelineLayout layout)
{
    uint64_t best = UINT64_MAX;
    for (int run = 0; run < TIMED_RUNS; run++) {
        uint64_t start = cpu_ns();
        VkPipeline pipeline = make_pipeline(device, m, code, layout, 0);
        uint64_t took = cpu_ns() - start;
        best = took < best ? took : best;
        vkDestroyPipeline(device, pipeline, NULL);
    }
    return best;
}

static void load_module(struct module *m, const char *path)
{
    memset(m, 0, sizeof *m);
    m->words = read_words(path, &m->word_count);
    if (m->word_count < 5 || m->words[0] != SpvMagicNumber)
        give_up("not SPIR-V");
    reflect(m);
    if (!m->entry ||
        (m->model != SpvExecutionModelVertex && m->model != SpvExecutionModelFragment &&
         m->model != SpvExecutionModelGLCompute))
        give_up("not a vertex, fragment or compute shader");
}

static void answer(VkDevice device, const struct module *m)
{
    VkPipelineLayout layout = make_layout(device, m);
    VkShaderModuleCreateInfo info = {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                     .codeSize = 4 * m->word_count,
                                     .pCode = m->words};
    VkShaderModule code;
    vkCreateShaderModule(device, &info, NULL, &code);

    /* Collecting statistics and texts costs time, so this run is the warm-up. */
    VkPipeline pipeline =
        make_pipeline(device, m, code, layout,
                      VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR |
                          VK_PIPELINE_CREATE_CAPTURE_INTERNAL_REPRESENTATIONS_BIT_KHR);
    if (!pipeline)
        give_up("the driver refused it");
    printf("{\"compile_us\": %.3f, \"wave\": %u",
           (double)best_time_ns(device, m, code, layout) / 1e3, wave_size(device, pipeline));
    print_statistics(device, pipeline);
    char *listing = read_listing(device, pipeline);
    end_answer(listing);
    free(listing);
    vkDestroyPipeline(device, pipeline, NULL);
    vkDestroyShaderModule(device, code, NULL);
    vkDestroyPipelineLayout(device, layout, NULL);
}

int main(void)
{
    static struct module m;
    VkDevice device = open_device();
    for (const char *path; (path = next_request());) {
        load_module(&m, path);
        answer(device, &m);
        free(m.ids);
        free(m.words);
    }
    return 0;
}
