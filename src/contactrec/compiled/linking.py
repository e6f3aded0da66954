"""Compile a helper only as far as the kernels that call it need.

numba optimises every function and turns it into machine code, and then does both again in each
caller. A helper is never called but from a kernel, so the first time is a waste.
"""

from typing import Any

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class _NoEngine:
    """Stands for the code generator, which would look for the helper among its machine code."""

    def set_env(self, name: str, environment: Any) -> None:
        """The kernel that links the helper in sets its own."""


class _LinkedOnly(JITCodeLibrary):
    """Holds LLVM's intermediate code, and no machine code."""

    @property
    def codegen(self) -> Any:
        return _NoEngine() if self._finalized else self._codegen

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalize_dynamic_globals()
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        self._ensure_finalized()
        return 0


class HelperCompiler(Compiler):
    """numba's usual passes, into a library that is only ever linked into others."""

    def compile_extra(self, function: Any) -> Any:
        self.state.library = _LinkedOnly(self.state.targetctx.codegen(), function.__qualname__)
        return super().compile_extra(function)
