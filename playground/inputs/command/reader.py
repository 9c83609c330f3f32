"""Finds the Helm command in a script, and reads it."""

import json
import re
from contextlib import suppress
from functools import partial

from playground.charts.reference import ChartReference
from playground.inputs import deployer_choice, stray
from playground.inputs.command.flags import Arguments, Flag
from playground.inputs.command.set_flags import TYPING, VALUES_FILE, FileFlag, SetFlag, add_flag
from playground.inputs.command.shell import Command, Shell, stray_offsets
from playground.inputs.command.words import Word, spelt
from playground.inputs.draft import Draft
from playground.inputs.editing.excerpt import Excerpt
from playground.inputs.release import Problem, Repair, Reuse
from playground.inputs.values import placeholders, values_file
from playground.report import Place

VERBS = ("install", "upgrade", "template")
HELM = re.compile(r"(?:.*[/.])?helm\d?(?:\.exe)?")
VALUE_FLAGS = ("--values", *TYPING)
SETTING = re.compile(r"[\w.\[\]-]+=")
HELM4_FLAGS = ("--server-side", "--force-conflicts", "--force-replace", "--rollback-on-failure")
SWITCHES = {
    "--no-hooks": "run_hooks",
    "--skip-crds": "install_crds",
    "--skip-schema-validation": "check_schema",
    "--disable-openapi-validation": "validates",
}


def read_command(draft: Draft, script: Excerpt) -> None:
    draft.syntax, earlier = "command", dict(draft.stand_ins)
    values_file.hand_over_verbatim(draft)
    shell = Shell(draft, script)
    commands = list(shell.commands())
    draft.variables = {name: word.text for name, word in shell.variables.items() if not word.is_guess}
    runs = [(command, _arguments(script, command)) for command in commands if command.words]
    installs = [(command, arguments) for command, arguments in runs if arguments and _verb(arguments) in VERBS]
    if not installs:
        draft.problems.append(_no_command(script, commands))
        return
    if draft.is_report:  # a reporter's commands without values only prepare the ground
        installs = [pair for pair in installs if any(map(pair[1].last, VALUE_FLAGS))] or installs
    command, arguments = installs[draft.choose([_label(arguments) for _, arguments in installs])]
    _forget_unused_stand_ins(draft, command)
    draft.stand_ins |= earlier
    _note_problems(draft, command, arguments)
    draft.repositories |= {alias: url for _, run in runs if run for alias, url in _added_repository(run)}
    _read_options(draft, arguments)
    if not arguments.problems:  # else the words are not the flags that were meant
        _read_values(draft, command, arguments, commands)
    draft.adders.append(partial(add_flag, arguments))


def _arguments(script: Excerpt, command: Command) -> Arguments | None:
    """Of `helm`, behind any `sudo` or variables. Flags alone are taken for those of an install."""
    words = command.words
    if words[0].text.startswith(("--set", "--values", "-f")):
        return Arguments(script, [Word(words[0].start, words[0].start, ()), *words])
    start = next((index for index, word in enumerate(words[:6]) if HELM.fullmatch(word.text)), None)
    if start is None or words[0].text in ("echo", "printf"):
        return None
    plugin = [word.text for word in words[start + 1 : start + 2]] in (["secrets"], ["diff"])
    return Arguments(script, words[start + plugin :])


def _verb(arguments: Arguments) -> str:
    if not arguments.words[0].text:
        return "install"
    return arguments.positional[0].text if arguments.positional else ""


def _label(install: Arguments) -> tuple[str, Place]:
    name = install.positional[1].text if install.positional[2:] else "helm"
    return name, install.script.place(install.words[0].start, install.words[-1].end)


def _no_command(script: Excerpt, commands: list[Command]) -> Problem:
    if offsets := [offset for command in commands for offset in stray_offsets(command)]:
        return stray.stray_problem(script, offsets)
    message = "This has no `helm install`, `helm upgrade` or `helm template` command."
    return Problem("missing-input", message, (script.line_place(0),))


def _forget_unused_stand_ins(draft: Draft, command: Command) -> None:
    """The rest of a script has variables that do not concern the release."""
    used = {piece.source: piece.text for word in command.words for piece in word.pieces if piece.source}
    through_variables = "\n".join(text for source, text in used.items() if source not in draft.stand_ins)
    draft.stand_ins = {
        name: each for name, each in draft.stand_ins.items() if name in used or each.value in through_variables
    }


def _note_problems(draft: Draft, command: Command, arguments: Arguments) -> None:
    script = arguments.script
    if offsets := stray_offsets(command):
        arguments.note_surplus(3)
        only_quotes = all(script.text[at] in stray.QUOTES for at in offsets) and not arguments.problems
        draft.problems.append(stray.stray_problem(script, offsets, "warning" if only_quotes else "error"))
        return
    arguments.note_surplus(3 if arguments.words[0].text else 0)
    draft.problems += command.problems or arguments.problems
    for word in (flag.value for flag in arguments.flags if flag.value and flag.name in TYPING):
        if re.search(r"\{[^{}]*,[^{}]*\}", "".join(p.text for p in word.pieces if not p.quote and p.kind == "text")):
            repair = Repair("Quote it", (script.edit(word.start, word.end, spelt(list(word.pieces))),))
            message = "Bash and zsh expand these braces before Helm sees them. They were read as sh passes them on."
            places = (script.place(word.start, word.end),)
            draft.problems.append(Problem("shell-syntax", message, places, "info", repairs=(repair,)))


def _added_repository(arguments: Arguments) -> list[tuple[str, str]]:
    texts = [word.text for word in arguments.positional]
    return [(texts[2], texts[3])] if texts[:2] == ["repo", "add"] and len(texts) > 3 else []


def _read_options(draft: Draft, arguments: Arguments) -> None:
    script, given = arguments.script, arguments.positional[1:3]
    if len(given) == 2:
        draft.name, draft.name_place = given[0].text, script.place(given[0].start, given[0].end)
    draft.name = draft.name or arguments.text("--name")
    draft.namespace = arguments.text("--namespace") or draft.namespace
    draft.kube_version = arguments.text("--kube-version") or draft.kube_version
    if any(map(arguments.last, HELM4_FLAGS)) and draft.deployer != "helm4":
        draft.deployer, draft.deployer_version = "helm4", ""
    draft.switches |= {switch: False for flag, switch in SWITCHES.items() if arguments.is_on(flag)}
    if arguments.text("--server-side") == "false":
        draft.switches["server_side"] = False
    if arguments.is_on("--reuse-values") or arguments.is_on("--reset-then-reuse-values"):
        draft.leave_out("judged", "The values of the installed release, which this command reuses, are left out.", None)
    flag = arguments.last("--reuse-values")
    if flag and arguments.is_on(flag.name) and not arguments.is_on("--reset-values"):
        edit = script.edit(flag.word.start, flag.end, "--reset-then-reuse-values")
        repair = Repair("Use `--reset-then-reuse-values`", (edit,))
        draft.reuse = Reuse(script.place(flag.word.start, flag.end), (repair,))
    if flag := arguments.last("--post-renderer"):
        message = "The post-renderer was not run: the manifests were checked as Helm renders them."
        draft.leave_out("rendered", message, script.place(flag.word.start, flag.end))
    if arguments.is_on("--take-ownership"):
        draft.switches["takes_ownership"] = True
    draft.api_versions += [flag.text for flag in arguments.flags if flag.name == "--api-versions"]
    if given:
        _read_chart(draft, arguments, given[-1])


def _read_chart(draft: Draft, arguments: Arguments, chart: Word) -> None:
    alias, _, name = chart.text.partition("/")
    flag = arguments.last("--version")
    is_guess = bool(flag and flag.value and flag.value.is_guess)
    version = ("" if is_guess else arguments.text("--version")) or (">0.0.0-0" if arguments.is_on("--devel") else "")
    if chart.is_guess:
        return
    if alias in draft.repositories and not arguments.last("--repo"):
        draft.chart = ChartReference(name, draft.repositories[alias], version)
    else:
        draft.chart = ChartReference(chart.text, arguments.text("--repo"), version)
    draft.chart_place = arguments.script.place(chart.start, chart.end)
    if flag and flag.value:
        draft.version_place = arguments.script.place(flag.value.start, flag.value.end)


def _read_values(draft: Draft, command: Command, arguments: Arguments, commands: list[Command]) -> None:
    flags = [flag for name in TYPING for flag in arguments.flags if flag.name == name]
    objects = [
        flag for flag in flags if flag.name == "--set-json" and _is_object(flag) and deployer_choice.is_helm4(draft)
    ]
    sources = [
        FileFlag(arguments, flag, draft) if flag.name == "--set-file" else SetFlag(arguments, flag)
        for flag in flags
        if flag not in objects
    ]
    for flag in (flag for flag in arguments.flags if flag.name == "--values" and flag.value):
        if (
            SETTING.match(flag.text)
            and not VALUES_FILE.search(flag.text.rpartition("=")[2])
            and not draft.find(flag.text)
        ):
            draft.problems.append(_not_a_file(arguments.script, flag))
            continue
        known = len(draft.sources)
        for path in flag.text.split(","):
            _add_file(draft, arguments.script, flag, path, _heredoc(command, commands, path))
        values_file.note_position(draft.sources[known:], flag.word.start, is_first=not known)
    for file in draft.unused_files():
        values_file.add_helm_file(draft, file)
    for flag in objects:
        values_file.add_computed(draft, flag.text, arguments.script.cut(flag.word.start, flag.end), flag.name)
    draft.sources += sources
    assert draft.verbatim
    draft.verbatim[1].extend((source.name, source.text) for source in sources)
    if any(isinstance(source, FileFlag) or not _fits_an_argument(source.text) for source in sources):
        draft.verbatim = None


def _not_a_file(script: Excerpt, flag: Flag) -> Problem:
    start = flag.word.start
    written = "--values" if flag.word.text.startswith("--") else "-f"
    return Problem(
        "shell-syntax",
        f"`{written}` takes the name of a file, but this is a setting.",
        (script.place(start, flag.end),),
        tool_message=f"open {flag.text}: no such file or directory",
        modelled=True,
        repairs=(Repair("Pass it with `--set`", (script.edit(start, start + len(written), "--set"),)),),
    )


def _is_object(flag: Flag) -> bool:
    with suppress(ValueError):
        return isinstance(json.loads(flag.text), dict)
    return False


def _fits_an_argument(text: str) -> bool:
    return len(text) < 30_000 and not re.search("[\0\ud800-\udfff]", text)


def _heredoc(command: Command, commands: list[Command], path: str) -> Excerpt | None:
    """What the script itself writes to that file, or to standard input."""
    if path in ("-", "/dev/stdin"):
        return command.heredoc or (command.piped_from.heredoc if command.piped_from else None)
    for writer in reversed(commands[: commands.index(command)]):
        targets = [writer.output, *(word.text for word in writer.words[1:] if writer.words[0].text == "tee")]
        if path.removeprefix("./") in (target.removeprefix("./") for target in targets):
            return writer.heredoc or (writer.piped_from.heredoc if writer.piped_from else None)
    return None


def _add_file(draft: Draft, script: Excerpt, flag: Flag, path: str, heredoc: Excerpt | None) -> None:
    file = heredoc or draft.open(path, script.place(flag.word.start, flag.end))
    if isinstance(file, str):
        values_file.add_computed(draft, file, script.cut(flag.word.start, flag.end), path)
    else:
        values_file.add_helm_file(draft, file, path, placeholders.IN_HEREDOC if heredoc else placeholders.PLACEHOLDER)
