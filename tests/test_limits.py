"""The man page's limits: a module at one works, and one past it is refused cheaply."""

import resource

import numpy as np
import pytest

from devices import Shader, Target
from fuzz.monsters import AT_LIMITS, PAST_LIMITS, X

COMPILE = "-t gfx1030 in.spv -o out.elf"


@pytest.fixture(scope="module")
def confine(compiler):
    """Gives a process 1 MiB of stack, and 256 MiB in all unless a sanitizer maps terabytes."""
    is_sanitized = b"__asan_init" in compiler.read_bytes()

    def confine():
        if not is_sanitized:
            resource.setrlimit(resource.RLIMIT_STACK, (1 << 20, 1 << 20))
            resource.setrlimit(resource.RLIMIT_AS, (256 << 20, 256 << 20))
    return confine


@pytest.mark.parametrize("name", AT_LIMITS)
def test_module_at_a_limit_works(shop, confine, name):
    spirv = AT_LIMITS[name].make()
    (shop / "in.spv").write_bytes(spirv)
    run = shop.run(COMPILE, preexec_fn=confine)
    assert (run.status, run.errors) == (0, "")
    result, = Target("gfx1030", 32).open().run(Shader(spirv), np.array([X], np.uint32))
    assert result[0] == AT_LIMITS[name].result


@pytest.mark.parametrize("name", PAST_LIMITS)
def test_module_past_a_limit_is_refused(shop, confine, name):
    (shop / "in.spv").write_bytes(PAST_LIMITS[name].make())
    run = shop.run(COMPILE, preexec_fn=confine)
    assert run.status == PAST_LIMITS[name].status, run.errors
    assert PAST_LIMITS[name].message in run.errors


def test_file_far_past_the_limit_is_not_read_whole(shop, confine):
    with open(shop / "in.spv", "wb") as file:
        file.write((shop / "scale.spv").read_bytes())
        file.truncate(2**32)
    run = shop.run(COMPILE, preexec_fn=confine)
    assert run.status == 3 and "limit of 64 MiB" in run.errors
