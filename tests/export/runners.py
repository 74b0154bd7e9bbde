"""Each runs an export in its own program, and gives every row's segment and prediction."""

import json
import runpy
import shutil
import sqlite3
import subprocess
from contextlib import closing

import duckdb
import pandas as pd
import pyarrow as pa
import pyreadstat
import pytest

VALUES = ("segment", "prediction")


def expressions(tree, dialect, options):
    return ", ".join(tree.to_sql(dialect, value=value, **options) for value in VALUES)


def in_sqlite(tree, survey, folder, dialect="sqlite", **options):
    with closing(sqlite3.connect(":memory:")) as database:
        survey.codes.to_sql("wave", database, index=False)
        query = f"SELECT {expressions(tree, dialect, options)} FROM wave ORDER BY rowid"
        return zip(*database.execute(query), strict=True)


def in_duckdb(tree, survey, folder, dialect="duckdb", **options):
    """NaN reaches the database as NaN, not as NULL."""
    cells = {name: pa.array(c.to_numpy(), from_pandas=c.dtype.kind != "f") for name, c in survey.codes.items()}
    with duckdb.connect() as database:
        database.register("wave", pa.table(cells))
        return zip(*database.execute(f"SELECT {expressions(tree, dialect, options)} FROM wave").fetchall(), strict=True)


def psql(statements):
    """The one JSON value that the statements select. The `postgres` fixture says which server to ask."""
    command = ["psql", "--no-psqlrc", "--quiet", "--tuples-only", "--no-align", "--set=ON_ERROR_STOP=1"]
    done = subprocess.run(command, input=statements, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr[:2000]
    return json.loads(done.stdout)


def in_postgres(tree, survey, folder, **options):
    """Names are quoted only where they have to be, as by hand."""
    codes, types = survey.codes, {"floating": "float8", "integer": "bigint", "boolean": "boolean"}
    names = [
        name if name.isidentifier() and name != "select" else '"' + name.replace('"', '""') + '"' for name in codes
    ]
    kinds = [types.get(pd.api.types.infer_dtype(codes[name]), "text") for name in codes]
    cells = [
        ["NULL" if kind != "float8" and pd.isna(c) else "'" + str(c).replace("'", "''") + "'" for c in column.tolist()]
        for kind, (_, column) in zip(kinds, codes.items(), strict=True)
    ]
    columns = ", ".join(f"{name} {kind}" for name, kind in zip(names, kinds, strict=True))
    rows = ", ".join(f"({at}, {', '.join(row)})" for at, row in enumerate(zip(*cells, strict=True)))
    made = f"CREATE TEMP TABLE wave (place int, {columns}); INSERT INTO wave VALUES {rows};"
    query = f"SELECT json_agg(json_build_array({expressions(tree, 'postgres', options)}) ORDER BY place) FROM wave"
    return zip(*psql(f"{made} {query}"), strict=True)


def run_pspp(syntax, survey, folder, labels=True):
    if not shutil.which("pspp"):
        pytest.skip("PSPP is not installed")
    survey.save(folder / "wave.sav", labels=labels)
    assert max(len(line.encode()) for line in syntax.splitlines()) <= 251
    (folder / "tree.sps").write_text(f"GET FILE='wave.sav'.\n{syntax}SAVE OUTFILE='out.sav'.\n", "utf-8")
    done = subprocess.run(["pspp", "--syntax-encoding=UTF-8", "tree.sps"], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0 and "tree.sps" not in done.stdout, done.stdout[:2000]
    return pyreadstat.read_sav(folder / "out.sav")


def in_pspp(tree, survey, folder, **options):
    out, _ = run_pspp(tree.to_spss(**options), survey, folder)
    target = tree.model.target
    is_text = any(isinstance(code, str) for code in target.levels)
    answers = dict(enumerate(target.answers, 1) if is_text else zip(target.levels, target.answers, strict=True))
    return out.tree_segment, out.tree_prediction if target.is_scale else out.tree_prediction.map(answers.get)


def in_python(tree, survey, folder, **options):
    (folder / "exported.py").write_text(tree.to_python(**options), "utf-8")
    module, rows = runpy.run_path(folder / "exported.py"), survey.codes.to_dict("records")
    return list(map(module["segment"], rows)), list(map(module["predict"], rows))
