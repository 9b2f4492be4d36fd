import functools
import subprocess
import tempfile
from pathlib import Path

import darf
import pytest


@pytest.fixture
def home(monkeypatch):
    # Not in the temporary folder, which darf treats as scratch space.
    with tempfile.TemporaryDirectory(prefix="darf-test-", dir=Path.home()) as folder:
        monkeypatch.setenv("HOME", folder)
        for name in ("XDG_STATE_HOME", "XDG_CONFIG_HOME", "CLAUDE_CONFIG_DIR"):
            monkeypatch.delenv(name, raising=False)
        (Path(folder) / "Documents").mkdir()
        (Path(folder) / "Documents/thesis.txt").write_text("The only copy.")
        yield Path(folder)


@pytest.fixture
def project(home):
    subprocess.run(["git", "init", "-q", "-b", "feature/login", home / "app"], check=True)
    return home / "app"


@pytest.fixture
def new_engine(home):
    return functools.partial(darf.Engine, home / "managed-settings.json")
