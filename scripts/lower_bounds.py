"""Print pip requirements for the oldest release of each dependency that pyproject.toml allows.

A bound without a patch number stands for its series: pandas 2.2 runs beside numpy 2 from 2.2.2 on.
"""

import re
import tomllib
from pathlib import Path

project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text("utf-8"))[
    "project"
]
for group in (project["dependencies"], *project["optional-dependencies"].values()):
    for requirement in group:
        if bound := re.fullmatch(r"([\w.-]+)>=(\d+)(\.\d+)?(\.\d+)?", requirement):
            name, major, minor, patch = bound.groups()
            print(f"{name}=={major}{minor or '.0'}{patch or '.*'}")
