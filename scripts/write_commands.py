"""Write docs/commands.md from the commands' own help."""

from pathlib import Path

import click

from bootie.cli import main

PAGE = Path(__file__).parent.parent / "docs/commands.md"
OPENING = """\
# Commands

`python scripts/write_commands.py` makes this page from `--help`. The exit status is 0, 1 for a
fault in the input, or 2 for a fault in usage. For completion with Tab, put one of these in your
shell's start-up file:

```sh
eval "$(_BOOTIE_COMPLETE=bash_source bootie)"
eval "$(_BOOTIE_COMPLETE=zsh_source bootie)"
_BOOTIE_COMPLETE=fish_source bootie | source
```
"""


def reference() -> str:
    top = click.Context(main, info_name="bootie", terminal_width=100, **main.context_settings)
    sections = [OPENING, f"```text\n{top.get_help()}\n```\n"]
    for name, command in main.commands.items():
        text = click.Context(command, top, name).get_help()
        sections.append(f"## {name}\n\n```text\n{text}\n```\n")
    return "\n".join(sections)


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
