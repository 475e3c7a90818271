ensgen_library(report PUBLIC ensgen::layout PRIVATE Boost::headers nlohmann_json::nlohmann_json PNG::PNG)
