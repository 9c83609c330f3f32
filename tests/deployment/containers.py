"""Stands in for Docker: a command under a service's own user, read-only root, private /tmp and seccomp profile.

As a script, with PROFILE COMMAND..., it loads the profile with libseccomp, as Docker does.
"""

import ctypes
import json
import os
import sys
from pathlib import Path

from playground.tools.programs import Program
from playground.tools.sandbox import bubblewrap

ROOT = Path(__file__).parents[2]
LIBSECCOMP = Program("libseccomp", "scmp_sys_resolver", "2.6.0")
ACTIONS = {"SCMP_ACT_ALLOW": 0x7FFF0000, "SCMP_ACT_ERRNO": 0x00050000}
OPERATORS = {"SCMP_CMP_EQ": 4}


class Comparison(ctypes.Structure):
    _fields_ = (("index", ctypes.c_uint), ("op", ctypes.c_int), ("a", ctypes.c_uint64), ("b", ctypes.c_uint64))


def container(service, private_folder):
    """What to put before a command. Every container has its own files at `private_folder`."""
    LIBSECCOMP.path()
    walls = ["--unshare-user", "--uid", "10001", "--gid", "10001", "--cap-drop", "ALL", "--die-with-parent"]
    walls += ["--ro-bind", "/", "/", "--bind", "/proc", "/proc", "--dev", "/dev", "--tmpfs", str(private_folder)]
    profiles = [ROOT / option.partition("=")[2] for option in service["security_opt"] if option.startswith("seccomp=")]
    return [bubblewrap(), *walls, *([sys.executable, __file__, *profiles] if profiles else [])]


def confine(profile):
    library = ctypes.CDLL(str(LIBSECCOMP.prefix / "lib/libseccomp.so.2"))
    library.seccomp_init.restype = ctypes.c_void_p
    rules = ctypes.c_void_p(library.seccomp_init(ACTIONS[profile["defaultAction"]] | profile["defaultErrnoRet"]))
    for rule in profile["syscalls"]:
        given = [Comparison(each["index"], OPERATORS[each["op"]], each["value"]) for each in rule.get("args", ())]
        for name in rule["names"]:
            number, array = library.seccomp_syscall_resolve_name(name.encode()), (Comparison * len(given))(*given)
            assert library.seccomp_rule_add_array(rules, ACTIONS[rule["action"]], number, len(given), array) == 0, name
    assert library.seccomp_load(rules) == 0


if __name__ == "__main__":
    confine(json.loads(Path(sys.argv[1]).read_text()))
    os.execv(sys.argv[2], sys.argv[2:])
