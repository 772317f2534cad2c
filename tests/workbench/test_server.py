"""What the workbench's own server refuses, and how it treats files. Every request goes to that server."""

import http.client
import json
import os
import signal
import socket
import subprocess
import sys
import time
from urllib.parse import urlsplit

import psutil
import pytest

from tests.workbench.running import workbench

GAME = 'variant "Ours" of craps\n'


def send(address, path="", fields=None, whole=None, **headers):
    parts = urlsplit(address)
    connection = http.client.HTTPConnection(parts.hostname, parts.port, timeout=60)
    body = fields if fields is None or isinstance(fields, bytes) else json.dumps(fields)
    headers = {"Content-Type": "application/json"} | {k.replace("_", "-"): v for k, v in headers.items()}
    connection.request("GET" if body is None else "POST", whole or parts.path + path, body, headers)
    answer = connection.getresponse()
    return answer.status, answer.read(), answer.headers


def ask(server, request, /, **fields):
    return json.loads(send(getattr(server, "address", server), f"api/{request}", fields)[1])


def refusal(server, request, /, **fields):
    return ask(server, request, **fields)["errors"][0]["code"]


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def news_of(server, job):
    news = []
    while not (news and "done" in news[-1]):
        news += ask(server, "news", job=job, known=len(news))["news"]
    return news


def test_it_listens_on_this_computer_only_and_needs_its_token(server):
    assert server.socket.getsockname()[0] == "127.0.0.1" and send(server.address)[0] == 200
    for path in ("/", "/workbench.js", "/api/home", f"/{server.token[:-1]}/", f"/{server.token}", "/%C3%A9/"):
        for fields in (None, {}):
            status, body, _ = send(server.address, fields=fields, whole=path)
            assert status == 403 and server.token.encode() not in body


def test_other_hosts_and_origins_are_refused(server, folder):
    port, fields = server.server_port, {"game": "pig", "title": "A"}
    for headers in (
        {"Host": f"example.test:{port}"},
        {"Host": "127.0.0.1"},
        {"Origin": "http://example.test"},
        {"Origin": f"http://127.0.0.1:{port + 1}"},
        {"Origin": "null"},
        {"Origin": "http://example.test", "Sec_Fetch_Mode": "no-cors"},
    ):
        assert (
            send(server.address, **headers)[0]
            == send(server.address, "api/create", fields, **headers)[0]
            == 403
        )
    assert send(server.address, "api/create", fields, Origin="null", Sec_Fetch_Mode="no-cors")[0] == 403
    assert send(server.address, "api/create", fields, Content_Type="text/plain")[0] == 415
    assert not os.listdir(folder)
    assert send(server.address, "api/create", fields, Origin=f"http://127.0.0.1:{port}")[0] == 200


def test_a_bad_request_gets_a_message(server):
    for body in (b"{", b"[]", b'{"name": 7}', b'{"name": "a.rules", "more": 1}', b"{}", b"[" * 100_000):
        status, answer, _ = send(server.address, "api/read", body)
        assert status == 400 and json.loads(answer)["errors"][0]["code"] == "usage"
    for path in ("api/_folder", "api/__init__", "api/nothing", "read"):
        assert send(server.address, path, {})[0] == 404
    assert send(server.address, "../../pyproject.toml")[0] == send(server.address, "made/x/y")[0] == 404


def test_nothing_outside_the_folder_is_read_or_written(server, folder, tmp_path):
    (outside := tmp_path / "secret.rules").write_text('game "Secret"\nfinish when true\n')
    (folder / "linked.rules").symlink_to(outside)
    (folder / "up").symlink_to(tmp_path)
    for name in ("../secret.rules", str(outside), "linked.rules", "up/secret.rules", "up/new.rules"):
        assert refusal(server, "read", name=name) == "outside-folder"
        assert refusal(server, "save", name=name, text="x", stamp="") == "outside-folder"
    assert refusal(server, "save", name="notes.txt", text="x", stamp="") == "usage"
    found = ask(server, "analyse", name="a.rules", text='variant "A" of linked\n')
    assert not found["loads"] and "is outside" in found["problems"][0]["message"]
    look = {"slot": "b", "turn": 1, "name": "a.rules", "text": GAME, "colour": "", "lang": "", "paper": "a4"}
    assert refusal(server, "start_book", **look, logo="../logo.png", final=False) == "outside-folder"
    assert ask(server, "create", game="pig", title="../../Away")["name"] == "away.rules"
    assert ask(server, "add_logo", name="../logo.png", data="")["name"] == "logo.png"
    assert ask(server, "home")["files"] == ["away.rules"]
    assert sorted(os.listdir(tmp_path)) == ["club", "secret.rules"] and "Secret" in outside.read_text()


def test_a_new_file_takes_no_name_that_is_in_use(server, folder):
    names = [
        ask(server, "create", game="bunko", title=title)["name"] for title in ("Bunko", "Bunko", '4 "é"')
    ]
    assert names == ["bunko_2.rules", "bunko_3.rules", "our_4_é.rules"]
    assert (folder / names[2]).read_text(encoding="utf-8") == "variant \"4 'é'\" of bunko\n"


def test_a_file_that_changed_meanwhile_is_not_overwritten(server, folder):
    (path := folder / "a.rules").write_text(GAME)
    stamp = ask(server, "read", name="a.rules")["stamp"]
    path.write_text(theirs := GAME + "# theirs\n")
    refused = ask(server, "save", name="a.rules", text="mine", stamp=stamp)
    assert not refused["saved"] and path.read_text() == theirs
    assert ask(server, "save", name="a.rules", text="mine", stamp=refused["stamp"])["saved"]
    assert path.read_text() == "mine" and os.listdir(folder) == ["a.rules"]


def test_a_save_that_fails_leaves_the_file_whole(server, folder, monkeypatch):
    (path := folder / "a.rules").write_text(GAME)
    stamp = ask(server, "read", name="a.rules")["stamp"]

    def full(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "replace", full)
    assert refusal(server, "save", name="a.rules", text="mine", stamp=stamp) == "unwritable-file"
    assert path.read_text() == GAME and os.listdir(folder) == ["a.rules"]


@pytest.mark.parametrize(
    ("encoding", "added", "after"),
    [("utf-16", "é", "utf-16"), ("cp1252", "é", "cp1252"), ("cp1252", "田", "utf-8")],
)
def test_a_file_keeps_its_encoding_and_line_ends(server, folder, encoding, added, after):
    (path := folder / "a.rules").write_bytes('variant "Café" of craps\r\n'.encode(encoding))
    found = ask(server, "read", name="a.rules")
    ask(server, "save", name="a.rules", text=f"{found['text']}> {added}\n", stamp=found["stamp"])
    assert path.read_bytes() == f'variant "Café" of craps\r\n> {added}\r\n'.encode(after)


def test_a_new_run_stops_the_old_and_a_late_request_stops_nothing(server):
    def start(turn, text):
        return ask(server, "start_check", slot="s", turn=turn, name="a.rules", text=text)["job"]

    old = server.jobs.named(start(1, 'variant "A" of pachisi\n'))
    new = start(3, GAME)
    assert start(2, GAME) is None
    old.wait()
    assert old.news(0)[-1] == {"done": True, "stopped": True} and server.jobs.named(old.name) is None
    words = {
        each["finding"]["name"]: each["finding"]["word"] for each in news_of(server, new) if "finding" in each
    }
    assert words["never_stuck"] == "Proved"


def test_a_flawed_game_gets_a_draft_in_a_sandbox(server):
    text = 'game "<img src=x>"\nstate n: 0..1\nrule up:\n    n += 1\nfinish when false\n'
    look = {"logo": "", "colour": "teal", "lang": "es", "paper": "letter", "final": True}
    job = ask(server, "start_book", slot="b", turn=1, name="a.rules", text=text, **look)["job"]
    made = news_of(server, job)[0]
    assert made["isDraft"] and {"rulebook.pdf", "rulebook.html", "site.zip"} <= dict(made["downloads"]).keys()
    _, page, headers = send(server.address, f"made/{job}/site/index.html")
    assert b'lang="es"' in page and b"<img src=x>" not in page
    assert headers["Content-Security-Policy"].startswith("sandbox ")


def test_a_port_in_use_and_a_wrong_place_get_messages(cli, folder):
    with socket.create_server(("127.0.0.1", 0)) as ours:
        code, _, err = cli("ui", folder, "--no-browser", "--port", port := ours.getsockname()[1])
    assert code == 2 and f"cannot serve on port {port}" in err and "--port" in err
    code, _, err = cli("ui", folder / "nothing.rules", "--no-browser")
    assert code == 2 and "is not there" in err


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM])
def test_stopping_it_leaves_no_process_and_no_temporary_file(folder, tmp_path, sent):
    (scratch := tmp_path / "scratch").mkdir()
    env = os.environ | {"TMPDIR": str(scratch), "RULESPEC_CACHE": str(tmp_path / "cache")}
    with workbench(folder, env=env) as (process, address):
        ask(address, "start_check", slot="s", turn=1, name="a.rules", text='variant "A" of pachisi\n')
        while len(workers := psutil.Process(process.pid).children(recursive=True)) < 2:
            time.sleep(0.05)
        process.send_signal(sent)
        assert process.wait(30) == 130 and "Traceback" not in process.stderr.read()
    patience = time.monotonic() + 10
    while any(map(is_alive, workers)) and time.monotonic() < patience:
        time.sleep(0.05)
    assert not any(map(is_alive, workers)) and not os.listdir(scratch)


def test_no_other_command_loads_it():
    code = "import sys; from rulespec.cli.main import main; main(['check', 'craps']); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "rulespec.checking.run" in loaded
    assert not [name for name in loaded if name.startswith(("rulespec.workbench", "rulespec.javascript"))]
