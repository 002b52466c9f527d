"""Install the last commit in every way that a user can, and run the main job with each install.

Usage: python scripts/check_release.py PYTHON...
"""

import os
import subprocess
import sys
import tarfile
import zipfile
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).resolve().parents[1]


def run(*words: str | Path, **environment: str) -> str:
    done = subprocess.run(words, env=os.environ | environment, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"Failed: {' '.join(map(str, words))}\n{done.stdout}{done.stderr}")
    return done.stdout.strip()


def check_contents(archive: Path, names: Iterable[str], clone: Path) -> None:
    """An archive holds every file of the package, and no generated C."""
    held = {name.partition("/")[2] if archive.suffix == ".gz" else name for name in names}
    wanted = set(run("git", "-C", clone, "ls-files", "treeprune").splitlines())
    if faults := sorted(wanted - held) + [name for name in held if name.endswith(".c")]:
        sys.exit(f"Failed: {archive.name} lacks, or should lack, {', '.join(faults)}")


def check(interpreter: str, folder: Path) -> None:
    clone, dist, python = folder / "clone", folder / "dist", folder / "venv/bin/python"
    run("git", "clone", "--quiet", ROOT, clone)
    run(interpreter, "-m", "venv", folder / "venv")
    pip = python, "-m", "pip"
    run(*pip, "install", "build")
    # The sdist comes second, when the wheel's generated C is there to be left out.
    run(python, "-m", "build", "--wheel", "--outdir", dist, clone)
    run(python, "-m", "build", "--sdist", "--outdir", dist, clone)
    [wheel], [sdist] = dist.glob("*.whl"), dist.glob("*.tar.gz")
    with zipfile.ZipFile(wheel) as zipped, tarfile.open(sdist) as tarred:
        check_contents(wheel, zipped.namelist(), clone)
        check_contents(sdist, tarred.getnames(), clone)

    routes: list[tuple[str, str | Path, str, dict[str, str]]] = [
        ("wheel", wheel, "compiled", {}),
        ("sdist", sdist, "compiled", {}),
        ("git URL", f"git+{clone.as_uri()}", "compiled", {}),
        ("no compiler", sdist, "interpreted", {"CC": "/bin/false"}),
    ]
    for route, source, kernels, environment in routes:
        # pip's cache would hand back the wheel that an earlier route built.
        run(*pip, "install", "--no-cache-dir", source, **environment)
        result = run(python, clone / "scripts/main_job.py", kernels)
        print(f"{run(python, '--version')}, {route}: {result}", flush=True)
        run(*pip, "uninstall", "--yes", "treeprune")


if __name__ == "__main__":
    for name in sys.argv[1:] or [sys.executable]:
        with TemporaryDirectory() as temporary:
            check(name, Path(temporary))
