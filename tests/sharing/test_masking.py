"""The detectors, on text alone, as for input that does not parse. No word is masked here for being unknown."""

import base64
import ipaddress
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from playground.common import yamltree
from playground.sharing.redaction.masking import Masker, Scope
from playground.sharing.redaction.stand_ins import StandIns
from playground.sharing.redaction.vault import Vault
from playground.sharing.redaction.vocabulary import Vocabulary


def masked(text, **options):
    vault = Vault(**options)
    vault.scan([text])
    return Masker(vault, Vocabulary()).masked(text, Scope(unknown_words=False))


def b64(text):
    return base64.b64encode(text.encode()).decode()


@pytest.mark.parametrize(
    "text",
    [
        "password: swordfish",
        "\ufeffpassword: swordfish\r\nother: 1\r\n",
        "db:\n\tadminPassword: 'swordfish\n  broken: [",
        "password:swordfish",
        f"# {'-' * 78}\n{'#' * 80}\ndb: {{password: swordfish}}",
        "password: #swordfish",
        "password:\n  swordfish\n",
        "apiKey: >-\n  first\n  swordfish\nnext: 1",
        "# old password: swordfish",
        "replicas: 2  # token: swordfish",
        '{"auth": {"clientSecret": "swordfish", "user": "x"}}',
        "auth: {password: swordfish, user: x}",
        "secrets:\n  stripe: swordfish\n",
        "credentials:\n  cloud: |\n    swordfish\n",
        "tokens:\n- swordfish\n",
        'tokens: ["swordfish"]',
        "base: &shared swordfish\npassword: *shared\n",
        "env:\n  - name: DB_PASSWORD\n    value: swordfish\n",
        "env:\n  - value: swordfish\n    name: DB_PASSWORD\n",
        "kind: Secret\ndata:\n  name: swordfish\n",
        "kind: Secret\nstringData:\n  values.yaml: |\n    greeting: swordfish\n",
        "helm install a b --set x=1,auth.password=swordfish,y=2",
        'helm install a b --set "auth.password=two swordfish"',
        "helm install a b \\\n  --set auth.password='two swordfish' \\\n  --wait",
        "helm install a b --set auth.password=two,swordfish",
        "helm install a b --set env[0].name=API_TOKEN --set env[0].value=swordfish",
        "helm repo add a https://charts.example --password swordfish",
        "X=swordfish\nhelm install a b --set password=$X",
        'args: ["--requirepass", "swordfish"]',
        "args:\n  - --db-password\n  - swordfish\n",
        "configuration: |\n  maxmemory 2gb\n  requirepass swordfish\n",
        "export PGPASSWORD=swordfish",
        "curl -u me:swordfish https://charts.example",
        "url: postgres://me:swordfish@db:5432/app",
        "url: redis://:swordfish@db",
        "see https://charts.example/a.tgz?token=swordfish&x=1",
        "Authorization: Bearer swordfish",
        'set {\n  name = "auth.password"\n  value = "swordfish"\n}',
        'set_sensitive {\n  name = "greeting"\n  value = "swordfish"\n',
        'set_wo = [{ name = "a", value = "b" }, { name = "greeting", value = "swordfish" }]',
        'set_sensitive {\n  name = "a"\n  value = local.x\n}\nlocals {\n  x = upper("swordfish")\n}',
        'variable "x" {\n  default = "swordfish"\n  sensitive = true\n}',
        'x = "swordfish"\nvariable "x" {\n  sensitive = true\n}',
        'locals {\n  x = sensitive("swordfish")\n}',
        "private_key = <<EOT\nswordfish\nEOT\n",
        "The password is swordfish, and it fails.",
        "I set the token to `swordfish`.",
        'Error: failed parsing key "auth.password" with value a,swordfish, key "swordfish" has no value',
        "<password>swordfish</password>",
        'password: {{ .Values.password | default "swordfish" }}',
        "password: ${PASSWORD:-swordfish}",
        "DBPASS: swordfish",
        "env:\n  - name: MAILGUN_KEY\n    value: swordfish\n",
        "helm install a b --set existingDatabase.password=swordfish",
        "existingDatabase:\n  password: swordfish\n",
        "source: me:swordfish@tcp(db)/shop",
        "url: jdbc:oracle:thin:me/swordfish@db",
        "command: redis-cli -h db -a swordfish ping",
        "command: mysql -uroot -pswordfish shop",
        "outputs: |\n  [OUTPUT]\n      HTTP_Passwd swordfish\n",
        "init: CREATE USER me IDENTIFIED BY 'swordfish';",
        "A=swordfish\nB=$A\nhelm install a b --set url=postgres://me:$B@db",
        'locals {\n  a = "swordfish"\n  url = "postgres://me:${local.a}@db"\n}',
        "A=swordfish\nB=$A\nC=$B\nD=$C\nE=$D\nF=$E\nhelm install a b --set password=$F",
    ],
)
def test_a_credential_is_found_by_its_name(text):
    assert "swordfish" not in masked(text)


@pytest.mark.parametrize(
    "secret",
    [
        "AKIA" + "IOSFODNN7EXAMPLE",
        "ghp_" + "abcdefghijklmnopqrstuvwxyzabcdefghij",
        "xoxb-" + "1234-5678-abcdefabcdef",
        b64('{"alg":"HS256"}').rstrip("=") + "." + b64('{"sub":"someone"}').rstrip("=") + ".signaturesignature",
        "q7Zr2LmX9vKp4TnB",
        "wJalrXUtnFEMI/K7MDENG/bPxRfiCY3XAMPLEK3Y",
        "9f86d081884c7d659a2feaa0c55ad015",
    ],
)
def test_a_credential_is_found_by_its_shape(secret):
    result = masked(f"note: I used {secret} here\n")
    assert not [word for word in re.findall(r"[^\W_]{5,}", secret) if word in result]
    assert result.startswith("note: I used ") and result.endswith(" here\n")


def test_a_private_key_keeps_only_its_frame():
    body = "MIIEvQIBADANBgkqhkiGAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA\n  shortend=\n"
    result = masked(f"pem: |\n  -----BEGIN PRIVATE KEY-----\n  {body}  -----END PRIVATE KEY-----\n")
    assert "MIIE" not in result and "shortend" not in result
    assert "-----BEGIN PRIVATE KEY-----" in result and "-----END PRIVATE KEY-----" in result


@pytest.mark.parametrize(
    "text",
    [
        "auth:\n  enabled: true\n  database: shop\n  existingSecret: shop-auth\n  existingSecretPasswordKey: pw\n",
        "imagePullSecrets:\n  - name: registry\nautomountServiceAccountToken: false\n",
        "secretName: shop-tls\npasswordFile: /run/password\npassword: ''\n",
        "valueFrom:\n  secretKeyRef:\n    name: shop\n    key: password\n",
        "affinity: requiredDuringSchedulingIgnoredDuringExecution\nrole: arn:aws:iam::123456789012:role/MyShopRole2\n",
        "image: shop@sha256:9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08",
        "targetRevision: 9f86d081884c7d659a2feaa0c55ad015a3bf4f1b",
        'set {\n  name = "auth.password"\n  value = var.password\n}\nset {\n  name = "a"\n  value = "plain"\n}',
        "password: {{ .Values.password | quote }}\ntoken: ${TOKEN}\nsecret: <your secret>",
        "helm install a b --set password=$PASSWORD --set token= --wait",
        "The password is ignored, and the secret is missing.",
        "url: http://shop.example:8080/people/@me",
    ],
)
def test_what_is_no_secret_stays(text):
    assert masked(text) == text


def test_a_secret_is_masked_wherever_it_recurs():
    secret = "c0rrect/h0rse"
    forms = [secret, "c0rrect%2Fh0rse", "c0rrect\\/h0rse", b64(secret), b64(b64(f"a:{secret}"))]
    result = masked(f"password: {secret}\n" + "".join(f"# {form}\n" for form in forms))
    assert not [form for form in forms if form in result]


def test_a_common_word_is_not_masked_where_it_is_a_key():
    result = masked("redis:\n  password: redis\n  host: redis.example\n")
    assert result == "redis:\n  password: redac\n  host: redis.example\n"


def test_a_values_file_in_base64_keeps_its_keys():
    result = masked("kind: Secret\ndata:\n  values.yaml: " + b64("greeting: swordfish\nenabled: true\n"))
    assert base64.b64decode(result.split()[-1]) == b"greeting: redactedx\nenabled: true\n"


def test_a_secret_of_punctuation_alone_is_masked():
    assert masked("password: '!@#$%^&*'") == "password: 'xxxxxxxx'"


def test_the_code_in_a_template_is_no_secret():
    text = 'password: {{ if .Values.a }}swordfish{{ end }}\nsecret:\n  a: {{ ternary\n  $b (dict "c" .Values.d) }}\n'
    vault = Vault()
    vault.scan([text])
    result = Masker(vault, Vocabulary()).masked(text, Scope(unknown_words=False, is_template=True))
    assert "swordfish" not in result and all(
        code in result for code in ("if .Values.a", "ternary", "(dict", ".Values.d")
    )


def test_a_text_to_keep_is_not_masked():
    assert masked("secret: shop-tls", keep=frozenset({"shop-tls"})) == "secret: shop-tls"


@given(st.lists(st.from_regex(r"[A-Za-z0-9]{5,12}|[1-9][0-9]{2,9}|0[0-7]{3,6}", fullmatch=True), unique=True))
def test_stand_ins_differ_and_keep_length_and_type(words):
    words = [word for word in words if isinstance(yamltree.typed(word), str) or word.isdecimal()]
    stand_ins = StandIns()
    made = [stand_ins.word(word) for word in words]
    assert len(set(made)) == len(words)
    for word, stand_in in zip(words, made, strict=True):
        assert stand_in != word and len(stand_in) == len(word) and stand_in.isdecimal() == word.isdecimal()


PIECES = ["password", ":", " ", "\n", "=", '"', "'", "{", "}", "[", "- ", "abc123XY", "\\", "é", "<<E\n", "|", "#", "$"]


@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_masking_moves_no_line_or_column(text):
    assert [len(line) for line in masked(text).split("\n")] == [len(line) for line in text.split("\n")]


@pytest.mark.parametrize(
    "rest",
    [
        "image: registry.example/basic-auth:0.23.0\n",
        "dex:\n  port: 5556\n",
        "privateKey:\n  size: 2048\n",
        "topologyKey: zone\nbypass: local\n",
    ],
)
def test_what_only_resembles_a_credential_stays(rest):
    assert masked(f"clientSecret: $dex.github.clientSecret\n{rest}").endswith(rest)


def with_unknown_words_masked(text):
    return Masker(Vault(), Vocabulary()).masked(text, Scope())


@given((st.ip_addresses(v=4) | st.ip_addresses(network="2a00::/12")).filter(lambda each: each.is_global))
def test_a_public_address_becomes_another_address(address):
    other = with_unknown_words_masked(f"allow: [{address}]")[len("allow: [") : -1]
    assert ipaddress.ip_address(other) != address


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("range: 52.94.0.0/16", "range: 11.12.0.0/16"),
        ("host: node-52-94-8-9.example", "host: node-11-12-1-2.example"),
        ("card: 4000 1566 5566 5556", "card: 1111 1112 1113 1114"),
        ("# call 555-867-5309", "# call 111-112-1111"),
        *(
            (same, same)
            for same in ("10.0.12.7/32", "0.0.0.0/0", "127.0.0.1:80", "1.2.3", "2024-01-15 10:30", "80-443")
        ),
    ],
)
def test_numbers_that_tell_only_together_are_masked_together(text, expected):
    assert with_unknown_words_masked(text) == expected


def test_an_action_with_braces_in_a_text_keeps_its_code():
    text = r'{{ printf "{\"auths\": {\"a\": {\"auth\": \"%s\"}}}" (printf "swordfish:%s" .Values.password) }}'
    vault = Vault()
    vault.scan([text])

    result = Masker(vault, Vocabulary()).masked(text, Scope(unknown_words=False, is_template=True))

    assert "swordfish" not in result and '(printf "' in result and result.endswith(" .Values.password) }}")


@pytest.mark.parametrize("action", ['{{ `"` }}', "{{ '\"' }}", '{{ "`" }}', "{{ it's }}"])
def test_a_quote_in_an_action_does_not_make_code_of_what_follows(action):
    text = f"run: {action} --password=swordfish {action}"
    vault = Vault()
    vault.scan([text])

    assert "swordfish" not in Masker(vault, Vocabulary()).masked(text, Scope(unknown_words=False, is_template=True))
