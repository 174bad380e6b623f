import json

import pytest
from targets.target_samples import read

from clcheck.errors import UsageError
from clcheck.targets import resolve, stored
from clcheck.targets.lookup import built_in

ENTRY = {"name": "board", "version": "OpenCL 1.2", "limits": {"CL_DEVICE_LOCAL_MEM_SIZE": 16384}}


@pytest.mark.parametrize("document", [ENTRY, [ENTRY], {"schema": 1, **ENTRY}, {"schema": 1, "devices": [ENTRY]}])
def test_shapes(tmp_path, document):
    [profile] = read(tmp_path, json.dumps(document, indent=1))
    assert (profile.name, profile.local_mem_size, profile.is_target) == ("board", 16384, True)


def test_whole_numbers_may_have_a_point(tmp_path):
    [profile] = read(tmp_path, '{"schema": 1.0, "limits": {"CL_DEVICE_LOCAL_MEM_SIZE": 16384.0}}')
    assert repr(profile.local_mem_size) == "16384"


def test_built_ins_survive_saving(tmp_path):
    assert read(tmp_path, stored.dumps(built_in())) == resolve(each["name"] for each in built_in())


def test_the_file_names_a_nameless_device(tmp_path):
    assert read(tmp_path, json.dumps({"limits": ENTRY["limits"]}), "old board.json")[0].name == "old-board"


def test_a_namesake_of_another_target_is_numbered(tmp_path):
    read(tmp_path, json.dumps({**ENTRY, "name": "nvidia-h200"}))
    assert [each.name for each in resolve(["nvidia-h200", f"{tmp_path}/report.txt"])] == [
        "nvidia-h200",
        "nvidia-h200-2",
    ]


@pytest.mark.parametrize(
    ("document", "message"),
    [
        ({**ENTRY, "verison": ""}, "unknown key 'verison'; did you mean 'version'"),
        ({"limts": ENTRY["limits"]}, "did you mean 'limits'"),
        ({"schema": 1, "devices": [], "extra": 1}, "unknown key 'extra'"),
        ({"limits": {"CL_DEVICE_LOCAL_MEMORY_SIZE": 1}}, "did you mean 'CL_DEVICE_LOCAL_MEM_SIZE'"),
        ({"limits": {"local_mem_size": 1}}, "did you mean 'CL_DEVICE_LOCAL_MEM_SIZE'"),
        (ENTRY["limits"], "belong in the object 'limits'"),
        ({"schema": 2, "devices": [ENTRY]}, "schema is 2"),
        ({"schema": 1, "devices": []}, "no device limits"),
        ({"schema": 1, "devices": [3]}, "must be an object"),
        ({"limits": {}}, "no device limits"),
        ({**ENTRY, "version": 1.2}, "must be text"),
        ({**ENTRY, "version": "new"}, "OpenCL 1.2"),
        ({**ENTRY, "groups": "amd"}, "list of names"),
        ({"limits": {"CL_DEVICE_LOCAL_MEM_SIZE": "32K"}}, "whole number"),
        ({"limits": {"CL_DEVICE_LOCAL_MEM_SIZE": True}}, "whole number"),
        ({"limits": {"CL_DEVICE_ADDRESS_BITS": 48}}, "32 or 64"),
        ({"limits": {"CL_DEVICE_MEM_BASE_ADDR_ALIGN": 1000}}, "power of two"),
        ({"limits": {"CL_DEVICE_MAX_WORK_ITEM_SIZES": [4, 4]}}, "3 dimensions"),
        ('{"limits": {}, "limits": {}}', "twice"),
        ('$ cat it\n{"limits": {\n"CL_DEVICE_ADDRESS_BITS": 64 64}}', "line 3 is not valid JSON"),
        (f"{json.dumps(ENTRY)}\n{json.dumps(ENTRY)}", "one list"),
        pytest.param('{"limits": ' + "[" * 200_000, "JSON", id="deep"),
    ],
)
def test_faults_are_named(tmp_path, document, message):
    with pytest.raises(UsageError, match=message):
        read(tmp_path, document if isinstance(document, str) else json.dumps(document))
