"""Settings from flags, YAML and Python."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from msgspec import structs

from treeprune.errors import InputError
from treeprune.settings.config import load_settings, make_settings
from treeprune.settings.run import Settings, settings_from, value_of


def holding(**values):
    return settings_from(values)


@pytest.fixture
def load(tmp_path):
    def load(text, command="grow", **flags):
        path = tmp_path / "config.yaml"
        path.write_bytes(text.encode() if isinstance(text, str) else text)
        return structs.replace(load_settings(command, path, flags), explicit=frozenset())

    return load


def test_names_stay_text_and_the_rest_takes_its_type(load):
    text = """
    class_weight: {yes: 5, no: 1}
    drop: [on, 010, null]
    alpha: 1e-3
    raising: no
    Max-Depth: ~
    min_leaf:
    target: "null"
    algorithm: C4.5
    two_valued: {Age: , Fare: 30}
    """
    assert load(text) == holding(
        class_weight={"yes": 5, "no": 1},
        drop=("on", "010", "null"),
        alpha=0.001,
        raising=False,
        target="null",
        algorithm="c45",
        two_valued={"Age": "best", "Fare": 30},
    )


@pytest.mark.parametrize(
    ("name", "written", "value"),
    [
        ("features", 'a, "b, c"', ("a", "b, c")),
        ("nodes", "3,4", (3, 4)),
        ("trees", ["a,b.json"], (Path("a,b.json"),)),
        ("class_weight", "<=50K=1,>50K=3", {"<=50K": 1, ">50K": 3}),
        ("class_weight", "balanced", "balanced"),
        ("costs", "bad:good=10,bad:ok=2", {"bad": {"good": 10, "ok": 2}}),
        ("two_valued", "Age,Fare=half-max,n=3", {"Age": "best", "Fare": "half-max", "n": 3}),
        ("prune", "Pessimistic,reduced-error", ("pep", "rep")),
        ("prune", "none", ()),
        ("method", "small+merge", ("small", "merge")),
        ("methods", "none,fit,cost-complexity+merge", ("none", "fit", "ccp+merge")),
        ("separator", "tab", "\t"),
        ("target", "好瓜".encode().decode("ascii", "surrogateescape"), "好瓜"),
        ("estimate", False, False),
    ],
)
def test_flags(name, written, value):
    assert value_of(load_settings("grow", None, {name: written}), name) == value


@pytest.mark.parametrize(
    ("name", "written", "message"),
    [
        ("max_depth", "-1", r"--max-depth must be a whole number \(at least 0"),
        ("max_depth", "2.5", "whole number"),
        ("alpha", "nan", "--alpha must be a number"),
        ("test_fraction", "25", r"above 0 and below 1\), not '25'"),
        ("criterion", "ginni", "Did you mean 'gini'"),
        ("prune", "pesimistic", "Did you mean 'pessimistic'"),
        ("method", "none", "not a pruning method"),
        ("class_weight", "yes=-1", "yes in --class-weight must be a number"),
        ("class_weight", "yes=1,yes=2", "'yes' twice"),
        ("costs", "bad=10", "actual:predicted=cost"),
        ("classes", "a,b,a", "'a' twice"),
        ("encoding", "utf-9", "not a text encoding"),
        ("encoding", "hex", "not a text encoding"),
        ("separator", "::", "one ASCII character"),
        ("output", "", "must be a path"),
    ],
)
def test_bad_flags(name, written, message):
    with pytest.raises(InputError, match=message):
        load_settings("grow", None, {name: written})


def test_flags_override_sections_which_override_the_top_level(load):
    text = "seed: 1\nfolds: 3\njobs: 1\ngrow: {seed: 2, folds: 4}\nfit: {jobs: 2}\nshow:"
    assert load(text, seed="3") == holding(seed=3, folds=4, jobs=1)


def test_a_hold_out_file_overrides_a_fraction(load):
    assert load("test_fraction: 0.2", test="a.csv") == holding(test=Path("a.csv"))


def test_what_differs_by_command_stays_with_its_commands(load, tmp_path):
    text = "data: a.csv\noutput: t.json\nmax_leaves: 5\npredict: {data: b.csv, output: '-'}"
    assert load(text) == holding(data=tmp_path / "a.csv", output=tmp_path / "t.json", max_leaves=5)
    assert load(text, "predict") == holding(data=tmp_path / "b.csv", output=Path("-"))
    assert load(text, "evaluate") == Settings()


def test_prune_is_a_setting_or_a_section(load):
    assert load("prune: [rep, merge]").prune == ("rep", "merge")
    assert load("prune: {method: pep}", "prune") == holding(method=("pep",))


def test_no_break_spaces(load):
    assert load("grow:\n\xa0\xa0seed:\xa01") == holding(seed=1)


def test_aliases_and_merges(load):
    assert load("fit: &a {seed: 1, folds: 3}\ngrow: {<<: *a, seed: 2}") == holding(seed=2, folds=3)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gbk"])
def test_encodings(load, encoding):
    text = "# 西瓜数据集的设置\r\ntarget: 好瓜\r\n"
    assert load(text.encode(encoding)).column_options.target == "好瓜"


BOMB = "a0: &a0 [x, x]\n" + "".join(
    f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 12)
)
BAD_CONFIGS = {
    "unknown key": ("max_dept: 3", "'max_dept' is not a setting. Did you mean 'max_depth'"),
    "unknown section": ("gorw: {seed: 1}", "Did you mean 'grow'"),
    "unused section": ("export: {to: gif}", "section export: to must be dot, html"),
    "repeated key": ("seed: 1\nseed: 2", "line 2: 'seed' is given twice"),
    "respelt key": ("max_depth: 1\nmax-depth: 2", "max_depth is given twice"),
    "wrong type": ("target: [a, b]", "target must be text, not a list"),
    "wrong switch": ("raising: maybe", "true or false"),
    "not a section": ("grow: fast", "a section holds settings"),
    "not a mapping": ("- a", "must hold settings"),
    "rivals": ("test: a.csv\ntest_fraction: 0.2", "not both"),
    "no rows left": ("test_fraction: 0.5\nvalidation_fraction: 0.5", "no rows for training"),
    "syntax": ("seed: 1\n\ttarget: y", "line 2 is not valid YAML"),
    "tag": ("target: !!python/name:os.getcwd", "tag .* is not allowed"),
    "alias bomb": (BOMB, "expands to over 200,000"),
    "alias loop": ("drop: &a [*a]", "alias contains itself"),
    "deep": ("drop: " + "[" * 600 + "]" * 600, "nested more than"),
    "large": ("#" * 1_000_001, "over the limit"),
}


@pytest.mark.parametrize("fault", BAD_CONFIGS)
def test_bad_configs(load, fault):
    text, message = BAD_CONFIGS[fault]
    with pytest.raises(InputError, match=message):
        load(text)


def test_python_values():
    frame = pd.DataFrame({"a": [1]})
    settings = make_settings(
        data=frame,
        test="a.csv",
        target=0,
        features=frame.columns,
        drop="b, c",
        classes=np.array([1, 0]),
        class_weight={np.int64(1): np.float32(2)},
        max_depth=np.int64(3),
        seed=None,
    )
    assert settings.tables.data is frame
    assert (settings.tables.test, settings.column_options.target, settings.sampling.seed) == (
        Path("a.csv"),
        "0",
        0,
    )
    assert (
        settings.column_options.features,
        settings.column_options.drop,
        settings.column_options.classes,
    ) == (
        ("a",),
        ("b, c",),
        ("1", "0"),
    )
    assert (settings.column_options.class_weight, settings.growth.max_depth) == ({"1": 2}, 3)
    with pytest.raises(InputError, match="max_depth must be a whole number"):
        make_settings(max_depth=True)
    with pytest.raises(InputError, match="data must be a path or a data frame"):
        make_settings(data=np.ones((2, 2)))


def test_no_heavy_imports():
    code = "import sys, treeprune.settings.config; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
