ensgen_library(statistics PUBLIC ensgen::core PRIVATE Boost::headers)
