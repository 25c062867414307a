# Records what R makes of formulas, expressions and text. Run from the project's root:
#
#   Rscript tests/data/record_formulas.R
library(jsonlite)
library(rpart)

data <- data.frame(
  y = c(1, 2, 3, 5, 8, 13, 21, 34), a = c(-2, -1, 0, 1, 2, 3, NA, 0.5), b = c(1, 0, NA, 2, 2, -1, 0, NA),
  z = 1:8, p = c(TRUE, TRUE, TRUE, FALSE, FALSE, NA, NA, NA), q = c(TRUE, FALSE, NA, FALSE, NA, TRUE, FALSE, NA),
  g = c("b", "a", "B", NA, ")", "a", "b", "it's"), size = c("S", "M", "L", "M", NA, "S", "L", "L"),
  `my var` = 8:1, pg.stat = c(0, 1, 1, 0, 1, 0, 1, 1), check.names = FALSE)
data$size <- ordered(data$size, c("S", "M", "L", "XL"))

formulas <- c(
  "y ~ .", "y~z+.", "y ~ . + log(z)", "y ~ . - a + a", "y ~ b - a + a + z", "y ~ . - a - b - g",
  "y ~ . - (a + b)", "y ~ (a + b) + (z - a)", "y ~ a + (b - a)", "y ~ a - (b - a)", "y ~ a + a + b",
  "y ~ -a + b + a", "y ~ -a - b + z", "y ~ a + + b", "y ~ +a + b", "y ~ a + -1",
  "y ~ a + b + (-b)", "y ~ a + b - +b", "y ~ (. - a) + a", "y ~ . - . + z", "y ~ 1 + a", "y ~ a - z",
  "log(y) ~ .", "I(y / z) ~ .", "log(`my var`) ~ .", "cbind(y, pg.stat) ~ .",
  "y ~ `a` + a + `my var`", "y ~ log( `my var` ) + log(`z`)", "y ~ a + offset(log(z))",
  "y ~ . + offset(b)", "y ~ I(z^2) + I(z ^ 2) + I(z**3)", "y ~ I(a*b) + I(a / z) + I(a-b) + I(-a)",
  "y ~ I(a>=1&b!=2|!p)", "y ~ I(a - -1) + I(a*(b+1))", "y ~ I(g=='a') + I(g%in%c('a',\"it's\"))",
  "y ~ I(z*100000) + I(z*1e3) + I(z*0.0001) + I(z*.50) + I(z*123456.70) + I(z*1e-15) + I(z+2L)",
  "y ~ log(z,base=2) + log(z,10) + factor(z,levels=c(1,2),ordered=T)",
  "y ~ ifelse(a>0,'up',\"say \\\"no\\\"\\n\") + as.factor(b) + ordered(z)",
  "y ~ I(z %% 2) + I(z%/%2) + I(z%in%1:3) + cut(z,c(0,4,8),right=F) + pmin(a,b) + round(a,1)")

expressions <- c(
  "a + b * z", "a - b - z", "z / 2 / 4", "-a^2", "(-a)^2", "2^-a", "2^-a * 3", "2^b^2", "-z * -a", "+p",
  "z^2", "a^0.5", "b^0", "1^b", "a / b", "p + q", "z - 1e1", "z * pi", "a < b", "a + 1 >= b * 2",
  "a == b", "a != 0", "(a > 0) == p", "a > NA", "a < Inf", "p & q", "p | q", "!p", "!!a", "a & b",
  "!p & q", "!a > 0", "p | q & a > 0", "p & q | a > 0", "p & NA", "p | TRUE", "p == !q", "z * !is.na(a)",
  "z + !a > 0", "a %in% c(1, -2)", "a %in% c(1, NA)", "a %in% 2", "a %in% c()", "z + a %in% c(1, 2)",
  "z * a %in% c(1, 2)", "-a %in% c(1, 2)", "a^2 %in% c(1, 4)", "!a %in% c(1, 2)", "a %in% c(1, 2) * z",
  "p == a %in% c(1, 2)", "g %in% c('a', 'b', 'absent')", "g %in% c('a', NA)", "z %in% c('1', '3')",
  "p %in% c(TRUE)", "p %in% c(1)", "size %in% c('S', 'L')", "g == ')'", "'a' != g", "g == 'absent'",
  "z == '3'", "g == NA", "size > 'S'", "'M' >= size", "size == 'L'", "size < 'XL'", "size <= size",
  "is.na(g)", "is.na(a / b)", "log(a)", "log(z, 3)", "log(base = 2, z)", "log10(z)", "log2(z)", "exp(a)",
  "sqrt(a)", "abs(a)", "ifelse(p, a, b)", "ifelse(a, 1, NA)", "ifelse(p, q, FALSE)",
  "ifelse(no = 0, test = a > 0, z)", "ifelse(a > 0, 'up', 'Down')", "ifelse(p, g, 'other')",
  "ifelse(p, 'a', NA)", "ifelse(p, z, 'many')", "ifelse(a > 1, 'high', ifelse(a > -1, 'mid', 'low'))",
  "ifelse(z > 0, 'all', 'none')", "factor(a)", "factor(z * 5)", "factor(p)", "factor(g)", "factor(size)",
  "as.factor(size)", "as.factor(b)", "ordered(g)", "as.ordered(z)", "factor(z, ordered = TRUE)",
  "factor(z, levels = c(3, 1, 9))", "ordered(g, c('b', 'a'))", "factor(a > 0)", "factor(z) == 3",
  "factor(size, levels = c('L', 'S'))", "ordered(g, levels = c('b', 'a')) > 'b'",
  "factor(pg.stat, 0:1, c('No', 'Prog'))", "factor(pg.stat, labels = c('No', 'Prog'))",
  "factor(z, levels = 3:1, labels = c('x', 'y', 'x'))", "ordered(size, lab = c('s', 'm', 'l'))",
  "factor(p, c(TRUE, FALSE), 1:2)", "a %in% -2:0", "z %in% c(1:2, 7)", "z * a %in% 1:2", "a %in% 0.5:3",
  "z %in% seq(2, 8, by = 3)", "z %in% seq(8, 5)", "cut(a, c(-1, 0.5, 2))", "cut(a, -2:3, right = FALSE)",
  "cut(a, c(3, -2, 0), include.lowest = TRUE)", "cut(a, c(-2, 0, 3), right = F, include = T)",
  "cut(a, c(-Inf, 0, Inf))", "cut(a, c(0, Inf))", "cut(a, c(-Inf, 1))", "cut(y, 3)", "cut(a, 4)",
  "cut(0 * z + 5, 2)", "cut(y * 1000, c(0, 1500, 25000, 1e5))", "cut(y, c(1.0001, 1.0002, 30))",
  "cut(y * 1000, c(0, 1500, 25000), dig.lab = 5)", "cut(z / 10, seq(0, 1, 0.1))", "cut(a, 3, labels = FALSE)",
  "cut(z, c(0, 3, 8), c('low', 'high'), ordered_result = TRUE)", "cut(z, 2, labels = c('a', 'b'))",
  "round(z / 2)", "round(-z / 2)", "round(z * 0.05, 1)", "round(z * 0.335 + 1, 2)", "round(y * 5, -1)",
  "round(z / 7, digits = 14)", "round(y * 1e14 / 7, 1)", "round(-y * 0.15, 1)", "round(y * 50, -2)",
  "floor(a)", "ceiling(-a)", "log1p(a)", "as.numeric(size)", "as.numeric(p)", "as.numeric(factor(g))",
  "as.numeric(factor(a))", "as.numeric(as.character(factor(a)))", "as.numeric(ifelse(p, '1.5', '?'))",
  "as.character(size)", "as.character(z * 3)", "match(g, c('b', 'a'))", "z %% 3", "a %% -2", "z %% b", "-z %% 3",
  "z %% 0.1", "z %/% 3", "a %/% b", "2 * z %% 3", "pmin(a, b)", "pmax(a, 0, z - 5)", "pmax(p, q)")

texts <- c(
  "_z", "10", "9", "a", "A", "a b", "ab", "aB", "Ab", "a-b", "a_b", "a.b", "b", "B", "é", "e", "E", "É", "è",
  "ê", "f", "Z", "", " a", "a ", "<18", ">65", "18-24", "18+", "$5", "€5", "5%", "(none)", "[0,5)", "?", "-",
  "#N/A", "n/a", "N/A", "cote", "côte", "coté", "côté", "Äpfel", "Apfel", "Arzt", "ñu", "nube", "Øst", "Ost",
  "Oz", "straße", "strasse", "strast", "Łódź", "Lodz", "Lyon", "æble", "aeble", "af", "α", "Ω", "б", "Я",
  "東京", "大阪", "don't", "don’t", "dont", "x²", "x2", "x3", "+", "=", "~", "&", "*", "İzmir", "Izmir", "µg")

labels <- function(text) attr(terms(as.formula(text), data = data), "term.labels")
value <- function(text) {
  result <- suppressWarnings(eval(str2lang(text), data))
  if (is.character(result)) result <- factor(result)
  if (is.factor(result)) {
    return(list(levels = I(levels(result)), ordered = is.ordered(result), values = as.character(result)))
  }
  list(logical = is.logical(result), values = sprintf("%.17g", as.numeric(result)))
}
line <- function(x) toJSON(x, auto_unbox = TRUE, na = "null", digits = NA, dataframe = "columns")
entries <- function(keys, f) paste0(sapply(keys, function(k) paste0(line(k), ":", line(f(k)))), collapse = ",\n")
writeLines(
  sprintf('{"data":%s,\n"sorted":%s,\n"terms":{\n%s},\n"values":{\n%s}}', line(data), line(sort(texts)),
          entries(formulas, function(text) I(labels(text))), entries(expressions, value)),
  "tests/data/recorded_formulas.json")
