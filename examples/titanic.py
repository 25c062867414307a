"""Who survived the Titanic: grow, prune, score on held-out passengers, draw and report."""

import rpartpy as rp

passengers = rp.datasets.load("ptitanic")
random = rp.RRandom(42)  # R: set.seed(42)
chosen = random.create_data_partition(passengers["survived"], p=0.75)
train, test = passengers.iloc[chosen], passengers.drop(index=chosen)

fit = rp.rpart("survived ~ .", train, seed=random).prune("1se")
print(fit.rules()[["rule", "prediction", "probability", "n"]].round(2).to_string(index=False))
print(f"\nOn {len(test)} passengers that the tree never saw:")
print(fit.evaluate(test).metrics.loc[["accuracy", "auc"]].round(2))

fit.plot(leaves="panel", title="Who survived the Titanic").figure.savefig("titanic.png", dpi=150)
fit.report("titanic.html", newdata=test)
print("\nSaved the figure as titanic.png, and a report to open in a browser as titanic.html.")
