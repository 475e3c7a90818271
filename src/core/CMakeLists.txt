ensgen_library(core record.cpp text.cpp)
