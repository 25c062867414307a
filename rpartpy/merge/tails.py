"""Logarithms of upper tail probabilities, accurate far beyond the smallest float."""

import math

from rpartpy._jit import kernel

PRECISION = 1e-15
MAX_TERMS = 100_000
TINY = 1e-300
# Up to here erfc does not underflow, and from here on Stirling's series is exact in floats.
ERFC_LIMIT = 600.0
STIRLING_LIMIT = 1_000.0
HALF_LOG_TWO_PI = 0.9189385332046728


@kernel
def log_chi_square_tail(statistic: float, df: float) -> float:
    """log P(χ² > statistic), by the incomplete gamma function."""
    a, x = df / 2, statistic / 2
    if not (x > 0 and a > 0):
        return 0.0
    if math.isinf(x):
        return -math.inf
    if df == 1 and x < ERFC_LIMIT:
        return math.log(math.erfc(math.sqrt(x)))
    log_factor = a * math.log(x) - x - _log_gamma(a)
    if x < a + 1:
        return math.log1p(-math.exp(log_factor) * _gamma_series(a, x))
    return log_factor - math.log(_gamma_fraction(a, x))


@kernel
def log_f_tail(statistic: float, df: float, residual_df: float) -> float:
    """log P(F > statistic), by the incomplete beta function."""
    if math.isinf(statistic):
        return -math.inf
    if not (statistic > TINY and df > 0 and residual_df > 0):
        return 0.0
    a, b, odds = residual_df / 2, df / 2, statistic * (df / residual_df)
    log_factor = b * math.log(odds) - (a + b) * math.log1p(odds) - _log_beta(a, b)
    if odds * (a + 1) > b + 1:
        return log_factor - math.log(a * _beta_fraction(a, b, 1 / (1 + odds)))
    below = math.exp(log_factor) / (b * _beta_fraction(b, a, odds / (1 + odds)))
    return math.log1p(-min(below, 1 - PRECISION))


@kernel
def _gamma_series(a: float, x: float) -> float:
    term = total = 1 / a
    for k in range(1, MAX_TERMS):
        term *= x / (a + k)
        total += term
        if term < total * PRECISION:
            break
    return total


@kernel
def _gamma_fraction(a: float, x: float) -> float:
    value = upper = x + 1 - a
    lower = 0.0
    for k in range(1, MAX_TERMS):
        upper, lower = _lentz(k * (a - k), x + 1 - a + 2 * k, upper, lower)
        value *= upper * lower
        if abs(upper * lower - 1) < PRECISION:
            break
    return value


@kernel
def _beta_fraction(a: float, b: float, x: float) -> float:
    value, upper, lower = 1.0, 1.0, 0.0
    for k in range(MAX_TERMS):
        before, base = value, a + 2 * k
        upper, lower = _lentz(-(a + k) * (a + b + k) * x / (base * (base + 1)), 1.0, upper, lower)
        value *= upper * lower
        even = (k + 1) * (b - k - 1) * x / ((base + 1) * (base + 2))
        upper, lower = _lentz(even, 1.0, upper, lower)
        value *= upper * lower
        if abs(value - before) < PRECISION * abs(value):
            break
    return value


@kernel
def _lentz(numerator: float, denominator: float, upper: float, lower: float) -> tuple[float, float]:
    """One more level of a continued fraction, by Lentz's method."""
    upper, lower = denominator + numerator / upper, denominator + numerator * lower
    return upper if upper != 0 else TINY, 1 / (lower if lower != 0 else TINY)


@kernel
def _log_beta(a: float, b: float) -> float:
    if a < STIRLING_LIMIT:
        return _log_gamma(a) + _log_gamma(b) - _log_gamma(a + b)
    # lgamma(a + b) - lgamma(a) would lose a digit for every tenfold in the sample's size.
    rise = (a - 0.5) * math.log1p(b / a) + b * (math.log(a + b) - 1) - b / (12 * a * (a + b))
    return _log_gamma(b) - rise


@kernel
def _log_gamma(x: float) -> float:
    """By Stirling's series, because Python's lgamma and C's differ in the last bit."""
    product = 1.0
    while x < 16:
        product, x = product * x, x + 1
    s = 1 / (x * x)
    series = (1 / 12 - s * (1 / 360 - s * (1 / 1260 - s * (1 / 1680 - s / 1188)))) / x
    return (x - 0.5) * math.log(x) - x + HALF_LOG_TWO_PI + series - math.log(product)
