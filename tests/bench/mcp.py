"""The MCP server."""
import json
import statistics
import subprocess
import time
from typing import Iterator

import rig
from rig import testcore

from . import Bench, Figure, median_ms

RUNS = 25
READERS = 64


def start_to_list(server: rig.Mcp) -> tuple[float, bytes]:
    """Milliseconds from starting another such server to having its tool list, and that list."""
    requests = (server.message("initialize", protocolVersion="2025-11-25"),
                server.message("tools/list"))
    start = time.perf_counter()
    with subprocess.Popen(server.command, env=server.env, stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE) as process:
        for request in requests:
            process.stdin.write(json.dumps(request).encode() + b"\n")
            process.stdin.flush()
            line = process.stdout.readline()
        return (time.perf_counter() - start) * 1000, line


def read_at_once(server: rig.Mcp, count: int) -> None:
    calls = [server.message("tools/call", name="retroarch_read_memory",
                            arguments={"address": testcore.BIG + 8192 * index, "length": 256})
             for index in range(count)]
    server.send(*calls)
    for call in calls:
        assert "isError" not in server.reply(call["id"])["result"]


def measure(bench: Bench) -> Iterator[Figure]:
    server = bench.enter_context(rig.Mcp(bench.retroarch("test"), validate=False))
    times, lists = zip(*(start_to_list(server) for _ in range(RUNS)))
    yield Figure.at_most("start to tool list", statistics.median(times), 10, "ms")
    yield Figure.at_most("the default tool list", len(lists[0]) / 1000, 24, "KB",
                         f"{len(server.tools())} tools")

    yield Figure("one read of 256 bytes", f"{median_ms(lambda: read_at_once(server, 1)):.1f} ms")
    yield Figure(f"{READERS} such reads at once",
                 f"{median_ms(lambda: read_at_once(server, READERS)):.1f} ms")
    server.call("emu_screenshot")
    yield Figure.at_most("peak resident memory, after those and a screenshot",
                         server.memory_kib() / 1024, 8, "MiB")
