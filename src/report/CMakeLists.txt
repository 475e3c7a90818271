ensgen_library(report PUBLIC ensgen::layout ensgen::statistics PRIVATE Boost::headers nlohmann_json::nlohmann_json PNG::PNG)
