"""Makes a run of every kind, and opens its files with readers that are not ours."""

import sys
import tempfile
from pathlib import Path

import browser
import fields
import folders


def main(chromium: str, place: Path) -> int:
    faults = 0
    with browser.launched(chromium) as window:
        for make in folders.ALL:
            folder = place / make.__name__
            phrases = make(folder)
            found = browser.faults(window, folder, phrases) + fields.faults(folder)
            size = (folder / "report.html").stat().st_size / 1e6
            print(f"{folder.name:<20}{size:5.2f} MB  {'FAILED' if found else 'ok'}")
            for fault in found:
                print("   ", fault)
            faults += len(found)
    return 1 if faults else 0


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        kept = Path(sys.argv[2] if len(sys.argv) > 2 else scratch).resolve()
        sys.exit(main(sys.argv[1], kept))
