"""Input files are UTF-8 or, as Windows PowerShell's `>` writes them, UTF-16 with a byte order mark."""

import codecs
from dataclasses import replace

from playground.report import Finding, Place, Report
from playground.request import CheckRequest, File

UTF_16 = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


class Utf16File(File):
    """Checked like any other, though not every deployer can read it."""


def encoding_of(content: bytes) -> str:
    """One that leaves the mark in the text, so that writing the text puts it back."""
    return UTF_16.get(content[:2], "utf-8")


def with_encoding_errors(report: Report, request: CheckRequest) -> Report:
    """Helm 3 and kubectl read UTF-16. Helm 4 and Terraform do not."""
    setup = report.setup
    if setup.syntax == "terraform":
        reader, files = "Terraform", request.inputs
    elif setup.deployer == "helm4" and setup.syntax in ("values", "command"):
        reader, files = "Helm 4", request.inputs[1:] if setup.syntax == "command" else request.inputs
    else:
        return report
    errors = (
        Finding(
            "stray-character",
            "error",
            f"`{file.name}` is UTF-16, which {reader} cannot read.",
            (Place(file.name, 1, 1),),
            advice="Save it as UTF-8.",
            modelled=True,
        )
        for file in files
        if isinstance(file, Utf16File)
    )
    return replace(report, findings=(*errors, *report.findings))
