/* Compute dispatches on lavapipe, Mesa's CPU Vulkan driver, for lavapipe.py to call through ctypes.
 * Every call is synchronous, and all memory is mapped and coherent. A function that can fail
 * returns NULL or false, and lavapipe_error says which Vulkan call refused. */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <vulkan/vulkan.h>

enum { MAX_DEVICES = 16, MAX_EXTENSIONS = 512, MAX_SETS = 8, MAX_DESCRIPTORS = 256 };
enum { PUSH_CONSTANT_BYTES = 128 };

typedef struct {
    VkInstance instance;
    VkPhysicalDevice physical;
    VkDevice device;
    VkQueue queue;
    VkCommandPool command_pool;
    VkCommandBuffer commands;
    VkDescriptorPool descriptor_pool;
    VkExtensionProperties extensions[MAX_EXTENSIONS];
    uint32_t extension_count;
    uint32_t subgroup_size;
} Driver;

/* The first two fields are read from Python. */
typedef struct {
    void *mapped;
    uint64_t address;
    VkBuffer buffer;
    VkDeviceMemory memory;
} Buffer;

/* One element of a binding. Lists of these are sorted by set, binding and element. */
typedef struct {
    uint32_t set, binding, element, is_uniform;
    const Buffer *buffer;
    uint64_t offset_bytes;
} Descriptor;

typedef struct {
    VkDescriptorSetLayout set_layouts[MAX_SETS];
    uint32_t set_count;
    VkPipelineLayout layout;
    VkPipeline pipeline;
} Pipeline;

static char last_error[160];

const char *lavapipe_error(void)
{
    return last_error;
}

static bool succeeded(VkResult result, const char *call)
{
    if (result != VK_SUCCESS)
        (void)snprintf(last_error, sizeof last_error, "%s returned VkResult %d", call, result);
    return result == VK_SUCCESS;
}

static bool refuse(const char *reason)
{
    (void)snprintf(last_error, sizeof last_error, "%s", reason);
    return false;
}

#define CALL(function, ...) succeeded(function(__VA_ARGS__), #function)

static bool find_physical_device(Driver *driver)
{
    VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                     .apiVersion = VK_API_VERSION_1_3};
    VkInstanceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                 .pApplicationInfo = &application};
    VkPhysicalDevice devices[MAX_DEVICES];
    uint32_t count = MAX_DEVICES;
    if (!CALL(vkCreateInstance, &info, NULL, &driver->instance) ||
        !CALL(vkEnumeratePhysicalDevices, driver->instance, &count, devices))
        return false;

    for (uint32_t i = 0; i < count; i++) {
        VkPhysicalDeviceSubgroupProperties subgroup = {
            .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES};
        VkPhysicalDeviceDriverProperties identity = {
            .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES, .pNext = &subgroup};
        VkPhysicalDeviceProperties2 properties = {
            .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, .pNext = &identity};
        vkGetPhysicalDeviceProperties2(devices[i], &properties);
        if (identity.driverID == VK_DRIVER_ID_MESA_LLVMPIPE) {
            driver->physical = devices[i];
            driver->subgroup_size = subgroup.subgroupSize;
            return true;
        }
    }
    return refuse("no Vulkan device is lavapipe");
}

/* Enables all that the driver offers, except robustness, which would hide a stray access. */
static bool create_device(Driver *driver)
{
    driver->extension_count = MAX_EXTENSIONS;
    if (!CALL(vkEnumerateDeviceExtensionProperties, driver->physical, NULL,
              &driver->extension_count, driver->extensions))
        return false;
    const char *names[MAX_EXTENSIONS];
    for (uint32_t i = 0; i < driver->extension_count; i++)
        names[i] = driver->extensions[i].extensionName;

    VkPhysicalDeviceShaderAtomicFloat2FeaturesEXT float_min_max = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_ATOMIC_FLOAT_2_FEATURES_EXT};
    VkPhysicalDeviceShaderAtomicFloatFeaturesEXT float_add = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_ATOMIC_FLOAT_FEATURES_EXT,
        .pNext = &float_min_max};
    VkPhysicalDeviceVulkan13Features vulkan13 = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES, .pNext = &float_add};
    VkPhysicalDeviceVulkan12Features vulkan12 = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, .pNext = &vulkan13};
    VkPhysicalDeviceVulkan11Features vulkan11 = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES, .pNext = &vulkan12};
    VkPhysicalDeviceFeatures2 features = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
                                          .pNext = &vulkan11};
    vkGetPhysicalDeviceFeatures2(driver->physical, &features);
    features.features.robustBufferAccess = VK_FALSE;
    vulkan13.robustImageAccess = VK_FALSE;

    float priority = 1;
    VkDeviceQueueCreateInfo queue = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                     .queueCount = 1,
                                     .pQueuePriorities = &priority};
    VkDeviceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                               .pNext = &features,
                               .queueCreateInfoCount = 1,
                               .pQueueCreateInfos = &queue,
                               .enabledExtensionCount = driver->extension_count,
                               .ppEnabledExtensionNames = names};
    if (!CALL(vkCreateDevice, driver->physical, &info, NULL, &driver->device))
        return false;
    vkGetDeviceQueue(driver->device, 0, 0, &driver->queue);
    return true;
}

static bool create_pools(Driver *driver)
{
    VkDescriptorPoolSize sizes[] = {{VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, MAX_DESCRIPTORS},
                                    {VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, MAX_DESCRIPTORS}};
    VkDescriptorPoolCreateInfo descriptors = {.sType =
                                                  VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                              .maxSets = MAX_SETS,
                                              .poolSizeCount = 2,
                                              .pPoolSizes = sizes};
    VkCommandPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                    .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT};
    if (!CALL(vkCreateDescriptorPool, driver->device, &descriptors, NULL,
              &driver->descriptor_pool) ||
        !CALL(vkCreateCommandPool, driver->device, &pool, NULL, &driver->command_pool))
        return false;
    VkCommandBufferAllocateInfo commands = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                            .commandPool = driver->command_pool,
                                            .commandBufferCount = 1};
    return CALL(vkAllocateCommandBuffers, driver->device, &commands, &driver->commands);
}

/* The driver stays open until the process ends. */
Driver *lavapipe_open(void)
{
    Driver *driver = calloc(1, sizeof *driver);
    if (driver && find_physical_device(driver) && create_device(driver) && create_pools(driver))
        return driver;
    free(driver);
    return NULL;
}

uint32_t lavapipe_subgroup_size(const Driver *driver)
{
    return driver->subgroup_size;
}

bool lavapipe_has_extension(const Driver *driver, const char *name)
{
    for (uint32_t i = 0; i < driver->extension_count; i++)
        if (strcmp(driver->extensions[i].extensionName, name) == 0)
            return true;
    return false;
}

void lavapipe_free_buffer(const Driver *driver, Buffer *buffer)
{
    vkDestroyBuffer(driver->device, buffer->buffer, NULL);
    vkFreeMemory(driver->device, buffer->memory, NULL);
    free(buffer);
}

static bool allocate_buffer(const Driver *driver, Buffer *buffer, uint64_t size_bytes)
{
    VkBufferCreateInfo info = {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                               .size = size_bytes,
                               .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                                        VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
                                        VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT};
    if (!CALL(vkCreateBuffer, driver->device, &info, NULL, &buffer->buffer))
        return false;
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(driver->device, buffer->buffer, &needs);
    VkMemoryAllocateFlagsInfo flags = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                       .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    /* Lavapipe has one memory type, host-visible and coherent. */
    VkMemoryAllocateInfo memory = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                   .pNext = &flags,
                                   .allocationSize = needs.size};
    return CALL(vkAllocateMemory, driver->device, &memory, NULL, &buffer->memory) &&
           CALL(vkBindBufferMemory, driver->device, buffer->buffer, buffer->memory, 0) &&
           CALL(vkMapMemory, driver->device, buffer->memory, 0, VK_WHOLE_SIZE, 0, &buffer->mapped);
}

Buffer *lavapipe_buffer(const Driver *driver, uint64_t size_bytes)
{
    Buffer *buffer = calloc(1, sizeof *buffer);
    if (!buffer)
        return NULL;
    if (!allocate_buffer(driver, buffer, size_bytes)) {
        lavapipe_free_buffer(driver, buffer);
        return NULL;
    }
    VkBufferDeviceAddressInfo info = {.sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
                                      .buffer = buffer->buffer};
    buffer->address = vkGetBufferDeviceAddress(driver->device, &info);
    return buffer;
}

static VkDescriptorType descriptor_type(const Descriptor *descriptor)
{
    return descriptor->is_uniform ? VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER
                                  : VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
}

static bool create_set_layout(const Driver *driver, const Descriptor *descriptors, uint32_t count,
                              uint32_t set, VkDescriptorSetLayout *layout)
{
    VkDescriptorSetLayoutBinding bindings[MAX_DESCRIPTORS];
    uint32_t binding_count = 0;
    for (const Descriptor *descriptor = descriptors; descriptor < descriptors + count;
         descriptor++) {
        if (descriptor->set != set)
            continue;
        if (descriptor->element > 0 && binding_count > 0)
            bindings[binding_count - 1].descriptorCount++;
        else
            bindings[binding_count++] =
                (VkDescriptorSetLayoutBinding){descriptor->binding, descriptor_type(descriptor), 1,
                                               VK_SHADER_STAGE_COMPUTE_BIT, NULL};
    }
    VkDescriptorSetLayoutCreateInfo info = {.sType =
                                                VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                            .bindingCount = binding_count,
                                            .pBindings = bindings};
    return CALL(vkCreateDescriptorSetLayout, driver->device, &info, NULL, layout);
}

static bool create_layout(const Driver *driver, Pipeline *pipeline, const Descriptor *descriptors,
                          uint32_t count)
{
    uint32_t set_count = count ? descriptors[count - 1].set + 1 : 0;
    if (count > MAX_DESCRIPTORS || set_count > MAX_SETS)
        return refuse("too many descriptors or descriptor sets");
    pipeline->set_count = set_count;
    for (uint32_t set = 0; set < set_count; set++)
        if (!create_set_layout(driver, descriptors, count, set, &pipeline->set_layouts[set]))
            return false;
    VkPushConstantRange push = {VK_SHADER_STAGE_COMPUTE_BIT, 0, PUSH_CONSTANT_BYTES};
    VkPipelineLayoutCreateInfo info = {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                       .setLayoutCount = set_count,
                                       .pSetLayouts = pipeline->set_layouts,
                                       .pushConstantRangeCount = 1,
                                       .pPushConstantRanges = &push};
    return CALL(vkCreatePipelineLayout, driver->device, &info, NULL, &pipeline->layout);
}

static bool compile(const Driver *driver, Pipeline *pipeline, const uint32_t *spirv,
                    size_t spirv_bytes, const char *entry,
                    const VkSpecializationInfo *specialization)
{
    VkShaderModuleCreateInfo code = {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                     .codeSize = spirv_bytes,
                                     .pCode = spirv};
    VkShaderModule module;
    if (!CALL(vkCreateShaderModule, driver->device, &code, NULL, &module))
        return false;
    VkComputePipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .flags = VK_PIPELINE_CREATE_DISPATCH_BASE_BIT,
        .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                  .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                  .module = module,
                  .pName = entry,
                  .pSpecializationInfo = specialization},
        .layout = pipeline->layout};
    bool compiled = CALL(vkCreateComputePipelines, driver->device, VK_NULL_HANDLE, 1, &info, NULL,
                         &pipeline->pipeline);
    vkDestroyShaderModule(driver->device, module, NULL);
    return compiled;
}

void lavapipe_free_pipeline(const Driver *driver, Pipeline *pipeline)
{
    vkDestroyPipeline(driver->device, pipeline->pipeline, NULL);
    vkDestroyPipelineLayout(driver->device, pipeline->layout, NULL);
    for (uint32_t set = 0; set < pipeline->set_count; set++)
        vkDestroyDescriptorSetLayout(driver->device, pipeline->set_layouts[set], NULL);
    free(pipeline);
}

/* The descriptors give the layout only: their buffers are not looked at. */
Pipeline *lavapipe_pipeline(const Driver *driver, const uint32_t *spirv, size_t spirv_bytes,
                            const char *entry, const VkSpecializationInfo *specialization,
                            const Descriptor *descriptors, uint32_t count)
{
    Pipeline *pipeline = calloc(1, sizeof *pipeline);
    if (!pipeline)
        return NULL;
    if (create_layout(driver, pipeline, descriptors, count) &&
        compile(driver, pipeline, spirv, spirv_bytes, entry, specialization))
        return pipeline;
    lavapipe_free_pipeline(driver, pipeline);
    return NULL;
}

static bool bind_descriptors(const Driver *driver, const Pipeline *pipeline,
                             const Descriptor *descriptors, uint32_t count)
{
    if (count == 0)
        return true;
    VkDescriptorSet sets[MAX_SETS];
    VkDescriptorSetAllocateInfo info = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                        .descriptorPool = driver->descriptor_pool,
                                        .descriptorSetCount = pipeline->set_count,
                                        .pSetLayouts = pipeline->set_layouts};
    if (!CALL(vkResetDescriptorPool, driver->device, driver->descriptor_pool, 0) ||
        !CALL(vkAllocateDescriptorSets, driver->device, &info, sets))
        return false;
    for (const Descriptor *descriptor = descriptors; descriptor < descriptors + count;
         descriptor++) {
        VkDescriptorBufferInfo range = {descriptor->buffer->buffer, descriptor->offset_bytes,
                                        VK_WHOLE_SIZE};
        VkWriteDescriptorSet write = {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                      .dstSet = sets[descriptor->set],
                                      .dstBinding = descriptor->binding,
                                      .dstArrayElement = descriptor->element,
                                      .descriptorCount = 1,
                                      .descriptorType = descriptor_type(descriptor),
                                      .pBufferInfo = &range};
        vkUpdateDescriptorSets(driver->device, 1, &write, 0, NULL);
    }
    vkCmdBindDescriptorSets(driver->commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline->layout, 0,
                            pipeline->set_count, sets, 0, NULL);
    return true;
}

/* `grid` holds the base workgroup and then the counts, each as x, y, z. */
bool lavapipe_dispatch(const Driver *driver, const Pipeline *pipeline,
                       const Descriptor *descriptors, uint32_t count, const void *push_constants,
                       uint32_t push_bytes, const uint32_t grid[6])
{
    if (push_bytes > PUSH_CONSTANT_BYTES)
        return refuse("too many bytes of push constants");
    VkCommandBuffer commands = driver->commands;
    VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    if (!CALL(vkBeginCommandBuffer, commands, &begin) ||
        !bind_descriptors(driver, pipeline, descriptors, count))
        return false;
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline->pipeline);
    if (push_bytes)
        vkCmdPushConstants(commands, pipeline->layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, push_bytes,
                           push_constants);
    vkCmdDispatchBase(commands, grid[0], grid[1], grid[2], grid[3], grid[4], grid[5]);
    VkSubmitInfo submit = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                           .commandBufferCount = 1,
                           .pCommandBuffers = &commands};
    return CALL(vkEndCommandBuffer, commands) &&
           CALL(vkQueueSubmit, driver->queue, 1, &submit, VK_NULL_HANDLE) &&
           CALL(vkQueueWaitIdle, driver->queue);
}
