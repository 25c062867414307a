"""Magidson's magazine-subscription example, on simulated households: whom should we mail?"""

import rpartpy as rp

mailing = rp.datasets.load("subscription")
tree = rp.chaid(
    "responded ~ .",
    mailing,
    predictor_types={
        "age": "floating",
        "gender": "monotonic",
        "kids": "monotonic",
        "income": "monotonic",
        "bankcard": "monotonic",
        "hhsize": "floating",
        "occup": "free",
    },
)
print(tree)

print("\nHow household size was merged")
print(tree.merge_history(0, "hhsize").to_string())

print("\nThe segments, best first")
columns = ["rule", "n", "response_pct", "cum_n_pct", "cum_gain_pct"]
print(tree.gains()[columns].round(2).to_string())
