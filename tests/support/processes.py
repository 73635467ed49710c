"""Background programs on loopback, and waiting for them without fixed sleeps."""

import socket
import subprocess
import time

PATIENCE_SECONDS = 120  # only a failing test waits this long, so it can allow for a very busy machine
POLL_SECONDS = 0.05


def free_ports(count):
    """Distinct loopback ports that nothing listens on now."""
    sockets = [socket.create_server(("127.0.0.1", 0)) for _ in range(count)]
    ports = [held.getsockname()[1] for held in sockets]
    for held in sockets:
        held.close()
    return ports


def eventually(probe, what, seconds=PATIENCE_SECONDS):
    """Call `probe` until it gives something true, and return that."""
    deadline = time.monotonic() + seconds
    while not (result := probe()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(POLL_SECONDS)
    return result


class Process:
    """A running program whose output is appended to the file `log`."""

    def __init__(self, command, log, env=None):
        self.log = log
        with log.open("ab") as output:
            self.popen = subprocess.Popen(
                [str(word) for word in command], stdin=subprocess.DEVNULL, stdout=output, stderr=output, env=env
            )

    @property
    def output(self):
        return self.log.read_text(errors="replace")

    def wait_until(self, probe, what):
        """As `eventually`, but fail at once, with the end of the log, if the program exits."""

        def probe_while_running():
            assert self.popen.poll() is None, f"exited while waiting for {what}:\n{self.output[-4000:]}"
            return probe()

        return eventually(probe_while_running, f"{what} (log: {self.log})")

    def terminate(self):
        """Send SIGTERM and return the exit code."""
        self.popen.terminate()
        return self.popen.wait(PATIENCE_SECONDS)

    def kill(self):
        self.popen.kill()
        self.popen.wait()
