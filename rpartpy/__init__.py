"""Classification and regression trees that equal R's rpart and SPSS's CHAID."""

from rpartpy import datasets, merge
from rpartpy._cart.control import rpart_control
from rpartpy._cart.methods.user import Method
from rpartpy._data.sample_design import SampleDesign
from rpartpy._document.summary import Summary
from rpartpy._fit.chaid import chaid
from rpartpy._fit.chaid_fit import ChaidFit
from rpartpy._fit.evaluation import Evaluation, Stability
from rpartpy._fit.load import load
from rpartpy._fit.presented import TreeFit
from rpartpy._fit.rpart import plotcp, printcp, prune, rpart
from rpartpy._fit.rpart_fit import RpartFit
from rpartpy._messages import TreeWarning
from rpartpy._random.stream import RRandom
from rpartpy._tree.model import Risk
from rpartpy._versions import __version__ as __version__
from rpartpy._versions import show_versions
from rpartpy.merge import Floating, Free, Monotonic

__all__ = [
    "ChaidFit",
    "Evaluation",
    "Floating",
    "Free",
    "Method",
    "Monotonic",
    "RRandom",
    "Risk",
    "RpartFit",
    "SampleDesign",
    "Stability",
    "Summary",
    "TreeFit",
    "TreeWarning",
    "chaid",
    "datasets",
    "load",
    "merge",
    "plotcp",
    "printcp",
    "prune",
    "rpart",
    "rpart_control",
    "show_versions",
]
