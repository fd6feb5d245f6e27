"""Reports as single pages that need no network and run no script."""

from pathlib import Path
from typing import Any

import jinja2

from vnsframe.output.text import counted, format_number


def fill_page(template: Path, /, *, fragment: bool = False, **values: Any) -> str:
    """Fill a Jinja template, which extends `page.html`. Every value is escaped. A `fragment` is for a notebook."""
    pages = jinja2.Environment(
        loader=jinja2.FileSystemLoader([template.parent, Path(__file__).parent]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.globals |= {"number": format_number, "counted": counted}
    return pages.get_template(template.name).render(values, fragment=fragment)
