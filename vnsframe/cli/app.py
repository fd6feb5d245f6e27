"""The `vnsframe` command: it gathers the plugins' commands, and shows what goes wrong in one line."""

import atexit
import gc
import importlib.metadata
import io
import logging
import signal
import sys
import warnings
from collections.abc import Sequence
from typing import Annotated, Any

import typer

from vnsframe.cli.groups import with_groups
from vnsframe.cli.progress import INTERRUPTED, handling
from vnsframe.errors import ComponentError, InputError
from vnsframe.output.keywords import set_command_options
from vnsframe.output.notices import say, warning_printer
from vnsframe.registry.registry import Registry


def main(arguments: Sequence[str] | None = None) -> None:
    """Run a command line, and exit with its status."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    gc.set_threshold(*gc.get_threshold()[:2], 1000)  # Full collections during the imports take a quarter of a second.
    atexit.register(gc.freeze)  # Collecting the imported libraries at exit would take a third of a second.
    with warnings.catch_warnings(), handling(signal.default_int_handler, signal.SIGTERM):
        warnings.showwarning = warning_printer()
        handler = _Notices(logging.WARNING)
        logging.root.addHandler(handler)
        try:
            build_app(Registry.load())(arguments, prog_name="vnsframe")
        except (InputError, ComponentError, OSError) as error:
            named = isinstance(error, OSError) and error.filename
            say(f"Error: {error.filename}: {error.strerror}." if named else f"Error: {error}")  # type: ignore[union-attr]
            sys.exit(1)
        except KeyboardInterrupt:
            sys.exit(INTERRUPTED)
        finally:
            logging.root.removeHandler(handler)
            set_command_options(())


def build_app(registry: Registry) -> typer.Typer:
    """The application with every command of the registry. Help is plain text, since Rich is slow to import."""
    app = _new_app()
    app.callback()(_root)
    owners: dict[str, str] = {}
    for command, plugin in sorted(registry.commands.items(), key=lambda item: item[1] != "vnsframe"):
        name = getattr(command, "__name__", repr(command)).strip("_").replace("_", "-")
        if name in owners:
            warnings.warn(f"The command '{name}' of '{plugin}' is hidden by that of '{owners[name]}'.", stacklevel=1)
            continue
        try:
            flat = with_groups(command)
            if plugin != "vnsframe":  # Typer looks at a command only when it builds them all.
                (trial := _new_app()).command()(flat)
                typer.main.get_command(trial)
        except Exception as error:
            warnings.warn(
                f"The command '{name}' of '{plugin}' is left out: {type(error).__name__}: {error}", stacklevel=1
            )
        else:
            owners[name] = plugin
            app.command(name)(flat)
    return app


def _new_app() -> typer.Typer:
    return typer.Typer(
        no_args_is_help=True, add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False
    )


def _version(wanted: bool) -> None:
    if wanted:
        print(f"vnsframe {importlib.metadata.version('vnsframe')}")
        raise typer.Exit


def _root(
    context: typer.Context,
    version: Annotated[
        bool, typer.Option("--version", callback=_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Variable neighbourhood search, assembled from plugins."""
    group: Any = context.command
    command = group.commands[context.invoked_subcommand]
    if not command.callback.__module__.startswith("vnsframe."):  # In our own, a keyword is the key of a recipe.
        set_command_options(command.params)


class _Notices(logging.Handler):
    """Looks standard error up for each message, so that a message appears above the progress bar."""

    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage())
