import json
import os
import random
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import pytest
from reports.sample_logs import device, encode, frame, full_run, kernel, run, violation

from clcheck.cli.report import FORMATS
from clcheck.reports.formats import html, sarif

PIECES = ["<script>", "</pre>", "]]>", '"', "'", "&amp;", "\x1b[2J", "\x9b", "\x7f", "\0", "\n", "\r", "\udcff"]
PIECES += ["\ud800 ", "\uffff", "\u202e", "{{7*7}}", "[a](1)", "é", "😀", "\\", "/", "%", " onclick=x "]


def markup_of(page):
    """The tags of a page, with the names of their attributes."""
    tags = []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, *(name for name, _ in attributes)))
    parser.feed(page)
    return set(tags)


@pytest.mark.parametrize("seed", range(6))
def test_any_text_stays_text(log, report, seed):
    pieces = random.Random(seed).sample(PIECES, 4 * seed + 4)
    original = full_run("x" + "".join(pieces))
    path = log(original)
    outputs = {name: report(path, "--format", name) for name in FORMATS}
    for status, out, err in outputs.values():
        assert status == 1
        assert (out + err).replace("\n", "").isprintable()
    assert original[0].items() <= json.loads(outputs["json"][1])["findings"][0].items()
    assert len(json.loads(outputs["sarif"][1])["runs"][0]["results"]) == 1
    assert len(list(ElementTree.fromstring(outputs["junit"][1]).iter())) == 6
    assert markup_of(outputs["html"][1]) == markup_of(report(log(full_run("x")), "--format", "html")[1])


@pytest.mark.parametrize("name", FORMATS)
def test_any_optional_field_may_be_null_or_absent(log, report, name):
    required = {"event", "schema", "level", "rule", "id", "message", "errors", "warnings", "name", "label", "kernel"}

    def without(value, field, null):
        if isinstance(value, list):
            return [without(each, field, null) for each in value]
        if not isinstance(value, dict):
            return value
        return {k: None if k == field else without(v, field, null) for k, v in value.items() if null or k != field}

    whole, fields = full_run("x"), set()
    json.loads(json.dumps(whole), object_hook=fields.update)
    # One run for each case, with ids that keep them apart.
    cases = [without(whole, field, null) for field in sorted(fields - required - {"a1"}) for null in (True, False)]
    for number, (finding, launched, _) in enumerate(cases):
        finding["id"] = launched["kernel"] = f"{number}"
    assert report(log(b"".join(map(encode, cases))), "--format", name)[0] == 1


@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.parametrize("content", [b"", encode(run())[:-9], encode(run(failures=["it broke"]))], ids=range(3))
def test_an_incomplete_log_is_never_clean(log, report, name, content):
    status, out, _ = report(log(content), "--format", name, "--fail-on", "never")
    assert status == 2
    assert "no errors" not in out
    signs = {"json": '"complete":false', "sarif": '"ruleId":"incomplete-log"', "junit": "<error "}
    assert signs.get(name, "INCOMPLETE") in out


def test_sarif_locations_are_relative_to_the_checkout(log, report, tmp_path, monkeypatch):
    stacks = [
        [frame(file="/elsewhere/blas.c"), frame(file=f"{tmp_path}/src/a b\udce9.c", line=0)],
        [frame(file="/elsewhere/blas.c")],
        [frame(file=None)],
        None,
    ]
    path = log(run(*(violation(f"{number}", stack=stack, message="[a](1) {0}") for number, stack in enumerate(stacks))))
    os.mkdir(".git")
    os.mkdir("build")
    monkeypatch.chdir("build")
    results = json.loads(report(f"../{path}", "--format", "sarif")[1])["runs"][0]["results"]
    places = [result["locations"][0]["physicalLocation"] for result in results]
    assert [(*place["artifactLocation"].values(), place["region"]["startLine"]) for place in places] == [
        ("src/a%20b%E9.c", "SRCROOT", 1),
        ("elsewhere/blas.c", "FSROOT", 140),
        ("opt/dock", "FSROOT", 1),
        (path, "SRCROOT", 1),
    ]
    assert results[0]["message"]["text"] == r"\[a\](1) {{0}}"
    assert results[0]["partialFingerprints"]["primaryLocationLineHash"] == "0"


def test_capped_formats_keep_errors_and_say_what_is_left_out(log, report, monkeypatch):
    monkeypatch.setattr(sarif, "_MOST_RESULTS", 1)
    monkeypatch.setattr(html, "_MOST_FINDINGS", 1)
    path = log(run(violation("1", level="warning", message="milder"), violation("2")))
    for name, notice in (("sarif", "1 finding left out"), ("html", "leaves out the last 1 finding")):
        out = report(path, "--format", name)[1]
        assert notice in out
        assert "milder" not in out


@pytest.mark.parametrize(("fail_on", "failures"), [("error", 1), ("warning", 2), ("never", 1)])
def test_junit_totals_match_its_cases(log, report, fail_on, failures):
    path = log(run(violation("1", level="warning"), violation("2")))
    suite = ElementTree.fromstring(report(path, "--format", "junit", "--fail-on", fail_on)[1])[0]
    assert int(suite.get("tests")) == len(suite) == 3
    assert int(suite.get("failures")) == len(suite.findall("*/failure")) == failures
    assert int(suite.get("skipped")) == len(suite.findall("*/skipped")) == 2 - failures


def test_html_has_excerpts_matrix_and_bars(log, report):
    Path("a.c").write_bytes(b"".join(b"line%d <b>\xff\r\n" % number for number in range(1, 20)))
    Path("binary").write_bytes(b"secret\0")
    os.mkfifo("pipe")
    others = [violation(f"{n}", stack=[frame(file=file, line=1)]) for n, file in enumerate(["binary", "pipe", "."])]
    finding = violation(stack=[frame(file="a.c", line=10)], actual=400, limit=100)
    page = report(log(run(finding, *others, kernel("k", device("amd", "work-group-size")))), "--format", "html")[1]
    assert '<span class="here"><b>10</b>line10 &lt;b&gt;' in page
    assert [number for number in range(1, 20) if f"line{number} " in page] == list(range(7, 14))
    assert "secret" not in page
    assert '<td class="fails">work-group-size</td>' in page
    assert 'class="over" style="width:75.0%"' in page
    assert not {"script", "link", "img"} & {tag for tag, *_ in markup_of(page)}
