import os
import secrets
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import pytest

from tests.export.runners import psql


@pytest.fixture(scope="module")
def postgres():
    """A PostgreSQL server of the tests' own, in a scratch folder and on loopback. The value runs statements on it."""
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    if not (found and shutil.which("psql")):
        pytest.skip("PostgreSQL is not installed")
    programs, password = Path(found).resolve().parent, secrets.token_hex()
    owner = "nobody" if hasattr(os, "geteuid") and os.geteuid() == 0 else None  # the server refuses to run as root
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:

        def call(program, *arguments):
            command = [programs / program, "-D", "data", *arguments]
            subprocess.run(command, cwd=folder, user=owner, check=True, stdout=subprocess.DEVNULL, timeout=120)

        Path(folder, "password").write_text(password)
        for path in (folder, Path(folder, "password")) if owner else ():
            shutil.chown(path, owner)
        call("initdb", "--username=dtnb", "--auth=password", "--pwfile=password", "-E", "UTF8", "--no-locale", "-N")
        settings = f"-p {port} -c listen_addresses=127.0.0.1 -c unix_socket_directories= -c fsync=off -c jit=off"
        call("pg_ctl", "start", "--wait", "--log=log", "-o", settings)
        address = {"HOST": "127.0.0.1", "HOSTADDR": "127.0.0.1", "PORT": port, "DATABASE": "postgres"}
        for name, value in (address | {"USER": "dtnb", "PASSWORD": password, "CLIENTENCODING": "UTF8"}).items():
            patch.setenv(f"PG{name}", str(value))
        try:
            yield psql
        finally:
            call("pg_ctl", "stop", "--mode=immediate")
