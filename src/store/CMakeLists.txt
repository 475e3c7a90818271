ensgen_library(store PUBLIC ensgen::core PRIVATE ensgen::algebra Boost::headers HighFive::HighFive ZLIB::ZLIB)
