"""What formulaic or R would get silently wrong, and text that is no formula."""

import builtins

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rpartpy as rp

DATA = pd.DataFrame(
    {
        "y": [1.0, 2, 4, 8],
        "a": [4, 3, 2, 1],
        "z": [1, 2, 3, 4],
        "g": ["u", "v", None, "u"],
        "day": pd.date_range("2020-01-01", periods=4),
        "size": pd.Categorical(["S", "L", None, "M"], ["S", "M", "L"], ordered=True),
    }
)
AWKWARD = [
    "Sepal.Length", "âge", "class", "yield", "None", "µg", "o", "C", "I", "c", "T", "scale", "log",
    "offset", "t0", "_0", ".hidden", "年齢", "my var", "1", "2nd", "a+b", "a:b", "x~y", "f(x",
    "it's", 'say "x"', ".", " padded ", "two\nlines", "", "print('ran')",
]  # fmt: skip


def terms(formula, data=DATA, **arguments):
    return rp.rpart(formula, data, xval=0, **arguments).design_matrix


@pytest.mark.parametrize("name", AWKWARD)
def test_any_name_works_in_backticks_in_calls_and_under_the_dot(name):
    data = DATA[["y", "z"]].assign(**{name: DATA["a"]})
    found = terms(f"y ~ `{name}` + log(`{name}`) + I(`{name}` + abs(z))", data)
    assert found.columns[0] == name
    np.testing.assert_array_equal(found.T, [DATA["a"], np.log(DATA["a"]), [5] * 4])
    assert list(terms("y ~ .", data)) == ["z", name]
    assert list(terms(f"log(`{name}`) ~ .", data)) == ["y", "z"]
    assert list(terms(f"y ~ . - `{name}`", data)) == ["z"]


@pytest.mark.parametrize("name", AWKWARD[: AWKWARD.index("my var")])
def test_dotted_accented_and_keyword_names_need_no_backticks(name):
    data = DATA.assign(**{name: DATA["a"]})
    found = terms(f"y ~ {name} + log({name}) + C({name})", data)
    assert list(found) == [name, f"log({name})", f"C({name})"]
    assert list(found.iloc[:, 2].cat.categories) == [1, 2, 3, 4]


@pytest.mark.parametrize(
    "response",
    [
        "Surv(time, pg.stat)",
        "Surv(event = pg.stat, time)",
        "cbind(time, pg.stat)",
        "time > pg.stat",
    ],
)
def test_the_dot_leaves_out_every_column_of_the_response(response):
    data = pd.DataFrame({"time": [1, 2, 3, 4], "x": 1, "pg.stat": [1, 0, 1, 1]})
    assert list(terms(f"{response} ~ .", data)) == ["x"]


def test_the_dot_leaves_out_the_columns_that_arguments_name(grow):
    data = DATA[["y", "a", "z"]].assign(use=True, fold=[1, 2, 1, 2])
    assert list(grow("y ~ .", data, weights="z", subset="use", xval="fold").design_matrix) == ["a"]


@pytest.mark.parametrize("formula", ["y ~ a + z - 1", "y ~ 0 + a + z", "y ~ -1 + a + z + 1"])
def test_the_intercept_means_nothing(formula):
    assert list(terms(formula)) == ["a", "z"]


@pytest.mark.parametrize("formula", ["y ~ a + 1", "y ~ . - 1"])
def test_a_column_named_1_is_not_taken_for_the_intercept(formula):
    with pytest.raises(ValueError, match="put it in backticks: `1`"):
        terms(formula, DATA.rename(columns={"z": 1}))


def test_a_term_and_a_column_cannot_share_a_name():
    with pytest.raises(ValueError, match="both a column and a calculation"):
        terms("y ~ . + log(z)", DATA.assign(**{"log(z)": 0}))


def test_pythons_spellings_are_accepted():
    found = terms("y ~ I(z**2) + np.log(z) + ifelse(z > 1 && z < 4, True, False)")
    np.testing.assert_array_equal(found.astype(float).T, [DATA.z**2, np.log(DATA.z), [0, 1, 1, 0]])


@pytest.mark.parametrize("dtype", [object, "string", "string[pyarrow]", "large_string[pyarrow]"])
def test_text_is_one_categorical_column_that_keeps_its_gaps(dtype):
    found = terms("y ~ g + size + z", DATA.astype({"g": dtype}))
    pd.testing.assert_frame_equal(found[["g", "size"]], DATA[["g", "size"]].astype("category"))


def test_the_response_may_be_calculated(grow):
    assert grow("y^2 / 2 ~ z", DATA).predict()[0] == (DATA["y"] ** 2).mean() / 2
    assert grow("as.factor(y) ~ z", DATA).classes == [1, 2, 4, 8]
    assert grow("ifelse(y > 2, 'High', 'low') ~ z", DATA).classes == ["High", "low"]


def test_offsets_are_taken_off_the_response_and_added_to_predictions():
    fit = rp.rpart("y ~ a + offset(z) + offset(2 * a)", DATA, xval=0)
    level = (DATA["y"] - DATA["z"] - 2 * DATA["a"]).mean()
    assert list(fit.predict(DATA.assign(z=100, a=0))) == [level + 100] * 4


def test_levels_of_numbers_are_printed_whole_and_matched_by_value():
    data = pd.DataFrame({"cyl": [10.0, 4.0, 8.0] * 10, "y": [1, 0, 1] * 10})
    fit = rp.rpart("y ~ factor(cyl)", data, xval=0)
    assert "factor(cyl)=8,10 " in str(fit)
    assert list(fit.predict(pd.DataFrame({"cyl": [10, 4]}))) == [1, 0]


def test_the_callers_variables_are_not_in_reach():
    outside = np.arange(4)
    with pytest.raises(ValueError, match="Unknown column in the formula: 'outside'"):
        terms("y ~ outside", DATA[: len(outside)])


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("y ~ . - sise", "'sise'. Did you mean 'size'"),
        ("Y ~ a", "Did you mean 'y'"),
        *((f"y ~ {term}", "interaction") for term in ["a:z", "a*z", "a/z", "(a + z)^2", ".^2"]),
        *(
            (f"y ~ {name}(z)", rf"cannot use {name}\(\) here; add its result")
            for name in ["exp10", "scale", "center", "poly", "Surv"]
        ),
        ("scale(y) ~ .", "add its result"),
        ("y ~ log(offset(z))", "offset as a term of its own"),
        *((text, "needs a response, one ~") for text in ["", "y", "~ a", "y ~", "y ~ a ~ z"]),
        *((text, "no predictors") for text in ["y ~ 1", "y ~ a - a", "y ~ offset(z)"]),
        ("y ~ y + a", "both the response and a predictor"),
        ("y ~ a | g", "cannot join the terms"),
        ("y ~ a, z", "cannot join the terms"),
        ("y ~ a z", "joined by"),
        ("y ~ a +", "joined by"),
        ("y ~ a 0", "joined by"),
        ("y ~ a + ()", "joined by"),
        ("y ~ . + -a", "right after another sign"),
        ("my y ~ a", "backticks around a name with spaces"),
        ("y ~ 'a'", "put it in backticks: `a`"),
        ("y ~ a + 2", "not a term"),
        ("y ~ log(2)", "uses no column"),
        ("y ~ (a + z", "do not pair up"),
        ("y ~ a) + (z", "do not pair up"),
        ("y ~ data$a", "bare column names"),
        ("y ~ I(z %o% 2)", "as a column"),
        ("y ~ I(z %in% a)", "list levels as constants"),
        ("y ~ I(z == c(1, 2))", "%in%"),
        ("y ~ I(1 < z < 3)", "a < b & b < c"),
        ("y ~ I(z = 1)", "Compare with =="),
        ("y ~ log(z, 2, 3)", r"write log\(x, base\)"),
        ("y ~ log(base = 2)", r"write log\(x, base\)"),
        ("y ~ factor(z, exclude = 1)", r"write factor\(x, levels, labels\)"),
        ("y ~ factor(size, ordered = FALSE)", "as_unordered"),
        ("y ~ log(g)", r"log\(g\) cannot be computed: it needs numbers.*'u', 'v'"),
        ("y ~ I(g > 'u')", "unordered"),
        ("y ~ I(day > '2020-01-02')", "compares times with text"),
        ("y ~ a + offset(g)", "must be numbers"),
        ("cbind(y) ~ a", "two parts"),
        ("Surv(y, event = ) ~ a", r"write Surv\(time, event\)"),
        ("Surv(a, y, z) ~ g", "Start-stop"),
        (DATA, "formula comes first"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_formula_is_refused_with_its_cause(formula, message):
    with pytest.raises((ValueError, TypeError), match=message):
        terms(formula)


@pytest.mark.parametrize(
    "code",
    ["marker()", "center(marker())", "I(marker())", "{marker()}", "`marker()`", "z.marker()"],
)
def test_no_part_of_a_formula_is_run(code, monkeypatch):
    calls = []
    monkeypatch.setattr(builtins, "marker", lambda: calls.append(code), raising=False)
    for formula in (f"{code} ~ a", f"y ~ {code}"):
        with pytest.raises(ValueError, match="formula"):
            terms(formula)
    assert code in terms("y ~ .", DATA.assign(**{code: 1}))
    assert not calls


ATOMS = st.sampled_from([*DATA, "`a`", "0", "1", "2.5", "1e999", "NA", "TRUE", "'u'", "'M'", "''"])
SIGNS = st.sampled_from([*"+-*/^<&|", ">=", "==", "!=", "%in%"])
NAMES = st.sampled_from(
    [
        "I",
        "log",
        "sqrt",
        "is.na",
        "ifelse",
        "factor",
        "ordered",
        "C",
        "c",
        "offset",
        "Surv",
        "cbind",
    ]
)
EXPRESSIONS = st.recursive(
    ATOMS,
    lambda inner: (
        st.builds("{} {} {}".format, inner, SIGNS, inner)
        | st.builds("{}({})".format, st.sampled_from(["", "!", "-"]), inner)
        | st.builds("{}({})".format, NAMES, st.lists(inner, min_size=1, max_size=3).map(", ".join))
    ),
    max_leaves=6,
)
PIECES = ATOMS | SIGNS | NAMES | st.sampled_from([*"()(),.~=:!` ", "levels"]) | st.text(max_size=2)
SOUP = st.lists(PIECES, max_size=10).map(" ".join)
ALGEBRA = st.lists(st.sampled_from([*"az.+-+-()01"]), max_size=9).map(" ".join)
FORMULAS = st.one_of(
    st.text(),
    st.builds("y ~ {}".format, SOUP | ALGEBRA),
    st.builds("{} ~ .".format, SOUP | EXPRESSIONS),
    st.builds("y ~ z + I({})".format, SOUP | EXPRESSIONS),
    st.builds("y ~ z + I({})".format, EXPRESSIONS),
)


@pytest.mark.filterwarnings("ignore::rpartpy.TreeWarning")
@settings(max_examples=600)
@given(FORMULAS, st.sampled_from([rp.rpart, rp.chaid]))
def test_any_text_gives_a_fit_or_one_of_our_own_errors(formula, algorithm):
    try:
        fit = algorithm(formula, DATA, xval=0)
    except (ValueError, TypeError) as error:
        failure = pytest.ExceptionInfo.from_exception(error).traceback[-1]
        assert "rpartpy" in failure.path.parts
        assert str(failure.statement).lstrip().startswith("raise")
    else:
        again = algorithm(fit.formula, DATA, xval=0)
        assert again.formula == fit.formula
        assert list(again.design_matrix) == list(fit.design_matrix)
