#!/usr/bin/env python3
"""Open the pages of kiln-map in headless Chromium, and check what the browser made of them.

Needs `chromium` on the path.
"""

import os
import re
from pathlib import Path

import common
from common import ROOT, CheckError, Kiln

FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
MARKUP = "<img src=x onerror=alert(1)>"
HOSTILE = f"""#include <stdio.h>
volatile int counter;
int main(void) {{ counter = puts("{MARKUP}"); return 0; }}
"""


def browse(page: Path, *options: str) -> str:
    sandbox = ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    with common.scratch() as settings:
        command = ["chromium", *FLAGS, *sandbox, f"--user-data-dir={settings}", *options]
        return common.run(*command, page.as_uri(), timeout=300).decode()


def check_page(kiln: Kiln, target: str, source: Path, folder: Path, expected: list[str]) -> Path:
    image, profile, page = (folder / f"{target}.{ending}" for ending in ("elf", "profile", "html"))
    kiln.simulate(kiln.build(target, image, source), "--profile", profile)
    common.run(kiln.folder / "kiln-map", image, "--profile", profile, "--html", page)
    document = browse(page, "--dump-dom")
    missing = [part for part in ['id="memory"', 'id="treemap"', *expected] if part not in document]
    if missing or re.search(r"<(img|script|link)\b|<b>bold", document):
        raise CheckError(
            f"the page of {source.name} lacks {missing}, or has markup from the program"
        )
    print(f"{source.name} on {target}: Chromium shows {document.count('<rect')} tiles and cells")
    return page


def check() -> None:
    parser = common.parser(__doc__)
    parser.add_argument(
        "--screenshots", type=Path, help="save pictures of the pages in this folder"
    )
    arguments = parser.parse_args()
    with common.scratch() as folder:
        (folder / "<b>bold.c").write_text(HOSTILE)
        as_text = [MARKUP.replace("<", "&lt;").replace(">", "&gt;"), "&lt;b&gt;bold"]
        conflicts = ['id="cache"', 'class="conflict"', 'class="conflicts"', "dither"]
        pages = [
            check_page(arguments.tools, "mc6800", folder / "<b>bold.c", folder, as_text),
            check_page(
                arguments.tools, "psm3d", ROOT / "examples/layout/filters.c", folder, conflicts
            ),
        ]
        for page in pages if arguments.screenshots else []:
            picture = arguments.screenshots.resolve() / f"{page.stem}.png"
            browse(page, "--window-size=1280,2000", f"--screenshot={picture}")


if __name__ == "__main__":
    common.main(check)
