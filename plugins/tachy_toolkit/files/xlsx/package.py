"""A workbook's ZIP archive: which parts are its sheets, and a copy of it with some of them patched."""

import posixpath
import tempfile
import zipfile
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import IO, Any, NamedTuple, NoReturn
from xml.etree import ElementTree
from xml.parsers.expat import ExpatError

from tachy_toolkit.files.limits import MAX_SHARED_STRINGS, MAX_UNPACKED, most_unpacked
from tachy_toolkit.files.records import FileError
from tachy_toolkit.files.streams import BLOCK

# A damaged archive can raise any of these. RuntimeError stands for a password or an unknown compression.
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, LookupError, ValueError, SyntaxError, ExpatError)
_USUAL_STRINGS = "xl/sharedStrings.xml"  # some programs write it without a link to it
_HELD_IN_MEMORY = 1 << 25
_LARGEST_INDEX = 8_000_000  # bytes of a part that lists sheets or other parts


class Sheet(NamedTuple):
    title: str
    part: str
    is_visible: bool


class Patch(NamedTuple):
    """New bytes for a range of a part."""

    start: int
    end: int
    content: bytes


class _Link(NamedTuple):
    kind: str
    part: str


def refuse_declarations(*_: Any) -> NoReturn:
    """A declared entity could unpack to any size."""
    raise ValueError("it declares a document type, which no spreadsheet does")


class _TreeBuilder(ElementTree.TreeBuilder):
    doctype = refuse_declarations


class Package:
    def __init__(self, file: IO[bytes], name: str) -> None:
        self._name = name
        with self.reading():
            self.most_unpacked = min(most_unpacked(file.seek(0, 2)), MAX_UNPACKED)
            self._archive = zipfile.ZipFile(file)
            self.check_size("it unpacks", sum(entry.file_size for entry in self._archive.infolist()))
            workbook = _parts_of_kind(self._links_from(""), "officeDocument")[0]
            links = self._links_from(workbook)
            self.sheets = list(self._sheets_in(workbook, links))
            self.string_parts = _parts_of_kind(links, "sharedStrings")
            if not self.string_parts and _USUAL_STRINGS in self._archive.namelist():
                self.string_parts = [_USUAL_STRINGS]
            for part in self.string_parts:
                self.check_size("its texts unpack", self._archive.getinfo(part).file_size, MAX_SHARED_STRINGS)

    @contextmanager
    def reading(self) -> Iterator[None]:
        try:
            yield
        except (*_DAMAGE, OSError) as error:
            raise FileError(f"{self._name} is not a readable .xlsx workbook ({error})") from error

    def check_size(self, what: str, size: int, limit: int | None = None) -> None:
        limit = limit or self.most_unpacked
        if size > limit:
            raise FileError(f"{self._name}: {what} to over the limit of {limit:,} bytes; save it as CSV")

    def blocks_of(self, part: str | zipfile.ZipInfo, size: int = BLOCK) -> Iterator[bytes]:
        with self.reading(), self._archive.open(part) as content:
            yield from iter(lambda: content.read(size), b"")

    def write(self, patches: Mapping[str, Sequence[Patch]], sink: IO[bytes]) -> None:
        """Each part's patches are in order. An archive is written with seeks, which gzip and `>>` do not allow."""
        with tempfile.SpooledTemporaryFile(_HELD_IN_MEMORY) as draft:
            self._write_archive(patches, draft)
            draft.seek(0)
            sink.writelines(iter(lambda: draft.read(BLOCK), b""))

    def _write_archive(self, patches: Mapping[str, Sequence[Patch]], file: IO[bytes]) -> None:
        with zipfile.ZipFile(file, "w") as archive:
            for entry in self._archive.infolist():
                own_patches = patches.get(entry.filename, ())
                copy = zipfile.ZipInfo(entry.filename, entry.date_time)
                copy.compress_type = zipfile.ZIP_DEFLATED
                copy.file_size = entry.file_size + sum(len(patch.content) for patch in own_patches)  # at the most
                with archive.open(copy, "w") as target:
                    for piece in self._patched(entry, own_patches):
                        target.write(piece)

    def _patched(self, entry: zipfile.ZipInfo, patches: Sequence[Patch]) -> Iterator[bytes]:
        with self.reading(), self._archive.open(entry) as content:
            done = 0
            for patch in [*patches, Patch(entry.file_size, entry.file_size, b"")]:
                for start in range(done, patch.start, BLOCK):
                    yield content.read(min(BLOCK, patch.start - start))
                content.read(patch.end - patch.start)
                yield patch.content
                done = patch.end

    def _xml(self, part: str) -> ElementTree.Element:
        self.check_size(f"{part} unpacks", self._archive.getinfo(part).file_size, _LARGEST_INDEX)
        return ElementTree.fromstring(self._archive.read(part), ElementTree.XMLParser(target=_TreeBuilder()))

    def _links_from(self, part: str) -> dict[str, _Link]:
        folder, name = posixpath.split(part)
        links = {}
        for link in self._xml(posixpath.join(folder, "_rels", f"{name}.rels")).iterfind("{*}Relationship"):
            target = posixpath.normpath(posixpath.join("/", folder, link.attrib["Target"])).lstrip("/")
            links[link.attrib["Id"]] = _Link(posixpath.basename(link.attrib["Type"]), target)
        return links

    def _sheets_in(self, workbook: str, links: dict[str, _Link]) -> Iterator[Sheet]:
        seen = set()
        for sheet in self._xml(workbook).iterfind("{*}sheets/{*}sheet"):
            link_ids = [value for key, value in sheet.attrib.items() if key.endswith("}id")]
            link = links.get(link_ids[0])
            if link and link.kind == "worksheet" and link.part not in seen:
                seen.add(link.part)
                yield Sheet(sheet.attrib["name"], link.part, sheet.get("state", "visible") == "visible")


def _parts_of_kind(links: dict[str, _Link], kind: str) -> list[str]:
    return [link.part for link in links.values() if link.kind == kind]
