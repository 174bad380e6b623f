import os
import shutil
import subprocess

from harness import CLCHECK, compile_c


def doctor(folder, **env):
    done = subprocess.run(
        [*CLCHECK, "doctor"], cwd=folder, env={**os.environ, **env}, capture_output=True, text=True, timeout=600
    )
    assert done.stderr == ""
    return done.returncode, done.stdout


def lines(output, state):
    return [line.split(None, 1)[1] for line in output.splitlines() if line.split()[0] == state]


def test_every_route_finds_the_fault_with_no_tools_and_whatever_the_project_ignores(tmp_path):
    (tmp_path / "clcheck.toml").write_text('ignore = ["arg-index"]\n')
    (tmp_path / "ld").symlink_to(shutil.which("ld"))  # PoCL links its kernels with it
    status, output = doctor(tmp_path, PATH=str(tmp_path))
    assert status == 0, output
    for route in ("linked", "dlopen and dlsym", "pyopencl"):
        assert f"{route}: the known fault was found" in lines(output, "ok")
    assert [line.partition(":")[0] for line in lines(output, "missing")] == ["addr2line", "readelf"]
    assert "install binutils" in output


def test_no_driver(tmp_path):
    status, output = doctor(tmp_path, OCL_ICD_VENDORS=str(tmp_path))
    assert status == 3
    assert lines(output, "missing") == [f"no driver is registered in {tmp_path}", "no loader lists a platform"]
    assert "pocl-opencl-icd" in output


def test_broken_drivers_are_named_with_their_causes(tmp_path):
    (tmp_path / "a.icd").write_text("libgone\x1b[2J.so\n")
    (tmp_path / "b.icd").touch()
    status, output = doctor(tmp_path, OCL_ICD_VENDORS=str(tmp_path))
    gone, empty = lines(output, "FAILED")
    assert status == 1
    assert "a.icd: libgone\\x1b[2J.so: cannot open shared object file" in gone
    assert empty.endswith("b.icd: the file is empty")


def test_a_driver_that_crashes_is_not_taken_for_a_missing_loader(tmp_path):
    source = "#include <stdlib.h>\n__attribute__((constructor)) static void start(void) { abort(); }"
    (tmp_path / "crash.icd").write_text(str(compile_c(tmp_path, source, "-shared", "-fPIC", libraries=())))
    status, output = doctor(tmp_path, OCL_ICD_VENDORS=str(tmp_path))
    assert status == 1
    assert any(line.endswith("crash.icd: it died of signal 6") for line in lines(output, "FAILED"))
    assert "ocl-icd" not in output


def test_no_system_loader_leaves_pyopencl(tmp_path):
    (tmp_path / "libOpenCL.so.1").touch()
    status, output = doctor(tmp_path, LD_LIBRARY_PATH=str(tmp_path))
    assert status == 0, output
    assert lines(output, "missing")[0].startswith("system loader:")
    assert "ocl-icd-libopencl1" in output
    assert [line for line in lines(output, "ok") if "fault" in line] == ["pyopencl: the known fault was found"]


def test_a_fault_that_goes_unseen_fails(tmp_path):
    source = '#include <stdlib.h>\n__attribute__((constructor)) static void f(void) { unsetenv("CLCHECK_CHANNEL"); }'
    status, output = doctor(tmp_path, LD_PRELOAD=str(compile_c(tmp_path, source, "-shared", "-fPIC", libraries=())))
    assert status == 1
    assert "linked: the known fault went unseen" in lines(output, "FAILED")


def test_a_driver_that_cannot_build_is_told_from_a_fault_of_clcheck(tmp_path):
    source = "int clBuildProgram(void) { return -3; }"
    status, output = doctor(tmp_path, LD_PRELOAD=str(compile_c(tmp_path, source, "-shared", "-fPIC", libraries=())))
    assert status == 1
    cause = "the driver cannot run a kernel, even without clcheck (clBuildProgram returned -3)"
    assert f"linked: {cause}" in lines(output, "FAILED")


def test_the_extension_route(tmp_path, newer_driver):
    status, output = doctor(tmp_path)
    assert status == 0, output
    assert any(line.startswith("extension pointer") for line in lines(output, "ok"))
