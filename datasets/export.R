# Rebuild the bundled copies of R's data sets. Run from the project's root:
#
#   Rscript datasets/export.R
library(jsonlite)

sets <- list(
  c("kyphosis", "rpart", "Children who had corrective spinal surgery"),
  c("stagec", "rpart", "Progression of stage C prostate cancer"),
  c("cu.summary", "rpart", "Cars in Consumer Reports, April 1990"),
  c("car.test.frame", "rpart", "Cars tested by Consumer Reports, April 1990"),
  c("car90", "rpart", "Cars in Consumer Reports, April 1990, in 34 variables"),
  c("solder", "rpart", "Solder skips on printed-circuit boards"),
  c("solder.balance", "rpart", "The balanced part of the solder experiment"),
  c("iris", "datasets", "Anderson's iris flowers"),
  c("airquality", "datasets", "New York air quality, May to September 1973"),
  c("mtcars", "datasets", "Motor Trend road tests, 1974"),
  c("ptitanic", "rpart.plot", "Passengers of the Titanic"))

for (set in sets) {
  data(list = sub(".balance", "", set[1], fixed = TRUE), package = set[2])
  frame <- get(set[1])
  frame[] <- lapply(frame, function(column) if (is.factor(column)) column else as.vector(column))
  named <- anyNA(suppressWarnings(as.integer(rownames(frame))))
  factors <- lapply(Filter(is.factor, frame),
                    function(f) list(levels = I(levels(f)), ordered = is.ordered(f)))
  path <- file.path("rpartpy", "datasets", set[1])
  write.csv(frame, paste0(path, ".csv"), row.names = named, na = "")
  description <- list(title = set[3], source = paste("R package", set[2]),
                      row_names = named, factors = factors)
  writeLines(toJSON(description, auto_unbox = TRUE), paste0(path, ".json"))
}
