"""Real programs give the same results under clcheck, are seen in full, and draw no false alarm."""

import os
import re
import subprocess
import sys
from importlib.util import find_spec

import pytest
from harness import TIMEOUT, check, require

FILTERS = "avgblur_opencl=2,unsharp_opencl,sobel_opencl,convolution_opencl,transpose_opencl"
FFMPEG = (
    "-v error -nostdin -init_hw_device opencl=o:0.0 -filter_hw_device o -f lavfi -i testsrc2=s=160x120:r=10:d=1"
    f" -vf format=yuv420p,hwupload,{FILTERS},hwdownload,format=yuv420p -f md5 -"
)
OPENCV = """
import hashlib, cv2, numpy
image = cv2.UMat((numpy.arange(96 * 128 * 3) % 251).astype("uint8").reshape(96, 128, 3))
for _ in range(5):
    grey = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
    edges = cv2.threshold(cv2.absdiff(grey, cv2.flip(grey, 1)), 20, 255, cv2.THRESH_BINARY)[1]
    small = cv2.resize(cv2.GaussianBlur(edges, (5, 5), 1), (50, 40))
print(cv2.ocl.useOpenCL(), hashlib.sha256(small.get()).hexdigest())
"""
TINYGRAD = """
from tinygrad import Tensor
x = Tensor([[float(i * j % 7) for i in range(16)] for j in range(16)])
for _ in range(5):
    x = (x @ x.T).softmax().realize()
print(x.sum(axis=0).tolist())
"""


def require_module(name):
    if not find_spec(name):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")


def compare(folder, command, *options, varying=r"^$", **env):
    """Returns the launches, which must be as many as the driver traces in a bare run."""
    run = check(folder, command, *options, env=env)  # first, so that it meets the program's caches cold
    trace = folder / "trace"
    tracing = {"POCL_TRACING": "text", "POCL_TRACING_OPT": str(trace)}
    bare = subprocess.run(
        command, cwd=folder, env={**os.environ, **env, **tracing}, capture_output=True, text=True, timeout=TIMEOUT
    )
    assert (run.status, run.findings, run.summary["unchecked"]) == (bare.returncode, [], []), run.stderr
    assert run.status == 0
    assert re.sub(varying, "", run.stdout) == re.sub(varying, "", bare.stdout) != ""
    assert run.summary["launches"] == (trace.read_text().count("ndrange_kernel | queued") if trace.exists() else 0)
    return run.summary["launches"]


def test_clinfo(tmp_path):
    sized_by_free_memory = r"(?m)^.*(Global memory size|Max memory allocation|Max size for 1D|image size).*$"
    assert compare(tmp_path, [require("clinfo")], varying=sized_by_free_memory) == 0


def test_clpeak(tmp_path):
    command = [require("clpeak"), "-p", "0", "-d", "0", "--kernel-latency"]
    assert compare(tmp_path, command, varying=r"[\d.]+ (us|MHz)") == 20_002


def test_clblast(tmp_path):
    assert compare(tmp_path, [require("clblast_test_xaxpy")]) == 144


def test_ffmpeg(tmp_path):
    assert compare(tmp_path, [require("ffmpeg"), *FFMPEG.split()]) == 180


def test_opencv_with_a_cold_cache_and_a_warm_one(tmp_path):
    require_module("cv2")
    env = {"OPENCV_OPENCL_DEVICE": ":CPU:", "OPENCV_OPENCL_CACHE_DIR": str(tmp_path / "cache")}
    cold, warm = (compare(tmp_path, [sys.executable, "-c", OPENCV], **env) for _ in range(2))
    assert cold == warm >= 25


def test_tinygrad(tmp_path):
    require_module("tinygrad")
    assert compare(tmp_path, [sys.executable, "-c", TINYGRAD], DEV="CL", CACHEDB=str(tmp_path / "cache.db")) >= 10
