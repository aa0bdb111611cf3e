"""The Python blocks of the manual run, each page as one script."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import polydisc

ROOT = Path(__file__).resolve().parents[2]


def blocks(page):
    text = (ROOT / page).read_text(encoding="utf-8")
    found = re.findall(r"^```py(?:thon)?\n(.*?)^```", text, re.MULTILINE | re.DOTALL)
    assert found, f"{page} has no Python block"
    return "\n".join(found)


def run(script, folder):
    """Give what a script prints, in a folder that has the examples."""
    (folder / "examples").symlink_to(ROOT / "examples")
    (folder / "page.py").write_text(script, encoding="utf-8")
    # A relative path to the package would not hold in that folder.
    package = {"PYTHONPATH": str(Path(polydisc.__file__).resolve().parents[1])}
    done = subprocess.run(
        [sys.executable, "page.py"],
        cwd=folder,
        env=os.environ | package,
        capture_output=True,
        text=True,
        timeout=300,
        check=False,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize("page", ["README.md", "python/README.md"])
def test_page_runs(page, tmp_path):
    run(blocks(page), tmp_path)


def test_dask_agrees_with_the_command(tmp_path):
    # The counts are those of the command `polydisc run` on the same curves.
    assert run(blocks("python/dask.md"), tmp_path).startswith("6367 soluble, 3633 insoluble\n0 undecided\n")
