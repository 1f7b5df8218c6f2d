"""Measures the time and memory of each module at or past a limit: `python3 -m fuzz.limits`."""

import subprocess
import tempfile
from pathlib import Path

from devices import compiler_path

from .monsters import AT_LIMITS, PAST_LIMITS


def measure(path: Path) -> str:
    """Through GNU time, since a child of Python would inherit its peak."""
    run = subprocess.run(["time", "-f", "%x %U %S %M", compiler_path(), "-t", "gfx1030", path,
                          "-o", path.with_suffix(".elf")], capture_output=True, text=True,
                         check=False)
    status, user, system, kibibytes = run.stderr.splitlines()[-1].split()
    return f"{status:>6} {float(user) + float(system):8.2f} {int(kibibytes) / 1024:8.0f}"


def main() -> None:
    print(f"{'':36} status  seconds      MiB")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "monster.spv")
        for name, make in [*((name, case.make) for name, case in AT_LIMITS.items()),
                           *((name, case.make) for name, case in PAST_LIMITS.items())]:
            path.write_bytes(make())
            print(f"{name:36} {measure(path)}", flush=True)


if __name__ == "__main__":
    main()
