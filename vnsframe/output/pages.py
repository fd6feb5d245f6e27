"""Reports as single pages that need no network and run no script."""

from pathlib import Path
from typing import Any

import jinja2

from vnsframe.output.text import format_number


def fill_page(template: Path, /, **values: Any) -> str:
    """Fill a Jinja template, which extends `page.html` and has `number` to format with. Every value is escaped."""
    pages = jinja2.Environment(
        loader=jinja2.FileSystemLoader([template.parent, Path(__file__).parent]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return pages.get_template(template.name).render({"number": format_number} | values)
