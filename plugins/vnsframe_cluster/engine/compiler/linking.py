"""How kernels get the code of the functions that they call.

Numba would optimise each function, make machine code of it, and then do both again inside every caller. Here an inlined
function stays LLVM code until it is inside its caller, and a routine becomes machine code once and is called by name.
"""

import copy
import functools
import inspect
from collections.abc import Callable
from typing import Any, NamedTuple

import llvmlite.binding as llvm
from numba.core import compiler
from numba.core.caching import NullCache
from numba.core.codegen import JITCodeLibrary
from numba.core.registry import cpu_target

from vnsframe_cluster.engine.compiler.lanes import intrinsic
from vnsframe_cluster.engine.compiler.store import Store

OPTIONS: dict[str, Any] = {"nopython": True, "error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}
"""Without Numba's runtime a kernel cannot allocate, but neither does it count references to each array it is passed."""


class Version(NamedTuple):
    """A function compiled for certain types of arguments."""

    signature: Any
    description: Any
    library: Any


class _Unfinished(JITCodeLibrary):
    """LLVM code that is only ever linked into other code."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True

    def serialize_using_object_code(self) -> bytes:
        return self._get_module_for_linking().as_bitcode()

    @classmethod
    def _unserialize(cls, codegen: Any, state: bytes) -> "_Unfinished":
        library = cls(codegen, "inlined")
        library._shared_module, library._finalized = llvm.parse_bitcode(state), True
        return library


class Inlined:
    """A function whose code is copied into its callers."""

    library_class: Any = _Unfinished

    def __init__(self, function: Callable[..., Any], **options: Any) -> None:
        if function.__defaults__:
            raise TypeError(f"{function.__name__} is called by kernels, so its arguments cannot have defaults.")
        self.function, self.options = function, options
        self.store = Store(function, (type(self).__name__, sorted(options)))
        self.versions: dict[tuple[Any, ...], Version] = {}

    def for_kernels(self) -> Any:
        """What a kernel calls in the function's place."""

        def define(_: Any, *arguments: Any) -> Any:
            version = self.version(arguments)

            def call(context: Any, builder: Any, signature: Any, values: Any) -> Any:
                return context.call_internal(builder, self.link(version, context), signature, values)

            return version.signature, call

        typing_context = inspect.Parameter("_", inspect.Parameter.POSITIONAL_ONLY)
        parameters = [typing_context, *inspect.signature(self.function).parameters.values()]
        vars(define).update(__signature__=inspect.Signature(parameters))
        define.__name__, define.__doc__ = self.function.__name__, self.function.__doc__
        callee = intrinsic(define)
        callee.py_func, callee.targetoptions = self.function, self.options  # As a dispatcher has, for fingerprints.
        return callee

    def version(self, arguments: tuple[Any, ...]) -> Version:
        if arguments not in self.versions:
            self.versions[arguments] = self.store.load(arguments, self._rebuild) or self._compile(arguments)
        return self.versions[arguments]

    def link(self, version: Version, context: Any) -> Any:
        """Make the version available to the caller that is being compiled, and describe what to call."""
        context.add_linking_libs([version.library])
        return version.description

    def __reduce__(self) -> tuple[Any, ...]:
        return functools.partial(type(self), **self.options), (self.function,)

    def _compile(self, arguments: tuple[Any, ...]) -> Version:
        flags, library = compiler.Flags(), self.library_class(_codegen(), self.function.__name__)
        cpu_target.options.parse_as_flags(flags, OPTIONS | self.options | {"no_cpython_wrapper": True})
        flags.no_compile = True  # type: ignore[misc, assignment]
        library.enable_object_caching()
        contexts = cpu_target.typing_context, cpu_target.target_context
        result = compiler.compile_extra(*contexts, self.function, arguments, None, flags, {}, library=library)
        result.fndesc.typemap = result.fndesc.calltypes = None  # They cannot be pickled, and have served.
        code = library.serialize_using_object_code()
        self.store.save(arguments, _needs(library), result.signature, result.fndesc, code)
        return Version(result.signature, result.fndesc, library)

    def _rebuild(self, needs: list["Need"], signature: Any, description: Any, code: Any) -> Version:
        _meet(needs)
        return Version(signature, description, self.library_class._unserialize(_codegen(), code))


class Routine(Inlined):
    """A function with machine code of its own, which its callers share."""

    library_class = JITCodeLibrary

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self.addresses: dict[tuple[Any, ...], int] = {}
        _routines[function.__module__, function.__name__] = self

    def link(self, version: Version, context: Any) -> Any:
        description = copy.copy(version.description)
        description.mangled_name = self.publish(version.signature.args)
        return description

    def publish(self, arguments: tuple[Any, ...]) -> str:
        """Give a version a name that is the same in every process, and return it."""
        symbol = f"{self.function.__module__}.{self.store.name(arguments)}"
        llvm.add_symbol(symbol, self.addresses[self.version(arguments).signature.args])
        _published[symbol] = Need(self.function.__module__, self.function.__name__, arguments, symbol)
        return symbol

    def version(self, arguments: tuple[Any, ...]) -> Version:
        """Its address is taken at once, since code that is loaded later may have the same name in Numba."""
        version = super().version(arguments)
        if version.signature.args not in self.addresses:
            address = version.library.get_pointer_to_function(version.description.mangled_name)
            self.addresses[version.signature.args] = address
        return version


class Need(NamedTuple):
    """A version of a routine that must be in the process before code that calls it is loaded."""

    module: str
    name: str
    arguments: tuple[Any, ...]
    symbol: str


_routines: dict[tuple[str, str], Routine] = {}
_published: dict[str, Need] = {}


def _needs(library: Any) -> list[Need]:
    return [_published[called.name] for called in library._final_module.functions if called.name in _published]


def _meet(needs: list[Need]) -> None:
    for need in needs:
        if _routines[need.module, need.name].publish(need.arguments) != need.symbol:
            raise LookupError(f"Another function now has the name {need.name}.")


def _codegen() -> Any:
    return cpu_target.target_context.codegen()


class KernelCache(NullCache):
    """What a Numba dispatcher asks for its compiled versions."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.store = Store(function)

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        def rebuild(needs: list[Need], parts: tuple[Any, ...]) -> Any:
            _meet(needs)
            return compiler.CompileResult._rebuild(target_context, *parts)

        return self.store.load(sig, rebuild)

    def save_overload(self, sig: Any, cres: Any) -> None:
        if not cres.library.has_dynamic_globals:  # Addresses mean nothing to another process.
            self.store.save(sig, _needs(cres.library), cres._reduce())
