import pytest

from playground.charts.reference import ChartReference
from playground.inputs.release import Put, Rename
from tests.inputs.test_applicationsets import releases
from tests.support.pastes import moved, read

TASK = "- name: Install\n  kubernetes.core.helm:\n    name: app\n    chart_ref: own/app\n%s"
PLAYBOOK = """\
---
- hosts: localhost
  vars:
    domain: example.test
    host: "app.{{ domain }}"
    sizes: {replicas: 2}
  tasks:
    - kubernetes.core.helm_repository: {name: own, repo_url: "https://charts.test"}
    - block:
        - name: Install
          kubernetes.core.helm:
            release_name: "{{ item.name }}"
            chart_ref: own/app
            chart_version: "{{ version | default('1.2.0') }}"
            release_namespace: shop
            set_values:
              - {value: "tag=1", value_type: string}
              - {value: "tag=2,port=80"}
            values:
              host: "{{ host }}"
              replicas: "{{ sizes.replicas }}"
              kind: "{{ item['kind'] }}"
              token: "{{ lookup('env', 'TOKEN') }}"
              own: "{% raw %}{{ .Release.Name }}{% endraw %}"
          loop: [{name: a, kind: one}, {name: b, kind: two}]
    - helm: {name: old, release_namespace: shop, state: absent}
"""


def test_each_round_of_a_task_is_a_release_with_the_plays_variables():
    found = releases(PLAYBOOK)
    release = found["b"]
    assert (list(found), release.namespace, release.gaps) == (["a", "b"], "shop", ())
    assert release.chart == ChartReference("app", "https://charts.test", "1.2.0")
    assert {each.path[0]: each.value for each in release.settings if not each.stand_in} == {
        "host": "app.example.test",
        "replicas": 2,
        "kind": "two",
        "own": "{{ .Release.Name }}",
        "tag": "1",
        "port": 80,
    }


@pytest.mark.parametrize(
    ("move", "old", "new"),
    [
        (Put(("replicas",), 3), "replicas: 2", "replicas: 3"),
        (Put(("host",), "app.other.test"), "example.test", "other.test"),
        (Put(("kind",), "three"), "kind: two", "kind: three"),
        (Put(("port",), 81), "port=80", "port=81"),
        (Rename(("token",), ("key",)), "token:", "key:"),
    ],
)
def test_a_value_is_edited_where_it_is_written(move, old, new):
    assert moved(PLAYBOOK, move, resource="b") == PLAYBOOK.replace(old, new)


def test_a_roles_task_reads_its_defaults_its_template_and_its_files():
    arguments = """    values: "{{ lookup('template', 'v.j2') | from_yaml }}"\n"""
    arguments += """    values_files: ["{{ role_path }}/files/a.yaml"]\n"""
    files = {
        "roles/app/tasks/main.yml": TASK % arguments,
        "roles/app/defaults/main.yml": "port: 80\n",
        "roles/app/templates/v.j2": "{# a note #}\nport: {{ port }}\n",
        "roles/app/files/a.yaml": "{port: 1, a: 1}\n",
    }
    assert (read(files).values, read(files).gaps, read(files).problems) == ({"port": 80, "a": 1}, (), ())
    assert moved(files, Put(("port",), 81)) == files | {"roles/app/defaults/main.yml": "port: 81\n"}


@pytest.mark.parametrize(
    "more",
    ['    values: "{{ a | combine(b) }}"\n', '    values_files: ["{{ folder }}/a.yaml"]\n', '  loop: "{{ apps }}"\n'],
)
def test_what_only_ansible_can_compute_is_not_taken_for_checked(more):
    assert [gap.step for gap in read(TASK % more).gaps] == ["read"]


def test_variables_in_a_circle_end_in_a_stand_in():
    (setting,) = read(TASK % '    values: {a: "{{ a }}"}\n  vars: {a: "{{ b }}", b: "{{ a }}"}\n').settings
    assert setting.stand_in
