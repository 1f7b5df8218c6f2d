"""Lavapipe, in a process of its own, since a shader can crash it or keep it busy for ever."""

import functools
import multiprocessing
import signal
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from multiprocessing.util import Finalize

from devices import Unsupported

from .capture import FeedbackDevice
from .outputs import Outputs
from .reflect import Module
from .rewrite import for_lavapipe
from .running import run
from .scene import Scene

#: Of processor time, so that a busy machine changes no verdict.
LIMIT_SECONDS = 10
EXTENSIONS = {"FragmentBarycentricNV": "VK_KHR_fragment_shader_barycentric",
              "FragmentShadingRateKHR": "VK_KHR_fragment_shading_rate"}


class Crashed(Unsupported):
    """Other inputs may do better."""


@functools.lru_cache(maxsize=1)
def prepared(binary: bytes) -> tuple[Module, FeedbackDevice]:
    """The runs of one module share a device, which keeps its pipelines."""
    module, device = Module(binary), FeedbackDevice()
    for capability in sorted(module.capabilities & set(EXTENSIONS)):
        device.require(EXTENSIONS[capability])
    return module, device


def run_here(binary: bytes, scene: Scene, filler: int) -> Outputs:
    signal.setitimer(signal.ITIMER_PROF, LIMIT_SECONDS)
    module, device = prepared(binary)
    return run(device, for_lavapipe(module, filler), module, scene)


@functools.cache
def process() -> ProcessPoolExecutor:
    # A fork would inherit a lavapipe that the caller has open, without its threads.
    pool = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))
    # A worker of another pool waits for its children before it runs any handler but these.
    Finalize(pool, pool.shutdown, exitpriority=100)
    return pool


def restart() -> None:
    process().shutdown()
    process.cache_clear()


def run_reference(module: Module, scene: Scene, filler: int = 0) -> Outputs:
    try:
        return process().submit(run_here, module.binary, scene, filler).result()
    except BrokenProcessPool:
        restart()
        raise Crashed("lavapipe crashes or does not finish") from None
