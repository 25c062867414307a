# Record R's output for the tests to compare with. See README.md.
suppressMessages({ library(rpart); library(survival); library(jsonlite) })
folder <- c(commandArgs(TRUE), "tests/cart/recorded")[1]
ROWS <- 24  # of each output that has a value per row

write_json_gz <- function(value, name) {
  file <- gzfile(file.path(folder, name), "w", compression = 9)
  writeLines(toJSON(value, digits = I(if (name == "base.json.gz") 17 else 11),
                    auto_unbox = TRUE, na = "null"), file)
  close(file)
}

read_data <- function(name) {
  paths <- file.path(c(file.path(folder, "data"), "rpartpy/datasets"), name)
  path <- paths[file.exists(paste0(paths, ".csv"))][1]
  about <- fromJSON(paste0(path, ".json"))
  data <- read.csv(paste0(path, ".csv"), check.names = FALSE, na.strings = "")
  if (isTRUE(about$row_names)) data <- data[-1]
  for (v in names(about$factors))
    data[[v]] <- factor(data[[v]], about$factors[[v]]$levels, ordered = about$factors[[v]]$ordered)
  data
}

# Only where the case names them, so that a dot does not take them in.
with_weights <- function(data, case) {
  row <- seq_len(nrow(data))
  made <- list(counts = 1 + row %% 3, fractions = 0.5 + (7 * row %% 11) / 8, some_zero = row %% 4)
  for (name in names(made))
    if (grepl(name, paste(case$formula, case$options$weights))) data[[name]] <- made[[name]]
  data
}

# Rows from all over the data, with a quarter of the cells blanked so that they need surrogates.
with_holes <- function(data) {
  data <- data[1 + (seq_len(ROWS) * 37) %% nrow(data), ]
  for (j in seq_along(data)) data[(seq_len(ROWS) + 3 * j) %% 4 == 0, j] <- NA
  data
}

text <- function(expr) I(sub(" +$", "", capture.output(expr)))
first <- function(values) if (is.matrix(values)) unname(head(values, ROWS)) else I(unname(head(values, ROWS)))

splits_of <- function(fit) {
  index <- lapply(seq_len(nrow(fit$splits)), function(s) {
    ncat <- fit$splits[s, "ncat"]
    at <- fit$splits[s, "index"]
    if (ncat < 2) at else paste(c("L", "-", "R")[fit$csplit[at, seq_len(ncat)]], collapse = "")
  })
  list(variable = I(rownames(fit$splits)), index = index,
       numbers = unname(fit$splits[, c("count", "ncat", "improve", "adj"), drop = FALSE]))
}

record_fit <- function(case) {
  data <- with_weights(read_data(case$data), case)
  options <- case$options
  if (!is.null(options$weights)) options$weights <- as.name(options$weights)
  reseed <- function() suppressWarnings(set.seed(case$seed, sample.kind = c(case$sample_kind, "Rejection")[1]))
  reseed()
  fit <- eval(as.call(c(quote(rpart), as.formula(case$formula), quote(data), options, x = TRUE)))
  fit$call <- quote(rpart())
  frame <- fit$frame
  nodes <- as.integer(rownames(frame))
  inner <- nodes[frame$var != "<leaf>"]
  cp <- signif(fit$cptable[ceiling(nrow(fit$cptable) / 2), "CP"] * 1.01, 5)
  holes <- with_holes(data)
  types <- c("vector", "matrix", if (fit$method == "class") "prob")
  kinds <- c("usual", if (fit$method %in% c("class", "anova")) c("pearson", "deviance"))
  out <- list(
    cp = cp,
    print = list(whole = text(print(fit)), pruned = text(print(prune(fit, cp)))),
    printcp = list(whole = text(printcp(fit)), pruned = text(printcp(prune(fit, cp), digits = 3))),
    summary = list(whole = text(summary(fit)), short = text(summary(fit, cp = cp, digits = 4))),
    cptable = unname(fit$cptable),
    importance = as.list(fit$variable.importance),
    frame = list(node = I(nodes), var = I(frame$var), numbers = unname(as.matrix(frame[2:8]))),
    where = first(nodes[fit$where]),
    predict = sapply(types, function(type) first(predict(fit, holes, type)), simplify = FALSE),
    residuals = sapply(kinds, function(type) first(residuals(fit, type)), simplify = FALSE))
  if (length(inner)) {
    reseed()
    out$xpred <- first(xpred.rpart(fit, xval = 5))
    out$splits <- splits_of(fit)
    out$labels <- list(letters = labels(fit), full = labels(fit, digits = 6, minlength = 0),
                       short = labels(fit, digits = 2, minlength = 3),
                       sides = labels(fit, minlength = 0, collapse = FALSE))
    out$path <- text(path.rpart(fit, tail(nodes, 2)))
    toss <- inner[ceiling(length(inner) * 2 / 3)]
    out$snip <- list(node = toss, print = text(print(snip.rpart(fit, toss))))
  }
  out
}

record_base <- function() {
  draws <- list()
  for (kind in c("Rejection", "Rounding")) for (seed in c(1, -7, 2147483647)) {
    suppressWarnings(set.seed(seed, sample.kind = kind))
    # n, size, replace. Above 10^7 items R draws a sparse sample in another way.
    asks <- list(c(1, 1, 0), c(10, 10, 0), c(5, 12, 1), c(700, 700, 0), c(65536, 9, 0),
                 c(65537, 9, 1), c(1e7, 9, 0), c(1e7 + 1, 20000, 0), c(2e9, 9, 0), c(2e9, 9, 1))
    samples <- lapply(asks, function(a)
      list(n = a[1], size = a[2], replace = a[3] == 1, last = I(tail(sample(a[1], a[2], a[3] == 1), 12))))
    draws <- c(draws, list(list(kind = kind, seed = seed, samples = samples, uniforms = runif(4))))
  }
  set.seed(1, sample.kind = "Rejection")
  formats <- lapply(1:300, function(i) {
    size <- sample(4, 1)
    values <- signif(rnorm(size) * 10^(sample(-7:9, 1) + sample(0:3, size, TRUE)), sample(9, 1))
    digits <- sample(c(1:7, 7, 7, 10), 1)
    list(values = I(values), digits = digits, format = I(format(values, digits = digits)),
         signif = I(signif(values, digits)))
  })
  for (value in c(99999.2, 99999.7, 9999.96, 0.099996)) for (digits in 4:5)
    formats <- c(formats, list(list(values = I(value), digits = digits,
                                    format = I(format(value, digits = digits)),
                                    signif = I(signif(value, digits)))))
  halves <- c(0:40 / 1000 + 0.0005, 1:15 / 16)
  names <- list(state.name, rownames(mtcars), month.name, levels(cu.summary$Country),
                levels(cu.summary$Reliability), levels(car90$Tires), names(state.x77[1, ]),
                c("international business", "A B C D E", "Self-emp-not-inc", "Self-emp-inc", "x"))
  abbreviations <- list()
  for (set in names) for (length in c(2, 3, 4, 8, 12))
    abbreviations <- c(abbreviations, list(list(names = set, length = length,
                                                short = unname(abbreviate(set, length)))))
  # Over 1000 event times are grouped by quantiles, many of which land on an event here.
  row <- 1:2001
  times <- rpart(Surv(sqrt(row), row %% 4 != 0) ~ row, xval = 0, maxdepth = 1)$y[, 1]
  list(rescaled_times = unname(times[row %% 50 == 1]), draws = draws, formats = formats, abbreviations = abbreviations,
       rounding = list(values = halves, rounded = round(halves, 3)))
}

write_json_gz(lapply(fromJSON(file.path(folder, "cases.json"), simplifyDataFrame = FALSE), record_fit),
              "fits.json.gz")
write_json_gz(record_base(), "base.json.gz")
