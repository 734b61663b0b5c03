"""The structure that docs/development.md promises."""

import ast
import subprocess
import sys

from hemhaw.config import RECIPE_ROOT

PACKAGE = RECIPE_ROOT / "local/hemhaw"
LAYERS = [
    "errors arrays cores threads config workspace audio formats networks packs",
    "corpora alignment features scoring",
    "gmm prosody insertion",
    "detector",
    "cutting restoring reports",
    "api stages",
    "cli peers benchmarks",
]
LEVEL = {name: level for level, names in enumerate(LAYERS) for name in names.split()}
RECIPE_ONLY = (
    "torch transformers scipy sklearn numba kenlm kaldi_native_io pocketsphinx matplotlib sentencepiece rapidfuzz "
    "num2words"
)


def test_imports_point_one_way():
    upward = []
    for path in set(PACKAGE.rglob("*.py")) - {PACKAGE / "__init__.py"}:
        own = LEVEL[path.relative_to(PACKAGE).parts[0].removesuffix(".py")]
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                for parts in ((prefix + alias.name).split(".") for alias in node.names):
                    if parts[0] == "hemhaw" and parts[1:] and LEVEL[parts[1]] > own:
                        upward.append((path.name, ".".join(parts)))
    assert upward == []


def test_every_step_has_its_script_and_every_conf_its_step():
    modules = {path.stem for path in (PACKAGE / "stages/steps").glob("[a-z]*.py")}
    assert {path.stem for path in (RECIPE_ROOT / "steps").glob("*.sh")} == modules
    assert {path.stem for path in (RECIPE_ROOT / "conf").glob("*.conf")} <= modules


def test_the_commands_load_without_the_recipe_extra():
    program = f"""
import importlib, sys
sys.modules.update(dict.fromkeys({RECIPE_ONLY.split()}))
from hemhaw.cli.main import COMMANDS
for name in COMMANDS:
    importlib.import_module("hemhaw.cli." + name)
import hemhaw, hemhaw.detector.transcripts, hemhaw.gmm.detector, hemhaw.prosody.detector
print(hemhaw.detect([0.0] * 16000))
"""
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout == "[]\n"
