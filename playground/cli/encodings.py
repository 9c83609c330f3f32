"""Not every deployer can read the UTF-16 that we can."""

from dataclasses import replace

from playground.report import Finding, Place, Report
from playground.request import CheckRequest, File


class Utf16File(File):
    """Checked like any other, though not every deployer can read it."""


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
