"""Runs ir-tool, which exposes the IR's builder, verifier and text form."""

import subprocess

from devices.make import program

MODULE = "module size_x=48 size_y=4 size_z=1 wave=32"


class Refusal(Exception):
    """The tool failed, with this message."""


def ir_tool(*arguments: object, text: str = "") -> str:
    """What the tool prints. It runs on the small stack that the library promises to fit."""
    command = ["sh", "-c", 'ulimit -s 1024 && exec "$@"', "sh", str(program("ir-tool"))]
    run = subprocess.run(command + [str(argument) for argument in arguments], input=text,
                         capture_output=True, text=True, check=False)
    if run.returncode == 1:
        raise Refusal(run.stderr.strip())
    run.check_returncode()
    return run.stdout
