"""A throwaway PostgreSQL server on loopback."""

import os
import pwd
import shutil
import socket
import subprocess
import tempfile
from contextlib import suppress
from functools import cache
from itertools import count
from pathlib import Path

PASSWORD = "hunter2-secret"


@cache
def find_binaries():
    """Return the folder that holds the server's programs, or None."""
    folders = [Path(found).resolve().parent for found in [shutil.which("initdb")] if found]
    if shutil.which("pg_config"):
        answer = subprocess.run(["pg_config", "--bindir"], capture_output=True, text=True)
        folders.append(Path(answer.stdout.strip()))
    folders += sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    return next((folder for folder in folders if (folder / "postgres").exists()), None)


class Cluster:
    """Unless it is durable, it never waits for the disk. Its own crash loses nothing even so."""

    def __init__(self, *, is_durable=False):
        self._is_durable = is_durable
        self._account = _account()
        self._folder = Path(tempfile.mkdtemp(prefix="focused-postgres-"))
        self._data = self._folder / "data"
        self._jobs = count()
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.url = f"postgresql://crawler:{PASSWORD}@127.0.0.1:{self.port}/postgres"

    def __enter__(self):
        (self._folder / "password").write_text(PASSWORD)
        if self._account:
            for path in (self._folder, self._folder / "password"):
                shutil.chown(path, self._account["user"])
        self._run(
            *("initdb", "--no-sync", "--no-locale", "--encoding=UTF8", "--username=crawler"),
            *("--auth=scram-sha-256", "--pwfile=password"),
        )
        with (self._data / "postgresql.conf").open("a") as settings:
            settings.write(
                f"listen_addresses = '127.0.0.1'\nport = {self.port}\n"
                f"unix_socket_directories = ''\nfsync = {self._is_durable}\n"
            )
        self.start()
        return self

    def __exit__(self, *_):
        with suppress(RuntimeError):
            self.crash()
        shutil.rmtree(self._folder)

    @property
    def pid(self):
        return int((self._data / "postmaster.pid").read_text().split()[0])

    def new_job(self):
        return f"{self.url}?job=job{next(self._jobs)}"

    def start(self):
        self._run("pg_ctl", "start", "--wait", "--log=log")

    def crash(self):
        """Stop at once, with no checkpoint, so that the next start has to recover."""
        self._run("pg_ctl", "stop", "--wait", "--mode=immediate")

    def _run(self, program, *words):
        done = subprocess.run(
            [find_binaries() / program, "--pgdata", self._data, *words],
            cwd=self._folder,
            capture_output=True,
            text=True,
            **self._account,
        )
        if done.returncode:
            raise RuntimeError(f"{program} failed: {done.stdout}{done.stderr}")


def _account():
    """PostgreSQL refuses to run as root."""
    if os.geteuid():
        return {}
    try:
        user = pwd.getpwnam("postgres")
    except KeyError:
        user = pwd.getpwnam("nobody")
    return {"user": user.pw_uid, "group": user.pw_gid, "extra_groups": []}
