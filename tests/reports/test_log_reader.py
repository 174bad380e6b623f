import json
from importlib.resources import files

import jsonschema
import pytest
from reports.sample_logs import HEAD, encode, full_run, run, violation

from clcheck.reports import records
from clcheck.reports.reader import IncompleteLogError, LogError, read_log

SCHEMA = json.loads(files("clcheck.reports").joinpath("log.schema.json").read_text())
SAMPLE = full_run("caf\udce9")


@pytest.mark.parametrize(
    "resave",
    [
        lambda data: data,
        lambda data: b"\xef\xbb\xbf" + data,
        lambda data: data.replace(b"\n", b"\r\n"),
        lambda data: b"\n" + data.replace(b"\n", b"\n \n"),
        lambda data: data.rstrip(),
        lambda data: encode([{"event": "new", **HEAD}]) + data,
    ],
)
def test_resaved_logs_read_the_same(log, resave):
    assert list(read_log(log(resave(encode(SAMPLE))))) == SAMPLE


def test_a_log_cut_anywhere_is_read_up_to_the_cut(log):
    whole = run(violation("a1"), violation("b2"))
    data = encode(whole)
    for length in range(len(data) - 1):
        read = []
        with pytest.raises(IncompleteLogError):
            read.extend(read_log(log(data[:length])))
        assert read == whole[: data[: length + 1].count(b"\n")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"\x7fELF\x02\x01\xff\x00", "not a clcheck log"),
        (b'{\n  "runs": []\n}\n', "not a clcheck log"),
        (b'{"event": "started", "level": "info"}\n', "not a clcheck log"),
        (b"[" * 100_000, "not a clcheck log"),
        (encode(run()).decode().encode("utf-16"), "UTF-8"),
        ([{"event": "new", "schema": 2}], "schema 2 .* upgrade"),
        (run(violation(), violation(stack=[{"line": "7"}])), r":2: invalid violation .*stack\[0\].line"),
    ],
    ids=range(7),
)
def test_other_files_get_a_clear_error(log, content, message):
    with pytest.raises(LogError, match=message):
        list(read_log(log(content)))


def test_the_schema_accepts_a_log_and_rejects_a_wrong_type():
    for record in [*SAMPLE, {"event": "new", **HEAD}]:
        jsonschema.validate(record, SCHEMA)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(violation(actual="7"), SCHEMA)


@pytest.mark.parametrize("name", sorted(SCHEMA["$defs"].keys() - {"id", "stack"}))
def test_the_schema_and_the_reader_know_the_same_fields(name):
    fields = set(getattr(records, name.title()).__struct_fields__) - {"schema", "timestamp"}
    assert fields == SCHEMA["$defs"][name]["properties"].keys()
