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
SET = {"Achievements": [NEVER_WON], "Leaderboards": []}
ANSWERS = {
    "login": {"User": "player", "Token": "token", "Score": 0, "SoftcoreScore": 0, "Messages": 0},
    "gameid": {"GameID": 1},
    "patch": {"PatchData": {"ID": 1, "ConsoleID": GAME_BOY, **GAME, **SET}},
    "achievementsets": {
        "GameId": 1, "ConsoleId": GAME_BOY, "ImageIconUrl": "", **GAME,
        "Sets": [{"AchievementSetId": 1, "GameId": 1, "Title": None, "Type": "core",
                  "ImageIconUrl": "", **SET}]},
    "unlocks": {"UserUnlocks": [], "GameID": 1},
    "startsession": {"Unlocks": [], "HardcoreUnlocks": [], "ServerNow": 1},
}
ANSWERS["login2"] = ANSWERS["login"]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        form = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        query = urllib.parse.urlparse(self.path).query
        request = urllib.parse.parse_qs(f"{query}&{form}").get("r", [""])[0]
        body = json.dumps({"Success": True, **ANSWERS.get(request, {})}).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)
        self.server.requests.append(request)

    do_GET = do_POST

    def log_message(self, *arguments):
        pass


class AchievementServer(ThreadingHTTPServer):
    """`settings` log RetroArch in; `requests` lists what it has asked for."""

    def __init__(self):
        super().__init__((LOOPBACK, 0), _Handler)
        self.requests = []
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
