"""What is derived from the study's secret key. It has a file of its own, so the rest can be published."""

import hmac
import os
import secrets
import tempfile
from pathlib import Path

from noticeable.support.errors import InputError

KEY_FILE = "study.key"
_KEY_BYTES = 32


class Keys:
    def __init__(self, folder: Path) -> None:
        file = folder / KEY_FILE
        if not file.exists():
            # Readable by its owner alone, and whole from the moment that it has its name.
            with tempfile.NamedTemporaryFile(dir=folder, prefix=".", delete=False) as draft:
                draft.write(secrets.token_hex(_KEY_BYTES).encode())
                draft.flush()
                os.fsync(draft.fileno())
            Path(draft.name).replace(file)
        self._key = file.read_bytes().strip()
        if len(self._key) < 2 * _KEY_BYTES:
            raise InputError(
                f"{file}: damaged. Restore it, or delete it, which voids all links and the token."
            )

    def sign(self, purpose: str, text: str = "") -> str:
        return hmac.new(self._key, f"{purpose}\0{text}".encode(errors="replace"), "sha256").hexdigest()[:32]

    def verify(self, signature: str, purpose: str, text: str = "") -> bool:
        return hmac.compare_digest(signature.encode(errors="replace"), self.sign(purpose, text).encode())

    @property
    def researcher_token(self) -> str:
        return self.sign("researcher")

    def link_token(self, observer: str) -> str:
        return f"{observer}.{self.sign('link', observer)}"

    def participant_hash(self, participant: str) -> str:
        return self.sign("participant", participant.strip().casefold())

    def completion_code(self, observer: str) -> str:
        return self.sign("completion", observer)[:10].upper()
