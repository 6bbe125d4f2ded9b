"""Fails unless a downloaded wheel has the files that were installed. Its name and version do not prove that.

Its arguments are the installed package's dist-info directory, and the directory that has the wheel.
"""

import base64
import hashlib
import os
import re
import sys
import zipfile


def read(path: str) -> bytes:
    if not os.path.isfile(path):
        return b""
    with open(path, "rb") as file:
        return file.read()


def main() -> None:
    directory, downloads = sys.argv[1:]
    recorded = read(os.path.join(directory, "RECORD"))
    with zipfile.ZipFile(os.path.join(downloads, os.listdir(downloads)[0])) as wheel:
        for name in wheel.namelist():
            # pip writes its own RECORD, and the first line of each script.
            if re.search(r"/$|\.dist-info/RECORD[^/]*$|\.data/scripts/", name):
                continue
            content = wheel.read(name)
            digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=")
            if digest not in recorded and content != read(os.path.join(os.path.dirname(directory), name)):
                sys.exit("The index's wheel is not the one that was installed: " + name + " differs")


if __name__ == "__main__":
    main()
