"""The benchmarks and tools are too slow to run here, but a rename must not break their imports."""

import importlib
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
SCRIPTS = sorted(path for folder in ("benchmarks", "tools") for path in (ROOT / folder).glob("[!_]*.py"))


@pytest.mark.parametrize("path", SCRIPTS, ids=lambda path: path.stem)
def test_it_imports(path):
    assert importlib.import_module(f"{path.parent.name}.{path.stem}").__doc__
