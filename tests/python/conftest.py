import os
import subprocess
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def build():
    return Path(os.environ["BITSIEVE_BUILD"])


@pytest.fixture
def shell(build, tmp_path):
    """Runs a bash script in the test's folder, with the built command on the PATH."""

    def run(script, stdin=""):
        done = subprocess.run(
            ["bash", "-eo", "pipefail", "-c", script],
            input=stdin,
            cwd=tmp_path,
            env=os.environ | {"PATH": f"{build}:{os.environ['PATH']}"},
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return run
