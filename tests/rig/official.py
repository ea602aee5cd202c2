"""emufs-mcp as started and used by an official Node client: see tests/clients/drive.js."""
import json
import select
import shutil
import subprocess

from .host import SOURCE, Missing
from .mcp import Caller

CLIENTS = SOURCE / "tests/clients"


class Official(Caller):
    """Runs from its making until close(), which asserts that neither side complained.

    client  "sdk", which makes the handshake, or "client", which is pinned to the stateless revision
    """

    def __init__(self, client, *args, **options):
        if not shutil.which("node") or not (CLIENTS / "node_modules").is_dir():
            raise Missing("the official clients need Node.js, and `npm ci` in tests/clients")
        super().__init__(*args, **options)
        self.called = set()  # the tools that have succeeded
        self.progress = []  # what was reported during the last request
        with open(self._home / "stderr", "wb") as stderr:
            self._process = subprocess.Popen(
                ["node", CLIENTS / "drive.js", client, *self.command], env=self.env,
                stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=stderr)

    def finish(self):
        """Has the client close its connection, and asserts that all ends silently."""
        self._process.stdin.close()
        status, stderr = self._process.wait(30), self.take_stderr()
        assert (status, stderr) == (0, ""), f"the client exited with {status}:\n{stderr}"

    def close(self):
        try:
            self.finish()
        finally:
            self._process.kill()
            self._process.wait()
            self._process.stdout.close()
            shutil.rmtree(self._home)

    def ask(self, method, **params):
        """The result of one of the client's own methods, such as readResource."""
        self._process.stdin.write(json.dumps([method, params]).encode() + b"\n")
        self._process.stdin.flush()
        line = select.select([self._process.stdout], [], [], 90)[0] and (
            self._process.stdout.readline())
        assert line, f"the client did not answer; stderr: {self.take_stderr()}"
        answer = json.loads(line)
        assert "result" in answer, answer
        self.progress = answer["progress"]
        return answer["result"]

    def tools(self):
        return {tool["name"]: tool for tool in self.ask("listTools")["tools"]}

    def result(self, tool, /, **arguments):
        """The tool's result, whether it failed or not."""
        result = self.ask("callTool", name=tool, arguments=arguments)
        if not result.get("isError"):
            self.called.add(tool)
        return result
