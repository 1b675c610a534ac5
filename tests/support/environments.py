"""New virtual environments, for the tests that install the package beside another one."""

import subprocess
import sys
from pathlib import Path

from support.shared import ROOT

UV = Path(sys.executable).with_name("uv")


def new_environment(folder, *arguments):
    """Run `uv pip install` from the checkout into a new environment, and return its folder of programs."""
    subprocess.run([UV, "venv", "--quiet", "--python", sys.executable, folder], check=True)
    subprocess.run([UV, "pip", "install", "--quiet", "--python", folder, *arguments], cwd=ROOT, check=True)
    return folder / "bin"
