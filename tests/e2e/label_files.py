"""What the tests of label files share."""
import os

from rig import SOURCE

CORPUS = SOURCE / "tests/fuzz/corpus"
INPUTS = SOURCE / "tests/samples/label-files"
SAVINGS = {
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "mark": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "UTF-16BE": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "unmarked UTF-16": lambda text: text.encode("utf-16-le"),
    "Latin-1": lambda text: text.encode("latin-1"),
    "blanks": lambda text: ("\n" + text.replace("\n", " \t \n\n")).encode(),
    "no last line feed": lambda text: text.rstrip("\n").encode(),
}


def definitions(m):
    return {name: os.readlink(m / "vars" / name).removeprefix("../at/")
            for name in os.listdir(m / "vars")}


def take(m, text):
    """What a file alone defines."""
    m.write("labels/file", text)
    return definitions(m)


def writer(emulator):
    """Nestopia has no memory map."""
    return emulator.write_ram if emulator.core == "nestopia" else emulator.write
