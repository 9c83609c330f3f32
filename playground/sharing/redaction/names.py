"""Which names say that their value is a credential."""

import re
from collections.abc import Sequence

WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+(?:64)?|\d+")
CREDENTIAL = re.compile(
    r"(?:pass(?:word|wd|phrase)s?|secrets?|tokens?|credentials?|dockerconfigjson|connection_?string|webhook_url"
    r"|(?<!by)(?<!com)(?<!sur)pass|pwd|(?:^|_)(?:pw|dbpw|rootpw|bindpw|masterauth|creds|dsn|salt|pin|psk|sig|signature|key_id|key_base)"
    r"|(?:api|access|secret|private|priv|licen[cs]e|encryption|signing|auth|account|client|master|service|routing"
    r"|app|tls|ssh|db|shared|unseal|session|fernet|integration|hmac|jwt|write)_?keys?)"
    r"(?:_(?:value|data|hash|b64|base64|plain|string|prod|\d+))*$"
)
# A credential when it is one text, and a section of ordinary settings when it has keys of its own.
CREDENTIAL_OR_SECTION = re.compile(r"(?:^|_)(?:auth|authorization|licen[cs]e|cookie)$")
VARIABLE_WITH_KEY = re.compile(r"[A-Z\d_]+_KEY")  # MAILGUN_KEY, unlike topologyKey
SECRET_SECTION = re.compile(r"(?:string_data|secure_json_data|secrets?_(?:env|files|data|vars|config))$")
REFERS_TO_ONE = re.compile(
    r"existing_(?:\w+_)?(?:secret|config)|pull_secret|external_secret|sealed_secret|^(?:use|create|generate|automount)_"
)
HARMLESS = re.compile(
    r"(?:^|_)(?:name|names|namespace|key|keys|file|files|path|dir|ref|from|kind|type|version|enabled?|create|length"
    r"|algorithm|encoding|size|policy|mode|ttl|annotations|labels|hosts|provider|method|description|sensitive|optional|for_each)$"
)


def is_credential(name: str) -> bool:
    """`name` is a key, a variable, or a path as in `--set`."""
    return is_credential_path(re.findall(r"[^.\[\]\\/]+", name))


def is_credential_path(steps: Sequence[str | int]) -> bool:
    written = [step for step in steps if isinstance(step, str) and not step.isdecimal()]
    keys = list(map(words, written))
    if not keys or any(map(REFERS_TO_ONE.search, keys)):
        return False
    if VARIABLE_WITH_KEY.fullmatch(written[-1]):
        return True
    if CREDENTIAL.search(keys[-1]) or CREDENTIAL_OR_SECTION.search(keys[-1]) or keys[-2:] == ["tls", "key"]:
        return True
    if HARMLESS.search(keys[-1]) or {"annotations", "labels"} & set(keys):
        return False
    return "password" in keys[-1] or any(map(holds_credentials, keys[:-1]))


def holds_credentials(name: str) -> bool:
    """Whether the values nested under this key are credentials, whatever their own keys."""
    key = words(name)
    return bool(CREDENTIAL.search(key) or SECRET_SECTION.search(key)) and not REFERS_TO_ONE.search(key)


def is_harmless(name: str) -> bool:
    key = words(name)
    return bool(HARMLESS.search(key) or REFERS_TO_ONE.search(key))


def words(name: str) -> str:
    """`adminAPIKey`, `ADMIN_API_KEY` and `admin-api-key` are all `admin_api_key`."""
    return "_".join(WORD.findall(name[-200:])).lower()
