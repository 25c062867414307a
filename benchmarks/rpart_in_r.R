# Time one rpart call for run.py, and print the result as JSON.
#
#   Rscript rpart_in_r.R DATA.csv CALL.json
suppressMessages({ library(rpart); library(jsonlite) })
arguments <- commandArgs(TRUE)
data <- data.table::fread(arguments[1], data.table = FALSE, na.strings = "")
job <- fromJSON(arguments[2], simplifyDataFrame = FALSE)
for (column in names(job$factors))
  data[[column]] <- factor(data[[column]], job$factors[[column]])
options <- job$options
if (!is.null(options$weights)) {
  weights <- data[[options$weights]]
  data[[options$weights]] <- NULL
  options$weights <- quote(weights)
}
call <- as.call(c(quote(rpart), as.formula(job$formula), quote(data), options))

kilobytes <- function(field) {
  line <- grep(field, readLines("/proc/self/status"), value = TRUE)
  as.numeric(gsub("[^0-9]", "", line))
}
invisible(gc())
cat("5", file = "/proc/self/clear_refs")
before <- kilobytes("VmRSS")
seconds <- system.time(for (i in seq_len(job$repeats)) {
  set.seed(1)
  fit <- eval(call)
})[["elapsed"]] / job$repeats
peak <- 1024 * (kilobytes("VmHWM") - before)
new <- as.data.frame(lapply(data, rep_len, job$predict_rows))
predicting <- if (nrow(new)) system.time(predict(fit, new))[["elapsed"]] else 0
cat(toJSON(list(seconds = seconds, peak = peak, predicting = predicting,
                cptable = unname(fit$cptable)), digits = NA, auto_unbox = TRUE))
