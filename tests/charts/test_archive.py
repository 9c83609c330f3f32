import gzip
import io
import tarfile
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from playground.charts.archive import pack, unpack
from playground.common.errors import BadRequest, LimitExceeded
from tests.support.repositories import chart_files

STEPS = st.text("abé _-.", min_size=1, max_size=70).filter(lambda step: step not in (".", ".."))
FILES = st.dictionaries(st.lists(STEPS, min_size=1, max_size=4).map("/".join), st.binary(max_size=600), max_size=5)


def tar_of(files, *others, top="demo", format=tarfile.PAX_FORMAT):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz", format=format) as tar:
        for name, content in files.items():
            entry = tarfile.TarInfo(f"{top}/{name}")
            entry.size = len(content)
            tar.addfile(entry, io.BytesIO(content))
        for other in others:
            tar.addfile(other)
    return buffer.getvalue()


def member(name, kind=tarfile.REGTYPE):
    entry = tarfile.TarInfo(name)
    entry.type, entry.linkname = kind, "" if kind == tarfile.REGTYPE else "values.yaml"
    return entry


@given(FILES, st.booleans())
def test_tarfile_reads_what_is_packed(files, compress):
    with tarfile.open(fileobj=io.BytesIO(pack(files, compress))) as tar:
        assert {entry.name.partition("/")[2]: tar.extractfile(entry).read() for entry in tar} == files


@given(FILES, st.sampled_from([tarfile.PAX_FORMAT, tarfile.GNU_FORMAT]))
def test_what_tarfile_packs_is_read(files, format):
    files = chart_files(files=files)
    assert unpack(tar_of(files, member("demo/templates", tarfile.DIRTYPE), format=format)) == files


@given(st.integers(0, 3000), st.binary(min_size=1, max_size=12))
def test_a_damaged_tar_gives_a_chart_or_a_message(position, junk):
    tar = gzip.decompress(pack(chart_files()))
    with suppress(BadRequest):
        assert "Chart.yaml" in unpack(gzip.compress(tar[:position] + junk + tar[position + len(junk) :]))


def test_the_order_of_files_does_not_change_the_archive():
    files = chart_files()
    assert pack(files) == pack(dict(reversed(files.items())))


def test_packed_subcharts_become_folders_at_every_depth():
    middle = chart_files("middle", files={"charts/leaf-1.0.0.tgz": tar_of(chart_files("leaf"), top="leaf")})
    files = unpack(tar_of(chart_files(files={"charts/middle-1.0.0.tgz": tar_of(middle, top="middle")})))
    assert files["charts/middle/charts/leaf/Chart.yaml"] == chart_files("leaf")["Chart.yaml"]
    assert not [name for name in files if name.endswith(".tgz")]


def test_two_versions_of_a_subchart_are_both_kept():
    packed = {f"charts/db-{v}.tgz": tar_of(chart_files("db", v), top="db") for v in ("1.0.0", "2.0.0")}
    files = unpack(tar_of(chart_files(files=packed)))
    assert b"1.0.0" in files["charts/db/Chart.yaml"]
    assert b"2.0.0" in files["charts/db-2.0.0/Chart.yaml"]


def test_archives_that_helm_would_not_load_stay_files():
    files = chart_files(files={"files/data.tgz": b"x", "charts/_old.tgz": b"x"})
    assert unpack(pack(files)) == files


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        (member("demo/../evil"), "leaves the chart's folder"),
        (member("demo\\..\\evil"), "leaves the chart's folder"),
        (member("/evil"), "absolute path"),
        (member("demo//evil"), "absolute path"),
        (member("demo/evil", tarfile.SYMTYPE), "a link"),
        (member("demo/evil", tarfile.LNKTYPE), "a link"),
        (member("demo/evil", tarfile.FIFOTYPE), "not a regular file"),
    ],
)
def test_an_unsafe_member_is_refused_by_name(entry, cause):
    with pytest.raises(BadRequest, match=f"evil.*{cause}"):
        unpack(tar_of(chart_files(), entry))


def test_a_bomb_is_refused_from_its_header():
    bomb = member("demo/zeros")
    bomb.size = 2**32
    with pytest.raises(LimitExceeded, match="PLAYGROUND_MAX_UNPACKED_BYTES"):
        unpack(gzip.compress(bomb.tobuf()))


def test_a_bomb_after_the_last_file_is_refused(monkeypatch):
    monkeypatch.setenv("PLAYGROUND_MAX_UNPACKED_BYTES", "100000")
    with pytest.raises(LimitExceeded, match="UNPACKED_BYTES"):
        unpack(gzip.compress(gzip.decompress(pack(chart_files())) + bytes(200_000)))


def test_subcharts_cannot_nest_without_end():
    data = pack(chart_files())
    for _ in range(20):
        data = pack(chart_files(files={"charts/inner.tgz": data}))
    with pytest.raises(BadRequest, match="nested more than"):
        unpack(data)


def test_subcharts_share_one_budget(monkeypatch):
    monkeypatch.setenv("PLAYGROUND_MAX_UNPACKED_BYTES", "100000")
    subchart = pack(chart_files("sub", files={"zeros": bytes(60_000)}))
    assert unpack(pack(chart_files(files={"charts/a.tgz": subchart})))
    with pytest.raises(LimitExceeded, match="UNPACKED_BYTES"):
        unpack(pack(chart_files(files={"charts/a.tgz": subchart, "charts/b.tgz": subchart})))


@pytest.mark.parametrize(("limit", "value"), [("CHART_FILES", 2), ("ARCHIVE_BYTES", 50)])
def test_a_limit_is_named(monkeypatch, limit, value):
    monkeypatch.setenv(f"PLAYGROUND_MAX_{limit}", str(value))
    with pytest.raises(LimitExceeded, match=limit):
        unpack(pack(chart_files()))


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"<html>", "not a gzipped tar"),
        (pack(chart_files())[:-6], "cut short"),
        (pack({"values.yaml": b""}), "no Chart.yaml"),
    ],
)
def test_what_is_no_chart_archive_says_why(data, cause):
    with pytest.raises(BadRequest, match=cause):
        unpack(data)
