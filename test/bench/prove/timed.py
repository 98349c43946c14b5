"""timed.py SECONDS RESULT COMMAND...: runs the command, and writes its wall and CPU time to RESULT.

`time` misses a worker that its parent never waits for. As a subreaper, this inherits and counts it.
"""

import ctypes, json, os, resource, signal, sys, time

limit, result, *command = sys.argv[1:]
PR_SET_CHILD_SUBREAPER = 36
ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)

began = time.monotonic()
pid = os.posix_spawnp(command[0], command, os.environ, setpgroup=0)
stopped = []


def stop(*_):
    stopped.append(True)
    os.kill(pid, signal.SIGKILL if len(stopped) > 1 else signal.SIGTERM)
    signal.alarm(3)


for each in (signal.SIGALRM, signal.SIGINT, signal.SIGTERM):
    signal.signal(each, stop)
signal.alarm(int(limit))
status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
signal.alarm(0)
wall = time.monotonic() - began

while children := open(f"/proc/self/task/{os.getpid()}/children").read().split():
    for child in map(int, children):
        os.kill(child, signal.SIGKILL)
        os.waitpid(child, 0)

used = resource.getrusage(resource.RUSAGE_CHILDREN)
cpu = used.ru_utime + used.ru_stime
with open(result, "w") as file:
    json.dump({"wall": round(wall, 2), "cpu": round(cpu, 2), "status": status, "stopped": bool(stopped)}, file)
