ensgen_library(mesh PUBLIC ensgen::core PRIVATE ensgen::algebra Boost::headers)
