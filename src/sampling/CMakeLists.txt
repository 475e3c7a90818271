ensgen_library(sampling design.cpp distribution.cpp inputs.cpp random_field.cpp randomness.cpp
               PUBLIC ensgen::core PRIVATE ensgen::algebra Boost::headers)
