"""Local and uploaded charts, and the dependencies that they lack."""

import pytest
import yaml

from playground.charts.archive import pack
from playground.charts.uploads import UPLOAD_SECONDS
from playground.common.errors import BadRequest, LimitExceeded
from tests.support.repositories import chart_files, write_files


@pytest.fixture
def upload(make_chart_source):
    return lambda files: make_chart_source().upload(pack(files))


@pytest.fixture
def db(chart_repository):
    for version in "1.0.0", "1.1.0", "2.0.0":
        chart_repository.add(chart_files("db", version))
    return {"name": "db", "version": "1.x", "repository": chart_repository.url}


def subchart_versions(chart):
    return sorted(chart.yaml(path).find(("version",)).text for path in chart.files if path.endswith("/Chart.yaml"))


@pytest.mark.parametrize(
    ("repository", "typed"),
    [("", "./charts/demo"), ("", "charts/demo/"), ("", "charts/demo/Chart.yaml"), ("", "demo.tgz"), ("charts", "demo")],
)
def test_the_command_line_reads_folders_and_archives(resolve, tmp_path, monkeypatch, repository, typed):
    monkeypatch.chdir(tmp_path)
    write_files(tmp_path / "charts/demo", chart_files())
    (tmp_path / "demo.tgz").write_bytes(pack(chart_files()))
    chart = resolve(typed, "9.9.9", repository, local_paths=True)
    assert (chart.files, chart.private) == (chart_files(), True)
    assert resolve(chart.reference, chart.version, local_paths=True) is chart


def test_an_edit_of_a_local_chart_is_seen_at_once(resolve, tmp_path):
    resolve(str(write_files(tmp_path, chart_files())), local_paths=True)
    assert resolve(str(write_files(tmp_path, chart_files(version="2.0.0"))), local_paths=True).version == "2.0.0"


@pytest.mark.parametrize(("repository", "typed"), [("", "{}/demo"), ("", "file://{}/demo"), ("{}", "demo")])
def test_a_server_never_reads_its_own_disk(resolve, tmp_path, repository, typed):
    write_files(tmp_path / "demo", chart_files())
    with pytest.raises(BadRequest, match="this server cannot read"):
        resolve(typed.format(tmp_path), "", repository.format(tmp_path))


@pytest.mark.parametrize(("prefix", "cause"), [("file://", "cannot reach a file://"), ("", "is not a URL")])
def test_an_uploads_dependency_never_reads_the_disk(resolve, upload, tmp_path, prefix, cause):
    folder = write_files(tmp_path / "db", chart_files("db"))
    with pytest.raises(BadRequest, match=cause):
        resolve(upload(chart_files(dependencies=[{"name": "db", "repository": f"{prefix}{folder}"}])))


def test_each_upload_gets_a_reference_of_its_own(resolve, upload):
    first, second = upload(chart_files()), upload(chart_files())
    assert first != second
    assert (resolve(first).files, resolve(first).reference, resolve(first).private) == (chart_files(), first, True)


def test_an_expired_upload_stops_resolving_from_memory_too(resolve, upload, pass_time):
    reference = upload(chart_files())
    pass_time(UPLOAD_SECONDS - 10)
    resolve(reference)
    pass_time(11)
    with pytest.raises(BadRequest, match="expired"):
        resolve(reference)


def test_an_invalid_upload_is_not_stored(make_chart_source, tmp_path):
    with pytest.raises(BadRequest, match="not a gzipped tar"):
        make_chart_source().upload(b"junk")
    assert list(tmp_path.iterdir()) == []


def test_a_local_charts_missing_dependency_is_fetched(resolve, db, tmp_path):
    folder = write_files(tmp_path / "app", chart_files(dependencies=[db]))
    assert subchart_versions(resolve(str(folder), local_paths=True)) == ["1.1.0"]


@pytest.mark.parametrize(("locked", "version"), [("1.0.0", "1.0.0"), ("2.0.0", "1.1.0")])
def test_a_lock_pins_a_dependency_while_it_fits(resolve, upload, db, locked, version):
    lock = yaml.safe_dump({"dependencies": [db | {"version": locked}]})
    assert subchart_versions(resolve(upload(chart_files(files={"Chart.lock": lock}, dependencies=[db])))) == [version]


def test_an_old_chart_declares_dependencies_in_requirements(resolve, upload, db):
    files = {
        "requirements.yaml": yaml.safe_dump({"dependencies": [db]}),
        "requirements.lock": yaml.safe_dump({"dependencies": [db | {"version": "1.0.0"}]}),
    }
    assert subchart_versions(resolve(upload(chart_files(files=files, apiVersion="v1")))) == ["1.0.0"]


def test_aliases_get_each_version_once(resolve, upload, db):
    needs = [db | {"alias": "a"}, db | {"alias": "b", "version": "1.1.0"}, db | {"alias": "c", "version": "2.0.0"}]
    assert subchart_versions(resolve(upload(chart_files(dependencies=needs)))) == ["1.1.0", "2.0.0"]


def test_a_vendored_dependency_is_left_alone(resolve, upload, db, chart_repository):
    vendored = {"charts/anything.tgz": pack(chart_files("db", "0.1.0"))}
    assert subchart_versions(resolve(upload(chart_files(files=vendored, dependencies=[db])))) == ["0.1.0"]
    assert chart_repository.requests == []


def test_a_dependency_that_cannot_be_had_is_named(resolve, upload, db):
    with pytest.raises(BadRequest, match=r"dependency 'db' could not be added.*no version matching '7.x'"):
        resolve(upload(chart_files(dependencies=[db | {"version": "7.x"}])))


def test_too_many_dependencies_are_refused_before_any_is_fetched(resolve, upload, db, chart_repository):
    with pytest.raises(LimitExceeded, match="DEPENDENCIES"):
        resolve(upload(chart_files(dependencies=[db | {"name": f"db{number}"} for number in range(101)])))
    assert chart_repository.requests == []
