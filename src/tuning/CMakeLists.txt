ensgen_library(tuning search.cpp PUBLIC ensgen::core PRIVATE ensgen::reduced ensgen::sampling)
