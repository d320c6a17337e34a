"""The embedded PostgreSQL server, shared by every command that runs on a data folder.

Three file locks stand in for process ids, which lie after a crash or a reboot:

- `control` is held while the server is being started or stopped;
- `users` is shared by the commands that need the server, and the last one out stops it;
- `server` is inherited by every PostgreSQL process, so it is free only once all have gone.
"""

import hashlib
import os
import pwd
import re
import shutil
import signal
import subprocess
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from ai_memory.runtime import StartError
from ai_memory.runtime.folders import APP_NAME, data_dir, stored_secret
from ai_memory.runtime.locks import is_locked, locked
from ai_memory.runtime.programs import postgres_programs

NAME = "ai_memory"
PORT = 5432  # only names the socket file: nothing listens on TCP
PATIENCE_SECONDS = 120
# A socket's whole path has about 100 bytes, and libpq reads a comma as a list of hosts.
PLAIN_SOCKET_FOLDER = re.compile(r"[\w./-]{1,80}", re.ASCII)
SERVER_SETTINGS = {
    "listen_addresses": "",
    "port": str(PORT),
    "unix_socket_directories": ".",
    "max_connections": "200",
    "jit": "off",
    "timezone": "UTC",
    # Errors and failed statements quote users' text, so they stay out of the log.
    "log_min_messages": "log",
    "log_min_error_statement": "panic",
    "log_error_verbosity": "terse",
    "log_checkpoints": "off",
}


def embedded_database() -> dict[str, Any]:
    """Django's DATABASES entry for the data folder. Starts and fetches nothing."""
    return EmbeddedPostgres(data_dir()).database()


class EmbeddedPostgres:
    def __init__(self, folder: Path, *, durable: bool = True) -> None:
        self.folder = folder
        self.durable = durable
        self.cluster = folder / "postgres"
        self.log = folder / "postgres.log"
        self._log_offset = 0
        self._process: subprocess.Popen[bytes] | None = None

    def database(self) -> dict[str, Any]:
        return {
            "NAME": NAME,
            "USER": NAME,
            "PASSWORD": self._password(),
            "HOST": str(self._socket_folder()),
            "PORT": PORT,
        }

    @contextmanager
    def running(self) -> Iterator[None]:
        """Keep the server up for the block, and stop it afterwards if nobody else needs it."""
        self._password()  # makes the data folder
        with ExitStack() as stack:
            stack.callback(self._stop_if_unused)
            stack.enter_context(locked(self._lock("users"), shared=True))
            self.ensure_started()
            yield

    def ensure_started(self) -> None:
        """Return once the server answers, whether it was new, stopped, crashed or already up."""
        with locked(self._lock("control")):
            if not self.cluster.exists():
                self._create_cluster()
            self._link_socket_folder()
            if not self._wait_for_answer():
                self._launch()
                if not self._wait_for_answer():
                    raise StartError(f"PostgreSQL did not start ({self._last_complaint()}).")

    def is_alive(self) -> bool:
        if self._process:
            self._process.poll()  # reaps a server that has died
        return is_locked(self._lock("server"))

    def _create_cluster(self) -> None:
        # Built aside and then renamed, so that an interrupted first start leaves no half cluster.
        draft = self.folder / "postgres.new"
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir(mode=0o700)
        if os.geteuid() == 0:
            account = _unprivileged_account()
            os.chown(draft, account.pw_uid, account.pw_gid)
        options = [f"--username={NAME}", "--auth=reject", "--encoding=UTF8", "--locale=C"]
        options += ["--locale-provider=builtin", "--builtin-locale=C.UTF-8"]
        self._set_up(draft, ["initdb", *options, *([] if self.durable else ["--no-sync"])])
        self._set_up(
            draft,
            ["postgres", "--single", "-c", "exit_on_error=on", "postgres"],
            f"ALTER ROLE {NAME} PASSWORD '{self._password()}'\nCREATE DATABASE {NAME}\n",
        )
        (draft / "pg_hba.conf").write_text("local all all scram-sha-256\n")
        draft.rename(self.cluster)

    def _set_up(self, cluster: Path, command: list[str], script: str = "") -> None:
        process = self._spawn(cluster, command, stdin=subprocess.PIPE)
        try:
            process.communicate(script.encode())
        finally:
            process.wait()  # even after Ctrl-C: it takes a second, and must not be left running
        if process.returncode:
            raise StartError(f"Cannot create the database ({self._last_complaint()}).")

    def _launch(self) -> None:
        settings = SERVER_SETTINGS | ({} if self.durable else {"fsync": "off"})
        options = [f"--{name}={value}" for name, value in settings.items()]
        with locked(self._lock("server")) as lock:
            # No server is alive, but PostgreSQL would take a reused process id for one.
            for stale in ("postmaster.pid", f".s.PGSQL.{PORT}.lock"):
                (self.cluster / stale).unlink(missing_ok=True)
            self._process = self._spawn(
                self.cluster,
                ["postgres", *options],
                stdin=subprocess.DEVNULL,
                pass_fds=[lock.fileno()],
            )

    def _spawn(self, cluster: Path, command: list[str], **options: Any) -> subprocess.Popen[bytes]:
        programs = postgres_programs()
        environment = {"PATH": os.defpath, "LC_ALL": "C", "PGDATA": str(cluster)}
        if os.geteuid() == 0:
            # PostgreSQL refuses to run as root. The cluster's owner may be unable to walk down
            # to it, so root enters the folder first and the program finds it as its own.
            owner = cluster.stat()
            options |= {"user": owner.st_uid, "group": owner.st_gid, "extra_groups": []}
            if Path("/proc/self/cwd").exists():
                environment["PGDATA"] = "/proc/self/cwd"
        with self.log.open("ab") as log:
            self._log_offset = log.tell()
            try:
                return subprocess.Popen(
                    [programs / command[0], *command[1:]],
                    cwd=cluster,
                    env=environment,
                    stdout=log,
                    stderr=log,
                    start_new_session=True,  # Ctrl-C on one command must not stop it for all
                    **options,
                )
            except OSError as error:
                raise StartError(
                    f"The account {cluster.owner()} cannot run PostgreSQL from {programs} "
                    f"({error.strerror}); set AI_MEMORY_CACHE_DIR or AI_MEMORY_POSTGRES_BIN "
                    "to a folder that it can reach."
                ) from error

    def _wait_for_answer(self) -> bool:
        """Sit out a start, a recovery or a death. False when no server is left."""
        from psycopg import pq  # settings import this module, and not every process needs libpq

        address = f"host={self._socket_folder()} port={PORT} user={NAME} connect_timeout=5"
        deadline = time.monotonic() + PATIENCE_SECONDS
        while self.is_alive():
            if pq.PGconn.ping(address.encode()) == pq.Ping.OK:
                return True
            if time.monotonic() > deadline:
                raise StartError(f"PostgreSQL is running but does not answer; see {self.log}.")
            time.sleep(0.02)
        return False

    def _stop_if_unused(self) -> None:
        with locked(self._lock("control")):
            if is_locked(self._lock("users")):
                return
            deadline = time.monotonic() + PATIENCE_SECONDS
            while self.is_alive() and time.monotonic() < deadline:
                # Asked again each time: a server that has only just begun has no pid file yet.
                with suppress(FileNotFoundError, ProcessLookupError, ValueError):
                    pid = (self.cluster / "postmaster.pid").read_text().partition("\n")[0]
                    os.kill(int(pid), signal.SIGINT)
                time.sleep(0.05)
            if self._socket_folder() != self.cluster:
                with suppress(OSError):
                    self._socket_folder().unlink()

    def _socket_folder(self) -> Path:
        """The cluster, which holds the socket, or a short link to it."""
        if PLAIN_SOCKET_FOLDER.fullmatch(str(self.cluster)):
            return self.cluster
        name = hashlib.sha256(bytes(self.cluster)).hexdigest()[:16]
        return Path("/tmp", f"{APP_NAME}-{os.geteuid()}", name)

    def _link_socket_folder(self) -> None:
        link = self._socket_folder()
        if link == self.cluster:
            return
        link.parent.mkdir(mode=0o700, exist_ok=True)
        parent = link.parent.lstat()
        if parent.st_uid != os.geteuid() or parent.st_mode & 0o077:
            raise StartError(f"{link.parent} must be a folder that only you can use; remove it.")
        if not link.is_symlink():
            link.symlink_to(self.cluster)

    def _last_complaint(self) -> str:
        """Why the program that was started last gave up."""
        lines = self.log.read_bytes()[self._log_offset :].decode(errors="replace").splitlines()
        complaints = [line for line in lines if re.search("FATAL|PANIC|error", line)] or lines
        causes = [line for line in complaints if "is starting up" not in line]  # our own pings
        return "; ".join([*causes[:1], f"see {self.log}"])

    def _password(self) -> str:
        return stored_secret(self.folder / "postgres-password")

    def _lock(self, name: str) -> Path:
        return self.folder / f"postgres-{name}.lock"


def _unprivileged_account() -> pwd.struct_passwd:
    for name in (APP_NAME, "nobody"):
        with suppress(KeyError):
            return pwd.getpwnam(name)
    raise StartError(f"PostgreSQL cannot run as root; create an account named {APP_NAME} for it.")
