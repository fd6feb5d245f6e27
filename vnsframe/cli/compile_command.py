"""`vnsframe compile`."""

import time

from vnsframe.cli import options
from vnsframe.errors import InputError
from vnsframe.registry.registry import Registry


def compile_(plugins: options.PluginOption = None) -> None:
    """Compile now all that the plugins would compile on first use."""
    registry = Registry.load(plugins or ())
    for job, plugin in registry.warm_ups.items():
        began = time.perf_counter()
        job()
        name = getattr(job, "__name__", "a job").replace("_", " ")
        print(f"{plugin}: {name}, {time.perf_counter() - began:.1f} s", flush=True)
    if registry.failures:
        raise InputError(f"Nothing was compiled for {', '.join(registry.failures)}, which could not be loaded.")
