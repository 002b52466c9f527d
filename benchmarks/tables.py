"""Markdown tables that appear a row at a time."""


def print_table(title, header, rows, labels=1):
    """The first `labels` columns are text, and the rest figures."""
    print(f"\n### {title}\n\n| {' | '.join(header)} |")
    print("|" + "---|" * labels + "---:|" * (len(header) - labels))
    for row in rows:
        cells = [*row, *[""] * (len(header) - len(row))]
        print(f"| {' | '.join(cells)} |", flush=True)
