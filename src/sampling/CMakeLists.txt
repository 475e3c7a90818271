ensgen_library(sampling design.cpp distribution.cpp PUBLIC ensgen::core PRIVATE Boost::headers)
