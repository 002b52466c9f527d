from treeprune.cli.command import command
from treeprune.settings.run import Settings


@command(
    "data",
    output="Save the recommended tree here, or - for standard output.",
    max_leaves="Add budget to the default methods, and recommend no larger tree.",
)
def compare(settings: Settings, as_json: bool) -> None:
    """Compare pruning methods on the same held-out rows, and recommend a tree."""
    from treeprune.cli.output import check_paths, emit, save_tree
    from treeprune.cli.runs import save_report
    from treeprune.export.results import check_results_path, comparison_results
    from treeprune.render.json.results import comparison_object
    from treeprune.render.terminal.comparison import comparison_sections
    from treeprune.support.files import write_file
    from treeprune.workflows.compare import compare

    check_results_path(settings.results)
    check_paths(settings, [settings.output, settings.report, settings.results], as_json)
    result = compare(settings)
    save_tree(result.entries[result.recommended].run.tree, settings.output)
    if settings.results:
        write_file(settings.results, comparison_results(result, settings.results))
    save_report(result, settings)
    emit(settings, as_json, result, comparison_object, comparison_sections)
