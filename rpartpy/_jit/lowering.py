"""The compiled forms of `primitives.py`, in LLVM's instructions for any processor."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AttributeTemplate
from numba.extending import (
    infer_getattr,
    intrinsic,
    lower_getattr_generic,
    models,
    overload,
    register_model,
)

from rpartpy._jit import primitives

_INDEX = ir.IntType(32)
_PAIR = ir.VectorType(ir.DoubleType(), 2)


class _Reference(types.Type):
    def __init__(self, group: Any) -> None:
        self.group = group
        super().__init__(f"&{group.instance_class.__name__}")

    @property
    def key(self) -> Any:
        return self.group


register_model(_Reference)(models.OpaqueModel)


@infer_getattr
class _Fields(AttributeTemplate):
    key = _Reference

    def generic_resolve(self, reference: Any, name: str) -> Any:
        field = reference.group[reference.group.fields.index(name)]
        return _Reference(field) if isinstance(field, types.BaseNamedTuple) else field


@lower_getattr_generic(_Reference)
def _field(context: Any, builder: Any, reference: Any, pointer: Any, name: str) -> Any:
    group, position = reference.group, reference.group.fields.index(name)
    start = builder.bitcast(pointer, context.get_value_type(group).as_pointer())
    address = cgutils.gep_inbounds(builder, start, 0, position)
    if isinstance(group[position], types.BaseNamedTuple):
        return builder.bitcast(address, cgutils.voidptr_t)
    value = _load_constant(builder, address, context.get_value_type(group[position]))
    if isinstance(group[position], types.Array):  # the caller keeps it alive, so drop its owner
        return builder.insert_value(value, value.type.elements[0](None), 0)
    return value


def _load_constant(builder: Any, address: Any, kind: Any) -> Any:
    """Marked as unchanging, so that loops need not load it again after each store."""
    if not isinstance(kind, ir.Aggregate):
        value = builder.load(address)
        value.set_metadata("invariant.load", builder.module.add_metadata([]))
        return value
    whole = kind(ir.Undefined)
    for k, part in enumerate(kind.elements):
        loaded = _load_constant(builder, cgutils.gep_inbounds(builder, address, 0, k), part)
        whole = builder.insert_value(whole, loaded, k)
    return whole


@intrinsic
def _by_reference(typing: Any, group: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = builder.bitcast(cgutils.alloca_once_value(builder, *arguments), cgutils.voidptr_t)
        # This empty instruction keeps the unchanging loads after the stores that fill the group.
        barrier = ir.FunctionType(address.type, [address.type])
        return builder.asm(barrier, "", "=r,0,~{memory}", [address], side_effect=True)

    return _Reference(group)(group), lower


def _pair_writer(adds: bool) -> Any:
    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        table, cell = (
            context.make_array(signature.args[0])(context, builder, arguments[0]),
            arguments[1],
        )
        if context.enable_boundscheck:
            for index in (cell, builder.add(cell, cell.type(1))):
                cgutils.do_boundscheck(context, builder, index, table.nitems)
        address = builder.bitcast(builder.gep(table.data, [cell]), _PAIR.as_pointer())
        pair = _PAIR(ir.Undefined)
        for lane, value in enumerate(arguments[2:]):
            pair = builder.insert_element(pair, value, _INDEX(lane))
        if adds:
            pair = builder.fadd(builder.load(address, align=8), pair)
        builder.store(pair, address, align=8)

    @intrinsic
    def write(typing: Any, table: Any, cell: Any, first: Any, second: Any) -> Any:
        assert table.layout == "C"
        return types.void(table, types.intp, types.float64, types.float64), lower

    return write


_add_pair, _set_pair = _pair_writer(adds=True), _pair_writer(adds=False)


@intrinsic
def _prefetch(typing: Any, vector: Any, position: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        array = context.make_array(vector)(context, builder, arguments[0])
        entry = cgutils.get_item_pointer(context, builder, vector, array, arguments[1:])
        address = builder.bitcast(entry, cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [address.type, _INDEX, _INDEX, _INDEX])
        hint = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(hint, [address, _INDEX(0), _INDEX(3), _INDEX(1)])  # to read, keep, as data

    return types.void(vector, types.intp), lower


def register(options: dict[str, Any]) -> None:
    bodies = {
        primitives.add_pair: lambda *arguments: _add_pair(*arguments),
        primitives.set_pair: lambda *arguments: _set_pair(*arguments),
        primitives.prefetch: lambda *arguments: _prefetch(*arguments),
    }
    for function, body in bodies.items():
        overload(function, jit_options=options, strict=False)(lambda *_, body=body: body)
    # The group must live in its caller's frame, so this one is inlined before it is typed.
    overload(primitives.by_reference, inline="always")(
        lambda group: lambda group: _by_reference(group)
    )
