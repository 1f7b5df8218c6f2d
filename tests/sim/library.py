"""Builds and loads libsim.so, and mirrors the structures of sim.h."""

import ctypes
import fcntl
import functools
import subprocess
from ctypes import POINTER, c_bool, c_char, c_char_p, c_uint32, c_uint64, c_void_p
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
LIBRARY = "build/libsim.so"
MAX_OPCODES = 2048
MAX_NAME = 40
MAX_SEGMENTS = 4


class SimError(Exception):
    """The code broke a rule. `kind` is the rule's name, as docs/simulator.md lists it."""

    def __init__(self, kind: str, message: str) -> None:
        super().__init__(kind, message)
        self.kind = kind

    def __str__(self) -> str:
        return ": ".join(self.args)


class Region(ctypes.Structure):
    _fields_ = [("address", c_uint64), ("size", c_uint64), ("bytes", c_void_p),
                ("name", c_char_p), ("writable", c_bool)]


class Dispatch(ctypes.Structure):
    _fields_ = [("regions", POINTER(Region)), ("region_count", c_uint32),
                ("kernarg_address", c_uint64), ("packet_address", c_uint64),
                ("groups", c_uint32 * 3), ("group_size", c_uint32 * 3),
                ("lds_bytes", c_uint32), ("scratch_bytes", c_uint32), ("seed", c_uint64),
                ("step_limit", c_uint64), ("caches", c_bool), ("unchecked_replay", c_bool),
                ("mesa_rules", c_bool), ("llvm22_rules", c_bool)]


class Result(ctypes.Structure):
    _fields_ = [("instructions", c_uint64), ("cycles", c_uint64), ("waves", c_uint64),
                ("kind", c_char * 32), ("message", c_char * 512),
                ("opcodes", c_char * (MAX_OPCODES * MAX_NAME))]


class Code(ctypes.Structure):
    _fields_ = [("processor", c_char_p), ("xnack", c_bool), ("sram_ecc", c_bool),
                ("image", c_char_p), ("image_bytes", c_uint32), ("code_end", c_uint32),
                ("descriptor_offset", c_uint32), ("address", c_uint64),
                ("segments", c_uint32 * 2 * MAX_SEGMENTS)]


def build() -> None:
    """Runs make under a lock, because parallel test processes all arrive here at once."""
    (ROOT / "build").mkdir(exist_ok=True)
    with open(ROOT / "build/libsim.lock", "w", encoding="ascii") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        subprocess.run(["make", "-s", "-j2", "-f", "tests/sim/sim.mk", LIBRARY],
                       cwd=ROOT, check=True)


@functools.cache
def load() -> ctypes.CDLL:
    build()
    library = ctypes.CDLL(str(ROOT / LIBRARY))
    library.sim_program_create.restype = c_void_p
    library.sim_program_create.argtypes = [POINTER(Code)]
    library.sim_program_destroy.restype = None
    library.sim_program_destroy.argtypes = [c_void_p]
    library.sim_run.restype = c_bool
    library.sim_run.argtypes = [c_void_p, POINTER(Dispatch), POINTER(Result)]
    library.sim_mnemonics.restype = c_bool
    library.sim_mnemonics.argtypes = [c_char_p, POINTER(Result)]
    return library


@functools.lru_cache(maxsize=1024)
def split_names(text: bytes) -> frozenset[str]:
    return frozenset(text.decode().split())


def opcode_names(result: Result) -> frozenset[str]:
    return split_names(result.opcodes)


def mnemonics(processor: str) -> frozenset[str]:
    """Every instruction that the simulator executes on a processor such as "gfx1030".

    Names are LLVM's for that processor, without `_e32`, `_e64`, `_dpp` or `_sdwa`.
    """
    result = Result()
    if not load().sim_mnemonics(processor.encode(), result):
        raise SimError("unsupported", f"unknown processor {processor}")
    return opcode_names(result)
