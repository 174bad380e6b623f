import json
import os
import subprocess
import sys

import pytest
from targets.target_samples import GREEN, read, usual

from clcheck.cli import execute
from clcheck.targets import resolve, unknown_limits
from clcheck.targets.installed import installed_devices


def output(capsys, *arguments):
    assert execute(["devices", *map(str, arguments)]) == 0
    return capsys.readouterr().out


def test_confusable_limits_stand_apart_and_large_ones_are_marked(capsys):
    lines = [" ".join(line.split()) for line in output(capsys, "amd-vega20-rocm", "nvidia-h200").splitlines()]
    assert "Work-items in a group along each dimension by attribute global size" in lines
    assert "amd-vega20-rocm 256 1,024 x 1,024 x 1,024 1,024 4,294,967,295*" in lines
    assert "nvidia-h200 1,024 1,024 x 1,024 x 64 - 2,147,483,647" in lines


def test_named_devices_show_their_source_and_what_is_unchecked(capsys):
    text = output(capsys, "mali-bifrost-g72")
    assert "source: https://" in text
    assert "unchecked: CL_DEVICE_MAX_WORK_ITEM_SIZES" in text


def test_json_is_a_profile(capsys, tmp_path):
    text = output(capsys, "--json", "nvidia")
    assert json.loads(text)["devices"][0]["derived"]["max_global_size"] == 2**31 - 1
    assert read(tmp_path, text) == resolve(["nvidia"])


def test_a_saved_dump_keeps_its_vendor_behaviour(capsys, tmp_path):
    expected = read(tmp_path, usual(GREEN))
    for _ in range(2):  # a profile may be replaced
        output(capsys, tmp_path / "report.txt", "--save", tmp_path / "saved.json")
    assert resolve([str(tmp_path / "saved.json")]) == expected


def test_save_spares_other_files(capsys, tmp_path):
    read(tmp_path, usual(GREEN))
    assert execute(["devices", "amd", "--save", str(tmp_path / "report.txt")]) == 2
    assert "not a profile" in capsys.readouterr().err
    assert (tmp_path / "report.txt").read_text() == usual(GREEN)
    assert execute(["devices", "amd", "--save", str(tmp_path / "absent" / "saved.json")]) == 2


def test_users_text_stays_text(capsys, tmp_path):
    texts = dict.fromkeys(["name", "device", "driver", "note", "source"], "a\x1b[2J\u202e\nb\ud800")
    read(tmp_path, json.dumps({**texts, "groups": ["\x07"], "limits": {"CL_DEVICE_ADDRESS_BITS": 32}}))
    for flags in ([], ["--json"]):
        assert output(capsys, *flags, tmp_path / "report.txt").replace("\n", "").isprintable()


def test_an_installed_device_can_be_saved(capsys, tmp_path):
    if not installed_devices(print):
        pytest.skip("needs an OpenCL device")
    assert "installed:0" in output(capsys)
    output(capsys, "installed:0", "--save", tmp_path / "mine.json")
    [profile] = resolve([str(tmp_path / "mine.json")])
    assert unknown_limits(profile) == []
    assert execute(["devices", "installed:99"]) == 2


def test_without_a_driver(tmp_path):
    def run(*arguments):
        environment = {**os.environ, "OCL_ICD_VENDORS": str(tmp_path)}
        environment.pop("OCL_ICD_FILENAMES", None)
        command = [sys.executable, "-m", "clcheck", "devices", *arguments]
        return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=60, check=False)

    listing = run()
    assert (listing.returncode, "nvidia-h200" in listing.stdout, "installed:" in listing.stdout) == (0, True, False)
    assert "no OpenCL driver" in listing.stderr
    assert run("--save", str(tmp_path / "mine.json")).returncode == 2


def test_without_pyopencl(capsys, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyopencl", None)
    assert "nvidia-h200" in output(capsys)
