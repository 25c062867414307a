# Record ties.json.gz: what R does where rounding decides. Run it in this folder.
suppressMessages({ library(rpart); library(jsonlite) })
set.seed(1)

# A user-written method is handed the rows in R's order.
order_of <- function(x) {
  handed <- NULL
  spy <- list(
    init = function(y, ...) list(y = y, numresp = 1, numy = 1, summary = function(...) ""),
    eval = function(...) list(label = 0, deviance = 1),
    split = function(y, ...) {
      if (is.null(handed)) handed <<- c(y)
      list(goodness = 0 * y[-1], direction = 0 * y[-1] - 1)
    }
  )
  data <- data.frame(row = seq_along(x) - 1, x, z = 1)  # z keeps the rows that lack x
  rpart(row ~ x + z, data, method = spy, minsplit = 2, xval = 0)
  handed
}
orders <- lapply(c(rep(10:30, 2), 100, 300, 1000, 5000), function(n) {
  x <- c(-1, 1, sample(c(NA, -2:sample(c(1, 5, n), 1)), n - 2, TRUE))[sample(n)]
  list(x = x, order = order_of(x))
})

described <- function(fit) list(
  number = I(as.numeric(rownames(fit$frame))), splits = I(c(character(), rownames(fit$splits))),
  cptable = unname(fit$cptable)
)
samples <- lapply(1:100, function(seed) {
  set.seed(seed)
  rows <- sample(32, 22)
  c(list(rows = rows - 1), described(rpart(mpg ~ ., mtcars[rows, ], minsplit = 8, xval = 0)))
})

# Simulated, with predictors that often part the rows alike.
simulated <- lapply(1:24, function(k) {
  n <- c(80, 300, 900)[k %% 3 + 1]
  z <- rnorm(n)
  noisy <- z + rnorm(n)
  data <- data.frame(
    a = round(3 * z), b = round(z), c = round(rnorm(n) - z), f = letters[round(z) %% 5 + 1],
    g = letters[sample(9, n, TRUE)], w = if (k > 12) sample(7:29, n, TRUE) / 10 else 1,
    y = switch(k %% 4 + 1, round(noisy, 1), rpois(n, exp(z)), letters[1 + (noisy > 0)],
               letters[cut(noisy, c(-9, -1, 0, 0.5, 9), FALSE)])
  )
  data$a[sample(n, n / 10)] <- NA
  options <- list(method = c("anova", "poisson", "class", "class")[k %% 4 + 1], cp = 0.001,
                  minsplit = 8, xval = 3, surrogatestyle = k %/% 4 %% 2)
  set.seed(1)
  fit <- do.call(rpart, c(list(y ~ a + b + c + f + g, data, weights = data$w), options))
  # Where rows stay at an inner node, R counts them as perfectly fitted, and we do not.
  if (all(fit$frame$var[fit$where] == "<leaf>"))
    c(list(data = as.list(data), options = options), described(fit))
})
simulated <- Filter(length, simulated)

set.seed(1)
cars <- rpart(Price / 1000 ~ ., car90[setdiff(names(car90), c("Rim", "Tires", "Model2"))])
file <- gzfile("ties.json.gz", "w")
cat(file = file, toJSON(auto_unbox = TRUE, digits = NA, na = "null", list(
  orders = orders, mtcars = samples, simulated = simulated,
  car90 = list(print = capture.output(cars), summary = capture.output(summary(cars)))
)))
close(file)
