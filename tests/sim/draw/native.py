"""Mirrors the structures of draw.h, and calls its functions."""

import ctypes
from ctypes import c_bool, c_float, c_int32, c_uint8, c_uint32, c_uint64, c_void_p

import numpy as np

from .. import library

LAUNCH_SGPRS = 40
MAX_PARAMETERS = 32
MAX_COLORS = 8
MAX_VIEWPORTS = 16

VERTEX = np.dtype([("position", "f4", 4), ("misc", "u4", 4), ("distances", "f4", 8),
                   ("parameters", "u4", (MAX_PARAMETERS, 4))])
PRIMITIVE = np.dtype([("vertex_ids", "u4", 3), ("instance", "u4"), ("id", "u4"),
                      ("vertices", "u4", 3), ("own_vertex", "u4"), ("is_null", "u4")])
FRAGMENT = np.dtype([("x", "u4"), ("y", "u4"), ("layer", "u4"), ("coverage", "u4"),
                     ("primitive", "u4"), ("colors", "u4", (MAX_COLORS, 4)),
                     ("channels", "u1", MAX_COLORS), ("depth", "f4"), ("stencil", "u4"),
                     ("sample_mask", "u4")])
Recorder = ctypes.CFUNCTYPE(None, c_void_p, c_uint32)


def each(kind: type, names: str) -> list[tuple[str, type]]:
    return [(name, kind) for name in names.split()]


class Launch(ctypes.Structure):
    _fields_ = [("program", c_void_p), ("dispatch", library.Dispatch),
                *each(c_uint32, "rsrc1 rsrc2 wave_size"),
                *each(c_bool, "wgp_mode unordered_samples"),
                ("user_data", c_uint32 * LAUNCH_SGPRS), ("user_data_mask", c_uint64),
                ("first_system_sgpr", c_uint32)]


class Geometry(ctypes.Structure):
    _fields_ = [*each(c_void_p, "primitives vertices"),
                *each(c_uint32, "primitive_count corners output_control")]


class VertexStage(ctypes.Structure):
    _fields_ = [("launch", Launch), *each(c_bool, "ngg passthrough sends_allocation"),
                *each(c_uint32, "group_vertices group_primitives vertex_stride primitive_vgprs"),
                *each(c_int32, "vertex_vgpr instance_vgpr primitive_id_vgpr"),
                ("index_bits", c_uint32), ("viewport_in_w", c_bool),
                *each(c_uint32, "vertex_parameters primitive_parameters"),
                ("ring", c_void_p), ("ring_place_bytes", c_uint32), ("awaits_ring", c_bool)]


class TexelFormat(ctypes.Structure):
    _fields_ = [("bits", c_uint8 * 4), *each(c_uint8, "number channels bytes"),
                *each(c_bool, "shared_exponent clamps_reference")]


class Surface(ctypes.Structure):
    _fields_ = [("bytes", c_void_p), *each(c_uint32, "row_pitch layer_pitch"),
                ("format", TexelFormat), ("swizzle", c_uint32)]


class Color(ctypes.Structure):
    _fields_ = [("surface", Surface), ("write_mask", c_uint32), ("blends", c_bool),
                ("factors", c_uint8 * 4)]


class State(ctypes.Structure):
    _fields_ = [*each(c_uint32, "samples layers sample_mask"), ("scissor", c_int32 * 4),
                ("viewports", c_float * 6 * MAX_VIEWPORTS), *each(c_uint32, "viewport_count cull"),
                *each(c_bool, "clockwise_is_front depth_clamp depth_write dual_source"),
                ("depth_compare", c_uint32), ("depth_bounds", c_float * 2),
                ("stencil_test", c_uint8 * 7), *each(Surface, "depth stencil"),
                ("colors", Color * MAX_COLORS)]


class FragmentStage(ctypes.Structure):
    _fields_ = [("launch", Launch),
                *each(c_uint32, "input_enable input_address barycentric_control "
                                "interpolation_control"),
                ("input_controls", c_uint32 * MAX_PARAMETERS),
                *each(c_uint32, "input_count per_primitive_inputs color_formats depth_format "
                                "shader_mask shader_control"),
                *each(c_bool, "per_sample always_centroid loads_provoking_vertex"),
                ("record", Recorder)]


def call(name: str, stage: str, result: library.Result, *structures: ctypes.Structure) -> None:
    """Raises a report, with the name of the stage in front."""
    function = getattr(library.load(), name)
    function.restype = c_bool
    if not function(*map(ctypes.byref, (*structures, result))):
        raise library.SimError(result.kind.decode(), f"{stage} stage: {result.message.decode()}")
