from .aligned import format_table as format_table, print_table as print_table
from .app import main as main
from .documents import print_json as print_json, result_document as result_document
from .folder import OutputFolder as OutputFolder
from .groups import OptionGroup as OptionGroup
from .options import (
    CheckOption as CheckOption,
    ForceOption as ForceOption,
    JobsOption as JobsOption,
    JsonOption as JsonOption,
    OutOption as OutOption,
    PluginOption as PluginOption,
    SeedOption as SeedOption,
    SetOption as SetOption,
    TimeOption as TimeOption,
)
from .progress import exit_if_cancelled as exit_if_cancelled, run_recipe as run_recipe
from .run_options import RunOptions as RunOptions
from .summary import print_summary as print_summary
