"""Finding the inputs in a folder or a zip, and unpacking them within limits."""

import gzip
import re
import zipfile
import zlib
from collections.abc import Collection
from io import BufferedIOBase
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import IO

from recsys_sql.errors import RecsysError

File = Path | zipfile.Path

MAX_UNPACKED_BYTES = 50 * 10**9
MAX_PACKING_RATIO = 200  # real ratings pack 3 to 10 times
ALWAYS_UNPACKED_BYTES = 100 * 10**6

PARQUET = (".parquet", ".pq", ".parquet.gzip")  # the last is compressed inside, not gzipped
_OTHER_FORMATS = "xlsx xlsm xls ods json jsonl ndjson xml dta sav sas7bdat rds rdata feather arrow orc avro pkl sqlite"
_OTHER_PACKINGS = "bz2 xz zst 7z rar tar tgz"
USUAL_FILES = {
    "ratings": r"ratings?|rating_scores|u\.data|interactions|transactions|purchases|orders|events|plays"
    r"|clicks|reviews|baskets",
    "items": r"movies?|u\.item|items?|products?|books?|films?|catalog|catalogue",
    "tags": r"tags?",
}
_DATA_FILE = re.compile(r"(?!readme|licen[cs]e)(?:(.+)\.(?:csv|tsv|dat|txt|parquet)|(u\.data|u\.item))(?:\.gz)?")


def find(source: Path, given: Collection[str]) -> dict[str, File]:
    """The file of each kind that `source` holds, apart from the kinds already given."""
    if not source.exists():
        raise RecsysError(f"{source} does not exist.")
    if not source.is_dir() and source.suffix.lower() != ".zip":
        return {"ratings": source}
    stems = _data_files(source if source.is_dir() else _open_zip(source))
    found = {kind: _named(kind, stems) for kind in USUAL_FILES if kind not in given}
    unknown = [name for name, file in stems if not any(file in files for files in found.values())]
    if found.get("ratings") == [] and unknown and len(stems) == 1:
        found["ratings"] = [stems[0][1]]
    if found.get("ratings") == [] and len(stems) > 1 and set(unknown) - {"links"} and not given:
        names = ", ".join(file.name for _, file in stems)
        raise RecsysError(f"{source} holds {names}. Say which has the ratings with --ratings FILE.")
    for kind, files in found.items():
        if len(files) > 1:
            names = " and ".join(file.name for file in files)
            raise RecsysError(f"{source} holds {names}. Say which has the {kind} with --{kind} FILE.")
    if not stems:
        raise RecsysError(f"{source} holds no .csv, .tsv, .txt, .dat or .parquet file.")
    return {kind: files[0] for kind, files in found.items() if files}


def _open_zip(path: Path) -> zipfile.Path:
    try:
        return zipfile.Path(path)
    except zipfile.BadZipFile as error:
        raise RecsysError(f"{path} is not a zip file, or is cut short. Get it again.") from error


def _data_files(folder: File) -> list[tuple[str, File]]:
    """The folder's data files by name less extension, looking inside a lone wrapping folder."""
    entries: list[File] = [entry for entry in folder.iterdir() if not entry.name.startswith((".", "__"))]
    entries.sort(key=lambda entry: entry.name)
    matches = [(_DATA_FILE.fullmatch(entry.name.lower()), entry) for entry in entries if entry.is_file()]
    stems = [(match[1] or match[2], file) for match, file in matches if match]
    folders = [entry for entry in entries if entry.is_dir()]
    return _data_files(folders[0]) if not stems and len(folders) == 1 else stems


def _named(kind: str, stems: list[tuple[str, File]]) -> list[File]:
    """Files with a usual name, or failing that one that ends so (shop_orders, but not genome-tags)."""
    exact = [file for stem, file in stems if re.fullmatch(USUAL_FILES[kind], stem)]
    if exact or kind == "tags":
        return exact
    return [file for stem, file in stems if re.fullmatch(rf".*[-_ ](?:{USUAL_FILES[kind]})", stem)]


def refuse_other_formats(name: str) -> None:
    """These would otherwise pass for garbled text."""
    ending = Path(name.lower().removesuffix(".gz")).suffix[1:]
    if ending in _OTHER_FORMATS.split():
        raise RecsysError(f"{name} is in a format that is not read. Save it as CSV or Parquet.")
    if ending in _OTHER_PACKINGS.split():
        raise RecsysError(f"{name} is packed in a way that is not read. Unpack it, or pack it as .gz or .zip.")
    if ending == "duckdb":
        raise RecsysError(f"{name} is a database, not a file of data. Name it with --db.")


def beside(file: File, name: str) -> File:
    """The named file in the same folder."""
    if isinstance(file, Path):
        return file.with_name(name)
    return zipfile.Path(file.root, file.at.removesuffix(file.name) + name)


def unpack(file: File, scratch: Path) -> Path:
    """The file as plain bytes on disk. Copies get names of our own, so no archive chooses where we write."""
    try:
        if isinstance(file, zipfile.Path):
            entry = file.root.getinfo(file.at)
            _check_size(file.name, entry.file_size, entry.compress_size)
            with file.root.open(entry) as stream:
                path = _copy(stream, file.name, entry.compress_size, scratch)
        elif file.is_fifo():  # which can be read only once
            with file.open("rb") as stream:
                path = _copy(stream, file.name, MAX_UNPACKED_BYTES, scratch)
        else:
            path = file
        if not file.name.lower().endswith(".gz"):
            return path
        with gzip.open(path) as unzipped:
            return _copy(unzipped, file.name, path.stat().st_size, scratch)
    except (zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, EOFError, RuntimeError) as error:
        raise RecsysError(f"{file.name} cannot be unpacked: {error}.") from error


def _copy(stream: IO[bytes] | BufferedIOBase, name: str, packed: int, scratch: Path) -> Path:
    with NamedTemporaryFile(dir=scratch, delete=False) as copy:
        while block := stream.read(1 << 20):
            _check_size(name, copy.tell() + len(block), packed)
            copy.write(block)
    return Path(copy.name)


def _check_size(name: str, unpacked: int, packed: int) -> None:
    limit = min(MAX_UNPACKED_BYTES, max(ALWAYS_UNPACKED_BYTES, MAX_PACKING_RATIO * packed))
    if unpacked > limit:
        raise RecsysError(
            f"{name} unpacks to more than {limit:,} bytes, the limit for an archive of its size. "
            "If you trust it, unpack it yourself."
        )
