"""Bundles: named tuples that kernels pass by address.

Numba passes a named tuple as all of its parts, which for the engine's tuples is hundreds of arguments to each call.
That code is slow to compile. A bundle is laid out once, when Python calls a kernel, and never written again.
"""

from typing import Any, TypeVar

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AttributeTemplate
from numba.extending import (
    NativeValue,
    infer_getattr,
    lower_getattr_generic,
    models,
    register_model,
    typeof_impl,
    unbox,
)

from vnsframe_cluster.engine.compiler.fingerprint import digest

T = TypeVar("T", bound=type)


def bundle(cls: T) -> T:
    """Decorates a named tuple of arrays, numbers and bundles. Kernels may read its fields, and pass it on."""

    @typeof_impl.register(cls)
    def type_of(value: Any, context: Any) -> BundleType:
        return BundleType(cls.__name__, {name: typeof_impl(part, context) for name, part in value._asdict().items()})

    return cls


class BundleType(types.Type):
    def __init__(self, name: str, fields: dict[str, types.Type]) -> None:
        self.fields = fields
        super().__init__(f"{name}_{digest(repr(fields).encode())}")


@register_model(BundleType)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: BundleType) -> None:
        self.layout = ir.LiteralStructType([_layout(manager.lookup(field)) for field in kind.fields.values()])
        super().__init__(manager, kind, self.layout.as_pointer())


def _layout(model: Any) -> Any:
    """A bundle within a bundle lies in place."""
    return model.layout if isinstance(model, _Model) else model.get_value_type()


@infer_getattr
class _Fields(AttributeTemplate):
    key = BundleType

    def generic_resolve(self, kind: BundleType, name: str) -> Any:  # type: ignore[override]
        return kind.fields.get(name)


@lower_getattr_generic(BundleType)
def _read(context: Any, builder: Any, kind: BundleType, address: Any, name: str) -> Any:
    place = cgutils.gep_inbounds(builder, address, 0, list(kind.fields).index(name))
    if isinstance(kind.fields[name], BundleType):
        return place
    value = builder.load(place)
    value.set_metadata("invariant.load", builder.module.add_metadata([]))
    return value


@unbox(BundleType)
def _unbox(kind: BundleType, value: Any, c: Any) -> NativeValue:
    address = cgutils.alloca_once(c.builder, c.context.get_value_type(kind).pointee)
    return NativeValue(address, is_error=_lay_out(kind, value, address, c))


def _lay_out(kind: types.Type, value: Any, address: Any, c: Any) -> Any:
    """Write a Python value at the address. Returns whether that failed."""
    if isinstance(kind, types.Array):
        status = c.pyapi.numba_array_adaptor(value, c.builder.bitcast(address, c.pyapi.voidptr))
        return cgutils.is_not_null(c.builder, status)
    if not isinstance(kind, BundleType):
        native = c.unbox(kind, value)
        c.builder.store(native.value, address)
        return native.is_error
    failed = cgutils.false_bit
    for position, field in enumerate(kind.fields.values()):
        place = cgutils.gep_inbounds(c.builder, address, 0, position)
        failed = c.builder.or_(failed, _lay_out(field, c.pyapi.tuple_getitem(value, position), place, c))
    return failed
