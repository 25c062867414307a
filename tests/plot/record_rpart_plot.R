# Records the node text of rpart.plot 3.1 as rpart_plot.json. Run it from the project's root.
library(rpart)
library(rpart.plot)
library(survival)
data(ptitanic)

fits <- list(
  two = rpart(survived ~ ., ptitanic),
  three = rpart(Species ~ ., iris),
  six = rpart(Type ~ Price + Country, cu.summary),
  prior = rpart(Kyphosis ~ ., kyphosis, parms = list(prior = c(0.5, 0.5))),
  loss = rpart(Kyphosis ~ ., kyphosis, parms = list(loss = matrix(c(0, 4, 1, 0), 2))),
  price = rpart(Price ~ ., cu.summary),
  tiny = rpart(I(Mileage / 50000) ~ ., cu.summary),
  weighted = rpart(Mileage ~ ., cu.summary, weights = rep(c(0.5, 1.3, 2.9), 39)),
  survival = rpart(Surv(pgtime, pgstat) ~ ., stagec),
  counts = rpart(skips ~ ., solder, method = "poisson")
)
pdf(NULL)
recorded <- lapply(fits, function(fit) {
  most <- switch(fit$method, class = 11, anova = 1, 2)
  calls <- c(
    lapply(c(0:most, 100 + 0:most), function(extra) list(extra = extra)),
    lapply(c(3, 4, -3), function(digits) list(type = 2, digits = digits)),
    list(list(type = 2))
  )
  lapply(calls, function(call) {
    drawn <- suppressWarnings(do.call(rpart.plot, c(list(fit, roundint = FALSE), call)))
    list(arguments = call, text = I(drawn$labs))
  })
})
jsonlite::write_json(recorded, "tests/plot/rpart_plot.json", auto_unbox = TRUE)
