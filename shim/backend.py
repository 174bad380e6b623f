"""The build backend: setuptools, with the shim as its one extension, and clcheck.pth beside the package."""

from pathlib import Path

from setuptools import Extension
from setuptools.build_meta import *  # noqa: F403
from setuptools.command.build_ext import build_ext
from setuptools.command.build_py import build_py
from setuptools.errors import SetupError

from shim.headers import MissingHeadersError
from shim.library import build


class BuildShim(build_ext):
    def build_extension(self, ext: Extension) -> None:
        try:
            build(Path(self.get_ext_fullpath(ext.name)))
        except MissingHeadersError as error:
            raise SetupError(str(error)) from None


class BuildPython(build_py):
    def run(self) -> None:
        super().run()
        # An editable wheel is made of what is put straight in the place of installation.
        root = self.distribution.get_command_obj("install").install_lib if self.editable_mode else self.build_lib
        assert root
        self.copy_file("clcheck/head_start/clcheck.pth", str(Path(root, "clcheck.pth")))
