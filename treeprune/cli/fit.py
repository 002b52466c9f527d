from treeprune.cli.command import command
from treeprune.settings.run import Settings


@command(
    "data",
    output="Save the tree here, or - for standard output.",
    loss="What sizes the tree. Default: log if one class has over two thirds of the rows, else "
    "errors.",
    min_leaf="The least weight in a leaf. Default: any.",
    missing="What gaps do; a fitted tree cannot be fractional. Default: direction.",
)
def fit(settings: Settings, as_json: bool) -> None:
    """Find the best readable tree, and estimate how it will score on new rows."""
    from treeprune.cli.output import check_paths, emit
    from treeprune.cli.runs import save_run
    from treeprune.render.json.results import fitted_object
    from treeprune.render.terminal.fitting import fit_sections
    from treeprune.workflows.fit import fit

    check_paths(settings, [settings.output, settings.report], as_json)
    fitted = fit(settings)
    save_run(fitted.run, settings)
    emit(settings, as_json, fitted, fitted_object, fit_sections)
