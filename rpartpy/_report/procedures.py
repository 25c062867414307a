"""What the methods paragraph says of each algorithm."""

import numpy as np

from rpartpy._cart import result
from rpartpy._cart.control import MAX_DEPTH
from rpartpy._cart.editing import in_order
from rpartpy._cart.kernel.state import PRUNED, SNIPPED
from rpartpy._chaid import details as chaid
from rpartpy._document.cells import counted, in_prose
from rpartpy._report.design_sentences import list_design_features
from rpartpy._report.methods import MOST_NAMED, Procedure, edit_clause, plain_type
from rpartpy._report.rules import missing_branches
from rpartpy._text.cp_values import format_cp
from rpartpy._text.wording import cut_text, has_levels
from rpartpy._tree.model import Model
from rpartpy._tree.structure import NONE

_CHAID_NAMES = {
    "spss": "CHAID (Kass, 1980), in the variant that SPSS uses,",
    "kass": "CHAID (Kass, 1980)",
    "exhaustive": "exhaustive CHAID (Biggs, de Ville and Suen, 1991)",
}
_TESTS = {
    "pearson": ("Pearson's chi-square test", "the Rao-Scott form of Pearson's chi-square test"),
    "likelihood": ("the likelihood-ratio test", "the Rao-Scott form of the likelihood-ratio test"),
    "ordinal": (
        "a row-effects test for ordered classes",
        "a design-based Wald test of mean scores",
    ),
    "f": ("the F test of equal means", "a design-based Wald test of equal means"),
}
_PRUNING_RULES = {
    "1se": "the smallest subtree whose cross-validated error was within one standard error of the "
    "least",
    "min": "the subtree with the least cross-validated error",
    "leaves": "the largest optimal subtree of at most {leaves:,} leaves",
}


def rpart_procedure(model: Model, details: result.Details, folds: int) -> Procedure:
    """`folds` is 0 if their number is not known."""
    rules, measure = details.rules, details.pruning_measure
    depth = f", nor below depth {rules.maxdepth}" * (rules.maxdepth < MAX_DEPTH)
    relative = f"the {'relative error' if measure is None else f'relative {measure}'}"
    stopping = (
        f"No node of fewer than {rules.minsplit:,} observations was split{depth}; a leaf had to "
        f"hold at least {rules.minbucket:,}; and a branch was kept only if it lowered "
        f"{relative} by more than cp = {rules.cp:g} for each of its splits, on average."
    )
    sentences = [
        f"Each binary split was chosen {details.method.criterion_text(details.parms)}.",
        _prior(model, details),
        "Each predictor's improvement was divided by a cost of its own."
        * bool(np.ptp(details.costs)),
        stopping,
        _surrogates(model, details),
    ]
    changes = [
        _describe_pruning(step, model, details)
        if isinstance(step, result.Pruning)
        else edit_clause(model, step)
        for step in in_order(model.edits, details.prunings)
    ]
    if not changes:  # a file of version 1 has no record but its leaves
        done = {"the tree was pruned": PRUNED, "the analyst cut back some branches": SNIPPED}
        changes = [clause for clause, reason in done.items() if reason in details.reason]
    checks = []
    if details.is_cross_validated:
        checks = [
            f"The error of each subtree was estimated by {f'{folds}-fold ' * bool(folds)}"
            "cross-validation."
        ]
    name = "recursive partitioning (Breiman, Friedman, Olshen and Stone, 1984), as in R's rpart,"
    return Procedure(
        name, list(map(plain_type, model.schema.predictors)), sentences, changes, checks
    )


def _prior(model: Model, details: result.Details) -> str:
    prior = details.parms.get("prior") if model.classes is not None else None
    if prior is None or not model.has_prior:
        return ""
    if len(prior) > MOST_NAMED:
        return "The classes were given prior probabilities other than their observed shares."
    shares = [
        f"{share:.3g} for {name}" for share, name in zip(prior, model.class_names, strict=True)
    ]
    return f"The prior probabilities were {in_prose(shares)}."


def _surrogates(model: Model, details: result.Details) -> str:
    rules = details.rules
    if not any(variable.has_gaps for variable in model.schema.predictors):
        return _no_gaps(model)
    last = "went with the majority" if rules.usesurrogate == 2 else "stayed at that node"
    if rules.usesurrogate == 2 and NONE in missing_branches(model.tree):
        last += ", or stayed at that node if the two sides were equal"
    if rules.usesurrogate and rules.maxsurrogate:
        splits = counted(rules.maxsurrogate, "surrogate split", "surrogate splits")
        last = f"was placed by up to {splits}, and failing those {last}"
    return f"An observation that lacked the variable of a split {last}."


def _no_gaps(model: Model) -> str:
    return f"No predictor had missing values{' in the observations used' * bool(model.dropped)}."


def _describe_pruning(step: result.Pruning, model: Model, details: result.Details) -> str:
    if step.rule == "cp":
        is_last = not model.edits and step is details.prunings[-1]
        weakest = details.complexity[~model.tree.is_leaf].min(initial=np.inf)
        return f"the tree was pruned at cp = {format_cp(step.cp, weakest if is_last else step.cp)}"
    return f"the tree was pruned to {_PRUNING_RULES[step.rule].format(leaves=step.leaves)}"


def chaid_procedure(model: Model, details: chaid.Details) -> Procedure:
    settings, rules = details.settings, details.settings.rules
    min_parent, min_child = settings.size_limits(model.n[0])
    test = _TESTS[rules.test][rules.is_design_based]
    design = model.schema.sample_design
    if design.has_clusters_or_strata:
        test += f", which allows for {list_design_features(design)}"
    elif rules.is_design_based:
        test += ", which allows for the weights but not for strata or clusters"
    elif rules.is_complex_sample:
        test += ", with each table scaled to Kish's effective size"
    merging = f"merged where they did not differ at the {rules.alpha_merge:g} level"
    if rules.algorithm == "exhaustive":
        merging = "merged step by step, and the most significant grouping was kept"
    elif rules.alpha_merge == 1:
        merging = "merged only where they were too small"
    elif rules.resplit:
        merging += ", and merged groups could be split again"
    first = settings.first_split
    sentences = [
        _binning(model, details),
        _floating_codes(model, details),
        f"Groups were compared by {test}. In each node, a predictor's categories were {merging}.",
        "" if first is None else f"The first split was to be on {model.predictor_names[first]}.",
        f"{'Otherwise a' if first is not None else 'A'} node was split on its most significant "
        f"predictor if the {'Bonferroni-' if rules.bonferroni else 'un'}adjusted p was at most "
        f"{settings.alpha_split:g}, down to depth {settings.max_depth}; a parent had to hold at "
        f"least {min_parent:,} observations, and a child {min_child:,}.",
        describe_score_test(model, details),
        "A predictor's missing values formed a category that could join any other or stand alone."
        if any(variable.has_gaps for variable in model.schema.predictors)
        else _no_gaps(model),
    ]
    checks = [f"Its risk was estimated by {details.folds}-fold cross-validation."] * bool(
        details.folds
    )
    changes = [edit_clause(model, edit) for edit in model.edits]
    types = details.kinds or list(map(plain_type, model.schema.predictors))
    return Procedure(_CHAID_NAMES[rules.algorithm], types, sentences, changes, checks)


def describe_score_test(model: Model, details: chaid.Details) -> str:
    if all(np.isnan(found.score_log_p).all() for found in details.candidates[:1]):
        return ""
    variance = (
        "between-cluster variance" if model.schema.sample_design.cluster_count else "variance"
    )
    return (
        f"A predictor was eligible only if it also passed a score test at that level, with the "
        f"{variance} estimated under independence."
    )


def _binning(model: Model, details: chaid.Details) -> str:
    binned = [j for j, variable in enumerate(model.schema.predictors) if not has_levels(variable)]
    if not binned:
        return ""
    names = [model.predictor_names[j] for j in binned]
    whose = in_prose(names) if len(names) <= MOST_NAMED else f"{len(names):,} predictors"
    if details.counts is None:
        return f"The values of {whose} were first divided into intervals."
    codings = [details.counts.codings[j] for j in binned]
    intervals = counted(max(coding.size for coding in codings), "interval", "intervals")
    by_hand = [name for name, own in zip(names, codings, strict=True) if own.edges is not None]
    edges = f", at edges that the analyst chose for {in_prose(by_hand)}" * bool(by_hand)
    return f"The values of {whose} were first divided into at most {intervals}{edges}."


def _floating_codes(model: Model, details: chaid.Details) -> str:
    codes = []
    for variable, coding in zip(
        model.schema.predictors, details.counts.codings if details.counts else (), strict=False
    ):
        own = [cut_text(variable, value) for value in coding.floating_values]
        own += model.names.levels(variable)[coding.size :] if variable.scale.is_category else ()
        codes += [f"{in_prose(own, 'or')} in {model.names.term(variable)}"] * bool(own)
    return f"A floating code ({'; '.join(codes)}) could join any category." * bool(codes)
