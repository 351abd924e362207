"""Let kernels pass a large named tuple by its address.

Numba passes a tuple by value, and an array in it counts as seven values. Training's tuples hold over a hundred, which
every call would copy, and which the compiler would spend most of its time on.
"""

from typing import Any, TypeVar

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

TupleClass = TypeVar("TupleClass", bound=type)


def by_reference(tuple_class: TupleClass) -> TupleClass:
    """Mark a named tuple that Python gives to kernels. They can read its fields by name, but cannot build one."""
    as_tuple = typeof_impl.dispatch(tuple)
    typeof_impl.register(tuple_class)(lambda value, context: _Reference(as_tuple(value, context)))
    return tuple_class


class _Reference(types.Type):
    """The Numba type of a named tuple's address."""

    def __init__(self, target: Any) -> None:
        self.target = target
        super().__init__(f"Reference({target})")

    @property
    def mangling_args(self) -> tuple[str, tuple[Any, ...]]:
        return self.target.instance_class.__name__, ()


@register_model(_Reference)
class _ReferenceModel(models.PrimitiveModel):
    def __init__(self, manager: Any, reference: _Reference) -> None:
        super().__init__(manager, reference, cgutils.voidptr_t)


@unbox(_Reference)
def _unbox(reference: _Reference, value: Any, unboxer: Any) -> Any:
    """Put the tuple on the stack of the kernel's wrapper, where it stays until the kernel returns."""
    native = unboxer.unbox(reference.target, value)
    address = unboxer.builder.bitcast(cgutils.alloca_once_value(unboxer.builder, native.value), cgutils.voidptr_t)
    return NativeValue(address, native.is_error, native.cleanup)


@infer_getattr
class _FieldTypes(AttributeTemplate):
    key = _Reference

    def generic_resolve(self, reference: _Reference, name: str) -> Any:  # type: ignore[override]
        return dict(zip(reference.target.fields, reference.target, strict=True)).get(name)


@lower_getattr_generic(_Reference)
def _load_field(context: Any, builder: Any, reference: _Reference, address: Any, name: str) -> Any:
    fields = builder.bitcast(address, context.get_value_type(reference.target).as_pointer())
    return builder.load(cgutils.gep_inbounds(builder, fields, 0, reference.target.fields.index(name)))
