ensgen_library(resume PUBLIC ensgen::case ensgen::farm_executor PRIVATE ensgen::fem)
