"""Adds what pyproject.toml cannot express: the start-up hook, and data from outside `src`."""

import runpy
import shutil
from pathlib import Path

from setuptools import setup
from setuptools.command.build_py import build_py

HOOK = Path("src/bipol_evaluate_hook.pth")
BUNDLED = runpy.run_path("src/bipol_metric/system/bundled.py")["PATTERNS"]


class BuildWithData(build_py):  # type: ignore[misc]
    def run(self) -> None:
        super().run()
        if self.editable_mode:
            # An editable wheel is packed from here, and its code reads the checkout's data.
            shutil.copy(HOOK, self.get_finalized_command("install").install_lib)
            return
        shutil.copy(HOOK, self.build_lib)
        bundle = Path(self.build_lib, "bipol_metric", "_bundled")
        shutil.rmtree(bundle, ignore_errors=True)  # a word list from an older build would count
        for pattern in BUNDLED:
            for source in Path().glob(pattern):
                (bundle / source).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(source, bundle / source)


setup(cmdclass={"build_py": BuildWithData})
