"""The optional parts of the install, and the command that adds one."""

import shlex
import sys
from dataclasses import dataclass
from importlib.util import find_spec

from noticeable.support.errors import InputError


@dataclass(frozen=True)
class Extra:
    name: str
    module: str

    @property
    def install_command(self) -> str:
        """Names the extra's own packages, which works wherever Noticeable was installed from."""
        from importlib.metadata import requires

        parts = (line.partition(";") for line in requires("noticeable") or ())
        packages = [package.strip() for package, _, marker in parts if f"extra == '{self.name}'" in marker]
        return shlex.join([sys.executable, "-m", "pip", "install", *packages])

    @property
    def installed(self) -> bool:
        return find_spec(self.module) is not None

    def require(self, user: str) -> None:
        if not self.installed:
            raise InputError(f"{user} needs the `{self.name}` extra. Install it with: {self.install_command}")


VIDEO = Extra("video", "av")
CVVDP = Extra("cvvdp", "pycvvdp")
CLUSTER = Extra("cluster", "distributed")
S3 = Extra("s3", "s3fs")
