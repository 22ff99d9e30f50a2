"""version.py PACKAGE...: prints the version of the first package, if all are installed."""

import sys
from importlib import metadata

try:
    versions = [metadata.version(package) for package in sys.argv[1:]]
except metadata.PackageNotFoundError as missing:
    sys.exit(f"{sys.executable} has no package {missing.name}")
print(versions[0])
