"""helmfile's templates, run by helmfile itself. It sees no file, variable, command or network of this machine."""

import base64
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from playground.common.helm_values import as_json
from playground.common.values import MISSING, KeyPath, Tree, value_at
from playground.inputs import listings
from playground.inputs.draft import Draft
from playground.inputs.editing.excerpt import Excerpt, swapped
from playground.inputs.named_files import joined
from playground.inputs.templating import go
from playground.inputs.templating.go import Batch, Job, TemplateFailure
from playground.inputs.templating.variables import Piece, Variables
from playground.render.templates.parser import Command, Token
from playground.report import Place
from playground.tools import programs, sandbox

FROM_OUTSIDE = ("env", "requiredEnv", "exec", "envExec", "fetchSecretValue")
ABOUT_FILES = ("readFile", "isFile")
QUESTION = re.compile(r"error calling fail: playground asks (readFile|isFile) (.+)")
ROOTS: tuple[KeyPath, ...] = (("Values",), ("StateValues",), ("Environment", "Values"))
# Each job is one line. helmfile would go on to look for Helm, so the outputs leave through `fail`.
JOB = (
    '{{ $c := b64dec "%s" | fromYaml }}{{ $_ := set $c "StateValues" $c.Values }}'
    '{{ $_ = set $c.Environment "Values" $c.Values }}{{ $all = tpl (b64dec "%s") $c | append $all }}\n'
)
JOBS = '{{ $all := list }}%s{{ toJson $all | b64enc | printf "outputs %%s" | fail }}\nreleases: []\n'


class Unreadable(Exception):
    """A part of the helmfile needs something that we do not have."""

    def __init__(self, message: str, place: Place, advice: str = "") -> None:
        super().__init__(message)
        self.place, self.advice = place, advice


def new_batch() -> Batch:
    return Batch(_run)


@dataclass(frozen=True)
class Context:
    """What a template sees."""

    draft: Draft
    batch: Batch
    environment: str
    folder: str  # where the paths of `readFile` start
    variables: Variables
    has_secrets: bool = False  # they are encrypted, and may hold any value that is missing
    is_before_1: bool = False  # written for helmfile 0
    release: Tree = field(default_factory=dict)

    def expand(self, template: Excerpt) -> list[Piece]:
        return self.pieces(template.text, template.place(0, 1), template)

    def pieces(self, text: str, place: Place, file: Excerpt | None = None) -> list[Piece]:
        variables, calls = self._with_secrets(text, place), _Calls(self.draft, place, file)
        source = go.marked(text, calls.rewritten)
        context = {"Values": variables.values, "Namespace": "", "Chart": "", "KubeContext": ""}
        context |= {"Environment": {"Name": self.environment, "KubeContext": ""}}
        context |= {"Release": self.release} if self.release else {}
        output = self._output(source, as_json(context), place, file)
        variables = variables.overlaid(calls.stand_ins)
        if any(map(variables.names_guess, go.conditions(text))):
            message = "A condition of the template depends on a stand-in, so only one of its outcomes was checked."
            self.draft.leave_out("judged", message, place, "Give the stand-in the value that you deploy with.")
        return go.pieces_of(text, output, variables)

    def _output(self, source: str, context: str, place: Place, file: Excerpt | None) -> str:
        """A template that wants a file stops and asks, and is run again with the answer."""
        answers: dict[str, str] = {}
        while True:
            try:
                return self.batch.output(Job(source + _answering(answers), context))
            except TemplateFailure as failure:
                question = QUESTION.search(str(failure))
                if not question or f"{question[1]} {question[2]}" in answers:
                    raise _failed(str(failure), place, file) from None
                answers[f"{question[1]} {question[2]}"] = self._answer(question[1], question[2], place)

    def _answer(self, function: str, name: str, place: Place) -> str:
        file = listings.exact(self.draft, joined(self.folder, name), place, is_optional=function == "isFile")
        if function == "isFile":
            return "true" if file else ""
        if not file:
            raise Unreadable(f"A template reads `{name}`, and cannot be run without it.", place)
        return file.text

    def _with_secrets(self, text: str, place: Place) -> Variables:
        variables = self.variables
        for read in go.references(text) if self.has_secrets else ():
            for path in (read[len(root) :] for root in ROOTS if read[: len(root)] == root):
                parents = (value_at(variables.values, path[:length]) for length in range(len(path)))
                if value_at(variables.values, path) is MISSING and all(
                    isinstance(p, dict) or p is MISSING for p in parents
                ):
                    name = ".".join(map(str, (".Values", *path)))
                    value = self.draft.stand_in(name, place, why=f"{name} may be among the encrypted secrets.")
                    variables = variables.with_one(path, value, is_guess=self.draft.is_guess(name))
        return variables


@dataclass
class _Calls:
    """Rewrites the calls that would reach outside the sandbox."""

    draft: Draft
    place: Place
    file: Excerpt | None
    stand_ins: Variables = field(default_factory=Variables)

    def rewritten(self, token: Token) -> str:
        place = self.file.place(token.start, token.end) if self.file else self.place
        for call in token.calls("isDir", "readDir", "readDirEntries"):
            raise Unreadable(f"A template lists a folder with `{call.function}`, which is not supported.", place)
        swaps = []
        for call in token.calls(*FROM_OUTSIDE, *ABOUT_FILES, "expandSecretRefs"):
            if call.function in ABOUT_FILES:
                start = f'list "{call.function}"'
                end = ' | include "playground.answer"' + (' | eq "true"' if call.function == "isFile" else "")
            elif call.function == "expandSecretRefs":  # each reference gets its stand-in later
                start, end = "list", " | last"
            else:
                start, end = f"list {as_json(self._stand_in(token, call, place))}", " | first"
            swaps += [(call.start, call.operands[0].end, start), (call.end, call.end, end)]
        return "{{ " + swapped(token.body, *swaps) + " }}"

    def _stand_in(self, token: Token, call: Command, place: Place) -> str:
        """A variable that the template is ready to do without is taken to be unset."""
        names = go.literals(call.texts[1:2])
        is_variable = names and call.function in ("env", "requiredEnv")
        name = f"${names[0]}" if is_variable else "{{ " + " ".join(call.texts)[:200] + " }}"
        is_optional = call.function == "env" and (
            token.kind != "print" or token.calls("default", "coalesce", "or", "eq")
        )
        value = self.draft.stand_in(name, place, "" if is_optional else None)
        if value and self.draft.is_guess(name):
            self.stand_ins = self.stand_ins.with_one((call.function, *(names or [call.function])), value, is_guess=True)
        return value


def _answering(answers: dict[str, str]) -> str:
    known = " ".join(f'{as_json(question)} "{_encoded(answer)}"' for question, answer in answers.items())
    return (
        f'{{{{ define "playground.answer" }}}}{{{{ $known := dict {known} }}}}'
        '{{ $question := join " " . }}{{ if not (hasKey $known $question) }}'
        '{{ print "playground asks " $question | fail }}{{ end }}{{ index $known $question | b64dec }}{{ end }}'
    )


def _failed(words: str, place: Place, file: Excerpt | None) -> Unreadable:
    """No error of the user's for certain: they may pass values on the command line."""
    if file and (line := re.match(r"template: stringTemplate:(\d+)", words)):
        place = file.line_place(sum(len(each) + 1 for each in file.text.split("\n")[: int(line[1]) - 1]))
    cause = re.sub(r'template: stringTemplate:[\d:]+ (?:executing "[^"]*" )?', "", words)[:300]
    advice = "If it is run with `--state-values-set` or `--state-values-file`, add those values to the environment."
    return Unreadable(f"helmfile cannot run this template: {cause}", place, advice if "no entry" in cause else "")


def _encoded(text: str) -> str:
    return base64.b64encode(text.encode(errors="replace")).decode()


def _run(jobs: Sequence[Job]) -> list[str]:
    if not programs.HAS_HELMFILE:
        raise TemplateFailure("conda-forge has no helmfile for this processor")
    state = JOBS % "".join(JOB % (_encoded(job.context), _encoded(job.source)) for job in jobs)
    settings = {"HELMFILE_DISABLE_INSECURE_FEATURES": "true", "HELMFILE_UPGRADE_NOTICE_DISABLED": "true"}
    done = sandbox.run(programs.HELMFILE, ["build"], {"helmfile.yaml.gotmpl": state.encode()}, env=settings)
    if outputs := re.search(r"error calling fail: outputs (\S+)\s*\Z", done.stderr):
        return list(json.loads(base64.b64decode(outputs[1])))
    line = re.search(r"template: stringTemplate:(\d+)", done.stderr)
    raise TemplateFailure(done.stderr.split("error calling tpl: ", 1)[-1].strip(), int(line[1]) - 1 if line else None)
