"""The command line, and the pieces that a plugin's command can build on."""

from vnsframe.cli.app import main
from vnsframe.cli.options import (
    CheckOption,
    ForceOption,
    JobsOption,
    JsonOption,
    OutOption,
    PluginOption,
    SeedOption,
    SetOption,
    TimeOption,
    usable_cores,
)
from vnsframe.cli.output import OutputFolder, print_json, result_document
from vnsframe.cli.progress import exit_if_cancelled, run_recipe
from vnsframe.cli.summary import print_summary, print_table
from vnsframe.wording import format_number, printable

__all__ = [
    "CheckOption",
    "ForceOption",
    "JobsOption",
    "JsonOption",
    "OutOption",
    "OutputFolder",
    "PluginOption",
    "SeedOption",
    "SetOption",
    "TimeOption",
    "exit_if_cancelled",
    "format_number",
    "main",
    "print_json",
    "print_summary",
    "print_table",
    "printable",
    "result_document",
    "run_recipe",
    "usable_cores",
]
