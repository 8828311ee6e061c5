"""Packs data so that it cannot be read at a glance.

This keeps a practice answer from catching the eye. It is not secrecy, so nothing that carries
points is ever sealed.
"""

import base64
import json
from typing import Any


def seal(data: object) -> str:
    return base64.b64encode(json.dumps(data, ensure_ascii=False).encode()).decode()


def unseal(sealed: str) -> Any:
    return json.loads(base64.b64decode(sealed))
