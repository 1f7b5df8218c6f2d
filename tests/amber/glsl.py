"""Runs the usual glslangValidator commands inside this process, through glsl.c."""

import ctypes
import functools
import re
from collections.abc import Sequence

from devices.make import make

COMMAND = re.compile(r"glslangValidator -V --quiet -S (?P<stage>vert|frag|comp)"
                     r"( --target-env spirv1\.(?P<minor>\d))?")
STAGES = {"vert": 0, "frag": 4, "comp": 5}
RECEIVER = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_size_t)


@functools.cache
def library() -> ctypes.CDLL:
    loaded = ctypes.CDLL(str(make("build/libglsl.so", "tests/amber/amber.mk")))
    loaded.start_glslang()
    return loaded


def compile_in_process(command: Sequence[str], source: bytes) -> bytes:
    """Gives nothing for another command, or for a source with errors."""
    words = bytearray()
    if usual := COMMAND.fullmatch(" ".join(command)):
        library().compile_glsl(
            source, STAGES[usual["stage"]], int(usual["minor"] or 0),
            RECEIVER(lambda start, count: words.extend(ctypes.string_at(start, 4 * count))))
    return bytes(words)
