import csv
import http.client
import io
import json
import re
import shlex
import socket
import zipfile
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from fdrd import Collection
from fdrd.datasets.demo import draw, draw_people
from tests.archive import MODEL, face_in, page_of, save, serving, until
from tests.pictures import paged
from tests.project import Project
from tools.closure import ROOT


def test_it_listens_on_loopback_and_refuses_other_sites(server):
    listening = [
        x.laddr.ip for x in psutil.Process(server.process.pid).net_connections() if x.status == "LISTEN"
    ]
    assert listening == ["127.0.0.1"]
    verdict = {"verdict": "not-a-face", "faces": [13]}
    for headers in (
        {"Host": f"other.example:{server.port}"},
        {"Host": "localhost.other.example"},
        {"Host": "["},
        {"Origin": "http://other.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
    ):
        assert server.ask("POST", "api/verdicts", json=verdict, headers=headers).status_code == 403
        assert server.ask("GET", "api/faces/1/thumbnail", headers=headers).status_code == 403
    assert server.api("faces/13")["face"]["verdict"] == "open"
    own = {"Host": f"localhost:{server.port}", "Origin": f"http://localhost:{server.port}"}
    assert server.ask("POST", "api/verdicts", json=verdict, headers=own).ok
    assert server.ask("GET", "static/%2e%2e/app.py").status_code == 404
    assert "frame-ancestors 'none'" in server.ask("GET", "").headers["content-security-policy"]


def test_any_other_address_needs_the_token(collection, root):
    with serving(root, "--host", "0.0.0.0") as server:
        token = server.printed.partition("?token=")[2]
        for path in ("", "api/people", "static/style.css", "openapi.json", "?token=wrong", "?token=%C3%A9"):
            assert server.ask("GET", path).status_code == 401
        bearer = {"Authorization": f"Bearer {token}"}
        assert server.ask("GET", "api/people", headers=bearer).ok
        assert server.ask("GET", "api/people", headers=bearer | {"Host": "other.example"}).status_code == 403
        assert server.ask("GET", f"?token={token}").url == server.address
        assert server.api("people")["total"] == 4  # by the cookie


def test_a_large_upload_is_refused_before_it_is_sent(server):
    for length, status in (({"Content-Length": 200_000_001}, 413), ({"Transfer-Encoding": "chunked"}, 411)):
        connection = http.client.HTTPConnection("127.0.0.1", server.port, timeout=20)
        connection.putrequest("POST", "/api/files")
        for header in ({"Content-Type": "multipart/form-data; boundary=x"} | length).items():
            connection.putheader(*header)
        connection.endheaders()
        assert connection.getresponse().status == status
        connection.close()


def test_uploads_stay_in_the_folder_and_replace_nothing(server, root, tmp_path):
    first, second = (save(tmp_path / f"{x}.png", page_of((500, x))).read_bytes() for x in (8, 9))
    portrait = save(tmp_path / "p.png", draw(700, "photo", 0)).read_bytes()
    kept = [
        server.api("files", "POST", files={"file": (title, content)}, data=fields)["file"]
        for title, content, fields in (
            ("../../a.png", first, {}),
            ("a.png", first, {}),
            ("C:\\scans\\a.png", second, {}),
            (".p.png", portrait, {"portrait_of": "../AC/DC"}),
        )
    ]
    expected = "uploads/a.png", "uploads/a.png", "uploads/a (2).png", "portraits/_AC_DC/p.png"
    assert kept == [str(root / path) for path in expected]
    server.settle()
    assert server.api("status")["counts"]["open"] == 19
    assert [(x["name"], x["portraits"]) for x in server.api("people?q=dc")["items"]] == [("../AC/DC", 1)]


def test_the_api_answers_as_the_commands_do(server, collection, root):
    cartoon, portrait, here = root / "scans/500-0.png", root / "portraits/Bob/0.png", Project(root)

    def command(*words):
        return json.loads(here.run("fdrd", *words, "--json", "--demo").stdout)

    upload = {"file": (str(cartoon), cartoon.read_bytes())}
    identified = server.api("identify", "POST", files=upload)["faces"]
    assert identified == command("identify", cartoon, "--gallery", "fdrd.gallery")["faces"]
    verified = server.api("verify", "POST", files={"a": cartoon.read_bytes(), "b": portrait.read_bytes()})
    assert verified == command("verify", cartoon, portrait, "--model", MODEL)
    (embedded,) = server.api("embed", "POST", files=upload)["faces"]
    assert embedded["features"] == collection.recognizer().embed(cartoon).results[0].features.tolist()
    assert server.api("faces") == command("collection", "faces", "--gallery", "fdrd.gallery")

    table = server.ask("GET", "api/export/faces.csv").content.decode("utf-8-sig")
    assert len(list(csv.DictReader(io.StringIO(table)))) == 29
    for name, suffix in (("sidecars", ".xmp"), ("dataset", ".jpg")):
        archive = zipfile.ZipFile(io.BytesIO(server.ask("GET", f"api/export/{name}.zip").content))
        assert sum(file.endswith(suffix) for file in archive.namelist()) == 12


def test_an_upload_is_read_on_every_page_or_in_a_given_box(server):
    blank = page_of((500, 9)) * 0 + 240
    volume = paged("TIFF", page_of((500, 9)), blank, page_of((501, 9), (502, 9)))
    whole = server.api("identify", "POST", files={"file": volume})
    assert [[x["page"] for x in whole[key]] for key in ("faces", "failures")] == [[1, 3, 3], [2]]
    one = server.api("embed", "POST", files={"file": volume}, data={"page": 3, "box": "128,0,256,128"})
    assert [(x["page"], x["box"]) for x in one["faces"]] == [(3, [128, 0, 256, 128])]
    both = {"a": volume, "b": volume}
    assert "say which one" in server.ask("POST", "api/verify", files=both).json()["detail"]
    assert server.api("verify", "POST", files=both, data={"page_a": 1, "page_b": 1})["same"]


def test_faulty_requests_get_a_message(server):
    for method, path, options, status, message in (
        ("POST", "search", {"files": {"file": b"text"}}, 400, "not a JPEG"),
        (
            "POST",
            "files",
            {"files": {"file": b"x"}, "data": {"portrait_path": "photos/1.jpg"}},
            400,
            "folder",
        ),
        ("POST", "verdicts", {"json": {"verdict": "confirm", "faces": [2**70]}}, 422, "less than"),
        ("POST", "verdicts", {"json": {"verdict": "confirm", "faces": [13], "name": " "}}, 400, "blank"),
        ("POST", "pages/13/faces", {"json": {"left": "nan", "top": 0, "right": 9, "bottom": 9}}, 400, "box"),
        ("POST", "people/1/erase", {"json": {"name": "Bob"}}, 400, "nobody was erased"),
        ("PUT", "model", {"json": {"model": str(MODEL)}}, 422, "fast"),
        ("GET", "people/99", {}, 404, "no person 99"),
        ("GET", "pages/99/picture", {}, 404, "no page 99"),
    ):
        answer = server.ask(method, f"api/{path}", **options)
        assert (answer.status_code, message in answer.json()["detail"]) == (status, True), answer.text


def test_acknowledged_verdicts_survive_a_kill_and_no_worker_outlives_it(collection, root):
    draw_people(root / "more", "caricature", range(100), 3)
    acknowledged = {}
    with serving(root) as server:
        (worker,) = until(psutil.Process(server.process.pid).children)

        def review():
            for number in range(10_000):
                verdict = {"verdict": "confirm", "faces": [13 + number % 17], "name": f"Name {number}"}
                acknowledged[number] = server.api("verdicts", "POST", json=verdict)

        with ThreadPoolExecutor() as pool:
            reviewing = pool.submit(review)
            until(lambda: len(acknowledged) > 25 or reviewing.done())
            server.process.kill()
        assert isinstance(reviewing.exception(), OSError)
        until(lambda: not worker.is_running() or worker.status() == psutil.STATUS_ZOMBIE, seconds=20)
    names = {face.name for face in Collection(root / "fdrd.gallery", demo=True).faces.all()}
    assert {f"Name {number}" for number in list(acknowledged)[-16:]} <= names  # one more may have been saved


def test_the_server_and_the_commands_use_one_gallery_at_once(server, collection, root, tmp_path):
    draw_people(tmp_path / "more", "photo", range(700, 720), 3)
    enrolling = Project(root).start(
        "fdrd", "enroll", tmp_path / "more", "--gallery", "fdrd.gallery", "--demo"
    )
    while enrolling.poll() is None:
        server.api("verdicts", "POST", json={"verdict": "confirm", "faces": [13], "name": "Bob"})
        server.api("undo", "POST", json={})
    assert "added 60" in enrolling.communicate()[0]
    stranger = face_in(collection, "700-0").id
    until(lambda: server.api(f"faces/{stranger}")["face"]["suggested_name"] == "demo_00700")
    Project(root).run("fdrd", "remove", "demo_00700", "--gallery", "fdrd.gallery")
    assert "demo_00700" not in json.dumps(server.api(f"faces/{stranger}"))


def test_a_server_that_cannot_start_says_why(collection, root):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert "--port" in Project(root).refuses("fdrd", "serve", ".", "--demo", "--port", port)
    assert "absent does not exist" in Project(root).refuses("fdrd", "serve", "absent")


@pytest.mark.parametrize("language", ["sh", "python"])
def test_the_manuals_examples_run(collection, root, language):
    here, manual = Project(root.parent), (ROOT / "docs/collection.md").read_text()
    (root / "fdrd.gallery").unlink()
    root.rename(root := root.with_name("cartoons"))
    save(root.parent / "sketch.png", page_of((500, 9)))
    Collection(root / "fdrd.gallery", root, model=MODEL, demo=True).update()
    (example,) = re.findall(rf"^```{language}\n((?:export|from) .*?)```", manual, re.MULTILINE | re.DOTALL)
    if language == "python":
        assert (
            "Ada Lovelace"
            in here.run("python", "-c", example.replace('"cartoons")', '"cartoons", demo=True)')).stdout
        )
        return
    for words in (shlex.split(line, comments=True) for line in example.splitlines()[1:]):
        needs_no_model = words[2] in ("pages", "skipped", "rename", "link")
        words = [str(MODEL) if word == "fast" else word for word in words] + ["--demo"] * (not needs_no_model)
        here.run(*words, env={"FDRD_GALLERY": "cartoons/fdrd.gallery"})
    assert "Ada King,Q7259" in (root.parent / "faces.csv").read_text()
