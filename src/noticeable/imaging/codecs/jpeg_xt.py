"""JPEG XT, by the reference software (`jpeg`, in Debian's libjpeg-tools), set as in AIC-HDR2025."""

from noticeable.imaging.codecs.command import CommandCodec, Commands

_FILES = ["{input}", "{output}"]


class JpegXt(CommandCodec):
    # Two refinement bits, beside the eight that a plain JPEG decoder sees.
    depths = (10,)

    def __init__(self) -> None:
        commands = Commands(
            encode=["jpeg", "-h", "-qt", "3", "-oz", "-R", "2", "-q", "{quality}", *_FILES],
            decode=["jpeg", *_FILES],
            pixels="ppm",
            extension="jpg",
        )
        super().__init__("jpegxt", commands, title="JPEG XT (`jpeg`, in Debian's libjpeg-tools)")
