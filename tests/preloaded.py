"""Run the real `vera` command in a fork of a process that has already imported it.

Imports are most of a small command's time, and the tests run thousands of commands. Each still gets a process, an
environment, a folder and standard streams of its own. So does each worker that it starts.
`python preloaded.py SOCKET MODULE ARGUMENT...` stands in for `python -m MODULE ARGUMENT...`.
"""

import _socket  # `socket` alone would double the stand-in's start-up time
import marshal
import os
import sys

# Not the model libraries: they read the environment or start threads as they load.
PACKAGES = ("cli", "grep", "impact", "indexing", "install", "overview", "references", "render", "search", "server")
PACKAGES += ("store", "structure", "tools", "workspace")


def ask(address, arguments):
    connection = _socket.socket(_socket.AF_UNIX, _socket.SOCK_STREAM)
    connection.connect(address)
    streams = b"".join(number.to_bytes(4, sys.byteorder) for number in (0, 1, 2))
    connection.sendmsg([b"."], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, streams)])
    connection.sendall(marshal.dumps((arguments, dict(os.environ), os.getcwd())))
    os._exit(connection.recv(1)[0])


def serve(address):
    import gc
    import pkgutil
    import signal
    import socket
    import threading
    from contextlib import suppress
    from importlib import import_module

    for name in PACKAGES:
        for module in pkgutil.walk_packages(import_module(f"vera.{name}").__path__, f"vera.{name}."):
            with suppress(ImportError):  # of an extra
                import_module(module.name)
    stand_in = [sys.executable, "-I", "-S", __file__, address]
    import_module("vera.system.process").python_command = lambda *arguments: [*stand_in, *arguments]
    gc.freeze()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    with socket.create_server(address, family=socket.AF_UNIX) as listener:
        print("ready", flush=True)
        while True:
            with listener.accept()[0] as connection:
                if os.fork():
                    continue
                signal.signal(signal.SIGCHLD, signal.SIG_DFL)
                streams = socket.recv_fds(connection, 1, 3)[1]
                request = marshal.load(connection.makefile("rb"))
                if not (child := os.fork()):
                    break
                for stream in streams:
                    os.close(stream)

                def end_with_stand_in(connection=connection, child=child):
                    connection.recv(1)
                    with suppress(ProcessLookupError):
                        os.kill(child, signal.SIGKILL)

                threading.Thread(target=end_with_stand_in, daemon=True).start()
                with suppress(OSError):
                    connection.send(bytes([os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) % 256]))
                os._exit(0)
    become(streams, *request)


def become(streams, arguments, environment, folder):
    import runpy
    import warnings

    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    sys.stdin, sys.stdout = (os.fdopen(number, mode, closefd=False) for number, mode in enumerate("rw"))
    sys.stderr = os.fdopen(2, "w", buffering=1, closefd=False)
    os.environ.clear()
    os.environ.update(environment)
    os.chdir(folder)
    sys.argv[:] = arguments
    warnings.filterwarnings("ignore", module="runpy")  # that the module has been imported already
    runpy.run_module(arguments[0], run_name="__main__")


if __name__ == "__main__":
    if sys.argv[1] == "--serve":
        serve(sys.argv[2])
    else:
        ask(sys.argv[1], sys.argv[2:])
