ensgen_library(statistics moments.cpp PUBLIC ensgen::core)
