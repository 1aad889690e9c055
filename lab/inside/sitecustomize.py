"""Lets SGLang's build for GPUs run on a CPU. Python loads this file by itself, in each of SGLang's processes.

SGLang imports its packages of GPU kernels even when it is told to use PyTorch's own operators. Here those imports
succeed, and calling anything from them is an error. Nothing in SGLang itself is changed.
"""

import sys
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

KERNEL_PACKAGES = {"sgl_kernel"}


class Absent(ModuleType):
    """A module, or anything in it."""

    def __getattr__(self, name: str) -> "Absent":
        if name.startswith("__"):
            raise AttributeError(name)
        return Absent(f"{self.__name__}.{name}")

    def __call__(self, *arguments: Any, **options: Any) -> None:
        raise NotImplementedError(f"the lab has no {self.__name__}")


class AbsentKernels(MetaPathFinder, Loader):
    def find_spec(self, name: str, path: Any, target: Any = None) -> ModuleSpec | None:
        return ModuleSpec(name, self, is_package=True) if name.partition(".")[0] in KERNEL_PACKAGES else None

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        return Absent(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        pass


sys.meta_path.append(AbsentKernels())
