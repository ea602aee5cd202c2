"""A RetroAchievements server on loopback that knows every game, so that hardcore mode starts."""
import json
import threading
import urllib.parse
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from .host import LOOPBACK

GAME_BOY = 4
NEVER_WON = {
    "ID": 1, "Title": "Never", "Description": "Cannot be won", "Flags": 3, "Points": 1,
    "MemAddr": "0xHc800=1_0xHc800=2", "Author": "test", "BadgeName": "00000", "Created": 1,
    "Modified": 1,
}
GAME = {"Title": "Test", "ImageIcon": "/Images/000001.png", "RichPresencePatch": ""}


def _answers(triggers):
    listed = [{**NEVER_WON, "ID": number, "Title": f"Number {number}", "MemAddr": trigger}
              for number, trigger in triggers.items()]
    whole_set = {"Achievements": [NEVER_WON, *listed], "Leaderboards": []}
    login = {"User": "player", "Token": "token", "Score": 0, "SoftcoreScore": 0, "Messages": 0}
    return {
        "login": login,
        "login2": login,
        "gameid": {"GameID": 1},
        "patch": {"PatchData": {"ID": 1, "ConsoleID": GAME_BOY, **GAME, **whole_set}},
        "achievementsets": {
            "GameId": 1, "ConsoleId": GAME_BOY, "ImageIconUrl": "", **GAME,
            "Sets": [{"AchievementSetId": 1, "GameId": 1, "Title": None, "Type": "core",
                      "ImageIconUrl": "", **whole_set}]},
        "unlocks": {"UserUnlocks": [], "GameID": 1},
        "startsession": {"Unlocks": [], "HardcoreUnlocks": [], "ServerNow": 1},
        "awardachievement": {"Score": 1, "SoftcoreScore": 1, "AchievementsRemaining": 1},
    }


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        form = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        query = urllib.parse.urlparse(self.path).query
        asked = dict(urllib.parse.parse_qsl(f"{query}&{form}"))
        request = asked.get("r", "")
        answer = {"Success": True, **self.server.answers.get(request, {})}
        if request == "awardachievement":
            answer["AchievementID"] = int(asked["a"])
            self.server.awarded.add(int(asked["a"]))
        body = json.dumps(answer).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)
        self.server.requests.append(request)

    do_GET = do_POST

    def log_message(self, *arguments):
        pass


class AchievementServer(ThreadingHTTPServer):
    """`settings` log RetroArch in; `requests` lists what it has asked for.

    `triggers` are more achievements, by numbers from 2 up, and `awarded` those it has unlocked.
    """
    request_queue_size = 64

    def __init__(self, triggers=None):
        super().__init__((LOOPBACK, 0), _Handler)
        self.answers = _answers(triggers or {})
        self.requests = []
        self.awarded = set()
        self.settings = {
            "cheevos_enable": True, "cheevos_username": "player", "cheevos_password": "secret",
            "cheevos_custom_host": f"http://{LOOPBACK}:{self.server_port}",
        }
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *exception):
        self.shutdown()
        self.server_close()

    def session_started(self):
        return bool({"startsession", "postactivity"} & set(self.requests))


def fields(mount, name):
    """The `key: value` lines of achievements/NAME."""
    lines = mount.read(f"achievements/{name}").splitlines()
    return dict(line.split(": ", 1) for line in lines if "\t" not in line)


def rows(mount, name):
    """Its conditions, each as a list of columns."""
    lines = mount.read(f"achievements/{name}").splitlines()
    return [line.split("\t") for line in lines if "\t" in line]
