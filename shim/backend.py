"""The build backend: setuptools, with the shim as its one extension."""

from pathlib import Path

from setuptools import Extension
from setuptools.build_meta import *  # noqa: F403
from setuptools.command.build_ext import build_ext
from setuptools.errors import SetupError

from shim.headers import MissingHeadersError
from shim.library import build


class BuildShim(build_ext):
    def build_extension(self, ext: Extension) -> None:
        try:
            build(Path(self.get_ext_fullpath(ext.name)))
        except MissingHeadersError as error:
            raise SetupError(str(error)) from None
