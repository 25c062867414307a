"""Where R is wrong, hangs or refuses, the right value. docs/differences-from-r.md lists them."""

import numpy as np
import pandas as pd
import pytest
from cart.cart_samples import assert_same_fit, grow, leaves, simulate
from cart.written_methods import Anova

import rpartpy as rp
from rpartpy import TreeWarning
from rpartpy.datasets import load

KYPHOSIS = "Kyphosis ~ Age + Number + Start"
STEP = pd.DataFrame({"x": np.arange(1.0, 101), "y": np.repeat([0.0, 1.0], 50)})


def kyphosis(**options):
    return rp.rpart(KYPHOSIS, load("kyphosis"), **{"seed": 1} | options)


def half_missing_noise():
    random = np.random.default_rng(0)
    data = pd.DataFrame({"x": random.random(400), "z": 1.0, "y": random.normal(size=400)})
    return data.assign(x=data.x.mask(data.index % 2 == 0))


def relative_error(predictions, y):
    return ((predictions - y) ** 2).sum() / ((y - y.mean()) ** 2).sum()


class TestGrowing:
    def test_minsplit_1_grows_like_minsplit_2(self):
        one, two = (rp.rpart("mpg ~ .", load("mtcars"), minsplit=m, seed=1) for m in (1, 2))
        assert leaves(one) > 5
        assert str(one) == str(two)

    @pytest.mark.parametrize(("errors", "kept"), [(0, False), (1, False), (2, True)])
    def test_a_factor_surrogate_needs_two_errors_as_in_r(self, errors, kept):
        level = np.where((STEP.x > 50) | STEP.x.isin([10, 20][:errors]), "high", "low")
        fit = rp.rpart("y ~ x + level", STEP.assign(level=level))
        assert ("level" in fit.variable_importance) == kept

    def test_infinities_are_values_in_fitting_and_predicting(self):
        x = np.repeat([0.0, 1, 2, np.inf], 10)
        data = pd.DataFrame({"x": x, "y": np.repeat([25.0, 0, 0, 9], 10)})
        fit = rp.rpart("y ~ log(x)", data)
        assert fit.predict().tolist() == fit.predict(data).tolist() == data.y.tolist()
        assert np.isfinite(fit.splits["index"].astype(float)).all()

    @pytest.mark.parametrize(
        "pair", [(1, 1 + 2**-52), (1e308, 1.7e308), (-np.inf, np.inf), (0, 5e-324)]
    )
    def test_a_cut_parts_any_two_values(self, pair):
        data = STEP.assign(x=np.repeat(pair, 50))
        assert rp.rpart("y ~ x", data).predict(data).tolist() == data.y.tolist()

    @pytest.mark.parametrize("value", [0.0, 0.1, 1.0, -1e9 / 3])
    def test_a_constant_response_is_a_root(self, value):
        fit = rp.rpart("y ~ x", STEP.assign(y=value), cp=0)
        assert fit.frame[["dev", "yval"]].to_numpy().tolist() == [[0, value]]
        assert np.isfinite(fit.cptable).all(axis=None)

    def test_two_values_need_one_split(self):
        assert leaves(rp.rpart("y ~ x", STEP.assign(y=STEP.y * 0.6 + 0.1), cp=0, minsplit=2)) == 2

    def test_the_best_two_of_a_short_list_are_kept(self):
        formula, cars = "mpg ~ qsec + drat + wt + hp + disp", load("mtcars")
        full = rp.rpart(formula, cars, maxdepth=1).splits
        short = rp.rpart(formula, cars, maxdepth=1, maxcompete=1, maxsurrogate=2).splits
        pd.testing.assert_frame_equal(short, full.iloc[[0, 1, 5, 6]])

    def test_300_levels_and_three_classes(self):
        random = np.random.default_rng(1)
        level = random.integers(300, size=9_000)
        truth = np.array(list("abc"))[level % 3]
        data = pd.DataFrame({"f": [f"level {k}" for k in level], "y": truth})
        fit = rp.rpart("y ~ f", data, seed=1)
        assert (leaves(fit), fit.predict(type="class").tolist()) == (3, truth.tolist())
        assert "approximate: 300 levels" in str(fit.summary())

    def test_an_unused_first_class_does_not_spoil_a_split_on_many_levels(self):
        data = simulate(1, 2_000, levels=40)
        spare = data.assign(two=pd.Categorical(data.two, ["maybe", "no", "yes"]))
        plain, padded = (grow(d, "two", ["factor"], maxdepth=1, cp=-1) for d in (data, spare))
        assert padded.splits["index"].tolist() == plain.splits["index"].tolist()

    def test_information_finds_a_pure_side_under_fractional_weights(self):
        for seed in range(20):
            w = np.random.default_rng(seed).uniform(0.5, 3, 100).round(3)
            fit = rp.rpart("y ~ x", STEP, "class", weights=w, parms={"split": "information"})
            sides = np.array([w[:50].sum(), w[50:].sum()])
            assert fit.splits["index"].tolist() == [50.5]
            assert fit.splits.improve.iloc[0] == pytest.approx(-sides @ np.log(sides / w.sum()))

    def test_the_depth_limit_is_30_and_the_leaf_says_so(self):
        data = pd.DataFrame({"x": np.arange(40), "y": 10.0 ** np.arange(40)})
        nodes = rp.rpart("y ~ x", data.assign(y=-data.y), minsplit=2, cp=0, xval=0).nodes
        assert nodes.depth.max() == 30
        assert nodes.stop_reason.str.contains("the deepest allowed").any()
        with pytest.raises(ValueError, match="maxdepth must be between 1 and 30"):
            kyphosis(maxdepth=31)

    def test_a_written_methods_factor_split_keeps_minbucket_on_both_sides(self):
        data = pd.DataFrame({"f": ["a"] + ["b"] * 20 + ["c"] * 20, "y": [-90.0] + [0, 1] * 20})
        assert rp.rpart("y ~ f", data, Anova(), cp=0).frame.n.tolist() == [41, 21, 20]


class TestRowsWithoutADirection:
    @pytest.mark.parametrize(
        "options", [{"usesurrogate": 0}, {"usesurrogate": 1}, {"maxsurrogate": 0}]
    )
    def test_rel_error_counts_every_row(self, options):
        data = half_missing_noise()
        fit = rp.rpart("y ~ x + z", data, cp=0.001, **options)
        assert leaves(fit) > 1
        assert fit.cptable["rel error"].iloc[-1] == pytest.approx(
            relative_error(fit.predict(data), data.y)
        )

    def test_an_even_split_strands_rows_at_their_own_loss(self):
        data = pd.concat([STEP, pd.DataFrame({"y": [0.0, 1] * 10})]).assign(z=1)
        fit = rp.rpart("y ~ x + z", data)
        assert fit.cptable["rel error"].tolist() == pytest.approx([1, 20 / 120])
        assert "20 observations remain" in str(fit.summary())

    def test_the_majority_rule_holds_without_surrogates(self):
        fit = rp.rpart("y ~ x + z", half_missing_noise(), maxsurrogate=0, maxdepth=1, cp=0)
        assert fit.frame.n.iloc[1:].sum() == 400

    @pytest.mark.parametrize("usesurrogate", [0, 1])
    def test_a_stuck_held_out_row_is_scored_where_it_stops(self, usesurrogate):
        data = half_missing_noise()
        fit = rp.rpart("y ~ x + z", data, cp=0.001, usesurrogate=usesurrogate, seed=1)
        errors = fit.xpred().apply(relative_error, y=data.y)
        assert len(errors) > 1
        assert fit.cptable.xerror.tolist() == pytest.approx(errors.tolist())

    def test_the_majority_is_by_weight_in_predicting_too(self):
        data = pd.DataFrame({"x": [*range(30), None], "z": 1, "y": [0] * 20 + [1] * 11})
        fit = rp.rpart("y ~ x + z", data, weights=[1] * 20 + [5] * 11)
        assert fit.predict().iloc[-1] == fit.predict(data).iloc[-1] == 1

    def test_a_weightless_row_of_an_unseen_level_goes_by_surrogates(self):
        data = STEP.assign(f=np.repeat(["a", "b"], 50), w=1)
        data.loc[99, ["f", "w"]] = "c", 0
        fit = rp.rpart("y ~ f + x", data, weights="w", cost=[1, 2])
        assert (fit.frame["var"][1], fit.frame.n.tolist()) == ("f", [100, 50, 50])
        assert fit.predict().iloc[-1] == fit.predict(data).iloc[-1] == 1


class TestCrossValidation:
    @pytest.mark.parametrize(("r_loss_order", "at_the_root"), [(False, 2.06), (True, 4.27)])
    def test_the_loss_matrix_is_not_transposed(self, r_loss_order, at_the_root):
        loss, truth = np.array([[0, 1], [4, 0]]), load("kyphosis").Kyphosis.cat.codes
        fit = kyphosis(parms={"loss": loss}, xval=81, r_loss_order=r_loss_order)
        charged = loss.T if r_loss_order else loss
        losses = fit.xpred(81).apply(lambda held_out: charged[truth, held_out.cat.codes].sum())
        assert fit.cptable.xerror.tolist() == pytest.approx((losses / 64).tolist())
        assert round(fit.cptable.xerror[1], 2) == at_the_root

    @pytest.mark.parametrize("labels", [range(10), range(11, 21), list("abcdefghij")])
    def test_any_fold_labels_work(self, labels):
        fold = np.arange(81) % 10
        assert kyphosis(xval=np.array(labels)[fold]).cptable.equals(kyphosis(xval=fold + 1).cptable)

    def test_a_root_reports_its_real_xerror(self):
        cars = load("mtcars")
        fit = rp.rpart("mpg ~ wt", cars, cp=0.9, xval=32)
        assert fit.cptable.xerror.tolist() == pytest.approx([(32 / 31) ** 2])

    def test_xpred_keeps_no_state_and_grows_as_deep_as_asked(self):
        cars, cps = load("car.test.frame"), np.array([0.5, 0.001])
        fit, deep = (rp.rpart("Price ~ Weight + HP", cars, cp=cp, seed=1) for cp in (0.2, 0.001))
        first = fit.xpred(cp=cps)
        kyphosis()
        assert first.equals(fit.xpred(cp=cps))
        assert first.equals(deep.xpred(cp=cps))
        assert cps.tolist() == [0.5, 0.001]

    def test_xpred_honours_costs(self):
        fit = kyphosis(cost={"Start": 1e6, "Number": 1e6}, maxdepth=1, cp=-1)
        alone = rp.rpart("Kyphosis ~ Age", load("kyphosis"), maxdepth=1, cp=-1, seed=1)
        assert fit.xpred(cp=0).equals(alone.xpred(cp=0))
        assert not fit.xpred(cp=0).equals(kyphosis(maxdepth=1, cp=-1).xpred(cp=0))

    @pytest.mark.parametrize("parms", [{"shrink": 0}, {"method": "sqrt"}])
    def test_a_rate_of_zero_warns(self, parms):
        data = STEP.assign(y=STEP.y * 3)
        with pytest.warns(TreeWarning, match="shrink=0"):
            assert rp.rpart("y ~ x", data, "poisson", parms=parms, seed=1).predict().min() == 0

    @pytest.mark.parametrize(("shrink", "message"), [(0, "shrink=0"), (1, "holds every event")])
    def test_an_infinite_xerror_warns(self, shrink, message):
        data = STEP.assign(y=1.0 * (STEP.x == 100))
        with pytest.warns(TreeWarning, match=message):
            fit = rp.rpart("y ~ x", data, "poisson", parms={"shrink": shrink}, seed=1)
        assert np.isinf(fit.cptable.xerror).all()

    def test_a_class_absent_from_a_fold_warns_and_keeps_its_multiplier(self):
        data = pd.DataFrame({"x": np.arange(100) % 7, "y": ["a"] * 99 + ["b"]})
        with pytest.warns(TreeWarning, match="'b' has fewer rows than there are folds"):
            fit = rp.rpart("y ~ x", data, parms={"prior": [0.5, 0.5]}, seed=1)
        assert fit.cptable.iloc[0, 3:].tolist() == pytest.approx([1.9, 1.0], abs=0.02)

    def test_more_folds_than_rows_leave_one_out(self):
        assert kyphosis(xval=500).cptable.equals(kyphosis(xval=81).cptable)


class TestPruning:
    def test_every_row_of_the_cp_table_is_true_of_its_subtree(self):
        data = load("ptitanic")
        fit = rp.rpart("survived ~ .", data, cp=0.001, xval=0)
        for cp, nsplit, rel_error in fit.cptable.itertuples(index=False):
            pruned = fit.prune(cp)
            wrong = (pruned.predict(data, "class") != data.survived).sum()
            assert (leaves(pruned) - 1, wrong / 500) == (nsplit, pytest.approx(rel_error))
            assert leaves(fit.prune(leaves=nsplit + 1)) == nsplit + 1

    def test_snip_refreshes_the_table_and_the_importance(self):
        snipped, stump = kyphosis().snip(2), kyphosis(maxdepth=1, xval=0)
        pd.testing.assert_frame_equal(snipped.cptable, stump.cptable)
        pd.testing.assert_series_equal(snipped.variable_importance, stump.variable_importance)

    def test_the_exact_cut_is_at_hand_where_the_label_rounds_it(self):
        fit = rp.rpart("y ~ x", STEP.assign(x=STEP.x + 20200070))
        assert (fit.labels()[2], fit.splits["index"].iloc[0]) == ("x< 2.02e+07", 20200120.5)

    def test_a_split_that_changes_no_class_needs_a_negative_cp(self):
        data = STEP.assign(y=np.where((STEP.x > 50) & (STEP.x % 4 == 0), "b", "a"))
        assert [leaves(rp.rpart("y ~ x", data, cp=cp, maxdepth=1)) for cp in (0, -1)] == [1, 2]


class TestResponses:
    def test_probabilities_do_not_depend_on_the_scale_of_the_weights(self):
        scaled = kyphosis(weights=np.full(81, 1 / 81), maxdepth=1)
        pd.testing.assert_frame_equal(scaled.predict(), kyphosis(maxdepth=1).predict())

    def test_an_unused_last_class_has_probability_0(self):
        shares = rp.rpart("Species ~ .", load("iris").head(100)).predict(load("iris"))
        assert shares.sum().tolist() == [50, 100, 0]

    @pytest.mark.parametrize("rows", [slice(0, 50), slice(50, 100)])
    def test_one_class_is_a_root(self, rows):
        iris = load("iris")[rows]
        fit = rp.rpart("Species ~ .", iris)
        assert (leaves(fit), fit.predict(type="class").tolist()) == (1, iris.Species.tolist())

    def test_rate_residuals_are_finite(self):
        solder = load("solder")
        fit = rp.rpart("skips ~ .", solder, "poisson", xval=0)
        rate = fit.predict()
        np.testing.assert_allclose(fit.residuals("pearson"), (solder.skips - rate) / np.sqrt(rate))
        deviance = fit.frame.dev[fit.frame["var"] == "<leaf>"].sum()
        assert (fit.residuals("deviance") ** 2).sum() == pytest.approx(deviance)
        assert (np.sign(fit.residuals("deviance")) == np.sign(fit.residuals())).all()

    def test_survival_residuals_add_up_to_the_deviance(self):
        fit = rp.rpart("Surv(pgtime, pgstat) ~ .", load("stagec"), xval=0)
        deviance = fit.frame.dev[fit.frame["var"] == "<leaf>"].sum()
        assert (fit.residuals("deviance") ** 2).sum() == pytest.approx(deviance)

    def test_start_stop_data_and_zero_times_are_explained(self):
        data = STEP.assign(start=0, time=STEP.x - 1)
        with pytest.raises(ValueError, match=r"(?i)start.stop"):
            rp.rpart("Surv(start, time, y) ~ x", data)
        with pytest.raises(ValueError, match=r"Times must be above 0; see rows 0\."):
            rp.rpart("Surv(time, y) ~ x", data)

    def test_minus_one_drops_no_predictor(self):
        assert_same_fit(rp.rpart(f"{KYPHOSIS} - 1", load("kyphosis"), seed=1), kyphosis())

    @pytest.mark.parametrize(
        ("response", "message"),
        [("cbind(Age, Number)", "a single column"), ("Kyphosis", "holds categories")],
    )
    def test_anova_refuses_what_is_not_one_number(self, response, message):
        with pytest.raises(ValueError, match=message):
            rp.rpart(f"{response} ~ Start", load("kyphosis"), "anova")

    def test_a_logical_response_is_regressed_as_in_r(self):
        assert rp.rpart("y ~ x", STEP.astype({"y": bool})).method == "anova"

    def test_predictions_include_the_offset(self):
        data = STEP.assign(y=STEP.y + STEP.x % 7, base=STEP.x % 7)
        fit = rp.rpart("y ~ x + offset(base)", data, xval=np.arange(100) % 2)
        assert fit.predict().tolist() == fit.predict(data).tolist() == data.y.tolist()
        assert (fit.xpred(np.arange(100) % 2).iloc[:, -1] != data.y).sum() == 1
        assert not fit.residuals().any()

    @pytest.mark.parametrize(
        ("shift", "scale"), [(1e9, 1), (1e15, 1), (0, 1e80), (0, 1e100), (0, 1e-100)]
    )
    def test_an_extreme_response_gives_the_same_table(self, shift, scale):
        cars = load("car.test.frame")
        moved = cars.assign(Mileage=cars.Mileage * float(scale) + shift)
        plain, fit = (rp.rpart("Mileage ~ Weight", d, seed=1) for d in (cars, moved))
        np.testing.assert_allclose(fit.cptable, plain.cptable, rtol=1e-6)
        np.testing.assert_allclose(fit.predict(), plain.predict() * scale + shift)
        assert fit.risk == pytest.approx(np.array(plain.risk) * scale**2, rel=1e-6, abs=0)

    @pytest.mark.parametrize(
        ("top", "message"), [(1e160, "Rescale"), (1e-170, "Rescale"), (np.inf, "infinite in rows")]
    )
    def test_an_impossible_response_is_refused(self, top, message):
        with pytest.raises(ValueError, match=message):
            rp.rpart("y ~ x", STEP.assign(y=np.repeat([0, top], 50)))


class TestArguments:
    def test_only_the_predictors_decide_which_rows_are_used(self):
        air = load("airquality").assign(w=1)
        fits = [
            rp.rpart("Temp ~ Ozone", air),
            rp.rpart("Temp ~ Ozone", air, weights="w"),
            rp.rpart("Temp ~ Ozone + Wind - Wind", air),
        ]
        assert [fit.frame.n[1] for fit in fits] == [116] * 3

    def test_the_dot_leaves_out_columns_that_arguments_name(self):
        data = STEP.assign(w=STEP.y + 1, fold=STEP.x % 3, use=True)
        fit = rp.rpart("y ~ .", data, weights="w", xval="fold", subset="use")
        assert list(fit.design_matrix) == ["x"]

    def test_survival_times_are_rescaled_without_the_weights_as_in_r(self):
        data, formula = load("stagec"), "Surv(pgtime, pgstat) ~ grade"
        assert rp.rpart(formula, data).frame.yval[1] == pytest.approx(1)
        assert rp.rpart(formula, data, weights=1 + data.pgstat).frame.yval[1] > 1.1

    def test_loose_arguments_override_control(self):
        control = kyphosis(cp=0.5, control=rp.rpart_control(minsplit=5, cp=0.1)).control
        assert (control["cp"], control["minsplit"], control["minbucket"]) == (0.5, 5, 2)

    def test_entropy_means_information(self):
        assert_same_fit(*(kyphosis(parms={"split": s}) for s in ("entropy", "information")))

    def test_priors_and_losses_are_matched_by_name(self):
        names = ["present", "absent"]
        loss = pd.DataFrame([[0, 4], [1, 0]], names, names)
        named = kyphosis(parms={"prior": {"present": 0.35, "absent": 0.65}, "loss": loss})
        assert_same_fit(named, kyphosis(parms={"prior": [0.65, 0.35], "loss": [[0, 1], [4, 0]]}))

    def test_priors_need_only_sum_to_1_up_to_rounding(self):
        fit = rp.rpart("Species ~ .", load("iris"), parms={"prior": [0.57, 0.35, 0.08]})
        assert fit.frame.filter(like="prob.").iloc[0].tolist() == pytest.approx([0.57, 0.35, 0.08])

    def test_a_class_of_zero_prior_is_never_predicted(self):
        fit = rp.rpart("Species ~ .", load("iris"), parms={"prior": [0.5, 0, 0.5]})
        assert set(fit.predict(type="class")) == {"setosa", "virginica"}

    @pytest.mark.parametrize("minsplit", [1e10, np.inf])
    def test_a_huge_minsplit_means_a_root(self, minsplit):
        assert leaves(kyphosis(minsplit=minsplit)) == 1


class TestColumns:
    def test_a_date_is_converted_for_a_model_of_times(self):
        days = pd.date_range("2020-01-01", periods=100)
        fit = rp.rpart("y ~ x", STEP.assign(x=days + pd.Timedelta(hours=1)))
        assert fit.predict(pd.DataFrame({"x": days.date})).tolist() == STEP.y.tolist()
        with pytest.raises((TypeError, ValueError), match="'x'"):
            fit.predict(STEP)

    def test_an_unseen_level_and_an_empty_column_count_as_missing(self):
        cars = load("cu.summary")
        fit = rp.rpart("Price ~ Type + Country + Mileage", cars)
        with pytest.warns(TreeWarning, match=r"'Type'.*'Tractor'") as caught:
            unseen = fit.predict(cars.assign(Type="Tractor"))
        assert len(caught) == 1
        assert unseen.equals(fit.predict(cars.assign(Type=None)))
        assert unseen.nunique() > 1

    def test_levels_past_the_52nd_keep_their_names(self):
        data = pd.DataFrame({"f": [f"n{k:02}" for k in range(60)] * 8})
        fit = rp.rpart("y ~ f", data.assign(y=1.0 * (data.f > "n57")))
        assert fit.labels()[3] == "f=n58,n59"

    def test_empty_and_one_level_columns_change_nothing(self):
        data = load("kyphosis").assign(empty=np.nan, same="a")
        assert_same_fit(rp.rpart("Kyphosis ~ .", data, seed=1), kyphosis())

    def test_a_single_row_is_a_root(self):
        assert rp.rpart("y ~ x", STEP.tail(1)).predict(STEP).tolist() == [1] * 100

    def test_backticks_and_text_with_fewer_levels(self):
        data = STEP.assign(**{"the side": np.repeat(["low", "high"], 50)})
        fit = rp.rpart("y ~ `the side`", data)
        assert (fit.labels(minlength=0)[3], fit.predict(data.tail(1)).item()) == (
            "the side=high",
            1,
        )
