import datetime
import math
import sqlite3
import sys
from contextlib import closing

import numpy as np
import pandas as pd
import pytest
import sqlglot
from export import simulated
from export.databases import DIALECTS, connect
from hypothesis import example, given, settings
from hypothesis import strategies as st

import rpartpy as rp
from rpartpy._data.expression import Call
from rpartpy._data.functions import FUNCTIONS
from rpartpy._sql.engine import Engine, cast

# The simulated columns draw advice, and new rows have unseen levels on purpose.
pytestmark = pytest.mark.filterwarnings("ignore::rpartpy.TreeWarning")

WITH_SPANS = ("duckdb", "postgres")
FULL = {"cp": -1, "minsplit": 2, "minbucket": 1, "xval": 0}
EAGER = {"alpha_merge": 0.6, "alpha_split": 1, "bonferroni": False, "min_parent": 4, "min_child": 2}


@pytest.fixture(scope="module", params=DIALECTS)
def database(request):
    with connect(request.param) as opened:
        yield opened


def usable(terms, database):
    return [term for term in terms if database.dialect in WITH_SPANS or "span" not in term]


def new_rows(seed, database):
    new = simulated.frame(seed, 60, new=True)
    if database.dialect == "mariadb":  # which has no infinities
        new["wild"] = new["wild"].clip(-1e100, 1e100)
    database.load(new if database.dialect in WITH_SPANS else new.drop(columns="span"))
    return new


def scores(database, fit, type=None, table="data"):
    return database.query(fit.to_sql(database.dialect, table, type))["prediction"]


def assert_same_nodes(database, fit, data):
    expected = fit.predict(data, type="node").tolist()
    assert scores(database, fit, "node") == expected, fit.formula


@settings(max_examples=15)
@given(
    seed=st.integers(0, 1000),
    terms=st.lists(st.sampled_from(simulated.COLUMNS * 3 + simulated.EXACT_TERMS), max_size=5),
    usesurrogate=st.integers(0, 2),
    algorithm=st.sampled_from(["spss", "kass", "exhaustive"]),
    response=st.sampled_from(["y", "label"]),
)
def test_random_trees_agree_with_predict(database, seed, terms, usesurrogate, algorithm, response):
    formula = f"{response} ~ {' + '.join(['z', *usable(terms, database)])}"
    data, new = simulated.frame(seed), new_rows(seed + 1, database)
    for fit in (
        rp.rpart(formula, data, usesurrogate=usesurrogate, maxdepth=4, cp=-1, xval=0),
        rp.chaid(formula, data, algorithm=algorithm, max_depth=2, **EAGER),
    ):
        assert_same_nodes(database, fit, new)


@pytest.fixture(scope="module")
def one_term_fits():
    data = simulated.frame(1)
    settings = EAGER | {"alpha_merge": 1, "max_depth": 1}
    return {
        term: rp.chaid(f"y ~ {term}", data, **settings)
        for term in simulated.COLUMNS + simulated.EXACT_TERMS
    }


def test_every_column_and_term_agrees_on_its_cuts(database, one_term_fits):
    new = new_rows(2, database)
    for term in usable(one_term_fits, database):
        assert len(one_term_fits[term].nodes) > 2, term
        assert_same_nodes(database, one_term_fits[term], new)


def test_the_terms_use_every_function(one_term_fits):
    terms = (fit._model.schema.predictors[0].expression for fit in one_term_fits.values())
    assert {term.function for term in terms if isinstance(term, Call)} == set(FUNCTIONS)


@pytest.mark.parametrize("term", simulated.ROUNDED_TERMS)
def test_rounded_terms_have_the_values_of_predict(database, term):
    data = pd.DataFrame({"y": [1.0, 2], "x": 0.5, "z": 2.0, "count": 2, "wild": 1.0})
    fit, new = rp.rpart(f"y ~ x + offset({term})", data, xval=0), new_rows(3, database)
    found = np.array(scores(database, fit), float)
    found[np.abs(found) == sys.float_info.max] *= np.inf  # MariaDB's stand-in
    np.testing.assert_allclose(found, fit.predict(new), rtol=1e-13, atol=1e-13)


@pytest.mark.parametrize("term", ["I(log(count + 1) + x)", "I(log10(count * 1000) - 3)", "I(x^3)"])
def test_a_rounded_term_warns_and_keeps_its_training_rows_in_place(database, term):
    data = simulated.frame(1)[["y", "x", "count"]].replace({"count": {0: 1}})
    database.load(data)
    for fit in rp.rpart(f"y ~ {term}", data, **FULL), rp.chaid(f"y ~ {term}", data, **EAGER):
        with pytest.warns(rp.TreeWarning, match="within rounding error of a cut"):
            assert_same_nodes(database, fit, data)


@pytest.mark.parametrize(
    ("term", "cause"),
    [
        ("span", "no type for the durations in 'span'"),
        ("factor(log10(count))", "needs an exact result"),
        ("round(log(count))", "needs an exact result"),
        ("floor(log10(count))", "needs an exact result"),
        ("I(x %% 0.1)", "a whole number on its right"),
        ('as.numeric(ifelse(flag, "1", "2"))', "which text spells a number"),
        ('I(ordered(text) > "a")', "only if levels= lists it"),
        ("ifelse(flag, text, count)", "text and a column of another type"),
        ("I(text == count | flag)", "columns of different types"),
        ("I(" + "abs(1 - " * 20 + "z" + ")" * 21, "too long"),
        ("I(" + "1 / (1 + " * 12 + "z" + ")" * 13, "too long"),
    ],
)
def test_what_sql_cannot_match_is_refused(term, cause):
    fit = rp.rpart(f"y ~ {term}", simulated.frame(1), **FULL)
    with pytest.raises(ValueError, match=cause):
        fit.to_sql("sqlite" if term == "span" else "duckdb")


@given(st.lists(st.floats(allow_nan=False), min_size=1, max_size=50))
@example([5e-324, 1.7976931348623157e308, 0.1 + 0.2, 2.45, -1e22, 1e23, 2.0**53 + 2, -math.inf])
def test_literals_are_exact(database, values):
    engine = Engine(database.dialect)
    values = np.clip(values, -engine.infinity, engine.infinity).tolist()
    literals = (cast(engine.number(value), "double").sql(engine.dialect) for value in values)
    assert list(database.execute(f"SELECT {', '.join(literals)}").fetchone()) == values


def test_rows_on_and_beside_each_cut(database):
    random = np.random.default_rng(0)
    x = random.normal(size=60) * 10.0 ** random.integers(-300, 300, 60)
    data = pd.DataFrame({"x": [*x, np.inf, -np.inf] * 2, "y": random.normal(size=124)})
    for fit in rp.rpart("y ~ x", data, **FULL), rp.chaid("y ~ x", data, bins=62, **EAGER):
        cuts = fit._model.tree.splits.breaks
        with np.errstate(over="ignore"):
            beside = [np.nextafter(cuts, -np.inf), cuts, np.nextafter(cuts, np.inf)]
        new = pd.DataFrame({"x": np.concatenate([*beside, [np.inf, -np.inf]])})
        new = new[np.isfinite(new["x"])] if database.dialect == "mariadb" else new
        database.load(new)
        assert_same_nodes(database, fit, new)


def test_chaid_predictor_types(database):
    types = {"z": rp.Floating(0.5), "count": "free", "day": "free", "x": "free"}
    types |= {"wild": rp.Floating(0.1), "grade": rp.Floating("mid")}
    data, new = simulated.frame(4), new_rows(5, database)
    for name, kind in types.items():
        bins = {name: 4} if name in ("x", "wild") else 10
        fit = rp.chaid(f"y ~ {name}", data, {name: kind}, bins=bins, **EAGER)
        assert_same_nodes(database, fit, new)


def test_every_type_of_prediction(database):
    data, new = simulated.frame(6), new_rows(7, database)
    fit = rp.rpart("label ~ x + text", data, maxdepth=3, **FULL)
    assert scores(database, fit) == fit.predict(new, type="class").tolist()
    assert scores(database, fit, "vector") == fit.predict(new, type="vector").tolist()
    expected = fit.predict(new).add_prefix("prob_").to_dict("list")
    assert database.query(fit.to_sql(database.dialect, type="prob")) == expected
    data = data.assign(events=data["y"] > 0, years=2.0)
    for formula in "y ~ x + offset(z) + offset(count / 3)", "cbind(years, events) ~ x":
        fit = rp.rpart(formula, data, maxdepth=3, **FULL)
        np.testing.assert_array_equal(np.array(scores(database, fit), float), fit.predict(new))


@pytest.mark.parametrize(
    "labels",
    [
        [True, False],
        [-3, 2**60],
        [0.1, 2.0],
        [datetime.date(2020, 1, 1), datetime.date(1960, 1, 2)],
    ],
)
def test_classes_keep_their_type(database, labels):
    data = pd.DataFrame({"x": [0, 1], "y": pd.Categorical(labels)})
    database.load(data[["x"]])
    found = scores(database, rp.rpart("y ~ x", data, **FULL))
    if database.dialect in ("sqlite", "mariadb"):
        assert found == [str(y) if isinstance(y, datetime.date) else y for y in labels]
    else:
        assert list(map(repr, found)) == list(map(repr, labels))


def test_a_lone_root(database):
    data = pd.DataFrame({"x": [1, 2, 3], "y": ["a", "b", "b"]})
    database.load(data)
    assert scores(database, rp.rpart("y ~ x", data)) == ["b"] * 3
    assert scores(database, rp.chaid("x ~ y", data)) == [2.0] * 3


@pytest.mark.parametrize("table", ["order", "my table", "t", "a'b;--", 'a"b', "a.b"])
def test_awkward_names(database, table):
    names = [*simulated.AWKWARD, "select", "t"]
    data = pd.DataFrame(np.eye(len(names)), columns=names).assign(y=names)
    fit = rp.rpart("y ~ .", data, maxsurrogate=0, **FULL)
    database.load(data, table)
    assert scores(database, fit, table=f'"{table}"' if "." in table else table) == names


def test_a_qualified_table(database):
    data = pd.DataFrame({"x": [1, 2], "y": ["a", "b"]})
    database.load(data)
    schema = {"sqlite": "main", "duckdb": "temp.main", "postgres": "pg_temp"}.get(
        database.dialect, "test"
    )
    assert scores(database, rp.rpart("y ~ x", data, **FULL), table=f"{schema}.data") == ["a", "b"]


def test_a_column_that_the_table_lacks_is_an_error(database):
    data = pd.DataFrame({"x": [1, 2], "y": ["a", "b"]})
    database.load(data[["y"]])
    with pytest.raises(Exception, match=r"column"):
        scores(database, rp.rpart("y ~ x", data, **FULL))


def chain(depth):
    x = np.arange(depth + 1.0)
    data = pd.DataFrame({"y": 5**x, "x": x, "a": -x, "b": x * 2, "c": x / 3})
    return rp.rpart("y ~ .", data, **FULL), data


def test_depth_30_runs(database):
    fit, data = chain(30)
    assert fit.nodes["depth"].max() == 30
    new = data.mask(np.random.default_rng(0).random(data.shape) < 0.5)
    database.load(new)
    assert_same_nodes(database, fit, new)


def test_a_long_sum_runs(database):
    data = pd.DataFrame(np.random.default_rng(0).random((20, 41))).add_prefix("q")
    fit = rp.rpart(f"q0 ~ I({' + '.join(data.columns[1:])})", data, maxdepth=2, **FULL)
    assert fit.to_sql("duckdb").count("NULLIF") < 10  # DuckDB doubles the operand of each
    database.load(data)
    assert_same_nodes(database, fit, data)


def test_size_is_linear_in_the_tree():
    short, long = (len(chain(depth)[0].to_sql("postgres")) for depth in (15, 30))
    assert long < 2.2 * short


@pytest.mark.parametrize("dialect", ["bigquery", "snowflake", "Spark", "tsql"])
def test_an_untested_engine_gets_plain_comparisons_and_a_warning(dialect):
    data = simulated.frame(1)
    fit = rp.rpart("label ~ x + text + factor(count)", data, maxdepth=3, **FULL)
    with pytest.warns(rp.TreeWarning, match="untested"):
        query = sqlglot.parse_one(fit.to_sql(dialect), read=dialect.lower())
    assert query.named_selects == ["*", "PREDICTION" if dialect == "snowflake" else "prediction"]
    assert not query.find(sqlglot.exp.Cast, sqlglot.exp.Nullif)
    for term in "day", "flag", "I(x / z)", "x + offset(z)":
        with pytest.raises(ValueError, match="only plain comparisons"):
            rp.rpart(f"y ~ {term}", data, maxdepth=1, **FULL).to_sql(dialect)


def test_mysql_gets_the_sql_of_mariadb_with_a_warning():
    fit = rp.rpart("y ~ day + text", simulated.frame(1), maxdepth=2, **FULL)
    with pytest.warns(rp.TreeWarning, match="not on MySQL"):
        assert fit.to_sql("mysql") == fit.to_sql("mariadb")


@pytest.mark.parametrize("formula", ["y ~ dose", "y ~ log(dose)", "y ~ factor(dose)"])
def test_a_single_precision_column_reaches_the_same_leaves(database, formula):
    data = pd.DataFrame({"dose": [0.1, 0.2, 0.3, 0.7, 1.3] * 8}).assign(y=lambda d: d["dose"])
    database.load(data, dose="real" if database.dialect == "postgres" else "float")
    assert_same_nodes(database, rp.chaid(formula, data, **EAGER), data)


def test_padded_text_is_read_as_the_driver_gives_it(database):
    database.load(pd.DataFrame({"code": ["A", "BB", "CCC", None]}), code="char(3)")
    fetched = database.execute("SELECT code FROM data ORDER BY row_id").fetchall()
    data = pd.DataFrame({"code": [code for (code,) in fetched], "y": range(4)})
    assert_same_nodes(database, rp.rpart("y ~ code", data, **FULL), data)


@pytest.mark.parametrize("term", ["I(g == 7)", "I(7 == g)", "I(g %in% c(7))"])
def test_text_meets_a_number_alike_whatever_the_other_rows(database, term):
    fit = rp.rpart(f"y ~ {term}", pd.DataFrame({"g": ["007", "x"], "y": [1, 0]}), **FULL)
    new = pd.DataFrame({"g": ["007", "7", "07", "x"]})
    database.load(new)
    alone = [fit.predict(new[k : k + 1]).item() for k in range(4)]
    assert scores(database, fit) == fit.predict(new).tolist() == alone == [1, 1, 0, 0]


@pytest.mark.parametrize("term", ["g", "as.character(g)", "as.numeric(g)"])
def test_levels_in_a_time_zone(term):
    times = pd.date_range("2020-01-01", periods=3, tz="Europe/Paris")
    fit = rp.rpart(f"y ~ {term}", pd.DataFrame({"g": pd.Categorical(times), "y": range(3)}), **FULL)
    with connect("duckdb") as database:
        database.load(pd.DataFrame({"g": times}))
        assert scores(database, fit) == [0, 1, 2]


def test_bytes_are_refused():
    data = pd.DataFrame({"g": [b"a", b"b"], "y": [0, 1]})
    with pytest.raises(TypeError, match=r"holds bytes.* .str.decode"):
        rp.rpart("y ~ g", data, **FULL)
    assert "'a'" in rp.rpart("y ~ g", data.assign(g=data.g.str.decode("ascii")), **FULL).to_sql(
        "sqlite"
    )


def test_text_is_compared_exactly_whatever_the_collation(database):
    data = pd.DataFrame({"code": ["a", "A", "a ", "á", "\\"], "y": range(5)})
    database.load(
        data, **({"code": "text CHARSET latin1"} if database.dialect == "mariadb" else {})
    )
    assert_same_nodes(database, rp.rpart("y ~ code", data, **FULL), data)


def test_long_class_names_stay_apart(database):
    data = pd.DataFrame({"x": [0, 1], "y": ["é" * 40 + "a", "é" * 40 + "b"]})
    database.load(data[["x"]])
    found = database.query(rp.rpart("y ~ x", data, **FULL).to_sql(database.dialect, type="prob"))
    assert list(found.values()) == [[1, 0], [0, 1]]


def test_bad_arguments():
    fit = rp.rpart("y ~ .", pd.DataFrame({"a": [1, 2], "y": ["a\0", "b"]}), **FULL)
    for arguments, message in [
        (["postgress"], "Did you mean 'postgres"),
        (["postgres", "a..b"], "table must be a name"),
        (["postgres", ""], "table must be a name"),
        (["postgres", "data", "matrix"], 'no type="matrix"'),
        (["postgres"], "NUL"),
    ]:
        with pytest.raises(ValueError, match=message):
            fit.to_sql(*arguments)
    with pytest.raises(TypeError, match="name of a table"):
        fit.to_sql("duckdb", pd.DataFrame())


def test_names_that_differ_only_in_case_are_refused_where_case_is_ignored():
    data = pd.DataFrame({"a": [1, 0, 0], "A": [0, 1, 0], "y": ["p", "q", "r"]})
    fit = rp.rpart("y ~ .", data, **FULL)
    assert '"A"' in fit.to_sql("postgres")
    with pytest.raises(ValueError, match="cannot tell the columns 'a' and 'A' apart"):
        fit.to_sql("duckdb")


@pytest.mark.parametrize("grow", [rp.rpart, rp.chaid])
def test_one_query_gives_several_outputs(grow):
    data = rp.datasets.load("ptitanic")
    fit = grow("survived ~ .", data)
    with closing(sqlite3.connect(":memory:")) as database:
        data.to_sql("data", database, index=False)
        scored = pd.read_sql(
            fit.to_sql("sqlite", type=["node", "class", "prob", "vector"]), database
        )
    added = ["node", "prediction", "prob_died", "prob_survived", "class_number"]
    assert scored.columns.tolist() == [*data.columns, *added]
    for name, kind in (("node", "node"), ("prediction", "class"), ("class_number", "vector")):
        assert scored[name].tolist() == fit.predict(data, kind).tolist()
    np.testing.assert_allclose(scored[added[2:4]], fit.predict(data))
