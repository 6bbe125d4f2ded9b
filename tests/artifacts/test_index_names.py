"""What a lock calls the index that a wheel came from."""

import pytest

from provisioner.artifacts.remote.indexes import index_files
from provisioner.artifacts.sources import Sources
from provisioner.redaction import mask_url_path


@pytest.mark.parametrize(("path", "name"), [("whl/cu118", "cu118"), ("plantedtokenword/simple", "extra")])
def test_an_index_is_not_named_by_what_could_be_a_token(mirror, path, name):
    (folder := mirror.folder / path / "app").mkdir(parents=True)
    (folder / "index.html").write_text('<a href="app-1.0-py3-none-any.whl">app</a>')
    mask_url_path(address := f"{mirror.url}/{path}")
    (candidate,) = index_files(Sources(extra_index_urls=(address,)), f"{mirror.url}/absent", "app")
    assert candidate.index == name


@pytest.mark.filterwarnings("error")
def test_a_page_gives_each_file_with_its_hash_and_url(mirror):
    (folder := mirror.folder / "whl/torch").mkdir(parents=True)
    (folder / "index.html").write_text(
        '<meta name="pypi:repository-version" content="1.4"><!-- <a href="withdrawn.whl"> -->'
        f'<A data-requires-python="&gt;=3.9" HREF=/files/torch-2.1%2Bcu118.whl?a=1&amp;b=2#sha256={"AB" * 32}>x</A>'
    )
    (candidate,) = index_files(Sources(), f"{mirror.url}/whl", "torch")
    assert (candidate.file, candidate.sha256) == ("torch-2.1+cu118.whl", "ab" * 32)
    assert candidate.url == f"{mirror.url}/files/torch-2.1%2Bcu118.whl?a=1&b=2"


def test_a_link_within_the_page_does_not_hide_its_files(mirror):
    (mirror.folder / "app").mkdir()
    links = """<a href="#top">Top</a> <a href='app-1.0.tar.gz#notes'>a</a> <a href="app-2.0.tar.gz#sha256=ab">b</a>"""
    (mirror.folder / "app/index.html").write_text(links)
    assert {(each.file, each.sha256) for each in index_files(Sources(), mirror.url, "app")} >= {
        ("app-1.0.tar.gz", ""),
        ("app-2.0.tar.gz", "ab"),
    }
