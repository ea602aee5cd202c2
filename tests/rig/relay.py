"""A UDP relay on loopback that drops, duplicates, delays and so reorders, in both directions.

As a program: python3 tests/rig/relay.py --help
"""
import argparse
import collections
import heapq
import itertools
import random
import selectors
import socket
import threading
import time

LOOPBACK = "127.0.0.1"
# An upstream socket is closed once idle for this many seconds, or to keep under the usual
# limit of 1024 open files.
IDLE_LIMIT = 5
MAX_UPSTREAM = 700


def _open_socket():
    link = socket.socket(type=socket.SOCK_DGRAM)
    link.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4 << 20)
    return link


class Relay:
    """Stands in for an emulator (or a port). These attributes can be set while it runs:

    drop, duplicate  the chance for each datagram
    delay            each copy waits a random time of up to this many seconds
    drop_request     a predicate on a request's bytes: true drops it
    drop_reply       the same for replies
    rewrite_request  a function from a request's bytes to those that are passed on
    rewrite_reply    the same for replies
    on_duplicate     called with each datagram that will be passed on twice

    requests and replies list every datagram that arrived, dropped or not.
    """

    def __init__(self, emulator, drop=0, duplicate=0, delay=0, seed=0, *, port=0,
                 host=LOOPBACK, drop_request=None, drop_reply=None, record=True):
        self.drop, self.duplicate, self.delay = drop, duplicate, delay
        self.drop_request, self.drop_reply = drop_request, drop_reply
        self.rewrite_request = self.rewrite_reply = self.on_duplicate = None
        self.requests, self.replies = (
            [] if record else collections.deque(maxlen=0) for _ in range(2))
        self.config = getattr(emulator, "config", None)
        self._target = (LOOPBACK, getattr(emulator, "port", emulator))
        self._random = random.Random(seed)
        self._front = _open_socket()
        self._front.bind((host, port))
        self.port = self._front.getsockname()[1]
        self._selector = selectors.DefaultSelector()
        self._selector.register(self._front, selectors.EVENT_READ)
        # client address -> (socket, time of last use), least recently used first
        self._upstream = collections.OrderedDict()
        self._queue, self._order = [], itertools.count()
        self._closing, self._failure = False, None
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.close()

    def close(self):
        self._closing = True
        self._thread.join()
        for link, _ in self._upstream.values():
            link.close()
        self._front.close()
        self._selector.close()
        if self._failure:
            raise self._failure

    def refuse(self):
        """From now on requests are refused, as by an emulator that has quit."""
        self._front.connect(self._target)

    def commands(self):
        """Every command line of every request so far."""
        return [line for request in list(self.requests) for line in request.splitlines()]

    def _run(self):
        try:
            while not self._closing:
                wait = self._queue[0][0] - time.monotonic() if self._queue else 1
                for key, _ in self._selector.select(min(wait, 0.02)):
                    self._receive(key.fileobj, key.data)
                self._send_due()
                self._expire()
        except Exception as failure:
            self._failure = failure

    def _receive(self, link, client):
        data, sender = link.recvfrom(65536)
        is_request = link is self._front
        (self.requests if is_request else self.replies).append(data)
        chosen = self.drop_request if is_request else self.drop_reply
        if (chosen and chosen(data)) or self._random.random() < self.drop:
            return
        if rewrite := self.rewrite_request if is_request else self.rewrite_reply:
            data = rewrite(data)
        twice = self._random.random() < self.duplicate
        if twice and self.on_duplicate:
            self.on_duplicate(data)
        for _ in range(2 if twice else 1):
            due = time.monotonic() + self._random.uniform(0, self.delay)
            heapq.heappush(
                self._queue, (due, next(self._order), is_request, client or sender, data))

    def _send_due(self):
        while self._queue and self._queue[0][0] <= time.monotonic():
            _, _, is_request, client, data = heapq.heappop(self._queue)
            if is_request:
                self._socket_for(client).sendto(data, self._target)
            else:
                self._front.sendto(data, client)

    def _socket_for(self, client):
        link, _ = self._upstream.pop(client, (None, None))
        if not link:
            link = _open_socket()
            self._selector.register(link, selectors.EVENT_READ, client)
        self._upstream[client] = link, time.monotonic()
        return link

    def _expire(self):
        while self._upstream:
            client, (link, used) = next(iter(self._upstream.items()))
            if len(self._upstream) <= MAX_UPSTREAM and time.monotonic() - used < IDLE_LIMIT:
                return
            del self._upstream[client]
            self._selector.unregister(link)
            link.close()


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("emulator", type=int, help="the emulator's port")
    parser.add_argument("--port", type=int, default=0, help="to listen on; printed at the start")
    parser.add_argument("--drop", type=float, default=0, help="0 to 1")
    parser.add_argument("--duplicate", type=float, default=0, help="0 to 1")
    parser.add_argument("--delay", type=float, default=0, help="the longest, in seconds")
    parser.add_argument("--seed", type=int, default=0)
    with Relay(**vars(parser.parse_args()), record=False) as relay:
        print(relay.port, flush=True)
        try:
            threading.Event().wait()
        except KeyboardInterrupt:
            pass


if __name__ == "__main__":
    main()
