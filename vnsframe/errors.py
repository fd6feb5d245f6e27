"""The errors that name their cause well enough to be shown without a traceback."""


class InputError(ValueError):
    """Data, an option or a recipe cannot be used as given."""


class ComponentError(RuntimeError):
    """A component broke its contract."""
