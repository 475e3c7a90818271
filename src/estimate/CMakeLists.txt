ensgen_library(estimate PUBLIC ensgen::training ensgen::statistics)
