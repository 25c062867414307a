# Record recorded.json.gz with pROC, caret and survival. Run it in this folder. All data is simulated.
suppressMessages({ library(rpart); library(pROC); library(caret); library(survival); library(jsonlite) })
set.seed(1)
simulated <- function(n) {
  data <- data.frame(a = round(rnorm(n), 2), b = round(rnorm(n), 1), w = sample(1:4, n, TRUE), v = round(exp(rnorm(n)), 2))
  signal <- data$a + (data$b > 0)
  within(data, {
    y <- factor(ifelse(signal + rlogis(n) > 1.2, "yes", "no"))
    number <- round(signal + rnorm(n), 2)
    time <- ceiling(10 * rexp(n, exp(signal / 2)))
    died <- rbinom(n, 1, 0.7)
  })
}
train <- simulated(400)
test <- simulated(300)
repeated <- function(data) data[rep(seq_len(nrow(data)), data$w), ]

classes <- rpart(y ~ a + b, train, xval = 0)
judged <- function(data, threshold, level) {
  chance <- predict(classes, data)[, "yes"]
  table <- confusionMatrix(factor(chance > threshold, c(FALSE, TRUE), c("no", "yes")), data$y, "yes")
  curve <- roc(data$y, chance, levels = c("no", "yes"), direction = "<")
  exact <- function(hits, all) binom.test(hits, all, conf.level = level)$conf.int[1:2]
  cells <- table$table
  list(
    estimates = as.list(c(table$overall, table$byClass)),
    accuracy = exact(sum(diag(cells)), sum(cells)),
    sensitivity = exact(cells[2, 2], sum(cells[, 2])),
    auc = as.numeric(ci.auc(curve, conf.level = level, method = "delong"))[c(2, 1, 3)],
    ks = max(abs(curve$sensitivities + curve$specificities - 1))
  )
}

tree <- rpart(Surv(time, died) ~ a + b, train, xval = 0, maxdepth = 2)
curves <- function(weights) {
  leaf <- as.numeric(rownames(tree$frame))[tree$where]
  lapply(split(cbind(train, weight = weights), leaf), function(rows) {
    fit <- survfit(Surv(time, died) ~ 1, rows, weights = weight)
    c(unclass(fit)[c("time", "surv", "lower", "upper", "n.risk")], median = unname(quantile(fit, 0.5)$quantile))
  })
}
concordant <- function(data, weights = rep(1, nrow(data))) {
  found <- concordance(Surv(time, died) ~ predict(tree, data), data, weights = weights, reverse = TRUE)
  c(found$concordance, sqrt(found$var))
}

file <- gzfile("recorded.json.gz", "w")
cat(file = file, toJSON(auto_unbox = TRUE, digits = NA, na = "null", list(
  train = as.list(train), test = as.list(test),
  classes = list(plain = judged(test, 0.5, 0.95), threshold = judged(test, 0.3, 0.9), frequencies = judged(repeated(test), 0.5, 0.95)),
  numbers = as.list(postResample(predict(rpart(number ~ a + b, train, xval = 0), test), test$number)),
  curves = list(plain = curves(1), w = curves(train$w), v = curves(train$v)),
  concordance = list(plain = concordant(test), w = concordant(repeated(test)), v = concordant(test, test$v))
)))
close(file)
