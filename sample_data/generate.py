"""Writes the made-up tables of the experiments. Every run gives the same bytes."""

import csv
from collections.abc import Iterator
from math import exp, log
from pathlib import Path
from random import Random
from statistics import NormalDist

Rows = Iterator[list[str]]

COEFFICIENTS = (8.0, -5.0, 3.0, 2.0)


def loans(count: int, noise: float, seed: int) -> Rows:
    """Applicants like those of loan.csv. A house or a job wins approval, but for the noise."""
    # Only `random()` is promised to stay the same in every version of Python.
    draw = Random(seed).random
    yield ["age", "has_job", "owns_house", "credit", "approved"]
    for _ in range(count):
        age = ("young", "middle", "old")[int(3 * draw())]
        credit = ("fair", "good", "excellent")[int(3 * draw())]
        has_job, owns_house = draw() < 1 / 3, draw() < 0.4
        approved = (owns_house or has_job) != (draw() < noise)
        yield [age, _yes_or_no(has_job), _yes_or_no(owns_house), credit, _yes_or_no(approved)]


def linear(count: int, noise: float, seed: int) -> Rows:
    """Standard normal features, and a linear target with normal noise."""
    draw = Random(seed).random
    yield ["x1", "x2", "x3", "x4", "y"]
    for _ in range(count):
        *features, error = (round(NormalDist().inv_cdf(draw()), 3) for _ in range(5))
        target = sum(c * x for c, x in zip(COEFFICIENTS, features, strict=True)) + noise * error
        yield [f"{value:.4f}".rstrip("0").rstrip(".") for value in (*features, target)]


def defaults(count: int, seed: int) -> Rows:
    """Borrowers of whom about one in twenty defaults, mostly for late payments and debt."""
    draw = Random(seed).random
    yield ["loan_id", "income", "debt_ratio", "late_payments", "home", "purpose", "default"]
    for number in range(count):
        income = round(45_000 * exp(0.45 * NormalDist().inv_cdf(draw())), -2)
        debt, late = round(0.7 * draw() * draw() + 0.05, 2), int(4 * draw() ** 5)
        home = ("own", "mortgage", "rent")[int(3 * draw())]
        purpose = ("car", "education", "refinance", "business")[int(4 * draw())]
        odds = exp(-4.9 + 0.8 * late + 1.9 * (debt > 0.4) + (home == "rent") + (income < 30_000))
        stated = f"{income:.0f}" if draw() < 0.95 else ""
        answer = _yes_or_no(draw() < odds / (1 + odds))
        yield [f"L{seed}{number:04}", stated, str(debt), str(late), home, purpose, answer]


def claims(count: int, seed: int) -> Rows:
    """Car policies. Young drivers, cities and powerful cars have more claims a year."""
    draw = Random(seed).random
    yield ["driver_age", "area", "power", "fuel", "years", "claims"]
    for _ in range(count):
        age, power = 18 + int(60 * draw()), 50 + 10 * int(15 * draw() * draw())
        area = ("city", "town", "rural")[int(3 * draw())]
        fuel, years = ("petrol", "diesel")[int(2 * draw())], round(0.1 + 2.9 * draw(), 2)
        rate = 0.08 * exp(1.1 * (age < 26) + 0.7 * (area == "city") + 0.6 * (power > 110))
        events, waited = 0, -log(1 - draw()) / rate
        while waited < years:
            events, waited = events + 1, waited - log(1 - draw()) / rate
        yield [str(age), area, str(power), fuel, str(years), str(events)]


def patients(count: int, seed: int) -> Rows:
    """Patients followed for up to five years. Stage, age and a marker raise the hazard."""
    draw = Random(seed).random
    yield ["age", "stage", "marker", "sex", "months", "died"]
    for _ in range(count):
        age, stage, marker = 40 + int(45 * draw()), int(3 * draw()), round(10 * draw(), 1)
        hazard = 0.004 * exp(0.8 * stage + 0.8 * (age > 70) + 0.6 * (marker > 6))
        death, followed = -log(1 - draw()) / hazard, 12 + 48 * draw()
        measured, sex = str(marker) if draw() < 0.95 else "", "FM"[int(2 * draw())]
        months = f"{min(death, followed) + 0.05:.1f}"
        yield [str(age), "I" * (stage + 1), measured, sex, months, _yes_or_no(death < followed)]


def _yes_or_no(flag: bool) -> str:
    return "yes" if flag else "no"


def write_all(folder: Path) -> None:
    tables = {
        "loan_validation": loans(30, noise=0, seed=1),
        "loan_test": loans(300, noise=0, seed=2),
        **{f"loan_noise_{n}": loans(300, noise=n / 100, seed=3) for n in (10, 20, 30)},
        "defaults": defaults(5000, seed=5),
        "defaults_later": defaults(2000, seed=6),
        "claims": claims(6000, seed=7),
        "patients": patients(1200, seed=8),
        "linear": linear(1000, noise=0.1, seed=4),
        "linear_noisy": linear(1000, noise=10, seed=4),
    }
    folder.mkdir(exist_ok=True)
    for name, rows in tables.items():
        with (folder / f"{name}.csv").open("w", newline="") as file:
            csv.writer(file, lineterminator="\n").writerows(rows)


if __name__ == "__main__":
    write_all(Path(__file__).parent / "generated")
