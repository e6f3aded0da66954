"""Calls from a kernel back into Python, at a small part of the cost of numba's `objmode`."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

Value = TypeVar("Value")


@intrinsic
def _call_python(typing_context: Any, function: Any, arguments: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        python = context.get_python_api(builder)
        result = cgutils.alloca_once(builder, python.double)
        lock = python.gil_ensure()
        pairs = zip(cgutils.unpack_tuple(builder, values[1]), arguments, strict=True)
        boxed = [python.from_native_value(types.unliteral(kind), value) for value, kind in pairs]
        returned = python.call_function_objargs(builder.inttoptr(values[0], python.pyobj), boxed)
        has_raised = cgutils.is_null(builder, returned)
        with builder.if_then(builder.not_(has_raised)):
            builder.store(python.float_as_double(returned), result)
        for value in (*boxed, returned):
            python.decref(value)
        python.gil_release(lock)
        with cgutils.if_unlikely(builder, has_raised):
            context.call_conv.return_exc(builder)
        return builder.load(result)

    return types.float64(types.int64, arguments), generate


# call_python(id(function), (numbers...)) is the float that the function returns. What it raises
# passes up through the kernel. The caller must keep the function alive.
call_python = cast(Callable[[int, tuple[Any, ...]], float], _call_python)


@intrinsic
def _afresh(typing_context: Any, struct: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pointer = values[0].type  # empty assembly, of which the compiler may assume nothing
        return builder.asm(ir.FunctionType(pointer, [pointer]), "", "=r,0", values, True)

    return struct(struct), generate


# afresh(struct) is the same struct, but with nothing remembered from it. A kernel takes a struct's
# arrays to be fixed, so it must go on with this wherever Python may have replaced one.
afresh = cast(Callable[[Value], Value], _afresh)
