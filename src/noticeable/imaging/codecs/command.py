"""Any encoder as a codec: a command that encodes, and one that decodes."""

import shlex
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Literal, Self

import numpy as np
from pydantic import Field, model_validator

from noticeable.imaging.codecs.base import Codec
from noticeable.imaging.formats import png, pnm
from noticeable.imaging.image import SRGB, Image
from noticeable.imaging.read import decode_image
from noticeable.imaging.write import DEPTHS, icc_profile
from noticeable.support.errors import InputError
from noticeable.support.programs import run_program
from noticeable.support.strict import StrictModel

_INPUT, _OUTPUT, _QUALITY = "{input}", "{output}", "{quality}"


class Commands(StrictModel):
    encode: list[str] = Field(
        description="The program and its arguments, with {input}, {output} and {quality}."
    )
    decode: list[str] = Field(description="The program and its arguments, with {input} and {output}.")
    qualities: tuple[int, int] = Field(default=(1, 100), description="The worst setting and the best.")
    pixels: Literal["png", "ppm"] = Field(
        default="png", description="The format that the encoder reads and the decoder writes."
    )
    extension: str = Field(default="bin", pattern=r"^\w+$", description="The encoded file's extension.")
    untagged: bool = Field(
        default=False, description="The decoder writes the input's own values, but drops the colour tag."
    )
    seconds: float = Field(default=300, gt=0, description="The time limit of each command.")

    @model_validator(mode="after")
    def _check_placeholders(self) -> Self:
        for role, needed in (("encode", (_INPUT, _OUTPUT, _QUALITY)), ("decode", (_INPUT, _OUTPUT))):
            if missing := [word for word in needed if word not in " ".join(getattr(self, role)[1:])]:
                raise ValueError(f"{role} needs a program, then arguments with {' and '.join(missing)}.")
        return self


class CommandCodec(Codec):
    depths: tuple[int, ...] = DEPTHS
    keeps_hdr = True

    def __init__(self, name: str, commands: Commands, *, title: str = "", folder: Path | None = None) -> None:
        """The commands run in `folder`."""
        self.name, self.title, self.commands, self._folder = name, title or name, commands, folder
        self.extension = commands.extension
        worst, best = commands.qualities
        self.qualities = range(worst, best + 1) if worst <= best else range(worst, best - 1, -1)

    def describe(self) -> str:
        return f"{shlex.join(self.commands.encode)}; {shlex.join(self.commands.decode)}"

    def decode(self, data: bytes, original: Image) -> Image:
        commands = self.commands
        decoded = self._run(commands.decode, data, commands.extension, commands.pixels)
        try:
            image = decode_image(decoded)
        except InputError as error:
            raise InputError(f"{self.title}'s decoder wrote a file that cannot be used: {error}") from None
        if image.colour == SRGB and (commands.untagged or commands.pixels == "ppm"):
            image = replace(image, colour=original.colour)
        if complaint := _mismatch(original, image):
            raise InputError(f"{self.title}'s decoder {complaint}")
        return image

    def _encode(self, image: Image, bits: int, quality: int) -> bytes:
        commands = self.commands
        if commands.pixels == "ppm":
            source = pnm.encode(image, bits)
        else:
            source = png.encode(image, bits, profile=icc_profile(image.colour))
        command = [word.replace(_QUALITY, str(quality)) for word in commands.encode]
        return self._run(command, source, commands.pixels, commands.extension)

    def _run(self, command: list[str], data: bytes, extension: str, result_extension: str) -> bytes:
        with tempfile.TemporaryDirectory() as scratch:
            source, result = Path(scratch, f"in.{extension}"), Path(scratch, f"out.{result_extension}")
            source.write_bytes(data)
            words = [word.replace(_INPUT, str(source)).replace(_OUTPUT, str(result)) for word in command]
            try:
                said = run_program(words, seconds=self.commands.seconds, folder=self._folder)
                # Some programs report a failure only in words.
                if not result.is_file() or result.stat().st_size == 0:
                    raise InputError(f"`{command[0]}` wrote nothing to {_OUTPUT}. {said}")
            except InputError as error:
                raise InputError(f"{self.title}: {error}") from None
            return result.read_bytes()


def _mismatch(original: Image, decoded: Image) -> str | None:
    if (decoded.width, decoded.height) != (original.width, original.height):
        return f"gave {decoded.width}×{decoded.height} pixels for {original.width}×{original.height}."
    if original.colour.is_hdr and decoded.pixels.dtype == np.uint8:
        return "gave 8 bits for an HDR image. Have it write 16."
    if original.colour.is_hdr and not decoded.colour.is_hdr:
        return (
            "gave an SDR or untagged image for an HDR one. If it only drops the tag, and its values are "
            "still PQ, set `untagged = true` for this encoder."
        )
    if decoded.colour.is_hdr and not original.colour.is_hdr:
        return "gave an HDR image for an SDR one."
    return None
