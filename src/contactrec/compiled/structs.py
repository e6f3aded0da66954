"""Mutable records that Python and kernels share.

numba unpacks every array argument on every call, which for the simulation's dozens of arrays
would cost more than the step. A `Struct` crosses as a single pointer instead.
"""

import copy
import inspect
from collections.abc import Callable
from typing import Annotated, Any, ClassVar, Self, TypeVar, cast, dataclass_transform

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.imputils import lower_getattr_generic, lower_setattr_generic
from numba.core.typing.templates import AttributeTemplate, infer_getattr
from numba.extending import NativeValue, intrinsic, models, register_model, unbox
from numba.np.numpy_support import as_dtype
from numpy.typing import NDArray

Bools = Annotated[NDArray[np.bool_], types.bool_[::1]]
Bytes = Annotated[NDArray[np.uint8], types.uint8[::1]]
# Unsigned, so that indexing with them skips numba's test for negative indices.
Indices = Annotated[NDArray[np.uint32], types.uint32[::1]]
Int32s = Annotated[NDArray[np.int32], types.int32[::1]]
Ints = Annotated[NDArray[np.int64], types.int64[::1]]
IntTable = Annotated[NDArray[np.int64], types.int64[:, ::1]]
Float32s = Annotated[NDArray[np.float32], types.float32[::1]]
Float32Table = Annotated[NDArray[np.float32], types.float32[:, ::1]]
Floats = Annotated[NDArray[np.float64], types.float64[::1]]
FloatTable = Annotated[NDArray[np.float64], types.float64[:, ::1]]

_SCALARS = {bool: types.bool_, int: types.int64, float: types.float64}
_WORD = ir.IntType(64)
_CACHE_LINE_WORDS = 8

Array = TypeVar("Array", bound=NDArray[Any])


def frozen(array: Array) -> Array:
    """Make `array` read-only. Copies of a struct share such arrays."""
    array.flags.writeable = False
    return array


class StructType(types.Type):
    """numba's view of a struct: a pointer to 64-bit words, and each field's type and offset."""

    def __init__(self, name: str, field_types: dict[str, Any]) -> None:
        self.fields: dict[str, tuple[Any, int]] = {}
        self.n_words = 0
        self.takes: tuple[Any, ...] = ()  # for a list of hooks, the types of their arguments
        for field, field_type in field_types.items():
            self.fields[field] = (field_type, self.n_words)
            self.n_words += 1 + getattr(field_type, "ndim", 0)  # an array's shape follows it
        super().__init__(name)


@dataclass_transform(kw_only_default=True)
class Struct:
    """A record, declared like a dataclass, whose fields kernels read and write in place.

    A field is a bool, int, float, another struct or one of this module's array types. Python
    owns the memory: kernels may assign scalars and array items, but not whole arrays.

    Examples:
        >>> from contactrec.compiled import kernel
        >>> class Counter(Struct):
        ...     count: int = 0
        >>> @kernel
        ... def tick(counter):
        ...     counter.count += 1
        >>> tick(counter := Counter())
        >>> counter.count
        1
    """

    _numba_type_: ClassVar[StructType]
    _defaults: ClassVar[dict[str, Any]]

    def __init_subclass__(cls) -> None:
        fields = {name: numba_type(hint) for name, hint in cls._field_hints().items()}
        cls._numba_type_ = StructType(f"{cls.__module__}.{cls.__name__}", fields)
        cls._defaults = {name: vars(cls)[name] for name in fields if name in vars(cls)}
        for name, (field_type, offset) in cls._numba_type_.fields.items():
            if field_type in _SCALARS.values():
                setattr(cls, name, _scalar_property(str(field_type), offset))

    @classmethod
    def _field_hints(cls) -> dict[str, Any]:
        return inspect.get_annotations(cls)

    def __init__(self, **fields: Any) -> None:
        self.__setstate__(self._defaults | fields)

    def __getstate__(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self._numba_type_.fields}

    def __setstate__(self, fields: dict[str, Any]) -> None:
        # The padding keeps structs that different threads write off each other's cache lines.
        words = np.zeros(self._numba_type_.n_words + _CACHE_LINE_WORDS, np.int64)
        vars(self).update(_words=words, _address=words.ctypes.data)
        for name in self._numba_type_.fields:
            setattr(self, name, fields[name])

    def __setattr__(self, name: str, value: Any) -> None:
        field_type, offset = self._numba_type_.fields[name]
        state = vars(self)
        if field_type is types.int64:
            state["_words"][offset] = value
            return
        if isinstance(field_type, types.Array):
            value = np.ascontiguousarray(value, as_dtype(field_type.dtype))
            words = (value.ctypes.data, *value.shape)
            state["_words"][offset : offset + 1 + field_type.ndim] = words
        elif isinstance(field_type, StructType):
            state["_words"][offset] = address(value)
        else:
            state["_words"][offset:].view(field_type.name)[0] = value
            return
        state[name] = value

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        fields = {
            name: value if _is_frozen(value) else copy.deepcopy(value, memo)
            for name, value in self.__getstate__().items()
        }
        return type(self)(**fields)

    def restore(self, original: Self) -> None:
        """Take on the values of `original`, in place, so that references stay valid."""
        for name, value in original.__getstate__().items():
            current = getattr(self, name)
            if isinstance(value, Struct):
                current.restore(value)
            elif not isinstance(value, np.ndarray) or _is_frozen(value):
                if current is not value:
                    setattr(self, name, value)
            elif current.shape == value.shape and not _is_frozen(current):
                current[...] = value
            else:
                setattr(self, name, value.copy())


def numba_type(hint: Any) -> Any:
    """The type that kernels see for a scalar's, a struct's or an array's annotation."""
    return _SCALARS.get(hint) or getattr(hint, "_numba_type_", None) or hint.__metadata__[0]


def address(struct: Struct) -> int:
    """Where kernels find `struct`. Valid for as long as it lives."""
    return int(vars(struct)["_address"])


def _is_frozen(value: object) -> bool:
    return isinstance(value, np.ndarray) and not value.flags.writeable


def _scalar_property(dtype: str, offset: int) -> property:
    if dtype == "int64":
        return property(lambda self: self._words.item(offset))
    return property(lambda self: self._words[offset:].view(dtype).item(0))


@intrinsic
def _reinterpret(typing_context: Any, example: Any, address: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.inttoptr(arguments[1], arguments[0].type)

    return example(example, types.int64), generate


# For kernels: struct_at(example, address) is the struct of the example's class at an address.
struct_at = cast(Callable[[Any, int], Any], _reinterpret)

register_model(StructType)(models.OpaqueModel)


@infer_getattr
class _FieldTypes(AttributeTemplate):
    key = StructType

    def generic_resolve(self, struct_type: StructType, name: str) -> Any:
        return struct_type.fields[name][0] if name in struct_type.fields else None


def _word_pointer(builder: Any, struct: Any, offset: int, content: Any) -> Any:
    word = builder.gep(builder.bitcast(struct, _WORD.as_pointer()), [_WORD(offset)])
    return builder.bitcast(word, content.as_pointer())


def _load_fixed(builder: Any, struct: Any, offset: int, content: Any) -> Any:
    """Only Python assigns arrays and structs, so a kernel need not load them again in a loop."""
    word = builder.load(_word_pointer(builder, struct, offset, content))
    word.set_metadata("invariant.load", builder.module.add_metadata([]))
    return word


@lower_getattr_generic(StructType)
def _read_field(context: Any, builder: Any, struct_type: StructType, struct: Any, name: str) -> Any:
    field_type, offset = struct_type.fields[name]
    if isinstance(field_type, StructType):
        return _load_fixed(builder, struct, offset, context.get_data_type(field_type))
    if not isinstance(field_type, types.Array):
        pointer = _word_pointer(builder, struct, offset, context.get_data_type(field_type))
        return context.unpack_value(builder, field_type, pointer)
    array = context.make_array(field_type)(context, builder)
    data = _load_fixed(builder, struct, offset, array.data.type)
    shape = [
        _load_fixed(builder, struct, offset + 1 + axis, _WORD) for axis in range(field_type.ndim)
    ]
    itemsize = _WORD(context.get_abi_sizeof(context.get_data_type(field_type.dtype)))
    strides = [itemsize] if len(shape) == 1 else [builder.mul(shape[1], itemsize), itemsize]
    context.populate_array(
        array, data=data, shape=shape, strides=strides, itemsize=itemsize, meminfo=None
    )
    return array._getvalue()


@lower_setattr_generic(StructType)
def _write_field(context: Any, builder: Any, signature: Any, arguments: Any, name: str) -> None:
    field_type, offset = signature.args[0].fields[name]
    if field_type not in _SCALARS.values():
        raise TypeError(f"kernels can only assign scalar fields; assign {name!r} from Python")
    value = context.cast(builder, arguments[1], signature.args[1], field_type)
    pointer = _word_pointer(builder, arguments[0], offset, context.get_data_type(field_type))
    context.pack_value(builder, field_type, value, pointer)


@unbox(StructType)
def _unbox(struct_type: StructType, struct: Any, unboxer: Any) -> Any:
    python = unboxer.pyapi
    number = python.object_getattr_string(struct, "_address")
    pointer = python.long_as_voidptr(number)
    python.decref(number)
    return NativeValue(pointer, is_error=cgutils.is_null(unboxer.builder, pointer))
