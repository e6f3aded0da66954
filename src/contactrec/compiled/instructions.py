"""Processor instructions that numba does not find itself."""

from collections.abc import Callable
from typing import Any, cast

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from contactrec.compiled.structs import Ints, IntTable

LANES = 4
Row = tuple[int, int, int, int]


def _row_update(instruction: str) -> Callable[[IntTable, int, Row], None]:
    """Make a function that updates a row of four int64s with one vector instruction."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        table, index, row = arguments
        vector_type = ir.VectorType(ir.IntType(64), LANES)
        vector = vector_type(None)
        for lane in range(LANES):
            item = builder.extract_value(row, lane)
            vector = builder.insert_element(vector, item, ir.IntType(32)(lane))
        data = context.make_array(signature.args[0])(context, builder, table).data
        pointer = builder.gep(builder.bitcast(data, vector_type.as_pointer()), [index])
        updated = getattr(builder, instruction)(builder.load(pointer, align=8), vector)
        builder.store(updated, pointer, align=8)

    def declare(typing_context: Any, table: Any, index: Any, row: Any) -> Any:
        return types.void(table, types.int64, types.UniTuple(types.int64, LANES)), generate

    return cast(Callable[[IntTable, int, Row], None], intrinsic(declare))


add_to_row = _row_update("add")
or_into_row = _row_update("or_")


@intrinsic
def _prefetch(typing_context: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        pointer = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
        word = ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [pointer.type, word, word, word])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [pointer, word(0), word(3), word(1)])  # read, keep close, data

    return types.void(array, types.int64), generate


# prefetch(array, index) starts loading an item into the cache, and never faults.
prefetch = cast(Callable[[Any, int], None], _prefetch)


@intrinsic
def _compare_and_swap(typing_context: Any, array: Any, index: Any, expected: Any, new: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        result = builder.cmpxchg(builder.gep(data, [arguments[1]]), *arguments[2:], "seq_cst")
        return builder.extract_value(result, 1)

    return types.bool_(array, types.int64, types.int64, types.int64), generate


# compare_and_swap(array, index, expected, new) atomically replaces an item that equals `expected`,
# and says whether it did. A thread that sees the new item sees all that was written before it.
compare_and_swap = cast(Callable[[Ints, int, int, int], bool], _compare_and_swap)
