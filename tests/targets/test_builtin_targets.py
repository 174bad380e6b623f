import subprocess
import sys
from pathlib import Path

import pytest
from targets.target_samples import AMD_PLATFORM

from clcheck.errors import UsageError
from clcheck.model.profile import Profile
from clcheck.targets import QUERIES, make_profile, resolve, unknown_limits
from clcheck.targets.lookup import built_in

AMD = "Advanced Micro Devices, Inc."


def one(name):
    [profile] = resolve([name])
    return profile


def test_every_built_in_resolves_and_has_a_source():
    profiles = resolve(each["name"] for each in built_in())
    assert len(profiles) == 20
    assert all(each.is_target and each.source for each in profiles)


def test_queries_name_fields_of_the_profile():
    assert set(QUERIES) <= set(Profile._fields)
    assert QUERIES["image2d_max_width"] == "CL_DEVICE_IMAGE2D_MAX_WIDTH"


@pytest.mark.parametrize(
    ("group", "size"), [("nvidia", 3), ("amd", 5), ("intel", 3), ("apple", 2), ("mobile", 3), ("desktop", 13)]
)
def test_groups(group, size):
    assert len(resolve([group])) == size


def test_no_duplicates_and_the_order_is_kept():
    names = [each.name for each in resolve(["nvidia-h200", "nvidia", "nvidia-h200"])]
    assert names == ["nvidia-h200", "nvidia-gtx-1650", "nvidia-rtx-4070-laptop"]


@pytest.mark.parametrize(("name", "advice"), [("nvida", "'nvidia'"), ("AMD", "'amd'"), ("zzz", "clcheck devices")])
def test_unknown_name(name, advice):
    with pytest.raises(UsageError, match=advice):
        resolve([name])


def test_minimum_holds_memory_limits_only():
    profile = one("opencl-minimum")
    assert {field: getattr(profile, field) for field in QUERIES if getattr(profile, field) is not None} == {
        "max_constant_buffer_size": 65536,
        "max_constant_args": 8,
        "local_mem_size": 32768,
        "max_parameter_size": 1024,
        "max_mem_alloc_size": 32 << 20,
    }
    assert unknown_limits(profile) == []


def test_absent_limits_are_named():
    assert unknown_limits(one("mali-bifrost-g72")) == ["CL_DEVICE_MAX_WORK_ITEM_SIZES"]
    assert unknown_limits(one("nvidia-gtx-1650")) == []


def test_vendor_behaviour_of_built_ins():
    for each in resolve(["nvidia", "nvidia-geforce-310m"]):
        assert (each.max_global_size, each.local_mem_reserved, each.kernel_limit_is_advice) == (2**31 - 1, 1, True)
    for each in resolve(["amd"]):
        assert (each.max_global_size, each.local_mem_reserved, each.kernel_limit_is_advice) == (2**32 - 1, 0, False)
    assert one("amd-vega20-rocm").max_work_group_size_amd == 1024
    assert one("amd-vega-apu-windows").max_work_group_size_amd is None
    assert not any(each.vendor or each.max_global_size for each in resolve(["apple", "intel", "mobile"]))


@pytest.mark.parametrize(
    ("vendor", "version", "platform", "expected"),
    [
        ("NVIDIA Corporation", "OpenCL 3.0 CUDA", "NVIDIA CUDA", "NVIDIA"),
        ("NVIDIA Corporation", "OpenCL 3.0 CUDA", "", "NVIDIA"),
        ("NVIDIA Corporation", "OpenCL 3.0 PoCL HSTR: CUDA-sm_75", "Portable Computing Language", ""),
        ("NVIDIA", "OpenCL 1.2", "Apple", ""),
        (AMD, "OpenCL 2.0 ", AMD_PLATFORM, "AMD"),
        ("AuthenticAMD", "OpenCL 1.2 AMD-APP (1800.8)", AMD_PLATFORM, ""),
        ("AuthenticAMD", "OpenCL 3.0 PoCL", "Portable Computing Language", ""),
        ("AMD", "OpenCL 1.1 Mesa 23.2", "Clover", ""),
        ("AMD", "OpenCL 3.0", "rusticl", ""),
        ("AMD", "OpenCL 1.2", "Apple", ""),
    ],
)
def test_behaviour_follows_the_driver(vendor, version, platform, expected):
    assert make_profile("x", limits={}, vendor=vendor, version=version, platform=platform).vendor == expected


@pytest.mark.parametrize(
    ("version", "answer", "expected"),
    [("OpenCL 1.2", None, False), ("OpenCL 2.1", None, True), ("OpenCL 3.0", None, None), ("OpenCL 3.0", 1, True)],
)
def test_non_uniform_support(version, answer, expected):
    profile = make_profile("x", limits={"CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT": answer}, version=version)
    assert profile.non_uniform_work_group_support is expected


@pytest.mark.parametrize("odd", [-1, 2**64, "many", 1.5, [], [0, 0, 0], {}, b"\0"])
def test_odd_answers_of_a_real_device_are_unknown(odd):
    limits = dict.fromkeys(QUERIES.values(), odd)
    assert make_profile("x", limits=limits, version="\0junk") == Profile("x")
    with pytest.raises(UsageError):
        make_profile("x", limits=limits, is_target=True)


def test_built_in_names_load_no_readers():
    script = "import sys, clcheck.targets as t; t.resolve(['desktop']); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert not {"pyopencl", "clcheck.targets.files", "difflib"} & set(loaded)


def test_the_docs_list_every_built_in():
    page = (Path(__file__).parents[2] / "docs" / "devices.md").read_text(encoding="utf-8")
    assert [each["name"] for each in built_in() if f"| `{each['name']}` |" not in page] == []
