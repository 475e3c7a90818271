ensgen_library(core)
