"""The least time in which RetroArch hands out memory."""
import contextlib
import socket

import rig

PIECE = 16384
PIECES_A_SOCKET = 4  # for its buffer's sake


def raw_batch(emulator: rig.RetroArch, *areas: tuple[int, int]) -> None:
    """Asks for every (start, size) at once, and decodes nothing."""
    commands = [f"READ_CORE_MEMORY {piece:x} {PIECE}"
                for start, size in areas for piece in range(start, start + size, PIECE)]
    groups = [commands[at:at + PIECES_A_SOCKET] for at in range(0, len(commands), PIECES_A_SOCKET)]
    with contextlib.ExitStack() as stack:
        links = [stack.enter_context(socket.socket(type=socket.SOCK_DGRAM)) for _ in groups]
        for link, group in zip(links, groups):
            link.settimeout(5)
            link.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 208 * 1024)
            link.connect(("127.0.0.1", emulator.port))
            link.send("\n".join(group).encode())
        for link, group in zip(links, groups):
            for _ in group:
                assert len(link.recv(65536)) > 3 * PIECE
