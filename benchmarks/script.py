"""What a scikit-learn user would write to get from a CSV file to a saved tree.

Usage: python script.py DATA.csv TARGET OUTPUT [COLUMN_TO_DROP...]
"""

import pickle
import sys
from pathlib import Path

import pandas as pd
from sklearn.tree import DecisionTreeClassifier

data, target, output, *dropped = sys.argv[1:]
frame = pd.read_csv(data).drop(columns=dropped)
model = DecisionTreeClassifier().fit(pd.get_dummies(frame.drop(columns=target)), frame[target])
Path(output).write_bytes(pickle.dumps(model))
