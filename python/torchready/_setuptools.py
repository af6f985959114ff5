"""Extensions for setup.py, and the `build_ext` command that hands them to the builder."""

import inspect
import os
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from setuptools import Extension
from setuptools.command.build_ext import build_ext
from setuptools.errors import CompileError

from torchready import _engine
from torchready._engine import BuildError, Json, Words, words
from torchready._executable import Error
from torchready._jit import refuse_sycl

if TYPE_CHECKING:
    from setuptools import Distribution

_FLAG_KEYS = {"cxx": "cxx_flags", "nvcc": "nvcc_flags", "nvcc_dlink": "dlink_flags"}


class SetupError(BuildError, CompileError):
    """setuptools shows a CompileError without a traceback, and forgives it where `optional`."""


def _extension_parameters() -> set[str]:
    classes = Extension.__mro__[:-1]
    named = {name for base in classes for name in inspect.signature(base).parameters}
    return named | {"py_limited_api"}  # Older setuptools takes it without naming it.


class CppExtension(Extension):
    """An extension that uses torch. It takes Extension's arguments, and `lean_headers`."""

    gpu: ClassVar[str] = "auto"
    arch_list: str | None = None  # It beats TORCH_CUDA_ARCH_LIST.

    def __init__(
        self, name: str, sources: Words, *args: Any, lean_headers: bool = False, **kwargs: Any
    ) -> None:
        # Extension itself would only warn.
        for unknown in sorted(kwargs.keys() - _extension_parameters()):
            raise TypeError(f"{type(self).__name__} has no argument `{unknown}`")
        super().__init__(name, words(sources), *args, **kwargs)
        self.language = self.language or "c++"
        self.settings: Json = {"gpu": self.gpu, "lean_headers": lean_headers}
        """What the builder is told beyond Extension's own attributes."""
        _compile_flags(self)


class CUDAExtension(CppExtension):
    """One that also uses CUDA or ROCm. `dlink` and `dlink_libraries` link relocatable code."""

    gpu = "always"

    def __init__(
        self, *args: Any, dlink: bool = False, dlink_libraries: Words = None, **kwargs: Any
    ) -> None:
        super().__init__(*args, **kwargs)
        if dlink or dlink_libraries:
            flags = _flags_by_compiler(self)
            flags["nvcc_dlink"] = [
                *words(flags.get("nvcc_dlink")),
                "-dlink",
                *(f"-L{folder}" for folder in self.library_dirs),
                *(f"-l{library}" for library in words(dlink_libraries)),
            ]
            self.extra_compile_args = flags  # type: ignore[assignment]


def _flags_by_compiler(extension: Extension) -> dict[str, Words]:
    given = extension.extra_compile_args
    return dict(given) if isinstance(given, dict) else {"cxx": given, "nvcc": given}


def _compile_flags(extension: Extension) -> Json:
    flags = _flags_by_compiler(extension)
    refuse_sycl(sycl=flags.pop("sycl", None))
    for key in flags.keys() - _FLAG_KEYS.keys():
        if flags[key]:
            raise ValueError(
                f"{extension.name}: no compiler gets extra_compile_args[{key!r}]; "
                f"the keys are {', '.join(_FLAG_KEYS)}"
            )
    return {name: words(flags[key]) for key, name in _FLAG_KEYS.items() if key in flags}


def _uses_torch(extension: Extension) -> bool:
    """A plain Extension counts if it relies on what torch's BuildExtension does for it."""
    if isinstance(extension, CppExtension) or isinstance(extension.extra_compile_args, dict):
        return True
    if any(source.endswith((".cu", ".hip")) for source in words(extension.sources)):
        return True
    torch = _engine.locate_torch()
    folders = map(os.path.realpath, extension.include_dirs)
    return torch is not None and os.path.realpath(f"{torch['folder']}/include") in folders


def _can_share_a_build(extension: Extension) -> bool:
    """Not if it may fail, has its own archs, or might link to an extension that comes before it."""
    if extension.optional or getattr(extension, "arch_list", None):
        return False
    linked = [flag for flag in words(extension.extra_link_args) if "-l" in flag or ".so" in flag]
    return not (linked or extension.libraries or extension.extra_objects)


def remove_namesakes(module: Path) -> None:
    """Removes what a build with another setting of the limited API left for Python to import."""
    for suffix in set(EXTENSION_SUFFIXES) - {".so"}:
        other = module.with_name(module.name.partition(".")[0] + suffix)
        if other != module:
            other.unlink(missing_ok=True)


class BuildFresh(build_ext):
    """Never skips a step for the times of its files, which tell nothing of headers and flags."""

    ignores_cache = False  # What --force asks of the builder.
    is_in_place = False  # setuptools turns its own option off while it builds.

    def run(self) -> None:
        self.ignores_cache = bool(self.force)
        self.is_in_place = bool(self.inplace or getattr(self, "editable_mode", False))
        self.force = True
        try:
            super().run()
        finally:
            self.force = self.ignores_cache
        for extension in self.extensions or []:
            for module in (self.path_in_build(extension), self.get_ext_fullpath(extension.name)):
                if os.path.exists(module):
                    remove_namesakes(Path(module))

    def path_in_build(self, extension: Extension) -> Path:
        name = self.get_ext_fullname(extension.name)
        return Path(self.build_lib, self.get_ext_filename(name))  # type: ignore[no-untyped-call]


class BuildExtension(BuildFresh):
    """Builds torch extensions with torchready, and leaves the others to setuptools."""

    no_python_abi_suffix = False
    use_ninja = True  # It chooses nothing: the builder gives the same files either way.

    @classmethod
    def with_options(cls, **options: Any) -> type["BuildExtension"]:
        """A subclass whose constructor is given these options."""
        # A subclass with a constructor of its own may have options of its own.
        if cls.__init__ is BuildExtension.__init__:
            declared = {option[0].rstrip("=").replace("-", "_") for option in cls.user_options}
            for name in sorted(options.keys() - declared - set(dir(cls))):
                raise TypeError(f"{cls.__name__} has no option `{name}`")

        def initialize(self: BuildExtension, *args: Any, **kwargs: Any) -> None:
            cls.__init__(self, *args, **(kwargs | options))

        return type(cls.__name__, (cls,), {"__init__": initialize})

    def __init__(self, dist: "Distribution", **options: Any) -> None:
        super().__init__(dist, **options)
        self._built: list[Extension] = []

    def get_ext_filename(self, fullname: str) -> str:
        filename: str = super().get_ext_filename(fullname)  # type: ignore[no-untyped-call]
        if not self.no_python_abi_suffix:
            return filename
        folder, name = os.path.split(filename)
        return os.path.join(folder, name.partition(".")[0] + os.path.splitext(name)[1])

    def get_source_files(self) -> list[str]:
        optional = (getattr(each, "settings", {}).get("gpu_sources") for each in self.extensions)
        return [*super().get_source_files(), *(path for paths in optional for path in words(paths))]

    def build_extensions(self) -> None:
        # One request lets the extensions share the cores, unless a subclass steps in for each.
        if type(self).build_extension is BuildExtension.build_extension:
            self.check_extensions_list(self.extensions)
            self._build(list(filter(_can_share_a_build, filter(_uses_torch, self.extensions))))
        super().build_extensions()

    def build_extension(self, ext: Extension) -> None:
        if not _uses_torch(ext):
            super().build_extension(ext)
        elif ext not in self._built:
            self._build([ext])

    def _build(self, extensions: list[Extension]) -> None:
        if not extensions:
            return
        try:
            _engine.build(
                [self._describe(extension) for extension in extensions],
                arch_list=getattr(extensions[0], "arch_list", None),
                verbose=True,
                force=self.ignores_cache,
                inplace=self.is_in_place,
                profile="debug" if self.debug else None,
                jobs=None if isinstance(self.parallel, bool) else self.parallel or None,
            )
        except Error as error:
            raise SetupError(str(error)) from None
        self._built += extensions

    def _describe(self, extension: Extension) -> Json:
        """The compiler object holds the command's own options, such as --define."""
        shared = self.compiler
        macros = [*shared.macros, *extension.define_macros]
        macros += [(name,) for name in extension.undef_macros]
        defined = (macro for macro in macros if len(macro) == 2)
        python_headers = _engine.describe_python()["include_dirs"]
        include_dirs = [folder for folder in shared.include_dirs if folder not in python_headers]
        return {
            "name": self.get_ext_fullname(extension.name),
            "style": "setup",
            "output": self.get_ext_fullpath(extension.name),
            "sources": words(extension.sources),
            "include_dirs": words([*extension.include_dirs, *include_dirs]),
            "defines": [name if value is None else f"{name}={value}" for name, value in defined],
            "undefines": [macro[0] for macro in macros if len(macro) == 1],
            "libraries": [*extension.libraries, *shared.libraries],
            "library_dirs": words([*extension.library_dirs, *shared.library_dirs]),
            "runtime_library_dirs": words(
                [*extension.runtime_library_dirs, *shared.runtime_library_dirs]
            ),
            "extra_objects": words([*extension.extra_objects, *shared.objects]),
            "link_flags": words(extension.extra_link_args),
            "limited_api": bool(getattr(extension, "py_limited_api", False)),
            **_compile_flags(extension),
            **getattr(extension, "settings", {}),
        }


def mix_in(distribution: "Distribution", command: type[build_ext]) -> None:
    """Puts `command` beneath whatever `build_ext` the project has chosen."""
    chosen = distribution.get_command_class("build_ext")
    if issubclass(command, chosen):
        distribution.cmdclass["build_ext"] = command
    elif not issubclass(chosen, command):
        distribution.cmdclass["build_ext"] = type(chosen.__name__, (chosen, command), {})
