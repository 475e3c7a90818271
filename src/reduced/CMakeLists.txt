ensgen_library(reduced PUBLIC ensgen::algebra PRIVATE ensgen::sampling ensgen::statistics)
