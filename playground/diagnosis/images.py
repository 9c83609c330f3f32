"""The parts of an image's name, and the images in an output."""

import re

from playground.render.helm import Render
from playground.render.sourcemap.provenance import Line

# As container runtimes read it: the first part is a host if it has a dot or a port, or is localhost.
HOSTED = re.compile(r"(localhost|[\w-]+(?:\.[\w-]+)+(?::\d+)?|[\w-]+:\d+)/([\w.:/@-]+)")


def split_registry(image: object) -> tuple[str, str] | None:
    """Its registry and the rest, if it names a registry."""
    match = HOSTED.fullmatch(image) if isinstance(image, str) else None
    return (match[1], match[2]) if match else None


def images_like(render: Render, pattern: str) -> dict[Line, str]:
    """By its rendered line, each image whose whole name matches."""
    image = re.compile(rf"""^[ -]*image: *["']?({pattern})["']?(?: +#.*| *\r?)$""", re.MULTILINE)
    return {
        (each, each.line_at(match.start())): match[1]
        for each in render.documents
        for match in image.finditer(each.text)
    }
