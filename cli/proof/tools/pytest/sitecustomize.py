"""Starts with every Python that the tests run: supplies the switch, and leads imports to the copy."""

import builtins
import os
import sys
import time
from importlib.machinery import PathFinder, SourceFileLoader

HERE = os.path.dirname(__file__)
CHECKOUT = os.environ.get("ASSAY_CHECKOUT", "")
COPY = os.environ.get("ASSAY_COPY", "")
CACHE = os.environ.get("ASSAY_BYTECODE", "")
PACKAGE = os.environ.get("ASSAY_PACKAGE", "")


class Switch:
    """Holds its own references to what it calls, since tests replace such things with mocks."""

    getpid, open, write, close, now = os.getpid, os.open, os.write, os.close, time.monotonic
    broken = int(os.environ.get("ASSAY_BREAK") or 0)
    trace = os.environ.get("ASSAY_TRACE")
    test_process = None
    reached = set()
    on_load = set()
    told_at = {}


def note(point):
    if Switch.getpid() == Switch.test_process:
        Switch.reached.add(point)
        # A module that a test imports loads once, yet every later test may depend on it.
        frame = sys._getframe()
        while frame and frame.f_code.co_name != "pytest_runtest_protocol":
            if frame.f_code.co_name == "<module>" and frame.f_globals.get("__name__") != "__main__":
                Switch.on_load.add(point)
            frame = frame.f_back
    # Another process may serve many tests, so it tells of a point again and again.
    elif Switch.trace and abs(Switch.now() - Switch.told_at.get(point, -1)) > 0.001:
        Switch.told_at[point] = Switch.now()
        file = Switch.open(Switch.trace, os.O_WRONLY | os.O_APPEND | os.O_CREAT)
        Switch.write(file, b"%d\n" % point)
        Switch.close(file)


def on(point, reached=Switch.reached):
    if point not in reached:
        note(point)
    return point == Switch.broken


def inside(path, folder):
    return (path + os.sep).startswith(folder + os.sep)


def is_installed(path):
    return "site-packages" in path or "dist-packages" in path


def in_copy(path):
    """Where a path of the checkout lies in the copy. Any other path is left as it is."""
    if is_installed(path):
        return path
    real = os.path.realpath(path)
    if not inside(real, CHECKOUT) or inside(real, COPY):
        return path
    if any(inside(real, own) and not inside(CHECKOUT, own) for own in INTERPRETER):
        return path
    return COPY + real[len(CHECKOUT) :]


class CopyFinder:
    """Editable installs find code by finders or trees of links too, so every answer is checked."""

    @classmethod
    def find_spec(cls, name, path=None, target=None):
        later = sys.meta_path[sys.meta_path.index(cls) + 1 :] if cls in sys.meta_path else []
        specs = (each.find_spec(name, path, target) for each in later if hasattr(each, "find_spec"))
        spec = next(filter(None, specs), None)
        if spec and spec.has_location and in_copy(spec.origin) != spec.origin:
            from importlib.util import spec_from_file_location

            origin = in_copy(spec.origin)
            if not os.path.exists(origin):
                raise ModuleNotFoundError("No module named %r" % name, name=name)
            return spec_from_file_location(name, origin)
        return spec


def lead_to_copy():
    # A tree of links has no place in the copy. It stays, and the finder follows its links.
    sys.path[:] = [in_copy(each) if os.path.exists(in_copy(each)) else each for each in sys.path]

    # A plain install of the project would otherwise stand in for the code under test.
    source = os.path.join(PACKAGE, "src")
    if os.path.isdir(source) and not os.path.exists(os.path.join(source, "__init__.py")):
        installed = (at for at, each in enumerate(sys.path) if is_installed(each))
        sys.path.insert(next(installed, len(sys.path)), source)
    sys.meta_path.insert(0, CopyFinder)


def in_cache(path):
    return path if inside(path, COPY) else CACHE + os.path.splitdrive(path)[1]


def keep_bytecode_in_cache():
    """Installed packages may have none, as under uv, and none may be written beside them."""
    read, write = SourceFileLoader.get_data, SourceFileLoader.set_data

    def read_cached(loader, path):
        cached = str(path).endswith(".pyc") and os.path.exists(in_cache(str(path)))
        return read(loader, in_cache(str(path)) if cached else path)

    def write_cached(loader, path, *rest, **options):
        if inside(path, COPY) or inside(path, CHECKOUT) or is_installed(path):
            write(loader, in_cache(path), *rest, **options)

    SourceFileLoader.get_data, SourceFileLoader.set_data = read_cached, write_cached


def run_hidden_namesake():
    spec = PathFinder.find_spec("sitecustomize", [each for each in sys.path if each != HERE])
    if spec and spec.loader:
        from importlib.util import module_from_spec

        spec.loader.exec_module(module_from_spec(spec))


INTERPRETER = {os.path.realpath(each) for each in (sys.prefix, sys.base_prefix)}
builtins.__assay_on__ = on
if COPY:
    lead_to_copy()
    keep_bytecode_in_cache()
run_hidden_namesake()
