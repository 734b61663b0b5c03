"""Time hemhaw, beside its peers where it has any, and print the tables of docs/speed.md.

Each benchmark's last result is kept, and the tables show all that are, so one can be run again alone. The exit code is
1 if a result differs from a peer's.
"""

import argparse
import contextlib
import pkgutil
import shutil
import sys
import tempfile
from pathlib import Path

from hemhaw.benchmarks.inputs import Inputs
from hemhaw.benchmarks.records import Comparison, Kept, machine, tables
from hemhaw.config import RECIPE_ROOT
from hemhaw.errors import HemhawError
from hemhaw.peers.weka import DEBIAN_JAR
from hemhaw.reports.recipe import markdown_table

# Each is a function that takes Inputs and yields records. It runs in an empty folder.
BENCHMARKS = {
    "features": "features:compare",
    "gmm": "gmm:compare",
    "j48": "j48:compare",
    "lattices": "lattices:compare",
    "rnnlm": "rnnlm:compare",
    "ngram": "ngram:compare",
    "alignment": "alignment:compare",
    "erm": "erm:compare",
    "transcoding": "transcoding:compare",
    "commands": "commands:on_one_file",
    "commands_short": "commands:on_short_files",
    "osce": "recipe:osce",
    "hours60": "recipe:sixty_hours",
    "short": "recipe:short_files",
    "long": "recipe:long_file",
    "demo": "recipe:demo",
    "demo10": "recipe:ten_demos",
}


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("utils/benchmark.sh", description=__doc__)
    add = parser.add_argument
    add("names", nargs="*", help=f"all, or some of: {', '.join(BENCHMARKS)}; with none, only print")
    add("--out", type=Path, default=Path("exp/benchmarks"), help="for results, and work files while they are needed")
    add("--keep", action="store_true", help="leave the work files too")
    add("--osce", type=Path, default=RECIPE_ROOT / "egs/osce", help="a finished work directory; it is only read")
    add("--ami", type=Path, default=RECIPE_ROOT / "egs/ami", help="the same for ami")
    add("--whisper", type=Path, default=Path("whisper-small"), help="erm's model")
    add("--weka", type=Path, default=DEBIAN_JAR, help="weka.jar")
    args = parser.parse_intermixed_args()
    if unknown := set(args.names) - {"all", *BENCHMARKS}:
        parser.error(f"there is no benchmark {min(unknown)!r}")
    return args


def main() -> int:
    args = _arguments()
    out = args.out.resolve()
    out.mkdir(parents=True, exist_ok=True)
    inputs = Inputs(*(path.resolve() for path in (args.osce, args.ami, args.whisper, args.weka)))
    failed = False
    for name in BENCHMARKS if "all" in args.names else args.names:
        folder = tempfile.mkdtemp(prefix=f"{name}.", dir=out)
        print(f"== {name}, in {folder}", file=sys.stderr)
        try:
            with contextlib.chdir(folder):
                records = list(pkgutil.resolve_name(f"{__package__}.{BENCHMARKS[name]}")(inputs))
        except (HemhawError, OSError, ModuleNotFoundError) as error:  # one missing peer need not cost the other rows
            print(f"{name}: error: {error}", file=sys.stderr)
            failed = True
        else:
            Kept(machine(), records).write(out / f"{name}.json")
            failed |= any(isinstance(record, Comparison) and not record.agrees for record in records)
        finally:
            if not args.keep:
                shutil.rmtree(folder)
    kept = {name: Kept.read(path) for name in BENCHMARKS if (path := out / f"{name}.json").exists()}
    print("\n\n".join(f"### {table.title}\n\n{markdown_table(table)}" for table in tables(kept)))
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
