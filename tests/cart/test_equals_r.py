"""Every output of a fit against the same output recorded from R."""

import numpy as np
import pytest
from cart.recordings import (
    CASES,
    ROWS,
    cases_with,
    comparable,
    data_of,
    fit_of,
    generator,
    recorded,
    with_holes,
)

import rpartpy as rp

pytestmark = [
    pytest.mark.filterwarnings("ignore:The class.* fewer rows"),
    pytest.mark.filterwarnings("ignore:'(Tires|Model2)' looks like an ID"),
    pytest.mark.filterwarnings("ignore:Some rows lack"),
]


def each_case(output):
    cases = [
        pytest.param(name, recorded("fits")[name][output], id=name) for name in cases_with(output)
    ]
    return pytest.mark.parametrize(("name", "in_r"), cases)


def assert_close(ours, in_r):
    ours, in_r = np.asarray(ours, float), np.asarray(in_r, float)
    np.testing.assert_allclose(ours, in_r.reshape(ours.shape), rtol=1e-8, atol=1e-11)


def middle_cp(name):
    return recorded("fits")[name]["cp"]


def class_numbers(fit, labels):
    if fit.classes is None:
        return labels
    return labels.astype(object).map(lambda label: fit.classes.index(label) + 1)


def test_the_example_on_rs_help_page():
    fit = rp.rpart("Mileage ~ Weight", rp.datasets.load("car.test.frame"), seed=1)
    assert fit.cptable["xerror"].round(5).tolist() == [1.03378, 0.58366, 0.44092, 0.44158]


@each_case("print")
def test_print(name, in_r):
    assert comparable(str(fit_of(name))) == comparable(in_r["whole"])
    assert comparable(str(rp.prune(fit_of(name), middle_cp(name)))) == comparable(in_r["pruned"])


@each_case("printcp")
def test_printcp(name, in_r, capsys):
    rp.printcp(fit_of(name))
    assert comparable(capsys.readouterr().out) == comparable(in_r["whole"])
    fit_of(name).prune(middle_cp(name)).printcp(digits=3)
    assert comparable(capsys.readouterr().out) == comparable(in_r["pruned"])


@each_case("summary")
def test_summary(name, in_r):
    assert comparable(str(fit_of(name).summary())) == comparable(in_r["whole"])
    short = fit_of(name).summary(cp=middle_cp(name), digits=4)
    assert comparable(str(short)) == comparable(in_r["short"])


@each_case("cptable")
def test_cptable(name, in_r):
    assert_close(fit_of(name).cptable, in_r)


@each_case("importance")
def test_variable_importance(name, in_r):
    assert fit_of(name).variable_importance.to_dict() == pytest.approx(dict(in_r), rel=1e-8)


@each_case("frame")
def test_frame(name, in_r):
    fit = fit_of(name)
    frame = fit.frame.assign(yval=class_numbers(fit, fit.frame["yval"]))
    assert (frame.index.tolist(), frame["var"].tolist()) == (in_r["node"], in_r["var"])
    assert_close(frame.iloc[:, 1:8], in_r["numbers"])


@each_case("splits")
def test_splits(name, in_r):
    splits = fit_of(name).splits
    assert splits.index.tolist() == in_r["variable"]
    for ours, index in zip(splits["index"], in_r["index"], strict=True):
        assert ours == (index if isinstance(index, str) else pytest.approx(index, rel=1e-8))
    assert_close(splits[["count", "ncat", "improve", "adj"]], in_r["numbers"])


@each_case("where")
def test_where(name, in_r):
    assert fit_of(name).predict(type="node").head(ROWS).tolist() == in_r


@each_case("predict")
def test_predict(name, in_r):
    fit, holes = fit_of(name), with_holes(data_of(CASES[name]))
    for kind, values in in_r.items():
        assert_close(fit.predict(holes, kind), values)
    if fit.classes:
        assert class_numbers(fit, fit.predict(holes, "class")).tolist() == in_r["vector"]


@each_case("residuals")
def test_residuals(name, in_r):
    for kind, values in in_r.items():
        assert_close(fit_of(name).residuals(kind).head(ROWS), values)


@each_case("xpred")
def test_xpred(name, in_r):
    held_out = fit_of(name).xpred(5, seed=generator(CASES[name])).head(ROWS)
    assert_close(class_numbers(fit_of(name), held_out), in_r)


@each_case("labels")
def test_labels(name, in_r):
    fit = fit_of(name)
    assert fit.labels().tolist() == in_r["letters"]
    assert fit.labels(digits=6, minlength=0).tolist() == in_r["full"]
    assert fit.labels(digits=2, minlength=3).tolist() == in_r["short"]
    assert fit.labels(minlength=0, collapse=False).to_numpy().tolist() == in_r["sides"]


@each_case("path")
def test_path(name, in_r, capsys):
    fit_of(name).path(fit_of(name).frame.index[-2:])
    assert comparable(capsys.readouterr().out) == comparable(in_r)


@each_case("snip")
def test_snip(name, in_r):
    assert comparable(str(fit_of(name).snip(in_r["node"]))) == comparable(in_r["print"])
