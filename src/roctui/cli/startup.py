"""Modules that the libraries import and a command does not use. They would take a fifth of a small command's time."""

import importlib
import importlib.util
import sys
from types import ModuleType

# SciPy imports the first two by looking through NumPy's names, and plotext imports the others to draw photographs.
SELDOM_USED = ("numpy.f2py", "numpy.testing", "PIL.Image", "PIL.ImageOps", "PIL.ImageSequence")
PLOTEXT_MANUAL = "plotext._doc.doc"  # typesets all of plotext's documentation as it is imported


def spare_imports() -> None:
    """For a process of our own. A program that imports roctui keeps its libraries as they are."""
    for name in SELDOM_USED:
        _import_on_first_use(name)
    manual = ModuleType(PLOTEXT_MANUAL)
    vars(manual)["docs"] = None
    sys.modules.setdefault(PLOTEXT_MANUAL, manual)


def _import_on_first_use(name: str) -> None:
    """The recipe for a lazy import in the documentation of `importlib`."""
    package_name, _, own_name = name.rpartition(".")
    package = importlib.import_module(package_name)
    if name in sys.modules:
        return
    spec = importlib.util.find_spec(name)
    if spec and spec.loader:
        spec.loader = importlib.util.LazyLoader(spec.loader)
        module = importlib.util.module_from_spec(spec)
        sys.modules[name] = module
        spec.loader.exec_module(module)
        setattr(package, own_name, module)
