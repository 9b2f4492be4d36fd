"""Builds with maturin, and adds the `darf` command, which maturin cannot put beside a module.

`DARF_PROFILE` names a cargo profile other than `release`. `DARF_BINARY` names a command that is
already built.
"""

import json
import os
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import maturin
from maturin import (  # noqa: F401
    build_editable,
    build_sdist,
    get_requires_for_build_sdist,
    get_requires_for_build_wheel,
    prepare_metadata_for_build_wheel,
)

# maturin copies this folder into the wheel, and pip puts its `scripts` on the PATH.
DATA = Path("darf._native.data")


def build_command(profile: str) -> str:
    cargo = ["cargo", "build", "--package", "darf-cli", "--profile", profile]
    output = subprocess.check_output([*cargo, "--message-format", "json-render-diagnostics"])
    artifacts = (json.loads(line).get("executable") for line in output.splitlines())
    return str(next(filter(None, artifacts)))


@contextmanager
def command_in_data(binary: str) -> Iterator[None]:
    (DATA / "scripts").mkdir(parents=True, exist_ok=True)
    try:
        shutil.copy(binary, DATA / "scripts" / "darf")
        yield
    finally:
        shutil.rmtree(DATA)


def build_wheel(
    wheel_directory: str,
    config_settings: dict[str, Any] | None = None,
    metadata_directory: str | None = None,
) -> str:
    profile = os.environ.get("DARF_PROFILE", "release")
    arguments = [*maturin.get_maturin_pep517_args(config_settings), "--profile", profile]
    settings = {**(config_settings or {}), "maturin.build-args": arguments}
    with command_in_data(os.environ.get("DARF_BINARY") or build_command(profile)):
        return str(maturin.build_wheel(wheel_directory, settings, metadata_directory))
