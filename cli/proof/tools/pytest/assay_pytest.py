"""
Runs pytest for Assay, and stops it at two places to fork a process for each request: `started`,
before any of the project's code has loaded, and `collected`. A run writes its results to its
request's `out`, a line of JSON each, so that those before a crash are kept.
"""

import functools
import gc
import json
import os
import signal
import subprocess
import sys
import threading
import traceback

from sitecustomize import COPY, HERE, PACKAGE, Switch, in_cache, inside

sys.dont_write_bytecode = False
try:
    import pytest
    from _pytest.assertion import rewrite
except ImportError:
    sys.exit(78)

REQUESTS = {"started": 3, "collected": 4}
EVENTS = 5
FORKS = "ASSAY_REQUEST" not in os.environ
encode = json.JSONEncoder().encode


def tell(**event):
    if FORKS:
        Switch.write(EVENTS, (encode(event) + "\n").encode())


def can_fork():
    """A forked process has none of its parent's threads."""
    return threading.active_count() == 1


def serve(stage):
    """Returns a request in each forked process, and None in this one when Assay has gone."""
    children = {}

    def reap(*_):
        for pid in list(children):
            try:
                ended = os.waitpid(pid, os.WNOHANG)[0]
            except ChildProcessError:
                # A second signal runs this again in the middle of the first.
                continue
            if ended:
                tell(event="ended", run=children.pop(pid)["run"])

    gc.freeze()
    handler = signal.signal(signal.SIGCHLD, reap)
    tell(event="serving", stage=stage)
    for line in open(REQUESTS[stage], "rb", closefd=False):
        request = json.loads(line)
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGCHLD])
        pid = os.fork()
        if pid == 0:
            os.setpgid(0, 0)
            signal.signal(signal.SIGCHLD, handler)
            signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGCHLD])
            tell(event="forked", run=request["run"], pid=os.getpid())
            return request
        children[pid] = request
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGCHLD])

    signal.signal(signal.SIGCHLD, handler)
    for pid in [pid for pid, request in children.items() if not request.get("serves")]:
        try:
            os.killpg(pid, signal.SIGKILL)
        except OSError:
            pass
    return None


def pass_switch_to_subprocesses():
    """A test may start Python with an environment of its own."""
    start = subprocess.Popen.__init__
    ours = {name: value for name, value in os.environ.items() if name.startswith("ASSAY_")}

    @functools.wraps(start)
    def start_with_switch(process, args, *rest, **options):
        if "python" in str(args) or sys.prefix in str(args):
            env = dict(os.environ if options.get("env") is None else options["env"], **ours)
            env.update(ASSAY_BREAK=str(Switch.broken), ASSAY_TRACE=Switch.trace or "")
            env["PYTHONPATH"] = os.pathsep.join(filter(None, [HERE, env.get("PYTHONPATH")]))
            options["env"] = env
        start(process, args, *rest, **options)

    subprocess.Popen.__init__ = start_with_switch


def watch_caches(caches):
    """A test that is answered from an `lru_cache` depends on the code that filled it."""
    update = functools.update_wrapper

    @functools.wraps(update)
    def watched(wrapper, wrapped, *rest, **options):
        if type(wrapper) is functools._lru_cache_wrapper:
            if inside(getattr(getattr(wrapped, "__code__", None), "co_filename", ""), COPY):
                caches[wrapper] = set()
        return update(wrapper, wrapped, *rest, **options)

    functools.update_wrapper = watched


@functools.lru_cache(maxsize=None)
def relative(path, folder=COPY):
    return os.path.relpath(str(path), folder).replace(os.sep, "/")


def path_of(node):
    return getattr(node, "path", None) or node.fspath


def describe(error):
    said = "".join(traceback.format_exception_only(type(error), error)).strip()
    if isinstance(error, AssertionError) and not error.args:
        said += ": %s" % traceback.extract_tb(error.__traceback__)[-1].line
    return said[:2000]


def claim(path):
    try:
        Switch.close(Switch.open(path, os.O_CREAT | os.O_EXCL))
    except FileExistsError:
        return False
    return True


def claim_files(names, shared):
    """Of the tests that several processes share, those in the files that this one gets to first."""
    files = {}
    for name in names:
        files.setdefault(name.partition("::")[0], []).append(name)
    for index, tests in enumerate(files.values()):
        if claim("%s-%d" % (shared, index)):
            yield from tests


class Assay:
    def __init__(self):
        self.request = {}
        self.unloaded = []
        self.fixtures = {}
        self.result = {}
        self.caches = {}

    def take(self, request):
        self.request = request
        self.out = os.open(request["out"], os.O_WRONLY | os.O_APPEND | os.O_CREAT)
        Switch.test_process = os.getpid()
        Switch.broken = request.get("broken", 0)
        Switch.trace = request["out"] + ".trace"
        self.trace = os.open(Switch.trace, os.O_RDONLY | os.O_CREAT)
        os.environ.update(ASSAY_BREAK=str(Switch.broken), ASSAY_TRACE=Switch.trace)

    def write(self, **record):
        Switch.write(self.out, (encode(record) + "\n").encode())

    def drain(self, read=os.read):
        """The points reached since the last call, here and in other processes."""
        traced = b"".join(iter(lambda: read(self.trace, 1 << 20), b""))
        points = Switch.reached | set(map(int, traced.split()))
        Switch.reached.clear()
        return points

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_load_initial_conftests(self, early_config):
        early_config.known_args_namespace.cov_source = []
        if FORKS:
            # The project may be a pytest plugin itself, and then has loaded already.
            files = (getattr(each, "__dict__", {}).get("__file__") for each in sys.modules.values())
            if not can_fork() or any(inside(file or "", COPY) for file in list(files)):
                os._exit(0)
            self.take(serve("started") or os._exit(0))
            os.dup2(os.open(self.request["out"] + ".log", os.O_WRONLY | os.O_CREAT), 2)
            os.dup2(2, 1)
        # Rewriting assertions takes most of the time to collect, and only improves messages.
        if not self.request.get("explains"):
            sys.meta_path[:] = [
                each for each in sys.meta_path if type(each).__name__ != "AssertionRewritingHook"
            ]
        yield

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_cmdline_main(self, config):
        vars(config.option).update(
            cov_source=[], numprocesses=0, dist="no", tx=[], looponfail=False, usepdb=False,
            basetemp=None, maxfail=0, lf=False, stepwise=False, benchmark_disable=True,
            tbstyle="native", continue_on_collection_errors=True,
        )  # fmt: skip
        yield

    def ignores(self, path):
        files = self.request.get("files")
        if files is not None and os.path.isfile(path) and os.path.basename(path) != "__init__.py":
            return relative(path) not in files or None

    if int(pytest.__version__.split(".")[0]) >= 7:

        def pytest_ignore_collect(self, collection_path):
            return self.ignores(collection_path)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_make_collect_report(self, collector):
        report = (yield).get_result()
        if report.failed:
            message = "\n".join(str(report.longrepr).strip().splitlines()[-4:])
            self.unloaded.append({"file": relative(path_of(collector)), "message": message})

    @pytest.hookimpl(hookwrapper=True)
    def pytest_fixture_setup(self, fixturedef):
        """A fixture that outlives a test is set up once, for every test that uses it."""
        if fixturedef.scope == "function":
            yield
            return
        before = self.drain()
        yield
        during = self.drain()
        self.fixtures.setdefault(fixturedef.argname, set()).update(during)
        Switch.reached.update(before, during)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, call):
        report = (yield).get_result()
        if report.failed and call.excinfo:
            self.result.setdefault("said", describe(call.excinfo.value))

    def pytest_runtest_logreport(self, report):
        result = self.result
        result["durationMs"] += report.duration * 1000
        if report.outcome == "rerun":
            result["retried"] = True
        elif report.failed and result["status"] in ("passed", "skipped"):
            result["status"] = "failed" if report.when == "call" else "errored"
            result.setdefault("said", str(report.longrepr)[-2000:])
        elif report.skipped and result["status"] == "passed" and not hasattr(report, "context"):
            result["status"] = "skipped"

    def run_test(self, name, item, following):
        self.write(begins=name, file=relative(path_of(item)), line=(item.location[1] or 0) + 1)
        self.result = {"status": "passed", "durationMs": 0}
        before = {cache: cache.cache_info() for cache in self.caches}
        item.config.hook.pytest_runtest_protocol(item=item, nextitem=following)

        reached = self.drain()
        for fixture in getattr(item, "fixturenames", ()):
            reached |= self.fixtures.get(fixture, set())
        for cache, filled in list(self.caches.items()):
            if cache.cache_info() != before.get(cache):
                filled |= reached
                reached |= filled
        self.write(reached=list(reached), **self.result)
        return self.result["status"] in ("passed", "skipped")

    def run_tests(self, session, items):
        files, names = self.request.get("files"), self.request.get("tests")
        if names is None:
            names = [name for name in items if files is None or relative(path_of(items[name])) in files]
        unloaded = [each for each in self.unloaded if files is None or each["file"] in files]
        self.write(unloaded=unloaded)
        tell(event="testing", run=self.request["run"])

        shared = self.request.get("shared")
        chosen = claim_files(names, shared) if shared else (one for one in names if one in items)
        name = next(chosen, None)
        while name:
            following = next(chosen, None)
            passed = self.run_test(name, items[name], items.get(following))
            if not passed and shared:
                claim(shared + "-failed")
            if not passed and Switch.broken or shared and os.access(shared + "-failed", os.F_OK):
                break
            name = following
        self.write(onLoad=list(Switch.on_load), files=self.files)
        session._setupstate.teardown_exact(None)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session):
        Switch.on_load |= self.drain()
        items = {}
        for item in session.items:
            within = item.nodeid.partition("::")[2].replace(COPY, "")
            name = "%s::%s" % (relative(path_of(item), PACKAGE), within)
            while name in items:
                name += "'"
            items[name] = item
        self.files = sorted({relative(path_of(item)) for item in session.items})

        if self.request.get("serves"):
            request = can_fork() and serve("collected")
            if not request:
                finish(session)
            self.take(request)
        try:
            self.run_tests(session, items)
        finally:
            if self.request.get("stage") != "collected":
                finish(session)
            os._exit(0)


def finish(session):
    """Only the project's own closing hooks run: the others write reports that nobody reads."""
    plugins = session.config.pluginmanager
    others = [each for each in plugins.get_plugins() if each not in plugins._conftest_plugins]
    try:
        plugins.subset_hook_caller("pytest_sessionfinish", others)(session=session, exitstatus=0)
        plugins.subset_hook_caller("pytest_unconfigure", others)(config=session.config)
    finally:
        os._exit(0)


assay = Assay()
Switch.test_process = os.getpid()
if not FORKS:
    with open(os.environ.pop("ASSAY_REQUEST"), encoding="utf-8") as asked:
        assay.take(json.load(asked))
pass_switch_to_subprocesses()
watch_caches(assay.caches)
beside = rewrite.get_cache_dir
rewrite.get_cache_dir = lambda file: type(file)(in_cache(str(beside(file))))
sys.argv[0] = "pytest"
sys.exit(pytest.main([], [assay]))
