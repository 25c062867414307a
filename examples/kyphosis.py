"""R's first rpart example: fit, print, cross-validate and prune."""

import rpartpy as rp

kyphosis = rp.datasets.load("kyphosis")
fit = rp.rpart("Kyphosis ~ Age + Number + Start", kyphosis, method="class", seed=1)
print(fit)
rp.printcp(fit)

rp.plotcp(fit).figure.savefig("kyphosis-cp.png")
print("\nSaved the cp plot as kyphosis-cp.png.")

print("\nOn 81 rows no split beats the root by one standard error, so the 1-SE rule keeps none:\n")
print(fit.prune("1se"))
