"""Writes made-up devices in each form of clinfo's output."""

import json

from clcheck.targets import QUERIES, resolve


def device(name, vendor, version, driver, platform, kind="GPU", **limits):
    usual = {
        "max_work_item_sizes": (1024, 512, 64),
        "max_work_group_size": 256,
        "address_bits": 64,
        "max_mem_alloc_size": 6442450944,
        "mem_base_addr_align": 2048,
        "image2d_max_width": 16384,
        "image2d_max_height": 8192,
        "local_mem_size": 49152,
        "max_constant_args": 9,
        "max_constant_buffer_size": 65536,
        "max_parameter_size": 4352,
    }
    texts = {"name": name, "vendor": vendor, "version": version, "driver": driver, "platform": platform, "kind": kind}
    return {**texts, "limits": {**usual, **limits}}


AMD_PLATFORM = "AMD Accelerated Parallel Processing"
GREEN = device("NVIDIA Example 100", "NVIDIA Corporation", "OpenCL 1.2 CUDA", "500.1", "NVIDIA CUDA")
RED = device(
    "gfx9999", "Advanced Micro Devices, Inc.", "OpenCL 2.0", "3000.0 (HSA1.1,LC)", AMD_PLATFORM, local_mem_size=65536
)

_USUAL = """
  Platform Name                                   {platform}
Number of devices                                 1
  Device Name                                     {name}
  Device Vendor                                   {vendor}
  Device Vendor ID                                0x1234
  Device Version                                  {version}
  Driver Version                                  {driver}
  Device OpenCL C Version                         OpenCL C 1.2
  Device Type                                     {kind}
  Device Profile                                  FULL_PROFILE
  Max work item dimensions                        3
  Max work item sizes                             {x}x{y}x{z}
  Max work group size                             {max_work_group_size}
  Preferred work group size multiple              32
  Address bits                                    {address_bits}, Little-Endian
  Max memory allocation                           {max_mem_alloc_size} (6GiB)
  Alignment of base address                       {mem_base_addr_align} bits (256 bytes)
  Image support                                   Yes
    Max 2D image size                             {image2d_max_width}x{image2d_max_height} pixels
  Local memory size                               {local_mem_size} (48KiB)
  Local memory size per CU (AMD)                  131072 (128KiB)
  Max number of constant args                     {max_constant_args}
  Max constant buffer size                        {max_constant_buffer_size} (64KiB)
  Preferred constant buffer size (AMD)            16384 (16KiB)
  Max size of kernel argument                     {max_parameter_size} (4.25KiB)
  Device Extensions                               cl_khr_icd
"""
_TRAILER = """
NULL platform behavior
  clGetPlatformInfo(NULL, CL_PLATFORM_NAME, ...)  {platform}
  clCreateContextFromType(NULL, CL_DEVICE_TYPE_GPU)  Success (1)
    Platform Name                                 {platform}
    Device Name                                   {name}

ICD loader properties
  ICD loader Name                                 OpenCL ICD Loader
  ICD loader Version                              2.3.1
"""
_AMD = """
  Platform Name:\t\t\t {platform}
Number of devices:\t\t\t 1
  Device Type:\t\t\t\t CL_DEVICE_TYPE_{kind}
  Vendor ID:\t\t\t\t 1234h
  Max work items dimensions:\t\t 3
    Max work items[0]:\t\t\t {x}
    Max work items[1]:\t\t\t {y}
    Max work items[2]:\t\t\t {z}
  Max work group size:\t\t\t {max_work_group_size}
  Address bits:\t\t\t\t {address_bits}
  Max memory allocation:\t\t {max_mem_alloc_size}
  Max image 2D width:\t\t\t {image2d_max_width}
  Max image 2D height:\t\t\t {image2d_max_height}
  Max size of kernel argument:\t\t {max_parameter_size}
  Alignment (bits) of base address:\t {mem_base_addr_align}
  Constant buffer size:\t\t\t {max_constant_buffer_size}
  Max number of constant args:\t\t {max_constant_args}
  Local memory size:\t\t\t {local_mem_size}
  Platform ID:\t\t\t\t 0x7f00
  Name:\t\t\t\t\t {name}
  Vendor:\t\t\t\t {vendor}
  Device OpenCL C version:\t\t OpenCL C 1.2
  Driver version:\t\t\t {driver}
  Profile:\t\t\t\t FULL_PROFILE
  Version:\t\t\t\t {version}
  Extensions:\t\t\t\t cl_khr_icd
"""


def _fill(template, devices):
    return "".join(
        template.format(
            **each, **each["limits"], **dict(zip("xyz", each["limits"]["max_work_item_sizes"], strict=True))
        )
        for each in devices
    )


def _answers(each):
    return {
        "CL_DEVICE_NAME": each["name"],
        "CL_DEVICE_VENDOR": each["vendor"],
        "CL_DEVICE_VENDOR_ID": 4660,
        "CL_DEVICE_VERSION": each["version"],
        "CL_DRIVER_VERSION": each["driver"],
        "CL_DEVICE_OPENCL_C_VERSION": "OpenCL C 1.2",
        "CL_DEVICE_TYPE": f"CL_DEVICE_TYPE_{each['kind']}",
        **{QUERIES[field]: limit for field, limit in each["limits"].items()},
        "CL_DEVICE_EXTENSIONS": "cl_khr_icd",
    }


def usual(*devices):
    return f"Number of platforms    {len(devices)}\n" + _fill(_USUAL, devices) + _fill(_TRAILER, devices)


def amd(*devices):
    return f"Number of platforms:\t {len(devices)}\n" + _fill(_AMD, devices)


def raw(*devices):
    lines = [f"#PLATFORMS    {len(devices)}"]
    for index, each in enumerate(devices):
        lines += [f"[P{index}/*]    CL_PLATFORM_NAME    {each['platform']}", f"[P{index}/*]  #DEVICES    1"]
        for query, answer in _answers(each).items():
            shown = " ".join(map(str, answer)) if isinstance(answer, tuple) else answer
            lines.append(f"[P{index}/0]    {query:48}{shown}")
    return "\n".join([*lines, "[OCLICD/*]   CL_ICDL_NAME    OpenCL ICD Loader", ""])


def as_json(*devices):
    platforms = [{"CL_PLATFORM_NAME": each["platform"]} for each in devices]
    return json.dumps({"platforms": platforms, "devices": [{"online": [_answers(each)]} for each in devices]}) + "\n"


FORMS = [usual, raw, as_json, amd]


def read(folder, content, name="report.txt"):
    path = folder / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return resolve([str(path)])


def limits_of(profile, expected):
    return {field: getattr(profile, field) for field in expected["limits"]}
