"""A real `chipgate serve` on loopback."""

import http.client
import json
import os
import ssl
import subprocess
import sys
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from prometheus_client.parser import text_string_to_metric_families

from tests.support.processes import PATIENCE_SECONDS, eventually

CHIPGATE = (sys.executable, "-m", "chipgate_cli")


def trusting_anyone():
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname = False
    context.verify_mode = ssl.CERT_NONE
    return context


class RunningServer:
    def __init__(self, process, folder):
        self.process = process
        self._folder = folder
        self.port = None

    @property
    def log(self):
        return (self._folder / "stderr").read_text()

    @property
    def output(self):
        return (self._folder / "stdout").read_text()

    def events(self, name):
        lines = (json.loads(line) for line in self.log.split("\n")[:-1] if line.startswith("{"))
        return [line for line in lines if line["event"] == name]

    def wait_for(self, name, count=1):
        """The log's `count`th event of this name."""

        def logged():
            running = self.process.poll() is None
            found = self.events(name)[count - 1 :]
            assert found or running, f"the server exited with {self.process.returncode}:\n{self.log}"
            return found

        return eventually(logged, name)[0]

    def connect(self):
        connection = http.client.HTTPSConnection(
            "127.0.0.1", self.port, timeout=PATIENCE_SECONDS, context=trusting_anyone()
        )
        connection.connect()
        return connection

    def get(self, path):
        return self._request("GET", path, None, {})

    def post(self, path, body, headers=None):
        """`body` is bytes, or data to send as JSON."""
        return self._request("POST", path, body if isinstance(body, bytes) else json.dumps(body), headers or {})

    def metric(self, name, **labels):
        """The sum of the series that have these labels."""
        families = text_string_to_metric_families(self.get("/metrics")[1].decode())
        samples = [sample for family in families for sample in family.samples if sample.name == name]
        return sum(sample.value for sample in samples if labels.items() <= sample.labels.items())

    def certificate(self):
        """What a new connection is shown, as DER."""
        with closing(self.connect()) as connection:
            return connection.sock.getpeercert(binary_form=True)

    def _request(self, method, path, body, headers):
        with closing(self.connect()) as connection:
            connection.request(method, path, body, {"Content-Type": "application/json", **headers})
            response = connection.getresponse()
            return response.status, response.read()


def server_environment(extra=None):
    """Without the settings that would point a server at this machine's own cluster or collector."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(("OTEL_", "KUBE"))}
    return inherited | (extra or {})


@contextmanager
def running_server(*flags, env=None, ready=True, print_log=True):
    """Listens on a free port unless `flags` name one. With `ready=False` it does not wait for /readyz."""
    with TemporaryDirectory() as name:
        folder = Path(name)
        with (folder / "stdout").open("w") as stdout, (folder / "stderr").open("w") as stderr:
            command = [*CHIPGATE, "serve", "--port", "0", *map(str, flags)]
            environment = server_environment({"TMPDIR": name, **(env or {})})
            process = subprocess.Popen(command, stdout=stdout, stderr=stderr, env=environment)
        server = RunningServer(process, folder)
        try:
            server.port = server.wait_for("listening")["port"]
            if ready:
                eventually(lambda: server.get("/readyz")[0] == 200, "readiness")
            yield server
        finally:
            process.kill()
            process.wait()
            if print_log:
                print(server.log[-5000:])  # pytest shows it when the test fails
