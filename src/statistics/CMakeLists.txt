ensgen_library(statistics cross_fit.cpp moments.cpp order.cpp tails.cpp
               PUBLIC ensgen::core PRIVATE Boost::headers)
