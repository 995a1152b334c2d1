"""Give an uploaded file to the readers, which take paths."""

import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from clinjudge.core.errors import ClinjudgeError

MAX_UPLOAD_MB = 20


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """Yield a private folder that is gone afterwards. Errors do not name it."""
    with tempfile.TemporaryDirectory(prefix="clinjudge-") as folder:
        try:
            yield Path(folder)
        except ClinjudgeError as error:
            raise ClinjudgeError(re.sub(rf"{re.escape(folder)}[/\\]?", "", str(error))) from None


def put_upload(folder: Path, name: str, content: bytes) -> Path:
    if len(content) > MAX_UPLOAD_MB * 2**20:
        raise ClinjudgeError(f"The file is over {MAX_UPLOAD_MB} MB. Upload a smaller one.")
    path = folder / (file_name(name) or "upload")
    path.write_bytes(content)
    return path


def file_name(text: str) -> str:
    """Make a file name with nothing in it that could lead out of a folder."""
    return re.sub(r"[^\w .()+-]+", "-", text)[-60:].strip(" .-")
