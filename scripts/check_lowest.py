"""Fails unless this environment holds each direct dependency at exactly the minimum that pyproject.toml declares."""

import sys
import tomllib
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

from packaging.requirements import Requirement
from packaging.version import Version


def direct_dependencies():
    project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    extras = [line for name, lines in project["optional-dependencies"].items() if name != "dev" for line in lines]
    wanted = map(Requirement, project["dependencies"] + extras)
    return [one for one in wanted if one.name != project["name"] and (not one.marker or one.marker.evaluate())]


def fault(requirement):
    minimums = [Version(clause.version) for clause in requirement.specifier if clause.operator in (">=", "~=", "==")]
    if not minimums:
        return f"{requirement} declares no minimum."
    try:
        found = Version(version(requirement.name)).public  # A label such as +cpu names a build of the same release.
    except PackageNotFoundError:
        return f"{requirement} is not installed."
    if Version(found) != max(minimums):
        return f"{requirement} was resolved to {found}, so its minimum is not a true one. Raise it."
    return None


if __name__ == "__main__":
    dependencies = direct_dependencies()
    if faults := list(filter(None, map(fault, dependencies))):
        sys.exit("\n".join(faults))
    print(f"All {len(dependencies)} direct dependencies are at their declared minimum.")
