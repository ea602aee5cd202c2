"""The emufs-mcp under test, and a plain client for it."""
import base64
import collections
import functools
import itertools
import json
import re
import shutil
import struct
import subprocess
import tempfile
import threading
from pathlib import Path

from . import testcore
from .client import BUTTONS
from .host import PROGRAMS, invocation, isolated, shared_data
from .mount import ASAN_NOTICE

STATELESS = "2026-07-28"
REVISIONS = ("2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25", STATELESS)
META = "io.modelcontextprotocol/"
SCHEMAS = shared_data("mcp-schema")
RESULT_TYPES = {
    "initialize": "InitializeResult", "ping": "EmptyResult", "server/discover": "DiscoverResult",
    "tools/list": "ListToolsResult", "tools/call": "CallToolResult",
    "resources/list": "ListResourcesResult", "resources/read": "ReadResourceResult",
    "resources/templates/list": "ListResourceTemplatesResult",
}


@functools.cache
def _validator(revision, name):
    import jsonschema
    schema = json.loads((SCHEMAS / f"{revision}.json").read_text())
    types = "$defs" if "$defs" in schema else "definitions"
    return jsonschema.validators.validator_for(schema)({**schema, "$ref": f"#/{types}/{name}"})


def text_of(result):
    return "\n".join(block["text"] for block in result["content"] if block["type"] == "text")


def mask(*buttons):
    return sum(1 << BUTTONS.index(button) for button in buttons)


def pictures_in(result):
    return [base64.b64decode(block["data"], validate=True) for block in result["content"]
            if block["type"] == "image"]


def size_of(png):
    return struct.unpack_from(">2I", png, 16)


def frame_shown(result):
    image, = (block for block in result["content"] if block["type"] == "image")
    assert image["mimeType"] == "image/png"
    return testcore.frame_in_picture(base64.b64decode(image["data"], validate=True))


class Caller:
    """What every client of emufs-mcp has. A subclass adds tools(), result() and close().

    emulator    an emulator, a Rom, a Relay or a port; None to leave it to `args` or `env`
    args        more options for emufs-mcp
    config      False to leave out --config
    state_home  an XDG_STATE_HOME to share, instead of a scratch one
    env         more environment variables
    """

    def __init__(self, emulator, *args, config=True, state_home=None, env=None):
        assert isolated(), "the default port may be a real emulator's: use scripts/isolate"
        self._home = Path(tempfile.mkdtemp(prefix="emufs-mcp-"))
        options, self.env = invocation(emulator, config, self._home, state_home, env)
        self.state_home = Path(self.env["XDG_STATE_HOME"])
        self.command = [str(PROGRAMS / "emufs-mcp"), *map(str, args), *options]
        self._stderr_taken = 0

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.close()

    def take_stderr(self):
        """What the server has written since the last call; taken output does not fail the test."""
        data = (self._home / "stderr").read_bytes()[self._stderr_taken:]
        self._stderr_taken += len(data)
        return ASAN_NOTICE.sub("", data.decode(errors="replace"))

    def call(self, tool, /, **arguments):
        """The text of a call that must succeed."""
        result = self.result(tool, **arguments)
        assert not result.get("isError"), f"{tool}: {text_of(result)}"
        return text_of(result)

    def data(self, tool, /, **arguments):
        """The same, for a tool that answers in JSON."""
        return json.loads(self.call(tool, **arguments))

    def error(self, tool, /, **arguments):
        """The text of a call that must fail."""
        result = self.result(tool, **arguments)
        assert result.get("isError") is True and "structuredContent" not in result, result
        return text_of(result)


class Mcp(Caller):
    """Runs from its making until close(), which asserts a clean and silent exit.

    revision    the protocol version to speak; None to make no handshake
    validate    False not to hold replies to the official schemas, where those are present
    listen      False to leave the server's output, process.stdout, unread until listen()
    """

    def __init__(self, *args, revision="2025-11-25", validate=True, listen=True, **options):
        super().__init__(*args, **options)
        self.revision, self._validate = revision, validate and SCHEMAS is not None
        self.inbox = collections.deque()  # messages that nothing has taken yet
        self._ids, self._methods = itertools.count(1), {}
        self._arrived, self._ended = threading.Condition(), False
        self._reader = threading.Thread(target=self._read, daemon=True)
        with open(self._home / "stderr", "wb") as stderr:
            self.process = subprocess.Popen(self.command, env=self.env, stdin=subprocess.PIPE,
                                            stdout=subprocess.PIPE, stderr=stderr)
        self.pid = self.process.pid
        try:
            if listen:
                self.listen()
            if revision not in (None, STATELESS):
                self.initialize(revision)
        except BaseException:
            self.discard()
            raise

    def listen(self):
        self._reader.start()

    def _read(self):
        try:
            for line in self.process.stdout:
                message = json.loads(line.decode())
                with self._arrived:
                    self.inbox.append(message)
                    self._arrived.notify_all()
        finally:
            with self._arrived:
                self._ended = True
                self._arrived.notify_all()

    def memory_kib(self, field="VmHWM"):
        return int(re.search(rf"{field}:\s*(\d+)", Path(f"/proc/{self.pid}/status").read_text())[1])

    def finish(self):
        """Ends the input, and asserts that the server exits with 0 and nothing on stderr."""
        self.process.stdin.close()
        status = self.process.wait(20)
        if self._reader.is_alive():
            self._reader.join()
        stderr = self.take_stderr()
        assert (status, stderr) == (0, ""), f"emufs-mcp exited with {status}:\n{stderr}"

    def close(self):
        try:
            self.finish()
        finally:
            self.discard()

    def discard(self):
        self.process.kill()
        self.process.wait()
        if self._reader.is_alive():
            self._reader.join()
        self.process.stdout.close()
        shutil.rmtree(self._home)

    def send_bytes(self, data):
        self.process.stdin.write(data)
        self.process.stdin.flush()

    def send(self, *messages):
        """In one write, a line each."""
        self.send_bytes("".join(json.dumps(message) + "\n" for message in messages).encode())

    def receive(self, wanted=lambda message: True, timeout=30):
        """Takes the first message for which wanted() is true."""
        with self._arrived:
            self._arrived.wait_for(lambda: self._ended or any(map(wanted, self.inbox)), timeout)
            found = [message for message in self.inbox if wanted(message)]
            assert found, f"the message did not come; stderr: {self.take_stderr()}"
            self.inbox.remove(found[0])
        return found[0]

    def check(self, value, type_name):
        """Holds `value` to a type of the revision's official schema, if that is present."""
        if self._validate and self.revision:
            _validator(self.revision, type_name).validate(value)

    def message(self, method, meta=None, **params):
        """A request with a new id, not yet sent."""
        if self.revision == STATELESS:
            meta = {META + "protocolVersion": STATELESS, META + "clientCapabilities": {},
                    **(meta or {})}
        number = next(self._ids)
        self._methods[number] = method
        return {"jsonrpc": "2.0", "id": number, "method": method,
                "params": {**params, **({"_meta": meta} if meta else {})}}

    def reply(self, number, timeout=30):
        reply = self.receive(lambda message: "id" in message and message["id"] == number, timeout)
        self.check(reply, "JSONRPCMessage")
        if "result" in reply and number in self._methods:
            self.check(reply["result"], RESULT_TYPES[self._methods[number]])
        return reply

    def request(self, method, meta=None, **params):
        """The whole reply."""
        message = self.message(method, meta, **params)
        self.send(message)
        return self.reply(message["id"])

    def notify(self, method, **params):
        self.send({"jsonrpc": "2.0", "method": method, "params": params})

    def initialize(self, revision):
        self.introduction = self.request("initialize", protocolVersion=revision, capabilities={},
                                         clientInfo={"name": "rig", "version": "1"})["result"]
        self.revision = self.introduction["protocolVersion"]
        self.notify("notifications/initialized")

    def tools(self):
        return {tool["name"]: tool for tool in self.request("tools/list")["result"]["tools"]}

    def begin(self, tool, meta=None, /, **arguments):
        """Starts a call, and returns its id, for reply()."""
        message = self.message("tools/call", meta, name=tool, arguments=arguments)
        self.send(message)
        return message["id"]

    def result(self, tool, /, **arguments):
        """The tool's result, whether it failed or not."""
        reply = self.reply(self.begin(tool, **arguments))
        assert "result" in reply, reply
        return reply["result"]
