ensgen_library(statistics cross_fit.cpp moments.cpp order.cpp repeatability.cpp tails.cpp
               PUBLIC ensgen::core PRIVATE Boost::headers)
