"""Every capability that spv2gcn lists has a test that runs it in the simulator.

The table names the test, which judges the results in its own turn. Here it runs only until the
simulator has finished modules that declare the row's capabilities, to show that the row is true.
"""

import contextlib
import importlib
import inspect
import itertools
import struct

import pytest

from amber.shaders import assemble
from devices import GENERATIONS, Shader
from devices.simulated import SimulatedDevice

# The file and the test, the capabilities, and which of its parameters to take, if it matters.
TESTS = [
    ("extensions.subgroup_operations_on_every_type_in_graphics_stages",
     "Shader Float16 Float64 Int8 Int16 Int64 GroupNonUniform GroupNonUniformArithmetic "
     "GroupNonUniformBallot GroupNonUniformClustered GroupNonUniformQuad GroupNonUniformShuffle"),
    ("extensions.dot_products_of_halves",
     "DotProductFloat16AccFloat32VALVE DotProductFloat16AccFloat16VALVE"),
    ("extensions.atomics_of_64_bits", "Int64Atomics Int64ImageEXT"),
    ("extensions.float_atomics", "AtomicFloat32AddEXT AtomicFloat32MinMaxEXT"),
    ("extensions.float_atomics", "AtomicFloat64AddEXT AtomicFloat64MinMaxEXT",
     dict(kind="double", dtype="f8")),
    ("extensions.ballots_and_votes_before_vulkan_1_1", "SubgroupBallotKHR SubgroupVoteKHR"),
    ("extensions.amd_ballots", "Groups"),
    ("extensions.clocks_advance", "ShaderClockKHR"),
    ("extensions.quad_votes", "QuadControlKHR"),
    ("extensions.derivatives_in_compute_shaders",
     "ComputeDerivativeGroupQuadsKHR DerivativeControl"),
    ("extensions.derivatives_in_compute_shaders", "ComputeDerivativeGroupLinearKHR",
     dict(group="linear")),
    ("rare_capabilities.newer_instructions", "LongVectorEXT ReplicatedCompositesEXT "
     "UniformDecoration", dict(case="replicated")),
    ("rare_capabilities.newer_instructions", "ExpectAssumeKHR", dict(case="hints")),
    ("rare_capabilities.newer_instructions", "GroupNonUniformRotateKHR", dict(case="rotate")),
    ("rare_capabilities.newer_instructions", "DotProductInput4x8Bit", dict(case="dot-bytes")),
    ("rare_capabilities.newer_instructions", "DotProductInputAll", dict(case="dot-shorts")),
    ("rare_capabilities.newer_instructions", "FloatControls2", dict(case="signed-zeros")),
    ("rare_capabilities.narrow_numbers_in_uniforms_push_constants_and_workgroup_blocks",
     "Matrix UniformAndStorageBuffer8BitAccess StorageUniform16 StoragePushConstant8 "
     "StoragePushConstant16 WorkgroupMemoryExplicitLayoutKHR "
     "WorkgroupMemoryExplicitLayout8BitAccessKHR WorkgroupMemoryExplicitLayout16BitAccessKHR "
     "UniformBufferArrayDynamicIndexing StorageBufferArrayDynamicIndexing "
     "UniformBufferArrayNonUniformIndexing"),
    ("rare_capabilities.the_vulkan_memory_model", "VulkanMemoryModel VulkanMemoryModelDeviceScope"),
    ("rare_capabilities.arrays_of_every_kind_of_image",
     "ShaderNonUniform InputAttachment SampledBuffer ImageBuffer StorageImageReadWithoutFormat "
     "StorageImageWriteWithoutFormat " + " ".join(
         f"{kind}Array{how}Indexing" for how in ("Dynamic", "NonUniform") for kind in (
             "SampledImage", "StorageImage", "InputAttachment", "UniformTexelBuffer",
             "StorageTexelBuffer"))),
    ("rare_capabilities.a_layer_from_the_vertex_shader_before_vulkan_1_2",
     "ShaderViewportIndexLayerEXT"),
    ("rare_capabilities.the_primitive_id_and_the_shading_rate",
     "Geometry Tessellation FragmentShadingRateKHR"),
    ("rare_capabilities.coverage_after_the_depth_test", "SampleMaskPostDepthCoverage"),
    ("rare_capabilities.newer_instructions", "VariablePointersStorageBuffer", dict(case="choice")),
    ("frontend_running.shuffles", "GroupNonUniformShuffleRelative"),
    ("frontend_running.votes_and_reductions", "GroupNonUniformVote"),
    ("frontend_running.integer_dot_products", "DotProduct DotProductInput4x8BitPacked"),
    ("frontend_running.packed_structs_keep_their_neighbours",
     "StorageBuffer8BitAccess StorageBuffer16BitAccess"),
    ("frontend_running.arrays_of_buffers", "StorageBufferArrayNonUniformIndexing"),
    ("frontend_running.device_addresses_step_both_ways", "PhysicalStorageBufferAddresses"),
    ("frontend_running.variable_pointers", "VariablePointers"),
    ("frontend_images.writes_and_atomics", "StorageImageExtendedFormats"),
    ("frontend_stages.samples", "InterpolationFunction SampleRateShading"),
    ("frontend_stages.narrow_and_wide_values", "StorageInputOutput16"),
    ("floats.no_contraction", "RoundingModeRTE SignedZeroInfNanPreserve"),
    ("floats.rounding_mode", "RoundingModeRTZ", dict(mode="RoundingModeRTZ")),
    ("floats.denormals_are_flushed", "DenormFlushToZero"),
    ("floats.denormals_are_preserved", "DenormPreserve"),
    ("run_vertex.layer_and_viewport", "MultiViewport ShaderLayer ShaderViewportIndex"),
    ("run_vertex.clip_and_cull_distances", "ClipDistance CullDistance"),
    ("run_vertex.multiview", "MultiView"),
    ("run_vertex.draw_parameters", "DrawParameters"),
    ("run_fragment.barycentrics", "FragmentBarycentricKHR"),
    ("run_fragment.depth_stencil_and_mask_exports", "StencilExportEXT", dict(tested="stencil")),
    ("run_stage_frames.frames", "DemoteToHelperInvocation"),
    ("run_textures.minimum_level_and_residency", "ImageGatherExtended MinLod SparseResidency"),
    ("run_textures.level_queries", "Sampled1D ImageQuery", dict(dimension="1D")),
    ("run_textures.level_queries", "SampledCubeArray", dict(dimension="CubeArray")),
    ("run_storage_images.non_uniform_arrays_of_texel_buffers_and_images", "RuntimeDescriptorArray"),
    ("run_storage_images.writes_from_a_vertex_shader", "Image1D", dict(dimension="1D")),
    ("run_storage_images.writes_from_a_vertex_shader", "ImageCubeArray",
     dict(dimension="CubeArray")),
    ("run_storage_images.writes_from_a_vertex_shader", "ImageMSArray StorageImageMultisample",
     dict(dimension="2DMSArray")),
]
# The capabilities that Debian's spirv-as cannot name.
NEWER = {"QuadControlKHR": 5087, "ComputeDerivativeGroupQuadsKHR": 5288, "LongVectorEXT": 5425,
         "ComputeDerivativeGroupLinearKHR": 5350, "ReplicatedCompositesEXT": 6024,
         "FloatControls2": 6029, "DotProductFloat16AccFloat32VALVE": 6912,
         "DotProductFloat16AccFloat16VALVE": 6913, "CooperativeMatrixKHR": 6022}
OP_CAPABILITY = 0x20011


class AllHaveRun(BaseException):
    """Ends a test early, past its handlers."""


def declared(module):
    words = struct.iter_unpack("<2I", module[20:len(module) - (len(module) - 20) % 8])
    return [capability for _, capability in itertools.takewhile(
        lambda pair: pair[0] == OP_CAPABILITY, words)]


def declarations(names):
    return "".join(f"OpCapability {f'!{NEWER[name]}' if name in NEWER else name}\n"
                   for name in names)


def parameter_sets(test, fixed):
    """The test's own parameters, each set of them in turn."""
    choices = []
    for mark in getattr(test, "pytestmark", ()):
        if mark.name == "parametrize":
            names = mark.args[0].replace(",", " ").split()
            rows = (getattr(row, "values", row if len(names) > 1 else [row])
                    for row in mark.args[1])
            choices.append([dict(zip(names, row)) for row in rows])
    for parts in itertools.product(*choices):
        parameters = {name: value for part in parts for name, value in part.items()}
        if fixed.items() <= parameters.items():
            yield parameters


@pytest.fixture
def target():
    return next(target for target in GENERATIONS if target.name == "gfx1030")


@pytest.mark.parametrize("row", TESTS, ids=lambda row: row[1].split()[0])
def test_the_named_test_runs_its_capabilities(row, monkeypatch, request):
    (file, name), capabilities = row[0].split("."), row[1].split()
    missing = dict(zip(declared(assemble(declarations(capabilities), "vulkan1.3")), capabilities,
                       strict=True))

    def watched(run):
        def watching(device, *arguments, **options):
            run(device, *arguments, **options)
            for shader in filter(lambda argument: isinstance(argument, Shader), arguments):
                for number in declared(shader.spirv):
                    missing.pop(number, None)
            if not missing:
                raise AllHaveRun
        return watching

    for method in "dispatch", "draw":
        monkeypatch.setattr(SimulatedDevice, method, watched(getattr(SimulatedDevice, method)))
    test = getattr(importlib.import_module(f"test_{file}"), f"test_{name}")
    with contextlib.suppress(AllHaveRun):
        for parameters in parameter_sets(test, row[2] if len(row) > 2 else {}):
            test(**{name: parameters[name] if name in parameters else request.getfixturevalue(name)
                    for name in inspect.signature(test).parameters})
    assert not list(missing.values())


def test_every_listed_capability_has_a_test(shop):
    listed = set(shop.succeed("--list-capabilities").decode().split())
    assert listed == {capability for row in TESTS for capability in row[1].split()}


@pytest.mark.parametrize("name", ["gfx803", "gfx900", "gfx1030", "gfx1100", "gfx1200"])
def test_a_target_takes_what_it_lists_and_names_the_rest(shop, name):
    def declare(capabilities):
        (shop / "empty.spvasm").write_text(declarations(capabilities) + """
            OpMemoryModel Logical GLSL450
            OpEntryPoint GLCompute %main "main"
            OpExecutionMode %main LocalSize 1 1 1
            %void = OpTypeVoid
            %procedure = OpTypeFunction %void
            %main = OpFunction %void None %procedure
            %entry = OpLabel
            OpReturn
            OpFunctionEnd""")
        return f"-t {name} empty.spvasm -o -"

    listed = shop.succeed(f"--list-capabilities -t {name}").decode().split()
    others = set(shop.succeed("--list-capabilities").decode().split()) - set(listed)
    assert others == ({"SampleMaskPostDepthCoverage"} if name in ("gfx803", "gfx900") else set())
    shop.succeed(declare(listed))
    for capability in *others, "AtomicFloat16AddEXT", "CooperativeMatrixKHR":
        assert f"capability {capability} " in shop.fail(3, declare([capability]))
