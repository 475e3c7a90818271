ensgen_library(field PUBLIC ensgen::core PRIVATE ensgen::algebra Boost::headers)
