"""Gets a release's sdist from the indexes that pip is set up to use. pip itself would run its setup.py."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from urllib.parse import unquote, urldefrag, urljoin, urlsplit

from packaging.utils import InvalidSdistFilename, canonicalize_name, canonicalize_version, parse_sdist_filename

from xrepro.controller.archives import cached_archive
from xrepro.controller.cache import Cache
from xrepro.controller.downloads import download, redacted
from xrepro.controller.pip_settings import default_index, pip_settings
from xrepro.errors import InfrastructureError
from xrepro.model.project import PypiSource


def fetch_sdist(cache: Cache, source: PypiSource) -> Path:
    return cached_archive(cache, source.sha256, f"{source.name} {source.version}", partial(download_release, source))


def download_release(source: PypiSource, target: Path) -> None:
    """The file that has the source's digest."""
    settings, problems = pip_settings(), []
    certificates, digest = settings.get("cert"), f"sha256={source.sha256.lower()}"
    for page in _pages(source, settings):
        try:
            links = [
                link for link in _links(page, target, certificates) if digest in link or _is_sdist_of(source, link)
            ]
            for link in sorted(links, key=lambda link: digest not in link)[:1]:
                download(urldefrag(link).url, target, source.sha256, certificates)
                return
            problems.append(f"{page} lists no sdist of that version")
        except InfrastructureError as error:
            problems.append(str(error))
    said = redacted("; ".join(problems), "\n".join(settings.values())) or "pip is set to use no index"
    raise InfrastructureError(f"cannot get {source.name} {source.version}: {said}")


def _pages(source: PypiSource, settings: dict[str, str]) -> Iterator[str]:
    if settings.get("no-index", "no").lower() not in ("1", "y", "yes", "t", "true", "on"):
        for index in (settings.get("index-url") or default_index(), *settings.get("extra-index-url", "").split()):
            yield f"{index.rstrip('/')}/{canonicalize_name(source.name)}/"
    for place in settings.get("find-links", "").split():
        yield place if "://" in place else Path(place).expanduser().absolute().as_uri()


def _links(page: str, scratch: Path, certificates: str | None) -> list[str]:
    from lxml import html

    asked = urlsplit(page)
    if asked.scheme == "file" and (folder := Path(unquote(asked.path))).is_dir():
        return [file.as_uri() for file in folder.iterdir()]
    base = download(page, scratch, None, certificates)
    anchors = html.fromstring(scratch.read_bytes().strip() or b"<p>").iter("a")
    links = (urlsplit(urljoin(base, anchor.get("href", ""))) for anchor in anchors)
    # The index's password goes to its own host, and to no other.
    host = asked.scheme, asked.netloc.rpartition("@")[2]
    return [
        (link._replace(netloc=asked.netloc) if link[:2] == host else link).geturl()
        for link in links
        if link.scheme in ("https", "http", asked.scheme)
    ]


def _is_sdist_of(source: PypiSource, link: str) -> bool:
    try:
        name, version = parse_sdist_filename(unquote(urlsplit(link).path).rpartition("/")[2])
    except InvalidSdistFilename:
        return False
    return (name, canonicalize_version(version)) == (
        canonicalize_name(source.name),
        canonicalize_version(source.version),
    )
