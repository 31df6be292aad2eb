"""Fetch the authors' release from Google Drive."""

import time
from pathlib import Path
from typing import Any

from bipol_metric.mab.layout import RELEASE_PREFIXES, RELEASE_URL
from bipol_metric.system.errors import BipolError, require_extra

_ATTEMPTS = 4
_PAUSE_SECONDS = 2.0
_CONNECTION: dict[str, Any] = {"timeout": 20, "use_cookies": False}


def download(out: Path, lang: str = "sv", url: str = RELEASE_URL) -> list[Path]:
    """A file gets its name only when it is whole, and a second call goes on where this stopped."""
    require_extra("data", "Downloading MAB", "gdown")
    import gdown

    out.mkdir(parents=True, exist_ok=True)
    for attempt in range(1, _ATTEMPTS + 1):
        try:
            listed = gdown.download_folder(
                url, output=str(out), skip_download=True, quiet=True, **_CONNECTION
            )
            prefix = RELEASE_PREFIXES[lang]
            # We have not seen the folder. If its names are not those in their code, take it all.
            wanted = [file for file in listed if Path(file.path).name.startswith(prefix)] or listed
            if not wanted:
                raise gdown.DownloadError("the folder lists no files")
            for file in wanted:
                if not Path(file.local_path).is_file():
                    Path(file.local_path).parent.mkdir(parents=True, exist_ok=True)
                    gdown.download(id=file.id, output=file.local_path, resume=True, **_CONNECTION)
            return [Path(file.local_path) for file in wanted]
        except (gdown.DownloadError, OSError) as error:
            cause = " ".join(str(error).split())[:300]
            if attempt < _ATTEMPTS:
                time.sleep(attempt * _PAUSE_SECONDS)
    raise BipolError(
        f"The download failed {_ATTEMPTS} times ({cause}). Run this again to resume. To fetch it "
        f"by hand, open {url} in a browser, save {RELEASE_PREFIXES[lang]}train.csv and its val "
        f"and test files in {out}, and run: bipol dataset prepare {out} --out FOLDER"
    )
