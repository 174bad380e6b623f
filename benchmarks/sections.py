"""What is measured. Each section prints a Markdown table."""

import shutil
import statistics
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from benchmarks.programs import CLCHECK, HERE, compile_program
from benchmarks.timing import BARE, Checker, Sample, in_turn, median_ratio, print_head, print_row, run_once

ONE_THREAD = {"POCL_DEVICES": "basic"}  # keeps PoCL's own threads out of the figures
CHECKED = Checker("clcheck", [*CLCHECK, "run", "--"])
WITH_TARGETS = Checker("with `--target desktop`", [*CLCHECK, "run", "--target=desktop", "--"], (0, 1))
STEPS = dict.fromkeys(("set-same", "set-varied", "set-two-threads"), 200_000) | dict.fromkeys(
    ("launch-same", "launch-varied", "launch-event", "write-varied", "buffer-churn", "kernel-churn"), 10_000
)
FILTERS = "hwupload,avgblur_opencl=2,unsharp_opencl,sobel_opencl,convolution_opencl,transpose_opencl,hwdownload"
PROGRAMS = {
    "clpeak, kernel latency": ["clpeak", "-p", "0", "-d", "0", "--kernel-latency"],
    "CLBlast, gemv test": ["clblast_test_xgemv"],
    "ffmpeg, five filters": [
        *["ffmpeg", "-nostdin", "-init_hw_device", "opencl=o:0.0", "-filter_hw_device", "o", "-f", "lavfi"],
        *["-i", "testsrc2=s=160x120:r=10:d=1", "-vf", f"format=yuv420p,{FILTERS},format=yuv420p", "-f", "md5", "-"],
    ],
    "OpenCV, 30 frames": [sys.executable, str(HERE / "workloads" / "opencv_pipeline.py")],
    "pyopencl, 100,000 launches": [sys.executable, str(HERE / "workloads" / "launch_loop.py")],
}


class Bench(NamedTuple):
    folder: Path
    peers: Sequence[Checker]
    repeats: int
    seed: int

    def pattern(self, name: str, steps: int, rounds: int = 1, *, opened: bool = False) -> list[str]:
        program = compile_program("calls", self.folder, *["-DOPENED"] * opened)
        return [str(program), name, str(steps), str(rounds), str(self.seed)]


def _seconds(samples: Sequence[Sample]) -> list[float]:
    return [each.seconds for each in samples]


def _printed(samples: Sequence[Sample], column: int) -> list[float]:
    return [float(each.output.split()[column]) for each in samples]


def calls(bench: Bench) -> None:
    checkers = [CHECKED, WITH_TARGETS, *bench.peers]
    print_head("Pattern", "bare, ns", *(each.name for each in checkers))
    for name, opened in [*((name, False) for name in STEPS), ("set-varied", True), ("launch-varied", True)]:
        samples = in_turn(bench.pattern(name, STEPS[name], 7, opened=opened), checkers, bench.repeats, **ONE_THREAD)
        bare = _printed(samples[BARE.name], 0)
        ratios = [median_ratio(_printed(samples[each.name], 0), bare) for each in checkers]
        print_row(name + ", by `dlsym`" * opened, f"{statistics.median(bare):.1f}", *ratios)


def launches(bench: Bench) -> None:
    """For a GPU, whose launches vary more from process to process than clcheck adds to them."""
    program = str(compile_program("calls", bench.folder, "-DOPENED", "-DPAIRED"))
    print_head("Launch, against the driver's own", "driver, ns", "loader", CHECKED.name, "clcheck, worst run")
    for name in ("launch-same", "launch-varied"):
        command = [program, name, "500", "201", str(bench.seed)]
        bare, checked = in_turn(command, [CHECKED], bench.repeats, **ONE_THREAD).values()
        ratios = [statistics.median(_printed(each, 3)) for each in (bare, checked)] + [max(_printed(checked, 3))]
        print_row(name, f"{statistics.median(_printed(bare, 0)):.0f}", *(f"{each:.3f}" for each in ratios))


def _wall_row(label: str, bare: Sequence[Sample], checked: Sequence[Sample], *others: Sequence[Sample]) -> None:
    if not bare or not checked:
        print_row(label, "fails")
        return
    base = _seconds(bare)
    added = statistics.median(each - before for each, before in zip(_seconds(checked), base, strict=False))
    ratios = [median_ratio(_seconds(each), base) for each in (checked, *others)]
    print_row(label, f"{statistics.median(base):.2f}", f"{added:+.2f}", *ratios)


def programs(bench: Bench) -> None:
    print_head("Program", "bare, s", "added, s", CHECKED.name, *(each.name for each in bench.peers))
    for label, command in PROGRAMS.items():
        if shutil.which(command[0]):
            _wall_row(label, *in_turn(command, [CHECKED, *bench.peers], bench.repeats).values())
    tests = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", PROGRAMS["pyopencl, 100,000 launches"][1]]
    ways = {"under `pytest --clcheck`": "--clcheck", "with the ini option `clcheck = true`": "-o clcheck=true"}
    plugins = [Checker(label, ["env", f"PYTEST_ADDOPTS={options}"]) for label, options in ways.items()]
    samples = in_turn(tests, plugins, bench.repeats)
    for label in ways:
        _wall_row(f"the same {label}", samples[BARE.name], samples[label])


def strain(bench: Bench) -> None:
    faulty = Checker("clcheck", [*CLCHECK, "run", "--target=apple-intel-mac-cpu", "--"], (1,))
    one_core = Checker("clcheck", ["taskset", "-c", "0", *CHECKED.prefix])
    eight_times = ["sh", "-c", 'for i in 1 2 3 4 5 6 7 8; do "$@" & done; wait', "sh"]
    cases = [
        ("1,000,000 launches with one violation", bench.pattern("launch-deep", 1_000_000), faulty),
        ("100,000 launches of different ranges", bench.pattern("launch-sizes", 100_000), CHECKED),
        (
            "1,000,000 buffers in turn, one core",
            ["taskset", "-c", "0", *bench.pattern("buffer-churn", 10**6)],
            one_core,
        ),
        ("8 threads of 200,000 launches", bench.pattern("launch-eight-threads", 200_000), CHECKED),
        ("8 processes of 500,000 launches", [*eight_times, *bench.pattern("launch-varied", 500_000)], CHECKED),
    ]
    print_head("Whole process", "bare, s", "added, s", CHECKED.name)
    for label, command, checker in cases:
        _wall_row(label, *in_turn(command, [checker], bench.repeats, **ONE_THREAD).values())


def kernels(bench: Bench) -> None:
    program = str(compile_program("kernels", bench.folder))
    logging = Checker("clcheck", [*CLCHECK, "run", f"--log={bench.folder}/kernels.jsonl", "--"])
    cases = {
        "2,000 in one program, with 10 parameter lists": ("named", 2000, 10),
        "the same, from `clCreateKernelsInProgram`": ("listed", 2000, 10),
        "2,000 in one program, each with a random list": ("named", 2000, 2000),
        "100 with random lists, each in a program from source": ("sources", 100, 100),
        "500 with 10 lists, each in a program from a binary": ("binaries", 500, 10),
    }
    print_head("Different kernels", "bare, s", "added, s", CHECKED.name)
    for label, case in cases.items():
        command = [program, *map(str, case), str(bench.seed), str(bench.folder)]
        _wall_row(label, *in_turn(command, [logging], bench.repeats, **ONE_THREAD).values())


def memory(bench: Bench) -> None:
    cases = {
        "40,000 calls": bench.pattern("buffer-churn", 10_000),
        "10,000,000 calls": bench.pattern("buffer-churn", 10_000, 250),
        "100,000 live buffers": bench.pattern("live-buffers", 100_000),
        "1,000,000 live buffers": bench.pattern("live-buffers", 1_000_000),
    }
    print_head("Peak resident memory", "added to the program, MB", "checker, MB")
    for label, command in cases.items():
        bare, checked = in_turn(command, [CHECKED], 1, **ONE_THREAD).values()
        added = _printed(checked, 1)[0] - _printed(bare, 1)[0]
        print_row(label, f"{added / 1000:.1f}", f"{_printed(checked, 2)[0] / 1000:.0f}")


def _must_run(command: Sequence[str], status: int = 0) -> Sample:
    sample = run_once(command, ONE_THREAD, [status])
    if not sample:
        sys.exit(f"failed: {' '.join(command)}")
    return sample


def _until_the_program_starts() -> float:
    before = time.time()
    return float(_must_run([*CLCHECK, "run", "--allow-no-opencl", "date", "+%s.%N"]).output) - before


def _report_lines_a_second(bench: Bench, lines: int = 600_000) -> float:
    log = bench.folder / "long.jsonl"
    _must_run([*CLCHECK, "run", "--target=apple-intel-mac-cpu", f"--log={log}", *bench.pattern("launch-deep", 1)], 1)
    one_run = log.read_text()
    log.write_text(one_run * (lines // one_run.count("\n")))
    return lines / _must_run([*CLCHECK, "report", str(log)], 1).seconds


def commands(bench: Bench) -> None:
    waits: dict[str, Callable[[], float]] = {
        "from `clcheck run` to the program's start": _until_the_program_starts,
        "`clcheck --help`": lambda: _must_run([*CLCHECK, "--help"]).seconds,
        "starting Python alone": lambda: _must_run([sys.executable, "-c", ""]).seconds,
    }
    print_head("Command", "")
    for label, wait in waits.items():
        print_row(label, f"{statistics.median(wait() for _ in range(4 * bench.repeats)) * 1000:.0f} ms")
    print_row(
        "`clcheck report`, the 600,000 lines of 200,000 runs",
        f"{round(_report_lines_a_second(bench), -3):,.0f} lines/s",
    )


SECTIONS = {each.__name__: each for each in (calls, launches, programs, strain, kernels, memory, commands)}
