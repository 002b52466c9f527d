import typer

from treeprune.cli.command import command
from treeprune.cli.session import GATE_FAILED, tell
from treeprune.errors import InputError
from treeprune.settings.run import Settings
from treeprune.support.text import visible


@command(
    "trees",
    max_leaves="Fail above this many leaves.",
    results="Write the table of leaves to this .csv or .md file.",
)
def evaluate(settings: Settings, as_json: bool) -> None:
    """Score trees on a table. A gate that fails sets the exit status to 1."""
    from treeprune.cli.output import check_paths, emit
    from treeprune.export.results import check_results_path, segment_results
    from treeprune.render.json.results import evaluations_object
    from treeprune.render.terminal.evaluation import evaluation_sections
    from treeprune.support.files import check_outputs, write_file
    from treeprune.tree import file
    from treeprune.workflows.evaluate import evaluate

    paths = settings.trees or ((settings.tree,) if settings.tree else ())
    if not paths:
        raise InputError("No tree was given. Name a tree file, or set `trees` in the config.")
    if settings.results and len(paths) > 1:
        raise InputError("--results holds the leaves of one tree. Evaluate the trees apart.")
    trees = [(visible(str(path)), file.load(path)) for path in paths]
    check_results_path(settings.results)
    check_paths(settings, [settings.results], as_json, trees[0][1])
    check_outputs([settings.results], [*paths, settings.baseline])
    baseline = (str(settings.baseline), file.load(settings.baseline)) if settings.baseline else None
    results = evaluate(trees, settings, baseline)
    if settings.results and results[0].segments:
        write_file(settings.results, segment_results(results[0].segments, settings.results))
    emit(settings, as_json, results, evaluations_object, evaluation_sections)
    for result in results:
        for failure in result.failures:
            tell(f"{result.path}: {failure}.", "Gate failed: ", "red")
    if any(result.failures for result in results):
        raise typer.Exit(GATE_FAILED)
