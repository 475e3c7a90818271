ensgen_library(core quantity.cpp record.cpp text.cpp)
