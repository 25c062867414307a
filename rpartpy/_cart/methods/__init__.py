"""The methods, one module each. Nothing outside a method's module asks which one it is."""

from rpartpy._cart.methods.anova import Anova
from rpartpy._cart.methods.base import CartMethod
from rpartpy._cart.methods.classes import Classes
from rpartpy._cart.methods.poisson import Poisson
from rpartpy._cart.methods.survival import Survival
from rpartpy._cart.methods.user import Written
from rpartpy._data.schema import Schema
from rpartpy._messages import choice

METHODS = {method.name: method for method in (Anova(), Classes(), Poisson(), Survival(), Written())}


def chosen_method(given: object, schema: Schema) -> CartMethod:
    """The method that `given` spells or is, or R's default for the response."""
    named = {name: method for name, method in METHODS.items() if method.default_for}
    if given is None:
        holds = "categories" if schema.response[0].scale.is_category else "numbers"
        return next(m for m in named.values() if m.default_for == (schema.response_form or holds))
    if isinstance(given, str):
        return named[choice("method", given, named)]
    return given if isinstance(given, CartMethod) else Written(given)
