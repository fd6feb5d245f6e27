"""The command `locate`. It imports its heavy parts only when it runs."""

from vnsframe_location.commands.locate import locate

__all__ = ["locate"]
