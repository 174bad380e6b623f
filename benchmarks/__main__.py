"""Measures what clcheck costs, beside a bare run and any other checkers that are installed."""

import argparse
import tempfile
from pathlib import Path

from benchmarks.sections import SECTIONS, Bench
from benchmarks.timing import Checker


def _layer(text: str) -> Checker:
    name, _, paths = text.rpartition("=")
    layers = [Path(each).resolve() for each in paths.split(":")]
    for each in layers:
        if not each.is_file():  # the loader would skip it without a word
            raise argparse.ArgumentTypeError(f"there is no layer at {each}")
    return Checker(name or layers[0].stem, ["env", f"OPENCL_LAYERS={':'.join(map(str, layers))}"])


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("--only", action="append", choices=list(SECTIONS), help="run this section; repeatable")
    parser.add_argument("--oclgrind", metavar="PROGRAM", help="also time 'PROGRAM --check-api'")
    parser.add_argument(
        "--layer", metavar="[NAME=]PATH[:PATH]", type=_layer, action="append", default=[], help="also time these layers"
    )
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    peers = options.layer + [Checker("Oclgrind", [options.oclgrind, "--check-api"])] * bool(options.oclgrind)
    with tempfile.TemporaryDirectory() as folder:
        for name in options.only or SECTIONS:
            SECTIONS[name](Bench(Path(folder), peers, options.repeats, options.seed))


if __name__ == "__main__":
    main()
