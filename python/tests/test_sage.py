"""Sage takes over signals and changes the class of fractions, so its tests run in a process of their own."""

import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest


@pytest.mark.skipif(not find_spec("passagemath_symbolics"), reason="Sage is not installed")
def test_in_sage():
    command = [sys.executable, "-m", "pytest", "--quiet", Path(__file__).with_name("in_sage.py")]
    done = subprocess.run(command, capture_output=True, text=True, timeout=600, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
