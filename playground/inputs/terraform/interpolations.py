"""Interpolations that Terraform refuses, or never fills in."""

import re
from collections.abc import Iterator

from playground.common.names import nearest_names
from playground.inputs.editing.excerpt import Edits, Excerpt, in_comment_line
from playground.inputs.release import Problem, Repair
from playground.inputs.terraform import hcl, writing
from playground.inputs.terraform.hcl import Expr, Span
from playground.inputs.terraform.scope import Needs, Scope
from playground.inputs.terraform.syntax_errors import UNESCAPED_OPENING
from playground.inputs.terraform.tofu import Diagnostic

NAMED = re.compile(r"(?<!\$)\$\{ *((?:var\.|local\.)?)([A-Za-z_][\w-]*) *\}")
INTERPOLATION = re.compile(r"""(["']?)(?<!\$)\$\{([^{}]+)\}\1""")
DOTTED_KEY = re.compile(r"[A-Za-z][\w-]*(?:[./][\w-]+)+")
MISSPELT_ROOTS = ("locals", "vars", "variable", "variables")
ESCAPING = "Terraform takes every `${` for its own. Write `$${` to pass one on."


def bare_names(scope: Scope, needs: Needs, bound: frozenset[str]) -> Iterator[Problem]:
    """Such as a shell's `${HOME}` in a heredoc. In a bug report, one stands for what the reporter left out."""
    for root in () if scope.draft.is_report else needs.exprs:
        keys = [key for each in root.walk() for key, _ in each.entries if DOTTED_KEY.fullmatch(key.text)]
        for key in keys:
            message, why = f"The key `{key.text}` is read as an expression.", "Only a plain word needs no quotes."
            wrapping = ("(", ")") if key.text.startswith(("var.", "local.", "each.")) else ('"', '"')
            repair = Repair("Mark it as a key", writing.wrapped(key, *wrapping))
            yield _refusal(key, message, "Ambiguous attribute key", why, [repair])
        for name in () if keys else scope.free(root, bound):
            is_near = name.names[0] in MISSPELT_ROOTS and scope.reference_to(name.names[:2][-1], name)
            if is_near or name.names == (name.text,):
                why = ESCAPING if _is_whole_hole(name) else "A name starts with `var.` or `local.`; text needs quotes."
                message = f"`{name.text}` is nothing that Terraform knows."
                yield _refusal(name, message, "Invalid reference", why, [_as_meant(scope, name)])


def _as_meant(scope: Scope, name: Expr) -> Repair:
    head = ".".join(name.names[:2])
    if known := scope.reference_to(name.names[:2][-1], name):
        return Repair(f"Write `{known}`", (name.file.edit(name.start, name.start + len(head), known),))
    return _escape(name) if _is_whole_hole(name) else Repair("Put it in quotes", writing.wrapped(name, '"', '"'))


def not_given(scope: Scope, template: Expr, variables: Expr) -> Iterator[Problem]:
    """The names that a template file uses, and its call does not pass."""
    given = scope.resolved(variables)
    if given.kind != "object" or any(key.kind != "literal" for key, _ in given.entries):
        return
    passed = [str(key.value) for key, _ in given.entries]
    for name in (each for each in scope.free(template, frozenset(passed)) if each.kind == "reference"):
        root, wanted = name.names[0], name.names[:2][-1] if name.names[0] in ("var", "local") else name.names[0]
        length = len(root) if wanted == root else len(f"{root}.{wanted}")
        known = scope.reference_to(wanted, variables)
        close = [wanted] if wanted in passed else [] if known else nearest_names(wanted, passed)
        if meant := next(iter(close), known and wanted):
            edits: Edits = (name.file.edit(name.start, name.start + length, meant),) if meant != root else ()
            edits += () if close else writing.with_attribute(hcl.as_body(given), wanted, known)
            repairs = [Repair(f"Use `{meant}`" if close else f"Pass `{known}` to the template", edits)]
        else:
            # A name in lower case is more likely a variable whose value only the user knows.
            is_foreign = _is_whole_hole(name) and (not root.islower() or not _is_whole_value(name))
            repairs = [_escape(name)] if is_foreign else []
        words = f'Invalid function argument: vars map does not contain key "{root}"'
        why = f"A template file sees only the names that its call passes. {ESCAPING}"
        yield _refusal(name, f"The template uses `{root}`, which its call does not pass.", words, why, repairs, given)


def not_filled_in(scope: Scope, call: Expr, file: Excerpt) -> Iterator[Problem]:
    """`file` where `templatefile` was meant, which shows in placeholders named after the module's own variables."""
    holes = [match for match in NAMED.finditer(file.text) if not in_comment_line(file.text, match.start())]
    known = {match[2]: name for match in holes if (name := scope.reference_to(match[2], call))}
    if not known:
        return
    edits = [file.edit(*match.span(1), "") for match in holes if match[1] and match[2] in known]
    edits += [file.edit(match.start(), match.start(), "$") for match in holes if match[2] not in known]
    arguments = writing.HCL.braced(", ".join(f"{name} = {reference}" for name, reference in known.items()))
    edits += [call.file.edit(call.start, call.start, "template"), *writing.wrapped(call.items[0], "", f", {arguments}")]
    first = next(match for match in holes if match[2] in known)
    yield Problem(
        "ignored-input",
        f"`{first[0]}` reaches the chart as it stands, because `file` fills nothing in.",
        (call.place, file.place(*first.span())),
        "warning",
        repairs=(Repair("Read it with `templatefile`", tuple(edits)),),
    )


def failure(error: Diagnostic, line: Span, whole: Span) -> Problem:
    """OpenTofu's complaint about a line of the expression `whole`, or of a file that it reads."""
    repairs, cause = [], error.title.lower()
    if "Invalid template interpolation value" in str(error) and "null" not in error.detail:
        cause = "it puts a list or a map into text"
        for match in INTERPOLATION.finditer(line.text):
            edit = line.file.edit(line.start + match.start(), line.start + match.end(), f"${{jsonencode({match[2]})}}")
            repairs.append(Repair("Pass it through `jsonencode`", (edit,)))
    elif "unknown function" in error.title and (call := re.search(r"(?i)\bto_?(yaml|json)\(", line.text)):
        edit = line.file.edit(line.start + call.start(), line.start + call.end(), f"{call[1].lower()}encode(")
        repairs.append(Repair(f"Use `{call[1].lower()}encode`", (edit,)))
    elif (escaped := re.sub(UNESCAPED_OPENING, r"\1\1{", line.text)) != line.text:
        repairs.append(Repair("Escape the template's opening", (writing.replacement(line, escaped),)))
    message = f"Terraform cannot evaluate the expression on line {line.place.line}: {cause}."
    return Problem("hcl-syntax", message, (line.place, whole.place), tool_message=str(error), repairs=tuple(repairs))


def _is_whole_hole(name: Expr) -> bool:
    return name.file.text[name.start - 2 : name.start] + name.file.text[name.end : name.end + 1] == "${}"


def _is_whole_value(name: Expr) -> bool:
    return bool(re.search(r"""(?:: |- )["']?\$\{$""", name.file.text[max(name.start - 5, 0) : name.start]))


def _escape(name: Expr) -> Repair:
    return Repair(f"Write `$${{{name.text}}}`", (name.file.edit(name.start - 2, name.start - 2, "$"),))


def _refusal(name: Expr, message: str, words: str, why: str, repairs: list[Repair], *others: Span) -> Problem:
    places = tuple(span.place for span in (name, *others))
    return Problem("hcl-syntax", message, places, "error", why, words, True, tuple(repairs))
