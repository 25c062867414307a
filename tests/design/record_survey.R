# Records R's survey package on a simulated stratified cluster sample: Rscript record_survey.R
suppressMessages({library(survey); library(jsonlite)})
set.seed(1)
cluster <- rep(1:24, times = sample(8:25, 24, replace = TRUE))
n <- length(cluster)
effect <- rnorm(24)[cluster]
data <- data.frame(cluster, stratum = c(1, 1, 2, 2, 2, rep(3:5, length.out = 19))[cluster],
                   w = round(rlnorm(n, 4, 0.6), 1), x = sample(letters[1:4], n, TRUE),
                   program = sample(c("old", "new"), 24, TRUE)[cluster])
score <- effect + 0.8 * (data$x == "a") + rnorm(n)
data$y <- as.character(cut(score, c(-Inf, -0.5, 0.8, Inf), c("low", "mid", "top")))
data$number <- round(score, 3)
data$time <- round(rexp(n, exp(effect / 2)), 2) + 0.01
data$event <- rbinom(n, 1, 0.7)
data$is_in_domain <- data$cluster %% 5 != 0 & data$cluster != 1 & runif(n) < 0.8
data$sparse <- ifelse(data$x == "d" & data$y == "top", "mid", data$y)

designs <- list(
  clusters = svydesign(~cluster, weights = ~w, data = data),
  strata = svydesign(~1, strata = ~stratum, weights = ~w, data = data),
  both = svydesign(~cluster, strata = ~stratum, weights = ~w, data = data)
)
record_test <- function(formula, design) {
  test <- svychisq(formula, design)
  unname(c(test$statistic, test$parameter, test$p.value))
}
record_design <- function(design) {
  is_low <- svyciprop(~I(y == "low"), design, method = "beta")
  mean <- svymean(~number, design)
  list(
    tests = list("y ~ x" = record_test(~x + y, design),
                 "y ~ program" = record_test(~program + y, design),
                 "sparse ~ x" = record_test(~x + sparse, design)),
    domain_test = record_test(~x + y, subset(design, is_in_domain)),
    proportion = unname(c(is_low, confint(is_low))),
    mean = unname(c(coef(mean), confint(mean, df = degf(design))))
  )
}
write_json(list(data = data, designs = lapply(designs, record_design)), "survey_results.json",
           digits = NA, dataframe = "columns")
