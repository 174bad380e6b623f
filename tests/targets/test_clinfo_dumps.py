import random
import re
import shutil
import subprocess
import textwrap

import pytest
from targets.target_samples import AMD_PLATFORM, FORMS, GREEN, RED, amd, as_json, device, limits_of, raw, read, usual

from clcheck.errors import UsageError
from clcheck.targets import QUERIES, files, resolve, unknown_limits

PASTES = {
    "plain": lambda text: text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "bom": lambda text: text.encode("utf-8-sig"),
    "powershell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "latin-1": lambda text: f"Gr\xfc\xdfe\n{text}".encode("latin-1"),
    "prompt": lambda text: f"[me@box ~]$ clinfo\n{text}[me@box ~]$ ",
    "fence": lambda text: f"Name: my app\nVersion: 9.1\nIs the Max work group size 7 here?\n```text\n{text}```\n",
    "quoted": lambda text: textwrap.indent(text, "> "),
    "quote marks": lambda text: f'"{text.strip()}"',
    "collapsed": lambda text: re.sub(r"[ \t]+", " ", text),
    "one line": lambda text: " ".join(text.split()) + "\n",
    "no-break spaces": lambda text: text.replace("  ", " \xa0"),
}


@pytest.mark.parametrize("paste", PASTES)
@pytest.mark.parametrize("form", FORMS)
def test_two_devices_as_pasted(tmp_path, form, paste):
    green, red = read(tmp_path, PASTES[paste](form(GREEN, RED)))
    assert (green.name, green.vendor, green.version, green.driver) == ("nvidia-example-100", "NVIDIA", (1, 2), "500.1")
    assert (red.name, red.vendor, red.non_uniform_work_group_support) == ("gfx9999", "AMD", True)
    assert limits_of(green, GREEN) == GREEN["limits"]
    assert limits_of(red, RED) == RED["limits"]
    assert red.max_work_group_size_amd is None


@pytest.mark.parametrize("form", FORMS)
def test_like_cards_get_distinct_names(tmp_path, form):
    assert [each.name for each in read(tmp_path, form(RED, RED, RED))] == ["gfx9999", "gfx9999-2", "gfx9999-3"]


def test_a_file_given_twice_counts_once(tmp_path):
    read(tmp_path, usual(RED))
    assert len(resolve([f"{tmp_path}/report.txt", f"{tmp_path}/./report.txt"])) == 1


def test_the_limit_by_attribute_is_kept_apart(tmp_path):
    text = usual(RED).replace("  Address bits", "  Max work group size (AMD)    1024\n  Address bits")
    [profile] = read(tmp_path, text)
    assert (profile.max_work_group_size, profile.max_work_group_size_amd) == (256, 1024)


def test_a_cpu_under_amds_driver_has_no_gpu_behaviour_even_when_cut_off(tmp_path):
    text = amd(device("Some CPU", "AuthenticAMD", "OpenCL 1.2 AMD-APP (1)", "1", AMD_PLATFORM, kind="CPU"))
    assert read(tmp_path, text[: text.index("  Platform ID")])[0].max_global_size is None


def test_a_few_lines_are_enough(tmp_path):
    [profile] = read(tmp_path, "Max constant buffer size 65536\nMax work group size 256", "Issue 12.txt")
    assert (profile.name, profile.max_work_group_size, profile.max_constant_buffer_size) == ("issue-12", 256, 65536)
    assert "CL_DEVICE_LOCAL_MEM_SIZE" in unknown_limits(profile)


def test_a_ci_logs_times_are_skipped(tmp_path):
    [profile] = read(tmp_path, textwrap.indent(raw(GREEN), "2024-05-06T07:08:09.123Z "))
    assert limits_of(profile, GREEN) == GREEN["limits"]


@pytest.mark.parametrize("form", FORMS)
def test_a_failed_query_stays_unchecked(tmp_path, form):
    [profile] = read(tmp_path, form({**GREEN, "limits": {**GREEN["limits"], "local_mem_size": "<get: error -30>"}}))
    assert unknown_limits(profile) == ["CL_DEVICE_LOCAL_MEM_SIZE"]


@pytest.mark.parametrize("form", FORMS)
def test_a_dump_cut_anywhere_gives_no_wrong_limit(tmp_path, form):
    text = form(GREEN)
    profiles = []
    for end in range(len(text)):
        try:
            profiles = read(tmp_path, text[:end])
        except UsageError:
            assert not profiles, f"refused at {end}, though a shorter dump was read"
        for profile in profiles:
            assert all(got in (None, GREEN["limits"][field]) for field, got in limits_of(profile, GREEN).items())
    assert profiles


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(("value", "cause"), [(-16777216, "negative"), (0, "at least 1"), (2**64 - 2**24, "unsigned")])
def test_impossible_values(tmp_path, form, value, cause):
    with pytest.raises(UsageError, match=f"report.txt.*CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE.*{value}.*{cause}"):
        read(tmp_path, form({**GREEN, "limits": {**GREEN["limits"], "max_constant_buffer_size": value}}))


@pytest.mark.parametrize("value", ["64 KiB", "64KB", "65,536", "65.536", "65 536", "0x10000"])
def test_retyped_numbers_are_refused(tmp_path, value):
    with pytest.raises(UsageError, match=r"line 2 .*plain digits"):
        read(tmp_path, f"Device Name x\nLocal memory size {value}\n")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        ("Number of platforms    0\n", "no OpenCL platform"),
        ("Platform #0: Clover\n `-- Device #0: Something\n", "no device limits"),
        (bytes(range(256)) * 4, "no device limits"),
        (as_json(GREEN).replace('"500.1"', "oops"), "line 1 is not valid JSON"),
        ('{"devices": 3, "online": []}', "not laid out"),
        ("Address bits 64\n" * (files.MAX_DEVICES + 1), "at most"),
        ("x" * (files.MAX_BYTES + 1), "too large"),
    ],
    ids=lambda each: str(each)[:20],
)
def test_unusable_files(tmp_path, content, cause):
    with pytest.raises(UsageError, match=cause):
        read(tmp_path, content)


def test_unreadable_paths(tmp_path):
    for path, cause in [(tmp_path, "directory"), (tmp_path / "absent.txt", "No such file")]:
        with pytest.raises(UsageError, match=cause):
            resolve([str(path)])


def test_random_devices_survive_every_form_and_paste(tmp_path):
    rng = random.Random(1)
    for _ in range(150):
        devices = []
        for index in range(rng.randint(1, 4)):
            limits = {field: rng.randrange(1, 1 << rng.randint(1, 31)) for field in GREEN["limits"]}
            limits["max_work_item_sizes"] = tuple(rng.randint(1, 8192) for _ in range(3))
            limits.update(address_bits=rng.choice([32, 64]), mem_base_addr_align=1 << rng.randint(7, 15))
            devices.append({**rng.choice([GREEN, RED]), "name": f"Card {index}", "limits": limits})
        profiles = read(tmp_path, rng.choice(list(PASTES.values()))(rng.choice(FORMS)(*devices)))
        assert [limits_of(each, GREEN) for each in profiles] == [each["limits"] for each in devices]


def test_damaged_dumps_are_read_or_refused(tmp_path):
    rng = random.Random(2)
    for _ in range(400):
        text = rng.choice(FORMS)(GREEN, RED)
        for _ in range(rng.randint(1, 5)):
            at = rng.randrange(len(text))
            text = text[:at] + rng.choice([*'-{}[]",:\n0x\0\u017f\u0663', "9" * 50]) + text[at + rng.randint(0, 30) :]
        try:
            profiles = read(tmp_path, text)
        except UsageError:
            continue
        assert len({each.name for each in profiles}) == len(profiles)


@pytest.mark.skipif(not shutil.which("clinfo"), reason="needs clinfo")
def test_the_installed_clinfos_forms_agree(tmp_path):
    results = []
    for flags in ([], ["--raw"], ["--json"]):
        output = subprocess.run(["clinfo", *flags], capture_output=True, timeout=60, check=False).stdout
        if b"onstant" not in output and b"CONSTANT" not in output:
            pytest.skip("needs an OpenCL device, and a clinfo with --raw and --json")
        results.append([(each.name, *(getattr(each, field) for field in QUERIES)) for each in read(tmp_path, output)])
    assert results[0] == results[1] == results[2]
