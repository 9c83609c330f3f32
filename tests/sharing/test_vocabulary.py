"""Which words stay, where no detector objects."""

import base64

import pytest

from playground.sharing.redaction.keys import key_words
from playground.sharing.redaction.masking import Masker, Scope
from playground.sharing.redaction.stand_ins import StandIns
from playground.sharing.redaction.vault import Vault
from playground.sharing.redaction.vocabulary import Vocabulary, terms_in


def masked(text):
    vocabulary = Vocabulary()
    vocabulary.add_keys(key_words(text))
    return Masker(Vault(), vocabulary, StandIns(set(terms_in([text])))).masked(text, Scope())


def b64(text):
    return base64.b64encode(text.encode()).decode()


@pytest.mark.parametrize(
    "text",
    [
        "# It doesn't work on EKS since I upgraded, and the pods restart.",
        "replicaCount: 3\nmemory: 512Mi\ncpu: 250m\ntimeout: 1h30m\nsize: 1073741824\nid: 2147483647\nmode: 0o644\n",
        "image: docker.io/library/nginx:1.27.3-rc1\napiVersion: networking.k8s.io/v1beta1\n",
        "greting: hello\nextraSidecarOpts: {maxIdleConns: 4}\n# oldFancyKey: true\n",
        "env:\n  - name: SONARR_PGID\n    value: '1000'\n",
        'locals {\n  nodePools = jsonencode(flatten(var.extraPools))\n}\nset {\n  name = "a.fooBar"\n}',
        "DBHOST=db helm upgrade --install app oci://ghcr.io/team/app --kube-apiserver x --set podOpts.a=$DBHOST",
        '{{- $fullName := include "app.fullname" . | trunc 63 }}{{ toYaml .Values.extraThings | nindent 4 }}',
        "url: https://example.com/a%20b?page=1&size=20",
        "values: " + b64("replicas: 3\n"),
    ],
)
def test_harmless_words_stay(text):
    assert masked(text) == text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("host: db.zorblat.example", "host: db.redacte.example"),
        ("# ask Zorblat about ZORBLAT or zorblat", "# ask Redacte about REDACTE or redacte"),
        ("a: Summer2024 and CorrectHorse and pAsSwOrD", "a: Redactedxx and Redactedxxxx and Redacted"),
        ("a: Summer@2024", "a: Redact@1111"),
        ("a: k7x$q!Dragon#9", "a: red$r!Redact#1"),
        ("a: me:zorblat@db.example:5432/shop", "a: me:redacte@db.example:5432/shop"),
        ("account: 123456789012", "account: 111111111111"),
        ("commit: 9f86d08", "commit: fffffff"),
        ("a: пароль", "a: redact"),
        ("qzkvxjwbfhtm: 1", "redactedxxxx: 1"),
        ("a: zxq red", "a: rex red"),
        ("Summer2024: 1", "Redactedxx: 1"),
        ("a: " + b64("green dragon"), "a: " + b64("redac redact")),
        ("a: " + b64("team: zorblat\n"), "a: " + b64("team: redacte\n")),
    ],
)
def test_every_other_word_gets_a_stand_in_of_its_shape(text, expected):
    assert masked(text) == expected


def test_a_close_stand_in_keeps_each_characters_class():
    assert StandIns().word("9aßZ", closely=True) == "1xéX"
