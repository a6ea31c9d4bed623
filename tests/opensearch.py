"""Runs a command beside an OpenSearch on loopback, whose address it finds in `VERA_CATALOG_URL`.

The tests ignore a user's settings, and read it from `TEST_OPENSEARCH_URL`.
"""

import argparse
import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.request import ProxyHandler, build_opener

START_SECONDS = 300
HEAP = "1g"
SETTINGS = {
    "network.host": "127.0.0.1",
    "cluster.routing.allocation.disk.threshold_enabled": "false",
}
ALONE = {"discovery.type": "single-node", "transport.port": "0"}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def node(prefix, data=None, settings=ALONE):
    """Its process and its address, before it answers."""
    home = prefix / "libexec/opensearch"
    (home / "plugins").mkdir(exist_ok=True)  # the package lacks it
    user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root
    with TemporaryDirectory(prefix="vera-opensearch-") as name:
        folder, port = Path(name), free_port()
        shutil.copytree(home / "config", folder / "config")
        options = folder / "config/jvm.options"
        options.write_text(options.read_text().replace("logs/", f"{folder}/"))
        data = data.resolve() if data else folder / "data"
        data.mkdir(parents=True, exist_ok=True)
        for path in (folder, data, *folder.rglob("*")) if user else ():
            shutil.chown(path, user)
        environment = os.environ | {
            "OPENSEARCH_JAVA_HOME": str(prefix / "lib/jvm"),
            "OPENSEARCH_JAVA_OPTS": f"-Xms{HEAP} -Xmx{HEAP}",
            "OPENSEARCH_PATH_CONF": str(folder / "config"),
            "OPENSEARCH_TMPDIR": name,
        }
        settings = SETTINGS | settings | {"http.port": port, "path.data": data, "path.logs": folder / "logs"}
        command = [home / "bin/opensearch", "--quiet", *(f"-E{key}={value}" for key, value in settings.items())]
        with subprocess.Popen(command, env=environment, cwd=folder, user=user, stdin=subprocess.DEVNULL) as server:
            try:
                yield server, f"http://127.0.0.1:{port}"
            finally:
                server.terminate()


def once_ready(server, url):
    until = time.monotonic() + START_SECONDS
    while server.poll() is None and time.monotonic() < until:
        with suppress(OSError), build_opener(ProxyHandler({})).open(f"{url}/_cluster/health?wait_for_status=green"):
            return url
        time.sleep(0.5)
    sys.exit("OpenSearch did not start.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="a folder that keeps the indexes; without it they are thrown away")
    parser.add_argument("prefix", type=Path, help="a conda environment that holds the opensearch package")
    parser.add_argument("command", nargs=argparse.REMAINDER)
    options = parser.parse_args()
    with node(options.prefix.resolve(), options.data) as started:
        url = once_ready(*started)
        variables = {"VERA_CATALOG_URL": url, "TEST_OPENSEARCH_URL": url}
        sys.exit(subprocess.call(options.command, env=os.environ | variables))
