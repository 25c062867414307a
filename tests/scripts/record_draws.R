# Records long streams of R's, caret's and caTools' draws as draws.json.gz. Run it from the
# project's root. Each call's arguments are stored beside what it gave.
suppressMessages(library(caret))
library(caTools)
data(ptitanic, package = "rpart.plot")

outcomes <- list(
  as.character(iris$Species), mtcars$mpg, mtcars$cyl, mtcars$am == 1, ptitanic$parch[1:300],
  rev(as.character(ptitanic$pclass[300:700])), c("b", "B", "a", "b", "a", "c", "a"), c(3, 1, 2),
  c("x", NA, "y", "x", NA, "y", "x", "x", NA, "y"), rep("same", 9), c(rep(0, 40), 1:5))
weights <- list(
  c(0.7, 0.3), c(1, 1), rep(1 / 3, 3), c(0.6, 0.2, 0.2), c(2, 0, 1, 2, 5, 1, 1, 0, 2), rep(1:4, 20),
  rep(1, 200), rep(1, 201), (1:300 %% 7) + 0.5, sqrt(1:500))
calls <- c(
  list(
    list("sample", x = 100, size = 70.9), list("sample", x = letters, size = 5),
    list("sample", x = c(TRUE, FALSE), size = 20, replace = TRUE), list("sample", x = 11:30),
    list("runif", n = 5, min = -2, max = 7), list("runif", n = 5, min = 1:2, max = 2),
    list("rnorm", n = 50), list("rnorm", n = 7, mean = 1:3, sd = c(2, 0)),
    list("rbinom", n = 50, size = 1, prob = 0.9), list("rbinom", n = 50, size = 59, prob = 0.5),
    list("rbinom", n = 60, size = c(0, 3, 28), prob = c(0, 0.2, 0.97, 1)),
    list("rbinom", n = 20, size = 100000, prob = 0.0002),
    list("rmultinom", n = 20, size = 1, prob = c(0.2, 0.3, 0.5)),
    list("rmultinom", n = 20, size = 40, prob = c(1, 0, 3, 2, 0)),
    list("rmultinom", n = 9, size = 7, prob = rep(0.1, 10))),
  unlist(recursive = FALSE, lapply(weights, function(w) list(
    list("sample", x = length(w), size = 30, replace = TRUE, prob = w),
    list("sample", x = length(w), size = 1, prob = w),
    list("sample", x = length(w), size = min(sum(w > 0), 60), prob = w)))),
  unlist(recursive = FALSE, lapply(outcomes, function(y) c(
    lapply(c(0.1, 0.7), function(p) list("create_data_partition", y = y, p = p)),
    lapply(c(0.1, 0.5, 0.7, 2), function(ratio) list("sample_split", y = y, ratio = ratio))))))

create_data_partition <- function(y, p) createDataPartition(y, p = p, list = FALSE)[, 1]
sample_split <- function(y, ratio) sample.split(y, SplitRatio = ratio)
streams <- lapply(c("Rejection", "Rounding"), function(kind) {
  suppressWarnings(set.seed(2027, sample.kind = kind))
  drawn <- lapply(calls, function(call) {
    result <- suppressWarnings(do.call(call[[1]], call[-1]))
    list(method = call[[1]], arguments = call[-1], result = I(result), following = runif(1))
  })
  list(kind = kind, calls = drawn)
})
file <- gzfile("tests/scripts/draws.json.gz", "w")
writeLines(jsonlite::toJSON(streams, auto_unbox = TRUE, digits = I(17), na = "null"), file)
close(file)
