"""The messages of evaluate(), validate(), stability() and the survival methods."""

from remedies.cases import DATA, chaid, each, error, follow, having, rpart, then

CLASSES, THREE, SURVIVAL = rpart("c ~ x"), rpart("g ~ x"), rpart("Surv(y, died) ~ x")


def without_rows(grow):
    return lambda: grow()._without_rows()


CASES = [
    error(
        "Profit needs prices",
        then(CLASSES, "plot_gains", kind="profit"),
        then(CLASSES, "plot_gains", revenue={"yes": 50}, expense=1),
    ),
    error(
        "as a dict by class",
        then(CLASSES, "gains", revenue=[0, 5]),
        then(CLASSES, "gains", revenue={"yes": 5}),
        then(CLASSES, "gains", revenue=5),
    ),
    error(
        "revenue and expense are by class",
        then(rpart(), "gains", expense=1),
        then(rpart(), "gains"),
    ),
    error(
        "Profit needs one tree's",
        lambda: CLASSES().validate().gains(expense=1),
        lambda: CLASSES().evaluate(DATA).gains(expense=1),
    ),
    error(
        "needs the training rows",
        then(without_rows(CLASSES), "evaluate"),
        then(without_rows(CLASSES), "evaluate", DATA),
    ),
    error(
        "validate() needs the training rows",
        then(without_rows(chaid()), "validate"),
        then(chaid(), "validate"),
    ),
    error(
        "Add what was observed",
        then(CLASSES, "evaluate", DATA[["x"]]),
        then(CLASSES, "evaluate", DATA),
    ),
    error(
        "has only one class",
        then(CLASSES, "evaluate", DATA[:9]),
        then(CLASSES, "confusion", DATA[:9]),
    ),
    error(
        "is infinite in rows",
        then(rpart(), "evaluate", having(y=1 / (DATA.x - 1))),
        then(rpart(), "evaluate", having(y=1 / (DATA.x - 1))[1:]),
    ),
    error(
        "target and threshold are for classes",
        then(rpart(), "evaluate", threshold=0.5),
        then(rpart(), "evaluate"),
    ),
    error(
        "Say which class",
        then(THREE, "evaluate", threshold=0.5),
        then(THREE, "evaluate", threshold=0.5, target="low"),
    ),
    error(
        "needs a class",
        lambda: THREE().evaluate().plot_roc(),
        lambda: THREE().evaluate(target="low").plot_roc(),
    ),
    error(
        "Use plot_calibration",
        lambda: rpart()().evaluate().plot_roc(),
        lambda: rpart()().evaluate().plot_calibration(),
    ),
    error(
        "Pass it to validate()",
        lambda: CLASSES().validate().gains("no"),
        lambda: CLASSES().validate(target="no").gains(),
    ),
    error(
        "level must be between 0 and 1",
        then(CLASSES, "evaluate", level=95),
        then(CLASSES, "evaluate", level=0.95),
    ),
    error(
        "folds must be from 2 to", then(CLASSES, "validate", 61), then(CLASSES, "validate", 60, 1)
    ),
    error("folds=1 holds no rows out", then(CLASSES, "validate", 1), then(CLASSES, "validate", 2)),
    error("is for survival trees", then(rpart(), "survival"), then(SURVIVAL, "survival")),
    error(
        "is for survival trees. Fit",
        then(chaid(), "predict", type="median"),
        then(SURVIVAL, "predict", type="median"),
    ),
    error(
        'Use type="node"',
        then(SURVIVAL, "to_sql", "sqlite", type="median"),
        then(SURVIVAL, "to_sql", "sqlite", type="node"),
    ),
    error(
        "name the times to keep",
        then(without_rows(SURVIVAL), "survival"),
        then(SURVIVAL, "save", "fit.json", times=[1, 5]),
    ),
]


@each(CASES)
def test_each_remedy_works(gives, piece, slip, remedies):
    follow(gives, piece, slip, remedies)
