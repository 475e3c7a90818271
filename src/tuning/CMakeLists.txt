ensgen_library(tuning PUBLIC ensgen::training PRIVATE ensgen::statistics)
