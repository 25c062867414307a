# Records, in vignette.json.gz, what R prints for each function of examples/vignette.py. Run it from
# the project's root.
library(rpart)
library(survival)

show <- function(numbers) cat(sprintf("%.7g", t(numbers)), sep = " ", fill = 10000)
prostate <- function(response) reformulate(c("age", "eet", "g2", "grade", "gleason", "ploidy"), response)
examples <- list(
  digits = function() {
    set.seed(1953)
    bars <- "1110111 0010010 1011101 1011011 0111010 1101011 0101111 1010010 1111111 1111010"
    y <- 0:199 %% 10
    lit <- do.call(rbind, strsplit(strsplit(bars, " ")[[1]], ""))[y + 1, ] == "1"
    works <- matrix(rbinom(200 * 7, 1, 0.9), 200)
    x <- cbind(ifelse(lit, works, 1 - works), matrix(rbinom(200 * 17, 1, 0.5), 200))
    fit <- rpart(y ~ x, method = "class", control = rpart.control(xval = 10, minbucket = 2, cp = 0))
    printcp(fit)
    print(prune(fit, 0.02))
  },
  stagec = function() {
    classes <- rpart(prostate(quote(factor(pgstat, 0:1, c("No", "Prog")))), stagec, method = "class")
    print(classes)
    show(table(cut(stagec$grade, c(0, 2.5, 4)), cut(stagec$gleason, c(2, 5.5, 10)), useNA = "ifany"))
    printcp(classes)
    summary(classes, cp = 0.06)
    means <- rpart(prostate("pgstat"), stagec)
    printcp(means)
    print(means, cp = 0.03)
    times <- rpart(prostate(quote(Surv(pgtime, pgstat))), stagec)
    print(times)
    snipped <- snip.rpart(prune(times, 0.016), 6)
    print(snipped)
    show(summary(survfit(Surv(pgtime, pgstat) ~ snipped$where, stagec), times = c(2, 5))$surv)
    print(rpart(prostate("pgstat"), stagec, cp = 0.025))
  },
  cu_summary = function() {
    grow <- function(split, ...) {
      rpart(Reliability ~ Price + Country + Mileage + Type, cu.summary, parms = list(split = split), ...)
    }
    fits <- lapply(c("gini", "information"), grow)
    lapply(fits, print)
    summary(fits[[1]], cp = 0.06)
    summary(grow("information", maxdepth = 2))
  },
  kyphosis = function() {
    for (parms in list(list(split = "gini"), list(prior = c(0.65, 0.35)), list(loss = rbind(c(0, 4), c(3, 0))))) {
      print(rpart(Kyphosis ~ Age + Number + Start, kyphosis, parms = parms))
    }
  },
  car90 = function() {
    cars <- subset(car90, select = -c(Rim, Tires, Model2))
    fit <- rpart(Price / 1000 ~ ., cars, model = TRUE)
    print(fit)
    printcp(fit)
    summary(fit, cp = 0.1)
    show(resid(fit)[1:10])
    price <- na.omit(cars$Price) / 1000
    errors <- colMeans(abs(xpred.rpart(fit) - as.vector(price)))
    show(rbind(errors, errors / mean(abs(price - mean(price)))))
  },
  solder = function() {
    fit <- rpart(skips ~ ., solder.balance, method = "poisson", cp = 0.05, maxcompete = 2)
    print(fit)
    summary(fit, cp = 0.1)
    print(prune(fit, 0.1))
  })
printed <- lapply(examples, function(example) {
  set.seed(1)
  capture.output(invisible(example()))
})
file <- gzfile("tests/scripts/vignette.json.gz", "w")
writeLines(jsonlite::toJSON(printed), file)
close(file)
