library(stats)
source("helpers.R")
MAX_ROWS <- 100

#' Fits a decoy() model.
fit.model <- function(data, weight = 1) {
  cleaned <- drop_missing(data, decoy = "decoy")
  home <- Sys.getenv("MODEL_HOME")
  stats::lm(cleaned) |> summary()
}
scale_by = \(x) x * 2
"%+%" <- function(a, b) paste(a, b)
print.model <- function(x) x$show()

Account <- R6::R6Class("Account", inherit = Base, public = list(
  deposit = function(amount) self$check(amount)
))
setClass("Person", contains = "Party")
setGeneric("greet", function(who) standardGeneric("greet"))
setMethod("greet", "Person", function(who) 1)
