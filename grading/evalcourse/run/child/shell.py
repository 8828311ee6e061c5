"""An IPython shell that collects a cell's outputs instead of showing them."""

import base64
import io
import json
from collections.abc import Callable
from typing import Any

from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

LONGEST_KEPT_TEXT = 10_000


class Outputs(io.TextIOBase):
    """Stands in for stdout and stderr too. Only text and pictures are kept: both are inert."""

    encoding = "utf-8"

    def __init__(self, limit: int, on_overflow: Callable[[], None]) -> None:
        self._limit = limit
        self._on_overflow = on_overflow
        self.reset()

    def reset(self) -> None:
        self.shown: list[dict[str, str]] = []
        self.verdict: Any = None
        self._size = 0
        self._text_size = 0

    def write(self, text: str) -> int:
        self._count(len(text))
        if self._text_size < LONGEST_KEPT_TEXT:
            self._text_size += len(text)
            if not self.shown or "png" in self.shown[-1]:
                self.shown.append({"text": ""})
            self.shown[-1]["text"] += text[:LONGEST_KEPT_TEXT]
        return len(text)

    def close(self) -> None:
        """The next cell still needs it."""

    def display(self, data: dict, metadata: dict | None = None) -> None:
        if metadata and "coursekit" in metadata:
            self.verdict = json.loads(json.dumps(metadata["coursekit"]))
        if png := data.get("image/png"):
            encoded = png if isinstance(png, str) else base64.b64encode(png).decode()
            self._count(len(encoded))
            self.shown.append({"png": encoded, "text": ""})
        else:
            self.write(f"{data.get('text/plain', '')}\n")

    def _count(self, size: int) -> None:
        self._size += size
        if self._size > self._limit:
            self._on_overflow()


class _Publisher(DisplayPublisher):
    shell: Any

    def publish(self, data: dict, metadata: dict | None = None, *_: Any, **__: Any) -> None:
        self.shell.outputs.display(data, metadata)

    def clear_output(self, wait: bool = False) -> None:
        pass


class _LastValue(DisplayHook):
    shell: Any

    def write_output_prompt(self) -> None:
        pass

    def write_format_data(self, format_dict: dict, md_dict: dict | None = None) -> None:
        self.shell.outputs.display(format_dict)


class Shell(InteractiveShell):
    outputs: Outputs

    @classmethod
    def start(cls, outputs: Outputs) -> "Shell":
        config = Config({"HistoryManager": {"enabled": False}})
        shell = cls.instance(
            config=config, display_pub_class=_Publisher, displayhook_class=_LastValue
        )
        shell.outputs = outputs
        # A student clears the names between experiments; the tests below still need them.
        shell.register_magic_function(lambda line: None, magic_name="reset")
        return shell

    async def run_code(self, code_obj: Any, result: Any = None, *, async_: bool = False) -> bool:
        """Goes on after a statement that fails, and keeps the first error.

        `from google.colab import drive` fails here, but the answer below it worked there.
        """
        first_error = result.error_in_exec
        await super().run_code(code_obj, result, async_=async_)
        if isinstance(result.error_in_exec, MemoryError):
            return True
        result.error_in_exec = first_error or result.error_in_exec
        return False

    def showtraceback(self, *_: Any, **__: Any) -> None:
        """Errors are reported as data: IPython takes longer to format one than we to grade."""

    def showsyntaxerror(self, *_: Any, **__: Any) -> None:
        pass

    def showindentationerror(self) -> None:
        pass

    def enable_gui(self, gui: str | None = None) -> None:
        pass

    def ask_exit(self) -> None:
        """Called by `exit()`, which must not end the grading."""

    def skip_command(self, command: str) -> None:
        """Stands in for `!pip install` and the like, so that the rest of the cell runs."""
        print("Shell commands are not run during grading.")
