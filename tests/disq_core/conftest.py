import io
import zipfile

import pytest

from disq_core.corpus.corpus import ReadOptions
from disq_core.corpus.importing import read_corpus
from disq_core.files.source import SourceFile


def _file(name, data, encoding):
    return SourceFile(name, data if isinstance(data, bytes) else data.encode(), encoding)


@pytest.fixture(scope="session")
def read():
    """Reads one file's text or bytes, or several files by name; so too for the companions."""

    def read(files, encoding=None, **options):
        for kind in {"articles", "raw", "srl"} & options.keys():
            options[kind] = tuple(_file(*named, encoding) for named in options[kind].items())
        named = files if isinstance(files, dict) else {"data": files}
        return read_corpus(
            [_file(*item, encoding) for item in named.items()], ReadOptions(**options)
        )

    return read


@pytest.fixture(scope="session")
def zipped():
    def zipped(members):
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, data in members.items():
                archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
        return buffer.getvalue()

    return zipped
