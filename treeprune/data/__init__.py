"""From a file to numbers: tables, the column schema, encoded datasets, hold-outs and folds."""
