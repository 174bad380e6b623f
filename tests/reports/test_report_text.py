import io
import subprocess
import sys

from reports.sample_logs import device, frame, kernel, run, violation

from clcheck.reports.text import render_finding, render_summary, use_colour


def test_finding(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    record = violation(
        call="clSetKernelArg",
        arg_index=0,
        hint="shrink it",
        detail="one\n\ttwo\n",
        also=[{"name": "a", "limit": 65536}, {"name": "b", "limit": 65536}, {"name": "c", "limit": None}],
        stack=[
            frame("setArg", "/usr/include/CL/opencl.hpp", library=True),
            frame("bind", f"{tmp_path}/src/dock.c", 88),
            frame("stripped", None, None, offset=0x2F),
            frame(None, None, None, offset=0x1000),
            frame("main", f"{tmp_path}-other/main.c"),
            frame("_start", None, library=True),
        ],
        related=[{"label": "released", "stack": [frame()]}],
    )
    assert render_finding(record, count=1200).split("\n") == [
        "error[constant-arg-size]: too big",
        "  in clSetKernelArg, argument 0; 1,200 times",
        "    bind           src/dock.c:88",
        "    stripped+0x2f  /opt/dock",
        "    ??             /opt/dock+0x1000",
        f"    main           {tmp_path}-other/main.c:140",
        "  released:",
        "    main  docking.c:140",
        "  | one",
        "  |         two",
        "  also: a, b (65,536); c",
        "  help: shrink it",
    ]


def test_the_users_place_is_shown_however_deep():
    text = render_finding(violation(stack=[frame(f"f{depth}", None) for depth in range(30)] + [frame()]))
    assert "docking.c:140" in text
    assert text.endswith("... 25 more frames")


def test_a_stack_of_library_frames_is_kept():
    assert "docking.c" in render_finding(violation(stack=[frame(library=True)]))


def test_closing_line():
    assert render_summary(run()[-1]) == "clcheck: no errors or warnings; 5 launches in 1 process"
    failed = render_summary(run(failures=["a rule crashed"])[-1]).split("\n")
    assert failed[0] == "clcheck failed: a rule crashed"
    assert failed[1].startswith("clcheck: INCOMPLETE")


def test_matrix_needs_a_target():
    real = device("pocl", target=False)
    assert "\n" not in render_summary(run()[-1], [kernel("k", real)])
    lines = render_summary(run()[-1], [kernel("a", real), kernel("b", device("amd", "work-group-size"), real)])
    assert lines.split("\n")[:-1] == [
        "kernels against targets: 1 of 2 fit everywhere",
        "  kernel   pocl (real)  amd",
        "  b        fits         work-group-size",
        "  a        fits         -",
    ]


def test_a_large_matrix_fits_a_screen():
    fitting = [device(f"some-vendor-device-{number}") for number in range(19)]
    kernels = [kernel(f"{'long' * 30}{number}", *fitting) for number in range(2000)]
    kernels.append(kernel("zeta", *fitting[1:], device("some-vendor-device-0", "local-memory-size")))
    lines = render_summary(run()[-1], kernels).split("\n")
    assert len(lines) < 35
    assert max(map(len, lines)) <= 120
    assert lines[2].split() == ["zeta", "A", *"." * 18]
    assert "A local-memory-size" in lines[-2]


def test_colour(monkeypatch):
    terminal = io.StringIO()
    terminal.isatty = lambda: True
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)
    assert use_colour(terminal)
    assert not use_colour(io.StringIO())
    monkeypatch.setenv("NO_COLOR", "1")
    assert not use_colour(terminal)
    assert render_finding(violation(), colour=True).startswith("\x1b[1;31merror")


def test_import_is_light():
    code = "import sys; old = set(sys.modules); import clcheck.reports.text; print(*set(sys.modules) - old)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"typing", "json", "msgspec", "sqlite3", "jinja2"} & set(loaded)
