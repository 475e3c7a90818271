ensgen_library(sampling PUBLIC ensgen::core PRIVATE ensgen::algebra Boost::headers)
