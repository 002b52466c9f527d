# Times rpart, C5.0 or partykit at one job, and prints the result as JSON.
# Usage: Rscript learners.R LEARNER JOB TRAIN.csv TEST.csv

arguments <- commandArgs(trailingOnly = TRUE)
learner <- arguments[1]
job <- arguments[2]
read <- function(path) {
  first <- read.csv(path, nrows = 1000, na.strings = "", stringsAsFactors = TRUE)
  read.csv(path, na.strings = "", colClasses = sapply(first, class))
}
train <- read(arguments[3])
test <- read(arguments[4])

if (learner == "c50") {
  library(C50)
  features <- train[names(train) != "y"]
  seconds <- system.time(model <- C5.0(features, train$y))[["elapsed"]]
  leaves <- model$size
  predicted <- predict(model, test)
} else if (learner == "partykit") {
  suppressMessages(library(partykit))
  seconds <- system.time(model <- ctree(y ~ ., train))[["elapsed"]]
  leaves <- width(model)
  predicted <- predict(model, test)
} else {
  library(rpart)
  # No competitors or surrogates, which only slow it. A negative cp keeps every split.
  control <- rpart.control(
    minsplit = 2, minbucket = 1, maxcompete = 0, maxsurrogate = 0, usesurrogate = 2,
    cp = if (job == "ccp") 0 else -1, xval = if (job == "ccp") 10 else 0
  )
  seconds <- system.time({
    model <- switch(job,
      count = rpart(y ~ ., train, method = "poisson", control = control),
      survival = rpart(survival::Surv(y, event) ~ ., train, control = control),
      rpart(y ~ ., train, control = control)
    )
    if (job == "ccp") {
      model <- prune(model, model$cptable[which.min(model$cptable[, "xerror"]), "CP"])
    }
  })[["elapsed"]]
  leaves <- sum(model$frame$var == "<leaf>")
  predicted <- predict(model, test, type = if (is.factor(test$y)) "class" else "vector")
}

score <- if (is.factor(test$y)) {
  mean(as.character(predicted) == as.character(test$y))
} else {
  1 - mean((predicted - test$y)^2) / var(test$y)
}
score <- if (job == "survival") "null" else sprintf("%f", score)  # a hazard is no time
cat(sprintf('{"seconds": %f, "leaves": %d, "score": %s}\n', seconds, leaves, score))
