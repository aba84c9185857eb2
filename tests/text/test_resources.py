import hashlib
import shutil
import threading
import urllib.request
import zipfile
from http.server import HTTPServer, SimpleHTTPRequestHandler

import nltk.data
import pytest

from relsvm.cli import main
from relsvm.data.examples import Pair
from relsvm.errors import InputError, MissingResourceError
from relsvm.text import Linker, download_resources
from relsvm.text.constituency.downloading import INDEX_URL
from relsvm.text.constituency.resources import (
    PARSER_MODEL,
    WORDNET,
    WORDNET_COUNTS,
    find_resource,
    read_resource,
)

PAIR = Pair("(NP (NN sofa))", "(NP (NN couch))")


@pytest.fixture
def mirror(tmp_path):
    """A mock of NLTK's index."""
    folder = tmp_path / "mirror"
    folder.mkdir(mode=0o700)
    entries = []
    for resource in (WORDNET, WORDNET_COUNTS, PARSER_MODEL):
        subdir, name = resource.split("/")
        archive = folder / f"{name}.zip"
        with zipfile.ZipFile(archive, "w") as package:
            package.writestr(f"{name}/README", name)
        content = archive.read_bytes()
        entries.append(
            f'<package id="{name}" subdir="{subdir}" url="{archive.as_uri()}" '
            f'size="{len(content)}" unzipped_size="{len(name)}" unzip="{int(resource != WORDNET)}" '
            f'checksum="{hashlib.md5(content).hexdigest()}" '
            f'sha256_checksum="{hashlib.sha256(content).hexdigest()}"/>'
        )
    index = folder / "index.xml"
    index.write_text(f"<nltk_data><packages>{''.join(entries)}</packages></nltk_data>")
    return index


def test_download_fills_a_folder_where_all_resources_are_found(mirror, tmp_path):
    for _ in range(2):
        folder = download_resources(tmp_path / "data", index_url=mirror.as_uri())
    assert folder == tmp_path / "data"
    for resource in (WORDNET, WORDNET_COUNTS, PARSER_MODEL):
        content = read_resource(find_resource(resource, folder), "README")
        assert content.decode() == resource.split("/")[1]


@pytest.fixture
def server(mirror, monkeypatch):
    """Serves a plain copy of NLTK's files, and answers as a proxy too. It lists what was asked."""
    asked = []

    class Handler(SimpleHTTPRequestHandler):
        def translate_path(self, path):
            asked.append(path)
            return str(mirror.with_name(path.rpartition("/")[2]))

        def log_message(self, *arguments):
            pass

    original = INDEX_URL.rpartition("/")[0]
    mirror.write_text(mirror.read_text().replace(mirror.parent.as_uri(), original))
    for name in ("http_proxy", "HTTP_PROXY", "no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(urllib.request, "_opener", None)  # which remembers the proxies
    with HTTPServer(("127.0.0.1", 0), Handler) as running:
        threading.Thread(target=running.serve_forever, args=[0.02], daemon=True).start()
        yield f"http://127.0.0.1:{running.server_port}", asked
        running.shutdown()


@pytest.mark.parametrize("proxied", [False, True])
def test_a_mirror_fills_a_groups_folder(server, tmp_path, monkeypatch, proxied):
    address, asked = server
    if proxied:
        monkeypatch.setenv("http_proxy", address)
    shared = tmp_path / "shared"
    shared.mkdir()
    shared.chmod(0o775)
    main(["download", "wordnet", "--to", str(shared), "--index-url", f"{address}/index.xml"])
    assert read_resource(find_resource(WORDNET, shared), "README") == b"wordnet"
    assert f"{address if proxied else ''}/wordnet_ic.zip" in asked
    assert [path.name for path in shared.iterdir()] == ["corpora"]


@pytest.mark.parametrize(
    "fault", ["no index", "bad index", "no package", "altered", "target is a file"]
)
def test_a_failed_download_is_one_line(mirror, tmp_path, fault):
    if fault == "no index":
        mirror.unlink()
    elif fault == "bad index":
        mirror.write_text("<html")
    elif fault == "no package":
        mirror.with_name("wordnet.zip").unlink()
    elif fault == "altered":
        mirror.with_name("wordnet.zip").write_bytes(mirror.with_name("wordnet_ic.zip").read_bytes())
    else:
        (tmp_path / "data").touch()
    with pytest.raises(InputError, match=r"\Acannot download WordNet to .*data: [^\n]+\Z"):
        download_resources(tmp_path / "data", index_url=mirror.as_uri())


def test_a_missing_resource_names_the_command(tmp_path, monkeypatch):
    with pytest.raises(MissingResourceError, match=r"WordNet .* `relsvm download --to "):
        Linker(resources=tmp_path).transform([PAIR])
    monkeypatch.setattr(nltk.data, "path", [])
    monkeypatch.setenv("NLTK_DATA", str(tmp_path))
    with pytest.raises(MissingResourceError, match=r"Charniak's parser .* `relsvm download"):
        Linker("stem").transform([("It rains.", "It pours.")])


def test_nltk_data_is_read_at_each_search(tmp_path, monkeypatch):
    (tmp_path / WORDNET).mkdir(parents=True)
    monkeypatch.setenv("NLTK_DATA", str(tmp_path))
    assert find_resource(WORDNET, None) == tmp_path / WORDNET


def test_a_damaged_wordnet_is_reported(tmp_path):
    for resource in (WORDNET, WORDNET_COUNTS):
        (tmp_path / resource).mkdir(parents=True)
    with pytest.raises(MissingResourceError, match=r"wordnet is damaged .*data\.noun"):
        Linker(resources=tmp_path).transform([PAIR])


def test_a_zipped_wordnet_in_a_folder_of_ones_own(wordnet_files, tmp_path):
    database, counts = wordnet_files
    (tmp_path / WORDNET_COUNTS).mkdir(parents=True)
    table = read_resource(counts, "ic-semcor.dat")
    (tmp_path / WORDNET_COUNTS / "ic-semcor.dat").write_bytes(table)
    if database.is_dir():
        with zipfile.ZipFile(tmp_path / f"{WORDNET}.zip", "w") as archive:
            for file in database.iterdir():
                archive.write(file, f"wordnet/{file.name}")
    else:
        shutil.copy(database, tmp_path / "corpora")
    assert Linker(resources=tmp_path).transform([PAIR])[0].features["lexical"] == 1
