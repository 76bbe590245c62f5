"""A PostgreSQL server of one's own, on a Unix socket in a new folder. The tests and the load benchmark share it."""

import contextlib
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

PASSWORD = "s3cret-Passw0rd"


def programs():
    """Return the folder of the server's programs, which Debian keeps off the PATH, or None."""
    found = [shutil.which("initdb"), *sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), reverse=True)]
    return next((Path(path).resolve().parent for path in found if path), None)


class Server:
    def __init__(self, folder):
        self.folder = folder
        self.url = f"postgresql://shop:{PASSWORD}@/postgres?host={folder}"

    def run(self, program, *arguments):
        user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root.
        command = [programs() / program, "-D", self.folder / "data", *arguments]
        subprocess.run(command, user=user, cwd=self.folder, check=True, stdout=subprocess.DEVNULL)

    def start(self):
        options = f"-k {self.folder} -c listen_addresses='' -c fsync=off"
        self.run("pg_ctl", "start", "--wait", "-l", self.folder / "log", "-o", options)

    def stop(self):
        self.run("pg_ctl", "stop", "--wait", "-m", "immediate")

    def sql(self, *statements):
        """Run statements, and return the last one's rows."""
        import adbc_driver_postgresql.dbapi

        with adbc_driver_postgresql.dbapi.connect(self.url, autocommit=True) as con, con.cursor() as cursor:
            for statement in statements:
                cursor.execute(statement)
            return cursor.fetchall()


@contextlib.contextmanager
def running():
    with tempfile.TemporaryDirectory(prefix="pg") as name:  # Short, as a socket's path must be.
        server = Server(Path(name))
        (server.folder / "password").write_text(PASSWORD)
        if os.geteuid() == 0:
            shutil.chown(server.folder, "nobody")
        server.run(
            "initdb", "--no-sync", "-U", "shop", "-A", "password", "--pwfile=password", "-E", "UTF8", "--no-locale"
        )
        server.start()
        try:
            yield server
        finally:
            server.stop()
