from treeprune.cli.command import command
from treeprune.errors import InputError
from treeprune.settings.run import Settings


@command(
    "data",
    output="Save the recommended tree here, or - for standard output.",
    max_leaves="Add budget to the default methods, and recommend no larger tree.",
)
def compare(settings: Settings, as_json: bool) -> None:
    """Compare pruning methods on the same held-out rows, and recommend a tree."""
    from treeprune.cli.output import check_paths, emit, save_report, save_tree
    from treeprune.render.json.results import comparison_object
    from treeprune.render.terminal import comparison as tables
    from treeprune.support.files import write_file
    from treeprune.workflows.compare import compare

    writers = {
        ".csv": tables.comparison_csv,
        "": tables.comparison_csv,
        ".md": tables.comparison_markdown,
    }
    if settings.results and settings.results.suffix.lower() not in writers:
        raise InputError(f"--results {settings.results}: the name must end in .csv or .md.")
    check_paths(settings, [settings.output, settings.report, settings.results], as_json)
    result = compare(settings)
    save_tree(result.entries[result.recommended].run.tree, settings.output)
    if settings.results:
        write_file(settings.results, writers[settings.results.suffix.lower()](result))
    save_report(result, settings)
    emit(
        settings,
        as_json,
        lambda: comparison_object(result),
        lambda: tables.comparison_sections(result),
    )
