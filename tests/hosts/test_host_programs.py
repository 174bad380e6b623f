"""Hosts other than a plain C program."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from harness import check, read_records, require
from hosts.workloads import LIBRARY, MAIN, assert_seen, compile_workload

import clcheck


def other_pythons():
    """One interpreter for each other minor version, from PATH and from pyenv."""
    found = {}
    folders = [*Path.home().glob(".pyenv/versions/*/bin"), *map(Path, os.get_exec_path())]
    for path in (each for folder in folders if "shims" not in folder.parts for each in folder.glob("python3.*")):
        if path.suffix[1:].isdigit() and int(path.suffix[1:]) != sys.version_info.minor:
            found.setdefault(path.name, str(path))
    return list(found.values()) or ["a python of another minor version"]


@pytest.mark.parametrize("python", other_pythons(), ids=os.path.basename)
def test_another_python(tmp_path, python):
    library = compile_workload(tmp_path, LIBRARY, "-shared", "-fPIC")
    (tmp_path / "host.py").write_text(f"import ctypes\nrun = ctypes.CDLL('{library}').run\nrun()\nrun()\n")
    run = check(tmp_path, [require(python), "host.py"])
    assert_seen(run, times=2)
    assert [(Path(e["stack"][-1]["file"]).name, e["stack"][-1]["line"]) for e in run.findings] == [
        ("host.py", 3),
        ("host.py", 4),
    ]


def test_a_jvm_through_jni(tmp_path):
    library = compile_workload(tmp_path, "void Java_Host_run(void *env, void *type) { work(); }", "-shared", "-fPIC")
    (tmp_path / "Host.java").write_text(f"""class Host {{
      static native void run();
      public static void main(String[] words) throws Exception {{
        System.load("{library}");
        run();
        System.gc();
        Thread thread = new Thread(Host::run);
        thread.start();
        thread.join();
      }}
    }}""")
    subprocess.run([require("javac"), "Host.java"], cwd=tmp_path, check=True)
    run = check(tmp_path, [require("java"), "Host"], env={"POCL_SIGFPE_HANDLER": "0"})
    assert_seen(run, times=2)
    (finding,) = run.findings
    own = [each["function"] for each in finding["stack"] if not each.get("library")]
    assert own == ["set_buffer", "work", "Java_Host_run"]


OWN_OPTIONS = 'const char *__asan_default_options(void) { return "detect_leaks=0"; }\n'


@pytest.mark.parametrize(
    ("flags", "start", "env"),
    [
        ((), "", {"LSAN_OPTIONS": "detect_leaks=0"}),
        ((), "", {"ASAN_OPTIONS": "detect_leaks=0"}),
        ((), OWN_OPTIONS, {}),
        (("-static-libasan",), "", {"ASAN_OPTIONS": "detect_leaks=0"}),
    ],
    ids=["plain", "variable", "own defaults", "static"],
)
def test_an_address_sanitizer_build(tmp_path, flags, start, env):
    app = compile_workload(tmp_path, start + MAIN, "-fsanitize=address", *flags)
    assert_seen(check(tmp_path, app, env=env))


def test_address_sanitizer_still_finds_the_programs_fault(tmp_path):
    main = "int main(void) { work(); char *volatile text = malloc(1); return text[1]; }"
    run = check(tmp_path, compile_workload(tmp_path, main, "-fsanitize=address"))
    assert "heap-buffer-overflow" in run.stderr
    assert run.rules == ["constant-arg-size"]


def test_a_shell_script(tmp_path):
    script = tmp_path / "job.sh"
    script.write_text(f"#!/bin/sh\ncd /\n{compile_workload(tmp_path)} | cat\nexec {tmp_path}/app\n")
    script.chmod(0o755)
    run = check(tmp_path, script)
    assert_seen(run, times=2)
    assert (len(run.findings), run.summary["processes"]) == (1, 2)


def test_make(tmp_path):
    compile_workload(tmp_path)
    (tmp_path / "Makefile").write_text("all: one two\none two:\n\tcc --version >$@\n\t./app\n")
    assert_seen(check(tmp_path, [require("make"), "-j2"]), times=2)


def test_mpirun(tmp_path):
    main = "#include <mpi.h>\nint main(void) { MPI_Init(0, 0); work(); MPI_Finalize(); }"
    app = compile_workload(tmp_path, main, compiler=require("mpicc"))
    only_here = ["--mca", "btl", "self,vader", "--mca", "oob_tcp_if_include", "lo", "--host", "localhost:2"]
    run = check(tmp_path, [require("mpirun"), "--allow-run-as-root", "--oversubscribe", *only_here, "-n", "2", app])
    assert_seen(run, times=2)


@pytest.mark.parametrize("name", ["my tools", "a:b $c"])
def test_clcheck_under_an_awkward_path(tmp_path, name):
    shutil.copytree(Path(clcheck.__file__).parent, tmp_path / name / "clcheck")
    script = f'echo "$LD_PRELOAD"; readlink -f "$LD_PRELOAD"; {compile_workload(tmp_path)}'
    command = [sys.executable, "-m", "clcheck", "run", "--log", "log.jsonl", "sh", "-c", script]
    done = subprocess.run(command, cwd=tmp_path / name, capture_output=True, text=True, timeout=120)
    assert f"/{name}/clcheck/_shim" in done.stdout
    assert (done.returncode, read_records(tmp_path / name / "log.jsonl")[-1]["launches"]) == (1, 3)
