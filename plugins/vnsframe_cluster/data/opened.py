"""A source that is already read. Light to import."""

from __future__ import annotations

from typing import TYPE_CHECKING

import attrs

if TYPE_CHECKING:
    from vnsframe_cluster.data.readers.formats import Content
    from vnsframe_cluster.data.table import Table


@attrs.frozen(eq=False)
class Opened:
    """It stands wherever a file may, so that a plugin can look at a table, or make one, before a problem reads it."""

    name: str
    content: Content

    @property
    def table(self) -> Table | None:
        """None for an array, or for costs between numbered places."""
        from vnsframe_cluster.data.table import Table

        return self.content if isinstance(self.content, Table) else None
