# What an rpart user would write to get from a CSV file to a saved tree.
# Usage: Rscript script.R DATA.csv TARGET OUTPUT [COLUMN_TO_DROP...]

library(rpart)
arguments <- commandArgs(trailingOnly = TRUE)
frame <- read.csv(arguments[1], stringsAsFactors = TRUE)
frame <- frame[!names(frame) %in% arguments[-(1:3)]]
model <- rpart(reformulate(".", arguments[2]), frame, method = "class", cp = 0, minsplit = 2, xval = 0)
saveRDS(model, arguments[3])
