"""The textbook recipe on a simulated checkerboard: grow large, cross-validate, choose, prune."""

from collections import Counter

import rpartpy as rp

points = rp.datasets.load("checkerboard")


def grow(seed: int) -> rp.RpartFit:
    return rp.rpart("y ~ X1 + X2", points, minsplit=5, cp=0, seed=seed)


print("1. Grow a tree that is too large. Its first split pays off only through the next two.\n")
large = grow(seed=1)
print(large)

print("\n2. Cross-validate each of its subtrees.")
large.printcp()

print("\n3. Prune to the smallest tree whose xerror is within one xstd of the least.\n")
print(large.prune("1se"))

print("\nThe choice varies with the folds. Over seeds 1 to 20, the 1-SE rule picks:")
sizes = Counter(grow(seed).prune("1se").cptable["nsplit"].iloc[-1] + 1 for seed in range(1, 21))
for leaves, seeds in sorted(sizes.items()):
    print(f"  leaves={leaves} for {seeds} of them")
