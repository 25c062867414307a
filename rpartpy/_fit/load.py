"""`load()`: from a saved file to the fit of its kind."""

import os

from rpartpy._cart.result import Details
from rpartpy._fit.chaid_fit import ChaidFit
from rpartpy._fit.rpart_fit import RpartFit


def load(path: str | os.PathLike[str]) -> RpartFit | ChaidFit:
    """Read a fit that `save` wrote. No code in the file is run.

    Parameters
    ----------
    path : str or path

    Returns
    -------
    RpartFit or ChaidFit
        It does all that the saved one did, except what needs the training rows.

    Raises
    ------
    ValueError
        If the file is cut short, edited, too large, or from a later version of the format.

    Examples
    --------
    >>> import rpartpy as rp
    >>> fit = rp.rpart("Kyphosis ~ .", rp.datasets.load("kyphosis"), seed=1)
    >>> fit.save("tree.json")
    >>> str(rp.load("tree.json")) == str(fit)
    True
    """
    from rpartpy._saved.saving import read

    model, details = read(path)
    return (RpartFit if isinstance(details, Details) else ChaidFit)(model, details)
