# Records survey::svychisq on simulated tables, some with empty cells, into survey_tests.json.
library(survey)
set.seed(1)
cases <- list()
while (length(cases) < 24) {
  n <- sample(c(25, 60, 150), 1)
  x <- sample(sample(2:5, 1), n, TRUE)
  y <- pmin(rpois(n, x / 2), sample(1:4, 1))
  w <- round(rlnorm(n, y / 2 - x / 3, 0.5), 2) + 0.01
  test <- try(svychisq(~ x + y, svydesign(~1, weights = ~w, data = data.frame(x, y, w))), TRUE)
  if (inherits(test, "try-error")) next  # R cannot solve for some patterns of empty cells
  cases[[length(cases) + 1]] <- list(
    x = x, y = y, w = w, f = unname(test$statistic), df = unname(test$parameter),
    p = unname(test$p.value), empty = sum(table(x, y) == 0)
  )
}
jsonlite::write_json(cases, "survey_tests.json", auto_unbox = TRUE, digits = NA)
