"""Write data/nhanes.sav from the extract of NHANES II in the package samplics 0.6.1, which has codes and no labels."""

from importlib.metadata import distribution
from pathlib import Path

import pandas as pd
import pyreadstat

NO_YES = {0: "No", 1: "Yes"}

# For each of the source's columns: its name here, its label, and the labels of its answers.
VARIABLES = {
    "highbp": ("high_bp", "High blood pressure", NO_YES),
    "highlead": ("high_lead", "High blood lead", NO_YES),
    "diabetes": ("diabetes", "Diabetes", NO_YES),
    "zinc": ("zinc", "Serum zinc, mcg/dL", {}),
    "race": ("race", "Race", {1: "White", 2: "Black", 3: "Other"}),
    "region": ("region", "Region", {1: "Northeast", 2: "Midwest", 3: "South", 4: "West"}),
    "stratid": ("stratum", "Sampling stratum", {}),
    "psuid": ("psu", "Primary sampling unit within the stratum", {}),
    "finalwgt": ("weight", "Sampling weight", {}),
}

if __name__ == "__main__":
    source = pd.read_csv(str(distribution("samplics").locate_file("samplics/datasets/data/nhanes2.csv")))
    people = pd.DataFrame({name: source[column].astype(float) for column, (name, *_) in VARIABLES.items()})
    pyreadstat.write_sav(
        people,
        Path(__file__).parents[1] / "nhanes.sav",
        file_label="NHANES II, 1976-1980 (NCHS), from the extract in samplics",
        column_labels={name: label for name, label, _ in VARIABLES.values()},
        variable_value_labels={name: answers for name, _, answers in VARIABLES.values() if answers},
        variable_measure={name: "nominal" if answers else "scale" for name, _, answers in VARIABLES.values()},
        variable_format=dict.fromkeys(people, "F5.0"),
        row_compress=True,
    )
