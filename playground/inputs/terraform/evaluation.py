"""Evaluates a release's expressions together, in one run of OpenTofu or none."""

import posixpath
import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from playground.common.values import MISSING
from playground.inputs.editing.excerpt import Excerpt, Swap
from playground.inputs.terraform import interpolations, tofu
from playground.inputs.terraform.hcl import Expr, Span
from playground.inputs.terraform.literals import CLOSE, NUMBERED, OPEN, Computed, Literals, is_marked
from playground.inputs.terraform.scope import FILE_FUNCTIONS, FILE_QUESTIONS, Scope
from playground.inputs.terraform.writing import HCL


@dataclass
class Answer:
    """Has its value once the evaluation has run; MISSING if it failed."""

    value: Any = MISSING
    unknown: bool = False


@dataclass
class _Question:
    span: Span
    source: str
    answer: Answer


@dataclass
class Evaluation:
    scope: Scope
    is_whole: bool = True  # else its expressions may be cut out of a loop that binds their names
    _questions: list[_Question] = field(default_factory=list)
    _definitions: dict[str, tuple[Span, str]] = field(default_factory=dict)
    _files: dict[str, str] = field(default_factory=dict)
    _pasted: dict[str, Excerpt] = field(default_factory=dict)  # where each of the files comes from

    def __post_init__(self) -> None:
        self.literals = Literals(self.scope)

    def now(self, expr: Expr) -> Any:
        """For what other questions depend on: a file's path, or `for_each`."""
        alone = Evaluation(self.scope, is_whole=False)
        answer = alone.ask(expr)
        alone.run()
        return answer.value

    def ask(self, expr: Expr) -> Answer:
        return self._ask([expr], lambda: self.literals.value(expr), lambda: self._source(expr))

    def ask_each(self, for_each: Expr, iterator: str, fields: dict[str, Expr]) -> Answer:
        """The objects that a `dynamic` block makes."""
        bound = frozenset([iterator])

        def source() -> str:
            content = ", ".join(f"{name} = ({self._source(expr, bound)}\n)" for name, expr in fields.items())
            pairs = f"[for key, value in ({self._source(for_each)}\n) : {{ key = key, value = value }}]"
            return f"[for {iterator} in {pairs} : {{ {content} }}]"

        self.scope.guesses[for_each] = "{}"
        return self._ask([for_each, *fields.values()], None, source, bound)

    def ask_marked(self, template: Expr, variables: Expr | None = None) -> Answer:
        """A heredoc, or a template file with its variables, with marks around each interpolation's result."""
        marks: list[Swap] = []
        for index, hole in enumerate(template.holes):
            if is_marked(hole):
                marks += [(hole.start, hole.start, f"{OPEN}{index}{NUMBERED}"), (hole.end, hole.end, CLOSE)]
        if not variables:
            return self._ask(
                [template],
                lambda: self.literals.render(template, marked=True),
                lambda: self._source(template, extra=marks),
            )
        return self._ask(
            [variables],
            lambda: self.literals.render(template, self._mapping(variables), marked=True),
            lambda: f"templatefile({self._file(template.file, _apply(template, marks))}, {self._source(variables)}\n)",
        )

    def run(self) -> None:
        if not self._questions:
            return
        asked = [(q.span, _local(f"question_{i}_", q.source, q.answer.unknown)) for i, q in enumerate(self._questions)]
        parts = [*self._definitions.values(), *asked]
        answers = ", ".join(f"local.question_{index}_" for index in range(len(asked)))
        main = "".join(text for _, text in parts) + _local("answers_", f"[{answers}]", False)
        values, errors = tofu.ask({**self._files, tofu.MAIN: main}, "local.answers_")
        is_explained = any(each.kind == "hcl-syntax" and each.modelled for each in self.scope.draft.problems)
        for error in () if is_explained else errors[:1]:
            self._report(error, parts)
        for question, value in zip(self._questions, values or (), strict=False):
            question.answer.value = MISSING if value is None and question.answer.unknown else value

    def _ask(
        self,
        exprs: list[Expr],
        literal: Callable[[], Any] | None,
        source: Callable[[], str],
        bound: frozenset[str] = frozenset(),
    ) -> Answer:
        answer = Answer()
        for expr in exprs:
            needs = self.scope.needs(expr, bound)  # notes the types that stand-ins need
            found = interpolations.bare_names(self.scope, needs, bound) if self.is_whole else ()
            self.scope.draft.problems += [each for each in found if each not in self.scope.draft.problems]
        try:
            if not literal:
                raise Computed
            answer.value = literal()
        except Computed:
            self._questions.append(_Question(exprs[0], source(), answer))
        answer.unknown = any(self.scope.needs(expr, bound).unknown for expr in exprs)
        return answer

    def _mapping(self, expr: Expr) -> dict[str, Any]:
        if not isinstance(value := self.literals.value(expr), dict):
            raise Computed
        return value

    def _source(self, expr: Expr, bound: frozenset[str] = frozenset(), extra: list[Swap] | None = None) -> str:
        """The expression's text, reaching for nothing that the sandbox lacks."""
        swaps: list[Swap] = []
        outers = list(self.scope.free(expr, bound))
        for outer in outers:
            if any(start <= outer.start < end for start, end, _ in swaps[-1:]):
                continue
            in_path = self.scope.free(outer.items[0]) if outer.calls(*FILE_FUNCTIONS, "fileexists") else ()
            looped = frozenset(each.names[0] for each in in_path if each not in outers)
            if looped and outer.calls("fileexists"):  # a file that is missing then reads as empty
                swaps.append((outer.start, outer.end, "true"))
            elif swap := self._looped_file(expr, outer, looped, bound) if looped else self._swap(outer):
                swaps.append(swap)
        return _apply(expr, swaps + (extra or []))

    def _looped_file(self, whole: Expr, call: Expr, looped: frozenset[str], bound: frozenset[str]) -> Swap:
        """For a path that a loop makes. Where the loop cannot be run ahead, any pasted file may be meant."""
        draft, path = self.scope.draft, call.items[0]
        source, paths = self._source(path, looped), None if looped & bound else self._paths(whole, path, looped)
        if paths is None:
            opened = {name: draft.take(name) for name in [*draft.files] if not name.endswith((".tf", ".tfvars"))}
            files = {posixpath.basename(name): self._file(f, f.text) for name, f in opened.items() if f}
            message = "The files that this loop reads are not known. Those that were not given are taken to be empty."
            draft.leave_out("judged" if files else "read", message, path.place)
            source = f"basename({source})"
        else:
            texts = {each: self.scope.open(call, each) for each in paths}
            files = {
                each: self._file(text, text.text) if isinstance(text, Excerpt) else self._file(path.file, text)
                for each, text in texts.items()
            }
        pairs = ", ".join(f"{HCL.scalar(name)} = {file}" for name, file in files.items())
        return path.start, path.end, f"lookup({{{pairs}}}, {source}, {self._file(path.file, '')})"

    def _paths(self, whole: Expr, path: Expr, looped: frozenset[str]) -> list[str] | None:
        """All that the path can be in the one `for` around it."""
        around = (each for each in whole.walk() if each.kind == "for" and each.start < path.start < each.end)
        loops = [each for each in around if looped & {*each.names}]
        if len(loops) != 1 or not looped <= {*loops[0].names} or self.scope.needs(loops[0].items[0]).unknown:
            return None
        alone, names = Evaluation(self.scope, is_whole=False), ", ".join(loops[0].names)

        def source() -> str:
            return f"try([for {names} in {alone._source(loops[0].items[0])} : {alone._source(path, looped)}], null)"

        answer = alone._ask([loops[0].items[0]], None, source)
        alone.run()
        is_paths = isinstance(answer.value, list) and all(isinstance(each, str) for each in answer.value)
        return answer.value if is_paths else None

    def _question_on_files(self, call: Expr) -> str:
        """The sandbox has none of the user's files, so `fileexists` and `fileset` are answered here."""
        draft = self.scope.draft
        if call.calls("fileset"):
            draft.leave_out("read", "`fileset` was not run, so the files that it lists were not checked.", call.place)
            return "toset([])"
        path = str(self.now(call.items[0])).removeprefix("./")
        exists = draft.take(path) or draft.missing(path, call.place, on_disk=path, is_optional=True)
        return "true" if exists else "false"

    def _swap(self, outer: Expr) -> Swap | None:
        if outer.calls(*FILE_QUESTIONS):
            return outer.start, outer.end, self._question_on_files(outer)
        if outer.kind == "call" and "::" not in outer.names[0]:
            path = self.now(outer.items[0])
            file = self.scope.open(outer, path if isinstance(path, str) else outer.items[0].text)
            if isinstance(file, Excerpt):
                return outer.items[0].start, outer.items[0].end, self._file(file, file.text)
            return outer.start, outer.end, HCL.inline(file)
        if not (definition := self.scope.definition(outer)):
            return outer.start, outer.end, f"({HCL.inline(self.scope.stand_in(outer))})"
        if outer.names[0] == "each":
            return outer.start, outer.start + len("each"), f"({HCL.inline(self.scope.each)})"
        root, name = outer.names[:2]
        if not self.scope.is_in_module(outer):
            self._define(outer, name, definition)
            return None
        # One configuration holds both sides of a module's call, and they often use the same names.
        self._define(outer, f"module_{name}", definition)
        start = outer.start + outer.text.index(name, len(root))
        return start, start, "module_"

    def _define(self, reference: Expr, name: str, definition: Expr) -> None:
        root = reference.names[0]
        if (key := f"{root}.{name}") in self._definitions:
            return
        self._definitions[key] = definition, ""  # ends a cycle
        if root == "local":
            text = _local(name, self._source(definition), self.scope.needs(definition).unknown)
        else:
            declared = self.scope.declared_type(reference).strip('"') or "any"
            text = f'variable "{name}" {{\ntype = {declared}\ndefault = {self._default(reference, definition)}\n}}\n'
        self._definitions[key] = definition, text

    def _default(self, reference: Expr, definition: Expr) -> str:
        """A default can refer to nothing, so a module's argument is evaluated first."""
        if not self.scope.is_in_module(reference) or self.scope.is_in_module(definition):
            return definition.text
        return HCL.inline(None if (value := self.now(definition)) is MISSING else value)

    def _file(self, origin: Excerpt, text: str) -> str:
        name = f"pasted/{len(self._files)}"
        self._files[name], self._pasted[name] = text, origin
        return f'"{name}"'

    def _report(self, error: tofu.Diagnostic, parts: list[tuple[Span, str]]) -> None:
        span, line, first = self._questions[0].span, 0, 0
        for part, text in parts:
            if line < error.line:
                span, first, line = part, line, line + text.count("\n")
        failing = _line_of(span, error.line - first - 1)
        if (named := re.search(r"(pasted/\d+):(\d+)", error.detail)) and (file := self._pasted.get(named[1])):
            failing = _line_of(Span(file, 0, len(file.text)), int(named[2]))
            error = replace(error, detail=error.detail.replace(named[1], file.file.name))
        self.scope.draft.problems.append(interpolations.failure(error, failing, span))


def _line_of(span: Span, number: int) -> Span:
    lines = list(re.finditer(r"(?m)^[ \t]*(.*)", span.text))
    start, end = lines[min(max(number, 1), len(lines)) - 1].span(1)
    return Span(span.file, span.start + start, span.start + end)


def _local(name: str, source: str, may_fail: bool) -> str:
    """What depends on a stand-in may fail for that reason alone, which is not the user's fault."""
    return f"locals {{\n{name} = {'try' * may_fail}({source}\n{', null' * may_fail})\n}}\n"


def _apply(span: Span, swaps: list[Swap]) -> str:
    # Stable, so that a mark that closes stays before the one that opens at the same offset.
    pieces, position = [], span.start
    for start, end, text in sorted(swaps, key=lambda swap: swap[:2]):
        pieces += [span.file.text[position:start], text]
        position = end
    return "".join([*pieces, span.file.text[position : span.end]])
